"""One turn: answer the request, ask about it, or make it a proposal."""

import re
from datetime import time

from homewatt.control.chat import (
    autopilot_talk,
    command_calls,
    plan_calls,
    proposal_talk,
    reporting,
    timer_talk,
)
from homewatt.control.chat.calls import Call, Unclear
from homewatt.control.devices.model import Device
from homewatt.control.proposals import approval, filing, views
from homewatt.control.proposals.mandate import piloted_devices
from homewatt.control.skills.devices import list_devices
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import (
    AutopilotTalk,
    BestStart,
    Command,
    Plan,
    ProposalTalk,
    Setback,
    Status,
)
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal
from homewatt.shared.skills import Nothing, own_skills

_NO_DEVICES = (
    "This home has no devices that I can switch. You can connect real ones, or ask me when to run "
    "the dishwasher or charge the car, and set its own timer."
)


def respond(ctx: Context, question: AnswerQuestion) -> Answer:
    listed = list_devices(ctx, Nothing())
    devices: list[Device] = list(listed.devices)
    request = question.request.model_copy(deep=True) if question.request else None
    if isinstance(request, Command | Plan):
        request = timer_talk.in_place_of(ctx, request, devices) or request
    if isinstance(request, BestStart):
        return timer_talk.answer(ctx, request, devices)
    if not devices:
        return Answer(text=_NO_DEVICES, needs="devices", verbatim=True)
    if isinstance(request, AutopilotTalk):
        if answer := autopilot_talk.answer(ctx, request):
            return answer
        request = Status(devices=[request.device])
    try:
        if isinstance(request, Command | Plan | Setback):
            return _propose(ctx, question, request, devices)
        if isinstance(request, ProposalTalk):
            return proposal_talk.answer(ctx, request, devices)
        return reporting.status(ctx, request if isinstance(request, Status) else Status(), listed)
    except Unclear as unclear:
        text = f"{reporting.presently(ctx, unclear.about)} {reporting.safe(unclear.question)}"
        return Answer(
            text=text.strip(),
            asks=True,
            awaits=unclear.awaits,
            suggestions=unclear.suggestions,
            request=request,
        )


def _propose(
    ctx: Context, question: AnswerQuestion, request: Command | Plan | Setback, devices: list[Device]
) -> Answer:
    call = Call("", {})
    request_key = question.turn and f"{question.turn}/{question.intent}/{question.message}"
    try:
        if isinstance(request, Command):
            call = command_calls.command(ctx, request, devices)
        elif isinstance(request, Plan):
            call = plan_calls.plan(ctx, request, devices)
        else:
            call = plan_calls.setback(ctx, request, devices)
        skill = own_skills(ctx)[call.skill]
        with filing.only_once(request_key) if question.may_propose else filing.previewing():
            view: views.ProposalView = skill(ctx, skill.parse(call.arguments))
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        is_for_the_home = isinstance(request, Plan) and not (request.orders or request.limits)
        if refusal.code == "NOTHING_TO_PLAN" and is_for_the_home and piloted_devices(ctx):
            return autopilot_talk.in_place_of_a_plan(ctx)
        if refusal.code == "NO_SUCH_TIME":
            _offer_real_time(refusal, request)
        return Answer(text=f"{_refused(refusal)} {reporting.presently(ctx, call.devices)}".strip())
    state = reporting.presently(ctx, call.devices[:3])
    state = state and f"Right now: {state}"
    misses = [f"**Mind:** {reporting.safe(miss)}" for miss in view.misses]
    notes = [reporting.safe(note) for note in call.notes + view.notes if "`" not in note]
    if not question.may_propose:
        closing = "This is only a what-if: I have proposed nothing, and nothing has changed."
        parts = [*reporting.described(view, "If you did:"), *misses, state, closing]
        return Answer(
            text="\n\n".join(filter(None, parts)),
            notes=notes,
            facts=view.facts,
            chart=view.chart,
            suggestions=["Go ahead and propose it"],
        )
    if view.status == "pending":
        what, *why = reporting.described(view, "I propose:")
        parts = [what, *misses, *why, state, proposal_talk.HOW_TO_DECIDE]
    else:
        what, *why = reporting.described(view, "In full:")
        parts = [reporting.safe(view.summary), what * (len(view.actions) > 1), *why]
    if request.proposal_id and request.proposal_id != view.id:
        parts.insert(1, _replacing(ctx, request.proposal_id, view.id))
    request.proposal_id = view.id
    answer = proposal_talk.with_proposal(view, parts)
    return answer.model_copy(update={"notes": notes, "request": request})


def _replacing(ctx: Context, earlier_id: str, later_id: str) -> str:
    earlier = approval.withdraw(ctx, earlier_id, later_id)
    if views.is_live(earlier):
        return "The earlier one was approved, and stays in force until you cancel it."
    return "It replaces the earlier proposal." if earlier.replaced_by == later_id else ""


def _offer_real_time(refusal: Refusal, request: Command | Plan | Setback) -> None:
    """The request is put right, so that a yes proposes it."""
    skipped, real = (time.fromisoformat(refusal.fields[key]) for key in ("skipped", "suggestion"))
    timings = [order.timing for order in request.orders]
    for timing in timings if isinstance(request, Command) else [*timings, request.timing]:
        for moment in (timing.start, timing.end, timing.not_before, timing.by):
            if moment and moment.clock == skipped:
                moment.clock = real
    question = (
        f"{skipped:%H:%M} does not exist that night, because the clocks go forward. "
        f"Shall I make it {real:%H:%M}?"
    )
    raise Unclear(question, "consent", "Yes", "No")


def _refused(refusal: Refusal) -> str:
    """Advice that names a field or a command is for programs, and is left out."""
    sentences = [each for each in re.split(r"(?<=\.) ", refusal.detail) if "`" not in each]
    ways_out = [way for way in refusal.fields.get("ways_out", []) if way not in refusal.detail]
    text = " ".join(sentences) or "That is more than I can arrange."
    text = f"{text} {wording.listing(ways_out, 'or')}".replace("_", " ")
    return f"{reporting.safe(text)} I have proposed nothing."
