"""Checking an action and its value against what a device can do."""

import math
import re

from homewatt.control.devices import units
from homewatt.control.devices.model import NEVER_STARTED, Capability, Device, Value
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_ON = ("turn_on", "start_charging", "start_cycle", "on", "start")
_OFF = ("turn_off", "stop_charging", "cancel_cycle", "off", "stop", "turn_off_all")
_TEMPERATURE = ("set_temperature", "set_fridge_temp")
_UNIT_SPELLINGS = {"celsius": "c", "fahrenheit": "f", "percent": "%", "minutes": "min"}
_UNIT_SPELLINGS |= {"hours": "h", "hour": "h"}
_FACTORS = {("w", "kw"): 0.001, ("h", "min"): 60, ("min", "h"): 1 / 60}
_NUMBER_AND_UNIT = re.compile(r"\s*([-+]?\d{1,9}(?:\.\d+)?)\s*+(°?\s*+[a-zA-Z%]*)\s*")
ROUNDING_C = 0.06  # a limit that is shown to a tenth of a degree may be typed back


def capability_for(device: Device, action: str) -> Capability:
    action = action.strip().lower().replace(" ", "_").replace("-", "_")
    alike = next((names for names in (_ON, _OFF, _TEMPERATURE) if action in names), ())
    for name in (action, *alike):
        if capability := device.can(name):
            return capability
    if device.kind in NEVER_STARTED:
        why = "can only be read and turned off: for safety, Homewatt never starts one"
    elif device.capabilities:
        actions = wording.listing([each.action for each in device.capabilities], "or")
        why = f"cannot {action.replace('_', ' ')}. Use {actions}"
    else:
        why = "is not a smart device, so it cannot be controlled"
    raise Invalid(f"{device.name} {why}.", code="UNKNOWN_ACTION")


def can_stop(device: Device) -> bool:
    return any(device.can(action) for action in _OFF)


def checked_value(
    device: Device, capability: Capability, value: Value, unit: str | None, temperature_unit: str
) -> Value:
    """The value in the capability's own unit. A bare temperature is in the home's."""
    if capability.choices:
        return _choice(device, capability, value)
    if capability.unit == "HH:MM":
        if clock := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", str(value).strip()):
            return f"{int(clock[1]):02}:{clock[2]}"
        raise Invalid(f"`{capability.action}` needs a time of day, such as 07:00.")
    if capability.minimum is None or capability.maximum is None:
        if value is not None:
            raise Invalid(f"`{capability.action}` takes no value. Leave it out.")
        return None
    if isinstance(value, str) and (typed := _NUMBER_AND_UNIT.fullmatch(value)):
        value, unit = float(typed[1]), typed[2].strip() or unit
    if value is None or isinstance(value, str | bool) or not math.isfinite(value):
        allowed = allowed_range(capability, temperature_unit)
        raise Invalid(f"`{capability.action}` needs a number from {allowed}.")
    number, unit = _converted(value, unit, capability, temperature_unit)
    slack = ROUNDING_C if capability.unit == "C" else 1e-6
    if not capability.minimum - slack <= number <= capability.maximum + slack:
        shown_in = unit if capability.unit == "C" else temperature_unit
        allowed = allowed_range(capability, shown_in)
        if shown_in != temperature_unit:
            allowed += f" ({allowed_range(capability, temperature_unit)})"
        raise Invalid(
            f"{units.shown(number, capability.unit, shown_in)} is out of range for {device.name}. "
            f"Choose from {allowed}.",
            code="OUT_OF_RANGE",
        )
    return min(max(number, capability.minimum), capability.maximum)


def allowed_range(capability: Capability, temperature_unit: str) -> str:
    low, high = (
        units.shown(limit, capability.unit, temperature_unit)
        for limit in (capability.minimum, capability.maximum)
    )
    return f"{low} to {high}"


def _choice(device: Device, capability: Capability, value: Value) -> str:
    if value is None and capability.action == "start_cycle":
        return capability.choices[0]
    said = str(value).strip().lower().replace(" ", "_").replace("-", "_")
    for choice in capability.choices:
        if choice.lower().replace(" ", "_") == said:
            return choice
    choices = wording.listing(capability.choices, "or")
    given = "needs a value" if value is None else f"has no choice {value!r}"
    raise Invalid(f"{device.name} {given} for `{capability.action}`. Use {choices}.")


def _converted(
    number: float, unit: str | None, capability: Capability, temperature_unit: str
) -> tuple[float, str]:
    given = (unit or "").replace("°", "").strip().lower()
    given, own = _UNIT_SPELLINGS.get(given, given), capability.unit.lower()
    if capability.unit == "C" and given in ("", "c", "f"):
        given = given.upper() or temperature_unit
        return (units.celsius(number) if given == "F" else round(number, 2)), given
    if given in ("", own.replace("°", "")):
        return number, capability.unit
    if (given, own) in _FACTORS:
        return number * _FACTORS[given, own], capability.unit
    wanted = "F or C" if capability.unit == "C" else capability.unit or "no unit"
    raise Invalid(f"`{capability.action}` is not measured in {unit}. Use {wanted}.")
