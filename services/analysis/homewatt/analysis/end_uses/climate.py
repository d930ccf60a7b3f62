"""Heating and cooling: what days use beyond the household's own needs, as the weather turns.

Those needs show on mild days. A file that has none is left to `one_season.py`.
"""

from dataclasses import dataclass

import numpy as np

from homewatt.analysis.end_uses.day_table import (
    DayTable,
    Estimate,
    around,
    follows_spells,
    mean,
    quantile,
    rolling,
    through_the_day,
)
from homewatt.analysis.end_uses.equipment import MODES, Equipment, Mode
from homewatt.analysis.end_uses.one_season import in_one_season
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.slot_grid import ratio

_FEWEST_DAYS, _FEWEST_MILD_DAYS = 14, 8
_MILD_C, _MILD_WITHIN_C = np.arange(15.5, 21), 2
_DAYS = {"heating": "on colder days", "cooling": "on hotter days"}
_SEASON = {"heating": "in winter", "cooling": "in summer"}
_WINTER_RISE = 0.1  # dark months add lighting and time indoors, whatever heats the home
_MOST_HIDDEN_FLOOR_KW = 0.5
_LEAST_OWN_KWH = 4  # a day; with less, the season more likely shows solar panels


@dataclass(frozen=True, eq=False)
class Climate:
    found: dict[Mode, Estimate]
    floor_kw: Floats
    """Each day's always-on load, without heating or cooling that never stopped."""


def find_climate(days: DayTable, has: Equipment) -> Climate:
    nothing = Climate({}, days.floor_kw)
    if np.isfinite(days.daily_kwh).sum() < _FEWEST_DAYS:
        return nothing
    mild = (_mild_by_weather if days.has_weather else _mild_by_season)(days)
    has_mild = mild.sum() >= _FEWEST_MILD_DAYS
    if not (has_mild and _reaches_both_sides(days)):
        mode: Mode = "cooling" if days.is_warm[days.measured].mean() > 0.5 else "heating"
        floor_kw, said = np.minimum(days.floor_kw, _MOST_HIDDEN_FLOOR_KW), getattr(has, mode)
        if said is not False and (found := in_one_season(days, floor_kw, mode, said)):
            return Climate({mode: found}, floor_kw)
    return _against_mild_days(days, mild, has) if has_mild else nothing


def _reaches_both_sides(days: DayTable) -> bool:
    """Whether some days were too warm for heating, and some too cool for cooling."""
    if days.has_weather:
        warm, cool = (days.felt_c > 16) | (days.summer > 0.9), days.felt_c < 21
    else:
        warm, cool = days.summer > 0.3, days.summer < 0.6
    return all((days.occupied & side).sum() >= _FEWEST_MILD_DAYS for side in (warm, cool))


def _mild_by_weather(days: DayTable) -> Mask:
    """The days of that band of mild temperatures in which use is lowest."""
    known, felt_c = days.occupied & np.isfinite(days.daily_kwh), days.felt_c
    bands = [known & (abs(felt_c - middle_c) <= _MILD_WITHIN_C) for middle_c in _MILD_C]
    full = [band for band in bands if band.sum() >= _FEWEST_MILD_DAYS]
    lightest: Mask = min(full, key=lambda band: np.median(days.daily_kwh[band]), default=bands[0])
    return lightest


def _mild_by_season(days: DayTable) -> Mask:
    """The days of the lightest weeks, if the readings reach late spring or early autumn."""
    known = days.occupied & np.isfinite(days.daily_kwh)
    if (known & (days.summer > -0.1) & (days.summer < 0.7)).sum() < _FEWEST_DAYS:
        return np.zeros(len(known), dtype=bool)
    usual_kwh = rolling(np.where(known, days.daily_kwh, np.nan), 15, 0.5)
    return known & (usual_kwh <= 1.1 * quantile(usual_kwh[known], 0.12))


def _against_mild_days(days: DayTable, mild: Mask, has: Equipment) -> Climate:
    mild_kwh = days.daily_kwh[mild]
    base_kwh = float(np.clip(mild_kwh, *np.quantile(mild_kwh, [0.1, 0.8])).mean())
    noise_kwh = max(float(mild_kwh.std()), 0.1 * base_kwh)
    darker = np.maximum(days.summer[mild].mean() - days.summer, 0) / 2
    extra_kwh = days.daily_kwh - base_kwh * (1 + _WINTER_RISE * darker)
    own_kw = np.nan_to_num(quantile(days.above_floor_kw[mild], 0.5, axis=0))
    warmth = days.summer - np.clip(np.median(days.summer[mild]), -0.3, 0.6)
    if days.has_weather:
        degrees_c = days.felt_c - np.median(days.felt_c[mild])
        warmth = np.where(np.isfinite(degrees_c), degrees_c, 8 * warmth)

    needs_kwh: dict[Mode, Floats] = {}
    for mode, depth in zip(MODES, (-warmth, warmth), strict=True):
        said = getattr(has, mode)
        if said is False or not _is_there(days, extra_kwh, mild, depth, mode, said):
            continue
        if days.has_weather:
            expected_kwh = _by_degrees(extra_kwh, depth)
        else:
            expected_kwh = np.maximum(mean(around(extra_kwh, 11)), 0) * (depth > 0)
        # The more that is expected, against the household's own swings, the more a day tells.
        trust = expected_kwh**2 / (expected_kwh**2 + (1.5 * noise_kwh) ** 2)
        kwh = expected_kwh + trust * (np.nan_to_num(extra_kwh) - expected_kwh)
        needs_kwh[mode] = np.maximum(np.nan_to_num(kwh), 0)

    floor_kw = days.floor_kw
    is_busy = sum(needs_kwh.values(), np.zeros(len(mild))) > 0.25 * base_kwh
    if is_busy.any():
        mild_floor_kw = np.nan_to_num(quantile(days.lowest_kw[mild], 0.25))
        floor_kw = np.where(is_busy, np.minimum(floor_kw, mild_floor_kw), floor_kw)
    found = {}
    for mode, kwh in needs_kwh.items():
        doubt_kwh = (0.1 if days.has_weather else 0.15) * kwh + 0.15 * base_kwh
        doubt = np.minimum(np.nan_to_num(ratio(doubt_kwh, kwh)), 1)
        when = (_DAYS if days.has_weather else _SEASON)[mode]
        basis = f"It is what you use {when} beyond what you use in mild weather."
        found[mode] = Estimate(
            through_the_day(days, kwh, floor_kw, own_kw), 1 - doubt, 1 + doubt, basis
        )
    return Climate(found, floor_kw)


def _is_there(
    days: DayTable, extra_kwh: Floats, mild: Mask, depth: Floats, mode: Mode, said: bool | None
) -> bool:
    """Whether the depth of the season uses more than lights, guests or chance would explain."""
    in_season = days.occupied & np.isfinite(extra_kwh) & (depth > (3 if days.has_weather else 0.3))
    if not days.has_weather:
        in_season &= days.summer < -0.4 if mode == "heating" else days.summer > 0.5
    if in_season.sum() < _FEWEST_MILD_DAYS:
        return False
    deepest = in_season & (depth >= np.median(depth[in_season]))
    rise_kwh = float(extra_kwh[deepest].mean() * (~days.sunlit).mean())
    base_kwh = 24 * float(mean(days.kw[mild][:, ~days.sunlit].ravel()))
    if said:
        return rise_kwh > max(0.5, 0.05 * base_kwh)
    if days.has_weather and follows_spells(np.where(in_season, extra_kwh, np.nan), depth):
        return rise_kwh > max(1.5, 0.15 * base_kwh)
    if days.is_tropical and not days.has_weather:
        return False
    if not days.is_timed:
        return base_kwh > _LEAST_OWN_KWH and rise_kwh > max(8, 0.7 * base_kwh)
    rise_kw = np.nan_to_num(mean(days.kw[deepest], 0) - mean(days.kw[mild], 0)) * ~days.sunlit
    late = rise_kw[days.between(15, 23) if mode == "heating" else days.between(11, 23)].sum()
    if mode == "heating":
        return bool(rise_kwh > max(5, 0.55 * base_kwh) and late < 0.6 * rise_kw.sum())
    return bool(rise_kwh > max(3.5, 0.3 * base_kwh) and late > 0.45 * rise_kw.sum())


def _by_degrees(extra_kwh: Floats, depth_c: Floats) -> Floats:
    """The best line through the days beyond some temperature."""
    known = np.isfinite(extra_kwh) & (depth_c > 0)
    degrees = np.maximum(depth_c - np.arange(9)[:, None], 0)
    fit, size = degrees[:, known] @ extra_kwh[known], (degrees[:, known] ** 2).sum(axis=1)
    slopes = np.maximum(np.nan_to_num(ratio(fit, size)), 0)
    best = int(np.argmax(slopes * fit))
    return slopes[best] * degrees[best]  # type: ignore[no-any-return]
