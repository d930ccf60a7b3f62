"""Events and timers are stored in the commit that causes them, and published from there."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from homewatt.shared.clock import id_prefix
from homewatt.shared.errors import Refusal
from homewatt.shared.ports.bus import Bus, Envelope, event_text
from homewatt.shared.ports.store import MAX_WRITES, Store, Write, delete_rows

OUTBOX = "outbox"
SANDBOX_TIMERS = "timer/"  # in the home's own partition, because only its clock makes them due
SWEEP_AFTER = timedelta(seconds=2)  # the committer's chance to publish without a rival

log = logging.getLogger(__name__)


class Outbox:
    """Keys start with the time at which a row is due, so what is due is the first page."""

    def __init__(self, store: Store, bus: Bus) -> None:
        self._store, self._bus = store, bus

    def commit(self, writes: Sequence[Write], events: Sequence[Envelope], now: datetime) -> None:
        held = [self.hold(event, now + SWEEP_AFTER) for event in events]
        if writes or held:
            self._store.commit([*writes, *held])
        try:
            self.publish({row.key: event for row, event in zip(held, events, strict=True)})
        except (Refusal, OSError):  # the commit stands, and the next sweep publishes its events
            log.warning("Events stay in the outbox for now", exc_info=True)

    def hold(self, envelope: Envelope, until: datetime) -> Write:
        return Write("put", OUTBOX, f"{id_prefix(until)}/{envelope.id}", event_text(envelope))

    def timer(self, envelope: Envelope, at: datetime, partition: str) -> Write:
        """The same event for the same home and time is the same row, however often it is set."""
        identity = f"{partition}/{envelope.type}/{envelope.body}"
        envelope.id = id_prefix(at) + hashlib.sha256(identity.encode()).hexdigest()[:16]
        envelope.now = at
        write = self.hold(envelope, at)
        if envelope.home and envelope.home.clock:
            return Write("put", partition, SANDBOX_TIMERS + write.key, write.body)
        return write

    def publish(self, envelopes_by_key: dict[str, Envelope]) -> None:
        if envelopes_by_key:
            self._bus.publish(list(envelopes_by_key.values()))
            delete_rows(self._store, OUTBOX, list(envelopes_by_key))

    def sweep(self, now: datetime) -> None:
        """Publish the timers that are due, and any event that a crash left behind."""
        while due := self._due(OUTBOX, "", now, MAX_WRITES):
            self.publish(due)

    def due_in_sandbox(self, partition: str, now: datetime) -> Iterator[Envelope]:
        """A sandbox's due timers, earliest first; each is forgotten once it has been heard."""
        while due := self._due(partition, SANDBOX_TIMERS, now, 1):
            yield from due.values()
            delete_rows(self._store, partition, list(due))

    def _due(self, partition: str, prefix: str, now: datetime, limit: int) -> dict[str, Envelope]:
        rows = self._store.page(partition, prefix, None, limit)
        last_due = f"{prefix}{id_prefix(now)}/~"
        return {
            row.key: Envelope.model_validate_json(row.body) for row in rows if row.key < last_due
        }
