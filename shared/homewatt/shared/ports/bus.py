"""How messages travel. An event may arrive twice, late or out of order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import AwareDatetime, BaseModel

from homewatt.shared.errors import TooLarge
from homewatt.shared.home import Caller, Home
from homewatt.shared.messages import ServiceName

# Well under EventBridge's 1 MB, so that an event also fits in an outbox row.
MAX_EVENT_BYTES = 256_000
MAX_ATTEMPTS = 5


class Envelope(BaseModel):
    id: str
    type: str
    version: int = 1
    body: str
    source: ServiceName
    target: ServiceName | None = None
    correlation_id: str
    home: Home | None = None
    now: AwareDatetime
    caller: Caller | None = None
    deadline: AwareDatetime | None = None
    waiting: list[ServiceName] = []


class Outcome(BaseModel):
    """A request's reply, or with another status its refusal."""

    status: int = 200
    body: str


@dataclass(frozen=True)
class Delivery:
    envelope: Envelope
    receipt: str
    attempt: int


class Bus(Protocol):
    def publish(self, envelopes: Sequence[Envelope]) -> None:
        """Queue each event for its target, or for every listening service if it has none."""

    def receive(self, service: ServiceName, wait_s: float = 0) -> Delivery | None:
        """Lease an event. It comes back if it is not settled."""

    def settle(self, service: ServiceName, delivery: Delivery) -> None: ...

    def retry(self, service: ServiceName, delivery: Delivery, delay_s: int) -> None:
        """Give an event back. After MAX_ATTEMPTS it is a dead letter."""

    def dead_letters(self, service: ServiceName) -> list[Envelope]: ...

    def redrive(self, service: ServiceName) -> int:
        """Queue a service's dead letters afresh, and say how many there were."""

    def request(self, service: ServiceName, envelope: Envelope) -> Outcome:
        """Wait for the reply until the envelope's deadline. Requests have no size limit."""


def event_text(envelope: Envelope) -> str:
    text = envelope.model_dump_json()
    if len(text.encode()) > MAX_EVENT_BYTES:
        raise TooLarge(f"{envelope.type} is over {MAX_EVENT_BYTES:,} bytes. Send less at once.")
    return text
