"""A table's figures as columns. Every column of numbers becomes one, whatever it may hold."""

from dataclasses import replace
from itertools import permutations
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.columns import Column, column_of
from homewatt.analysis.meter_files.findings import Book, Doubt, Findings
from homewatt.analysis.meter_files.labels import Meaning, anonymous, is_only, meaning_of, mentions
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.numbers import decimal_marks, parse_numbers
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.row_groups import Group, groups_of, total_rows
from homewatt.analysis.meter_files.row_order import RowOrder, RowTimes, ordered_rows
from homewatt.analysis.meter_files.row_times import row_times
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.meter_files.table import Table
from homewatt.analysis.meter_files.time_columns import find_time_columns
from homewatt.analysis.meter_files.value_columns import ValueColumn, sort_columns
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.shared.domain.cells import Rows, matches
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.wording import count

_STATED_ROLES = ("import", "export", "solar", "battery")
_OUTSIDE = f"dated outside {limits.FIRST_YEAR} to {limits.LAST_YEAR}"


def table_columns(table: Table, layout: Layout, zone: ZoneInfo, findings: Findings) -> list[Column]:
    time_columns = find_time_columns(table, layout)
    for clock in [*time_columns.clocks[:1], *filter(None, [time_columns.ordinal])]:
        if (is_total := matches(clock.cells, rf"^({vocabulary.TOTAL_ROW})\b")).any():
            findings.ignored[count(int(is_total.sum()), "total")] = "already in the readings"
            return table_columns(table.where(~is_total), layout, zone, findings)
    kinds = sort_columns(table, time_columns.used, layout, findings)
    if not time_columns.dates or not kinds.values:
        return []
    times = row_times(table, time_columns, layout, zone, findings)
    real = (times.wall_s >= limits.FIRST_S) & (times.wall_s < limits.LAST_S)
    if real.mean() < 0.5:
        raise unreadable(f"Its rows are {_OUTSIDE}. Check the date column, or set `date_order`.")
    if not real.all():
        findings.ignored[count(int((~real).sum()), "reading")] = _OUTSIDE
    findings.from_utility |= kinds.has_account or table.hints.utility
    findings.from_grid_meter |= table.hints.grid_meter or any(
        is_only(label, vocabulary.CONNECTION) for label in table.labels
    )
    groups = groups_of(kinds, times)
    figures = _figures(kinds.values, table.delimiter, layout, findings)
    within(len(groups) * len(figures), limits.MAX_COLUMNS, "columns of readings")
    stated = meaning_of(time_columns.dates[0].label).role  # such as "Energy received time period"
    readings = [value for value in kinds.values if not value.meaning.set_aside]
    titled = table.hints.role if len(readings) == 1 else None
    default = Meaning(
        role=stated if stated in ("import", "export") else titled,
        part=table.hints.part,
        unit=table.hints.unit,
        set_aside=table.hints.fuel,
    )
    step_s, columns = _shared_step_s(times.take(np.flatnonzero(real)), groups), []
    for group in groups:
        dated = group.rows[real[group.rows]]
        is_total = total_rows(times.wall_s[dated], [figures[value][dated] for value in readings])
        rows, ordered = dated[~is_total], None
        for value, numbers in figures.items():
            if not np.isfinite(numbers[rows]).any():
                continue
            ordered = ordered or _group_order(times.take(rows), step_s)
            coarser = _coarser_order(times, rows, np.isfinite(numbers[rows]))
            own_order, own_rows = coarser or (ordered, rows)
            label, meaning = _described(value, group, default, len(readings) > 1)
            is_plain = len(groups) == 1 and not group.name and value.meaning.role in _STATED_ROLES
            label = f"{value.label if is_plain else label} {table.hints.part_name}".strip()
            in_order = numbers[own_rows][own_order.order]
            column = column_of(label, meaning, own_order, in_order, times.zone, layout.repeated)
            column.meter, column.shares_header = group.meter, len(groups) > 1
            column.header, column.place = value.label, value.place
            column.rows_of = group.name, *group.cells
            column.book.in_file = float(np.nansum(numbers[group.rows]))
            column.book.put_aside(_OUTSIDE, np.nansum(numbers[group.rows[~real[group.rows]]]))
            column.book.put_aside("a total of other rows", np.nansum(numbers[dated[is_total]]))
            _note_unread(column, value, numbers, table.lines)
            columns.append(column)
    return [*columns, *_between_readings(columns)]


def _figures(
    values: list[ValueColumn], delimiter: str, layout: Layout, findings: Findings
) -> dict[ValueColumn, Floats]:
    """A column that is no reading has no say in the others' decimal mark, and raises no doubt."""
    readings = [value for value in values if not value.meaning.set_aside]
    found = [] if layout.decimal else decimal_marks([v.cells for v in readings], delimiter)
    marks = dict(zip(readings, found, strict=False))
    findings.read_as["decimal mark"] = layout.decimal or " and ".join(dict.fromkeys(found))
    figures = {}
    for value in values:
        mark = layout.decimal or marks.get(value)
        mark = mark or ("comma" if matches(value.cells[:2000], r",\d+\D*$").any() else "point")
        figures[value] = parse_numbers(value.cells, mark)
    return figures


def _note_unread(column: Column, value: ValueColumn, numbers: Floats, lines: Rows) -> None:
    holes = np.flatnonzero(np.isnan(numbers))
    texts = value.cells[holes]
    if len(unread := holes[[text.lower() not in vocabulary.MISSING for text in texts]]):
        text = (
            f"{count(len(unread), 'cell')} of {quoted(anonymous(value.label))} held no number, "
            f"first {quoted(anonymous(value.cells[unread[0]]))} on line "
            f"{lines[unread[0]]:,}, and became gaps."
        )
        if matches(texts, r"\d").sum() > max(2, 0.005 * len(numbers)):  # readings may be lost
            column.doubts.append(Doubt("unread", text, needs=()))
        else:
            column.repairs.append(text)


def _shared_step_s(times: RowTimes, groups: list[Group]) -> int | None:
    """A device or tariff period is listed only while it is on, so all rows show the interval."""
    take_turns = len(np.unique(times.wall_s)) > 0.95 * len(times.wall_s)
    if len(groups) < 2 or not (take_turns or any(g.name or len(g.rows) == 1 for g in groups)):
        return None
    length_s = ordered_rows(times).length_s
    if length_s is None or length_s.min() != length_s.max() or length_s[0] < 60:
        return None
    return int(length_s[0])


def _group_order(times: RowTimes, shared_step_s: int | None) -> RowOrder:
    steps_s = np.abs(np.diff(times.wall_s))
    is_steady = len(steps_s) >= 12 and (steps_s == steps_s[0]).mean() > 0.95 and steps_s[0] <= 3600
    is_steady |= len(steps_s) > 0 and (steps_s == DAY_S).all() and not times.wall_s[0] % DAY_S
    return ordered_rows(times, None if is_steady else shared_step_s)


def _coarser_order(times: RowTimes, rows: Rows, filled: Mask) -> tuple[RowOrder, Rows] | None:
    """For a column of hours or days that is filled on only some rows of a finer table."""
    if filled.mean() > 0.6 or filled.sum() < 2 or np.isfinite(times.length_s[rows]).any():
        return None
    wall_s = times.wall_s[rows[filled]]
    steps_s = np.abs(np.diff(wall_s))
    step_s = np.median(steps_s)
    is_coarser = 0 < np.median(np.abs(np.diff(times.wall_s[rows]))) < step_s
    is_whole = step_s in (900, 1800, 3600, DAY_S) and not (wall_s % step_s).any()
    if not (is_coarser and is_whole and (steps_s == step_s).mean() > 0.95):
        return None
    return ordered_rows(times.take(rows[filled])), rows[filled]


def _described(
    value: ValueColumn, group: Group, default: Meaning, has_siblings: bool
) -> tuple[str, Meaning]:
    """A row's own cells say most, then the header, then the title rows."""
    cells = [text for text in group.cells if len(text) > 1 or text == "W"]
    said, own = [meaning_of(text) for text in cells], value.meaning
    if group.name:  # the device's type and room say nothing of its role
        said = [m if m.role in _STATED_ROLES else replace(m, role=None, part=None) for m in said]
        name = meaning_of(group.name)
        is_known = name.role or name.set_aside or (name.part == "period" and not name.counter)
        is_known = is_known or mentions(group.name, rf"{vocabulary.TOTAL}|interval|hourly|daily")
        said.append(name if is_known else replace(name, role="named", part=None))
    else:
        said = [replace(m, role=None) if m.role in ("named", "circuit") else m for m in said]
        said.sort(key=lambda meaning: meaning.role in (None, "usage"))
    label = group.name or (" ".join(cells) if any(m.role for m in said) else "")
    if label and (has_siblings or own.set_aside or (group.name and own.role in _STATED_ROLES)):
        label = f"{label} ({value.label})"
    sources = [*([own] if own.role in ("import", "export", "net") else []), *said, own, default]
    role = next((m.role for m in sources if m.role), None)
    if role == "usage" and default.role in ("export", "generation", "solar"):
        role = default.role
    aside = (m.set_aside for m in [*said, default] if m.set_aside != vocabulary.NO_READING)
    units = {m.unit for m in said if m.unit}
    return label or " ".join([value.label, *cells]), Meaning(
        role=role,
        unit=own.unit or (None if len(units) > 1 else next(iter(units), default.unit)),
        part=next((m.part for m in sources if m.part), None),
        counter=any(m.counter for m in sources),
        set_aside=next(filter(None, aside), None) or own.set_aside,
    )


def _between_readings(columns: list[Column]) -> list[Column]:
    """Where rows give the meter's reading at both ends, the difference is the row's amount."""
    rising = [c for c in columns if len(c.values) > 2 and (np.diff(c.values) >= 0).all()]
    found = []
    for first, last in permutations(rising[:12], 2):
        follows = np.array_equal(first.values[1:], last.values[:-1])
        if follows and first.values[0] < first.values[-1] and first.meter == last.meter:
            amounts, label = last.values - first.values, f"{last.label} less {first.label}"
            role = None if last.meaning.role == "named" else last.meaning.role
            meaning = replace(last.meaning, role=role, counter=False, set_aside=None)
            book = Book(label, float(amounts.sum()))
            between = Column(label, meaning, last.times, amounts, last.zone, last.meter, book=book)
            found.append(between)
            for end in (first, last):
                end.meaning = replace(end.meaning, set_aside="the reading at one end of a row")
    return found
