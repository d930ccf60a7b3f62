"""A home's tariff, its history, and the candidates that it is compared with.

A tariff with a price series outgrows a record, so each is a blob, written under a fresh key
before the commit that names it.
"""

import json
from collections.abc import Callable, Sequence
from datetime import datetime

from pydantic import BaseModel

from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import TariffChanged
from homewatt.shared.errors import Conflict, NewerFormat, NotFound, VersionConflict
from homewatt.shared.records import Change, Delete, Put, until_committed, version_of
from homewatt.shared.stored import Stored

BLOB_FORMAT = 2  # format 1 lacks some fields, whose defaults bill as it did
MOST_CANDIDATES = 200
MOST_STEPS = 20
_CACHED_BYTES = 20_000_000
_CURRENT, _HISTORY, _CANDIDATE = "tariff", "tariff-history", "tariff-candidate/"


class StoredTariff(Stored):
    blob: str
    fingerprint: str


class Step(BaseModel):
    id: str
    at: datetime
    what: str
    before: StoredTariff | None
    billing_day: int | None = None  # the home's until then, if the change moved it


class TariffHistory(Stored):
    steps: list[Step] = []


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
        "This home has no tariff yet, so nothing can be priced. Add one from your meter file's "
        "costs, from one paper bill or from the price that you pay, or search for your plan.",
        code="NO_TARIFF",
    )


def update_tariff(
    ctx: Context,
    change: Callable[[Tariff | None], Tariff | None],
    also: Sequence[Change] = (),
    *,
    step: str | None = None,
    billing_day: int | None = None,
) -> Tariff | None:
    """Store and announce what `change` makes of the present tariff. None leaves it as it is.

    `step` names the change in the history, from which it can be undone. It remembers any
    `billing_day` that the home is about to leave.
    """

    def attempt() -> Tariff | None:
        found = ctx.records.find(StoredTariff, _CURRENT)
        old = _read(ctx, found.value) if found else None
        new = change(old)
        if new is None or new == old:
            if also:
                ctx.commit(*also)
            return old
        record = _write(ctx, new)
        put = Put(_CURRENT, record, version_of(found))
        changes: list[Change] = [put, TariffChanged(fingerprint=record.fingerprint), *also]
        try:
            _replace(ctx, found.value if found else None, changes, step, billing_day)
        except VersionConflict:
            ctx.blobs.delete(record.blob)
            raise
        return new

    return until_committed(attempt)


def delete_tariff(ctx: Context) -> None:
    def attempt() -> None:
        if found := ctx.records.find(StoredTariff, _CURRENT):
            changes = (Delete(_CURRENT, found.version), TariffChanged(fingerprint=""))
            _replace(ctx, found.value, changes, "Removed the tariff")

    until_committed(attempt)


def tariff_steps(ctx: Context) -> list[Step]:
    """The changes that can be undone, oldest first."""
    return (ctx.records.get(TariffHistory, _HISTORY) or TariffHistory()).steps


def undo_step(ctx: Context, step_id: str | None = None) -> list[Step]:
    """Go back to before that change, or the latest. Gives the steps undone, oldest first."""

    def attempt() -> list[Step]:
        history = ctx.records.find(TariffHistory, _HISTORY)
        found = ctx.records.find(StoredTariff, _CURRENT)
        steps = history.value.steps if history else []
        ids = [step.id for step in steps]
        if not steps or (step_id and step_id not in ids):
            raise NotFound("There is no such change of tariff to undo. It may be undone already.")
        first = ids.index(step_id) if step_id else len(steps) - 1
        before = steps[first].before
        ctx.commit(
            Put(_HISTORY, TariffHistory(steps=steps[:first]), version_of(history)),
            Put(_CURRENT, before, version_of(found))
            if before
            else Delete(_CURRENT, version_of(found)),
            TariffChanged(fingerprint=before.fingerprint if before else ""),
        )
        _delete_blobs(
            ctx, [found.value if found else None, *(s.before for s in steps[first + 1 :])]
        )
        return steps[first:]

    return until_committed(attempt)


def _replace(
    ctx: Context,
    old: StoredTariff | None,
    changes: Sequence[Change],
    step: str | None,
    billing_day: int | None = None,
) -> None:
    """Commit changes that replace `old`, which the history keeps if the step has a name."""
    if step is None:
        ctx.commit(*changes)
        _delete_blobs(ctx, [old])
        return
    history = ctx.records.find(TariffHistory, _HISTORY)
    steps = history.value.steps if history else []
    steps = [*steps, Step(id=new_id(), at=ctx.now, what=step, before=old, billing_day=billing_day)]
    kept = TariffHistory(steps=steps[-MOST_STEPS:])
    ctx.commit(*changes, Put(_HISTORY, kept, version_of(history)))
    _delete_blobs(ctx, [forgotten.before for forgotten in steps[:-MOST_STEPS]])


def _delete_blobs(ctx: Context, records: Sequence[StoredTariff | None]) -> None:
    for record in filter(None, records):
        ctx.blobs.delete(record.blob)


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
        raise NotFound("No tariff that is compared has that id. It may be removed already.")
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
