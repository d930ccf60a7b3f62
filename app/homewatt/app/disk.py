"""The Disk port on a data folder: room to delete, and no trace of what was deleted."""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from homewatt.app import backups, reserve
from homewatt.shared.context import HOME_PREFIX
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.embedded.blobs import HEADROOM_BYTES
from homewatt.shared.errors import Conflict
from homewatt.shared.hosting.directory import HOMES
from homewatt.shared.messages import SERVICES
from homewatt.shared.runtime.erasing import DELETED_HOMES

SEARCH_INDEX = "search.sqlite3"
QUICK_TO_REWRITE_BYTES = 20_000_000  # commits wait while a database is rewritten
_WORTH_GIVING_BACK_BYTES = 1_000_000
_PATIENCE_S = 2

# Events of a home that is gone are skipped when their turn comes, but a dead letter's never does.
_DROP_VOID_EVENTS = f"""
    DELETE FROM queue
    WHERE json_extract(envelope, '$.type') != '{HomeDeleted.__name__}'
    AND json_extract(envelope, '$.home.id') IS NOT NULL
    AND json_extract(envelope, '$.home.id') NOT IN (
        SELECT json_extract(body, '$.data.id') FROM records
        WHERE service = 'router' AND partition = '{HOMES}'
    )"""
_DELETED_HOMES = f"SELECT key FROM records WHERE service = ? AND partition = '{DELETED_HOMES}'"

log = logging.getLogger(__name__)


class DataDisk:
    def __init__(self, folder: Path) -> None:
        """Make it before the database is opened."""
        self._folder = folder
        self._counting = threading.Lock()
        self._deletions = 0
        self._is_scrub_wanted = False
        backups.remove_unfinished(folder)
        reserve.release_if_short(folder)

    @contextmanager
    def deleting(self, *, scrub: bool) -> Iterator[None]:
        """Of deletions that overlap, the last to end tidies up after all."""
        with self._counting:
            self._deletions += 1
            reserve.release_if_short(self._folder)
        try:
            yield
            self._is_scrub_wanted |= scrub
        finally:
            with self._counting:
                self._deletions -= 1
                if not self._deletions and self._is_scrub_wanted:
                    self._is_scrub_wanted = False
                    self.scrub()
            self.keep_reserve()

    def keep_reserve(self) -> None:
        with self._counting:
            if not self._deletions:
                reserve.refill(self._folder)

    def problem(self) -> str | None:
        if not (self._folder / backups.DATABASE).exists():
            return "The database is missing from the data folder."
        if not os.access(self._folder, os.W_OK):
            return "The data folder cannot be written to."
        if shutil.disk_usage(self._folder).free < HEADROOM_BYTES:
            return "The disk is full. Undoing an import and deleting still work."
        return None

    def scrub(self, rewrite_up_to_bytes: float = QUICK_TO_REWRITE_BYTES) -> None:
        """Remove the copies of deleted data that SQLite, the queues and the file system keep."""
        with _only_logging_failure(), _connect(self._folder / backups.DATABASE) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(_DROP_VOID_EVENTS)
            with suppress(Conflict), backups.upkeep_lock(self._folder, wait_s=0):
                for service in SERVICES:
                    for (home_id,) in database.execute(_DELETED_HOMES, [service]).fetchall():
                        home = self._folder / backups.BLOBS / service / (HOME_PREFIX + home_id)
                        shutil.rmtree(home, ignore_errors=True)
        self.compact(rewrite_up_to_bytes)

    def compact(self, rewrite_up_to_bytes: float = 0) -> None:
        """Empty each database's log, and rewrite one that is small or has much unused space.

        SQLite zeroes a deleted row, but not the copies that it left when it moved between pages.
        """
        for path in databases(self._folder):
            with _only_logging_failure(), _connect(path) as database:
                try:
                    size_bytes, unused_bytes = path.stat().st_size, unused_bytes_of(path)
                    is_hollow = unused_bytes > max(size_bytes / 4, _WORTH_GIVING_BACK_BYTES)
                    fits = 2 * (size_bytes - unused_bytes) < shutil.disk_usage(self._folder).free
                    if fits and (is_hollow or size_bytes <= rewrite_up_to_bytes):
                        database.execute("VACUUM")
                finally:
                    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def databases(folder: Path) -> list[Path]:
    return [path for name in (backups.DATABASE, SEARCH_INDEX) if (path := folder / name).exists()]


def unused_bytes_of(path: Path) -> int:
    with _connect(path) as database:
        query = "SELECT page_size * freelist_count FROM pragma_page_size, pragma_freelist_count"
        return int(database.execute(query).fetchone()[0])


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, _PATIENCE_S, isolation_level=None))


@contextmanager
def _only_logging_failure() -> Iterator[None]:
    """The deletion stands, and the next sweep tries again."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        log.warning("The data folder could not be tidied for now: %s", error)
