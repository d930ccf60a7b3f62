"""Where tiers begin: the billing day and the allowances that best explain each day's price."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations, product
from typing import Literal

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.tariff_inference.sheet import Sheet
from homewatt.shared.domain.billing_cycles import cycles_between

Per = Literal["month", "day"]
_BILLING_DAYS = range(1, 32)
_LIMITS_TRIED = 48


@dataclass(frozen=True, eq=False)
class Filling:
    """How far each day's use had filled its bill, in kWh a month or a day of that bill."""

    billing_day: int
    per: Per
    before: Floats
    after: Floats
    is_known: Mask  # not in a bill that starts before the file or ends after it

    def share_above(self, limits: Floats) -> Floats:
        """Of each day's kWh, with a row for each limit."""
        used = np.maximum(self.after - self.before, 1e-9)
        return np.asarray(np.clip((self.after - limits[:, None]) / used, 0, 1))


@dataclass(frozen=True, eq=False)
class Allowances:
    billing_day: int
    per: Per
    limits: Floats  # by regime and tier
    days_wrong: float


def filling(sheet: Sheet, billing_day: int, per: Per, regime: Indices | None = None) -> Filling:
    """With `regime`, a bill in which the prices change is two, which share its allowance."""
    first, kwh = sheet.dates[0], sheet.kwh.sum(axis=1)
    cycles = cycles_between(first, sheet.dates[-1], billing_day)
    starts = [(cycle.first - first).days for cycle in cycles]
    edges = np.array([*starts, starts[-1] + cycles[-1].days])
    cycle_days = np.diff(edges)[np.searchsorted(edges, np.arange(len(kwh)), "right") - 1]
    if regime is not None:
        edges = np.union1d(edges, 1 + np.flatnonzero(np.diff(regime)))
    part = np.searchsorted(edges, np.arange(len(kwh)), "right") - 1
    days = np.diff(edges)[part]
    running = np.append(0, np.cumsum(kwh))
    after = running[1:] - running[np.maximum(edges[part], 0)]
    scale = days if per == "day" else days / cycle_days
    return Filling(billing_day, per, (after - kwh) / scale, after / scale, edges[part] >= 0)


def first_guess(sheet: Sheet, month: Indices, extra: Floats, count: int) -> tuple[Indices, Floats]:
    """Each day's tier, and what each tier adds, from how each day's price stands in its month."""
    weight = (sheet.kwh**2).sum(axis=1)
    weight = np.minimum(weight, np.median(weight[weight > 0]))
    members = np.eye(month.max() + 1)[month]

    def best(filled: Filling, count: int) -> tuple[float, Floats, Floats]:
        above = filled.share_above(_limits_to_try(filled))
        known = weight * filled.is_known
        centred = above - ((above * known) @ members / (known @ members + 1e-9)) @ members.T
        gram, moments = (centred * known) @ centred.T, (centred * known) @ extra
        sets = np.array(list(combinations(range(len(above)), count)))
        systems = gram[sets[:, :, None], sets[:, None]] + known.mean() * np.eye(count) / 2
        steps = np.linalg.solve(systems + 1e-9 * np.eye(count), moments[sets][..., None])[..., 0]
        gains = (steps * moments[sets]).sum(axis=1)
        return float(gains.max()), above[sets[gains.argmax()]], steps[gains.argmax()]

    fillings = (filling(sheet, day, "month") for day in _BILLING_DAYS)
    _, above, steps = best(max(fillings, key=lambda filled: best(filled, 1)[0]), count)
    return above.round().sum(axis=0).astype(int), np.append(0, np.cumsum(steps))


def allowances(sheet: Sheet, regime: Indices, above: Floats, usual_day: int) -> Allowances:
    """The limits that put as many kWh above each as were found there. `above` has a row a limit."""
    has_use = sheet.kwh.sum(axis=1) > 0

    def fitted(filled: Filling, groups: Indices) -> Allowances:
        limits = np.zeros((regime.max() + 1, len(above)))
        wrong = np.zeros(len(regime))
        for group, (tier, found) in product(np.unique(groups), enumerate(above)):
            days = groups == group
            limit = _matching(filled, found, sheet.kwh.sum(axis=1) * days * filled.is_known)
            limits[regime[days], tier] = limit
            wrong += np.abs(filled.share_above(np.array([limit]))[0] - found) * days
        # A limit for each regime has to earn its place.
        days_wrong = (wrong * has_use)[filled.is_known].sum() + len(np.unique(groups))
        return Allowances(filled.billing_day, filled.per, limits, float(days_wrong))

    everywhere = np.zeros_like(regime)
    day = _billing_day(sheet.dates, above.sum(axis=0), has_use, usual_day)
    pers: Sequence[Per] = ("month", "day")
    options = [
        fitted(filling(sheet, day, per, split), groups)
        for per, split, groups in product(pers, (None, regime), (everywhere, regime))
    ]
    return min(options, key=lambda option: option.days_wrong)


def _billing_day(dates: list[date], tier: Floats, has_use: Mask, usual_day: int) -> int:
    """The day of the month nearest to those on which the price falls back to a lower tier."""
    falls = 1 + np.flatnonzero((np.diff(tier) < -0.3) & has_use[1:] & has_use[:-1])

    def days_off(day: int) -> tuple[int, bool]:
        starts = [(c.first - dates[0]).days for c in cycles_between(dates[0], dates[-1], day)]
        gaps = np.abs(falls[:, None] - np.array(starts)).min(axis=1)
        return int(np.minimum(gaps, 5).sum()), day != usual_day

    return min(_BILLING_DAYS, key=days_off)


def _limits_to_try(filled: Filling) -> Floats:
    return np.quantile(filled.after, np.linspace(0.03, 0.99, _LIMITS_TRIED))


def _matching(filled: Filling, found: Floats, kwh: Floats) -> float:
    """The limit with the same kWh above it. Where none was reached, the most that was used."""
    limits = np.linspace(0, filled.after[kwh > 0].max(initial=1), 400)
    kwh_above = filled.share_above(limits) @ kwh
    return float(np.interp(-found @ kwh, -kwh_above, limits))
