"""What hands out a job's items, a bounded number at a time, and says when all have had a turn.

It does so with two events for the job's own service: `ItemDue`, and last `RoundEnded`.
"""

from typing import Protocol

from homewatt.shared.context import Context
from homewatt.shared.messages import Event

MAX_ROUND_ITEMS = 1_000  # with every retry, this fits one Step Functions execution's history
MAX_CONCURRENCY = 40  # an inline Map runs no more at once
ITEM_ATTEMPTS = 3


class RoundEvent(Event):
    """A round is one pass over some of a job's items. Events of an earlier round are ignored."""

    job: str
    round: str


class RoundDue(RoundEvent):
    indexes: list[int]
    concurrency: int


class ItemDue(RoundEvent):
    index: int
    token: str = ""


class RoundEnded(RoundEvent):
    pass


class Workflow(Protocol):
    """Every call is safe to repeat."""

    def start(self, ctx: Context, due: RoundDue) -> None: ...

    def report(self, ctx: Context, item: ItemDue, *, try_again: bool) -> None:
        """An item's turn is over. One that asks is handed out again, up to ITEM_ATTEMPTS times."""

    def stop(self, ctx: Context, stopped: RoundEvent) -> None:
        """Hand out no more of this round."""
