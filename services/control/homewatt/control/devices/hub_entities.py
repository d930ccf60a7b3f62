"""A climate, water_heater, switch or number entity as a device: what it offers, shows and takes."""

import math
import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from homewatt.control.devices import thermostats, units
from homewatt.control.devices.kinds import RESUME, SWITCH, TYPICAL, fixed
from homewatt.control.devices.model import (
    HIGH,
    LOW,
    NEVER_STARTED,
    RANGE,
    Capability,
    Device,
    DeviceFailure,
    Kind,
    State,
)
from homewatt.shared.domain.home_assistant import Entity
from homewatt.shared.domain.temperatures import change_in_celsius
from homewatt.shared.errors import Invalid

KINDS: dict[str, Kind] = {
    "climate": "hvac",
    "water_heater": "water_heater",
    "switch": "switch",
    "number": "number",
}
_COOKING: dict[Kind, str] = {"oven": "oven", "cooktop": "cooktop|stove|stovetop|hob|burner"}
_TAKES_TEMPERATURE, _TAKES_RANGE, _HAS_AWAY_MODE = 1, 2, 4  # bits of `supported_features`
_FIELDS = {"away": "away_mode", "mode": "operation_mode", "preset": "preset_mode"}


class Call(NamedTuple):
    entity_id: str
    service: str
    data: dict[str, Any]


def discovered(entity: Entity, unit: str, now: datetime, kind: Kind | None = None) -> Device:
    words = f"{entity.name} {entity.entity_id}".lower().replace("_", " ")
    guessed = next(
        (k for k, said in _COOKING.items() if re.search(rf"\b(?:{said})\b", words)), None
    )
    if entity.domain == "switch" and re.search(r"\bpool\b.{0,200}\b(?:pump|filter)\b", words):
        guessed = guessed or "pool_pump"
    allowed = (KINDS[entity.domain], *NEVER_STARTED, *["pool_pump"] * (entity.domain == "switch"))
    if kind and kind not in allowed:
        raise Invalid(f"{entity.entity_id} cannot be a {kind}. Use {' or '.join(allowed)}.")
    kind = kind or guessed or KINDS[entity.domain]
    capabilities = _capabilities(entity, unit)
    if kind in NEVER_STARTED:
        capabilities = [each for each in capabilities if each.action == "turn_off"]
    device = Device(
        id=entity.entity_id.replace(".", "_")[:100],
        name=entity.name,
        kind=kind,
        driver="home_assistant",
        address=entity.entity_id,
        online=entity.is_available,
        read_at=now,
        capabilities=capabilities,
        ratings=TYPICAL[kind].ratings,
    )
    if kind == "hvac" and re.search(r"\b(?:pool|spa|hot tub|sauna|car|cabin overheat)\b", words):
        device.climate, device.kind = "not_a_room", "number"
    device.state = state_of(device, entity, unit) if entity.is_available else {}
    return device


def state_of(device: Device, entity: Entity, unit: str) -> State:
    attributes = entity.attributes
    if entity.domain == "switch":
        return {"running": entity.state == "on"}
    if entity.domain == "number":
        return {"value": number_in(entity.state)}
    modes = device.can("set_mode")
    first_mode = next((m for m in modes.choices if m != "off"), None) if modes else None
    usual = device.state.get("usual_mode") or first_mode
    state: State = {
        "mode": entity.state,
        "usual_mode": usual if entity.state == "off" else entity.state,
        "setpoint_c": _celsius(attributes.get("temperature"), unit),
        "temperature_c": _celsius(attributes.get("current_temperature"), unit),
    }
    if entity.domain == "climate":
        state |= thermostats.schedule_state(entity)
        if "target_temp_low" in attributes and state["setpoint_c"] is None:
            state[LOW] = _celsius(attributes["target_temp_low"], unit)
            state[HIGH] = _celsius(attributes.get("target_temp_high"), unit)
    for key, attribute in (("fan_mode", "fan_mode"), ("preset", "preset_mode")):
        if isinstance(attributes.get(attribute), str):
            state[key] = attributes[attribute]
    if "away_mode" in attributes:
        state["away"] = attributes["away_mode"] == "on"
    return state


def spelled_out(device: Device, settings: State) -> State:
    """With what else these settings disturb, so that it too is put back."""
    if thermostats.ON_SCHEDULE in device.state and settings.keys() & {*thermostats.SETPOINTS}:
        return settings | {thermostats.ON_SCHEDULE: False}
    if "away" in settings:  # an A. O. Smith comes back in a mode of its own choosing
        return settings | {"mode": None if settings["away"] else device.state.get("usual_mode")}
    return settings


def calls_for(device: Device, entity: Entity, settings: State, unit: str) -> list[Call]:
    """Away before the mode that it hides, and a mode before the setpoint that belongs to it."""
    services: list[tuple[str, dict[str, Any]]] = []
    for key, value in sorted(settings.items()):
        if key == thermostats.ON_SCHEDULE:
            services += [thermostats.resuming(entity)] if value else []
        elif key == "setpoint_c" and isinstance(value, float):
            services.append(("set_temperature", {"temperature": units.in_unit(value, unit)}))
        elif key == "running":
            services.append(("turn_on" if value else "turn_off", {}))
        elif key not in RANGE:
            is_hvac_mode = key == "mode" and entity.domain == "climate"
            field = "hvac_mode" if is_hvac_mode else _FIELDS.get(key, key)
            services.append((f"set_{field}", {field: value}))
    if settings.keys() & {*RANGE}:
        services.append(("set_temperature", _both_ends(device.state | settings, unit)))
    return [Call(entity.entity_id, service, data) for service, data in services]


def number_in(given: Any) -> float | None:
    with suppress(TypeError, ValueError):
        return float(given) if math.isfinite(float(given)) else None
    return None


def _both_ends(state: State, unit: str) -> dict[str, float]:
    """Given one temperature, an ecobee moves both ends of its range and a Nest neither."""
    low_c, high_c = state.get(LOW), state.get(HIGH)
    if not (isinstance(low_c, float) and isinstance(high_c, float)):
        raise DeviceFailure("it is not in a mode that both heats and cools")
    return {
        "target_temp_low": units.in_unit(low_c, unit),
        "target_temp_high": units.in_unit(high_c, unit),
    }


def _capabilities(entity: Entity, unit: str) -> list[Capability]:
    attributes = entity.attributes
    if entity.domain == "switch":
        return TYPICAL["switch"].capabilities
    features = int(number_in(attributes.get("supported_features")) or 0)
    found = _value(entity) if entity.domain == "number" else _temperatures(entity, features, unit)
    found = [each for each in found if each.minimum is not None and each.maximum is not None]
    modes = [str(m) for m in attributes.get("hvac_modes") or attributes.get("operation_list") or []]
    for what, setting, choices in (
        ("mode", "mode", modes),
        ("fan", "fan_mode", [str(mode) for mode in attributes.get("fan_modes") or []]),
        ("preset", "preset", [str(mode) for mode in attributes.get("preset_modes") or []]),
    ):
        if choices:
            does = f"set the {what} to"
            found.append(
                Capability(action=f"set_{setting}", does=does, setting=setting, choices=choices)
            )
    if "off" in modes and len(modes) > 1:
        found += [RESUME, fixed(SWITCH[1].action, SWITCH[1].does, mode="off")]
    if entity.domain == "water_heater" and features & _HAS_AWAY_MODE:
        found.append(fixed("enable_vacation_mode", "turn vacation mode on", away=True))
        found.append(fixed("disable_vacation_mode", "turn vacation mode off", away=False))
    return found


def _value(entity: Entity) -> list[Capability]:
    return [
        Capability(
            action="set_value",
            does="set to",
            setting="value",
            # A number's C is its own, not one that Homewatt converts.
            unit=re.sub("^C$", "°C", entity.unit[:20]),
            minimum=number_in(entity.attributes.get("min")),
            maximum=number_in(entity.attributes.get("max")),
            step=number_in(entity.attributes.get("step")),
        )
    ]


def _temperatures(entity: Entity, features: int, unit: str) -> list[Capability]:
    attributes = entity.attributes
    # The hub gives the step in the device's own scale, without saying which that is.
    step = number_in(attributes.get("target_temp_step")) or (1 if unit == "F" else 0.5)
    step_c = step if step < 1 else change_in_celsius(step, unit)
    takes_range = entity.domain == "climate" and features & _TAKES_RANGE
    settings = {"temperature": "setpoint_c"} if features & _TAKES_TEMPERATURE or takes_range else {}
    settings |= {"heating temperature": LOW, "cooling temperature": HIGH} if takes_range else {}
    return [
        Capability(
            action=f"set_{what.replace(' ', '_')}",
            does=f"set the {what} to",
            setting=setting,
            unit="C",
            minimum=_celsius(attributes.get("min_temp"), unit),
            maximum=_celsius(attributes.get("max_temp"), unit),
            step=step_c,
        )
        for what, setting in settings.items()
    ]


def _celsius(given: Any, unit: str) -> float | None:
    number = number_in(given)
    return units.celsius(number) if number is not None and unit == "F" else number
