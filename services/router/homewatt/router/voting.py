"""Self-consistency routing: several samples of a model vote on what a message asks for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass

from homewatt.shared import settings
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Exchange
from homewatt.shared.models import ModelFailed, Prompt, configured_models, json_object
from homewatt.shared.models.settings import ModelSettings

TIMEOUT_S = 6
HISTORY_CHARACTERS = 150


@dataclass(frozen=True)
class Vote:
    leaders: list[str]
    """One intent if it won, several if they tied, and none if no model gave a valid ballot."""
    tokens: int = 0


def vote(
    ctx: Context, message: str, history: Sequence[Exchange], choices: Mapping[str, str]
) -> Vote:
    """`choices` maps each intent to a few words that describe it. A vote never permits acting."""
    models = ctx.resource(configured_models)
    samples = settings.load(ModelSettings).routing_votes if models else 0
    if not samples:
        return Vote([])
    menu = "\n".join(f"{intent}: {meaning}" for intent, meaning in choices.items())
    earlier = "".join(f"Earlier: {said.message[:HISTORY_CHARACTERS]}\n" for said in history[-2:])
    prompt = Prompt(
        "Choose what this message to a home-energy assistant asks for. Reply with only "
        f'{{"intent": "..."}}, from:\n{menu}',
        [f"{earlier}Message: {message}"],
        max_tokens=400,
        temperature=0.7,
        timeout_s=TIMEOUT_S,
    )

    def ballot() -> tuple[object, int]:
        try:
            completion = models.complete(prompt)
        except ModelFailed:
            return None, 0
        return (json_object(completion.text) or {}).get("intent"), completion.tokens

    with ThreadPoolExecutor(samples) as pool:
        pending = [pool.submit(copy_context().run, ballot) for _ in range(samples)]
    ballots = [future.result() for future in pending]
    tally = Counter(
        intent for intent, _ in ballots if isinstance(intent, str) and intent in choices
    )
    leaders = [intent for intent in choices if tally[intent] == max(tally.values(), default=-1)]
    return Vote(leaders, sum(tokens for _, tokens in ballots))
