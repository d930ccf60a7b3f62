"""The bank of surplus kWh that net metering carries from one cycle to the next."""

from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from homewatt.analysis.billing.metering import Metered
from homewatt.analysis.billing.price_runs import PriceRuns, Stretch
from homewatt.analysis.tariffs.model import Rates
from homewatt.analysis.tariffs.schedule import Schedule
from homewatt.shared.domain.billing_cycles import Cycle, cycle_of


class Pattern(NamedTuple):
    """Which hours of the week each period covers, in some seasons."""

    schedule: Schedule
    seasons: tuple[int, ...]
    period_count: int


def pattern_of(timeline: PriceRuns, stretch: Stretch) -> Pattern:
    seasons = tuple(sorted(set(timeline.seasons(stretch))))
    return Pattern(timeline.schedule, seasons, len(timeline.rates.energy))


@lru_cache(maxsize=1024)
def successors(old: Pattern, new: Pattern) -> tuple[int, ...]:
    """For each old period, the new one that covers most of the same hours of the week."""
    if old == new:
        return tuple(range(old.period_count))
    new_week = new.schedule.week(new.seasons, new.period_count)
    weeks = old.schedule.week(old.seasons, old.period_count)
    shared_minutes = np.array([(new_week & week).sum(axis=1) for week in weeks], dtype=float)
    if old.schedule is new.schedule:
        shared_minutes += 0.5 * np.eye(old.period_count)  # in a tie, credit stays where it is
    return tuple(shared_minutes.argmax(axis=1).tolist())


def net(metered: Metered, banked_kwh: list[float]) -> tuple[list[float], list[float]]:
    """The kWh left to bill, and those left in the bank, by period. Periods never offset."""
    billed, left = [], []
    for period, banked in enumerate(banked_kwh):
        balance = metered.bought_kwh[period] - metered.sold_kwh[period] - banked
        billed.append(balance if balance > 0 else 0.0)
        left.append(-balance if balance < 0 else 0.0)
    return billed, left


def true_up_year(day: date, true_up_month: int, billing_day: int) -> Cycle:
    """The whole cycles from the true-up before a day to the one after it."""
    opening = closing = cycle_of(day, billing_day)
    for _ in range(12):
        if (eve := opening.first - timedelta(1)).month != true_up_month:
            opening = cycle_of(eve, billing_day)
        if closing.last.month != true_up_month:
            closing = cycle_of(closing.last + timedelta(1), billing_day)
    return Cycle(opening.first, closing.last)


def is_true_up(rates: Rates, stretch: Stretch) -> bool:
    """Whether this ends the last cycle to close in the true-up month."""
    return stretch.last == stretch.cycle.last and stretch.last.month == rates.true_up_month
