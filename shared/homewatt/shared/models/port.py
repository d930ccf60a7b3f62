"""A prompt and a completion, in no provider's dialect."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from homewatt.shared.errors import Unavailable


class ModelFailed(Unavailable):
    """No usable completion. `outage` says that the provider is at fault, not this one prompt."""

    default_code = "MODEL_FAILED"

    def __init__(self, detail: str, *, outage: bool = False) -> None:
        super().__init__(detail)
        self.outage = outage


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is the model's own text, which may not be JSON."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    content: str
    is_error: bool = False


@dataclass(frozen=True)
class Completion:
    """A model's turn. `native` is sent back as it came, for thinking blocks and signatures."""

    text: str
    calls: Sequence[ToolCall] = ()
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    native: Any = field(default=None, repr=False)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Prompt:
    """In `turns`, a plain string is the user's. Providers that have no temperature ignore it.

    `max_tokens` is for the reply; room for thinking is added to it. With the `schema` of an object,
    the reply's text is JSON. No provider enforces every keyword, so validate it.
    """

    system: str
    turns: Sequence[str | Completion | ToolResult]
    tools: Sequence[Tool] = ()
    max_tokens: int = 1500
    temperature: float | None = None
    timeout_s: float | None = None
    schema: dict[str, Any] | None = None


class LanguageModel(Protocol):
    @property
    def name(self) -> str:
        """`provider:model`."""

    def complete(self, prompt: Prompt) -> Completion:
        """Raises ModelFailed, also for a reply that was cut short or refused."""


def json_object(text: str) -> dict[str, Any] | None:
    """The first JSON object in a model's text, which often has prose or a code fence around it."""
    starts = [index for index, character in enumerate(text) if character == "{"]
    for start in starts[:20]:
        try:
            found: dict[str, Any] = json.JSONDecoder().raw_decode(text, start)[0]
        except (ValueError, RecursionError):
            continue
        return found
    return None
