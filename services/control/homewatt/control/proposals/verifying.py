"""Whether a real car got the charge that a plan promised. A switch that obeys does not show it."""

from datetime import datetime, timedelta

from homewatt.control.devices.inventory import read_device
from homewatt.control.proposals import approval, leaving, targets
from homewatt.control.proposals.events import ChargingEnded
from homewatt.control.proposals.model import Proposal, Target
from homewatt.shared.context import Context
from homewatt.shared.records import Later, until_committed

REPORTS_WITHIN = timedelta(minutes=15)  # a car's charge often comes by way of its maker's cloud
NOTICEABLE_PERCENT = 5


def arrange_checks(ctx: Context, proposal_id: str) -> None:
    plan, real = approval.find_proposal(ctx, proposal_id).value, leaving.real_devices(ctx)
    for target in plan.targets:
        if target.device in real and (end := _end_of_charging(plan, target)):
            ended = ChargingEnded(proposal_id=plan.id, device=target.device)
            ctx.commit(Later(end + REPORTS_WITHIN, ended))


def flag_if_short(ctx: Context, proposal_id: str, device_id: str) -> None:
    def attempt() -> None:
        found = approval.find_proposal(ctx, proposal_id)
        plan = found.value
        target = next(each for each in plan.targets if each.device == device_id)
        end, opening = _end_of_charging(plan, target), f"{targets.FELL_SHORT} ({target.text})"
        is_called_off = target.withdrawn or (plan.stopped_at and end and plan.stopped_at < end)
        if is_called_off or any(flag.startswith(opening) for flag in plan.flags):
            return
        device = read_device(ctx, device_id)
        if device is None or device.state.get("charge_percent") is None:
            return
        percent = device.number("charge_percent")
        if percent < (target.target_percent or 0) - NOTICEABLE_PERCENT:
            plug = ", and is not plugged in" if device.state.get("connected") is False else ""
            flag = f"{opening}: after its planned charging the car shows {percent:.0f}%{plug}."
            ctx.commit(*approval.flagging(ctx, found, flag, opening))

    until_committed(attempt)


def _end_of_charging(plan: Proposal, target: Target) -> datetime | None:
    steps = targets.planned_kw(plan, target.device)
    return steps[-1][1] if steps and target.firm and target.target_percent else None
