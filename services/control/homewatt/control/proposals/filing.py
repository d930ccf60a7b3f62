"""Filing a proposal. Every change to a device starts here, and filing alone changes nothing."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from homewatt.control.devices.inventory import read_devices
from homewatt.control.devices.model import Device
from homewatt.control.proposals import approval, audit, clashes, execution, standing, timing
from homewatt.control.proposals.actions import build_action, checked_condition, condition_in_words
from homewatt.control.proposals.agenda import KEY, Agenda, read_agenda
from homewatt.control.proposals.events import ProposalRanOut
from homewatt.control.proposals.model import (
    MOST_ACTIONS,
    Action,
    ActionRequest,
    Basis,
    Condition,
    Cost,
    Proposal,
    ProposalKind,
    Remake,
    Scope,
    Target,
)
from homewatt.control.proposals.standing import StandingApproval
from homewatt.control.proposals.views import ProposalView, view_of
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.home import Caller
from homewatt.shared.records import NEW, Change, Found, Later, Put, Unchanged, until_committed
from homewatt.shared.results import Chart, Fact
from homewatt.shared.skills import own_skills
from homewatt.shared.stored import Stored

LIFE = timedelta(hours=24)

_request_key: ContextVar[str] = ContextVar("request_key", default="")
_previewing: ContextVar[bool] = ContextVar("previewing", default=False)


@dataclass
class Draft:
    """A new `plan` replaces the approved one; the other kinds lie on top of what is running."""

    actions: list[ActionRequest]
    reason: str
    kind: ProposalKind = "command"
    title: str = ""
    cost: Cost | None = None
    basis: Basis = field(default_factory=Basis)
    remake: Remake | None = None
    when: Condition | None = None
    only_if: list[Condition] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    chart: Chart | None = None
    details: dict[str, Any] = field(default_factory=dict)
    expires_at: datetime | None = None
    targets: list[Target] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    misses: list[str] = field(default_factory=list)


class Filed(Stored):
    proposal_id: str


def file_proposal(ctx: Context, draft: Draft, devices: list[Device] | None = None) -> ProposalView:
    """Check the draft and keep it as pending, or apply it if standing approvals cover it all.

    `devices` are the home's, if they have just been read.
    """
    proposal = prepare(ctx, draft, read_devices(ctx) if devices is None else devices)
    return keep(ctx, proposal)


def keep(ctx: Context, proposal: Proposal) -> ProposalView:
    """File what `prepare` made."""
    if _previewing.get():
        return view_of(ctx, proposal)
    kept = until_committed(lambda: _keep(ctx, proposal.model_copy(deep=True)))
    if kept.status == "applied":
        execution.run_due(ctx, wait=True)
        kept = approval.find_proposal(ctx, kept.id).value
    return view_of(ctx, kept)


def needs_a_person(ctx: Context, proposal: Proposal) -> bool:
    """Whether it would be kept as pending."""
    return not _covering(ctx, proposal, read_agenda(ctx)[0])


def file_afresh(ctx: Context, outdated: Proposal) -> ProposalView:
    """The same request on today's facts, filed once however often it is asked for."""
    if outdated.remake is None:
        raise Conflict("This proposal cannot be made afresh. Ask for it again.")
    skill = own_skills(ctx)[outdated.remake.skill]
    with only_once(f"in place of {outdated.id}"):
        fresh: ProposalView = skill(ctx, skill.parse(outdated.remake.arguments))
    approval.link_successor(ctx, outdated.id, fresh.id)
    return fresh


@contextmanager
def only_once(request_key: str) -> Iterator[None]:
    """Within this block, whichever skill files for a key already seen gets the first proposal."""
    token = _request_key.set(request_key)
    try:
        yield
    finally:
        _request_key.reset(token)


@contextmanager
def previewing() -> Iterator[None]:
    """Within this block, proposals are worked out and shown, but none is filed."""
    token = _previewing.set(True)
    try:
        yield
    finally:
        _previewing.reset(token)


def prepare(ctx: Context, draft: Draft, devices: list[Device]) -> Proposal:
    """The proposal as it would be filed."""
    if len(draft.actions) > MOST_ACTIONS:
        raise Invalid(f"A proposal holds {MOST_ACTIONS} actions at most. Split it.")
    actions = [build_action(request, devices, ctx.home, ctx.now) for request in draft.actions]
    single, notes = len(actions) == 1 and actions[0], [*draft.notes]
    if draft.kind == "command":
        notes += clashes.later_starts(ctx, actions)
        for lift in [] if draft.when else clashes.full_rate_for(ctx, actions, devices):
            actions.insert(0, build_action(lift, devices, ctx.home, ctx.now))
            notes.append(
                f"{actions[0].device_name} goes back to its own rate, above the running plan's. "
                "That may take the home over its import limit or raise a demand charge."
            )
    _add_conditions(ctx, draft, actions, devices)
    actions.sort(key=lambda action: action.at or ctx.now)
    one_off = (timing.expiry(action) for action in actions if not action.recurrence)
    names = list(dict.fromkeys(action.device_name for action in actions))
    used = [device for device in devices if any(a.device == device.id for a in actions)]
    offline = (device.name for device in used if not device.online)
    notes += [f"{name} is offline. Its actions will fail unless it comes back." for name in offline]
    simulation_note = _simulation_note(used)
    title = f"{wording.count(len(actions), 'change')} to {wording.listing(names)}"
    return Proposal(
        id=new_id(),
        kind=draft.kind,
        title=draft.title or (single.text if single else title),
        reason=draft.reason,
        created_at=ctx.now,
        proposed_by=ctx.caller.actor,
        expires_at=draft.expires_at or min([ctx.now + LIFE, *filter(None, one_off)]),
        actions=actions,
        cost=draft.cost,
        basis=draft.basis.model_copy(update={"active_plan": read_agenda(ctx)[0].plan_fingerprint}),
        remake=draft.remake,
        facts=draft.facts,
        notes=[*notes, *filter(None, [simulation_note])],
        chart=draft.chart,
        details=draft.details,
        targets=draft.targets,
        scope=draft.scope,
        misses=draft.misses if draft.kind == "plan" else clashes.misses_of(ctx, actions, devices),
        simulation_note=simulation_note,
    )


def _simulation_note(used: list[Device]) -> str | None:
    if not (names := [device.name for device in used if device.driver == "simulated"]):
        return None
    if len(names) == len(used):
        which = "its devices are" if names[1:] else f"{names[0]} is"
        return f"Nothing real is switched: {which} only simulated."
    verb = "are" if names[1:] else "is"
    return f"{wording.listing(names)} {verb} only simulated. Its other devices are real."


def _add_conditions(
    ctx: Context, draft: Draft, actions: list[Action], devices: list[Device]
) -> None:
    when = checked_condition(draft.when, devices) if draft.when else None
    only_if = [checked_condition(condition, devices) for condition in draft.only_if]
    for action in actions:
        action.when, action.only_if = when, only_if
        if when:
            if action.at or action.until:
                raise Invalid("An action that waits for a condition takes no start or end.")
            action.text += f", whenever {condition_in_words(when, devices, ctx.home)}"
        if only_if:
            clauses = [condition_in_words(condition, devices, ctx.home) for condition in only_if]
            action.text += f", if {wording.listing(clauses)}"


def _keep(ctx: Context, proposal: Proposal) -> Proposal:
    changes: list[Change] = []
    if request_key := _request_key.get():
        key = f"filed/{hashlib.sha256(request_key.encode()).hexdigest()}"
        if filed := ctx.records.get(Filed, key):
            return approval.find_proposal(ctx, filed.proposal_id).value
        changes.append(Put(key, Filed(proposal_id=proposal.id), NEW))
    created = audit.entry(ctx, "proposal_created", proposal.title, proposal.id)
    agenda, version = read_agenda(ctx)
    if grants := _covering(ctx, proposal, agenda):
        grantor = replace(ctx, caller=Caller(role="human", actor=grants[0].value.granted_by))
        changes += [Unchanged(grant.key, grant.version) for grant in grants]
        changes += approval.applying(grantor, proposal, agenda, [g.value.id for g in grants])
        changes.append(Put(KEY, agenda, version))
    else:
        proposal.notes += standing.why_not_covered(ctx, proposal)
        changes.append(Later(proposal.expires_at, ProposalRanOut(proposal_id=proposal.id)))
        changes.append(audit.notice(created, "approval_pending", view_of(ctx, proposal).summary))
    ctx.commit(*changes, Put(proposal.key, proposal, NEW), created)
    return proposal


def _covering(ctx: Context, proposal: Proposal, agenda: Agenda) -> list[Found[StandingApproval]]:
    if proposal.misses or proposal.basis.active_plan != agenda.plan_fingerprint:
        return []
    replaced = [found.value for found in approval.to_be_replaced(ctx, proposal, agenda)]
    return standing.covering(ctx, proposal, replaced)
