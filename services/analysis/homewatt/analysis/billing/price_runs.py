"""One version of a tariff laid along real time, as runs in which no price changes.

A year has a thousand or two of runs, whatever the readings' interval, so the calendar is worked
out for those and the readings are only ever summed.
"""

from calendar import isleap
from datetime import date, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from dateutil.relativedelta import relativedelta

from homewatt.analysis.readings.series import Floats, Indices, Mask, Seconds
from homewatt.analysis.readings.wall_clock import (
    DAY_S,
    EPOCH,
    day_end_s,
    midnight_s,
    offset_stretches,
    wall_seconds,
    weekday_of,
)
from homewatt.analysis.tariffs.holiday_rules import holidays_in
from homewatt.analysis.tariffs.model import Priced, Rates
from homewatt.analysis.tariffs.price_series import Quotes, quote, series_edges
from homewatt.analysis.tariffs.windows import DAY_NAMES, HOLIDAY, YEAR_DAYS, in_season
from homewatt.shared.domain.billing_cycles import Cycle

_TWO_DAYS = timedelta(2)


class Stretch:
    """The days of one cycle that one version of the tariff bills."""

    __slots__ = ("cycle", "days", "first", "last", "months")

    def __init__(self, cycle: Cycle, first: date, last: date) -> None:
        self.cycle, self.first, self.last = cycle, first, last
        self.days = (last - first).days + 1
        self.months = cycle.months * self.days / cycle.days

    def allowances(self, priced: Priced, days: int | None = None) -> float:
        """How many times a charge's tiers are allowed in these days, or in so many of them."""
        if days is None:
            return self.days if priced.tiers_per == "day" else self.months
        return days if priced.tiers_per == "day" else self.months * (days / self.days)

    def days_in(self, months: str) -> int:
        return sum(in_season(self.first + timedelta(day), months) for day in range(self.days))

    def bills_in(self, months: str) -> float:
        """Its share of the monthly bills that end in these months. A quarterly one is three."""
        count = max(1, round(self.cycle.months))
        ends = [self.cycle.last + relativedelta(months=-back) for back in range(count)]
        return self.months * sum(in_season(end, months) for end in ends) / count


class PriceRuns:
    """Runs from the first stretch's first midnight to the end of the last, with none between."""

    def __init__(self, rates: Rates, stretches: list[Stretch], zone: ZoneInfo) -> None:
        self.rates, self.stretches = rates, stretches
        self.schedule = schedule = rates.schedule()
        first, last = stretches[0].first, stretches[-1].last
        stretch_starts_s = [midnight_s(stretch.first, zone) for stretch in stretches]
        start_s, end_s = stretch_starts_s[0], day_end_s(last, zone)
        self.stretch_edges_s: Seconds = np.array([*stretch_starts_s, end_s])
        clock = zone
        if rates.hours_zone:  # whose date may be up to two days from the home's
            clock, first, last = ZoneInfo(rates.hours_zone), first - _TWO_DAYS, last + _TWO_DAYS
        self._first_day = first
        day_numbers = np.arange((first - EPOCH).days, (last - EPOCH).days + 1)
        slot_starts_s = 60 * schedule.slot_starts_min

        wall_s = (DAY_S * day_numbers[:, None] + slot_starts_s).ravel()
        starts_s, wall_s = _instants(wall_s, start_s, end_s, clock)
        if rates.series or rates.hours_zone:
            starts_s = np.union1d(starts_s, self.stretch_edges_s[:-1])
            if rates.series:
                starts_s = np.union1d(starts_s, series_edges(rates.series, start_s, end_s))
            wall_s = wall_seconds(starts_s, clock)
        self.edges_s: Seconds = np.append(starts_s, end_s)
        self.quotes: Quotes | None = quote(rates.series, starts_s, zone) if rates.series else None

        day = wall_s // DAY_S
        slot = slot_starts_s.searchsorted(wall_s - DAY_S * day, "right") - 1
        day -= day_numbers[0]
        seasons = schedule.season_of_day[_leap_year_days(first, last)]
        self._seasons: list[int] = seasons.tolist()
        day_types = _day_types(day_numbers, rates.holidays, range(first.year - 1, last.year + 2))
        rows = (seasons * len(DAY_NAMES) + day_types) * len(slot_starts_s)
        cell = rows.take(day, mode="clip") + slot
        self.cell: Indices = cell  # of each run, in the schedule's flattened tables
        self.period: Indices = schedule.period.take(cell)
        self.demand: list[Mask] = [table.take(cell) for table in schedule.demand]
        self.riders = {index: table.take(cell) for index, table in schedule.riders.items()}
        self.controlled = None if schedule.controlled is None else schedule.controlled.take(cell)
        run_edges = self.edges_s.searchsorted(self.stretch_edges_s)
        self.first_runs: Indices = run_edges[:-1]
        self.stretch: Indices = np.arange(len(stretches)).repeat(run_edges[1:] - run_edges[:-1])
        self._key = self.stretch * len(rates.energy) + self.period

    def by_period(self, run_values: Floats) -> list[list[float]]:
        """Sums for each stretch and period."""
        shape = len(self.stretches), len(self.rates.energy)
        sums = np.bincount(self._key, run_values, shape[0] * shape[1])
        return sums.reshape(shape).astype(float).tolist()  # type: ignore[no-any-return]

    def by_stretch(self, run_values: Floats) -> list[float]:
        return np.add.reduceat(run_values, self.first_runs).tolist()  # type: ignore[no-any-return]

    def seasons(self, stretch: Stretch) -> list[int]:
        """The season of each of its days."""
        start = (stretch.first - self._first_day).days
        return self._seasons[start : start + stretch.days]

    def days_of_riders(self, stretch: Stretch) -> list[int]:
        """For each rider, the days that lie in its seasons."""
        days = [stretch.days] * len(self.rates.riders)
        for index, applies in self.schedule.riders_in_season.items():
            days[index] = sum(map(applies.__getitem__, self.seasons(stretch)))
        return days


def _instants(wall_s: Seconds, start_s: int, end_s: int, zone: ZoneInfo) -> tuple[Seconds, Seconds]:
    """When the wall clock reads one of these times (twice, if it does) or is changed.

    Returns the instants, and what the clock reads at each.
    """
    instants, readings = [], []
    for start, end, offset in offset_stretches(start_s, end_s, zone):
        low, high = wall_s.searchsorted((start + offset + 1, end + offset)).tolist()
        readings.append(np.concatenate(((start + offset,), wall_s[low:high])))
        instants.append(readings[-1] - offset)
    return np.concatenate(instants), np.concatenate(readings)


@lru_cache(maxsize=64)
def _leap_year_days(first: date, last: date) -> Indices:
    """For each day, its place in a leap year."""
    leap = np.arange(YEAR_DAYS)
    common = leap[leap != 59]
    years = range(first.year, last.year + 1)
    days = np.concatenate([leap if isleap(year) else common for year in years])
    start = first.timetuple().tm_yday - 1
    return days[start : start + (last - first).days + 1]


def _day_types(day_numbers: Seconds, rules: tuple[str, ...], years: range) -> Indices:
    types = weekday_of(day_numbers)
    if not rules:
        return types
    holidays = {day for year in years for day in holidays_in(rules, year)}
    offsets = [(day - EPOCH).days - int(day_numbers[0]) for day in holidays]
    types[[offset for offset in offsets if 0 <= offset < len(types)]] = HOLIDAY
    return types
