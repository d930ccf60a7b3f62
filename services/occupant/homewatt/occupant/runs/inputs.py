"""Temperatures and prices by time, from a file or a default."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.occupant.runs.config import OutdoorSource, RateSource, read_bytes
from homewatt.shared.domain.tables import find_headed, read_grids
from homewatt.shared.domain.weather.files import read_weather_file
from homewatt.shared.errors import Invalid

ByTime = Callable[[datetime], float]
"""Times are local, and any offset is ignored."""

Value = TypeVar("Value")
_FURTHEST_READING = timedelta(hours=3)


def outdoor_c(source: OutdoorSource) -> ByTime:
    if source.csv_path and source.mode in ("csv", "epw"):
        if source.mode == "epw" or source.csv_path.suffix.lower() == ".epw":
            return _epw(source.csv_path)
        return nearest_reading(source.csv_path, "outdoor_temp_c")
    if source.mode == "constant":
        return lambda _: source.value
    return lambda at: 28.5 - 6.5 * math.cos(2 * math.pi * (at.hour + at.minute / 60 - 6) / 24)


def rate(source: RateSource) -> ByTime:
    if source.csv_path and source.mode == "csv":
        return _hourly_rates(source.csv_path)
    if source.mode == "constant":
        return lambda _: source.value
    return lambda at: 0.22 if 16 <= at.hour < 21 else 0.08


def nearest_reading(path: Path, column: str) -> ByTime:
    readings = sorted(
        (_parsed(_wall_time, time, where), _parsed(_number, value, where))
        for where, (time, value) in _rows(path, "datetime", column)
        if value
    )
    if not readings:
        raise Invalid(f"{path} has no readings. Add rows under its header.")

    def at(timestep: datetime) -> float:
        wanted = timestep.replace(tzinfo=None)
        after = bisect_left(readings, (wanted,))
        time, value = min(readings[max(after - 1, 0) : after + 1], key=lambda r: abs(r[0] - wanted))
        if abs(time - wanted) > _FURTHEST_READING:
            raise Invalid(
                f"{path} has no reading within 3 hours of {wanted:%Y-%m-%d %H:%M}; the nearest is "
                f"at {time:%Y-%m-%d %H:%M}. Change `start_datetime` or `steps`."
            )
        return value

    return at


def _hourly_rates(path: Path) -> ByTime:
    rates: dict[int, float] = {}
    for where, cells in _rows(path, "hour_start", "hour_end", "rate_kwh"):
        start, end = (_parsed(_hour, cell, where) for cell in cells[:2])
        price = _parsed(_number, cells[2], where)
        for hour in range(start, end if end > start else end + 24):
            if rates.setdefault(hour % 24, price) != price:
                raise Invalid(f"{where} gives {hour % 24}:00 a second price. Keep one.")
    if missing := [hour for hour in range(24) if hour not in rates]:
        raise Invalid(f"{path} has no price for {missing[0]}:00. Cover all 24 hours.")
    return lambda at: rates[at.hour]


def _epw(path: Path) -> ByTime:
    """The run's clock is taken to be the file's own standard time."""
    file = read_weather_file(read_bytes(path), ZoneInfo("UTC"), any_year=True)

    def at(timestep: datetime) -> float:
        earlier = timestep.replace(tzinfo=UTC) - timedelta(minutes=30)  # values are for mid-hour
        hour = earlier.replace(minute=0, second=0) - timedelta(hours=file.utc_offset_hours)
        around = file.between(hour, 2)["temperature_c"]
        if np.isnan(around).any():
            raise Invalid(f"{path} has no temperature for {timestep:%b %d %H:%M}. Use other days.")
        return float(np.interp(earlier.minute, [0, 60], around))

    return at


def _rows(path: Path, *columns: str) -> Iterator[tuple[str, list[str]]]:
    """Where each row is, and its cells under `columns`, whatever the delimiter or title rows."""

    def names(header: list[str]) -> list[str]:
        return [re.sub(r"[\s-]+", "_", name.lower()) for name in header]

    content = read_bytes(path)
    try:
        table = find_headed(read_grids(content), lambda row: {*columns} <= {*names(row)})
    except Invalid as refusal:
        raise Invalid(f"{path}: {refusal.detail}") from refusal
    if table is None:
        raise Invalid(f"{path} needs a header with the columns {', '.join(columns)}. Add it.")
    if ragged := table.ragged_lines:
        raise Invalid(f"Line {ragged[0]} of {path} has more cells than the header. Correct it.")
    places = [names(table.header).index(column) for column in columns]
    for line, row in table.rows.items():
        if any(cells := [row[place] for place in places]):
            yield f"Line {line} of {path}", cells


def _parsed(parse: Callable[[str], Value], cell: str, where: str) -> Value:
    try:
        return parse(cell)
    except ValueError:
        raise Invalid(f"{where} has {cell[:40]!r}. Write it as {parse.__doc__}.") from None


def _number(cell: str) -> float:
    """a plain number, such as 0.25"""
    value = float(cell.replace("−", "-").replace(",", ".").strip("$€£ "))
    if not math.isfinite(value):
        raise ValueError(cell)
    return value


def _hour(cell: str) -> int:
    """a whole hour from 0 to 24"""
    hour = _number(re.sub(r"(:00){1,2}$", "", cell))
    if hour not in range(25):
        raise ValueError(cell)
    return int(hour)


def _wall_time(cell: str) -> datetime:
    """a time with the year first, such as 2025-08-10 18:00"""
    return datetime.fromisoformat(re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", cell)).replace(tzinfo=None)
