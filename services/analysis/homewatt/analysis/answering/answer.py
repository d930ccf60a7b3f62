"""From a request to its answer: read the particulars, run the skills, and join what they say."""

from typing import Any

from homewatt.analysis.answering import money_calls
from homewatt.analysis.answering.calls import Call, Unclear, dates, reading_calls
from homewatt.analysis.answering.intents import redirected, running_load, settled_intent
from homewatt.analysis.answering.joining import joined
from homewatt.analysis.answering.leads import led
from homewatt.analysis.answering.naming import read_circuits
from homewatt.analysis.answering.particulars import Particulars, continued, read_particulars
from homewatt.analysis.circuits import circuit_label
from homewatt.analysis.insight.loading import load_household
from homewatt.analysis.insight.subjects import spoken
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.language import Calendar, Period, Words, read_periods
from homewatt.shared.results import Result

# These are not about a chosen stretch of readings, so no stray phrase can narrow them.
_UNFILTERED = (
    "what_if", "savings_advice", "tariff_explain", "tariff_compare", "data_status", "bill_explain",
    "always_on",
)  # fmt: skip
_IT = r"\b(?:did|does|has|what|much) (?:it|they) (?:us|cost|draw|consum|ru?a?n)|\b(?:its|their)\b"
_WHOLE_HOME = r"\b(?:i|we|house|home|total|usage|consumption|electricity|energy|was used)\b"
_FILTER_NAMES = {
    "from_hour": "hours of the day",
    "days": "days of the week",
    "circuits": "appliance",
}


def answer(ctx: Context, question: AnswerQuestion) -> Answer:
    household = load_household(ctx)
    span = household.span() if household.all_series else None
    calendar = Calendar.of(
        ctx.home, ctx.today, data=Period(span.first, span.last) if span else None
    )
    circuits = list(household.readings.circuits)
    words = Words(question.message, [circuit_label(name) for name in circuits])
    intent, topic = question.intent, question.topic
    asked = read_particulars(words, calendar, circuits)
    if question.follows != "nothing" and "particulars" in question.focus:
        before = Particulars.model_validate(question.focus["particulars"])
        if question.follows == "question" and topic == "setpoint":  # "it is at 75 now"
            asked.amounts = [*before.amounts, *asked.amounts]
        means_reply = asked.says(r"\bthat (?:day|month)\b") or topic == "why"
        if means_reply and before.measure in ("highest", "lowest") and question.history:
            asked.periods = asked.periods or _picked_out(question.history[-1].reply, calendar)
            before.measure = before.by = None
        asked = continued(before, asked, words, _alike(question.focus["intent"], intent))
    elif question.antecedent and not asked.circuits and asked.says(_IT):
        earlier = [question.antecedent, *(past.message for past in reversed(question.history))]
        named = (read_circuits(Words(message), circuits) for message in earlier)
        asked.circuits = next(filter(None, named), [])
    if topic == "why":
        intent, topic, asked = _why(intent, question.focus.get("topic", ""), asked)
    if intent == "what_if" and question.follows == "answer" and topic in ("", "other"):
        topic = topic if asked.amount("%") else question.focus.get("topic", topic)
    heard, intent = intent, settled_intent(intent, asked)
    topic = "solar" if (heard, intent) == ("solar", "what_if") else topic
    try:
        if not running_load(asked) and topic != "weather":
            _check_understood(intent, topic, asked, circuits, question.follows == "question")
        calls = redirected(intent, topic, asked, calendar, circuits)
        calls = calls or _calls(intent, topic, asked, calendar, ctx)
        results = [led(ctx, call, _run(ctx, call), asked, calendar.data) for call in calls]
        if (
            intent == "anomaly"
            and not asked.periods
            and asked.says(r"\bwhy\b|\bcaus|\bcost|\bhighest")
        ):
            results += _highest_day_examined(ctx, asked, calendar)
        reply = joined(calls, results, asked)
        if ctx.home.profile.level == "expert":
            reply.text += f"\n\nComputed by {wording.listing([call.spelled for call in calls])}."
    except Unclear as unclear:
        reply = Answer(text=unclear.question, suggestions=unclear.suggestions, asks=True)
        if unclear.widens:
            asked.circuits, asked.windows, asked.day_types = [], [], []
            asked.flow, asked.excluding = None, False
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        reply = Answer(text=refusal.detail, suggestions=_instead(refusal.fields))
        reply.offer = reply.suggestions[0] if "latest_from" in refusal.fields else ""
    reply.focus = {"intent": intent, "topic": topic, "particulars": asked.model_dump(mode="json")}
    return reply


def _alike(intent: str, other: str) -> bool:
    return intent == other or {intent, other} <= {"usage_total", "appliance_usage"}


def _picked_out(reply: str, calendar: Calendar) -> list[Period]:
    """The day or month in "the highest day ... was Friday, Mar 13, 2026"."""
    named = read_periods(Words(reply.partition(" was ")[2]), calendar)
    return [span.value for span in named[:1]]


def _highest_day_examined(ctx: Context, asked: Particulars, calendar: Calendar) -> list[Result]:
    """Why some days are dear, even where none is unusual: the top day, and what ran on it."""
    highest = _run(ctx, Call("query_usage", {"measure": "highest", "circuits": asked.circuits}))
    asked.periods = _picked_out(highest.summary, calendar)
    if asked.circuits or not asked.periods or not load_household(ctx).readings.circuits:
        return [highest]
    return [highest, _run(ctx, Call("rank_appliances", dates(asked.periods[0])))]


def _why(intent: str, topic: str, asked: Particulars) -> tuple[str, str, Particulars]:
    """What explains the last answer. Those that explain themselves are given again."""
    if intent == "bill":
        return "bill_explain", "", asked
    if intent not in ("usage_total", "appliance_usage", "solar") or len(asked.periods) != 1:
        return intent, topic, asked
    changes = {"comparing": True, "measure": None, "money": False}
    is_day = asked.periods[0].days == 1 and intent != "solar"
    return "anomaly" if is_day else "compare_periods", "", asked.model_copy(update=changes)


def _check_understood(
    intent: str, topic: str, asked: Particulars, circuits: list[str], was_asked: bool
) -> None:
    if asked.other_utility and intent != "what_if":
        raise Invalid(f"I only have your electricity readings, and none for {asked.other_utility}.")
    if asked.unread and intent not in _UNFILTERED:
        raise Unclear(
            f'I didn\'t understand "{asked.unread[0]}". Which dates or hours do you mean? Give '
            'them like "June 3 to June 10" or "4 to 9 pm", or say "ignore that".',
            ["Ignore that"],
        )
    nothing_named = not (asked.circuits or asked.flow or asked.windows or asked.day_types or topic)
    is_whole = asked.says(_WHOLE_HOME)
    if intent == "appliance_usage" and nothing_named and circuits and not (is_whole or was_asked):
        names = [spoken(name) for name in circuits[:12]]
        raise Unclear(f"Which do you mean: {wording.listing(names, 'or')}?", names[:4])


def _calls(
    intent: str, topic: str, asked: Particulars, calendar: Calendar, ctx: Context
) -> list[Call]:
    match intent:
        case "bill":
            return money_calls.bill_calls(topic, asked, calendar)
        case "bill_explain":
            return money_calls.bill_change_calls(asked)
        case "what_if":
            return money_calls.what_if_calls(topic, asked, ctx.home)
        case "tariff_explain":
            return [Call("get_tariff", {"on": dates(next(iter(asked.periods), None)).get("from")})]
        case "tariff_compare":
            unsaved = (
                "To price a rate of your own, add it with `homewatt tariff add`. Of those I have:"
            )
            return [Call("compare_tariffs", lead_in=unsaved if asked.amount("money") else "")]
        case "savings_advice":
            return [Call("advise_savings")]
        case "data_status" if not topic:
            return [Call("describe_data")]
    return reading_calls(intent, topic, asked)


def _run(ctx: Context, call: Call) -> Result:
    skill = ctx.runtime.service.skills[call.skill]
    arguments = {name: value for name, value in call.arguments.items() if value is not None}
    unusable = [
        said
        for name, said in _FILTER_NAMES.items()
        if name in arguments and name not in skill.input_type.model_fields
    ]
    if unusable:
        raise Unclear(
            f"I can't break that down by {wording.listing(unusable, 'or')}. Shall I answer for "
            "the whole home, at all hours?",
            ["Yes"],
            widens=True,
        )
    result: Result = skill(ctx, skill.parse(arguments))
    return result


def _instead(fields: dict[str, Any]) -> list[str]:
    if "latest_from" in fields:
        return [f"What about {fields['latest_from']} to {fields['latest_to']}?"]
    return ["What data do you have?"]
