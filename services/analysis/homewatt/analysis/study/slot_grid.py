"""Readings of any interval laid on one grid: the quarter hours of a run of local days."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Mask, Seconds, Series
from homewatt.analysis.study.periods import DAY, Period
from homewatt.shared.runtime.idle import kept_while_used

SLOT_S = 900
SLOT_H = 0.25
COARSE_S = 2 * 3600  # a longer reading says nothing of the time of day
WHOLE = 0.9  # a day or other bucket counts as whole when this much of it was measured


@dataclass(frozen=True, eq=False)
class SlotGrid:
    """Every array has an item for each slot, but `edges_s`, which has one more."""

    period: Period
    zone: ZoneInfo
    edges_s: Seconds
    day: Indices
    minute: Indices

    @cached_property
    def hour(self) -> Indices:
        return self.minute // 60

    @cached_property
    def weekday(self) -> Indices:
        return (self.day + self.period.first.weekday()) % 7

    @cached_property
    def dates(self) -> list[date]:
        return [self.period.first + index * DAY for index in range(self.period.days)]

    @cached_property
    def everything(self) -> Mask:
        return np.ones(len(self.day), dtype=bool)

    @cached_property
    def _first_slots_of_days(self) -> Indices:
        return np.flatnonzero(np.diff(self.day, prepend=-1))

    def time_of(self, slot: int) -> datetime:
        return self.time_at(int(self.edges_s[slot]))

    def time_at(self, second: int) -> datetime:
        return datetime.fromtimestamp(second, self.zone)

    def within(self, periods: Iterable[Period]) -> Mask:
        days = np.zeros(self.period.days, dtype=bool)
        for period in periods:
            first, last = ((day - self.period.first).days for day in (period.first, period.last))
            days[max(first, 0) : max(last + 1, 0)] = True
        return days[self.day]

    def between(self, from_hour: float, to_hour: float) -> Mask:
        """Slots in a window on the wall clock, which may wrap midnight."""
        after, before = self.minute >= 60 * from_hour, self.minute < 60 * to_hour
        return after & before if from_hour < to_hour else after | before

    def by_day(self, values: Floats | Mask) -> Floats:
        totals, firsts = np.zeros(self.period.days), self._first_slots_of_days
        totals[self.day[firsts]] = np.add.reduceat(values, firsts, dtype=np.float64)
        return totals

    def by_hour(self, values: Floats | Mask) -> Floats:
        return sums(self.hour, values, 24)


def sums(group: Indices, values: Floats | Mask, groups: int) -> Floats:
    if groups == 1 and not group.any():  # a plain sum is ten times as fast
        return np.array([np.sum(values)], np.float64)
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where the bottom is zero."""
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0)  # type: ignore[no-any-return]


@kept_while_used(most=8)
def timeline_of(period: Period, zone: ZoneInfo, day_starts_minute: int = 0) -> SlotGrid:
    first = datetime.combine(period.first, time(), zone) + timedelta(minutes=day_starts_minute)
    starts = [(first + index * DAY).timestamp() for index in range(period.days + 1)]
    first_slots = np.array(starts, dtype=np.int64) // SLOT_S
    slots = np.arange(first_slots[0], first_slots[-1] + 1)
    lengths = np.diff(first_slots)
    day = np.repeat(np.arange(period.days), lengths)
    minute = (day_starts_minute + 15 * (slots[:-1] - first_slots[day])) % 1440
    for changed in np.flatnonzero(lengths != 96):  # the clocks moved on that day
        for slot in range(first_slots[changed], first_slots[changed + 1]):
            wall = datetime.fromtimestamp(slot * SLOT_S, zone)
            minute[slot - slots[0]] = 60 * wall.hour + wall.minute
    return SlotGrid(period, zone, slots * SLOT_S, day, minute)


@dataclass(frozen=True, eq=False)
class Load:
    """Energy in each slot, the hours of it that were measured, and the readings' own length."""

    kwh: Floats
    hours: Floats
    step_s: Seconds

    @cached_property
    def total_kwh(self) -> float:
        return float(self.kwh.sum())

    @cached_property
    def measured(self) -> Mask:
        return self.hours > 0

    @cached_property
    def timed(self) -> Mask:
        """Slots measured finely enough to tell the time of day."""
        return self.measured & (self.step_s <= COARSE_S)

    @cached_property
    def typical_step_s(self) -> int:
        steps = self.step_s[self.measured]
        return int(np.quantile(steps, 0.5, method="lower")) if len(steps) else 0

    def only(self, chosen: Mask) -> "Load":
        if chosen.all():
            return self
        return Load(self.kwh * chosen, self.hours * chosen, self.step_s)

    def __add__(self, other: "Load") -> "Load":
        hours = np.maximum(self.hours, other.hours)
        return Load(self.kwh + other.kwh, hours, np.maximum(self.step_s, other.step_s))

    def __sub__(self, other: "Load") -> "Load":
        """Known only where both were measured."""
        hours = np.minimum(self.hours, other.hours)
        kwh = (self.kwh - other.kwh) * (hours > 0)
        return Load(kwh, hours, np.maximum(self.step_s, other.step_s))


class Gridder:
    """Shares each reading evenly among the slots it covers. Series on one clock share the work."""

    def __init__(self, timeline: SlotGrid) -> None:
        self.timeline = timeline
        self._cuts: dict[tuple[int, int], _Cut] = {}
        self._loads: dict[Series, Load] = {}

    def __call__(self, series: Series) -> Load:
        if series not in self._loads:
            clock = id(series.start_s), id(series.end_s)
            if clock not in self._cuts:
                self._cuts[clock] = _Cut(series, self.timeline.edges_s)
            cut = self._cuts[clock]
            self._loads[series] = Load(cut.share(series.kwh), cut.hours, cut.step_s)
        return self._loads[series]


class _Cut:
    """Where the slots' edges fall among a series' readings."""

    def __init__(self, series: Series, edges_s: Seconds) -> None:
        self.rows = slice(
            int(np.searchsorted(series.end_s, edges_s[0], "right")),
            int(np.searchsorted(series.start_s, edges_s[-1])),
        )
        start_s, end_s = series.start_s[self.rows], series.end_s[self.rows]
        length_s = end_s - start_s
        self.slots = len(edges_s) - 1
        self.hours: Floats = np.zeros(self.slots)
        self.step_s: Seconds = np.zeros(self.slots, dtype=np.int64)
        self.own_slots: Indices | slice | None = None
        """Each reading's slot, if every reading is exactly one slot."""
        if not len(start_s):
            return
        if (length_s == SLOT_S).all() and (
            own := _slots_starting(start_s - edges_s[0])
        ) is not None:
            self.own_slots, self.hours[own], self.step_s[own] = own, SLOT_H, SLOT_S
            return
        self.row = np.minimum(np.searchsorted(end_s, edges_s, "right"), len(end_s) - 1)
        self.fraction = np.clip((edges_s - start_s[self.row]) / length_s[self.row], 0, 1)
        self.hours = np.round(self._shared(length_s.astype(np.float64))) / 3600
        self.step_s = length_s[self.row[:-1]] * (self.hours > 0)

    def share(self, kwh: Floats) -> Floats:
        if self.own_slots is None:
            return self._shared(kwh[self.rows])
        by_slot = np.zeros(self.slots)
        by_slot[self.own_slots] = kwh[self.rows]
        return by_slot

    def _shared(self, amounts: Floats) -> Floats:
        if not len(amounts):
            return np.zeros(self.slots)
        before = np.concatenate(([0.0], np.cumsum(amounts)))
        by_edge: Floats = before[self.row] + amounts[self.row] * self.fraction
        return np.diff(by_edge)


def _slots_starting(after_s: Seconds) -> Indices | slice | None:
    """The slots that start this long after the first; None if any time falls inside one."""
    slots = after_s // SLOT_S
    if (slots * SLOT_S != after_s).any():
        return None
    has_gaps = slots[-1] - slots[0] >= len(slots)
    return slots if has_gaps else slice(slots[0], slots[-1] + 1)


def days_of(series: Series, zone: ZoneInfo) -> Period:
    first_s, last_s = int(series.start_s[0]), int(series.end_s[-1]) - 1
    return Period(*(datetime.fromtimestamp(s, zone).date() for s in (first_s, last_s)))
