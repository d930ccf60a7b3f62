"""Reading a load that is moved, or used more or less."""

import re

from homewatt.router.understanding.questions.what_ifs.changes import read_grid
from homewatt.router.understanding.questions.what_ifs.slots import (
    TIMES_A_YEAR,
    Slots,
    Unclear,
    months_named,
)
from homewatt.router.understanding.questions.what_ifs.tagging import Tag, Tagged

_AS_CIRCUITS = {"ev": "ev_charger", "heat_pump": "heating", "range": "oven"}
_AS_IT_IS = r"(?:from|out of|instead of|rather than|than|vs|not)(?: [a-z]+){0,3}"
_AT_PRESENT = r"now|currently|usually|normally|mostly|always|at the moment|runs|(?:i|we) keep"
SEASON_MONTHS = 3
CLIMATE = ("hvac", "air_conditioner", "heating", "heat_pump", "thermostat")


def things_in(message: Tagged) -> list[Tag]:
    """What the home has. Its panels and battery are no loads."""
    named = [t for t in message.tags if t.kind in ("THING", "OLD", "LOAD", "ITEM")]
    return [t for t in named if t.value not in ("solar", "battery", "powerwall")]


def _name_things(slots: Slots) -> None:
    """Those of the sentences that ask or suppose, if any are named there."""
    message = slots.message
    named = [t for t in things_in(message) if not message.after("(?:but|except|not)(?: the)?", t)]
    asked = [t for t in named if message.cue("imagines", message.sentence(t))] or named
    names = [message.words(t) if t.value == "other" else t.value for t in asked]
    message.read.update(t for t in named if t.value in {each.value for each in asked})
    if names:
        slots.fields["of"] = list(dict.fromkeys(_AS_CIRCUITS.get(name, name) for name in names))


def old_and_new(message: Tagged, tags: list[Tag]) -> tuple[Tag | None, list[Tag]]:
    """Which of these figures is how things are now. Of two with no sign, the first."""
    for is_old in (
        lambda tag: message.after(_AS_IT_IS, tag) or message.text.startswith("from", tag.start),
        lambda tag: message.after(r"(?:used to|was|were|had it)(?: [a-z]+){0,3}", tag),
        lambda tag: message.says(message.phrase(tag), _AT_PRESENT),
    ):
        if old := next(filter(is_old, tags), None):
            message.read.add(old)
            return old, [tag for tag in tags if tag is not old]
    if len(tags) > 1 and not message.says(range(tags[0].end, tags[1].start), "or"):
        message.read.add(tags[0])
        return tags[0], tags[1:]
    return None, tags


def hours_of(tag: Tag) -> float:
    return tag.hours or tag.number / (60 if tag.value == "minutes" else 1)


def kw_of(tag: Tag) -> float:
    return tag.number / (1000 if tag.value == "w" else 1)


def _read_runs(slots: Slots) -> None:
    for tag in slots.amounts("runs"):
        if tag.per in TIMES_A_YEAR:
            slots.put(slots.fields, tag, runs_per_week=tag.number * TIMES_A_YEAR[tag.per] / 52)


def read_move(slots: Slots) -> None:
    message, fields = slots.message, slots.fields
    _name_things(slots)
    _read_runs(slots)
    times = message.all("TIME")
    old, new = old_and_new(message, [tag for tag in times if tag.value != "until"])
    is_a_span = old and not new and old.hours and re.match("from .* to ", message.words(old))
    is_left = len(new) == 1 and message.after(r"out of|avoid\w*|outside", new[0])
    is_left = is_left or (len(new) == 1 and bool(message.all("PEAK", "off_peak")))
    if old and is_a_span and message.cue("moves") and not message.all("PEAK"):
        fields["hour"], old.hours = (old.number + old.hours) % 24, 0  # "from 6 pm to midnight"
    elif not old and is_left and new[0].hours:
        old, new = new[0], []
        message.read.add(old)
    for tag in new:
        slots.put(fields, tag, hour=tag.number)
    if message.take("PEAK", "off_peak") and not (new or message.all("AMOUNT", "money")):
        fields.pop("hour", None)
    if old:
        fields["from_hour"] = old.number
    length = next(iter(slots.amounts("hours", "minutes")), None)
    for tag in slots.amounts("kw", "w"):
        if span := length or next((t for t in times if t.hours and t.value != "vague"), None):
            slots.put(fields, tag, amount=kw_of(tag) * hours_of(span), hours=hours_of(span))
            message.read.add(span)
    for tag in slots.amounts("kwh", or_bare=slots.awaits == "kwh_per_day"):
        slots.put(fields, tag, amount=tag.number * TIMES_A_YEAR.get(tag.per, 365) / 365)
    if not (fields.keys() & {"of", "amount"} or message.cue("any_load") or slots.is_follow_up):
        raise Unclear("Which appliance is that, or how many kWh a day?", awaits="kwh_per_day")
    if not fields.get("of"):
        for tag in slots.amounts("percent"):
            slots.put(fields, tag, share_percent=tag.number)
        if message.has(r"all (?:of )?(?:my|our) peak|peak (?:hours )?(?:entirely|altogether)"):
            fields["share_percent"] = 100


def read_use(slots: Slots) -> None:
    message, fields = slots.message, slots.fields
    _name_things(slots)
    _read_runs(slots)
    is_more = message.cue("rises") and not message.cue("lessens_use")
    is_more |= fields.get("amount", 0) > 0 and not message.cue("lessens_use")
    for tag in slots.amounts("percent"):
        is_up = is_more or message.before(tag, "more") or message.after("up", tag)
        slots.put(fields, tag, amount=tag.number * (1 if is_up else -1))
    old, new = old_and_new(message, slots.amounts("hours"))
    for tag in new if old else ():
        assert old
        percent = round(100 * (tag.number / max(old.number, 0.01) - 1), 2)
        slots.put(fields, tag, amount=percent, hours=abs(tag.number - old.number))
    for tag in slots.amounts("kwh", or_bare=bool(slots.awaits)):
        if times := TIMES_A_YEAR.get(tag.per or ("year" if slots.awaits else "")):
            slots.put(fields, tag, kwh=tag.number * times)
    for tag in message.all("SEASON") if "amount" not in fields and message.cue("stops") else ():
        if message.after("(?:for|in|over|during|all)(?: the)?", tag):
            slots.put(fields, tag, amount=-100 * (months_named(message) or SEASON_MONTHS) / 12)
    fields.setdefault("amount", -100)
    if message.all("CARBON") or "carbon" in fields:
        read_grid(slots, slots.of("carbon"))
