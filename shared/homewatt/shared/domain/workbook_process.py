"""The process that `workbooks` starts. It takes an allowance and a workbook's bytes, and prints
lines of JSON: a sheet's title and some of its rows, and last what is left of the allowance.
It imports nothing of Homewatt's, so it starts at once.
"""

import io
import json
import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import datetime, time, timedelta
from itertools import islice
from time import process_time

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

LOCKED, DAMAGED, TOO_LARGE = 10, 11, 12
"""Exit statuses. A process that the system stops at a limit has another."""

_MOST_SHEETS = 160
_BATCH_ROWS = 200
_DAY_ZERO = datetime(1899, 12, 31)


@dataclass
class Allowance:
    """What reading may still take. The workbooks of one upload share it."""

    memory_bytes: int
    cpu_s: float
    cells: int  # the blank ones up to the last count too
    characters: int

    @classmethod
    def for_upload(cls, size_bytes: int) -> "Allowance":
        """Several times what real workbooks of this size take, even on a Raspberry Pi."""
        cells = 3_000_000 + 3 * size_bytes
        return cls(200_000_000 + 100 * size_bytes, 20 + size_bytes / 100_000, cells, 10 * cells)


def main() -> int:
    content, left = sys.stdin.buffer.read(), Allowance(*json.loads(sys.argv[1]))
    deadline_s = process_time() + left.cpu_s
    _limit_process(left.memory_bytes, math.ceil(deadline_s))
    try:
        for line in _lines(content, left):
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
    left.cpu_s = deadline_s - process_time()
    print(json.dumps(astuple(left)))
    return 0 if left.cpu_s > 0 else TOO_LARGE


def _limit_process(memory_bytes: int, cpu_s: int) -> None:
    os.environ["RUST_BACKTRACE"] = "0"  # printing one takes memory, just when there is none
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, cpu_s),
            (resource.RLIMIT_DATA, memory_bytes),
        ):
            with suppress(ValueError, OSError):  # it is lower already, or the system has none
                resource.setrlimit(limit, (most, most))


def _lines(content: bytes, left: Allowance) -> Iterator[str]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(titles) > _MOST_SHEETS:
        sys.exit(TOO_LARGE)
    for sheet in map(book.get_sheet_by_name, titles):
        last_row, last_column = sheet.end or (0, 0)
        left.cells -= (last_row + 1) * (last_column + 1)
        if left.cells < 0:
            sys.exit(TOO_LARGE)
        rows = iter(sheet.to_python(skip_empty_area=False))
        while batch := [list(map(_text, row)) for row in islice(rows, _BATCH_ROWS)]:
            line = json.dumps([sheet.name, batch], separators=(",", ":"))
            left.characters -= len(line)
            if left.characters < 0:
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
