"""Erasing a deleted home, and again whenever work that was in flight has written to it.

The router takes a home out of the directory before anything is erased, and work looks in the
directory after its last write. So either the erasure finds what was written, or the work finds
that the home is gone. What a worker wrote just before it was killed is left to `sweeping`.
"""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from pydantic import AwareDatetime

from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.errors import NotFound, Refusal, Unavailable
from homewatt.shared.hosting.outbox import OUTBOX
from homewatt.shared.ports.bus import Envelope
from homewatt.shared.ports.store import delete_rows, scan
from homewatt.shared.records import Put, Records
from homewatt.shared.skills import Listener
from homewatt.shared.stored import Stored

DELETED_HOMES = "deleted-homes"

log = logging.getLogger(__name__)


class DeletedHome(Stored):
    """Kept under the home's id, until a sweep has looked for anything that was written late."""

    at: AwareDatetime


def erase_stored(ctx: Context) -> None:
    """This service's blobs, records and timers of the home."""
    for key in ctx.blobs.keys(""):  # first, because on a full disk the commits need their room
        ctx.blobs.delete(key)
    store, partition = ctx.records.store, ctx.records.partition
    delete_rows(store, partition, [row.key for row in scan(store, partition)])
    waiting = {row.key: Envelope.model_validate_json(row.body) for row in scan(store, OUTBOX)}
    delete_rows(store, OUTBOX, [key for key, event in waiting.items() if _is_void(ctx, event)])


def note_deletion(ctx: Context) -> None:
    deleted = Records(ctx.records.store, DELETED_HOMES)
    deleted.store.commit([deleted.write(Put(ctx.home.id, DeletedHome(at=ctx.runtime.now())))])


def erase_again(ctx: Context) -> None:
    """Also what the service keeps elsewhere, such as in the search index."""
    for listener in ctx.runtime.defined(Listener):
        if listener.event_type is not HomeDeleted:
            continue
        try:
            listener.function(ctx, HomeDeleted())
        except Unavailable:  # its retry may need the records, as to put a device back
            raise
        except Exception:  # one that trips on a half-erased home must not stop the rest
            log.exception("%s failed on what was left of a home", listener.function.__name__)


@contextmanager
def leaving_nothing_deleted(ctx: Context, *, deletes: bool = False) -> Iterator[None]:
    """Around any work that may write to a home. `deletes` if its purpose is to remove something.

    Not around the hearing of HomeDeleted itself, whose failure must be retried.
    """
    with _room_to_delete(ctx) if deletes else nullcontext():
        try:
            yield
        except Exception as error:
            if _erase_if_deleted(ctx):  # the likely cause, whatever the error says
                raise NotFound(
                    "This home was deleted meanwhile, so nothing was kept.", code="NO_SUCH_HOME"
                ) from error
            raise
        _erase_if_deleted(ctx)


def _is_void(ctx: Context, event: Envelope) -> bool:
    is_of_home = event.home is not None and event.home.id == ctx.home.id
    return is_of_home and event.type != HomeDeleted.__name__


def _erase_if_deleted(ctx: Context) -> bool:
    try:
        if ctx.home_if_any and ctx.runtime.ports.directory.current(ctx.home) is None:
            with _room_to_delete(ctx):
                erase_again(ctx)
            return True
    except Refusal as refusal:  # the work's own outcome stands
        log.warning("If the home was deleted, the next sweep erases it: %s", refusal.detail)
    return False


def _room_to_delete(ctx: Context) -> AbstractContextManager[None]:
    disk = ctx.runtime.ports.disk
    is_sandbox = bool(ctx.home_if_any and ctx.home.clock)  # an evaluation deletes hundreds
    return disk.deleting(scrub=not is_sandbox) if disk else nullcontext()
