"""Reading how big a purchase is, which way it faces and when it runs."""

from typing import Any

from homewatt.router.understanding.questions.what_ifs.slots import (
    MOST_BATTERIES,
    POWERWALL_KWH,
    Slots,
    Unclear,
    bare_battery_kwh,
    battery_kwh,
    count_before,
    item_of,
    owner,
)
from homewatt.router.understanding.questions.what_ifs.tagging import Tag, Tagged

_POWERWALL_KW = 5
_KW_AN_AMP = 0.24
_EVENING, _SUNNY_FROM, _DAYTIME_H = 18, 10, 12
_LARGEST_BARE_SIZE = 100


def read_sizes(slots: Slots) -> None:
    message, bought = slots.message, slots.bought
    had = {item: dict(slots.of(item)) for item in bought}
    for tag in message.all("ITEM"):
        if tag.state == "new":
            _count(slots, tag)
    for tag in slots.amounts("kw", "kwh", "w", "amps"):
        if not (tag.per or _describes_what_is_owned(message, tag)):
            _rating(slots, tag)
    if "solar" in bought:
        _roof(slots)
    elif "battery" in bought and message.cue("sizes") and not message.all("AMOUNT"):
        raise Unclear(
            "That depends on what it is for. I can size a battery for an outage, or price one of "
            "a size that you give.",
            ["What battery does a 24-hour outage need?", "What would a 10 kWh battery save?"],
        )
    timed = [name for name in bought if name in ("ev", "water_heater")]
    for tag in message.all("TIME"):
        item = timed[0] if len(timed) == 1 else owner(slots, tag, timed) if timed else None
        if item and tag.value != "until":
            if tag.value == "vague" and item == "ev" and tag.number >= _EVENING:
                message.read.add(tag)  # the night's cheapest hours
            else:
                slots.put(
                    slots.of(item),
                    tag,
                    start_hour=_SUNNY_FROM if tag.hours == _DAYTIME_H else tag.number,
                )
        elif "battery" in bought and (tag.value == "vague" or not tag.hours):
            message.read.add(tag)  # it buys when cheap, and supplies when dear
    _bare_size(slots, had)
    for item, before in had.items():  # a quote was for its own size
        sizes = [name for name in ("kw", "kwh", "panels") if name in before]
        is_resized = any(before[name] != slots.of(item).get(name) for name in sizes)
        if is_resized and not slots.was_given(slots.of(item), "price"):
            slots.of(item).pop("price", None)
        if is_resized and not slots.was_given(slots.fields, "price"):
            slots.fields.pop("price", None)


def _count(slots: Slots, item: Tag) -> None:
    message, count = slots.message, count_before(slots.message, item)
    if item.value == "solar" and count:
        slots.put(slots.of("solar"), count, panels=int(count.number))
    elif item_of(item) == "battery" and (kwh := battery_kwh(message, item)):
        power = {"kw": count.number * _POWERWALL_KW} if count else {}
        is_again = not count and slots.is_follow_up and "kwh" in slots.of("battery")
        slots.put(slots.of("battery"), count or item, **{} if is_again else {"kwh": kwh} | power)


def _rating(slots: Slots, tag: Tag) -> None:
    message, bought = slots.message, slots.bought
    is_of_charger = "ev" in bought and message.says(message.phrase(tag), r"charg\w+|wall ?box")
    if tag.value == "kwh" and "battery" in bought and owner(slots, tag, bought, "battery"):
        slots.put(slots.of("battery"), tag, kwh=tag.number)
    elif tag.value == "w" and "solar" in bought:
        if "panels" in slots.of("solar") or 100 <= tag.number < 1000:
            slots.put(slots.of("solar"), tag, panel_watts=tag.number)
        elif tag.number >= 1000:
            slots.put(slots.of("solar"), tag, kw=tag.number / 1000)
    elif tag.value in ("kw", "amps") and is_of_charger:
        kw = tag.number if tag.value == "kw" else tag.number * _KW_AN_AMP
        slots.put(slots.of("ev"), tag, charger_kw=kw)
    elif tag.value == "kw":
        _power(slots, tag, bought)


def _bare_size(slots: Slots, had: dict[str, dict[str, Any]]) -> None:
    """The number of "what about 8?" counts what the last question did."""
    message = slots.message
    for tag in slots.amounts(""):
        if tag.number > _LARGEST_BARE_SIZE or tag.per or message.counts(tag) or slots.awaits:
            continue
        fits = message.after(r"(?:fits?|holds?|room for|space for)(?: about| only)?", tag)
        is_alone = slots.is_follow_up and not (message.all("ITEM") or message.has("costs?|price"))
        is_alone = is_alone and not message.all("AMOUNT", "money")
        if "solar" in slots.bought and (fits or (is_alone and slots.bought == ["solar"])):
            solar = slots.of("solar")
            is_count = fits or solar.keys() & {"panels", "covers_percent"}
            slots.put(solar, tag, **{"panels": int(tag.number)} if is_count else {"kw": tag.number})
        elif is_alone and slots.bought == ["battery"]:
            battery = slots.of("battery")
            slots.put(battery, tag, kwh=bare_battery_kwh(tag, battery))
            if tag.number <= MOST_BATTERIES:
                battery["kw"] = tag.number * _POWERWALL_KW
                had["battery"].setdefault("kwh", POWERWALL_KWH)  # so its price was for one


def _describes_what_is_owned(message: Tagged, tag: Tag) -> bool:
    """The 6 kW of "I have 6 kW of solar": the readings already hold it."""
    items = message.within(message.phrase(tag), "ITEM")
    items = [item for item in items if 0 <= item.start - tag.end <= len(" of ")] or items
    if is_owned := bool(items) and all(item.state == "owned" for item in items):
        message.read.add(tag)
    return is_owned


def _power(slots: Slots, tag: Tag, bought: list[str]) -> None:
    message = slots.message
    beside = {item_of(item) for item in message.within(message.phrase(tag), "ITEM")}
    if "solar" in bought and ("solar" in beside or not beside):
        slots.put(slots.of("solar"), tag, kw=tag.number)
    elif "battery" in bought and beside <= {"battery"}:
        if not slots.of("battery").get("kwh"):
            size = f"{tag.number:g} kWh"
            raise Unclear(
                f"A battery's size is in kWh, and its power in kW. Did you mean {size}?",
                [f"What would a {size} battery save?"],
            )
        slots.put(slots.of("battery"), tag, kw=tag.number)


def _roof(slots: Slots) -> None:
    message, solar = slots.message, slots.of("solar")
    for tag in message.all("FACING"):
        slots.put(solar, tag, azimuth=float(tag.value))
    for tag in slots.amounts("percent"):
        covers = message.says(message.phrase(tag), r"cover\w*|offset\w*|of (?:my|our) us(?:ag)?e")
        if covers and not slots.was_given(solar, "kw", "panels"):
            slots.put(solar, tag, covers_percent=tag.number)
    if message.cue("sizes") and not solar.keys() & {"kw", "panels", "covers_percent"}:
        solar["covers_percent"] = 100
