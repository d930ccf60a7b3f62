"""Adding a battery, run through the home's year by autopilot's own controller."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from homewatt.analysis.backtest import run_battery, servable_kwh
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.forecast import HOUR_S
from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.what_if.item import Item
from homewatt.analysis.what_if.outcome import FLAT, is_priced, need_hours
from homewatt.shared.contracts.purchases import AddBattery
from homewatt.shared.domain.battery.policy import FOLLOW, HOLD, Setting, Storage

_DAY_SLOTS = round(24 / SLOT_H)
# A follow-up, such as one that gives the price, is of the same replay.
_replays: RecentCache[Floats] = RecentCache(most_bytes=3_000_000)


class Battery(Item):
    label = "battery"

    def __init__(self, asked: AddBattery) -> None:
        self.purchase = self.asked = asked
        self._storage = Storage(asked.kwh, asked.kw, (asked.efficiency_percent / 100) ** 0.5)
        self.assumptions = [
            f"The battery holds {asked.kwh:g} kWh, charges and discharges at up to {asked.kw:g} "
            f"kW, gives back {asked.efficiency_percent:g}% of what it takes, and never sells to "
            "the grid. Autopilot chooses its mode each hour, on forecasts from earlier days, "
            "unless simply storing spare solar, or under net metering a timer, would save more.",
            "The worth of backup power and of any utility program is not counted.",
        ]

    def apply(self, before: Scenario) -> Scenario:
        ways = [_following_kwh]
        if before.rates.varies_by_hour or before.rates.demand:  # or it has nothing to choose
            ways.append(_on_autopilot_kwh)
        if before.rates.varies_by_hour and before.rates.is_netted:
            # Autopilot idles in months when it expects the year to end with credit to spare.
            ways.append(_on_a_timer_kwh)
        return self._cheapest(before, ways)

    def rough_cost(self, before: Scenario) -> float:
        """A year's bills without autopilot, which take a twentieth of the time to work out."""
        return self._cheapest(before, [_following_kwh, _on_a_timer_kwh]).yearly_cost

    def _cheapest(
        self, before: Scenario, ways: Sequence[Callable[[Scenario, Storage], Floats]]
    ) -> Scenario:
        if not before.timing_matters:
            return before
        need_hours(before, "a battery")
        tried = [before.with_load(moved_kwh(before, self._storage)) for moved_kwh in ways]
        return min([before, *tried], key=lambda scenario: scenario.yearly_cost)

    def subject(self, report: Report) -> str:
        return f"a battery of {report.given('battery size', self.asked.kwh, 'kWh')}"

    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        old, new = before.flows, after.flows
        supplied_kwh = np.maximum(old.import_kwh - new.import_kwh, 0).sum() * before.to_a_year
        if supplied_kwh:
            report.say(
                f"It would supply {report.kwh('supplied a year', supplied_kwh)} of your use."
            )
        elif not is_priced(before):
            report.say("With no spare solar to store, it can only move use to cheaper hours.")
        elif not before.timing_matters:
            report.say(f"That is because {FLAT}.")
        elif before.spare_credit.any():
            report.say("Net-metering credit already covers the hours in which it would help.")
        else:
            report.say("Your energy prices differ too little to make up for its losses.")


def _following_kwh(scenario: Scenario, battery: Storage) -> Floats:
    return np.array(battery.following_kwh(0, servable_kwh(scenario.flows).tolist(), SLOT_H))


def _on_autopilot_kwh(scenario: Scenario, battery: Storage) -> Floats:
    """A year of quarter-hourly choices would take four times as long, for little more saving."""
    home, days, tariff = scenario.household.home, scenario.year.period, Tariff.of(scenario.rates)
    flows = scenario.flows
    digest = hashlib.sha256(
        repr((home.timezone, home.billing_day, tariff.fingerprint(), battery)).encode()
    )
    for values in vars(flows).values():
        digest.update(values.tobytes() if isinstance(values, np.ndarray) else b"-")
    key = f"{home.id}/{digest.hexdigest()}"
    if (moved_kwh := _replays.get(key)) is None:
        run = run_battery(
            home, tariff, flows, battery, days.first, days.last, shortest_step_s=HOUR_S
        )
        moved_kwh = np.array(run.battery_kwh)
        _replays.put(key, moved_kwh, moved_kwh.nbytes)
    return moved_kwh


def _on_a_timer_kwh(scenario: Scenario, battery: Storage) -> Floats:
    """It fills in each day's cheapest hours, if that repays its losses, and then serves the home.

    Under net metering spare solar is worth more at the meter, so it is not stored.
    """
    prices, net_kwh = np.nan_to_num(scenario.prices.average), servable_kwh(scenario.flows)
    charge, stored_kwh, moves_kwh = Setting("charge", battery.power_kw), 0.0, []
    slots_to_fill = int(battery.capacity_kwh / battery.power_kw / SLOT_H)
    for first in range(0, len(prices), _DAY_SLOTS):
        day = slice(first, first + _DAY_SLOTS)
        cheap = np.sort(prices[day])[: slots_to_fill + 1][-1]
        repays = cheap / battery.efficiency**2
        filling = charge if prices[day].max() > repays else FOLLOW
        for price, kwh in zip(prices[day].tolist(), net_kwh[day].tolist(), strict=True):
            is_selling_dearly = kwh < 0 and scenario.rates.is_netted
            setting = filling if price <= cheap else HOLD if is_selling_dearly else FOLLOW
            moved_kwh, stored_kwh = battery.step(setting, stored_kwh, kwh, SLOT_H)
            moves_kwh.append(moved_kwh)
    return np.array(moves_kwh)
