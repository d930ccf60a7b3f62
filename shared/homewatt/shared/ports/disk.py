"""The disk of a host that keeps its data on one."""

from contextlib import AbstractContextManager
from typing import Protocol


class Disk(Protocol):
    def deleting(self, *, scrub: bool) -> AbstractContextManager[None]:
        """Has room for a deletion even when full. `scrub` then wipes the traces of what went."""

    def problem(self) -> str | None:
        """Why nothing new can be stored, if so. Anyone may read it, so it names no path."""
