"""Which days share their prices, and which tier each day was in.

A regime is a set of days with one table of prices, by day type and slot. A tier adds the same
to every cell of it.
"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.tariff_inference import tiers
from homewatt.analysis.tariff_inference.sheet import DAY_TYPES, Sheet, best_cuts

_ROUNDS, _REFITS = 3, 4
_SHORTEST_REGIME_DAYS = 12
_LONGEST_ODDITY_DAYS = 4
_MOST_UNEXPLAINED = 0.05  # of an ordinary day's cells
_LEAST_STEP = 0.015  # of the price


@dataclass(eq=False)
class Fit:
    """By day."""

    sheet: Sheet
    regime: Indices
    tier: Indices
    steps: Floats  # what each tier adds
    prices: Floats  # in the first tier, by slot

    @property
    def first_tier_cost(self) -> Floats:
        added = self.steps[np.arange(len(self.tier)), self.tier]
        return np.asarray(self.sheet.cost - self.sheet.kwh * added[:, None])

    @property
    def errors(self) -> Floats:
        return self.first_tier_cost - self.sheet.kwh * self.prices

    @property
    def is_explained(self) -> Mask:
        return np.abs(self.errors) <= self.sheet.slack

    @property
    def is_ordinary(self) -> Mask:
        """Days that the table explains: no holiday, event or step into another tier."""
        return np.asarray((~self.is_explained).mean(axis=1) < _MOST_UNEXPLAINED)

    def shares_above(self) -> Floats:
        """Of each day's kWh, those above each tier's start."""
        sheet = self.sheet
        extra = sheet.cost - sheet.kwh * self.prices
        cell_tier = np.abs(extra - sheet.kwh * self.steps.T[:, :, None]).argmin(axis=0)
        cell_tier = np.where(self.is_explained, self.tier[:, None], cell_tier)
        above = cell_tier > np.arange(self.steps.shape[1] - 1)[:, None, None]
        return np.asarray((above * sheet.kwh).sum(axis=2) / (sheet.kwh.sum(axis=1) + 1e-9))


def fit_regimes(sheet: Sheet, limit_count: int) -> Fit:
    """Starting from calendar months, fit prices and tiers, then find the regimes, and repeat."""
    days = len(sheet.dates)
    months = np.array([12 * day.year + day.month for day in sheet.dates])
    month = np.unique(months, return_inverse=True)[1]
    fit = Fit(sheet, month, np.zeros(days, int), np.zeros((days, 1)), np.zeros(sheet.kwh.shape))
    if limit_count:
        _refit(fit, robust=False)
        extra = (sheet.kwh * fit.errors).sum(axis=1) / ((sheet.kwh**2).sum(axis=1) + 1e-9)
        fit.tier, steps = tiers.first_guess(sheet, month, extra, limit_count)
        fit.steps = np.tile(steps, (days, 1))
    return _improved(fit)


def refit_from(fit: Fit, allowances: tiers.Allowances) -> Fit:
    """Start again from the tiers that the allowances give.

    A price that changes in mid-month can pass for a tier, and the first fit then stays with that.
    """
    filled = tiers.filling(fit.sheet, allowances.billing_day, allowances.per)
    above = filled.share_above(np.median(allowances.limits[fit.regime], axis=0))
    steps = np.tile(np.median(fit.steps, axis=0), (len(fit.tier), 1))
    again = Fit(fit.sheet, fit.regime, above.round().sum(axis=0).astype(int), steps, fit.prices * 0)
    near = np.convolve((above % 1 > 0).any(axis=0), np.ones(3))[1:-1] > 0
    again.regime = _regimes(again, (filled.is_known & ~near)[:, None])
    return _improved(again)


def _improved(fit: Fit) -> Fit:
    _settle(fit)
    for _ in range(_ROUNDS):
        before, odd = fit.regime, ~fit.is_ordinary
        lasting = np.concatenate([[n > _LONGEST_ODDITY_DAYS] * n for n in _run_lengths(odd)])
        fit.regime = _regimes(fit, np.where(odd[:, None], lasting[:, None], fit.is_explained))
        _settle(fit)
        _dissolve_short_regimes(fit)
        _move_edges(fit)
        fit.regime = np.unique(fit.regime, return_inverse=True)[1]
        if np.array_equal(before, fit.regime):
            break
    return fit


def _settle(fit: Fit) -> None:
    sheet = fit.sheet
    for attempt in range(_REFITS):
        _refit(fit, robust=attempt > 0)
        errors = sheet.cost - sheet.kwh * (fit.prices + fit.steps.T[:, :, None])
        # Once the table is near, a few hours far from any tier's price have no say.
        most = 4 * sheet.slack if attempt == _REFITS - 1 else np.inf
        capped = np.minimum(np.abs(errors), most) + np.abs(errors) / 100
        fit.tier = capped.sum(axis=2).argmin(axis=0)


def _refit(fit: Fit, *, robust: bool) -> None:
    """Each regime's table and steps by least squares, with less weight on what fitted badly."""
    sheet = fit.sheet
    weights = 1 / np.maximum(robust * np.abs(fit.errors) / sheet.slack, 1) ** 1.5
    is_shown = np.zeros(fit.steps[:, 1:].shape, bool)
    for regime in np.unique(fit.regime):
        days = np.flatnonzero(fit.regime == regime)
        kwh, weight, day_type = sheet.kwh[days], weights[days], sheet.day_type[days]
        upper = [kwh * (fit.tier[days, None] == tier) for tier in range(1, fit.steps.shape[1])]
        columns = np.array([sheet.cost[days], *upper])
        tables = sheet.by_day_type(weight * kwh * columns, days)
        tables /= sheet.by_day_type(weight * kwh**2, days) + 1e-12
        left = (columns - kwh * tables[:, day_type]).reshape(len(columns), -1)
        gram = (left * weight.ravel()) @ left.T
        # A step that the regime's own days do not show is held at what it was.
        a_day = (weight * kwh**2).sum() / len(days) + 1e-9
        hold, old = 1e-3 * a_day, np.median(fit.steps[days, 1:], axis=0)
        inverse = np.linalg.inv(gram[1:, 1:] + hold * np.eye(len(upper)))
        is_shown[days] = a_day * np.diag(inverse) < 1
        steps = np.where(is_shown[days[0]], inverse @ (gram[1:, 0] + hold * old), old)
        table = tables[0] - np.tensordot(steps, tables[1:], 1)
        steps[np.abs(steps) < _LEAST_STEP * np.median(np.abs(table))] = 0
        fit.steps[days, 1:], fit.prices[days] = steps, table[day_type]
    for tier, shown in enumerate(map(np.flatnonzero, is_shown.T), 1):
        if len(shown):  # the others take the nearest that is shown, from the next refit on
            nearest = shown[np.abs(shown - np.arange(len(is_shown))[:, None]).argmin(axis=1)]
            fit.steps[:, tier] = fit.steps[nearest, tier]


def _regimes(fit: Fit, counted: Mask) -> Indices:
    """Runs of days with the same prices; a run whose prices were seen before joins that regime."""
    sheet = fit.sheet
    of_type = np.eye(len(DAY_TYPES))[sheet.day_type][:, :, None]
    weight, moment = (
        (of_type * (counted * sheet.kwh * values)[:, None]).reshape(len(sheet.dates), -1)
        for values in (sheet.kwh, fit.first_tier_cost)
    )
    # A change must beat rounding, and be worth more than a fortnight's slack on every price.
    slack = 0.004**2 * 14 * np.median((sheet.cost**2).sum(axis=1))
    penalty = sheet.noise * (2 * weight.shape[1] + 20) + slack
    on_the_first = np.array([day.day == 1 for day in sheet.dates])
    run = best_cuts(weight, moment, penalty * (1 - 0.3 * on_the_first), _SHORTEST_REGIME_DAYS)

    def explained(days: Mask) -> float:
        return float((moment[days].sum(axis=0) ** 2 / (weight[days].sum(axis=0) + 1e-6)).sum())

    regime = np.full(len(run), -1)
    for number in range(run[-1] + 1):
        own, earlier = run == number, [regime == r for r in range(regime.max() + 1)]
        losses = [explained(own) + explained(days) - explained(own | days) for days in earlier]
        regime[own] = np.argmin([*losses, penalty])
    return regime


def _dissolve_short_regimes(fit: Fit) -> None:
    """A bunch of event days can pass for a regime. It joins a neighbour that fits as well."""
    is_ordinary = fit.is_ordinary
    for regime in np.unique(fit.regime):
        days = np.flatnonzero(fit.regime == regime).tolist()
        beside = fit.regime.take([days[0] - 1, days[-1] + 1], mode="clip")
        others = set(beside.tolist()) - {regime}
        if others and len(days) < 2 * _SHORTEST_REGIME_DAYS:
            explained = {other: sum(_explains(fit, other, day) for day in days) for other in others}
            heir = max(explained, key=explained.__getitem__)
            if explained[heir] >= max(1, is_ordinary[days].sum() - 1):
                for day in days:
                    _hand_over(fit, day, heir)


def _move_edges(fit: Fit) -> None:
    """Give odd days at the edge of a regime to its neighbour, if that explains them."""
    is_ordinary = fit.is_ordinary
    for step in (1, -1):
        for day in range(len(is_ordinary))[::step][1:]:
            neighbour = fit.regime[day - step]
            if (
                not is_ordinary[day]
                and neighbour != fit.regime[day]
                and _explains(fit, neighbour, day)
            ):
                _hand_over(fit, day, neighbour)


def _errors_in(fit: Fit, regime: int, day: int) -> tuple[int, Floats]:
    """A like day of that regime, and this day's errors at its prices, by tier."""
    sheet = fit.sheet
    like = int(((fit.regime == regime) * (1 + (sheet.day_type == sheet.day_type[day]))).argmax())
    prices = fit.prices[like] + fit.steps[like, :, None]
    return like, np.abs(sheet.cost[day] - sheet.kwh[day] * prices)


def _explains(fit: Fit, regime: int, day: int) -> bool:
    _, errors = _errors_in(fit, regime, day)
    return bool((errors > fit.sheet.slack[day]).mean(axis=1).min() < _MOST_UNEXPLAINED)


def _hand_over(fit: Fit, day: int, regime: int) -> None:
    like, errors = _errors_in(fit, regime, day)
    fit.regime[day], fit.tier[day] = (
        regime,
        (errors / fit.sheet.slack[day]).clip(0, 4).sum(axis=1).argmin(),
    )
    fit.prices[day], fit.steps[day] = fit.prices[like], fit.steps[like]


def _run_lengths(values: Mask) -> list[int]:
    return [len(list(run)) for _, run in groupby(values.tolist())]
