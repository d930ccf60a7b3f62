"""A home's tariff, and the candidates that it is compared with.

A tariff with a price series outgrows a record, so each is a blob, written under a fresh key
before the commit that names it.
"""

import json
from collections.abc import Callable, Sequence

from homewatt.analysis.recent_cache import RecentCache
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import TariffChanged
from homewatt.shared.errors import Conflict, NewerFormat, NotFound, VersionConflict
from homewatt.shared.records import Change, Delete, Put, until_committed, version_of
from homewatt.shared.stored import Stored

BLOB_FORMAT = 2  # format 1 lacks some fields, whose defaults bill as it did
MOST_CANDIDATES = 200
_CACHED_BYTES = 20_000_000
_CURRENT, _CANDIDATE = "tariff", "tariff-candidate/"


class StoredTariff(Stored):
    blob: str
    fingerprint: str


def _cache(_runtime: object) -> RecentCache[Tariff]:
    """By blob key. A blob never changes, so an entry cannot go stale."""
    return RecentCache(_CACHED_BYTES)


def find_tariff(ctx: Context) -> Tariff | None:
    def find() -> Tariff | None:
        record = ctx.records.get(StoredTariff, _CURRENT)
        return _read(ctx, record) if record else None

    return until_committed(find, attempts=4)


def load_tariff(ctx: Context) -> Tariff:
    """Refused with the code NO_TARIFF if the home has none."""
    if tariff := find_tariff(ctx):
        return tariff
    raise Conflict(
        "This home has no tariff yet. Set one with `homewatt tariff set FILE`, or pick one of "
        "`homewatt tariff examples`.",
        code="NO_TARIFF",
    )


def update_tariff(
    ctx: Context, change: Callable[[Tariff | None], Tariff | None], also: Sequence[Change] = ()
) -> Tariff | None:
    """Store and announce what `change` makes of the present tariff. None leaves it as it is."""

    def attempt() -> Tariff | None:
        found = ctx.records.find(StoredTariff, _CURRENT)
        old = _read(ctx, found.value) if found else None
        new = change(old)
        if new is None or new == old:
            if also:
                ctx.commit(*also)
            return old
        record = _write(ctx, new)
        announcement = TariffChanged(fingerprint=record.fingerprint)
        try:
            ctx.commit(Put(_CURRENT, record, version_of(found)), announcement, *also)
        except VersionConflict:
            ctx.blobs.delete(record.blob)
            raise
        if found:
            ctx.blobs.delete(found.value.blob)
        return new

    return until_committed(attempt)


def delete_tariff(ctx: Context) -> None:
    def attempt() -> None:
        if found := ctx.records.find(StoredTariff, _CURRENT):
            ctx.commit(Delete(_CURRENT, found.version), TariffChanged(fingerprint=""))
            ctx.blobs.delete(found.value.blob)

    until_committed(attempt)


def load_candidates(ctx: Context) -> dict[str, Tariff]:
    """By id, which is the tariff's fingerprint."""

    def load() -> dict[str, Tariff]:
        records = ctx.records.all(StoredTariff, _CANDIDATE)
        return {found.value.fingerprint: _read(ctx, found.value) for found in records}

    return until_committed(load, attempts=4)


def add_candidates(ctx: Context, tariffs: Sequence[Tariff]) -> list[str]:
    known = {found.value.fingerprint for found in ctx.records.all(StoredTariff, _CANDIDATE)}
    by_id = {tariff.fingerprint(): tariff for tariff in tariffs}
    if len(known | by_id.keys()) > MOST_CANDIDATES:
        raise Conflict(f"A home keeps at most {MOST_CANDIDATES} tariffs to compare. Remove some.")
    for candidate_id, tariff in by_id.items():
        if candidate_id not in known:
            ctx.commit(Put(_CANDIDATE + candidate_id, _write(ctx, tariff)))
    return list(by_id)


def remove_candidate(ctx: Context, candidate_id: str) -> None:
    record = ctx.records.get(StoredTariff, _CANDIDATE + candidate_id)
    if record is None:
        raise NotFound("No tariff has that id. `homewatt tariff candidates` lists them.")
    ctx.commit(Delete(_CANDIDATE + candidate_id))
    ctx.blobs.delete(record.blob)


def _write(ctx: Context, tariff: Tariff) -> StoredTariff:
    key = f"tariffs/{new_id()}.json"
    content = f'{{"format":{BLOB_FORMAT},"data":{tariff.model_dump_json()}}}'.encode()
    ctx.blobs.put(key, content)
    ctx.resource(_cache).put(key, tariff, len(content))
    return StoredTariff(blob=key, fingerprint=tariff.fingerprint())


def _read(ctx: Context, record: StoredTariff) -> Tariff:
    cache = ctx.resource(_cache)
    if tariff := cache.get(record.blob):
        return tariff
    content = ctx.blobs.get(record.blob)
    if content is None:
        raise VersionConflict("The tariff changed while it was being read. Try again.")
    stored = json.loads(content)
    if stored["format"] > BLOB_FORMAT:
        raise NewerFormat("The tariff", stored["format"], BLOB_FORMAT)
    tariff = Tariff.model_validate(stored["data"])
    cache.put(record.blob, tariff, len(content))
    return tariff
