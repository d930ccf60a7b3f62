"""A what-if as a request. Each number, time, item and factor is in a slot, or in `uncounted`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from homewatt.router.understanding.questions.what_ifs import (
    checks,
    habits,
    loads,
    price_changes,
    setpoints,
)
from homewatt.router.understanding.questions.what_ifs.changes import read_changes
from homewatt.router.understanding.questions.what_ifs.ownership import settle_items
from homewatt.router.understanding.questions.what_ifs.slots import (
    EQUIPMENT,
    NAMES,
    Slots,
    Unclear,
    item_of,
)
from homewatt.router.understanding.questions.what_ifs.tagging import Tag, Tagged, pattern
from homewatt.router.understanding.said import Said
from homewatt.shared.contracts.what_ifs import WhatIf

READERS: dict[str, Callable[[Slots], None]] = {
    "buy": read_changes,
    "owned": checks.read_owned,
    "panel": checks.read_panel,
    "outage": checks.read_outage,
    "carbon": checks.read_carbon,
    "move": habits.read_move,
    "setpoint": setpoints.read_setpoint,
    "use": habits.read_use,
    "run": loads.read_run,
    "prices": price_changes.read_price_change,
}
_CAN_PRICE = (
    "I can price solar panels, a battery, an electric car, a heat pump or a heat-pump water "
    "heater, alone or together."
)
_BACKGROUND = ("THING", "OLD", "LOAD", "FUEL", "TIME", "DAYS", "SEASON", "PERIOD", "UNPRICED")
_NEVER_NAMED = ("OUTAGE", "OWN_TARIFF", "PEAK", "PANEL", "ELECTRIFY", "ESSENTIALS")
_CONDITION = re.compile(r"\b(?:if|assuming|unless|provided|factoring in|accounting for) [^,.?!;]+")
_ANOTHER_ITEM = re.compile(r",? (?:and|plus|or) (an? [a-z]+)(?=[,.?!]|$)")
_MOST_OPTIONS, MOST_NAMED, _LONGEST_QUOTE = 4, 12, 80


def read(message: Tagged, said: Said, kind: str, last: WhatIf | None = None) -> WhatIf:
    """Raises Unclear where it must ask or decline."""
    if last:
        settle_items(message, _earlier(last, kind).get("buy", {}))
    awaits = said.last.awaits if said.last and last else ""
    if awaits == "replaces" and not message.all("FUEL"):
        for word in re.finditer(r"\belectric\w*", message.text):
            message.add(Tag("FUEL", "resistance", *word.span()))
    _decline_what_has_no_price(message, kind)
    is_dismissed = "not|never mind" + ("|instead of|rather than" if last else "")
    if kind in EQUIPMENT:
        message.read.update(t for t in message.all("AMOUNT") if message.after(is_dismissed, t))
    first = _filled(message, said, kind, last, 0)
    others = [
        _filled(message, said, kind, last, option).request
        for option in range(1, min(len(first.options), _MOST_OPTIONS))
    ]
    if last and kind == last.change and not others:  # a follow-up is for each that was compared
        rivals = (_filled(message, said, kind, WhatIf(**dict(each)), 0) for each in last.versus)
        others = [
            each.request
            for each in rivals
            if not message.all("AMOUNT", "kw", "kwh", "") and each.request != first.request
        ]
    prices_exports = "export_price" in first.fields.get("tariff", {})
    if kind == "buy" and not (first.fields.keys() & {*NAMES, "remove"} or prices_exports):
        raise Unclear(f"That leaves nothing to price. {_CAN_PRICE}")
    uncounted = _uncounted(first.message, first.options[_MOST_OPTIONS:])
    if question := first.question:
        question.so_far = _request(first.request | {"uncounted": uncounted})
        raise question
    amounts = [range(tag.start, tag.end) for tag in message.all("AMOUNT")]
    months = pattern("cues", "by_month").finditer(message.text)
    if any(not any(month.start() in span for span in amounts) for month in months):
        first.request["by_month"] = kind in ("buy", "owned", "move", "setpoint", "use")
    if kind == "buy" and message.cue("of_the_grid"):
        first.request["in_kwh"] = True
    request = _request(first.request | {"versus": others, "uncounted": uncounted})
    is_asked_again = message.cue("payback") or message.cue("costs") or awaits
    if last and request == last.model_copy(update={"uncounted": []}) and not is_asked_again:
        request.uncounted = [message.text.rstrip("?. ")[:_LONGEST_QUOTE]]
    return request


def _filled(message: Tagged, said: Said, kind: str, last: WhatIf | None, option: int) -> Slots:
    copies = {tag: replace(tag) for tag in message.tags}
    message = Tagged(message.text, [*copies.values()], {copies[tag] for tag in message.read})
    request = _earlier(last, kind) if last else {}
    if "buy" in request:
        request["buy"] = _kept(message, request["buy"])
    slots = Slots(message, said, request | {"change": kind}, option, is_follow_up=last is not None)
    try:
        READERS[kind](slots)
    except Unclear as unclear:
        if unclear.doubt.awaits:
            unclear.so_far = _request(slots.request)
        raise
    return slots


def _earlier(last: WhatIf, kind: str) -> dict[str, Any]:
    """What a question of this kind keeps of the last request."""
    if kind == last.change:
        return last.model_dump(exclude_defaults=True, exclude={"versus", "uncounted"})
    if kind == "run" and last.change == "use":
        return {"hours": last.hours, "times_a_year": 365, "stops": (last.amount or 0) < 0}
    if kind == "run" and last.amount and last.hours:
        return {
            "amount": last.amount / last.hours,
            "hours": last.hours,
            "times_a_year": 365,
            "hour": last.hour,
        }
    if kind == "outage" and last.buy and last.buy.battery:
        return {"outage": {"kwh": last.buy.battery.kwh}}
    added = [load for item, load in checks.LOADS_BOUGHT.items() if getattr(last.buy, item, None)]
    return {"panel": {"loads": [{"kind": load} for load in added]}} if kind == "panel" else {}


def _request(fields: dict[str, Any]) -> WhatIf:
    try:
        return WhatIf.model_validate(fields)
    except ValidationError as error:
        value = error.errors()[0]["input"]
        figure = f"{value:,g}" if isinstance(value, int | float) else "One of those figures"
        raise Unclear(
            f"{figure} is outside what I can work with there. Check it and its unit."
        ) from None


def _kept(message: Tagged, earlier: dict[str, Any]) -> dict[str, Any]:
    """ "And with a battery?" adds to the last purchases; "what about a battery?" replaces them."""
    new = {item_of(tag) for tag in message.all("ITEM") if tag.state == "new"}
    had = earlier.keys() & NAMES.keys()
    is_dropping = any(tag.state in ("unwanted", "removed") for tag in message.all("ITEM"))
    narrows = new and message.cue("replaces") and not message.all("AMOUNT")
    swaps = new - had and (message.cue("replaces") or not message.cue("adds"))
    if (narrows or swaps) and not is_dropping:
        return {name: part for name, part in earlier.items() if name in (*new, "tariff", "carbon")}
    if new - had or is_dropping:  # a price for all was for other things
        whole = {name: earlier.pop(name) for name in ("price", "rebate") if name in earlier}
        if len(had) == 1:
            earlier[had.pop()] |= whole
        earlier.pop("separately", None)
    return earlier


def _decline_what_has_no_price(message: Tagged, kind: str) -> None:
    """Beside something that can be priced, it is only left uncounted."""
    for tag in message.all("UNPRICED") if kind == "buy" else ():
        is_a_kind = any(0 <= item.start - tag.end <= 1 for item in message.all("ITEM"))
        if is_a_kind or not (message.all("ITEM") or tag.state in ("owned", "unwanted")):
            raise Unclear(f'I can\'t price "{message.words(tag)}". {_CAN_PRICE}')


def _uncounted(message: Tagged, also: list[Tag]) -> list[str]:
    """Every unread figure and factor; and things and times, in a sentence that asks."""

    def is_background(tag: Tag) -> bool:
        span = message.sentence(tag)
        if tag.kind in _NEVER_NAMED or tag.state == "unwanted":
            return True
        if tag.kind in _BACKGROUND and not message.words(tag)[:1].isdigit():
            is_asking = message.text[span.stop :][:1] == "?" or message.cue("weighs", span)
            is_asking = is_asking or message.cue("imagines", span) or message.cue("costs", span)
            is_asking |= tag.kind == "SEASON" and any(
                t in message.read for t in message.within(span, "AMOUNT", "percent", "hours")
            )
            return tag.state == "owned" or not is_asking
        return tag.kind in ("ITEM", "TARIFF") and tag.state == "owned"

    left = {
        tag.start: message.words(tag) + _noun_after(message, tag)
        for tag in message.tags
        if tag in also or not (tag in message.read or is_background(tag))
    }
    for clause in _CONDITION.finditer(message.text):
        span = range(*clause.span())
        is_ours = message.cue("weighs", span[3:]) or message.says(span, "it|it's|one|that|so|them")
        is_ours = is_ours or message.says(span, "same") or len(clause[0].split()) < 5
        if not (is_ours or any(tag.start in span for tag in message.tags)):
            left[span.start] = clause[0]
    for item in message.all("ITEM"):
        other = _ANOTHER_ITEM.match(message.text, item.end)
        if other and not any(tag.start in range(*other.span()) for tag in message.tags):
            left[other.start()] = other[1]
    quotes = (left[start][:_LONGEST_QUOTE].strip() for start in sorted(left))
    return list(dict.fromkeys(filter(None, quotes)))[:MOST_NAMED]


def _noun_after(message: Tagged, tag: Tag) -> str:
    noun = re.match(r" [a-z]+", message.text[tag.end :])
    return noun[0] if noun and tag.kind == "AMOUNT" and message.counts(tag) else ""
