"""Power as a table of days and times of day, which is what every detector reads."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.slot_grid import ratio

NO_USE_KW = 0.001
_FLOOR_DAYS = 31


@dataclass(frozen=True, eq=False)
class DayTable:
    """`kw` has a row for each day and a column for each reading of it; NaN is a gap.

    Readings that tell no time of day have one column. With solar that is not metered, `kw` is what
    was bought, and `sunlit` marks the columns in which panels may have hidden some use.
    """

    kw: Floats
    sunlit: Mask
    temperature_c: Floats
    """Each day's mean; NaN where it is unknown."""
    summer: Floats
    """For each day: 1 in the hottest week of a usual year, and -1 in the coldest."""
    is_tropical: bool = False

    @property
    def step_h(self) -> float:
        return 24 / int(self.kw.shape[1])

    @property
    def is_timed(self) -> bool:
        return self.step_h <= 1

    @cached_property
    def hour(self) -> Floats:
        """At which each column starts."""
        return np.arange(0, 24, self.step_h, dtype=np.float64)

    def between(self, from_hour: float, to_hour: float) -> Mask:
        return (self.hour - from_hour) % 24 < (to_hour - from_hour) % 24

    @cached_property
    def measured(self) -> Mask:
        """Days that have most of their readings, and some use."""
        has_most = np.isfinite(self.kw).mean(axis=1) >= 0.8
        return has_most & (np.nansum(self.kw, axis=1) > NO_USE_KW)  # type: ignore[no-any-return]

    @cached_property
    def daily_kwh(self) -> Floats:
        """At the rate of the hours in which no use is hidden; NaN on days not measured."""
        return np.where(self.measured, 24 * mean(self.kw[:, ~self.sunlit]), np.nan)

    @cached_property
    def felt_c(self) -> Floats:
        """A building answers to yesterday's weather as well as today's."""
        today_c = self.temperature_c
        yesterday_c = np.append(today_c[:1], today_c[:-1])
        return np.where(np.isfinite(yesterday_c), 0.7 * today_c + 0.3 * yesterday_c, today_c)

    @cached_property
    def has_weather(self) -> bool:
        known = np.isfinite(self.temperature_c[self.measured])
        return bool(known.sum() > min(0.7 * len(known), 330))

    @cached_property
    def is_warm(self) -> Mask:
        """Days on which a machine that can both heat and cool would be cooling."""
        return np.where(np.isfinite(self.temperature_c), self.temperature_c > 17, self.summer > 0.1)

    @cached_property
    def hourly_kw(self) -> Floats:
        return self.kw.reshape(len(self.kw), 24, -1).mean(axis=2)  # type: ignore[no-any-return]

    @cached_property
    def lowest_kw(self) -> Floats:
        """Each day's lowest hour. An hour of no use is an outage or a lost reading."""
        if not self.is_timed:
            return np.zeros(len(self.kw))
        # Panels, and a battery that they fill, hide least in the small hours.
        kw = self.hourly_kw[:, 2:5] if self.sunlit.any() else self.hourly_kw
        lowest_kw = quantile(np.where(kw > NO_USE_KW, kw, np.nan), 0)
        return np.where(self.measured, lowest_kw, np.nan)

    @cached_property
    def floor_kw(self) -> Floats:
        """For each day, the lower quartile of the lowest hours of the month around it."""
        return np.nan_to_num(rolling(self.lowest_kw, _FLOOR_DAYS, 0.25))

    @cached_property
    def above_floor_kw(self) -> Floats:
        return np.maximum(self.kw - self.floor_kw[:, None], 0)

    @cached_property
    def occupied(self) -> Mask:
        """Measured days, less those so flat that nobody can have been at home."""
        if not self.is_timed:
            return self.measured
        swing_kw = (quantile(self.hourly_kw, 1) - quantile(self.hourly_kw, 0)).round(6)
        return self.measured & (swing_kw >= min(0.3, 0.5 * float(quantile(swing_kw, 0.5))))

    def less(self, kw: Floats) -> "DayTable":
        return replace(self, kw=self.kw - kw) if kw.any() else self


def quantile(values: Floats, share: float, axis: int = -1) -> Floats:
    """Of the values that are known, or NaN if none is. Many times faster than `np.nanquantile`."""
    if not values.shape[axis]:
        return np.full(values.sum(axis=axis).shape, np.nan)
    last = np.maximum(np.isfinite(values).sum(axis=axis, keepdims=True) - 1, 0)
    rank = np.rint(share * last).astype(np.int64)
    return np.take_along_axis(np.sort(values, axis=axis), rank, axis).squeeze(axis)


def mean(values: Floats, axis: int = -1) -> Floats:
    """Of the values that are known, or NaN if none is."""
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))


def around(by_day: Floats, days: int) -> Floats:
    """A row for each day, of the values of that odd number of days about it."""
    return sliding_window_view(np.pad(by_day, days // 2, constant_values=np.nan), days)


def rolling(by_day: Floats, days: int, share: float) -> Floats:
    return quantile(around(by_day, days), share)


def correlation(one: Floats, other: Floats) -> float:
    """Where both are known; 0 if that is too seldom, or either never changes."""
    known = np.isfinite(one) & np.isfinite(other)
    if known.sum() < 5 or min(np.ptp(one[known]), np.ptp(other[known])) < 1e-9:
        return 0.0
    return float(np.corrcoef(one[known], other[known])[0, 1])


def follows_spells(daily_kwh: Floats, depth_c: Floats) -> bool:
    """Lighting follows the season, but not a cold or a hot spell within it."""
    kwh, spell_c = (values - mean(around(values, 21)) for values in (daily_kwh, depth_c))
    return bool(correlation(kwh, spell_c) * np.sqrt(np.isfinite(kwh + spell_c).sum()) > 3.5)


def through_the_day(days: DayTable, daily_kwh: Floats, floor_kw: Floats, own_kw: Floats) -> Floats:
    """Each day's energy, placed first where use is above the household's own at that time.

    `daily_kwh` is the dark hours' rate for 24 hours. In sunlit hours the same rate is taken, as
    far as that much was bought.
    """
    room_kw = np.nan_to_num(np.maximum(days.kw - floor_kw[:, None], 0))
    dark = ~days.sunlit & np.isfinite(days.kw)
    likely_kw = np.maximum(room_kw - own_kw, 0) * dark
    likely_kw = np.minimum(likely_kw, np.quantile(likely_kw, 0.95, axis=1, keepdims=True))
    kw: Floats = np.minimum(room_kw, daily_kwh[:, None] / 24) * days.sunlit
    left_kw = daily_kwh / 24 * dark.sum(axis=1)
    for layer_kw in (likely_kw, room_kw * dark - likely_kw):
        taken = np.clip(np.nan_to_num(ratio(left_kw, layer_kw.sum(axis=1))), 0, 1)
        kw += layer_kw * taken[:, None]
        left_kw -= layer_kw.sum(axis=1) * taken
    return kw


@dataclass(frozen=True, eq=False)
class Estimate:
    """An end use's power, shaped as `DayTable.kw`, and why it is believed.

    `low` and `high` are multiples of it, one for all days or one for each.
    """

    kw: Floats
    low: float | Floats
    high: float | Floats
    basis: str
