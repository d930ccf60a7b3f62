"""One turn: take up the thread, understand the request, and answer, ask or propose."""

import re

from homewatt.control.chat import command_requests, plan_requests, reporting, requests
from homewatt.control.chat.hearing import Focus, Heard, Unclear, hear
from homewatt.control.chat.requests import Call
from homewatt.control.chat.wishes import WHAT_TO_DO
from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.control.proposals import approval, filing, views
from homewatt.control.proposals.model import Proposal
from homewatt.control.skills.devices import list_devices
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.errors import Refusal
from homewatt.shared.skills import Nothing

_CALLS = {
    "plan": plan_requests.plan,
    "vacation": plan_requests.vacation,
    "demand_response": plan_requests.event,
}
_READING = ("device_list", "device_status")
_YES = r"^(?:y|yes|yeah|yep|yup|ok|okay|sure|please do|correct|right|fine)|do (?:it|that)|go ahead"
_YES += r"|sounds good|go for it|propose (?:it|that)|set (?:it|that) up|make it so"
_NO = r"^(?:n|no|nope|nah)|never ?mind|forget it|leave it|^cancel$"
_NEGATED = r"don'?t|do not|never|no need|not to|shouldn'?t|leave .* (?:alone|as it is)"
_CALL_OFF = r"(?:cancel|end|undo|revert|stop|remove|delete|call off)\b.*\b(?:{})"
_CALL_OFF = _CALL_OFF.format("plan|schedule|rule|override|vacation(?! mode)|event|that|proposal")
_CALL_OFF += r"|^undo|(?:i'?m|i am|we'?re|we are) (?:back|home)(?! (?:on|in|by|at|next|tomorrow))"
_WHAT_CAME_OF_IT = (
    r"did (?:it|that|this|the \w+) (?:work|go|happen|take|apply|change|get)|gone through|in effect"
    r"|approv\w+|confirm\w*|pending|applied|proposals?|waiting (?:for|on) (?:me|my|us|our)"
    r"|is (?:it|that|everything) (?:done|set|all set)"
)
_ABOUT_IT = r"why|how (?:much|come)|explain|what (?:will|would|does) (?:it|that|this)|reason|worth"
_GLUE = {"value": "to", "time": "at", "return": "back"}
_LONGEST_MESSAGE = 2000


def respond(ctx: Context, question: AnswerQuestion) -> Answer:
    focus = Focus.model_validate(question.focus)
    listed = list_devices(ctx, Nothing())
    if not listed.devices:
        return Answer(text=listed.summary)
    devices: list[Device] = list(listed.devices)
    if not focus.devices and re.search(r"(?i)\b(?:it|them)\b", question.message):
        groups = naming.mentions(question.antecedent, devices)
        focus.devices = [device.id for device in groups[0]] if len(groups) == 1 else []
    message, intent = question.message[:_LONGEST_MESSAGE], question.intent
    may_propose, heard = question.may_propose, hear(ctx, message, devices)
    is_bare = not (heard.quantities or heard.is_timed or naming.mentions(message, devices))
    now = Focus(devices=focus.devices, intent=intent, message=message, wanted=may_propose)
    try:
        if question.follows == "question" and focus.asked:
            if heard.has(_NO) and is_bare and not heard.has("am|pm|\\w+er|celsius|fahrenheit"):
                return Answer(text="All right: I have proposed nothing, and nothing has changed.")
            if focus.asked != "consent" and not _starts_afresh(heard, focus, devices):
                now = _with_reply(ctx, focus, heard, devices)
                may_propose = may_propose and focus.wanted
        if focus.skill and heard.has(_YES) and is_bare:
            named = [device for device in devices if device.id in focus.devices]
            return _propose(
                ctx, question, Call(focus.skill, focus.arguments, named), may_propose, focus
            )
        if now.message == message and (
            answer := _about_proposals(ctx, heard, focus, is_bare, devices)
        ):
            return answer
        if question.follows == "answer":
            if _amends(heard, focus, devices):
                now.amends, now.intent = [*focus.amends, focus.message][-5:], "device_set"
            elif intent in _CALLS and heard.has("what about|how about") and not heard.is_timed:
                now.intent = "device_status" if naming.mentions(message, devices) else intent
        if now.intent in _READING:
            named = requests.devices_meant(
                now.message, devices, now, heard if _means_one(heard, now) else None
            )
            heard = hear(ctx, now.message, devices)
            return reporting.status(ctx, heard, named) if named else reporting.overview(ctx, heard)
        if not may_propose and heard.has(_NEGATED):
            groups = naming.mentions(message, devices)
            state = reporting.presently(ctx, [device for group in groups for device in group])
            return Answer(text=f"Understood: I have proposed nothing, and nothing changes. {state}")
        return _propose(ctx, question, _call(ctx, now, focus, devices), may_propose, now)
    except Unclear as unclear:
        asking = now.model_copy(update={"asked": unclear.slot} | unclear.focus)
        about = [d for d in devices if d.id in unclear.focus.get("devices", [])]
        if about and unclear.question.startswith(WHAT_TO_DO) and not may_propose:
            return reporting.status(ctx, heard, about)  # nothing was ordered, so nothing is lacking
        text = f"{reporting.presently(ctx, about)} {reporting.safe(unclear.question)}".strip()
        return Answer(text=text, asks=True, suggestions=unclear.choices, focus=asking.model_dump())
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        return _refused(refusal, now)


def _call(ctx: Context, now: Focus, before: Focus, devices: list[Device]) -> Call:
    heard = hear(ctx, now.message, devices)
    named = naming.mentions(now.message, devices)
    build = _CALLS.get(now.intent, command_requests.command)
    is_one_setting = len(named) == 1 and not (heard.periods or heard.duration)
    if now.intent == "vacation" and is_one_setting and heard.has("(?:vacation|away|holiday) mode"):
        build = command_requests.command
    elif (
        now.intent == "plan"
        and not heard.has("plan\\w*|everything")
        and len(meant := requests.devices_meant(now.message, devices, now)) == 1
    ):
        build = plan_requests.plan if meant[0].kind == "battery" else command_requests.command
    try:
        return build(ctx, now.message, devices, now)
    except Unclear as unclear:
        # "And the dryer too": the last request's words, about another device.
        is_echo = heard.has("too|also|same|as well|what about|^and") and len(named) == 1
        if unclear.slot == "value" and before.message and not before.asked and is_echo:
            (device,) = requests.devices_meant(now.message, devices, now)
            return command_requests.command(
                ctx, before.message, [device], Focus(devices=[device.id])
            )
        raise


def _amends(heard: Heard, focus: Focus, devices: list[Device]) -> bool:
    named = {d.id for group in naming.mentions(heard.text, devices) for d in group}
    is_about_it = bool(focus.message) and len(focus.devices) == 1 and named <= set(focus.devices)
    is_relative = any(quantity.is_change for quantity in heard.quantities)
    has_news = bool(heard.quantities or heard.is_timed) and not is_relative
    cue = "instead|rather|actually|(?:make|change|do) (?:it|that)|(?:what|how) about"
    return is_about_it and has_news and heard.has(cue)


def _means_one(heard: Heard, now: Focus) -> bool:
    several = "devices?|appliances|everything|anything|what'?s (?:on|running)|what is (?:on|using)"
    return now.intent == "device_status" and not heard.has(f"{several}|{reporting.SCHEDULES}")


def _starts_afresh(heard: Heard, focus: Focus, devices: list[Device]) -> bool:
    """In place of a reply came a whole request about something else."""
    named = {d.id for group in naming.mentions(heard.text, devices) for d in group}
    is_whole = heard.has("turn|set|start|stop|run|charge|switch")
    expected = {*focus.devices, *focus.candidates}
    return bool(named) and is_whole and (focus.asked == "device" or not named & expected)


def _with_reply(ctx: Context, focus: Focus, reply: Heard, devices: list[Device]) -> Focus:
    """The request that led to the question, with the answer worked into it."""
    now = Focus(
        **focus.model_dump(include={"devices", "intent", "message", "amends", "chosen", "wanted"})
    )
    text, said = hear(ctx, focus.message, devices).text, reply.text.strip(" .!")
    if focus.asked == "device":
        candidates = [device for device in devices if device.id in focus.candidates]
        place = re.search(r"\b(\d\d?)(?:st|nd|rd|th)?\b", said)
        chosen = naming.picked(said, candidates)
        if not chosen and place and 1 <= int(place[1]) <= len(candidates):
            chosen = candidates[int(place[1]) - 1]
        if chosen:
            now.chosen, now.devices = [*now.chosen, chosen.id], [chosen.id]
        elif reply.has("both|all"):
            now.message = f"{focus.message} both"
    elif focus.asked == "unit" and not reply.quantities:
        other = "c" if ctx.home.temperature_unit == "F" else "f"
        unit = "f" if reply.has("f|fahrenheit") else "c" if reply.has("c|celsius") else other
        figure = f"{hear(ctx, text, devices).quantities[-1].value:g}"
        now.message = re.sub(
            rf"\b{re.escape(figure)}\b(?!:| ?[ap]m)( ?°| degrees?)?", f"{figure} {unit}", text
        )
    elif focus.asked == "half_of_day" and (half := _half_of_day(said)):
        bare = r"\b((?:at|from|after|by|around) \d\d?(?::\d\d)?)\b(?! ?[ap]m|:)"
        now.message = re.sub(bare, rf"\1 {half}", text, count=1)
    else:
        glue = _GLUE.get(focus.asked or "", "") if re.match(r"\d|noon|midnight", said) else ""
        glue = "back" if focus.asked == "return" else "" if reply.window else glue
        now.message = f"{focus.message.rstrip(' .!?')} {glue} {said}"[-_LONGEST_MESSAGE:]
    return now


def _half_of_day(said: str) -> str | None:
    if re.search(r"(?<![a-z])am\b|morning", said):
        return "am"
    return "pm" if re.search(r"(?<![a-z])pm\b|afternoon|evening|night", said) else None


def _about_proposals(
    ctx: Context, heard: Heard, focus: Focus, is_bare: bool, devices: list[Device]
) -> Answer | None:
    """Words never decide: they can only point to the way that a person does."""
    if heard.has(_CALL_OFF) and (is_bare or heard.has("plan|schedule|rule|override")):
        return _how_to_call_off(ctx, heard, focus, devices)
    leans_on_it = focus.proposal_id and is_bare and heard.has(f"{_YES}|{_NO}|{_ABOUT_IT}")
    if not leans_on_it and not (
        heard.has(_WHAT_CAME_OF_IT) and (is_bare or _only_asks(heard, focus))
    ):
        return None
    proposal = reporting.latest_proposal(ctx, focus)
    if proposal is None:
        return Answer(text="Nothing has been proposed in this home yet.")
    view = views.view_of(ctx, proposal)
    if view.status == "pending":
        heading = "It has not been applied, and a message cannot approve or reject it. Waiting:"
        what, why, cost = reporting.described(view, heading)
        parts = [what]
        if heard.has("why|explain|reason|how come"):
            parts = [why or "Only because you asked for it.", cost]
        elif heard.has(_ABOUT_IT):
            parts = [cost or "I can't estimate what that change would cost or save."]
        parts.append(reporting.how_to_decide(view))
    else:
        used = [d for d in devices if any(action.device == d.id for action in view.actions)]
        parts = [reporting.safe(view.summary), f"Right now: {reporting.presently(ctx, used)}"]
        details = reporting.described(view, "In full:")
        parts += details[1:] if heard.has(_ABOUT_IT) else details[:1] * (len(view.actions) > 1)
    if heard.has("month\\w*"):
        text, facts = reporting.by_the_month(view)
        parts, view.facts = [text, *parts], facts + view.facts
    return _with_proposal(view, parts, focus)


def _only_asks(heard: Heard, focus: Focus) -> bool:
    is_question = heard.has("^(?:did|is|was|has|have)|i(?: have|'ve| just)? approved")
    return bool(focus.proposal_id) and is_question


def _how_to_call_off(ctx: Context, heard: Heard, focus: Focus, devices: list[Device]) -> Answer:
    named = {d.id for group in naming.mentions(heard.text, devices) for d in group}

    def is_meant(proposal: Proposal) -> bool:
        if heard.has("vacation|back|home"):
            return proposal.kind == "vacation"
        return not named or any(action.device in named for action in proposal.actions)

    live = [found.value for found in approval.live_proposals(ctx) if is_meant(found.value)]
    latest = reporting.latest_proposal(ctx, focus) if focus.proposal_id else None
    if latest and views.status_at(latest, ctx.now) == "pending":
        text = f"It was never approved, so nothing has changed. `homewatt reject {latest.id}` or "
        return _with_proposal(views.view_of(ctx, latest), [text + "Reject closes it."], focus)
    if not live:
        return Answer(
            text="Nothing like that is running or to come, so there is nothing to cancel. To "
            "change a device, tell me the setting that you want."
        )
    lines = [f"- {reporting.safe(p.title)}: `homewatt cancel {p.id}`" for p in live[::-1][:8]]
    lead = (
        "Nothing is cancelled yet: like approving, that is for you to do, with the Cancel button "
        "or a command. Whatever it is holding then goes back to normal."
    )
    return _with_proposal(views.view_of(ctx, live[-1]), [lead, "\n".join(lines)], focus)


def _propose(
    ctx: Context, question: AnswerQuestion, call: Call, may_propose: bool, said: Focus
) -> Answer:
    skill = ctx.runtime.service.skills[call.skill]
    request_key = question.turn and f"{question.turn}/{question.intent}/{question.message}"
    focus = Focus(devices=[device.id for device in call.devices])
    if call.skill == "propose_actions":
        focus.message, focus.amends = said.message, said.amends
    try:
        with filing.only_once(request_key) if may_propose else filing.previewing():
            view: views.ProposalView = skill(ctx, skill.parse(call.arguments))
    except Refusal as refusal:
        if refusal.code == "NO_SUCH_TIME":
            raise _offer_of_real_time(refusal, call) from None
        if refusal.status >= 500:
            raise
        answer = _refused(refusal, focus)
        answer.text = f"{answer.text} {reporting.presently(ctx, call.devices)}".strip()
        return answer
    view.notes[:0] = [call.unmet] if call.unmet else []
    state = reporting.presently(ctx, call.devices[:3])
    state = state and f"Right now: {state}"
    if not may_propose:
        focus.skill, focus.arguments = call.skill, call.arguments
        parts = reporting.described(view, "If you did:")
        closing = "This is only a what-if: I have proposed nothing, and nothing has changed."
        return Answer(
            text="\n\n".join(filter(None, [*parts, state, closing])),
            facts=view.facts,
            chart=view.chart,
            suggestions=["Go ahead and propose it"],
            focus=focus.model_dump(),
        )
    if view.status != "pending":
        what, *why = reporting.described(view, "In full:")
        parts = [reporting.safe(view.summary), what * (len(view.actions) > 1), *why]
        return _with_proposal(view, parts, focus)
    parts = [*reporting.described(view, "I propose:"), state, reporting.how_to_decide(view)]
    return _with_proposal(view, parts, focus)


def _offer_of_real_time(refusal: Refusal, call: Call) -> Unclear:
    real, skipped = refusal.fields["suggestion"], refusal.detail[:5]
    actions = [
        {
            k: v.replace(f"T{skipped}", f"T{real}") if k in ("at", "until") else v
            for k, v in a.items()
        }
        for a in call.arguments.get("actions", [])
    ]
    return Unclear(
        f"{refusal.detail.rpartition(' Use ')[0]} Shall I make it {real}?",
        "consent",
        "Yes",
        "No",
        devices=[device.id for device in call.devices],
        skill=call.skill,
        arguments=call.arguments | ({"actions": actions} if actions else {}),
    )


def _with_proposal(view: views.ProposalView, parts: list[str], focus: Focus) -> Answer:
    used = list(dict.fromkeys(action.device for action in view.actions))
    return Answer(
        text="\n\n".join(filter(None, parts)),
        facts=view.facts,
        chart=view.chart,
        proposal=view.model_dump(mode="json"),
        suggestions=["Did it work?"] if view.status == "pending" else ["What is scheduled?"],
        focus=Focus(
            devices=used, message=focus.message, amends=focus.amends, proposal_id=view.id
        ).model_dump(),
    )


def _refused(refusal: Refusal, focus: Focus) -> Answer:
    ways_out = [way for way in refusal.fields.get("ways_out", []) if way not in refusal.detail]
    text = reporting.safe(f"{refusal.detail} {wording.listing(ways_out, 'or')}")
    text = text.replace("\\`", "`") + " I have proposed nothing."
    return Answer(text=text, focus=Focus(devices=focus.devices).model_dump())
