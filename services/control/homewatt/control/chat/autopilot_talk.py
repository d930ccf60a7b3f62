"""Answers about autopilot. No message approves, pauses or ends it."""

from datetime import timedelta

from homewatt.control.autopilot import views
from homewatt.control.chat.reporting import safe
from homewatt.control.proposals.mandate import find_mandate
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import AutopilotTalk
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.errors import Refusal
from homewatt.shared.results import Result
from homewatt.shared.skills import own_skills

_HOW_TO_MANAGE = (
    "I have changed nothing: only you can set autopilot up, approve it or pause it, with its own "
    "controls. Once approved, it plans your devices by itself, within the bounds that you give."
)


def answer(ctx: Context, asked: AutopilotTalk) -> Answer | None:
    """None if it asks why a device does something, and autopilot is not what runs it."""
    is_set_up = find_mandate(ctx) is not None
    if asked.about == "why" and asked.device and not asked.first and not is_set_up:
        return None
    days = {"from": asked.first, "to": asked.last}
    when = days | {"overnight": asked.overnight, "activity": asked.activity}
    calls: dict[str, tuple[str, dict[str, object]]] = {
        "saved": ("autopilot_savings", {**days}),
        "why": ("explain_autopilot", {"device": asked.device or None, **when}),
    }
    name, arguments = calls.get(asked.about, ("get_autopilot", {}))
    skill = own_skills(ctx)[name]
    try:
        result: Result = skill(ctx, skill.parse(arguments))
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        return Answer(text=refusal.detail, verbatim=True)
    if isinstance(result, views.Savings) and not result.days and asked.first:
        lately = views.savings_of(ctx, ctx.today - timedelta(6), ctx.today)
        if lately.days:
            result = lately.model_copy(update={"summary": f"{result.summary} {lately.summary}"})
    is_managing = asked.about == "manage"
    return Answer(
        text=f"{_HOW_TO_MANAGE} {result.summary}" if is_managing else result.summary,
        notes=result.notes,
        facts=result.facts,
        chart=result.chart,
        verbatim=is_managing,
        needs="autopilot" if is_managing or not is_set_up else None,
    )


def in_place_of_a_plan(ctx: Context) -> Answer:
    """For when a plan was asked for, and autopilot already has one for all that it could cover."""
    view, reasons = views.view_of(ctx), views.explanation_of(ctx, None)
    lead = "Autopilot has this planned already, so I have proposed nothing."
    return Answer(
        text=f"{lead} {safe(reasons.summary)}",
        notes=view.notes,
        facts=view.facts,
        chart=view.chart,
        needs="autopilot",
    )
