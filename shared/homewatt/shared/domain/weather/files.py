"""Reading EnergyPlus (EPW) and CSV weather files into hourly means."""

import re
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.shared.domain.file_refusals import within
from homewatt.shared.domain.weather.hourly import (
    HOURS_A_YEAR,
    WeatherFile,
    hour_of_year,
    hourly_means,
)
from homewatt.shared.errors import Invalid

_TYPICAL_SOURCES = re.compile(r"tmy|iwec|cwec|try|typical|swera|cswd|ishrae|ctz|wyec", re.I)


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
    columns = hour_of_year(local_hours) if typical else (local_hours - local_hours[0]).astype(int)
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
