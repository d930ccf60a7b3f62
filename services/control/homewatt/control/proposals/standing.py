"""Approval in advance: for one device, within bounds, until a date."""

from datetime import date, datetime, timedelta

from pydantic import AwareDatetime, Field

from homewatt.control.proposals.model import Action, Proposal
from homewatt.shared.context import Context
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

    Replacing a proposal stops its devices, so each of those must have an approval too.
    """
    in_force, used = standing_approvals(ctx), {}
    stopped = {a.device for old in replaced for a in old.actions if a.stage != "over"}
    if proposal.kind == "rule" or not stopped <= {grant.value.device for grant in in_force}:
        return []
    for action in proposal.actions:
        grant = next((g for g in in_force if g.value.covers(action, ctx.home, ctx.now)), None)
        if grant is None:
            return []
        used[grant.key] = grant
    return list(used.values())
