"""Home Assistant's climate, water_heater, switch and number entities as devices."""

import math
import re
import time
from contextlib import suppress
from datetime import datetime
from typing import Any

from homewatt.control.devices import units
from homewatt.control.devices.kinds import RESUME, SWITCH, TYPICAL, fixed
from homewatt.control.devices.model import (
    NEVER_STARTED,
    PREFIX,
    Capability,
    Device,
    DeviceFailure,
    Kind,
    State,
    Value,
)
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.home_assistant import KEY, Connection, Entity, HomeAssistant
from homewatt.shared.records import Put
from homewatt.shared.temperatures import change_in_celsius

SETTLE_S = 3  # many integrations report a change only some time after the call returns
KINDS: dict[str, Kind] = {
    "climate": "hvac",
    "water_heater": "water_heater",
    "switch": "switch",
    "number": "number",
}
_COOKING: dict[Kind, str] = {"oven": "oven", "cooktop": "cooktop|stove|stovetop|hob|burner"}
_TAKES_TEMPERATURE, _HAS_AWAY_MODE = 1, 4  # bits of `supported_features`


class HomeAssistantDriver:
    def read(self, ctx: Context, devices: list[Device]) -> list[Device]:
        entities, unit = {}, "C"
        if connection := ctx.records.get(Connection, KEY):
            hub = HomeAssistant(connection)
            with suppress(Refusal):
                unit = hub.temperature_unit()
                entities = {entity.entity_id: entity for entity in hub.entities()}
        return [_as_read(d, entities.get(d.address or ""), unit, ctx.now) for d in devices]

    def write(self, ctx: Context, device: Device, settings: State) -> None:
        connection = ctx.records.get(Connection, KEY)
        if connection is None or device.address is None:
            raise DeviceFailure("Home Assistant is not connected")
        if settings.get("mode") == "off":  # so that turning it on finds the mode that it left
            ctx.commit(Put(PREFIX + device.id, device))
        hub = HomeAssistant(connection)
        try:
            unit = hub.temperature_unit()
            for key in sorted(settings):  # a mode before the setpoint that belongs to it
                service, data = _service(device.address, key, settings[key], unit)
                hub.call(device.address, service, **data)
        except Refusal as refusal:
            raise DeviceFailure(refusal.detail.partition(". ")[0].rstrip(".")) from refusal
        give_up_s = time.monotonic() + SETTLE_S
        while not self.read(ctx, [device])[0].shows(settings) and time.monotonic() < give_up_s:
            time.sleep(0.25)


def discovered(entity: Entity, unit: str, now: datetime, kind: Kind | None = None) -> Device:
    name = str(entity.attributes.get("friendly_name") or entity.entity_id)[:80]
    words = f"{name} {entity.entity_id}".lower().replace("_", " ")
    guessed = next(
        (k for k, said in _COOKING.items() if re.search(rf"\b(?:{said})\b", words)), None
    )
    if entity.domain == "switch" and re.search(r"\bpool\b.*\b(?:pump|filter)\b", words):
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
        name=name,
        kind=kind,
        driver="home_assistant",
        address=entity.entity_id,
        read_at=now,
        capabilities=capabilities,
        ratings=TYPICAL[kind].ratings,
    )
    return _as_read(device, entity, unit, now)


def _as_read(device: Device, entity: Entity | None, unit: str, now: datetime) -> Device:
    if entity is None or entity.state in ("unavailable", "unknown"):
        return device.model_copy(update={"online": False, "state": dict.fromkeys(device.state)})
    attributes = entity.attributes
    state: State
    if entity.domain == "switch":
        state = {"running": entity.state == "on"}
    elif entity.domain == "number":
        state = {"value": _number(entity.state)}
    else:
        modes = device.can("set_mode")
        first_mode = next((m for m in modes.choices if m != "off"), None) if modes else None
        usual = device.state.get("usual_mode") or first_mode
        state = {
            "mode": entity.state,
            "usual_mode": usual if entity.state == "off" else entity.state,
            "setpoint_c": _celsius(attributes.get("temperature"), unit),
            "temperature_c": _celsius(attributes.get("current_temperature"), unit),
        }
        if isinstance(attributes.get("fan_mode"), str):
            state["fan_mode"] = attributes["fan_mode"]
        if "away_mode" in attributes:
            state["away"] = attributes["away_mode"] == "on"
    return device.model_copy(update={"online": True, "state": state, "read_at": now})


def _capabilities(entity: Entity, unit: str) -> list[Capability]:
    attributes = entity.attributes
    if entity.domain == "switch":
        return TYPICAL["switch"].capabilities
    found = []
    if entity.domain == "number":
        found.append(
            Capability(
                action="set_value",
                does="set to",
                setting="value",
                # A number's C is its own, not one that Homewatt converts.
                unit=re.sub("^C$", "°C", str(attributes.get("unit_of_measurement") or "")[:20]),
                minimum=_number(attributes.get("min")),
                maximum=_number(attributes.get("max")),
                step=_number(attributes.get("step")),
            )
        )
    features = int(_number(attributes.get("supported_features")) or 0)
    if entity.domain != "number" and features & _TAKES_TEMPERATURE:
        step = _number(attributes.get("target_temp_step")) or (1 if unit == "F" else 0.5)
        found.append(
            Capability(
                action="set_temperature",
                does="set the temperature to",
                setting="setpoint_c",
                unit="C",
                minimum=_celsius(attributes.get("min_temp"), unit),
                maximum=_celsius(attributes.get("max_temp"), unit),
                step=change_in_celsius(step, unit),
            )
        )
    found = [each for each in found if each.minimum is not None and each.maximum is not None]
    modes = [str(m) for m in attributes.get("hvac_modes") or attributes.get("operation_list") or []]
    fans = [str(mode) for mode in attributes.get("fan_modes") or []]
    for what, setting, choices in (("mode", "mode", modes), ("fan", "fan_mode", fans)):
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


def _service(entity_id: str, key: str, value: Value, unit: str) -> tuple[str, dict[str, Any]]:
    if key == "setpoint_c" and isinstance(value, float):
        return "set_temperature", {"temperature": units.in_unit(value, unit)}
    if key == "running":
        return "turn_on" if value else "turn_off", {}
    field = {"away": "away_mode", "mode": "operation_mode"}.get(key, key)
    field = "hvac_mode" if key == "mode" and entity_id.startswith("climate.") else field
    return f"set_{field}", {field: value}


def _number(given: Any) -> float | None:
    with suppress(TypeError, ValueError):
        return float(given) if math.isfinite(float(given)) else None
    return None


def _celsius(given: Any, unit: str) -> float | None:
    number = _number(given)
    return units.celsius(number) if number is not None and unit == "F" else number
