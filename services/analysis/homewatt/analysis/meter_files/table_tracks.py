"""A table's columns as tracks."""

from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from homewatt.analysis.meter_files import counters, limits, vocabulary
from homewatt.analysis.meter_files.labels import anonymous, is_only, meaning_of, mentions
from homewatt.analysis.meter_files.numbers import decimal_marks, parse_numbers
from homewatt.analysis.meter_files.options import ReadOptions, ambiguous, quoted
from homewatt.analysis.meter_files.row_times import row_times
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.meter_files.table import Table
from homewatt.analysis.meter_files.time_columns import find_time_columns
from homewatt.analysis.meter_files.timeline import RowTimes, Timeline, timeline_of, without_repeats
from homewatt.analysis.meter_files.tracks import KWH_EACH, POWER_UNITS, Findings, Meaning, Track
from homewatt.analysis.meter_files.value_columns import Group, ValueColumn, groups_of, sort_columns
from homewatt.analysis.series import Floats, Seconds, Series
from homewatt.shared.tables import Rows, matches, unreadable
from homewatt.shared.wording import count

_STATED_ROLES = ("import", "export", "solar", "battery")
_LONGEST_HOLD_S = 3600  # of a power sample, before the silence counts as a gap


@dataclass
class Reading:
    """One channel's values at their times, before it is known whether they are a counter's."""

    label: str
    meaning: Meaning
    line: Timeline
    values: Floats
    meter: str = ""
    by_hand: bool = False


def table_tracks(
    table: Table, delimiter: str, options: ReadOptions, zone: ZoneInfo, findings: Findings
) -> list[Track]:
    time_columns = find_time_columns(table, options)
    for clock in [*time_columns.clocks[:1], *filter(None, [time_columns.ordinal])]:
        if (is_total := matches(clock.cells, rf"^({vocabulary.TOTAL_ROW})\b")).any():
            findings.ignored[count(int(is_total.sum()), "total")] = "already in the readings"
            return table_tracks(table.where(~is_total), delimiter, options, zone, findings)
    columns = sort_columns(table, time_columns.used, options, findings)
    if not time_columns.dates or not columns.values:
        return []
    times = row_times(table, time_columns, options, zone, findings)
    real = _real_dates(times, findings)
    _note_days_that_start_late(times, findings)
    findings.from_utility |= columns.has_account or table.hints.utility
    findings.from_grid_meter |= table.hints.grid_meter or any(
        is_only(label, vocabulary.CONNECTION) for label in table.labels
    )
    cells = [column.cells for column in columns.values]
    marks = [options.decimal] * len(cells) if options.decimal else decimal_marks(cells, delimiter)
    findings.read_as["decimal mark"] = " and ".join(dict.fromkeys(marks))
    values = [
        _numbers(column, mark, table.lines, findings)
        for column, mark in zip(columns.values, marks, strict=True)
    ]

    time_label = time_columns.dates[0].label
    is_power = is_only(time_label, vocabulary.POWER_LAYOUTS)
    findings.circuits_are_whole |= is_power
    findings.lists_devices_when_on |= columns.devices is not None and columns.naming is not None
    stated = meaning_of(time_label).role  # such as "Energy received time period"
    titled = table.hints.role if len(columns.values) == 1 else None
    default = Meaning(
        role=stated if stated in ("import", "export") else titled,
        part=table.hints.part,
        unit=table.hints.unit or ("kW" if is_power else None),
        set_aside=table.hints.fuel,
    )
    groups, readings = list(groups_of(columns, len(table.lines))), []
    step_s = None
    takes_turns = len(groups) > 1 and len(np.unique(times.wall_s)) > 0.95 * len(times.wall_s)
    is_sparse = takes_turns or columns.naming is not None
    if is_sparse or (len(groups) > 1 and any(len(group.rows) == 1 for group in groups)):
        step_s = _shared_step_s(times.take(np.flatnonzero(real)))
    for group in groups:
        rows, line, most_repeats = group.rows[real[group.rows]], None, 0
        for column, numbers in zip(columns.values, values, strict=True):
            label, meaning, by_hand = _described(column, group, default, options)
            if len(columns.values) > 1 and not group.name and column.label not in label:
                label = f"{label} {column.label}"
            label = f"{label} {table.hints.part_name}".strip()
            if meaning.set_aside:
                findings.ignored[anonymous(label)] = meaning.set_aside
            elif np.isfinite(numbers[rows]).any():
                line = line or _own_timeline(
                    times.take(rows), step_s if is_sparse or len(rows) == 1 else None
                )
                own_line, own, repeats = without_repeats(
                    anonymous(label), line, numbers[rows][line.order], times.zone, findings
                )
                most_repeats = max(most_repeats, repeats)
                readings.append(Reading(label, meaning, own_line, own, group.meter, by_hand))
        findings.duplicates += most_repeats
    return tracks_of(readings, options, times.zone, findings)


def _real_dates(times: RowTimes, findings: Findings) -> NDArray[np.bool_]:
    real = (times.wall_s >= limits.FIRST_S) & (times.wall_s < limits.LAST_S)
    outside = f"dated outside {limits.FIRST_YEAR} to {limits.LAST_YEAR}"
    if real.mean() < 0.5:
        raise unreadable(f"Its rows are {outside}. Check the date column, or set `date_order`.")
    if not real.all():
        findings.ignored[count(int((~real).sum()), "reading")] = outside
    return real


def _note_days_that_start_late(times: RowTimes, findings: Findings) -> None:
    time_of_day_s = times.wall_s % DAY_S
    if np.isnan(times.length_s).all() and time_of_day_s.min() == time_of_day_s.max() > 0:
        findings.assumed(
            "All rows have one time of day, so each was taken to last a day or more. If they are "
            "shorter, set `interval_minutes`."
        )


def _shared_step_s(times: RowTimes) -> int | None:
    """A device or tariff period is listed only while it is on, so all rows show the interval."""
    length_s = timeline_of(times).length_s
    if length_s is None or length_s.min() != length_s.max() or length_s[0] < 60:
        return None
    return int(length_s[0])


def _own_timeline(times: RowTimes, shared_step_s: int | None) -> Timeline:
    steps_s = np.abs(np.diff(times.wall_s))
    is_steady = len(steps_s) >= 12 and (steps_s == steps_s[0]).mean() > 0.95 and steps_s[0] <= 3600
    return timeline_of(times, None if is_steady else shared_step_s)


def _numbers(column: ValueColumn, decimal: str, lines: Rows, findings: Findings) -> Floats:
    values = parse_numbers(column.cells, decimal)
    holes = np.flatnonzero(np.isnan(values))
    texts = column.cells.take(holes)
    blank = pc.is_in(pc.utf8_lower(texts), pa.array(sorted(vocabulary.MISSING)))
    if len(unread := holes[~blank.to_numpy(zero_copy_only=False)]):
        findings.repaired(
            f"{count(len(unread), 'cell')} of {quoted(anonymous(column.label))} held no number, "
            f"first {quoted(anonymous(column.cells[unread[0]].as_py()))} on line "
            f"{lines[unread[0]]:,}, and became gaps."
        )
    return values


def _described(
    column: ValueColumn, group: Group, default: Meaning, options: ReadOptions
) -> tuple[str, Meaning, bool]:
    """A row's own cells say most, then the header, then the title rows."""
    cells = [text for text in group.description.split("\n") if len(text) > 1 or text == "W"]
    said = [meaning_of(text) for text in cells]
    if typed := next(filter(None, map(vocabulary.SENSOR_TYPES.get, cells)), None):
        said = [Meaning(typed, part="extra"), *said]
    elif group.name:  # the device's type and room say nothing of its role
        said = [m if m.role in _STATED_ROLES else replace(m, role=None, part=None) for m in said]
        name = meaning_of(group.name)
        said.append(name if name.role or name.set_aside else replace(name, role="named"))
    else:
        said = [replace(m, role=None) if m.role in ("named", "circuit") else m for m in said]
        said.sort(key=lambda meaning: meaning.role in (None, "usage"))
    label = group.name or (" ".join(cells) if any(m.role for m in said) else "")
    label = label or " ".join([column.label, *cells])
    by_hand = options.role_of(label, *cells) or column.by_hand
    own = [column.meaning, *said] if column.meaning.role in ("import", "export", "net") else []
    sources = [*own, *said, column.meaning, default]
    role = by_hand or next((m.role for m in sources if m.role), None)
    if role == "usage" and default.role in ("export", "generation", "solar"):
        role = default.role
    set_aside = next((m.set_aside for m in [*said, default] if m.set_aside), None)
    if set_aside == "not a reading" or by_hand:
        set_aside = "as asked" if by_hand == "ignore" else None
    meaning = Meaning(
        role=role,
        unit=next((m.unit for m in [column.meaning, *sources] if m.unit), None),
        part=next((m.part for m in sources if m.part), "extra" if by_hand else None),
        counter=any(m.counter for m in sources),
        set_aside=set_aside,
    )
    if group.name and column.meaning.role in ("import", "export"):
        label = f"{label} {column.label}"
    return label, meaning, bool(by_hand)


def tracks_of(
    readings: list[Reading], options: ReadOptions, zone: ZoneInfo, findings: Findings
) -> list[Track]:
    verdicts = [_verdict(reading, options) for reading in readings]
    mostly_counters = verdicts.count("counter") > verdicts.count("amounts")
    has_units, tracks = any(reading.meaning.unit for reading in readings), []
    for reading, verdict in zip(readings, verdicts, strict=True):
        is_stray = (
            has_units and not reading.meaning.unit and reading.meaning.role in (None, "named")
        )
        if verdict == "unsure" and not (mostly_counters or is_stray):
            raise ambiguous(
                f"{quoted(anonymous(reading.label))} may be a running total or the amount used in "
                "each interval. Set `values` to counter or amounts.",
                "values",
            )
        has_twin = any(_restates(reading.meaning, o.meaning) for o in readings if o is not reading)
        follows = mostly_counters and verdict != "amounts" and not has_twin
        if verdict == "counter" or follows:
            tracks.append(_counter_track(reading, options, zone, findings))
        elif _is_days_peak(reading, readings, options):
            findings.ignored[anonymous(reading.label)] = "a peak, not a mean"
        else:
            tracks.append(_amounts_track(reading, findings))
    return [track for track in tracks if len(track.values)]


def _is_days_peak(reading: Reading, readings: list[Reading], options: ReadOptions) -> bool:
    """A utility's kW for a day or a month is its peak; a monitor's is its mean."""
    length_s, is_demand = reading.line.length_s, mentions(reading.label, "demand")
    unit = reading.meaning.unit or (options.unit if is_demand else None)
    if unit not in POWER_UNITS or length_s is None or length_s.min() <= DAY_S / 2:
        return False
    if reading.by_hand or mentions(reading.label, vocabulary.MEAN):
        return False
    has_energy = any(other.meaning.unit not in (None, *POWER_UNITS) for other in readings)
    if has_energy or is_demand:
        return True
    if not options.unit:
        raise ambiguous(
            f"{quoted(anonymous(reading.label))} gives one figure in {unit} for a day or more. If "
            f"it is the mean, set `unit` to {unit}; if it is energy, to {unit}h. If it is the "
            "peak, it cannot give energy: download your usage in kWh.",
            "unit",
        )
    return False


def _restates(column: Meaning, other: Meaning) -> bool:
    """Whether `column` looks like the amounts that the counter `other` moved by."""
    if column.counter or column.role in ("named", "circuit"):
        return False
    roles = (None, column.role) if column.role in ("usage", "import") else (column.role,)
    is_alike = other.role in roles and other.part == column.part
    return is_alike and (other.counter or (column.role == "usage" and not column.part))


def _verdict(reading: Reading, options: ReadOptions) -> counters.Verdict:
    unit = reading.meaning.unit or options.unit
    if unit in POWER_UNITS:
        return "amounts"
    if options.values:
        return options.values
    kwh_each = KWH_EACH[unit] if unit else None
    at_s, labelled = reading.line.at_s, reading.meaning.counter
    if len(at_s) > 1 and mentions(reading.label, vocabulary.DAILY):
        labelled |= bool(np.median(np.diff(at_s)) < DAY_S / 4)
    return counters.judge(at_s, reading.values, labelled, kwh_each)


def _track(reading: Reading, start_s: Seconds, end_s: Seconds, values: Floats) -> Track:
    meaning = reading.meaning
    track = Track(reading.label, meaning.role, meaning.unit, start_s, end_s, values, meaning.part)
    return replace(track, meter=reading.meter, by_hand=reading.by_hand)


def _counter_track(
    reading: Reading, options: ReadOptions, zone: ZoneInfo, findings: Findings
) -> Track:
    usable, meaning = ~reading.line.skipped, reading.meaning
    at_s, values = reading.line.at_s[usable], reading.values[usable]
    is_net = meaning.role in ("grid", "net", "net-export", "battery")
    kwh_each = KWH_EACH[meaning.unit or options.unit or "kWh"]
    if counters.runs_both_ways(at_s, values, is_net, kwh_each):
        found = counters.Differences(Series(at_s[:-1], at_s[1:], np.diff(values)), [], [])
    else:
        found = counters.differences(at_s, values)
    for times_s, what, how in (
        (found.dropouts, "dropout", "the readings on either side give the energy"),
        (found.resets, "reset", "the energy across it is unknown, and left as a gap"),
    ):
        if times_s:
            findings.repaired(
                f"The counter {quoted(anonymous(reading.label))} had {count(len(times_s), what)}, "
                f"first at {datetime.fromtimestamp(times_s[0], zone):%Y-%m-%d %H:%M}; {how}."
            )
    series = found.series
    is_steady = reading.line.length_s is not None and reading.line.length_s.min() >= 60
    if not is_steady and len(series.kwh) and np.median(series.end_s - series.start_s) < 12 * 3600:
        series = counters.evened(series)
        findings.assumed(
            "The counter was read at irregular times, so the energy between two readings was "
            "spread evenly."
        )
    return replace(_track(reading, series.start_s, series.end_s, series.kwh), form="counter")


def _amounts_track(reading: Reading, findings: Findings) -> Track:
    line = reading.line
    if line.length_s is not None:
        return _track(reading, *line.bounds(line.length_s), reading.values)
    if len(line.at_s) < 2:
        raise ambiguous(
            "One row does not show how long an interval is. Set `interval_minutes`.",
            "interval_minutes",
        )
    steps_s = np.diff(line.at_s)
    usual_s = int(np.median(steps_s))
    steps_s = np.insert(steps_s, 0, usual_s) if line.marks_end else np.append(steps_s, usual_s)
    length_s = np.where(steps_s > max(_LONGEST_HOLD_S, 3 * usual_s), usual_s, steps_s)
    findings.assumed(
        "Its rows come at irregular times, so each was taken to last until the next. If they have "
        "one length, set `interval_minutes`."
    )
    return replace(_track(reading, *line.bounds(length_s), reading.values), form="samples")
