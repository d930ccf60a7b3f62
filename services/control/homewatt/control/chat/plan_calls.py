"""From a plan, a trip or a grid event to the arguments of its skill."""

from datetime import datetime, time, timedelta
from typing import Any

from homewatt.control.chat import scheduling
from homewatt.control.chat.calls import Call, Unclear, devices_called, spared_ids
from homewatt.control.chat.scheduling import DAY, next_showing, wall
from homewatt.control.chat.wishes import in_celsius
from homewatt.control.devices.model import Device
from homewatt.control.proposals.approval import active_plan
from homewatt.control.proposals.outlook import STEP, outlook_from
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import (
    HOURS_OF,
    STARTING,
    Order,
    Plan,
    Proposing,
    Setback,
    Timing,
)
from homewatt.shared.errors import Invalid

_USUAL_EVENT = timedelta(hours=3)
_LARGEST_OFFSET_C = 5


def is_need(ctx: Context, device: Device, order: Order) -> bool:
    """It leaves the hours to the planner, which looks 24 hours ahead."""
    timing, units = order.timing, {amount.unit for amount in order.amounts}
    is_free = order.verb in (*STARTING, "set", "save") and not order.options
    if not is_free or timing.start or timing.now or timing.delay_minutes or timing.weekdays:
        return False
    if device.kind == "battery":
        return order.verb == "save" and not units
    is_near = timing.by and next_showing(timing.by, wall(ctx), timing.day) <= wall(ctx) + DAY
    if device.kind == "ev_charger":
        return units <= {"%", "kWh", None} and bool(is_near or "kWh" in units)
    if device.can("start_cycle") and timing == Timing(prices="cheap") and not units:
        return active_plan(ctx) is not None  # it joins that plan, and so keeps to its limits
    can_wait = device.kind == "water_heater" or device.can("start_cycle")
    return bool(can_wait and is_near and not units)


def plan(ctx: Context, request: Plan, devices: list[Device]) -> Call:
    named = [(d, o) for o in request.orders for d in devices_called(o.device, devices, request)]
    needs = [_need(ctx, device, order) for device, order in named]
    # An appliance is planned only if it has a need, however bare.
    stated = [
        n for n, (d, _) in zip(needs, named, strict=True) if len(n) > 1 or d.can("start_cycle")
    ]
    arguments: dict[str, Any] = {"needs": stated} if stated else {}
    chosen, spared = [device for device, _ in named], spared_ids(request, devices)
    is_whole_home = request.everything or not named
    if not is_whole_home:
        arguments["devices"] = sorted({device.id for device in chosen} - spared)
    if spared:
        arguments["without"] = sorted(spared)
    degrees = sorted(each.value for each in request.limits if each.unit != "kW")
    if len(degrees) not in (0, 2):
        raise Unclear("Between which two temperatures should the house stay?", "value")
    arguments |= dict(zip(("comfort_min", "comfort_max"), degrees, strict=False))
    if limits_kw := [each.value for each in request.limits if each.unit == "kW"]:
        arguments["import_limit_kw"] = min(limits_kw)
    timing, notes = request.timing, []
    if timing.weekdays or timing.last_day or (timing.day or ctx.today) > ctx.today + DAY:
        notes = ["A plan covers the next 24 hours. Plan settings can repeat it every evening."]
    return Call("propose_energy_plan", arguments, chosen, notes)


def _need(ctx: Context, device: Device, order: Order) -> dict[str, Any]:
    timing, need = order.timing, dict[str, Any](device=device.id)
    if device.kind in ("hvac", "battery") and not order.amounts:
        return need
    opens, closes = None, None
    if timing.start or timing.not_before or timing.part or timing.day:
        opens, closes = scheduling.bounds(ctx, timing)
    elif deadline := timing.by or timing.end:
        closes = next_showing(deadline, wall(ctx))
    if opens and opens > wall(ctx) + STEP and (timing.by or timing.start or timing.not_before):
        need["not_before"] = opens.isoformat(timespec="minutes")
    if closes and (timing.by or timing.end):
        need["by"] = min(closes, wall(ctx) + DAY).isoformat(timespec="minutes")
    for amount in order.amounts:
        if amount.unit not in ("%", "kWh", None) or "charge_percent" not in device.state:
            raise Invalid(f"A plan cannot set {device.name} to {amount.value:g}. Ask for it apart.")
        present = device.number("charge_percent") * (amount.is_change and amount.unit != "kWh")
        need["energy_kwh" if amount.unit == "kWh" else "target_percent"] = present + amount.value
    if timing.minutes:
        need["hours"] = timing.minutes / 60
    return need


def setback(ctx: Context, request: Setback, devices: list[Device]) -> Call:
    build = _trip if request.kind == "trip" else _grid_event
    call = build(ctx, request, [device for device in devices if device.kind == "hvac"])
    call.arguments |= _limited_to(request, devices)
    return call


def _limited_to(request: Proposing, devices: list[Device]) -> dict[str, Any]:
    named = [d for o in request.orders for d in devices_called(o.device, devices, request)]
    spared = spared_ids(request, devices)
    chosen = named or [device for device in devices if device.capabilities]
    return {"devices": sorted({d.id for d in chosen} - spared)} if named or spared else {}


def _trip(ctx: Context, request: Setback, thermostats: list[Device]) -> Call:
    timing, now = request.timing, wall(ctx)
    if not timing.is_stretch:
        raise Unclear("When will you be back?", "return", "In a week", "In 2 weeks")
    start = now + timedelta(minutes=timing.delay_minutes or 0)
    if timing.start:
        start = next_showing(timing.start, now, timing.day)
    elif timing.day and (timing.day > ctx.today or timing.part):
        start = datetime.combine(timing.day, time(HOURS_OF[timing.part or "afternoon"][0]))
    if timing.end:
        end = next_showing(timing.end, start)
    elif timing.last_day:
        end = datetime.combine(timing.last_day, time(15))  # in time for an evening's return
    else:
        end = start + timedelta(minutes=timing.minutes or 0)
    arguments = {"until": end.isoformat(timespec="minutes")}
    arguments |= {"start": start.isoformat(timespec="minutes")} if start > now else {}
    return Call("propose_vacation_plan", arguments, thermostats)


def _grid_event(ctx: Context, request: Setback, thermostats: list[Device]) -> Call:
    timing = request.timing
    if timing.start or timing.end or timing.now or timing.delay_minutes or timing.minutes:
        when = scheduling.by_clock(ctx, timing)
        start = wall(ctx, when.at)
        length = wall(ctx, when.until) - start if when.until else _USUAL_EVENT
    elif timing.prices == "dear" and not timing.day and (outlook := outlook_from(ctx, ctx.now)):
        if outlook.is_flat(typical=False):
            raise Invalid("The coming day has no peak hours. Give the event's start and end.")
        first, steps = outlook.peak(typical=False)
        start, length = wall(ctx, outlook.start + first * STEP), steps * STEP
    else:
        raise Unclear("When does the event start and end?", "time", "4 pm to 7 pm")
    arguments: dict[str, Any] = {
        "start": start.isoformat(timespec="minutes"),
        "hours": round(length.total_seconds() / 3600, 2),
    }
    if (said := request.temperature) and thermostats:
        offset_c = in_celsius(said, ctx.home.temperature_unit)
        if not said.is_change:
            offset_c -= thermostats[0].number("setpoint_c")
            is_harder = (offset_c > 0) == (thermostats[0].state.get("mode") == "heat")
            if is_harder or abs(offset_c) > _LARGEST_OFFSET_C:
                request.temperature = None
                fault = "would make it work harder" if is_harder else "is too far from its setting"
                question = f"{said.value:g} degrees {fault}. Shall I propose the usual setback?"
                raise Unclear(question, "consent", "Yes", "No")
        arguments["offset_c"] = round(abs(offset_c), 2)
    return Call("propose_event_plan", arguments, thermostats)
