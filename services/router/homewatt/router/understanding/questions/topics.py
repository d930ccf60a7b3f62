"""Questions for an account of a topic, a part of the tariff, or advice."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from homewatt.router.understanding.intents import ROUTES, examples
from homewatt.router.understanding.questions.scopes import (
    Unread,
    read_filters,
    read_subjects,
    scope_of,
)
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.router.understanding.said import Doubt
from homewatt.shared.contracts.query import Days, Scope
from homewatt.shared.contracts.questions import Advise, Analyse, AskTariff
from homewatt.shared.domain.language import Calendar, Period

# These ask for a figure of their own, which no general account gives.
A_FIGURE = (
    "ROOM|STEP AND STEP|MEDIAN|PLACE|STREAK|RATIO|EXCEPT|ASIDE|MOST|THAN|VS|SHARE|TEMP"
    "|EVERY MEAN|QTY:cost/price|OVER AMOUNT|UNIT IF|UNIT[each]|HOWMANY|WHICH UNIT[]|AMOUNT|TIME"
)
_LONGEST_BILL_DAYS = 40
_OF_WORKING = ("broken", "faulty", "failing", "dead", "dying", "healthy", "stuck", "alive")
OF_ENERGY = (
    "QTY:energy/power/price|BILL|THING|FLOW|PRICED|PEAK|ANY[#energy]|ANY[meter/readings]"
    "|UNREAD'tariff/rate/rates/utility/standby/phantom/vampire/baseload'"
)
_QUALIFIES = "{(?:UNREAD|THING)[my/our/the/a/your]} (?:BILL[]|THING:battery[]|UNREAD'budget'[])"
_MAY_NARROW = (
    "UNREAD[my/our/the/a/an/your/on/in/at/during/for/with/from]|(?:IF|OF|EXCEPT|NOT) {UNREAD}"
)
_TARIFF_PARTS = {
    "all": r"\bholiday",
    "export": r"\b(?:export\w*|sell\w*|feed[- ]in|buy ?back|net meter\w*|send\w* back|paid for)\b",
    "demand": r"\bdemand (?:charge|fee|rate)",
    "fixed": r"\b(?:fixed|standing|monthly|daily|service|customer|base|minimum)"
    r" (?:\w+ )?(?:charge|fee|bill)|\bused? (?:nothing|no)\b|\bminimum\b",
    "price": r"\b(?:now|currently|at the moment|current price)\b",
    "cheapest": r"\b(?:cheap\w*|lowest|least|best time|off[- ]?peak)\b(?!.*\b(?:than|and)\b)",
    "dearest": r"(?<!off[- ])\bpeak\b(?!.*\boff)|\b(?:expensive|dearest|highest|avoid|the most)\b",
}
_ADVICE = {
    "peak": r"\bpeak\b|\bshift",
    "standby": r"\bstandby|\bbase ?load|\balways[- ]on|\bphantom|\bvampire",
    "upgrades": r"\bupgrad|\breplac|\bretrofit|\bbuy\b|\binvest|\bpay ?back|\bfor itself"
    r"|\bbreak even|\bmodels\b|\bpurchas|\bequipment|\broi\b|\bearn \w+ back",
    "carbon": r"\bcarbon|\bgreen|\bemissions|\bplanet",
}


@dataclass(frozen=True)
class Topic:
    name: str
    intent: str
    asks: str
    is_default: bool = True
    it: str = ""
    figure: Literal["first", "never", "if plainly asked"] = "if plainly asked"
    needs: str = ""
    words: str = ""
    takes: str = "^$"
    implies: str = "^$"


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def topics() -> dict[str, Topic]:
    tables = _table("topics")
    return {name: Topic(name, **table) for name, table in tables.items() if name != "general"}


def labelled(intent: str, name: str) -> Topic | None:
    """The topic that a heading of the examples stands for. None if it is always a figure."""
    own = [topic for topic in topics().values() if topic.intent == intent]
    default = next((topic for topic in own if topic.is_default), None)
    return next((topic for topic in own if topic.name == name), default)


def refusal(intent: str, text: str) -> Doubt | None:
    for table in _table("refusals").values():
        if intent in table.get("intents", [intent]) and re.search(table["cue"], text):
            return Doubt(table["refusal"], table["suggestions"])
    return None


@cache
def _vocabulary(name: str) -> frozenset[str]:
    topic = topics()[name]
    taught = (one.text.lower() for one in examples() if one.label.startswith(topic.intent))
    said = " ".join([_table("topics")["general"], topic.words, *taught])
    return _stems(said)


@cache
def _home_words() -> frozenset[str]:
    taught = (one.text for one in examples() if ROUTES[one.label.partition("/")[0]] != "general")
    return _stems(" ".join([_table("topics")["general"], *taught]))


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[a-z']+", text.lower())
    return frozenset(re.sub(r"(?:'s|n't|ing|ed|es|ly|s|e)$", "", word) for word in words)


def foreign_words(whole: Line) -> list[str]:
    """Those that show it to be of another matter: "my phone bill", or "my zipper is broken"."""
    suspects = whole.having(_QUALIFIES if whole.has(OF_ENERGY) else "UNREAD")
    new = [token for token in suspects if not _home_words().issuperset(_stems(token.text))]
    if len(new) == 1 and new[0] not in whole.having(f"{_MAY_NARROW}|^UNREAD"):
        new = []  # a verb, most likely
    return [token.text for token in new + whole.having("UNREAD'data usage'")]


def check_all_read(line: Line, topic: Topic, *, is_sure: bool) -> None:
    """Where the topic is sure, one new word may be a way of asking, but not a new subject."""
    line.take(topic.takes)
    known = _vocabulary(topic.name)
    unknown = [token for token in line.having("UNREAD") if not known >= _stems(token.text)]
    if is_sure and len(unknown) == 1 and unknown[0] not in line.having(_MAY_NARROW):
        unknown = []
    if left := unknown + line.having(A_FIGURE):
        raise Unread(left)


def read_analysis(line: Line, topic: Topic, calendar: Calendar, base: Scope) -> Analyse:
    name, fields = topic.name, dict[str, Any]()
    if name in ("projection", "bill_so_far", "next_bill"):
        line.take("MORE? (?:THAN|VS) PERIOD:month")  # the answer gives the bill before
        line.remove(t for t in line.having("PERIOD") if _is_running(t.value, calendar))
        if name != "bill_so_far":
            name = "next_bill" if line.has("PERIOD") else "projection"
    is_the_other = len(line.having("PERIOD")) == 1 and line.has(
        "(?:THAN|VS) PERIOD" if base.periods else "THAN PERIOD'last month'"
    )
    if name == "trend" and (earlier := line.take("THAN THAT? {PERIOD}")):
        fields = {"versus": Days.of(earlier[0].value)}  # "more than it did in spring"
    if listed := line.having("{HOURS} AND (?:PRICED|QTY'peak')"):
        raise Unread(listed)  # "at night and peak" is two figures
    if name == "health" and not line.has("THING"):  # what no circuit measures is said to be so
        for match in line.find("UNREAD[my/our] UNREAD[]*")[:1]:
            named = " ".join(t.text for t in match["all"] if t.text not in _OF_WORKING)
            is_solar = re.search("inverter|generation|array", named)
            line.swap(match["all"], match["all"][0].like("THING", "solar" if is_solar else named))
    line.take(topic.implies)
    scope = scope_of([*read_filters(line, calendar), *read_subjects(line)], base)
    if name == "bill_change":
        said = [*base.periods[:1], *scope.periods] if is_the_other else scope.periods
        latest_first = sorted(said, key=lambda days: days.first, reverse=True)
        fields = {
            "periods": latest_first[: bool(base.periods) or not is_the_other],
            "versus": next(iter(latest_first[1:]), None),
        }
    elif name == "projection" and (
        limits := line.take("AMOUNT:money") or line.take("OVER {AMOUNT}")
    ):
        fields = {"amount": limits[0].value.value}
        line.take("OVER")
    return Analyse.model_validate(dict(scope) | fields | {"topic": name})


def _is_running(days: Period, calendar: Calendar) -> bool:
    cycle = calendar.cycle_holding(calendar.today)
    return days.days <= _LONGEST_BILL_DAYS and days.overlaps(cycle) and days.first <= calendar.today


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
        hour = token.value.start_minute // 15 / 4
        if middle and token.value.vague:
            hour += 2
        return float(hour % 24)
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
