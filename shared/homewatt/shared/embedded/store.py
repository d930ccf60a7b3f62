"""The Store port on SQLite."""

from collections.abc import Sequence
from sqlite3 import Connection

from homewatt.shared.embedded.database import Database
from homewatt.shared.ports.store import NEW, Row, Write, check_limits, lost_race

_ONE_ROW = "service = ? AND partition = ? AND key = ?"
_INSERT = "INSERT INTO records VALUES (?, ?, ?, ?, 1) ON CONFLICT"


class SqliteStore:
    def __init__(self, database: Database, table: str) -> None:
        self._database, self._table = database, table

    def get(self, partition: str, key: str) -> Row | None:
        with self._database.reading() as connection:
            found = connection.execute(
                f"SELECT key, body, version FROM records WHERE {_ONE_ROW}",
                (self._table, partition, key),
            ).fetchone()
        return Row(*found) if found else None

    def page(
        self, partition: str, prefix: str, after: str | None, limit: int, descending: bool = False
    ) -> list[Row]:
        low, high = prefix, prefix + "\U0010ffff"
        if after is not None:
            low, high = (low, min(high, after)) if descending else (max(low, after + "\0"), high)
        with self._database.reading() as connection:
            found = connection.execute(
                "SELECT key, body, version FROM records"
                " WHERE service = ? AND partition = ? AND key >= ? AND key < ?"
                f" ORDER BY key {'DESC' if descending else 'ASC'} LIMIT ?",
                (self._table, partition, low, high, limit),
            ).fetchall()
        return [Row(*row) for row in found]

    def commit(self, writes: Sequence[Write]) -> None:
        check_limits(writes)
        with self._database.transaction() as connection:
            for write in writes:
                if not _apply(connection, (self._table, write.partition, write.key), write):
                    raise lost_race()


def _apply(connection: Connection, address: tuple[str, str, str], write: Write) -> bool:
    """False if the row is not at the expected version.

    A put is one statement: after each, this thread waits its turn to run while writers wait on it.
    """
    expected = write.expected_version
    if write.kind == "put":
        if expected is None:
            statement = f"{_INSERT} DO UPDATE SET body = excluded.body, version = version + 1"
        elif expected == NEW:
            statement = f"{_INSERT} DO NOTHING"
        else:
            update = f"UPDATE records SET body = ?, version = version + 1 WHERE {_ONE_ROW}"
            values = (write.body, *address, expected)
            return connection.execute(f"{update} AND version = ?", values).rowcount == 1
        return connection.execute(statement, (*address, write.body)).rowcount == 1
    if expected is not None:
        query = f"SELECT version FROM records WHERE {_ONE_ROW}"
        found = connection.execute(query, address).fetchone()
        if (found[0] if found else NEW) != expected:
            return False
    if write.kind == "delete":
        connection.execute(f"DELETE FROM records WHERE {_ONE_ROW}", address)
    return True
