"""Approval in advance: for one device, within bounds, until a date."""

from datetime import date, datetime, timedelta

from pydantic import AwareDatetime, Field

from homewatt.control.proposals.model import Action, Proposal
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.home import Home
from homewatt.shared.records import Found
from homewatt.shared.stored import Stored

PREFIX = "standing/"


class StandingApproval(Stored):
    id: str
    device: str
    actions: list[str]
    minimum: float | None = Field(None, description="In `unit`. It bounds each action's number.")
    maximum: float | None = None
    unit: str = ""
    until: date = Field(description="The last day on which it lets anything start.")
    text: str
    granted_by: str
    granted_at: AwareDatetime

    def covers(self, action: Action, home: Home, now: datetime) -> bool:
        if action.when or action.device != self.device:
            return False
        if not {action.action, action.then or action.action} <= set(self.actions):
            return False
        if isinstance(action.value, float) and not (
            (self.minimum is None or action.value >= self.minimum)
            and (self.maximum is None or action.value <= self.maximum)
        ):
            return False
        if action.recurrence:
            return (action.recurrence.last_day or date.max) <= self.until
        end = action.until or (action.at or now) + timedelta(minutes=action.minutes or 0)
        return home.local(end).date() <= self.until


def standing_approvals(ctx: Context) -> list[Found[StandingApproval]]:
    """Those in force."""
    every = ctx.records.all(StandingApproval, PREFIX)
    return [found for found in every if found.value.until >= ctx.today]


def covering(
    ctx: Context, proposal: Proposal, replaced: list[Proposal]
) -> list[Found[StandingApproval]]:
    """The approvals that between them cover every action, or none if any action is left out.

    Replacing a proposal stops it, so what it has left to do must be within their bounds too.
    """
    in_force = standing_approvals(ctx)
    stopped = [action for old in replaced for action in old.actions if action.stage != "over"]
    if proposal.kind == "rule" or not all(_grant_for(ctx, a, in_force) for a in stopped):
        return []
    grants = [_grant_for(ctx, action, in_force) for action in proposal.actions]
    return list({grant.key: grant for grant in grants if grant}.values()) if all(grants) else []


def why_not_covered(ctx: Context, proposal: Proposal) -> list[str]:
    """A note for someone who has approved one of its devices in advance, and expects no click."""
    in_force = standing_approvals(ctx)
    devices = {action.device for action in proposal.actions}
    if proposal.kind == "rule" or not any(grant.value.device in devices for grant in in_force):
        return []
    if proposal.misses:
        return ["No standing approval covers a change that makes the running plan miss a need."]
    beyond = [action.text for action in proposal.actions if not _grant_for(ctx, action, in_force)]
    if not beyond:
        return ["No standing approval covers ending the proposal that this one replaces."]
    more = f" Nor {wording.count(len(beyond) - 1, 'other action')}." if beyond[1:] else ""
    return [f"No standing approval covers this. {beyond[0]}.{more}"]


def _grant_for(
    ctx: Context, action: Action, in_force: list[Found[StandingApproval]]
) -> Found[StandingApproval] | None:
    return next((each for each in in_force if each.value.covers(action, ctx.home, ctx.now)), None)
