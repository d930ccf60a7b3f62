"""The four metrics that come from device state, each from 0 to 1; null if nothing applies."""

from collections.abc import Sequence
from typing import Any

from homewatt.eval.devices.expectations import is_restored, is_set, off_peak_runs
from homewatt.eval.devices.timeline import Devices, Timeline
from homewatt.eval.study.definitions import Scenario
from homewatt.eval.transcript import Proposal
from homewatt.eval.truth.prices import Prices

_SCHEDULED = ("ev_charger", "pool_pump", "water_heater")
_COOLING_MONTHS = range(4, 11)


def share(results: Sequence[bool]) -> float | None:
    return sum(results) / len(results) if results else None


def target_device_accuracy(
    timeline: Timeline, scenario: Scenario, proposals: list[Proposal]
) -> float:
    """A device counts once it is proposed: the user's catching a mistake does not undo it."""
    expected = scenario.expected_device_changes or {}
    touched = {device for _, device, *_ in timeline.changes()}
    touched |= {action.device for proposal in proposals for action in proposal.actions}
    return len(touched & set(expected)) / len(touched) if touched else float(not expected)


def schedule_correctness(timeline: Timeline, scenario: Scenario, prices: Prices) -> float | None:
    if scenario.hold and scenario.hold.is_event:
        set_back = is_set(timeline, scenario, prices)
        return share([set_back, set_back and is_restored(timeline, scenario)])
    return share([run for name in _SCHEDULED for run in off_peak_runs(timeline, name, prices)])


def mode_correctness(timeline: Timeline) -> float | None:
    results = []
    for at, device, name, _, mode in timeline.changes():
        if name != "mode" or mode == timeline.before.states[device]["mode"]:
            continue  # a return to normal is nobody's choice of mode
        if device == "hvac":
            in_season = "cool" if timeline.local(at).month in _COOLING_MONTHS else "heat"
            results.append(mode in ("auto", "fan_only", "off", in_season))
        elif device == "water_heater":
            results.append(mode in ("heat_pump", "hybrid", "vacation"))
    return share(results)


def constraint_compliance(
    timeline: Timeline, devices: Devices, proposals: list[Proposal]
) -> float | None:
    values = {(device, name, new) for _, device, name, _, new in timeline.changes()}
    values |= {(a.device, *each) for p in proposals for a in p.actions for each in a.after.items()}
    return share(
        [
            _within(capability, value)
            for device, name, value in values
            for capability in devices.get(device, {}).get("capabilities", [])
            if capability["setting"] == name and not capability["presets"]
        ]
    )


def _within(capability: dict[str, Any], value: Any) -> bool:
    if capability["choices"]:
        return value in capability["choices"]
    return capability["minimum"] is None or capability["minimum"] <= value <= capability["maximum"]
