"""The skill that gives an account of each topic."""

from calendar import day_name
from typing import Any

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.billing.projection import Projection
from homewatt.analysis.billing.statements import Bills
from homewatt.analysis.chat import derived_answers
from homewatt.analysis.chat.calling import call
from homewatt.analysis.query.simple import QueryAnswer
from homewatt.analysis.study.loading import load_household
from homewatt.shared.context import Context
from homewatt.shared.contracts.query import WEEKDAYS, Days, Scope
from homewatt.shared.contracts.questions import Analyse, Topic
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.results import Result
from homewatt.shared.skills import own_skills

_SKILLS: dict[Topic, str] = {
    "data": "describe_data",
    "gaps": "query_usage",
    "summary": "summarize_home",
    "appliances": "rank_appliances",
    "costs": "cost_by_appliance",
    "profile": "load_profile",
    "peak_hours": "analyze_peak_hours",
    "weekday_weekend": "compare_weekday_weekend",
    "trend": "usage_trend",
    "frequency": "usage_frequency",
    "variability": "usage_variability",
    "solar": "analyze_solar",
    "solar_value": "value_solar",
    "always_on": "always_on_load",
    "unusual_days": "find_unusual_days",
    "weather_effect": "measure_weather_effect",
    "benchmark": "query_usage",
    "bill": "get_bills",
    "bill_items": "get_bills",
    "projection": "project_bill",
    "bill_so_far": "project_bill",
    "bill_change": "explain_bill_change",
    "bill_check": "check_paper_bill",
    "tariffs": "compare_tariffs",
    "true_up": "get_solar_statement",
    "unmetered": "split_end_uses",
    "always_on_trend": "always_on_load",
    "health": "check_health",
    "before_after": "compare_before_after",
    "budget": "get_budget",
    "next_bill": "get_bills",
}
# For each part of a scope: the field through which a skill takes it, and its name in a sentence.
_PARTS = {
    "of": ("circuits", "one appliance"),
    "less": ("", "part of the home"),
    "periods": ("first", "those dates"),
    "skip": ("", "some days only"),
    "hours": ("from_hour", "those hours"),
    "weekdays": ("days", "those days of the week"),
    "priced": ("", "peak or off-peak hours"),
    "when": ("", "times that meet a condition"),
}
_TYPICAL = (
    "I have no readings from other homes, but a typical US home buys nearly 30 kWh a day, and "
    "most European homes use less. Climate, size and electric heating matter most."
)
_UNMETERED = (
    "The rest is whatever no circuit measures and I can't tell apart: usually lights, cooking, "
    "electronics and sockets. A plug-in meter would show what is in it."
)


def without_what_it_cannot_apply(ctx: Context, asked: Analyse) -> Answer | None:
    """An offer of the wider account, where the topic's skill has no place for part of the scope."""
    fields = own_skills(ctx)[_SKILLS[asked.topic]].input_type.model_fields
    too_many = {"periods": len(asked.periods) > 1, "hours": len(asked.hours) > 1}
    too_many["weekdays"] = _day_type(asked) is None
    unusable = [
        part
        for part, (field, _) in _PARTS.items()
        if getattr(asked, part) and (field not in fields or too_many.get(part))
    ]
    if not unusable:
        return None
    names = wording.listing([_PARTS[part][1] for part in unusable], "or")
    return Answer(
        text=f"I can't narrow that kind of answer to {names}. Shall I give it as it stands?",
        suggestions=["Yes"],
        asks=True,
        awaits="yes",
        request=asked.model_copy(update={part: getattr(Scope(), part) for part in unusable}),
    )


def with_its_dates(ctx: Context, asked: Analyse) -> Analyse:
    """ "My bill" is the latest one, which a follow-up then needs to know."""
    if asked.periods or asked.topic not in ("bill", "bill_items", "bill_check"):
        return asked
    days = _latest_bill(ctx)
    return asked.model_copy(update={"periods": [Days.of(days)]})


def analyse(ctx: Context, asked: Analyse) -> Result:
    if asked.topic == "bill_check" and asked.amount is None:
        return derived_answers.energy_check(ctx, asked)
    if asked.topic == "always_on_trend":
        return derived_answers.always_on_trend(ctx, asked)
    if asked.topic == "trend" and not asked.periods:
        return derived_answers.trend(ctx, asked)
    if asked.topic == "trend" and (asked.periods[0].last - asked.periods[0].first).days > 90:
        return call(ctx, "run_query", of=asked.of, periods=asked.periods, by="month", per="day")
    if asked.topic == "next_bill":
        return derived_answers.next_bill(ctx, asked)
    name = _SKILLS[asked.topic]
    if asked.topic == "costs" and not (asked.of or load_household(ctx).readings.circuits):
        name = "split_end_uses"
    result = call(ctx, name, **_arguments(asked))
    if asked.topic == "benchmark":
        result.summary = f"{_TYPICAL} {result.summary}"
    elif asked.topic == "unusual_days" and not asked.periods:
        return derived_answers.with_faults(ctx, result, asked)
    elif asked.topic == "unmetered":
        result.summary = f"{_UNMETERED} {result.summary}"
    elif isinstance(result, QueryAnswer):
        return derived_answers.gaps(ctx, result)
    elif isinstance(result, Projection) and asked.topic == "bill_so_far":
        return derived_answers.so_far(ctx, result)
    elif isinstance(result, Projection) and asked.amount:
        return derived_answers.against_a_limit(ctx, result, asked.amount)
    elif isinstance(result, Bills) and not result.bills:
        days = asked.periods[0]
        raise load_account(ctx).nothing_to_bill(Period.of(days))
    elif isinstance(result, Bills) and asked.topic == "bill_items":
        return derived_answers.itemised(ctx, result)
    return result


def _arguments(asked: Analyse) -> dict[str, Any]:
    arguments: dict[str, Any] = {"circuits": asked.of or None, "on": asked.on}
    if asked.topic == "bill_check":
        arguments |= {"total": asked.amount, "kwh": asked.kwh}
    for days in asked.periods[:1]:
        arguments |= {"from": days.first, "to": days.last}
    if asked.versus:
        arguments |= {"other_from": asked.versus.first, "other_to": asked.versus.last}
    if asked.hours:
        arguments |= {"from_hour": asked.hours[0].start, "to_hour": asked.hours[0].end}
    if asked.weekdays:
        arguments["days"] = _day_type(asked)
    return arguments | ({"measure": "daily_mean"} if asked.topic == "benchmark" else {})


def _day_type(scope: Scope) -> str | None:
    numbers = sorted(set(map(WEEKDAYS.index, scope.weekdays)))
    if len(numbers) == 1:
        return day_name[numbers[0]].lower()
    return {(0, 1, 2, 3, 4): "weekday", (5, 6): "weekend"}.get(tuple(numbers))


def _latest_bill(ctx: Context) -> Period:
    """The last cycle that the readings run to the end of, or else the one that they reach."""
    span, billing_day = load_account(ctx).span, ctx.home.billing_day
    whole = Period(*cycle_of(cycle_of(span.last + DAY, billing_day).first - DAY, billing_day))
    return whole if whole.overlap(span) else span
