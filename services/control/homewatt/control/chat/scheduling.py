"""When an order is carried out, as an action's `at`, `until` and `repeat`."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from homewatt.control.chat.calls import Unclear
from homewatt.control.chat.wishes import Wish
from homewatt.control.devices.model import STARTS, Device
from homewatt.control.proposals.model import WEEKDAYS, Repeat
from homewatt.control.proposals.outlook import DAY_STEPS, STEP, Outlook, outlook_from
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import HOURS_OF, Moment, Timing
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

DAY = timedelta(days=1)
_LEAST_NIGHTLY_CHARGE_H = 4
_HEAD_START = timedelta(hours=1)
_REPEATS: dict[tuple[int, ...], Repeat] = {
    (0, 1, 2, 3, 4, 5, 6): "daily", (0, 1, 2, 3, 4): "weekdays", (5, 6): "weekends",
}  # fmt: skip


@dataclass
class When:
    """Wall times, in the home's zone. One with a zone is an exact instant."""

    at: datetime | None = None
    until: datetime | None = None
    repeat: Repeat | None = None
    last_day: date | None = None
    reason: str = ""


def wall(ctx: Context, instant: datetime | None = None) -> datetime:
    instant = instant or ctx.now
    return ctx.home.local(instant).replace(tzinfo=None) if instant.tzinfo else instant


def next_showing(moment: Moment, after: datetime, day: date | None = None) -> datetime:
    """A day that was named is kept to, even if the time has passed."""
    day = moment.day or day
    shown = datetime.combine(day or after.date(), moment.clock or time())
    return shown + DAY if day is None and shown <= after else shown


def by_clock(ctx: Context, timing: Timing, after: datetime | None = None) -> When:
    """`after` is when the order before it starts, where this one follows on from that."""
    now, when = wall(ctx), When()
    start, end = timing.start or timing.not_before, timing.end
    if timing.part and not (start or timing.now or timing.delay_minutes):
        first, last = HOURS_OF[timing.part]
        start = Moment(clock=time(first))
        end = end or (None if timing.minutes else Moment(clock=time(last)))
        when.reason = f"I took the {timing.part} to start at {wording.clock(first)}."
    if start and start.clock:
        when.at = next_showing(start, after or now, timing.day)
        is_small_hours = start.clock.hour < 6 and timing.part == "night"
        if timing.day and (is_small_hours or (start.clock == time() and not end)):
            # "Friday night at 1" is on Saturday, unless it is that night already.
            when.at += DAY * (timing.day > now.date() or when.at <= now)
        if end and not (timing.day or timing.weekdays or after):
            # A window that is open now is meant, rather than tomorrow's.
            when.at -= DAY * (not end.day and next_showing(end, when.at - DAY) > now)
    elif timing.day and timing.day > now.date() and not timing.delay_minutes:
        if not (end or timing.last_day or timedelta(minutes=timing.minutes or 0) >= DAY):
            raise Unclear(f"At what time on {wording.day(timing.day)}?", "time")
        when.at = datetime.combine(timing.day, time())
    if timing.delay_minutes:
        when.at = _later_by(ctx, when.at, timing.delay_minutes)
    if end:
        when.until = next_showing(end, wall(ctx, when.at))
    elif timing.minutes:
        when.until = _later_by(ctx, when.at, timing.minutes)
    elif timing.last_day and not timing.weekdays:
        when.until = datetime.combine(timing.last_day + DAY, time())
    return when


def when_of(
    ctx: Context, timing: Timing, device: Device, wishes: list[Wish], after: datetime | None
) -> When:
    is_run = any(wish.action in (*STARTS, "set_power") for wish in wishes)
    is_run = is_run and not device.can("set_temperature")
    is_exact = bool(timing.start or timing.now or timing.delay_minutes)
    is_free = timing.by or (timing.part == "night" and not (timing.not_before or timing.end))
    if not is_exact and (timing.prices or (is_run and is_free)):
        when = _by_price(ctx, timing, device, wishes, is_run)
    elif timing.by and not is_exact:
        if timing.not_before or timing.minutes or timing.end:
            raise Unclear("At what time should it start?", "time")
        when = When(next_showing(timing.by, wall(ctx), timing.day))
        if when.at and wishes[-1].action != "turn_off":
            when.at = max(wall(ctx), when.at - _HEAD_START)
            when.reason = "It starts an hour early, to get there in time."
    else:
        when = by_clock(ctx, timing, after)
        if is_run and timing.by:
            _check_deadline(ctx, when, timing, _hours_needed(device, timing, wishes))
        if timing.not_before and timing.start and when.at:
            raise Unclear("That gives two times to start. Which should it be?", "time")
    if timing.weekdays:
        when.repeat = _REPEATS.get(tuple(timing.weekdays), [WEEKDAYS[d] for d in timing.weekdays])
    if when.repeat:
        if when.at is None:
            raise Unclear("At what time of day?", "time", "When power is cheapest")
        when.last_day = timing.last_day
    return when


def _later_by(ctx: Context, at: datetime | None, minutes: float) -> datetime:
    """In real time, whatever the clocks do meanwhile."""
    start = at or ctx.now
    instant = start if start.tzinfo else start.replace(tzinfo=ctx.home.zone)
    return instant.astimezone(UTC) + timedelta(minutes=minutes)


def _check_deadline(ctx: Context, when: When, timing: Timing, hours: float) -> None:
    start = wall(ctx, when.at)
    done = start + timedelta(hours=hours)
    if timing.by and not when.until and done > next_showing(timing.by, start):
        when.reason = f"Started then, it is done at about {done:%H:%M}, later than you wanted."


def _by_price(
    ctx: Context, timing: Timing, device: Device, wishes: list[Wish], is_run: bool
) -> When:
    is_habit = device.kind in ("pool_pump", "water_heater", "hvac") and timing.prices
    is_once = timing.day or timing.by
    typical = bool(timing.weekdays or (is_habit and not is_once))
    opens, closes = bounds(ctx, timing)
    outlook = outlook_from(ctx, opens.replace(tzinfo=ctx.home.zone) - STEP)
    if outlook is None:
        question = "I have no prices for this home, so I cannot tell the cheap hours from the dear."
        raise Unclear(f"{question} At what times should it be?", "time", "11 pm to 5 am")
    if outlook.is_flat(typical=typical) and not is_run:
        scope = "hour" if typical else "hour of the coming day"
        raise Invalid(f"Power costs the same at every {scope}, so timing it would save nothing.")
    if timing.prices == "dear":
        if closes or timing.minutes or timing.not_before:
            raise Unclear("Should it be for the peak hours, or at times of your own?", "time")
        first, steps = outlook.peak(typical=typical)
        reason = f"Those are the dearest hours, at {_price(ctx, outlook, first, steps, typical)}."
    else:
        hours = _hours_needed(device, timing, wishes)
        steps = min(DAY_STEPS - 4, math.ceil(4 * hours))
        room = (closes - opens) // STEP if closes else DAY_STEPS + steps
        if steps > room:
            raise Invalid(f"{device.name} needs {hours:.2g} hours, and that leaves it too few.")
        latest = min(DAY_STEPS, room - steps + 1)
        first = outlook.best_start(steps, typical=typical, latest=latest)
        reason = f"Those are the cheapest hours, at {_price(ctx, outlook, first, steps, typical)}."
        if outlook.is_flat(typical=typical):
            reason = "Power costs the same at every hour then."
    at = outlook.start + first * STEP
    if typical:
        at = next_showing(Moment(clock=outlook.clock(first)), wall(ctx, outlook.start))
    return When(at, at + steps * STEP, "daily" if typical else None, reason=reason)


def bounds(ctx: Context, timing: Timing) -> tuple[datetime, datetime | None]:
    """The stretch within which the cheapest hours are looked for."""
    now = wall(ctx)
    soonest = now - timedelta(minutes=now.minute % 15, seconds=now.second) + STEP
    bounded = Timing(day=timing.day, part=timing.part, start=timing.start or timing.not_before)
    opens, closes = soonest, None
    if bounded.part or bounded.start:
        stretch = by_clock(ctx, bounded)
        opens, closes = stretch.at or soonest, stretch.until
    elif timing.day:
        opens = datetime.combine(timing.day, time())
        closes = opens + DAY
    opens = max(soonest, opens + timedelta(minutes=-opens.minute % 15))
    if deadline := timing.by or timing.end:
        closes = next_showing(deadline, opens)
        opens = max(opens, closes - DAY)
    return opens, closes


def _hours_needed(device: Device, timing: Timing, wishes: list[Wish]) -> float:
    ratings, values = device.ratings, {wish.action: wish.value for wish in wishes}
    if timing.minutes:
        return max(0.25, timing.minutes / 60)
    if device.kind in ("ev_charger", "battery") and ratings.capacity_kwh and ratings.power_kw:
        limit = values.get("set_charge_limit") or device.number("charge_limit_percent", 100)
        rate = values.get("set_max_rate") or values.get("set_power")
        rate_kw = abs(float(rate or device.number("max_rate_kw", ratings.power_kw)))
        kwh = max(0, float(limit) - device.number("charge_percent")) / 100 * ratings.capacity_kwh
        least = _LEAST_NIGHTLY_CHARGE_H if timing.weekdays else 0.25
        return max(kwh / ratings.efficiency / rate_kw, least)
    if ratings.cycle_minutes:
        return ratings.cycle_minutes.get(str(values.get("start_cycle") or "normal"), 60) / 60
    if ratings.run_hours_per_day:
        return ratings.run_hours_per_day
    raise Unclear("For how long should it run?", "time", "For 1 hour", "For 4 hours")


def _price(ctx: Context, outlook: Outlook, first: int, steps: int, typical: bool) -> str:
    prices = outlook.day(typical=True) * 2 if typical else outlook.prices.import_price
    mean = sum(prices[first : first + steps]) / steps
    over = " on average over the coming week" if typical else ""
    return f"{wording.money(mean, ctx.home.currency, 3)} a kWh{over}"
