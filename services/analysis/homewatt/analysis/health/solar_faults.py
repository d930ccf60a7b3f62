"""Panels that have stopped, or whose best days have fallen, from their output or from exports."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from homewatt.analysis.health.faults import SOLAR, Clue, Fault, Search, dated
from homewatt.analysis.health.history import (
    History,
    before,
    known,
    mean_day,
    run_end,
    trailing,
)
from homewatt.analysis.readings.series import Floats, Mask, Series
from homewatt.analysis.study.slot_grid import ratio
from homewatt.shared.contracts.health import FindingKind

_USUAL_DAYS, _FEWEST_DAYS = 45, 14
_LEAST_DAILY_KWH = 1.0
_NONE_SHARE, _DULL_SHARE = 0.005, 0.02
_NOT_BUYING_KW = 0.02
_CHANCE = 0.002
"""How unlikely a run of poor days must be, going by how often the home had them before."""
_LOW_SUN = np.sin(np.radians(25))  # below this at noon, shade and fog can last for weeks
_SNOW_C, _SNOW_LATITUDE = 2.0, 37
_DAYLIGHT = np.maximum(np.cos((np.arange(24) - 12) * np.pi / 12), 0)


@dataclass(frozen=True, eq=False)
class _Panels:
    history: History
    series: Series
    is_metered: bool
    """If not, the series is what was exported."""

    @cached_property
    def kw(self) -> Floats:
        return self.history.hourly_kw(self.series)

    @cached_property
    def kwh(self) -> Floats:
        return self.history.daily_kwh(self.series)

    @cached_property
    def has_sunshine(self) -> bool:
        """Whether its output can be set against measured sunshine."""
        both = known(self.history.sunshine_kwh_m2 + self.kwh)
        return self.is_metered and len(both) > 0.8 * len(known(self.kwh))

    @cached_property
    def noon_sun(self) -> Floats:
        """The sine of the sun's height at noon."""
        zenith = abs(self.history.latitude) - 23.44 * self.history.summer
        height: Floats = np.maximum(np.cos(np.radians(zenith)), 0.02)
        return height

    @cached_property
    def may_be_snowed(self) -> Mask:
        history = self.history
        coldest_c = np.fmin(history.daily_c, trailing(history.daily_c, 3, 0, fewest=1))
        is_winter = (history.warmth < -0.55) & (abs(history.latitude) > _SNOW_LATITUDE)
        return np.where(np.isfinite(coldest_c), coldest_c < _SNOW_C, is_winter)

    def fault(
        self, first: int, end: int, usual_kwh: float, clue: Clue | None, *, has_stopped: bool
    ) -> Fault:
        now_kwh = max(0.0, float(np.nanmean(self.kwh[first:end])))
        shape = np.maximum(mean_day(self.kw[max(first - 14, 0) : first]), 0)
        shape = shape if shape.any() else _DAYLIGHT
        lost_kw = max(0, usual_kwh - now_kwh) * shape / shape.sum()
        days, is_over = dated(self.history, self.kwh, first, end)
        kind: FindingKind = "stopped" if has_stopped else "solar_low"
        return Fault(
            kind,
            SOLAR,
            days,
            is_over,
            usual_kwh,
            now_kwh,
            lost_kw,
            clue,
            by_exports=not self.is_metered,
        )


def search_solar(history: History) -> Search | None:
    """None if the home shows no sign of panels."""
    readings = history.readings
    sources = [
        _Panels(history, s, s is readings.solar) for s in (readings.solar, readings.exported) if s
    ]
    sources = [panels for panels in sources if (panels.kwh > _LEAST_DAILY_KWH).any()]
    if not sources:
        return None
    # An inverter's file may have been imported once, and the utility's ever since.
    panels = max(sources, key=_freshness)
    what = "solar output" if panels.is_metered else "solar exports"
    if len(known(panels.kwh)) < _FEWEST_DAYS + 3:
        return Search(SOLAR, unjudged=f"{what}, which takes about three weeks of readings")
    stops = list(_stopped(panels))
    is_stopped = np.zeros(len(panels.kwh), dtype=bool)
    for stop in stops:
        first = (stop.days.first - history.period.first).days
        is_stopped[first : first + stop.days.days] = True
    unjudged = None
    if not panels.is_metered:
        unjudged = "a modest fall in solar output, which exports alone do not show"
    elif panels.noon_sun[-1] < _LOW_SUN and not panels.has_sunshine:
        unjudged = "a fall in solar output while the sun is this low, without the local weather"
    return Search(SOLAR, [*stops, *_low(panels, is_stopped)], what, unjudged)


def _stopped(panels: _Panels) -> Iterator[Fault]:
    history, kwh = panels.history, panels.kwh
    good_kwh = trailing(kwh, _USUAL_DAYS, 0.75, _FEWEST_DAYS)
    sunshine = history.sunshine_kwh_m2
    is_dark = sunshine < 0.4 * trailing(sunshine, _USUAL_DAYS, 0.75, _FEWEST_DAYS)
    weight = np.where(panels.may_be_snowed, 0.4, 1) * np.isfinite(kwh)
    weight *= 1 if panels.is_metered else ~is_dark
    sound_kwh, end = kwh.copy(), 0
    for first in map(
        int, np.flatnonzero((good_kwh > _LEAST_DAILY_KWH) & (kwh < _NONE_SHARE * good_kwh))
    ):
        if first < end:
            continue
        end = run_end(first, kwh > 4 * _NONE_SHARE * good_kwh[first])
        was_dull = before(sound_kwh, first, _USUAL_DAYS) < _DULL_SHARE * good_kwh[first]
        if panels.is_metered:  # even a dull day makes something
            fewest = 2.0
        else:
            fewest = max(3, _days_beyond_chance((was_dull.sum() + 0.5) / (len(was_dull) + 1), 2))
        if weight[first:end].sum() < fewest:
            continue
        sound_kwh[first:end] = np.nan
        usual_kwh = float(before(kwh, first, _USUAL_DAYS)[-21:].mean())
        yield panels.fault(
            first, end, usual_kwh, _clue(panels, slice(first, end)), has_stopped=True
        )


def _clue(panels: _Panels, days: slice) -> Clue | None:
    """What else the readings say of days with no output."""
    history, readings = panels.history, panels.history.readings
    if panels.is_metered and readings.exported:
        exports_kwh = known(history.daily_kwh(readings.exported)[days])
        if len(exports_kwh) and exports_kwh.mean() > _LEAST_DAILY_KWH:
            return "still_exporting"
    if not panels.is_metered and readings.imported:
        midday_kw = known(history.hourly_kw(readings.imported)[days, 11:14].ravel())
        if len(midday_kw) and np.median(midday_kw) < _NOT_BUYING_KW:
            return "not_buying"
    return "snow" if panels.may_be_snowed[days].all() else None


def _days_beyond_chance(share_of_days: float, spell_days: float) -> float:
    """How long a run of such days is too long for luck, where weather comes in spells."""
    return float(spell_days * np.log(_CHANCE) / np.log(np.clip(share_of_days, 0.01, 0.95)))


@dataclass(frozen=True, eq=False)
class _Gauge:
    """A figure for each day that says what the panels can do, whatever the clouds did."""

    strength: Floats
    season: Floats
    """The most that the sun's height could scale it by."""
    is_telling: Mask
    low_share: float
    fewest_days: int


def _gauge(panels: _Panels) -> _Gauge:
    if panels.has_sunshine:
        sunshine = panels.history.sunshine_kwh_m2
        is_bright = sunshine > np.maximum(1.5, 0.5 * trailing(sunshine, 30, 0.9, 7))
        is_telling = is_bright & ~panels.may_be_snowed
        yields = np.where(is_telling, ratio(panels.kwh, sunshine), np.nan)
        # Tilted panels catch more of a low sun than level ground does.
        return _Gauge(yields, panels.noon_sun**-0.9, is_telling, low_share=0.7, fewest_days=5)
    best_hour_kw = np.fmax.reduce(panels.kw, axis=1)
    strength, season = best_hour_kw, panels.noon_sun
    if len(known(best_hour_kw)) < len(known(panels.kwh)) / 2:
        strength, season = panels.kwh, panels.noon_sun**1.5
    low_share = 0.68 if panels.is_metered else 0.55
    return _Gauge(strength, season, panels.noon_sun > _LOW_SUN, low_share, fewest_days=10)


def _low(panels: _Panels, is_stopped: Mask) -> Iterator[Fault]:
    """Day after day falls far short of the best days before, for longer than clouds last here."""
    gauge = _gauge(panels)
    strength = np.where(is_stopped, np.nan, gauge.strength)
    best = trailing(strength, _USUAL_DAYS, 0.85, fewest=10)
    sound_share, end = gauge.low_share + 0.07, 0
    for first in map(int, np.flatnonzero((strength < gauge.low_share * best) & (best > 0.3))):
        if first < end:
            continue
        season = gauge.season / gauge.season[max(first - _USUAL_DAYS // 2, 0)]
        likely_share = strength / (best[first] * season ** np.where(season < 1, 0.3, 0.5))
        most_share = strength / (best[first] * np.minimum(season, season**0.3))
        stop = run_end(first, likely_share > sound_share)
        opening = slice(first, min(stop, first + 60))
        was_poor = before(strength, first, _USUAL_DAYS) < sound_share * best[first]
        fewest = max(gauge.fewest_days, _days_beyond_chance(was_poor.mean(), 2.5))
        if stop < len(strength):  # what mended itself was more likely the weather
            fewest *= 2
        if (gauge.is_telling & (most_share < gauge.low_share))[opening].sum() < fewest:
            continue
        if not (panels.is_metered or _use_is_unchanged(panels.history, first, opening.stop)):
            continue
        share = float(np.percentile(known(likely_share[opening]), 85))
        if share < 0.2 and panels.may_be_snowed[opening].all():
            continue
        end, now_kwh = stop, float(np.nanmean(panels.kwh[first:stop]))
        usual_kwh = now_kwh / max(share, 0.05)
        if not panels.is_metered:  # the home takes its part first, so exports fall by more
            earlier_kwh = before(panels.kwh, first, _USUAL_DAYS).mean()
            usual_kwh = max(usual_kwh, earlier_kwh * min(1, season[first:stop].mean()))
        yield panels.fault(first, end, usual_kwh, None, has_stopped=False)


def _use_is_unchanged(history: History, first: int, end: int) -> bool:
    """Air conditioning or a new battery cuts exports too, but also changes what evenings buy."""
    if history.readings.imported is None or history.readings.has_battery:
        return False
    evening_kw = history.hourly_kw(history.readings.imported)[:, 20:].mean(axis=1)
    earlier_kw, later_kw = before(evening_kw, first, _USUAL_DAYS), known(evening_kw[first:end])
    if not (len(earlier_kw) and len(later_kw)):
        return False
    return bool(0.7 * np.median(earlier_kw) < np.median(later_kw) < 1.25 * np.median(earlier_kw))


def _freshness(source: _Panels) -> int:
    """Its last day with readings. A meter is preferred, unless it stopped two weeks earlier."""
    last_day = int(np.flatnonzero(np.isfinite(source.kwh))[-1])
    return last_day + 14 if source.is_metered else last_day
