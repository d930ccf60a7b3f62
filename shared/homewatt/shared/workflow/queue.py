"""The Workflow port on a service's own event queue, with its place kept in a record."""

import time
from collections.abc import Sequence
from contextlib import suppress

from homewatt.shared.context import Context, RunningService
from homewatt.shared.errors import VersionConflict
from homewatt.shared.records import NEW, Delete, Put, until_committed
from homewatt.shared.stored import Stored
from homewatt.shared.workflow.port import ItemDue, RoundDue, RoundEnded, RoundEvent, Workflow

MOST_AT_ONCE = 2  # a service has two workers, and more would only hold up its other events
RETRY_PAUSE_S = 0.25


class Place(Stored):
    waiting: list[int]
    in_hand: list[int]


class QueueWorkflow:
    """Each item queues the next behind whatever else has come, so no other event starves."""

    def start(self, ctx: Context, due: RoundDue) -> None:
        at_once = min(due.concurrency, MOST_AT_ONCE)
        place = Place(in_hand=due.indexes[:at_once], waiting=due.indexes[at_once:])
        with suppress(VersionConflict):  # started already
            ctx.tell_self(_items(due, place.in_hand), Put(_key(due), place, NEW))

    def report(self, ctx: Context, item: ItemDue, *, try_again: bool) -> None:
        if try_again:
            time.sleep(RETRY_PAUSE_S)  # not a timer, since those need a server
            ctx.tell_self([item])
        else:
            until_committed(lambda: _move_on(ctx, item))

    def stop(self, ctx: Context, stopped: RoundEvent) -> None:
        ctx.commit(Delete(_key(stopped)))


def host_workflow(_: RunningService) -> Workflow:
    """A resource. On AWS the host fills it in beforehand, with Step Functions."""
    return QueueWorkflow()


def _move_on(ctx: Context, item: ItemDue) -> None:
    found = ctx.records.find(Place, _key(item))
    if found is None or item.index not in found.value.in_hand:
        return
    following, waiting = found.value.waiting[:1], found.value.waiting[1:]
    in_hand = [index for index in found.value.in_hand if index != item.index] + following
    if in_hand:
        moved = Put(found.key, Place(waiting=waiting, in_hand=in_hand), found.version)
        ctx.tell_self(_items(item, following), moved)
    else:
        ended = RoundEnded(job=item.job, round=item.round)
        ctx.tell_self([ended], Delete(found.key, found.version))


def _items(of: RoundEvent, indexes: Sequence[int]) -> list[ItemDue]:
    return [ItemDue(job=of.job, round=of.round, index=index) for index in indexes]


def _key(of: RoundEvent) -> str:
    return f"fan-out-place/{of.round}"
