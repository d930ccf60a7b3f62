"""Whole files under slash-separated keys.

A home's blob whose key holds an id from `new_id` is swept once no record mentions that id.
"""

import re
from dataclasses import dataclass
from typing import Protocol

# Prefixes that any service may use. On AWS they empty themselves within two days.
TRANSIT, UPLOADS = "transit/", "uploads/"
# Lambda carries 6 MB each way, after base64 has added a third.
MAX_THROUGH_HOST_BYTES = 4_000_000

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


class DirectTransfers(Protocol):
    """Links by which a client moves a file that is too large to pass through the host."""

    def upload_form(self, key: str, max_bytes: int) -> tuple[str, dict[str, str]]:
        """Where to post the file, and the form fields that must come before it."""

    def download_url(self, key: str, headers: dict[str, str]) -> str: ...
