"""Text and workbooks as rows of cells, held in Arrow so that years of them stay small."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.options import unreadable
from homewatt.shared.errors import Refusal

Rows = NDArray[np.int64]
DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_PADDING = " \t\r\n\xa0\u202f\u200b\ufeff\x1a'"  # spreadsheets mark text with an apostrophe
_DAY_ZERO = datetime(1899, 12, 31)
_MOST_LINES_IN_A_CELL = 6
_CHUNK_ROWS = 500


class Grid:
    """The rows that are not blank. Cells are trimmed, and one that a row lacks is empty."""

    def __init__(self, rows: Iterable[list[str]], delimiter: str = "") -> None:
        self.delimiter = delimiter
        chunks, widths, cell_count, source = [], list[int](), 0, iter(rows)
        while chunk := list(islice(source, _CHUNK_ROWS)):
            widths += map(len, chunk)
            cells = pa.array(list(chain.from_iterable(chunk)), pa.string())
            chunks.append(pc.utf8_trim(cells, _PADDING))
            cell_count += len(cells)
            limits.within(len(widths), limits.MAX_ROWS, "rows")
            limits.within(max(widths[-len(chunk) :]), limits.MAX_ROW_CELLS, "cells in a row")
            limits.within(cell_count, limits.MAX_CELLS, "cells")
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


def as_utf8(content: bytes) -> tuple[bytes, str]:
    """The text in UTF-8, and the name of the encoding that it had."""
    encoding = next((e for mark, e in _BYTE_ORDER_MARKS.items() if content.startswith(mark)), None)
    head = content[:2000]
    if not encoding and head.count(0) > len(head) // 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if not encoding:
        try:
            content.isascii() or content.decode()
            return _text_only(content.removeprefix(codecs.BOM_UTF8)), "utf-8"
        except UnicodeDecodeError:
            encoding = _legacy_encoding(content[:20_000])
    return _text_only(content.decode(encoding, "replace").encode()), encoding


def _legacy_encoding(head: bytes) -> str:
    """Digits give a detector little to go on, so it is asked only about non-Latin words."""
    if re.search(rb"[\x80-\xff]{4}", head) and (best := from_bytes(head).best()):
        return best.encoding
    return "mac-roman" if re.search(rb"[a-zA-Z][\x81\x87-\x8f\x9a\x9f][a-z]", head) else "cp1252"


def _text_only(text: bytes) -> bytes:
    text = text.rstrip(b"\0")
    if b"\0" in text:
        raise unreadable("It is not text. Import a CSV, xlsx, Green Button XML or NEM12 file.")
    return text.replace("\xa0".encode(), b" ").replace("\u202f".encode(), b" ")


def text_grid(text: bytes) -> Grid:
    limits.within(max(text.count(b"\n"), text.count(b"\r")) - 1, limits.MAX_ROWS, "rows")
    delimiter = _delimiter(text)
    limits.within(text.count(delimiter.encode()), limits.MAX_CELLS, "cells")
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=None)
    try:
        return Grid(_rows(lines, delimiter), delimiter)
    except csv.Error as error:
        raise unreadable("It has a cell of great length, so it is no table of readings.") from error


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """A quoted cell may run over a few lines; a quote that is never closed spoils only its own."""
    ahead: deque[str] = deque()
    while line := ahead.popleft() if ahead else next(lines, ""):
        if '"' not in line:
            yield line.split(delimiter, limits.MAX_ROW_CELLS)
            continue
        if line.count('"') % 2 and line.partition('"')[0].rstrip()[-1:] in ("", delimiter):
            ahead += islice(lines, _MOST_LINES_IN_A_CELL - len(ahead))
            closing = next((n for n, later in enumerate(ahead, 1) if later.count('"') % 2), 0)
            line = " ".join([line, *(ahead.popleft() for _ in range(closing))]).replace("\n", "")
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        if len(cells) == 1 and cells[0].count(delimiter):  # a whole row saved as one cell
            cells = next(csv.reader(cells, delimiter=delimiter, skipinitialspace=True))
        yield [cell[2:-1] if cell.startswith('="') else cell for cell in cells]


def _delimiter(text: bytes) -> str:
    """Commas come last, since they are also decimal marks."""
    sample = text[:200_000].decode(errors="ignore").splitlines()[:400]
    unquoted = [re.sub(r'(?<=.)"[^"]*"|"[^"]*"(?=.)', "", line) for line in sample]
    lines = [line for line in unquoted if re.search(r"\d", line)] or unquoted
    shares = Counter({mark: sum(mark in line for line in lines) for mark in DELIMITERS})
    most = max(shares.values())
    return next(mark for mark in DELIMITERS if shares[mark] >= 0.7 * most) if most else ","


def workbook_grids(content: bytes) -> list[tuple[str, Grid]]:
    """Each sheet's name and its cells' last calculated values."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            limits.within(len(book.worksheets), limits.MAX_FILES * 2, "sheets")
            grids = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # writers misstate them
                rows = ([_text(c) for c in row] for row in sheet.iter_rows(values_only=True))
                grids.append((sheet.title, Grid(rows)))
            return grids
    except Refusal:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise unreadable("It is a damaged workbook. Save it again, as .xlsx or CSV.") from error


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
    return "" if cell is None else " ".join(str(cell).split())
