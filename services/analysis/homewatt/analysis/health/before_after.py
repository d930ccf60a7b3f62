"""Did it work? Use before and after a date, allowing for the weather or the season."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from pydantic import Field

from homewatt.analysis.health.costs import MONTH_DAYS, Pricer
from homewatt.analysis.health.history import YEAR_DAYS, History, known
from homewatt.analysis.health.step_estimate import Step, estimate_step
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report, chart, tidy
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.subjects import Subject
from homewatt.analysis.study.weather import fit, weekend_days
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Conflict
from homewatt.shared.results import Chart, Result

FEWEST_DAYS = 14
_SEASONS_KNOWN_DAYS = 300
_WEATHER_KNOWN_SHARE = 0.8
_CHARTED_DAYS = 120

Allowance = Literal["weather", "season", "nothing"]
Verdict = Literal["fell", "rose", "unclear", "too_soon"]


class BeforeAfter(Result):
    on: date
    name: str | None
    verdict: Verdict
    days_before: int
    days_after: int
    before_kwh: float | None = Field(None, description="A day, as measured.")
    after_kwh: float | None = None
    change_kwh: float | None = Field(None, description="A day, after the allowance.")
    low_kwh: float | None = Field(None, description="With `high_kwh`, the change's 95% range.")
    high_kwh: float | None = None
    monthly_cost: float | None = Field(None, description="Of a clear change; negative is saved.")
    allowed_for: Allowance | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Whole days of use, but for the day of the change itself."""

    history: History
    subject: Subject
    on: date
    kwh: Floats

    @staticmethod
    def of(history: History, subject: Subject, on: date) -> "Comparison":
        kwh = _daily_kwh(history, subject)
        kwh[(on - history.period.first).days] = np.nan
        return Comparison(history, subject, on, kwh)

    @property
    def split(self) -> int:
        return (self.on - self.history.period.first).days

    @property
    def earlier_kwh(self) -> Floats:
        return known(self.kwh[: self.split])

    @property
    def later_kwh(self) -> Floats:
        return known(self.kwh[self.split :])

    def step(self) -> tuple[Step, Allowance]:
        weekend = weekend_days(self.history.grid.timeline)
        weather = self._weather_columns()
        used = np.isfinite(self.kwh + weather.sum(axis=1))
        day = np.flatnonzero(used) - self.split
        step = estimate_step(day, self.kwh[used], weather[used], weekend[used].astype(float))
        if weather.shape[1]:
            return step, "weather"
        return step, "season" if len(day) >= _SEASONS_KNOWN_DAYS else "nothing"

    def _weather_columns(self) -> Floats:
        """Sunshine for panels, else degree days; none if unknown, or if use does not follow."""
        history, none = self.history, np.empty((len(self.kwh), 0))
        is_solar = self.subject.flow in ("solar", "export")
        weather = history.sunshine_kwh_m2 if is_solar else history.felt_c
        for side in (slice(self.split), slice(self.split, None)):
            days = len(known((self.kwh + weather)[side]))
            if days < max(FEWEST_DAYS, _WEATHER_KNOWN_SHARE * len(known(self.kwh[side]))):
                return none
        if is_solar:
            return weather[:, None]
        weekend = weekend_days(history.grid.timeline)
        is_earlier = np.arange(len(self.kwh)) < self.split
        model = fit(self.kwh, weather, weekend) or fit(
            np.where(is_earlier, self.kwh, np.nan), weather, weekend
        )
        if model is None:
            return none
        parts = (model.heating_kwh(weather), model.cooling_kwh(weather))
        return np.column_stack([part for part in parts if np.nanmax(part) > 0])


def _daily_kwh(history: History, subject: Subject) -> Floats:
    total: Floats = np.sum([history.daily_kwh(series) for series in subject.series], axis=0)
    return total


def period_around(household: Household, subject: Subject, on: date, last: date | None) -> Period:
    """Up to a year on each side."""
    span = household.span(subject.series)
    if on <= span.first:
        raise Conflict(
            f"Your readings start on {wording.day(span.first)}, so there is nothing from before "
            f"{wording.day(on)} to compare with. Add older readings.",
            code="TOO_SHORT",
        )
    end = min(span.last, on + YEAR_DAYS * DAY, last or span.last)
    return Period(max(span.first, on - YEAR_DAYS * DAY), max(end, on))


def before_and_after(
    report: Report, compared: Comparison, name: str | None, pricer: Pricer
) -> BeforeAfter:
    earlier_kwh, later_kwh = compared.earlier_kwh, compared.later_kwh
    since = wording.day(compared.on) + (f" (“{name}”)" if name else "")
    result = BeforeAfter(
        on=compared.on,
        name=name,
        verdict="too_soon",
        days_before=len(earlier_kwh),
        days_after=len(later_kwh),
    )
    if min(len(earlier_kwh), len(later_kwh)) < FEWEST_DAYS:
        _say_too_soon(report, result, since)
        return result.model_copy(update=report.fields())

    step, result.allowed_for = compared.step()
    result.before_kwh, result.after_kwh = tidy(earlier_kwh.mean()), tidy(later_kwh.mean())
    result.change_kwh = tidy(step.kwh)
    result.low_kwh, result.high_kwh = (tidy(step.kwh + sign * step.margin_kwh) for sign in (-1, 1))
    allowing = "" if result.allowed_for == "nothing" else f", allowing for the {result.allowed_for}"
    if abs(step.kwh) > max(step.margin_kwh, 0.005):
        result.verdict = "rose" if step.kwh > 0 else "fell"
        _say_change(report, compared, step, f"after {since}{allowing}")
        result.monthly_cost = _say_cost(report, compared, step, pricer)
    else:
        result.verdict = "unclear"
        _say_unclear(report, compared, step, f"after {since}", allowing)
    report.say(
        f"As measured, it averaged {report.kwh('before, a day', earlier_kwh.mean())} a day over "
        f"{report.count('days before', len(earlier_kwh), 'day')} before, and "
        f"{report.kwh('after, a day', later_kwh.mean())} over "
        f"{report.count('days after', len(later_kwh), 'day')} after."
    )
    _note_method(report, compared, result.allowed_for)
    return result.model_copy(update=report.fields(_picture(compared)))


def _say_too_soon(report: Report, result: BeforeAfter, since: str) -> None:
    is_soon = result.days_after < FEWEST_DAYS
    side, days = ("after", result.days_after) if is_soon else ("before", result.days_before)
    report.say(
        f"{'It is too soon to tell' if is_soon else 'I cannot tell'}: your readings have "
        f"{report.count(f'days {side}', days, 'whole day')} {side} {since}, and it takes at least "
        f"{report.count('days needed', FEWEST_DAYS, 'day')} of daily or finer readings on each "
        f"side. Add {'newer' if is_soon else 'older'} readings."
    )


def _say_change(report: Report, compared: Comparison, step: Step, when: str) -> None:
    size = report.amount("change a day", step.kwh, "kWh", signed=False)
    least = report.kwh("at least", abs(step.kwh) - step.margin_kwh)
    most = report.kwh("at most", abs(step.kwh) + step.margin_kwh)
    report.say(
        f"{compared.subject.noun} {'rose' if step.kwh > 0 else 'fell'} by about {size} a day "
        f"{when}. The true change is very likely between {least} and {most}."
    )


def _say_cost(report: Report, compared: Comparison, step: Step, pricer: Pricer) -> float | None:
    """The change is taken to fall in the hours in which the subject draws its power."""
    history, subject = compared.history, compared.subject
    shape = np.nansum([history.hourly_kw(series) for series in subject.series], axis=(0, 1))
    shape = np.maximum(shape, 0) if shape.max() > 0 else np.ones(24)
    draw_kwh = -step.kwh if subject.flow in ("solar", "export") else step.kwh
    later = Period(compared.on + DAY, history.period.last)
    cost = pricer.monthly_cost(draw_kwh * shape / shape.sum(), later)
    if cost is None:
        energy = report.amount("change a month", MONTH_DAYS * step.kwh, "kWh", signed=False)
        report.say(f"That is about {energy} a month.")
    else:
        amount = report.money("cost a month", cost, signed=False)
        report.say(f"That {'costs' if cost > 0 else 'saves'} about {amount} a month.")
    return cost


def _say_unclear(
    report: Report, compared: Comparison, step: Step, when: str, allowing: str
) -> None:
    report.fact("change a day", step.kwh, "kWh", "an estimate, which could be chance")
    less = report.kwh("at most less", max(0, step.margin_kwh - step.kwh))
    more = report.kwh("at most more", max(0, step.margin_kwh + step.kwh))
    report.say(
        f"I can't tell any change in {compared.subject.noun} {when} from its usual ups and "
        f"downs. It could be anything from {less} a day less to {more} more{allowing}."
    )
    if not compared.subject.circuits and compared.subject.flow in ("consumption", "import"):
        report.note("A smart plug or a circuit monitor shows a change in one appliance far better.")


def _note_method(report: Report, compared: Comparison, allowed_for: Allowance) -> None:
    weather = compared.history.weather
    if allowed_for == "weather" and weather:
        report.note(f"Weather: {weather.source}.")
    elif weather is None:
        report.note("The weather is unknown. Set the home's location for a narrower range.")
    if allowed_for != "weather" and compared.history.period.days < YEAR_DAYS + 2 * FEWEST_DAYS:
        report.note(
            "No season is in the readings twice, so the estimate rests on the trend on each side "
            "of the date, and the range is wide."
        )
    report.note(
        "The range is meant to hold the true change 19 times in 20. Anything else that changed "
        "at about the same time, such as a holiday or a guest, is counted too."
    )


def _picture(compared: Comparison) -> Chart:
    shown = slice(max(compared.split - _CHARTED_DAYS, 0), compared.split + _CHARTED_DAYS)
    is_later = np.arange(len(compared.kwh)) > compared.split
    kwh = _daily_kwh(compared.history, compared.subject)
    lines = {
        "before": np.where(is_later, np.nan, kwh)[shown],
        "after": np.where(is_later, kwh, np.nan)[shown],
    }
    labels = list(map(str, compared.history.grid.timeline.dates[shown]))
    return chart("line", f"Daily {compared.subject.noun}", "kWh", labels, lines)
