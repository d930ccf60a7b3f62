"""Which of a home's devices a plan takes in, and in what state it finds them."""

from dataclasses import dataclass, field
from datetime import datetime

from homewatt.control.devices.model import Device
from homewatt.control.planning.home.day import STEP, STEPS
from homewatt.control.planning.home.jobs import ASKED, KEPT, USUAL
from homewatt.control.planning.home.joining import Brief
from homewatt.control.planning.home.storage import is_dispatchable
from homewatt.control.planning.home.thermal import is_steerable
from homewatt.control.proposals import targets
from homewatt.control.proposals.agenda import as_normal
from homewatt.control.proposals.approval import live_proposals
from homewatt.control.proposals.mandate import Terms, running_terms
from homewatt.control.proposals.model import Action
from homewatt.control.proposals.plan_requests import Need, PlanSettings
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid

PLANNED_UNASKED = ("ev_charger", "pool_pump", "hvac", "water_heater", "battery")
_RUNS = ("turn_on", "start_charging")


@dataclass(frozen=True)
class Entry:
    device: Device
    need: Need
    priority: int
    is_stated: bool  # a later plan is to keep its need
    busy: set[int]

    @property
    def is_heat_store(self) -> bool:
        return self.need.is_for_heat(self.device)


@dataclass
class Roster:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    battery_kw: list[float] = field(default_factory=lambda: [0.0] * STEPS)  # approved already
    misses: dict[str, str] = field(default_factory=dict)  # by device


def roster_for(ctx: Context, brief: Brief, settings: PlanSettings, start: datetime) -> Roster:
    held, roster, scope = _held(ctx, start), Roster(), brief.scope
    standing = {need.device: need for need in settings.needs if need.device not in brief.met}
    terms = running_terms(ctx)
    standing |= _mandates_needs(ctx, terms, start) if terms else {}
    for action, steps in held:
        if action.action == "set_power" and isinstance(action.value, float):
            roster.battery_kw[steps.start : steps.stop] = [action.value] * len(steps)
    for device in as_normal(ctx, brief.devices):
        named, unmet = device.id in brief.named, brief.unmet.get(device.id)
        unasked = device.kind in PLANNED_UNASKED or device.id in standing
        in_scope = unasked and (scope.devices is None or device.id in scope.devices)
        if device.id in scope.without or not (named or unmet or in_scope):
            continue
        if terms and device.id in terms.devices:
            if not (named or unmet):
                roster.notes.append(f"{device.name} is left to autopilot.")
                continue
            device = _with_mandates_reserve(device, terms)
        own = [(action, steps) for action, steps in held if action.device == device.id]
        busy = {step for _, steps in own for step in steps}
        entry = _entry(device, brief, standing.get(device.id), busy)
        has_schedule = any(action.recurrence and action.action in _RUNS for action, _ in own)
        if has_schedule and not (named or unmet):
            roster.notes.append(f"{device.name} is left alone: it has a schedule of its own.")
        elif obstacle := _obstacle(entry, roster):
            if named:
                raise Invalid(f"{device.name} {obstacle}, so it cannot be planned. Leave it out.")
            if unmet:
                roster.misses[device.id] = targets.missed(unmet, f"{device.name} {obstacle}")
            else:
                roster.notes.append(f"{device.name} is left alone: it {obstacle}.")
        else:
            roster.entries.append(entry)
    return roster


def _mandates_needs(ctx: Context, terms: Terms, start: datetime) -> dict[str, Need]:
    """Autopilot stands aside for a plan, which must then meet each device's next need itself."""
    needs: dict[str, Need] = {}
    dues = [(need.next_due(start, ctx.home.zone), need) for need in terms.needs]
    for due, need in sorted(dues, key=lambda each: each[0]):
        if due <= start + STEPS * STEP:
            amounts = need.model_dump(exclude={"by", "days"})
            needs.setdefault(need.device, Need(**amounts, by=due.isoformat()))
    return needs


def _with_mandates_reserve(device: Device, terms: Terms) -> Device:
    if device.kind != "battery" or terms.reserve_percent <= device.number("reserve_percent"):
        return device
    state = device.state | {"reserve_percent": terms.reserve_percent}
    return device.model_copy(update={"state": state})


def _entry(device: Device, brief: Brief, standing: Need | None, busy: set[int]) -> Entry:
    """This request's need comes first, then the running plan's, then a standing one."""
    if need := brief.asked.get(device.id):
        return Entry(device, need, ASKED if need.is_firm else USUAL, True, busy)
    if need := brief.kept_need(device.id):
        return Entry(device, need, KEPT if brief.unmet[device.id].firm else USUAL, True, busy)
    if standing:
        return Entry(
            device, standing, ASKED if standing.is_firm else USUAL, bool(standing.by), busy
        )
    priority = KEPT if device.id in brief.unmet else USUAL
    return Entry(device, Need(device=device.id), priority, False, busy)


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
        if device.can("set_power") and "charge_percent" not in device.state:
            return "is not reporting its charge"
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
        for action in proposal.actions if proposal.kind not in ("plan", "autopilot") else []:
            if action.until and action.stage != "over":
                first = max(0, ((action.at or start) - start) // STEP)
                held.append((action, range(first, min(STEPS, -((start - action.until) // STEP)))))
    return [(action, steps) for action, steps in held if steps]
