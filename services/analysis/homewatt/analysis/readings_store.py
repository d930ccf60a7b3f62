"""A home's readings: a stack of imports, each kept whole so that it can be undone.

Blobs are written under fresh keys before the commit that names them, so a reader sees all of an
import or none of it.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.readings import month_blobs
from homewatt.analysis.readings.channels import (
    FLOW_FIELDS,
    Channels,
    channels_of,
    merge,
    readings_of,
)
from homewatt.analysis.readings.circuit_names import CircuitNames, renamed
from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.readings.series import Readings
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import ReadingsImported, ReadingsRemoved
from homewatt.shared.errors import Conflict, NotFound, Refusal, VersionConflict
from homewatt.shared.records import Change, Delete, Put, until_committed, version_of
from homewatt.shared.stored import Stored

MAX_IMPORTS = 5000
CACHE_BYTES = 256_000_000
CACHE_HOMES = 64
_STACK, _IMPORT, _NAMES = "readings", "import/", "circuit-names"
_EXTRA = "extra:"


class ImportStack(Stored):
    revision: str = ""
    ids: list[str] = Field([], description="Oldest first.")


class Origin(BaseModel):
    """How a file was read. An import that came from no file has none of this."""

    digest: str = ""
    local_zone: str | None = Field(None, description="The home's zone, if its times gave none.")
    layouts: list[Layout] = Field([], description="Those that a person confirmed.")


class StoredImport(Stored):
    FORMAT = 2

    id: str
    name: str
    imported_at: AwareDatetime
    start_s: int | None = None
    end_s: int | None = None
    channels: list[str] = []
    has_battery: bool = False
    thresholds_kw: dict[str, float] = {}
    blobs: dict[str, str] = Field({}, description="By month.")
    notes: list[str] = []
    extras: list[str] = Field([], description="Which of `Readings.extras` its blobs hold.")
    kwh: dict[str, float] = Field({}, description="By flow, if it was stored all at once.")
    origin: Origin = Origin()

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 1 had no extras in its blobs, and knew nothing of its file

    def is_in_old_zone(self, ctx: Context) -> bool:
        return self.origin.local_zone not in (None, ctx.home.timezone)

    def days(self, ctx: Context) -> tuple[date, date] | None:
        """The first and last local day; an import of thresholds alone has none."""
        if self.start_s is None or self.end_s is None:
            return None
        first, last = (
            datetime.fromtimestamp(s, ctx.home.zone) for s in (self.start_s, self.end_s - 1)
        )
        return first.date(), last.date()


@dataclass(frozen=True)
class NewImport:
    name: str
    readings: Readings
    notes: Sequence[str] = ()
    origin: Origin = field(default_factory=Origin)


def _cache(_runtime: object) -> RecentCache[Readings]:
    return RecentCache(CACHE_BYTES, CACHE_HOMES)


def _size_bytes(readings: Readings) -> int:
    """Arrays that channels share are counted once."""
    series = _with_extras(readings).values()
    return sum({id(a): a.nbytes for s in series for a in (s.start_s, s.end_s, s.kwh)}.values())


def _with_extras(readings: Readings) -> Channels:
    return channels_of(readings) | {_EXTRA + name: s for name, s in readings.extras.items()}


def _as_readings(
    channels: Channels, has_battery: bool, thresholds_kw: dict[str, float]
) -> Readings:
    extras = {n.removeprefix(_EXTRA): s for n, s in channels.items() if n.startswith(_EXTRA)}
    measured = {name: series for name, series in channels.items() if not name.startswith(_EXTRA)}
    return readings_of(measured, has_battery, thresholds_kw, extras)


def readings_revision(ctx: Context) -> str:
    """Changes whenever the readings do; empty before the first import."""
    return (ctx.records.get(ImportStack, _STACK) or ImportStack()).revision


def load_readings(ctx: Context) -> Readings:
    """Every import merged: the same object until they change. Refused with NO_DATA if none."""
    cache = ctx.resource(_cache)

    def load() -> Readings:
        revision = readings_revision(ctx)
        if readings := cache.get(ctx.home.id, revision):
            return readings
        imports = list_imports(ctx)
        channels = merge(_channels(ctx, record) for record in imports)
        if not channels:
            raise Conflict("This home has no readings yet. Import a meter file.", code="NO_DATA")
        thresholds_kw = {name: kw for i in imports for name, kw in i.thresholds_kw.items()}
        readings = _as_readings(channels, any(i.has_battery for i in imports), thresholds_kw)
        readings = renamed(readings, circuit_names(ctx))
        cache.put(ctx.home.id, readings, _size_bytes(readings), revision)
        return readings

    return until_committed(load, attempts=4)


def load_import(ctx: Context, record: StoredImport) -> Readings:
    return _as_readings(_channels(ctx, record), record.has_battery, record.thresholds_kw)


def _channels(ctx: Context, record: StoredImport) -> Channels:
    return merge(_read(ctx, key) for key in record.blobs.values())


def circuit_names(ctx: Context) -> CircuitNames:
    return ctx.records.get(CircuitNames, _NAMES) or CircuitNames()


def change_circuit_names(ctx: Context, change: Callable[[CircuitNames], CircuitNames]) -> None:
    def commit() -> None:
        stack, names = ctx.records.find(ImportStack, _STACK), ctx.records.find(CircuitNames, _NAMES)
        changed = change(names.value if names else CircuitNames())
        revised = ImportStack(revision=new_id(), ids=stack.value.ids if stack else [])
        ctx.commit(Put(_NAMES, changed, version_of(names)), Put(_STACK, revised, version_of(stack)))

    until_committed(commit)


def list_imports(ctx: Context) -> list[StoredImport]:
    """Oldest first."""
    stack = ctx.records.get(ImportStack, _STACK) or ImportStack()
    found = {f.value.id: f.value for f in ctx.records.all(StoredImport, _IMPORT)}
    return [found[import_id] for import_id in stack.ids if import_id in found]


def find_import(ctx: Context, import_id: str) -> StoredImport | None:
    return ctx.records.get(StoredImport, _IMPORT + import_id)


def import_id_of(readings: Readings) -> str:
    """From the content, so that the same readings are one import however often they arrive."""
    digest = hashlib.sha256(repr((readings.has_battery, readings.thresholds_kw)).encode())
    for name, series in sorted(channels_of(readings).items()):
        digest.update(name.encode())
        for array in (series.start_s, series.end_s, series.kwh):
            digest.update(array.tobytes())
    return digest.hexdigest()[:12]


def standing_id(name: str) -> str:
    return hashlib.sha256(f"standing/{name}".encode()).hexdigest()[:12]


def store_readings(ctx: Context, readings: Readings, name: str = "readings") -> StoredImport:
    """Add one import."""
    return store_imports(ctx, [NewImport(name, readings)])[0]


def store_imports(
    ctx: Context,
    imports: Sequence[NewImport],
    instead_of: Sequence[StoredImport] = (),
    *,
    in_place: bool = False,
) -> list[StoredImport]:
    """Add all or none. One that the home already has only moves to the top of the stack.

    `in_place` keeps the place in the stack of the one import that they stand instead of.
    """
    ids = [import_id_of(new.readings) for new in imports]
    dropped = [record for record in instead_of if record.id not in ids]

    def records(written: list[str]) -> list[StoredImport]:
        made: dict[str, StoredImport] = {}
        for import_id, new in zip(ids, imports, strict=True):
            record = made.get(import_id) or find_import(ctx, import_id)
            if record is None or new.readings.extras.keys() - {*record.extras}:
                replaced.update(record.blobs.values() if record else ())
                empty = StoredImport(
                    id=import_id, name=new.name, imported_at=ctx.now, notes=list(new.notes)
                )
                record = _extended(ctx, record or empty, new.readings, written)
            flows = channels_of(new.readings).items()
            kwh = {name: round(s.kwh.sum(), 6) for name, s in flows if name in FLOW_FIELDS}
            layouts = new.origin.layouts or record.origin.layouts
            origin = new.origin.model_copy(update={"layouts": layouts})
            made[import_id] = record.model_copy(update={"kwh": kwh, "origin": origin})
        return list(made.values())

    place = instead_of[0].id if in_place else None
    replaced = {key for record in dropped for key in record.blobs.values()}
    stored = {record.id: record for record in _commit(ctx, records, dropped, place)}
    _delete_blobs(ctx, replaced - {key for r in stored.values() for key in r.blobs.values()})
    return [stored[import_id] for import_id in ids]


def merge_readings(ctx: Context, readings: Readings, name: str) -> StoredImport:
    """Add fresh readings to the one standing import of that name, such as a live feed's."""
    import_id, replaced = standing_id(name), set[str]()

    def records(written: list[str]) -> list[StoredImport]:
        old = find_import(ctx, import_id) or StoredImport(
            id=import_id, name=name, imported_at=ctx.now
        )
        replaced.update(old.blobs.values())
        return [_extended(ctx, old, readings, written)]

    [stored] = _commit(ctx, records)
    _delete_blobs(ctx, replaced - set(stored.blobs.values()))
    return stored


def undo_import(ctx: Context, import_id: str) -> StoredImport:
    """Remove one import; whatever it had covered shows again."""

    def remove() -> StoredImport:
        stack = ctx.records.find(ImportStack, _STACK)
        record = find_import(ctx, import_id)
        if stack is None or record is None:
            raise NotFound(f"This home has no import {import_id[:40]!r}. See its list of imports.")
        rest = ImportStack(revision=new_id(), ids=[i for i in stack.value.ids if i != import_id])
        changes: list[Change] = [Put(_STACK, rest, stack.version), Delete(_IMPORT + import_id)]
        if days := record.days(ctx):
            changes.append(ReadingsRemoved(first_day=days[0], last_day=days[1]))
        ctx.commit(*changes)
        return record

    removed = until_committed(remove)
    _delete_blobs(ctx, removed.blobs.values())
    return removed


def _commit(
    ctx: Context,
    make: Callable[[list[str]], list[StoredImport]],
    dropped: Sequence[StoredImport] = (),
    place: str | None = None,
) -> list[StoredImport]:
    """Put what `make` gives on top of the stack. It notes each blob that it writes."""

    def attempt() -> list[StoredImport]:
        found, written = ctx.records.find(ImportStack, _STACK), list[str]()
        old_ids = found.value.ids if found else []
        try:
            records = make(written)
            top = [record.id for record in records]
            moved = {*top, *(record.id for record in dropped)}
            at = old_ids.index(place) if place in old_ids else len(old_ids)
            below, above = (
                [i for i in part if i not in moved] for part in (old_ids[:at], old_ids[at:])
            )
            ids = below + top + above
            if len(ids) > MAX_IMPORTS:
                raise Conflict(f"A home holds at most {MAX_IMPORTS:,} imports. Undo some first.")
            if ids == old_ids and all(r == find_import(ctx, r.id) for r in records):
                return records
            stack = ImportStack(revision=new_id(), ids=ids)
            changes: list[Change] = [Put(_STACK, stack, version_of(found))]
            changes += [Put(_IMPORT + record.id, record) for record in records]
            changes += [Delete(_IMPORT + record.id) for record in dropped]
            if days := [day for record in records for day in record.days(ctx) or ()]:
                changes.append(ReadingsImported(first_day=min(days), last_day=max(days)))
            ctx.commit(*changes)
        except Refusal as refusal:
            if refusal.status < 500:  # after an outage, the commit may yet stand
                _delete_blobs(ctx, written)
            raise
        return records

    return until_committed(attempt)


def _extended(ctx: Context, old: StoredImport, new: Readings, written: list[str]) -> StoredImport:
    channels, blobs, batch = channels_of(new), dict(old.blobs), new_id()
    for month, part in month_blobs.by_month(_with_extras(new)).items():
        if month in blobs:
            part = merge([_read(ctx, blobs[month]), part])
        blobs[month] = f"readings/{month}-{batch}.npz"
        written.append(blobs[month])
        ctx.blobs.put(blobs[month], month_blobs.encode(part))
    edges_s = [int(edge) for s in channels.values() for edge in (s.start_s[0], s.end_s[-1])]
    edges_s += [edge for edge in (old.start_s, old.end_s) if edge is not None]
    return old.model_copy(
        update={
            "imported_at": ctx.now,
            "start_s": min(edges_s, default=None),
            "end_s": max(edges_s, default=None),
            "channels": list(dict.fromkeys([*old.channels, *channels])),
            "extras": sorted({*old.extras, *new.extras}),
            "has_battery": old.has_battery or new.has_battery,
            "thresholds_kw": old.thresholds_kw | new.thresholds_kw,
            "blobs": dict(sorted(blobs.items())),
        }
    )


def _read(ctx: Context, key: str) -> Channels:
    blob = ctx.blobs.get(key)
    if blob is None:
        raise VersionConflict(
            "Part of this home's readings is missing or being replaced. Try again; if this "
            "stays, undo the import and import its file again."
        )
    return month_blobs.decode(blob)


def _delete_blobs(ctx: Context, keys: Iterable[str]) -> None:
    for key in keys:
        ctx.blobs.delete(key)
