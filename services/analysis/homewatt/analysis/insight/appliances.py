"""Circuits side by side: which use most, how often they run, and how steadily."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.readings.circuits import circuit_kind, circuit_label
from homewatt.analysis.readings.series import Mask
from homewatt.analysis.study.groups import groups_of
from homewatt.analysis.study.inputs import Circuits, Selection, Variability
from homewatt.analysis.study.report import (
    HOURS,
    Report,
    chart,
    hour_ranges,
    interval,
    tidy,
)
from homewatt.analysis.study.selection import Household, Insight, Study, study
from homewatt.analysis.study.slot_grid import SLOT_S, ratio
from homewatt.analysis.study.subjects import circuit_subject, spoken
from homewatt.shared.domain import wording
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Invalid

_TOP = 5
_LEAST_ACTIVE_KW = 0.01
_FEWEST_BUCKETS = 3


class Appliance(BaseModel):
    name: str
    total_kwh: float
    daily_mean_kwh: float | None
    share_percent: float | None = Field(description="Of the home's use while it was measured.")
    estimated: bool = False
    low_kwh: float | None = Field(None, description="With `high_kwh`, an estimate's likely range.")
    high_kwh: float | None = None


class Ranking(Insight):
    appliances: list[Appliance]
    unmetered_kwh: float | None = Field(description="The home's use that is in none of them.")


class Habit(BaseModel):
    name: str
    threshold_kw: float
    hours_a_day: float
    busiest_hour: int | None
    active_percent: list[float | None] = Field(description="For each hour of the day.")


class Frequency(Insight):
    appliances: list[Habit]


class Spread(BaseModel):
    name: str
    mean_kwh: float
    deviation_kwh: float = Field(description="The sample standard deviation.")
    variation: float = Field(description="The deviation over the mean.")
    level: Literal["low", "moderate", "high"]


class Steadiness(Insight):
    appliances: list[Spread]


def each_circuit(found: Study) -> list[Study]:
    """The chosen circuits, or else all, that were measured: the largest first."""
    names = found.subject.circuits or found.readings.circuits
    studies = [found.about(circuit_subject(found.readings, [name])) for name in names]
    measured = [one for one in studies if one.load.measured.any()]
    return sorted(measured, key=lambda one: -one.load.total_kwh)


def active_slots(found: Study) -> tuple[Mask, float]:
    """When a circuit ran, and the kW above which it counts as running.

    That is the home's own threshold, or else a tenth of the way from its idle to its full draw.
    """
    load = found.load
    kw = ratio(load.kwh, load.hours)
    threshold_kw = found.readings.thresholds_kw.get(found.subject.circuits[0])
    if threshold_kw is None:
        idle_kw, full_kw = np.percentile(kw[load.measured], [2, 99.5])
        idle_kw = idle_kw if idle_kw < 0.2 * full_kw else 0  # a load that never stops has no idle
        threshold_kw = max(_LEAST_ACTIVE_KW, float(idle_kw + 0.1 * (full_kw - idle_kw)))
    return kw > threshold_kw + 1e-9, threshold_kw


def need_true_runs(found: Study) -> None:
    """Estimated heating and the like are shared out over each day, so they have no true runs."""
    for name in found.readings.estimates.keys() & found.subject.circuits:
        if circuit_kind(name) not in ("ev_charger", "pool_pump"):
            raise Invalid(
                f"Your {name} shows how much energy it took, but not just when it ran or how "
                "hard. That takes a circuit monitor or a smart plug.",
                code="NOT_METERED",
            )


def appliance_of(circuit: Study, whole: Study) -> Appliance:
    whole_kwh = whole.load.only(circuit.load.measured).total_kwh
    part_kwh = circuit.load.only(whole.load.measured).total_kwh
    is_known = whole.subject.flow == "consumption" and whole_kwh > 0
    appliance = Appliance(
        name=circuit.subject.circuits[0],
        total_kwh=round(circuit.load.total_kwh, 4),
        daily_mean_kwh=tidy(circuit.daily_mean_kwh),
        share_percent=tidy(100 * part_kwh / whole_kwh) if is_known else None,
    )
    if estimate := circuit.readings.estimates.get(appliance.name):
        appliance.estimated = True
        appliance.low_kwh, appliance.high_kwh = (
            tidy(circuit.grid(bound).only(circuit.chosen).total_kwh)
            for bound in (estimate.low, estimate.high)
        )
    return appliance


def say_largest(report: Report, appliances: list[Appliance]) -> str:
    return wording.listing([f"{spoken(one.name)} ({_size(report, one)})" for one in appliances])


def _size(report: Report, one: Appliance) -> str:
    size = _energy(report, one)
    if one.share_percent is None:
        return size
    return f"{size}, {report.percent(f'{one.name} share', one.share_percent)}"


def _energy(report: Report, one: Appliance) -> str:
    if one.low_kwh is None or one.high_kwh is None:
        return report.kwh(one.name, one.total_kwh)
    usual = report.roughly(one.name, one.total_kwh, "kWh")
    return f"{usual}, likely {report.between(one.name, one.low_kwh, one.high_kwh, 'kWh')}"


def _measured_circuits(found: Study) -> list[Study]:
    if circuits := each_circuit(found):
        return circuits
    raise Invalid(
        f"No circuit was measured {found.period.during}, and whole-home readings cannot tell "
        "appliances apart. Import a circuit monitor's or smart plug's file, or ask about your "
        "always-on load and daily profile, which hint at the large users.",
        code="NOT_METERED",
    )


def ranking(household: Household, asked: Selection) -> Ranking:
    found = study(household, asked)
    circuits, whole = _measured_circuits(found), found.whole_home()
    appliances = [appliance_of(circuit, whole) for circuit in circuits]
    report, top = found.report(), appliances[0]
    sentence = f"The {spoken(top.name)} used the most {found.during}: "
    if top.estimated:
        sentence = f"Of what I can tell apart, {sentence[0].lower()}{sentence[1:]}"
    sentence += _energy(report, top)
    if top.share_percent is not None:
        sentence += f", {report.percent(f'{top.name} share', top.share_percent)} of the home's use"
    report.say(f"{sentence}.")
    if rest := [one for one in appliances[1:_TOP] if one.total_kwh > 0]:
        report.say(f"Next came {say_largest(report, rest)}.")

    bars, unmetered_kwh = {one.name: one.total_kwh for one in appliances}, None
    labels, values = [circuit_label(name) for name in bars], list(bars.values())
    if whole.subject.flow == "consumption" and not found.subject.circuits:
        metered_kwh = sum(one.load.only(whole.load.measured).total_kwh for one in circuits)
        unmetered_kwh = whole.load.total_kwh - metered_kwh
        if unmetered_kwh < -0.01 * whole.load.total_kwh:
            unmetered_kwh = None
            report.note("The circuits add up to more than the home used, so some must overlap.")
        elif unmetered_kwh > 0.005 * whole.load.total_kwh:
            where, label = "was not on any circuit", "Not on a circuit"
            if found.readings.estimates:
                where, label = "went on things that I can't tell apart", "Everything else"
            report.say(f"Another {report.kwh('unmetered', unmetered_kwh)} {where}.")
            labels, values = [*labels, label], [*values, unmetered_kwh]
    whole_hours = whole.load.hours.sum()
    if short := [one for one in circuits if one.load.hours.sum() < 0.95 * whole_hours]:
        names = wording.listing([spoken(one.subject.circuits[0]) for one in short[:_TOP]])
        report.note(f"Measured for only part of the time, and so ranked too low: {names}.")
    picture = chart("bar", f"Use by circuit, {found.period}", "kWh", labels, {"use": values})
    return Ranking(
        **report.fields(picture),
        coverage=found.coverage,
        appliances=appliances,
        unmetered_kwh=tidy(unmetered_kwh),
    )


def frequency(household: Household, asked: Circuits) -> Frequency:
    found = study(household, asked).timed()
    need_true_runs(found)
    circuits = _measured_circuits(found)[: None if asked.circuits else _TOP]
    report, habits = found.report(), list[Habit]()
    for circuit in (one.timed() for one in circuits):
        active, threshold_kw = active_slots(circuit)
        active_hours, by_hour = circuit.load.hours * active, circuit.timeline.by_hour
        percent = 100 * ratio(by_hour(active_hours), by_hour(circuit.load.hours))
        habit = Habit(
            name=circuit.subject.circuits[0],
            threshold_kw=round(threshold_kw, 4),
            hours_a_day=round(24 * active_hours.sum() / circuit.load.hours.sum(), 4),
            busiest_hour=int(np.nanargmax(percent)) if active.any() else None,
            active_percent=list(map(tidy, percent)),
        )
        hours = report.amount(f"{habit.name} running time", habit.hours_a_day, "hours")
        sentence = f"{circuit.subject.who} ran {hours} a day"
        if not habits:
            sentence += f" {found.during}"
        usual = np.flatnonzero(percent > 50)
        if 0 < len(usual) < 20:
            sentence += f", and is usually on from {hour_ranges(usual)}"
        elif habit.busiest_hour is not None and len(usual) < 20:
            sentence += f", most often in the hour from {clock(habit.busiest_hour)}"
        report.say(f"{sentence}.")
        habits.append(habit)
    step_s = max(SLOT_S, circuits[0].load.typical_step_s)
    report.note(f"Running time is counted in {interval(step_s)} steps, so short runs look longer.")
    lines = {circuit_label(habit.name): habit.active_percent for habit in habits}
    picture = chart("line", f"How often each is on, {found.period}", "%", HOURS, lines)
    return Frequency(**report.fields(picture), coverage=found.coverage, appliances=habits)


def variability(household: Household, asked: Variability) -> Steadiness:
    found = study(household, asked)
    found = found.timed() if asked.by == "hour" else found
    if found.load.typical_step_s > 26 * 3600 and asked.by != "month":
        raise Invalid(
            f"Your readings are {interval(found.load.typical_step_s)}, so they hide changes from "
            f"{asked.by} to {asked.by}. Ask by month.",
            code="TOO_COARSE",
        )
    main = _spread(found, found.subject.noun, asked)
    if main is None:
        raise Invalid(
            f"Variability needs {_FEWEST_BUCKETS} whole {asked.by}s with some use, and there are "
            f"fewer {found.period.during}. Choose a longer period, or a shorter unit.",
            code="TOO_SHORT",
        )
    has_parts = len(found.subject.circuits) != 1 and found.subject.flow not in ("solar", "export")
    circuits = each_circuit(found)[: None if asked.circuits else _TOP] if has_parts else []
    parts = [_spread(one, one.subject.circuits[0], asked) for one in circuits]
    ranked = sorted(filter(None, parts), key=lambda one: -one.variation)

    report = found.report()
    variation = report.percent("variation", 100 * main.variation)
    report.say(
        f"{found.subject.noun} {found.during} varied by {variation} {asked.by} to {asked.by}, "
        f"which is {main.level}: it averaged {report.kwh('mean', main.mean_kwh)}, give or take "
        f"{report.kwh('standard deviation', main.deviation_kwh)}."
    )
    if len(ranked) > 1:
        most, least = (
            f"the {spoken(s.name)} ({report.percent(f'{s.name} variation', 100 * s.variation)})"
            for s in (ranked[0], ranked[-1])
        )
        report.say(f"Of the largest circuits, {most} varied most and {least} least.")
    spreads = [main, *ranked]
    labels, values = [circuit_label(s.name) for s in spreads], [100 * s.variation for s in spreads]
    picture = chart("bar", f"Variation by {asked.by}", "%", labels, {"variation": values})
    return Steadiness(**report.fields(picture), coverage=found.coverage, appliances=spreads)


def _spread(found: Study, name: str, asked: Variability) -> Spread | None:
    groups = groups_of(found, asked.by)
    kwh = groups.sum(found.load.kwh)[groups.whole]
    if len(kwh) < _FEWEST_BUCKETS or kwh.mean() <= 0:
        return None
    variation = float(kwh.std(ddof=1) / kwh.mean())
    return Spread(
        name=name,
        mean_kwh=round(kwh.mean(), 4),
        deviation_kwh=round(kwh.std(ddof=1), 4),
        variation=round(variation, 6),
        level="low" if variation < 0.5 else "moderate" if variation < 1 else "high",
    )
