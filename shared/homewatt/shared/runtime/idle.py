"""Giving memory back once what holds it has gone unused, so that a resting server is small."""

import ctypes
import gc
import os
import platform
import sys
import threading
import time
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, ParamSpec, Protocol, TypeVar
from weakref import WeakSet

IDLE_S = 180  # longer than a pause in a conversation
_M_ARENA_MAX = -8  # from malloc.h
_IS_GLIBC = platform.libc_ver()[0] == "glibc"

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class Holder(Hashable, Protocol):
    def release(self, unused_since_s: float) -> bool:
        """Drop what was last used before this monotonic time, and say whether there was any."""


_holders: WeakSet[Holder] = WeakSet()
_watching = threading.Lock()


def watch(holder: Holder) -> None:
    with _watching:
        _holders.add(holder)


def share_one_heap() -> None:
    """Before any thread starts. glibc gives threads heaps of their own, which it cannot trim."""
    if _IS_GLIBC and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_unused(idle_s: float = IDLE_S) -> None:
    with _watching:
        holders = list(_holders)
    since_s = time.monotonic() - idle_s
    if [holder for holder in holders if holder.release(since_s)]:
        gc.collect()
    _forget_encoding_tables()
    if _IS_GLIBC:  # it keeps freed memory until asked
        ctypes.CDLL(None).malloc_trim(0)


def _forget_encoding_tables() -> None:
    """chardet unpacks 23 MB of them for a file, in under 0.1 s, and would keep them for good."""
    if tables := sys.modules.get("chardet.models"):
        for loader in list(vars(tables).values()):
            if hasattr(loader, "cache_clear"):
                loader.cache_clear()


class _KeptWhileUsed(Generic[Arguments, Value]):
    def __init__(self, build: Callable[Arguments, Value], most: int) -> None:
        self._cached = lru_cache(most)(build)
        self._building = threading.Lock()
        self._used_s = 0.0
        watch(self)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        with self._building:
            value = self._cached(*args, **kwargs)  # type: ignore[arg-type]
            self._used_s = time.monotonic()
        return value

    def release(self, unused_since_s: float) -> bool:
        is_unused = self._used_s < unused_since_s and self._cached.cache_info().currsize > 0
        if is_unused:
            self._cached.cache_clear()
        return is_unused


def kept_while_used(
    most: int,
) -> Callable[[Callable[Arguments, Value]], Callable[Arguments, Value]]:
    """As `lru_cache`, but one thread builds at a time, and a server empties it when it is idle."""
    return lambda build: _KeptWhileUsed(build, most)
