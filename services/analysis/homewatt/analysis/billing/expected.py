"""Flows for days that the readings do not wholly cover, for projections and prices ahead."""

from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.readings.cuts import Cuts
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Floats, Indices, Seconds
from homewatt.analysis.readings.wall_clock import DAY_S, wall_seconds, weekday_of

STEP_S = 900
RECENT_DAYS = 14
_YEAR_S = 364 * DAY_S  # whole weeks, so that weekdays match
_RECENT_SERVES_S = 45 * DAY_S
# How far off an estimate's kWh commonly are; docs/tariffs.md has the backtest.
_RECENT_MARGIN, _SEASONAL_MARGIN = 0.3, 0.15
_DAY_STEPS = DAY_S // STEP_S


def expected_flows(known: Flows | None, start_s: int, end_s: int, zone: ZoneInfo) -> Flows:
    """Quarter hours with no gaps: readings where there are any, and estimates elsewhere.

    An estimate is the mean for that time on weekdays or weekends in the last two weeks of
    readings. Long after those, it is the same time of the latest year that has a reading.
    """
    edges_s = np.arange(start_s, end_s + 1, STEP_S)
    starts, ends = edges_s[:-1], edges_s[1:]
    if known is None or not len(known.start_s):
        return Flows(starts, ends, np.zeros(len(starts)), np.zeros(len(starts)))
    newest_s = int(known.end_s[-1])
    recent_end_s = -(-newest_s // STEP_S) * STEP_S
    recent_s = np.arange(recent_end_s - RECENT_DAYS * DAY_S, recent_end_s + 1, STEP_S)
    now, earlier, recent = (
        Cuts(known.start_s, known.end_s, each)
        for each in (edges_s, edges_s - _back_s(newest_s, end_s), recent_s)
    )
    unread = 1 - now.covered_s() / STEP_S
    seasonal = (earlier.covered_s() / STEP_S > 0.999) & (starts > newest_s + _RECENT_SERVES_S)
    kind, recent_kind = _kind_of_step(starts, zone), _kind_of_step(recent_s[:-1], zone)
    recent_read = recent.covered_s() / STEP_S

    def filled(kwh: Floats) -> Floats:
        typical = _typical(recent.between(kwh), recent_read, recent_kind)
        return now.between(kwh) + unread * np.where(seasonal, earlier.between(kwh), typical[kind])

    return known.mapped(filled, starts, ends)


def likely_bounds(expected: Flows) -> tuple[Flows, Flows]:
    """Estimated days that follow the readings, were they to go well, and were they to go badly."""
    is_recent = expected.start_s <= expected.start_s[0] + _RECENT_SERVES_S
    margin = np.where(is_recent, _RECENT_MARGIN, _SEASONAL_MARGIN)

    def leaning(more_bought: Floats) -> Flows:
        return replace(
            expected,
            import_kwh=expected.import_kwh * (1 + more_bought),
            export_kwh=expected.export_kwh * (1 - more_bought),
        )

    return leaning(-margin), leaning(margin)


def knows_the_seasons(known: Flows, end_s: int) -> bool:
    """Whether the estimates up to then rest on recent days, or on the same time of another year."""
    newest_s = int(known.end_s[-1])
    if end_s <= (start_s := newest_s + _RECENT_SERVES_S):
        return True
    span_s = np.array([start_s, end_s]) - _back_s(newest_s, end_s)
    return bool(Cuts(known.start_s, known.end_s, span_s).covered_s()[0] > 0.9 * (end_s - start_s))


def _back_s(newest_s: int, end_s: int) -> int:
    """The whole years to the latest like days that are nearly all past."""
    return _YEAR_S * max(1, -((newest_s + 7 * DAY_S - end_s) // _YEAR_S))


def _typical(kwh: Floats, read: Floats, kind: Indices) -> Floats:
    """The mean kWh for each kind of step, given the share of each step that was read."""
    steps, sums = (np.bincount(kind, each, 2 * _DAY_STEPS).reshape(2, -1) for each in (read, kwh))
    any_day = _mean_or(sums.sum(axis=0), steps.sum(axis=0), sums.sum() / steps.sum())
    return _mean_or(sums, steps, any_day).ravel()


def _mean_or(sums: NDArray[Any], counts: NDArray[Any], fallback: Floats) -> Floats:
    return np.where(counts > 0, sums / np.maximum(counts, 1e-12), fallback)


def _kind_of_step(start_s: Seconds, zone: ZoneInfo) -> Indices:
    day, second = np.divmod(wall_seconds(start_s, zone), DAY_S)
    return np.asarray((weekday_of(day) >= 5) * _DAY_STEPS + second // STEP_S)
