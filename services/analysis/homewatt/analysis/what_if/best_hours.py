"""Saying when a moved or added load should run, and why then."""

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.billing.shifting import ANY_HOUR
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import hour_ranges
from homewatt.analysis.study.slot_grid import ratio, sums

_WORTH_SAYING = 0.25  # of the energy placed
_NEARLY_CHEAPEST = 0.15  # of the way from the cheapest hour's price to the dearest's


def best_hours(before: Scenario, after: Scenario, window: tuple[int, int] = ANY_HOUR) -> str:
    """Such as `in the cheapest hours (1 am to 5 am)`.

    Spare solar or banked credit can make a dear hour the best, but only while it lasts, so it is
    named as the condition. Otherwise the hours are the tariff's, not those that broke a tie.
    """
    old, new = before.flows, after.flows
    placed_kwh = np.maximum(new.import_kwh - new.export_kwh - old.import_kwh + old.export_kwh, 0)
    sells_cheaply = before.prices.export < before.prices.marginal
    conditions = {
        "while your panels are exporting": np.minimum(placed_kwh, old.export_kwh) * sells_cheaply,
        "while you have net-metering credit that would go unused": placed_kwh * before.spare_credit,
    }
    cheapest = _cheapest_hours(before, window)
    for condition, kwh in conditions.items():
        if kwh.sum() > _WORTH_SAYING * placed_kwh.sum():
            by_hour = _by_hour(before, kwh)
            usual = hour_ranges(np.flatnonzero(by_hour > 0.25 * by_hour.max()))
            return f"{condition} (mostly {usual})" + (cheapest and f", or else {cheapest}")
    return cheapest or "in the cheapest hours"


def _cheapest_hours(scenario: Scenario, window: tuple[int, int]) -> str:
    """Empty if no hour of the window is dearer than another."""
    is_open = scenario.year.timeline.between(*window)[scenario.slots].astype(float)
    price = ratio(
        _by_hour(scenario, scenario.prices.average * is_open), _by_hour(scenario, is_open)
    )
    low, high = np.nanmin(price), np.nanmax(price)
    if not scenario.rates.varies_by_hour or high - low < 0.02 * abs(high):
        return ""
    cheap = price <= low + _NEARLY_CHEAPEST * (high - low)
    if cheap.sum() > 14:
        return f"in the cheapest hours (any but {hour_ranges(np.flatnonzero(~cheap))})"
    return f"in the cheapest hours ({hour_ranges(np.flatnonzero(cheap))})"


def _by_hour(scenario: Scenario, values: Floats) -> Floats:
    return sums(scenario.year.timeline.hour[scenario.slots], values, 24)
