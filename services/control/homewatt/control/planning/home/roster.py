"""Which of a home's devices a plan takes in, and in what state it finds them."""

from dataclasses import dataclass, field
from datetime import datetime

from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP, STEPS
from homewatt.control.planning.home.requests import Need, PlanRequest, PlanSettings
from homewatt.control.planning.home.storage import is_dispatchable
from homewatt.control.planning.home.thermal import is_steerable
from homewatt.control.proposals.agenda import read_agenda
from homewatt.control.proposals.approval import live_proposals
from homewatt.control.proposals.model import Action
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid

PLANNED_UNASKED = ("ev_charger", "pool_pump", "hvac", "water_heater", "battery")
_RUNS = ("turn_on", "start_charging")


@dataclass(frozen=True)
class Entry:
    device: Device
    need: Need
    asked: bool  # its need was stated, so it is met in full or the plan is refused
    busy: set[int]

    @property
    def is_heat_store(self) -> bool:
        by_amount = self.need.energy_kwh is not None or self.need.hours is not None
        return self.device.kind == "hvac" or (self.device.kind == "water_heater" and not by_amount)


@dataclass
class Roster:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    battery_kw: list[float] = field(default_factory=lambda: [0.0] * STEPS)  # approved already


def as_normal(ctx: Context, devices: list[Device]) -> list[Device]:
    """With the settings that lie under any temporary ones, and each with a name of its own."""
    holds, names = read_agenda(ctx)[0].holds, [device.name for device in devices]
    return [
        device.model_copy(
            update={
                "state": device.state | (holds[device.id].normal if device.id in holds else {}),
                "name": device.name
                if names.count(device.name) == 1
                else f"{device.name} ({device.id})",
            }
        )
        for device in devices
    ]


def roster_for(
    ctx: Context,
    devices: list[Device],
    request: PlanRequest,
    settings: PlanSettings,
    start: datetime,
) -> Roster:
    asked = needs_by_device(request.needs, devices)
    only = {naming.named(name, devices).id for name in request.devices or []}
    needs = {need.device: need for need in settings.needs} | asked
    held, roster = _held(ctx, start), Roster()
    for action, steps in held:
        if action.action == "set_power" and isinstance(action.value, float):
            roster.battery_kw[steps.start : steps.stop] = [action.value] * len(steps)
    for device in as_normal(ctx, devices):
        named = device.id in asked or device.id in only
        unasked = device.kind in PLANNED_UNASKED or device.id in needs
        if not (named or (unasked and request.devices is None)):
            continue
        need = needs.get(device.id, Need(device=device.id))
        own = [(action, steps) for action, steps in held if action.device == device.id]
        busy = {step for _, steps in own for step in steps}
        entry = Entry(device, need, device.id in needs and need.is_firm, busy)
        if not named and any(action.recurrence and action.action in _RUNS for action, _ in own):
            roster.notes.append(f"{device.name} is left alone: it has a schedule of its own.")
        elif obstacle := _obstacle(entry, roster):
            if named:
                raise Invalid(f"{device.name} {obstacle}, so it cannot be planned. Leave it out.")
            roster.notes.append(f"{device.name} is left alone: it {obstacle}.")
        else:
            roster.entries.append(entry)
    return roster


def needs_by_device(needs: list[Need], devices: list[Device]) -> dict[str, Need]:
    found: dict[str, Need] = {}
    for need in needs:
        device = naming.named(need.device, devices)
        if device.id in found:
            raise Invalid(f"{device.name} has two needs. Give it one.")
        if device.kind in ("hvac", "battery") and need != Need(device=need.device):
            raise Invalid(f"{device.name} takes no amount or deadline. Name it alone.")
        if need.max_price is not None and Entry(device, need, True, set()).is_heat_store:
            raise Invalid(f"A price limit could leave {device.name} cold. Give it a deadline.")
        found[device.id] = need.model_copy(update={"device": device.id})
    return found


def _obstacle(entry: Entry, roster: Roster) -> str | None:
    device = entry.device
    if not device.online:
        return "is offline"
    if entry.busy and (entry.is_heat_store or device.kind == "battery"):
        return "is under another approved change"
    if entry.is_heat_store:
        return None if is_steerable(device) else "is off, away or in automatic mode"
    if device.kind == "battery":
        if any(other.device.kind == "battery" for other in roster.entries):
            return "is a second battery, and a plan runs one"
        return None if is_dispatchable(device) else "cannot be told a power"
    if not any(map(device.can, ("turn_on", "start_charging", "start_cycle"))):
        return "cannot be started by Homewatt"
    if device.state.get("connected") is False:
        return "has no car plugged in"
    if device.state.get("status", "idle") != "idle":
        return "is in the middle of a cycle"
    return None if device.ratings.power_kw else "has no rated power"


def _held(ctx: Context, start: datetime) -> list[tuple[Action, range]]:
    """What vacations, events and temporary commands hold within the plan, and in which steps."""
    held = []
    for proposal in (found.value for found in live_proposals(ctx)):
        for action in proposal.actions if proposal.kind != "plan" else []:
            if action.until and action.stage != "over":
                first = max(0, ((action.at or start) - start) // STEP)
                held.append((action, range(first, min(STEPS, -((start - action.until) // STEP)))))
    return [(action, steps) for action, steps in held if steps]
