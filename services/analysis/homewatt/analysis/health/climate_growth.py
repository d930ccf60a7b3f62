"""Heating or cooling that takes more than it used to in the same weather."""

from dataclasses import dataclass

import numpy as np

from homewatt.analysis.health.faults import HOME, Fault, Search, dated
from homewatt.analysis.health.history import YEAR_DAYS, History, known
from homewatt.analysis.readings.series import Floats, Mask, Series
from homewatt.analysis.study.subjects import circuits_of_kind
from homewatt.analysis.study.weather import fit, weekend_days
from homewatt.shared.contracts.health import FindingKind

_WHAT = "heating and cooling against the weather"
_FEWEST_EARLIER_DAYS, _FEWEST_LATER_DAYS = 42, 14
_SPLITS_DAYS_AGO = (180, 150, 120, 98, 77, 63, 49, 35, 28, 21, 14)
_LEAST_EXPLAINED = 0.3
_GROWTH, _GROWTH_IN_WHOLE_HOME = 0.35, 0.5
_LEAST_KWH = 3.0
_LIKE_C, _LIKE_SUN, _FEWEST_LIKE_DAYS = 2.5, 0.8, 8


@dataclass(frozen=True, eq=False)
class _Baseline:
    """What each day would have used, going by the year before a split."""

    expected_kwh: Floats
    parts_kwh: dict[FindingKind, Floats]
    is_earlier: Mask
    is_comparable: Mask
    """Later days that have enough earlier ones like them."""


def search_climate(history: History) -> list[Search]:
    """On its own circuits, or else in the whole home's use."""
    readings = history.readings
    meters = {name: readings.circuits[name] for name in circuits_of_kind(readings, "hvac")}
    if not meters and readings.consumption:
        meters = {HOME: readings.consumption}
    return [_search(history, name, series) for name, series in meters.items()]


def _search(history: History, subject: str, series: Series) -> Search:
    if history.weather is None:
        return Search(subject, unjudged=f"{_WHAT}, which takes the home's location")
    kwh = np.where(history.is_away | np.isnan(history.felt_c), np.nan, history.daily_kwh(series))
    if len(known(kwh)) < _FEWEST_EARLIER_DAYS + _FEWEST_LATER_DAYS:
        return Search(subject, unjudged=f"{_WHAT}, which takes two months of readings")
    splits = (len(kwh) - days_ago for days_ago in _SPLITS_DAYS_AGO)
    was_compared = False
    for baseline in filter(None, (_baseline(history, kwh, split) for split in splits)):
        was_compared = True
        for kind in baseline.parts_kwh:
            if (first := _first_day_of_growth(baseline, kind, subject, kwh)) is not None:
                sound = _baseline(history, kwh, first) or baseline  # with no day of growth in it
                return Search(subject, [_fault(history, sound, kind, subject, kwh, first)], _WHAT)
    if not was_compared:
        return Search(subject, unjudged=f"{_WHAT}, as use here hardly follows the temperature")
    return Search(subject, [], _WHAT)


def _baseline(history: History, kwh: Floats, split: int) -> _Baseline | None:
    day, felt_c = np.arange(len(kwh)), history.felt_c
    weekend = weekend_days(history.grid.timeline)
    earlier = np.isfinite(kwh) & (day < split) & (day >= split - YEAR_DAYS - 30)
    if earlier.sum() < _FEWEST_EARLIER_DAYS:
        return None
    model = fit(kwh[earlier], felt_c[earlier], weekend[earlier])
    if model is None or model.explained < _LEAST_EXPLAINED:
        return None
    expected_kwh = model.base_kwh + model.weekend_kwh * weekend + model.weather_kwh(felt_c)
    # The sun warms a house too, so March is no guide to a December of the same temperature.
    is_like = np.abs(felt_c[:, None] - felt_c[earlier]) <= _LIKE_C
    is_like &= np.abs(history.summer[:, None] - history.summer[earlier]) <= _LIKE_SUN
    like_days = is_like.sum(axis=1)
    expected_kwh += is_like @ (kwh - expected_kwh)[earlier] / np.maximum(like_days, 1)
    return _Baseline(
        expected_kwh,
        {"heating_grew": model.heating_kwh(felt_c), "cooling_grew": model.cooling_kwh(felt_c)},
        earlier,
        is_comparable=np.isfinite(kwh) & (day >= split) & (like_days >= _FEWEST_LIKE_DAYS),
    )


def _first_day_of_growth(
    baseline: _Baseline, kind: FindingKind, subject: str, kwh: Floats
) -> int | None:
    """Of growth on nearly every comparable day since, and still in the latest of them."""
    part_kwh, excess_kwh = baseline.parts_kwh[kind], kwh - baseline.expected_kwh
    is_active = np.isfinite(kwh) & (part_kwh > _LEAST_KWH)
    if (baseline.is_earlier & is_active).sum() < _FEWEST_EARLIER_DAYS:
        return None  # the first weeks of a season are no guide to the rest
    least_kwh = _GROWTH * baseline.expected_kwh
    if subject == HOME:
        least_kwh = _GROWTH_IN_WHOLE_HOME * part_kwh
    evidence_kwh = excess_kwh - least_kwh / 2
    is_main_use = part_kwh > baseline.expected_kwh / 4
    days = np.flatnonzero(baseline.is_comparable & is_active & is_main_use)
    if len(days) < _FEWEST_LATER_DAYS or days[-1] < len(kwh) - 30:
        return None
    days = days[_onset(evidence_kwh[days]) :]
    if len(days) < _FEWEST_LATER_DAYS or (excess_kwh[days] > 0).mean() < 0.85:
        return None
    scatter_kwh = np.std(excess_kwh[baseline.is_earlier & (part_kwh > 0)])
    for some in (days, days[-7:]):
        is_enough = np.median(excess_kwh[some] - least_kwh[some]) > 0
        if not is_enough or np.median(excess_kwh[some]) < 1.5 * scatter_kwh:
            return None
    nearby = np.flatnonzero(is_active & (np.arange(len(kwh)) > days[0] - 28))
    return int(nearby[_onset(evidence_kwh[nearby])])


def _onset(evidence_kwh: Floats) -> int:
    """The day from which the evidence adds up to most."""
    return int(np.argmax(np.cumsum(evidence_kwh[::-1])[::-1]))


def _fault(
    history: History, baseline: _Baseline, kind: FindingKind, subject: str, kwh: Floats, first: int
) -> Fault:
    days = np.isfinite(kwh) & (np.arange(len(kwh)) >= first)
    if (active := days & (baseline.parts_kwh[kind] > 0)).any():
        days = active
    usual, now = float(baseline.expected_kwh[days].mean()), float(kwh[days].mean())
    period, is_over = dated(history, np.where(history.is_away, 0, kwh), first, len(kwh))
    return Fault(kind, subject, period, is_over, usual, now, np.full(24, (now - usual) / 24))
