"""The two routes whose queries fit in a URL, as calls of the engine."""

from typing import Any

from pydantic import Field

from homewatt.analysis.insight.comparison import Change, change, circuit_changes, is_given
from homewatt.analysis.query.answering import worded
from homewatt.analysis.query.engine import run
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.study.figures import mean_kw, peak_of
from homewatt.analysis.study.inputs import Comparison, Dates, Selection, UsageQuery
from homewatt.analysis.study.periods import month_start
from homewatt.analysis.study.report import tidy
from homewatt.analysis.study.selection import Coverage, Insight, Study, hour_window, study
from homewatt.shared.contracts.query import WEEKDAYS, Days, Hours, Query, Scope, Weekday
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Fact

_MEASURES: dict[str, dict[str, Any]] = {
    "daily_mean": {"per": "day"},
    "mean_kw": {"quantity": "power"},
    "peak_kw": {"quantity": "peak_power"},
}
_DAY_TYPES: dict[str, tuple[Weekday, ...]] = {
    "all": (),
    "weekday": WEEKDAYS[:5],
    "weekend": WEEKDAYS[5:],
}


class QueryAnswer(Insight):
    total_kwh: float
    daily_mean_kwh: float | None = Field(description="Over the days that have data.")
    mean_kw: float
    peak_kw: float | None = Field(description="The highest mean over 15 minutes, or one reading.")
    share_percent: float | None = Field(description="Of the whole home's use.")


class PeriodComparison(Insight):
    other_coverage: Coverage
    changes: list[Change] = Field(description="Total, daily mean, mean power and peak power.")
    circuits: list[Change] = Field(description="kWh a day, largest change first.")


def usage_query(sources: Sources, asked: UsageQuery) -> QueryAnswer:
    sources.estimate(asked.circuits)
    found = study(sources.household, asked)
    scope, parts = _scope(sources, asked), _MEASURES.get(asked.measure, {}) | {"by": asked.by}
    is_whole = found.subject.flow == "consumption" or found.subject == found.whole_home().subject
    whole = Scope(periods=scope.periods) if is_whole else scope.model_copy(update={"of": []})
    has_share = (
        bool(found.filters) if is_whole else found.whole_home().subject.flow == "consumption"
    )
    if asked.measure == "share":
        if is_whole and not has_share:
            raise Invalid("A share needs a part to measure. Name a circuit, hours or a day type.")
        parts["out_of"] = whole
    if asked.measure in ("highest", "lowest"):
        by = asked.by or ("day" if found.period.days > 1 or not found.load.timed.any() else "hour")
        parts |= {"by": by, "statistic": asked.measure}
    outcome = run(sources, Query(**dict(scope), **parts))
    result, found = worded(sources, outcome), outcome.figure.sample.study
    share = run(sources, Query(**dict(scope), out_of=whole)).figure.value if has_share else None
    if asked.measure == "total" and (share := tidy(share)) is not None:
        result.facts.append(Fact(name="share", value=share, unit="%"))
    peak = peak_of(found)
    return QueryAnswer(
        **{name: getattr(result, name) for name in Insight.model_fields},
        total_kwh=round(found.load.total_kwh, 4),
        daily_mean_kwh=tidy(found.daily_mean_kwh),
        mean_kw=round(mean_kw(found), 4),
        peak_kw=tidy(peak.kw) if peak else None,
        share_percent=tidy(share),
    )


def comparison(sources: Sources, asked: Comparison) -> PeriodComparison:
    sources.estimate(asked.circuits)
    household = sources.household
    span = household.span()
    period = study(household, asked, None if is_given(asked) else latest_period(span)).period
    before = household.period(asked.other, span) if is_given(asked.other) else period.previous()
    this, other = (
        _scope(sources, asked).model_copy(update={"periods": [Days.of(p)]})
        for p in (period, before)
    )
    outcome = run(sources, Query(**dict(this), **_MEASURES.get(asked.measure, {}), versus=other))
    assert outcome.other
    result, studies = (
        worded(sources, outcome),
        (outcome.figure.sample.study, outcome.other.sample.study),
    )
    now, then = map(_measures, studies)
    return PeriodComparison(
        **{name: getattr(result, name) for name in Insight.model_fields},
        other_coverage=studies[1].coverage,
        changes=[change(*key, value, then[key]) for key, value in now.items() if key in then],
        circuits=circuit_changes(*studies),
    )


def latest_period(span: Period) -> Period:
    """The last whole month, if the one before it is whole too; else the later half of the data."""
    month = Period.of_months(month_start(span.last + DAY, -1), 1)
    if month.previous().first >= span.first:
        return month
    half = max(1, span.days // 2)
    return Period.ending(span.last, half if half < 7 else half - half % 7)


def _scope(sources: Sources, asked: Selection) -> Scope:
    window, periods = hour_window(asked), []
    if is_given(asked):
        dates = Dates(first=asked.first, last=asked.last, period=asked.period)
        period = sources.household.period(dates, sources.household.span())
        periods = [Days.of(period)]
    weekdays = _DAY_TYPES.get(asked.days, tuple(d for d in WEEKDAYS if asked.days.startswith(d)))
    return Scope(
        of=asked.circuits,
        periods=periods,
        hours=[Hours(start=window[0], end=window[1])] if window else [],
        weekdays=list(weekdays),
    )


def _measures(found: Study) -> dict[tuple[str, str], float]:
    peak = peak_of(found)
    values = {
        ("total", "kWh"): found.load.total_kwh,
        ("daily mean", "kWh"): found.daily_mean_kwh,
        ("mean power", "kW"): mean_kw(found),
        ("peak power", "kW"): peak.kw if peak else None,
    }
    return {key: value for key, value in values.items() if value is not None}
