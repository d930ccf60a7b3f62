"""The Bus port for one process: requests in memory, events in leased SQLite queues."""

import json
import threading
import time
from collections.abc import Callable, Sequence

from homewatt.shared.embedded.database import Database
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.ports.bus import MAX_ATTEMPTS, Delivery, Envelope, Outcome, event_text

LEASE_S = 900  # Lambda's longest run; a server frees its predecessor's leases when it starts

_DUE = f"visible_at_s <= ? AND attempts < {MAX_ATTEMPTS}"
_READY = f"service = ? AND {_DUE}"
_OF_TYPES = "(json_extract(envelope, '$.type') IN (SELECT value FROM json_each(?)))"
_DEAD = f"service = ? AND visible_at_s <= ? AND attempts >= {MAX_ATTEMPTS}"


class SqliteBus:
    """A service gets every broadcast event but those that it is known to ignore.

    Publishing, leasing and settling are not synced. If a power cut undoes one, the event comes
    again, from its queue or from the outbox row that only a later, synced commit removes.
    """

    def __init__(
        self,
        database: Database,
        answer: Callable[[ServiceName, Envelope], Outcome],
        ignores: Callable[[ServiceName, str], bool] = lambda _service, _event_type: False,
    ) -> None:
        self._database, self._answer, self._ignores = database, answer, ignores
        self._arrived = {service: threading.Event() for service in SERVICES}

    def publish(self, envelopes: Sequence[Envelope]) -> None:
        rows = [
            (service, event_text(envelope))
            for envelope in envelopes
            for service in ([envelope.target] if envelope.target else SERVICES)
            if not self._ignores(service, envelope.type)
        ]
        if not rows:
            return
        with self._database.transaction(synced=False) as connection:
            connection.executemany("INSERT INTO queue (service, envelope) VALUES (?, ?)", rows)
        for service, _ in rows:
            self.wake(service)

    def receive(self, service: ServiceName, wait_s: float = 0) -> Delivery | None:
        delivery = self.take(service, [], wanted=False)
        if delivery or not wait_s:
            return delivery
        self.wait(service, wait_s)
        return self.receive(service)

    def take(self, service: ServiceName, types: Sequence[str], *, wanted: bool) -> Delivery | None:
        """Lease the oldest event of one of these types, or if they are not `wanted`, of another."""
        oldest = f"SELECT position FROM queue WHERE {_READY} AND {_OF_TYPES} = ?"
        oldest += " ORDER BY position LIMIT 1"
        values = (service, time.time(), json.dumps(types), wanted)
        with self._database.reading() as connection:  # looking first spares an idle server writing
            if not connection.execute(oldest, values).fetchall():
                return None
        with self._database.transaction(synced=False) as connection:
            leased = connection.execute(
                "UPDATE queue SET visible_at_s = ?, attempts = attempts + 1"
                f" WHERE position = ({oldest}) RETURNING position, envelope, attempts",
                (time.time() + LEASE_S, *values),
            ).fetchall()
        for position, text, attempt in leased:
            return Delivery(Envelope.model_validate_json(text), str(position), attempt)
        return None

    def settle(self, service: ServiceName, delivery: Delivery) -> None:
        with self._database.transaction(synced=False) as connection:
            connection.execute("DELETE FROM queue WHERE position = ?", (int(delivery.receipt),))

    def retry(self, service: ServiceName, delivery: Delivery, delay_s: int) -> None:
        due_s = time.time() + delay_s if delivery.attempt < MAX_ATTEMPTS else 0
        statement = "UPDATE queue SET visible_at_s = ? WHERE position = ?"
        self._execute(statement, due_s, int(delivery.receipt))

    def dead_letters(self, service: ServiceName) -> list[Envelope]:
        with self._database.reading() as connection:
            query = f"SELECT envelope FROM queue WHERE {_DEAD} ORDER BY position"
            found = connection.execute(query, (service, time.time())).fetchall()
        return [Envelope.model_validate_json(text) for (text,) in found]

    def redrive(self, service: ServiceName) -> int:
        count = self._execute(f"UPDATE queue SET attempts = 0 WHERE {_DEAD}", service, time.time())
        self.wake(service)
        return count

    def request(self, service: ServiceName, envelope: Envelope) -> Outcome:
        return self._answer(service, envelope)

    def free_leases(self) -> None:
        self._execute("UPDATE queue SET visible_at_s = 0")

    def wait(self, service: ServiceName, wait_s: float | None = None) -> None:
        """Sleep until an event may have come."""
        self._arrived[service].wait(wait_s)
        self._arrived[service].clear()

    def wake(self, service: ServiceName) -> None:
        self._arrived[service].set()

    def wake_for_ready(self) -> None:
        """For events that woke nobody: a retry that came due, or another process's."""
        ready = f"SELECT DISTINCT service FROM queue WHERE {_DUE}"
        with self._database.reading() as connection:
            services = connection.execute(ready, (time.time(),)).fetchall()
        for (service,) in services:
            self.wake(service)

    def _execute(self, statement: str, *values: object) -> int:
        with self._database.transaction() as connection:
            return connection.execute(statement, values).rowcount
