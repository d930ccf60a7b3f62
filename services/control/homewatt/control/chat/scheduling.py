"""When a request wants something done, as an action's `at`, `until` and `repeat`."""

import math
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from homewatt.control.chat.hearing import Heard, Unclear
from homewatt.control.chat.wishes import Wish
from homewatt.control.devices.model import STARTS, Device
from homewatt.control.proposals.model import ActionRequest, Repeat
from homewatt.control.proposals.outlook import DAY_STEPS, STEP, Outlook, outlook_from
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid
from homewatt.shared.language import ClockTime

_ONCE = "today|tonight|tomorrow|once|this (?:morning|afternoon|evening|time)"
_LEAST_NIGHTLY_CHARGE_H = 4


@dataclass
class When:
    """Wall times, in the home's zone. One with a zone is an exact instant."""

    at: datetime | None = None
    until: datetime | None = None
    repeat: Repeat | None = None
    last_day: date | None = None
    reason: str = ""


def when_of(ctx: Context, heard: Heard, device: Device, wishes: list[Wish]) -> When:
    now = ctx.home.local(ctx.now).replace(tzinfo=None)
    is_run = any(wish.action in STARTS for wish in wishes) and device.kind != "hvac"
    exact = heard.times or heard.delay or (heard.window and not heard.window.vague)
    vaguely_at_night = is_run and heard.window and heard.has("\\w*nights?|nightly")
    if exact and heard.cheap_hours and not _starts_cheap(ctx, heard, now):
        exact = False  # "I plug in at 6 pm" tells how things are, not what is wanted
    if not exact and (heard.cheap_hours or heard.dear_hours or vaguely_at_night):
        when = _by_price(ctx, heard, device, is_run)
    else:
        when = _by_clock(ctx, heard, now)
        if when.at and not when.until and is_run and device.kind == "pool_pump":
            when.until = when.at + timedelta(hours=device.ratings.run_hours_per_day or 6)
    if when.repeat and when.at is None:
        raise Unclear("At what time of day?", "time", "When power is cheapest")
    if when.repeat and heard.periods and heard.periods[-1].last > ctx.today:
        when.last_day = heard.periods[-1].last
    return when


def request_for(device: Device, wish: Wish, when: When) -> ActionRequest:
    if wish.lasting:
        when = When()
    elif wish.action == "start_cycle":  # a cycle ends by itself
        when = replace(when, until=None)
    is_run = wish.action in STARTS and when.until and not device.can("set_temperature")

    def text(instant: datetime | None) -> str | None:
        return instant.isoformat(timespec="minutes") if instant else None

    return ActionRequest(
        device=device.id,
        action=wish.action,
        value=wish.value,
        unit=wish.unit,
        at=text(when.at),
        until=text(when.until),
        then="turn_off" if is_run else None,
        repeat=when.repeat,
        last_day=when.last_day,
    )


def settled(clock: ClockTime) -> time:
    if clock.ambiguous:
        hour = clock.label.rpartition(" ")[0] or "12"
        raise Unclear(f"Do you mean {hour} am or {hour} pm?", "half_of_day", "am", "pm")
    return clock.time


def next_showing(clock: time, after: datetime, day: date | None = None) -> datetime:
    wall = datetime.combine(day or after.date(), clock)
    return wall + timedelta(days=wall <= after and (day is None or day == after.date()))


def window_times(heard: Heard, now: datetime) -> tuple[datetime, datetime]:
    """The next such window, or the one that is open now."""
    assert heard.window
    start, end = heard.window.start_minute, heard.window.end_minute
    if heard.window.vague and heard.has(r"from \d\d? (?:to|until) \d\d?"):
        settled(ClockTime(time(start // 60 % 12), ambiguous=True))
    length = timedelta(minutes=(end - start) % 1440 or 1440)
    at = datetime.combine(heard.day or now.date(), time()) + timedelta(minutes=start)
    if heard.day is None and at + length <= now:
        at += timedelta(days=1)
    return at, at + length


def _by_clock(ctx: Context, heard: Heard, now: datetime) -> When:
    when = When(repeat=heard.repeat)
    day = None if heard.repeat else heard.day
    if heard.window:
        when.at, when.until = window_times(replace(heard, periods=heard.periods * bool(day)), now)
        if heard.window.vague:
            when.reason = f"I took that to mean {heard.window.label}."
        if heard.repeat and when.at <= now:
            when.at, when.until = when.at + timedelta(days=1), when.until + timedelta(days=1)
    elif start := heard.time("at", "after", "by"):
        when.at = next_showing(settled(start), now, day)
    elif heard.delay:
        when.at = ctx.now + heard.delay
    elif day and day > ctx.today and not heard.has("until|through"):
        raise Unclear(f"At what time on {wording.day(day)}?", "time")
    later = [each for each in heard.times if each is not heard.time("at", "after", "by")]
    if later and not heard.window:
        begun = when.at.replace(tzinfo=None) if when.at and not heard.delay else now
        when.until = later[0].next_after(begun, day if when.at is None else None)
    elif heard.duration and not (heard.repeat and heard.duration >= timedelta(days=1)):
        when.until = _later_by(ctx, when.at, heard.duration, wall=bool(heard.repeat))
    elif heard.periods and not heard.repeat and heard.has("until|through"):
        last = heard.periods[-1].last + timedelta(days=heard.has("through"))
        when.until = datetime.combine(last, time())
    elif heard.duration:
        when.last_day = ctx.today + heard.duration
    return when


def _starts_cheap(ctx: Context, heard: Heard, now: datetime) -> bool:
    outlook = outlook_from(ctx, ctx.now)
    if outlook is None:
        return True
    try:
        start = _by_clock(ctx, heard, now).at or now
    except Unclear:
        return False
    prices = outlook.day(typical=True)
    step = (4 * start.hour + start.minute // 15 - outlook.slot(0)) % DAY_STEPS
    return prices[step] <= min(prices) + (max(prices) - min(prices)) / 4


def _later_by(ctx: Context, at: datetime | None, length: timedelta, *, wall: bool) -> datetime:
    if at is None:
        return ctx.now + length
    if wall or at.tzinfo:
        return at + length
    return at.replace(tzinfo=ctx.home.zone).astimezone(ctx.now.tzinfo) + length


def _by_price(ctx: Context, heard: Heard, device: Device, is_run: bool) -> When:
    habitual = device.kind in ("pool_pump", "water_heater", "hvac") or heard.has("schedul\\w+")
    repeat = heard.repeat or ("daily" if habitual and not heard.has(_ONCE) else None)
    if device.can("start_cycle"):
        repeat = heard.repeat
    start = ctx.now
    if heard.day and heard.day > ctx.today and not repeat:
        start = datetime.combine(heard.day, time(), ctx.home.zone) - STEP
    outlook = outlook_from(ctx, start)
    if outlook is None:
        raise Unclear(
            "I have no prices for this home, so I cannot tell the cheap hours from the dear. "
            "At what times should it be? For example, 11 pm to 5 am.",
            "time",
        )
    typical = repeat is not None
    if outlook.is_flat(typical=typical) and not is_run:
        scope = "hour" if typical else "hour of the coming day"
        raise Invalid(f"Power costs the same at every {scope}, so timing it would save nothing.")
    if heard.dear_hours:
        first, steps = outlook.peak(typical=typical)
        reason = f"Those are the dearest hours, at {_price(ctx, outlook, first, steps, typical)}."
    else:
        steps = min(DAY_STEPS - 4, math.ceil(4 * _hours_needed(device, heard, typical)))
        first = outlook.best_start(steps, typical=typical)
        reason = f"Those are the cheapest hours, at {_price(ctx, outlook, first, steps, typical)}."
        if outlook.is_flat(typical=typical):
            reason = "Power costs the same at every hour then, so I chose the night."
    at = outlook.start + first * STEP
    if typical:
        at = next_showing(outlook.clock(first), ctx.home.local(ctx.now).replace(tzinfo=None))
    return When(at, at + steps * STEP, repeat, reason=reason)


def _hours_needed(device: Device, heard: Heard, every_day: bool) -> float:
    ratings = device.ratings
    if heard.duration and heard.duration < timedelta(days=1):
        return max(0.25, heard.duration.total_seconds() / 3600)
    if device.kind in ("ev_charger", "battery") and ratings.capacity_kwh and ratings.power_kw:
        target = heard.quantity("%")
        limit = target.value if target else device.number("charge_limit_percent", 100)
        kwh = max(0, limit - device.number("charge_percent")) / 100 * ratings.capacity_kwh
        hours = kwh / ratings.efficiency / device.number("max_rate_kw", ratings.power_kw)
        return max(hours, _LEAST_NIGHTLY_CHARGE_H if every_day else 0.25)
    if ratings.cycle_minutes:
        cycle = next((name for name in ratings.cycle_minutes if heard.has(name)), "normal")
        return ratings.cycle_minutes.get(cycle, 60) / 60
    if ratings.run_hours_per_day:
        return ratings.run_hours_per_day
    raise Unclear("For how long should it run?", "detail", "For 1 hour", "For 4 hours")


def _price(ctx: Context, outlook: Outlook, first: int, steps: int, typical: bool) -> str:
    prices = outlook.day(typical=True) * 2 if typical else outlook.prices.import_price
    mean = sum(prices[first : first + steps]) / steps
    over = " on average over the coming week" if typical else ""
    return f"{wording.money(mean, ctx.home.currency, 3)} a kWh{over}"
