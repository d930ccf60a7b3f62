"""Carrying out approved steps, in order and once: claim, write, read back, record."""

import time
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Literal

from homewatt.control.devices.descriptions import settings_in_words
from homewatt.control.devices.inventory import read_device, write_device
from homewatt.control.devices.model import Device, DeviceFailure, State
from homewatt.control.proposals import audit, steps, timing
from homewatt.control.proposals.actions import is_met
from homewatt.control.proposals.agenda import KEY, Agenda, Claim, Holds, read_agenda
from homewatt.control.proposals.events import StepsCameDue
from homewatt.control.proposals.model import PREFIX, Action, Outcome, Proposal
from homewatt.shared.clock import id_prefix, new_id
from homewatt.shared.context import SYSTEM, Context
from homewatt.shared.records import Change, Found, Later, Put, until_committed

LEASE = timedelta(seconds=60)  # longer than a driver's timeouts put together
PATIENCE_S = 5


def run_due(ctx: Context, *, wait: bool = False) -> None:
    """Carry out all that is due. With `wait`, give another worker that is at it time to finish."""
    ctx, give_up_s = replace(ctx, caller=SYSTEM), time.monotonic() + PATIENCE_S * wait
    while (state := until_committed(partial(_advance, ctx))) != "idle":
        if isinstance(state, Claim):
            _carry_out(ctx, state)
            if not ctx.home.clock:  # what fell due meanwhile found this worker busy
                ctx = replace(ctx, now=max(ctx.now, ctx.runtime.now()))
        elif state == "busy":
            if time.monotonic() >= give_up_s:
                ctx.commit(Later(ctx.now + LEASE, StepsCameDue()))  # in case that worker has died
                return
            time.sleep(0.02)


def _advance(ctx: Context) -> Claim | Literal["idle", "busy", "settled"]:
    """Claim the next step, or settle it here if it needs nothing sent."""
    agenda, version = read_agenda(ctx)
    lease = {"id": new_id(), "expires_at": ctx.runtime.now() + LEASE}
    if agenda.claim:
        if ctx.runtime.now() < agenda.claim.expires_at:
            return "busy"
        agenda.claim = agenda.claim.model_copy(update=lease)
        ctx.commit(Put(KEY, agenda, version))
        return agenda.claim
    first = min(agenda.due, key=lambda proposal_id: agenda.due[proposal_id], default=None)
    if first is None or agenda.due[first][0] > ctx.now:
        return "idle"
    found = _proposal(ctx, first)
    proposal, step = found.value, steps.next_step(found.value)
    changes: list[Change] = []
    if step and step[0] <= ctx.now:
        _, is_return, index = step
        action = proposal.actions[index]
        if not is_return and steps.is_too_late(action, ctx.now):
            changes = _record(ctx, proposal, action, False, _missed(ctx, action))
            steps.move_on(proposal, action, ctx.now)
        elif not is_return and not _conditions_hold(ctx, action):
            steps.move_on(proposal, action, ctx.now)
        elif (device := read_device(ctx, action.device)) and not (
            problem := _obstacle(device, action, is_return)
        ):
            holds = agenda.holds.get(device.id, Holds()).model_copy(deep=True)
            settings = _settings(holds, _layer(proposal, index), action, device, is_return)
            agenda.claim = Claim(
                proposal_id=proposal.id,
                index=index,
                is_return=is_return,
                settings=settings,
                before={key: device.state.get(key) for key in settings},
                holds_after=holds,
                **lease,
            )
            ctx.commit(Put(KEY, agenda, version))
            return agenda.claim
        else:
            outcome = _failed(ctx, action, is_return, problem if device else "it is gone")
            changes = _record(ctx, proposal, action, is_return, outcome)
            if is_return and device:
                action.retry_at = ctx.now + steps.LOOK_AGAIN
            else:
                steps.move_on(proposal, action, ctx.now)
    _save(ctx, found, agenda, version, changes)
    return "settled"


def _obstacle(device: Device, action: Action, is_return: bool) -> str:
    if not (is_return or device.can_take(action.action, action.value)):
        return "it can no longer do this"
    return "" if device.online else "it is offline"


def _conditions_hold(ctx: Context, action: Action) -> bool:
    if action.when:
        was_true = action.was_true
        action.was_true = is_met(action.when, read_device(ctx, action.when.device))
        if was_true or not action.was_true:
            return False
    return all(is_met(each, read_device(ctx, each.device)) for each in action.only_if)


def _layer(proposal: Proposal, index: int) -> str:
    approval = proposal.decision.event_id if proposal.decision else ""
    start = id_prefix(proposal.actions[index].at or proposal.created_at)
    return f"{int(proposal.kind != 'plan')}/{approval}/{start}/{index:03}"


def _settings(holds: Holds, layer: str, action: Action, device: Device, is_return: bool) -> State:
    if is_return:
        ending = device.can(action.then or "")
        return holds.release(action.hold, ending.settings(None, device.state) if ending else {})
    capability = device.can(action.action)
    settings = capability.settings(action.value, device.state) if capability else action.after
    if action.until or action.minutes:
        return holds.add(layer, settings, device.state)
    return holds.make_normal(layer, settings)


def _carry_out(ctx: Context, claim: Claim) -> None:
    """The claim may be a dead worker's, so what the device already shows is not sent again."""
    proposal = _proposal(ctx, claim.proposal_id).value
    action = proposal.actions[claim.index]
    device, problem = read_device(ctx, action.device), "it is offline"
    too_late = not claim.is_return and bool(
        proposal.stopped_at or steps.is_too_late(action, ctx.now)
    )
    if device and device.online and not too_late and not _is_exactly(device, claim.settings):
        try:
            write_device(ctx, device, claim.settings)
            problem = ""
        except DeviceFailure as failure:
            problem = str(failure)
        device = read_device(ctx, action.device)
    after = {key: device.state.get(key) for key in claim.settings} if device else {}
    reading = settings_in_words(after, ctx.home.temperature_unit)
    if not claim.settings:
        detail = f"{action.device_name} stays as it is, under another approved setting."
        outcome = Outcome(at=ctx.now, result="done", detail=detail)
    elif device and device.shows(claim.settings):
        detail = f"{device.name} is {'back to normal:' if claim.is_return else 'now'} {reading}."
        if claim.is_return and (action.then or claim.before == after):
            detail = f"{device.name} is now {reading}."
        outcome = Outcome(at=ctx.now, result="done", detail=detail)
    elif too_late:
        outcome = _missed(ctx, action)
    else:
        unheeded = f"it is still {reading}" if device and device.online else "it went offline"
        outcome = _failed(ctx, action, claim.is_return, problem or unheeded)
    outcome.before, outcome.after = claim.before, after if device and device.online else {}
    until_committed(lambda: _finish(ctx, claim, outcome))


def _is_exactly(device: Device, settings: State) -> bool:
    return all(device.state.get(key) == value for key, value in settings.items())


def _finish(ctx: Context, claim: Claim, outcome: Outcome) -> None:
    agenda, version = read_agenda(ctx)
    if agenda.claim is None or agenda.claim.id != claim.id:
        return
    agenda.claim, found = None, _proposal(ctx, claim.proposal_id)
    proposal, action = found.value, found.value.actions[claim.index]
    changes = _record(ctx, proposal, action, claim.is_return, outcome)
    layer, is_done = _layer(proposal, claim.index), outcome.result == "done"
    # A start that seemed to fail may yet have reached the device, so it too gets its return.
    if claim.is_return and not claim.settings and _is_followed(proposal, action):
        changes, action.ending = [], None  # it was no return, and the next start is in the log
    is_held = not claim.is_return and layer in claim.holds_after.layers
    if is_done or is_held:
        agenda.holds[action.device] = claim.holds_after
        if not claim.holds_after.layers:
            del agenda.holds[action.device]
    if is_held:
        steps.hold(action, layer, ctx.now)
    elif claim.is_return and not is_done:
        action.retry_at = ctx.now + steps.LOOK_AGAIN
    else:
        steps.move_on(proposal, action, ctx.now)
    _save(ctx, found, agenda, version, changes)


def _is_followed(proposal: Proposal, ended: Action) -> bool:
    return not proposal.stopped_at and any(
        other.stage == "holding" and (other.device, other.at) == (ended.device, ended.until)
        for other in proposal.actions
    )


def _record(
    ctx: Context, proposal: Proposal, action: Action, is_return: bool, outcome: Outcome
) -> list[Change]:
    kinds: dict[str, audit.EventType] = (
        {"done": "returned_to_normal", "failed": "return_failed"}
        if is_return
        else {"done": "action_done", "failed": "action_failed", "missed": "action_missed"}
    )
    if is_return:
        action.ending = outcome
    else:
        action.outcome, action.ending = outcome, None
        action.was_true = action.when is not None
    if action.retry_at and outcome.result != "done":
        return []  # it was reported the first time
    before, after = {action.device: outcome.before}, {action.device: outcome.after}
    entry = audit.entry(ctx, kinds[outcome.result], outcome.detail, proposal.id, before, after)
    if outcome.result == "done":
        return [entry]
    missed = outcome.result == "missed"
    return [entry, audit.notice(entry, "action_missed" if missed else "action_failed")]


def _failed(ctx: Context, action: Action, is_return: bool, why: str) -> Outcome:
    detail = f"Failed, because {why}. {action.text}."
    if is_return:
        detail = f"{action.device_name} is not back to normal, because {why}."
        detail += "" if why == "it is gone" else " Homewatt keeps trying."
    return Outcome(at=ctx.now, result="failed", detail=detail)


def _missed(ctx: Context, action: Action) -> Outcome:
    due = timing.said(action.at or ctx.now, ctx.home.zone)
    detail = f"Missed on {due}, and not run late. {action.text}."
    return Outcome(at=ctx.now, result="missed", detail=detail)


def _proposal(ctx: Context, proposal_id: str) -> Found[Proposal]:
    found = ctx.records.find(Proposal, PREFIX + proposal_id)
    assert found, "an approved proposal is never deleted"
    return found


def _save(
    ctx: Context, found: Found[Proposal], agenda: Agenda, version: int, changes: list[Change]
) -> None:
    timers = steps.reschedule(agenda, found.value)
    ctx.commit(
        Put(found.key, found.value, found.version), Put(KEY, agenda, version), *changes, *timers
    )
