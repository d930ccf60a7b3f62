"""A file that holds some of the disk back, because even deleting takes room.

A commit is written to the database's log before anything is freed, and opening the database makes
a file too.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

FILE_NAME = "reserve"
RESERVE_BYTES = 5_000_000
SHORT_BYTES = 2_000_000
_LEFT_FREE_BYTES = 500_000  # for the events that follow a deletion


def is_short(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < SHORT_BYTES


def release_if_short(folder: Path) -> None:
    with suppress(OSError):
        if is_short(folder):
            (folder / FILE_NAME).unlink()


def refill(folder: Path) -> None:
    """As far as there is room, before another program takes it."""
    path = folder / FILE_NAME
    with suppress(OSError):
        held_bytes = path.stat().st_size if path.exists() else 0
        spare_bytes = shutil.disk_usage(folder).free - _LEFT_FREE_BYTES
        if (more_bytes := min(RESERVE_BYTES - held_bytes, spare_bytes)) > 0:
            with path.open("ab") as file:
                file.write(bytes(more_bytes))
                file.flush()
                os.fsync(file.fileno())
