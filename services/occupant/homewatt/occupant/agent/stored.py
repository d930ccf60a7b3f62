"""The records that an agent is kept as."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from homewatt.occupant.agent.logs import LogRecord
from homewatt.occupant.agent.memory import Entry
from homewatt.shared.stored import Stored

Provider = Literal["anthropic", "openai", "google", "gemini", "ollama", "behavioural", "mock"]


class Listing(Stored):
    agent_id: str
    stratum: str
    seed: int
    llm_provider: Provider
    llm_model: str | None
    created_at: datetime
    memory_count: int = 0
    action_count: int = 0
    home: str | None = Field(description="Of the token that made it; null for one of all homes.")
    home_id: str | None = Field(None, description="If that home existed then.")


class Logged(LogRecord, Stored):
    memories: list[Entry] = Field(description="Those that it added, as they were then.")


class SavedOccupant(Stored):
    occupant: dict[str, Any]
