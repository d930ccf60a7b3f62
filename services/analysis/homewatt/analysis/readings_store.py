"""A home's readings: a stack of imports, each kept whole so that it can be undone.

Blobs are written under fresh keys before the commit that names them, so a reader sees all of an
import or none of it.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.readings import month_blobs
from homewatt.analysis.readings.channels import (
    FLOW_FIELDS,
    Channels,
    channels_of,
    flows_of,
    merge,
    readings_of,
    share_times,
)
from homewatt.analysis.readings.circuit_names import CircuitNames, renamed
from homewatt.analysis.readings.recent_cache import CacheSettings, RecentCache
from homewatt.analysis.readings.series import Readings
from homewatt.shared import settings
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import ReadingsImported
from homewatt.shared.errors import Conflict, NotFound, Refusal, VersionConflict
from homewatt.shared.records import Change, Delete, Put, until_committed, version_of
from homewatt.shared.stored import Stored

MAX_IMPORTS = 5000
_HOMES_KEPT_AT_REST = 64
_MANY_IMPORTS = 100  # merging them afresh then takes longer than an import does
_KEPT_AT_REST_BYTES = 20_000_000
_RECORD_BYTES = 4000  # an import's record in memory, roughly
_COMMIT_ATTEMPTS = 32  # each that fails means that another has won, so 32 at once all succeed
_STACK, _IMPORT, _NAMES = "readings", "import/", "circuit-names"
_EXTRA = "extra:"

Value = TypeVar("Value")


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

    def overlaps(self, start_s: int, end_s: int) -> bool:
        if self.start_s is None or self.end_s is None:
            return False
        return self.start_s < end_s and start_s < self.end_s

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


@dataclass(frozen=True)
class _Merged:
    """`channels` is `imports` merged, under the files' own names, for more to be laid on."""

    revision: str
    imports: list[StoredImport]
    channels: Channels
    readings: Readings

    def size_bytes(self) -> int:
        """Arrays that channels share are counted once."""
        series = [*self.channels.values(), *_with_extras(self.readings).values()]
        arrays = {id(array): array for s in series for array in (s.start_s, s.end_s, s.kwh)}
        return sum(array.nbytes for array in arrays.values())


def _merged_cache(_runtime: object) -> RecentCache[_Merged]:
    return RecentCache(settings.load(CacheSettings).readings_cache_mb * 1_000_000)


class _KeptAtRest(RecentCache[Value]):
    """For what grows with the number of imports, the next of which is an hour or a day away."""

    def release(self, _unused_since_s: float) -> bool:
        return False


def _many_merged_cache(_runtime: object) -> RecentCache[_Merged]:
    return _KeptAtRest(_KEPT_AT_REST_BYTES, _HOMES_KEPT_AT_REST)


def _imports_cache(_runtime: object) -> RecentCache[list[StoredImport]]:
    return _KeptAtRest(_KEPT_AT_REST_BYTES, _HOMES_KEPT_AT_REST)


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
    return _stack(ctx).revision


def _stack(ctx: Context) -> ImportStack:
    return ctx.records.get(ImportStack, _STACK) or ImportStack()


def load_readings(ctx: Context) -> Readings:
    """Every import merged: the same object until they change. Refused with NO_DATA if none."""

    def load() -> Readings:
        stack = _stack(ctx)
        cache = ctx.resource(
            _merged_cache if len(stack.ids) < _MANY_IMPORTS else _many_merged_cache
        )
        merged = cache.get(ctx.home.id)
        if merged is None or merged.revision != stack.revision:
            merged = _merge_stack(ctx, stack, earlier=merged)
            cache.put(ctx.home.id, merged, merged.size_bytes())
        return merged.readings

    return until_committed(load, attempts=4)


def _merge_stack(ctx: Context, stack: ImportStack, earlier: _Merged | None) -> _Merged:
    """If imports have only been added since `earlier`, only those are read."""
    imports = _imports_in(ctx, stack)
    beneath: Channels = {}
    unread = imports
    if earlier and imports[: len(earlier.imports)] == earlier.imports:
        beneath, unread = earlier.channels, imports[len(earlier.imports) :]
    channels = share_times(
        merge([beneath, *(_channels_of_import(ctx, record) for record in unread)])
    )
    if not channels:
        raise Conflict("This home has no readings yet. Import a meter file.", code="NO_DATA")
    thresholds_kw = {name: kw for record in imports for name, kw in record.thresholds_kw.items()}
    readings = _as_readings(channels, any(record.has_battery for record in imports), thresholds_kw)
    return _Merged(stack.revision, imports, channels, renamed(readings, circuit_names(ctx)))


def load_flows_near(ctx: Context, new: Sequence[Readings]) -> Readings:
    """The home's flows at the times of `new`, and a sample of any that it has only at others.

    That is enough to judge new readings by, and does not grow with the home's history.
    """
    flows = [flows_of(channels_of(readings)) for readings in new]
    months = {month for channels in flows for month in month_blobs.by_month(channels)}
    every_series = [series for channels in flows for series in channels.values()]
    start_s = min((int(series.start_s[0]) for series in every_series), default=0)
    end_s = max((int(series.end_s[-1]) for series in every_series), default=0)

    def load() -> Readings:
        imports = list_imports(ctx)
        near = [record for record in imports if record.overlaps(start_s, end_s)]
        channels = merge(
            flows_of(_read_month(ctx, key))
            for record in near
            for month, key in record.blobs.items()
            if month in months
        )
        newest_with = {name: record for record in imports for name in record.channels}
        for flow in (FLOW_FIELDS.keys() & newest_with.keys()) - channels.keys():
            newest_first = (
                _read_month(ctx, key) for key in reversed(newest_with[flow].blobs.values())
            )
            channels[flow] = next(month[flow] for month in newest_first if flow in month)
        return readings_of(channels, any(record.has_battery for record in imports))

    return until_committed(load, attempts=4)


def load_import(ctx: Context, record: StoredImport) -> Readings:
    return _as_readings(_channels_of_import(ctx, record), record.has_battery, record.thresholds_kw)


def _channels_of_import(ctx: Context, record: StoredImport) -> Channels:
    return merge(_read_month(ctx, key) for key in record.blobs.values())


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
    """Oldest first. They are shared, so change none of them."""
    return _imports_in(ctx, _stack(ctx))


def _imports_in(ctx: Context, stack: ImportStack) -> list[StoredImport]:
    imports = ctx.resource(_imports_cache).get(ctx.home.id, stack.revision)
    if imports is None:
        records = [found.value for found in ctx.records.all(StoredImport, _IMPORT)]
        imports = _remember_imports(ctx, stack, records)
    return imports


def _remember_imports(
    ctx: Context, stack: ImportStack, records: Iterable[StoredImport]
) -> list[StoredImport]:
    by_id = {record.id: record for record in records}
    imports = [by_id[import_id] for import_id in stack.ids if import_id in by_id]
    size_bytes = len(imports) * _RECORD_BYTES
    ctx.resource(_imports_cache).put(ctx.home.id, imports, size_bytes, stack.revision)
    return imports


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
    """Of an import that grows, such as a live feed's, and so cannot be named by its content."""
    return hashlib.sha256(f"standing/{name}".encode()).hexdigest()[:12]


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
    written: list[str] = []
    first_stored: dict[str, StoredImport] = {}  # so that a lost race writes no blob again

    def record_of(import_id: str, new: NewImport, known: StoredImport | None) -> StoredImport:
        record = known or first_stored.get(import_id)
        if record is None:
            empty = StoredImport(
                id=import_id, name=new.name, imported_at=ctx.now, notes=list(new.notes)
            )
            record = first_stored[import_id] = _with_readings_added(
                ctx, empty, new.readings, written
            )
        elif new.readings.extras.keys() - set(record.extras):
            record = _with_readings_added(ctx, record, new.readings, written)
        flows = flows_of(channels_of(new.readings))
        kwh = {flow: round(series.kwh.sum(), 6) for flow, series in flows.items()}
        layouts = new.origin.layouts or record.origin.layouts
        origin = new.origin.model_copy(update={"layouts": layouts})
        return record.model_copy(update={"kwh": kwh, "origin": origin})

    def records() -> list[StoredImport]:
        by_id: dict[str, StoredImport] = {}
        for import_id, new in zip(ids, imports, strict=True):
            known = by_id.get(import_id) or find_import(ctx, import_id)
            by_id[import_id] = record_of(import_id, new, known)
        return list(by_id.values())

    dropped_ids = [record.id for record in instead_of if record.id not in ids]
    place_id = instead_of[0].id if in_place else None
    stored = {record.id: record for record in _commit(ctx, records, written, dropped_ids, place_id)}
    return [stored[import_id] for import_id in ids]


def merge_readings(ctx: Context, readings: Readings, name: str) -> StoredImport:
    """Add fresh readings to the one standing import of that name, such as a live feed's."""
    empty = StoredImport(id=standing_id(name), name=name, imported_at=ctx.now)
    written: list[str] = []

    def records() -> list[StoredImport]:
        return [_with_readings_added(ctx, find_import(ctx, empty.id) or empty, readings, written)]

    return _commit(ctx, records, written)[0]


def undo_import(ctx: Context, import_id: str) -> StoredImport:
    """Remove one import; whatever it had covered shows again."""

    def remove() -> StoredImport:
        stack = ctx.records.find(ImportStack, _STACK)
        record = find_import(ctx, import_id)
        if stack is None or record is None:
            raise NotFound(f"This home has no import {import_id[:40]!r}. See its list of imports.")
        rest = ImportStack(revision=new_id(), ids=[i for i in stack.value.ids if i != import_id])
        ctx.commit(Put(_STACK, rest, stack.version), Delete(_IMPORT + import_id))
        return record

    removed = until_committed(remove, _COMMIT_ATTEMPTS)
    _delete_blobs(ctx, removed.blobs.values())
    return removed


def _commit(
    ctx: Context,
    make_records: Callable[[], list[StoredImport]],
    written: list[str],
    dropped_ids: Sequence[str] = (),
    place_id: str | None = None,
) -> list[StoredImport]:
    """Put the records in the stack, and delete the blobs that no import then has.

    `make_records` runs at each attempt, and adds the key of each blob that it writes to `written`.
    """

    replaced: list[StoredImport] = []
    maybe_stored: list[StoredImport] = []

    def attempt() -> list[StoredImport]:
        nonlocal replaced, maybe_stored
        found = ctx.records.find(ImportStack, _STACK)
        old = found.value if found else ImportStack()
        records = make_records()
        record_ids = [record.id for record in records]
        replaced = list(filter(None, (find_import(ctx, i) for i in [*record_ids, *dropped_ids])))
        stack = ImportStack(
            revision=new_id(), ids=_restacked(old.ids, record_ids, dropped_ids, place_id)
        )
        if stack.ids == old.ids and records == replaced:
            return records
        changes: list[Change] = [Put(_STACK, stack, version_of(found))]
        changes += [Put(_IMPORT + record.id, record) for record in records]
        changes += [Delete(_IMPORT + import_id) for import_id in dropped_ids]
        if days := [day for record in records for day in record.days(ctx) or ()]:
            changes.append(ReadingsImported(first_day=min(days), last_day=max(days)))
        others = ctx.resource(_imports_cache).get(ctx.home.id, old.revision)
        maybe_stored = records
        ctx.commit(*changes)
        if others is not None:
            _remember_imports(ctx, stack, [*others, *records])
        return records

    try:
        stored = until_committed(attempt, _COMMIT_ATTEMPTS)
    except Refusal as refusal:
        # A commit that met an outage may yet stand. If it does not, a sweep finds its blobs.
        in_doubt = _blob_keys(maybe_stored) if refusal.status >= 500 else set()
        _delete_blobs(ctx, set(written) - in_doubt)
        raise
    _delete_blobs(ctx, (set(written) | _blob_keys(replaced)) - _blob_keys(stored))
    return stored


def _restacked(
    ids: list[str], new_ids: list[str], dropped_ids: Sequence[str], place_id: str | None
) -> list[str]:
    """With the new ones where `place_id` is, or else on top."""
    moved = {*new_ids, *dropped_ids}
    place = ids.index(place_id) if place_id and place_id in ids else len(ids)
    below = [import_id for import_id in ids[:place] if import_id not in moved]
    above = [import_id for import_id in ids[place:] if import_id not in moved]
    if len(below) + len(new_ids) + len(above) > MAX_IMPORTS:
        raise Conflict(f"A home holds at most {MAX_IMPORTS:,} imports. Undo some first.")
    return below + new_ids + above


def _with_readings_added(
    ctx: Context, old: StoredImport, new: Readings, written: list[str]
) -> StoredImport:
    channels, blobs = channels_of(new), dict(old.blobs)
    for month, part in month_blobs.by_month(_with_extras(new)).items():
        if month in blobs:
            part = merge([_read_month(ctx, blobs[month]), part])
        blobs[month] = f"readings/{month}-{new_id()}.npz"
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


def _read_month(ctx: Context, key: str) -> Channels:
    blob = ctx.blobs.get(key)
    if blob is None:
        raise VersionConflict(
            "Part of this home's readings is missing or being replaced. Try again; if this "
            "stays, undo the import and import its file again."
        )
    return month_blobs.decode(blob)


def _blob_keys(records: Iterable[StoredImport]) -> set[str]:
    return {key for record in records for key in record.blobs.values()}


def _delete_blobs(ctx: Context, keys: Iterable[str]) -> None:
    for key in keys:
        ctx.blobs.delete(key)
