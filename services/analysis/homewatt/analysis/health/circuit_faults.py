"""A circuit that has stopped resting, or stopped running."""

import re
from collections.abc import Iterator

import numpy as np

from homewatt.analysis.health.faults import Fault, Search, dated
from homewatt.analysis.health.history import (
    YEAR_DAYS,
    History,
    before,
    known,
    mean_day,
    run_end,
    trailing,
)
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.subjects import spoken

FEWEST_DAYS = 10
_USUAL_DAYS = 42
_COLD = ("refrigerator", "freezer")
_RUN_BY_PEOPLE = (
    "lighting", "ev_charger", "dishwasher", "dryer", "washer", "microwave", "oven", "cooktop",
    "kitchen", "hot_tub", "pool_heater",
)  # fmt: skip
_RUN_BY_RAIN = re.compile(r"sump|irrigat|sprinkler|humidif|gutter|heat ?tape", re.IGNORECASE)
_LEAST_STUCK_KW, _LEAST_STUCK_COLD_KW = 0.05, 0.015
_STUCK_DAYS = {"ev_charger": 4, "hvac": 3, "hot_tub": 3, "pool_heater": 4, "electronics": 5}
_LEAST_DAILY_KWH = 0.1
_QUIET_SHARE = 0.25
_MILD_C = 17.0


def search_circuit(history: History, name: str) -> Search:
    series, who = history.readings.circuits[name], f"the {spoken(name)}"
    kw, kwh = history.hourly_kw(series), history.daily_kwh(series)
    if len(known(kwh)) < FEWEST_DAYS + 2:
        return Search(name, unjudged=f"{who}, which has too few whole days of readings")
    faults = [*_stuck_on(history, name, kw), *_stopped(history, name, kw, kwh)]
    if not np.isfinite(kw).any():
        unjudged = f"whether {who} is stuck on, which takes hourly readings"
        return Search(name, faults, who, unjudged)
    return Search(name, faults, who)


def may_rest(name: str) -> bool:
    """Whether days without use say only that nobody, or no rain, called for it."""
    return circuit_kind(name) in _RUN_BY_PEOPLE or bool(_RUN_BY_RAIN.search(name))


def _stuck_on(history: History, name: str, kw: Floats) -> Iterator[Fault]:
    """Days whose lowest hour is above what the circuit used to average."""
    kind, floor_kw = circuit_kind(name), np.fmin.reduce(kw, axis=1)
    mean_kw = history.daily_kwh(history.readings.circuits[name]) / 24
    least_kw = _LEAST_STUCK_COLD_KW if kind in _COLD else _LEAST_STUCK_KW
    usual_kw = trailing(mean_kw, _USUAL_DAYS, 0.5, FEWEST_DAYS)
    resting_kw = trailing(floor_kw, _USUAL_DAYS, 0.75, FEWEST_DAYS)
    limit_kw = np.maximum(1.4 * usual_kw, np.maximum(2 * resting_kw, resting_kw + least_kw))
    sound_floor_kw, end = floor_kw.copy(), 0
    for first in map(int, np.flatnonzero(floor_kw > limit_kw)):
        if first < end:
            continue
        has_rested = floor_kw <= max(limit_kw[first], floor_kw[first] / 2)
        # One short break, such as a power cut, leaves the day's mean as it was.
        stop = run_end(first, has_rested & (mean_kw < 0.85 * mean_kw[first]))
        floors_kw = known(floor_kw[first:stop][~has_rested[first:stop]])
        if len(floors_kw) < 0.7 * len(known(floor_kw[first:stop])):
            continue
        is_habit = (before(sound_floor_kw, first, 365) > 0.7 * np.median(floors_kw)).sum() >= 7
        if len(floors_kw) < _STUCK_DAYS.get(kind or "", 2) or is_habit:
            continue
        if kind == "hvac" and not _ignores_the_weather(history, kw, first, stop):
            continue
        end, sound_floor_kw[first:stop] = stop, np.nan
        usual_day_kw = mean_day(kw[max(first - _USUAL_DAYS, 0) : first - 1])
        now_kw = mean_day(kw[first:end])
        days, is_over = dated(history, floor_kw, *_widened(kw > limit_kw[first], first, end))
        is_over = is_over or end < len(kw)
        usual, now = float(usual_day_kw.mean()), float(now_kw.mean())
        yield Fault("stuck_on", name, days, is_over, usual, now, now_kw - usual_day_kw)


def _ignores_the_weather(history: History, kw: Floats, first: int, end: int) -> bool:
    """Heating may rightly run all day, but then its power follows the day, or the day is bitter."""
    low_kw, middle_kw, high_kw = np.nanpercentile(kw[first:end], [10, 50, 90])
    if high_kw - low_kw > 0.3 * middle_kw:
        return False
    harsh_c = np.abs(history.daily_c - _MILD_C)
    now_c, earlier_c = known(harsh_c[first:end]), before(harsh_c, first, 365)
    return not (len(now_c) and len(earlier_c) and now_c.min() > np.percentile(earlier_c, 90))


def _widened(is_faulty: Mask, first: int, end: int) -> tuple[int, int]:
    """Whole days of a fault, with the day before and after if it took up six hours of them."""
    began_earlier = is_faulty[first - 1, -6:].all()
    ended_later = end < len(is_faulty) and is_faulty[end, :6].all()
    return first - int(began_earlier), end + int(ended_later)


def _stopped(history: History, name: str, kw: Floats, kwh: Floats) -> Iterator[Fault]:
    """Days far below the lightest of a circuit that used something nearly every day."""
    if may_rest(name):
        return
    light_kwh = trailing(kwh, _USUAL_DAYS, 0.1, FEWEST_DAYS)
    usual_kwh = trailing(kwh, _USUAL_DAYS, 0.5, FEWEST_DAYS)
    is_regular = (usual_kwh >= _LEAST_DAILY_KWH) & (light_kwh >= _LEAST_DAILY_KWH / 2)
    sound_kwh, end = kwh.copy(), 0
    for first in map(int, np.flatnonzero(is_regular & (kwh < _QUIET_SHARE * light_kwh))):
        if first < end:
            continue
        quiet_kwh = _QUIET_SHARE * light_kwh[first]
        stop = run_end(first, kwh > 2 * quiet_kwh)
        earlier_kw = kw[max(first - _USUAL_DAYS, 0) : first - 1]
        telling, fewest = _telling_days(history, name, kwh, earlier_kw, first)
        earlier_rests = int((before(sound_kwh, first, _USUAL_DAYS) < quiet_kwh).sum())
        if (telling & np.isfinite(kwh))[first:stop].sum() < fewest + 2 * earlier_rests:
            continue
        end, sound_kwh[first:stop] = stop, np.nan
        usual = float(before(kwh, first - 1, 14).mean()) if first > 1 else 0.0
        usual = usual if np.isfinite(usual) else float(usual_kwh[first])
        now = float(np.nanmean(kwh[first:end]))
        is_quiet = kw < np.minimum(quiet_kwh / 24, np.nanmin(mean_day(earlier_kw)) / 4)
        days, is_over = dated(history, kwh, first - int(is_quiet[first - 1, -12:].all()), end)
        yield Fault("stopped", name, days, is_over, usual, now, np.full(24, (now - usual) / 24))


def _telling_days(
    history: History, name: str, kwh: Floats, earlier_kw: Floats, first: int
) -> tuple[Mask, int]:
    """The days on which it should have run, and how many of them make a finding."""
    kind, every_day = circuit_kind(name), np.ones(len(kwh), dtype=bool)
    if kind in _COLD:
        return every_day, 1
    if kind == "pool_pump":  # unless the pool was closed at about this time last year too
        then_kwh = before(kwh, first - YEAR_DAYS + 42, 14)
        return every_day & (not len(then_kwh) or then_kwh.mean() > _LEAST_DAILY_KWH), 3
    if kind == "hvac":
        return _days_of_need(history, kwh, first), 2
    hours_kw = known(earlier_kw.ravel())
    if len(hours_kw) and np.percentile(hours_kw, 10) > 0.6 * hours_kw.mean():  # such as a fan
        return every_day, 2
    # A long absence comes to look usual, so only the first days count.
    return ~history.is_away & (np.arange(len(kwh)) < first + 10), 3


def _days_of_need(history: History, kwh: Floats, first: int) -> Mask:
    """Days as hot or cold as those on which it last ran, or else the depth of its season."""
    telling = np.zeros(len(kwh), dtype=bool)
    earlier_c, soon = before(history.daily_c, first, 14), slice(first, first + 7)
    if len(earlier_c):
        need_c = float(np.median(earlier_c)) - _MILD_C
        harsh_c = np.sign(need_c) * (history.daily_c[soon] - _MILD_C)
        telling[soon] = harsh_c >= max(6 if need_c > 0 else 8, abs(need_c) - 2)
    elif len(recent_kwh := before(kwh, first - 1, 14)):
        was_needed = recent_kwh.min() > 0.3 * np.median(recent_kwh)
        telling[first + 1 : first + 7] = was_needed and abs(history.warmth[first]) > 0.7
    return telling
