"""Self-consistency routing: several samples of a model vote on what a message asks for."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace

from homewatt.shared import settings
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Exchange
from homewatt.shared.models import (
    LanguageModel,
    ModelFailed,
    Prompt,
    configured_models,
    json_object,
)
from homewatt.shared.models.settings import ModelSettings

TIMEOUT_S = 6
HISTORY_CHARACTERS = 150


@dataclass(frozen=True)
class Vote:
    leaders: list[str]
    """One intent if it won, several if they tied, and none if no model gave a valid ballot."""
    tokens: int = 0


@dataclass(frozen=True)
class _Ballot:
    intent: str | None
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
        schema={
            "type": "object",
            "properties": {"intent": {"type": "string", "enum": list(choices)}},
            "required": ["intent"],
        },
    )
    poll = _in_turn if models.one_at_a_time else _together
    ballots = poll(models, prompt, choices, samples)
    tally = _tally(ballots)
    leaders = [intent for intent in choices if tally[intent] == max(tally.values(), default=-1)]
    return Vote(leaders, sum(ballot.tokens for ballot in ballots))


def _together(
    model: LanguageModel, prompt: Prompt, choices: Mapping[str, str], samples: int
) -> list[_Ballot]:
    with ThreadPoolExecutor(samples) as pool:
        pending = [
            pool.submit(copy_context().run, _ballot, model, prompt, choices) for _ in range(samples)
        ]
    return [future.result() for future in pending]


def _in_turn(
    model: LanguageModel, prompt: Prompt, choices: Mapping[str, str], samples: int
) -> list[_Ballot]:
    """As many as there is time for, and no more than it takes to settle the vote."""
    ballots: list[_Ballot] = []
    give_up_s, took_s = time.monotonic() + TIMEOUT_S, 0.0
    while len(ballots) < samples and not _settled(ballots, samples):
        began_s = time.monotonic()
        if began_s + took_s >= give_up_s:
            break
        ballots.append(_ballot(model, replace(prompt, timeout_s=give_up_s - began_s), choices))
        took_s = time.monotonic() - began_s
    return ballots


def _ballot(model: LanguageModel, prompt: Prompt, choices: Mapping[str, str]) -> _Ballot:
    try:
        completion = model.complete(prompt)
    except ModelFailed:
        return _Ballot(None)
    intent = (json_object(completion.text) or {}).get("intent")
    valid = isinstance(intent, str) and intent in choices
    return _Ballot(intent if valid else None, completion.tokens)


def _tally(ballots: Sequence[_Ballot]) -> Counter[str]:
    return Counter(ballot.intent for ballot in ballots if ballot.intent)


def _settled(ballots: Sequence[_Ballot], samples: int) -> bool:
    first, second, *_ = [*sorted(_tally(ballots).values(), reverse=True), 0, 0]
    return first - second > samples - len(ballots)
