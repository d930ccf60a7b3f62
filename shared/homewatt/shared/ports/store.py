"""Versioned rows, grouped in partitions and sorted by key. A store belongs to one service."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from homewatt.shared.errors import TooLarge, VersionConflict

# DynamoDB's limits, less room for keys and attribute names.
MAX_BODY_BYTES = 390_000
MAX_COMMIT_BYTES = 3_900_000
MAX_WRITES = 100
MAX_KEY_BYTES = 1_000

NEW = 0
"""The version of a row that does not exist."""


@dataclass(frozen=True)
class Row:
    key: str
    body: str
    version: int


@dataclass(frozen=True)
class Write:
    """With no `expected_version`, the write goes through whatever is there."""

    kind: Literal["put", "delete", "check"]
    partition: str
    key: str
    body: str = ""
    expected_version: int | None = None


class Store(Protocol):
    def get(self, partition: str, key: str) -> Row | None:
        """A consistent read."""

    def page(
        self, partition: str, prefix: str, after: str | None, limit: int, descending: bool = False
    ) -> list[Row]:
        """The rows with `prefix` that come beyond `after`; fewer than `limit` only at the end."""

    def commit(self, writes: Sequence[Write]) -> None:
        """Apply every write, or raise VersionConflict and apply none."""


def scan(store: Store, partition: str, prefix: str = "") -> Iterator[Row]:
    after, page_size = None, 500
    while True:
        rows = store.page(partition, prefix, after, page_size)
        yield from rows
        if len(rows) < page_size:
            return
        after = rows[-1].key


def delete_rows(store: Store, partition: str, keys: Sequence[str]) -> None:
    """Delete any number of rows, a commit's worth at a time."""
    for first in range(0, len(keys), MAX_WRITES):
        store.commit([Write("delete", partition, key) for key in keys[first : first + MAX_WRITES]])


def check_limits(writes: Sequence[Write]) -> None:
    if len({(write.partition, write.key) for write in writes}) < len(writes):
        raise ValueError("A commit may name each row once")
    sizes = [len(write.body.encode()) for write in writes]
    if max(sizes, default=0) > MAX_BODY_BYTES or not all(fits(write.key) for write in writes):
        raise TooLarge(f"That is too large to store (at most {MAX_BODY_BYTES:,} bytes). Send less.")
    if len(writes) > MAX_WRITES or sum(sizes) > MAX_COMMIT_BYTES:
        raise TooLarge("That changes too much at once. Send it in smaller parts.")


def fits(key: str) -> bool:
    return 0 < len(key.encode()) <= MAX_KEY_BYTES


def lost_race() -> VersionConflict:
    return VersionConflict("Something else changed this at the same moment. Try again.")
