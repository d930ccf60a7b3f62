"""From a request for a plan, a vacation or an event to that skill's arguments."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any

from homewatt.control.chat import scheduling
from homewatt.control.chat.hearing import Focus, Unclear, hear
from homewatt.control.chat.requests import Call, clauses_of
from homewatt.control.devices import naming, units
from homewatt.control.devices.model import Device
from homewatt.control.proposals.outlook import STEP, outlook_from
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid
from homewatt.shared.temperatures import change_in_celsius

_HEAT_STORES = ("hvac", "water_heater")
_SPARING_BREAK = re.compile(
    r"[.;?!]\s|,?\s(?=but\b|except\b|(?:and )?(?:don'?t|do not)\b)|, (?=leave)"
)
_SPARES = re.compile(
    r"\b(?:don'?t|do not|except|not the|stays?|unchanged|alone|as it is|keep .* (?:running|on)"
    r"|leave (?:that|it|them|the|my|our)\b(?! house| home))",
    re.IGNORECASE,
)
_USUAL_EVENT_HOURS = 3


def plan(ctx: Context, message: str, devices: list[Device], focus: Focus) -> Call:
    whole, needs = hear(ctx, message, devices), []
    named = bool(naming.mentions(message, devices)) or whole.has("charg\\w+")
    clauses = clauses_of(message, devices, focus, whole) if named else []
    clauses = [(d, text) for d, text in clauses if d.capabilities and d.kind != "solar_inverter"]
    for device, text in clauses:
        heard, need = hear(ctx, text, devices), dict[str, Any]()
        if by := heard.time("by", "until", "at"):
            is_morning = by.ambiguous and by.time.hour >= 4
            need["by"] = f"{by.time if is_morning else scheduling.settled(by):%H:%M}"
        elif heard.window:
            need["by"] = (
                f"{heard.window.end_minute // 60 % 24:02}:{heard.window.end_minute % 60:02}"
            )
        if "by" in need and heard.day and heard.day > ctx.today:
            need["by"] = _on_day(ctx, need["by"], heard.day)
        if earliest := heard.time("after"):
            need["not_before"] = f"{scheduling.settled(earliest):%H:%M}"
        if percent := heard.quantity("%"):
            need["target_percent"] = percent.value
        elif energy := heard.quantity("kWh"):
            need["energy_kwh"] = energy.value
        elif heard.duration and heard.duration < timedelta(days=1):
            need["hours"] = heard.duration.total_seconds() / 3600
        if need or device.can("start_cycle"):
            needs.append({"device": device.id} | need)
    arguments: dict[str, Any] = {"needs": needs} if needs else {}
    if clauses and not whole.has("everything|whole|all (?:my |the )?devices"):
        arguments["devices"] = list(dict.fromkeys(device.id for device, _ in clauses))
    if limit := whole.quantity("kW"):
        arguments["import_limit_kw"] = limit.value
    degrees = sorted(q.value for q in whole.quantities if q.unit in ("degrees", None))
    unmet = ""
    if len(degrees) == 2 and whole.has("between"):
        arguments |= {"comfort_min": degrees[0], "comfort_max": degrees[1]}
    elif whole.unread or whole.repeat or whole.quantity("F", "C", "degrees"):
        unmet = (
            "This plan is for the next 24 hours, and takes in only deadlines and amounts from "
            "your message. Plan settings hold comfort limits, and can repeat it every evening."
        )
    return Call("propose_energy_plan", arguments, [device for device, _ in clauses], unmet)


def _limited_to(message: str, devices: list[Device], kinds: tuple[str, ...]) -> dict[str, Any]:
    """Naming one of `kinds` limits a setback to what is named; "leave the pump" takes one out."""
    wanted: list[Device] = []
    spared: list[Device] = []
    last: list[Device] = []
    for clause in _SPARING_BREAK.split(message):
        named = [device for group in naming.mentions(clause, devices) for device in group]
        if _SPARES.search(clause):
            spared += named or (last if re.search(r"leave (?:that|it|them)", clause) else [])
        else:
            wanted += named
        last = named
    wanted = [device for device in wanted if device not in spared]
    is_limited = any(device.kind in kinds for device in wanted)
    if re.search(r"(?i)\b(?:everything|anything else|the rest|and so on|etc)\b", message):
        is_limited = False
    if not (is_limited or spared):
        return {}
    chosen = wanted if is_limited else [d for d in devices if d not in spared and d.capabilities]
    return {"devices": list(dict.fromkeys(device.id for device in chosen))}


def _on_day(ctx: Context, clock: str, day: date) -> str:
    """A plan is 24 hours long, so a later deadline is met by the plan's end."""
    deadline = datetime.combine(day, time.fromisoformat(clock), ctx.home.zone)
    return min(deadline, ctx.home.local(ctx.now + timedelta(days=1))).isoformat(timespec="minutes")


def vacation(ctx: Context, message: str, devices: list[Device], focus: Focus) -> Call:
    heard = hear(ctx, message, devices)
    days = [day for period in heard.periods for day in (period.first, period.last)]
    days += [ctx.today + heard.delay] * 2 if heard.delay else []
    is_return = heard.has(r"(?:until|till|back|return\w*|home|through)")
    if heard.duration and heard.duration >= timedelta(days=1):
        first = max(ctx.today, min(days)) if days else ctx.today
        if (
            days
            and is_return
            and len(set(days)) == 1
            and not heard.has("tomorrow|leav\\w+|start\\w*")
        ):
            first = max(ctx.today, days[0] - heard.duration)
        last = first + heard.duration
    elif len(set(days)) > 1:
        first, last = max(ctx.today, min(days)), max(days)
    elif days and is_return and days[0] > ctx.today:
        first, last = ctx.today, days[0]
    elif heard.repeat == "weekends":
        last = ctx.today + timedelta(days=6 - ctx.today.weekday())
        first = max(ctx.today, last - timedelta(days=1))
    else:
        raise Unclear("When will you be back?", "return", "In a week", "In 2 weeks")
    arguments: dict[str, Any] = {"until": last.isoformat()}
    arguments |= _limited_to(message, devices, _HEAT_STORES)
    if heard.has("weekend") and not is_return:
        arguments["until"] += "T15:00"
    if first > ctx.today:
        leaving = heard.time("at", "after")
        start = datetime.combine(
            first, leaving.time if leaving and not leaving.ambiguous else time(12)
        )
        arguments["start"] = start.replace(tzinfo=ctx.home.zone).isoformat()
    affected = [device for device in devices if device.kind in ("hvac", "water_heater")]
    unmet = ""
    if said := heard.quantity("F", "C", "degrees") or (
        heard.has(r"(?:to|at) \d\d") and heard.quantity(None)
    ):
        unmet = (
            f"A vacation plan uses its own setback, not {said.value:g} degrees. For that figure, "
            "ask me to set the thermostat to it until the day that you return."
        )
    return Call("propose_vacation_plan", arguments, affected, unmet)


def event(ctx: Context, message: str, devices: list[Device], focus: Focus) -> Call:
    heard, now = hear(ctx, message, devices), ctx.home.local(ctx.now).replace(tzinfo=None)
    length = heard.duration or timedelta(hours=_USUAL_EVENT_HOURS)
    if (
        heard.window
        and heard.window.vague
        and heard.window.start_minute <= 720
        and heard.has(r"from \d")
    ):
        start = datetime.combine(
            heard.day or now.date(), time(heard.window.start_minute // 60 % 12 + 12)
        )
        length = timedelta(minutes=(heard.window.end_minute - heard.window.start_minute) % 720)
    elif heard.window and not heard.window.vague:
        start, end = scheduling.window_times(heard, now)
        length = end - start
    elif clock := heard.time("at", "after"):
        # Grid events are in the afternoon and evening, unless it is said otherwise.
        hour = clock.time.hour + 12 * clock.ambiguous
        start = scheduling.next_showing(clock.time.replace(hour=hour), now, heard.day)
        length = ending.next_after(start) - start if (ending := heard.time("until")) else length
    elif ending := heard.time("until"):
        start, length = now, ending.next_after(now) - now
    elif heard.delay or heard.duration or heard.has("right now"):
        start = now + (heard.delay or timedelta())
    elif heard.dear_hours and (outlook := outlook_from(ctx, ctx.now)):
        if outlook.is_flat(typical=False):
            raise Invalid("The coming day has no peak hours. Give the event's start and end.")
        first, steps = outlook.peak(typical=False)
        start = ctx.home.local(outlook.start + first * STEP).replace(tzinfo=None)
        length = steps * STEP
    else:
        raise Unclear("When does the event start and end?", "time", "4 pm to 7 pm")
    arguments: dict[str, Any] = {
        "start": start.replace(tzinfo=ctx.home.zone, second=0, microsecond=0).isoformat(),
        "hours": round(length.total_seconds() / 3600, 2),
    }
    arguments |= _limited_to(message, devices, (*_HEAT_STORES, "ev_charger", "pool_pump"))
    thermostats = [device for device in devices if device.kind == "hvac"]
    if (said := heard.quantity("F", "C", "degrees", None)) and thermostats:
        in_fahrenheit = (said.unit if said.unit in ("F", "C") else ctx.home.temperature_unit) == "F"
        offset_c = change_in_celsius(said.value, "F" if in_fahrenheit else "C")
        if not said.is_change and abs(offset_c) > 8:
            target_c = units.celsius(said.value) if in_fahrenheit else said.value
            offset_c = target_c - thermostats[0].number("setpoint_c")
            if (offset_c > 0) == (thermostats[0].state.get("mode") == "heat"):
                raise Unclear(
                    f"{said.value:g} degrees would make it work harder, not less. Shall I propose "
                    "the usual setback instead?",
                    "consent",
                    "Yes",
                    "No",
                    devices=[thermostats[0].id],
                    skill="propose_event_plan",
                    arguments=arguments,
                )
        arguments["offset_c"] = round(abs(offset_c), 2)
    return Call("propose_event_plan", arguments, thermostats)
