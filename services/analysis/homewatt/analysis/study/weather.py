"""How a home's daily use follows the temperature: a change-point degree-day model.

Use is a constant, plus a weekend term, plus so much for each degree below a heating point and
above a cooling point, as in ASHRAE Guideline 14's inverse models. A term that the data does not
support is dropped, by the Bayesian information criterion.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import SlotGrid, ratio

FEWEST_DAYS = 14
_HEATING_POINTS_C = np.arange(8.0, 21.0)
_COOLING_POINTS_C = np.arange(13.0, 28.0)
_FEWEST_ACTIVE_DAYS = 5
_LEAST_EXPLAINED = 0.2


@dataclass(frozen=True, eq=False)
class Weather:
    """Hourly means from `start_s`; NaN is unknown."""

    start_s: int
    temperature_c: Floats
    ghi_w_m2: Floats
    dni_w_m2: Floats
    dhi_w_m2: Floats
    source: str

    def on(self, timeline: SlotGrid, hourly: Floats) -> Floats:
        hour = (timeline.edges_s[:-1] - self.start_s) // 3600
        inside = (hour >= 0) & (hour < len(hourly))
        return np.where(inside, hourly[np.clip(hour, 0, len(hourly) - 1)], np.nan)

    def daily_c(self, timeline: SlotGrid) -> Floats:
        """Each day's mean, where most of its hours are known."""
        temperature_c = self.on(timeline, self.temperature_c)
        known = timeline.by_day(np.isfinite(temperature_c))
        return ratio(timeline.by_day(np.nan_to_num(temperature_c)), known * (known >= 72))


@dataclass(frozen=True)
class DegreeDayModel:
    """Slopes are kWh a day for each degree Celsius; a slope of 0 is a term that was dropped."""

    base_kwh: float
    weekend_kwh: float
    heating_point_c: float
    heating_slope: float
    cooling_point_c: float
    cooling_slope: float
    explained: float

    def heating_kwh(self, daily_c: Floats) -> Floats:
        return self.heating_slope * np.maximum(self.heating_point_c - daily_c, 0)

    def cooling_kwh(self, daily_c: Floats) -> Floats:
        return self.cooling_slope * np.maximum(daily_c - self.cooling_point_c, 0)

    def weather_kwh(self, daily_c: Floats) -> Floats:
        return self.heating_kwh(daily_c) + self.cooling_kwh(daily_c)


def weekend_days(timeline: SlotGrid) -> Mask:
    return (np.arange(timeline.period.days) + timeline.period.first.weekday()) % 7 >= 5


def model_of(found: Study, weather: Weather | None) -> DegreeDayModel | None:
    if weather is None or found.load.typical_step_s > 26 * 3600:
        return None
    return fit(found.daily_kwh, weather.daily_c(found.timeline), weekend_days(found.timeline))


def fit(daily_kwh: Floats, daily_c: Floats, weekend: Mask) -> DegreeDayModel | None:
    """None if too few days are known, or temperature explains too little of them."""
    known = np.isfinite(daily_kwh) & np.isfinite(daily_c)
    if known.sum() < FEWEST_DAYS:
        return None
    kwh, daily_c, weekend = daily_kwh[known], daily_c[known], weekend[known]
    model = _best(kwh, daily_c, weekend)
    error = kwh - model.base_kwh - model.weekend_kwh * weekend - model.weather_kwh(daily_c)
    error = np.abs(error - np.median(error))
    usual = error <= 5 * np.median(error) + 1e-6  # so that a party or a holiday bends nothing
    if FEWEST_DAYS <= usual.sum() < len(usual):
        model = _best(kwh[usual], daily_c[usual], weekend[usual])
    has_slope = model.heating_slope or model.cooling_slope
    return model if has_slope and model.explained >= _LEAST_EXPLAINED else None


def _best(kwh: Floats, daily_c: Floats, weekend: Mask) -> DegreeDayModel:
    """Least squares for every pair of change points at once. Column 0 stands for no term."""
    heating = np.maximum(_HEATING_POINTS_C - daily_c[:, None], 0)
    cooling = np.maximum(daily_c[:, None] - _COOLING_POINTS_C, 0)
    columns = np.column_stack([0 * kwh, np.ones(len(kwh)), weekend, heating, cooling])
    points_c = np.concatenate([[0, 0, 0], _HEATING_POINTS_C, _COOLING_POINTS_C])
    usable = np.flatnonzero((columns > 0).sum(axis=0) >= _FEWEST_ACTIVE_DAYS)
    first_cooling = 3 + len(_HEATING_POINTS_C)
    pairs = product(
        [0, *usable[(usable >= 3) & (usable < first_cooling)]],
        [0, *usable[usable >= first_cooling]],
    )
    terms = np.array([(1, 2, h, c) for h, c in pairs if not c or points_c[h] <= points_c[c]])

    gram = np.einsum("di,dj->ij", columns, columns)[terms[:, :, None], terms[:, None, :]]
    moments = np.einsum("di,d->i", columns, kwh)[terms]
    weights = np.linalg.solve(gram + 1e-9 * np.eye(4), moments[:, :, None])[:, :, 0]
    floor = 1e-8 * (1 + float((kwh**2).sum()))
    error = np.maximum((kwh**2).sum() - (weights * moments).sum(axis=1), floor)
    score = len(kwh) * np.log(error) + 2 * np.log(len(kwh)) * (terms[:, 2:] > 0).sum(axis=1)
    best = int(np.argmin(np.where((weights[:, 2:] >= 0).all(axis=1), score, np.inf)))
    base, weekend_kwh, heating_slope, cooling_slope = map(float, weights[best])
    heating_c, cooling_c = map(float, points_c[terms[best, 2:]])
    explained = float(1 - error[best] / error[0])
    return DegreeDayModel(
        base, weekend_kwh, heating_c, heating_slope, cooling_c, cooling_slope, explained
    )
