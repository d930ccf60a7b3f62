"""Keeping what a real thermostat is taken to use within what the home's meter shows.

Its model is of a typical house. Six radiator valves are not six houses, and a gas boiler is none.
"""

from datetime import datetime

from homewatt.control.devices import simulation
from homewatt.control.devices.kinds import typical_device
from homewatt.control.devices.model import NEVER_STARTED, Device
from homewatt.shared.contracts.analysis import Forecast
from homewatt.shared.home import Home

NEXT_TO_NOTHING = 0.001  # not 0, which a planner would take for an unknown rating
USUAL_SETPOINT_C = 21.0
STEP_HOURS = 0.25


def is_climate_entity(device: Device) -> bool:
    return (device.address or "").startswith("climate.") and device.kind not in NEVER_STARTED


def is_room_thermostat(device: Device) -> bool:
    return device.is_remote and device.kind == "hvac"


def share_of_model(device: Device) -> float:
    """Of the electricity that its model uses, in its present mode."""
    if not is_room_thermostat(device):
        return 1
    if device.climate == "fuel" and device.state.get("mode") != "cool":
        return NEXT_TO_NOTHING
    if device.metered_share is None:
        return 1 if device.climate else NEXT_TO_NOTHING
    return max(NEXT_TO_NOTHING, device.metered_share)


def as_metered(device: Device) -> Device:
    """It moves the same heat as before, on that share of the electricity."""
    share, ratings = share_of_model(device), device.ratings
    if share == 1 or not (ratings.power_kw and ratings.cop):
        return device
    scaled = {"power_kw": ratings.power_kw * share, "cop": ratings.cop / share}
    return device.model_copy(update={"ratings": ratings.model_copy(update=scaled)})


def metered_share(
    thermostats: list[Device], home: Home, forecast: Forecast, outdoor_c: list[float | None]
) -> float:
    """They use no more than their own circuit does, or else the home above its quietest hour."""
    floor_kw = min(forecast.base_load_kw)
    allowed_kw = forecast.usual_kw.get("hvac") or [kw - floor_kw for kw in forecast.base_load_kw]
    modelled_kwh = max(
        sum(
            _day_kwh(device, mode, home, forecast.start, outdoor_c)
            for device in thermostats
            if (device.climate, mode) != ("fuel", "heat") and device.can_choose("set_mode", mode)
        )
        for mode in ("heat", "cool")
    )
    return round(min(1, sum(allowed_kw) * STEP_HOURS / modelled_kwh), 4) if modelled_kwh else 1


def _day_kwh(
    device: Device, mode: str, home: Home, start: datetime, outdoor_c: list[float | None]
) -> float:
    model, setpoint_c = typical_device("hvac", start), device.number("setpoint_c", USUAL_SETPOINT_C)
    model.ratings = device.ratings
    model.state |= {"mode": mode, "setpoint_c": setpoint_c, "temperature_c": setpoint_c}
    times = [start + step * simulation.STEP for step in range(4 * len(outdoor_c))]
    return sum(
        simulation.run(model, home, at, at + simulation.STEP, outdoor_c[step // 4])
        for step, at in enumerate(times)
    )
