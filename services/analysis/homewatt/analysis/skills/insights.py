"""What the readings say."""

from typing import Any, Literal

from homewatt.analysis.billing.rebilling import as_lived
from homewatt.analysis.end_uses.as_circuits import with_all_estimates, with_estimates
from homewatt.analysis.end_uses.equipment import MODES
from homewatt.analysis.end_uses.split import EndUse
from homewatt.analysis.insight import appliances, patterns, unusual
from homewatt.analysis.insight.always_on import AlwaysOn, always_on
from homewatt.analysis.insight.bill_change import BillChange, bill_change, choose_bills
from homewatt.analysis.insight.overview import Overview, overview
from homewatt.analysis.insight.peak_hours import PeakHours, peak_hours
from homewatt.analysis.insight.solar import Solar, solar
from homewatt.analysis.insight.status import DataStatus, data_status
from homewatt.analysis.insight.weather_effect import weather_effect
from homewatt.analysis.study.inputs import (
    Circuits,
    Dates,
    Selection,
    SolarQuery,
    Trend,
    TwoBills,
    Variability,
)
from homewatt.analysis.study.loading import load_household, load_weather
from homewatt.analysis.study.selection import Household, Insight, study
from homewatt.analysis.tariffs.store import find_tariff, load_tariff
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.results import Result
from homewatt.shared.skills import Nothing, Skill, skill

_GET = "GET /v1/homes/{home}/insights"


def _household(ctx: Context, asked: Circuits) -> Household:
    return with_estimates(ctx, load_household(ctx), asked.circuits)


@skill("read", f"{_GET}/data", model=True, mcp=True)
def describe_data(ctx: Context, _: Nothing) -> DataStatus:
    """The dates, interval, gaps and circuits of the home's readings."""
    tariff = find_tariff(ctx)
    return data_status(load_household(ctx), tariff.name if tariff else None)


@skill("read", f"{_GET}/summary")
def summarize_home(ctx: Context, dates: Dates) -> Overview:
    """Use, cost, largest circuits, peak and always-on load in one answer."""
    return overview(study(load_household(ctx), dates), find_tariff(ctx))


@skill("read", f"{_GET}/appliances", model=True, mcp=True)
def rank_appliances(ctx: Context, asked: Selection) -> appliances.Ranking:
    """Circuits and estimated end uses by kWh, with shares and the rest."""
    if asked.circuits:
        return appliances.ranking(_household(ctx, asked), asked)
    return appliances.ranking(with_all_estimates(ctx, load_household(ctx)), asked)


@skill("read", f"{_GET}/profile")
def load_profile(ctx: Context, asked: Selection) -> patterns.Profile:
    """The average day hour by hour, with base load, peak and load factor."""
    return patterns.profile(_household(ctx, asked), asked)


@skill("read", f"{_GET}/heat-map")
def usage_heat_map(ctx: Context, asked: Selection) -> Insight:
    """Mean kW in every hour of every day, for up to a year."""
    return patterns.heat_map(_household(ctx, asked), asked)


@skill("read", f"{_GET}/peak-hours")
def analyze_peak_hours(ctx: Context, asked: Selection) -> PeakHours:
    """Use in the tariff's dearest hours, or in given hours, and the most that moving it saves."""
    return peak_hours(_household(ctx, asked), asked, find_tariff(ctx))


@skill("read", f"{_GET}/weekday-weekend")
def compare_weekday_weekend(ctx: Context, asked: Circuits) -> patterns.WeekSplit:
    """A weekend day against a weekday: energy, peak and hourly shape."""
    return patterns.week_split(_household(ctx, asked), asked)


@skill("read", f"{_GET}/trend")
def usage_trend(ctx: Context, asked: Trend) -> patterns.RollingTrend:
    """Whether daily use is rising or falling, by a rolling average."""
    return patterns.trend(_household(ctx, asked), asked)


@skill("read", f"{_GET}/frequency")
def usage_frequency(ctx: Context, asked: Circuits) -> appliances.Frequency:
    """How many hours a day circuits run, and at what times. By default, the five largest."""
    return appliances.frequency(_household(ctx, asked), asked)


@skill("read", f"{_GET}/variability")
def usage_variability(ctx: Context, asked: Variability) -> appliances.Steadiness:
    """How much use varies by hour, day, week or month, for the home and its largest circuits."""
    return appliances.variability(_household(ctx, asked), asked)


@skill("read", f"{_GET}/solar")
def analyze_solar(ctx: Context, asked: SolarQuery) -> Solar:
    """Existing panels: output, hours, self-use, and how circuits line up with them."""
    return solar(load_household(ctx), asked)


@skill("read", f"{_GET}/always-on")
def always_on_load(ctx: Context, dates: Dates) -> AlwaysOn:
    """Standby load in watts, and its cost a year."""
    found, tariff = study(load_household(ctx), dates), find_tariff(ctx)
    try:
        lived = as_lived(found.household, tariff) if tariff else None
    except (Conflict, Invalid):  # too little was measured to bill, but not to see the load
        lived = None
    return always_on(found, lived)


@skill("read", f"{_GET}/unusual-days")
def find_unusual_days(ctx: Context, asked: Circuits) -> unusual.UnusualDays:
    """Days of unusually high or low use, allowing for the weather."""
    found, history = unusual.days_to_judge(_household(ctx, asked), asked)
    return unusual.unusual_days(found, history, load_weather(ctx, history.period))


@skill("read", f"{_GET}/weather-effect")
def measure_weather_effect(ctx: Context, dates: Dates) -> Result:
    """How much daily use rises with each degree of heat or cold."""
    found = study(load_household(ctx), dates)
    return weather_effect(found, load_weather(ctx, found.period))


@skill("read", f"{_GET}/bill-change", model=True, mcp=True)
def explain_bill_change(ctx: Context, asked: TwoBills) -> BillChange:
    """Why a bill (default: the latest) differs from another: days, prices, weather, appliances."""
    household, tariff = load_household(ctx), load_tariff(ctx)
    pair = choose_bills(household, asked, tariff)
    weather = load_weather(ctx, pair.history(household), with_sun=False)
    # The weather's own part is surer than estimated heating, and always-on changes are smoothed.
    left_out: list[EndUse] = ["always_on", *(MODES if weather else ())]
    return bill_change(with_all_estimates(ctx, household, left_out), pair, tariff, weather)


_PATTERNS: dict[str, Skill[Any, Any]] = {
    "summary": summarize_home,
    "profile": load_profile,
    "peak_hours": analyze_peak_hours,
    "weekday_weekend": compare_weekday_weekend,
    "trend": usage_trend,
    "frequency": usage_frequency,
    "variability": usage_variability,
    "solar": analyze_solar,
    "always_on": always_on_load,
    "unusual_days": find_unusual_days,
}


class Pattern(Circuits):
    pattern: Literal[
        "summary",
        "profile",
        "peak_hours",
        "weekday_weekend",
        "trend",
        "frequency",
        "variability",
        "solar",
        "always_on",
        "unusual_days",
    ]


@skill("read", model=True, mcp=True)
def analyze_pattern(ctx: Context, asked: Pattern) -> Result:
    """One pattern in the readings. `profile` is the average day; `frequency`, hours of running."""
    chosen = _PATTERNS[asked.pattern]
    arguments = asked.model_dump(exclude={"pattern"}, exclude_defaults=True)
    result: Result = chosen(ctx, chosen.parse(arguments))
    return result
