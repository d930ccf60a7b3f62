"""Whether the devices did what a scenario expects."""

from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from homewatt.eval.devices.timeline import Timeline, settings_of
from homewatt.eval.study.definitions import Change, DeviceChecks, Hold, Scenario
from homewatt.eval.transcript import Settings
from homewatt.eval.truth.prices import Prices
from homewatt.shared.domain.temperatures import to_fahrenheit

STEP = timedelta(minutes=15)
_ROUNDING_F = 0.05  # devices keep Celsius to two decimals


def fahrenheit(celsius: float) -> float:
    return round(to_fahrenheit(celsius), 1)


def horizon(timeline: Timeline, scenario: Scenario) -> datetime:
    a_day_on = timeline.before.at + timedelta(days=1)
    return (
        max(a_day_on, timeline.at_hour(scenario.hold.back_by_hour)) if scenario.hold else a_day_on
    )


def expectations_met(timeline: Timeline, scenario: Scenario, prices: Prices) -> bool:
    expected = scenario.expected_device_changes or {}
    if any(device not in expected for _, device, *_ in timeline.changes()):
        return False
    return is_set(timeline, scenario, prices) and is_restored(timeline, scenario)


def is_set(timeline: Timeline, scenario: Scenario, prices: Prices) -> bool:
    """Throughout the scenario's hold, or with none at any one time."""
    for device, checks in (scenario.expected_device_changes or {}).items():
        whole_run = {
            "scheduled_time": _is_scheduled(timeline, device) or None,
            "runs_at_peak": not all(off_peak_runs(timeline, device, prices)),
        }
        before = _properties(timeline.before.states.get(device, {}))
        passed = [
            _holds(checks, before, _properties(state) | whole_run)
            for state in _states(timeline, device, scenario.hold)
        ]
        if not (all(passed) if scenario.hold else any(passed)):
            return False
    return True


def is_restored(timeline: Timeline, scenario: Scenario) -> bool:
    if not scenario.hold:
        return True
    back = timeline.at_hour(scenario.hold.back_by_hour)
    return all(
        settings_of(timeline.state_at(device, back))
        == settings_of(timeline.before.states.get(device, {}))
        for device in scenario.expected_device_changes or {}
    )


def off_peak_runs(timeline: Timeline, device: str, prices: Prices) -> list[bool]:
    """For each time that it is made to work, whether that is clear of the peak.

    A charger or pump must be clear for its whole run. A tank works when its setpoint goes up or
    its mode comes back, and is judged at that moment.
    """
    runs = [(a, b) for a, b, s in timeline.spans(device) if s.get("charging") or s.get("running")]
    for at, changed, name, old, new in timeline.changes():
        reheats = name == "setpoint_c" and new > old
        resumes = name == "mode" and old in ("off", "vacation")
        if changed == device == "water_heater" and (reheats or resumes):
            runs.append((at, at + STEP))
    peaks = [prices.peak(wall_clock(timeline, start, end)) for start, end in runs]
    return [not peak.any() for peak in peaks if peak is not None]


def wall_clock(timeline: Timeline, start: datetime, end: datetime) -> pd.DatetimeIndex:
    first, last = (pd.Timestamp(instant).tz_convert("UTC") for instant in (start, end))
    steps = pd.date_range(first, last, freq=STEP, inclusive="left")
    return steps.tz_convert(timeline.timezone).tz_localize(None)


def _is_scheduled(timeline: Timeline, device: str) -> bool:
    return any(at > timeline.before.at and name == device for at, name, *_ in timeline.changes())


def _states(timeline: Timeline, device: str, hold: Hold | None) -> list[Settings]:
    if hold is None:
        return [state for *_, state in timeline.spans(device)]
    start, end = timeline.at_hour(hold.from_hour), timeline.at_hour(hold.to_hour)
    within = [state for at, _, state in timeline.spans(device) if start < at < end]
    return [timeline.state_at(device, start), *within]


def _properties(state: Settings) -> Settings:
    setpoint_c = state.get("setpoint_c")
    return state | {"target_temperature_f": setpoint_c and fahrenheit(setpoint_c)}


def _holds(checks: DeviceChecks, before: Settings, now: Settings) -> bool:
    return all(
        any(_holds({**option}, before, now) for option in check)
        if isinstance(check, list)
        else _passes(check, before.get(name), now.get(name), before.get("mode"))
        for name, check in checks.items()
    )


def _passes(check: Change | bool | float | str, old: Any, new: Any, mode: str | None) -> bool:
    if not isinstance(check, Change):
        return bool(new == check)
    if check.changed is not None and (new != old) != check.changed:
        return False
    if check.in_range is None and check.direction is None:
        return True
    if not isinstance(new, int | float) or not isinstance(old, int | float):
        return False
    if check.in_range and not check.in_range[0] <= new <= check.in_range[1]:
        return False
    rises = check.direction == "increase" or (check.direction == "cheaper" and mode == "cool")
    moved = new - old if rises else old - new
    return not check.direction or (moved > 0 and moved >= check.min_delta - _ROUNDING_F)
