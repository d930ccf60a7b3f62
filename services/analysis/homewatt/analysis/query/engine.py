"""Running a query. What comes out is data; `wording.py` makes sentences of it."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from homewatt.analysis.query.measures import (
    ADDITIVE,
    PARTS_OF_A_DAY,
    fit_to_measure,
    measure,
    units_measured,
)
from homewatt.analysis.query.sampling import NIGHT, Sample, circuits_of, passes, sample
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.readings.circuits import circuit_label
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.groups import Groups, groups_of, ranked, unit_name
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import ratio
from homewatt.analysis.study.subjects import spoken
from homewatt.shared.contracts.query import Days, Grouping, Query, Scope, Stretch
from homewatt.shared.errors import Invalid

_SHORTEST_FIRST = get_args(Stretch)
_LEAST_LIKE_DAYS = 0.75


@dataclass(frozen=True, eq=False)
class Table:
    """A value for each group or circuit; NaN where it is unknown or no condition held."""

    values: Floats
    whole: Mask
    measured: Mask
    met: Mask
    groups: Groups | None = None
    circuits: list[str] = field(default_factory=list)

    @property
    def keys(self) -> list[int] | list[str]:
        return self.groups.keys.tolist() if self.groups else self.circuits

    def name(self, index: int) -> str:
        return self.groups.name(index) if self.groups else f"the {spoken(self.circuits[index])}"

    def label(self, index: int) -> str:
        return self.groups.label(index) if self.groups else circuit_label(self.circuits[index])


@dataclass(frozen=True, eq=False)
class Figure:
    sample: Sample
    out_of: Sample | None
    value: float
    """The statistic, if there is one; NaN if there is nothing to take it of."""
    table: Table | None = None
    picks: list[int] = field(default_factory=list)
    """The rows that the statistic rests on, the answer first."""
    amounts: tuple[float, float] | None = None
    """Of a share: the part and the whole."""


@dataclass(frozen=True, eq=False)
class Outcome:
    query: Query
    figure: Figure
    other: Figure | None = None


def run(sources: Sources, query: Query) -> Outcome:
    figure = _figure(sources, query, query.scope)
    other = _figure(sources, query, query.versus) if query.versus else None
    if other and query.of == other.sample.scope.of:
        subjects = figure.sample.study.subject, other.sample.study.subject
        if {subject.flow for subject in subjects} == {"consumption", "import"}:
            return run(sources, _on_one_footing(query, figure, other))
    if query.statistic in ("rise", "fall"):
        days = sorted(one.sample.study.measured_days for one in (figure, other or figure))
        if days[0] < _LEAST_LIKE_DAYS * days[1] and query.per is None:
            raise Invalid(
                "One of those periods has far fewer days of readings than the other, so their "
                "totals would mislead. Name two like periods, such as two months."
            )
        return Outcome(query, _largest_change(query, figure, other), other)
    return Outcome(query, figure, other)


def _on_one_footing(query: Query, figure: Figure, other: Figure) -> Query:
    """Grid import and consumption differ by solar, so one is never set against the other."""
    this, that = figure.sample.study, other.sample.study
    for measured, borrowed in ((this, that), (that, this)):
        if borrowed.about(measured.subject).load.measured.any():
            of = {"of": [measured.subject.flow]}
            return query.model_copy(
                update=of | {"versus": other.sample.scope.model_copy(update=of)}
            )
    raise Invalid(
        "One period has only grid readings and the other only consumption, which differ by solar. "
        "Import the same kind of file for both."
    )


def _figure(sources: Sources, query: Query, scope: Scope) -> Figure:
    part = _sample(sources, query, scope)
    whole = None
    if query.out_of:
        # What the whole shares with the query's own scope, it shares with the other side too.
        shared = {name: value for name, value in scope if getattr(query, name) != value}
        shared = {n: v for n, v in shared.items() if getattr(query.out_of, n) == getattr(query, n)}
        if not (scope.periods or query.out_of.periods):  # a circuit may be newer than the meter
            shared["periods"] = [Days.of(part.study.period)]
        part, whole = _alike(part, _sample(sources, query, query.out_of.model_copy(update=shared)))
    overall = float(_table(sources, query, part, whole, None).values[0])
    if not query.by:
        amounts = whole and [
            _table(sources, query, one, None, None).values[0] for one in (part, whole)
        ]
        return Figure(part, whole, overall, amounts=(amounts[0], amounts[1]) if amounts else None)
    table = _table(sources, query, part, whole, query.by)
    value, picks = _statistic(query, table) if query.statistic else (overall, [])
    return Figure(part, whole, value, table, picks)


def _sample(sources: Sources, query: Query, scope: Scope) -> Sample:
    if "night" in (query.by, query.per) and not scope.hours:
        scope = scope.model_copy(update={"hours": [NIGHT]})
    if "weekend" in (query.by, query.per):
        scope = scope.model_copy(update={"weekdays": scope.weekdays or ["sat", "sun"]})
    chosen = sample(sources, scope)
    if query.by == "weekend" and chosen.filters == ("on weekends",):  # it goes without saying
        found = replace(chosen.study, filters=str(chosen.conditions))
        chosen = replace(
            chosen, study=found, unconditioned=replace(chosen.unconditioned, filters="")
        )
    fit = fit_to_measure(sources, chosen.unconditioned, query.quantity)
    fit = fit.timed() if query.by in PARTS_OF_A_DAY else fit
    kept = replace(chosen.study.only(fit.chosen), remarks=fit.remarks)
    return replace(chosen, study=kept, unconditioned=fit)


def _alike(part: Sample, whole: Sample) -> tuple[Sample, Sample]:
    """A share counts only the times at which both were measured."""
    metered = set(part.study.subject.circuits) - part.study.readings.estimates.keys()
    if metered and whole.study.subject.flow == "import":  # an estimate is a part of the import
        raise Invalid(
            f"The whole home's use {whole.study.dates} is unknown, as your solar is not metered, "
            "so no share of it can be given. Ask for the total, or import your inverter's file.",
            code="NOT_METERED",
        )
    if part.study.timeline is not whole.study.timeline:
        return part, whole
    always = (replace(s.study, chosen=s.study.timeline.everything) for s in (part, whole))
    both = np.all([found.load.measured for found in always], axis=0)
    if not (both & part.unconditioned.chosen).any():
        raise Invalid(f"The two were never measured at the same time {part.study.dates}.")
    return replace(part, study=part.study.only(both)), replace(whole, study=whole.study.only(both))


def _table(
    sources: Sources, query: Query, part: Sample, whole: Sample | None, by: Grouping | None
) -> Table:
    if by == "circuit":
        return _by_circuit(sources, query, part, whole)
    groups = groups_of(part.unconditioned, by)
    values = _values(sources, query, part, groups)
    if whole:
        its_groups = groups_of(whole.unconditioned, by)
        wholes = dict(zip(its_groups.keys, _values(sources, query, whole, its_groups), strict=True))
        values = 100 * ratio(values, np.array([wholes.get(key, np.nan) for key in groups.keys]))
    # A rate needs only enough of a stretch to stand for it; a sum needs all of it.
    is_sum = query.quantity in ADDITIVE and not (query.per or whole)
    complete = groups.whole if is_sum else groups.measured >= 0.25
    measured = groups.measured > 0
    return Table(values, complete, measured, groups.holding(part.study.chosen) & measured, groups)


def _values(sources: Sources, query: Query, chosen: Sample, groups: Groups) -> Floats:
    found, everything, per = chosen.study, chosen.unconditioned, query.per
    if per in ("month", "bill", "season", "year") and groups.by is None:
        units = groups_of(everything, per)
        if units.whole.any():  # months differ in length, so parts of them would tilt the mean
            kept = units.slots(units.whole)
            found, everything = found.only(kept), everything.only(kept)
    values = measure(sources, replace(groups, study=found), query.quantity)
    if query.quantity in ("days", "hours") or (groups.by is None and query.quantity in ADDITIVE):
        values = np.where(groups.measured > 0, np.nan_to_num(values), np.nan)
    if not per or query.quantity not in ADDITIVE:
        return values
    if groups.by == "hour_of_day" and per == "day":
        per = "hour"  # each day has one of them
    if per == "run":
        return ratio(values, measure(sources, replace(groups, study=found), "runs"))
    # "A day, on hot days" counts hot days only; "a month, on hot days" counts every month.
    tested = [_SHORTEST_FIRST.index(t.unit) for t in chosen.scope.when if t.unit != "circuit"]
    is_narrowed = _SHORTEST_FIRST.index(per) <= max(tested, default=-1) and found.chosen.any()
    return ratio(
        values, units_measured(replace(groups, study=found if is_narrowed else everything), per)
    )


def _by_circuit(sources: Sources, query: Query, part: Sample, whole: Sample | None) -> Table:
    def value_of(circuit: Study, asked: Query, out_of: Sample | None) -> float:
        everything = part.unconditioned.about(circuit.subject)
        one = replace(part, study=part.study.about(circuit.subject), unconditioned=everything)
        return float(_table(sources, asked, one, out_of, None).values[0])

    circuits = circuits_of(part.unconditioned)
    values = np.array([value_of(circuit, query, whole) for circuit in circuits])
    known = met = np.isfinite(values)
    for test in (test for test in query.when if test.unit == "circuit"):
        asked = query.model_copy(update={"quantity": test.quantity})
        limit = None
        if test.than:
            rival = sample(sources, part.scope.model_copy(update={"of": test.than})).study
            limit = np.array(value_of(rival, asked, None))
        tested = np.array([value_of(circuit, asked, None) for circuit in circuits])
        met = met & passes(test, tested, known, limit)
    names = [circuit.subject.circuits[0] for circuit in circuits]
    return Table(np.where(met, values, np.nan), known, known, met, circuits=names)


def _statistic(query: Query, table: Table) -> tuple[float, list[int]]:
    values, met = table.values, np.flatnonzero(table.met).tolist()
    highest, lowest = (ranked(values, table.whole, low).tolist() for low in (False, True))
    if query.statistic in ("count", "list"):
        return len(met), met
    if query.statistic == "streak":
        streak = _longest_streak(table)
        return len(streak), streak
    if not highest or query.statistic in ("rise", "fall"):
        return np.nan, []
    match query.statistic:
        case "mean" | "median":
            average = np.mean if query.statistic == "mean" else np.median
            return float(average(values[lowest])), lowest
        case "range":
            return float(values[highest[0]] - values[lowest[0]]), [highest[0], lowest[0]]
        case "first" | "last":
            pick = met[0 if query.statistic == "first" else -1]
            return float(values[pick]), [pick]
    return _placed(query, values, lowest if query.statistic == "lowest" else highest)


def _placed(query: Query, values: Floats, order: list[int]) -> tuple[float, list[int]]:
    if len(order) < query.place + query.margin:
        raise Invalid(
            f"That needs more than the readings have: I can rank only {len(order)} by "
            f"{unit_name(query.by or '')}. Choose a longer period."
        )
    picks = order[query.place - 1 :][: max(query.top, 1 + query.margin)]
    lead = abs(values[picks[0]] - values[picks[1]]) if query.margin else values[picks[0]]
    return float(lead), picks


def _longest_streak(table: Table) -> list[int]:
    longest: list[int] = []
    streak: list[int] = []
    for index, met in enumerate(table.met):
        streak = [*streak, index] if met else []
        longest = max(longest, streak, key=len)
    return longest


def _largest_change(query: Query, figure: Figure, other: Figure | None) -> Figure:
    """Each row becomes its change from the other side's, or else from the row before."""
    table = figure.table
    assert table
    now = np.where(table.whole, table.values, np.nan)
    before = np.append(np.nan, now[:-1])
    if other and other.table:
        before = paired(table, other.table, np.where(other.table.whole, other.table.values, np.nan))
    changes = 100 * (ratio(now, before) - 1) if query.compare == "percent" else now - before
    order = ranked(changes, table.whole, lowest=query.statistic == "fall").tolist()
    value, picks = _placed(query, changes, order)
    return replace(figure, value=value, table=replace(table, values=changes), picks=picks)


def paired(table: Table, other: Table, values: Floats) -> Floats:
    """The other table's values in this one's rows: by key, or across periods by position."""
    by_key = dict(zip(other.keys, values, strict=True))
    if not any(key in by_key for key in table.keys):
        by_key = dict(zip(table.keys, values, strict=False))
    return np.array([by_key.get(key, np.nan) for key in table.keys])
