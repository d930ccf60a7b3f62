"""Flows for days that the readings do not wholly cover, for projections and prices ahead."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.billing.cuts import Cuts
from homewatt.analysis.billing.flows import Flows
from homewatt.analysis.billing.wall_clock import DAY_S, wall_seconds, weekday_of
from homewatt.analysis.series import Floats, Indices, Seconds

STEP_S = 900
RECENT_DAYS = 14
_YEAR_S = 364 * DAY_S  # whole weeks, so that weekdays match
_RECENT_SERVES_S = 45 * DAY_S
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
    kwh, covered = _sample(known, edges_s)
    estimate = _typical(known, newest_s, zone)[:, _kind_of_step(starts, zone)]
    years_back = max(1, -((newest_s - end_s) // _YEAR_S))
    earlier_kwh, earlier_covered = _sample(known, edges_s - years_back * _YEAR_S)
    seasonal = (earlier_covered > 0.999) & (starts > newest_s + _RECENT_SERVES_S)
    kwh += (1 - covered) * np.where(seasonal, earlier_kwh, estimate)
    return Flows(starts, ends, kwh[0], kwh[1], kwh[2] if len(kwh) > 2 else None, known.notes)


def _sample(known: Flows, edges_s: Seconds) -> tuple[Floats, Floats]:
    """Each channel's kWh in each step, and the share of the step that has readings."""
    cuts = Cuts(known.start_s, known.end_s, edges_s)
    channels = (known.import_kwh, known.export_kwh, known.solar_kwh)
    kwh = np.array([cuts.between(channel) for channel in channels if channel is not None])
    return kwh, cuts.covered_s() / STEP_S


def _typical(known: Flows, newest_s: int, zone: ZoneInfo) -> Floats:
    """Each channel's mean kWh for each kind of step."""
    end_s = -(-newest_s // STEP_S) * STEP_S
    edges_s = np.arange(end_s - RECENT_DAYS * DAY_S, end_s + 1, STEP_S)
    kwh, covered = _sample(known, edges_s)
    kind = _kind_of_step(edges_s[:-1], zone)
    steps = np.bincount(kind, covered, 2 * _DAY_STEPS).reshape(2, -1)
    sums = np.array([np.bincount(kind, each, 2 * _DAY_STEPS).reshape(2, -1) for each in kwh])
    overall = sums.sum(axis=(1, 2), keepdims=True) / steps.sum()
    any_day = _mean_or(sums.sum(axis=1, keepdims=True), steps.sum(axis=0), overall)
    return _mean_or(sums, steps, any_day).reshape(len(kwh), -1)


def _mean_or(sums: NDArray[Any], counts: NDArray[Any], fallback: Floats) -> Floats:
    return np.where(counts > 0, sums / np.maximum(counts, 1e-12), fallback)


def _kind_of_step(start_s: Seconds, zone: ZoneInfo) -> Indices:
    day, second = np.divmod(wall_seconds(start_s, zone), DAY_S)
    return np.asarray((weekday_of(day) >= 5) * _DAY_STEPS + second // STEP_S)
