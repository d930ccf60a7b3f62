"""Whole files under slash-separated keys."""

import re
from dataclasses import dataclass
from typing import Protocol

_SEGMENT = r"[A-Za-z0-9_][A-Za-z0-9_.=-]{0,199}"
_KEY = re.compile(rf"{_SEGMENT}(/{_SEGMENT}){{0,7}}")


class Blobs(Protocol):
    def put(self, key: str, content: bytes) -> None:
        """A reader sees the old content or the new, never a part."""

    def get(self, key: str) -> bytes | None: ...

    def delete(self, key: str) -> None:
        """Deleting what is not there is no error."""

    def keys(self, prefix: str) -> list[str]:
        """In sorted order."""


def checked_key(key: str) -> str:
    """Keys are made by code from ids and hashes, never from a user's text."""
    if not _KEY.fullmatch(key):
        raise ValueError(f"{key!r} is not a blob key")
    return key


@dataclass(frozen=True)
class Folder:
    """The blobs under one prefix, which ends in a slash."""

    blobs: Blobs
    prefix: str

    def put(self, key: str, content: bytes) -> None:
        self.blobs.put(self.prefix + key, content)

    def get(self, key: str) -> bytes | None:
        return self.blobs.get(self.prefix + key)

    def delete(self, key: str) -> None:
        self.blobs.delete(self.prefix + key)

    def keys(self, prefix: str = "") -> list[str]:
        return [key.removeprefix(self.prefix) for key in self.blobs.keys(self.prefix + prefix)]
