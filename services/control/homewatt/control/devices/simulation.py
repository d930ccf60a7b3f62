"""How simulated devices move with time, and take settings."""

import math
from datetime import UTC, datetime, timedelta

from homewatt.control.devices.kinds import TYPICAL
from homewatt.control.devices.model import Device, DeviceFailure, State, Value
from homewatt.control.devices.physics import Span
from homewatt.shared.home import Home

STEP = timedelta(minutes=15)
SETTLES_IN = timedelta(days=2)  # of a long gap, only this much of each end is worked through


def typical_outdoor_c(home: Home, instant: datetime) -> float:
    """A warm-temperate year, 11 C in midwinter and 29 C in midsummer, warmest at 15:00."""
    local = home.local(instant)
    season = -math.cos(2 * math.pi * (local.timetuple().tm_yday - 15) / 365)
    if home.location and home.location.latitude < 0:
        season = -season
    return 20 + 9 * season + 6 * math.cos(2 * math.pi * (local.hour - 15) / 24)


def advanced(device: Device, home: Home, now: datetime) -> Device:
    """The device as it is at `now`, with its present power and its energy since midnight."""
    device = device.model_copy(update={"state": dict(device.state)})
    if TYPICAL[device.kind].model is None:
        return device
    instant, now = device.read_at.astimezone(UTC), max(now, device.read_at).astimezone(UTC)
    settled, energy_kwh = instant + SETTLES_IN, device.number("energy_today_kwh")
    while instant < now:
        if settled <= instant < now - SETTLES_IN:
            instant = now - SETTLES_IN
        end = min(now, instant + STEP - timedelta(seconds=instant.timestamp() % STEP.seconds))
        energy_kwh += run(device, home, instant, end)
        if home.local(end).date() != home.local(instant).date():
            energy_kwh = 0
        instant = end
    glimpse = device.model_copy(update={"state": dict(device.state)})
    power_kw = 60 * run(glimpse, home, now, now + timedelta(minutes=1))
    state = device.state | {"power_kw": power_kw, "energy_today_kwh": energy_kwh}
    device.state = {key: _tidied(value) for key, value in state.items()}
    device.read_at = now
    return device


def _tidied(value: Value) -> Value:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return round(float(value or 0), 3) + 0.0 if is_number else value


def run(
    device: Device, home: Home, start: datetime, end: datetime, outdoor_c: float | None = None
) -> float:
    """Move the device through one short span, and return the kWh that it drew."""
    hours = (end - start).total_seconds() / 3600
    if outdoor_c is None:
        outdoor_c = typical_outdoor_c(home, start)
    model = TYPICAL[device.kind].model
    return hours * model(device, Span(home.local(start), hours, outdoor_c)) if model else 0


def change(device: Device, settings: State) -> None:
    """Take settings as the real thing would, or refuse them."""
    state = device.state
    if settings.get("charging") and state.get("connected") is False:
        raise DeviceFailure("no car is plugged in")
    if state.get("status") == "idle":
        if settings.get("status") == "paused" or "extra_min" in settings:
            raise DeviceFailure("no cycle is running")
        state["elapsed_min"] = 0.0
    state |= settings
    if "usual_mode" in state and state["mode"] not in ("off", "vacation"):
        state["usual_mode"] = state["mode"]
