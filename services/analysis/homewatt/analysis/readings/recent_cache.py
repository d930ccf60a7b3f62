"""What was lately decoded from blobs, kept in memory within a bound, and while it is used."""

import math
import os
import threading
import time
from collections import OrderedDict
from typing import Generic, NamedTuple, TypeVar

from pydantic import Field

from homewatt.shared.runtime import idle
from homewatt.shared.settings import Settings

Value = TypeVar("Value")


def _share_of_memory_mb() -> int:
    """A 32nd of the machine's, and at least 256. Windows does not say how much it has."""
    if not hasattr(os, "sysconf"):
        return 256
    return max(256, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 32_000_000)


class CacheSettings(Settings):
    readings_cache_mb: int = Field(default_factory=_share_of_memory_mb, ge=1)


class _Entry(NamedTuple, Generic[Value]):
    value: Value
    size_bytes: int
    revision: str
    used_s: float


class RecentCache(Generic[Value]):
    """The least lately used go first. The newest stays, however large it is."""

    def __init__(self, most_bytes: int, most_entries: float = math.inf) -> None:
        self._most_bytes, self._most_entries = most_bytes, most_entries
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, _Entry[Value]] = OrderedDict()
        self._bytes = 0
        idle.watch(self)

    def get(self, key: str, revision: str = "") -> Value | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None or entry.revision != revision:
                return None
            self._entries[key] = entry._replace(used_s=time.monotonic())
            self._entries.move_to_end(key)
            return entry.value

    def put(self, key: str, value: Value, size_bytes: int, revision: str = "") -> None:
        with self._lock:
            if replaced := self._entries.pop(key, None):
                self._bytes -= replaced.size_bytes
            self._entries[key] = _Entry(value, size_bytes, revision, time.monotonic())
            self._bytes += size_bytes
            while len(self._entries) > 1 and (
                self._bytes > self._most_bytes or len(self._entries) > self._most_entries
            ):
                self._bytes -= self._entries.popitem(last=False)[1].size_bytes

    def release(self, unused_since_s: float) -> bool:
        with self._lock:
            unused = [key for key, entry in self._entries.items() if entry.used_s < unused_since_s]
            for key in unused:
                self._bytes -= self._entries.pop(key).size_bytes
        return bool(unused)
