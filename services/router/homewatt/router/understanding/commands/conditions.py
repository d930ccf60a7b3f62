"""What "if it's under 40%", "before I leave at 7" or "but not after 9" makes of an order."""

import re

from homewatt.router.understanding.commands.tagging import Clause, is_same_device, kinds_of
from homewatt.router.understanding.commands.timings import EVERY_DAY, merged
from homewatt.router.understanding.commands.vocabulary import first_in
from homewatt.shared.contracts.commands import STOPPING, Order, Proviso, Timing

_OPPOSITES = {"above": "below", "plugged_in": "unplugged", "running": "stopped"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_SLOTS = {"until": "end", "before": "by", "by": "by", "after": "not_before"}


def as_timing(clause: Clause, order: Order, scene: Timing) -> bool:
    """Put the clause into the order, if it only says when. `scene` is when the user is out."""
    said, opening = clause.timing, clause.core.removeprefix("only ").split()[0]
    is_read = not clause.unread_besides("condition")
    if clause.opens("if"):
        return False
    is_ceiling = opening == "until" or (order.verb == "off" and clause.amounts)
    if is_ceiling and "ev_charger" in kinds_of(order.device) and not said.is_said:
        is_level = clause.amounts or clause.has("ready", "full")  # "until it's at 80%"
        if is_level and is_read and first_in(clause.core, "tests") != "below":
            order.amounts += clause.amounts
            return True
    if clause.device or clause.amounts:
        return False
    moment = said.start or said.by or said.not_before or said.end
    if said.prices and is_read and opening != "before":
        if opening != "until":
            order.timing = merged(order.timing, said)
        elif order.verb in (*STOPPING, "set"):  # "off until it's cheap"
            order.timing.prices = "dear"
        return bool(order.timing.prices)
    if opening in ("while", "whilst") or (said.start and said.end):
        stretch = said if said.is_said else scene if clause.has("away", "bed") else Timing()
        order.timing = merged(stretch, order.timing)
        return order.timing.is_stretch or bool(order.timing.part)
    if not said.is_said and clause.has("back", "leaving"):
        moment = (scene.end or scene.start) if clause.has("back") else scene.start
    if moment is None or moment.clock is None or clause.opens("each_time"):
        # "At 6, before the guests arrive" and "at 9, when they're in bed" have their time already.
        is_gloss = opening in ("when", "after") and clause.joint and not clause.has("it", "away")
        is_timed = order.timing.start or order.timing.now
        return bool(is_timed and (opening == "before" or is_gloss))
    slot = _SLOTS.get(opening, "start")
    more = Timing(weekdays=said.weekdays, day=said.day if slot == "start" else None)
    setattr(more, slot, moment.model_copy(update={"day": None if more.day else said.day}))
    order.timing = merged(order.timing, more)
    return True


def as_proviso(clause: Clause, order: Order) -> Proviso | None:
    """None unless it is wholly a test of a device's state."""
    core, test = clause.core.removeprefix("only "), first_in(clause.core, "tests")
    is_level, kinds = test in ("above", "below"), kinds_of(order.device)
    is_more = clause.unread_besides("condition") or clause.timing.is_said or clause.options
    if not test or is_more or clause.has("away", "back") or len(clause.amounts) != is_level:
        return None
    device = clause.device or ("thermostat" if clause.has("air") else "")
    # Of the air, "if it's over 90" may well mean outdoors.
    is_own = kinds & {"ev_charger", "battery", "water_heater"} or not is_level
    if (not device and is_own) or (device == "battery" and "ev_charger" in kinds):
        device = order.device
    turns = clause.opens("each_time") or clause.holds("turning")
    # A rule would fire after every cycle, where "when the washer finishes" means only this one.
    is_once = turns and test == "stopped" and not clause.opens("each_time")
    if not device or is_once or re.match("until|before|after|even|otherwise|or ", core):
        return None
    if core.startswith("unless") != bool(re.search(r"\bnot\b|n't\b", core)):
        test = _OPPOSITES[test]
    amount = next(iter(clause.amounts), None)
    fields = {"device": device, "test": test, "amount": amount, "triggers": turns}
    return Proviso.model_validate(fields)


def rule_out(clause: Clause, order: Order) -> bool:
    """Keep the order clear of what a negation rules out, and say whether that can be done."""
    said, timing = clause.timing, order.timing
    if clause.device and not is_same_device(order.device, clause.device):
        return True
    if not (said.is_said or clause.amounts or clause.options):
        is_reason = clause.opens("subject") and clause.verb not in ("on", "off", "charge")
        return is_reason or clause.verb not in ("set", order.verb)  # "don't stop it, slow it"
    if clause.unread_besides("condition"):
        return False
    if clause.opens("contrast") and _gives_another(clause, order):
        return True
    if clause.amounts:  # "but not past 70%"
        is_ceiling = first_in(clause.core, "tests") == "above" and not said.is_said
        is_ceiling = is_ceiling and "ev_charger" in kinds_of(order.device)
        order.amounts += clause.amounts if is_ceiling else []
        return is_ceiling
    bounds = Timing()
    if said.weekdays and not (said.has_hours or said.is_stretch):
        is_inverted = re.match("not|except", clause.core)  # as the days were read
        bounds.weekdays = [d for d in EVERY_DAY if (d in said.weekdays) == bool(is_inverted)]
    elif said.prices == "dear" and not timing.start:
        bounds.prices = "cheap"
    elif "not before" in clause.core:
        bounds.not_before = said.not_before
    elif not (said.start or said.weekdays or said.day):
        bounds.not_before, bounds.by = said.by or said.end, said.not_before
    elif said.start and said.end and not (timing.start or timing.now or said.weekdays):
        bounds.not_before, bounds.by = said.end, timing.by or said.start
    order.timing = merged(timing, bounds)
    return bounds.is_said


def _gives_another(clause: Clause, order: Order) -> bool:
    """As "120, not 130" and "at 11 pm, not 10" do."""
    said, timing = clause.timing, order.timing
    if clause.amounts:
        could_be_hour = clause.amounts[0].value <= 12 and (timing.has_hours or timing.minutes)
        return bool(could_be_hour or order.amounts) and order.amounts != clause.amounts
    if said.weekdays:
        return False
    is_other_time = (timing.has_hours or timing.day or timing.part) and not timing.weekdays
    return bool(order.options if clause.options else is_other_time or timing.is_stretch)
