"""What sets a real thermostat apart: a setpoint for each mode, and a schedule of its own."""

from dataclasses import dataclass

from homewatt.control.devices.model import RANGE, SETPOINT_MODE, State
from homewatt.shared.domain.home_assistant import Entity

ON_SCHEDULE = "on_schedule"
SETPOINTS = ("setpoint_c", *RANGE)
LEAST_RANGE_C = 1.66  # any narrower, and a Nest moves the other end
ROUNDING_C = 0.8  # half a step of 1 C, and then the hub's own rounding to a whole degree F


@dataclass(frozen=True)
class Schedule:
    """A brand, known by the presets that it offers, whose setpoints are holds on a schedule."""

    offers: frozenset[str]
    following: str


_SCHEDULES = (
    Schedule(frozenset({"none", "temporary", "permanent"}), "none"),  # evohome
    Schedule(frozenset({"none", "away", "hold"}), "none"),  # Honeywell Total Connect Comfort
    Schedule(frozenset({"NoHold", "PermanentHold"}), "NoHold"),  # Honeywell Lyric
)


def schedule_state(entity: Entity) -> State:
    """Whether it follows its schedule, if it says, and the mode that its setpoints belong to."""
    preset = entity.attributes.get("preset_mode")
    if following := _preset_of_schedule(entity):
        return {SETPOINT_MODE: entity.state, ON_SCHEDULE: str(preset).lower() == following.lower()}
    # In eco, a Nest shows the eco temperature as its setpoint, and takes no other.
    return {SETPOINT_MODE: "eco" if preset == "eco" else entity.state}


def resuming(entity: Entity) -> tuple[str, dict[str, object]]:
    """The service that hands it back to its schedule, and its data."""
    if _is_ecobee(entity):
        return "ecobee.resume_program", {"resume_all": True}
    return "set_preset_mode", {"preset_mode": _preset_of_schedule(entity)}


def essential(settings: State) -> State:
    """Without what the device chooses for itself: on its schedule a setpoint, and away a mode."""
    if settings.get(ON_SCHEDULE):
        return {key: value for key, value in settings.items() if not key.endswith("setpoint_c")}
    return {k: value for k, value in settings.items() if k != "mode" or not settings.get("away")}


def is_too_narrow(state: State) -> bool:
    low_c, high_c = (state.get(end) for end in RANGE)
    return isinstance(low_c, float) and isinstance(high_c, float) and high_c - low_c < LEAST_RANGE_C


def switch_setpoint(settings: State, old_mode: str, new_mode: str) -> None:
    """`setpoint_c` is always that of the present mode. Another waits under its mode's name."""
    if "setpoint_c" in settings:
        settings[f"{old_mode}_setpoint_c"] = settings.pop("setpoint_c")
    if f"{new_mode}_setpoint_c" in settings:
        settings["setpoint_c"] = settings.pop(f"{new_mode}_setpoint_c")


def _is_ecobee(entity: Entity) -> bool:
    return {"climate_mode", "equipment_running"} <= entity.attributes.keys()


def _preset_of_schedule(entity: Entity) -> str | None:
    if _is_ecobee(entity):
        return str(entity.attributes["climate_mode"])
    offered = set(map(str, entity.attributes.get("preset_modes") or []))
    return next((each.following for each in _SCHEDULES if each.offers <= offered), None)
