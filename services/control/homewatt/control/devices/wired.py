"""A charger or a battery that is several entities: what it offers, shows and takes.

Its state holds each control as it is, so that a return puts back exactly what was there.
"""

from datetime import datetime

from homewatt.control.devices.hub_entities import Call, number_in
from homewatt.control.devices.kinds import TYPICAL
from homewatt.control.devices.model import FOLLOWS_HOME, Capability, Device, State, Value
from homewatt.control.devices.wiring import PARTS, Dial, Meaning, Part, Role, WiredKind, Wiring
from homewatt.shared.domain import wording
from homewatt.shared.domain.home_assistant import Entity
from homewatt.shared.errors import Invalid

LEAST_AMPS = 6  # IEC 61851 and SAE J1772 can signal no less
_PER_UNIT = {"W": 0.001, "kW": 1.0, "%": 1.0}
# What a status sensor says when there is no car.
_UNPLUGGED = {"off", "available", "disconnected", "ready", "no_ev_connected", "standby"}
_UNPLUGGED |= {"unplugged", "not_connected", "ev_disconnected", "no_car", "locked"}


def composed(
    blank: Device, kind: WiredKind, wiring: Wiring, entities: dict[str, Entity], now: datetime
) -> Device:
    """`blank` gives its id, its name and whatever ratings its owner stated."""
    found = {role: _entity_for(kind, role, name, entities) for role, name in wiring.parts.items()}
    _check_controls(kind, wiring, found)
    if "charge_level" in found and not blank.ratings.capacity_kwh:
        raise Invalid("With a state of charge, give the battery's capacity in kWh too.")
    device = blank.model_copy(
        update={"driver": "home_assistant", "wiring": wiring, "read_at": now}, deep=True
    )
    for role, entity in found.items():
        if entity.domain.endswith("number"):
            device.dials[PARTS[kind][role].key] = _dial(device, wiring, role, entity)
    powers = [dial for key, dial in device.dials.items() if key.endswith("_kw")]
    most_kw = min((abs(dial.meant(dial.maximum)) for dial in powers), default=None)
    device.ratings.power_kw = min(filter(None, (most_kw, device.ratings.power_kw)), default=None)
    if not device.ratings.power_kw:
        raise Invalid("Nothing here tells how fast it charges. Give its power in kW.")
    device.capabilities = _capabilities(device, found)
    return device


def state_of(device: Device, entities: dict[str, Entity]) -> State | None:
    """None if it cannot be controlled now. A sensor that is unavailable is only left out."""
    wiring, state = _wiring(device), State()
    for role, part in _parts(device).items():
        entity = entities.get(wiring.parts[role])
        if entity and entity.is_available:
            state[part.key] = _reading(device, role, part, entity)
        elif part.is_control and role not in ("charge_limit", "reserve"):
            return None
    if "charger_mode" in state:
        state["charging"] = state["charger_mode"] != wiring.options["off"]
    return {key: value for key, value in state.items() if value is not None}


def spelled_out(device: Device, settings: State) -> State:
    options, settings = _wiring(device).options, dict(settings)
    if "charging" in settings and options:
        settings["charger_mode"] = options["on" if settings["charging"] else "off"]
    if isinstance(target_kw := settings.pop("target_kw", None), int | float):
        settings |= _for_power(device, target_kw)
    elif target_kw == FOLLOWS_HOME and "auto" in options:
        settings["battery_mode"] = options["auto"]
    for key, dial in device.dials.items():
        if isinstance(value := settings.get(key), int | float):
            settings[key] = dial.meant(dial.nearest(value))
    return settings


def calls_for(device: Device, settings: State) -> list[Call]:
    """A power is set before the mode that acts on it, and put back after that mode has ended."""
    wiring, calls = _wiring(device), []
    for role, part in _parts(device).items():
        value, entity_id = settings.get(part.key), wiring.parts[role]
        if value is None or not part.is_control:
            continue
        if isinstance(value, bool):
            is_on = value != (role in wiring.reversed)
            calls.append(Call(entity_id, "turn_on" if is_on else "turn_off", {}))
        elif isinstance(value, str):
            calls.append(Call(entity_id, "select_option", {"option": value}))
        else:
            own_value = device.dials[part.key].nearest(value)
            calls.append(Call(entity_id, "set_value", {"value": own_value}))
    forcing = [option for meaning, option in wiring.options.items() if meaning != "auto"]
    is_forcing = settings.get("battery_mode") in forcing
    return calls[::-1] if is_forcing else calls


def _for_power(device: Device, target_kw: float) -> State:
    options = _wiring(device).options
    meaning: Meaning = "charge" if target_kw > 0 else "discharge" if target_kw < 0 else "hold"
    mode: State = {"battery_mode": options.get(meaning, options["charge"])} if options else {}
    if "setpoint_kw" in device.dials:
        return mode | {"setpoint_kw": float(target_kw)}
    if meaning == "hold" and "hold" in options:
        return mode
    has_its_own = meaning == "discharge" and "discharge_kw" in device.dials
    return mode | {"discharge_kw" if has_its_own else "charge_kw": float(abs(target_kw))}


def _reading(device: Device, role: Role, part: Part, entity: Entity) -> Value:
    is_reversed = role in _wiring(device).reversed
    if role == "switch":
        return (entity.state == "on") != is_reversed
    if role == "plugged_in":
        return entity.state.lower().replace(" ", "_") not in _UNPLUGGED
    if role == "mode":
        return entity.state
    number = number_in(entity.state)
    if number is not None and part.is_control:
        return device.dials[part.key].meant(number)
    if number is None or entity.unit not in part.units:
        return None
    return round(number * _PER_UNIT[entity.unit] * (-1 if is_reversed else 1), 3) + 0.0


def _entity_for(kind: WiredKind, role: Role, name: str, entities: dict[str, Entity]) -> Entity:
    part, entity = PARTS[kind].get(role), entities.get(name)
    if part is None:
        roles = wording.listing(list(PARTS[kind]), "or")
        raise Invalid(f"That kind of device has no part called {role}. Use {roles}.")
    if entity is None:
        raise Invalid(f"Home Assistant has no entity {name}. Check its id.")
    if not part.fits(entity):
        measured = f" in {wording.listing(list(part.units), 'or')}" if any(part.units) else ""
        raise Invalid(f"{entity.name} does not fit: {part.label} is a {part.domains[0]}{measured}.")
    return entity


def _check_controls(kind: WiredKind, wiring: Wiring, found: dict[Role, Entity]) -> None:
    if len(set(wiring.parts.values())) < len(wiring.parts):
        raise Invalid("An entity plays one part. If one power serves both ways, give it once.")
    if kind == "ev_charger" and ("switch" in found) == ("mode" in found):
        raise Invalid("A charger is started by either a switch or a mode select. Choose one.")
    if kind == "battery":
        if "charge_level" not in found:
            raise Invalid("A battery needs its state of charge. Choose that sensor.")
        by_mode = {"mode", "charge_power"} <= found.keys()
        by_reserve = found.keys() - {"power"} == {"charge_level", "reserve"}
        if by_mode == ("signed_power" in found) and not by_reserve:
            raise Invalid(
                "A battery needs either a mode select with a charge power, or one power for both "
                "ways, or else only its reserve. Choose one of the three."
            )
    if "mode" not in found:
        if wiring.options:
            raise Invalid("Options belong to a mode select. Choose one, or leave them out.")
        return
    offered = [str(option) for option in found["mode"].attributes.get("options") or []]
    needed: list[Meaning] = ["on", "off"] if kind == "ev_charger" else ["charge", "discharge"]
    for meaning in (*needed, *wiring.options):
        if wiring.options.get(meaning) not in offered:
            raise Invalid(
                f"Say which option of {found['mode'].name} means {meaning}: "
                f"{wording.listing(offered[:20], 'or')}."
            )
    if "signed_power" not in found and len(set(wiring.options.values())) < len(wiring.options):
        raise Invalid(f"Each option of {found['mode'].name} has one meaning. Choose others.")


def _dial(device: Device, wiring: Wiring, role: Role, entity: Entity) -> Dial:
    low, high, step = (number_in(entity.attributes.get(key)) for key in ("min", "max", "step"))
    if low is None or high is None or high <= low:
        raise Invalid(f"{entity.name} gives no range. Try again once it is available.")
    if entity.unit == "A":
        per_unit = (wiring.volts or 230) * wiring.phases / 1000
    elif entity.unit == "%" and role.endswith("_power"):
        if not device.ratings.power_kw:
            raise Invalid(f"{entity.name} is a share of full power. Give that power in kW.")
        per_unit = device.ratings.power_kw / 100
    else:
        per_unit = _PER_UNIT[entity.unit]
    if role == "signed_power" and low >= 0:
        raise Invalid(f"{entity.name} takes no negative value, so it cannot go both ways.")
    if role == "charge_power" and low > 0 and "hold" not in wiring.options:
        raise Invalid(f"{entity.name} cannot be 0. Say which mode holds the battery's charge.")
    sign = -1 if role in wiring.reversed else 1
    return Dial(per_unit=sign * per_unit, minimum=low, maximum=high, step=step or 1)


def _capabilities(device: Device, found: dict[Role, Entity]) -> list[Capability]:
    power_kw, capabilities = device.ratings.power_kw or 0, []
    takes_a_power = bool(found.keys() & {"charge_power", "signed_power"})
    for typical in TYPICAL[device.kind].capabilities:
        if typical.action == "follow_home" and "auto" not in _wiring(device).options:
            continue
        if "target_kw" in (typical.setting, *typical.also_sets) and not takes_a_power:
            continue
        if typical.action == "set_power":
            limits = {"minimum": -power_kw, "maximum": power_kw}
        elif dial := device.dials.get(typical.setting or ""):
            limits = {"minimum": dial.meant(dial.minimum), "maximum": dial.meant(dial.maximum)}
            limits["step"] = dial.meant(dial.step)
            if typical.setting == "max_rate_kw":
                least = LEAST_AMPS if found["current"].unit == "A" else dial.step
                limits["minimum"] = min(dial.meant(max(dial.minimum, least)), power_kw)
                limits["maximum"] = power_kw
        elif typical.setting:
            continue
        else:
            limits = {}
        capabilities.append(typical.model_copy(update=limits, deep=True))
    return capabilities


def _wiring(device: Device) -> Wiring:
    assert device.wiring, "only a device that is several entities comes here"
    return device.wiring


def _parts(device: Device) -> dict[Role, Part]:
    every = PARTS["battery" if device.kind == "battery" else "ev_charger"]
    return {role: part for role, part in every.items() if role in _wiring(device).parts}
