"""Reading HEMA's device JSON into simulated devices. Whatever is not used is named in a note."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from homewatt.control.devices import commands, simulation
from homewatt.control.devices.hema_values import device_id, listed, number, state_key, state_value
from homewatt.control.devices.kinds import TYPICAL, rate_at, typical_device
from homewatt.control.devices.model import Device
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import invalid_input

MOST_BYTES = 2_000_000
_OTHER_TYPES = {"thermostat": "hvac", "dryer": "clothes_dryer", "washer": "washing_machine"}
_RANGE_WORDS = {"C": "temp", "rpm": "speed|rpm", "%": "limit", "kW": "rate|export"}
_POWER_NAMES = ("system_capacity_kw", "rated_power_kw")
_CAPACITY_NAMES = ("battery_capacity_kwh", "vehicle_battery_capacity_kwh", "capacity_kwh")
_TANK_NAMES = ("tank_capacity_gallons", "capacity_gallons")
_KWH_PER_C_GALLON = 3.785 * 4.186 / 3600
_LEAST_CHARGING_KW = 1.4  # 6 A on one phase: HEMA's homes are American
_LABELS = ("manufacturer", "model", "capabilities")


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="allow")


class _Energy(_Part):
    rated_power_kw: float | None = Field(None, ge=0, le=1000)
    avg_daily_consumption_kwh: float | None = Field(None, ge=0, le=10_000)


class _Device(_Part):
    device_id: Any = None
    display_name: str | None = Field(None, max_length=80)
    device_type: str
    smart_enabled: bool = True
    connection_status: str = "online"
    current_state: dict[str, Any] = {}
    settings: dict[str, Any] | None = None
    schedules: Any = None
    energy_info: _Energy | None = None
    control_actions: Any = None


class _File(_Part):
    devices: dict[str, _Device] = Field(min_length=1)
    automation_rules: list[Any] | dict[str, Any] = Field([], max_length=50)


@dataclass
class HemaFile:
    devices: list[Device] = field(default_factory=list)
    by_name: dict[str, Device] = field(default_factory=dict)
    """By key, and by `device_id`: a rule may use either."""
    rules: list[Any] = field(default_factory=list)
    schedules: list[tuple[Device, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_hema_file(content: bytes, now: datetime, timezone: str) -> HemaFile:
    given = _parsed(content)
    rules, labels = given.automation_rules, list[str]()
    read = HemaFile(rules=list(rules.values()) if isinstance(rules, dict) else rules)
    for key, described in given.devices.items():
        kind = described.device_type.strip().lower()
        kind = _OTHER_TYPES.get(kind, kind)
        if kind not in TYPICAL:
            read.notes.append(f"{key[:80]} was left out: Homewatt has no {kind[:80]!r} devices.")
            continue
        if not device_id(key) or any(device.id == device_id(key) for device in read.devices):
            raise Invalid(f"The device key {key[:80]!r} is not distinct. Rename it.")
        name = " ".join((described.display_name or "").replace("\0", "").split())
        device = typical_device(kind, now, device_id(key), name)
        read.devices.append(device)
        read.by_name[device.id] = device
        if isinstance(described.device_id, str):
            read.by_name.setdefault(device_id(described.device_id), device)
        labels += [label for label in _LABELS if label in (described.model_extra or {})]
        _describe(device, described, read)
    of_the_home = given.model_extra or {}
    location = of_the_home.get("location")
    if isinstance(location, dict) and (zone := location.get("timezone") or timezone) != timezone:
        read.notes.append(
            f"The file's time zone is {str(zone)[:80]}, but its times are read in the home's, "
            f"{timezone}. Change the home's if that is wrong."
        )
    if not_kept := [*of_the_home, *(f"each device's {label}" for label in labels)]:
        read.notes.append(f"Not kept: {listed(not_kept)}.")
    return read


def _parsed(content: bytes) -> _File:
    text = decoded(content) if len(content) <= MOST_BYTES else None
    try:
        return _File.model_validate(json.loads(text or ""))
    except ValidationError as error:
        problem = invalid_input(error).detail
        raise Invalid(f"This is not a HEMA device file, which lists `devices`. {problem}") from None
    except (ValueError, RecursionError) as error:
        where = f" ({error})" if text and isinstance(error, ValueError) else ""
        raise Invalid(f"This is not a JSON file of under 2 MB{where}. Check the file.") from None


def _describe(device: Device, given: _Device, read: HemaFile) -> None:
    """Each step takes what it uses out of `facts`, so that what remains can be named."""
    facts = {k: v for k, v in (given.model_extra or {}).items() if k not in _LABELS}
    facts |= given.energy_info.model_dump(exclude_none=True) if given.energy_info else {}
    settings = dict(given.settings or {})
    device.online = given.smart_enabled and given.connection_status.strip().lower() == "online"
    if given.smart_enabled:
        _take_cycles(device, settings)
    ranges = {name: settings.pop(name) for name in list(settings) if _is_range(settings[name])}
    facts |= settings | given.current_state
    _take_ratings(device, facts)
    if given.smart_enabled:
        _take_limits(device, ranges)
        _take_state(device, facts)
    else:
        device.state, device.capabilities = {}, []
    if given.schedules:
        read.schedules.append((device, given.schedules))
    elif start := facts.pop("scheduled_start_time", None):
        read.schedules.append((device, [{"start": start}]))
    if unread := [name for name, value in (facts | ranges).items() if value is not None]:
        read.notes.append(f"{device.name}: not used, so simulated values stand: {listed(unread)}.")
    if lacking := _actions_lacking(device, given.control_actions):
        read.notes.append(f"{device.name}: these actions are not offered: {listed(lacking)}.")


def _take_ratings(device: Device, facts: dict[str, Any]) -> None:
    def taken(*names: str, most: float) -> float | None:
        for name in names:
            with suppress(ValueError):
                if 0 < (value := number(name, facts.get(name))) <= most:
                    del facts[name]
                    return value
        return None

    ratings, rate = device.ratings, device.can("set_max_rate")
    if power_kw := taken(*_POWER_NAMES, most=1000):
        rate_at(device, power_kw)
    elif rate and (rate_kw := taken("max_charge_rate_kw", most=1000)):
        rate_at(device, max(rate_kw, ratings.power_kw or 0))
        device.state["max_rate_kw"] = rate_kw
    if rate:
        rate.minimum = min(_LEAST_CHARGING_KW, ratings.power_kw or 0)
    if facts.get("avg_daily_consumption_kwh") == 0:
        ratings.daily_kwh = facts.pop("avg_daily_consumption_kwh")
    ratings.daily_kwh = taken("avg_daily_consumption_kwh", most=10_000) or ratings.daily_kwh
    if ratings.capacity_kwh:
        ratings.capacity_kwh = taken(*_CAPACITY_NAMES, most=10_000) or ratings.capacity_kwh
    if device.kind == "water_heater" and (gallons := taken(*_TANK_NAMES, most=1000)):
        ratings.heat_capacity_kwh_per_c = gallons * _KWH_PER_C_GALLON


def _is_range(setting: Any) -> bool:
    return isinstance(setting, dict) and ("min" in setting or "max" in setting)


def _take_limits(device: Device, ranges: dict[str, Any]) -> None:
    for capability in device.capabilities:
        words = _RANGE_WORDS.get(capability.unit)
        for name, limits in ranges.items():
            is_its = words and re.search(words, name)
            if is_its and ("freezer" in name) == ("freezer" in capability.action):
                unit = "_f" if capability.unit == "C" and not name.endswith("_c") else ""
                try:
                    low, high = (number(unit, limits.get(end)) for end in ("min", "max"))
                except ValueError:
                    low = high = 0
                if low >= high:
                    raise Invalid(f"{device.name}: `{name[:80]}` needs a `min` below its `max`.")
                capability.minimum, capability.maximum = low, high
                del ranges[name]
                break


def _take_cycles(device: Device, settings: dict[str, Any]) -> None:
    cycles, start = settings.get("cycles"), device.can("start_cycle")
    if not (start and isinstance(cycles, list | dict)):
        return
    names = [device_id(name) for name in cycles if isinstance(name, str)][:20]
    start.choices = sorted(names, key=lambda name: name != "normal") or start.choices
    known = device.ratings.cycle_minutes
    device.ratings.cycle_minutes = {n: known.get(n, known["normal"]) for n in start.choices}
    device.state["cycle"] = start.choices[0]
    if len(names) == len(cycles):
        del settings["cycles"]
        if isinstance(cycles, dict):
            settings |= {f"the details of cycle {name}": cycles[name] or None for name in cycles}


def _take_state(device: Device, facts: dict[str, Any]) -> None:
    for name, raw in list(facts.items()):
        key = state_key(name, device)
        with suppress(KeyError, ValueError):
            value = state_value(name, raw, device.state[key])
            if key == "speed_rpm" and value == 0:  # a pump at rest keeps its speed setting
                del facts[name]
            elif _is_possible(device, key, value):
                device.state[key] = value
                del facts[name]
    simulation.change(device, {})
    if "usual_mode" in device.state:  # its mode is remembered, for when it is turned on again
        with suppress(ValueError):
            if not state_value("power", facts.get("power"), like=True):
                device.state["mode"] = "off"
            del facts["power"]


def _is_possible(device: Device, key: str, value: Any) -> bool:
    if key == "status":
        return value in ("idle", "running", "paused")
    if key == "charge_percent":
        return bool(0 <= value <= 100)
    setter = next((each for each in device.capabilities if each.setting == key), None)
    try:
        return not setter or commands.checked_value(device, setter, value, None, "C") is not None
    except Invalid:
        return False


def _actions_lacking(device: Device, offered: Any) -> list[str]:
    lacking = []
    for each in offered if isinstance(offered, list) else []:
        action = str(each.get("action") if isinstance(each, dict) else each)
        try:
            commands.capability_for(device, action)
        except Invalid:
            is_spelled_out = action in ("set_schedule", "toggle_ice_maker") and device.capabilities
            lacking += [] if is_spelled_out else [action]
    return lacking
