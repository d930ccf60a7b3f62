"""Adding a battery, run by rules that know the day's prices but nothing of the use to come."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.slot_grid import SLOT_H, sums
from homewatt.analysis.what_if.item import Item
from homewatt.analysis.what_if.outcome import FLAT, is_priced, need_hours
from homewatt.shared.contracts.purchases import AddBattery

_DEAR_FROM = (0.05, 0.5)  # of the way from a day's lowest price to its highest


class Rule(NamedTuple):
    """What the battery may do in each slot."""

    stores_solar: Mask
    supplies: Mask
    fills_to_kwh: Floats  # from the grid


class Battery(Item):
    label = "battery"

    def __init__(self, asked: AddBattery) -> None:
        self.purchase = self.asked = asked
        self.assumptions = [
            f"The battery holds {asked.kwh:g} kWh, charges and discharges at up to {asked.kw:g} "
            f"kW, gives back {asked.efficiency_percent:g}% of what it takes, and never sells to "
            "the grid. It follows the best of a few fixed rules, none of which knows your use "
            "ahead, and does not aim to cut a demand charge.",
            "The worth of backup power and of any utility program is not counted.",
        ]

    def apply(self, before: Scenario) -> Scenario:
        if not before.timing_matters:
            return before
        need_hours(before, "a battery")
        flows = before.flows
        net_kwh = flows.import_kwh - flows.export_kwh
        if flows.controlled_kwh is not None:  # on a circuit that no battery feeds
            net_kwh = net_kwh - flows.controlled_kwh
        # Under net metering, a bigger battery may only make credit that is never used.
        sizes = [self.asked, self.asked.model_copy(update={"kwh": self.asked.kwh / 3})]
        tried = [
            before.with_load(cycle(net_kwh, rule, size))
            for size in sizes[: 2 if before.rates.is_netted else 1]
            for rule in _rules(before.at(before.rates), net_kwh, size)
        ]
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


def _rules(scenario: Scenario, net_kwh: Floats, battery: AddBattery) -> Iterator[Rule]:
    """Storing spare solar alone, and then buying in each day's cheapest hours for its dearest."""
    always = np.ones(len(net_kwh), dtype=bool)
    if (net_kwh < 0).any():
        yield Rule(always, always, np.zeros(len(net_kwh)))
    if not scenario.rates.varies_by_hour:
        return
    prices = scenario.prices
    yield from _by_price(scenario, prices.marginal, prices.export, net_kwh, battery)
    if scenario.rates.is_netted:  # spare credit makes an hour look cheap only until it is used up
        listed = scenario.at(scenario.rates.model_copy(update={"metering": "none"})).prices.marginal
        yield from _by_price(scenario, listed, listed, net_kwh, battery)


def _by_price(
    scenario: Scenario, price: Floats, export_price: Floats, net_kwh: Floats, battery: AddBattery
) -> Iterator[Rule]:
    price, day = price.round(6), scenario.year.timeline.day[scenario.slots]
    efficiency = battery.efficiency_percent / 100
    first, end = np.searchsorted(day, day), np.searchsorted(day, day, "right")
    ranked = price[np.lexsort((price, day))]
    lowest, highest = ranked[first], ranked[end - 1]
    slots_to_fill = int(np.ceil(battery.kwh / efficiency / battery.kw / SLOT_H))
    is_cheap = price <= ranked[np.minimum(first + slots_to_fill, end) - 1]
    is_cheap &= price < efficiency * highest
    stores_solar = export_price < efficiency * highest
    spare_kwh = sums(day, np.maximum(-net_kwh, 0) * stores_solar, int(day[-1]) + 1)
    # It leaves room for as much spare solar as there was the day before.
    room_kwh = np.append(0, spare_kwh)[day] * efficiency
    fills_to_kwh = is_cheap * np.maximum(battery.kwh - room_kwh, 0)
    for share in _DEAR_FROM:
        is_dear = (price > lowest + share * (highest - lowest)) & ~is_cheap
        yield Rule(stores_solar, is_dear & (efficiency * price > lowest), fills_to_kwh)
        if spare_kwh.any():
            yield Rule(stores_solar, is_dear | (highest == lowest), np.zeros(len(net_kwh)))


def cycle(net_kwh: Floats, rule: Rule, battery: AddBattery) -> Floats:
    """kWh into the battery in each slot, negative out of it. It starts empty."""
    efficiency, most_kwh = battery.efficiency_percent / 100, battery.kw * SLOT_H
    spare_kwh = np.clip(-net_kwh, 0, most_kwh) * rule.stores_solar
    wanted_kwh = np.clip(net_kwh, 0, most_kwh) * rule.supplies
    held_kwh, capacity_kwh, taken_kwh = 0.0, battery.kwh, []
    for spare, wanted, target in zip(
        spare_kwh.tolist(), wanted_kwh.tolist(), rule.fills_to_kwh.tolist(), strict=True
    ):
        if wanted:
            kwh = -min(wanted, held_kwh)
            held_kwh += kwh
        else:
            kwh = max(spare, min(most_kwh, (target - held_kwh) / efficiency))
            kwh = min(kwh, (capacity_kwh - held_kwh) / efficiency)
            held_kwh += kwh * efficiency
        taken_kwh.append(kwh)
    return np.array(taken_kwh)
