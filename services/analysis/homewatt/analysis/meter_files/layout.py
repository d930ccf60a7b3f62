"""Finding the tables in a grid: titles, header and rows, in one block or many, wide or long."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.grid import Grid, Rows, matches
from homewatt.analysis.meter_files.labels import is_only, meaning_of, mentions, unit_in
from homewatt.analysis.meter_files.numbers import is_number
from homewatt.analysis.meter_files.options import ReadOptions, quoted, unreadable
from homewatt.analysis.meter_files.stamps import CLOCK, DATED, DAY_S, NUMERIC_DATE, parse_clock
from homewatt.analysis.meter_files.tracks import Findings
from homewatt.shared.wording import count

ELAPSED, DURATION = "elapsed since midnight (s)", "duration (s)"
"""Headers of the columns that a wide table of numbered intervals is given."""

_SAMPLE_ROWS = 200
_MOST_OTHER_ROWS = 100_000
_DATED, _CLOCK = re.compile(DATED, re.IGNORECASE), re.compile(CLOCK, re.IGNORECASE)
_YEAR = r"^(19|20)\d\d$"
_CLOCK_IN_LABEL = re.compile(r"(?i)\d\d?:\d\d(:\d\d)?( ?[ap]m)?|\d\d? ?[ap]m")


@dataclass(frozen=True)
class Hints:
    """What the title rows say of the table below. Nothing else of them is kept."""

    unit: str | None = None
    role: str | None = None
    fuel: str | None = None
    utility: bool = False


@dataclass
class Table:
    labels: list[str]
    columns: list[pa.Array]
    lines: Rows
    hints: Hints


@dataclass
class _Block:
    labels: tuple[str, ...]
    titles: list[list[str]]
    rows: list[Rows]


def find_tables(grid: Grid, title: str, options: ReadOptions, findings: Findings) -> list[Table]:
    """Blocks with the same header and hints are one table."""
    grid = _dates_down(grid)
    dated = _dated_rows(grid, options)
    if not dated.any():
        return []
    limits.within(int((~dated & (grid.widths > 1)).sum()), _MOST_OTHER_ROWS, "rows with no date")
    alike: dict[tuple[tuple[str, ...], Hints], list[Rows]] = {}
    hints = _hints([[title]], Hints())
    for block in _blocks(grid, dated, findings):
        hints = _hints(block.titles, hints)
        alike.setdefault((block.labels, hints), []).extend(block.rows)
    limits.within(len(alike), limits.MAX_CHANNELS, "different headers")
    tables = []
    for (header, hints), runs in alike.items():
        rows = np.concatenate(runs)
        columns = [grid.column(index, rows) for index in range(grid.widths[rows].max())]
        if header:
            _refuse_overflow(columns[len(header) :], rows, header)
        labels = [*header, *[""] * len(columns)][: len(columns)]
        tables.append(_melted(Table(labels, columns, rows + 1, hints), findings))
    return tables


def _is_date(cell: str) -> bool:
    return bool(_DATED.match(cell[:100]))


def _dates_down(grid: Grid) -> Grid:
    """A table with a column for each day, turned so that each day is a row."""
    for index in range(min(len(grid) - 12, 30) if len(grid) < limits.MAX_COLUMNS else 0):
        header, below = grid.row(index), grid.row(index + 1)
        if len(header) > 1 and all(map(_is_date, header[1:])) and below and _CLOCK.match(below[0]):
            rows = np.arange(index, len(grid))
            turned = [grid.column(column, rows).to_pylist() for column in range(len(header))]
            turned[0][0] = "Date"
            return Grid([*map(grid.row, range(index)), *turned], grid.delimiter)
    return grid


def _dated_rows(grid: Grid, options: ReadOptions) -> NDArray[np.bool_]:
    every = np.arange(len(grid))
    head = [grid.row(index) for index in every[:_SAMPLE_ROWS]]
    spread = [grid.row(index) for index in every[_SAMPLE_ROWS :: max(1, len(grid) // 100)]]
    tests = {(i, DATED) for row in head + spread for i, c in enumerate(row[:40]) if _is_date(c)}
    for number, row in enumerate(head):
        for index, cell in enumerate(row[:40]):
            below = [r[index] for r in head[number + 1 : number + 4] if len(r) > index]
            if not cell or is_number(cell) or not below:
                continue
            if is_only(cell, vocabulary.CALENDAR["year"]):
                tests.add((index, _YEAR))
            elif re.match(NUMERIC_DATE, below[-1]) and names_time(cell, options):
                tests.add((index, NUMERIC_DATE))
    dated = np.zeros(len(grid), dtype=bool)
    for index, pattern in sorted(tests):
        rest = every[~dated]
        dated[rest] = matches(grid.column(index, rest), pattern)
    return dated


def names_time(label: str, options: ReadOptions) -> bool:
    if options.role_of(label) in ("start", "end"):
        return True
    is_reading = unit_in(label) or mentions(label, r"meter|grid|index|\w*stand")
    return mentions(label, vocabulary.TIME) and not is_reading


def _blocks(grid: Grid, dated: NDArray[np.bool_], findings: Findings) -> list[_Block]:
    """Each run of dated rows belongs to the last header above it."""
    edges = np.flatnonzero(np.diff(dated, prepend=False, append=False)).reshape(-1, 2)
    blocks, above, position, skipped = [_Block((), [], [])], list[list[str]](), 0, 0
    for first, stop in [*edges.tolist(), (len(grid), len(grid))]:
        block, between = blocks[-1], {index: grid.row(index) for index in range(position, first)}
        between = {index: row for index, row in between.items() if row}
        position, run = stop, np.arange(first, stop)
        if block.rows:  # a date may be written only on its day's first row
            undated = [index for index, row in between.items() if _continues(row, grid, block)]
            block.rows += [np.array(undated)] if undated else []
            between = {index: between[index] for index in sorted(between.keys() - set(undated))}
        above += between.values()
        if len(run) and len(run) < 8 and all(_is_title(grid.row(index)) for index in run):
            is_blank_reading = block.labels and not above
            above += [] if is_blank_reading else map(grid.row, run)
            continue
        at = _header_position(above, is_first=not block.rows) if len(run) else None
        if at is not None:
            skipped += at
            blocks.append(_Block(_labels(above, at), above[:at], [run]))
        else:
            if block.rows:
                _refuse_lost_rows(between, grid.row(block.rows[-1][-1]), is_last=not len(run))
            else:
                block.titles += above
            skipped += len(above)
            block.rows += [run] if len(run) else []
        above = []
    if skipped:
        findings.ignored[count(skipped, "row")] = "titles, notes or totals"
    return _without_summaries([block for block in blocks if block.rows], grid)


def _without_summaries(blocks: list[_Block], grid: Grid) -> list[_Block]:
    """Dated rows above the first header, such as a billing period and its total, are titles."""
    if len(blocks) > 1 and not blocks[0].labels:
        rows = np.concatenate(blocks[0].rows)[:_SAMPLE_ROWS]
        blocks[1].titles[:0] = [*blocks[0].titles, *map(grid.row, rows)]
        return blocks[1:]
    return blocks


def _is_title(row: list[str]) -> bool:
    """A dated row that starts with words and holds no number, such as "Reading Start,1/1/25"."""
    return not _is_date(row[0]) and not any(map(is_number, row)) and sum(map(bool, row)) <= 4


def _continues(row: list[str], grid: Grid, block: _Block) -> bool:
    if not any(_CLOCK.match(cell) for cell in row[:6]):
        return False
    dated_row = grid.row(block.rows[0][0])
    return any(_is_date(cell) and not mine for cell, mine in zip(dated_row, row, strict=False))


def _header_position(above: list[list[str]], is_first: bool) -> int | None:
    candidates = [at for at in range(len(above))[-4:] if _may_be_header(tuple(above[at]))]
    timed = [at for at in candidates if any(mentions(c, vocabulary.TIME) for c in above[at])]
    if not (timed or (is_first and candidates)):
        return None
    widest = max(len(above[at]) for at in candidates)
    full = [at for at in timed if len(above[at]) >= widest - 1] or timed or candidates
    named = [at for at in full if not _is_unit_row(above[at])]
    return (named or full)[-1]


@lru_cache(maxsize=256)
def _may_be_header(row: tuple[str, ...]) -> bool:
    if len(row) < 2 or any(map(_is_date, row)) or is_only(row[0], vocabulary.TOTAL_ROW):
        return False
    figures = [cell for cell in row if is_number(cell)]
    return not figures or (len(figures) >= 23 and all(map(str.isdecimal, figures)))


def _is_unit_row(row: list[str]) -> bool:
    units = "|".join([*vocabulary.UNITS.values(), "percent|v|a|c|eur|usd|[dmyhs ]+|local|utc"])
    return not unit_in(row[0]) and all(not c or len(c) < 3 or is_only(c, units) for c in row[1:])


def _labels(above: list[list[str]], at: int) -> tuple[str, ...]:
    """With a row of units below the header, or a row of groups above it, joined in."""
    rows = [above[at], *(row for row in above[at + 1 :] if len(row) > 1)]
    named = [cell for cell in above[at] if cell]
    if at and len(above[at - 1]) > 1 and (len(set(named)) < len(named) or not above[at - 1][0]):
        groups = [*above[at - 1], *[""] * len(above[at])][: len(above[at])]
        for index in range(2, len(groups)):  # a merged cell fills only its first column
            groups[index] = groups[index] or groups[index - 1]
        rows.insert(0, groups)
    cells = ([row[i] for row in rows if i < len(row)] for i in range(max(map(len, rows))))
    return tuple(" ".join(" ".join(parts).lstrip("# ").split())[:300] for parts in cells)


def _refuse_lost_rows(rows: dict[int, list[str]], reading: list[str], is_last: bool) -> None:
    """A row that has a reading's figures but no readable date would be lost energy."""
    places = [index for index, cell in enumerate(reading) if is_number(cell)]
    for index, row in rows.items():
        has_figures = places and all(at < len(row) and is_number(row[at]) for at in places)
        is_note = row[0].startswith("#") or any(mentions(c, vocabulary.TOTAL_ROW) for c in row)
        dates = [c for c, other in zip(row, reading, strict=False) if _is_date(other)]
        is_footer = is_last and not any(re.search(r"\d", cell) for cell in dates)
        if has_figures and not is_note and not is_footer:
            raise unreadable(
                f"Line {index + 1:,} has a reading, but {quoted(''.join(dates[:1]))} is not a "
                "date. Correct or remove that line."
            )


def _refuse_overflow(extra: list[pa.Array], rows: Rows, header: tuple[str, ...]) -> None:
    for column in extra:
        if len(found := np.flatnonzero(matches(column, r"^\d+(\.\d+)?$"))):
            raise unreadable(
                f"Line {rows[found[0]] + 1:,} has more figures than the header's {len(header)} "
                "columns, perhaps from a comma inside a number. Put such numbers in quotes, or "
                "give every column a header."
            )


def _hints(titles: list[list[str]], earlier: Hints) -> Hints:
    hints = earlier
    private = f"{vocabulary.IDENTITY}|{vocabulary.METER}|name|disclaimer"
    for row in titles[-60:]:
        text = " ".join(row)
        if mentions(re.split("[:=]", row[0])[0], private):
            hints = replace(hints, utility=True)
        elif len(text) < 120:
            meaning = meaning_of(text)
            if unit := unit_in(text):
                is_peak = meaning.set_aside or mentions(text, r"demand|capacity|size")
                hints = hints if is_peak else replace(hints, unit=unit)
            if mentions(text, r"electric\w*|strom\w*"):
                hints = replace(hints, fuel=None)
            elif meaning.set_aside in vocabulary.FUELS and not re.search(r"\d", text):
                hints = replace(hints, fuel=meaning.set_aside)
            is_flow = meaning.role in ("import", "export", "solar", "generation", "usage")
            is_aside = any(map(is_number, row)) or (
                meaning.role in ("import", "export") and mentions(text, vocabulary.FILE_EXPORT)
            )
            if is_flow and not is_aside:
                hints = replace(hints, role=meaning.role)
    return hints


def _melted(table: Table, findings: Findings) -> Table:
    """A row for each day and a column for each interval becomes a row for each interval."""
    clocks = {i: m[0] for i, lab in enumerate(table.labels) if (m := _CLOCK_IN_LABEL.search(lab))}
    slots = list(clocks) if len(clocks) >= 12 else _numbered_slots(table.labels)
    if not slots:
        return table
    findings.read_as["layout"] = "a row for each day"
    days = len(table.lines)
    limits.within(days * len(slots), limits.MAX_ROWS, "readings")
    day_of, slot_of = np.divmod(np.arange(days * len(slots)), len(slots))
    kept = {
        index: label
        for index, label in enumerate(table.labels)
        if index not in slots and not mentions(label, vocabulary.TOTAL_ROW) and not unit_in(label)
        if not _CLOCK_IN_LABEL.search(label) and not _has_fractions(table.columns[index])
    }
    labels, columns = list(kept.values()), [table.columns[index].take(day_of) for index in kept]
    if len(clocks) >= 12:
        seconds = [parse_clock(clock)[0] for clock in clocks.values()]
        texts = list(clocks.values())
        is_end = seconds[0] > 0 and seconds[-1] % DAY_S == 0
        if is_end:
            texts[-1] = "24:00"
        labels.append(
            "end time" if is_end or mentions(table.labels[slots[0]], "end\\w*") else "time"
        )
        columns.append(pa.array(texts).take(slot_of))
    else:
        step_s = DAY_S // min((24, 48, 96, 144, 288), key=lambda n: abs(n - len(slots)))
        labels += [ELAPSED, DURATION]
        columns += [
            pc.cast(pa.array(a), pa.string()) for a in (slot_of * step_s, slot_of * 0 + step_s)
        ]
    label = re.sub(
        r"(?i)\b(to|hour|hr|he|ending|interval|int|period)\b|[\d:_–-]+|\b[ap]m\b",
        " ",
        _CLOCK_IN_LABEL.sub(" ", table.labels[slots[0]]),
    )
    stated = next(filter(None, map(unit_in, table.labels)), "")  # perhaps only on the day's total
    label = " ".join(label.split()) if unit_in(label) or meaning_of(label).role != "named" else ""
    values = pa.concat_arrays([table.columns[index] for index in slots])
    return Table(
        [*labels, f"{label or 'value'} {'' if unit_in(label) else stated}".strip()],
        [*columns, values.take(slot_of * days + day_of)],
        table.lines[day_of],
        table.hints,
    )


def _has_fractions(column: pa.Array) -> bool:
    return bool(matches(column[:_SAMPLE_ROWS], r"^-?\d*[.,]\d+$").any())


def _numbered_slots(labels: list[str]) -> list[int]:
    """Columns such as H1 to H24, where the words do not name circuits."""
    families: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        if re.search(r"\d", label) and not mentions(label, r"(circuit|channel|ch|ct|plug) ?\d*"):
            families.setdefault(re.sub(r"\d+", "", label), []).append(index)
    day_lengths = (24, 25, 48, 50, 96, 100, 144, 288)
    return next((slots for slots in families.values() if len(slots) in day_lengths), [])
