"""The battery's controller, run through past readings in their order.

The live loop solves again at every step. A policy holds the answer for any charge and any level of
load, so here it is solved again only when there is news: a day's forecast, prices or a new peak.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from homewatt.analysis.readings.series import Floats
from homewatt.shared.contracts.analysis import Prices, Spread
from homewatt.shared.domain.battery.outlook import HOUR_S, Outlook, by_step, odds_now
from homewatt.shared.domain.battery.policy import FOLLOW, Policy, Setting, Storage
from homewatt.shared.domain.battery.unpublished import Unpublished, published, unpublished_after

PUBLISHED_AFTER_S = 16 * HOUR_S  # Octopus Agile's hour; Nord Pool's prices come sooner
_ESTIMATE_FROM_DAYS = 7


@dataclass(frozen=True)
class PastDays:
    """The first three lists have an item for each reading."""

    start_s: list[int]
    end_s: list[int]
    net_kwh: list[float]  # consumption less solar
    midnights_s: list[int]  # the edges of the days
    spreads: list[Spread | None]  # for each day, from earlier readings alone
    prices: Prices  # from the first midnight to the last
    prices_come_daily: bool  # each day's are published the afternoon before
    earlier_prices: Prices | None  # up to the first midnight


@dataclass
class BatteryRun:
    """For each reading, kWh on the house side, positive when charging."""

    battery_kwh: list[float]
    unaided_kwh: list[float]  # if it only stored spare solar for the home
    mode_changes: int


def replay(storage: Storage, past: PastDays) -> BatteryRun:
    """It starts at its reserve."""
    controller, setting = _Controller(past, storage), FOLLOW
    stored_kwh = unaided_stored_kwh = storage.reserve_kwh
    run = BatteryRun(battery_kwh=[], unaided_kwh=[], mode_changes=0)
    for start_s, end_s, net_kwh in zip(past.start_s, past.end_s, past.net_kwh, strict=True):
        hours, chosen = (end_s - start_s) / HOUR_S, controller.choose(start_s, stored_kwh, setting)
        run.mode_changes += chosen != setting
        setting = chosen
        moved_kwh, stored_kwh = storage.step(setting, stored_kwh, net_kwh, hours)
        unaided_kwh, unaided_stored_kwh = storage.step(FOLLOW, unaided_stored_kwh, net_kwh, hours)
        run.battery_kwh.append(moved_kwh)
        run.unaided_kwh.append(unaided_kwh)
        controller.see(start_s, hours, net_kwh, moved_kwh)
    return run


class _Controller:
    """It is told of each reading only after it has chosen that reading's mode."""

    def __init__(self, past: PastDays, storage: Storage) -> None:
        self._storage, self._prices = storage, past.prices
        self._midnights_s, self._spreads = past.midnights_s, past.spreads
        self._prices_come_daily = past.prices_come_daily
        self._published = np.hstack(
            [published(each) for each in (past.earlier_prices, past.prices) if each]
        )
        self._step_s = 60 * past.prices.step_minutes
        self._seen_kwh: dict[int, float] = defaultdict(float)  # by hour
        self._seen_hours: dict[int, float] = defaultdict(float)
        self._step_kwh: dict[int, float] = defaultdict(float)
        self._news: object = None
        self._chosen_at = self._first_step = self._hour = -1

    def choose(self, now_s: int, stored_kwh: float, present: Setting) -> Setting:
        step, day = self._step_of(now_s), bisect_right(self._midnights_s, now_s) - 1
        if (spread := self._spreads[day]) is None:
            return FOLLOW
        if step == self._chosen_at:
            return present
        self._chosen_at, since_midnight_s = step, now_s - self._midnights_s[day]
        knows_tomorrow = not self._prices_come_daily or since_midnight_s >= PUBLISHED_AFTER_S
        news = day, knows_tomorrow, [each.peak_so_far_kw for each in self._prices.demand_charges]
        if news != self._news:
            self._news, self._first_step = news, step
            self._policy = self._solve(step, day, spread, knows_tomorrow)
        if (hour := self._hour_of(now_s)) != self._hour:
            spread.seen_kw = [
                self._seen_kwh[past] / self._seen_hours[past] if past in self._seen_hours else None
                for past in range(hour - since_midnight_s // HOUR_S, hour)
            ]
            self._hour, self._odds = hour, odds_now(spread)
        return self._policy.choose(step - self._first_step, stored_kwh, self._odds, present)

    def see(self, start_s: int, hours: float, net_kwh: float, battery_kwh: float) -> None:
        hour, step = self._hour_of(start_s), self._step_of(start_s)
        self._seen_kwh[hour] += net_kwh
        self._seen_hours[hour] += hours
        self._step_kwh[step] += net_kwh + battery_kwh
        for charge in (each for each in self._prices.demand_charges if each.applies[step]):
            drawn_kw = self._step_kwh[step] * HOUR_S / self._step_s
            charge.peak_so_far_kw = max(charge.peak_so_far_kw, drawn_kw)

    def _solve(self, step: int, day: int, spread: Spread, knows_tomorrow: bool) -> Policy:
        """To the end of tomorrow, or of the replay, after which a charge is worth nothing."""
        tonight, *later = map(self._step_of, self._midnights_s[day + 1 : day + 4])
        stop = later[0] if later else tonight
        known = stop if knows_tomorrow else tonight
        starts_s = self._midnights_s[0] + self._step_s * np.arange(step, stop, dtype=float)
        outlook = Outlook(
            self._step_s / HOUR_S,
            self._as_published(self._prices.import_price, step, known, stop),
            self._as_published(self._prices.export_price, step, known, stop),
            *by_step(spread, starts_s),
            spread.persistence,
            demand_charges=[
                charge.model_copy(update={"applies": applies})
                for charge in self._prices.demand_charges
                if any(applies := charge.applies[step:stop])
            ],
            unpublished=self._unpublished(step, known) if self._prices_come_daily else None,
        )
        return Policy(self._storage, outlook, goes_on=len(later) > 1)

    def _unpublished(self, step: int, known: int) -> Unpublished | None:
        earlier = self._published.shape[1] - len(self._prices.import_price)
        day_steps = 24 * HOUR_S // self._step_s
        return unpublished_after(self._published[:, : earlier + known], known - step, day_steps)

    def _as_published(self, prices: list[float], step: int, known: int, stop: int) -> Floats:
        """From `known` on, each is the mean for its time of day over the week before."""
        day_steps = min(known, 24 * HOUR_S // self._step_s)
        days = min(_ESTIMATE_FROM_DAYS, known // day_steps)
        usual = np.reshape(prices[known - days * day_steps : known], (days, -1)).mean(axis=0)
        return np.append(prices[step:known], np.resize(usual, stop - known))

    def _step_of(self, instant_s: int) -> int:
        return (instant_s - self._midnights_s[0]) // self._step_s

    def _hour_of(self, instant_s: int) -> int:
        return (instant_s - self._midnights_s[0]) // HOUR_S
