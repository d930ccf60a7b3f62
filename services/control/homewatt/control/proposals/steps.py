"""How an approved proposal's actions move on. Nothing here touches a device or the store."""

from datetime import datetime, timedelta

from homewatt.control.proposals import timing
from homewatt.control.proposals.agenda import Agenda
from homewatt.control.proposals.events import StepsCameDue
from homewatt.control.proposals.model import Action, Proposal
from homewatt.shared.records import Later

LOOK_AGAIN = timedelta(minutes=5)  # at a rule's condition


def next_step(proposal: Proposal) -> tuple[datetime, bool, int] | None:
    """Its time, whether it is a return, and its action's index.

    At one instant starts come before returns, so that back-to-back windows join without a flicker.
    Returns unwind in reverse, so that a charger stops before its full rate comes back.
    """
    steps = []
    for index, action in enumerate(proposal.actions):
        if action.stage == "waiting" and action.at:
            steps.append((action.retry_at or action.at, False, index))
        elif action.stage == "holding":
            end = min(filter(None, (action.until, proposal.stopped_at)))
            steps.append((action.retry_at or end, True, index))
    return min(steps, key=lambda s: (s[0], s[1], -s[2] if s[1] else s[2]), default=None)


def reschedule(agenda: Agenda, proposal: Proposal) -> list[Later]:
    """Note the proposal's next step on the agenda, and give the timer for it."""
    step = next_step(proposal)
    if step is None:
        agenda.due.pop(proposal.id, None)
        return []
    agenda.due[proposal.id] = step[:2]
    return [Later(step[0], StepsCameDue())]


def begin(proposal: Proposal, now: datetime) -> None:
    for action in proposal.actions:
        if action.recurrence:
            _catch_up(action, now)
        elif action.at is None:
            action.at = now


def stop(proposal: Proposal, now: datetime) -> None:
    """Drop what has not begun. What is being held now has its return to normal due."""
    proposal.stopped_at = now
    for action in proposal.actions:
        if action.stage == "waiting":
            action.stage = "over"


def hold(action: Action, name: str, now: datetime) -> None:
    action.stage, action.hold, action.retry_at = "holding", name, None
    if action.minutes:
        action.until = now + timedelta(minutes=action.minutes)


def move_on(proposal: Proposal, action: Action, now: datetime) -> None:
    """This run is over: wait for the next, if there is one."""
    action.stage, action.retry_at, action.hold = "over", None, ""
    if proposal.stopped_at:
        return
    if action.when:
        action.stage, action.at, action.until = "waiting", now + LOOK_AGAIN, None
    elif action.recurrence and action.at and (run := timing.next_run(action.recurrence, action.at)):
        action.stage, (action.at, action.until) = "waiting", run
        _catch_up(action, now)


def _catch_up(action: Action, now: datetime) -> None:
    while action.recurrence and action.at and is_too_late(action, now):
        run = timing.next_run(action.recurrence, action.at)
        if run is None:
            action.stage = "over"
            return
        action.at, action.until = run


def is_too_late(action: Action, now: datetime) -> bool:
    expiry = timing.expiry(action)
    return action.when is None and expiry is not None and now >= expiry
