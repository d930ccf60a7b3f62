"""The process that `workbooks` starts. It takes a workbook's bytes, and prints lines of JSON:
a sheet's title and some of its rows. It imports nothing of Homewatt's, so it starts at once.
"""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

LOCKED, DAMAGED, TOO_LARGE = 10, 11, 12
"""Exit statuses. A process that the system stops at a limit has another."""

_MOST_SHEETS = 160
_BATCH_ROWS = 200
_DAY_ZERO = datetime(1899, 12, 31)


def main() -> int:
    content = sys.stdin.buffer.read()
    _limit_process(len(content))
    try:
        for line in _lines(content):
            print(line)
    except PasswordError:
        return LOCKED
    except MemoryError:
        return TOO_LARGE
    except (CalamineError, OSError, ValueError, OverflowError) as error:
        return TOO_LARGE if "limit exceeded" in str(error) else DAMAGED
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which cannot be imported
            raise
        return DAMAGED
    return 0


def _limit_process(file_bytes: int) -> None:
    """Several times what a real workbook of this size takes, even on a Raspberry Pi."""
    os.environ["RUST_BACKTRACE"] = "0"  # printing one takes memory, just when there is none
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, 20 + file_bytes // 100_000),
            (resource.RLIMIT_DATA, 200_000_000 + 100 * file_bytes),
        ):
            with suppress(ValueError, OSError):  # it is lower already, or the system has none
                resource.setrlimit(limit, (most, most))


def _lines(content: bytes) -> Iterator[str]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(titles) > _MOST_SHEETS:
        sys.exit(TOO_LARGE)
    cells_left = 3_000_000 + 3 * len(content)  # the blank ones up to the last count too
    characters_left = 10 * cells_left
    for sheet in map(book.get_sheet_by_name, titles):
        last_row, last_column = sheet.end or (0, 0)
        if (cells_left := cells_left - (last_row + 1) * (last_column + 1)) < 0:
            sys.exit(TOO_LARGE)
        rows = iter(sheet.to_python(skip_empty_area=False))
        while batch := [list(map(_text, row)) for row in islice(rows, _BATCH_ROWS)]:
            line = json.dumps([sheet.name, batch], separators=(",", ":"))
            if (characters_left := characters_left - len(line)) < 0:
                sys.exit(TOO_LARGE)
            yield line


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return " ".join(cell.split())
    if isinstance(cell, datetime) and cell.year > 1904:  # a spreadsheet's times drift by a hair
        return (cell + timedelta(milliseconds=500)).isoformat(" ")[:19].removesuffix(" 00:00:00")
    if isinstance(cell, datetime):  # 24:00
        cell = cell - _DAY_ZERO
    if isinstance(cell, time):
        cell = datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


if __name__ == "__main__":
    sys.exit(main())
