"""The plan that is proposed each evening, with nobody there to ask."""

from contextlib import suppress
from datetime import timedelta

from homewatt.control.devices.inventory import read_devices
from homewatt.control.devices.model import Device
from homewatt.control.planning.home.energy_plan import draft_energy_plan
from homewatt.control.planning.home.requests import PlanRequest
from homewatt.control.planning.home.roster import needs_by_device
from homewatt.control.planning.problem import refusing_figures_out_of_range
from homewatt.control.proposals import approval, filing
from homewatt.control.proposals.model import Proposal, Remake
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid

TIME_TO_DECIDE = timedelta(hours=3)


def evening_plan(ctx: Context) -> Proposal:
    """If it needs a click and would soon expire, it starts later, to leave time for that."""
    devices = read_devices(ctx)
    _defer_to_stated_needs(ctx, devices)

    def prepared(notice: timedelta) -> Proposal:
        with refusing_figures_out_of_range():
            draft = draft_energy_plan(ctx, PlanRequest(), devices, notice)
        draft.remake = Remake(skill="propose_energy_plan", arguments={})
        return filing.prepare(ctx, draft, devices)

    plan = prepared(timedelta(0))
    if plan.expires_at < ctx.now + TIME_TO_DECIDE and filing.needs_a_person(ctx, plan):
        with suppress(Invalid, Conflict):
            later = prepared(TIME_TO_DECIDE)
            if _delivered_kwh(later) >= _delivered_kwh(plan) - 0.05:
                later.notes.append("It starts later than it could, to leave time to approve it.")
                return later
    return plan


def _delivered_kwh(plan: Proposal) -> float:
    stores = ("hvac", "water_heater", "battery")
    return sum(load["energy_kwh"] for load in plan.details["loads"] if load["kind"] not in stores)


def _defer_to_stated_needs(ctx: Context, devices: list[Device]) -> None:
    """A routine plan must not replace one that is still to do what someone asked for."""
    running = approval.active_plan(ctx)
    if running and running.remake:
        asked = needs_by_device(PlanRequest(**running.remake.arguments).needs, devices)
        if action := next(
            (a for a in running.actions if a.device in asked and a.stage != "over"), None
        ):
            raise Conflict(
                f"The running plan has yet to do what was asked of {action.device_name}.",
                code="NOTHING_TO_PLAN",
            )
