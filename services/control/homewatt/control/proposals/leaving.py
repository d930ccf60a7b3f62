"""The ways out that could leave a real device changed: deletion, a restore, and a full disk."""

import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial

from homewatt.control.devices import model as devices
from homewatt.control.devices import watchdog
from homewatt.control.devices.descriptions import settings_in_words
from homewatt.control.devices.inventory import read_device, stored_devices, write_device
from homewatt.control.devices.model import DeviceFailure, State
from homewatt.control.devices.thermostats import essential
from homewatt.control.proposals import approval, audit, execution, mandate, steps
from homewatt.control.proposals.agenda import KEY, Agenda, Holds, Watch, read_agenda
from homewatt.control.proposals.claiming import released
from homewatt.control.proposals.events import LookCameDue, StepsCameDue
from homewatt.control.proposals.model import PREFIX, Outcome
from homewatt.control.proposals.progress import Progress
from homewatt.control.proposals.reconciling import Review
from homewatt.shared.context import Context
from homewatt.shared.domain import home_assistant, wording
from homewatt.shared.errors import Conflict, Unavailable
from homewatt.shared.ports.store import MAX_WRITES, Write, delete_rows, scan
from homewatt.shared.records import Later, until_committed

OVERDUE = timedelta(seconds=30)
_OF_DEVICES = (KEY, PREFIX, audit.PREFIX, devices.PREFIX, home_assistant.KEY, mandate.PREFIX)

log = logging.getLogger(__name__)


def real_devices(ctx: Context) -> dict[str, str]:
    """Their names, by id."""
    return {device.id: device.name for device in stored_devices(ctx) if device.is_remote}


def release(ctx: Context) -> None:
    """Cancel whatever uses a real device, and send the returns."""
    if real := real_devices(ctx):
        if mandate.find_mandate(ctx):
            until_committed(partial(_pause_autopilot, ctx))
            watchdog.call_off(ctx)
        for found in approval.live_proposals(ctx):
            if any(action.device in real for action in found.value.actions):
                with suppress(Conflict):  # it has just finished
                    approval.cancel(ctx, found.value.id)
        until_committed(partial(_end_hand_overs, ctx))
        execution.run_due(ctx, wait=True)


def _pause_autopilot(ctx: Context) -> None:
    if changes := mandate.pausing(ctx):
        ctx.commit(*changes)


def _end_hand_overs(ctx: Context) -> None:
    """A plan that has been replaced may hold its devices until its successor starts."""
    progress = Progress(ctx)
    for proposal_id in progress.agenda.due:
        stopped_at = approval.find_proposal(ctx, proposal_id).value.stopped_at
        if stopped_at and stopped_at > ctx.now:
            progress.proposal(proposal_id).stopped_at = ctx.now
    progress.commit()


def left_changed(ctx: Context, agenda: Agenda | None = None) -> dict[str, str]:
    """By id, a sentence for each real device that is not seen to be at its normal setting."""
    agenda, sentences = agenda or read_agenda(ctx)[0], {}
    for device_id, name in real_devices(ctx).items():
        normal: State = {}
        for command in agenda.watches.get(device_id, Watch()).commands:
            if command.status != "confirmed" and (command.is_return or command.is_owed):
                normal |= command.wanted
        normal |= agenda.holds.get(device_id, Holds()).normal
        if (claim := agenda.claim) and _device_of(ctx, claim.proposal_id, claim.index) == device_id:
            normal |= claim.holds_after.normal
        if normal:
            setting = settings_in_words(essential(normal), ctx.home.temperature_unit)
            sentences[device_id] = f"{name} is not seen to be back to normal ({setting})."
    return sentences


def _device_of(ctx: Context, proposal_id: str, index: int) -> str:
    return approval.find_proposal(ctx, proposal_id).value.actions[index].device


def rescue(ctx: Context) -> None:
    """Do what is overdue. If nothing can be stored, send the returns all the same."""
    agenda, late = read_agenda(ctx)[0], ctx.now - OVERDUE
    times = [*(at for at, _ in agenda.due.values()), *agenda.looks.values()]
    if ctx.home.clock or not any(at <= late for at in times):
        return
    try:
        execution.run_due(ctx)
    except Unavailable as refusal:
        if refusal.code != "STORAGE_FAILED":
            raise
        _return_unrecorded(ctx)


def _seen_back(_runtime: object) -> set[str]:
    """Returns that could not be recorded, so that a person's later change is not undone."""
    return set()


def _return_unrecorded(ctx: Context) -> None:
    """On a copy of the agenda. Once there is room, the usual steps send and log them again."""
    progress, seen = Progress(ctx), ctx.resource(_seen_back)
    actions = [
        (action, min(filter(None, (action.until, proposal.stopped_at))))
        for proposal in map(progress.proposal, progress.agenda.due)
        for action in reversed(proposal.actions)
        if action.stage == "holding"
    ]
    for device_id in real_devices(ctx):
        ended = [a for a, end in actions if a.device == device_id and end <= ctx.now]
        is_watched = device_id in progress.agenda.looks
        device = read_device(ctx, device_id) if ended or is_watched else None
        if device is None or not device.online:
            continue
        review = Review(progress, device)
        review.run()
        owed = (c for c in review.watch.commands if c.is_return and c.status != "confirmed")
        settings = {key: value for command in owed for key, value in command.wanted.items()}
        for action in ended:
            settings |= released(review.holds, action, device)
        settings = {k: v for k, v in essential(settings).items() if device.state.get(k) is not None}
        name = f"{ctx.home.id}/{device_id}/{[action.hold for action in ended]}"
        if name in seen or not settings:
            continue
        try:
            write_device(ctx, device, settings)
        except DeviceFailure as failure:
            log.error("The disk is full, and %s is not back to normal: %s", device.name, failure)
        if (after := read_device(ctx, device_id)) and after.shows(settings):
            seen.add(name)
            log.warning("%s is back to normal, but the disk is too full to log it", device.name)


def carry_over(present: Context, restored: Context) -> None:
    """A restore does not take real devices back in time, so it keeps what is known of them."""
    store, partition = restored.records.store, restored.records.partition
    rows = [row for key in _OF_DEVICES for row in scan(present.records.store, partition, key)]
    stale = [row.key for key in _OF_DEVICES for row in scan(store, partition, key)]
    delete_rows(store, partition, stale)
    writes = [Write("put", partition, row.key, row.body) for row in rows]
    for first in range(0, len(writes), MAX_WRITES):
        store.commit(writes[first : first + MAX_WRITES])
    agenda = read_agenda(restored)[0]
    for at in {restored.now, *(at for at, _ in agenda.due.values()), *agenda.looks.values()}:
        restored.commit(Later(at, StepsCameDue()))
    if mandate.find_mandate(restored):
        restored.commit(Later(restored.now, LookCameDue()))


def distrust(ctx: Context) -> str:
    """For a restored home of which nothing newer is known: repeat nothing, and say so."""
    real = real_devices(ctx)
    for proposal_id in read_agenda(ctx)[0].due:
        until_committed(partial(_skip_past_starts, ctx, proposal_id, real))
    _pause_autopilot(ctx)  # it may have been paused or ended since
    progress = Progress(ctx)
    detail = (
        f"Homewatt cannot know what it did to the devices of {ctx.home.name} after this backup was "
        f"made. Check {wording.listing(list(real.values())[:10])}"
        f"{', and the others' if len(real) > 10 else ''}."
    )
    progress.log("backup_restored", detail, None)
    progress.commit()
    return detail


def _skip_past_starts(ctx: Context, proposal_id: str, real: dict[str, str]) -> None:
    progress = Progress(ctx)
    proposal = progress.proposal(proposal_id)
    for action in proposal.actions:
        is_past = action.stage == "waiting" and action.at and action.at <= ctx.now
        if is_past and action.device in real and not action.when:
            detail = f"Not run again after a restore, since it may have run. {action.text}."
            action.outcome = Outcome(at=ctx.now, result="missed", detail=detail)
            steps.move_on(proposal, action, ctx.now)
    progress.commit()
