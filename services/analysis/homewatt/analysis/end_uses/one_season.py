"""Heating or cooling in a file with no mild days, such as a winter alone.

It is what runs beyond a usual household's needs, checked where possible by the temperature.
"""

import numpy as np

from homewatt.analysis.end_uses.day_table import (
    DayTable,
    Estimate,
    correlation,
    follows_spells,
    mean,
    quantile,
    rolling,
    through_the_day,
)
from homewatt.analysis.end_uses.equipment import Mode
from homewatt.analysis.readings.series import Floats

_HEATED_BELOW_C, _COOLED_ABOVE_C = 16.0, 18.0
_AWAKE_KW, _ASLEEP_KW = 0.3, 0.03  # a usual household's draw above its always-on load
_ROUGH = "With no mild weather to compare, it is rough."


def in_one_season(
    days: DayTable, floor_kw: Floats, mode: Mode, said: bool | None
) -> Estimate | None:
    own_kw = np.where(days.between(6.5, 23), _AWAKE_KW, _ASLEEP_KW)
    beyond_kw = np.maximum(days.kw - floor_kw[:, None] - own_kw, 0)[:, ~days.sunlit]
    # Cooking and laundry stand above the heating's own power, which shows for much of the day.
    most_kw = rolling(quantile(beyond_kw, 0.85), 5, 0.5)
    shaped_kwh = np.where(days.measured, 24 * mean(np.minimum(beyond_kw, most_kw[:, None])), np.nan)

    if (by_degrees_kwh := _by_degrees_kwh(days, mode, said)) is not None:
        kwh = days.daily_kwh - mean(days.daily_kwh) + by_degrees_kwh
        if days.is_timed and (by_shape_kwh := float(mean(shaped_kwh))) > 0:
            # A line through noisy days is too flat, so the shape counts twice, within reason.
            usual_kwh = (2 * min(by_shape_kwh, 1.6 * by_degrees_kwh) + by_degrees_kwh) / 3
            kwh = shaped_kwh * usual_kwh / by_shape_kwh
        basis, low, high = "Your use rises and falls with the temperature.", 0.7, 1.3
    elif days.is_timed and (said or _runs_like_climate(days, beyond_kw, shaped_kwh, mode)):
        kwh, low, high = shaped_kwh, 0.55, 1.2
        basis = "It is what runs, for hours on end, beyond a usual household's other needs."
    else:
        return None
    kw = through_the_day(days, np.maximum(np.nan_to_num(kwh), 0), floor_kw, own_kw)
    return Estimate(kw, low, high, f"{basis} {_ROUGH}")


def _by_degrees_kwh(days: DayTable, mode: Mode, said: bool | None) -> float | None:
    """A mean day's, by a line to a usual balance point; None unless use clearly follows it."""
    depth_c = _HEATED_BELOW_C - days.felt_c if mode == "heating" else days.felt_c - _COOLED_ABOVE_C
    known = np.isfinite(days.daily_kwh + depth_c)
    sureness = correlation(days.daily_kwh, depth_c) * np.sqrt(known.sum())
    if not days.has_weather or sureness <= (2 if said else 3):
        return None
    usual_kwh = float(mean(days.daily_kwh))
    slope = float(np.polyfit(depth_c[known], days.daily_kwh[known], 1)[0])
    kwh = min(slope * float(np.maximum(depth_c[known], 0).mean()), 0.9 * usual_kwh)
    if said or follows_spells(days.daily_kwh, depth_c):
        return kwh if said or kwh > max(1.5, 0.1 * usual_kwh) else None
    return kwh if kwh > max(5, 0.3 * usual_kwh) else None


def _runs_like_climate(days: DayTable, beyond_kw: Floats, shaped_kwh: Floats, mode: Mode) -> bool:
    """Heavy use through summer afternoons in spells of days, or at all hours of winter's."""
    if days.is_tropical or abs(days.summer[days.measured].mean()) < 0.4 or mean(shaped_kwh) < 10:
        return False

    def usual_kw(from_hour: float, to_hour: float) -> float:
        hours = days.between(from_hour, to_hour)[~days.sunlit]
        return float(quantile(mean(beyond_kw[:, hours]), 0.5))

    comes_in_spells = correlation(shaped_kwh[1:], shaped_kwh[:-1]) > 0.35
    if mode == "cooling":
        return comes_in_spells and usual_kw(12, 19) > 1
    # A car or a tank fills a part of the night, but not all of it and the morning too.
    all_hours_kw = min(usual_kw(0, 3), usual_kw(3, 6), usual_kw(6, 12))
    return all_hours_kw > 0.3 or (comes_in_spells and min(usual_kw(3, 7), usual_kw(7, 12)) > 0.5)
