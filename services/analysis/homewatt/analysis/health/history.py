"""A home's latest two years, as tables with a row for each day."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from homewatt.analysis.readings.series import Floats, Mask, Readings, Series
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.site import site_of
from homewatt.analysis.study.slot_grid import WHOLE, Gridder, ratio, sums
from homewatt.analysis.study.weather import Weather
from homewatt.shared.domain.language.days import DAY, Period

YEAR_DAYS = 364  # whole weeks, so that weekdays match
_FEWEST_HOURS = 21
_LONGEST_DAY_S = 26 * 3600
_NO_USE_KW = 0.001
_FILLED_SPREAD = 0.005
_AWAY_SHARE = 0.45


def period_to_examine(household: Household) -> Period:
    span = household.span()
    return Period.ending(span.last, min(span.days, 2 * YEAR_DAYS))


@dataclass(frozen=True, eq=False)
class History:
    """NaN is unknown. So are the hours of a power cut, and days that a meter's owner filled in."""

    household: Household
    grid: Gridder
    weather: Weather | None

    @property
    def readings(self) -> Readings:
        return self.household.readings

    @property
    def period(self) -> Period:
        return self.grid.timeline.period

    def date_of(self, day: int) -> date:
        return self.period.first + int(day) * DAY

    def hourly_kw(self, series: Series) -> Floats:
        """A column for each hour on the clock. Days that are not nearly whole are unknown."""
        kw = np.where(self._is_blank, np.nan, self._measured_kw(series, timed=True))
        kw[np.isfinite(kw).sum(axis=1) < _FEWEST_HOURS] = np.nan
        return kw

    def daily_kwh(self, series: Series) -> Floats:
        """From daily readings too."""
        kw = np.where(self._is_blank, np.nan, self._measured_kw(series, timed=False))
        hours = np.isfinite(kw).sum(axis=1)
        return 24 * ratio(np.nansum(kw, axis=1), hours * (hours >= _FEWEST_HOURS))

    @cached_property
    def whole_home(self) -> Series | None:
        return self.readings.consumption or self.readings.imported

    @cached_property
    def is_away(self) -> Mask:
        """Days on which use hardly rises and falls, as when nobody is at home."""
        if self.whole_home is None:
            return np.zeros(self.period.days, dtype=bool)
        swing_kw = np.nansum(np.abs(np.diff(self.hourly_kw(self.whole_home))), axis=1)
        swing_kw[swing_kw == 0] = np.nan
        is_still: Mask = swing_kw < _AWAY_SHARE * trailing(swing_kw, 42, 0.5, fewest=7)
        return is_still

    @cached_property
    def daily_c(self) -> Floats:
        if self.weather is None:
            return np.full(self.period.days, np.nan)
        return self.weather.daily_c(self.grid.timeline)

    @cached_property
    def felt_c(self) -> Floats:
        """The temperature that a building follows, which takes a day or two to catch up."""
        today_c = self.daily_c
        yesterday_c = np.append(today_c[:1], today_c[:-1])
        return 0.65 * today_c + 0.35 * np.where(np.isnan(yesterday_c), today_c, yesterday_c)

    @cached_property
    def sunshine_kwh_m2(self) -> Floats:
        if self.weather is None:
            return np.full(self.period.days, np.nan)
        timeline = self.grid.timeline
        return timeline.by_day(self.weather.on(timeline, self.weather.ghi_w_m2)) / 4000

    @cached_property
    def latitude(self) -> float:
        """With no location and a zone that names no city, a middling northern one."""
        site = site_of(self.household.home)
        return site.latitude if site else 45.0

    @cached_property
    def summer(self) -> Floats:
        """From 1 at the summer solstice to -1 at the winter one."""
        return self._yearly_wave(northern_peak_day=172)

    @cached_property
    def warmth(self) -> Floats:
        """As `summer`, but a month later, as temperatures are."""
        return self._yearly_wave(northern_peak_day=202)

    def _yearly_wave(self, northern_peak_day: int) -> Floats:
        day_of_year = self.period.first.timetuple().tm_yday + np.arange(self.period.days)
        northern: Floats = np.cos(2 * np.pi * (day_of_year - northern_peak_day) / 365.25)
        return northern if self.latitude >= 0 else -northern

    def _measured_kw(self, series: Series, *, timed: bool) -> Floats:
        timeline, load = self.grid.timeline, self.grid(series)
        load = load.only(load.timed if timed else load.step_s <= _LONGEST_DAY_S)
        cell, cells = 24 * timeline.day + timeline.hour, 24 * self.period.days
        hours = sums(cell, load.hours, cells)
        return ratio(sums(cell, load.kwh, cells), hours * (hours >= WHOLE / 2)).reshape(-1, 24)

    @cached_property
    def _is_blank(self) -> Mask:
        readings = self.readings
        if self.whole_home is None:
            circuits = list(readings.circuits.values())
            meters = circuits if len(circuits) > 2 else []  # a monitor that is off reads all zeros
        else:
            meters = [s for s in (self.whole_home, readings.exported, readings.solar) if s]
        if not meters or (readings.has_battery and readings.consumption is None):
            return np.zeros((self.period.days, 24), dtype=bool)
        kw, *others = (np.abs(self._measured_kw(series, timed=True)) for series in meters)
        is_filled = np.ptp(kw, axis=1) < _FILLED_SPREAD * kw.mean(axis=1)
        is_dead: Mask = kw + np.nansum(others, axis=0) < _NO_USE_KW
        if readings.exported and readings.consumption is None:  # solar may just meet the use
            is_dead &= is_dead.sum(axis=1, keepdims=True) >= _FEWEST_HOURS
        return is_dead | is_filled[:, None] if self.whole_home else is_dead


def trailing(values: Floats, days: int, quantile: float, fewest: int) -> Floats:
    """For each day, a quantile of the known values in the `days` before it."""
    padded = np.pad(values[:-1], (days, 0), constant_values=np.nan)
    windows = np.sort(sliding_window_view(padded, days), axis=1)  # NaN last
    known = np.isfinite(windows).sum(axis=1)
    picked = windows[np.arange(len(values)), np.rint(quantile * (known - 1)).astype(int)]
    return np.where(known >= fewest, picked, np.nan)


def known(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def before(values: Floats, day: int, days: int) -> Floats:
    """The known values of the `days` before a day."""
    return known(values[max(day - days, 0) : max(day, 0)])


def run_end(first: int, is_over: Mask) -> int:
    """The first day from `first` on which it is over, or else the number of days."""
    return first + int(np.argmax(np.append(is_over[first:], True)))


def mean_day(hourly_kw: Floats) -> Floats:
    """The mean of each hour on the clock, over the days that have it."""
    return np.nan_to_num(ratio(np.nansum(hourly_kw, axis=0), np.isfinite(hourly_kw).sum(axis=0)))
