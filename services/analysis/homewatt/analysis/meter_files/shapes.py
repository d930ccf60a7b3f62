"""What the time of day shows about a series."""

from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files.clock_changes import wall_of
from homewatt.analysis.readings.channels import select
from homewatt.analysis.readings.series import Floats, Series

STRAY_SHARE = 0.03  # what an inverter on standby may show in the dark
_DARK, _NIGHT = [21, 22, 23, 0, 1, 2, 3], [23, 0, 1, 2, 3]
_DAWN, _MIDDAY, _EVENING = [4, 5], list(range(9, 16)), [17, 18, 19]
_MOST_INTERVALS = 40_000


class Shape:
    """Of the intervals that are short enough to have a time of day. With none, all is False."""

    def __init__(self, series: Series, zone: ZoneInfo) -> None:
        short = select(series, series.end_s - series.start_s <= 2 * 3600)
        start_s, end_s = short.start_s[-_MOST_INTERVALS:], short.end_s[-_MOST_INTERVALS:]
        self.hours = wall_of((start_s + end_s) // 2, zone) // 3600 % 24
        self.kw = short.kwh[-_MOST_INTERVALS:] * 3600 / (end_s - start_s)
        self.night_kw = self.kw[np.isin(self.hours, _NIGHT)]
        total = np.abs(self.kw).sum()
        dark = np.abs(self.kw[np.isin(self.hours, _DARK)]).sum()
        self.has_energy = bool(np.abs(short.kwh).sum() > 0.05 and total)
        self.dark_share = float(dark / total) if self.has_energy else 0

    @property
    def by_hour_kw(self) -> Floats:
        """NaN for an hour with no reading."""
        counts = np.bincount(self.hours, minlength=24).astype(float)
        return np.bincount(self.hours, self.kw, 24) / np.where(counts, counts, np.nan)

    @property
    def never_stops(self) -> bool:
        """As a home's use does, it runs all night. Panels logged in another zone run for part."""
        runs = len(self.night_kw) and (self.night_kw > 0).mean() > 0.8
        return bool(runs and self.dark_share > STRAY_SHARE)

    @property
    def only_by_day(self) -> bool:
        is_listed_by_day = len(self.kw) >= 8 and self.hours.min() >= 5 and self.hours.max() < 21
        shows_nights = len(self.night_kw) > 0 or is_listed_by_day
        return bool(shows_nights and self.has_energy and self.dark_share < STRAY_SHARE)

    @property
    def may_be_sunshine(self) -> bool:
        """A battery's cheap hours can leave the night empty too, but they favour dawn or dusk."""
        kw = np.abs(self.kw)
        at_dawn, at_midday = (kw[np.isin(self.hours, hours)].sum() for hours in (_DAWN, _MIDDAY))
        return self.only_by_day and bool(at_midday > 2 * at_dawn)

    @property
    def skips_evenings(self) -> bool:
        """For a week or more, as no home does unless a battery serves it."""
        evening_kw = self.kw[np.isin(self.hours, _EVENING)]
        is_long = (np.diff(self.hours) < 0).sum() >= 6 and len(evening_kw) > 0
        return bool(is_long and (evening_kw < STRAY_SHARE * self.kw.mean()).mean() > 0.7)

    @property
    def noon(self) -> float | None:
        """If it is shaped like sunshine in any zone, the hour on which it centres."""
        kw = np.abs(self.by_hour_kw)
        if not self.has_energy or np.isnan(kw).sum() > 2:
            return None
        centre = np.nansum(kw * np.exp(2j * np.pi * (np.arange(24) + 0.5) / 24))
        is_dark_for_long = (kw < STRAY_SHARE * np.nanmax(kw)).sum() >= 5
        if not is_dark_for_long or abs(centre) < 0.5 * np.nansum(kw):
            return None
        return float(np.angle(centre) * 12 / np.pi % 24)


def stops_while(usage: Series, sunny: Series) -> bool | None:
    """A home never stops using power, but a grid meter stops while it exports. None if unknown."""
    used_kwh, made_kwh = _short_intervals_of_both(usage, sunny)
    if (made_kwh > 0).sum() < 4:
        return None
    strong, dark = made_kwh >= np.median(made_kwh[made_kwh > 0]), made_kwh == 0
    idle_kwh = 0.1 * np.median(used_kwh[dark]) if dark.any() else 0
    return bool((used_kwh[strong] <= idle_kwh).mean() > 0.3)


def goes_on_while(bought: Series, exported: Series) -> bool:
    """Hardly less is bought at the height of exporting than with none.

    A grid meter may well show some of each: clouds pass, and phases may be metered apart.
    """
    bought_kwh, exported_kwh = _short_intervals_of_both(bought, exported)
    exporting = exported_kwh > 0
    if exporting.sum() < 8 or np.ptp(bought_kwh) == 0 or stops_while(bought, exported):
        return False
    at_height = exported_kwh >= np.quantile(exported_kwh[exporting], 0.75)
    usual_kwh = np.median(bought_kwh if exporting.all() else bought_kwh[~exporting])
    return bool(np.median(bought_kwh[at_height]) > 0.5 * usual_kwh)


def _short_intervals_of_both(usage: Series, sunny: Series) -> tuple[Floats, Floats]:
    _, mine, theirs = np.intersect1d(usage.start_s, sunny.start_s, return_indices=True)
    is_short = (usage.end_s - usage.start_s)[mine] <= 2 * 3600
    return usage.kwh[mine][is_short], np.abs(sunny.kwh[theirs][is_short])
