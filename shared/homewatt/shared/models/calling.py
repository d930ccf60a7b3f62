"""One call to a provider: its timeout, its retry, and its failures in our words."""

import time
from collections.abc import Callable
from typing import Any

from homewatt.shared.models.port import Completion, ModelFailed, Prompt
from homewatt.shared.models.settings import Endpoint

ATTEMPTS = 3
LONGEST_PAUSE_S = 3.0


def call(
    endpoint: Endpoint,
    prompt: Prompt,
    send: Callable[[float], Completion],
    sdk_error: type[Exception],
) -> Completion:
    """The SDKs' own retries are off, because they know nothing of a turn's deadline."""
    give_up_s = time.monotonic() + min(endpoint.timeout_s, prompt.timeout_s or endpoint.timeout_s)
    attempt = 1
    while True:
        try:
            return send(max(0.05, give_up_s - time.monotonic()))
        except sdk_error as error:
            status = getattr(error, "status_code", None)
            passing = status is None or status in (408, 409, 429) or status >= 500
            pause_s = _retry_after_s(getattr(error, "response", None)) or 0.1 * 2**attempt
            waits = pause_s <= LONGEST_PAUSE_S and time.monotonic() + pause_s < give_up_s
            if not (passing and waits and attempt < ATTEMPTS):
                # The provider's own text is left out: it can quote the key.
                cause = f"answered {status}" if status else "did not answer"
                raise ModelFailed(
                    f"{endpoint.name} {cause}. Check its key, model id and address.",
                    outage=passing or status in (401, 403, 404),
                ) from None
            time.sleep(pause_s)
            attempt += 1
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            raise ModelFailed(f"{endpoint.name} sent a reply that could not be read.") from None


def unfinished(endpoint: Endpoint, reason: object) -> ModelFailed:
    return ModelFailed(f"{endpoint.name} did not finish its reply ({str(reason)[:40]}).")


def _retry_after_s(response: Any) -> float | None:
    try:
        return max(0.01, float(response.headers["retry-after"]))
    except (AttributeError, KeyError, ValueError):
        return None
