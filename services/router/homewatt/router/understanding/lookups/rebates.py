"""Reading questions on rebates and tax credits."""

import re
from typing import Any, get_args

from homewatt.router.understanding.lookups.topics import MOST_CHARACTERS
from homewatt.router.understanding.lookups.vocabulary import cue, has_cue, patterns, unread
from homewatt.router.understanding.said import Said
from homewatt.shared.contracts.lookups import Lookup, Measure, Rebates
from homewatt.shared.domain.language import Words
from homewatt.shared.domain.language.things import read_things

# A thing that is not here is the measure of its own name, or none.
_MEASURE_OF = {"car": "ev", "ev_charger": "charger", "heating": "heat_pump", "hvac": "heat_pump"}
PROGRAM = r"\b(?i:25[cde]|30[cd])\b|\b(?:HEAR|HOMES)\b|\b(?i:hear|homes)(?= (?i:rebate|program))"
_HELP_WITH_BILLS = (
    r"\b(?:low[- ]income|seniors?|medical|hardship)\b.*\b(?:discount|rate|assistance)"
    r"|\b(?:discount|assistance)\b.*\b(?:low[- ]income|seniors?|bills?)\b"
    r"|\bpaying (?:my|our|the) \w* ?bill"
)
_POINTS_BACK = r"\b(?:it|that|them|those|one)\b"


def read_rebates(said: Said) -> Rebates | None:
    """None if nothing in it says that it is about an incentive."""
    words = Words(said.message)
    slots, left = _slots(said.message, words)
    hints = any(has_cue(name, words) for name in ("paying", "claiming", "federal"))
    if not (has_cue("incentive", words) or "programs" in slots or (hints and not left)):
        return None
    last = said.last.request if said.last else None
    if isinstance(last, Lookup) and "measures" not in slots and re.search(_POINTS_BACK, words.text):
        slots = _slots(last.subject, Words(last.subject))[0] | slots
    return Rebates(about=said.message[:MOST_CHARACTERS], **slots)


def patch_rebates(said: Said, last: Rebates) -> Rebates | None:
    """As in "and for solar?", "in Austin?" or "how do I apply?"."""
    words = Words(said.message)
    slots, left = _slots(said.message, words)
    names_purchase = not {"measures", "unlisted", "programs"}.isdisjoint(slots)
    leans = re.match(r"(?:and|what about|how about|for|in)\b", words.text)
    asks_terms = re.search(r"\b(?:qualif|eligib|deadline|expir|requirement|condition)", words.text)
    if left or not (slots or asks_terms) or (names_purchase and not leans):
        return None
    if names_purchase:
        slots = {"measures": [], "unlisted": "", "programs": []} | slots
    about = f"rebate {said.message}" if names_purchase else f"{said.message} {last.about}"
    fresh = {"about": about[:MOST_CHARACTERS], "show": "answer", "wants": "offers"}
    return last.model_copy(update=fresh | slots)


def _slots(message: str, words: Words) -> tuple[dict[str, Any], list[str]]:
    """What is said, and the words that fit no slot."""
    if re.search(_HELP_WITH_BILLS, words.text):
        return {"unlisted": "help with paying bills"}, []
    programs = [name.lower() for name in re.findall(PROGRAM, message)]
    words.drop(rf"\b(?:{'|'.join(programs)})\b" if programs else "(?!)")
    measures = [name for name, pattern in patterns("measure").items() if words.drop(pattern)]
    others = []
    for span in read_things(words, loosely=True):
        measure = _MEASURE_OF.get(span.value.name, span.value.name)
        if measure in get_args(Measure):
            measures.append(measure)
        else:
            others.append(words.text[span.start : span.end])
    in_austin, in_texas = words.drop(r"\baustin\b"), words.drop(r"\b(?:texas|tx)\b")
    wanted = [name for name in ("claiming", "rules") if words.drop(cue(name))]
    words.drop(f"{cue('incentive')}|{cue('federal')}")
    left = unread(words, "rebates", asking_only=True)
    if measures:  # the purchase is known, so only another, or a place, can be unlisted
        left = [
            word
            for word in left
            if re.search(rf"\b(?:for|in) (?:\w+ )?{re.escape(word)}", words.text)
        ]
    slots = {
        "programs": programs,
        "measures": list(dict.fromkeys(measures)),
        "unlisted": " ".join([*left, *others])[:MOST_CHARACTERS],
        "area": "austin" if in_austin else "texas" if in_texas else None,
        "federal": has_cue("federal", words) and not has_cue("not_only_federal", words),
        "wants": wanted[0] if wanted else None,
    }
    return {name: value for name, value in slots.items() if value}, left
