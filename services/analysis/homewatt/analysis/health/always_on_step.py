"""A step up in the load that never stops.

Something left on lifts every hour by the same amount, from one day to the next. Heating and cooling
lift the lowest hour too, but by degrees, unevenly, and the other hours by more.
"""

from dataclasses import dataclass

import numpy as np

from homewatt.analysis.health.faults import HOME, Fault, Search, dated
from homewatt.analysis.health.history import (
    YEAR_DAYS,
    History,
    before,
    known,
    run_end,
    trailing,
)
from homewatt.analysis.insight.always_on import daily_floor_kw
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.subjects import whole_home_choices

_USUAL_DAYS, _FEWEST_USUAL_DAYS = 28, 14
_LEAST_KW, _LEAST_SHARE = 0.06, 0.2
_DAYS_TO_BE_SURE, _DAYS_IF_UNSETTLED = 10, 20
_LARGE_KW, _DAYS_IF_LARGE = 0.4, 4
_LOW = 25  # the percentile of days that stands for the always-on load, as in its own answer


@dataclass(frozen=True, eq=False)
class _Days:
    floor_kw: Floats
    above_kw: Floats
    """How far the day's mean is above its floor."""


def search_always_on(history: History) -> Search:
    readings, what = history.readings, "the always-on load"
    if history.whole_home is None:
        return Search(HOME, unjudged=f"{what}, as the whole home is not metered")
    if readings.has_battery and readings.consumption is None:
        return Search(HOME, unjudged=f"{what}, which the battery hides from the meter")
    whole = whole_home_choices(readings)[0]
    kw = history.hourly_kw(whole.series[0])
    floor_kw = daily_floor_kw(
        Study(history.household, history.grid, whole, history.grid.timeline.everything)
    )
    floor_kw[~np.isfinite(kw).any(axis=1)] = np.nan
    if len(known(floor_kw)) < _FEWEST_USUAL_DAYS + _DAYS_IF_LARGE:
        return Search(HOME, unjudged=f"{what}, which takes about three weeks of hourly readings")
    seen_kw = kw if whole.flow == "consumption" else kw[:, [0, 1, 2, 3, 4, 21, 22, 23]]
    days = _Days(floor_kw, np.median(seen_kw, axis=1) - np.fmin.reduce(seen_kw, axis=1))
    return Search(HOME, _steps(history, days), what)


def _steps(history: History, days: _Days) -> list[Fault]:
    floor_kw = days.floor_kw
    usual_kw = trailing(floor_kw, _USUAL_DAYS, 0.5, _FEWEST_USUAL_DAYS)
    faults, end = [], 0
    for first in map(int, np.flatnonzero(floor_kw > usual_kw + 0.7 * _LEAST_KW)):
        if first >= end and (found := _step_at(history, days, first)):
            fault, end = found
            faults.append(fault)
    return faults


def _step_at(history: History, days: _Days, first: int) -> tuple[Fault, int] | None:
    """The fault, and the day after its last."""
    floor_kw = days.floor_kw
    earlier_kw, next_kw = before(floor_kw, first, _USUAL_DAYS), known(floor_kw[first : first + 7])
    usual_kw = float(np.percentile(earlier_kw, _LOW))
    opening_kw = float(np.percentile(next_kw[:_DAYS_IF_LARGE], _LOW)) - usual_kw
    if opening_kw < _LEAST_KW or floor_kw[first] < usual_kw + 0.7 * opening_kw:
        return None
    end = _end_of(floor_kw, first, usual_kw + opening_kw / 2)
    later_kw = known(floor_kw[first:end])[:_USUAL_DAYS]
    if len(later_kw) < _DAYS_IF_LARGE:
        return None
    step_kw = float(np.percentile(later_kw, _LOW)) - usual_kw
    is_large = step_kw >= max(_LARGE_KW, usual_kw) and _spread(later_kw) < 0.1 * step_kw
    fewest_days = _DAYS_TO_BE_SURE
    lowest_kw = np.percentile(before(floor_kw, first, YEAR_DAYS), 20)
    if usual_kw > 1.5 * lowest_kw or step_kw < 4 * _spread(later_kw):
        fewest_days = _DAYS_IF_UNSETTLED  # longer than a cold snap or a heat wave
    if not is_large and (len(later_kw) < fewest_days or end < len(floor_kw)):
        return None
    if step_kw < max(_LEAST_KW, _LEAST_SHARE * usual_kw):
        return None
    if not _is_clean_step(floor_kw, first, later_kw, step_kw):
        return None
    if _is_seasonal(days, first, min(end, first + _USUAL_DAYS), step_kw):
        return None
    period, is_over = dated(history, floor_kw, first, end)
    fault = Fault(
        "always_on_rose",
        HOME,
        period,
        is_over,
        usual=usual_kw,
        now=usual_kw + step_kw,
        extra_kw=np.full(24, step_kw),
        circuit=_circuit_behind(history, first, end, step_kw),
    )
    return fault, end


def _end_of(floor_kw: Floats, first: int, limit_kw: float) -> int:
    """The first of two low days running. One alone may be a power cut."""
    days = np.flatnonzero(np.isfinite(floor_kw))
    is_low, is_over = floor_kw[days] < limit_kw, np.zeros(len(floor_kw), dtype=bool)
    is_over[days[:-1]] = is_low[:-1] & is_low[1:]
    return run_end(first, is_over)


def _spread(values: Floats) -> float:
    """Of the lower days, since any day may have something running all night."""
    low, high = np.percentile(values, [10, 55])
    return float(high - low)


def _is_clean_step(floor_kw: Floats, first: int, later_kw: Floats, step_kw: float) -> bool:
    """Sudden, clear of the days' own scatter, no more scattered, and no return from a holiday."""
    earlier_kw, just_before_kw = before(floor_kw, first, _USUAL_DAYS), before(floor_kw, first, 7)
    if len(just_before_kw) < 3:
        return False
    sudden_kw = np.percentile(later_kw[:7], _LOW) - np.percentile(just_before_kw, _LOW)
    lasting_kw = np.percentile(later_kw, _LOW) - np.percentile(before(floor_kw, first, 120), 40)
    return bool(
        sudden_kw > 0.7 * step_kw
        and lasting_kw > 0.6 * step_kw
        and np.percentile(later_kw, 10) > np.percentile(earlier_kw, 70)
        and _spread(later_kw) < 1.5 * _spread(earlier_kw) + 0.15 * step_kw
    )


def _is_seasonal(days: _Days, first: int, end: int, step_kw: float) -> bool:
    """The other hours rose by much more, or the same happened a year before."""
    earlier_kw, later_kw = (
        before(days.above_kw, first, _USUAL_DAYS),
        known(days.above_kw[first:end])[:14],
    )
    if len(earlier_kw) and len(later_kw):
        usual_kw = float(np.median(earlier_kw))
        if np.median(later_kw) - usual_kw > max(0.6 * step_kw, 0.6 * usual_kw):
            return True
    then = first - YEAR_DAYS
    earlier_kw = before(days.floor_kw, then - 14, _USUAL_DAYS)
    later_kw = before(days.floor_kw, then + 42, _USUAL_DAYS)
    if min(len(earlier_kw), len(later_kw)) < _FEWEST_USUAL_DAYS:
        return False
    return bool(np.percentile(later_kw, _LOW) - np.percentile(earlier_kw, _LOW) > 0.6 * step_kw)


def _circuit_behind(history: History, first: int, end: int, step_kw: float) -> str | None:
    for name, series in history.readings.circuits.items():
        floor_kw = np.fmin.reduce(history.hourly_kw(series), axis=1)
        earlier_kw, later_kw = before(floor_kw, first, _USUAL_DAYS), known(floor_kw[first:end])
        if len(earlier_kw) and len(later_kw):
            rise_kw = np.median(later_kw[:_USUAL_DAYS]) - np.median(earlier_kw)
            if 0.6 * step_kw < rise_kw < 1.5 * step_kw:
                return name
    return None
