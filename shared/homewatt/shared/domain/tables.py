"""The one reader of tables: text and workbooks as rows of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from homewatt.shared.domain.cells import Cells, Rows, cells_of
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.domain.workbook_process import Allowance
from homewatt.shared.domain.workbooks import is_workbook, sheets_of

DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
MAX_ROWS = 6_000_000
MAX_LISTED_ROWS = 600_000  # where each row becomes a list; five years of five minutes
MAX_ROW_CELLS = 40_000  # a year of quarter hours, in a table whose columns are times
MAX_CELLS = 70_000_000
MAX_LINE_CHARACTERS = 2_000_000
_KEPT_CELL_CHARACTERS = 1000  # a longer cell is a remark, never a time, a figure or a name
_MOST_REMEMBERED_CELLS = 150_000
_HEADER_WITHIN_ROWS = 60
_PADDING = " \t\r\n\xa0\u202f\u200b\ufeff\x1a'"  # spreadsheets mark text with an apostrophe
_MOST_LINES_IN_A_CELL = 6


class Grid:
    """The rows that are not blank. Cells are trimmed, and one that a row lacks is empty."""

    def __init__(self, rows: Iterable[list[str]], delimiter: str = "", title: str = "") -> None:
        self.delimiter, self.title = delimiter, title
        cells, widths, lines = list[str](), list[int](), list[int]()
        trimmed = _Trimmed().__getitem__
        for line, row in enumerate(rows, 1):
            within(line, MAX_ROWS, "rows")
            within(len(row), MAX_ROW_CELLS, "cells in a row")
            if any(row := list(map(trimmed, row))):
                cells += row
                widths.append(len(row))
                lines.append(line)
                within(len(cells), MAX_CELLS, "cells")
        cells.append("")
        self._cells = cells_of(cells)
        self.widths, self.lines = np.array(widths, np.int64), np.array(lines, np.int64)
        self._starts = np.cumsum(self.widths) - self.widths

    def __len__(self) -> int:
        return len(self.widths)

    def row(self, index: int | np.integer) -> list[str]:
        start = self._starts[index]
        cells: list[str] = self._cells[start : start + self.widths[index]].tolist()
        while not cells[-1]:
            cells.pop()
        return cells

    def column(self, index: int, rows: Rows) -> Cells:
        return self._cells[np.where(self.widths[rows] > index, self._starts[rows] + index, -1)]

    def refuse_if_ragged(self, rows: Rows, width: int) -> None:
        """Before many short rows are filled out to the width of a few long ones."""
        if len(rows) * width > 1_000_000 + 10 * self.widths[rows].sum():
            raise unreadable(
                f"Line {self.lines[self.widths.argmax()]:,} has far more cells than the table's "
                "other rows. Correct or remove that line."
            )


class _Trimmed(dict[str, str]):
    """Cells that repeat are trimmed once, and then share one string."""

    def __missing__(self, cell: str) -> str:
        if len(self) > _MOST_REMEMBERED_CELLS:
            self.clear()
        kept = cell.strip(_PADDING)[:_KEPT_CELL_CHARACTERS]
        self[cell] = kept = kept.replace("\0", "\ufffd")  # pandas compares text only up to a NUL
        return kept


def padded(row: Sequence[str], width: int) -> list[str]:
    """Cut to the width, or filled out to it with empty cells."""
    return [*row[:width], *[""] * (width - len(row))]


@dataclass(frozen=True)
class Headed:
    """A small table under its header. Each row is as wide as the header, and keyed by its line."""

    titles: list[list[str]]
    header: list[str]
    rows: dict[int, list[str]]
    ragged_lines: list[int]
    """Those with more cells than the header, as an unquoted comma gives."""


def find_headed(grids: list[Grid], is_header: Callable[[list[str]], bool]) -> Headed | None:
    """The rows below the first that `is_header`, less any repeats of that header."""
    for grid in grids:
        head = [grid.row(index) for index in range(min(len(grid), _HEADER_WITHIN_ROWS))]
        for at, header in enumerate(head):
            if is_header(header):
                within(len(grid), MAX_LISTED_ROWS, "rows")
                grid.refuse_if_ragged(np.arange(at + 1, len(grid)), len(header))
                below = ((int(grid.lines[i]), grid.row(i)) for i in range(at + 1, len(grid)))
                rows = {line: row for line, row in below if row != header}
                width = len(header)
                filled = {line: padded(row, width) for line, row in rows.items()}
                ragged = [line for line, row in rows.items() if len(row) > width]
                return Headed(head[:at], header, filled, ragged)
    return None


def read_grids(content: bytes) -> list[Grid]:
    """A grid for each sheet of a workbook, or one for delimited text."""
    if is_workbook(content):
        return workbook_grids(content)
    if (text := decoded(content)) is None:
        raise unreadable("The file is not text or a workbook. Save it as CSV or xlsx.")
    return [text_grid(text)]


def text_grid(text: str) -> Grid:
    within(text.count("\n") - 1, MAX_ROWS, "rows")
    delimiter = _delimiter(text)
    within(text.count(delimiter), MAX_CELLS, "cells")
    spaced = text.replace("\xa0", " ").replace("\u202f", " ")
    try:
        lines = map(re.Match.group, re.finditer(r"[^\n]*\n|[^\n]+", spaced))
        return Grid(_rows(lines, delimiter), delimiter)
    except csv.Error as error:
        raise unreadable("The file has a cell of great length, so it is no table.") from error


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """A quoted cell may run over a few lines; a quote that is never closed spoils only its own."""
    ahead: deque[str] = deque()
    while line := ahead.popleft() if ahead else next(lines, ""):
        within(len(line), MAX_LINE_CHARACTERS, "characters in a line")
        if '"' not in line:
            yield line.split(delimiter, MAX_ROW_CELLS)
            continue
        if line.count('"') % 2 and line.partition('"')[0].rstrip()[-1:] in ("", delimiter):
            ahead += islice(lines, _MOST_LINES_IN_A_CELL - len(ahead))
            closing = next((n for n, later in enumerate(ahead, 1) if later.count('"') % 2), 0)
            line = " ".join([line, *(ahead.popleft() for _ in range(closing))]).replace("\n", "")
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        if len(cells) == 1 and cells[0].count(delimiter):  # a whole row saved as one cell
            cells = next(csv.reader(cells, delimiter=delimiter, skipinitialspace=True))
        yield [cell[2:-1] if cell.startswith('="') else cell for cell in cells]


def _delimiter(text: str) -> str:
    """Commas come last, since they are also decimal marks."""
    sample = text[:200_000].splitlines()[:400]
    unquoted = [re.sub(r'(?<=.)"[^"]*"|"[^"]*"(?=.)', "", line) for line in sample]
    lines = [line for line in unquoted if re.search(r"\d", line)] or unquoted
    shares = Counter({mark: sum(mark in line for line in lines) for mark in DELIMITERS})
    most = max(shares.values())
    return next(mark for mark in DELIMITERS if shares[mark] >= 0.7 * most) if most else ","


def workbook_grids(content: bytes, shared: Allowance | None = None) -> list[Grid]:
    """Each sheet's cells, by their last calculated values."""
    allowance = shared or Allowance.for_upload(len(content))
    return [Grid(rows, title=title) for title, rows in sheets_of(content, allowance)]
