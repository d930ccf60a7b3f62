"""The plan that is proposed each evening, with nobody there to ask."""

from contextlib import suppress
from datetime import timedelta

from homewatt.control.devices.inventory import read_devices
from homewatt.control.planning.home.energy_plan import draft_energy_plan
from homewatt.control.planning.problem import refusing_figures_out_of_range
from homewatt.control.proposals import filing
from homewatt.control.proposals.model import Proposal, Remake
from homewatt.control.proposals.plan_requests import PlanRequest
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid

TIME_TO_DECIDE = timedelta(hours=3)


def evening_plan(ctx: Context) -> Proposal:
    """If it needs a click and would soon expire, it starts later, to leave time for that."""
    devices = read_devices(ctx)

    def prepared(notice: timedelta) -> Proposal:
        with refusing_figures_out_of_range():
            draft = draft_energy_plan(ctx, PlanRequest(), devices, notice)
        draft.remake = Remake(skill="propose_energy_plan", arguments={})
        return filing.prepare(ctx, draft, devices)

    plan = prepared(timedelta(0))
    if plan.expires_at < ctx.now + TIME_TO_DECIDE and filing.needs_a_person(ctx, plan):
        with suppress(Invalid, Conflict):
            later = prepared(TIME_TO_DECIDE)
            if later.misses == plan.misses and _delivered_kwh(later) >= _delivered_kwh(plan) - 0.05:
                later.notes.append("It starts later than it could, to leave time to approve it.")
                return later
    return plan


def _delivered_kwh(plan: Proposal) -> float:
    stores = ("hvac", "water_heater", "battery")
    return sum(load["energy_kwh"] for load in plan.details["loads"] if load["kind"] not in stores)
