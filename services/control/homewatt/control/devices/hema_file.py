"""Reading HEMA's device JSON into simulated devices and the rules that it lists."""

import json
import math
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from homewatt.control.devices import simulation, units
from homewatt.control.devices.kinds import TYPICAL, rate_at, typical_device
from homewatt.control.devices.model import Device, Value
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import invalid_input
from homewatt.shared.text_files import decoded

MOST_BYTES = 2_000_000
_OTHER_TYPES = {"thermostat": "hvac", "dryer": "clothes_dryer", "washer": "washing_machine"}
_KEYS = {
    "target_temperature_f": "setpoint_c",
    "target_water_temp_f": "setpoint_c",
    "fridge_temp_f": "setpoint_c",
    "freezer_temp_f": "freezer_setpoint_c",
    "current_temperature_f": "temperature_c",
    "current_water_temp_f": "temperature_c",
    "current_speed_rpm": "speed_rpm",
    "vehicle_connected": "connected",
    "current_charge_percent": "charge_percent",
    "battery_level_percent": "charge_percent",
    "charging_status": "charging",
    "away_mode": "away",
    "power": "running",
    "is_running": "running",
}
_ON, _OFF = ("on", "true", "running", "charging"), ("off", "false", "idle", "stopped", "complete")
_RANGE_WORDS = {"C": "temp", "rpm": "speed|rpm", "%": "limit"}


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _Energy(_Part):
    rated_power_kw: float | None = Field(None, ge=0, le=1000)
    avg_daily_consumption_kwh: float | None = Field(None, ge=0, le=10_000)


class _Device(_Part):
    display_name: str | None = Field(None, max_length=80)
    device_type: str
    smart_enabled: bool = True
    connection_status: str = "online"
    current_state: dict[str, Any] = {}
    settings: dict[str, Any] | None = None
    energy_info: _Energy | None = None


class _File(_Part):
    devices: dict[str, _Device] = Field(min_length=1)
    automation_rules: list[Any] | dict[str, Any] = Field([], max_length=50)


@dataclass
class HemaFile:
    devices: list[Device] = field(default_factory=list)
    rules: list[Any] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_hema_file(content: bytes, now: datetime) -> HemaFile:
    text = decoded(content) if len(content) <= MOST_BYTES else None
    try:
        given = _File.model_validate(json.loads(text or ""))
    except ValidationError as error:
        problem = invalid_input(error).detail
        raise Invalid(f"This is not a HEMA device file, which lists `devices`. {problem}") from None
    except (ValueError, RecursionError) as error:
        where = f" ({error})" if text and isinstance(error, ValueError) else ""
        raise Invalid(f"This is not a JSON file of under 2 MB{where}. Check the file.") from None
    rules = given.automation_rules
    read = HemaFile(rules=list(rules.values()) if isinstance(rules, dict) else rules)
    for key, described in given.devices.items():
        kind = described.device_type.strip().lower()
        kind = _OTHER_TYPES.get(kind, kind)
        if kind not in TYPICAL:
            read.notes.append(f"{key[:80]} was left out: Homewatt has no {kind[:80]!r} devices.")
        elif not device_id(key) or any(device.id == device_id(key) for device in read.devices):
            raise Invalid(f"The device key {key[:80]!r} is not distinct. Rename it.")
        else:
            name = " ".join((described.display_name or "").replace("\0", "").split())
            device = typical_device(kind, now, device_id(key), name)
            _describe(device, described, read.notes)
            read.devices.append(device)
    return read


def device_id(key: str) -> str:
    return re.sub(r"\W+", "_", key.lower()).strip("_")[:60]


def rule_request(rule: Any, devices: list[Device]) -> dict[str, Any]:
    """A rule as `propose_rule` takes it."""
    by_id = {device.id: device for device in devices}

    def condition(given: dict[str, Any]) -> dict[str, Any]:
        device = by_id[device_id(given["device"])]
        key = _KEYS.get(given["property"], given["property"])
        value = _value(given["property"], given["value"], device.state.get(key))
        return {"device": device.id, "property": key, "operator": given["operator"], "value": value}

    def action(given: dict[str, Any]) -> dict[str, Any]:
        params = given.get("params") or {}
        pairs = list(params.items()) if isinstance(params, dict) else [("", p) for p in params]
        if len(pairs) > 1:
            raise Invalid(f"`{given['action']}` has several parameters, and takes one.")
        name, value = pairs[0] if pairs else ("", None)
        units_named = {"temp": "F", "hours": "h", "minutes": "min"}  # HEMA is all in Fahrenheit
        unit = next((u for word, u in units_named.items() if word in name + given["action"]), None)
        return {
            "device": device_id(given["device"]),
            "action": given["action"],
            "value": value,
            "unit": "C" if name.endswith("_c") else unit,
            "at": trigger["value"] if trigger["type"] == "time" else None,
        }

    try:
        trigger = rule["trigger"]
        return {
            "name": str(rule.get("name") or rule["rule_id"])[:100],
            "reason": str(rule.get("description") or "")[:500],
            "when": None if trigger["type"] == "time" else condition(trigger),
            "only_if": [condition(each) for each in rule.get("conditions") or []],
            "actions": [action(each) for each in rule["actions"]],
        }
    except KeyError as error:
        raise Invalid(f"It lacks, or names an unknown, {str(error)[:80]}.") from None
    except (TypeError, AttributeError, ValueError):
        raise Invalid("It is not laid out as a rule.") from None


def _describe(device: Device, given: _Device, notes: list[str]) -> None:
    device.online = given.connection_status.strip().lower() == "online"
    if (energy := given.energy_info) and energy.rated_power_kw:
        rate_at(device, energy.rated_power_kw)
    if energy and energy.avg_daily_consumption_kwh is not None:
        device.ratings.daily_kwh = energy.avg_daily_consumption_kwh
    if not given.smart_enabled:
        device.state, device.capabilities, device.online = {}, [], False
        return
    _take_limits(device, given.settings or {})
    unread = []
    for name, raw in given.current_state.items():
        key = _KEYS.get(name, name)
        key = "running" if key == "status" and "running" in device.state else key
        try:
            value = _value(name, raw, device.state[key])
            choices = next((c.choices for c in device.capabilities if c.setting == key), [])
            if (key in ("mode", "fan_mode", "cycle") and value not in choices) or (
                key == "status" and value not in ("idle", "running", "paused")
            ):
                raise ValueError(value)
            if not (key == "speed_rpm" and value == 0):  # a pump at rest keeps its speed setting
                device.state[key] = value
        except (KeyError, ValueError, TypeError):
            unread.append(name[:40])
    simulation.change(device, {})
    if unread:
        notes.append(f"{device.name}: not read, so typical values stand: {', '.join(unread[:12])}.")


def _take_limits(device: Device, settings: dict[str, Any]) -> None:
    for capability in device.capabilities:
        for name, limits in settings.items():
            words = _RANGE_WORDS.get(capability.unit)
            is_its = words and re.search(words, name) and isinstance(limits, dict)
            if is_its and ("freezer" in name) == ("freezer" in capability.action):
                key = "_f" if capability.unit == "C" and not name.endswith("_c") else ""
                try:
                    low, high = (_number(key, limits[end]) for end in ("min", "max"))
                except (KeyError, ValueError, TypeError):
                    low = high = 0
                if low >= high:
                    raise Invalid(f"{device.name}: `{name[:80]}` needs a `min` below its `max`.")
                capability.minimum, capability.maximum = low, high
    cycles, start = settings.get("cycles"), device.can("start_cycle")
    if start and cycles and isinstance(cycles, list | dict):
        names = [device_id(name) for name in cycles if isinstance(name, str)][:20]
        start.choices = sorted(names, key=lambda name: name != "normal") or start.choices
        known = device.ratings.cycle_minutes
        device.ratings.cycle_minutes = {n: known.get(n, known["normal"]) for n in start.choices}
        device.state["cycle"] = start.choices[0]


def _value(name: str, raw: Any, like: Value) -> Value:
    """In the type and the unit of the state that it is to go in."""
    if isinstance(like, bool):
        word = str(raw).strip().lower()
        if word not in (*_ON, *_OFF, "not_charging", "scheduled", "standby"):
            raise ValueError(raw)
        return word in _ON
    return _number(name, raw) if isinstance(like, float) else str(raw).strip().lower()[:80]


def _number(name: str, raw: Any) -> float:
    if isinstance(raw, bool) or (isinstance(raw, int) and abs(raw) > 1e6):
        raise ValueError(raw)
    number = float(raw)
    if not math.isfinite(number) or abs(number) > 1e6:
        raise ValueError(raw)
    return units.celsius(number) if name.endswith("_f") else number
