"""What a request wants of one device, leaving aside when."""

from dataclasses import dataclass, field, replace

from homewatt.control.chat.hearing import Heard, Unclear
from homewatt.control.devices import commands, units
from homewatt.control.devices.descriptions import capability_in_words
from homewatt.control.devices.model import NEVER_STARTED, Capability, Device, Value
from homewatt.shared import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home
from homewatt.shared.language import Quantity
from homewatt.shared.temperatures import change_in_celsius

SAVE = (
    r"sav(?:e|es|ing|ings)|cheap\w*|efficien\w+|eco|economical|optimi[sz]\w+|thrifty|bills?"
    r"|(?:less|too much) (?:energy|power|electricity|money)|costs?|costing|set ?back|wast\w+"
)
OFF = r"off(?![- ]?peak)|stop|kill|shut|halt|cancel|disable|cut(?! \w* ?(?:cost|bill|back))|unplug"
_ON = (
    r"on(?! (?:the|my|a|our|\w+days?|weekends?|\d))|(?:turn|switch|put|power) on|start|begin|run"
    r"|running|fire up|resume|enable|activate|charg(?:e|ing)|top (?:it )?(?:up|off)|preheat|wash"
    r"|dry|filter|going|kick|do the"
)
_FEELS_COLD = (
    r"freezing|frozen|chilly|shivering|nippy|frigid|brr+|ice ?box|arctic|draft?y|cold|too cool"
    r"|not (?:warm|hot) enough|lukewarm|tepid"
)
_FEELS_HOT = (
    r"boiling|sweating|sweltering|roasting|melting|baking|stuffy|muggy|sauna|scalding|toasty"
    r"|hot(?! water)|(?:too|so|bit|really|very|pretty) warm|not (?:cool|cold) enough"
)
_WARMER = r"warmer|hotter|(?:warm|heat) (?:it|up|the|this|us|things)|more heat"
_COOLER = r"cooler|colder|cool (?:it|down|off|the|this|us|things)|less heat|more ac"
_UP = r"up|raise|increase|higher|bump|faster|crank|more"
_DOWN = r"down|lower|decrease|reduce|drop|slower|slow|less"
_HVAC_MODES = {
    "fan_only": "fan only|just the fan",
    "heat_cool": "heat and cool",
    "auto": "auto\\w*",
}
_HVAC_MODES |= {
    mode: rf"(?:to|into|on|in|use|start) (?:the )?(?:{name})|(?:{name}) (?:mode|on)"
    for mode, name in (("cool", "cool|cooling|ac|air con\\w*"), ("heat", "heat|heating|furnace"))
}
WHAT_TO_DO = "What should it do?"
_NUDGE_C = {"F": change_in_celsius(2, "F"), "C": 1}
_SETBACK_C = {"F": change_in_celsius(4, "F"), "C": 2}
_WAITING_TANK_C = {"F": units.celsius(110), "C": 44}
_THRIFTY_TANK_C = {"F": units.celsius(120), "C": 49}


@dataclass
class Wish:
    action: str
    value: Value = None
    unit: str | None = None
    lasting: bool = False
    """It is made at once and for good, whatever times the rest of the request has."""


@dataclass
class Wishes:
    each: list[Wish] = field(default_factory=list)
    reason: str = ""


def wishes_for(device: Device, heard: Heard, home: Home) -> Wishes:
    """Empty if the words ask nothing of it. Raises Unclear or Invalid where it cannot go on."""
    if not device.capabilities:
        commands.capability_for(device, "turn_on")
    if device.kind in NEVER_STARTED:
        return Wishes([Wish("turn_off" if heard.has(OFF) else "turn_on")])
    named = _named_actions(device, heard)
    if device.can("set_temperature") or device.can("set_fridge_temp"):
        wishes = _temperature(device, heard, home, has_other=bool(named))
        if (
            wishes.each
            and not named
            and device.state.get("mode") == "off"
            and device.can("turn_on")
        ):
            named = [Wish("turn_on")]
        if wishes.each or named:
            return Wishes(named + wishes.each, wishes.reason)
    named += _numbers(device, heard)
    if heard.has(OFF) and not heard.has("top (?:it )?off|kick off") and not named:
        return Wishes([Wish("turn_off")])
    only_a_setting = named and (device.kind != "ev_charger" or heard.has("limit|rate|depart\\w*"))
    is_run = heard.has("run|start|turn on") and device.kind == "pool_pump"
    is_implied = heard.is_timed and not device.can("set_temperature")  # "the pump, 1 to 5 am"
    is_ceiling = bool(named) and heard.has(OFF) and not heard.has("start|top (?:it )?off")
    if (heard.has(_ON) or is_implied) and (is_run or not only_a_setting) and not is_ceiling:
        cycle = device.can("start_cycle")
        choice = next((c for c in cycle.choices if heard.has(c)), None) if cycle else None
        if device.kind == "ev_charger":
            named = [replace(limit, lasting=True) for limit in named]
        named.append(Wish(commands.capability_for(device, "turn_on").action, choice))
    return Wishes(named)


def what_to_do(device: Device, home: Home) -> Unclear:
    can = [capability_in_words(each, home.temperature_unit) for each in device.capabilities[:6]]
    return Unclear(f"{WHAT_TO_DO} It can {wording.listing(can, 'or').replace('_', ' ')}.", "value")


def _named_actions(device: Device, heard: Heard) -> list[Wish]:
    ending = heard.has(rf"{OFF}|end|exit|out of|back")
    modes, fan = device.can("set_mode"), device.can("set_fan_mode")
    candidates = [
        ("away", Wish("disable_away_mode" if ending else "enable_away_mode")),
        ("vacation|holiday", Wish("disable_vacation_mode" if ending else "enable_vacation_mode")),
        ("boost", Wish("boost_now")),
        ("pause", Wish("pause_cycle")),
        ("ice", Wish("disable_ice_maker" if ending else "enable_ice_maker")),
        ("power cool|quick cool", Wish("activate_power_cool")),
        ("full export|export everything|unlimited", Wish("enable_full_export")),
    ]
    if heard.duration:
        minutes = heard.duration.total_seconds() / 60
        candidates.append(("extend|more minutes|longer", Wish("extend_time", minutes)))
    if (leaving := heard.time("at", "by")) and heard.has("departure"):
        candidates.append(("departure", Wish("set_departure_time", f"{leaving.time:%H:%M}")))
    if fan and heard.has("fan(?! only)"):
        candidates += [(c, Wish(fan.action, c)) for c in sorted(fan.choices, key=len, reverse=True)]
    elif modes and not heard.has(OFF):
        for mode in modes.choices:
            said = _HVAC_MODES.get(mode) if device.kind == "hvac" else None
            said = said or mode.replace("_", "[ -]?") + "(?! water| bill)"
            if mode != "off" and (mode != device.state.get("mode") or not heard.quantities):
                candidates.append((said, Wish(modes.action, mode)))
    found = (wish for said, wish in candidates if device.can(wish.action) and heard.has(said))
    wish = next(found, None)
    if wish and wish.action in ("extend_time", "set_departure_time"):
        heard.duration, heard.times = None, []  # they were the value, not the timing
    is_nudge = heard.has(f"{_UP}|{_DOWN}") and not heard.has("mode|switch")
    return [wish] if wish and not (wish.action == "set_mode" and is_nudge) else []


def _temperature(device: Device, heard: Heard, home: Home, *, has_other: bool) -> Wishes:
    freezer = device.can("set_freezer_temp") if heard.has("freezer") else None
    capability = freezer or commands.capability_for(device, "set_temperature")
    present_c, unit = device.number(capability.setting or ""), home.temperature_unit
    said = heard.quantity("F", "C", "degrees", None)
    if said and _is_a_report(said, heard):
        said = None
    if said and not said.is_change:
        return Wishes([Wish(capability.action, said.value, _scale(said, capability, unit))])
    if has_other and not said:
        return Wishes()
    if said:
        in_fahrenheit = (said.unit if said.unit in ("F", "C") else unit) == "F"
        change_c = change_in_celsius(said.value, "F" if in_fahrenheit else "C")
        reason = ""
    elif heard.has(OFF) and not heard.has("cool off"):
        return Wishes()
    elif direction := _direction(device, heard):
        change_c = direction * _NUDGE_C[unit] * (2.5 if device.kind == "water_heater" else 1)
        reason = f"A small step {'warmer' if direction > 0 else 'cooler'}; name a figure for more."
    elif heard.has(SAVE) or heard.cheap_hours or heard.dear_hours:
        return _thrifty(device, heard, unit)
    else:
        return Wishes()
    if device.state.get(capability.setting or "") is None:
        raise Unclear("It reports no setpoint to change. To what temperature?", "value")
    return Wishes(
        [Wish(capability.action, units.in_unit(present_c + change_c, unit), unit)], reason
    )


def _is_a_report(said: Quantity, heard: Heard) -> bool:
    """ "It's 85 in here" and "it is at 72 now" tell how things are."""
    telling = (
        r"(?:it'?s|is|reads|says|currently|keep it at|have it at)(?: (?:set|at|to|like|only))*"
    )
    if heard.has(rf"{said.value:g}\S*(?: degrees)? (?:is|was|feels)(?: \w+){{0,2}} too"):
        return True
    return heard.has(rf"(?<!what if ){telling} {said.value:g}") and not heard.has(
        r"until|so|make sure|if|^keep"
    )


def _scale(said: Quantity, capability: Capability, home_unit: str) -> str:
    """A bare number that makes sense only on the other scale is asked about, never guessed."""
    if said.unit in ("F", "C"):
        return said.unit
    as_c = {"C": said.value, "F": units.celsius(said.value)}
    low, high = (capability.minimum or 0) - 0.06, (capability.maximum or 0) + 0.06
    other = "C" if home_unit == "F" else "F"
    if not low <= as_c[home_unit] <= high and low <= as_c[other] <= high:
        raise Unclear(
            f"Do you mean {said.value:g} °{other}, which is "
            f"{units.shown(as_c[other], 'C', home_unit)}? {said.value:g} °{home_unit} is outside "
            f"its range of {commands.allowed_range(capability, home_unit)}.",
            "unit",
            "Yes",
            "No",
        )
    return home_unit


def _direction(device: Device, heard: Heard) -> int:
    if heard.has(f"to (?:{_FEELS_COLD}|{_FEELS_HOT})"):  # a setting is meant, not a complaint
        return 0
    if heard.has("not (?:cool|cold) enough"):
        return -1
    if heard.has("not (?:warm|hot) enough"):
        return 1
    saving = heard.has(SAVE) or heard.cheap_hours or heard.dear_hours
    cues = ((_WARMER, 1), (_COOLER, -1), (_FEELS_COLD, 1), (_FEELS_HOT, -1))
    for pattern, direction in () if saving else cues:
        if heard.has(pattern):
            return direction
    if saving or heard.has(_UP) == heard.has(_DOWN):
        return 0
    if heard.has("ac|air con\\w*|aircon") and not heard.has("temp\\w*|thermostat|raise|lower"):
        raise Unclear("Do you want it cooler or warmer?", "detail", "Cooler", "Warmer")
    return 1 if heard.has(_UP) else -1


def _thrifty(device: Device, heard: Heard, unit: str) -> Wishes:
    setpoint_c = device.number("setpoint_c")
    if device.kind == "water_heater":
        return _thrifty_tank(device, heard, unit)
    mode = device.state.get("mode")
    if device.kind != "hvac" or mode not in ("heat", "cool"):
        raise Unclear("To what temperature?", "value")
    heard.dear_hours, heard.cheap_hours = heard.dear_hours or heard.cheap_hours, False
    capability = commands.capability_for(device, "set_temperature")
    target_c = setpoint_c + _SETBACK_C[unit] * (1 if mode == "cool" else -1)
    target_c = min(max(target_c, capability.minimum or 0), capability.maximum or 0)
    if abs(target_c - setpoint_c) < 0.1:
        raise Invalid("That is already the thriftiest setting that it allows.")
    reason = f"The nearer it is set to the temperature outdoors, the less it has to {mode}."
    return Wishes([Wish("set_temperature", units.in_unit(target_c, unit), unit)], reason)


def _thrifty_tank(device: Device, heard: Heard, unit: str) -> Wishes:
    wishes, reasons, modes = [], [], device.can("set_mode")
    by_price = heard.cheap_hours or heard.dear_hours
    if not by_price or heard.has("optimi\\w+|efficien\\w+"):
        lasting = by_price or not heard.is_timed
        if device.number("setpoint_c") > _THRIFTY_TANK_C[unit] + 0.1:
            thrifty = units.in_unit(_THRIFTY_TANK_C[unit], unit)
            wishes.append(Wish("set_temperature", thrifty, unit, lasting))
            reasons.append("A cooler tank loses less heat, and is still hot enough for most homes.")
        if modes and "heat_pump" in modes.choices and device.state.get("mode") != "heat_pump":
            wishes.append(Wish("set_mode", "heat_pump", lasting=lasting))
            reasons.append("Heat pump mode moves heat rather than making it, but reheats slower.")
    if by_price or not wishes:
        heard.cheap_hours, heard.dear_hours = False, True
        lowest_c = commands.capability_for(device, "set_temperature").minimum or 0
        waiting = units.in_unit(max(lowest_c, _WAITING_TANK_C[unit]), unit)
        wishes.append(Wish("set_temperature", waiting, unit))
        reasons.append("The tank stays warm for hours, so it can wait and reheat when it is cheap.")
    return Wishes(wishes, " ".join(reasons))


def _numbers(device: Device, heard: Heard) -> list[Wish]:
    """Settings that take a number, each known by its unit."""
    ranged = [c for c in device.capabilities if c.setting and c.unit not in ("C", "min", "HH:MM")]
    ranged = [each for each in ranged if each.minimum is not None]
    wishes = []
    for said in heard.quantities:
        unit = "kW" if said.unit == "W" else said.unit
        by_size = (c for c in ranged if (c.minimum or 0) <= said.value <= (c.maximum or 0))
        by_unit = (c for c in ranged if c.unit == unit)
        capability = next(by_unit if unit else by_size, None)
        capability = capability or (ranged[0] if ranged and not unit else None)
        if capability is None:
            heard.unread.append(f"{said.value:g} {said.unit or ''}".strip())
        elif not _is_a_report(said, heard):
            if capability.action == "set_reserve" and not heard.has("reserve|backup|keep"):
                raise Unclear("At what power, in kW, should it charge or discharge?", "value")
            value = said.value / (1000 if said.unit == "W" else 1)
            value += device.number(capability.setting or "") if said.is_change else 0
            wishes.append(Wish(capability.action, value))
    if power := device.can("set_power"):
        sign = -1 if heard.has("discharg\\w+|drain|use|sell") else 1
        if not wishes and heard.has("(?:dis)?charg\\w+|drain|fill|use") and not heard.has(OFF):
            wishes = [Wish(power.action, power.maximum)]
        for wish in wishes:
            if wish.action == power.action and isinstance(wish.value, float) and sign < 0:
                wish.value = -abs(wish.value)
    if (presets := device.can("set_preset")) and not wishes:
        levels, speed = presets.presets, device.number("speed_rpm")
        slower = [name for name in reversed(levels) if levels[name] < speed]
        faster = [name for name in levels if levels[name] > speed]
        named = [n for n in levels if heard.has(rf"(?:to|at|on) {n}(?! rate| pric)|{n} speed")]
        named = named or slower * heard.has("slow\\w*|(?:lower|reduce) (?:\\w+ ){0,3}speed|quieter")
        named = named or faster * heard.has("faster|speed (?:it )?up")
        wishes = [Wish(presets.action, name) for name in named[:1]]
    return wishes
