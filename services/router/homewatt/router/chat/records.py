"""Conversations and turns as they are stored."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from homewatt.router.chat.older_threads import with_request
from homewatt.router.understanding.intents import Route
from homewatt.router.understanding.said import Chip, Thread
from homewatt.shared.contracts.questions import AnalysisRequest
from homewatt.shared.contracts.turns import Exchange, Need
from homewatt.shared.results import Chart, Citation, Fact
from homewatt.shared.stored import Stored

MOST_MESSAGE_CHARACTERS = 2000
ID_PATTERN = "[A-Za-z0-9_-]{1,64}"
CONVERSATIONS = "conversation/"


def _said(message: str) -> str:
    if not message.strip():
        raise ValueError("The message is empty. Ask something, such as: what was my last bill?")
    if len(message) > MOST_MESSAGE_CHARACTERS:
        raise ValueError(f"The message is over {MOST_MESSAGE_CHARACTERS:,} characters. Shorten it")
    return message.strip()


Message = Annotated[str, AfterValidator(_said)]
Question = Annotated[AnalysisRequest, Field(discriminator="kind")]
ConversationId = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]


class Reply(BaseModel):
    text: str = Field("", description="Markdown that leads with the answer.")
    route: Route = Field("general", description="With two requests, the first's.")
    intents: list[str] = Field([], description="What was understood, in the order asked.")
    facts: list[Fact] = Field([], description="The first is the figure that answers.")
    citations: list[Citation] = []
    proposal: dict[str, Any] | None = Field(None, description="The first of `proposals`.")
    proposals: list[dict[str, Any]] = Field([], description="As they stood at this turn.")
    chart: Chart | None = None
    suggestions: list[str] = Field([], description="Messages that the user might send next.")
    asks: bool = Field(False, description="The text is a question that the next message answers.")
    request: Question | None = Field(None, description="The first question on the readings.")
    understood: list[Chip] = Field([], description="The parts of `request`, in words.")
    needs: Need | None = Field(None, description="What the home lacks for an answer.")
    path: str = Field("local", description="`local`, or the provider and model that worded it.")
    skills: list[str] = []
    tokens: int = 0
    status: Literal["pending", "answered", "failed"] = "pending"


class Turn(Reply, Stored):
    FORMAT = 2

    turn: str
    conversation: str
    message: str
    asked_at: datetime
    deadline: datetime
    idempotency_key: str | None = None

    @property
    def key(self) -> str:
        return turns_of(self.conversation) + self.turn

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 adds `request`, `understood` and `needs`


class TurnPointer(Stored):
    key: str


class ConversationSummary(BaseModel):
    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    turn_count: int = 0


class Conversation(ConversationSummary, Stored):
    FORMAT = 2

    thread: Thread | None = None
    recent: list[Exchange] = []
    explained: list[str] = Field([], description="Jargon that has been explained already.")
    noted: list[str] = Field([], description="The latest caveats, which are not given again.")

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body | {"thread": with_request(body["thread"]) if body.get("thread") else None}


def turns_of(conversation: str) -> str:
    return f"turn/{conversation}/"


def pointer_key(idempotency_key: str) -> str:
    return f"idempotency/{idempotency_key}"
