"""What the classifier sees of a message: dates, amounts and appliances masked, and its terms."""

import re
import tomllib
from copy import copy
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

from homewatt.router.understanding.lookups.vocabulary import FILE_NAME, patterns
from homewatt.router.understanding.mood import is_imperative, is_question
from homewatt.shared.domain.language import (
    Calendar,
    Span,
    Words,
    compares,
    read_day_types,
    read_durations,
    read_periods,
    read_quantities,
    read_times,
    read_windows,
)
from homewatt.shared.domain.language.things import read_things

_DOCUMENT = patterns("document")
# They keep their names, which tell a what-if or a rebate from a question on an appliance.
_NO_APPLIANCES = ("solar", "battery", "geothermal")
_OWN = frozenset({"my", "our", "i", "we", "me", "us"})
_SENT = (
    r"\b(?:in|from|does|summari[sz]e|according to) (?:the|my) (?:upload(?:ed)?\b(?! data| readings)"
    r"|file i (?:uploaded|sent|gave))|\b(?:list|sheet) i (?:sent|gave)"
)
_STAND_INS = {
    "<hours>": "in the evening",
    "<time>": "at night",
    "<days>": "weekends",
    "<period>": "last month",
    "<duration>": "a while",
    "<number>": "20",
    "<money>": "$",
    "<appliance>": "appliance",
}
# Only which words name days matters here, not which days they name.
_ANY_CALENDAR = Calendar(date(2030, 6, 12))


class Masked(NamedTuple):
    text: str
    """With its spelling mended."""
    tokens: tuple[str, ...]
    """Its words, with each date, time, amount and appliance as a kind, such as `<period>`."""


@lru_cache(maxsize=256)
def masked(message: str) -> Masked:
    words = Words(message)
    kinds: dict[str, list[Span[Any]]] = {
        "<hours>": read_windows(words, open_ended=False),
        "<time>": read_times(words),
        "<days>": read_day_types(words),
        "<period>": read_periods(words, _ANY_CALENDAR, compares(words)),
        "<duration>": read_durations(words),
        "<number>": (numbers := read_quantities(words)),
        "<appliance>": _appliances(words),
    }
    kinds["<money>"] = [span for span in numbers if span.value.unit == "money"]
    placed = [(span.start, kind) for kind, spans in kinds.items() for span in spans]
    placed += [(word.start(), word[0]) for word in re.finditer(r"[\w']+", words.rest)]
    return Masked(words.text, tuple(token for _, token in sorted(placed)))


def _appliances(words: Words) -> list[Span[Any]]:
    found = [span for span in read_things(copy(words)) if span.value.name not in _NO_APPLIANCES]
    for span in found:
        words.consume(span.start, span.end)
    return found


def gist(message: str) -> str:
    """What is embedded: "the dryer in May" and "the oven last week" ask the same thing."""
    return " ".join(_STAND_INS.get(token, token) for token in masked(message).tokens)


def names_document(text: str) -> bool:
    kind = rf"(?!{_DOCUMENT['also_readings']}){_DOCUMENT['kind']}"
    named = rf"(?:^|\b(?:my|our|the|that|this) (?:\w+ ){{0,3}}){kind}(?! bill)"
    return re.search(f"{named}|{_SENT}|{FILE_NAME}", text) is not None


def is_about_own_home(message: str) -> bool:
    return not {"my", "our", "we", "<period>", "<appliance>"}.isdisjoint(masked(message).tokens)


@cache
def _signs() -> list[re.Pattern[str]]:
    table = tomllib.loads((files(__package__) / "signs.toml").read_text(encoding="utf-8"))
    return [re.compile(rf"(?<!\w)(?:{'|'.join(words.splitlines())})") for words in table.values()]


def signs(message: str) -> list[bool]:
    """Which families of words it holds, and which kinds of particular."""
    text, tokens = masked(message)
    kinds = [kind in tokens for kind in ("<appliance>", "<money>", "<period>")]
    return [*(bool(sign.search(text)) for sign in _signs()), *kinds, not _OWN.isdisjoint(tokens)]


def terms(message: str) -> dict[str, float]:
    """Words, pairs of words, and pieces of words, which survive a slip of the finger."""
    text, tokens = masked(message)
    said = re.findall(r"[a-z']+", text)
    pieces = (f" {word} "[at : at + 4] for word in said for at in range(len(word) - 1))
    found = {f"~{piece}": 0.45 for piece in pieces}
    found |= {f"{one} {two}": 0.7 for one, two in pairwise(("^", *tokens, "$"))}
    found |= dict.fromkeys((*said, *tokens), 1.0)
    marks = {
        "<question>": is_question(text),
        "<imperative>": is_imperative(text),
        "<two periods>": tokens.count("<period>") > 1,
        "<two kinds of day>": tokens.count("<days>") > 1,
        "<document>": names_document(text),
        "<two appliances>": tokens.count("<appliance>") > 1,
        "<own>": not _OWN.isdisjoint(said),
    }
    return found | {mark: 2.0 for mark, present in marks.items() if present}
