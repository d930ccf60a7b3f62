"""Carrying out approved steps, in order: claim, send, read back, and watch until it is seen."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from homewatt.control.devices.inventory import (
    read_device,
    write_device,
)
from homewatt.control.devices.model import SETPOINT_MODE, Device, DeviceFailure
from homewatt.control.devices.thermostats import essential
from homewatt.control.proposals import audit, reconciling, steps
from homewatt.control.proposals.agenda import Claim, Command, Watch, read_agenda
from homewatt.control.proposals.claiming import LEASE, begin_run, claim_next, layer_of, missed
from homewatt.control.proposals.events import StepsCameDue
from homewatt.control.proposals.model import PREFIX, Action, Outcome, Proposal
from homewatt.control.proposals.progress import Progress
from homewatt.control.proposals.reconciling import Review, why_unreadable
from homewatt.shared.context import SYSTEM, Context
from homewatt.shared.records import Later, until_committed

PATIENCE_S = 5


def run_due(ctx: Context, *, wait: bool = False) -> None:
    """Carry out all that is due. With `wait`, give another worker that is at it time to finish."""
    ctx, give_up_s = replace(ctx, caller=SYSTEM), time.monotonic() + PATIENCE_S * wait
    # One worker for each home, so that a hub that hangs holds up no more than one.
    turn = ctx.resource(_turns)[ctx.home.id]
    if not turn.acquire(timeout=PATIENCE_S * wait):
        ctx.commit(Later(ctx.now + timedelta(seconds=1), StepsCameDue()))
        return
    try:
        while (state := until_committed(partial(claim_next, ctx))) != "idle":
            if isinstance(state, Claim):
                _carry_out(ctx, state)
            elif state == "busy":
                if time.monotonic() >= give_up_s:
                    ctx.commit(Later(ctx.now + LEASE, StepsCameDue()))  # in case it has died
                    return
                time.sleep(0.02)
            if not ctx.home.clock:  # what fell due meanwhile found this worker busy
                ctx = replace(ctx, now=max(ctx.now, ctx.runtime.now()))
    finally:
        turn.release()


def _turns(_runtime: object) -> dict[str, threading.Lock]:
    return defaultdict(threading.Lock)


@dataclass
class _Attempt:
    """What came of trying to send a claim's settings."""

    device: Device | None
    may_have_left: bool = False
    problem: str = ""
    is_too_late: bool = False


def _carry_out(ctx: Context, claim: Claim) -> None:
    proposal = ctx.records.get(Proposal, PREFIX + claim.proposal_id)
    if proposal is None:  # its home has just been deleted
        return
    action = proposal.actions[claim.index]
    attempt = _Attempt(device := read_device(ctx, action.device))
    if not (claim.is_return or claim.is_resend):
        attempt.is_too_late = bool(proposal.stopped_at or steps.is_too_late(action, ctx.now))
    if device and claim.settings and not attempt.is_too_late:
        watch = read_agenda(ctx)[0].watches.get(device.id, Watch())
        attempt.problem = why_unreadable(device, claim.settings)
        if (
            "setpoint_c" in claim.settings
            and device.state.get(SETPOINT_MODE) != claim.setpoint_mode
        ):
            attempt.problem = attempt.problem or "its mode has just changed"
        if not attempt.problem and _needs_sending(claim, device, watch):
            attempt.may_have_left = True
            soon = device.model_copy(update={"state": device.state | watch.on_the_way})
            try:
                write_device(ctx, soon, essential(claim.settings))
            except DeviceFailure as failure:
                attempt.problem = str(failure)
            attempt.device = read_device(ctx, action.device)
    until_committed(lambda: _finish(ctx, claim, attempt))


def _needs_sending(claim: Claim, device: Device, watch: Watch) -> bool:
    """A reading that lags is no reason to leave out a return, or to trust an earlier call."""
    is_unsure = any(
        (each.lands_by or each.doubt_until) and each.wanted.keys() & claim.settings.keys()
        for each in watch.commands
    )
    has_not_moved = claim.before == {key: device.state.get(key) for key in claim.settings}
    if device.is_remote and (claim.is_return or (is_unsure and has_not_moved)):
        return True
    return any(device.state.get(key) != value for key, value in claim.settings.items())


def _finish(ctx: Context, claim: Claim, attempt: _Attempt) -> None:
    progress = Progress(ctx)
    if progress.agenda.claim is None or progress.agenda.claim.id != claim.id:
        return
    progress.agenda.claim = None
    if attempt.device and claim.is_resend:
        review = Review(progress, attempt.device)
        for command in review.watch.commands:
            if command.wanted == claim.settings:
                review.sent(command, attempt.problem, may_have_left=attempt.may_have_left)
        review.run()
    elif attempt.device:  # if it is gone, the step is claimed again and says so
        _finish_step(progress, claim, attempt, attempt.device)
    progress.commit()


def _finish_step(progress: Progress, claim: Claim, attempt: _Attempt, device: Device) -> None:
    ctx, proposal = progress.ctx, progress.proposal(claim.proposal_id)
    action, layer = proposal.actions[claim.index], layer_of(proposal, claim.index)
    is_held = not claim.is_return and layer in claim.holds_after.layers
    is_shown = device.shows(essential(claim.settings))
    if not claim.is_return:
        begin_run(action)
    if is_held:  # a start that seemed to fail may yet have reached the device, so it is returned
        progress.agenda.holds[device.id] = claim.holds_after
    if attempt.is_too_late and not is_shown:
        progress.record(proposal.id, claim.index, False, missed(ctx, action))
        if is_held and device.is_remote and claim.was_taken_over and claim.settings:
            unseen = _command(ctx, claim)
            unseen.status, unseen.lands_by = "failed", ctx.now + reconciling.CONFIRM_WITHIN
            Review(progress, device).add(unseen)
    elif not (is_held or claim.is_return or is_shown) and attempt.problem:
        detail = f"Failed, because {attempt.problem}. {action.text}."
        failed = Outcome(at=ctx.now, result="failed", detail=detail, before=claim.before)
        progress.record(proposal.id, claim.index, False, failed)
    else:
        progress.agenda.holds[device.id] = claim.holds_after
        _watch(progress, claim, attempt, device)
    if is_held:
        steps.hold(action, layer, ctx.now)
    else:
        steps.move_on(proposal, action, ctx.now)


def _watch(progress: Progress, claim: Claim, attempt: _Attempt, device: Device) -> None:
    ctx, proposal = progress.ctx, progress.proposal(claim.proposal_id)
    if not claim.settings:
        if not (claim.is_return and _is_followed(proposal, proposal.actions[claim.index])):
            detail = f"{device.name} stays as it is, under another setting."
            outcome = Outcome(at=ctx.now, result="done", detail=detail)
            kind: audit.EventType = "hold_ended" if claim.is_return else "action_done"
            progress.record(proposal.id, claim.index, claim.is_return, outcome, kind)
        return
    command = _command(ctx, claim)
    review = Review(progress, device)
    layer = claim.holds_after.layers.get(layer_of(proposal, claim.index), {})
    review.add(command, disturbs=[key for key, value in layer.items() if value is None])
    review.sent(command, attempt.problem, may_have_left=attempt.may_have_left)
    review.run()
    if command.status == "sent":
        what = "Its return to normal" if claim.is_return else "It"
        detail = f"{device.name} should now be {review.in_words(command.wanted)}."
        review.report(
            command, "unconfirmed", f"{detail} {what} was sent, but is not yet confirmed."
        )


def _command(ctx: Context, claim: Claim) -> Command:
    return Command(
        proposal_id=claim.proposal_id,
        index=claim.index,
        is_return=claim.is_return,
        wanted=claim.settings,
        before=claim.before,
        since=ctx.now,
        look_at=ctx.now,
    )


def _is_followed(proposal: Proposal, ended: Action) -> bool:
    """If so it was no return, and the next start is in the log."""
    return not proposal.stopped_at and any(
        other.stage == "holding" and (other.device, other.at) == (ended.device, ended.until)
        for other in proposal.actions
    )
