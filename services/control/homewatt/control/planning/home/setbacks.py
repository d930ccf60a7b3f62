"""Vacations and demand-response events. Every action has an end, so normal always comes back."""

import math
from dataclasses import replace
from datetime import datetime, timedelta

from homewatt.control.devices import naming, physics, simulation
from homewatt.control.devices.model import HIGH, LOW, Device
from homewatt.control.planning.home import thermal
from homewatt.control.planning.home.day import (
    STEP,
    STEP_HOURS,
    STEPS,
    Course,
    Day,
    load_day,
    next_step,
    outdoor_c,
    temporary,
)
from homewatt.control.planning.home.presenting import present
from homewatt.control.planning.home.storage import battery_course, battery_of, is_dispatchable
from homewatt.control.proposals import targets, timing
from homewatt.control.proposals.agenda import as_normal
from homewatt.control.proposals.approval import active_plan
from homewatt.control.proposals.filing import Draft
from homewatt.control.proposals.model import ActionRequest
from homewatt.control.proposals.plan_requests import EventRequest, VacationRequest, read_settings
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, Refusal
from homewatt.shared.results import Fact

PREPARATION = timedelta(hours=1)

Setback = tuple[Device, datetime, datetime, float]
"""A heat store, when its setting starts and ends, and the temperature that it then keeps."""


def draft_vacation(ctx: Context, request: VacationRequest, devices: list[Device]) -> Draft:
    zone = ctx.home.zone
    start = max(
        ctx.now, timing.read_time(request.start, ctx.now, zone) if request.start else ctx.now
    )
    end = timing.read_time(request.until, start, zone, exact=False)
    if end <= start:
        raise Invalid(f"The return, {timing.said(end, zone)}, is not after the start. Correct it.")
    actions, setbacks, normal = [], [], as_normal(ctx, _only(request.devices, devices))
    for device in normal:
        action, value = None, None
        if device.kind in ("hvac", "water_heater") and thermal.is_steerable(device):
            away_c = _away_c(device)
            if device.can("enable_vacation_mode"):
                action, away_c = "enable_vacation_mode", physics.VACATION_TANK_C
            elif away_c != device.number("setpoint_c"):
                action, value = "set_temperature", away_c
            setbacks.append((device, start, end, away_c))
        elif _has_range(device):
            actions += _widened(ctx, device, start, end, physics.AWAY_HEAT_C, physics.AWAY_COOL_C)
        elif device.can("enable_away_mode") and device.state.get("mode") == "auto":
            action = "enable_away_mode"
        elif device.state.get("ice_maker") and device.can("disable_ice_maker"):
            action = "disable_ice_maker"
        if action:
            actions.append(_hold(ctx, device, action, start, end, value))
    title = f"Vacation from {timing.said(start, zone)} to {timing.said(end, zone)}"
    draft = Draft(actions, _reason(actions, devices, "set back"), "vacation", title)
    draft.notes += _thermostat_notes(normal, actions)
    if day := _day(ctx, draft, next_step(start), setbacks):
        courses = _courses(ctx, day, setbacks, "while nobody is home", away=True)
        present(draft, day, courses, "leaving the settings alone", "a day away")
        draft.notes.append(
            "The costs are for a day once the home has settled; a trip of a day or two saves less. "
            "Both take it that no hot water is drawn, and that other use is as on a usual day."
        )
    return draft


def draft_event(ctx: Context, request: EventRequest, devices: list[Device]) -> Draft:
    zone = ctx.home.zone
    start = timing.read_time(request.start, ctx.now - STEP, zone) if request.start else ctx.now
    end = start + timedelta(hours=request.hours)
    if end <= ctx.now:
        raise Invalid(f"The event ended on {timing.said(end, zone)}. Give a later start.")
    start, normal = max(start, ctx.now), as_normal(ctx, _only(request.devices, devices))
    actions: list[ActionRequest] = []
    setbacks: list[Setback] = []
    for device in normal:
        if device.kind in ("hvac", "water_heater") and thermal.is_steerable(device):
            setbacks += _eased(ctx, device, start, end, request.offset_c)
        elif _has_range(device):
            ends_c = device.number(LOW) - request.offset_c, device.number(HIGH) + request.offset_c
            actions += _widened(ctx, device, start, end, *ends_c)
        elif device.kind in ("ev_charger", "pool_pump") and device.capabilities:
            actions.append(_hold(ctx, device, "turn_off", start, end))
    paused = [action.device for action in actions if action.action == "turn_off"]
    actions += [_hold(ctx, d, "set_temperature", a, b, degrees) for d, a, b, degrees in setbacks]
    title = f"Demand response from {timing.said(start, zone)} to {timing.said(end, zone, start)}"
    draft = Draft(actions, "", "demand_response", title)
    draft.notes += _thermostat_notes(normal, actions)
    day = _day(ctx, draft, next_step(max(ctx.now, start - PREPARATION)), setbacks)
    if day is None:
        draft.reason = _reason(actions, devices, "eased or paused")
        return draft

    steps = range(_step(day, start), (end - day.start) // STEP)
    courses = _courses(ctx, day, setbacks, "to draw less during the event")
    if battery := next((d for d in normal if d.kind == "battery" and is_dispatchable(d)), None):
        kw = _battery_kw(battery, day, courses, steps)
        if any(kw):
            reason = "Covers the home during the event, and recharges when power is cheapest."
            courses.append(replace(battery_course(battery, day, kw, courses), reason=reason))
            actions += [action for action in courses[-1].actions if action.value]
    draft.reason = _reason(actions, devices, "eased or paused")
    timeline = present(draft, day, courses, "ignoring the event", "24 hours")
    shed_kwh = sum(timeline.baseline_import_kw[i] - timeline.import_kw[i] for i in steps)
    shed_kwh *= STEP_HOURS
    if plan := active_plan(ctx):
        shed_kwh += sum(targets.planned_kwh(plan, device_id, start, end) for device_id in paused)
    shed_kwh = round(shed_kwh, 2)
    draft.facts.insert(0, Fact(name="reduction", value=shed_kwh, unit="kWh", source="estimated"))
    draft.reason += f" It takes about {wording.kwh(shed_kwh)} less from the grid during the event."
    draft.notes.append("Costs leave out any reward for taking part.")
    if paused:
        draft.notes.append(
            "Paused charging and pumping are not in the costs, nor made up unless you plan again."
        )
    return draft


def _only(names: list[str] | None, devices: list[Device]) -> list[Device]:
    chosen = {naming.named(name, devices).id for name in names or []}
    return [device for device in devices if names is None or device.id in chosen]


def _has_range(device: Device) -> bool:
    """It both heats and cools, between two temperatures."""
    ends = (device.state.get(LOW), device.state.get(HIGH))
    return None not in ends and bool(device.can("set_heating_temperature"))


def _widened(
    ctx: Context, device: Device, start: datetime, end: datetime, low_c: float, high_c: float
) -> list[ActionRequest]:
    """An end that is further out already stays where it is."""
    actions = []
    for action, key, wanted_c, outward in (
        ("set_heating_temperature", LOW, low_c, -1),
        ("set_cooling_temperature", HIGH, high_c, 1),
    ):
        degrees = thermal.within_range(device, wanted_c, action)
        if outward * (degrees - device.number(key)) > 0.05:
            actions.append(_hold(ctx, device, action, start, end, degrees))
    return actions


def _thermostat_notes(devices: list[Device], actions: list[ActionRequest]) -> list[str]:
    notes = []
    for device in (each for each in devices if each.kind == "hvac"):
        if not any(action.device == device.id for action in actions):
            why = (
                "it is set back already"
                if thermal.is_steerable(device) or _has_range(device)
                else "it is off, offline or in a mode that takes no setback"
            )
            notes.append(f"{device.name} is left alone: {why}.")
        elif _has_range(device):
            notes.append(f"What {device.name} saves is not estimated, as it both heats and cools.")
    return notes


def _away_c(device: Device) -> float:
    """Never further than it is set already."""
    normal_c = device.number("setpoint_c")
    if device.state.get("mode") == "cool":
        return max(normal_c, thermal.within_range(device, physics.AWAY_COOL_C))
    away_c = physics.AWAY_HEAT_C if device.kind == "hvac" else physics.VACATION_TANK_C
    return min(normal_c, thermal.within_range(device, away_c))


def _eased(
    ctx: Context, device: Device, start: datetime, end: datetime, offset_c: float
) -> list[Setback]:
    """A room first stores half of the offset, if there is time."""
    normal_c, sign = device.number("setpoint_c"), -1 if device.state.get("mode") == "cool" else 1
    wanted = [(start, end, min(normal_c, thermal.USABLE_WATER_C))]
    if device.kind == "hvac":
        wanted = [(start, end, normal_c - sign * offset_c)]
        if start - ctx.now >= PREPARATION:
            wanted.insert(0, (start - PREPARATION, start, normal_c + sign * offset_c / 2))
    possible = [(device, a, b, thermal.within_range(device, degrees)) for a, b, degrees in wanted]
    return [setback for setback in possible if abs(setback[3] - normal_c) > 0.05]


def _hold(
    ctx: Context, device: Device, action: str, at: datetime, until: datetime, c: float | None = None
) -> ActionRequest:
    return temporary(ctx.home, device, action, c, at if at > ctx.now else None, until)


def _reason(actions: list[ActionRequest], devices: list[Device], what: str) -> str:
    names = [d.name for d in devices if any(action.device == d.id for action in actions)]
    if not names:
        raise Conflict(
            f"No device here can be {what}. Add or turn on a thermostat or water heater.",
            code="NOTHING_TO_PLAN",
        )
    return f"{wording.listing(names)} will be {what}, and then put back to normal."


def _day(ctx: Context, draft: Draft, start: datetime, setbacks: list[Setback]) -> Day | None:
    """These plans are worth having even if they cannot be priced."""
    try:
        return load_day(ctx, start, read_settings(ctx)[0], [s[0] for s in _distinct(setbacks)])
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        draft.notes.append(f"No cost is shown. {refusal.detail}")
        return None


def _distinct(setbacks: list[Setback]) -> list[Setback]:
    """The last for each device."""
    return list({setback[0].id: setback for setback in setbacks}.values())


def _step(day: Day, instant: datetime) -> int:
    return min(STEPS, max(0, math.ceil((instant - day.start) / STEP)))


def _courses(
    ctx: Context, day: Day, setbacks: list[Setback], why: str, *, away: bool = False
) -> list[Course]:
    outside_c = outdoor_c(ctx, day.start)
    if outside_c is None:
        outside_c = [simulation.typical_outdoor_c(ctx.home, day.at(step)) for step in range(STEPS)]
        day.notes.append("With no weather forecast, costs assume a warm-temperate climate.")
    courses = []
    for device, _, _, kept_c in _distinct(setbacks):
        is_room = device.kind == "hvac"
        store = thermal.room(device, day, outside_c) if is_room else thermal.tank(device, day)
        store.take_from_base_load(day)
        setpoints_c = [store.normal_c] * STEPS
        for _, first, last, degrees in (each for each in setbacks if each[0] is device):
            for step in range(_step(day, first), _step(day, last)):
                setpoints_c[step] = degrees
        reason = f"Keeps to {day.degrees(kept_c)} {why}."
        if away and not is_room:
            store.physics.unconditioned_c = [physics.ROOM_C] * STEPS
        course = (store.settled(setpoints_c) if away else store).course(day, setpoints_c)
        if away:
            normal_c = [store.normal_c] * STEPS
            course = replace(course, baseline_kw=store.settled(normal_c).replay(normal_c)[0])
        courses.append(replace(course, reason=reason))
    return courses


def _battery_kw(device: Device, day: Day, courses: list[Course], event: range) -> list[float]:
    """One steady discharge, then one steady recharge in the cheapest four hours with room."""
    battery, problem, kw = battery_of(device, day), day.problem(), [0.0] * STEPS
    net_kw = list(map(sum, zip(problem.base_load_kw, *(c.kw for c in courses), strict=True)))
    if not event:
        return kw
    length, round_trip = 16, battery.charge_efficiency * battery.discharge_efficiency
    first = min(
        range(event.stop, STEPS - length + 1),
        key=lambda step: round(sum(problem.import_price[step : step + length]), 6),
    )
    room_kw = min(battery.charge_kw, problem.import_limit_kw - max(net_kw[first : first + length]))
    stored_kwh = (battery.soc_start - battery.soc_min) * battery.capacity_kwh
    out_kw = min(
        battery.discharge_kw,
        stored_kwh * battery.discharge_efficiency / (len(event) * STEP_HOURS),
        room_kw * length * round_trip / len(event),
        math.inf if battery.may_export else sum(net_kw[step] for step in event) / len(event),
    )
    if out_kw >= 0.1:
        kw[event.start : event.stop] = [-round(out_kw, 3)] * len(event)
        kw[first : first + length] = [round(out_kw * len(event) / length / round_trip, 3)] * length
    return kw
