"""From fitted prices to a tariff: its seasons, dated changes, holidays and event days."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby
from typing import Any

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.tariff_inference.periods import hours_of, price_table, windows_of
from homewatt.analysis.tariff_inference.regimes import Fit
from homewatt.analysis.tariff_inference.sheet import SUNDAY, WEEKDAY, Sheet
from homewatt.analysis.tariff_inference.tiers import Allowances
from homewatt.analysis.tariffs.windows import YEAR_DAYS, day_of_leap_year, season_text

_MOST_PRICES, _MOST_SEASONS = 5, 6
_MOST_EVENT_DAYS, _MOST_EVENT_SHAPES = 40, 6
_ALIKE = 0.08  # prices this near are one season's, before and after a price change
_NAMES = {1: ["Energy"], 2: ["Off-peak", "Peak"], 3: ["Off-peak", "Mid-peak", "Peak"]}


@dataclass(frozen=True, eq=False)
class Event:
    """Some hours of one day at a price of their own, such as a critical peak."""

    day: date
    slots: Mask
    kwh: float
    extra_cost: float


@dataclass(frozen=True, eq=False)
class Findings:
    versions: list[dict[str, Any]]
    explained: float  # the share of the kWh whose cost the prices give, to within rounding
    events: list[Event]
    seasons: int = 1


def assemble(fit: Fit, allowances: Allowances | None) -> Findings:
    sheet, regimes = fit.sheet, range(fit.regime.max() + 1)
    ordinary = fit.is_ordinary[:, None] & fit.is_explained
    read = [(fit.regime == regime)[:, None] & (sheet.kwh > 0) for regime in regimes]
    if not all(cells.any() for cells in read):
        return averaged(sheet)
    counted = [cells & ordinary if (cells & ordinary).any() else cells for cells in read]
    tables = np.array([price_table(sheet, fit.first_tier_cost, c, _MOST_PRICES) for c in counted])
    steps = np.array([fit.steps[(fit.regime == r).argmax()] for r in regimes])
    limits = allowances.limits if allowances else np.zeros((len(tables), 0))

    def matches(day_type: Indices | int) -> Mask:
        prices = tables[fit.regime, day_type] + fit.steps.T[:, :, None]
        return np.asarray((np.abs(sheet.cost - sheet.kwh * prices) <= sheet.slack).any(axis=0))

    explained, as_sunday = matches(sheet.day_type), matches(SUNDAY)
    is_holiday = (sheet.day_type == WEEKDAY) & as_sunday.all(axis=1) & ((~explained).sum(1) > 1)
    explained[is_holiday] = True
    extra_cost = fit.first_tier_cost - sheet.kwh * tables[fit.regime, sheet.day_type]
    events = _events(fit, extra_cost, explained)
    for event in events:
        explained[(event.day - sheet.dates[0]).days] |= event.slots

    calendar = _calendar(fit, tables, limits)
    of_year = np.array([day_of_leap_year(day) for day in sheet.dates])
    final = 1 + np.flatnonzero(calendar[of_year] != fit.regime).max(initial=-1)
    changes = 1 + np.flatnonzero(np.diff(fit.regime[:final]))
    starts = list(dict.fromkeys([0, *changes.tolist(), int(final)]))
    versions = []
    for start, end in zip(starts, [*starts[1:], len(of_year)], strict=True):
        year = calendar if start == final else np.full(YEAR_DAYS, fit.regime[start])
        days = sheet.dates[start:end]
        energy = [
            period
            for r in np.unique(year)
            for period in _periods(tables[r], year == r, steps[r], limits[r], allowances)
        ]
        versions.append(
            {
                "effective_from": days[0] if start else None,
                "energy": energy,
                "holidays": [str(d) for d, h in zip(days, is_holiday[start:], strict=False) if h],
                "riders": _riders([e for e in events if e.day in days and len(days) <= YEAR_DAYS]),
            }
        )
    if versions[-1]["riders"]:  # event days do not come back on the same dates
        after = sheet.dates[-1] + timedelta(1)
        versions.append({**versions[-1], "effective_from": after, "riders": []})
    share = float(sheet.kwh[explained].sum() / sheet.kwh.sum())
    return Findings(versions, share, events, len(np.unique(calendar)))


def averaged(sheet: Sheet) -> Findings:
    """For costs that follow no rule: the mean price of dear, middling and cheap hours."""
    flat_errors = sheet.cost - sheet.kwh * sheet.cost.sum() / sheet.kwh.sum()
    scattered = replace(sheet, rounding=max(sheet.rounding, float(flat_errors.std())))
    # The hours are found on every other day, and must then hold on the days between.
    is_studied = (np.cumsum(sheet.kwh.any(axis=1)) % 2 == 1)[:, None] & (sheet.kwh > 0)
    table = price_table(scattered, sheet.cost, is_studied, most=3)
    timed_errors = sheet.cost - sheet.kwh * table[sheet.day_type]
    if (timed_errors[~is_studied] ** 2).sum() >= 0.8 * (flat_errors[~is_studied] ** 2).sum():
        table[:] = 0
    prices = table[sheet.day_type]
    for level, cells in [(table == price, prices == price) for price in np.unique(table)]:
        table[level] = sheet.cost[cells].sum() / sheet.kwh[cells].sum()
    errors = np.abs(sheet.cost - sheet.kwh * table[sheet.day_type])
    energy = _periods(table, np.ones(YEAR_DAYS, bool), np.zeros(1), np.zeros(0), None)
    share = float(sheet.kwh[errors <= sheet.slack].sum() / sheet.kwh.sum())
    return Findings([{"energy": energy}], share, [])


def _calendar(fit: Fit, tables: Floats, limits: Floats) -> Indices:
    """The regime of each day of the year from now on: the last, but for seasons that will return.

    Prices are a season's if they were left for ones like those before, or held for just a summer.
    """
    last, dates = fit.regime[-1], fit.sheet.dates
    differs = np.abs(tables - tables[last]).max(axis=(1, 2)) > _ALIKE * abs(tables[last].mean())
    differs |= (np.abs(limits - limits[last]) > 2 * _ALIKE * limits[last]).any(axis=1)
    differs |= [r != last and _is_a_summer(fit, r) for r in range(len(tables))]
    since = int((~differs[fit.regime]).argmax())
    if len(dates) > 330 and any(_is_a_summer(fit, regime) for regime in (fit.regime[0], last)):
        since = 0
    recurs = (fit.regime[: _last_run_start(fit.regime)] == last).any()
    calendar = np.full(YEAR_DAYS, last)
    for day in range(max(since, len(dates) - YEAR_DAYS), len(dates)):
        regime = fit.regime[day]
        is_between = recurs and (fit.regime[:day] == last).any()
        calendar[day_of_leap_year(dates[day])] = regime if differs[regime] or is_between else last
    calendar[59] = calendar[58]  # the leap day
    return (
        calendar
        if np.count_nonzero(np.diff(calendar)) <= _MOST_SEASONS
        else np.full(YEAR_DAYS, last)
    )


def _last_run_start(regime: Indices) -> int:
    return int(1 + np.flatnonzero(np.diff(regime)).max(initial=-1))


def _is_a_summer(fit: Fit, regime: int) -> bool:
    months = {day.month for day, r in zip(fit.sheet.dates, fit.regime, strict=True) if r == regime}
    return {6, 7, 8} <= months <= set(range(5, 11))


def _periods(
    table: Floats, days: Mask, steps: Floats, limits: Floats, allowances: Allowances | None
) -> list[dict[str, Any]]:
    """A regime's prices on these days of the year. The commonest takes all other hours."""
    season = _season(days)
    levels, cells = np.unique(table, return_counts=True)
    names = _NAMES.get(len(levels)) or [
        "Off-peak",
        *(f"Mid-peak {number}" for number in range(1, len(levels) - 1)),
        "Peak",
    ]
    periods = []
    for name, price in zip(names, levels.tolist(), strict=True):
        windows = [{}] if price == levels[cells.argmax()] else windows_of(table == price)
        period: dict[str, Any] = {
            "name": f"{name} ({season})" if 0 < len(season) < 100 else name,
            "when": [{"season": season, **window} for window in windows if season or window],
        }
        if allowances and steps.any():
            period |= {"tiers": _tiers(price, steps, limits), "tiers_per": allowances.per}
        else:
            period["price"] = round(price, 4)
        periods.append(period)
    return periods[::-1]


def _tiers(price: float, steps: Floats, limits: Floats) -> list[dict[str, float]]:
    tiers: list[dict[str, float]] = []
    for step, limit in zip(steps.tolist(), limits.tolist(), strict=False):
        up_to = round(limit, 1 if limit < 100 else -1)
        if up_to > (tiers[-1]["up_to"] if tiers else 0):
            tiers.append({"up_to": up_to, "price": round(price + step, 4)})
    return [*tiers, {"price": round(price + float(steps[-1]), 4)}]


def _season(days: Mask) -> str:
    if days.all():
        return ""
    spans = [list(run) for is_in, run in groupby(range(YEAR_DAYS), days.__getitem__) if is_in]
    if days[0] and days[-1]:
        spans = [*spans[1:-1], spans[-1] + spans[0]]
    return ", ".join(season_text(span[0], span[-1] + 1) for span in spans)


def _events(fit: Fit, extra_cost: Floats, explained: Mask) -> list[Event]:
    """Unexplained runs of hours, if they are rare and keep to a few times of day."""
    sheet, events = fit.sheet, []
    beyond_tiers = 1.3 * np.abs(fit.steps).max(axis=1, keepdims=True) * sheet.kwh
    odd = ~explained & (np.abs(extra_cost) > beyond_tiers + 2 * sheet.slack)
    for day in np.flatnonzero(odd.sum(axis=1) > 1):
        first, *_, last = np.flatnonzero(odd[day])
        slots = np.zeros(odd.shape[1], bool)
        slots[first : last + 1] = True
        kwh, extra = sheet.kwh[day, slots], extra_cost[day, slots]
        spread = np.abs(extra - kwh * extra.sum() / kwh.sum())
        if (spread <= sheet.slack[day, slots] + beyond_tiers[day, slots]).all():
            events.append(Event(sheet.dates[day], slots, kwh.sum(), extra.sum()))
    shapes = {hours_of(event.slots) for event in events}
    return events if len(events) <= _MOST_EVENT_DAYS and len(shapes) <= _MOST_EVENT_SHAPES else []


def _riders(events: list[Event]) -> list[dict[str, Any]]:
    alike = defaultdict(list)
    for event in events:
        alike[hours_of(event.slots), event.extra_cost > 0].append(event)
    return [
        {
            "name": "Event days",
            "season": ", ".join(f"{event.day:%b} {event.day.day}" for event in group),
            "hours": hours,
            "price": round(sum(e.extra_cost for e in group) / sum(e.kwh for e in group), 4),
        }
        for (hours, _), group in alike.items()
    ]
