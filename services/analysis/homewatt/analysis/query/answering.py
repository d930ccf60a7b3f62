"""A query's outcome as a result: sentences, facts, rows and a chart."""

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.query.contrast import say_contrast, sides
from homewatt.analysis.query.engine import Figure, Outcome, paired, run
from homewatt.analysis.query.figure_text import FigureText
from homewatt.analysis.query.measures import ADDITIVE, units_measured
from homewatt.analysis.query.ranges import say_range
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.query.wording import say_figure
from homewatt.analysis.study.figures import energy_chart
from homewatt.analysis.study.groups import groups_of, natural_stretch
from homewatt.analysis.study.report import Report, chart, interval, tidy
from homewatt.analysis.study.selection import Insight, Study
from homewatt.analysis.study.short_year import short_year_caution
from homewatt.analysis.study.slot_grid import COARSE_S
from homewatt.shared.contracts.query import WEEKDAYS, Days, Hours, Query, Scope
from homewatt.shared.results import Chart

_MOST_POINTS = 800
_FAIR_PERCENT = 95


class Row(BaseModel):
    name: str
    value: float | None
    whole: bool = Field(description="Whether enough of it was measured to set beside the others.")


class QueryResult(Insight):
    value: float | None = Field(description="For the scope; of a statistic, its value or count.")
    other_value: float | None = Field(description="For `versus`.")
    unit: str
    rows: list[Row] = Field(description="With `by`: the groups picked, or else up to 800 of all.")
    picked: Scope | None = Field(description="The one group that answers, as a scope.")


def answer(sources: Sources, query: Query) -> QueryResult:
    scopes = [scope for scope in (query, query.versus, query.out_of) if scope]
    tests = [test for scope in scopes for test in scope.when]
    names = [name for scope in scopes for name in (*scope.of, *scope.less)]
    names += [name for test in tests for name in (*test.of, *test.than)]
    ranks_all = query.by == "circuit" and not query.of
    sources.estimate(names, every_use=ranks_all and query.quantity in ("energy", "cost", "power"))
    return worded(sources, run(sources, query))


def worded(sources: Sources, outcome: Outcome) -> QueryResult:
    query, figure, other = outcome.query, outcome.figure, outcome.other
    report = figure.sample.unconditioned.report()
    words = FigureText(report, query)
    shown = outcome
    if other:
        report.note(*other.sample.unconditioned.report().notes)
    if other and query.statistic in ("rise", "fall"):
        say_figure(words, figure)
        report.say(f"That is against the same {sides(figure, other)[1]}.")
    elif other:
        shown = _say_fairly(sources, words, outcome, other)
    else:
        say_figure(words, figure)
    if sources.household.readings.estimates:
        say_range(sources, words, outcome)
    if query.per == "year" and query.quantity in ADDITIVE and not query.out_of:
        _caution_first(report, query, [one for one in (figure, other) if one])
    for test in query.when:
        if test.amount:
            report.given("limit", test.amount, "")
    _note_cut_readings(report, query, figure)
    picture = _chart(FigureText(report, shown.query), shown)
    report.note(*sources.notes)
    return QueryResult(
        **report.fields(picture),
        coverage=figure.sample.unconditioned.coverage,
        value=tidy(figure.value),
        other_value=tidy(other.value) if other else None,
        unit=words.groups if query.statistic in ("count", "list", "streak") else words.unit,
        rows=_rows(query, figure),
        picked=_picked(query, figure),
    )


def _say_fairly(sources: Sources, words: FigureText, outcome: Outcome, other: Figure) -> Outcome:
    """Totals mislead when readings are missing, or one side is a kind of day that is rarer.

    Returns the figures that the answer leads with, which are those to draw.
    """
    query, report, samples = words.query, words.report, (outcome.figure.sample, other.sample)
    is_total = query.quantity in ADDITIVE[:4] and not (query.per or query.by or query.out_of)
    is_patchy = min(one.unconditioned.coverage.percent for one in samples) < _FAIR_PERCENT
    days_differ = abs(samples[0].study.measured_days - samples[1].study.measured_days) > 0.5
    if not (is_total and days_differ and all(one.study.measured_days >= 1 for one in samples)):
        say_contrast(words, outcome.figure, other)
        return outcome
    daily = run(sources, query.model_copy(update={"per": "day"}))
    assert daily.other
    each_day = FigureText(report, daily.query)
    kinds_differ = any(getattr(query, n) != getattr(query.versus, n) for n in ("weekdays", "when"))
    if is_patchy:
        say_contrast(each_day, daily.figure, daily.other)
        report.say("Some readings are missing, so days are compared and not totals.")
        return daily
    if kinds_differ and query.compare == "difference":
        each_day.amount("difference", daily.figure.value - daily.other.value)  # the answer first
        gap = outcome.figure.value - other.value
        in_all = words.amount("difference in all", gap, signed=False)
        say_contrast(each_day, daily.figure, daily.other)
        how_many = (
            "more" if samples[0].study.measured_days > samples[1].study.measured_days else "fewer"
        )
        report.say(
            f"With {how_many} such days, the total was {in_all} {'higher' if gap > 0 else 'lower'}."
        )
        return daily
    say_contrast(words, outcome.figure, other)
    days = [report.count("days", one.study.coverage.days_with_data, "day") for one in samples]
    report.say(
        f"They have {days[0]} and {days[1]} of readings; a day averaged "
        f"{words.amount('daily mean', daily.figure.value)} against "
        f"{words.amount('other daily mean', daily.other.value)}."
    )
    return outcome


def _caution_first(report: Report, query: Query, figures: list[Figure]) -> None:
    """A yearly rate from part of a year, on whichever side has less of one."""

    def days(found: Study) -> float:
        return 365 * float(units_measured(groups_of(found, None), "year")[0])

    found = min((figure.sample.unconditioned for figure in figures), key=days)
    what = "The readings used" if query.periods else "Your readings"
    if caution := short_year_caution(report, days(found), found.dates, what):
        report.sentences.insert(0, caution)


def _note_cut_readings(report: Report, query: Query, figure: Figure) -> None:
    edges_s = [round(3600 * hour) for window in query.hours for hour in (window.start, window.end)]
    group_s = {"15min": 900, "hour": 3600}.get(query.by or "", 86400)
    step_s = figure.sample.unconditioned.load.typical_step_s
    if np.gcd.reduce([*edges_s, group_s]) < step_s <= COARSE_S:
        report.note(f"Readings are {interval(step_s)}; a part of one is an even share of it.")


def _chart(words: FigureText, outcome: Outcome) -> Chart | None:
    figure, other, table = outcome.figure, outcome.other, outcome.figure.table
    what, found = words.what(figure), figure.sample.study
    if table and len(table.values) <= _MOST_POINTS:
        series = {what: table.values}
        if other and other.table and words.query.statistic not in ("rise", "fall"):
            this, that, _ = sides(figure, other)
            series = {this: table.values, that: paired(table, other.table, other.table.values)}
        labels = [table.label(index) for index in range(len(table.values))]
        return chart("bar", f"{what} by {words.group}, {found.period}", words.unit, labels, series)
    if other and not table:
        this, that, _ = sides(figure, other)
        return chart("bar", what, words.unit, [that, this], {what: [other.value, figure.value]})
    if not found.load.measured.any() or words.unit.startswith("°"):
        return None
    if table and not words.query.statistic:
        by = natural_stretch(found)
        words.report.note(f"That is too many points to draw, so the chart is by {by}.")
    return energy_chart(found)


def _rows(query: Query, figure: Figure) -> list[Row]:
    if not (table := figure.table):
        return []
    is_all = query.statistic in (None, "mean", "median")
    shown = range(len(table.values)) if is_all else figure.picks
    return [
        Row(name=table.label(i), value=tidy(table.values[i]), whole=bool(table.whole[i]))
        for i in shown[:_MOST_POINTS]
    ]


def _picked(query: Query, figure: Figure) -> Scope | None:
    table = figure.table
    if not (table and figure.picks) or query.statistic in ("mean", "median", "range", "streak"):
        return None
    if query.statistic in ("count", "list") and len(figure.picks) > 1:
        return None
    if not table.groups:
        return Scope(of=[table.circuits[figure.picks[0]]])
    key = int(table.groups.keys[figure.picks[0]])
    if query.by == "weekday":
        return Scope(weekdays=[WEEKDAYS[key]])
    if query.by == "hour_of_day":
        return Scope(hours=[Hours(start=key, end=key + 1)])
    if query.by in ("15min", "hour"):
        at = table.groups.study.timeline.time_at(key)
        hour = Hours(start=at.hour, end=at.hour + 1)
        return Scope(periods=[Days(first=at.date(), last=at.date())], hours=[hour])
    days = table.groups.days(figure.picks[0])
    return Scope(periods=[Days.of(days)])
