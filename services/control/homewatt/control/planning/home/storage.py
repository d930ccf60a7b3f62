"""A home battery's part in a plan."""

from homewatt.control.devices.model import FOLLOWS_HOME, Device
from homewatt.control.planning.home.day import STEP_HOURS, STEPS, Course, Day, runs
from homewatt.control.planning.problem import Battery
from homewatt.shared.domain import wording


def is_dispatchable(device: Device) -> bool:
    rated = device.ratings.capacity_kwh and device.ratings.power_kw
    return bool(rated and device.can("set_power")) and "charge_percent" in device.state


def battery_of(device: Device, day: Day) -> Battery:
    """It ends as it began, so that no saving comes from merely emptying it, or at its reserve."""
    soc, ratings = min(1, max(0, device.number("charge_percent") / 100)), device.ratings
    reserve = min(1, device.number("reserve_percent") / 100)
    return Battery(
        capacity_kwh=ratings.capacity_kwh or 0,
        soc_start=soc,
        soc_end=max(soc, reserve),
        soc_min=reserve,
        soc_max=1,
        charge_kw=ratings.power_kw or 0,
        discharge_kw=ratings.power_kw or 0,
        charge_efficiency=ratings.efficiency,
        discharge_efficiency=ratings.efficiency,
        may_export=day.settings.battery_may_export,
    )


def battery_course(device: Device, day: Day, kw: list[float], others: list[Course]) -> Course:
    """One that is left to itself unless it is told a power has to be told to hold its charge."""
    actions = [
        day.hold(device, "set_power", first, stop, power)
        for first, stop, power in runs(kw)
        if power != device.state.get("target_kw")
    ]
    reason = "Holds its charge: prices differ too little to pay for its losses."
    if any(kw):
        stored, given = (sum(max(0, way * power) for power in kw) * STEP_HOURS for way in (1, -1))
        reason = f"Takes {wording.kwh(stored)} {day.spans([power > 0 for power in kw])}"
        if given:
            spans = day.spans([power < 0 for power in kw])
            reason += f", and gives back {wording.kwh(given)} {spans}, when it is worth more"
        reason += "."
        if (reserve := device.number("reserve_percent")) > device.number("charge_percent") + 0.5:
            reason += (
                f" It starts below its {reserve:g}% reserve, and the cost includes refilling that."
            )
        if given and device.is_remote and "reserve_percent" not in device.state:
            reason += " It reports no reserve, so the plan may count on emptying it."
    return Course(device, kw, left_alone_kw(device, day, others), actions, reason)


def left_alone_kw(device: Device, day: Day, others: list[Course]) -> list[float]:
    """Idle, or if it has a mode of its own, storing spare solar and serving the home.

    That is for the third of three like days, since emptying it once is no daily saving.
    """
    if device.state.get("target_kw") not in (None, FOLLOWS_HOME):
        return [0.0] * STEPS
    battery, kw = battery_of(device, day), []
    loads = zip(day.problem().base_load_kw, *(course.baseline_kw for course in others), strict=True)
    soc, per_kw = battery.soc_start, STEP_HOURS / battery.capacity_kwh
    for net_kw in [sum(each) for each in loads] * 3:
        most_in = min(battery.charge_kw, (1 - soc) / per_kw / battery.charge_efficiency)
        stored_kw = max(0, soc - battery.soc_min) / per_kw * battery.discharge_efficiency
        kw.append(max(-battery.discharge_kw, -stored_kw, min(most_in, -net_kw)))
        gain = battery.charge_efficiency if kw[-1] > 0 else 1 / battery.discharge_efficiency
        soc += kw[-1] * gain * per_kw
    return kw[-STEPS:]
