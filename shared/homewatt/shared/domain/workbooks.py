"""Workbooks (xlsx, xls, ods) as rows of text, read by a process with limits of its own.

A few bytes can place a cell billions of cells away, or repeat a long text in every cell. The
library lays all that out before it can be asked the size, and aborts when memory runs out.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import astuple
from itertools import groupby
from operator import itemgetter

from homewatt.shared.domain import workbook_process
from homewatt.shared.domain.file_refusals import unreadable
from homewatt.shared.domain.workbook_process import Allowance
from homewatt.shared.errors import TooLarge

_UNREADABLE = {
    workbook_process.LOCKED: "The workbook has a password. Save it without one.",
    workbook_process.DAMAGED: "The workbook is damaged. Save it again, as .xlsx or CSV.",
}
_CRASHED = 1  # Python's own status, after an exception that nothing caught


def is_workbook(content: bytes) -> bool:
    """xlsx and ods are zip files, and xls is a compound document."""
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheets_of(content: bytes, left: Allowance) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each sheet's title and rows, by the cells' last calculated values. It spends from `left`."""
    command = [sys.executable, "-P", workbook_process.__file__, json.dumps(astuple(left))]
    done = subprocess.run(command, input=content, capture_output=True)
    if done.returncode in _UNREADABLE:
        raise unreadable(_UNREADABLE[done.returncode])
    if done.returncode == _CRASHED:
        raise RuntimeError(done.stderr.decode(errors="replace"))
    if done.returncode:
        raise TooLarge(
            "The workbook spreads over far more than its size suggests, as when a cell lies far "
            "from the table. Copy the table alone to a new workbook, or save it as CSV."
        )
    *lines, last_line = done.stdout.splitlines()
    _, left.cpu_s, left.cells, left.characters = json.loads(last_line)
    for title, batches in groupby(map(json.loads, lines), itemgetter(0)):
        yield title, (row for _, rows in batches for row in rows)
