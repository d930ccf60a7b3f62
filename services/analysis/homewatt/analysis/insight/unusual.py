"""Days that stand out from those around them, once the weather is allowed for."""

from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import BaseModel, Field

from homewatt.analysis.insight.appliances import each_circuit
from homewatt.analysis.insight.patterns import by_the_day
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.inputs import Circuits
from homewatt.analysis.study.report import Report, chart, tidy
from homewatt.analysis.study.selection import Household, Insight, Study, study
from homewatt.analysis.study.subjects import spoken
from homewatt.analysis.study.weather import FEWEST_DAYS, Weather, model_of, weekend_days
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Invalid

_NEIGHBOUR_DAYS = 14
_SIGMAS = 3.5
_SIGMA_PER_MAD = 1.4826
_LEAST_SHARE, _LEAST_KWH = 0.2, 0.5
_MOST_DAYS, _MOST_LISTED, _MOST_SAID = 366, 30, 3


class UnusualDay(BaseModel):
    day: date
    kwh: float
    expected_kwh: float
    temperature_c: float | None = Field(description="The day's mean.")
    circuit: str | None = Field(
        description="The circuit that accounts for most of it, if one does."
    )


class UnusualDays(Insight):
    days: list[UnusualDay] = Field(description="The most unusual first.")
    weather_allowed_for: bool


def days_to_judge(household: Household, asked: Circuits) -> tuple[Study, Study]:
    """The days asked about, at most the latest year of them, and the longer run to learn from."""
    found = by_the_day(study(household, asked))
    if found.period.days > _MOST_DAYS:
        found = study(household, asked, Period.ending(found.period.last, _MOST_DAYS))
    around = Period.ending(found.period.last + _NEIGHBOUR_DAYS * DAY, _MOST_DAYS + _NEIGHBOUR_DAYS)
    around = around.overlap(household.span()) or found.period
    around = Period(min(around.first, found.period.first), max(around.last, found.period.last))
    return found, study(household, asked, around, found.subject)


def unusual_days(found: Study, history: Study, weather: Weather | None) -> UnusualDays:
    actual = history.daily_kwh
    if np.isfinite(actual).sum() < FEWEST_DAYS:
        raise Invalid(
            f"Telling what is unusual takes {FEWEST_DAYS} whole days of readings, and there are "
            f"{np.isfinite(actual).sum()}. Import a longer file.",
            code="TOO_SHORT",
        )
    daily_c = weather.daily_c(history.timeline) if weather else np.full(len(actual), np.nan)
    model = model_of(history, weather)
    expected = _expected(history, model.weather_kwh(daily_c) if model else 0 * actual)
    excess = actual - expected
    spread = np.fmax(_nearby_median(np.abs(excess)), np.nanmedian(np.abs(excess)))
    least_kwh = np.maximum(_LEAST_KWH, _LEAST_SHARE * np.abs(expected))
    stands_out = np.abs(excess) > np.maximum(_SIGMAS * _SIGMA_PER_MAD * spread, least_kwh)

    offset = (found.period.first - history.period.first).days
    asked = slice(offset, offset + found.period.days)
    flagged = offset + np.flatnonzero(stands_out[asked])
    flagged = flagged[np.argsort(-np.abs(excess[flagged]), kind="stable")]
    causes = _circuit_excesses(history) if len(flagged) else {}
    days = [
        UnusualDay(
            day=history.timeline.dates[day],
            kwh=round(actual[day], 4),
            expected_kwh=round(expected[day], 4),
            temperature_c=tidy(daily_c[day]),
            circuit=_cause(causes, day, excess[day]),
        )
        for day in flagged[:_MOST_LISTED]
    ]

    report = found.report()
    if not np.isfinite(excess[asked]).any():
        report.say(f"No whole day {found.during} has enough days around it to be judged.")
    elif found.period.days == 1:
        verdict = "unusual" if days else "within the usual range"
        if not days and abs(excess[offset]) > max(_LEAST_KWH, expected[offset] / 2):
            verdict = "a wide gap, though days around then vary widely too"
        report.say(
            f"{found.subject.did(report.kwh('total', actual[offset]))} {found.during}, against "
            f"{report.kwh('expected', expected[offset])} expected, which is "
            f"{verdict}."
        )
        if days and days[0].circuit:
            report.say(f"Most of the difference was the {spoken(days[0].circuit)}.")
    else:
        _say_days(report, found, days, len(flagged), bool(model))
    if model and weather:
        report.note(f"Temperature is allowed for. Weather: {weather.source}.")
    elif np.isfinite(daily_c).sum() >= FEWEST_DAYS:
        report.note("Use here hardly follows the temperature, so no allowance was made for it.")
    else:
        report.note("Temperatures are unknown, so a heat wave or cold snap may show as unusual.")
    lines = {"actual": actual[asked], "expected": expected[asked]}
    labels = list(map(str, found.timeline.dates))
    return UnusualDays(
        **report.fields(chart("line", f"Daily {found.subject.noun}", "kWh", labels, lines)),
        coverage=found.coverage,
        days=days,
        weather_allowed_for=model is not None,
    )


def _expected(history: Study, weather_kwh: Floats) -> Floats:
    """The weather's part, the weekend's, and the median of what is left on nearby days."""
    rest, weekend = history.daily_kwh - weather_kwh, weekend_days(history.timeline)
    weekday_level = _nearby_median(np.where(weekend, np.nan, rest))
    extra = (rest - weekday_level)[weekend]
    extra = extra[np.isfinite(extra)]
    weekend_kwh = weekend * (float(np.median(extra)) if len(extra) >= 4 else 0)
    return np.maximum(weather_kwh + weekend_kwh + _nearby_median(rest - weekend_kwh), 0)


def _nearby_median(values: Floats) -> Floats:
    padded = np.pad(values, _NEIGHBOUR_DAYS, constant_values=np.nan)
    windows = np.sort(sliding_window_view(padded, 2 * _NEIGHBOUR_DAYS + 1), axis=1)  # NaN last
    known, rows = np.isfinite(windows).sum(axis=1), np.arange(len(values))
    middle = (windows[rows, (known - 1) // 2] + windows[rows, known // 2]) / 2
    return np.where(known >= 5, middle, np.nan)


def _circuit_excesses(history: Study) -> dict[str, Floats]:
    if len(history.subject.circuits) == 1 or history.subject.flow in ("solar", "export"):
        return {}
    return {
        one.subject.circuits[0]: one.daily_kwh - _nearby_median(one.daily_kwh)
        for one in each_circuit(history)
    }


def _cause(excesses: dict[str, Floats], day: int, excess_kwh: float) -> str | None:
    shares = {name: kwh[day] / excess_kwh for name, kwh in excesses.items()}
    return max((n for n in shares if shares[n] > 0.5), key=lambda n: shares[n], default=None)


def _say_days(
    report: Report, found: Study, days: list[UnusualDay], how_many: int, by_weather: bool
) -> None:
    counted = report.count("unusual days", how_many, "day")
    verdict = f"was unusual on {counted}" if how_many else "had no unusual day"
    allowing = ", allowing for the weather" if by_weather else ""
    report.say(f"{found.subject.noun} {verdict} {found.during}{allowing}.")
    for one in days[:_MOST_SAID]:
        cause = f", mostly the {spoken(one.circuit)}" if one.circuit else ""
        report.say(
            f"{one.day:%A}, {wording.day(one.day)} was "
            f"{'high' if one.kwh > one.expected_kwh else 'low'}: "
            f"{report.kwh(str(one.day), one.kwh)} against "
            f"{report.kwh(f'{one.day} expected', one.expected_kwh)} expected{cause}."
        )
