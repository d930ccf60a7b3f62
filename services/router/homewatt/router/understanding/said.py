"""What a reader is given, and what it makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from homewatt.router.understanding.intents import ROUTES, Route
from homewatt.shared.context import Context
from homewatt.shared.contracts.requests import AnyRequest


class Thread(BaseModel):
    """The last request that was taken up, which the next message may continue."""

    message: str
    intent: str
    topic: str = ""
    request: AnyRequest | None = None
    things: list[str] = Field([], description='The kinds or names that "it" would now mean.')
    may_propose: bool = False
    proposed: bool = False
    focus: dict[str, Any] = Field({}, description="What the service kept from its answer.")
    asks: bool = False
    awaits: str = Field("", description="What the question that was put to the user is after.")
    offer: str = ""
    choices: list[str] = []


@dataclass(frozen=True)
class Said:
    """The words of one request, the classifier's guess at its kind, and what came before."""

    ctx: Context
    message: str
    intent: str
    topic: str = ""
    last: Thread | None = None


@dataclass(frozen=True)
class Doubt:
    """A question back to the user, in place of running a request that was not wholly read."""

    question: str
    suggestions: list[str] = field(default_factory=list)
    awaits: str = ""
    unread: list[str] = field(default_factory=list)
    """Words that nothing accounted for. If there are any, a language model may try."""


@dataclass(frozen=True)
class Reading:
    """One request. With a `doubt` it is not run, but kept for the reply to complete."""

    message: str
    intent: str
    topic: str = ""
    follows: Literal["nothing", "answer", "question"] = "nothing"
    may_propose: bool = False
    choices: list[str] = field(default_factory=list)
    request: AnyRequest | None = None
    doubt: Doubt | None = None
    things: list[str] = field(default_factory=list)

    @property
    def route(self) -> Route:
        return ROUTES[self.intent]


@dataclass(frozen=True)
class Reader:
    """How one service's requests are read."""

    read: Callable[[Said], Reading]
    """A whole request, which inherits nothing but what a word such as "it" points to."""
    patch: Callable[[Said, Thread], Reading | None]
    """The last request as a fragment or a reply changes it; None if the message starts afresh."""
