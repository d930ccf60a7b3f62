"""What each quarter hour cost, in amounts that add up to the bills."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Bill, Biller
from homewatt.analysis.billing.prices import IntervalPrices, interval_prices
from homewatt.analysis.end_uses.appliance_costs import RULE, SOLAR_RULE, price_of_use, used_kwh_of
from homewatt.analysis.readings.series import Floats, Series
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import ratio
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Invalid

_SPREAD = (
    "Fixed charges, and whatever else is settled by the bill, are spread evenly over its days."
)
_LEFT_OUT = "Fixed, minimum and demand charges belong to no hour, and are left out."


@dataclass(eq=False)
class Costs:
    account: Account
    notes: list[str]

    def priced(self, found: Study) -> Study:
        """Only the times that the tariff prices."""
        known = found.grid(self._series(np.isfinite(self._prices.average) * 1.0)).kwh > 0
        if not (known & found.load.measured).any():
            raise self.account.nothing_to_bill(found.period)
        self.notes += self.account.flows.notes
        self.notes += self.account.tariff.on(found.period.last).caveats
        if not (unpriced := found.load.measured & ~known).any():
            return found
        self.notes.append("Days that the tariff does not price are left out.")
        return found.only(~unpriced)

    def of(self, found: Study, whole_days: bool) -> Floats:
        """For exports, what they earned. Only `whole_days` of the home bear the fixed charges."""
        subject = found.subject
        if subject.flow == "solar" or (subject.less and subject.less.flow not in (None, "export")):
            raise Invalid(
                f"I can't put a price on {subject.noun} by itself. Ask what your solar saves you."
            )
        if subject.flow == "export":
            return found.grid(self._earned).kwh * found.chosen
        if subject.circuits or (subject.less and subject.less.circuits):
            return found.load.kwh * self.price_of_use(found)
        cost = found.grid(self._bought).kwh - found.grid(self._earned).kwh
        standing = found.grid(self._standing).kwh
        if abs(standing.sum()) > 0.02 * len(self._bills):
            self.notes.append(_SPREAD if whole_days else _LEFT_OUT)
        return (cost + standing * whole_days) * found.chosen

    def price_of_use(self, found: Study) -> Floats:
        """What an appliance pays for a kWh in each slot."""
        self.notes += [RULE, *([SOLAR_RULE] if self.account.flows.export_kwh.any() else [])]
        price = found.grid(self._price_hours)
        return np.nan_to_num(ratio(price.kwh, price.hours))

    def kwh_paid_for(self, found: Study) -> Floats:
        """What a cost is divided by to give a price: of the whole home, only what it bought."""
        if found.subject.flow not in ("consumption", "import"):
            return found.load.kwh
        return found.grid(self._series(self.account.flows.import_kwh)).kwh * found.chosen

    @cached_property
    def _biller(self) -> Biller:
        return self.account.biller()

    @cached_property
    def _bills(self) -> list[Bill]:
        return self._biller.bills()

    @cached_property
    def _prices(self) -> IntervalPrices:
        return interval_prices(self._biller)

    @cached_property
    def _bought(self) -> Series:
        return self._series(self.account.flows.import_kwh * np.nan_to_num(self._prices.average))

    @cached_property
    def _earned(self) -> Series:
        price = self._prices.average_export
        return self._series(self.account.flows.export_kwh * np.nan_to_num(price))

    @cached_property
    def _price_hours(self) -> Series:
        """Price times length, which the grid shares out as it does energy."""
        flows = self.account.flows
        metered_kwh = np.zeros(len(flows.start_s))
        if flows.solar_kwh is None and flows.export_kwh.any():
            circuits = self.account.readings.circuits.values()
            metered_kwh = sum(map(flows.on_intervals, circuits), metered_kwh)
        price = price_of_use(self._prices, flows, used_kwh_of(flows, metered_kwh))
        return self._series(price * (flows.end_s - flows.start_s) / 3600)

    @cached_property
    def _standing(self) -> Series:
        """What each bill comes to beyond its intervals' energy, shared evenly over its time."""
        flows = self.account.flows
        length_s, energy = flows.end_s - flows.start_s, self._bought.kwh - self._earned.kwh
        shared = np.zeros(len(length_s))
        for bill in self._bills:
            start_s, end_s = self.account.seconds(Period.of(bill))
            rows = slice(
                np.searchsorted(flows.end_s, start_s, "right"),
                np.searchsorted(flows.start_s, end_s),
            )
            held_s = np.minimum(flows.end_s[rows], end_s) - np.maximum(flows.start_s[rows], start_s)
            rest = bill.total - (energy[rows] * held_s / length_s[rows]).sum()
            shared[rows] += rest * held_s / held_s.sum()
        return replace(self._bought, kwh=shared)

    def _series(self, amounts: Floats) -> Series:
        return Series(self.account.flows.start_s, self.account.flows.end_s, amounts)
