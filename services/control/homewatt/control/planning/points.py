"""The corners of what a house can do in each step.

Within a step, cost is piecewise linear in the battery's power and in the adjustable load, once
it is known which switched loads are on. Any way of running the step is therefore a blend of a few
corner points. Blending them gives the step's convex hull, which is far tighter than the textbook
model: half of a 7 kW charger cannot hide under 3.5 kW of solar or of spare capacity. The linear
relaxation then usually lies within a cent of the optimum, and little is left to search.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homewatt.control.planning.problem import Problem

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_EPSILON_KW = 1e-9


@dataclass(frozen=True)
class Points:
    """Parallel arrays. A pattern is one choice, in one step, of which switched loads are on."""

    step: Ints
    pattern: Ints
    adjustable_kw: Floats
    battery_kw: Floats  # positive is charging
    grid_kw: Floats  # positive is import


def corner_points(
    problem: Problem, pattern_step: Ints, pattern_kw: Floats, most_adjustable_kw: Floats
) -> Points:
    """The three arrays have a value for each pattern."""
    battery = problem.battery
    base, solar, buy, sell = (
        np.array(series)[pattern_step]
        for series in (
            problem.base_load_kw,
            problem.solar_kw,
            problem.import_price,
            problem.export_price,
        )
    )
    fixed, most = base + pattern_kw, most_adjustable_kw
    zero = np.zeros(len(fixed))
    most_in, most_out = problem.import_limit_kw, problem.export_limit_kw
    rates = [-battery.discharge_kw, 0.0, battery.charge_kw] if battery else [0.0]
    floor = zero - most_out
    if battery and not battery.may_export:
        floor = np.maximum(floor, np.minimum(base, 0))

    # Importing pays at a negative price, so solar is then curtailed, unless that sets a peak.
    paid = buy < 0
    may_set_peak = np.zeros(problem.steps, dtype=bool)
    for charge in problem.demand_charges:
        may_set_peak |= charge.applies
    uses_solar = ~paid | may_set_peak[pattern_step]

    # Each regime is a range of the house's demand over which grid power is linear in it:
    # (where it applies, least demand, most demand, slope, grid power at no demand).
    regimes = [
        (uses_solar, solar, solar + most_in, 1, -solar),
        (paid, zero, zero + most_in, 1, zero),
        (paid, zero + most_in, solar + most_in, 0, zero + most_in),
        (sell > 0, np.maximum(floor, solar - most_out), solar, 1, -solar),
        (sell > 0, floor, solar - most_out, 0, zero - most_out),
        (sell <= 0, floor, zero, 1, zero),
        (uses_solar & (paid | (sell <= 0)), zero, solar, 0, zero),
    ]
    found = []
    for applies, low, high, slope, offset in regimes:
        reachable = (fixed + most + rates[-1] >= low - _EPSILON_KW) & (
            fixed + rates[0] <= high + _EPSILON_KW
        )
        at = np.flatnonzero(applies & reachable & (low <= high))
        if len(at):
            row, adjustable, rate = _corners((low - fixed)[at], (high - fixed)[at], most[at], rates)
            pattern = at[row]
            grid = slope * (fixed[pattern] + adjustable + rate) + offset[pattern]
            found.append(np.array([pattern, adjustable, rate, grid]))
    table = np.concatenate(found or [np.empty((4, 0))], axis=1).round(9)
    table = table[:, np.lexsort(table[::-1])]
    table = table[:, np.diff(table, axis=1, prepend=-1).any(axis=0)]
    pattern = table[0].astype(np.int64)
    return Points(pattern_step[pattern], pattern, table[1], table[2], table[3])


def _corners(
    low: Floats, high: Floats, most: Floats, rates: list[float]
) -> tuple[Ints, Floats, Floats]:
    """Corners of {0 <= adjustable <= most, battery between two rates, low <= their sum <= high}."""
    zero = np.zeros(len(most))
    ends = [zero, most] if most.any() else [zero]
    pairs = [(end, zero + rate) for end in ends for rate in rates]
    for total in (low, high):
        pairs += [(end, total - end) for end in ends]
        pairs += [(total - rate, zero + rate) for rate in rates]
    adjustable, battery = np.array(pairs).transpose(1, 2, 0)
    inside = _between(adjustable, 0, most[:, None]) & _between(battery, rates[0], rates[-1])
    inside &= _between(adjustable + battery, low[:, None], high[:, None])
    return np.nonzero(inside)[0], adjustable[inside], battery[inside]


def _between(values: Floats, low: Floats | float, high: Floats | float) -> Flags:
    return (values >= low - _EPSILON_KW) & (values <= high + _EPSILON_KW)
