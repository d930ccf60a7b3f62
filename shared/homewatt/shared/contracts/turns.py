"""One request within a chat turn, from the router to a specialist."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from homewatt.shared.contracts.query import Scope
from homewatt.shared.contracts.requests import AnyRequest
from homewatt.shared.messages import Request
from homewatt.shared.results import Chart, Citation, Fact

Need = Literal["readings", "tariff", "plans", "weather", "devices", "autopilot"]

Intent = Literal[
    "usage_total", "top_appliances", "appliance_usage", "compare_periods", "weekday_weekend",
    "peak_hours", "trend", "always_on", "anomaly", "bill", "bill_explain", "tariff_explain",
    "tariff_compare", "solar", "what_if", "savings_advice", "data_status", "concept", "rebate",
    "weather", "device_list", "device_status", "device_set", "device_schedule", "plan", "vacation",
    "demand_response", "greeting", "help", "out_of_scope",
]  # fmt: skip


class Exchange(BaseModel):
    message: str
    reply: str


class Answer(BaseModel):
    text: str = Field(description="Markdown that leads with the answer.")
    notes: list[str] = Field([], description="Caveats, each given once in a conversation.")
    verbatim: bool = Field(False, description="It quotes or declines, so no model may reword it.")
    facts: list[Fact] = []
    citations: list[Citation] = []
    chart: Chart | None = None
    proposal: dict[str, Any] | None = Field(None, description="As control's routes show it.")
    suggestions: list[str] = Field([], description="Messages that the user might send next.")
    asks: bool = Field(False, description="The text is a question that the next message answers.")
    awaits: str = Field("", description="With `asks`: the part of the request that is wanted.")
    request: AnyRequest | None = Field(
        None, description="The request as it now stands, if the service filled some of it in."
    )
    offer: str = Field("", description="The follow-up that a bare yes would stand for.")
    needs: Need | None = Field(None, description="What the home lacks; each surface offers it.")
    picked: Scope | None = Field(None, description="The day, month or circuit that answers.")
    skills: list[str] = Field([], description="The skills that ran, in order.")
    path: str = Field("local", description="`local`, or the provider and model that worded it.")
    tokens: int = 0


class AnswerQuestion(Request[Answer]):
    """Sent to analysis, knowledge or control: `ctx.ask(question, service=...)`."""

    request: AnyRequest | None = None
    message: str = Field(description="The user's words, for a language model only.")
    intent: Intent
    topic: str = Field("", description="A finer reading, such as `battery` within `what_if`.")
    follows: Literal["nothing", "answer", "question"] = Field(
        "nothing",
        description="Whether the message leans on the last answer ('and in June?', 'why?') or "
        "replies to the specialist's own question.",
    )
    may_propose: bool = Field(False, description="False for a question, what-if or negation.")
    history: list[Exchange] = Field([], description="The last few exchanges, oldest first.")
    turn: str = Field("", description="The turn's idempotency key.")
