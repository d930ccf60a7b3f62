"""One thing that is bought, changed or taken away. Several can be made, one on top of another."""

from abc import ABC, abstractmethod

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.report import Report
from homewatt.analysis.what_if.fuels import Burnt
from homewatt.analysis.what_if.outcome import effect_of, is_priced, kwh_saved, saving_of
from homewatt.shared.contracts.purchases import Purchase
from homewatt.shared.errors import Invalid


class Item(ABC):
    """`purchase` is None if there is nothing to buy; `fuel` is what is no longer burnt."""

    label: str
    purchase: Purchase | None = None
    fuel: Burnt | None = None
    assumptions: list[str]

    @abstractmethod
    def apply(self, before: Scenario) -> Scenario: ...

    @abstractmethod
    def subject(self, report: Report) -> str:
        """How a sentence opens, such as `adding 6 kW of solar panels`."""

    @abstractmethod
    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        """Say what lies behind its figure, where it is the only item."""

    def answer(self, report: Report, before: Scenario, after: Scenario) -> None:
        result = effect_of(report, before, after, self.other_saving)
        report.say(f"{self.subject(report)} {result}.")
        self.explain(report, before, after)

    def say_fuel(self, report: Report, before: Scenario, after: Scenario) -> None:
        """What is no longer burnt, and the price at which the choice turns."""
        if not (self.fuel and self.fuel.kwh):
            return
        report.say(f"You would no longer buy {self.fuel.said(report)}.")
        if is_priced(before) and (cost := -saving_of(before, after)) > 0:
            report.say(f"It is cheaper to run when {self.fuel.break_even(report, cost)}.")
        elif not is_priced(before) and (kwh := -kwh_saved(before, after)) > 0:
            level = report.price("break-even price of power", self.fuel.yearly_cost / kwh)
            report.say(f"It is cheaper to run if your electricity costs less than {level}.")

    @property
    def other_saving(self) -> float:
        """Money a year that is not on the electricity bill."""
        given = self.purchase.other_saving if self.purchase else None
        return (given or 0) + (self.fuel.yearly_cost if self.fuel else 0)


def rebate_on(price: float, purchase: Purchase) -> float:
    return price * (purchase.rebate_percent or 0) / 100 + (purchase.rebate or 0)


def after_rebates(price: float | None, purchase: Purchase) -> float | None:
    if price is None:
        return None
    if (rest := price - rebate_on(price, purchase)) < 0:
        raise Invalid("The rebate is more than the price. Check them both.")
    return max(rest - (purchase.avoided_price or 0), 0)


def spread(lived: Scenario, yearly_kwh: float, shape: Floats) -> Floats:
    """kWh in each measured slot, in proportion to `shape`, that scale to so much a year."""
    shape = shape if shape.any() else np.ones(len(shape))
    return shape * (yearly_kwh / lived.to_a_year / float(shape.sum()))
