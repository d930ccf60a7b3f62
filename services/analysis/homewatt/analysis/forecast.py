"""Forecasts of base load and solar, hour by hour, from a home's own readings and the weather.

Each hour is a weighted mean of the same local hour on past days. A day counts for more the more
recent it is and, for load, if it is the same kind of day and was as warm. Solar is then scaled by
the irradiance expected, over the irradiance on the days that were averaged.
"""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Floats, Seconds, Series
from homewatt.analysis.readings.wall_clock import DAY_S, wall_seconds

HISTORY_DAYS = 42
HOUR_S = 3600
_YEAR = timedelta(weeks=52)  # keeps the days of the week
_LOAD_HALF_LIFE_DAYS, _SOLAR_HALF_LIFE_DAYS = 7, 5
_OTHER_KIND_OF_DAY, _SAME_WEEKDAY = 0.4, 1.5
_ALIKE_WITHIN_C = 3
_LEAST_COVERAGE = 0.75  # of an hour, for it to count


@dataclass(frozen=True)
class Hours:
    """Consecutive hours on the local clock."""

    start_s: Seconds
    hour: Seconds
    day: Seconds  # ordinal

    @staticmethod
    def of_days(first: date, days: int, zone: ZoneInfo) -> "Hours":
        begin, end = (
            int(datetime.combine(day, time(), zone).timestamp())
            for day in (first, first + timedelta(days=days))
        )
        start_s = np.arange(begin, end, HOUR_S)
        day, second = np.divmod(wall_seconds(start_s, zone), DAY_S)
        return Hours(start_s, second // HOUR_S, day + date(1970, 1, 1).toordinal())


def history_for(series: Series, first_day: date, zone: ZoneInfo) -> Hours | None:
    """The six weeks to learn from: the latest or, if those are old, this season in another year.

    Only days before `first_day` count, so a forecast stays the same as readings trickle in.
    """
    midnight_s = datetime.combine(first_day, time(), zone).timestamp()
    earlier = int(np.searchsorted(series.start_s, midnight_s))
    if not earlier:
        return None
    newest_s = min(midnight_s, float(series.end_s[earlier - 1])) - 1
    last = datetime.fromtimestamp(newest_s, zone).date()
    latest = Hours.of_days(last - timedelta(days=HISTORY_DAYS - 1), HISTORY_DAYS, zone)
    if first_day - last <= timedelta(days=30):
        return latest
    for years in range(1, 31):
        season_ends = first_day - years * _YEAR + timedelta(days=7)
        if season_ends - timedelta(days=21) > last:
            continue
        first = min(season_ends, last) - timedelta(days=HISTORY_DAYS - 1)
        season = Hours.of_days(first, HISTORY_DAYS, zone)
        if np.isfinite(hourly_kw(series, season)[-21 * 24 :]).sum() >= 7 * 24:
            return season
    return latest


def hourly_kw(series: Series, hours: Hours) -> Floats:
    """Mean power in each hour; NaN where too little was measured. Long readings are spread."""
    edges = np.append(hours.start_s, hours.start_s[-1] + HOUR_S)
    near = slice(
        int(np.searchsorted(series.end_s, edges[0], "right")),
        int(np.searchsorted(series.start_s, edges[-1])),
    )
    start_s, end_s = series.start_s[near], series.end_s[near]
    if not len(start_s):
        return np.full(len(hours.start_s), np.nan)
    knots = np.column_stack([start_s, end_s]).ravel()

    def in_each_hour(amounts: Floats) -> Floats:
        running = np.concatenate([[0], np.repeat(np.cumsum(amounts), 2)[:-1]])
        return np.asarray(np.diff(np.interp(edges, knots, running)))

    covered = in_each_hour((end_s - start_s) / HOUR_S)
    covered[covered < _LEAST_COVERAGE] = np.nan
    return in_each_hour(series.kwh[near]) / covered


def forecast_load(
    past_kw: Floats, past: Hours, ahead: Hours, temperature_c: tuple[Floats, Floats] | None = None
) -> Floats:
    """`temperature_c` is for the past hours and those ahead. NaN only if nothing was measured."""
    weights = _recency(past, _LOAD_HALF_LIFE_DAYS) * _like_days(past, ahead)
    if temperature_c:
        then_c, ahead_c = _daily_mean(temperature_c[0], past), _daily_mean(temperature_c[1], ahead)
        apart = np.nan_to_num((then_c - ahead_c[:, None]) / _ALIKE_WITHIN_C, nan=1)
        weights /= (1 + apart**2) ** 2
    return _mean(past_kw, weights * _like_hours(past, ahead))


def _like_days(past: Hours, ahead: Hours) -> Floats:
    """For each hour ahead, a row of weights for the past hours."""
    weekday_then, weekday = (past.day - 1) % 7, (ahead.day[:, None] - 1) % 7
    weights = np.where((weekday_then > 4) == (weekday > 4), 1, _OTHER_KIND_OF_DAY)
    return np.asarray(weights * np.where(weekday_then == weekday, _SAME_WEEKDAY, 1))


def _like_hours(past: Hours, ahead: Hours) -> Floats:
    """Habits slip by an hour. The last term fills an hour that was never measured."""
    apart_h = np.abs((past.hour - ahead.hour[:, None] + 12) % 24 - 12)
    return np.asarray((apart_h == 0) + 0.15 * (apart_h == 1) + 1e-9)


def forecast_solar(
    past_kw: Floats, past: Hours, ahead: Hours, irradiance: tuple[Floats, Floats] | None = None
) -> Floats:
    """An hour that was never measured is taken to be dark."""
    weights = _recency(past, _SOLAR_HALF_LIFE_DAYS) * (past.hour == ahead.hour[:, None])
    usual_kw = np.nan_to_num(_mean(past_kw, weights)).clip(0)
    if irradiance is None or not np.isfinite(past_kw).any():
        return usual_kw
    both = np.isfinite(past_kw + irradiance[0])
    made_kw, shone = (_mean(np.where(both, x, np.nan), weights) for x in (past_kw, irradiance[0]))
    scaled_kw = made_kw * irradiance[1] / np.where(shone > 10, shone, np.nan)
    return np.where(np.isfinite(scaled_kw), scaled_kw.clip(0, np.nanmax(past_kw)), usual_kw)


def per_step(kw: Floats, hours: Hours, start: datetime, steps: int, step_minutes: int) -> Floats:
    edges = start.timestamp() + 60 * step_minutes * np.arange(steps + 1)
    knots = np.append(hours.start_s, hours.start_s[-1] + HOUR_S)
    energy_kwh = np.interp(edges, knots, np.append(0, np.cumsum(kw)))
    return np.asarray(np.diff(energy_kwh) * 60 / step_minutes)


def _recency(past: Hours, half_life_days: float) -> Floats:
    return np.asarray(np.exp2((past.day - past.day[-1]) / half_life_days))


def _daily_mean(values: Floats, hours: Hours) -> Floats:
    days, index = np.unique(hours.day, return_inverse=True)
    return _mean(values, (hours.day == days[:, None]).astype(np.float64))[index]


def _mean(values: Floats, weights: Floats) -> Floats:
    """One weighted mean for each row of weights, over the values that are known."""
    known = np.isfinite(values)
    total = weights[:, known].sum(axis=1)
    means: Floats = weights[:, known] @ values[known] / np.where(total > 0, total, np.nan)
    return means
