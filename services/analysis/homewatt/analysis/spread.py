"""How a home's load and its solar may each turn out, as equally likely levels for every hour.

An hour's levels are the means of equal shares of its like hours in the last weeks. The last few
days then move them. Each of those days' hours is ranked among its like hours, and a Gaussian
process carries the ranks forward: a heat wave or a dull spell goes on, and a kettle does not.
"""

from datetime import UTC, datetime
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from homewatt.analysis.forecast import HOUR_S, Hours
from homewatt.analysis.readings.series import Floats, Indices, Seconds
from homewatt.shared.contracts.analysis import Spread
from homewatt.shared.domain.battery.outlook import scores

_LEVELS, _HIGHEST_SHARE = 7, 0.99
_HALF_LIFE_DAYS = 9
_RECENT_H = 96
_PERSISTENCE = 0.75
_RAREST_RANK = 0.03
_LAGS_H = np.arange(30 * 24)


class Habits(NamedTuple):
    """What the past of one kind of channel says of its future."""

    next_hour: float  # the weight of the hours on either side, against the same hour
    other_kind_of_day: float  # of a weekday for a weekend, and the reverse
    least_range: float  # an hour whose levels span less, against the widest, tells nothing
    correlation: Floats  # between two ranks, by the hours between them


def _correlation(
    within_3_h: float, within_12_h: float, within_2_days: float, daily: float
) -> Floats:
    """From the shares of a rank's variance that fade over these times. The rest is noise."""
    same_time_of_day = np.exp(-(np.sin(np.pi * _LAGS_H / 24) ** 2) / 0.15)
    fading = (
        within_3_h * np.exp(-_LAGS_H / 3)
        + within_12_h * np.exp(-_LAGS_H / 12)
        + within_2_days * np.exp(-_LAGS_H / 48)
        + daily * np.exp(-_LAGS_H / 72) * same_time_of_day
    )
    return np.where(_LAGS_H == 0, 1, fading)


LOAD = Habits(0.15, 0.6, 0, _correlation(0.25, 0.1, 0.25, 0.15))
SOLAR = Habits(0, 1, 0.15, _correlation(0.2, 0.2, 0.5, 0.05))


class Levels(NamedTuple):
    """`kw` has a row for each hour, from low to high."""

    kw: Floats
    highest_kw: Floats
    floor_kw: float

    def around(self, mean_kw: Floats) -> "Levels":
        """Moved to lie around a forecast that knows the weather."""
        moved_kw = mean_kw - self.kw.mean(axis=1)
        kw = (self.kw + moved_kw[:, None]).clip(self.floor_kw)
        return Levels(kw, self.highest_kw + moved_kw.clip(0), self.floor_kw)


def spread_of(ahead: Hours, load: Levels, solar: Levels | None = None) -> Spread:
    """Of load less solar, which are taken to stray independently."""
    kw, highest_kw = load.kw, load.highest_kw
    if solar:
        load_sd, solar_sd = load.kw.std(axis=1), solar.kw.std(axis=1)
        narrowing = np.hypot(load_sd, solar_sd) / (load_sd + solar_sd + 1e-9)
        in_step_kw = load.kw - solar.kw[:, ::-1]
        mean_kw = in_step_kw.mean(axis=1, keepdims=True)
        kw = mean_kw + (in_step_kw - mean_kw) * narrowing[:, None]
        highest_kw = highest_kw - solar.kw[:, 0]
    return Spread(
        start=datetime.fromtimestamp(ahead.start_s[0], UTC),
        levels_kw=kw.round(3).tolist(),
        highest_kw=highest_kw.round(3).tolist(),
        persistence=_PERSISTENCE,
    )


def levels_of(past_kw: Floats, past: Hours, ahead: Hours, habits: Habits) -> Levels:
    """`past_kw` has at least one measured hour."""
    known = np.flatnonzero(np.isfinite(past_kw))
    order = known[np.argsort(past_kw[known])]
    sorted_kw, weights = past_kw[order], _weights(past, order, habits)
    # For each kind of hour: the share of its like hours, and of their energy, below each place.
    below, below_kw = (
        np.pad(each.cumsum(axis=1), ((0, 0), (1, 0))) for each in (weights, weights * sorted_kw)
    )
    shares = np.linspace(0, 1, _LEVELS + 1)
    at_edges_kw = [np.interp(shares, *rows) for rows in zip(below, below_kw, strict=True)]
    usual_kw = _LEVELS * np.diff(at_edges_kw)

    kind_then, kind_ahead = _kinds_of(past), _kinds_of(ahead)
    range_kw = usual_kw[:, -1] - usual_kw[:, 0]
    recent = known[known >= len(past_kw) - _RECENT_H]
    recent = recent[range_kw[kind_then[recent]] > habits.least_range * range_kw.max() + 1e-6]
    places = (np.searchsorted(sorted_kw, past_kw[recent], side) for side in ("left", "right"))
    ranks = np.mean([below[kind_then[recent], place] for place in places], axis=0)
    expected = _expected_scores(ranks, past.start_s[recent], ahead.start_s, habits)

    kw = _moved(usual_kw[kind_ahead], expected).clip(sorted_kw[0])
    highest_kw = sorted_kw[(below[:, 1:] >= _HIGHEST_SHARE).argmax(axis=1)][kind_ahead]
    return Levels(kw, np.maximum(highest_kw, kw[:, -1]), float(sorted_kw[0]))


def _kinds_of(hours: Hours) -> Indices:
    """0 to 23 on weekdays, and 24 to 47 at weekends."""
    return np.asarray(hours.hour + 24 * ((hours.day - 1) % 7 > 4))


def _weights(past: Hours, chosen: Indices, habits: Habits) -> Floats:
    """For each kind of hour, a row over the chosen past hours that sums to 1."""
    is_weekend, hour = np.divmod(np.arange(48), 24)
    apart_h = np.abs((hour - hour[:, None] + 12) % 24 - 12)
    alike = (apart_h == 0) + habits.next_hour * (apart_h == 1) + 1e-9  # for an hour never measured
    alike *= np.where(is_weekend == is_weekend[:, None], 1, habits.other_kind_of_day)
    recency = np.exp2((past.day[chosen] - past.day[-1]) / _HALF_LIFE_DAYS)
    weights: Floats = alike.take(_kinds_of(past)[chosen], axis=1) * recency
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _expected_scores(ranks: Floats, seen_s: Seconds, ahead_s: Seconds, habits: Habits) -> Floats:
    """Each coming hour's place on a normal curve, given the ranks of those that were seen."""

    def correlations(starts_s: Seconds) -> Floats:
        lags_h = np.abs(starts_s[:, None] - seen_s) // HOUR_S
        return np.asarray(habits.correlation.take(lags_h, mode="clip"))

    seen = list(map(NormalDist().inv_cdf, ranks.clip(_RAREST_RANK, 1 - _RAREST_RANK).tolist()))
    return np.asarray(correlations(ahead_s) @ np.linalg.solve(correlations(seen_s), seen))


def _moved(levels_kw: Floats, by_score: Floats) -> Floats:
    """Each row, read further along its own curve, and at most half a level beyond either end."""
    usual = scores(_LEVELS)
    wanted = usual + by_score[:, None]
    lower = (np.searchsorted(usual, wanted) - 1).clip(0, _LEVELS - 2)
    share = ((wanted - usual[lower]) / np.diff(usual)[lower]).clip(-0.5, 1.5)
    low_kw, high_kw = (np.take_along_axis(levels_kw, index, 1) for index in (lower, lower + 1))
    return np.asarray(low_kw + share * (high_kw - low_kw))
