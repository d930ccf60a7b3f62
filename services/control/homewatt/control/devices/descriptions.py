"""A device's state and capabilities in words."""

from homewatt.control.devices import units
from homewatt.control.devices.commands import allowed_range
from homewatt.control.devices.model import FOLLOWS_HOME, Capability, Device, State
from homewatt.shared.domain import wording
from homewatt.shared.results import Fact

_UNSAID = {"usual_mode", "power_kw", "energy_today_kwh", "elapsed_min", "cycle", "setpoint_mode"}
_UNSAID |= {"home_kw"}
_STANDBY_KW = 0.1
_PHRASES = {
    "setpoint_c": "set to {}",
    "low_setpoint_c": "set to heat below {}",
    "high_setpoint_c": "set to cool above {}",
    "heat_setpoint_c": "set to {} for heating",
    "cool_setpoint_c": "set to {} for cooling",
    "charger_mode": "in {} mode",
    "battery_mode": "in {} mode",
    "charge_kw": "power set to {}",
    "discharge_kw": "discharge power set to {}",
    "preset": "on its {} preset",
    "temperature_c": "reading {}",
    "mode": "in {} mode",
    "fan_mode": "fan {}",
    "charge_percent": "at {} charge",
    "max_rate_kw": "limited to {}",
    "charge_limit_percent": "set to stop at {}",
    "departure_time": "set for departure at {}",
    "speed_rpm": "set to {}",
    "reserve_percent": "keeping {} in reserve",
    "freezer_setpoint_c": "freezing at {}",
    "export_limit_kw": "limited to {} of export",
    "status": "{}",
    "running": "{}",
    "value": "set to {}",
}
_EITHER = {
    "charging": ("charging", "not charging"),
    "connected": ("plugged in", "not plugged in"),
    "away": ("in away mode", "out of away mode"),
    "on_schedule": ("following its own schedule", "off its own schedule"),
    "ice_maker": ("making ice", "not making ice"),
    "boost": ("at full power", "at normal power"),
}
_ONLY_IF_ON = ("away", "boost")


def settings_in_words(settings: State, temperature_unit: str) -> str:
    phrases = []
    for key, value in settings.items():
        text = units.shown(value, units.unit_of(key), temperature_unit)
        if key in _EITHER and isinstance(value, bool):
            phrases.append(_EITHER[key][not value])
        elif key == "mode" and value == "off":
            phrases.append("off")
        elif key == "preset" and value == "none":
            phrases.append("on no preset")
        elif (key, value) == ("target_kw", FOLLOWS_HOME):
            phrases.append("running itself")
        elif key in ("target_kw", "setpoint_kw") and isinstance(value, int | float):
            flow = f"set to {'charge' if value > 0 else 'discharge'} at {text.lstrip('-')}"
            phrases.append(flow if value else "holding its charge")
        else:
            phrases.append(_PHRASES.get(key, f"{units.label_of(key)} {{}}").format(text))
    return ", ".join(phrases)


def state_in_words(device: Device, temperature_unit: str) -> str:
    """Completes "The pump is ..."."""
    if not device.state and not device.capabilities:
        return "not a smart device, so it reports nothing"
    if not device.online:
        return f"offline, because {device.why_offline}" if device.why_offline else "offline"
    told: State = {
        key: value
        for key, value in device.state.items()
        if key not in _UNSAID and value is not None and (value or key not in _ONLY_IF_ON)
    }
    if is_idling := is_on_but_idle(device):
        del told["charging"]
    text = settings_in_words(told, temperature_unit)
    if is_idling:
        text = f"switched on but not charging, {text}".removesuffix(", ")
    if device.state.get("status") in ("running", "paused"):
        text += f", {device.number('elapsed_min'):.0f} min into the {device.state['cycle']} cycle"
    if power_kw := round(device.number("power_kw"), 2):
        flow = f"{'drawing' if power_kw > 0 else 'supplying'} {abs(power_kw):g} kW"
        text = f"{flow}, {text}" if device.kind == "solar_inverter" else f"{text}, {flow}"
    return text


def is_on_but_idle(device: Device) -> bool:
    """A charger whose car is full, asleep, on a timer of its own, or gone."""
    draws_nothing = device.number("power_kw", _STANDBY_KW) < _STANDBY_KW
    is_unplugged = device.state.get("connected") is False
    return bool(device.state.get("charging")) and (draws_nothing or is_unplugged)


def is_on(device: Device) -> bool:
    if not device.online:
        return False
    if device.kind == "ev_charger":
        is_charging = bool(device.state.get("charging")) and not is_on_but_idle(device)
        return is_charging or device.number("power_kw") >= _STANDBY_KW
    if "power_kw" in device.state and (device.number("power_kw") or "mode" in device.state):
        return bool(device.number("power_kw"))
    switched = device.state.get("running") or device.state.get("status") == "running"
    return bool(switched) or device.state.get("mode", "off") != "off"


def capability_in_words(capability: Capability, temperature_unit: str) -> str:
    if capability.minimum is not None:
        return f"{capability.action} ({allowed_range(capability, temperature_unit)})"
    if capability.choices:
        return f"{capability.action} ({wording.listing(capability.choices, 'or')})"
    return f"{capability.action} ({capability.unit})" if capability.unit else capability.action


def abilities_in_words(device: Device, temperature_unit: str) -> str:
    """Completes "It can ...", with no names of actions."""
    phrases = []
    for each in device.capabilities:
        values = wording.listing(each.choices, "or").replace("_", " ")
        if each.minimum is not None:
            values = allowed_range(each, temperature_unit)
        does = each.does.removesuffix(" to")
        phrases.append(f"{does} ({values})" if values else does)
    return wording.listing(phrases, "or")


def state_facts(device: Device, temperature_unit: str) -> list[Fact]:
    facts = []
    for key, value in device.state.items() if device.online else ():
        if (unit := units.unit_of(key)) and key != "home_kw":
            figure = value if isinstance(value, float) else None
            if figure is not None:
                figure = units.in_unit(figure, temperature_unit) if unit == "C" else figure
                figure = round(abs(figure) if unit.startswith("kW") else figure, 2 * (unit != "%"))
            name = f"{device.id}_{units.label_of(key).replace(' ', '_')}"
            unit = f"°{temperature_unit}" if unit == "C" else unit
            facts.append(Fact(name=name, value=figure, unit=unit, source=device.name))
    return facts
