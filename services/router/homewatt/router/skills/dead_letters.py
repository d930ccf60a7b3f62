"""For an operator: events that kept failing."""

from pydantic import AwareDatetime, BaseModel

from homewatt.router.everyone import ask_each
from homewatt.shared.context import Context
from homewatt.shared.contracts.runtime import ListDeadLetters
from homewatt.shared.messages import SERVICES, ServiceName
from homewatt.shared.skills import Nothing, skill


class DeadLetter(BaseModel):
    service: ServiceName
    type: str
    home: str | None
    at: AwareDatetime
    correlation_id: str


class DeadLetterList(BaseModel):
    dead_letters: list[DeadLetter] = []
    unavailable: list[ServiceName] = []


@skill("read", "GET /v1/dead-letters", scope="all", human_only=True)
def list_dead_letters(ctx: Context, _: Nothing) -> DeadLetterList:
    """The events that services gave up on. A correlation id finds the cause in the log."""
    return _collect(ctx, retry=False)


@skill("write", "POST /v1/dead-letters/retry", scope="all", human_only=True)
def retry_dead_letters(ctx: Context, _: Nothing) -> DeadLetterList:
    """Queue every dead letter afresh, and list them."""
    return _collect(ctx, retry=True)


def _collect(ctx: Context, retry: bool) -> DeadLetterList:
    found = DeadLetterList()
    for service, reply in ask_each(ctx, ListDeadLetters(retry=retry), SERVICES).items():
        if reply is None:
            found.unavailable.append(service)
            continue
        found.dead_letters += [
            DeadLetter(
                service=service,
                type=event.type,
                home=event.home.name if event.home else None,
                at=event.now,
                correlation_id=event.correlation_id,
            )
            for event in reply.events
        ]
    return found
