"""The Store port on SQLite."""

from collections.abc import Sequence

from homewatt.shared.embedded.database import Database
from homewatt.shared.ports.store import NEW, Row, Write, check_limits, lost_race

_ONE_ROW = "service = ? AND partition = ? AND key = ?"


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
                address = (self._table, write.partition, write.key)
                if write.expected_version is not None:
                    query = f"SELECT version FROM records WHERE {_ONE_ROW}"
                    found = connection.execute(query, address).fetchone()
                    if (found[0] if found else NEW) != write.expected_version:
                        raise lost_race()
                if write.kind == "put":
                    connection.execute(
                        "INSERT INTO records VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE"
                        " SET body = excluded.body, version = version + 1",
                        (*address, write.body),
                    )
                elif write.kind == "delete":
                    connection.execute(f"DELETE FROM records WHERE {_ONE_ROW}", address)
