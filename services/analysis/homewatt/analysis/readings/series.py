"""Readings in memory: the shape that every calculation starts from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Seconds = NDArray[np.int64]
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Series:
    """Energy over sorted, disjoint, half-open intervals in UTC epoch seconds. Gaps are absent.

    Intervals may differ in length. Series on the same intervals share their two time arrays, so
    whatever is worked out for one's calendar serves the others. Never write into the arrays.
    """

    start_s: Seconds
    end_s: Seconds
    kwh: Floats


@dataclass(frozen=True, eq=False)
class Estimate:
    """The likely range of a circuit that no meter measured, and what it rests on."""

    low: Series
    high: Series
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Readings:
    """A home's channels, measured or exactly derived; None is unknown, never zero."""

    imported: Series | None = None
    exported: Series | None = None
    solar: Series | None = None
    consumption: Series | None = None
    circuits: dict[str, Series] = field(default_factory=dict)
    derived: frozenset[str] = frozenset()
    """Which of the first four, by field name, were worked out from the others, wholly or partly."""
    measured_parts: dict[str, Series] = field(default_factory=dict)
    """Of those that were partly worked out, what was measured."""
    has_battery: bool = False
    """Storage shifts energy between intervals, so the four channels need not balance."""
    thresholds_kw: dict[str, float] = field(default_factory=dict)
    """By circuit: the draw above which it counts as running. It never changes a total."""
    extras: dict[str, Series] = field(default_factory=dict)
    """What a file gave beside the energy, on the same intervals. `controlled` is the part of
    `imported` that a controlled-load register counted. For `cost` and `credit`, `kwh` holds what
    each interval's import cost and export earned, in whole units of the file's currency."""
    estimates: dict[str, Estimate] = field(default_factory=dict)
    """Those of `circuits` that are estimated end uses. They are added on demand, never stored."""
