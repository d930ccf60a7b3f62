"""Proposing plans. None of these changes a device: each files a proposal for a person."""

from pydantic import BaseModel

from homewatt.control.devices.inventory import read_devices
from homewatt.control.planning.home.requests import (
    EventRequest,
    PlanRequest,
    VacationRequest,
)
from homewatt.control.proposals.filing import file_proposal
from homewatt.control.proposals.model import Remake
from homewatt.control.proposals.views import ProposalView
from homewatt.shared.context import Context
from homewatt.shared.skills import skill


@skill("propose", "POST /v1/homes/{home}/plans", model=True, mcp=True)
def propose_energy_plan(ctx: Context, request: PlanRequest) -> ProposalView:
    """Propose the cheapest way to run the car, pump, heat, hot water and battery for 24 hours."""
    from homewatt.control.planning.home.energy_plan import draft_energy_plan

    devices = read_devices(ctx)
    draft = draft_energy_plan(ctx, request, devices)
    draft.remake = _remake("propose_energy_plan", request)
    return file_proposal(ctx, draft, devices)


@skill("propose", "POST /v1/homes/{home}/plans/vacation", model=True, mcp=True)
def propose_vacation_plan(ctx: Context, request: VacationRequest) -> ProposalView:
    """Propose setting the home back while nobody is there, with its return to normal."""
    from homewatt.control.planning.home.setbacks import draft_vacation

    devices = read_devices(ctx)
    draft = draft_vacation(ctx, request, devices)
    draft.remake = _remake("propose_vacation_plan", request)
    return file_proposal(ctx, draft, devices)


@skill("propose", "POST /v1/homes/{home}/plans/event", model=True, mcp=True)
def propose_event_plan(ctx: Context, request: EventRequest) -> ProposalView:
    """Propose drawing less during a demand-response event, with its return to normal."""
    from homewatt.control.planning.home.setbacks import draft_event

    devices = read_devices(ctx)
    draft = draft_event(ctx, request, devices)
    draft.remake = _remake("propose_event_plan", request)
    return file_proposal(ctx, draft, devices)


def _remake(skill_name: str, request: BaseModel) -> Remake:
    return Remake(skill=skill_name, arguments=request.model_dump(mode="json", exclude_none=True))
