"""Turning what is asked for into checked actions, each worded for the person who decides."""

from datetime import datetime, timedelta

from homewatt.control.devices import commands, naming, units
from homewatt.control.devices.model import NEVER_STARTED, Capability, Device, Value
from homewatt.control.proposals import timing
from homewatt.control.proposals.model import Action, ActionRequest, Condition, Recurrence
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home

_HOW_OFTEN = {"daily": "every day", "weekdays": "on weekdays", "weekends": "at weekends"}
_COMPARISONS = {"equals": "is", "greater_than": "is above", "less_than": "is below"}


def build_action(
    request: ActionRequest, devices: list[Device], home: Home, now: datetime
) -> Action:
    device = naming.named(request.device, devices)
    request = _spelled_out(request, device)
    capability = commands.capability_for(device, request.action)
    value = commands.checked_value(
        device, capability, request.value, request.unit, home.temperature_unit
    )
    exact = request.repeat is None
    at = timing.read_time(request.at, now, home.zone, exact=exact) if request.at else None
    until = None
    if request.until:
        until = timing.read_time(request.until, at or now, home.zone, exact=exact)
    then, minutes = request.then, None
    if capability.action == "delay_start":
        at = (at or now) + timedelta(hours=float(value or 0))
        capability = commands.capability_for(device, "start_cycle")
        value = capability.choices[0]
    elif capability.action == "run_for_duration":
        if until:
            raise Invalid("Give a duration or an end, not both.")
        minutes, then = float(value or 0), "turn_off"
        if at:
            until, minutes = at + timedelta(minutes=minutes), None
        capability, value = commands.capability_for(device, "turn_on"), None
    if then:
        ending = commands.capability_for(device, then)
        if ending.setting or not (ending.also_sets or ending.copies) or not (until or minutes):
            raise Invalid("`then` needs `until`, and an action with no value, such as turn_off.")
        then = ending.action
    after = capability.settings(value, device.state)
    action = Action(
        device=device.id,
        device_name=device.name,
        action=capability.action,
        value=value,
        unit=capability.unit,
        text="",
        before={key: device.state.get(key) for key in after},
        after=after,
        at=at,
        until=until,
        minutes=minutes,
        then=then,
    )
    _check_times(action, device, home, now)
    if request.repeat or request.last_day:
        _make_recurring(action, request, home, now)
    given_unit = request.unit or str(request.value).lstrip("+-0123456789. ")  # as in "22C"
    change = _change_in_words(action, capability, value, given_unit, home.temperature_unit)
    action.text = f"{device.name}: {change}{_times_in_words(action, device, home)}"
    return action


def checked_condition(condition: Condition, devices: list[Device]) -> Condition:
    device = naming.named(condition.device, devices)
    if condition.property not in device.state:
        keys = wording.listing(sorted(device.state), "or") or "another device"
        raise Invalid(f"{device.name} does not report {condition.property!r}. Use {keys}.")
    present = device.state[condition.property]
    is_number = isinstance(condition.value, float)
    if (present is not None and type(present) is not type(condition.value)) or (
        condition.operator != "equals" and not is_number
    ):
        raise Invalid(
            f"{condition.property} of {device.name} is now {present!r}, so it cannot be tested "
            f"with {condition.operator} {condition.value!r}. Give a value of the same kind."
        )
    return condition.model_copy(update={"device": device.id})


def is_met(condition: Condition, device: Device | None) -> bool:
    """Never for a device that cannot be read."""
    found = device.state.get(condition.property) if device and device.online else None
    if isinstance(found, float) and isinstance(condition.value, float):
        if condition.operator == "equals":
            return abs(found - condition.value) < 0.05
        return (
            found > condition.value
            if condition.operator == "greater_than"
            else found < condition.value
        )
    return condition.operator == "equals" and found == condition.value


def condition_in_words(condition: Condition, devices: list[Device], home: Home) -> str:
    key = condition.property
    value = units.shown(condition.value, units.unit_of(key), home.temperature_unit)
    name = naming.named(condition.device, devices).name
    return f"{name} {units.label_of(key)} {_COMPARISONS[condition.operator]} {value}"


def _spelled_out(request: ActionRequest, device: Device) -> ActionRequest:
    """HEMA's names for what is here a repeat, or an absolute setting."""
    if request.action == "toggle_ice_maker" and "ice_maker" in device.state:
        action = "disable_ice_maker" if device.state["ice_maker"] else "enable_ice_maker"
        return request.model_copy(update={"action": action})
    if request.action != "set_schedule":
        return request
    start, _, end = (part.strip() for part in str(request.value).partition("-"))
    if "mode" in device.state:
        raise Invalid(f"To schedule {device.name}, give `set_temperature` an `at` and a `repeat`.")
    if request.at or request.until or not all(map(timing.clock_in, (start, end or start))):
        raise Invalid("`set_schedule` takes only a value, such as 23:00 or 23:00-05:00.")
    daily = {"at": start, "until": end or None, "repeat": request.repeat or "daily"}
    return request.model_copy(update={"action": "turn_on", "value": None, **daily})


def _check_times(action: Action, device: Device, home: Home, now: datetime) -> None:
    if action.until and device.kind in NEVER_STARTED:
        raise Invalid(f"{device.name} is never turned back on, for safety. Leave out the end.")
    if action.until and action.at and action.until <= action.at:
        raise Invalid("The end is not after the start. Correct one of them.")
    if (expiry := timing.expiry(action)) and expiry <= now:
        past = timing.said(action.until or action.at or now, home.zone)
        raise Invalid(f"{past} has already passed. Choose a later time.")


def _make_recurring(action: Action, request: ActionRequest, home: Home, now: datetime) -> None:
    if not (request.repeat and request.at and action.at):
        raise Invalid("A repeating action needs both its days and a time of day.")
    if action.until and action.until - action.at > timedelta(hours=25):
        raise Invalid("A repeating action lasts a day at most. Bring its end nearer.")
    start = request.action != "delay_start" and timing.clock_in(request.at)
    end = timing.clock_in(request.until or "")
    action.recurrence = Recurrence(
        repeat=request.repeat,
        zone=home.timezone,
        start=start or home.local(action.at).time(),
        end=end or (home.local(action.until).time() if action.until else None),
        last_day=request.last_day,
    )
    first = timing.next_run(action.recurrence, max(now, action.at - timedelta(seconds=1)))
    if first is None:
        raise Invalid("It would never run before its last day. Choose a later day.")
    action.at, action.until = first


def _change_in_words(
    action: Action, capability: Capability, value: Value, given_unit: str, home_unit: str
) -> str:
    if not capability.setting:
        return capability.does
    new = units.shown(value, capability.unit, home_unit)
    other_unit = "C" if home_unit == "F" else "F"
    if capability.unit == "C" and given_unit.strip("° ").upper().startswith(other_unit):
        new += f" / {units.shown(value, 'C', other_unit)}"
    if capability.action == "start_cycle":
        return f"start the {new} cycle"
    if capability.action == "set_power" and isinstance(value, float):
        flow = f"{'charge' if value > 0 else 'discharge'} at {units.shown(abs(value), 'kW', '')}"
        return flow if value else "hold its charge"
    old = action.before.get(capability.setting)
    unit = capability.unit or units.unit_of(capability.setting)
    present = "" if old is None else f" (now {units.shown(old, unit, home_unit)})"
    return f"{capability.does} {new}{present}"


def _times_in_words(action: Action, device: Device, home: Home) -> str:
    if recurrence := action.recurrence:
        if isinstance(recurrence.repeat, list):
            days = f"every {wording.listing([day.title() for day in recurrence.repeat])}"
        else:
            days = _HOW_OFTEN[recurrence.repeat]
        text = f" {days} at {recurrence.start:%H:%M}"
        text += f" until {recurrence.end:%H:%M}" if recurrence.end else ""
        text += f", through {wording.day(recurrence.last_day)}" if recurrence.last_day else ""
    else:
        text = f" on {timing.said(action.at, home.zone)}" if action.at else ""
        text += f" until {timing.said(action.until, home.zone, action.at)}" if action.until else ""
        text += f" for {action.minutes:g} min" if action.minutes else ""
    if action.then:
        return f"{text}, then {commands.capability_for(device, action.then).does}"
    return f"{text}, then back to normal" if action.until else text
