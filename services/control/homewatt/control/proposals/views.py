"""A proposal as every surface shows it."""

import hashlib
from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.devices.model import State
from homewatt.control.proposals import targets
from homewatt.control.proposals.model import (
    Action,
    Cost,
    Decision,
    Proposal,
    ProposalKind,
    Status,
    Target,
)
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.results import Fact, Result

APPROVAL_REQUIRED = "HUMAN APPROVAL REQUIRED"
MOST_LISTED = 6

Progress = Literal["scheduled", "running", "unconfirmed", "done", "failed", "replaced"]


class Fingerprints(BaseModel):
    """Null for what was not relied on."""

    tariff: str | None
    consumption: str | None
    active_plan: str | None


class TargetView(Target):
    is_open: bool = Field(description="The plan has more to do for it.")


class ProposalView(Result):
    id: str
    status: Status
    label: str = Field(description="The status as it is shown to a person.")
    progress: Progress | None = Field(description="Once applied: what the devices have done.")
    kind: ProposalKind
    title: str
    reason: str
    actions: list[Action]
    before: dict[str, State] = Field(description="By device, the settings that would change.")
    after: dict[str, State]
    cost: Cost | None
    currency: str
    fingerprints: Fingerprints
    flags: list[str] = Field(description="What has changed under it since it was approved.")
    details: dict[str, Any]
    created_at: AwareDatetime
    proposed_by: str
    expires_at: AwareDatetime
    decision: Decision | None
    can_cancel: bool
    targets: list[TargetView] = Field(description="The needs that a plan has taken on.")
    misses: list[str] = Field(description="What it would make the running plan miss.")
    simulation_note: str | None = Field(description="Says so if some device of it is not real.")
    replaced_by: str | None = Field(description="The proposal that took its place.")
    request_key: str = Field(description="The same for proposals of the same request.")


def status_at(proposal: Proposal, now: datetime) -> Status:
    """A proposal has expired whether or not a timer has yet said so."""
    ran_out = proposal.status == "pending" and now >= proposal.expires_at
    return "expired" if ran_out else proposal.status


def settings_by_device(proposal: Proposal) -> tuple[dict[str, State], dict[str, State]]:
    """Before, and after the first action that changes each setting."""
    before: dict[str, State] = {}
    after: dict[str, State] = {}
    for action in reversed(proposal.actions):
        before.setdefault(action.device, {}).update(action.before)
        after.setdefault(action.device, {}).update(action.after)
    return before, after


def is_live(proposal: Proposal) -> bool:
    unfinished = any(action.stage != "over" for action in proposal.actions)
    return proposal.status == "applied" and unfinished and not proposal.stopped_at


def view_of(ctx: Context, proposal: Proposal) -> ProposalView:
    status, progress = status_at(proposal, ctx.now), _progress(proposal)
    label = APPROVAL_REQUIRED if status == "pending" else status.capitalize()
    before, after = settings_by_device(proposal)
    currency = ctx.home.currency
    needs = [
        TargetView(**dict(target), is_open=targets.is_open(proposal, target, ctx.now))
        for target in proposal.targets
    ]
    request = proposal.remake.model_dump_json() if proposal.remake else proposal.id
    return ProposalView(
        **(
            dict(proposal)
            | {"status": status, "expires_at": ctx.home.local(proposal.expires_at)}
            | {"facts": proposal.facts or _facts(proposal, currency)}
            | {"targets": needs}
        ),
        request_key=hashlib.sha256(request.encode()).hexdigest()[:16],
        summary=_summary(proposal, status, currency),
        label=f"Approved, {progress}" if progress else label,
        progress=progress,
        before=before,
        after=after,
        currency=currency,
        fingerprints=Fingerprints(**dict(proposal.basis)),
        can_cancel=is_live(proposal),
    )


def cost_in_words(cost: Cost, currency: str) -> str:
    before, after = (wording.money(amount, currency) for amount in (cost.before, cost.after))
    if before == after:
        return f"Expected cost over {cost.period}: {after}, the same as {cost.baseline}."
    difference = wording.money(abs(_saving(cost, currency)), currency)
    return (
        f"Expected cost over {cost.period}: {after}, which is {difference} "
        f"{'less' if cost.after < cost.before else 'more'} than {cost.baseline} ({before})."
    )


def cost_facts(cost: Cost, currency: str) -> list[Fact]:
    saving = _saving(cost, currency)
    return [
        Fact(name="saving" if saving >= 0 else "extra_cost", value=abs(saving), unit=currency),
        Fact(name="expected_cost", value=cost.after, unit=currency, source=cost.period),
        Fact(name="baseline_cost", value=cost.before, unit=currency, source=cost.baseline),
    ]


def _saving(cost: Cost, currency: str) -> float:
    """From the rounded costs, so that the three figures shown agree."""
    digits = wording.minor_digits(currency)
    return round(round(cost.before, digits) - round(cost.after, digits), digits)


def _facts(proposal: Proposal, currency: str) -> list[Fact]:
    return cost_facts(proposal.cost, currency) if proposal.cost else []


def _progress(proposal: Proposal) -> Progress | None:
    if proposal.status != "applied":
        return None
    outcomes = [each for a in proposal.actions for each in (a.outcome, a.ending) if each]
    fell_short = any(flag.startswith(targets.FELL_SHORT) for flag in proposal.flags)
    if fell_short or any(outcome.result in ("failed", "missed") for outcome in outcomes):
        return "failed"
    latest = filter(None, (action.ending or action.outcome for action in proposal.actions))
    if any(outcome.result == "unconfirmed" for outcome in latest):
        return "unconfirmed"
    if proposal.replaced_by:
        return "replaced"
    stages = {action.stage for action in proposal.actions}
    return "running" if "holding" in stages else "scheduled" if "waiting" in stages else "done"


def _summary(proposal: Proposal, status: Status, currency: str) -> str:
    title = proposal.title.rstrip(".")
    if status == "pending":
        cost = cost_in_words(proposal.cost, currency) if proposal.cost else ""
        parts = [f"{APPROVAL_REQUIRED}. {title}.", *proposal.misses, proposal.reason, cost]
    elif status in ("applied", "cancelled"):
        latest = (
            a.ending or (a.outcome if status == "applied" else None) for a in proposal.actions
        )
        outcomes = sorted(filter(None, latest), key=lambda outcome: outcome.result == "done")
        waiting = sum(action.stage == "waiting" for action in proposal.actions)
        standing = proposal.decision and proposal.decision.standing_approvals
        approved = "Approved by a standing approval" if standing else "Approved"
        parts = [f"{approved if status == 'applied' else 'Cancelled'}: {title}."]
        parts += [outcome.detail for outcome in outcomes[:MOST_LISTED]]
        parts += [f"{wording.count(waiting, 'action')} still to come."] if waiting else []
        parts += proposal.flags
    else:
        why = proposal.decision.reason if proposal.decision else ""
        parts = [f"{status.capitalize()}: {title}.", why, "It changed no device."]
    return " ".join(filter(None, parts))
