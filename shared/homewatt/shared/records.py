"""Typed records on a Store, and the changes that a commit is made of."""

import json
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from homewatt.shared.errors import NewerFormat, VersionConflict
from homewatt.shared.messages import Event
from homewatt.shared.ports.store import NEW, Row, Store, Write, fits, scan
from homewatt.shared.stored import Stored

__all__ = [
    "NEW",
    "Change",
    "Delete",
    "Found",
    "Later",
    "Put",
    "Records",
    "Unchanged",
    "until_committed",
    "version_of",
]

Body = TypeVar("Body", bound=Stored)
Value = TypeVar("Value")


@dataclass(frozen=True)
class Found(Generic[Body]):
    key: str
    value: Body
    version: int


@dataclass(frozen=True)
class Put:
    """`expected` is the version that was read, NEW if there must be none, or None for any."""

    key: str
    value: Stored
    expected: int | None = None


@dataclass(frozen=True)
class Delete:
    key: str
    expected: int | None = None


@dataclass(frozen=True)
class Unchanged:
    """Commit only if this record is still as it was read."""

    key: str
    expected: int


@dataclass(frozen=True)
class Later:
    """A timer: this service hears `event` at or after `at`, by the home's clock.

    The same event for the same home and instant is one timer, however often it is set. There is
    no cancelling: the listener checks whether it still applies.
    """

    at: datetime
    event: Event


Change = Put | Delete | Unchanged | Later | Event


@dataclass(frozen=True)
class Records:
    """One partition: a home's records in one service, or the service's own."""

    store: Store
    partition: str

    def find(self, kind: type[Body], key: str) -> Found[Body] | None:
        row = self.store.get(self.partition, key) if fits(key) else None
        return _decode(kind, row) if row else None

    def get(self, kind: type[Body], key: str) -> Body | None:
        found = self.find(kind, key)
        return found.value if found else None

    def all(self, kind: type[Body], prefix: str) -> list[Found[Body]]:
        return [_decode(kind, row) for row in scan(self.store, self.partition, prefix)]

    def page(
        self,
        kind: type[Body],
        prefix: str,
        *,
        limit: int,
        after: str | None = None,
        descending: bool = False,
    ) -> list[Found[Body]]:
        rows = self.store.page(self.partition, prefix, after, limit, descending)
        return [_decode(kind, row) for row in rows]

    def write(self, change: Put | Delete | Unchanged) -> Write:
        if isinstance(change, Put):
            body = f'{{"format":{change.value.FORMAT},"data":{change.value.model_dump_json()}}}'
            return Write("put", self.partition, change.key, body, change.expected)
        if isinstance(change, Delete):
            return Write("delete", self.partition, change.key, expected_version=change.expected)
        return Write("check", self.partition, change.key, expected_version=change.expected)


def version_of(found: Found[Body] | None) -> int:
    return found.version if found else NEW


def until_committed(read_and_commit: Callable[[], Value], attempts: int = 12) -> Value:
    """Run again, from the reading on, whenever another writer got in first."""
    for attempt in range(1, attempts):
        try:
            return read_and_commit()
        except VersionConflict:
            time.sleep(random.uniform(0, 0.01 * attempt))
    return read_and_commit()


def _decode(kind: type[Body], row: Row) -> Found[Body]:
    stored = json.loads(row.body)
    if stored["format"] > kind.FORMAT:
        raise NewerFormat(f"The record {row.key}", stored["format"], kind.FORMAT)
    for old_format in range(stored["format"], kind.FORMAT):
        stored["data"] = kind.upgrade(stored["data"], old_format)
    return Found(row.key, kind.model_validate(stored["data"]), row.version)
