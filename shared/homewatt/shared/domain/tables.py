"""The one reader of tables: text and workbooks as rows of cells, held in Arrow to stay small."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from homewatt.shared.domain.text_files import decoded
from homewatt.shared.errors import Invalid, TooLarge

Rows = NDArray[np.int64]
DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
MAX_ROWS = 6_000_000
MAX_ROW_CELLS = 40_000  # a year of quarter hours, in a table whose columns are times
MAX_CELLS = 70_000_000
MAX_SHEETS = 160
_HEADER_WITHIN_ROWS = 60
_PADDING = " \t\r\n\xa0\u202f\u200b\ufeff\x1a'"  # spreadsheets mark text with an apostrophe
_DAY_ZERO = datetime(1899, 12, 31)
_MOST_LINES_IN_A_CELL = 6
_CHUNK_ROWS = 500


def within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise TooLarge(f"The file has more than {limit:,} {what}. Split it, and send the parts.")


def unreadable(detail: str) -> Invalid:
    return Invalid(detail, code="UNREADABLE_FILE")


class Grid:
    """The rows that are not blank. Cells are trimmed, and one that a row lacks is empty."""

    def __init__(self, rows: Iterable[list[str]], delimiter: str = "", title: str = "") -> None:
        self.delimiter, self.title = delimiter, title
        chunks, widths, cell_count, source = [], list[int](), 0, iter(rows)
        while chunk := list(islice(source, _CHUNK_ROWS)):
            widths += map(len, chunk)
            cells = pa.array(list(chain.from_iterable(chunk)), pa.string())
            chunks.append(pc.utf8_trim(cells, _PADDING))
            cell_count += len(cells)
            within(len(widths), MAX_ROWS, "rows")
            within(max(widths[-len(chunk) :]), MAX_ROW_CELLS, "cells in a row")
            within(cell_count, MAX_CELLS, "cells")
        self._cells = pa.concat_arrays([*chunks, pa.array([""])])
        edges = np.cumsum([0, *widths])
        edges_bytes = np.frombuffer(self._cells.buffers()[1], np.int32)[edges]
        filled = np.flatnonzero(np.diff(edges_bytes))
        self._starts, self.widths, self.lines = edges[filled], np.diff(edges)[filled], filled + 1

    def __len__(self) -> int:
        return len(self.widths)

    def row(self, index: int | np.integer) -> list[str]:
        cells: list[str] = self._cells.slice(self._starts[index], self.widths[index]).to_pylist()
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def column(self, index: int, rows: Rows) -> pa.Array:
        present = self.widths[rows] > index
        return self._cells.take(np.where(present, self._starts[rows] + index, len(self._cells) - 1))


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found = pc.match_substring_regex(cells, pattern, ignore_case=True)
    return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)


def distinct(cells: pa.Array) -> tuple[list[str], Rows]:
    """The different texts in order of appearance, and which of them each cell holds."""
    encoded = pc.dictionary_encode(cells)
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.int64)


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
                below = ((int(grid.lines[i]), grid.row(i)) for i in range(at + 1, len(grid)))
                rows = {line: row for line, row in below if row != header}
                width = len(header)
                padded = {line: (row + [""] * width)[:width] for line, row in rows.items()}
                ragged = [line for line, row in rows.items() if len(row) > width]
                return Headed(head[:at], header, padded, ragged)
    return None


def is_workbook(content: bytes) -> bool:
    """xlsx and ods are zip files, and xls is a compound document."""
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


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
        lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", spaced))
        return Grid(_rows(lines, delimiter), delimiter)
    except csv.Error as error:
        raise unreadable("The file has a cell of great length, so it is no table.") from error


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """A quoted cell may run over a few lines; a quote that is never closed spoils only its own."""
    ahead: deque[str] = deque()
    while line := ahead.popleft() if ahead else next(lines, ""):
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


def workbook_grids(content: bytes) -> list[Grid]:
    """Each sheet's cells, by their last calculated values."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        within(len(names), MAX_SHEETS, "sheets")
        grids = []
        for sheet in map(book.get_sheet_by_name, names):
            within(sheet.total_height * sheet.total_width, MAX_CELLS, "cells")
            rows = sheet.to_python(skip_empty_area=False)
            grids.append(Grid(map(_texts, rows), title=sheet.name))
        return grids
    except PasswordError as error:
        raise unreadable("The workbook has a password. Save it without one.") from error
    except (CalamineError, OSError, ValueError, OverflowError) as error:
        raise unreadable("The workbook is damaged. Save it again, as .xlsx or CSV.") from error


def _texts(row: Iterable[object]) -> list[str]:
    return [repr(cell).removesuffix(".0") if type(cell) is float else _text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.year > 1904:  # a spreadsheet's times drift by a hair
        return (cell + timedelta(milliseconds=500)).isoformat(" ")[:19].removesuffix(" 00:00:00")
    if isinstance(cell, datetime):  # 24:00
        cell = cell - _DAY_ZERO
    if isinstance(cell, time):
        cell = datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return " ".join(str(cell).split())
