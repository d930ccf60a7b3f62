"""Fetching a publisher's files, and keeping them so that a search works again offline."""

import hashlib
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

import httpx2
from pydantic import SecretStr

from homewatt.shared.domain import wording
from homewatt.shared.errors import Unavailable
from homewatt.shared.ports.blobs import Folder

Item = TypeVar("Item")
Read = TypeVar("Read")
FORMAT = 1
FRESH_FOR = timedelta(days=1)
_TIMEOUT_S = 10
_AT_ONCE = 8


class Source(NamedTuple):
    """`name` is how a sentence calls it."""

    name: str
    url: str
    fresh_for: timedelta = FRESH_FOR


class Downloads:
    """For one request. `notes` gathers what the person should know of how it went."""

    def __init__(self, cache: Folder, now: datetime, client: httpx2.Client) -> None:
        self._cache, self.now, self._client = cache, now, client
        self.notes: list[str] = []
        self._unreachable: set[str] = set()

    def get(
        self,
        source: Source,
        path: str,
        read: Callable[[bytes], Read],
        query: dict[str, str | int | SecretStr] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Read:
        """`read` raises ValueError on what it did not expect, which is then not kept."""
        url, query = source.url.rstrip("/") + path, query or {}
        key = hashlib.sha256(f"{url} {query}".encode()).hexdigest()  # a secret prints as stars
        kept_at, kept = self._kept(key)
        if kept_at and timedelta() <= self.now - kept_at < source.fresh_for:
            return read(kept)
        try:
            content = self._fetch(source, url, query, headers)
            result = read(content)
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
            failure = f"{source.name} {_what_went_wrong(error)}"
            if not kept_at:  # without the cause, whose text may hold a key
                raise Unavailable(f"{failure}. Try again later, or enter your prices.") from None
            self.notes.append(f"{failure}, so its copy of {wording.day(kept_at.date())} is used.")
            return read(kept)
        label = json.dumps({"format": FORMAT, "at": self.now.isoformat()})
        self._cache.put(key, f"{label}\n".encode() + content)
        return result

    def _kept(self, key: str) -> tuple[datetime | None, bytes]:
        line, _, content = (self._cache.get(key) or b"{}").partition(b"\n")
        label = json.loads(line)
        if label.get("format") != FORMAT:
            return None, b""
        return datetime.fromisoformat(label["at"]), content

    def _fetch(
        self,
        source: Source,
        url: str,
        query: dict[str, str | int | SecretStr],
        headers: dict[str, str] | None,
    ) -> bytes:
        if source.name in self._unreachable:  # or each of a hundred plans would wait in turn
            raise httpx2.ConnectError(source.name)
        plain = {
            k: v.get_secret_value() if isinstance(v, SecretStr) else v for k, v in query.items()
        }
        try:
            return self._client.get(url, params=plain, headers=headers).raise_for_status().content
        except httpx2.TransportError:
            self._unreachable.add(source.name)
            raise


def new_client() -> httpx2.Client:
    return httpx2.Client(timeout=_TIMEOUT_S, follow_redirects=True)


def side_by_side(work: Callable[[Item], Read], items: Iterable[Item]) -> list[Read]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(work, items))


def _what_went_wrong(error: Exception) -> str:
    if isinstance(error, httpx2.HTTPStatusError):
        return f"answered with an error ({error.response.status_code})"
    if isinstance(error, ValueError):
        return "sent something that Homewatt cannot read"
    return "could not be reached"
