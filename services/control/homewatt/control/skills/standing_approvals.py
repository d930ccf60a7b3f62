"""Granting, listing and revoking standing approvals."""

import re
from datetime import date, timedelta

from pydantic import BaseModel, Field

from homewatt.control.devices import commands, naming
from homewatt.control.devices.inventory import stored_devices
from homewatt.control.devices.model import Capability, Device
from homewatt.control.proposals import approval, audit, execution
from homewatt.control.proposals.agenda import KEY, read_agenda
from homewatt.control.proposals.model import Proposal, Word
from homewatt.control.proposals.standing import PREFIX, StandingApproval, standing_approvals
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, NotFound
from homewatt.shared.records import NEW, Delete, Put, until_committed
from homewatt.shared.skills import Input, Nothing, skill

LONGEST = timedelta(days=366)
MOST_IN_FORCE = 50
SHORTHANDS = {"run_for_duration": "turn_on and turn_off", "delay_start": "start_cycle"}


class Grant(Input):
    device: Word
    until: date = Field(description="Its last day, a year away at most.")
    minimum: float | None = None
    maximum: float | None = None
    unit: Word | None = Field(None, description="Of the bounds; a temperature's is the home's.")
    actions: list[Word] = Field(
        [], max_length=20, description="By default all; with bounds, the first that has a range."
    )


class GrantId(Input):
    id: Word


class InForce(StandingApproval):
    running: list[str] = Field(description="The titles of what revoking it would cancel.")


class StandingApprovalList(BaseModel):
    standing_approvals: list[InForce]


class Revoked(StandingApproval):
    cancelled: list[str] = Field(description="The unfinished proposals that it had approved.")


@skill("decide", "POST /v1/homes/{home}/standing-approvals")
def grant_standing_approval(ctx: Context, grant: Grant) -> StandingApproval:
    """Approve in advance whatever is proposed for a device within bounds, until a date."""
    if not ctx.today <= grant.until <= ctx.today + LONGEST:
        raise Invalid(
            f"Its last day must be from today to {ctx.today + LONGEST}. Choose such a day."
        )
    if len(standing_approvals(ctx)) >= MOST_IN_FORCE:
        raise Conflict(f"This home has {MOST_IN_FORCE} standing approvals. Revoke one first.")
    device = naming.named(grant.device, stored_devices(ctx))
    allowed = [commands.capability_for(device, action) for action in grant.actions]
    if shorthand := next((c.action for c in allowed if c.action in SHORTHANDS), None):
        raise Invalid(f"`{shorthand}` is proposed as {SHORTHANDS[shorthand]}. Name that instead.")
    bounds = _bounds(ctx, grant, device, allowed)
    allowed = allowed or ([bounds] if bounds else device.capabilities)
    if not allowed:
        raise Invalid(f"{device.name} has no actions to approve. Choose another device.")
    actions = list(dict.fromkeys(capability.action for capability in allowed))
    said = dict.fromkeys(re.sub(r" (to|at|by)$", "", capability.does) for capability in allowed)
    what = wording.listing(list(said)) if bounds or grant.actions else "any action"
    within = f", from {commands.allowed_range(bounds, ctx.home.temperature_unit)}" if bounds else ""
    granted = StandingApproval(
        id=new_id(),
        device=device.id,
        actions=actions,
        minimum=bounds.minimum if bounds else None,
        maximum=bounds.maximum if bounds else None,
        unit=bounds.unit if bounds else "",
        until=grant.until,
        text=f"{device.name}: {what}{within}, through {wording.day(grant.until)}",
        granted_by=ctx.caller.actor,
        granted_at=ctx.now,
    )
    logged = audit.entry(ctx, "standing_approval_granted", granted.text)
    ctx.commit(Put(PREFIX + granted.id, granted, NEW), logged)
    return granted


@skill("read", "GET /v1/homes/{home}/standing-approvals")
def list_standing_approvals(ctx: Context, _: Nothing) -> StandingApprovalList:
    """The standing approvals in force."""
    live = [found.value for found in approval.live_proposals(ctx)]
    in_force = [
        InForce(**dict(grant), running=[p.title for p in live if _approved_by(p, grant.id)])
        for grant in (found.value for found in standing_approvals(ctx))
    ]
    return StandingApprovalList(standing_approvals=in_force)


@skill("decide", "DELETE /v1/homes/{home}/standing-approvals/{id}")
def revoke_standing_approval(ctx: Context, which: GrantId) -> Revoked:
    """Revoke a standing approval, and cancel what it approved that has not finished."""

    def one_more() -> Revoked | str:
        """The approval goes last, so a revocation that is cut short can be repeated."""
        agenda, version = read_agenda(ctx)
        grant = ctx.records.find(StandingApproval, PREFIX + which.id)
        if grant is None:
            raise NotFound("No standing approval has that id. It may be revoked already.")
        for found in approval.live_proposals(ctx, agenda):
            if _approved_by(found.value, which.id):
                ctx.commit(*approval.cancelling(ctx, found, agenda), Put(KEY, agenda, version))
                return found.value.id
        logged = audit.entry(ctx, "standing_approval_revoked", grant.value.text)
        ctx.commit(Delete(grant.key, grant.version), logged, Put(KEY, agenda, version))
        return Revoked(**dict(grant.value), cancelled=cancelled)

    cancelled: list[str] = []
    while isinstance(outcome := until_committed(one_more), str):
        cancelled.append(outcome)
    execution.run_due(ctx, wait=True)
    return outcome


def _approved_by(proposal: Proposal, grant_id: str) -> bool:
    return bool(proposal.decision and grant_id in proposal.decision.standing_approvals)


def _bounds(
    ctx: Context, grant: Grant, device: Device, allowed: list[Capability]
) -> Capability | None:
    """The one action that the bounds are for, with its range narrowed to them."""
    if grant.minimum is None and grant.maximum is None:
        return None
    ranged = [c for c in allowed or device.capabilities if c.setting and c.minimum is not None]
    if not ranged or sum(c.minimum is not None or bool(c.presets) for c in allowed) > 1:
        raise Invalid("Bounds are for one action that takes a number. Choose just that one.")
    limits = {
        name: commands.checked_value(
            device, ranged[0], value, grant.unit, ctx.home.temperature_unit
        )
        for name, value in (("minimum", grant.minimum), ("maximum", grant.maximum))
        if value is not None
    }
    narrowed = ranged[0].model_copy(update=limits)
    if (narrowed.minimum or 0) > (narrowed.maximum or 0):
        raise Invalid("The minimum is above the maximum. Swap them.")
    return narrowed
