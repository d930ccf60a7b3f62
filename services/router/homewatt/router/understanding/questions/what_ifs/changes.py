"""Reading what is bought, what is taken away, and the tariff."""

import re
from itertools import pairwise
from typing import Any

from homewatt.router.understanding.questions.what_ifs.export_terms import (
    WHAT_PRICE,
    read_export_terms,
)
from homewatt.router.understanding.questions.what_ifs.fuels import read_fuels
from homewatt.router.understanding.questions.what_ifs.prices import read_prices, read_terms
from homewatt.router.understanding.questions.what_ifs.sizes import read_sizes
from homewatt.router.understanding.questions.what_ifs.slots import (
    TIMES_A_YEAR,
    Slots,
    Unclear,
    item_of,
)

_AGAINST = re.compile(r"\b(?:or|vs|against|than|compared)\b")


def read_changes(slots: Slots) -> None:
    if slots.is_follow_up and slots.message.cue("resizes") and not slots.message.all("AMOUNT"):
        raise Unclear("What size, and at what price? Such as “4 kW of solar for $11,000”.")
    _items(slots)
    _removals(slots)
    read_export_terms(slots)
    _tariff(slots)
    read_sizes(slots)
    read_fuels(slots, slots.bought)
    read_prices(slots)
    read_terms(slots)
    if "carbon" in slots.fields or slots.message.all("CARBON"):
        read_grid(slots, slots.of("carbon"))


def read_grid(slots: Slots, fields: dict[str, Any]) -> None:
    slots.message.take("CARBON")
    for tag in slots.message.all("ZIP"):
        slots.put(fields, tag, postcode=tag.value)
    for tag in slots.amounts("grams", "kg", or_bare=slots.awaits == "kg_per_kwh"):
        if tag.per == "kwh" or (slots.awaits == "kg_per_kwh" and not tag.per):
            is_grams = tag.value == "grams" or (not tag.value and tag.number > 3)
            slots.put(fields, tag, kg_per_kwh=tag.number / (1000 if is_grams else 1))


def _items(slots: Slots) -> None:
    message = slots.message
    wanted = [tag for tag in message.all("ITEM") if tag.state == "new"]
    for tag in message.take("ITEM"):
        item = item_of(tag)
        if tag.state == "new":
            slots.of(item)
        elif tag.state in ("unwanted", "removed") and item in slots.fields:
            del slots.fields[item]
            tag.state = "unwanted"
    for one, other in pairwise(wanted):
        if item_of(one) != item_of(other) and _AGAINST.search(message.text[one.end : other.start]):
            slots.fields["separately"] = True
    if len(slots.bought) > 1 and message.has(
        r"rank\w*|which (?:one |should \w+ \w+ )?(?:1st|pays)"
    ):
        slots.fields["separately"] = True
    is_an_addition = message.has(
        r"with (?:an? |the )?(?:\w+ ){0,2}(?:battery|storage|powerwall)|add\w*|both|plus|alone"
    )
    if is_an_addition and slots.bought == ["solar", "battery"]:
        slots.fields.pop("separately", None)  # the answer gives the panels alone, then both
    for charger in message.all("LOAD", "ev_charger"):  # one with a price is a purchase of its own
        if "ev" in slots.fields and not message.within(message.phrase(charger), "AMOUNT", "money"):
            message.read.add(charger)


def _removals(slots: Slots) -> None:
    """The furnace that a heat pump replaces is no removal."""
    message, bought, removals = slots.message, slots.bought, slots.fields.get("remove", [])
    for tag in message.tags:
        is_replaced = tag.kind in ("OLD", "LOAD") and tag.value in bought
        if (
            tag.state == "removed"
            and tag.kind in ("ITEM", "THING", "OLD", "LOAD")
            and not is_replaced
        ):
            names = {"ev": "ev_charger", "heat_pump": "heating", "other": message.words(tag)}
            removals.append({"what": names.get(tag.value, item_of(tag))})
            message.read.add(tag)
    if removals:
        slots.fields["remove"] = removals
    if len(removals) != 1 or {"heat_pump", "water_heater"} & set(bought):
        return
    [removal], is_awaited = removals, slots.awaits == "kwh_per_year"
    for tag in slots.amounts("kwh", or_bare=is_awaited):
        if times := TIMES_A_YEAR.get(tag.per or ("year" if is_awaited else "")):
            slots.put(removal, tag, kwh_per_year=tag.number * times)


def _tariff(slots: Slots) -> None:
    message = slots.message
    if message.cue("loses_net_metering") and slots.is_follow_up and not message.all("AMOUNT"):
        raise Unclear(*WHAT_PRICE)
    for tag in message.take("TARIFF"):
        if tag.state == "owned":
            continue
        slots.fields["tariff"] = {"name": tag.value} if tag.value else {}
    if message.take("OWN_TARIFF") and not message.all("TARIFF"):
        slots.fields.pop("tariff", None)
    prices = [tag for tag in slots.amounts("money") if tag.number < 1 and tag.per in ("", "kwh")]
    is_by_the_hour = len(prices) > 1 and not (message.all("EXPORT") or message.all("FUEL"))
    for tag in slots.amounts("money"):
        phrase, clause = message.phrase(tag), message.clause(tag)
        if not (tag.per == "kwh" or (not tag.per and tag.number < 1)):
            continue
        if (
            message.within(phrase, "FUEL", "gas", "oil", "propane", "petrol")
            or message.within(phrase, "PEAK")
            or message.all("FINANCE")
        ):
            continue
        is_alone = sum(price.start in clause for price in prices) < 2
        exports = message.within(clause if is_alone else phrase, "EXPORT")
        if exports or slots.awaits == "export_price":
            message.read.update(exports)
            terms = slots.of("solar" if "solar" in slots.fields else "tariff")
            slots.put(terms, tag, export_price=tag.number)
        elif (
            slots.awaits != "fuel_price"
            and not is_by_the_hour
            and message.says(message.sentence(tag), "flat|electric(?:ity)?|power|rate|(?:i|we) pay")
        ):
            is_present = message.says(clause, "paying|is|are") and not message.says(clause, "if")
            is_present = is_present or message.says(clause, "(?:i|we) pay")
            slots.put(slots.of("tariff"), tag, price=tag.number, is_present=is_present)
