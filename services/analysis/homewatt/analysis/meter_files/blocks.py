"""Finding the tables in a grid: titles, header and rows, in one block or many."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.labels import is_only, mentions, unit_in
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.numbers import is_number
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.reshaping import melted, side_by_side, with_dates_in_rows
from homewatt.analysis.meter_files.stamps import DATED, NUMERIC_DATE, is_clock, is_date
from homewatt.analysis.meter_files.table import Hints, Table, hints_from
from homewatt.shared.domain.cells import Cells, Rows, matches
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.tables import Grid, padded
from homewatt.shared.domain.wording import count

_SAMPLE_ROWS = 200
_MOST_UNDATED = 100_000
_YEAR = r"^(19|20)\d\d$"


@dataclass
class _Block:
    labels: tuple[str, ...]
    titles: list[list[str]]
    rows: list[Rows]


def find_tables(grid: Grid, layout: Layout, findings: Findings) -> list[Table]:
    """Blocks with the same header and hints are one table, unless a titled one starts again."""
    title, grid = grid.title, with_dates_in_rows(grid)
    dated = _dated_rows(grid, layout)
    if not dated.any():
        return []
    within(int(grid.widths.max()), limits.MAX_COLUMNS, "columns")
    within(len(undated := np.flatnonzero(~dated)), _MOST_UNDATED, "rows with no date")
    texts = {cell for index in undated for cell in grid.row(index)}
    within(len(texts), _MOST_UNDATED, "different cells in rows with no date")
    alike: dict[tuple[tuple[str, ...], Hints, int], list[Rows]] = {}
    hints, starts = hints_from([[title]], Hints()), Counter[object]()
    for block in _blocks(grid, dated, findings):
        hints = hints_from(block.titles, hints)
        _note_multiplier(block.titles, findings)
        when = tuple(cell for cell in grid.row(block.rows[0][0]) if is_date(cell) or is_clock(cell))
        start = block.labels, hints, when
        starts[start] += bool(block.titles) or start not in starts
        alike.setdefault((block.labels, hints, starts[start]), []).extend(block.rows)
    within(len(alike), limits.MAX_CHANNELS, "different headers")
    found = []
    for (header, hints, _), runs in alike.items():
        rows = np.concatenate(runs)
        grid.refuse_if_ragged(rows, width := int(grid.widths[rows].max()))
        columns = [grid.column(index, rows) for index in range(width)]
        if header:
            _refuse_overflow(columns[len(header) :], grid.lines[rows], header)
        labels = padded(header, width)
        table = Table(labels, columns, grid.lines[rows], hints, grid.delimiter)
        found += [long for part in side_by_side(table) for long in melted(part, findings)]
    return found


def _note_multiplier(titles: list[list[str]], findings: Findings) -> None:
    for text in map(" ".join, titles[-60:]):
        factor = (
            re.search(r"\d[\d.,]{0,30}$", text) if mentions(text, vocabulary.MULTIPLIER) else None
        )
        if factor and not re.fullmatch(r"[01]([.,]0*)?", factor[0]):
            findings.warnings.append(
                f"A title gives a multiplier of {factor[0][:12]}, and the readings were taken to "
                "include it already. Compare the total with a bill."
            )


def _dated_rows(grid: Grid, layout: Layout) -> NDArray[np.bool_]:
    every = np.arange(len(grid))
    head = [grid.row(index) for index in every[:_SAMPLE_ROWS]]
    spread = [grid.row(index) for index in every[_SAMPLE_ROWS :: max(1, len(grid) // 100)]]
    tests = {(i, DATED) for row in head + spread for i, c in enumerate(row[:40]) if is_date(c)}
    for number, row in enumerate(head):
        for index, cell in enumerate(row[:40]):
            below = [r[index] for r in head[number + 1 : number + 4] if len(r) > index]
            if not cell or is_number(cell) or not below:
                continue
            if is_only(cell, vocabulary.CALENDAR["year"]):
                tests.add((index, _YEAR))
            elif re.match(NUMERIC_DATE, below[-1]) and names_time(cell, layout):
                tests.add((index, NUMERIC_DATE))
    dated = np.zeros(len(grid), dtype=bool)
    for index, pattern in sorted(tests):
        rest = every[~dated]
        dated[rest] = matches(grid.column(index, rest), pattern)
    return dated


def names_time(label: str, layout: Layout) -> bool:
    if layout.role_of(label) in ("start", "end"):
        return True
    is_reading = unit_in(label) or mentions(label, r"meter|grid|index|\w*stand|read(ing)?$")
    return mentions(label, vocabulary.TIME) and not is_reading


def _blocks(grid: Grid, dated: NDArray[np.bool_], findings: Findings) -> list[_Block]:
    """Each run of dated rows belongs to the last header above it."""
    edges = np.flatnonzero(np.diff(dated, prepend=False, append=False)).reshape(-1, 2)
    blocks, above, position, skipped = [_Block((), [], [])], list[list[str]](), 0, 0
    for first, stop in [*edges.tolist(), (len(grid), len(grid))]:
        block, between = blocks[-1], {index: grid.row(index) for index in range(position, first)}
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
                by_line = {int(grid.lines[index]): row for index, row in between.items()}
                _refuse_lost_rows(by_line, grid.row(block.rows[0][0]), is_last=not len(run))
            else:
                block.titles += above
            skipped += len(above)
            block.rows += [run] if len(run) else []
        above = []
    if skipped:
        findings.ignored[count(skipped, "row")] = "titles, notes or totals"
    return _without_summaries([block for block in blocks if block.rows], grid)


def _without_summaries(blocks: list[_Block], grid: Grid) -> list[_Block]:
    """Dated rows above the real table, such as a billing period and its total, are titles."""
    while len(blocks) > 1 and blocks[0].labels != blocks[1].labels:
        rows, next_rows = (np.concatenate(block.rows) for block in blocks[:2])
        if len(rows) > (1 if blocks[0].labels else 20) or len(next_rows) <= len(rows):
            break
        summary = blocks.pop(0)
        blocks[0].titles[:0] = [*summary.titles, *map(grid.row, rows)]
    return blocks


def _is_title(row: list[str]) -> bool:
    """A dated row that starts with words and holds no number, such as "Reading Start,1/1/25"."""
    return not is_date(row[0]) and not any(map(is_number, row)) and sum(map(bool, row)) <= 4


def _continues(row: list[str], grid: Grid, block: _Block) -> bool:
    if not any(is_clock(cell) for cell in row[:6]):
        return False
    dated_row = grid.row(block.rows[0][0])
    return any(is_date(cell) and not mine for cell, mine in zip(dated_row, row, strict=False))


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
    if len(row) < 2 or any(map(is_date, row)) or is_only(row[0], vocabulary.TOTAL_ROW):
        return False
    figures = [cell for cell in row if is_number(cell) and not re.match(r"\d\.\d+\.\d$", cell)]
    return not figures or (len(figures) >= 23 and all(map(str.isdecimal, figures)))


def _is_unit_row(row: list[str]) -> bool:
    units = "|".join([*vocabulary.UNITS.values(), "percent|v|a|c|eur|usd|[dmyhs ]+|local|utc"])
    return not unit_in(row[0]) and all(not c or len(c) < 3 or is_only(c, units) for c in row[1:])


def _labels(above: list[list[str]], at: int) -> tuple[str, ...]:
    """With a row of units below the header, or a row of groups above it, joined in."""
    rows = [above[at], *(row for row in above[at + 1 :] if len(row) > 1)]
    named = [cell for cell in above[at] if cell]
    if at and len(above[at - 1]) > 1 and (len(set(named)) < len(named) or not above[at - 1][0]):
        groups = padded(above[at - 1], len(above[at]))
        for index in range(2, len(groups)):  # a merged cell fills only its first column
            groups[index] = groups[index] or groups[index - 1]
        rows.insert(0, groups)
    cells = ([row[i] for row in rows if i < len(row)] for i in range(max(map(len, rows))))
    return tuple(" ".join(" ".join(parts).lstrip("# ").split())[:300] for parts in cells)


def _refuse_lost_rows(rows: dict[int, list[str]], reading: list[str], is_last: bool) -> None:
    """A row that has a reading's figures but no readable date would be lost energy."""
    places = [index for index, cell in enumerate(reading) if is_number(cell)]
    for line, row in rows.items():
        has_figures = places and all(at < len(row) and is_number(row[at]) for at in places)
        is_note = row[0].startswith("# ") or any(mentions(c, vocabulary.TOTAL_ROW) for c in row)
        dates = [c for c, other in zip(row, reading, strict=False) if is_date(other)]
        is_footer = is_last and not any(re.search(r"\d", cell) for cell in dates)
        if has_figures and not is_note and not is_footer:
            raise unreadable(
                f"Line {line:,} has a reading, but {quoted(''.join(dates[:1]))} is not a "
                "date. Correct or remove that line."
            )


def _refuse_overflow(extra: list[Cells], lines: Rows, header: tuple[str, ...]) -> None:
    for column in extra:
        if len(found := np.flatnonzero(matches(column, r"^\d+(\.\d+)?$"))):
            raise unreadable(
                f"Line {lines[found[0]]:,} has more figures than the header's {len(header)} "
                "columns, perhaps from a comma inside a number. Put such numbers in quotes, or "
                "give every column a header."
            )
