"""Providers tried in order, with a breaker that skips one that is down."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast, get_args

from homewatt.shared import settings
from homewatt.shared.errors import Invalid
from homewatt.shared.models.port import Completion, LanguageModel, ModelFailed, Prompt
from homewatt.shared.models.settings import Endpoint, ModelSettings, Provider, queues

OUTAGES_TO_TRIP = 2
REST_S = 60

log = logging.getLogger(__name__)


class Fallback:
    """Empty, and so false, when no provider is configured."""

    def __init__(
        self, models: Sequence[LanguageModel], clock_s: Callable[[], float] = time.monotonic
    ) -> None:
        self.models, self._clock_s = list(models), clock_s
        self._outages = {model.name: 0 for model in models}
        self._resting_until_s = {model.name: float("-inf") for model in models}

    def __bool__(self) -> bool:
        return bool(self.models)

    @property
    def name(self) -> str:
        return ", ".join(model.name for model in self.models)

    @property
    def one_at_a_time(self) -> bool:
        """Whether calls made together would only wait in line, at the provider that is next."""
        return any(queues(model.name) for model in self._awake()[:1])

    def _awake(self) -> list[LanguageModel]:
        return [m for m in self.models if self._clock_s() >= self._resting_until_s[m.name]]

    def complete(self, prompt: Prompt) -> Completion:
        """The prompt's timeout, if it has one, is for all the providers together."""
        failure = ModelFailed("No language model is answering. Try again in a minute.")
        began_s = self._clock_s()
        for model in self._awake():
            left_s = prompt.timeout_s and prompt.timeout_s - (self._clock_s() - began_s)
            if left_s is not None and left_s <= 0:
                break
            try:
                completion = model.complete(replace(prompt, timeout_s=left_s))
            except ModelFailed as error:
                log.warning("%s", error.detail)
                failure = error
                self._outages[model.name] += error.outage
                if self._outages[model.name] >= OUTAGES_TO_TRIP:
                    self._resting_until_s[model.name] = self._clock_s() + REST_S
            else:
                self._outages[model.name] = 0
                return completion
        raise failure


def configured_models(_: object = None) -> Fallback:
    """The providers that have a key, in the configured order: `ctx.resource(configured_models)`."""
    configured = settings.load(ModelSettings)
    models = []
    for provider in configured.providers:
        if provider == "local":
            break
        if endpoint := configured.endpoint(provider):
            models.append(_adapter(endpoint))
    return Fallback(models)


def model_for(name: str) -> LanguageModel | None:
    """One model, as `provider` or `provider:model`; None if that provider is not configured."""
    provider, _, model = name.partition(":")
    provider = "gemini" if provider == "google" else provider
    if provider not in get_args(Provider):
        known = ", ".join(get_args(Provider))
        raise Invalid(f"{provider[:40]!r} is not a model provider. Choose from {known}.")
    endpoint = settings.load(ModelSettings).endpoint(cast(Provider, provider), model or None)
    return _adapter(endpoint) if endpoint else None


def _adapter(endpoint: Endpoint) -> LanguageModel:
    # Each SDK takes most of a second to import.
    if endpoint.provider == "anthropic":
        from homewatt.shared.models.anthropic_messages import AnthropicMessages

        return AnthropicMessages(endpoint)
    from homewatt.shared.models.openai_sdk import ChatCompletions, Gemini, OpenAiResponses

    if endpoint.provider == "openai":
        return OpenAiResponses(endpoint)
    return Gemini(endpoint) if endpoint.provider == "gemini" else ChatCompletions(endpoint)
