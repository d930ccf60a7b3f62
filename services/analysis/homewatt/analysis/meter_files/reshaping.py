"""Layouts that do not have a dated row for each interval, reshaped so that they do."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.labels import meaning_of, mentions, unit_in
from homewatt.analysis.meter_files.numbers import FRACTION, NUMBER, is_number
from homewatt.analysis.meter_files.stamps import (
    DATED,
    DAY_S,
    date_within,
    is_clock,
    is_date,
    parse_clock,
)
from homewatt.analysis.meter_files.table import DURATION, ELAPSED, Table
from homewatt.shared.domain import tables
from homewatt.shared.domain.cells import cells_of, matches
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.tables import Grid, padded

_MOST_COLUMNS_BESIDE_SLOTS = 120  # each is repeated for every interval
_EIEP13A_FIELDS = 13  # up to the kWh
_CLOCK_IN_LABEL = re.compile(r"(?i)\d\d?:\d\d(:\d\d)?( ?[ap]m)?|\d\d? ?[ap]m")


def with_dates_in_rows(grid: Grid) -> Grid:
    """For dates that head the columns or stand in titles, and for records with no header."""
    head = [grid.row(index) for index in range(min(len(grid), 60))]
    if any(row[:2] == ["HDR", "ICPCONS"] for row in head):
        return Grid(_eiep13a(grid), grid.delimiter)
    for index, (header, below) in enumerate(pairwise(head)):
        lead = next((at for at, cell in enumerate(header[:8]) if is_date(cell)), 0)
        if lead and len(below) > lead and all(map(is_date, header[lead:])):
            is_table = len(header) > lead + 2 or is_clock(below[0])
            if is_table and not any(map(is_date, below)) and any(map(is_number, below[lead:])):
                return Grid(_unpivoted(grid, index, lead), grid.delimiter)
    timed = [row for row in head if row and is_clock(row[0]) and not any(map(is_date, row))]
    if len(timed) >= 12:
        return Grid(_dated_by_titles(grid), grid.delimiter)
    return grid


def _eiep13a(grid: Grid) -> Iterator[list[str]]:
    """New Zealand's format. X is drawn from the grid and I is injected, each by register."""
    yield ["ICP", "Zone", "Channel", "Start", "End", "kWh"]
    last = len(grid) - 1
    for index in range(1, len(grid)):
        row = padded(grid.row(index), _EIEP13A_FIELDS)
        if row[0] in ("HDR", "DES") or re.fullmatch("00[1-9]", row[3]):
            continue  # a response code other than 000 says why a connection has no readings
        # Where records have a field after the kWh, the last one's shows that its figure is whole.
        is_cut = index == last and grid.widths[index] < grid.widths[index - 1]
        if is_cut or grid.widths[index] < _EIEP13A_FIELDS:
            raise unreadable(
                f"Line {grid.lines[index]:,} is not a whole EIEP13A record. Download it again."
            )
        _, _, icp, _, zone, _, *register, start, end, _, kwh = row
        yield [icp, zone, " ".join(register), start, end, kwh]


def _unpivoted(grid: Grid, at: int, lead: int) -> Iterator[list[str]]:
    header = grid.row(at)
    rows = [row for index in range(at + 1, len(grid)) if len(row := grid.row(index)) > lead]
    within(len(rows) * (len(header) - lead), tables.MAX_ROWS, "readings")
    yield from map(grid.row, range(at))
    yield ["date", *header[:lead], "value"]
    for column, day in enumerate(header[lead:], lead):
        yield from ([day, *row[:lead], row[column]] for row in rows if len(row) > column)


def _dated_by_titles(grid: Grid) -> Iterator[list[str]]:
    day = ""
    for row in map(grid.row, range(len(grid))):
        if row and is_clock(row[0]):
            yield [day, *row]
        elif found := date_within(" ".join(row)):
            day = found
            yield []
        else:
            yield ["date", *row] if len(row) > 1 and mentions(row[0], vocabulary.TIME) else row


def side_by_side(table: Table) -> list[Table]:
    """Tables that stand beside one another, each with dates of its own under the same header."""
    dated = [i for i, cells in enumerate(table.columns) if matches(cells[:5], DATED).any()]
    cuts = [i for i in dated[1:] if table.labels[i] and table.labels[i] == table.labels[dated[0]]]
    spans = list(pairwise([0, *cuts, len(table.labels)]))
    figures = (
        any(matches(table.columns[i][:50], NUMBER).any() for i in range(*span) if i not in dated)
        for span in spans
    )
    if not cuts or not all(figures):
        return [table]
    within(len(spans), limits.MAX_CHANNELS, "tables")
    return [
        replace(
            table, labels=table.labels[a:b], columns=table.columns[a:b], first_place=a + 1
        ).where(table.columns[a or dated[0]] != "")
        for a, b in spans
    ]


def melted(table: Table, findings: Findings) -> list[Table]:
    """A row for each day and a column for each interval becomes a row for each interval."""
    clocks = {i: m[0] for i, lab in enumerate(table.labels) if (m := _CLOCK_IN_LABEL.search(lab))}
    families: dict[str, list[int]] = {}
    for index in clocks:
        label = table.labels[index]
        role = meaning_of(_CLOCK_IN_LABEL.sub("", label)).role
        families.setdefault(f"{role}{unit_in(label)}", []).append(index)
    found = [slots for slots in families.values() if len(slots) >= 12]
    if not found:
        found, clocks = _numbered_slots(table), {}
    findings.read_as |= {"rows": "a row for each day"} if found else {}
    return [_melted(table, slots, clocks, found) for slots in found] or [table]


def _melted(
    table: Table, slots: list[int], clocks: dict[int, str], every: list[list[int]]
) -> Table:
    days = len(table.lines)
    within(days * len(slots), tables.MAX_ROWS, "readings")
    day_of, slot_of = np.divmod(np.arange(days * len(slots)), len(slots))
    kept = {
        index: label
        for index, label in enumerate(table.labels)
        if not any(index in family for family in every)
        and not mentions(label, vocabulary.TOTAL_ROW)
        and not unit_in(label)
        and not _CLOCK_IN_LABEL.search(label)
        and not matches(table.columns[index][:200], FRACTION).any()
    }
    within(len(kept), _MOST_COLUMNS_BESIDE_SLOTS, "columns beside those of a day's intervals")
    labels, columns = list(kept.values()), [table.columns[index][day_of] for index in kept]
    if clocks:
        texts = [clocks[index] for index in slots]
        seconds = [parse_clock(text)[0] for text in texts]
        is_end = seconds[0] > 0 and seconds[-1] % DAY_S == 0
        if is_end:
            texts[-1] = "24:00"
        is_end = is_end or mentions(table.labels[slots[0]], r"end\w*")
        labels.append("end time" if is_end else "time")
        columns.append(cells_of(texts)[slot_of])
    else:
        step_s = DAY_S // min((24, 48, 96, 144, 288), key=lambda n: abs(n - len(slots)))
        labels += [ELAPSED, DURATION]
        elapsed = cells_of(str(slot * step_s) for slot in range(len(slots)))
        columns += [elapsed[slot_of], cells_of([str(step_s)] * len(slot_of))]
    label = re.sub(
        r"(?i)\b(to|hour|hr|he|ending|interval|int|period)\b|[\d:_–-]+|\b[ap]m\b",
        " ",
        _CLOCK_IN_LABEL.sub(" ", table.labels[slots[0]]),
    )
    stated = next(filter(None, map(unit_in, table.labels)), "")  # perhaps only on the day's total
    label = " ".join(label.split()) if unit_in(label) or meaning_of(label).role != "named" else ""
    values = np.column_stack([table.columns[index] for index in slots]).ravel()
    long = Table(
        [*labels, f"{label or 'value'} {'' if unit_in(label) else stated}".strip()],
        [*columns, values],
        table.lines[day_of],
        table.hints,
        table.delimiter,
    )
    # The spare columns for a 25-hour day are blank on all others.
    return long.where(filled) if (filled := values != "").any() else long


def _numbered_slots(table: Table) -> list[list[int]]:
    """Columns such as H1 to H24, where the words do not name circuits and rows have no times."""
    families: dict[str, list[int]] = {}
    for index, label in enumerate(table.labels):
        if re.search(r"\d", label) and not mentions(label, vocabulary.PLACES):
            families.setdefault(re.sub(r"\d+", "", label), []).append(index)
    day_lengths = (24, 25, 48, 50, 96, 100, 144, 288)
    found = [slots for slots in families.values() if len(slots) in day_lengths]
    times = (re.findall(r"\d:\d\d", " ".join(c[:30])) for c in table.columns[:4])
    has_times = any(len(set(each)) > 3 for each in times)
    return [] if has_times else found
