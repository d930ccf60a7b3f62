"""Answers about a proposal. Words never decide: they point to the way that a person does."""

from homewatt.control.autopilot.recalling import last_outcome
from homewatt.control.chat import reporting
from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.control.proposals import approval, views
from homewatt.control.proposals.mandate import piloted_devices
from homewatt.control.proposals.model import PREFIX, Proposal
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import ProposalTalk
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import wording
from homewatt.shared.results import Fact

HOW_TO_DECIDE = f"**{views.APPROVAL_REQUIRED}.** Nothing changes until you approve it."
_MOST_SEARCHED = 50


def answer(ctx: Context, talk: ProposalTalk, devices: list[Device]) -> Answer:
    named = [device for name in talk.devices for device in naming.meant_by(name, devices)]
    proposal_id = talk.subject.proposal_id if talk.subject else None
    proposal = ctx.records.get(Proposal, PREFIX + proposal_id) if proposal_id else None
    is_pending = proposal and views.status_at(proposal, ctx.now) == "pending"
    if proposal and is_pending and talk.about in ("cancel", "end_trip"):
        text = "It was never approved, so nothing has changed. Reject it, or let it expire."
        return Answer(text=text)
    if talk.about == "hold_back":
        if withdrawing := _how_to_withdraw(ctx, {device.id for device in named}):
            return withdrawing
        text = "I take that as no order, so I have proposed nothing, and nothing changes."
        return Answer(text=f"{text} {reporting.presently(ctx, named)}".strip())
    if talk.about in ("cancel", "end_trip"):
        return _how_to_cancel(ctx, talk, {device.id for device in named})
    if proposal is None:
        if talk.about == "outcome" and (outcome_text := _autopilots_outcome(ctx, named)):
            return Answer(text=f"{outcome_text} Right now: {reporting.presently(ctx, named)}")
        if (proposal := _newest(ctx, named)) is None:
            if named:
                lead = "No recent proposal is about that."
                return Answer(text=f"{lead} Right now: {reporting.presently(ctx, named)}")
            return Answer(text="Nothing has been proposed in this home yet.")
    view = views.view_of(ctx, proposal)
    heading = "It has not been applied, and a message cannot approve or reject it. Waiting:"
    what, why, cost = reporting.described(view, heading if view.status == "pending" else "In full:")
    parts = []
    if talk.about == "why":
        parts = [why or "Only because you asked for it.", cost]
    elif talk.about != "outcome":
        parts = [cost or "I can't estimate what that change would cost or save."]
    if talk.about == "monthly_cost" and view.cost and view.cost.period == "a day":
        amount = round(abs(view.cost.before - view.cost.after) * 30, 2)
        word = "less" if view.cost.after < view.cost.before else "more"
        money = wording.money(amount, view.currency)
        parts.insert(0, f"About {money} {word} over 30 days like this one.")
        view.facts.insert(0, Fact(name=f"{word}_in_30_days", value=amount, unit=view.currency))
    if view.status == "pending":
        return with_proposal(view, [*(parts or [what]), HOW_TO_DECIDE])
    used = [d for d in devices if any(action.device == d.id for action in view.actions)]
    outcome = [reporting.safe(view.summary), f"Right now: {reporting.presently(ctx, used)}"]
    return with_proposal(view, [*parts, *outcome, what * (len(view.actions) > 1 and not parts)])


def _newest(ctx: Context, named: list[Device]) -> Proposal | None:
    """Of those that touch a named device, if any is named."""
    ids = {device.id for device in named}
    page = ctx.records.page(Proposal, PREFIX, limit=_MOST_SEARCHED if ids else 1, descending=True)
    for proposal in (found.value for found in page):
        if not ids or any(action.device in ids for action in proposal.actions):
            return proposal
    return None


def _autopilots_outcome(ctx: Context, named: list[Device]) -> str:
    """With a proposal of the person's own running, that is what is asked about."""
    piloted_ids = piloted_devices(ctx)
    piloted = [device for device in named if device.id in piloted_ids]
    newest = _newest(ctx, piloted) if piloted else None
    if newest and newest.kind != "autopilot" and views.is_live(newest):
        return ""
    return reporting.safe(" ".join(last_outcome(ctx, device) for device in piloted))


def with_proposal(view: views.ProposalView, parts: list[str]) -> Answer:
    return Answer(
        text="\n\n".join(filter(None, parts)),
        facts=view.facts,
        chart=view.chart,
        proposal=view.model_dump(mode="json"),
        suggestions=["Did it work?"] if view.status == "pending" else ["What is scheduled?"],
    )


def _how_to_withdraw(ctx: Context, named: set[str]) -> Answer | None:
    if (plan := approval.active_plan(ctx)) is None:
        return None
    view = views.view_of(ctx, plan)
    if not (needs := [each.text for each in view.targets if each.is_open and each.device in named]):
        return None
    text = (
        f"The running plan still has {reporting.safe(wording.listing(needs))}. Nothing is "
        "withdrawn yet: that is for you to do, with the Withdraw button. The rest then goes on."
    )
    return with_proposal(view, [text])


def _how_to_cancel(ctx: Context, talk: ProposalTalk, named: set[str]) -> Answer:
    def is_meant(proposal: Proposal) -> bool:
        if talk.about == "end_trip":
            return proposal.kind == "vacation"
        return not named or any(action.device in named for action in proposal.actions)

    if talk.about == "cancel" and (withdrawing := _how_to_withdraw(ctx, named)):
        return withdrawing
    live = [found.value for found in approval.live_proposals(ctx) if is_meant(found.value)]
    if not live:
        return Answer(
            text="Nothing like that is running or to come, so there is nothing to cancel. To "
            "change a device, tell me the setting that you want."
        )
    lead = (
        "Nothing is cancelled yet: like approving, that is for you to do, with the Cancel button. "
        "Whatever it is holding then goes back to normal. In force:"
    )
    listed = reporting.bullets(lead, [proposal.title for proposal in reversed(live)])
    return with_proposal(views.view_of(ctx, live[-1]), [listed])
