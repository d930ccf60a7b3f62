"""Correcting an order: what is newly said goes in, and the rest is kept."""

from datetime import time

from homewatt.router.understanding.commands.timings import filled, put_after, shifted
from homewatt.shared.contracts.commands import HOURS_OF, STARTING, Moment, Order, PartOfDay, Timing

CLOCKS = ("start", "by", "not_before", "end")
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


def as_hour(old: Order, new: Order) -> None:
    """In "make it 11", a small bare number is the hour, or the length, that the order had."""
    is_clocked = any(getattr(old.timing, slot) for slot in CLOCKS)
    bare = next((a.value for a in new.amounts if not (a.unit or a.is_change)), 0)
    if not 0 < bare <= 12 or any(amount.value <= 12 for amount in old.amounts):
        return
    if is_clocked:
        new.timing.start = Moment(clock=time(int(bare) % 12), ambiguous=True)
    elif old.timing.minutes:
        new.timing.minutes = 60 * bare
    elif (old.timing.delay_minutes or 0) >= 60:
        new.timing.delay_minutes = 60 * bare
    else:
        return
    new.amounts, new.verb = [], "set" if new.verb in ("up", "down") else new.verb  # "bump it to 11"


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
    for slot in CLOCKS:
        former, moment = getattr(old, slot), getattr(new, slot)
        if former and former.clock and moment and not (former.ambiguous or new.part):
            put_after(moment, shifted(former, -6 * 60))  # of am and pm, the nearer
    if new.part and old.start and old.start.clock and not new.has_hours:
        old = _moved_to(new.part, old, old.start.clock)
    said = filled(new)
    gone = {slot for each in said for slot in _DISPLACES.get(each, ())}
    is_at_night = new.start and new.start.clock and not 6 <= new.start.clock.hour < 18
    if new.start and not (new.start.ambiguous or (old.part == "night" and is_at_night)):
        gone.add("part")
    return Timing(**{slot: v for slot, v in filled(old).items() if slot not in gone} | said)


def _moved_to(part: PartOfDay, old: Timing, clock: time) -> Timing:
    """The hour is kept if that part of the day has it: "in the morning, not the evening"."""
    first, last = (18, 30) if part == "night" else HOURS_OF[part]
    if first <= clock.hour < last or clock.hour + 24 < last:
        return old
    other = clock.replace(hour=(clock.hour + 12) % 24)
    is_kept = first <= other.hour < last and not old.end
    return old.model_copy(update={"start": Moment(clock=other) if is_kept else None, "end": None})
