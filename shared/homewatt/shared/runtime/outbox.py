"""Events and timers are stored in the commit that causes them, and published from there."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from homewatt.shared.clock import id_prefix
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import Event, ServiceName
from homewatt.shared.ports.bus import Bus, Envelope, event_text
from homewatt.shared.ports.store import MAX_WRITES, Store, Write, delete_rows
from homewatt.shared.records import Change, Later

if TYPE_CHECKING:
    from homewatt.shared.context import Context

OUTBOX = "outbox"
SANDBOX_TIMERS = "timer/"  # in the home's own partition, because only its clock makes them due
SWEEP_AFTER = timedelta(seconds=2)  # the committer's chance to publish without a rival

log = logging.getLogger(__name__)


class Outbox:
    """Keys start with the time at which a row is due, so what is due is the first page."""

    def __init__(self, store: Store, bus: Bus) -> None:
        self._store, self._bus = store, bus

    def commit(self, ctx: "Context", changes: Sequence[Change], also: Sequence[Write] = ()) -> None:
        self._commit(ctx, changes, also, None)

    def tell_self(self, ctx: "Context", events: Sequence[Event], *changes: Change) -> None:
        """Commit events that only this service hears."""
        self._commit(ctx, [*events, *changes], (), ctx.runtime.name)

    def _commit(
        self,
        ctx: "Context",
        changes: Sequence[Change],
        also: Sequence[Write],
        target: ServiceName | None,
    ) -> None:
        writes, prompt = list(also), {}
        for change in changes:
            if isinstance(change, Event):
                envelope = ctx.envelope(change, target)
                write = self.hold(envelope, ctx.runtime.now() + SWEEP_AFTER)
                prompt[write.key] = envelope
            elif isinstance(change, Later):
                write = self._timer(ctx, change)
                if any(write.key == earlier.key for earlier in writes):
                    continue
            else:
                write = ctx.records.write(change)
            writes.append(write)
        if writes:
            self._store.commit(writes)
        try:
            self.publish(prompt)
        except (Refusal, OSError):  # the commit stands, and the next sweep publishes its events
            log.warning("Events stay in the outbox for now", exc_info=True)

    def hold(self, envelope: Envelope, until: datetime) -> Write:
        return Write("put", OUTBOX, f"{id_prefix(until)}/{envelope.id}", event_text(envelope))

    def publish(self, envelopes_by_key: dict[str, Envelope]) -> None:
        if envelopes_by_key:
            self._bus.publish(list(envelopes_by_key.values()))
            delete_rows(self._store, OUTBOX, list(envelopes_by_key))

    def sweep(self, now: datetime) -> None:
        """Publish the timers that are due, and any event that a crash left behind."""
        while due := self._due(OUTBOX, "", now, MAX_WRITES):
            self.publish(due)

    def due_in_sandbox(self, ctx: "Context") -> Iterator[Envelope]:
        """A sandbox's due timers, earliest first; each is forgotten once it has been heard."""
        partition = ctx.records.partition
        while due := self._due(partition, SANDBOX_TIMERS, ctx.now, 1):
            yield from due.values()
            delete_rows(self._store, partition, list(due))

    def _due(self, partition: str, prefix: str, now: datetime, limit: int) -> dict[str, Envelope]:
        rows = self._store.page(partition, prefix, None, limit)
        last_due = f"{prefix}{id_prefix(now)}/~"
        return {
            row.key: Envelope.model_validate_json(row.body) for row in rows if row.key < last_due
        }

    def _timer(self, ctx: "Context", timer: Later) -> Write:
        envelope = ctx.envelope(timer.event, ctx.runtime.name)
        identity = f"{ctx.records.partition}/{envelope.type}/{envelope.body}"
        envelope.id = id_prefix(timer.at) + hashlib.sha256(identity.encode()).hexdigest()[:16]
        envelope.now = timer.at
        write = self.hold(envelope, timer.at)
        if ctx.home_if_any and ctx.home.clock:
            return Write("put", ctx.records.partition, SANDBOX_TIMERS + write.key, write.body)
        return write
