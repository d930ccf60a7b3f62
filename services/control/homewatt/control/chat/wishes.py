"""What an order wants of one device, leaving aside when. Each part is used, or asked about."""

from dataclasses import dataclass, replace

from homewatt.control.chat.calls import Unclear
from homewatt.control.devices import commands, units
from homewatt.control.devices.descriptions import abilities_in_words, is_on
from homewatt.control.devices.model import NEVER_STARTED, STARTS, Capability, Device, Value
from homewatt.shared.contracts.commands import STARTING, STOPPING, Amount, Order
from homewatt.shared.domain.language.things import thing_called
from homewatt.shared.domain.temperatures import change_in_celsius
from homewatt.shared.errors import Invalid

DEGREES = ("F", "C", "degrees", None)
_SIGNS = {"up": 1, "warmer": 1, "down": -1, "cooler": -1}
_NUDGE_C = {"F": change_in_celsius(2, "F"), "C": 1}
_SETBACK_C = {"F": change_in_celsius(4, "F"), "C": 2}
_WAITING_TANK_C = {"F": units.celsius(110), "C": 44}
_THRIFTY_TANK_C = {"F": units.celsius(120), "C": 49}
_FEATURES = {
    "away": ("enable_away_mode", "disable_away_mode"),
    "vacation": ("enable_vacation_mode", "disable_vacation_mode"),
    "ice_maker": ("enable_ice_maker", "disable_ice_maker"),
    "boost": ("boost_now", ""),
    "power_cool": ("activate_power_cool", ""),
    "full_export": ("enable_full_export", ""),
}
_SAME_FEATURE = {"away": "vacation", "vacation": "away", "boost": "power_cool"}
_NAMES_A_SETTING = {"limit", "reserve", "speed", "fan"}
_MODE_OF_THING = {"heating": "heat", "air_conditioner": "cool"}


@dataclass
class Wish:
    action: str
    value: Value = None
    unit: str | None = None
    reason: str = ""
    lasting: bool = False
    """It is made at once and for good, whatever times the rest of the order has."""


def wishes_for(device: Device, order: Order, unit: str) -> list[Wish]:
    """Raises Unclear or Invalid where the order asks for nothing that the device can do."""
    if not device.capabilities or device.kind in NEVER_STARTED:
        action = "turn_off" if order.verb in STOPPING else "turn_on"
        return [Wish(commands.capability_for(device, action).action)]
    thing = thing_called(order.device)
    called = thing.name if thing else ""
    options = [*order.options, called] if called == "ice_maker" else order.options
    named = [_option(device, order, each, unit) for each in options if each not in _NAMES_A_SETTING]
    if "fan" in options and not named:
        named = [_option(device, order, order.verb if order.verb in ("on", "off") else "fan", unit)]
    if device.can("set_temperature") or device.can("set_fridge_temp"):
        wishes = _for_heat_store(device, order, unit, called, named)
    elif device.can("set_power"):
        wishes = named + _for_battery(device, order, unit)
    else:
        wishes = _for_load(device, order, unit, named)
    if not wishes:
        raise _what_to_do(device, unit)
    return wishes


def in_celsius(amount: Amount, home_unit: str) -> float:
    scale = "F" if (amount.unit if amount.unit in ("F", "C") else home_unit) == "F" else "C"
    if amount.is_change:
        return change_in_celsius(amount.value, "F" if scale == "F" else "C")
    return units.celsius(amount.value) if scale == "F" else amount.value


def _what_to_do(device: Device, unit: str, lead: str = "") -> Unclear:
    return Unclear(f"{lead}What should it do? It can {abilities_in_words(device, unit)}.", "value")


def _option(device: Device, order: Order, option: str, unit: str) -> Wish:
    is_ending = order.verb in STOPPING
    for feature in (option, _SAME_FEATURE.get(option, "")):
        if feature in _FEATURES and device.can(_FEATURES[feature][is_ending]):
            return Wish(_FEATURES[feature][is_ending])
    if option == "extend" and order.timing.minutes and device.can("extend_time"):
        minutes, order.timing.minutes = order.timing.minutes, None
        return Wish("extend_time", minutes)
    leaving = order.timing.start
    if option == "departure" and leaving and leaving.clock and device.can("set_departure_time"):
        order.timing.start = None
        return Wish("set_departure_time", f"{leaving.clock:%H:%M}", lasting=True)
    for capability in device.capabilities:
        fits = (capability.action == "set_fan_mode") == ("fan" in order.options)
        choice = next((c for c in capability.choices if c.lower().replace(" ", "_") == option), "")
        if choice and (fits or option == "circulate") and (option == "off" or not is_ending):
            return Wish(capability.action, choice)
    raise _what_to_do(device, unit, f"I can't do that with “{option.replace('_', ' ')}” on it. ")


def _for_heat_store(
    device: Device, order: Order, unit: str, called: str, named: list[Wish]
) -> list[Wish]:
    freezer = device.can("set_freezer_temp") if called == "freezer" else None
    capability = freezer or commands.capability_for(device, "set_temperature")
    if len(order.amounts) > 1 or any(each.unit not in DEGREES for each in order.amounts):
        raise Unclear("It takes one temperature. Which should it be?", "value")
    said, by_price = next(iter(order.amounts), None), bool(order.timing.prices)
    if order.verb in STOPPING:
        if said:
            raise Unclear(f"Should it be off, or set to {said.value:g}?", "value")
        return named or [Wish("turn_off")]
    if said and not said.is_change:
        wishes = [Wish(capability.action, said.value, _scale(said, capability, unit))]
    elif said or (order.verb in _SIGNS and not named):
        wishes = [_step(device, order, capability, unit, called)]
    elif named:
        return named
    elif order.verb == "save" or (by_price and order.timing.prices == "cheap"):
        return _thrifty(device, order, unit)
    else:
        wishes = []
    # "Heat to 68" while it is cooling would otherwise cool the house to 68.
    mode, wanted = device.state.get("mode"), _MODE_OF_THING.get(called)
    is_opposed = wanted and mode in ("heat", "cool", "off") and mode != wanted
    is_started = order.verb in STARTING and not wishes
    if not named and (wishes or is_started):
        if is_opposed and device.can_choose("set_mode", str(wanted)):
            named = [Wish("set_mode", wanted)]
        elif is_started or (mode == "off" and device.can("turn_on")):
            named = [Wish("turn_on")]
    return named + wishes


def _step(device: Device, order: Order, capability: Capability, unit: str, called: str) -> Wish:
    if device.state.get(capability.setting or "") is None:
        raise Unclear("It reports no setpoint to change. To what temperature?", "value")
    if order.amounts:
        change_c, reason = in_celsius(order.amounts[0], unit), ""
    elif called == "air_conditioner" and order.verb in ("up", "down"):
        raise Unclear("Do you want it cooler or warmer?", "value", "Cooler", "Warmer")
    else:
        sign = _SIGNS[order.verb]
        change_c = sign * _NUDGE_C[unit] * (2.5 if device.kind == "water_heater" else 1)
        reason = f"A small step {'warmer' if sign > 0 else 'cooler'}; name a figure for more."
    target_c = device.number(capability.setting or "") + change_c
    return Wish(capability.action, units.in_unit(target_c, unit), unit, reason)


def _scale(said: Amount, capability: Capability, home_unit: str) -> str:
    """A bare number that makes sense only on the other scale is asked about, never guessed."""
    if said.unit in ("F", "C"):
        return said.unit
    as_c = {"C": said.value, "F": units.celsius(said.value)}
    low, high = (capability.minimum or 0) - 0.06, (capability.maximum or 0) + 0.06
    other = "C" if home_unit == "F" else "F"
    if not low <= as_c[home_unit] <= high and low <= as_c[other] <= high:
        question = (
            f"Do you mean {said.value:g} °{other}, which is "
            f"{units.shown(as_c[other], 'C', home_unit)}? {said.value:g} °{home_unit} is outside "
            f"its range of {commands.allowed_range(capability, home_unit)}."
        )
        raise Unclear(question, "unit", "Yes", "No")
    return home_unit


def _thrifty(device: Device, order: Order, unit: str) -> list[Wish]:
    """To run in the cheap hours, a store of heat eases off in the dear ones."""
    setpoint_c, mode = device.number("setpoint_c"), device.state.get("mode")
    capability = commands.capability_for(device, "set_temperature")
    lowest_c, wishes = capability.minimum or 0, []

    def setting(target_c: float, reason: str) -> Wish:
        return Wish("set_temperature", units.in_unit(target_c, unit), unit, reason)

    if device.kind == "hvac" and mode in ("heat", "cool"):
        order.timing.prices = "dear" if order.timing.prices else None
        target_c = setpoint_c + _SETBACK_C[unit] * (1 if mode == "cool" else -1)
        target_c = min(max(target_c, lowest_c), capability.maximum or 0)
        if abs(target_c - setpoint_c) < 0.1:
            raise Invalid("That is already the thriftiest setting that it allows.")
        reason = f"The nearer it is set to the temperature outdoors, the less it has to {mode}."
        return [setting(target_c, reason)]
    if device.kind != "water_heater":
        raise Unclear("To what temperature?", "value")
    if order.verb == "save" and setpoint_c > _THRIFTY_TANK_C[unit] + 0.1:
        reason = "A cooler tank loses less heat, and is still hot enough for most homes."
        wishes.append(setting(_THRIFTY_TANK_C[unit], reason))
    if order.verb == "save" and mode != "heat_pump" and device.can_choose("set_mode", "heat_pump"):
        reason = "Heat pump mode moves heat rather than making it, but reheats slower."
        wishes.append(Wish("set_mode", "heat_pump", reason=reason))
    if wishes and not order.timing.prices:
        return wishes
    order.timing.prices = "dear"
    reason = "The tank stays warm for hours, so it can wait and reheat when it is cheap."
    waiting = setting(max(lowest_c, _WAITING_TANK_C[unit]), reason)
    return [*(replace(wish, lasting=True) for wish in wishes), waiting]


def _for_battery(device: Device, order: Order, unit: str) -> list[Wish]:
    if "reserve" in order.options and not device.can("set_reserve"):
        raise Invalid(
            f"{device.name} cannot be told a reserve. Set one in its own app, or in autopilot's "
            "mandate, which then stops it a little above that."
        )
    wishes = [_number(device, amount, unit) for amount in order.amounts]
    moves = order.verb in ("charge", "discharge")
    if "reserve" in order.options and not wishes:
        raise Unclear("How much should it keep in reserve, in percent?", "value")
    for wish in wishes:
        if "reserve" not in order.options and (wish.action == "set_reserve" or not moves):
            question = "A battery takes a power or a reserve. What should it do?"
            raise Unclear(question, "value", "Charge at 2 kW", "Keep 30% in reserve")
    if moves and not any(wish.action == "set_power" for wish in wishes):
        wishes.append(Wish("set_power", commands.capability_for(device, "set_power").maximum))
    for wish in wishes:
        if wish.action == "set_power" and order.verb == "discharge":
            wish.value = -abs(float(wish.value or 0))
    return wishes or [Wish("turn_off")] * (order.verb in STOPPING)


def _for_load(device: Device, order: Order, unit: str, named: list[Wish]) -> list[Wish]:
    wishes = named + [_number(device, amount, unit) for amount in order.amounts]
    if order.verb in STOPPING:
        if device.can("limit_export") and not wishes:
            return [Wish("limit_export", 0.0)]
        pauses = order.verb == "pause" and device.can("pause_cycle")
        if order.verb == "pause" and device.can("start_cycle") and not pauses:
            raise _what_to_do(device, unit, "Its cycle cannot be paused. ")
        return wishes or [Wish("pause_cycle" if pauses else "turn_off")]
    if (presets := device.can("set_preset")) and order.verb in ("up", "down") and not wishes:
        sign, speed = _SIGNS[order.verb], device.number("speed_rpm")
        steps = {name: sign * (rpm - speed) for name, rpm in presets.presets.items()}
        nearest = sorted((name for name in steps if steps[name] > 0), key=steps.__getitem__)
        return [Wish(presets.action, name) for name in nearest[:1]]
    timing = order.timing
    # "The pump, 1 to 5 am" and "the car at 80% overnight" are runs with no verb.
    is_implied = timing.is_said and not order.options and (not wishes or not is_on(device))
    is_implied = is_implied and order.verb == "set" and not (wishes and timing.now)
    is_implied = is_implied and any(map(device.can, STARTS))
    is_started = any(wish.action in ("start_cycle", "extend_time") for wish in named)
    is_run = order.verb in (*STARTING, "save")
    if order.verb == "save" and not (timing.now or timing.start):
        timing.prices = "cheap"
    if (is_run or is_implied) and not is_started:
        wishes = [replace(w, lasting=w.action == "set_charge_limit") for w in wishes]
        wishes.append(Wish(commands.capability_for(device, "turn_on").action))
    return wishes


def _number(device: Device, said: Amount, home_unit: str) -> Wish:
    """A setting that takes a number is known by its unit, or else by its range."""
    unit, value = ("kW", said.value / 1000) if said.unit == "W" else (said.unit, said.value)
    ranged = [c for c in device.capabilities if c.setting and c.minimum is not None]
    ranged = [c for c in ranged if c.unit != "min" and unit in (None, c.unit)]
    if not ranged:
        lead = f"It has no setting of {said.value:g} {said.unit or ''}".strip()
        raise _what_to_do(device, home_unit, f"{lead}. ")
    by_size = (c for c in ranged if (c.minimum or 0) <= value <= (c.maximum or 0))
    capability = next(by_size, ranged[0])
    present = device.number(capability.setting or "") if said.is_change else 0
    return Wish(capability.action, present + value)
