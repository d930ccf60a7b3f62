"""Restoring a backup without forgetting, or repeating, what has been done to real devices."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from homewatt.app import backups
from homewatt.app.disk import SEARCH_INDEX, DataDisk
from homewatt.app.host import Host
from homewatt.control.proposals import leaving
from homewatt.shared.clock import Clock, real_time
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Unavailable
from homewatt.shared.home import Caller, Home

_OPERATOR = Caller(role="human", actor="restore")


def restore(
    file: Path, folder: Path, *, force: bool = False, clock: Clock = real_time
) -> tuple[Path | None, list[str]]:
    """Where what the folder held was put, and what its owner should check."""
    warnings: list[str] = []
    former_homes: list[Home] = []

    def release_dropped_homes(backup: Path) -> None:
        with _homes(folder, clock) as present, _homes(backup, clock) as restored:
            former_homes.extend(ctx.home for ctx in present.values())
            for ctx in (ctx for home_id, ctx in present.items() if home_id not in restored):
                leaving.release(ctx)
                left = leaving.left_changed(ctx).values()
                warnings.extend(f"In {ctx.home.name}, {sentence}" for sentence in left)
        if warnings and not force:
            raise Conflict(
                f"{' '.join(warnings)} The backup does not have that home, so what it was "
                "running has been cancelled, but nothing was restored. Try again in a few "
                "minutes, or restore it anyway.",
                code="DEVICES_NOT_BACK",
            )

    def keep_devices(backup: Path) -> None:
        with _homes(folder, clock) as present, _homes(backup, clock) as restored:
            for home_id, ctx in restored.items():
                known = present.get(home_id)
                if known and leaving.real_devices(known):
                    leaving.carry_over(known, ctx)
                elif leaving.real_devices(ctx):
                    warnings.append(leaving.distrust(ctx))

    set_aside = backups.restore(file, folder, release_dropped_homes, keep_devices)
    if (folder / SEARCH_INDEX).exists():
        _drop_from_search(folder, former_homes, clock)
    DataDisk(folder).scrub()
    return set_aside, warnings


def _drop_from_search(folder: Path, homes: list[Home], clock: Clock) -> None:
    """The passages of documents that the backup does not have. No search would find them."""
    from homewatt.knowledge.indexing import drop_unused

    with Host(folder, clock=clock) as host, suppress(Unavailable):
        for home in homes:
            drop_unused(host.runtime("knowledge").context(home))


@contextmanager
def _homes(folder: Path, clock: Clock) -> Iterator[dict[str, Context]]:
    """By id. A database that is damaged or missing has none."""
    is_sound = (folder / backups.DATABASE).exists()
    try:
        if is_sound:
            backups.check_integrity(folder / backups.DATABASE)
    except Unavailable:
        is_sound = False
    if not is_sound:
        yield {}
        return
    with Host(folder, clock=clock) as host:
        homes = (found.value for found in host.directory.homes.all(Home, ""))
        yield {home.id: host.runtime("control").context(home, _OPERATOR) for home in homes}
