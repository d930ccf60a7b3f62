"""One call to a provider: its timeout, its retry, and its failures in our words."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from homewatt.shared.models.port import Completion, ModelFailed, Prompt
from homewatt.shared.models.schemas import in_words
from homewatt.shared.models.settings import Endpoint, queues

ATTEMPTS = 3
LONGEST_PAUSE_S = 3.0
THINKING_TOKENS = 2000
"""Added to a reply's cap, which thinking counts against even at low effort."""

_ABOUT_EFFORT = re.compile(r"effort|reasoning|think", re.IGNORECASE)
_ABOUT_SCHEMA = re.compile(r"schema|grammar", re.IGNORECASE)


class Caller:
    """Asks for low effort and an enforced schema, and does without whichever the model refuses.

    Which models take which is learned from their refusals, since a table of ids would go stale.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        send: Callable[[Prompt, bool, float], Completion],
        sdk_error: type[Exception],
    ) -> None:
        self._endpoint, self._send, self._sdk_error = endpoint, send, sdk_error
        self._takes_effort = True
        self._refused_schemas: list[dict[str, Any]] = []

    def call(self, prompt: Prompt) -> Completion:
        """The SDKs' own retries are off, because they know nothing of a turn's deadline."""
        endpoint = self._endpoint
        allowed_s = min(endpoint.timeout_s, prompt.timeout_s or endpoint.timeout_s)
        give_up_s = time.monotonic() + allowed_s
        low_effort, attempt = self._takes_effort, 1
        sent = _unenforced(prompt) if prompt.schema in self._refused_schemas else prompt
        while True:
            try:
                completion = self._send(sent, low_effort, max(0.05, give_up_s - time.monotonic()))
                break
            except self._sdk_error as error:
                status = getattr(error, "status_code", None)
                refused = status in (400, 422)
                if refused and low_effort and _ABOUT_EFFORT.search(str(error)):
                    low_effort = False
                elif sent.schema and (refused or _ABOUT_SCHEMA.search(str(error))):
                    sent = _unenforced(prompt)
                else:
                    pause_s = _retry_after_s(getattr(error, "response", None)) or 0.1 * 2**attempt
                    waits = pause_s <= LONGEST_PAUSE_S and time.monotonic() + pause_s < give_up_s
                    if not (_passing(status) and waits and attempt < ATTEMPTS):
                        hurried = allowed_s < endpoint.timeout_s and time.monotonic() >= give_up_s
                        raise _failure(endpoint, status, hurried) from None
                    time.sleep(pause_s)
                    attempt += 1
            except (AttributeError, IndexError, KeyError, TypeError, ValueError):
                raise _unreadable(endpoint) from None
        # Only now is it known that what was left out is what had been refused.
        self._takes_effort &= low_effort
        if prompt.schema and not sent.schema and prompt.schema not in self._refused_schemas:
            self._refused_schemas.append(prompt.schema)
        return _as_json(endpoint, completion) if prompt.schema else completion


def _unenforced(prompt: Prompt) -> Prompt:
    if not prompt.schema:
        return prompt
    return replace(prompt, system=in_words(prompt.system, prompt.schema), schema=None)


def _as_json(endpoint: Endpoint, completion: Completion) -> Completion:
    """Where the schema was not enforced, there may be prose or a code fence around the JSON."""
    if completion.calls:
        return completion
    try:
        # From the first brace only: an inner part of broken JSON could pass for the whole.
        found, _ = json.JSONDecoder().raw_decode(completion.text, completion.text.index("{"))
    except (ValueError, RecursionError):
        raise _unreadable(endpoint) from None
    return replace(completion, text=json.dumps(found, ensure_ascii=False))


def _passing(status: int | None) -> bool:
    return status is None or status in (408, 409, 429) or status >= 500


def _failure(endpoint: Endpoint, status: int | None, hurried: bool) -> ModelFailed:
    if hurried and queues(endpoint.name):  # busy or slow, it may well answer a more patient call
        return ModelFailed(f"{endpoint.name} did not answer in the time that was left.")
    # The provider's own text is left out: it can quote the key.
    cause = f"answered {status}" if status else "did not answer"
    return ModelFailed(
        f"{endpoint.name} {cause}. Check its key, model id and address.",
        outage=_passing(status) or status in (401, 403, 404),
    )


def _unreadable(endpoint: Endpoint) -> ModelFailed:
    return ModelFailed(f"{endpoint.name} sent a reply that could not be read.")


def unfinished(endpoint: Endpoint, reason: object) -> ModelFailed:
    return ModelFailed(f"{endpoint.name} did not finish its reply ({str(reason)[:40]}).")


def _retry_after_s(response: Any) -> float | None:
    try:
        return max(0.01, float(response.headers["retry-after"]))
    except (AttributeError, KeyError, ValueError):
        return None
