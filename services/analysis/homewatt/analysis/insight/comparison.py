"""One period against another."""

from pydantic import BaseModel, Field

from homewatt.analysis.insight.inputs import Comparison, Dates
from homewatt.analysis.insight.periods import DAY, Period, month_start
from homewatt.analysis.insight.query import mean_kw, peak_of
from homewatt.analysis.insight.report import Report, chart, tidy
from homewatt.analysis.insight.study import Coverage, Household, Insight, Study, study
from homewatt.analysis.insight.subjects import circuit_subject, spoken
from homewatt.shared import wording
from homewatt.shared.errors import Invalid

_FAIR_PERCENT = 95
_MEASURES = {
    "total": ("total", "kWh"),
    "daily_mean": ("daily mean", "kWh"),
    "mean_kw": ("mean power", "kW"),
    "peak_kw": ("peak power", "kW"),
}


class Change(BaseModel):
    name: str
    unit: str
    value: float
    other_value: float
    difference: float = Field(description="This period less the other.")
    percent: float | None = Field(description="Of the other period's value.")


class PeriodComparison(Insight):
    other_coverage: Coverage
    changes: list[Change] = Field(description="Total, daily mean, mean power and peak power.")
    circuits: list[Change] = Field(description="kWh a day, largest change first.")


def change(name: str, unit: str, value: float, other_value: float) -> Change:
    return Change(
        name=name,
        unit=unit,
        value=round(value, 4),
        other_value=round(other_value, 4),
        difference=round(value - other_value, 4),
        percent=tidy(100 * (value / other_value - 1)) if other_value > 1e-6 else None,
    )


def is_given(dates: Dates) -> bool:
    return bool(dates.first or dates.last or dates.period)


def _latest_period(span: Period) -> Period:
    """The last whole month, if the one before it is whole too; else the later half of the data."""
    month = Period.of_months(month_start(span.last + DAY, -1), 1)
    if month.before().first >= span.first:
        return month
    half = max(1, span.days // 2)
    return Period.ending(span.last, half if half < 7 else half - half % 7)


def compare(household: Household, asked: Comparison) -> PeriodComparison:
    span = household.span()
    this = study(household, asked, None if is_given(asked) else _latest_period(span))
    other_period = this.period.before()
    if is_given(asked.other):
        other_period = household.period(asked.other, span)
    other = study(household, asked, other_period)
    if this.subject != other.subject:
        this, other = _on_one_footing(this, other)
    if asked.measure == "peak_kw":
        this, other = this.timed(), other.timed()

    values, other_values = _measures(this), _measures(other)
    changes = {
        key: change(*_MEASURES[key], value, other_values[key])
        for key, value in values.items()
        if key in other_values
    }
    main = changes.get(asked.measure, changes["total"])
    report = this.report()
    report.note(*other.report().notes)
    daily = changes.get("daily_mean")
    is_patchy = min(this.coverage.percent, other.coverage.percent) < _FAIR_PERCENT
    if by_the_day := daily if is_patchy and main is changes["total"] else None:
        main = by_the_day
    _say_change(report, this, other, main)
    if by_the_day:
        report.say("Some readings are missing, so days are compared and not totals.")
    if daily and main is changes["total"] and abs(this.measured_days - other.measured_days) > 0.5:
        report.say(
            f"The periods have {report.count('days', this.coverage.days_with_data, 'day')} and "
            f"{report.count('other days', other.coverage.days_with_data, 'day')} of readings; a "
            f"day averaged {report.kwh('daily mean', daily.value)} against "
            f"{report.kwh('other daily mean', daily.other_value)}."
        )
    circuits = circuit_changes(this, other)
    say_movers(report, "The largest changes were", circuits)
    title, labels = f"{this.subject.noun}: {main.name}", [str(other.period), str(this.period)]
    bars = chart("bar", title, main.unit, labels, {main.name: [main.other_value, main.value]})
    return PeriodComparison(
        **report.fields(bars),
        coverage=this.coverage,
        other_coverage=other.coverage,
        changes=list(changes.values()),
        circuits=circuits,
    )


def _on_one_footing(this: Study, other: Study) -> tuple[Study, Study]:
    for subject in (this.subject, other.subject):
        pair = this.about(subject), other.about(subject)
        if all(one.load.measured.any() for one in pair):
            return pair
    raise Invalid(
        "One period has only grid readings and the other only consumption, which differ by solar. "
        "Import the same kind of file for both."
    )


def _measures(found: Study) -> dict[str, float]:
    peak = peak_of(found)
    values = {
        "total": found.load.total_kwh,
        "daily_mean": found.daily_mean_kwh,
        "mean_kw": mean_kw(found),
        "peak_kw": peak.kw if peak else None,
    }
    return {key: value for key, value in values.items() if value is not None}


def _say_change(report: Report, this: Study, other: Study, main: Change) -> None:
    gap = report.amount(f"difference in {main.name}", main.difference, main.unit, signed=False)
    up = main.difference > 0
    if main.name == "total":
        opening = this.subject.did(f"{gap} {'more' if up else 'less'}")
    else:
        opening = f"The {main.name} of {this.subject.noun} was {gap} {'higher' if up else 'lower'}"
    percent = ""
    if main.percent is not None:
        size = report.amount("change", main.percent, "%", signed=False)
        percent = f", {'up' if up else 'down'} {size}" * (abs(main.percent) >= 0.05)
    report.say(
        f"{opening} {this.during} than {other.period.during}: "
        f"{report.amount(f'{main.name}, {this.period}', main.value, main.unit)} against "
        f"{report.amount(f'{main.name}, {other.period}', main.other_value, main.unit)}{percent}."
    )


def circuit_changes(this: Study, other: Study) -> list[Change]:
    subject = this.subject
    if subject.flow in ("solar", "export") or len(subject.circuits) == 1:
        return []
    changes = []
    for name in subject.circuits or this.readings.circuits:
        circuit = circuit_subject(this.readings, [name])
        now, then = this.about(circuit).daily_mean_kwh, other.about(circuit).daily_mean_kwh
        if now is not None and then is not None:
            changes.append(change(name, "kWh a day", now, then))
    return sorted(changes, key=lambda one: -abs(one.difference))


def say_movers(report: Report, opening: str, circuits: list[Change]) -> None:
    parts = []
    for one in circuits[:3]:
        if abs(one.difference) >= 0.05:
            size = report.amount(f"{one.name} change a day", one.difference, "kWh", signed=False)
            direction = "up" if one.difference > 0 else "down"
            parts.append(f"{spoken(one.name)} ({direction} {size} a day)")
    if parts:
        report.say(f"{opening} {wording.listing(parts)}.")
