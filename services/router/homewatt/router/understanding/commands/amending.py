"""Correcting an order: what is newly said goes in, and the rest is kept."""

from homewatt.router.understanding.commands.timings import filled
from homewatt.shared.contracts.commands import STARTING, Order, Timing

_STARTS = {"now", "start", "delay_minutes", "not_before", "prices"}
# What each newly said part of a timing takes the place of, besides its own old value.
_DISPLACES = {
    "now": _STARTS | {"day", "part", "by", "weekdays", "last_day"},
    "delay_minutes": _STARTS | {"day", "part", "by", "weekdays", "last_day"},
    "start": _STARTS,
    "prices": _STARTS | {"end"},
    "not_before": _STARTS - {"prices"},
    "by": {"now", "start", "delay_minutes", "end"},
    "end": {"minutes", "last_day"},
    "minutes": {"end", "last_day"},
    "day": {"now", "delay_minutes", "weekdays"},
    "weekdays": {"now", "delay_minutes", "day"},
    "part": {"now", "delay_minutes"},
}


def correct(order: Order, new: Order) -> None:
    order.timing = corrected_timing(order.timing, new.timing)
    order.device, order.options = new.device or order.device, new.options or order.options
    was, said = order.amounts[-1] if order.amounts else None, next(iter(new.amounts), None)
    if was and said and said.is_change and not was.is_change:  # "72", then "2 degrees warmer"
        was.value += said.value
        return
    if was and said and was.is_change and 0 < said.value <= 10 and not said.is_change:
        was.value = said.value if was.value > 0 else -said.value  # "down 2", then "make it 3"
    elif said:
        others = {"%", "kW"} - {said.unit} if said.unit else set()
        order.amounts = [each for each in order.amounts if each.unit in others] + new.amounts
        order.verb = "set" if order.verb in ("off", "save") and not was else order.verb
    if new.verb != "set" and (new.verb != "on" or order.verb == "off"):
        order.verb = new.verb
        order.amounts = order.amounts if said or new.verb in STARTING else []


def corrected_timing(old: Timing, new: Timing) -> Timing:
    said = filled(new)
    gone = {slot for each in said for slot in _DISPLACES.get(each, ())}
    if new.part and old.part and new.part != old.part:
        gone |= {"start", "end"}
    is_at_night = new.start and new.start.clock and not 6 <= new.start.clock.hour < 18
    if new.start and not (new.start.ambiguous or (old.part == "night" and is_at_night)):
        gone.add("part")
    return Timing(**{slot: v for slot, v in filled(old).items() if slot not in gone} | said)
