"""Trials of the health findings and of "did it work?" on any homes: see `bench_health`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from homewatt.analysis.health.before_after import FEWEST_DAYS, Comparison, period_around
from homewatt.analysis.health.circuit_faults import may_rest
from homewatt.analysis.health.examination import examine
from homewatt.analysis.health.faults import HOME, SOLAR, Fault
from homewatt.analysis.health.history import YEAR_DAYS, History
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.flows import regrid
from homewatt.analysis.readings.series import Floats, Readings, Series
from homewatt.analysis.readings.wall_clock import midnight_s
from homewatt.analysis.study.periods import DAY, Period
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.subjects import circuit_subject, whole_home_choices
from homewatt.analysis.study.weather import Weather

DATED_WITHIN_DAYS = 3


@dataclass(frozen=True)
class Case:
    name: str
    household: Household
    weather: Weather | None

    def faults(self, last: date, readings: Readings | None = None) -> list[Fault]:
        """As they would be found if the readings ended on that day."""
        household = replace(self.household, readings=readings or self.household.readings)
        first = max(household.span().first, last - (2 * YEAR_DAYS - 1) * DAY)
        history = History(household, household.gridder(Period(first, last)), self.weather)
        return [fault for search in examine(history) for fault in search.faults]


def alarms(case: Case, every_days: int) -> list[Fault]:
    """Each finding that any cut-off of the untouched readings shows, once."""
    span = case.household.span()
    found: list[Fault] = []
    for back in range(0, span.days, every_days):
        for fault in case.faults(span.last - back * DAY):
            same = (old for old in found if (old.kind, old.subject) == (fault.kind, fault.subject))
            if not any(old.days.overlap(fault.days) for old in same):
                found.append(fault)
    return found


@dataclass(frozen=True)
class Plant:
    label: str
    kinds: tuple[str, ...]
    subject: str
    days: int
    channel: Series
    faulty_kwh: Callable[[Series], Floats]
    """What the channel reads once the fault has begun."""


def _hours(series: Series) -> Floats:
    return (series.end_s - series.start_s) / 3600


def _times(factor: float) -> Callable[[Series], Floats]:
    return lambda series: factor * series.kwh


def _plus(power_kw: float) -> Callable[[Series], Floats]:
    return lambda series: series.kwh + power_kw * _hours(series)


def _running(series: Series) -> Floats:
    """At about the power that it draws when on."""
    power_kw = np.percentile(series.kwh / _hours(series), 99.5)
    return np.random.default_rng(0).normal(1, 0.03, len(series.kwh)) * power_kw * _hours(series)


def _plants(case: Case, panels: Series | None) -> Iterator[Plant]:
    readings = case.household.readings
    for name, series in readings.circuits.items():
        if series.kwh.sum() < 0.3 / 24 * _hours(series).sum():
            continue
        group = "heating or cooling" if circuit_kind(name) == "hvac" else "circuit"
        yield Plant(f"{group} stuck on, 5 days", ("stuck_on",), name, 5, series, _running)
        if not may_rest(name):
            yield Plant(f"{group} dead, 5 days", ("stopped",), name, 5, series, _times(0))
        if group != "circuit" and case.weather:
            grew = "heating_grew", "cooling_grew"
            yield Plant(f"{group} up 60%, 30 days", grew, name, 30, series, _times(1.6))
    if whole := readings.consumption or readings.imported:
        for watts, days in ((100, 21), (250, 21), (800, 5)):
            label = f"always-on up {watts} W, {days} days"
            yield Plant(label, ("always_on_rose",), HOME, days, whole, _plus(watts / 1000))
    if panels and panels.kwh.any():
        seen = "solar" if readings.solar else "solar, by exports,"
        yield Plant(f"{seen} dead, 5 days", ("stopped",), SOLAR, 5, panels, _times(0))
        for days in (21, 60):
            label = f"{seen} halved, {days} days"
            yield Plant(label, ("solar_low",), SOLAR, days, panels, _times(0.5))


def _planted(readings: Readings, plant: Plant, start_s: int) -> Readings:
    """The fault, and what the home's other meters would make of it."""
    channel = plant.channel
    change_kwh = (plant.faulty_kwh(channel) - channel.kwh) * (channel.start_s >= start_s)

    def changed(series: Series | None) -> Series | None:
        if series is None:
            return None
        added = regrid(replace(channel, kwh=change_kwh), series.start_s, series.end_s)
        return replace(series, kwh=np.maximum(series.kwh + added, 0))

    if plant.subject == SOLAR:
        return replace(readings, solar=changed(readings.solar), exported=changed(readings.exported))
    circuits = dict(readings.circuits)
    if plant.subject in circuits:
        circuits[plant.subject] = replace(channel, kwh=channel.kwh + change_kwh)
    consumption, imported = changed(readings.consumption), changed(readings.imported)
    return replace(readings, circuits=circuits, consumption=consumption, imported=imported)


def detections(case: Case, tries: int, seed: int) -> Iterator[tuple[str, date, int | None]]:
    """For each planted fault: its label, its day, and how far out its date was, if it was found."""
    random, readings = np.random.default_rng(seed), case.household.readings
    for plant in _plants(case, readings.solar or readings.exported):
        span = case.household.span((plant.channel,))
        earliest = 60 if "heating_grew" in plant.kinds else 25
        if span.days <= earliest + plant.days or _hours(plant.channel).mean() > 2:
            continue
        for offset in random.integers(earliest, span.days - plant.days, tries):
            onset = span.first + int(offset) * DAY
            start_s = midnight_s(onset, case.household.home.zone) + 3600 * int(random.integers(24))
            during = (plant.channel.start_s - start_s) // (plant.days * 86400) == 0
            hours = _hours(plant.channel)[during].sum()
            is_idle = plant.channel.kwh[during].sum() < plant.channel.kwh.mean() * during.sum() / 3
            needs_use = plant.subject != HOME and plant.kinds != ("stuck_on",)
            if hours < 0.8 * 24 * plant.days or (needs_use and is_idle):
                continue
            faults = case.faults(onset + plant.days * DAY, _planted(readings, plant, start_s))
            errors = [
                abs((fault.days.first - onset).days)
                for fault in faults
                if fault.kind in plant.kinds
                and fault.subject == plant.subject
                and not fault.is_over
            ]
            yield plant.label, onset, min(errors, default=None)


def placebos(case: Case, tries: int, seed: int) -> dict[str, list[tuple[float, float]]]:
    """On dates when nothing is known to have changed: each step and margin, as shares of use."""
    random, household = np.random.default_rng(seed), case.household
    readings = household.readings
    subjects = [circuit_subject(readings, [name]) for name in readings.circuits]
    found = defaultdict(list)
    for subject in whole_home_choices(readings)[:1] + subjects:
        span = household.span(subject.series)
        if span.days < 2 * FEWEST_DAYS + 3:
            continue
        for _ in range(min(tries, span.days // FEWEST_DAYS)):
            on = span.first + int(random.integers(FEWEST_DAYS, span.days - FEWEST_DAYS)) * DAY
            before_days, after_days = (int(days) for days in random.choice([21, 60, 364], 2))
            period = period_around(household, subject, on, on + after_days * DAY)
            period = Period(max(period.first, on - before_days * DAY), period.last)
            history = History(household, household.gridder(period), case.weather)
            compared = Comparison.of(history, subject, on)
            if min(len(compared.earlier_kwh), len(compared.later_kwh)) < FEWEST_DAYS:
                continue
            if (use_kwh := float(np.nanmean(compared.kwh))) > 0.1:
                step, allowed_for = compared.step()
                group = f"{'circuit' if subject.circuits else 'home'}, allowing for {allowed_for}"
                found[group].append((step.kwh / use_kwh, step.margin_kwh / use_kwh))
    return found


def print_trials(cases: list[Case], tries: int, seed: int) -> None:
    years, count = sum(case.household.span().days for case in cases) / 365, 0
    for case in cases:
        for fault in alarms(case, every_days=7):
            print(f"  {case.name}: {fault.kind} {fault.subject}, {fault.days}")
            count += 1
    print(f"{count} findings in {years:.1f} home-years, cut off at every 7th day")
    print_detections(cases, tries, seed)
    print_placebos(cases, tries, seed)


def print_detections(cases: list[Case], tries: int, seed: int) -> None:
    errors = defaultdict(list)
    for case in cases:
        for label, _, error_days in detections(case, tries, seed):
            errors[label].append(error_days)
    for label, each in sorted(errors.items()):
        found = [days for days in each if days is not None]
        dated = sum(days <= DATED_WITHIN_DAYS for days in found)
        print(f"{label:<42}found {len(found):>3} of {len(each):>3}, {dated:>3} dated within 3 days")


def print_placebos(cases: list[Case], tries: int, seed: int) -> None:
    shares: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for case in cases:
        for group, some in placebos(case, tries, seed).items():
            shares[group] += some
    for group, pairs in sorted(shares.items()):
        steps, margins = np.array(pairs).T
        print(
            f"{group:<32}{len(pairs):>4} placebo dates, {np.mean(abs(steps) <= margins):.0%} in "
            f"range, median margin {np.median(margins):.0%} of use"
        )
