"""Weather in a table: finding the columns, and reading times and numbers."""

import re
import warnings
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from homewatt.shared.domain.tables import Grid, find_headed
from homewatt.shared.domain.weather.hourly import HOURS_A_YEAR, Floats, WeatherFile, hourly_means
from homewatt.shared.errors import Invalid

_LONGEST_STEP_HOURS = 3
_MOST_YEARS = 30
_TIME = re.compile(r"\b(date|time|datetime|timestamp|datum|zeit|valid)\b")
_TEMPERATURE = re.compile(r"temp|dry ?bulb|\btmp[fc]\b|\bt2m\b|\btair\b")
_NOT_THE_AIR = re.compile(
    r"zone|indoor|inside|room|dew|feel|apparent|soil|wet|set ?point|m[ia][nx]"
)
_OUTDOOR = re.compile(r"out(door|side)|ambient|\bair\b")
_IRRADIANCE = (r"\bghi\b|shortwave|global", r"\bdni\b|direct normal", r"\bdhi\b|diffuse")
_UNKNOWN = {
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "m",
    "-",
    "--",
    "unknown",
    "unavailable",
}
_UNKNOWN_NUMBERS = (-9999, -999, -999.9, 999.9, 9999)
_SLASHED_DATE = r"^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4}|\d{2})\b"
_OFFSET = r":\d\d(?:\.\d+)?\s*(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
_CLOCK = r"(?i)(?<![\d:+-])(\d{1,2}:\d\d(?::\d\d)?(?:\.\d{1,9})?(?:\s*[ap]\.?m?\b\.?)?)"
_MOST_SLOW_PARSES = 90_000  # more than a day has seconds


@dataclass(frozen=True)
class _Table:
    preamble: list[list[str]]
    names: list[str]
    lines: list[int]
    rows: list[list[str]]

    def columns(self, pattern: str | re.Pattern[str]) -> list[int]:
        return [index for index, name in enumerate(self.names) if re.search(pattern, name)]

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]


def read_weather_csv(
    grids: list[Grid], zone: ZoneInfo, temperature_unit: str | None, date_order: str | None
) -> WeatherFile:
    table = _table(grids)
    hours = _instants(table, zone, date_order) / 3600
    sun = [table.columns(pattern) for pattern in _IRRADIANCE]
    values = np.array(
        [
            _temperatures_c(table, temperature_unit),
            *(
                _numbers(table, found[0], grouped=True) if found else hours * np.nan
                for found in sun
            ),
        ]
    )
    values[1:] = np.where(values[1:] > 1600, np.nan, np.maximum(values[1:], 0))
    known = np.isfinite(values[0])
    times, first_rows = np.unique(hours[known], return_index=True)
    if len(times) < 2 or np.median(np.diff(times)) > _LONGEST_STEP_HOURS:
        raise Invalid(
            f"The weather file needs a temperature at least every {_LONGEST_STEP_HOURS} hours. "
            "Export hourly readings."
        )
    first_hour = int(np.floor(hours.min()))
    count = int(hours.max()) - first_hour + 1
    if count > _MOST_YEARS * HOURS_A_YEAR:
        raise Invalid(f"The weather file spans over {_MOST_YEARS} years. Check its dates.")
    hourly = hourly_means(values, np.floor(hours).astype(np.int64) - first_hour, count)

    # Temperatures are of an instant, so an hour's mean lies between the readings around it.
    instants = first_hour + (np.arange(6 * count) + 0.5) / 6
    after = np.clip(np.searchsorted(times, instants), 1, len(times) - 1)
    bridged = (np.diff(times)[after - 1] <= _LONGEST_STEP_HOURS) & (instants >= times[0])
    line = np.where(bridged, np.interp(instants, times, values[0, known][first_rows]), np.nan)
    between = line.reshape(count, 6).mean(axis=1)
    read_c = hourly[0].copy()
    hourly[0] = np.where(np.isnan(between), hourly[0], between)
    gaps = int(np.isnan(hourly[0]).sum())
    notes = [f"Hours with no temperature: {gaps:,}."] if gaps else []
    if not sun[0]:
        notes.append("The file has no irradiance, so it cannot serve for solar estimates.")
    return WeatherFile(hourly, first_hour, notes=tuple(notes), read_c=read_c)


def _names(header: list[str]) -> list[str]:
    return [re.sub(r"[^a-z0-9°]+", " ", cell.lower()).strip() for cell in header]


def _is_header(row: list[str]) -> bool:
    untimed = [name for name in _names(row) if not _TIME.search(name)]
    return len(untimed) < len(row) and any(map(_TEMPERATURE.search, untimed))


def _table(grids: list[Grid]) -> _Table:
    if not (found := find_headed(grids, _is_header)):
        raise Invalid(
            "The weather file has no header that names a time and a temperature. Send an EPW file, "
            "or a CSV with columns such as `datetime,temperature_c`."
        )
    names = _names(found.header)
    when = next(index for index, name in enumerate(names) if _TIME.search(name))
    # Rows with no digit for a time are totals or remarks.
    rows = {line: row for line, row in found.rows.items() if re.search(r"\d", row[when])}
    if not rows:
        raise Invalid("The weather file has a header but no readings. Export it again.")
    if ragged := [line for line in found.ragged_lines if line in rows]:
        raise Invalid(f"Line {ragged[0]} has more cells than the header has names. Mend that line.")
    return _Table(found.titles, names, [*rows], [*rows.values()])


def _instants(table: _Table, zone: ZoneInfo, date_order: str | None) -> Floats:
    """Seconds since 1970."""
    columns = [c for c in table.columns(_TIME) if "zone" not in table.names[c]]
    stamps = pd.Series(table.cells((columns or table.columns(_TIME))[0]))
    if stamps.str.fullmatch(r"\d{10}(\d{3})?").all():
        return stamps.str[:10].to_numpy(float)
    if len(columns) > 1 and not stamps.str.contains(":").any():
        stamps = stamps + " " + pd.Series(table.cells(columns[1]))
    day_first = _is_day_first(stamps, date_order)
    has_offset = stamps.str.contains(_OFFSET).to_numpy()
    ends_day = stamps.str.contains(r"[ T]24:00")
    stamps = stamps.str.replace(r"[ T]24:00", " 00:00", regex=True)
    with warnings.catch_warnings(action="ignore"):
        parsed = pd.to_datetime(stamps, format="ISO8601", utc=True, errors="coerce")
        if parsed.isna().any():
            parsed = parsed.fillna(_freely_written(stamps[parsed.isna()], day_first))
    if (unread := np.flatnonzero(~parsed.dt.year.between(1900, 2200))).size:
        raise Invalid(
            f"Line {table.lines[unread[0]]} has the time {stamps[unread[0]][:40]!r}, which cannot "
            "be read. Write times as 2025-08-10 14:00."
        )
    wall = pd.DatetimeIndex(parsed + pd.to_timedelta(ends_day.astype(int), "D")).tz_localize(None)
    seconds = wall.as_unit("s").to_numpy().astype(np.int64).astype(float)
    if (offset_s := _stated_offset_s(table, columns)) is not None:
        return np.where(has_offset, seconds, seconds - offset_s)
    # Of an hour that the clocks repeat, the earlier reading is still in summer time.
    in_summer = ~wall.duplicated(keep="first" if wall[0] <= wall[-1] else "last")
    local = wall.tz_localize(zone, ambiguous=in_summer, nonexistent="shift_forward")
    local_seconds = local.tz_convert(None).as_unit("s").to_numpy().astype(np.int64)
    return np.where(has_offset, seconds, local_seconds)


def _freely_written(stamps: "pd.Series[str]", day_first: bool) -> "pd.Series[pd.Timestamp]":
    """Such a time is slow to parse, so days and clock times are parsed apart, each only once."""
    days = _each_once(stamps.str.replace(_CLOCK, "00:00", n=1, regex=True), day_first)
    clocks = stamps.str.extract(_CLOCK)[0].fillna("00:00")
    return days + (_each_once("2000-01-01 " + clocks) - pd.Timestamp("2000-01-01", tz="UTC"))


def _each_once(stamps: "pd.Series[str]", day_first: bool = False) -> "pd.Series[pd.Timestamp]":
    places, different = pd.factorize(stamps)
    if len(different) > _MOST_SLOW_PARSES:
        raise Invalid(
            "The weather file has too many times in an unusual form. Write them as "
            "2025-08-10 14:00, or export hourly readings."
        )
    parsed = pd.to_datetime(
        different, format="mixed", dayfirst=day_first, utc=True, errors="coerce"
    )
    return pd.Series(parsed[places], stamps.index)


def _stated_offset_s(table: _Table, time_columns: list[int]) -> int | None:
    """From the column's name, or from the lines above the header in Open-Meteo's downloads."""
    for names, values in zip(table.preamble, table.preamble[1:], strict=False):
        stated = dict(zip(names, values, strict=False)).get("utc_offset_seconds", "")
        if re.fullmatch(r"-?\d{1,5}", stated):
            return int(stated)
    return 0 if set(table.columns(r"\b(utc|gmt)\b")) & set(time_columns[:1]) else None


def _is_day_first(stamps: "pd.Series[str]", date_order: str | None) -> bool:
    parts = stamps.str.extract(_SLASHED_DATE).dropna()
    if parts.empty:
        return False
    first, second = parts[0].astype(int), parts[2].astype(int)
    if first.max() > 12 or second.max() > 12 or (first == second).all():
        return bool(first.max() > 12)
    if date_order or (parts[1] == ".").all():
        return date_order != "month_first"
    raise Invalid(
        f"A date such as {stamps[parts.index[0]][:10]} could be day first or month first. Give "
        "`date_order` as day_first or month_first.",
        code="AMBIGUOUS_FILE",
        needs=["date_order"],
    )


def _temperatures_c(table: _Table, unit: str | None) -> Floats:
    found = [c for c in table.columns(_TEMPERATURE) if not _NOT_THE_AIR.search(table.names[c])]
    if not found:
        raise Invalid("The file has no outdoor temperature. Name that column `outdoor_temp_c`.")
    column = next((c for c in found if _OUTDOOR.search(table.names[c])), found[0])
    name = table.names[column]
    if re.search(r"(\b|deg|te?mp)c\b|celsius", name):
        unit = unit or "C"
    elif re.search(r"(\b|deg|te?mp)f\b|fahrenheit", name):
        unit = unit or "F"
    if unit is None:
        raise Invalid(
            f"The column `{name[:60]}` does not say whether it is Celsius or Fahrenheit. Give "
            "`temperature_unit` as C or F.",
            code="AMBIGUOUS_FILE",
            needs=["temperature_unit"],
        )
    values = _numbers(table, column)
    celsius = values if unit == "C" else (values - 32) / 1.8
    if (wild := np.flatnonzero((celsius < -90) | (celsius > 60))).size:
        raise Invalid(
            f"Line {table.lines[wild[0]]} has {values[wild[0]]:g} °{unit}, which is no outdoor "
            "temperature. Check the unit and that line."
        )
    return celsius


def _thousands_mark(cells: list[str]) -> str:
    """Whichever of the point and the comma is not the column's decimal mark."""
    for cell in cells:
        # Irradiance can just pass a thousand, so only a figure like 1,050 could be read both ways.
        if (mark := re.search(r"[.,](?=\d*$)", cell)) and not re.fullmatch(r"1[.,]\d{3}", cell):
            return "," if mark[0] == "." else "."
    return ".,"


def _numbers(table: _Table, column: int, *, grouped: bool = False) -> Floats:
    values = np.full(len(table.rows), np.nan)
    cells = table.cells(column)
    marks = _thousands_mark(cells) if grouped else ""
    grouping = re.compile(rf"(?<=^\d)[\s'{marks}](?=\d{{3}}(\D|$))")
    for row, cell in enumerate(cells):
        if cell.lower() in _UNKNOWN:
            continue
        try:
            values[row] = float(grouping.sub("", cell).replace("−", "-").replace(",", "."))
        except ValueError:
            raise Invalid(
                f"Line {table.lines[row]} has {cell[:40]!r} under `{table.names[column][:60]}`, "
                "which is not a number. Mend it, or leave the cell empty."
            ) from None
    values[np.isin(values, _UNKNOWN_NUMBERS) | np.isinf(values)] = np.nan
    return values
