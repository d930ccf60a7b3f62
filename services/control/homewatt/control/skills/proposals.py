"""Proposing changes, and deciding on them."""

from typing import Annotated

from pydantic import BaseModel, Field

from homewatt.control.devices.inventory import read_devices
from homewatt.control.proposals import approval, audit, execution, filing
from homewatt.control.proposals.agenda import read_agenda
from homewatt.control.proposals.commanding import (
    CommandRequest,
    RuleRequest,
    prepare_command,
    prepare_rule,
)
from homewatt.control.proposals.model import PREFIX, Proposal, Status, Word
from homewatt.control.proposals.views import ProposalView, status_at, view_of
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Refusal
from homewatt.shared.skills import Input, Nothing, skill

Cursor = Annotated[
    str | None, Field(pattern=r"^[0-9a-f]{1,40}$", description="The last reply's `next`.")
]
MOST_SCANNED = 500


class ProposalId(Input):
    proposal_id: Word


class Rejection(ProposalId):
    reason: str = Field("", max_length=500)


class ProposalQuery(Input):
    status: Status | None = None
    limit: int = Field(50, ge=1, le=200)
    cursor: Cursor = None


class ProposalList(BaseModel):
    proposals: list[ProposalView]
    next: str | None = None


class CheckedProposal(ProposalView):
    fresh: bool | None = Field(description="While it is pending: whether its facts still hold.")
    changed: list[str]


class Decided(ProposalView):
    event_id: str | None = Field(description="Of its approval or rejection, in the audit log.")
    replayed: bool = Field(description="It had been so decided already, and nothing was logged.")


class RuleList(BaseModel):
    rules: list[ProposalView]


class AuditQuery(Input):
    limit: int = Field(100, ge=1, le=1000)
    cursor: Cursor = None


class AuditLog(BaseModel):
    events: list[audit.AuditEvent]
    next: str | None


@skill("propose", "POST /v1/homes/{home}/proposals", model=True, mcp=True)
def propose_actions(ctx: Context, request: CommandRequest) -> ProposalView:
    """Propose changes to devices: now, later or repeating. A person must then approve them."""
    return filing.keep(ctx, prepare_command(ctx, request, read_devices(ctx)))


@skill("propose", "POST /v1/homes/{home}/rules", mcp=True)
def propose_rule(ctx: Context, request: RuleRequest) -> ProposalView:
    """Propose an automation rule, which fires from its approval until it is cancelled."""
    return filing.keep(ctx, prepare_rule(ctx, request, read_devices(ctx)))


@skill("read", "GET /v1/homes/{home}/rules", model=True, mcp=True)
def list_rules(ctx: Context, _: Nothing) -> RuleList:
    """The approved automation rules and repeating schedules."""
    live = (found.value for found in approval.live_proposals(ctx))
    repeating = (p for p in live if any(a.recurrence or a.when for a in p.actions))
    return RuleList(rules=[view_of(ctx, proposal) for proposal in repeating])


@skill("read", "GET /v1/homes/{home}/proposals", mcp=True)
def list_proposals(ctx: Context, query: ProposalQuery) -> ProposalList:
    """Proposals, newest first."""
    size = MOST_SCANNED if query.status else query.limit + 1
    after = query.cursor and PREFIX + query.cursor
    page = ctx.records.page(Proposal, PREFIX, limit=size, after=after, descending=True)
    wanted = [f.value for f in page if query.status in (None, status_at(f.value, ctx.now))]
    last = page[-1].value.id if len(page) == size else None
    return ProposalList(
        proposals=[view_of(ctx, proposal) for proposal in wanted[: query.limit]],
        next=wanted[query.limit - 1].id if len(wanted) > query.limit else last,
    )


@skill("read", "GET /v1/homes/{home}/proposals/{proposal_id}", model=True, mcp=True)
def get_proposal(ctx: Context, which: ProposalId) -> CheckedProposal:
    """One proposal: whether it is still fresh, or what came of it."""
    agenda, _ = read_agenda(ctx)
    proposal = approval.find_proposal(ctx, which.proposal_id).value
    view = view_of(ctx, proposal)
    is_pending = view.status == "pending"
    changed = approval.what_changed(ctx, proposal, agenda) if is_pending else {}
    view.notes += [f"It is stale: {how}." for how in changed.values()]
    fresh = not changed if is_pending else None
    return CheckedProposal(**dict(view), fresh=fresh, changed=list(changed))


@skill("decide", "POST /v1/homes/{home}/proposals/{proposal_id}/approve", mcp=True)
def approve_energy_plan(ctx: Context, which: ProposalId) -> Decided:
    """Approve a proposal of any kind, if its facts still hold. Approving twice changes nothing."""
    try:
        replayed = approval.approve(ctx, which.proposal_id)
    except approval.Outdated as outdated:
        raise _with_fresh_proposal(ctx, which, outdated) from None
    execution.run_due(ctx, wait=True)
    return _decided(ctx, which, replayed)


@skill("decide", "POST /v1/homes/{home}/proposals/{proposal_id}/reject", mcp=True)
def reject_energy_plan(ctx: Context, which: Rejection) -> Decided:
    """Reject a pending proposal for good."""
    return _decided(ctx, which, approval.reject(ctx, which.proposal_id, which.reason))


@skill("decide", "POST /v1/homes/{home}/proposals/{proposal_id}/cancel", mcp=True)
def cancel_energy_plan(ctx: Context, which: ProposalId) -> Decided:
    """Stop an approved plan, schedule or rule. Whatever it is holding goes back to normal now."""
    replayed = approval.cancel(ctx, which.proposal_id)
    execution.run_due(ctx, wait=True)
    return _decided(ctx, which, replayed)


@skill("propose", "POST /v1/homes/{home}/proposals/{proposal_id}/refresh")
def refresh_proposal(ctx: Context, which: ProposalId) -> ProposalView:
    """Propose the same thing again on today's facts, in place of a stale or expired proposal."""
    return filing.file_afresh(ctx, approval.require_outdated(ctx, which.proposal_id))


@skill("read", "GET /v1/homes/{home}/audit", mcp=True)
def get_audit_log(ctx: Context, query: AuditQuery) -> AuditLog:
    """Every proposal, decision and change to a device, newest first."""
    after = query.cursor and audit.PREFIX + query.cursor
    page = ctx.records.page(
        audit.AuditEvent, audit.PREFIX, limit=query.limit + 1, after=after, descending=True
    )
    events = [found.value for found in page[: query.limit]]
    return AuditLog(events=events, next=events[-1].event_id if len(page) > query.limit else None)


def _with_fresh_proposal(ctx: Context, which: ProposalId, outdated: Conflict) -> Conflict:
    try:
        fresh = filing.file_afresh(ctx, approval.find_proposal(ctx, which.proposal_id).value)
    except Refusal as refusal:
        detail = (
            f"{outdated.detail} Nothing was changed, and none can be made afresh. {refusal.detail}"
        )
        return Conflict(detail, code=outdated.code, **outdated.fields, fresh_proposal_id=None)
    next_step = f"Nothing was changed. Review the fresh proposal {fresh.id}."
    if fresh.status == "applied":
        next_step = f"The fresh proposal {fresh.id} is approved in its place."
    fields = outdated.fields | {"fresh_proposal_id": fresh.id}
    return Conflict(f"{outdated.detail} {next_step}", code=outdated.code, **fields)


def _decided(ctx: Context, which: ProposalId, replayed: bool) -> Decided:
    view = view_of(ctx, approval.find_proposal(ctx, which.proposal_id).value)
    event_id = view.decision.event_id if view.decision else None
    return Decided(**dict(view), event_id=event_id, replayed=replayed)
