"""Finding and removing what nothing refers to, beside work in flight and on either host.

A killed worker can leave a deleted home's data, or blobs that it wrote for a commit that never
came. A home's blob whose key holds an id from `new_id` lives only as long as one of that home's
records mentions the id. Blobs with other keys, such as caches, go only with their home.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from pydantic import AwareDatetime

from homewatt.shared.clock import id_prefix, real_time
from homewatt.shared.context import HOME_PREFIX, Context
from homewatt.shared.errors import VersionConflict
from homewatt.shared.home import Home
from homewatt.shared.ports.store import delete_rows, scan
from homewatt.shared.records import Put, Records, version_of
from homewatt.shared.runtime.erasing import DELETED_HOMES, DeletedHome, erase_again
from homewatt.shared.stored import Stored

EVERY = timedelta(days=1)
IN_FLIGHT = timedelta(hours=1)  # four times the longest that a Lambda function runs
_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{22}(?![0-9a-f])")
_LAST_SWEEP = "last-sweep"


class LastSweep(Stored):
    at: AwareDatetime


@dataclass
class Leftovers:
    """One service's."""

    deleted_home_ids: set[str] = field(default_factory=set)
    blob_keys: list[str] = field(default_factory=list)
    """In full. Those of deleted homes are among them."""


def take_turn_to_sweep(ctx: Context) -> bool:
    """True once a day, for one of a service's workers."""
    last = ctx.records.find(LastSweep, _LAST_SWEEP)
    if last is None or abs(ctx.now - last.value.at) >= EVERY:
        with suppress(VersionConflict):
            ctx.commit(Put(_LAST_SWEEP, LastSweep(at=ctx.now), version_of(last)))
            return True
    return False


def find_leftovers(ctx: Context, ids_with_records: Iterable[str] = ()) -> Leftovers:
    """`ctx` has no home. A host that can list its partitions gives the homes that have records."""
    ports, prefix = ctx.runtime.ports, f"{ctx.runtime.name}/{HOME_PREFIX}"
    keys_by_home: dict[str, list[str]] = {home_id: [] for home_id in ids_with_records}
    for key in ports.blobs.keys(prefix):
        keys_by_home.setdefault(key.removeprefix(prefix).partition("/")[0], []).append(key)
    noted = {row.key for row in scan(ports.store, DELETED_HOMES)}
    # Read last, so that a home which has just been made is in it.
    living = {found.value.id for found in ports.directory.homes.all(Home, "")}
    # With no home at all, the database may only have been moved aside for repair.
    leftovers = Leftovers(({*keys_by_home, *noted} if living else noted) - living)
    for home_id, keys in keys_by_home.items():
        if home_id in leftovers.deleted_home_ids:
            leftovers.blob_keys += keys
        elif home_id in living:
            leftovers.blob_keys += _unmentioned(Records(ports.store, HOME_PREFIX + home_id), keys)
    return leftovers


def sweep(ctx: Context, ids_with_records: Iterable[str] = ()) -> None:
    ports, leftovers = ctx.runtime.ports, find_leftovers(ctx, ids_with_records)
    noted = Records(ports.store, DELETED_HOMES).all(DeletedHome, "")
    for home_id in leftovers.deleted_home_ids:
        erase_again(ctx.in_home(Home(id=home_id, name="", timezone="UTC")))
    for key in leftovers.blob_keys:
        ports.blobs.delete(key)
    settled = [found.key for found in noted if ctx.now - found.value.at > IN_FLIGHT]
    delete_rows(ports.store, DELETED_HOMES, settled)


def _unmentioned(records: Records, keys: list[str]) -> list[str]:
    newest_id = id_prefix(real_time() - IN_FLIGHT)  # ids carry the real time, on any clock
    ids_by_key = {key: set(_ID.findall(key.split("/", 2)[-1])) for key in keys}
    suspects = {key: ids for key, ids in ids_by_key.items() if ids and max(ids) < newest_id}
    # Twice, since an id can move to a record that a scan has passed, as when a change is undone.
    for _ in range(2):
        if suspects:
            rows = scan(records.store, records.partition)
            mentioned = {found for row in rows for found in _ID.findall(f"{row.key} {row.body}")}
            suspects = {key: ids for key, ids in suspects.items() if not ids <= mentioned}
    return list(suspects)
