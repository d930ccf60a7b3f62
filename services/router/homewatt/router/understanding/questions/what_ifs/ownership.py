"""Whether each item that a message names is one to buy, or one that the home already has."""

import re
from collections.abc import Collection
from itertools import pairwise

from homewatt.router.understanding.questions.what_ifs.slots import item_of
from homewatt.router.understanding.questions.what_ifs.tagging import State, Tag, Tagged

_LEAST_PRICE = 300
_LARGEST_BATTERY_KWH = 100


def has_a_price(message: Tagged) -> bool:
    sums = [t for t in message.all("AMOUNT") if t.value == "money" or message.after("paid|for", t)]
    return any(t.number >= _LEAST_PRICE and t.value in ("money", "") and not t.per for t in sums)


def settle_items(message: Tagged, being_priced: Collection[str] = ()) -> None:
    """Add the items that are only implied, and settle "the battery" and a bare "solar"."""
    for tag in message.all("ITEM"):
        if message.before(tag, "bids?|quotes?|proposals?|offers?|program|salesm.n|company"):
            tag.state = "new"
    _add_implied(message, being_priced)
    for tag in message.all("ITEM"):  # "a battery without solar" takes nothing away
        if message.after("without(?: any| an?)?", tag) and len(message.all("ITEM")) > 1:
            tag.state = "unwanted"
        lead = range(message.clause(tag).start, tag.start)
        is_anothers = message.cue("others", lead) and message.after(
            r"(?:has|have|got|went)(?: an?)?", tag
        )
        is_aside = message.cue("rules_out", lead) or is_anothers
        if is_aside and len({t.value for t in message.all("ITEM")}) > 1:
            tag.state = "unwanted"
    wanted, owned = set(being_priced), set[str]()
    for tag in message.all("ITEM"):
        if (
            item_of(tag) in owned
            and tag.start == tag.end
            and not message.has("add\\w*|more|another")
        ):
            tag.state = "owned"
        elif item_of(tag) in wanted and tag.state in ("definite", "new"):
            tag.state = "new"
        elif item_of(tag) in being_priced and tag.state == "owned":  # "my panels would cost $9k"
            tag.state = "unwanted" if message.has("already") else "new"
        elif tag.state in ("definite", "new"):
            tag.state = _first_mention(message, tag)
        if tag.state == "new":
            wanted.add(item_of(tag))
        elif tag.state == "owned":
            owned.add(item_of(tag))
    for one, other in pairwise(message.all("ITEM")):  # "I have solar and a battery"
        is_joined = re.fullmatch(
            r",? (?:and|with|plus)(?: an?)? ", message.text[one.end : other.start]
        )
        if one.state == "owned" and is_joined and not message.says(range(other.start), "if"):
            other.state = "owned"


def _first_mention(message: Tagged, tag: Tag) -> State:
    if tag.value == "ev" and message.all("AMOUNT", "miles", "km"):
        return "new"
    if message.cue("others", message.clause(tag)):
        return "new"
    end = len(message.text.rstrip("?!. "))
    last_sentence = message.sentence(Tag("", "", end, end))
    is_past = any(message.cue("past", span) for span in (message.sentence(tag), last_sentence))
    is_past = is_past and not message.has(
        r"if|would|quot\w+|should|financing|offer\w*|bids?|proposal"
    )
    is_inherited = item_of(tag) == "solar" and message.has("sellers?|previous owners?|came with")
    if is_inherited or message.has("already (?:have|own|got) (?:it|them|one)"):
        return "owned"
    if message.has("owe|saving (?:me|us)") and not message.has(r"would|quot\w+"):
        return "owned"
    is_dated = message.says(
        message.clause(tag),
        r"ago|(?:in|since) (?:\w+ )?(?:19|20)[012]\d|last (?:year|spring|summer|fall)",
    )
    is_done = message.says(message.clause(tag), "put|installed|bought|got|went|added|had|paid")
    if tag.state == "definite" and message.has(r"went (?:in|on|up)|(?:were|was) (?:installed|put)"):
        return "owned"
    if is_dated and is_done and not message.says(message.clause(tag), r"if|quot\w+|house|moved"):
        return "owned"
    if tag.state == "definite":
        is_offered = message.has(r"quot\w+|wants?|offer\w*|(?:do|just|add) the") or has_a_price(
            message
        )
        is_got = message.after(r"(?:get|got|getting|buy|bought|buying|install\w*|would) the", tag)
        return "new" if (is_offered or is_got) and not is_past else "owned"
    is_bare = not message.preceded_by("acquired", tag) and not message.preceded_by("added", tag)
    is_paid_for = message.after(
        r"(?:pa(?:y|id)|spen[dt]|invest\w*) .*(?:for|on|in)(?: an?| the)?", tag
    )
    is_past = is_past and (item_of(tag) in ("solar", "battery") or message.has("paid|bought|spent"))
    if is_past and (is_bare or is_paid_for or message.after("got|installed|bought|went", tag)):
        return "owned"
    if message.has(r"quot\w+|bids?|proposal") or message.after("(?:set|keen|sold|decided) on", tag):
        return "new"
    is_used = (
        message.preceded_by("used", tag)
        and not is_paid_for
        and not message.preceded_by("priced", tag)
    )
    is_read = (
        message.before(tag, "charging|output|production|exports?|use|usage") and tag.start < tag.end
    )
    is_a_source = message.after(r"(?:charg\w+|run\w*|ran) (?:my|our|the) .* with", tag)
    return "owned" if (is_bare and (is_used or is_read)) or is_a_source else "new"


def _imply(message: Tagged, item: str, size: Tag) -> None:
    """A size alone stands for its item, which is owned or not as it was when last named."""
    if size.per or message.within(message.phrase(size), "ITEM"):
        return
    named = [tag for tag in message.all("ITEM") if item_of(tag) == item and tag.end < size.start]
    is_ours = message.after("my|our", size) or (named and named[-1].state == "owned")
    message.add(Tag("ITEM", item, size.end, size.end, state="owned" if is_ours else "new"))


def _add_implied(message: Tagged, being_priced: Collection[str]) -> None:
    sums = has_a_price(message) or any(tag.per == "w" for tag in message.all("AMOUNT"))
    is_quote = message.has(r"quot\w+|offer\w*|system|install\w*|roof|bids?|sunrun")
    is_quote = is_quote or bool(message.all("FINANCE") or message.all("ITEM", "solar"))
    stores = message.all("ITEM", "battery", "powerwall")
    for size in message.all("AMOUNT", "kw") if not being_priced else ():
        sentence = message.sentence(size)
        loads = (message.within(sentence, kind) for kind in ("LOAD", "THING", "OLD", "UNPRICED"))
        if any(loads) or message.within(sentence, "ITEM", "ev", "heat_pump", "water_heater"):
            continue
        if is_quote or (sums and not stores) or (stores and size.end < stores[0].start):
            _imply(message, "solar", size)
    if (ppa := re.search(r"\bppa\b", message.text)) and not message.all("ITEM", "solar"):
        message.add(Tag("ITEM", "solar", ppa.end(), ppa.end()))
    is_for_sale = has_a_price(message) and not message.all("THING") and not message.all("OLD")
    is_stored = is_for_sale or message.all("OUTAGE")
    for size in message.all("AMOUNT", "kwh") if is_stored and not being_priced else ():
        if size.number <= _LARGEST_BATTERY_KWH:
            _imply(message, "battery", size)
    is_driven = any(t.per or t.number > 999 for t in message.all("AMOUNT", "miles", "km"))
    if (
        is_driven
        and (verb := re.search(r"\b(?:charg|plug)\w+", message.text))
        and not message.all("ITEM", "ev")
    ):
        message.add(Tag("ITEM", "ev", verb.end(), verb.end()))
    cars = message.all("OLD", "ev") + message.all("FUEL", "petrol")
    for tag in (
        message.all("ELECTRIFY") if cars or message.all("AMOUNT", "miles", "km", "mpg") else ()
    ):
        tag.kind, tag.value = "ITEM", "ev"
    is_of_fuel = message.all("FUEL", "gas", "petrol") and message.has("cheaper|vs|than")
    if is_of_fuel and not message.all("ITEM") and (verb := re.search(r"\bcharging", message.text)):
        message.add(Tag("ITEM", "ev", verb.start(), verb.end(), state="new"))
    for old in message.all("OLD", "heat_pump", "water_heater"):
        is_replaced = message.after(r"(?:replac\w+|electrify\w*)(?: the| my| our)?(?: \w+)?", old)
        if is_replaced and message.all("CARBON") and not message.all("ITEM", old.value):
            message.add(Tag("ITEM", old.value, old.end, old.end))
    for tag in message.all("UNPRICED"):
        if message.words(tag) == "hybrid" and message.all("OLD", "water_heater"):
            tag.kind, tag.value, tag.state = "ITEM", "water_heater", "new"
        elif message.words(tag) == "hybrid" and message.all("AMOUNT", "mpg"):
            tag.kind, tag.value = "OLD", "ev"
    if message.all("OLD", "water_heater") and not message.all("FUEL"):
        for word in re.finditer(
            r"(?<=gallon )electric|(?<=is )electric|(?<='s )electric", message.text
        ):
            message.add(Tag("FUEL", "resistance", *word.span()))
    # A bare "tank" may hold oil.
    has_tank = message.has("water|cylinder|electric tank") and message.all("OLD", "water_heater")
    is_listed = message.has(r"heat pump(?:,| and| or)(?: an?)? (?:hot )?water")
    is_of_water = has_tank and not (message.all("OLD", "heat_pump") or is_listed)
    if is_of_water and not message.all("ITEM", "water_heater") and "heat_pump" not in being_priced:
        for tag in message.all("ITEM", "heat_pump"):  # "swap my water heater for a heat pump one"
            if "pump" in message.words(tag):
                tag.value = "water_heater"
