"""Adding a battery, run through the home's year by autopilot's own controller."""

import numpy as np

from homewatt.analysis.backtest import run_battery, servable_kwh
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.forecast import HOUR_S
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.what_if.item import Item
from homewatt.analysis.what_if.outcome import FLAT, is_priced, need_hours
from homewatt.shared.contracts.purchases import AddBattery
from homewatt.shared.domain.battery.policy import Storage


class Battery(Item):
    label = "battery"

    def __init__(self, asked: AddBattery) -> None:
        self.purchase = self.asked = asked
        self.assumptions = [
            f"The battery holds {asked.kwh:g} kWh, charges and discharges at up to {asked.kw:g} "
            f"kW, gives back {asked.efficiency_percent:g}% of what it takes, and never sells to "
            "the grid. Autopilot chooses its mode each hour, on forecasts from earlier days, "
            "unless simply storing spare solar would save more.",
            "The worth of backup power and of any utility program is not counted.",
        ]

    def apply(self, before: Scenario) -> Scenario:
        if not before.timing_matters:
            return before
        need_hours(before, "a battery")
        battery = Storage(
            self.asked.kwh, self.asked.kw, (self.asked.efficiency_percent / 100) ** 0.5
        )
        ways_kwh = [battery.following_kwh(0, servable_kwh(before.flows).tolist(), SLOT_H)]
        if before.rates.varies_by_hour or before.rates.demand:  # or it has nothing to choose
            ways_kwh.append(_on_autopilot_kwh(before, battery))
        tried = [before.with_load(np.array(kwh)) for kwh in ways_kwh]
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


def _on_autopilot_kwh(scenario: Scenario, battery: Storage) -> list[float]:
    """A year of quarter-hourly choices would take four times as long, for little more saving."""
    home, days, tariff = scenario.household.home, scenario.year.period, Tariff.of(scenario.rates)
    return run_battery(
        home, tariff, scenario.flows, battery, days.first, days.last, shortest_step_s=HOUR_S
    ).battery_kwh
