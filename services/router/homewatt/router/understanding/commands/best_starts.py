"""When to start a car or an appliance, and what someone says of their own."""

import re
from typing import Any

from homewatt.router.understanding.commands import timings
from homewatt.router.understanding.commands.vocabulary import Setting, pattern, setting_of
from homewatt.router.understanding.said import Reading, Said, Thread
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import BestStart, own_kind
from homewatt.shared.domain.language import Words, read_quantities
from homewatt.shared.domain.language.things import read_things

_N = r"(?<![\w.:])(\d{1,4}(?:\.\d{1,3})?)"
_KWH, _PERCENT = rf"{_N}[- ]?kwh\b", rf"{_N} ?(?:%|percent\b)"
_STANDS_AT = r"(?:from|down to|(?<!be )(?<!it )(?<!car )(?:at|on)|with|has|is)"
# The first that fits takes a figure, so the more particular come first.
_FIGURES = (
    ("capacity_kwh", rf"{_KWH}(?= (?:battery|pack|car|ev|electric|tesla)\b)"),
    ("capacity_kwh", rf"\b(?:(?:battery|pack)(?: size)?(?:'s| is| of| holds)?|has an?) {_KWH}"),
    ("energy_kwh", _KWH),
    ("charge_percent", rf"{_PERCENT}(?= (?:left|now|right now)\b)"),
    ("charge_percent", rf"\b{_STANDS_AT} (?:about |around |only )?{_PERCENT}"),
    ("target_percent", _PERCENT),
)
_LASTING = ("capacity_kwh", "power_kw", "hours", "energy_kwh")


def claim(ctx: Context, message: str) -> BestStart | None:
    """Only a message that is read to its last word. Any other is left to the other readers."""
    text = Words(message).text
    asks, tells = (pattern(key, "best_start").search(text) for key in ("asks", "tells"))
    if not (asks or (tells and not pattern("orders", "best_start").search(text))):
        return None
    setting = setting_of(ctx)
    request = _read(text, setting, BestStart())
    if request is None or not request.things:
        return None
    if asks:
        is_particular = request != BestStart(things=request.things)
        return request if is_particular or pattern("one_run", "best_start").search(text) else None
    is_charge = request.charge_percent is not None and not setting.own.names
    return request if request.is_described or is_charge else None


def reading_of(said: Said, request: BestStart) -> Reading:
    return Reading(said.message, "device_schedule", request=request)


def patch(said: Said, thread: Thread, last: BestStart) -> Reading | None:
    """A figure that was asked for or put right, another time, or "and the dryer?"."""
    text = Words(said.message).text
    if any(pattern(key, "best_start").search(text) for key in ("asks", "orders")):
        return None
    is_named = any(span.value.name != "battery" for span in read_things(Words(text)))
    if is_named and not (re.match("it", text) or pattern("echo", "best_start").search(text)):
        return None  # "have the dryer done by 6" is an order of its own
    bare = re.fullmatch(rf"(?:(?:it's|it is|about|around) )*{_N} ?(?:kwh|%|percent)?\W*", text)
    if bare and thread.awaits in BestStart.model_fields:
        change = {thread.awaits: float(bare[1]), "is_described": True}
        request: BestStart | None = last.model_copy(update=change)
    else:
        request = _read(text, setting_of(said.ctx), last)
    return reading_of(said, request) if request and request != last else None


def _read(text: str, setting: Setting, last: BestStart) -> BestStart | None:
    words = Words("")
    words.text = words.rest = pattern("deadline", "best_start").sub("by", text)
    figures: dict[str, Any] = {}
    for name, spelled in _FIGURES:
        for span in words.take(spelled, lambda match: float(match[1])):
            if figures.setdefault(name, span.value) != span.value:
                return None
    if words.drop(pattern("full", "best_start").pattern):
        figures.setdefault("target_percent", 100)
    is_car = words.drop(pattern("make", "best_start").pattern)
    timing, surplus = timings.read_timing(words, setting)
    for quantity in (span.value for span in read_quantities(words)):
        if quantity.unit not in ("kW", "W") or "power_kw" in figures:
            return None
        figures["power_kw"] = quantity.value / (1000 if quantity.unit == "W" else 1)
    if is_car or _is_about_a_car(text, last):
        words.drop(r"\bbattery\b")
    kinds = [own_kind(span.value.kinds) for span in read_things(words)]
    kinds += ["ev_charger"] if is_car else []
    things = list(dict.fromkeys(filter(None, kinds)))
    words.drop(pattern("harmless", "best_start").pattern)
    if timing.minutes:
        figures["hours"], timing.minutes = timing.minutes / 60, None
    timings.as_room(timing)
    is_unread = surplus or None in kinds or re.search(r"\w", words.rest)
    is_exact = timing.start or timing.now or timing.delay_minutes or timing.weekdays
    if is_unread or is_exact or (figures and len(things) > 1):
        return None
    if things and things != last.things:
        last = BestStart(things=things, timing=last.timing)
    timing = timings.merged(last.timing, timing)
    if timing.not_before:
        timings.put_in_part(timing.not_before, timing.part or "night")
    timings.settle(timing, setting.now, overnight=timing.part in (None, "night"))
    lasting = [name for name in _LASTING if name in figures]
    if last.things == ["ev_charger"]:  # what one night's charge takes says nothing of the car
        lasting = [name for name in lasting if name in ("capacity_kwh", "power_kw")]
    is_described = last.is_described or bool(lasting)
    return last.model_copy(update=figures | {"timing": timing, "is_described": is_described})


def _is_about_a_car(text: str, last: BestStart) -> bool:
    named = [span.value.kinds for span in read_things(Words(text))]
    return last.things == ["ev_charger"] or ("ev_charger",) in named
