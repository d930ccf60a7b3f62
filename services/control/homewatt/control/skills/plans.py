"""Proposing plans. None of these changes a device: each files a proposal for a person."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel

from homewatt.control.devices import naming
from homewatt.control.devices.inventory import read_devices, stored_devices
from homewatt.control.devices.model import Device
from homewatt.control.planning.problem import refusing_figures_out_of_range
from homewatt.control.proposals import approval, execution, withdrawing
from homewatt.control.proposals.filing import Draft, file_proposal
from homewatt.control.proposals.model import Remake, Word
from homewatt.control.proposals.plan_requests import (
    EventRequest,
    PlanRequest,
    VacationRequest,
)
from homewatt.control.proposals.views import ProposalView, view_of
from homewatt.shared.context import Context
from homewatt.shared.skills import Input, skill

Asked = TypeVar("Asked", bound=BaseModel)


class NeedOf(Input):
    device: Word


@skill("propose", "POST /v1/homes/{home}/plans", model=True, mcp=True)
def propose_energy_plan(ctx: Context, request: PlanRequest) -> ProposalView:
    """Propose the cheapest way to run the car, pump, heat, hot water and battery for 24 hours."""
    from homewatt.control.planning.home.energy_plan import draft_energy_plan

    return _file(ctx, "propose_energy_plan", draft_energy_plan, request)


@skill("propose", "POST /v1/homes/{home}/plans/vacation", model=True, mcp=True)
def propose_vacation_plan(ctx: Context, request: VacationRequest) -> ProposalView:
    """Propose setting the home back while nobody is there, with its return to normal."""
    from homewatt.control.planning.home.setbacks import draft_vacation

    return _file(ctx, "propose_vacation_plan", draft_vacation, request)


@skill("propose", "POST /v1/homes/{home}/plans/event", model=True, mcp=True)
def propose_event_plan(ctx: Context, request: EventRequest) -> ProposalView:
    """Propose drawing less during a demand-response event, with its return to normal."""
    from homewatt.control.planning.home.setbacks import draft_event

    return _file(ctx, "propose_event_plan", draft_event, request)


@skill("decide", "DELETE /v1/homes/{home}/needs/{device}")
def withdraw_need(ctx: Context, which: NeedOf) -> ProposalView:
    """Take a device's need out of the running plan, and put it back to normal. The rest goes on."""
    plan = withdrawing.withdraw_need(ctx, naming.named(which.device, stored_devices(ctx)).id)
    execution.run_due(ctx, wait=True)
    return view_of(ctx, approval.find_proposal(ctx, plan.id).value)


def _file(
    ctx: Context,
    skill_name: str,
    draw_up: Callable[[Context, Asked, list[Device]], Draft],
    request: Asked,
) -> ProposalView:
    devices = read_devices(ctx)
    with refusing_figures_out_of_range():
        draft = draw_up(ctx, request, devices)
    arguments = request.model_dump(mode="json", exclude_defaults=True)
    draft.remake = Remake(skill=skill_name, arguments=arguments)
    return file_proposal(ctx, draft, devices)
