"""Decisions. Each is committed together with its audit event, on the versions that it read."""

from datetime import datetime, timedelta

from homewatt.control.devices.inventory import stored_devices
from homewatt.control.devices.model import NEVER_STARTED
from homewatt.control.proposals import audit, basis, steps, timing
from homewatt.control.proposals.agenda import KEY, Agenda, read_agenda
from homewatt.control.proposals.mandate import pausing
from homewatt.control.proposals.model import PREFIX, Decision, Proposal, Status
from homewatt.control.proposals.plan_requests import read_settings
from homewatt.control.proposals.views import is_live, settings_by_device, status_at
from homewatt.shared.context import Context
from homewatt.shared.contracts.control import ProposalApproved
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, NotFound
from homewatt.shared.records import Change, Found, Put, until_committed

MOST_LIVE = 200


class Outdated(Conflict):
    """The same request, made again, may well be approved."""


def find_proposal(ctx: Context, proposal_id: str) -> Found[Proposal]:
    if found := ctx.records.find(Proposal, PREFIX + proposal_id):
        return found
    raise NotFound("This home has no proposal with that id. Check the list of proposals.")


def what_changed(ctx: Context, proposal: Proposal, agenda: Agenda) -> dict[str, str]:
    changed = basis.changes(ctx, proposal.basis)
    if proposal.basis.active_plan != agenda.plan_fingerprint:
        changed["active_plan"] = "another plan has been approved or cancelled"
    elif proposal.targets and _is_overridden(ctx, proposal):
        changed["devices"] = "there has been another change to one of its devices"
    return changed


def _is_overridden(ctx: Context, plan: Proposal) -> bool:
    """By a command or a correction made after the plan. Ids sort by when they were made."""
    needed = {target.device for target in plan.targets}
    since = ctx.records.page(
        audit.AuditEvent, audit.PREFIX, limit=1000, after=audit.PREFIX + plan.id
    )
    changes = (f.value for f in since if f.value.type in ("proposal_approved", "devices_changed"))
    return any(each.proposal_id != plan.id and needed & each.after.keys() for each in changes)


def approve(ctx: Context, proposal_id: str) -> bool:
    """Returns whether it had been approved before."""

    def attempt() -> bool:
        # The agenda first: a rival approval of this same proposal must not look like a new plan.
        agenda, version = read_agenda(ctx)
        found = find_proposal(ctx, proposal_id)
        proposal = found.value
        if proposal.status == "applied":
            return True
        if proposal.status == "stale" and proposal.decision:
            raise Outdated(proposal.decision.reason, code="STALE_PROPOSAL")
        if proposal.kind == "plan" and status_at(proposal, ctx.now) == "expired":
            when = timing.said(proposal.expires_at, ctx.home.zone)
            raise Outdated(f"This plan expired on {when}, when it could no longer run in full.")
        _require_pending(ctx, proposal, "approved")
        if changed := what_changed(ctx, proposal, agenda):
            why = _close_as_stale(ctx, found, changed)
            raise Outdated(why, code="STALE_PROPOSAL", changed=list(changed))
        _require_possible(ctx, proposal)
        changes = applying(ctx, proposal, agenda, [])
        ctx.commit(Put(found.key, proposal, found.version), Put(KEY, agenda, version), *changes)
        return False

    return until_committed(attempt)


def require_outdated(ctx: Context, proposal_id: str) -> Proposal:
    """The proposal, if it is stale or expired. One that is found to be stale is closed as such."""

    def attempt() -> Proposal:
        agenda, found = read_agenda(ctx)[0], find_proposal(ctx, proposal_id)
        status = status_at(found.value, ctx.now)
        if status == "pending" and (changed := what_changed(ctx, found.value, agenda)):
            _close_as_stale(ctx, found, changed)
        elif status not in ("stale", "expired"):
            raise Conflict(
                f"This proposal is {status}, and not out of date. Decide on it as it is."
                if status == "pending"
                else f"This proposal is {status}. Ask for a new one."
            )
        return found.value

    return until_committed(attempt)


def _close_as_stale(ctx: Context, found: Found[Proposal], changed: dict[str, str]) -> str:
    why = f"Since this was proposed, {wording.listing(list(changed.values()))}."
    ctx.commit(*_closing(ctx, found, "stale", "proposal_stale", why))
    return why


def link_successor(ctx: Context, proposal_id: str, successor_id: str) -> None:
    def attempt() -> None:
        found = find_proposal(ctx, proposal_id)
        if found.value.replaced_by != successor_id:
            found.value.replaced_by = successor_id
            ctx.commit(Put(found.key, found.value, found.version))

    until_committed(attempt)


def applying(
    ctx: Context, proposal: Proposal, agenda: Agenda, standing_approvals: list[str]
) -> list[Change]:
    """Mark the proposal and the agenda, and give the rest of the commit."""
    if len(agenda.due) >= MOST_LIVE:
        raise Conflict(f"{MOST_LIVE} approved proposals are still running. Cancel some first.")
    detail = proposal.title + (" (standing approval)" if standing_approvals else "")
    approved = audit.entry(
        ctx, "proposal_approved", detail, proposal.id, *settings_by_device(proposal)
    )
    proposal.status = "applied"
    proposal.decision = _decision(ctx, approved)
    proposal.decision.standing_approvals = standing_approvals
    steps.begin(proposal, ctx.now)
    changes: list[Change] = [approved, ProposalApproved(proposal_id=proposal.id)]
    for old in to_be_replaced(ctx, proposal, agenda):
        old.value.replaced_by = proposal.id
        steps.stop(old.value, _handover(ctx, proposal))
        changes += steps.reschedule(agenda, old.value)
        changes.append(Put(old.key, old.value, old.version))
        detail = f"{old.value.title}. In its place: {proposal.title}"
        changes.append(audit.entry(ctx, "proposal_replaced", detail, old.value.id))
    if proposal.is_plan:
        agenda.plan_change = proposal.decision.event_id
    if proposal.kind == "plan":
        agenda.plan_id = proposal.id
    return [*changes, *steps.reschedule(agenda, proposal)]


def _handover(ctx: Context, proposal: Proposal) -> datetime:
    """A plan starts on a quarter hour, and what the old one is holding lasts until then."""
    if proposal.kind != "plan" or "start" not in proposal.details:
        return ctx.now
    start = datetime.fromisoformat(proposal.details["start"])
    return ctx.now + max(timedelta(0), start - ctx.now) % timedelta(minutes=15)


def to_be_replaced(ctx: Context, proposal: Proposal, agenda: Agenda) -> list[Found[Proposal]]:
    earlier_plan = [agenda.plan_id] if proposal.kind == "plan" and agenda.plan_id else []
    every = (find_proposal(ctx, old_id) for old_id in [*proposal.replaces, *earlier_plan])
    return [found for found in every if is_live(found.value)]


def reject(ctx: Context, proposal_id: str, reason: str) -> bool:
    """Returns whether it had been rejected before."""

    def attempt() -> bool:
        found = find_proposal(ctx, proposal_id)
        if found.value.status == "rejected":
            return True
        _require_pending(ctx, found.value, "rejected")
        ctx.commit(*_closing(ctx, found, "rejected", "proposal_rejected", reason))
        return False

    return until_committed(attempt)


def withdraw(ctx: Context, proposal_id: str, successor_id: str) -> Proposal:
    """Close a pending proposal that its author has corrected. One that was decided is untouched."""

    def attempt() -> Proposal:
        found = find_proposal(ctx, proposal_id)
        if status_at(found.value, ctx.now) == "pending":
            found.value.replaced_by = successor_id
            steps.stop(found.value, ctx.now)
            why = "A corrected proposal took its place."
            ctx.commit(*_closing(ctx, found, "cancelled", "proposal_replaced", why))
        return found.value

    return until_committed(attempt)


def cancel(ctx: Context, proposal_id: str) -> bool:
    """Returns whether it had been cancelled before."""

    def attempt() -> bool:
        agenda, version = read_agenda(ctx)
        found = find_proposal(ctx, proposal_id)
        if found.value.status == "cancelled":
            return True
        if not is_live(found.value):
            pending = status_at(found.value, ctx.now) == "pending"
            raise Conflict(
                "This proposal has not been approved. Reject it instead."
                if pending
                else "Nothing of this proposal is left to cancel. Propose a new change instead."
            )
        changes = cancelling(ctx, found, agenda)
        ctx.commit(*changes, Put(KEY, agenda, version))
        return False

    return until_committed(attempt)


def cancelling(ctx: Context, found: Found[Proposal], agenda: Agenda) -> list[Change]:
    proposal = found.value
    cancelled = audit.entry(ctx, "proposal_cancelled", proposal.title, proposal.id)
    proposal.status = "cancelled"
    steps.stop(proposal, ctx.now)
    if proposal.is_plan:
        agenda.plan_change = audit.id_of(cancelled)
    if agenda.plan_id == proposal.id:
        agenda.plan_id = None
    changes: list[Change] = [Put(found.key, proposal, found.version), cancelled]
    if proposal.kind == "autopilot":  # or it would start again at its next look
        changes += pausing(ctx)
    for old in [find_proposal(ctx, proposal_id) for proposal_id in agenda.due]:
        if old.value.replaced_by == proposal.id and (old.value.stopped_at or ctx.now) > ctx.now:
            steps.stop(old.value, ctx.now)  # it was yet to hand over
            changes += [Put(old.key, old.value, old.version), *steps.reschedule(agenda, old.value)]
    return [*changes, *steps.reschedule(agenda, proposal)]


def expire(ctx: Context, proposal_id: str) -> None:
    def attempt() -> None:
        found = find_proposal(ctx, proposal_id)
        if found.value.status == "pending" and ctx.now >= found.value.expires_at:
            why = "Nobody decided in time."
            ctx.commit(*_closing(ctx, found, "expired", "proposal_expired", why))

    until_committed(attempt)


def flag_if_prices_changed(ctx: Context, proposal_id: str) -> None:
    """It keeps running: only a person may stop what a person approved."""

    def attempt() -> None:
        found = find_proposal(ctx, proposal_id)
        proposal = found.value
        follows_prices = proposal.kind not in ("vacation", "demand_response")
        if (
            follows_prices
            and is_live(proposal)
            and (change := basis.price_change(ctx, proposal.basis))
        ):
            flag = f"Since this was approved, {change}. Cancel it or propose it afresh."
            if flag not in proposal.flags:
                ctx.commit(*flagging(ctx, found, flag, "Since this was approved"))

    until_committed(attempt)


def flagging(ctx: Context, found: Found[Proposal], flag: str, opening: str) -> list[Change]:
    """The flag takes the place of any earlier one with the same opening."""
    proposal = found.value
    proposal.flags = [*(old for old in proposal.flags if not old.startswith(opening)), flag]
    flagged = audit.entry(ctx, "proposal_flagged", flag, proposal.id)
    notice = audit.notice(flagged, "plan_flagged", f"{proposal.title}. {flag}")
    return [Put(found.key, proposal, found.version), flagged, notice]


def live_proposals(ctx: Context, agenda: Agenda | None = None) -> list[Found[Proposal]]:
    """Approved and unfinished, oldest first."""
    due = (agenda or read_agenda(ctx)[0]).due
    every = (find_proposal(ctx, proposal_id) for proposal_id in sorted(due))
    return [found for found in every if is_live(found.value)]


def active_plan(ctx: Context) -> Proposal | None:
    """The energy plan that is running."""
    plan_id = read_agenda(ctx)[0].plan_id
    plan = find_proposal(ctx, plan_id).value if plan_id else None
    return plan if plan and is_live(plan) else None


def _require_pending(ctx: Context, proposal: Proposal, verb: str) -> None:
    status = status_at(proposal, ctx.now)
    if status != "pending":
        next_step = "Cancel it instead." if status == "applied" else "Ask for it again."
        raise Conflict(f"This proposal is {status}, so it cannot be {verb}. {next_step}")


def _require_possible(ctx: Context, proposal: Proposal) -> None:
    """Limits can be lowered, and devices removed or replaced, while a proposal waits."""
    limit_kw = read_settings(ctx)[0].import_limit_kw if proposal.kind == "plan" else None
    if limit_kw is not None and proposal.details.get("peak_kw", 0) > limit_kw + 0.01:
        raise Conflict(
            f"This plan goes over the home's import limit of {limit_kw:g} kW. Reject it and ask "
            "for another.",
            code="INVALID_PLAN",
        )
    devices = {device.id: device for device in stored_devices(ctx)}
    for action in proposal.actions:
        device = devices.get(action.device)
        if (
            device is None
            or not device.can_take(action.action, action.value)
            or (action.until and device.kind in NEVER_STARTED)
        ):
            raise Conflict(
                f"{action.device_name} has been removed or can no longer do this. Reject this "
                "proposal and ask again.",
                code="INVALID_PLAN",
            )


def _closing(
    ctx: Context, found: Found[Proposal], status: Status, kind: audit.EventType, reason: str
) -> list[Change]:
    proposal = found.value
    closed = audit.entry(ctx, kind, f"{proposal.title}. {reason}".strip(), proposal.id)
    proposal.status, proposal.decision = status, _decision(ctx, closed, reason)
    return [Put(found.key, proposal, found.version), closed]


def _decision(ctx: Context, entry: Put, reason: str = "") -> Decision:
    return Decision(at=ctx.now, actor=ctx.caller.actor, event_id=audit.id_of(entry), reason=reason)
