"""Which providers to use, in which order, and with which models."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

from homewatt.shared.settings import Settings, split_commas

Provider = Literal["openai", "anthropic", "gemini", "ollama"]


def queues(model_name: str) -> bool:
    """Ollama serves one request at a time unless told otherwise."""
    return model_name.startswith("ollama:")


def _key(*names: str) -> Any:
    return Field(None, validation_alias=AliasChoices(f"HOMEWATT_{names[0]}", *names))


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    url: str
    key: SecretStr
    timeout_s: float

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"


class ModelSettings(Settings):
    providers: Annotated[
        list[Provider | Literal["local"]], NoDecode, BeforeValidator(split_commas)
    ] = [
        "openai",
        "anthropic",
        "gemini",
        "ollama",
    ]
    openai_api_key: SecretStr | None = _key("OPENAI_API_KEY")
    openai_model: str = "gpt-6-luna"
    openai_url: str = "https://api.openai.com/v1"
    anthropic_api_key: SecretStr | None = _key("ANTHROPIC_API_KEY")
    anthropic_model: str = "claude-haiku-5-5"
    anthropic_url: str = "https://api.anthropic.com"
    gemini_api_key: SecretStr | None = _key("GEMINI_API_KEY", "GOOGLE_API_KEY")
    gemini_model: str = "gemini-3.6-flash"
    gemini_url: str = "https://generativelanguage.googleapis.com/v1beta/openai/"
    ollama_api_key: SecretStr = SecretStr("unused")
    ollama_model: str = "llama3.2"
    ollama_url: str | None = None
    model_timeout_s: float = Field(15, gt=0)
    model_steps: int = Field(5, ge=1, le=20)
    model_tokens: int = Field(20_000, ge=1000)
    routing_votes: int = Field(4, ge=0, le=9)

    def endpoint(self, provider: Provider, model: str | None = None) -> Endpoint | None:
        """None if the provider has no key, or in Ollama's case no address."""
        key, url = getattr(self, f"{provider}_api_key"), getattr(self, f"{provider}_url")
        if not (key and url):
            return None
        model = model or getattr(self, f"{provider}_model")
        return Endpoint(provider, model, url, key, self.model_timeout_s)
