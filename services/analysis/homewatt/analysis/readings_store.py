"""A home's readings: a stack of imports, each kept whole so that it can be undone.

Blobs are written under fresh keys before the commit that names them, so a reader sees all of an
import or none of it.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from pydantic import AwareDatetime, Field

from homewatt.analysis import month_blobs
from homewatt.analysis.channels import Channels, channels_of, merge, readings_of
from homewatt.analysis.recent_cache import RecentCache
from homewatt.analysis.series import Readings
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import ReadingsImported, ReadingsRemoved
from homewatt.shared.errors import Conflict, NotFound, Refusal, VersionConflict
from homewatt.shared.records import Change, Delete, Put, until_committed, version_of
from homewatt.shared.stored import Stored

MAX_IMPORTS = 5000
CACHE_BYTES = 256_000_000
CACHE_HOMES = 64
_STACK, _IMPORT = "readings", "import/"


class ImportStack(Stored):
    revision: str = ""
    ids: list[str] = Field([], description="Oldest first.")


class StoredImport(Stored):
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


def _cache(_runtime: object) -> RecentCache[Readings]:
    return RecentCache(CACHE_BYTES, CACHE_HOMES)


def _size_bytes(readings: Readings) -> int:
    """Arrays that channels share are counted once."""
    series = channels_of(readings).values()
    return sum({id(a): a.nbytes for s in series for a in (s.start_s, s.end_s, s.kwh)}.values())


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
        channels = merge(merge(_read(ctx, k) for k in i.blobs.values()) for i in imports)
        if not channels:
            raise Conflict(
                "This home has no readings yet. Import a meter file, for example with "
                "`homewatt import FILE`.",
                code="NO_DATA",
            )
        thresholds_kw = {name: kw for i in imports for name, kw in i.thresholds_kw.items()}
        readings = readings_of(channels, any(i.has_battery for i in imports), thresholds_kw)
        cache.put(ctx.home.id, readings, _size_bytes(readings), revision)
        return readings

    return until_committed(load, attempts=4)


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


def store_imports(ctx: Context, imports: Sequence[NewImport]) -> list[StoredImport]:
    """Add all or none. One that the home already has only moves to the top of the stack."""
    ids = [import_id_of(new.readings) for new in imports]

    def records(written: list[str]) -> list[StoredImport]:
        made: dict[str, StoredImport] = {}
        for import_id, new in zip(ids, imports, strict=True):
            if import_id not in made:
                empty = StoredImport(
                    id=import_id, name=new.name, imported_at=ctx.now, notes=list(new.notes)
                )
                known = find_import(ctx, import_id)
                made[import_id] = known or _extended(ctx, empty, new.readings, written)
        return list(made.values())

    stored = {record.id: record for record in _commit(ctx, records)}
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
            raise NotFound(
                f"This home has no import {import_id[:40]!r}. `homewatt imports` lists them."
            )
        rest = ImportStack(revision=new_id(), ids=[i for i in stack.value.ids if i != import_id])
        changes: list[Change] = [Put(_STACK, rest, stack.version), Delete(_IMPORT + import_id)]
        if days := record.days(ctx):
            changes.append(ReadingsRemoved(first_day=days[0], last_day=days[1]))
        ctx.commit(*changes)
        return record

    removed = until_committed(remove)
    _delete_blobs(ctx, removed.blobs.values())
    return removed


def _commit(ctx: Context, make: Callable[[list[str]], list[StoredImport]]) -> list[StoredImport]:
    """Put what `make` gives on top of the stack. It notes each blob that it writes."""

    def attempt() -> list[StoredImport]:
        found, written = ctx.records.find(ImportStack, _STACK), list[str]()
        old_ids = found.value.ids if found else []
        try:
            records = make(written)
            top = [record.id for record in records]
            ids = [import_id for import_id in old_ids if import_id not in top] + top
            if len(ids) > MAX_IMPORTS:
                raise Conflict(f"A home holds at most {MAX_IMPORTS:,} imports. Undo some first.")
            if ids == old_ids and not written:
                return records
            stack = ImportStack(revision=new_id(), ids=ids)
            changes: list[Change] = [Put(_STACK, stack, version_of(found))]
            changes += [Put(_IMPORT + record.id, record) for record in records]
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
    for month, part in month_blobs.by_month(channels).items():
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
