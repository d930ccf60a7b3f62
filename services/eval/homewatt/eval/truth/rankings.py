"""The right answers to "which?". Where kWh and cost disagree, either is right."""

from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache

import pandas as pd

from homewatt.eval.study.definitions import Name
from homewatt.eval.truth.household import Household, Part
from homewatt.eval.truth.prices import Hours


@lru_cache(maxsize=1)
def peak_seasons(home: Household) -> list[set[Hours]]:
    """The peak's windows in the latest readings, on the day after them, and through a year."""
    days = (home.span[1] + timedelta(days=1 + 28 * step) for step in range(13))
    return [set(home.peak_hours), *(set(home.prices.peak_windows(day)) for day in days)]


@lru_cache(maxsize=1)
def highest_days(home: Household) -> list[date]:
    days = list(home.totals_by(Part(), home.day).index[:1])
    if home.price is not None and "import" in home.kwh:
        days.append(pd.Series(home.kwh["import"] * home.price).groupby(home.day).sum().idxmax())
    return [day.date() for day in days]


@lru_cache(maxsize=4)
def circuits(what: Name, home: Household) -> list[str]:
    if what == "largest_change":
        then, now = (Part(days=days) for days in home.compared)
        return [
            max(home.circuits, key=lambda c: abs((by(now.of(c)) or 0) - (by(then.of(c)) or 0)))
            for by in (home.total, home.daily_mean)
        ]
    if what == "top_appliance_that_day":
        parts = [Part(days=(day, day)) for day in highest_days(home)]
    else:
        whole = Part(times="peak" if what == "peak_driver" else "all")
        parts = [whole, *(replace(whole, days=days) for days in home.months[-1:])]
    return [order[0] for p in parts for order in (home.ranking(p), *home.rankings_by_cost(p))]
