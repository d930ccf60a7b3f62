"""Bringing autopilot's memory up to date with the devices, and choosing which it may steer."""

from datetime import datetime, timedelta

from homewatt.control.autopilot.memory import Memory, Seen
from homewatt.control.autopilot.needs import HOUR
from homewatt.control.autopilot.plan import Plan
from homewatt.control.devices import climate_use
from homewatt.control.devices.descriptions import is_on_but_idle
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.jobs import full_power_kw, kwh_per_percent
from homewatt.control.planning.home.thermal import USABLE_WATER_C, is_steerable
from homewatt.control.proposals import audit
from homewatt.control.proposals.approval import find_proposal
from homewatt.control.proposals.mandate import JOB_KINDS, STORE_KINDS, Mandate
from homewatt.control.proposals.model import Proposal
from homewatt.shared.context import Context
from homewatt.shared.contracts.autopilot import RiskCause

LEFT_ALONE_FOR = timedelta(hours=4)
_STARTS_ITSELF_WITHIN = timedelta(minutes=11)  # of being plugged in, as many chargers do

Obstacle = tuple[RiskCause, str]


def drawn_kwh(device: Device, seen: Seen, hours: float) -> float:
    """Since the last look, in which time autopilot changed no setting."""
    if device.kind == "battery":
        if seen.percent is None or device.state.get("charge_percent") is None:
            return 0
        gain = (device.number("charge_percent") - seen.percent) / 100
        per_kwh = device.ratings.efficiency ** (1 if gain > 0 else -1)
        return gain * (device.ratings.capacity_kwh or 0) / per_kwh
    return hours * drawing_kw(device)


def drawing_kw(device: Device) -> float:
    """Of a charger or a pump: by its own meter, or else its setting."""
    if device.state.get("power_kw") is not None:
        return max(0, device.number("power_kw"))
    is_on = device.state.get("charging") or device.state.get("running")
    return full_power_kw(device) if is_on and device.state.get("connected") is not False else 0


def note_reading(device: Device, seen: Seen, now: datetime) -> bool:
    """Returns whether a car has just come, or come back with less charge."""
    if not device.online:
        seen.percent = None if device.kind == "battery" else seen.percent
        return False
    is_plugged_in = device.state.get("connected") is not False
    has_come = is_plugged_in and not seen.is_plugged_in
    if is_plugged_in != seen.is_plugged_in:
        seen.left_alone_until = None
    seen.is_plugged_in, seen.plugged_in_at = is_plugged_in, now if has_come else seen.plugged_in_at
    seen.idle_since = (seen.idle_since or now) if is_on_but_idle(device) else None
    if device.state.get("charge_percent") is not None:
        has_come |= device.number("charge_percent") < (seen.percent or 0) - 1
        seen.percent = device.number("charge_percent")
    elif not is_plugged_in or device.kind == "battery":  # a sleeping car keeps its last charge
        seen.percent = None
    return has_come and device.kind == "ev_charger"


def imagine_obeying(
    device: Device, seen: Seen, plan: Plan | None, hours: float, own_kwh: float
) -> float:
    """Give a watched device the charge that it would have, had it followed this plan.

    Returns what a charger or a pump would have drawn. The ledger works out a battery's.
    """
    if device.kind == "battery":
        if plan and plan.battery and seen.imagined_percent is not None:
            kwh, efficiency = plan.battery.kw[0] * hours, device.ratings.efficiency
            gain_kwh = kwh * efficiency if kwh > 0 else kwh / efficiency
            percent = seen.imagined_percent + 100 * gain_kwh / (device.ratings.capacity_kwh or 1)
            seen.imagined_percent = device.state["charge_percent"] = min(100, max(0, percent))
        else:
            seen.imagined_percent = seen.percent
        return 0
    kwh = plan.courses[device.id].drawn_kw[0] * hours if plan else own_kwh
    seen.given_kwh += kwh - own_kwh
    seen.imagined_kwh += kwh - own_kwh
    if seen.percent is not None and (per_percent := kwh_per_percent(device)):
        percent = seen.percent + seen.imagined_kwh / per_percent
        device.state["charge_percent"] = min(100, max(0, percent))
    return kwh


def note_mode(device: Device, seen: Seen, now: datetime, *, was_seen: bool) -> None:
    """The log tells of a hand on a battery only while a mode is being held."""
    if (mode := device.state.get("battery_mode")) is not None:
        if was_seen and seen.own_mode not in (None, mode):
            seen.left_alone_until = now + LEFT_ALONE_FOR
        seen.own_mode = str(mode)


def note_other_hands(ctx: Context, memory: Memory) -> set[str]:
    """The devices that someone else has set since the last look, to be left alone for a time."""
    if not memory.audit_key:
        skip_the_log(ctx, memory)
    touched = set()
    for found in ctx.records.page(
        audit.AuditEvent, audit.PREFIX, limit=500, after=memory.audit_key or None
    ):
        memory.audit_key, entry = found.key, found.value
        if entry.type not in ("changed_by_hand", "action_done", "action_sent"):
            continue
        if not (devices := entry.after.keys() & memory.seen.keys()) or not entry.proposal_id:
            continue
        proposal = find_proposal(ctx, entry.proposal_id).value
        if entry.type != "changed_by_hand" and not _has_lasting_change(proposal, devices):
            continue
        for device_id in devices:
            seen = memory.seen[device_id]
            touched.add(device_id)
            is_new = seen.plugged_in_at and entry.at - seen.plugged_in_at < _STARTS_ITSELF_WITHIN
            if entry.type != "changed_by_hand" or (seen.is_plugged_in and not is_new):
                seen.left_alone_until = entry.at + LEFT_ALONE_FOR
    return touched


def _has_lasting_change(proposal: Proposal, devices: set[str]) -> bool:
    return any(action.device in devices and not action.until for action in proposal.actions)


def skip_the_log(ctx: Context, memory: Memory) -> None:
    for found in ctx.records.page(audit.AuditEvent, audit.PREFIX, limit=1, descending=True):
        memory.audit_key = found.key


def obstacle_to(
    ctx: Context, device: Device, seen: Seen, mandate: Mandate, others: list[Proposal]
) -> Obstacle | None:
    """Why it cannot be steered now. `device` has its normal settings."""
    if not device.online:
        return "offline", "It is offline."
    if not seen.is_plugged_in:
        return "unplugged", "No car is plugged in."
    for proposal in others:
        stages = ("holding", "waiting") if proposal.kind == "plan" else ("holding",)
        if any(each.device == device.id and each.stage in stages for each in proposal.actions):
            return "overridden", f"Something that you approved comes first: {proposal.title}."
    if seen.left_alone_until and ctx.now < seen.left_alone_until:
        until = f"{ctx.home.local(seen.left_alone_until):%H:%M}"
        return "overridden", f"Someone else changed it, so it is left alone until {until}."
    if device.kind == "battery" and seen.percent is None:
        return "offline", "It is not reporting its charge."
    if device.kind in JOB_KINDS and not device.ratings.power_kw:
        return "offline", "It has no rated power."
    why = _why_not_steerable(device, mandate) if device.kind in STORE_KINDS else ""
    return ("overridden", why) if why else None


def _why_not_steerable(device: Device, mandate: Mandate) -> str:
    if not is_steerable(device):
        return "It is off, away or in automatic mode."
    if climate_use.share_of_model(device) == climate_use.NEXT_TO_NOTHING:
        return "It is not known to use electricity for this."
    low_c, high_c = (device.kind == "hvac" and mandate.band_c) or (USABLE_WATER_C, 100)
    if not low_c <= device.number("setpoint_c") <= high_c:
        return "Its own setpoint is outside the mandate's range."
    return ""


def hours_between(earlier: datetime | None, now: datetime) -> float:
    return max(0, (now - earlier) / HOUR) if earlier else 0
