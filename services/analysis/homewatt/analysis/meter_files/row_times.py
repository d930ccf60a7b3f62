"""What a table's time columns say together: each row's time, length and zone."""

import re
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.clock_changes import first_instants
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.labels import mentions, words
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.numbers import parse_numbers
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.row_order import RowTimes
from homewatt.analysis.meter_files.stamps import (
    DAY_S,
    Stamps,
    parse_clock,
    parse_clocks,
    parse_stamps,
)
from homewatt.analysis.meter_files.table import ELAPSED, Table
from homewatt.analysis.meter_files.time_columns import TimeColumn, TimeColumns, mostly
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain.cells import distinct, matches, rewritten
from homewatt.shared.domain.file_refusals import unreadable


def row_times(
    table: Table, found: TimeColumns, layout: Layout, zone: ZoneInfo, findings: Findings
) -> RowTimes:
    # A column in UTC is free of the doubts that clock changes bring.
    dates = sorted(found.dates, key=lambda c: (c.side == "end", not mentions(c.label, "utc|gmt")))
    if mentions(dates[0].label, "read"):
        dates.sort(key=lambda column: not mentions(column.label, vocabulary.DAY_OF_USE))
    first = dates[0]
    stamps = _stamps(first, table, layout, findings)
    date_order, side, labels = stamps.date_order, first.side, [first.label]
    end_date = next((c for c in dates[1:] if c.side == "end" and side != "end"), None)
    is_dates_only = not (stamps.wall_s % DAY_S).any()
    names_days = is_dates_only and not mostly(first.cells[:50], ":")  # and not their midnights
    clocks = sorted(found.clocks, key=lambda column: column.side == "end")
    end_clock = next((c for c in clocks if c.side == "end"), None)
    if end_clock is None and len(clocks) == 2:
        end_clock = clocks[1]
    if is_dates_only and clocks:
        clock = _clocks(clocks[0], table)
        stamps = Stamps(stamps.wall_s + clock.wall_s, clock.offset_s)
        side, labels = clocks[0].side or side, [*labels, clocks[0].label]
        end_clock = None if end_clock is clocks[0] else end_clock
        is_dates_only = names_days = False
    if found.zone:
        texts, which = distinct(found.zone.cells)
        offset_s = np.array([parse_clock(f"0:00 {text}")[1] for text in texts])[which]
        stamps.offset_s = np.where(np.isnan(stamps.offset_s), offset_s, stamps.offset_s)
        labels.append(texts[0])
    is_local = mentions(first.label, "local") and (stamps.offset_s == 0).all()
    is_naive = layout.offsets == "ignored" or (is_local and not layout.offsets)
    if is_naive:
        stamps.offset_s = np.full(len(stamps.wall_s), np.nan)
        findings.assumed("Its times are marked with a zone, but were taken as local clock times.")
    stated_zone = ZoneInfo(layout.file_timezone) if layout.file_timezone else None
    stated_zone = stated_zone or (None if is_naive else _zone([*labels, table.hints.zone]))
    findings.in_home_time |= not stated_zone and bool(np.isnan(stamps.offset_s).all())
    zone = stated_zone or zone
    length_s = _durations(found.duration) if found.duration else np.full(len(table.lines), np.nan)
    if is_dates_only and found.ordinal and not _repeats_date(found.ordinal, stamps):
        stamps, length_s = _numbered(stamps, found.ordinal, length_s, zone)
        side, names_days = "start", False
    elif end_clock or end_date:
        stamps.wall_s = _rounded_down(stamps.wall_s)
        end = _stamps(end_date, table, layout, findings, date_order) if end_date else None
        end_times = _clocks(end_clock, table) if end_clock else None
        length_s = _lengths(stamps, end, end_times, names_days)
        side = "start"
    is_bill = not side and mentions(first.label, "read") and (length_s > 6 * DAY_S).all()
    if is_bill or (table.hints.marks_end and not side):
        marks_end = layout.stamps != "start"
    else:
        marks_end = _marks_end(layout.stamps or side, stamps.wall_s, findings)
    if marks_end:
        stamps.wall_s = _rounded_up(stamps.wall_s) + (DAY_S if names_days and side == "end" else 0)
    findings.read_as["times"] = "each interval's end" if marks_end else "each interval's start"
    findings.read_as["zone"] = zone.key if np.isnan(stamps.offset_s).any() else "as the file states"
    if names_days and len(np.unique(stamps.wall_s)) == 1:
        length_s = np.where(np.isnan(length_s), DAY_S, length_s)
    if layout.interval_minutes:
        length_s = np.full(len(length_s), 60.0 * layout.interval_minutes)
    times_of_day_s = np.unique(stamps.wall_s % DAY_S)
    if np.isnan(length_s).all() and len(times_of_day_s) == 1 and times_of_day_s[0]:
        findings.assumed(
            "All rows have one time of day, so each was taken to last a day or more. If they are "
            "shorter, set `interval_minutes`."
        )
    return RowTimes(stamps.wall_s, stamps.offset_s, length_s, marks_end, zone)


def _stamps(
    column: TimeColumn, table: Table, layout: Layout, findings: Findings, order: str | None = None
) -> Stamps:
    # A date may be written only on its day's first row.
    rows = np.arange(len(column.cells))
    last_filled = np.maximum.accumulate(np.where(column.cells != "", rows, 0))
    stamps = parse_stamps(column.cells[last_filled], layout.date_order or order)
    _refuse_unread(stamps, column, table, "date and time")
    if stamps.date_order:
        findings.read_as["date order"] = stamps.date_order
    return stamps


def _clocks(column: TimeColumn, table: Table) -> Stamps:
    cells = column.cells
    if matches(cells, r"^\d{3,4}$").mean() > 0.5:
        cells = rewritten(cells, lambda text: text.rjust(4, "0"))
    clocks = parse_clocks(cells)
    _refuse_unread(clocks, column, table, "time of day")
    return clocks


def _refuse_unread(stamps: Stamps, column: TimeColumn, table: Table, what: str) -> None:
    if len(bad := np.flatnonzero(np.isnan(stamps.wall_s))):
        raise unreadable(
            f"Line {table.lines[bad[0]]:,} has {quoted(column.cells[bad[0]])}, which is "
            f"not a {what}. Correct or remove that line."
        )


def _zone(labels: list[str]) -> ZoneInfo | None:
    for label in labels:
        named = re.search(r"[A-Z][A-Za-z]{1,20}(/[A-Z][A-Za-z_-]+)+", label)
        if named and named[0] in available_timezones():
            return ZoneInfo(named[0])
        if shifted := re.search(r"(?:UTC|GMT) ?([-+])(1[0-2]|0?\d)(?::?00)?\b(?!:)", label):
            return ZoneInfo(f"Etc/GMT{'-' if shifted[1] == '+' else '+'}{int(shifted[2])}")
        if mentions(label, "utc|gmt") and not mentions(label, "bst"):
            return ZoneInfo("UTC")
    return None


def _durations(column: TimeColumn) -> Floats:
    def seconds(text: str) -> float:
        if clock := re.fullmatch(r"(\d\d?):(\d\d)(:00)?", text):
            return 3600 * int(clock[1]) + 60 * int(clock[2])
        if not (found := re.fullmatch(r"(?i)(?:PT)?(\d{1,8})(?:\.0+)? ?([smhd]?)[a-z]*", text)):
            return np.nan
        amount = int(found[1])
        stated = re.search(r"\b(s|sec\w*|hours?|days?)\b", words(column.label))
        unit = found[2].lower() or (stated[0][0] if stated else "")
        unit = unit or ("s" if amount >= 300 and amount != 1440 else "m")
        return amount * {"s": 1, "m": 60, "h": 3600, "d": DAY_S}[unit] or np.nan

    texts, which = distinct(column.cells)
    return np.array([seconds(text) for text in texts], dtype=np.float64)[which]


def _repeats_date(ordinal: TimeColumn, dates: Stamps) -> bool:
    """Such as a billing period's number: with one row a day, it tells no time."""
    return len(np.unique(dates.wall_s)) == len(ordinal.cells)


def _numbered(
    dates: Stamps, ordinal: TimeColumn, length_s: Floats, zone: ZoneInfo
) -> tuple[Stamps, Floats]:
    """Hours or intervals numbered through the day, from 0 or from 1."""
    elapsed_s = parse_numbers(ordinal.cells, "point")
    most = 2 * DAY_S if ordinal.label == ELAPSED else 300
    if not ((elapsed_s >= 0) & (elapsed_s <= most)).all():
        raise unreadable(f"{quoted(ordinal.label)} must number every row's interval. Correct it.")
    if ordinal.label != ELAPSED:
        first = min(elapsed_s.min(), 1)
        slots = min((24, 48, 96, 288), key=lambda n: (elapsed_s.max() > n * 25 / 24, n))
        length_s = np.full(len(elapsed_s), DAY_S / slots)
        elapsed_s = (elapsed_s - first) * length_s
    days_s, which = np.unique(dates.wall_s.astype(np.int64), return_inverse=True)
    midnight_s = first_instants(days_s, zone)
    reach_s = np.zeros(len(days_s))
    np.maximum.at(reach_s, which, elapsed_s + length_s)
    # Numbers that fill a 23- or 25-hour day count time passed; any others follow the clock.
    counts_time = reach_s == first_instants(days_s + DAY_S, zone) - midnight_s
    offset_s = np.where(counts_time, days_s - midnight_s, np.nan)[which]
    return Stamps(dates.wall_s + elapsed_s, offset_s), length_s


def _rounded_up(wall_s: Floats) -> Floats:
    """An end written as 00:59 or 00:14:59 means the next whole interval."""
    short_s = -wall_s % 300
    return wall_s + short_s if np.isin(short_s, (1, 60)).mean() > 0.9 else wall_s


def _rounded_down(wall_s: Floats) -> Floats:
    """A start written as 00:15:01 means the end of the interval before."""
    return wall_s - 1 if (wall_s % 300 == 1).all() else wall_s


def _lengths(start: Stamps, end: Stamps | None, clock: Stamps | None, dates_only: bool) -> Floats:
    if clock is not None or end is None:
        assert clock is not None
        length_s = (_rounded_up(clock.wall_s) - start.wall_s - 1) % DAY_S + 1
        if end is not None and np.median(end.wall_s - start.wall_s) > DAY_S:
            length_s = end.wall_s + _rounded_up(clock.wall_s) - start.wall_s
    else:
        length_s = _rounded_up(end.wall_s) - start.wall_s
        length_s -= np.nan_to_num(end.offset_s - start.offset_s)
        if dates_only and not (_rounded_up(end.wall_s) != end.wall_s).any():
            is_inclusive = not np.isin(end.wall_s, start.wall_s).any() or (length_s == 0).any()
            length_s += DAY_S * is_inclusive
    # Across a clock change, the difference of two wall times is an hour out.
    usual_s = np.median(length_s)
    an_hour_out = np.isin((length_s - usual_s) % DAY_S, (1800, 3600, DAY_S - 3600, DAY_S - 1800))
    an_hour_out &= length_s <= DAY_S if clock else length_s < DAY_S  # a longer row is a total
    if usual_s < DAY_S and an_hour_out.sum() <= 2 + len(length_s) / 1000:
        length_s = np.where(an_hour_out, usual_s, length_s)
    return np.where(length_s > 0, length_s, np.nan)


def _marks_end(side: str | None, wall_s: Floats, findings: Findings) -> bool:
    times_s = np.unique(wall_s)
    if side or len(times_s) < 3:
        return side == "end"
    if np.diff(times_s).min() > 20 * DAY_S:
        days = times_s.astype(np.int64).astype("datetime64[s]").astype("datetime64[D]")
        if (days == days.astype("datetime64[M]")).all():
            return False
        findings.assumed(
            "Each date was taken as the day the meter was read, which ends its period. If the "
            "dates are starts, set `stamps`."
        )
        return True
    whole_days = len(times_s) >= 23 and times_s[-1] % DAY_S == 0
    step_s = times_s[1] - times_s[0]
    if whole_days and step_s <= 3600 and times_s[0] % DAY_S == step_s:
        findings.assumed(
            "Times were taken as the ends of intervals, because they run from just after midnight "
            "to midnight. If they are starts, set `stamps`."
        )
        return True
    return bool(np.isin(times_s % 3600, (3540, 3599)).all())
