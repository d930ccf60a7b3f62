"""Telling someone when to start a car or an appliance themselves. Nothing is proposed."""

from datetime import datetime, time, timedelta
from typing import Any

from homewatt.control.autopilot.views import explanation_of
from homewatt.control.chat import reporting
from homewatt.control.chat.scheduling import DAY, next_showing, wall
from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.own_loads import OwnLoad, saved_loads
from homewatt.control.planning.home.timers import NOT_SWITCHED, BestTime
from homewatt.control.proposals import approval, targets
from homewatt.control.proposals.mandate import piloted_devices
from homewatt.control.proposals.timing import clock_in
from homewatt.control.skills.timers import find_best_time, list_timers, save_timer
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import (
    HOURS_OF,
    STOPPING,
    BestStart,
    Command,
    OwnKind,
    Plan,
    Timing,
    own_kind,
)
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain.language.things import thing_called
from homewatt.shared.errors import Refusal
from homewatt.shared.skills import Nothing

_HOURS_OF = HOURS_OF | {"night": (18, 7)}
_FIGURES = {"power_kw", "hours", "energy_kwh", "capacity_kwh", "charge_percent", "target_percent"}
_QUESTIONS = {
    "capacity_kwh": "How big is the car's battery, in kWh?",
    "charge_percent": "How full is the car now, in percent?",
}
_KEPT = "I have kept that under Plans, where you can change it."


def in_place_of(ctx: Context, request: Command | Plan, devices: list[Device]) -> BestStart | None:
    """An order that leaves the hours to Homewatt, for things that it cannot switch."""
    if isinstance(request, Plan) and not request.orders:
        return BestStart() if not devices and saved_loads(ctx) else None
    things, first = [], request.orders[0]
    for order in request.orders:
        thing, timing = thing_called(order.device), order.timing
        kind = own_kind(thing.kinds) if thing else None
        is_free = timing.prices == "cheap" or timing.by or timing.part or order.verb == "save"
        is_free = (is_free or isinstance(request, Plan)) and not (timing.start or timing.now)
        if (
            not (kind and is_free)
            or order.verb in STOPPING
            or naming.meant_by(order.device, devices)
        ):
            return None
        things.append(kind)
    amounts = {amount.unit: amount.value for amount in first.amounts}
    is_more = isinstance(request, Command) and request.provisos
    if is_more or amounts.keys() - {"%", "kWh"} or any(o.amounts for o in request.orders[1:]):
        return None
    return BestStart(
        things=things,
        timing=first.timing,
        target_percent=amounts.get("%"),
        energy_kwh=amounts.get("kWh"),
        hours=first.timing.minutes and first.timing.minutes / 60,
    )


def answer(ctx: Context, request: BestStart, devices: list[Device]) -> Answer:
    if not request.things:
        timers = list_timers(ctx, Nothing()).timers
        found = [timer.advice for timer in timers if timer.advice]
        return _told(
            found, [*(f"{t.name}: {t.problem}" for t in timers if t.problem), NOT_SWITCHED]
        )
    found, remarks, suggestions = [], [], []
    try:
        for kind in request.things:
            device = next((each for each in devices if each.kind == kind), None)
            if saved := [each for each in saved_loads(ctx) if each.load.kind == kind]:
                for known in saved[:1] if request.is_described else saved:
                    found.append(_advice(ctx, request, known.load, known.id))
                remarks += [NOT_SWITCHED, _KEPT * request.is_described]
            elif device is None:
                found.append(_advice(ctx, request, OwnLoad(kind=kind)))
                remarks += [NOT_SWITCHED, _KEPT if request.is_described else _invitation(kind)]
            elif planned := _in_the_plan(ctx, device):
                remarks.append(planned)
            else:
                unkept = request.model_copy(update={"is_described": False})
                found.append(_advice(ctx, unkept, _like(device)))
                remarks.append(f"I have proposed nothing, but I can plan {device.name} if you ask.")
                suggestions.append(f"Plan {device.name}")
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        return _unanswered(refusal, request)
    return _told(found, remarks).model_copy(update={"request": request, "suggestions": suggestions})


def _invitation(kind: OwnKind) -> str:
    example = "It takes 3 hours and uses 1 kWh"
    if kind == "ev_charger":
        example = "It has a 60 kWh battery and a 7 kW charger, is at 30% and needs 80%"
    return f"For your own figures, tell me something like “{example}”."


def _told(found: list[BestTime], remarks: list[str]) -> Answer:
    closing = " ".join(dict.fromkeys(filter(None, remarks)))
    notes = (note for each in found for note in each.notes if note != NOT_SWITCHED)
    return Answer(
        text="\n\n".join(map(reporting.safe, [*(each.summary for each in found), closing])),
        facts=[fact for each in found for fact in each.facts],
        notes=[reporting.safe(note) for note in dict.fromkeys(notes)],
        chart=found[0].chart if found else None,
    )


def _unanswered(refusal: Refusal, request: BestStart) -> Answer:
    if wanted := next(iter(refusal.fields.get("needs", [])), None):
        return Answer(text=_QUESTIONS[wanted], asks=True, awaits=wanted, request=request)
    if refusal.code == "NO_TARIFF":
        text = "I need your tariff to tell the cheap hours from the dear ones."
        return Answer(text=text, needs="tariff", verbatim=True, request=request)
    text = (
        refusal.detail
        if "`" not in refusal.detail
        else "One of those figures is out of range. Check it."
    )
    return Answer(text=reporting.safe(text), request=request)


def _advice(
    ctx: Context, request: BestStart, load: OwnLoad, saved_id: str | None = None
) -> BestTime:
    """What is said now goes over what was known."""
    said = request.model_dump(include=_FIGURES, exclude_none=True)
    outdated: set[str] = set()
    if load.kind == "ev_charger" and said.keys() - {"power_kw"}:
        outdated = {"hours", "energy_kwh"}
    elif load.kind != "ev_charger" and "power_kw" in said:
        outdated = {"energy_kwh"}
    figures = load.model_dump(exclude=outdated, exclude_none=True) | said
    if request.is_described:
        by = request.timing.by
        daily = {"by": f"{by.clock:%H:%M}"} if by and by.clock else {}
        save_timer(ctx, save_timer.parse(figures | daily | {"id": saved_id}))
    window = _window(ctx, request.timing, load)
    return find_best_time(ctx, find_best_time.parse(figures | window))


def _window(ctx: Context, timing: Timing, load: OwnLoad) -> dict[str, str]:
    """Tonight runs from the early evening to the morning, or to the load's usual deadline."""
    now, opens, closes = wall(ctx), None, None
    if timing.part or timing.day:
        first, last = _HOURS_OF[timing.part] if timing.part else (0, 24)
        opens = datetime.combine(timing.day or now.date(), time(first))
        closes = opens + timedelta(hours=(last - first) % 24 or 24)
        is_small_hours = (
            timing.part == "night" and now + DAY < closes and opens.date() == now.date()
        )
        if is_small_hours:  # the night that is meant began yesterday
            opens, closes = opens - DAY, closes - DAY
        elif not timing.day and closes <= now:
            opens, closes = opens + DAY, closes + DAY
        if timing.part == "night" and load.by:
            closes = datetime.combine(closes.date(), clock_in(load.by) or closes.time())
    if timing.not_before:
        opens = next_showing(timing.not_before, (opens or now) - timedelta(minutes=1))
    if deadline := timing.by or timing.end:
        closes = next_showing(deadline, max(now, opens or now))
    times = {"not_before": opens, "by": closes}
    return {name: at.isoformat(timespec="minutes") for name, at in times.items() if at}


def _like(device: Device) -> OwnLoad:
    """A device that Homewatt knows is taken as it is now."""
    ratings, state = device.ratings, device.state
    kind: OwnKind = own_kind((device.kind,)) or "other"
    figures: dict[str, Any] = {"power_kw": state.get("max_rate_kw") or ratings.power_kw}
    if kind != "ev_charger":
        minutes = ratings.cycle_minutes.get(str(state.get("cycle")))
        figures["hours"] = minutes / 60 if minutes else ratings.run_hours_per_day
    elif ratings.capacity_kwh and state.get("charge_percent") is not None:
        figures |= {
            "capacity_kwh": ratings.capacity_kwh,
            "charge_percent": round(device.number("charge_percent")),
            "target_percent": state.get("charge_limit_percent"),
            "by": state.get("departure_time"),
        }
    load: OwnLoad = find_best_time.parse({"kind": kind, "name": device.name[:80], **figures})
    return load


def _in_the_plan(ctx: Context, device: Device) -> str | None:
    plan = approval.active_plan(ctx)
    if plan and any(
        t.device == device.id and targets.is_open(plan, t, ctx.now) for t in plan.targets
    ):
        reason = (targets.planned_load(plan, device.id) or {}).get("reason", "")
        return f"{device.name} needs no timer: it is in the running plan. {reason}"
    if device.id in piloted_devices(ctx):
        why = explanation_of(ctx, device).summary
        return f"{device.name} needs no timer: autopilot runs it. {why}"
    return None
