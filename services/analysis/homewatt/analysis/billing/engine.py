"""Itemised bills. The rules are set out in docs/tariffs.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from homewatt.analysis.billing import net_metering
from homewatt.analysis.billing.charges import credit_range_kwh, itemise
from homewatt.analysis.billing.lines import NEGLIGIBLE_KWH, Line, Lines
from homewatt.analysis.billing.metering import Meter, Metered
from homewatt.analysis.billing.net_value import TrueUpYear
from homewatt.analysis.billing.price_runs import PriceRuns
from homewatt.analysis.billing.slots import Settled, slots_of, stretches_of, successor_periods
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.wall_clock import day_end_s, local_day, midnight_s
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import Cycle, cycles_between

_NEAR_MISS = 0.1  # of the kWh that earn a credit
SPREAD_EVENLY = (
    "The price changes within a reading, so each reading's kWh were spread evenly over its time. "
    "Finer readings would make the bill exact."
)
DEMAND_TOO_LOW = (
    "The readings are too coarse to show peak demand, so the demand charge is likely too low."
)
EXPORTS_UNPAID = (
    "Exported energy earns nothing on this tariff. If you are paid for it, add your kind of "
    "metering and your export price to the tariff."
)
_ESTIMATED = (
    "No price is published for {}; they were priced at the mean for that time of day in the "
    "nearest week."
)
SOLAR_UNKNOWN = (
    "This tariff buys all solar production, but the readings show only import and export, so "
    "only those were priced. Import the solar readings too."
)
CONTROLLED_UNKNOWN = (
    "The tariff has a price for a controlled load, but the readings do not show one apart, so "
    "every kWh is at the ordinary prices. Import a meter file that has its register."
)
CONTROLLED_UNPRICED = (
    "The readings have a controlled load, and the tariff has no price for it, so it is billed at "
    "the ordinary prices. Add its price to the tariff."
)


@dataclass(slots=True)
class Bill:
    """`first` to `last` are the days billed: the cycle, less days outside the data or tariff."""

    cycle: Cycle
    first: date
    last: date
    total: float
    lines: list[Line]
    import_kwh: float
    export_kwh: float
    banked_kwh: float
    coverage: float  # the share of the whole cycle that has readings, 0 to 1
    estimated_kwh: float  # bought at prices that are not published
    notes: list[str]  # for showing, use `notes_of`
    year: TrueUpYear | None = None  # net metering in money: as this bill leaves it, before true-up
    trues_up: bool = False

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def banked_value(self) -> float:
        """Money carried into the next cycle."""
        return self.year.credit if self.year and not self.trues_up else 0.0

    @property
    def partial(self) -> bool:
        return self.coverage < 1

    @property
    def is_nearly_whole(self) -> bool:
        """Fit to set beside other bills: a few missing hours do not spoil a month."""
        return self.coverage > 0.98


class Biller:
    """A tariff on the intervals of some flows. Build it once to bill many changes to them.

    `cycles`, which must follow on from each other, replaces those of the billing day. With
    `repeats`, the days stand for any year: net-metering credit left at their end is carried into
    their start, so that the cost does not depend on the month in which the readings stop.
    """

    def __init__(
        self,
        tariff: Tariff,
        flows: Flows,
        zone: ZoneInfo,
        billing_day: int = 1,
        currency: str = "USD",
        cycles: list[Cycle] | None = None,
        *,
        repeats: bool = False,
    ) -> None:
        self.flows, self.zone, self.repeats = flows, zone, repeats
        self._minor_digits = wording.minor_digits(currency)
        self.meters: list[Meter] = []
        if len(flows.start_s):
            first = local_day(int(flows.start_s[0]), zone)
            last = local_day(int(flows.end_s[-1]) - 1, zone)
            cycles = cycles or cycles_between(first, last, billing_day)
            self.meters = [
                Meter(PriceRuns(rates, stretches, zone), flows.start_s, flows.end_s)
                for rates, stretches in stretches_of(tariff, cycles, first, last)
            ]
        self._slots = list(slots_of(self.meters))
        if repeats and self._slots:
            self._slots[0].inherits = successor_periods(self._slots[-1], self._slots[0])
        cycles_billed = dict.fromkeys(slot.stretch.cycle for slot in self._slots)
        self._cycle_s = {
            c: day_end_s(c.last, zone) - midnight_s(c.first, zone) for c in cycles_billed
        }

    def bills(self, flows: Flows | None = None) -> list[Bill]:
        """Oldest first, for each cycle that has readings. Other `flows` keep the intervals."""
        flows = flows or self.flows
        bills: list[Bill] = []
        for bill in self.part_bills(self.settle(flows), flows):
            continues = bills and bills[-1].cycle == bill.cycle
            bills.append(self._joined(bills.pop(), bill) if continues else bill)
        return bills

    def part_bills(self, settled: list[Settled], flows: Flows) -> Iterator[Bill]:
        """One for each slot, so two for a cycle in which the tariff changes."""
        year: TrueUpYear | None = None
        for part in settled:
            if part.slot.rates.metering == "net_value":
                year = replace(year) if year else TrueUpYear()
            yield self._bill(part, flows, year)
            if part.pays_out:
                year = None

    def total(self, flows: Flows | None = None) -> float:
        return round(sum(bill.total for bill in self.bills(flows)), self._minor_digits)

    def settle(self, flows: Flows) -> list[Settled]:
        """The kWh to pay for in each slot and period, once net metering has been applied."""
        readings = {meter: meter.read(flows) for meter in self.meters}
        once = self._netted(readings, [])
        if not (once and once[0].slot.inherits and any(left_kwh := once[-1].banked_kwh)):
            return once
        again = self._netted(readings, left_kwh)
        if again[-1].slot.rates.true_up_month and not any(part.pays_out for part in again):
            # These days miss the true-up, which would pay for what each repeat adds to the bank.
            grown = zip(again[-1].banked_kwh, left_kwh, strict=True)
            again[-1].banked_kwh = [max(now - then, 0) for now, then in grown]
            again[-1].pays_out = True
        return again

    def _netted(
        self, readings: dict[Meter, list[Metered]], opening_kwh: list[float]
    ) -> list[Settled]:
        settled: list[Settled] = []
        for slot, following in zip(self._slots, [*self._slots[1:], None], strict=False):
            metered = readings[slot.meter][slot.index]
            billed, banked, pays_out = metered.bought_kwh, [0.0] * len(slot.rates.energy), False
            if (metering := slot.rates.metering) == "net_metering":
                carried_kwh = settled[-1].banked_kwh if settled else opening_kwh
                if slot.inherits and carried_kwh:
                    for old, new in enumerate(slot.inherits):
                        banked[new] += carried_kwh[old]
                billed, banked = net_metering.net(metered, banked)
                pays_out = slot.trues_up or (following is not None and not following.inherits)
            elif metering == "net_value":
                billed = [b - s for b, s in zip(billed, metered.sold_kwh, strict=True)]
                pays_out = slot.trues_up or (following is not None and not following.inherits)
                if self.repeats:  # any twelve months come to the same as a true-up year
                    pays_out = following is None
            settled.append(Settled(slot, metered, billed, banked, pays_out))
        return settled

    def _bill(self, part: Settled, flows: Flows, year: TrueUpYear | None) -> Bill:
        slot, metered, stretch = part.slot, part.metered, part.slot.stretch
        lines = Lines(self._minor_digits)
        itemise(lines, part, year)
        banked_kwh = sum(part.banked_kwh)
        if part.pays_out and banked_kwh > NEGLIGIBLE_KWH:
            price = 0 - slot.rates.true_up_price
            lines.add("true_up", "Surplus at true-up", banked_kwh, "kWh", price)
        elif year and part.pays_out:
            year.true_up(lines, slot.rates)
        return Bill(
            stretch.cycle,
            stretch.first,
            stretch.last,
            lines.total,
            lines.lines,
            sum(metered.bought_kwh) + sum(metered.controlled_kwh or ()),
            sum(metered.sold_kwh),
            0.0 if part.pays_out else banked_kwh,
            slot.meter.covered_s[slot.index] / self._cycle_s[stretch.cycle],
            metered.estimated_kwh,
            list(_notes(part, flows)),
            year,
            part.pays_out,
        )

    def _joined(self, earlier: Bill, later: Bill) -> Bill:
        """One cycle's bill, from its parts before and after a change of tariff."""
        for line in later.lines:
            line.name += f" (from {wording.day(later.first)})"
        return replace(
            later,
            first=earlier.first,
            total=round(earlier.total + later.total, self._minor_digits),
            lines=earlier.lines + later.lines,
            import_kwh=earlier.import_kwh + later.import_kwh,
            export_kwh=earlier.export_kwh + later.export_kwh,
            coverage=round(earlier.coverage + later.coverage, 9),
            estimated_kwh=earlier.estimated_kwh + later.estimated_kwh,
            notes=list(dict.fromkeys(earlier.notes + later.notes)),
        )


def notes_of(bills: list[Bill]) -> list[str]:
    """Each note once, with the kWh at estimated prices summed over the bills."""
    notes = list(dict.fromkeys(note for bill in bills for note in bill.notes))
    estimated_kwh = sum(bill.estimated_kwh for bill in bills)
    if estimated_kwh > NEGLIGIBLE_KWH:
        notes.append(_ESTIMATED.format(wording.kwh(estimated_kwh)))
    return notes


def _notes(part: Settled, flows: Flows) -> Iterator[str]:
    slot, metered, rates = part.slot, part.metered, part.slot.rates
    if slot.meter.hides_price_changes[slot.index]:
        yield SPREAD_EVENLY
    if slot.meter.hides_demand[slot.index]:
        yield DEMAND_TOO_LOW
    if bool(rates.controlled_load) == (flows.controlled_kwh is None):
        yield CONTROLLED_UNKNOWN if rates.controlled_load else CONTROLLED_UNPRICED
    for credit in rates.credits:
        stretch, least_kwh = slot.stretch, credit_range_kwh(credit, slot.stretch)[0]
        short_kwh = round(least_kwh - sum(part.billed_kwh), 6)
        if 0 < short_kwh < _NEAR_MISS * least_kwh and stretch.bills_in(credit.months):
            yield (
                f"The bill ending {wording.day(stretch.last)} falls {wording.kwh(short_kwh)} short "
                f"of earning “{credit.name}”."
            )
    if not rates.is_netted and sum(metered.sold_kwh) > NEGLIGIBLE_KWH:
        priced = metered.series_credit or any(map(rates.export_price_of, rates.energy))
        if rates.metering == "none" or not priced:
            yield EXPORTS_UNPAID
        elif rates.metering == "buy_all_sell_all" and flows.solar_kwh is None:
            yield SOLAR_UNKNOWN
