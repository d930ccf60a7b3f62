"""Choosing the skills, and their arguments, that answer an intent with its particulars."""

import re
from calendar import day_name
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

from homewatt.analysis.answering.particulars import Particulars
from homewatt.shared.language import DayType, Period

Arguments = dict[str, Any]
_MOST_CALLS = 6
_USAGE = ("usage_total", "appliance_usage", "compare_periods")
PAIRED_FLOWS = {"net": ("import", "export"), "balance": ("consumption", "solar")}
_RUNS = r"(?:load|cycle|run|wash|session|charge)"
ONE_RUN = rf"\b(?:per|each|one|1|a|single|every|average|typical) (?:[a-z]+ )?{_RUNS}\b(?! for)"
_HOW_MANY_RUNS = rf"\b(?:how many|number of) (?:[a-z]+ )?(?:time|{_RUNS}e?)s\b"
LAST_RUN = (
    r"\bwhen\b.*\blast (?:run|ran|on|used?|charged?)\b|\blast time\b|^did .* (?:run|charge)\b"
)
OVER = r"\b(?:over|above|more than|exceed\w*|past|topp?\w*)\b"
UNDER = r"\b(?:under|below|less than|fewer than)\b"
_PLAIN_SKILLS = {
    "top_appliances": "rank_appliances",
    "weekday_weekend": "compare_weekday_weekend",
    "peak_hours": "analyze_peak_hours",
    "peak_hours/profile": "load_profile",
    "appliance_usage/frequency": "usage_frequency",
    "appliance_usage/variability": "usage_variability",
    "trend": "usage_trend",
    "always_on": "always_on_load",
    "anomaly": "find_unusual_days",
    "solar": "analyze_solar",
    "data_status/summary": "summarize_home",
}


@dataclass(frozen=True)
class Call:
    skill: str
    arguments: Arguments = field(default_factory=dict)
    lead_in: str = ""

    @property
    def spelled(self) -> str:
        given = (
            f"{name}={value}" for name, value in self.arguments.items() if value not in (None, [])
        )
        return f"`{self.skill}({', '.join(given).replace('`', '')})`"


class Unclear(Exception):
    """The question to put to the user. With `widens`, a yes drops the circuits, hours and days."""

    def __init__(
        self, question: str, suggestions: Sequence[str] = (), widens: bool = False
    ) -> None:
        super().__init__(question)
        self.question, self.suggestions, self.widens = question, list(suggestions), widens


def dates(period: Period | None, prefix: str = "") -> Arguments:
    if period is None:
        return {}
    return {f"{prefix}from": period.first, f"{prefix}to": period.last}


def reading_calls(intent: str, topic: str, asked: Particulars) -> list[Call]:
    """For questions about the readings. Their particulars outrank a near miss of the intent."""
    if calls := _counting_calls(asked) or _flow_calls(asked):
        return calls
    if asked.priced_hours and asked.money and not asked.says(r"\bsav|\bshift|\bmov"):
        return cost_calls(asked)
    if intent == "solar" and asked.flow and asked.says(r"^[^|]*\b(?:what|which) (?:time|hour)"):
        return [Call("load_profile", chosen) for chosen in selections(asked)]
    if asked.priced_hours and not asked.windows and intent in (*_USAGE, "top_appliances"):
        intent, topic = "peak_hours", ""
    if intent == "solar" and asked.says(r"\bsav(?:e|ed|ing)|\bworth\b|\bearning\b"):
        return [Call("value_solar"), Call("analyze_solar", dates(next(iter(asked.periods), None)))]
    if _wants_a_figure(intent, topic, asked):
        return _figure_calls(intent, asked)
    skill = _PLAIN_SKILLS.get(f"{intent}/{topic}") or _PLAIN_SKILLS[intent]
    beside_the_point: dict[str, Arguments] = {
        "top_appliances": {"circuits": [], "flow": None},
        "weekday_weekend": {"day_types": []},
        "always_on": {"windows": [], "circuits": [], "flow": None},
        "solar": {"flow": None},
        "anomaly": {"windows": []},
    }
    unused = beside_the_point.get(intent, {})
    if intent == "top_appliances" and asked.money and not (asked.windows or asked.day_types):
        skill = "cost_by_appliance"
    if skill == "load_profile" and len(asked.windows) > 1:
        unused = {"windows": []}
    return [Call(skill, chosen) for chosen in selections(asked.model_copy(update=unused))]


def _counting_calls(asked: Particulars) -> list[Call]:
    lowest, limit_kwh = asked.measure == "lowest", asked.amount("kWh")
    unit = re.search(r"\b(day|week|month)s\b", asked.text)
    by, options = unit[1] if unit else asked.by, Arguments()
    if asked.says(r"\bdays? of (?:the )?week\b|\b(?:which|what) weekday\b"):
        skill, options = "rank_days_of_week", {"lowest": lowest}
        asked = asked.model_copy(update={"day_types": []})
    elif limit_kwh and (unit or asked.says("how often")) and asked.says(f"{OVER}|{UNDER}"):
        skill = "count_periods"
        options = {"kwh": limit_kwh, "by": by, "under": asked.says(UNDER)}
    elif asked.count and by and not asked.money:
        skill, options = "rank_periods", {"count": min(asked.count, 31), "by": by, "lowest": lowest}
    elif asked.circuits and asked.says(f"{_HOW_MANY_RUNS}|{ONE_RUN}|{LAST_RUN}"):
        skill = "count_runs"
    else:
        return []
    return [Call(skill, chosen | options) for chosen in selections(asked)]


def _flow_calls(asked: Particulars) -> list[Call]:
    """Two flows, of which the answer is the difference."""
    if asked.flow not in PAIRED_FLOWS:
        return []
    each = [selections(asked.model_copy(update={"flow": f})) for f in PAIRED_FLOWS[asked.flow]]
    if len(each[0]) > 1:
        raise Unclear("I can weigh those up for one period at a time. Which should I start with?")
    return [Call("query_usage", chosen) for [chosen] in each]


def cost_calls(asked: Particulars) -> list[Call]:
    if asked.priced_hours and not asked.windows:
        priced = {"priced": "off_peak" if asked.off_peak else "peak"}
        each = selections(asked.model_copy(update={"flow": None}))
        return [Call("cost_of_hours", chosen | priced) for chosen in each]
    return [
        Call(
            "cost_of_hours" if {"days", "from_hour"} & set(chosen) else "cost_by_appliance", chosen
        )
        for chosen in selections(asked.model_copy(update={"flow": None}))
    ]


def selections(asked: Particulars) -> list[Arguments]:
    """One for each combination that was named."""
    circuits = asked.circuits or ([asked.flow] if asked.flow else [])
    weighs = asked.comparing or asked.says(r"\bwhich\b| or ")
    apart = weighs and len(circuits) > 1 and len(asked.periods) < 2
    choices: list[list[Arguments]] = [
        [dates(period) for period in _run_together(asked)],
        [
            {"circuits": names}
            for names in ([[c] for c in circuits] if apart else [circuits])
            if names
        ],
        [{"from_hour": w.start_minute / 60, "to_hour": w.end_minute / 60} for w in asked.windows],
        [{"days": name} for day_type in asked.day_types for name in _day_names(day_type)],
    ]
    combined = [
        {name: value for part in parts for name, value in part.items()}
        for parts in product(*(options or [{}] for options in choices))
    ]
    if len(combined) > _MOST_CALLS:
        raise Unclear("That is more than I can answer at once. Which period should I start with?")
    if any(window.start_minute % 15 or window.end_minute % 15 for window in asked.windows):
        raise Unclear("I work in quarter hours. Which hours should I use, such as 4:15 to 9 pm?")
    return combined


def _run_together(asked: Particulars) -> list[Period]:
    periods = sorted(asked.periods, key=lambda period: period.first)
    adjoining = all((b.first - a.last).days == 1 for a, b in pairwise(periods))
    if len(periods) > 1 and adjoining and not asked.comparing and not asked.says(r"\beach\b"):
        return [Period(periods[0].first, periods[-1].last)]
    return asked.periods


def _day_names(day_type: DayType) -> list[str]:
    if day_type.label in ("weekdays", "weekends"):
        return [day_type.label.removesuffix("s")]
    return [day_name[day].lower() for day in day_type.weekdays]


def _wants_a_figure(intent: str, topic: str, asked: Particulars) -> bool:
    if intent in _USAGE:
        return topic not in ("frequency", "variability") or asked.says(r"\b(?:kwh|total)\b")
    if len(asked.periods) == 2 and asked.comparing:
        return intent != "always_on" and not asked.priced_hours
    how_much = asked.says(r"\bhow (?:much|many)\b|\bkwh\b|\btotal\b")
    when = asked.says(r"\bwhen\b|\b(?:what|which) (?:time|hour)")
    filtered = bool(asked.windows or asked.day_types)
    match intent:
        case "top_appliances":
            is_duel = len(asked.circuits) > 1 and not asked.excluding
            return is_duel or bool(asked.circuits and not (asked.excluding or asked.says("which")))
        case "weekday_weekend":
            return bool(asked.windows) or (len(asked.day_types) == 1 and not asked.comparing)
        case "peak_hours" if asked.measure == "peak_kw":
            return not when
        case "peak_hours" if topic == "profile":
            return not when and (how_much or asked.measure == "daily_mean") and filtered
        case "peak_hours":
            plain = len(asked.windows) == 1 and not asked.says(r"\bwhich\b|\brunning\b")
            return plain and not asked.priced_hours
        case "solar" if asked.flow:
            other = asked.says(r"\bhow much of\b|\b(?:sav|earn|credit|cover|self|myself|own\b)")
            wanted = asked.measure is not None or filtered or how_much
            return wanted and asked.measure != "share" and not (other or when or asked.money)
        case "solar":
            return how_much and not asked.says(r"\bhow much of\b|\b(?:roof|array|sun|ma[dk]e)")
        case "trend":
            return asked.measure == "daily_mean" and not asked.says("rolling|moving|trend")
        case "anomaly":
            return asked.measure == "peak_kw" and asked.says(r"\b(?:kw|biggest|highest|largest)\b")
        case "always_on":
            return (
                filtered
                and bool(asked.periods)
                and not asked.says("always|base|stand|phantom|vamp|idle")
            )
    return False


def _figure_calls(intent: str, asked: Particulars) -> list[Call]:
    measure = asked.measure or "total"
    if len(asked.circuits) > 1 and measure in ("highest", "lowest") and not asked.by:
        measure = "total"  # "which uses the most, the dryer or the oven?"
    is_whole = not (asked.circuits or asked.windows or asked.day_types)
    if asked.money and measure in ("highest", "lowest") and asked.by == "month" and is_whole:
        return [Call("get_bills", dates(next(iter(asked.periods), None)))]
    if intent == "top_appliances" and not asked.says(r"\btogether|\bcombined"):
        asked = asked.model_copy(update={"comparing": asked.comparing or len(asked.circuits) > 1})
    if asked.excluding:
        return _all_but(asked)
    if intent == "compare_periods" and len(asked.day_types) == 2 and len(asked.periods) < 2:
        return reading_calls("weekday_weekend", "", asked)
    one_thing = len(asked.circuits) < 2 and len(asked.windows) < 2 and len(asked.day_types) < 2
    if (len(asked.periods) == 2 and asked.comparing) or (
        intent == "compare_periods" and len(asked.periods) < 2 and one_thing and asked.comparing
    ):
        this, other = (*asked.periods, None, None)[:2]
        if this and other and asked.says(r"\b(?:from|between)\b") and this.first < other.first:
            this, other = other, this  # "from June to July" is July's change
        if asked.money and is_whole:
            return [Call("explain_bill_change", dates(this) | dates(other, "other_"))]
        if asked.money:
            return cost_calls(asked)
        measure = measure if measure in ("daily_mean", "mean_kw", "peak_kw") else "total"
        fixed = dates(this) | dates(other, "other_") | {"measure": measure}
        undated = asked.model_copy(update={"periods": [], "comparing": False})
        return [Call("compare_periods", chosen | fixed) for chosen in selections(undated)]
    if asked.money and measure in ("total", "daily_mean", "share"):
        return cost_calls(asked)
    if measure == "share" and not (
        asked.circuits or asked.flow or asked.windows or asked.day_types
    ):
        raise Unclear("The share of which appliance, or of which hours?")
    if measure == "daily_mean" and asked.by == "hour":
        measure = "mean_kw"
    by = None if asked.by == "day" and measure == "daily_mean" else asked.by
    return [
        Call("query_usage", chosen | {"measure": measure, "by": by}) for chosen in selections(asked)
    ]


def _all_but(asked: Particulars) -> list[Call]:
    """The whole and the part, of which the answer is the difference."""
    parts = selections(asked.model_copy(update={"comparing": False}))
    if len(parts) > 1 or asked.money or asked.measure not in (None, "total"):
        raise Unclear(
            "I can leave an appliance out only of one total in kWh. Shall I answer for the whole "
            "home instead?",
            ["Yes"],
            widens=True,
        )
    return [Call("query_usage", parts[0] | {"circuits": []}), Call("query_usage", parts[0])]
