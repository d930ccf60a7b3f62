"""A message that goes on from the last request: a reply, a correction, or talk of its proposal."""

import re
from dataclasses import replace
from typing import Literal

from homewatt.router.understanding import follow_ups, mood
from homewatt.router.understanding.commands import best_starts, status_questions, timings
from homewatt.router.understanding.commands.clauses import clauses_of
from homewatt.router.understanding.commands.corrections import corrected, is_cue
from homewatt.router.understanding.commands.requests import Acting, finished
from homewatt.router.understanding.commands.tagging import Clause
from homewatt.router.understanding.commands.vocabulary import pattern, respelled, setting_of
from homewatt.router.understanding.said import Doubt, Reading, Said, Thread
from homewatt.shared.contracts.commands import BestStart, Command, ProposalTalk, Status
from homewatt.shared.domain.language import Words

_STILL_OPEN = (
    "Part of the order is still unclear to me, so I have proposed nothing. Can you give the whole "
    "of it again?"
)
_HOW_CHANGED = (
    "I could not tell how that changes the order, so I have proposed nothing new, and anything "
    "that was waiting for approval still is. Which device, setting or time should it have?"
)


def patch(said: Said, thread: Thread) -> Reading | None:
    text, last = Words(said.message).text, thread.request
    if isinstance(last, BestStart):
        return best_starts.patch(said, thread, last)
    request = last.subject if isinstance(last, ProposalTalk) else last
    if not isinstance(request, Acting | Status):
        return status_questions.talk(said, "outcome", []) if follow_ups.decides(text) else None
    request = request.model_copy(deep=True)
    setting = setting_of(said.ctx, repeats=request.kind != "trip")
    clauses = clauses_of(said.message, setting, corrects=isinstance(request, Acting))
    roles = {clause.role for clause in clauses} - {"filler"}
    is_no = _is("no", text) or roles == {"retraction"}
    is_no |= roles == {"retraction", "background"} and not any(c.amounts for c in clauses)
    if thread.asks and is_no:
        return Reading(said.message, "greeting", "declined")
    is_answered = thread.awaits == "device" and _picks(request, text, clauses)
    if isinstance(request, Status):
        return _more_status(said, request, clauses, is_answered=is_answered)
    may_propose = thread.may_propose or bool(request.proposal_id)
    if is_answered or _settles(request, thread.awaits, text, said.ctx.home.temperature_unit):
        reading = finished(said, request, setting)
        return replace(reading, follows="question", may_propose=thread.may_propose)
    if not (may_propose or thread.asks or thread.proposed) and _is("yes", text):
        return finished(said, request, setting)  # "go ahead" after a what-if
    is_hurried = any(c.timing.now and (c.has("rather") or c.is_imperative) for c in clauses)
    about = "cancel" if is_no else "" if is_hurried else _about_proposal(said.message, text)
    if about and (request.proposal_id or not mood.is_question(text)):
        return status_questions.talk(said, about, [])
    if pattern("supposing").search(respelled(text, "as_correction")):
        return None
    before = request.model_copy(deep=True)
    new = corrected(said, request, clauses, setting)
    is_same = new and new.request == before and not new.doubt
    if new and thread.awaits in ("wording", "consent") and _evades(before, clauses):
        new = finished(said, before, setting, Doubt(_STILL_OPEN, awaits="wording"))
    elif is_same or (new is None and before.proposal_id and _goes_back_on_it(clauses)):
        # The request is kept as it was, for the next message to correct.
        new = finished(said, before, setting, Doubt(_HOW_CHANGED, awaits="value"))
    follows: Literal["question", "answer"] = "question" if thread.asks else "answer"
    return new and replace(new, may_propose=may_propose, follows=follows)


def _evades(request: Acting, clauses: list[Clause]) -> bool:
    """It corrects a part that was understood, and so leaves the part that was not."""
    is_timed = any(order.timing.has_hours for order in request.orders)
    is_new_time = not is_timed and any(clause.timing.is_said for clause in clauses)
    is_whole = any(clause.device and clause.says_what for clause in clauses)
    return any(clause.has("rather") for clause in clauses) and not (is_new_time or is_whole)


def _goes_back_on_it(clauses: list[Clause]) -> bool:
    """It has second thoughts or a figure, and is no request that could stand alone."""
    is_whole = any(
        clause.role == "question"
        or clause.has("away", "event", "plan")
        or (clause.role == "order" and clause.says_what and (clause.device or clause.has("air")))
        for clause in clauses
    )
    return not is_whole and any(
        is_cue(c) or (c.role == "background" and (c.amounts or c.timing.start)) for c in clauses
    )


def _is(answer: str, text: str) -> bool:
    """It says that and no more."""
    rest = pattern(answer, "replies").sub("", text)
    return rest != text and not re.search(r"\w", pattern("padding", "replies").sub("", rest))


def _about_proposal(message: str, text: str) -> str:
    if follow_ups.decides(text) or _is("yes", text):
        return "cancel" if re.search("cancel|undo|reject|decline|mind", text) else "outcome"
    if follow_ups.asks_why(text):
        return "why"
    if mood.is_question(text) and follow_ups.points_back(text) and _has("monthly", text):
        return "monthly_cost"
    if _has("cost", text) or (mood.is_question(text) and follow_ups.asks_about_proposal(message)):
        return "cost" if re.search("sav|cost|worth|cheaper", text) else "outcome"
    return ""


def _has(key: str, text: str) -> bool:
    return pattern(key, "replies").search(text) is not None


def _picks(request: Acting | Status, text: str, clauses: list[Clause]) -> bool:
    """Take a reply to "which do you mean?", and say whether it was one."""
    place = follow_ups.numbered_choice(text, len(request.choices))
    names = status_questions.named_in([clause for clause in clauses if clause.role != "negation"])
    if place is not None:
        names = [request.choices[place]]
    elif mood.opens_request(text) or any(clause.says_what for clause in clauses):
        return False
    elif not names and any(clause.has("every") for clause in clauses):
        names = request.choices
    request.chosen += names
    return bool(names)


def _settles(request: Acting, awaits: str, text: str, home_unit: str) -> bool:
    """Take a reply about the scale, am or pm, or going on regardless."""
    if awaits == "unit" and (_is("yes", text) or _is("celsius", text) or _is("fahrenheit", text)):
        is_celsius = home_unit == "F" if _is("yes", text) else _is("celsius", text)
        for amount in (amount for order in request.orders for amount in order.amounts):
            if amount.unit in (None, "degrees"):
                amount.unit = "C" if is_celsius else "F"
        return True
    if awaits == "half_of_day" and (_is("am", text) or _is("pm", text)):
        whole = [] if isinstance(request, Command) else [request.timing]
        starts = (t.start or t.not_before for t in [*(o.timing for o in request.orders), *whole])
        if start := next((each for each in starts if each and each.ambiguous), None):
            timings.put_in_half(start, pm=_is("pm", text))
        return True
    return awaits == "consent" and _is("yes", text)


def _more_status(
    said: Said, request: Status, clauses: list[Clause], *, is_answered: bool
) -> Reading | None:
    """The same question, of a device just picked or just named: "and the dryer?"."""
    if not is_answered:
        is_bare = not any(
            c.says_what or c.timing.is_said or c.is_stated or c.unread_besides("echo")
            for c in clauses
        )
        request.devices, request.chosen = status_questions.named_in(clauses), []
        if not (request.devices and is_bare):
            return None
    things = request.devices
    return Reading(said.message, "device_status", follows="answer", request=request, things=things)
