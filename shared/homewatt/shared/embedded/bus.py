"""The Bus port for one process: requests in memory, events in leased SQLite queues."""

import threading
import time
from collections.abc import Callable, Sequence

from homewatt.shared.embedded.database import Database
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.ports.bus import MAX_ATTEMPTS, Delivery, Envelope, Outcome, event_text

LEASE_S = 900  # Lambda's longest run; a server frees its predecessor's leases when it starts

_READY = f"service = ? AND visible_at_s <= ? AND attempts < {MAX_ATTEMPTS}"
_DEAD = f"service = ? AND visible_at_s <= ? AND attempts >= {MAX_ATTEMPTS}"


class SqliteBus:
    """Every service gets every broadcast event, so that publishing needs none of them loaded."""

    def __init__(
        self, database: Database, answer: Callable[[ServiceName, Envelope], Outcome]
    ) -> None:
        self._database, self._answer = database, answer
        self._arrived = {service: threading.Event() for service in SERVICES}

    def publish(self, envelopes: Sequence[Envelope]) -> None:
        rows = [
            (service, event_text(envelope))
            for envelope in envelopes
            for service in ([envelope.target] if envelope.target else SERVICES)
        ]
        with self._database.transaction() as connection:
            connection.executemany("INSERT INTO queue (service, envelope) VALUES (?, ?)", rows)
        for service, _ in rows:
            self.wake(service)

    def receive(self, service: ServiceName, wait_s: float = 0) -> Delivery | None:
        if not self._has_ready(service):  # looking first spares an idle server any writing
            if not wait_s:
                return None
            self.wait(service, wait_s)
            return self.receive(service)
        with self._database.transaction() as connection:
            leased = connection.execute(
                "UPDATE queue SET visible_at_s = ?, attempts = attempts + 1 WHERE position ="
                f" (SELECT min(position) FROM queue WHERE {_READY})"
                " RETURNING position, envelope, attempts",
                (time.time() + LEASE_S, service, time.time()),
            ).fetchall()
        for position, text, attempt in leased:
            return Delivery(Envelope.model_validate_json(text), str(position), attempt)
        return None

    def settle(self, service: ServiceName, delivery: Delivery) -> None:
        self._execute("DELETE FROM queue WHERE position = ?", int(delivery.receipt))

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

    def wait(self, service: ServiceName, wait_s: float) -> None:
        """Sleep until an event may have come."""
        self._arrived[service].wait(wait_s)
        self._arrived[service].clear()

    def wake(self, service: ServiceName) -> None:
        self._arrived[service].set()

    def _has_ready(self, service: ServiceName) -> bool:
        with self._database.reading() as connection:
            query = f"SELECT 1 FROM queue WHERE {_READY} LIMIT 1"
            return bool(connection.execute(query, (service, time.time())).fetchall())

    def _execute(self, statement: str, *values: object) -> int:
        with self._database.transaction() as connection:
            return connection.execute(statement, values).rowcount
