"""Sweeping a data folder: each service's leftovers, and files that only this host has."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from homewatt.app import backups, reserve
from homewatt.shared.clock import real_time
from homewatt.shared.context import HOME_PREFIX
from homewatt.shared.errors import Conflict
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.runtime import sweeping

if TYPE_CHECKING:
    from homewatt.app.host import Host

EVERY_S = 60


@dataclass(frozen=True)
class Clutter:
    """What nothing refers to."""

    files: int
    size_bytes: int
    records: int


def keep_house(host: "Host") -> None:
    """A server's round, every minute."""
    backups.remove_unfinished(host.folder)
    if not reserve.is_short(host.folder):  # when it is, the log's room is all that commits have
        host.disk.compact()
        if _sweep_if_due(host):
            host.disk.scrub()
    host.disk.keep_reserve()


def sweep_now(host: "Host") -> None:
    """Also rewrites the databases, however large."""
    with host.disk.deleting(scrub=False):
        with backups.upkeep_lock(host.folder):
            _sweep(host)
        host.disk.scrub(rewrite_up_to_bytes=math.inf)


def find_clutter(host: "Host") -> Clutter:
    paths, records = set(_abandoned_writes(host.folder)), 0
    for service in SERVICES:
        records_by_home = _records_by_home(host, service)
        leftovers = sweeping.find_leftovers(host.runtime(service).context(), records_by_home)
        paths.update(host.folder / backups.BLOBS / key for key in leftovers.blob_keys)
        records += sum(records_by_home.get(home_id, 0) for home_id in leftovers.deleted_home_ids)
    return Clutter(len(paths), sum(map(size_bytes_of, paths)), records)


def size_bytes_of(path: Path) -> int:
    """A file's, or all in a folder. Whatever goes meanwhile counts as nothing."""
    with suppress(FileNotFoundError):
        return sum(map(size_bytes_of, path.iterdir())) if path.is_dir() else path.stat().st_size
    return 0


def _sweep_if_due(host: "Host") -> bool:
    with suppress(Conflict), backups.upkeep_lock(host.folder, wait_s=0):
        if sweeping.take_turn_to_sweep(host.runtime("router").context()):
            _sweep(host)
            return True
    return False


def _sweep(host: "Host") -> None:
    for service in SERVICES:
        sweeping.sweep(host.runtime(service).context(), _records_by_home(host, service))
    for path in _abandoned_writes(host.folder):
        path.unlink(missing_ok=True)


def _records_by_home(host: "Host", service: ServiceName) -> dict[str, int]:
    query = "SELECT partition, count(*) FROM records WHERE service = ? AND partition GLOB ?"
    with host.database.reading() as connection:
        found = connection.execute(f"{query} GROUP BY 1", (service, f"{HOME_PREFIX}*"))
        return {name.removeprefix(HOME_PREFIX): count for name, count in found}


def _abandoned_writes(folder: Path) -> Iterator[Path]:
    """The unfinished copies of `write_atomically`."""
    abandoned_before_s = (real_time() - sweeping.IN_FLIGHT).timestamp()
    for path in (folder / backups.BLOBS).rglob(".*"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < abandoned_before_s:
                yield path
