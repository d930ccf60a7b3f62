"""From a request's words to the skill that would propose it, with that skill's arguments."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from homewatt.control.chat import scheduling
from homewatt.control.chat.hearing import Focus, Heard, Unclear, hear
from homewatt.control.chat.wishes import OFF, SAVE, what_to_do, wishes_for
from homewatt.control.devices import naming, units
from homewatt.control.devices.commands import can_stop
from homewatt.control.devices.descriptions import is_on
from homewatt.control.devices.model import Device
from homewatt.control.proposals.model import ActionRequest
from homewatt.control.proposals.outlook import STEP, outlook_from
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid
from homewatt.shared.temperatures import change_in_celsius

_CLAUSE_BREAK = re.compile(r"((?:[,;.!?]\s+|\s+(?:and|then|also|but|plus)\s+)+)", re.IGNORECASE)
_HEAT_STORES = ("hvac", "water_heater")
_SPARING_BREAK = re.compile(
    r"[.;?!]\s|,?\s(?=but\b|except\b|(?:and )?(?:don'?t|do not)\b)|, (?=leave)"
)
_SPARES = re.compile(
    r"\b(?:don'?t|do not|except|not the|stays?|unchanged|alone|as it is|keep .* (?:running|on)"
    r"|leave (?:that|it|them|the|my|our)\b(?! house| home))",
    re.IGNORECASE,
)
_JUST_A_NAME = 3  # words
_ABOUT_THE_AIR = (
    r"in here|house|home|room|inside|indoors|temp\w*|degrees?|warm\w*|cool\w*|cold\w*|hot\w*"
    r"|freezing|chilly|shivering|boiling|sweating|sweltering|roasting|melting|stuffy|brr+|setpoint"
)
_READY = r"ready|full|(?<!i )(?<!we )(?<!you )charged|done|finished|clean|leav\w+|depart\w*|needs?"
_USUAL_EVENT_HOURS = 3
ASKED_FOR = "You asked for it."


@dataclass
class Call:
    skill: str
    arguments: dict[str, Any]
    devices: list[Device] = field(default_factory=list)
    unmet: str = ""
    """A sentence on any part of the request that the skill cannot take."""


def devices_meant(
    text: str, devices: list[Device], focus: Focus, heard: Heard | None = None
) -> list[Device]:
    """Those that are named; or else, given `heard`, the one that is being talked about."""
    groups = naming.mentions(text, devices)
    if not groups and heard and not naming.names_something_else(text):
        lately = [device for device in devices if device.id in focus.devices]
        thermostats = [device for device in devices if device.kind == "hvac"]
        feels = heard.has(_ABOUT_THE_AIR) or heard.quantity("F", "C", "degrees", None)
        if heard.has("charg(?:e|ed|ing)") and not lately:
            lately = [device for device in devices if device.kind == "ev_charger"]
        if feels and not any(
            d.can("set_temperature") or not heard.has(_ABOUT_THE_AIR) for d in lately
        ):
            lately = thermostats and naming.narrowed_by(thermostats, naming.words_of(text))
        groups = [lately] if lately else []
    sure = [group[0] for group in groups if len(group) == 1]
    for group in (each for each in groups if len(each) > 1):
        if re.search(r"\b(?:all|both|every)\b(?! ?(?:day|night))", text.lower()):
            sure += group
        elif not any(device in sure for device in group):
            chosen = [device for device in group if device.id in focus.chosen]
            if not chosen:
                names, ids = [d.name for d in group], [d.id for d in group]
                raise Unclear(naming.which(group), "device", *names, candidates=ids)
            sure.append(chosen[-1])
    if len(sure) > 1:  # "heat the water", "the pool pump's heat"
        outright = naming.mentions(re.sub(r"(?i)\b(?:heat|heating|air)\b", "", text), devices)
        sure = [d for d in sure if any(d in group for group in outright)] or sure
    return list({device.id: device for device in sure}.values())


def command(ctx: Context, message: str, devices: list[Device], focus: Focus) -> Call:
    whole = hear(ctx, message, devices)
    clauses = _clauses(message, devices, focus, whole)
    if not clauses:
        if whole.cheap_hours or whole.has(SAVE):
            return plan(ctx, message, devices, focus)
        able = [device for device in devices if device.capabilities]
        names = [device.name for device in able]
        lead = "I know of no such device here. " * naming.names_something_else(message)
        question = f"{lead}Which do you mean: {wording.listing(names[:20], 'or')}?"
        raise Unclear(question, "device", *names[:4], candidates=[d.id for d in able])
    actions: list[ActionRequest] = []
    reasons, used = [], []
    for device, text in clauses:
        heard = hear(ctx, text, devices)
        for earlier in reversed(focus.amends):
            heard = hear(ctx, earlier, devices).amended_by(heard)
        heard.repeat = heard.repeat or (whole.repeat if heard.times or heard.window else None)
        if _is_deadline(heard, device):
            return plan(ctx, message, devices, focus)
        try:
            if heard.has(f"{SAVE}|schedul\\w+") and not heard.is_timed and not heard.quantities:
                is_load = device.kind in ("pool_pump", "ev_charger") or device.can("start_cycle")
                heard.cheap_hours = bool(is_load) and not heard.has("off|stop|now|slow\\w*|speed")
            wishes = wishes_for(device, heard, ctx.home)
            if not wishes.each:
                if len(clauses) == 1 or (not actions and (device, text) == clauses[-1]):
                    raise what_to_do(device, ctx.home)
                continue
            if heard.unread:
                raise Unclear(
                    f"I did not understand “{heard.unread[0]}”. Can you give it as a time, such "
                    "as 10 pm to 6 am, or a setting?",
                    "time",
                    message=heard.text.replace(heard.unread[0], ""),
                )
            when = scheduling.when_of(ctx, heard, device, wishes.each)
        except Unclear as unclear:
            unclear.focus["devices"] = [device.id]
            raise
        actions += [scheduling.request_for(device, wish, when) for wish in wishes.each]
        reasons += [wishes.reason, when.reason]
        used.append(device)
    reason = " ".join(dict.fromkeys(filter(None, reasons))) or ASKED_FOR
    listed = [action.model_dump(mode="json", exclude_none=True) for action in actions]
    return Call("propose_actions", {"actions": listed, "reason": reason[:500]}, used)


def _clauses(
    message: str, devices: list[Device], focus: Focus, whole: Heard
) -> list[tuple[Device, str]]:
    """Each device, with the words that are about it."""
    meant = devices_meant(message, devices, focus, whole)
    parts = _CLAUSE_BREAK.split(message)
    if not meant and whole.has("everything|all (?:my |the )?devices") and whole.has(OFF):
        return [(device, message) for device in devices if is_on(device) and can_stop(device)]
    is_twofold = len(whole.times) > 1 or whole.has("freezer")
    if len(meant) == 1 and is_twofold and len(whole.quantities) > 1:
        return [(meant[0], part) for part in parts[::2]]  # "68 at 10pm and 72 at 6am"
    if len(meant) < 2:
        return [(device, message) for device in meant]
    clauses: list[tuple[list[Device], str]] = []
    lead = ""
    for joint, part in zip(["", *parts[1::2]], parts[::2], strict=True):
        named = [d for d in meant if any(d in group for group in naming.mentions(part, devices))]
        if clauses and (not named or named == clauses[-1][0]):
            clauses[-1] = clauses[-1][0], clauses[-1][1] + joint + part
        elif not named:
            lead += joint + part + " "
        elif clauses and re.match(r"(?i)(?:the|my|our)\b", part) and _is_bare(part):
            clauses[-1] = clauses[-1][0] + named, clauses[-1][1] + joint + part
        elif clauses and len(part.split()) == 1:
            clauses[-1] = clauses[-1][0] + named, clauses[-1][1]
        else:
            clauses.append((named, lead + part))
            lead = ""
    return [(device, text) for named, text in clauses for device in named]


def _is_bare(part: str) -> bool:
    """ "...and the dryer off" shares its verb; "...and the dryer is fine" does not."""
    return len(part.split()) <= _JUST_A_NAME + 1 and not re.search(r"\d|\b(?:is|are|on)\b", part)


def _is_deadline(heard: Heard, device: Device) -> bool:
    can_wait = device.kind in ("ev_charger", "water_heater") or device.can("start_cycle")
    has_deadline = heard.time("by") or (heard.time("at") and heard.has(_READY))
    needs_amount = heard.quantity("kWh")
    return bool(can_wait and (has_deadline or needs_amount)) and not heard.has("departure")


def plan(ctx: Context, message: str, devices: list[Device], focus: Focus) -> Call:
    whole, needs = hear(ctx, message, devices), []
    named = bool(naming.mentions(message, devices)) or whole.has("charg\\w+")
    clauses = _clauses(message, devices, focus, whole) if named else []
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
