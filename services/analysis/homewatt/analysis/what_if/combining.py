"""Several changes at once. Each is billed on top of those before it, and keeps its own price."""

from collections.abc import Sequence
from typing import NamedTuple

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.study.report import Report
from homewatt.analysis.what_if.battery import Battery
from homewatt.analysis.what_if.car import Car
from homewatt.analysis.what_if.carbon import Factor, say_carbon_saved
from homewatt.analysis.what_if.evidence import Evidence
from homewatt.analysis.what_if.existing import Removed
from homewatt.analysis.what_if.heating import SpaceHeatPump, WaterHeatPump
from homewatt.analysis.what_if.item import Item, after_rebates, rebate_on
from homewatt.analysis.what_if.outcome import (
    ItemOutcome,
    WhatIf,
    effect_of,
    finished,
    is_priced,
    kwh_saved,
    outcome,
    payback,
    payback_years,
    saving_of,
)
from homewatt.analysis.what_if.panels import Panels, export_terms
from homewatt.analysis.what_if.switching import Switch
from homewatt.shared.contracts.purchases import Changes
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_TARIFFS_TRIED_WITH_A_BATTERY = 4


class Step(NamedTuple):
    item: Item
    before: Scenario
    after: Scenario

    @property
    def saving(self) -> float | None:
        saving = saving_of(self.before, self.after) + self.item.other_saving
        return round(saving, 2) if is_priced(self.before) else None

    @property
    def price(self) -> float | None:
        purchase = self.item.purchase
        return after_rebates(purchase.price, purchase) if purchase else None


def items_of(known: Evidence, asked: Changes) -> list[Item]:
    """Loads come first. The car then charges from any spare solar, and the battery serves all."""
    items: list[Item] = [Removed(known, removal) for removal in asked.remove]
    if asked.heat_pump:
        items.append(SpaceHeatPump(known, asked.heat_pump))
    if asked.water_heater:
        items.append(WaterHeatPump(known, asked.water_heater))
    cars: list[Item] = []
    if asked.ev:
        needs_fuel = asked.carbon is not None or asked.price is not None
        cars.append(Car(known.lived.household.home, asked.ev, needs_fuel=needs_fuel))
    if asked.solar:
        served = known.lived
        for load in (items + cars) if asked.solar.covers_percent and not asked.separately else ():
            served = load.apply(served)
        items.append(Panels(served, asked.solar, known.weather))
    items += cars
    if asked.battery:
        items.append(Battery(asked.battery))
    if len({item.label for item in items}) < len(items):
        raise Invalid("The same thing is taken away twice. Name it once.")
    return items


def price_changes(
    lived: Scenario,
    asked: Changes,
    items: list[Item],
    switches: Sequence[Switch] = (),
    factor: Factor | None = None,
) -> WhatIf:
    """Of the `switches`, the one is taken that is cheapest once all the items are there."""
    report = Report(lived.household.home)
    if asked.separately and len(items) + bool(switches) > 1:
        if asked.price is not None:
            raise Invalid("To compare them, give each its own price.")
        steps = [Step(item, lived, item.apply(lived)) for item in items]
        steps += _on_best_tariff(lived, [], switches) if switches else []
        return _compared(report, steps, factor)
    steps = _on_best_tariff(lived, items, switches) if switches else _stacked(lived, items)
    if not steps:
        raise Invalid("Choose at least one change to try.")
    after = steps[-1].after
    other_saving = sum(step.item.other_saving for step in steps) + (asked.other_saving or 0)
    carbon_kg = say_carbon_saved(report, lived, after, items, factor) if factor else None
    if len(steps) == 1:
        steps[0].item.answer(report, lived, after)
    else:
        report.say(f"Together, these changes {effect_of(report, lived, after, other_saving)}.")
        _say_each(report, steps, stacked=True)
    if switches and items:
        kept = effect_of(
            report, lived, _stacked(lived, items)[-1].after, other_saving, ", no switch"
        )
        report.say(f"On your present tariff, the rest {kept}.")
    price = _whole_price(report, asked, steps)
    result = outcome(report, lived, after, _assumptions(steps, factor), price, other_saving)
    result.items, result.yearly_carbon_kg_saved = _outcomes(steps), carbon_kg
    return result


def _stacked(scenario: Scenario, items: Sequence[Item]) -> list[Step]:
    steps = []
    for item in items:
        steps.append(Step(item, scenario, scenario := item.apply(scenario)))
    return steps


def _on_best_tariff(lived: Scenario, items: list[Item], switches: Sequence[Switch]) -> list[Step]:
    def cost(steps: list[Step]) -> float:
        return steps[-1].after.yearly_cost

    quick = [item for item in items if not isinstance(item, Battery)]
    tried = sorted((_stacked(lived, [switch, *quick]) for switch in switches), key=cost)
    if not (items and isinstance(battery := items[-1], Battery)):
        return tried[0]
    # A battery gains most where prices vary, which may be on a tariff that is dear without it.
    varying = [steps for steps in tried[1:] if steps[0].after.rates.varies_by_hour]
    best = min(
        [tried[0], *varying[:_TARIFFS_TRIED_WITH_A_BATTERY]],
        key=lambda steps: battery.rough_cost(steps[-1].after),
    )
    return best + _stacked(best[-1].after, [battery])


def _compared(report: Report, steps: list[Step], factor: Factor | None) -> WhatIf:
    """The result's own figures are those of the item that saves most."""
    steps.sort(key=lambda step: -(step.saving or kwh_saved(step.before, step.after)))
    for step in steps if factor else ():
        assert factor
        say_carbon_saved(report, step.before, step.after, [step.item], factor, one_of_several=True)
    _say_each(report, steps, stacked=False)
    report.say(
        "Each is on its own." if is_priced(steps[0].before) else "Add your tariff for money."
    )
    item, before, after = steps[0]
    assumptions = _assumptions(steps, factor)
    result = finished(report, before, after, assumptions, steps[0].price, item.other_saving)
    result.items = _outcomes(steps)
    return result


def _say_each(report: Report, steps: list[Step], *, stacked: bool) -> None:
    for index, step in enumerate(steps):
        item, of = step.item, f": {step.item.label}"
        result = effect_of(report, step.before, step.after, item.other_saving, of)
        sentence = f"{'on top of that, ' * (stacked and index > 0)}{item.subject(report)} {result}"
        if item.fuel:
            counting = "counting" if is_priced(step.before) else "and save"
            sentence += f", {counting} {item.fuel.said(report)}"
        if step.price is not None and step.saving is not None:
            sentence += f"; {payback(report, step.price, step.saving, of)}"
        report.say(f"{sentence}.")


def _whole_price(report: Report, asked: Changes, steps: list[Step]) -> float | None:
    """The one that was given for all, or else the sum, if each purchase has its own."""
    bought = [step for step in steps if step.item.purchase]
    purchases = [step.item.purchase for step in bought if step.item.purchase]
    unpriced = [step.item.label for step in bought if step.price is None]
    price = asked.price
    if price is None and bought and not unpriced:
        price = sum(step.price or 0 for step in bought)
    elif price is not None:
        if any(purchase.rebate_percent and purchase.price is None for purchase in purchases):
            raise Invalid("A percentage off one item needs that item's own price. Give it.")
        price -= sum(rebate_on(p.price or 0, p) + (p.avoided_price or 0) for p in purchases)
    has_rebate = any(each.rebate or each.rebate_percent for each in (asked, *purchases))
    if price is None and unpriced and (has_rebate or len(unpriced) < len(bought)):
        report.say(f"For the whole payback, give the price of the {wording.listing(unpriced)}.")
    elif price is None and unpriced and all((step.saving or 0) > 0 for step in bought):
        report.say("Give a price to see the payback time.")
    elif has_rebate:
        report.note("Prices are after the rebates that you gave.")
    if price is not None and (avoided := sum(p.avoided_price or 0 for p in (asked, *purchases))):
        amount = report.money("spent otherwise", avoided)
        report.say(f"The payback is on what you would pay beyond the other choice's {amount}.")
    return after_rebates(price, asked)


def _assumptions(steps: list[Step], factor: Factor | None) -> list[str]:
    found = [assumption for step in steps for assumption in step.item.assumptions]
    for step in steps:
        if isinstance(step.item, Panels) and is_priced(step.after):
            found.append(export_terms(step.after))
        if step.item.purchase and (other := step.item.purchase.other_saving):
            amount = wording.money(other, step.after.household.home.currency)
            found.append(f"The {step.item.label} also saves {amount} a year, as you said.")
    return list(dict.fromkeys([*found, factor.assumption] if factor else found))


def _outcomes(steps: list[Step]) -> list[ItemOutcome]:
    return [
        ItemOutcome(
            name=step.item.label,
            yearly_saving=step.saving,
            yearly_kwh_saved=round(kwh_saved(step.before, step.after), 1) + 0.0,
            price=step.price,
            payback_years=payback_years(step.price, step.saving),
        )
        for step in steps
    ]
