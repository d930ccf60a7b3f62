"""The SQLite file: its connections, its format version and its failures in plain words."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from homewatt.shared.errors import NewerFormat, Unavailable

BUSY_TIMEOUT_S = 10
# Any write empties every other connection's page cache, and the system caches the file anyway.
_PAGE_CACHE_KB = 256


class Database:
    """`migrations[n]` holds the statements that take format n to format n + 1."""

    def __init__(self, path: Path, migrations: list[list[str]]) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._writer = threading.Lock()  # threads queue here; SQLite's own wait is a slow poll
        with self.reading() as connection:
            found = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > len(migrations):
            self.close()
            raise NewerFormat(str(path), found, len(migrations))
        if found < len(migrations):
            self._migrate(migrations)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._take()
            try:
                yield connection
            finally:
                self._idle.append(connection)
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    @contextmanager
    def transaction(self, *, synced: bool = True) -> Iterator[sqlite3.Connection]:
        """What was synced outlasts a power cut, and so does every commit before it.

        One that was not outlasts the process, and a power cut may undo it whole.
        """
        with self._writer, self.reading() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                connection.rollback()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            connection = sqlite3.connect(
                self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA secure_delete = ON")  # a deleted home leaves no text behind
        connection.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KB}")
        return connection

    def _migrate(self, migrations: list[list[str]]) -> None:
        with self.transaction() as connection:
            found = connection.execute("PRAGMA user_version").fetchone()[0]  # a rival may have won
            for statements in migrations[found:]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def _explain(self, error: sqlite3.DatabaseError) -> Exception:
        damaged = "is damaged. Restore a backup with `homewatt restore`"
        unwritable = "cannot be written. Check the free space and the folder's permissions"
        problems = {
            sqlite3.SQLITE_BUSY: "is locked by another program. Close that program and try again",
            sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space",
            sqlite3.SQLITE_CORRUPT: damaged,
            sqlite3.SQLITE_NOTADB: damaged,
            sqlite3.SQLITE_IOERR: unwritable,
            sqlite3.SQLITE_READONLY: unwritable,
            sqlite3.SQLITE_CANTOPEN: unwritable,
        }
        problem = problems.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if problem is None:
            return error
        return Unavailable(f"The database {self.path} {problem}.", code="STORAGE_FAILED")
