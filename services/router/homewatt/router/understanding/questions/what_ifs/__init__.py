"""Reading what-ifs: changes of habit, and questions about buying equipment."""

import re
from dataclasses import replace

from homewatt.router.understanding import mood
from homewatt.router.understanding.classifier import Classifier
from homewatt.router.understanding.follow_ups import asks_why
from homewatt.router.understanding.intents import Guess
from homewatt.router.understanding.questions.what_ifs import requests
from homewatt.router.understanding.questions.what_ifs.chips import purchase_chips
from homewatt.router.understanding.questions.what_ifs.export_terms import is_of_export_terms
from homewatt.router.understanding.questions.what_ifs.guesses import is_involved, rests_on_a_guess
from homewatt.router.understanding.questions.what_ifs.kinds import continued_kind, kind_of
from homewatt.router.understanding.questions.what_ifs.ownership import has_a_price
from homewatt.router.understanding.questions.what_ifs.slots import NAMES, Unclear, item_of
from homewatt.router.understanding.questions.what_ifs.tagging import Tagged, tagged
from homewatt.router.understanding.said import Doubt, Reading, Said, Thread
from homewatt.router.understanding.splitting import split
from homewatt.shared.contracts.questions import Analyse
from homewatt.shared.contracts.what_ifs import WhatIf
from homewatt.shared.domain.language import Calendar, Period, Words

__all__ = ["claim", "purchase_chips", "read", "supposes"]

_SURE = 0.8
_UNCHECKED = "check:"
"""Opens `awaits` while the user has yet to agree to the reading."""
_WHAT_IS_WRONG = Doubt(
    "Tell me what to change, or ask again in one short sentence, with each price beside its item.",
    awaits=_UNCHECKED,
)
_UNPRICED = Doubt(
    "I can't price that change from your readings. I can price moving an appliance to another "
    "hour, another thermostat setting, using a percentage less, a load whose watts you give, "
    "solar panels, a battery, an electric car or a heat pump.",
    ["Which upgrades would pay back?", "What if I used 10% less?", "Would a battery pay off?"],
)


def claim(said: Said, classifier: Classifier) -> Reading | None:
    """A what-if, or a follow-up to one. The classifier can overrule loose wording."""
    last = said.last
    earlier = last.request if last and isinstance(last.request, WhatIf) else None
    text, awaits = Words(said.message).text, last.awaits if last and earlier else ""
    message = said.message
    if last and earlier and awaits == _UNCHECKED:
        reply = tagged(message)
        if asks_why(text):  # which would otherwise be given the figure
            return _checked(said, earlier)
        if not reply.tags and (reply.cue("agrees") or reply.cue("disagrees")):
            return _reading(last.message, earlier, None if reply.cue("agrees") else _WHAT_IS_WRONG)
    is_unchecked, awaits = awaits.startswith(_UNCHECKED), awaits.removeprefix(_UNCHECKED)
    if last and is_unchecked:
        said = replace(said, last=last.model_copy(update={"awaits": awaits}))
    if awaits.startswith("item:") and len(text.split()) <= 6 and not re.search(r"\d", text):
        message = f"${awaits.removeprefix('item:')} for {message}"
    if awaits.startswith("per:") and not re.search(r"\d", text):
        message = f"{awaits.removeprefix('per:')} {message}"
    of_carbon = bool(earlier and (earlier.carbon or (earlier.buy and earlier.buy.carbon)))
    words = _tagged(said, message, of_carbon=of_carbon)
    if earlier and (kind := continued_kind(words, earlier, awaits)):
        return _read(said, words, kind, earlier, is_unsure=is_unchecked)
    if last and not words.all("ITEM") and (pointed := _with_antecedent(text, last)):
        words = _tagged(said, pointed)
    kind = kind_of(words)
    pieces = split(said.message)
    if kind is None or (len(pieces) > 1 and any(map(_asks_something_else, pieces))):
        return None
    if not _is_unmistakable(words, kind) and _is_surely_another(classifier.guesses(message)[0]):
        return None
    return _read(said, words, kind, is_unsure=bool(earlier and words.cue("points_back")))


def read(said: Said, of: list[str]) -> Reading:
    """A message that is taken for a what-if. `of` is what "it" would mean."""
    words = _tagged(said, said.message)
    if of and not any(words.all(kind) for kind in ("THING", "OLD", "ITEM", "LOAD")):
        named = " and ".join(of).replace("_", " ")
        words = _tagged(
            said, re.sub(r"\b(?:it|them)\b", lambda _: f"my {named}", words.text, count=1)
        )
    if words.cue("puzzles") and words.has("bills?|pay\\w*"):  # of what is, for all its "if"
        return Reading(said.message, "bill", "bill_items", request=Analyse(topic="bill_items"))
    if kind := kind_of(words, is_weighing=True):
        return _read(said, words, kind)
    return Reading(said.message, "what_if", doubt=_UNPRICED)


def supposes(message: str) -> bool:
    """It is about what has not happened, so no query on the readings can answer it."""
    words = tagged(message)
    return words.cue("supposes") and not words.cue("was")


def _tagged(said: Said, message: str, *, of_carbon: bool = False) -> Tagged:
    words = tagged(message)
    if not (of_carbon or words.all("CARBON")):
        return words
    first, last = said.outline.first_day, said.outline.last_day
    data = Period(first, last) if first and last else None
    return tagged(message, Calendar.of(said.ctx.home, said.ctx.today, data=data), of_carbon=True)


def _with_antecedent(text: str, last: Thread) -> str | None:
    """After "how do heat pumps work?", "would one save me money?" is about a heat pump."""
    if isinstance(last.request, Analyse) and last.request.topic == "solar_value":
        return re.sub(r"\b(?:they|them)\b", "my panels", text)
    named = {item_of(tag) for tag in tagged(last.message).all("ITEM") if tag.state == "new"}
    pronoun = re.search(r"\b(?:would|get|got|is|buy|will) (one|it|they|them)\b(?! be| cost)", text)
    if (
        len(named) != 1
        or not pronoun
        or (pronoun[1] == "it" and re.search(r"\b(?:if|to|\w+ing)\b", text))
    ):
        return None
    return f"{text[: pronoun.start(1)]}a {NAMES[named.pop()]}{text[pronoun.end() :]}"


def _is_unmistakable(words: Tagged, kind: str) -> bool:
    if kind in ("panel", "outage") or words.cue("supposes") or words.all("CARBON"):
        return True
    if is_of_export_terms(words):
        return True
    if kind in ("prices", "move"):
        return bool(words.all("AMOUNT", "percent")) or (kind == "prices" and words.has("if"))
    is_sized = kind == "buy" and bool(words.all("AMOUNT", "kw", "kwh", "miles", "km"))
    has_figures = has_a_price(words) or len(words.all("AMOUNT")) > 1 or is_sized
    return has_figures or bool(words.has("vs") and words.all("FUEL"))


def _is_surely_another(best: Guess) -> bool:
    return best.intent != "what_if" and best.confidence >= _SURE


def _asks_something_else(piece: str) -> bool:
    words = tagged(piece)
    if kind_of(words):
        return False
    if mood.is_imperative(words.text) and mood.may_propose(words.text):
        return words.cue("orders")
    is_ours = any(map(words.cue, ("weighs", "imagines", "payback", "lasts", "room")))
    is_another = words.cue("was") or words.cue("elsewhere") or words.cue("general")
    return mood.is_question(words.text) and (
        is_another or (bool(words.all("THING")) and not is_ours)
    )


def _read(
    said: Said, words: Tagged, kind: str, earlier: WhatIf | None = None, *, is_unsure: bool = False
) -> Reading:
    try:
        request = requests.read(words, said, kind, earlier)
    except Unclear as unclear:
        doubt = unclear.doubt
        if unclear.so_far and (is_unsure or is_involved(words) or unclear.so_far.uncounted):
            doubt = replace(doubt, awaits=_UNCHECKED + doubt.awaits)
        return _reading(said.message, unclear.so_far, doubt)
    is_unsure = is_unsure or rests_on_a_guess(words, request, earlier)
    if earlier:  # a figure that was set aside still is, unless it has been given again
        aside = [w for w in earlier.uncounted if re.search(r"\d", w) and w not in words.text]
        request.uncounted = [*request.uncounted, *aside][: requests.MOST_NAMED]
    if is_unsure:
        return _checked(said, request)
    reading = _reading(said.message, request)
    if earlier and said.last:
        return replace(reading, follows="question" if said.last.awaits else "answer")
    return reading


def _checked(said: Said, request: WhatIf) -> Reading:
    listed = "\n- ".join(purchase_chips(request, said.ctx.home.currency).values())
    asked = f"Before I work it out, have I got this right?\n\n- {listed}"
    return _reading(said.message, request, Doubt(asked, ["Yes", "No"], _UNCHECKED))


def _reading(message: str, request: WhatIf | None, doubt: Doubt | None = None) -> Reading:
    kind, things = (request.change, request.of) if request else ("", [])
    topic = "move_load" if kind == "move" else kind
    return Reading(message, "what_if", topic, request=request, doubt=doubt, things=things)
