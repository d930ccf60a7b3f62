"""kWh and their costs, laid out by local day and time of day."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Series
from homewatt.analysis.readings.wall_clock import DAY_S, EPOCH, wall_seconds, weekday_of

WEEKDAY, SATURDAY, SUNDAY = DAY_TYPES = range(3)
_PRICE_SLACK = 0.01  # how far a price may be from the true one and still explain a reading


@dataclass(frozen=True, eq=False)
class Sheet:
    """A row for each day, and a column for each slot of it. What was not read is zero."""

    dates: list[date]
    day_type: Indices
    kwh: Floats
    cost: Floats
    rounding: float  # the most that rounding the file's figures can put a cell's cost out

    @property
    def noise(self) -> float:
        """The variance of a cell's cost, at most."""
        return self.rounding**2 / 3

    @cached_property
    def slack(self) -> Floats:
        """How far a cell's cost may be from a price that explains it."""
        return 1.2 * self.rounding + _PRICE_SLACK * np.abs(self.cost)

    def by_day_type(self, values: Floats, days: Indices) -> Floats:
        """The sums of those days' rows, which `values` holds, for each day type."""
        return np.asarray(np.eye(len(DAY_TYPES))[self.day_type[days]].T @ values)


def sheet_of(bought: Series, cost: Floats, zone: ZoneInfo) -> Sheet | None:
    """None if the readings are longer than a day."""
    lengths_s = bought.end_s - bought.start_s
    step_s = int(np.median(lengths_s))
    if step_s > DAY_S:
        return None
    slot_s = 1800 if step_s <= 1800 else 3600 if step_s <= 3600 else DAY_S
    fits = lengths_s <= (slot_s + 3600 if slot_s == DAY_S else slot_s)
    day, second = np.divmod(wall_seconds((bought.start_s + lengths_s // 2), zone), DAY_S)
    numbers = np.arange(day[0], day[-1] + 1)
    cell = ((day - day[0]) * (DAY_S // slot_s) + second // slot_s)[fits]
    kwh_table, cost_table = (
        np.bincount(cell, values[fits], len(numbers) * DAY_S // slot_s).reshape(len(numbers), -1)
        for values in (bought.kwh, cost)
    )
    price = abs(cost.sum() / bought.kwh.sum())
    rounding = max(1, slot_s / step_s) * (_last_place(cost) + price * _last_place(bought.kwh)) / 2
    return Sheet(
        [EPOCH + timedelta(number) for number in numbers.tolist()],
        np.maximum(weekday_of(numbers) - 4, WEEKDAY),
        kwh_table.astype(float),
        cost_table.astype(float),
        float(rounding),
    )


def _last_place(values: Floats) -> float:
    """0.01, if they are written with two decimals."""
    for digits in range(3):
        if np.allclose(values, values.round(digits), rtol=0, atol=1e-5):
            return float(10.0**-digits)
    return 0.001


def best_cuts(weight: Floats, moment: Floats, penalty: Floats, shortest: int = 1) -> Indices:
    """For each row, which run it falls in, where a run has one price for each column.

    `weight` is kWh squared and `moment` is kWh times cost. The runs have the least squared error
    plus the `penalty` of each row that starts one (optimal partitioning; Jackson et al., 2005).
    """
    count = len(weight)
    weights, moments = (np.cumsum(np.insert(v, 0, 0, axis=0), axis=0) for v in (weight, moment))
    least, start_of = np.zeros(count + 1), np.zeros(count + 1, int)
    for end in range(1, count + 1):
        explained = (moments[end] - moments[:end]) ** 2 / (weights[end] - weights[:end] + 1e-6)
        errors = least[:end] + penalty[:end] - explained.sum(axis=1)
        if end < count:  # the first and last runs may be cut short by the file
            errors[max(1, end - shortest + 1) :] = np.inf
        start_of[end] = errors.argmin()
        least[end] = errors[start_of[end]]
    is_start, end = np.zeros(count, int), count
    while end := int(start_of[end]):
        is_start[end] = 1
    return np.cumsum(is_start)
