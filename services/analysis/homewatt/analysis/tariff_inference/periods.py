"""The few prices that a regime's table comes down to, and the hours of each."""

from itertools import groupby, pairwise

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.tariff_inference.sheet import DAY_TYPES, WEEKDAY, Sheet, best_cuts
from homewatt.analysis.tariffs.windows import DAY_MINUTES, clock_text

_LEAST_DIFFERENCE = 0.012  # of the price
_DAYS = {
    (0, 1, 2): "",
    (0, 1): "Mon-Sat",
    (0, 2): "weekdays, Sun",
    (1, 2): "weekends",
    (0,): "weekdays",
    (1,): "Sat",
    (2,): "Sun",
}


def price_table(sheet: Sheet, cost: Floats, counted: Mask, most: int) -> Floats:
    """By day type and slot, from the counted cells, with at most so many different prices."""
    days, kwh = np.arange(len(cost)), sheet.kwh * counted
    weight, moment = (sheet.by_day_type(kwh * values, days) for values in (kwh, cost))
    penalty = np.full(kwh.shape[1], 12 * sheet.noise)
    runs = [best_cuts(w[:, None], m[:, None], penalty) for w, m in zip(weight, moment, strict=True)]
    group = np.array(runs) + kwh.shape[1] * np.arange(len(DAY_TYPES))[:, None]
    read = kwh > 0
    kwh, cost, cell = kwh[read], cost[read], np.arange(group.size).reshape(group.shape)
    cell = cell[sheet.day_type][read]
    fits: dict[frozenset[int], tuple[float, float]] = {}

    def fit(groups: frozenset[int]) -> tuple[float, float]:
        if groups not in fits:
            own = np.isin(group, list(groups)).ravel()[cell]
            fits[groups] = _price_and_error(kwh[own], cost[own], sheet.rounding)
        return fits[groups]

    def harm(one: frozenset[int], other: frozenset[int]) -> float:
        (low, low_error), (high, high_error) = fit(one), fit(other)
        is_close = abs(high - low) <= _LEAST_DIFFERENCE * abs(high)
        return 0 if is_close else fit(one | other)[1] - low_error - high_error

    levels = [frozenset([each]) for each in np.unique(group.ravel()[cell]).tolist()]
    while len(levels) > 1:
        levels.sort(key=fit)
        one, other = min(pairwise(levels), key=lambda pair: harm(*pair))
        if len(levels) <= most and harm(one, other) > 6 * sheet.noise:
            break
        levels = [one | other, *(level for level in levels if level not in (one, other))]
    table = np.full(group.shape, np.nan)
    for level in levels:
        table[np.isin(group, list(level))] = fit(level)[0]
    return _tidied(table, weight, moment, 12 * sheet.noise)


def windows_of(cells: Mask) -> list[dict[str, str]]:
    """The days and hours of these cells of a table."""
    hours = [hours_of(row) for row in cells]
    return [
        {"days": _DAYS[tuple(t for t in DAY_TYPES if hours[t] == spans)], "hours": spans}
        for spans in dict.fromkeys(hours)
        if spans
    ]


def hours_of(slots: Mask) -> str:
    minutes, start, spans = DAY_MINUTES // len(slots), 0, []
    for is_in, run in groupby(slots.tolist()):
        end = start + minutes * len(list(run))
        spans += [(start, end)] * is_in
        start = end
    if len(spans) > 1 and spans[0][0] == 0 and spans[-1][1] == DAY_MINUTES:
        spans = [*spans[1:-1], (spans[-1][0], spans[0][1])]
    return ", ".join(f"{clock_text(start)}-{clock_text(end)}" for start, end in spans)


def _price_and_error(kwh: Floats, cost: Floats, rounding: float) -> tuple[float, float]:
    """Only error beyond rounding counts: a steady small load is rounded the same way each time."""

    def beyond(price: float) -> Floats:
        error = cost - kwh * price
        return np.asarray(error - 0.999 * np.clip(error, -rounding, rounding))

    price = float(kwh @ cost / (kwh @ kwh))
    reach = float(rounding * kwh.sum() / (kwh @ kwh))
    for _ in range(14):
        reach /= 2
        price += reach if kwh @ beyond(price) > 0 else -reach
    return price, float(beyond(price) @ beyond(price))


def _tidied(table: Floats, weight: Floats, moment: Floats, penalty: float) -> Floats:
    """A day type takes the hours of the one before it unless its readings say otherwise."""
    known: Indices = np.flatnonzero(np.isfinite(table).all(axis=1))
    table[np.isnan(table).any(axis=1)] = table[known[0]]
    errors = (weight * table[:, None] ** 2 - 2 * moment * table[:, None]).sum(axis=2)
    for day_type in DAY_TYPES[1:]:
        for model in (WEEKDAY, day_type - 1):
            if errors[model, day_type] < errors[day_type, day_type] + penalty:
                table[day_type], errors[day_type] = table[model], errors[model]
    return table
