"""A quantity's value in each of a study's groups."""

from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from homewatt.analysis.insight.appliances import active_slots, need_true_runs
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.groups import Groups, groups_of
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import SLOT_H, ratio
from homewatt.analysis.study.subjects import circuit_subject
from homewatt.shared.contracts.query import Quantity, Stretch
from homewatt.shared.errors import Invalid

ADDITIVE: tuple[Quantity, ...] = ("energy", "cost", "runs", "hours_on", "hours", "days")
PARTS_OF_A_DAY = ("15min", "hour", "night", "hour_of_day")
# An appliance that rests for less than an hour, as a dishwasher does, is still in the same run.
_LONGEST_REST_SLOTS = 3


def fit_to_measure(sources: Sources, found: Study, quantity: Quantity) -> Study:
    """Without the times at which this quantity cannot be known."""
    if quantity in ("cost", "price"):
        return sources.costs.priced(found)
    if quantity in ("peak_power", "lowest_power", "runs", "hours_on", "hours"):
        need_true_runs(found)
        return found.timed()
    return found


def measure(sources: Sources, groups: Groups, quantity: Quantity) -> Floats:
    """NaN where it is unknown."""
    found = groups.study
    load = found.load
    match quantity:
        case "energy":
            return groups.sum(load.kwh)
        case "cost":
            chosen = found.timeline.by_day(found.chosen)
            all_day = (chosen == 0) | (chosen == found.timeline.by_day(found.timeline.everything))
            whole_days = bool(all_day.all()) and groups.by not in PARTS_OF_A_DAY
            return groups.sum(sources.costs.of(found, whole_days))
        case "price":
            kwh = groups.sum(sources.costs.kwh_paid_for(found))
            return ratio(measure(sources, groups, "cost"), kwh)
        case "power":
            return ratio(groups.sum(load.kwh), groups.sum(load.hours))
        case "peak_power":
            return groups.highest(load.kwh / SLOT_H)
        case "lowest_power":
            return -groups.highest(-ratio(load.kwh, load.hours))
        case "runs":
            return groups.sum(run_starts(found))
        case "hours_on":
            return groups.sum(running(found) * load.hours)
        case "hours":
            return groups.sum(load.hours)
        case "days":
            days = found.timeline.day[load.measured]
            firsts = np.zeros(len(load.kwh))
            firsts[np.flatnonzero(load.measured)[np.diff(days, prepend=-1) > 0]] = 1
            return groups.sum(firsts)
    degrees = sources.temperature(found.timeline)
    if quantity == "temperature":
        return ratio(groups.sum(np.nan_to_num(degrees)), groups.sum(np.isfinite(degrees)))
    return groups.highest(degrees) if quantity == "high_temperature" else -groups.highest(-degrees)


def units_measured(groups: Groups, unit: Stretch) -> Floats:
    """How many days, or other units, each group holds. One that is half measured is a half."""
    load = groups.study.load
    if unit in ("15min", "hour"):
        return groups.sum(load.hours) * (4 if unit == "15min" else 1)
    units = groups_of(groups.study, unit)
    each_hour = np.nan_to_num(ratio(units.measured, units.sum(load.hours)))
    return groups.sum(load.hours * each_hour[units.of_slot])


def running(found: Study) -> Mask:
    """When any of the circuits ran, at all times, each by its own threshold."""
    if not found.subject.circuits:
        raise Invalid("Runs and running time are an appliance's. Say which one.")
    always = replace(found, chosen=found.timeline.everything)
    each = (always.about(circuit_subject(found.readings, [n])) for n in found.subject.circuits)
    active = (active_slots(one)[0] for one in each if one.load.measured.any())
    return reduce(or_, active, ~always.chosen)


def run_starts(found: Study) -> Mask:
    active = np.flatnonzero(running(found))
    starts = np.zeros(len(found.chosen), dtype=bool)
    starts[active[np.diff(active, prepend=-np.inf) > _LONGEST_REST_SLOTS + 1]] = True
    return starts
