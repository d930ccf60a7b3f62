"""Reading EnergyPlus (EPW) and CSV weather files into hourly means."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from homewatt.shared.domain.file_refusals import within
from homewatt.shared.errors import Invalid

QUANTITIES = ("temperature_c", "ghi_w_m2", "dni_w_m2", "dhi_w_m2")
HOURS_A_YEAR = 8760

Floats = NDArray[np.float64]

_DAYS_BEFORE_MONTH = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])
_TYPICAL_SOURCES = re.compile(r"tmy|iwec|cwec|try|typical|swera|cswd|ishrae|ctz|wyec", re.I)


@dataclass(frozen=True)
class WeatherFile:
    """`values` has a row for each of QUANTITIES and a column for each hour; NaN is unknown."""

    values: Floats
    first_hour: int | None
    """Hours since 1970 in UTC. None for a typical year, which starts on January 1 of any year."""
    utc_offset_hours: float = 0
    place: str = ""
    notes: tuple[str, ...] = ()
    read_c: Floats | None = None
    """Each hour's own reading, if known. An hour's mean runs to the next, and so blunts a high."""

    @property
    def typical(self) -> bool:
        return self.first_hour is None

    def between(self, start: datetime, hours: int) -> dict[str, Floats]:
        """Each quantity for the hours from `start`; NaN where the file does not reach."""
        wanted = start.timestamp() / 3600 + np.arange(hours)
        if self.first_hour is None:
            columns = _hour_of_year(np.floor(wanted + self.utc_offset_hours + 0.5))
        else:
            columns = np.floor(wanted + 0.5).astype(np.int64) - self.first_hour
        inside = (columns >= 0) & (columns < self.values.shape[1])
        rows = dict(zip(QUANTITIES, self.values, strict=True))
        rows |= {} if self.read_c is None else {"read_c": self.read_c}
        return {name: np.where(inside, row[columns * inside], np.nan) for name, row in rows.items()}


def read_weather_file(
    content: bytes,
    zone: ZoneInfo,
    *,
    temperature_unit: Literal["C", "F"] | None = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    any_year: bool = False,
) -> WeatherFile:
    """`zone` is for CSV times with no offset. `any_year` takes a real year's EPW as typical."""
    # pandas is loaded only when there is a file to read.
    from homewatt.shared.domain.tables import MAX_LISTED_ROWS, read_grids
    from homewatt.shared.domain.weather.csv_columns import read_weather_csv

    grids = [grid for grid in read_grids(content) if len(grid)]
    if not grids:
        raise Invalid("The weather file is empty. Send an EPW or a CSV file.")
    if grids[0].row(0)[0].upper() == "LOCATION":
        within(len(grids[0]), MAX_LISTED_ROWS, "rows")
        rows = [(int(line), grids[0].row(index)) for index, line in enumerate(grids[0].lines)]
        if any(row[0].upper() == "DATA PERIODS" for _, row in rows):
            return _read_epw(rows, any_year)
    return read_weather_csv(grids, zone, temperature_unit, date_order)


def _hour_of_year(local_hours: Floats) -> NDArray[np.int64]:
    """In a year of 365 days, where February 29 repeats the 28th."""
    hours = local_hours.astype(np.int64).astype("datetime64[h]")
    months = hours.astype("datetime64[M]")
    month, into_month = months.astype(np.int64) % 12, (hours - months).astype(np.int64)
    into_month -= 24 * ((month == 1) & (into_month >= 28 * 24))
    return np.asarray(24 * _DAYS_BEFORE_MONTH[month] + into_month)


def _read_epw(rows: list[tuple[int, list[str]]], any_year: bool) -> WeatherFile:
    header = rows[0][1]
    try:
        offset_hours = float(header[8])
    except (IndexError, ValueError):
        offset_hours = np.nan
    if not -12 <= offset_hours <= 14:
        raise Invalid("The EPW file's LOCATION line has no time zone. Download the file again.")
    starts = [i for i, (_, row) in enumerate(rows) if row[0].strip().upper() == "DATA PERIODS"]
    records = [_epw_record(*row) for row in rows[starts[0] + 1 :]] if starts else []
    if not records:
        raise Invalid("The EPW file has no hourly rows. Download the file again.")
    table = np.array(records).T
    local_hours, values = table[0], table[1:]
    values[0, np.abs(values[0]) >= 70] = np.nan  # the format writes unknown as 99.9 and 9999
    values[1:][(values[1:] >= 9999) | (values[1:] < 0)] = np.nan

    steps = np.diff(local_hours)
    runs_on = bool(np.all((steps >= 0) & (steps <= 25)))  # some real years skip February 29
    typical = any_year or not runs_on or bool(_TYPICAL_SOURCES.search(header[4]))
    columns = _hour_of_year(local_hours) if typical else (local_hours - local_hours[0]).astype(int)
    hourly = hourly_means(values, columns, HOURS_A_YEAR if typical else int(columns[-1]) + 1)
    if np.isnan(hourly[0]).all():
        raise Invalid("The EPW file has no temperatures. Download the file again.")
    if not (steps == 0).any():  # an hourly row's temperature is that at the hour's end
        before = np.roll(hourly[0], 1) if typical else np.r_[np.nan, hourly[0, :-1]]
        hourly[0] = np.where(np.isnan(before), hourly[0], (before + hourly[0]) / 2)
    first_hour = None if typical else int(np.ceil(local_hours[0] - offset_hours - 0.5))
    place = ", ".join(part.strip() for part in header[1:4] if part.strip(" -"))
    return WeatherFile(hourly, first_hour, offset_hours, place[:200])


def _epw_record(line: int, row: list[str]) -> list[float]:
    """The hour's start in local standard time, then QUANTITIES."""
    try:
        year, month, day, hour = (int(cell) for cell in row[:4])
        if not 1 <= hour <= 24:
            raise ValueError(hour)
        days = (datetime(year, month, day) - datetime(1970, 1, 1)).days
        return [24 * days + hour - 1, *(float(row[column]) for column in (6, 13, 14, 15))]
    except (ValueError, IndexError, OverflowError):
        raise Invalid(
            f"Line {line} of the EPW file is not an hour's weather ({','.join(row)[:40]}). "
            "Mend that line, or download the file again."
        ) from None


def hourly_means(values: Floats, columns: NDArray[np.int64], hours: int) -> Floats:
    """Each row's known values, averaged by the hour that `columns` puts them in."""
    means = np.full((len(values), hours), np.nan)
    for row, series in zip(means, values, strict=True):
        known = np.isfinite(series)
        counts = np.bincount(columns[known], minlength=hours)
        np.divide(np.bincount(columns[known], series[known], hours), counts, row, where=counts > 0)
    return means
