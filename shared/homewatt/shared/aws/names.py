"""What a deployment's resources are called. The template and the adapters both ask here."""

from dataclasses import dataclass
from typing import Literal

from homewatt.shared.messages import ServiceName

QueueKind = Literal["events", "requests", "dead"]

# The `source` of an entry on the bus, by which rules tell events from requests.
EVENT_SOURCE, REQUEST_SOURCE = "homewatt.event", "homewatt.request"
EVERYONE = "all"


@dataclass(frozen=True)
class Names:
    stack: str

    @property
    def bus(self) -> str:
        return self.stack

    @property
    def replies_table(self) -> str:
        return f"{self.stack}-replies"

    def table(self, service: ServiceName) -> str:
        return f"{self.stack}-{service}"

    def state_machine(self, service: ServiceName) -> str:
        return f"{self.stack}-{service}"

    def queue(self, service: ServiceName, kind: QueueKind) -> str:
        return f"{self.stack}-{service}-{kind}"
