"""Using the same energy at another time."""

import numpy as np

from homewatt.analysis.billing.flexible import CHORES, chores
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.billing.shifting import (
    ANY_HOUR,
    FLEXIBLE_KINDS,
    FlexibleLoad,
    Shifter,
)
from homewatt.analysis.end_uses.as_circuits import say_if_estimated
from homewatt.analysis.insight.always_on import always_on_kw
from homewatt.analysis.insight.peak_hours import peak_slots
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.slot_grid import SLOT_H, sums
from homewatt.analysis.study.subjects import circuits_of_kind, named_subject, spoken
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.what_if.best_hours import best_hours
from homewatt.analysis.what_if.inputs import MoveLoad
from homewatt.analysis.what_if.outcome import FLAT, WhatIf, effect, need_hours, outcome, saving_of
from homewatt.shared.domain import wording
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Invalid

# Round figures for an appliance that has no circuit: kWh a day, and kW.
_TYPICAL = {
    "ev_charger": (9.0, 7.2),
    "pool_pump": (6.0, 1.1),
    "dishwasher": (0.8, 1.0),
    "washer": (0.4, 0.5),
    "dryer": (2.0, 3.0),
    "laundry": (2.4, 3.0),
    "water_heater": (8.0, 4.5),
}
_UNKNOWN_KW = 3.0
_LONGEST_RUN_H = 5


def days_from(scenario: Scenario, hour: float) -> Indices:
    """For each slot, the number of its day, where days begin at that hour."""
    timeline = scenario.year.timeline
    day = timeline.day + (timeline.minute >= 60 * (hour % 24))
    return np.maximum.accumulate(day)[scenario.slots]


def fill(day: Indices, day_kwh: Floats, room_kwh: Floats, rank: Floats | None = None) -> Floats:
    """Each day's kWh put into its slots, lowest rank or else earliest first, as far as they fit."""
    order = np.arange(len(day)) if rank is None else np.lexsort((rank.round(9), day))
    before = np.cumsum(room_kwh[order]) - room_kwh[order]
    before -= before[np.searchsorted(day, day)]
    placed = np.empty(len(day))
    placed[order] = np.clip(day_kwh[day] - before, 0, room_kwh[order])
    return placed


def circuit_load(scenario: Scenario, name: str) -> FlexibleLoad:
    share, hours = FLEXIBLE_KINDS.get(circuit_kind(name) or "", (1.0, ANY_HOUR))
    kwh = scenario.circuit_kwh(name)
    return FlexibleLoad(spoken(name), share * kwh, max(0.01, float(kwh.max()) / SLOT_H), hours)


def to_cheapest_hours(
    scenario: Scenario, loads: list[FlexibleLoad], circuit: str | None = None
) -> Scenario:
    old = scenario.flows
    shifter = Shifter(old, loads, scenario.household.home.zone)
    new = shifter.move(scenario.own_biller, scenario.billed_total).flows
    return scenario.with_load(
        new.import_kwh - new.export_kwh - old.import_kwh + old.export_kwh, circuit
    )


def shared_window(loads: list[FlexibleLoad]) -> tuple[int, int]:
    windows = {load.hours for load in loads}
    return windows.pop() if len(windows) == 1 else ANY_HOUR


def _to_hour(scenario: Scenario, loads: list[FlexibleLoad], hour: float) -> Scenario:
    day = days_from(scenario, hour)
    starts_on_time = np.zeros(int(day[-1]) + 1, dtype=bool)
    minute = scenario.year.timeline.minute[scenario.slots]
    firsts = np.flatnonzero(np.diff(day, prepend=-1))
    starts_on_time[day[firsts]] = (minute[firsts] - 60 * hour) % 1440 <= 60
    added_kwh = np.zeros(len(day))
    for load in loads:
        room_kwh = np.full(len(day), load.most_kw * SLOT_H)
        added_kwh += fill(day, sums(day, load.kwh, len(starts_on_time)), room_kwh) - load.kwh
    return scenario.with_load(added_kwh * starts_on_time[day])


def _unmetered(lived: Scenario, asked: MoveLoad) -> tuple[FlexibleLoad, str]:
    kind = circuit_kind(asked.circuit or "") or ""
    typical_kwh, most_kw = _TYPICAL.get(asked.circuit or "", _TYPICAL.get(kind, (0, _UNKNOWN_KW)))
    if not (day_kwh := asked.kwh_per_day or typical_kwh):
        raise Invalid(
            f"No circuit measures the {spoken(asked.circuit or 'load')}. About how many kWh a day "
            "does it use?",
            code="NOT_METERED",
            needs=["kwh_per_day"],
        )
    most_kw = day_kwh / asked.hours if asked.hours else max(most_kw, day_kwh / 8)
    floor_kwh = SLOT_H * (always_on_kw(lived.year) or 0)
    room_kwh = np.clip(lived.flows.import_kwh - floor_kwh, 0, most_kw * SLOT_H)
    day, rank, when = days_from(lived, asked.from_hour or 0), None, "in the dearest hours"
    if asked.from_hour is None:
        rank = -lived.prices.marginal
    else:
        minute = lived.year.timeline.minute[lived.slots]
        room_kwh *= (minute - 60 * asked.from_hour) % 1440 < 60 * (asked.hours or _LONGEST_RUN_H)
        when = f"from {clock(asked.from_hour)}"
    kwh = fill(day, np.full(int(day[-1]) + 1, day_kwh), room_kwh, rank)
    hours = FLEXIBLE_KINDS.get(kind, (1.0, ANY_HOUR))[1]
    name = spoken(asked.circuit) if asked.circuit else "load"
    assumption = f"It is taken to be {wording.kwh(day_kwh)} a day of your use {when}."
    if (found_kwh := float(kwh.sum()) * lived.to_a_year / 365) < 0.9 * day_kwh:
        assumption += f" Your readings leave room for only {wording.kwh(found_kwh)} of that."
    return FlexibleLoad(name, kwh, most_kw, hours, assumed=True), assumption


def peak_of(lived: Scenario) -> Mask:
    if not (peak := peak_slots(lived.year, Tariff.of(lived.rates))[lived.slots]).any():
        raise Invalid("Your tariff has the same price all day, so it has no peak hours.")
    return peak


def _share_of_peak(lived: Scenario, percent: float) -> tuple[list[FlexibleLoad], str]:
    kwh = lived.flows.import_kwh * peak_of(lived) * percent / 100
    most_kw = max(_UNKNOWN_KW, float(kwh.max()) / SLOT_H)
    yearly = wording.kwh(float(kwh.sum()) * lived.to_a_year)
    load = FlexibleLoad(f"{percent:.3g}% of your peak use", kwh, most_kw, ANY_HOUR)
    return [load], f"That moves {yearly} a year, each day's within 24 hours."


def _loads(lived: Scenario, asked: MoveLoad) -> tuple[list[FlexibleLoad], str]:
    if asked.share_percent:
        return _share_of_peak(lived, asked.share_percent)
    readings = lived.year.readings
    names: tuple[str, ...] = ()
    if asked.circuit and not asked.kwh_per_day:
        try:
            subject = named_subject(readings, [asked.circuit])
        except Invalid:
            subject = None
        names = subject.circuits if subject else ()
    elif not asked.kwh_per_day:
        names = tuple(circuits_of_kind(readings, *FLEXIBLE_KINDS))
        if not names:
            laundry = chores(readings, lived.flows)
            return [laundry] if laundry else [], CHORES
    if not names:
        load, assumption = _unmetered(lived, asked)
        return [load], assumption
    loads = [circuit_load(lived, name) for name in names]
    assumption = "Each day's energy moves within 24 hours, at no more than the circuit's own power."
    kinds = set(map(circuit_kind, names))
    if "water_heater" in kinds:
        assumption += " Only half of a water heater's use moves, as the tank must recover."
    if kinds - FLEXIBLE_KINDS.keys():
        assumption += " Such a load can seldom wait so long, so take this as a ceiling."
    return loads, assumption


def move_load(lived: Scenario, asked: MoveLoad) -> WhatIf:
    report = Report(lived.household.home)
    when = "the cheapest hours" if asked.to_hour is None else clock(asked.to_hour)
    if not lived.timing_matters:
        what = f"the {spoken(asked.circuit)}" if asked.circuit else "any load"
        report.say(f"Moving {what} to {when} {effect(report, 0)}, because {FLAT}.")
        return outcome(report, lived, lived, [])
    need_hours(lived, "moving a load")
    loads, assumption = _loads(lived, asked)
    if not loads:
        raise Invalid("None of your circuits can wait. Name one, or give its kWh a day.")
    if asked.to_hour is None:
        after = to_cheapest_hours(lived, loads)
    else:
        after = _to_hour(lived, loads, asked.to_hour)
    saving, what = saving_of(lived, after), wording.listing([load.name for load in loads])
    answer = effect(report, saving)
    if loads[0].assumed and saving > 0:
        is_ceiling = (asked.circuit or asked.kwh_per_day) and asked.from_hour is None
        answer = answer.replace("would save", "could save up to" if is_ceiling else "might save")
    report.say(f"Moving {'the ' * (not asked.share_percent)}{what} to {when} {answer}.")
    window = shared_window(loads)
    if asked.to_hour is None and saving:
        report.say(f"That means running {best_hours(lived, after, window)}.")
    elif asked.to_hour is None:
        report.say("No other hours that suit it would lower your bill.")
    else:
        cheapest = to_cheapest_hours(lived, loads)
        if (best := saving_of(lived, cheapest)) > 1.1 * max(saving, 1):
            amount = report.money("saving in the cheapest hours", best)
            report.say(f"Running {best_hours(lived, cheapest, window)} would save {amount}.")
    if loads[0].assumed and asked.circuit and not asked.kwh_per_day:
        report.say(f"I can't see the {what} in your readings, so this is for a typical one.")
    say_if_estimated(report, lived.year.readings, [load.name for load in loads])
    return outcome(report, lived, after, [assumption])
