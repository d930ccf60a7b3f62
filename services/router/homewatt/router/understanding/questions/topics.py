"""Questions for an account of a topic, a part of the tariff, or advice."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from homewatt.router.understanding.intents import examples
from homewatt.router.understanding.questions.line import Line, Token
from homewatt.router.understanding.questions.scopes import (
    Unread,
    read_filters,
    read_subjects,
    scope_of,
)
from homewatt.shared.contracts.query import Scope
from homewatt.shared.contracts.questions import Advise, Analyse, AskTariff
from homewatt.shared.language import Calendar

# These ask for a figure of their own, which no general account gives.
A_FIGURE = (
    "ROOM|STEP AND STEP|MEDIAN|PLACE|STREAK|RATIO|EXCEPT|ASIDE|MOST|THAN|VS|SHARE|TEMP"
    "|EVERY MEAN|QTY:cost/price|OVER AMOUNT|(?:WHICH|HOWMANY) UNIT[]|AMOUNT|TIME"
)
_TARIFF_PARTS = {
    "all": r"\bholiday",
    "export": r"\b(?:export\w*|sell\w*|feed[- ]in|buy ?back|net meter\w*|send\w* back|paid for)\b",
    "demand": r"\bdemand (?:charge|fee|rate)",
    "fixed": r"\b(?:fixed|standing|monthly|daily|service|customer|base|minimum)"
    r" (?:\w+ )?(?:charge|fee|bill)",
    "price": r"\b(?:now|currently|at the moment|current price)\b",
    "cheapest": r"\b(?:cheap\w*|lowest|least|best time|off[- ]?peak)\b(?!.*\b(?:than|and)\b)",
    "dearest": r"(?<!off[- ])\bpeak\b(?!.*\boff)|\b(?:expensive|dearest|highest|avoid|the most)\b",
}
_ADVICE = {
    "peak": r"\bpeak\b|\bshift",
    "standby": r"\bstandby|\balways[- ]on|\bphantom|\bvampire",
    "upgrades": r"\bupgrad|\breplac|\bretrofit|\bbuy\b|\binvest|\bpay ?back|\bfor itself"
    r"|\bbreak even|\bmodels\b|\bpurchas|\bequipment|\broi\b|\bearn \w+ back",
    "carbon": r"\bcarbon|\bgreen|\bemissions|\bplanet",
}


@dataclass(frozen=True)
class Topic:
    name: str
    cue: str
    intents: list[str]
    words: str = ""
    takes: str = "^$"
    implies: str = "^$"
    refusal: str = ""
    suggestions: list[str] = field(default_factory=list)


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "topics.toml").read_text(encoding="utf-8"))


@cache
def topics() -> dict[str, Topic]:
    return {name: Topic(name, **table) for name, table in _tables().items() if name != "general"}


def cued(intent: str, text: str) -> Topic | None:
    return next(
        (t for t in topics().values() if intent in t.intents and re.search(t.cue, text)), None
    )


@cache
def _vocabulary(name: str) -> frozenset[str]:
    topic = topics()[name]
    taught = (
        one.text.lower() for one in examples() if one.label.partition("/")[0] in topic.intents
    )
    cued_words = re.findall(r"[a-z]{3,}", re.sub(r"\\[a-z]", " ", topic.cue))
    said = " ".join(
        [_tables()["general"], topic.words, *(t for t in taught if re.search(topic.cue, t))]
    )
    return frozenset(map(_stem, [*re.findall(r"[a-z']+", said), *cued_words]))


def _stem(word: str) -> str:
    return re.sub(r"(?:'s|ing|ed|es|ly|s|e)$", "", word)


def check_all_read(line: Line, topic: Topic) -> None:
    line.take(topic.takes)
    known = _vocabulary(topic.name)
    unknown = [
        t
        for t in line.having("UNREAD")
        if not (known.issuperset(map(_stem, t.text.split())) or re.match(topic.cue, t.text))
    ]
    if left := unknown + line.having(A_FIGURE):
        raise Unread(left)


def read_analysis(line: Line, topic: Topic, calendar: Calendar, base: Scope) -> Analyse:
    name, fields = topic.name, dict[str, Any]()
    running = calendar.cycle_holding(calendar.today)
    if name in ("projection", "bill_so_far"):
        line.remove(
            t for t in line.having("PERIOD") if t.value.overlaps(running) and t.value.days < 40
        )
    is_the_other = line.has("THAN PERIOD'last month'") and len(line.having("PERIOD")) == 1
    if listed := line.having("{HOURS} AND (?:PRICED|QTY'peak')"):
        raise Unread(listed)  # "at night and peak" is two figures
    line.take(topic.implies)
    scope = scope_of([*read_filters(line, calendar), *read_subjects(line)], base)
    if name == "bill_change":
        latest_first = sorted(scope.periods, key=lambda days: days.first, reverse=True)
        fields = {
            "periods": latest_first[: not is_the_other],
            "versus": next(iter(latest_first[1:]), None),
        }
    elif name == "bill_check" and line.has("AMOUNT:money"):
        fields = {"amount": line.take("AMOUNT:money")[0].value.value}
    return Analyse.model_validate(dict(scope) | fields | {"topic": name})


def read_tariff_question(line: Line, text: str) -> AskTariff:
    if line.has("PERIOD") and line.has("ANY[was/did/were]") and line.has("MEAN|ANY[effective]"):
        raise Unread(line.having("PERIOD"))  # what was paid is a query, and no part of the tariff
    days, times = line.take("PERIOD"), line.take("TIME|HOURS")
    on = days[0].value.first if days else None
    part = next((name for name, cue in _TARIFF_PARTS.items() if re.search(cue, text)), "all")
    if len(times) == 1 and part not in ("export", "demand", "fixed"):
        return AskTariff(part="price", on=on, hour=hour_of(times[0], middle=True))
    if line.take("DAYS") or (days and re.search(r"day\b(?<!today)", days[0].text)):
        part = "days" if part in ("all", "cheapest", "dearest") else part
    return AskTariff.model_validate({"part": part, "on": on})


def hour_of(token: Token, middle: bool = False) -> float:
    """With `middle`, a part of the day such as "the evening" stands for an hour well inside it."""
    if token.tag == "HOURS":
        return float((token.value.start_minute // 15 / 4 + 2 * (middle and token.value.vague)) % 24)
    if token.value.ambiguous:
        raise Unread([token])
    return float(token.value.time.hour + token.value.time.minute // 15 / 4)


def read_advice(line: Line, text: str, base: Scope) -> Advise:
    things = [
        slot.value for slot in line.take("THING") if slot.value not in ("import", "export", "solar")
    ]
    is_ruled_out = re.search(r"\b(?:can't|cannot|without|no)\b", text)
    about = next((name for name, cue in _ADVICE.items() if re.search(cue, text)), None)
    return Advise.model_validate(
        {"of": things or base.of, "about": None if is_ruled_out else about}
    )
