"""The readings that a scope chooses."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import and_, or_

import numpy as np

from homewatt.analysis.insight.appliances import each_circuit
from homewatt.analysis.insight.peak_hours import USUAL_PEAK, peak_slots
from homewatt.analysis.query import phrases
from homewatt.analysis.query.measures import ADDITIVE, PARTS_OF_A_DAY, fit_to_measure, measure
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.groups import groups_of, ranked
from homewatt.analysis.study.inputs import Selection
from homewatt.analysis.study.selection import Study, no_data, study
from homewatt.analysis.study.subjects import Subject, circuit_subject, named_subject, without
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.shared.contracts.query import WEEKDAYS, Condition, Hours, Scope
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Invalid

NIGHT = Hours(start=22, end=6)
_RELATIONS = {
    "above": np.greater,
    "below": np.less,
    "at_least": np.greater_equal,
    "at_most": np.less_equal,
}


@dataclass(frozen=True, eq=False)
class Sample:
    scope: Scope
    study: Study
    unconditioned: Study
    """Before `when` left anything out."""
    filters: tuple[str, ...]
    conditions: phrases.Conditions


def sample(sources: Sources, scope: Scope) -> Sample:
    found = _dated(sources, scope)
    timeline = found.timeline
    filters = [found.filters] if found.filters else []
    if len(scope.hours) > 1:
        windows = (timeline.between(hours.start % 24, hours.end) for hours in scope.hours)
        found = found.only(reduce(or_, windows)).timed()
        filters.append(phrases.hours(scope.hours))
    if scope.priced:
        peak = _peak(sources, found.timed())
        found = found.timed().only(peak if scope.priced == "peak" else ~peak)
        filters.append(f"in {scope.priced.replace('_', '-')} hours")
    if scope.weekdays:
        found = found.only(np.isin(timeline.weekday, [*map(WEEKDAYS.index, scope.weekdays)]))
        filters.append(phrases.weekdays(scope.weekdays))
    if scope.skip:
        skipped = [Period.of(days) for days in scope.skip]
        found = found.only(~timeline.within(skipped))
        filters.append(phrases.skipped(skipped))
    found = replace(found, filters=" ".join(filters))
    if not found.chosen.any():
        raise Invalid(f"No time falls {found.during}. Choose other days, hours or dates.")
    if not found.load.measured.any():
        span = found.household.span(found.subject.series)
        raise no_data(found.period, span, found.subject, found.filters)

    tests = [test for test in scope.when if test.unit != "circuit"]
    if not tests:
        return Sample(scope, found, found, tuple(filters), phrases.Conditions("", ""))
    met = reduce(or_ if scope.when_any else and_, (_met(sources, found, scope, t) for t in tests))
    said = phrases.conditions(
        sources.ctx.home, [(test, _judged(found, scope, test.of)) for test in tests], scope
    )
    picks_one = [(test.relation, test.count) for test in tests] in (
        [("highest", 1)],
        [("lowest", 1)],
    )
    if picks_one and found.only(met).chosen.any():
        said = said._replace(
            tests=said.tests + f" ({groups_of(found.only(met), tests[0].unit).name(0)})"
        )
    kept = replace(found.only(met), filters=" ".join([*filters, str(said)]))
    return Sample(scope, kept, found, tuple(filters), said)


def passes(test: Condition, values: Floats, whole: Mask, limit: Floats | None = None) -> Mask:
    """Which of the values meet a condition. One that is short of readings cannot be low."""
    if test.relation in ("highest", "lowest"):
        best = ranked(values, whole, test.relation == "lowest")[: test.count]
        return np.isin(np.arange(len(values)), best)
    if limit is None:
        usual = values[whole] if whole.any() else values
        limit = np.array(np.nanmean(usual) if test.amount is None else test.amount)
    sure = whole | (test.relation in ("above", "at_least"))
    return _RELATIONS[test.relation](values.round(6), (limit * test.times).round(6)) & sure


def _dated(sources: Sources, scope: Scope) -> Study:
    """With the subject, the dates and a single window of hours applied."""
    household, periods = sources.household, _joined(scope)
    household.span()  # refuses a home with no readings before any name is looked up
    hull = Period(periods[0].first, periods[-1].last) if periods else None
    window = scope.hours[0] if len(scope.hours) == 1 else None
    asked = Selection(from_hour=window.start, to_hour=window.end) if window else Selection()
    names, less = (["import"], ["export"]) if scope.of == ["net"] else (scope.of, scope.less)
    if scope.of == ["net"] and not household.readings.exported:
        less = []
    if scope.of == ["unmetered"]:
        names, less = [], [*household.readings.circuits]
    found = study(household, asked, hull, named_subject(household.readings, names))
    if less:
        found = found.about(_less(found, less))
    if len(periods) > 1:
        found = replace(found, periods=tuple(periods))
    return found.only(found.dated)


def _joined(scope: Scope) -> list[Period]:
    periods: list[Period] = []
    for days in sorted(scope.periods, key=lambda days: days.first):
        if periods and (days.first - periods[-1].last).days <= 1:
            periods[-1] = Period(periods[-1].first, max(periods[-1].last, days.last))
        else:
            periods.append(Period.of(days))
    return periods


def _less(found: Study, names: list[str]) -> Subject:
    whole, part = found.subject, named_subject(found.readings, names) or found.whole_home().subject
    if not (whole.circuits and part.circuits):
        return without(whole, part)
    if kept := [name for name in whole.circuits if name not in part.circuits]:
        return circuit_subject(found.readings, kept)
    raise Invalid(f"Nothing is left of {whole.who} without {part.who}. Leave less out.")


def _peak(sources: Sources, found: Study) -> Mask:
    tariff = find_tariff(sources.ctx)
    if tariff is None:
        sources.notes.append("No tariff is set, so the peak is taken as 4 pm to 9 pm.")
        return found.timeline.between(*USUAL_PEAK)
    peak = peak_slots(replace(found, chosen=found.timeline.everything), tariff)
    if not peak.any():
        raise Invalid(
            f"Your tariff has the same price all day {found.period.during}, so it has no peak "
            "hours. Name the hours that you mean, such as 4 to 9 pm."
        )
    return peak


def _judged(found: Study, scope: Scope, names: list[str]) -> Subject:
    if names == scope.of:
        return found.subject
    return named_subject(found.readings, names) or found.whole_home().subject


def _met(sources: Sources, found: Study, scope: Scope, test: Condition) -> Mask:
    timeline, is_relative = found.timeline, test.amount is None and not test.than
    times = found.chosen if test.within else found.dated
    if test.unit == "night" and not (test.within and scope.hours):
        times = times & timeline.between(NIGHT.start, NIGHT.end)
    if test.unit == "weekend":
        times = times & (timeline.weekday >= 5)
    judged = replace(found, chosen=times, subject=_judged(found, scope, test.of))
    judged = fit_to_measure(sources, judged, test.quantity)
    if test.unit in PARTS_OF_A_DAY:
        judged = judged.timed()
    groups = groups_of(judged, test.unit)
    values = measure(sources, groups, test.quantity)
    if is_relative:  # "the hottest weekday" is the hottest among weekdays
        values = np.where(groups.holding(found.chosen), values, np.nan)
    limit = None
    if test.than:
        rival = replace(groups, study=judged.about(_judged(found, scope, test.than)))
        limit = measure(sources, rival, test.quantity)
    whole = groups.whole | (test.quantity not in ADDITIVE)
    return groups.slots(passes(test, values, whole & np.isfinite(values), limit))


def circuits_of(found: Study) -> list[Study]:
    """Each circuit of the subject, or of the home, that it does not leave out."""
    left_out = found.subject.less.circuits if found.subject.less else ()
    each = [one for one in each_circuit(found) if one.subject.circuits[0] not in left_out]
    if not each:
        raise Invalid(
            "Your readings are for the whole home, so they cannot be split by appliance. Import a "
            "file from a circuit monitor or a smart plug to see that.",
            code="NOT_METERED",
        )
    return each
