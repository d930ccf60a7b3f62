"""Which what-if a message asks, and whether it goes on from the last."""

from dataclasses import replace

from homewatt.router.understanding import mood
from homewatt.router.understanding.questions.what_ifs.export_terms import is_of_export_terms
from homewatt.router.understanding.questions.what_ifs.habits import CLIMATE, things_in
from homewatt.router.understanding.questions.what_ifs.ownership import has_a_price, settle_items
from homewatt.router.understanding.questions.what_ifs.slots import EQUIPMENT, NAMES, item_of
from homewatt.router.understanding.questions.what_ifs.tagging import Tag, Tagged
from homewatt.shared.contracts.what_ifs import WhatIf

_LONGEST_FRAGMENT_WORDS = 30
_LENGTHS = ("hours", "days", "weeks")


def kind_of(message: Tagged, *, is_weighing: bool = False) -> str | None:
    """For a message that stands alone. `is_weighing`: it is already known to be a what-if."""
    settle_items(message)
    if _is_an_order(message) or _is_general(message) or message.cue("puzzles"):
        return None
    if _is_of_the_panel(message):
        return "panel"
    if _is_of_an_outage(message):
        return "outage"
    if message.cue("endures") and not message.cue("payback"):
        return None
    new = _items(message, "new")
    if message.cue("sizes") and new and not new & {"solar", "battery"}:
        return None  # what size of heat pump a house needs is not worked out here
    has_figures = has_a_price(message) or bool(
        message.all("AMOUNT", "money") and message.cue("ours")
    )
    is_a_choice = message.has("or") and message.all("FUEL")
    weighs = is_weighing or message.cue("weighs") or bool(new and (has_figures or is_a_choice))
    if new:
        is_a_fault = message.cue("troubled") and not (is_weighing or has_figures)
        weighs = weighs or message.cue("sizes") or bool(message.all("CARBON"))
        is_costed = message.cue("costs") or message.has("could|will|cover")
        is_costed = is_costed and bool(message.all("AMOUNT")) and not message.cue("was")
        return "buy" if (weighs or is_costed) and not is_a_fault else None
    if is_of_export_terms(message):
        return "buy"
    is_of_payback = message.cue("payback") and not message.has(r"worth (?!it|the)\w+")
    was_paid_for = message.has("paid|spent") and has_a_price(message)
    is_of_payback = is_of_payback or was_paid_for or bool(message.all("FINANCE") and has_figures)
    is_habit = (
        message.has("clean\\w*|wash\\w*|this month")
        or message.all("TIME")
        or message.all("AMOUNT", "degrees")
        or message.cue("moves")
    )
    if _items(message, "owned") and is_of_payback and not (is_habit or _takes_away(message)):
        return "owned"
    habit = _habit(message)
    is_taken_away = _takes_away(message) and not message.all("AMOUNT", "runs")
    if weighs and is_taken_away and habit in (None, "use"):
        return "buy"
    is_asked = (mood.is_question(message.text) or message.has("bill")) and not message.cue("was")
    is_imagined = message.cue("imagines") and not (message.cue("was") or message.cue("elsewhere"))
    is_imagined = is_imagined or (
        habit == "use" and bool(message.all("CARBON")) and message.has("if")
    )
    is_sized = habit == "prices" or (habit == "run" and message.cue("costs"))
    is_sized = is_sized and is_asked and not message.cue("elsewhere")
    if habit and (is_weighing or is_imagined or (is_sized and message.all("AMOUNT"))):
        return habit
    return _of_carbon(message) if message.all("CARBON") else None


def _is_an_order(message: Tagged) -> bool:
    is_conditional = message.text.startswith("if it") and mood.is_imperative(message.text)
    return is_conditional or (message.cue("orders") and mood.may_propose(message.text))


def _habit(message: Tagged) -> str | None:
    """A what-if is priced only if its words bear it out, since its answer looks sure of itself."""
    named = {tag.value for tag in things_in(message)}
    units = {tag.value for tag in message.all("AMOUNT")}
    is_timed = bool(message.all("TIME") or message.all("PEAK") or message.all("DAYS"))
    is_moved = message.cue("moves") or (is_timed and message.has("instead|rather|vs"))
    if message.all("TARIFF") and not named:
        return None
    if message.cue("of_prices") and not named and not message.cue("uses"):
        return "prices"
    if message.all("UNPRICED") and not units & {"kw", "w", "kwh"}:
        return None
    is_of_climate = named <= set(CLIMATE) and (bool(named) or message.has("house|home|it"))
    bare = [t for t in message.all("AMOUNT", "") if not t.per]
    has_level = any(55 <= t.number <= 90 or 15 <= t.number <= 28 for t in bare)
    has_level = has_level and not units & {"kw", "w"}
    is_set = units & {"degrees", "celsius"} or has_level or message.has("warmer|cooler|set ?back")
    if message.all("PRECOOL") or "thermostat" in named or (is_set and (is_of_climate or not named)):
        return "setpoint"
    if is_set and units & {"degrees", "celsius"}:
        return None  # of a tank or a fridge
    is_sized = units & {"kw", "w"} or any(t.per for t in message.all("AMOUNT", "kwh"))
    if is_moved and (is_timed or not is_sized) and not (named and message.cue("swaps")):
        return "move"
    if is_sized and "percent" not in units and (named or units & {"hours", "minutes", "kwh"}):
        is_given_up = named and message.cue("stops") and not message.cue("swaps")
        return "use" if is_given_up and not units & {"kw", "w"} else "run"
    if "percent" in units and (named or (message.cue("uses") and not is_timed)):
        return "use"
    if message.cue("swaps") or _items(message, "owned") == {"battery"}:
        return None
    if is_timed and not (named <= set(CLIMATE) and named and message.cue("stops")):
        return "move"
    if named and "hours" in units:
        return "use" if len(message.all("AMOUNT", "hours")) > 1 else "run"
    return "use" if named and message.cue("stops") and not is_timed else None


def _items(message: Tagged, state: str) -> set[str]:
    return {item_of(tag) for tag in message.all("ITEM") if tag.state == state}


def _is_general(message: Tagged) -> bool:
    """How things work, and what rebates there are, are for the guide."""
    if message.all("AMOUNT"):
        return False
    sought = [
        t for t in message.all("REBATE") if not message.after("(?:after|without|no)(?: the)?", t)
    ]
    return message.cue("general") or (bool(sought) and not message.cue("payback"))


def _is_of_the_panel(message: Tagged) -> bool:
    if message.has("trip(?:s|ped|ping)") and not message.has("will|would|add\\w*|without"):
        return False
    is_rated = message.all("AMOUNT", "amps")
    has_load = message.all("LOAD") or message.all("THING") or _items(message, "new")
    has_load = has_load or message.all("AMOUNT", "kw")
    is_named = message.all("PANEL") or message.has(
        r"(?:amps?|\d+a|my|our|the) (?:panel|service|main)"
    )
    is_sized = any(tag.number >= 60 for tag in is_rated) and message.cue("room")
    if is_rated and has_load and (is_named or is_sized or message.has(r"electrician|upgrad\w+")):
        return True
    return bool(is_named and message.cue("room") and (is_rated or has_load or message.cue("ours")))


def _is_of_an_outage(message: Tagged) -> bool:
    stores = message.all("ITEM", "battery", "powerwall") or message.all("AMOUNT", "kwh")
    is_timed = bool(message.all("AMOUNT", *_LENGTHS))
    if message.has("did") or (message.cue("payback") and not is_timed):
        return False
    if message.all("OUTAGE") and not (has_a_price(message) and message.cue("payback")):
        return bool(stores or message.has("kwh|back ?up|what if")) and (
            is_timed or message.cue("lasts")
        )
    is_of_running = message.cue("endures") or (is_timed and message.has("run|power|keep|last"))
    return (
        bool(stores)
        and is_of_running
        and (
            message.cue("ours") or is_timed or bool(message.all("ESSENTIALS") or things_in(message))
        )
        and "battery" in _items(message, "new")
    )


def _takes_away(message: Tagged) -> bool:
    """For good. Doing without something for some hours is a change of habit."""
    kinds = ("ITEM", "THING", "OLD")
    is_removed = any(tag.state == "removed" and tag.kind in kinds for tag in message.tags)
    is_partly = message.all("TIME") or message.all("SEASON") or message.all("AMOUNT", *_LENGTHS)
    return is_removed and not is_partly and (message.cue("imagines") or message.has("would|should"))


def _of_carbon(message: Tagged) -> str | None:
    """One appliance's carbon, or the panels', is what taking it away would change."""
    if not message.cue("ours") or message.cue("lessens") or mood.is_imperative(message.text):
        return None
    parts = [tag for tag in message.tags if tag.kind in ("ITEM", "THING", "OLD")]
    for tag in parts:
        tag.state = "removed"
    return "buy" if parts else "carbon"


def continued_kind(message: Tagged, last: WhatIf, awaits: str) -> str | None:
    """What the message makes of the last request. None if it starts afresh."""
    is_long = len(message.text.split()) > _LONGEST_FRAGMENT_WORDS
    if (message.cue("was") and last.change != "carbon") or is_long or _is_general(message):
        return last.change if awaits and message.all("AMOUNT") and not message.cue("was") else None
    is_told = message.has("(?:is|are) now") and message.all("PEAK") and not awaits
    if is_told or (
        message.cue("elsewhere") and not (message.all("AMOUNT") or message.all("TARIFF"))
    ):
        return None
    is_imperative = mood.is_imperative(message.text) and mood.may_propose(message.text)
    if _is_an_order(message) or (is_imperative and not (message.cue("leads_on") or awaits)):
        return None
    if not message.tags:
        is_answer = awaits == "replaces" and message.has(r"electric\w*")
        is_answer |= last.change in ("buy", "owned") and message.cue("payback")
        is_answer |= last.change == "buy" and message.cue("resizes")
        is_answer |= message.cue("by_month") and not message.has("use|used|bill")
        is_answer |= last.change == "outage" and message.has("whole|everything")
        return last.change if is_answer else None
    alone = replace(message, tags=[Tag(**vars(tag)) for tag in message.tags], read=set())
    kind = kind_of(alone)
    asks = message.has(r"how(?! about)|what(?:'s| is| are| does| do)|why|when|which")
    is_fragment = message.cue("leads_on") or not (
        asks or mood.is_question(message.text.rstrip("?"))
    )
    is_resized = bool(message.all("AMOUNT")) and (bool(awaits) or message.has("it|that|they|at|if"))
    is_fragment = is_fragment or message.has("(?:that|it) compare")
    if last.change == "panel" and message.has("room|fit|handle|capacity") and things_in(message):
        return "panel"
    is_of_it = message.has("it|them") and not things_in(message) and not message.all("ITEM")
    is_of_it = is_of_it and is_fragment and last.change in EQUIPMENT
    if is_of_it and kind in (None, "move", "use", "run"):
        return last.change
    if last.change == "buy":
        return _after_purchases(alone, last, kind, is_fragment or is_resized or bool(awaits))
    if last.change not in EQUIPMENT:
        goes_on = is_fragment or is_resized or message.all("CARBON")
        return _after_a_habit(alone, last, kind, awaits) if goes_on else None
    if last.change == "outage" and message.cue("endures"):
        return "outage"
    is_a_load = last.change == "panel" and kind == "buy" and not message.cue("payback")
    if (last.change, kind) in (("owned", "prices"), ("outage", "run"), ("outage", "use")):
        kind = None
    is_its_own = (
        kind in (None, last.change) or is_a_load or (bool(awaits) and kind not in EQUIPMENT)
    )
    return last.change if (is_fragment or is_resized) and is_its_own else None


def _after_a_habit(message: Tagged, last: WhatIf, kind: str | None, awaits: str) -> str | None:
    if message.all("CARBON"):
        return "use" if last.change == "use" else None
    if kind in EQUIPMENT or _items(message, "new"):
        return None
    if last.change == "use" and last.hours and message.all("AMOUNT", "kw", "w"):
        return "run"
    if awaits:
        return last.change
    habit, named = _habit(message), {tag.value for tag in things_in(message)}
    if last.change == "move" and last.hours and message.all("AMOUNT", "hours"):
        return "run"
    if named and last.change == "setpoint":
        return "setpoint" if named <= set(CLIMATE) else None
    is_another = habit not in (None, last.change) and (named or (kind and not message.has("it")))
    is_a_date = {tag.kind for tag in message.tags} == {"SEASON"} and last.change != "setpoint"
    return None if is_another or is_a_date or (named and last.change == "prices") else last.change


def _after_purchases(message: Tagged, last: WhatIf, kind: str | None, leans: bool) -> str | None:
    had = {item for item in NAMES if getattr(last.buy, item, None)}
    if "battery" in had and message.all("OUTAGE") and message.cue("lasts"):
        return "outage"
    if kind == "panel" and not things_in(message):
        return "panel"
    kind = kind or ("prices" if message.cue("of_prices") else None)
    is_of_prices = kind == "prices" and had and had <= {"solar", "battery"}
    is_a_figure = kind in ("run", "use") and not (things_in(message) and message.cue("imagines"))
    if kind not in (None, "buy", "carbon") and not (
        is_of_prices or is_a_figure or (kind == "move" and "ev" in had)
    ):
        return None
    return "buy" if _adds_to_purchases(message, had, leans) else None


def _adds_to_purchases(message: Tagged, had: set[str], leans: bool) -> bool:
    new = _items(message, "new")
    if message.all("CARBON"):
        return not new and (not message.cue("ours") or message.has("that|it|they|would"))
    if any(tag.state != "removed" for tag in message.all("THING")) and not message.all("AMOUNT"):
        return False
    if _takes_away(message) and not message.all("ITEM") and not message.cue("adds"):
        return False
    if new - had:
        is_added = message.cue("adds") or not message.cue("weighs")
        return (
            (message.cue("leads_on") and is_added)
            or message.has("too|as well|also")
            or (not message.cue("weighs") and leans)
        )
    if (not new and message.cue("payback")) or message.cue("resizes"):
        return True
    is_whole = bool(new) and message.cue("weighs") and not message.has("the|it|that")
    return leans and not (is_whole and had - new)
