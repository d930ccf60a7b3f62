"""Itemised bills. The rules are set out in docs/tariffs.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from homewatt.analysis.billing import net_metering
from homewatt.analysis.billing.charges import NEGLIGIBLE_KWH, Line, Lines, itemise
from homewatt.analysis.billing.flows import Flows, flows_of
from homewatt.analysis.billing.metering import Meter, Metered
from homewatt.analysis.billing.timeline import Stretch, Timeline
from homewatt.analysis.billing.wall_clock import day_end_s, local_day, midnight_s
from homewatt.analysis.series import Readings
from homewatt.analysis.tariffs.model import Rates, Tariff
from homewatt.shared import wording
from homewatt.shared.billing_cycles import Cycle, cycles_between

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

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def partial(self) -> bool:
        return self.coverage < 1

    @property
    def is_nearly_whole(self) -> bool:
        """Fit to set beside other bills: a few missing hours do not spoil a month."""
        return self.coverage > 0.98


@dataclass(slots=True)
class Slot:
    """A stretch that has readings, with all about it that the kWh cannot change."""

    meter: Meter
    index: int
    stretch: Stretch
    rates: Rates
    demand_shares: list[float]
    inherits: tuple[int, ...] | None  # the period that takes each of the last slot's surpluses
    trues_up: bool


@dataclass(slots=True)
class Settled:
    slot: Slot
    metered: Metered
    billed_kwh: list[float]
    banked_kwh: list[float]
    pays_out: bool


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
        self.flows, self.zone = flows, zone
        self._minor_digits = wording.minor_digits(currency)
        self.meters: list[Meter] = []
        if len(flows.start_s):
            first = local_day(int(flows.start_s[0]), zone)
            last = local_day(int(flows.end_s[-1]) - 1, zone)
            cycles = cycles or cycles_between(first, last, billing_day)
            self.meters = [
                Meter(Timeline(rates, stretches, zone), flows.start_s, flows.end_s)
                for rates, stretches in _stretches(tariff, cycles, first, last)
            ]
        self._slots = list(_slots(self.meters))
        if repeats and self._slots:
            self._slots[0].inherits = _heirs(self._slots[-1], self._slots[0])
        cycles_billed = dict.fromkeys(slot.stretch.cycle for slot in self._slots)
        self._cycle_s = {
            c: day_end_s(c.last, zone) - midnight_s(c.first, zone) for c in cycles_billed
        }

    def bills(self, flows: Flows | None = None) -> list[Bill]:
        """Oldest first, for each cycle that has readings. Other `flows` keep the intervals."""
        flows = flows or self.flows
        bills: list[Bill] = []
        for part in self.settle(flows):
            bill = self._bill(part, flows)
            continues = bills and bills[-1].cycle == bill.cycle
            bills.append(self._joined(bills.pop(), bill) if continues else bill)
        return bills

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
            if slot.rates.metering == "net_metering":
                carried_kwh = settled[-1].banked_kwh if settled else opening_kwh
                if slot.inherits and carried_kwh:
                    for period, kwh in zip(slot.inherits, carried_kwh, strict=True):
                        banked[period] += kwh
                billed, banked = net_metering.net(metered, banked)
                pays_out = slot.trues_up or (following is not None and not following.inherits)
            settled.append(Settled(slot, metered, billed, banked, pays_out))
        return settled

    def _bill(self, part: Settled, flows: Flows) -> Bill:
        slot, metered, stretch = part.slot, part.metered, part.slot.stretch
        lines = Lines(self._minor_digits)
        itemise(lines, slot.rates, stretch, metered, part.billed_kwh, slot.demand_shares)
        banked_kwh = sum(part.banked_kwh)
        if part.pays_out and banked_kwh > NEGLIGIBLE_KWH:
            price = 0 - slot.rates.true_up_price
            lines.add("true_up", "Surplus at true-up", banked_kwh, "kWh", price)
        return Bill(
            stretch.cycle,
            stretch.first,
            stretch.last,
            lines.total,
            lines.lines,
            sum(metered.bought_kwh),
            sum(metered.sold_kwh),
            0.0 if part.pays_out else banked_kwh,
            slot.meter.covered_s[slot.index] / self._cycle_s[stretch.cycle],
            metered.estimated_kwh,
            list(_notes(part, flows)),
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


def bill_readings(
    readings: Readings, tariff: Tariff, zone: ZoneInfo, billing_day: int = 1, currency: str = "USD"
) -> list[Bill]:
    return Biller(tariff, flows_of(readings), zone, billing_day, currency).bills()


def notes_of(bills: list[Bill]) -> list[str]:
    """Each note once, with the kWh at estimated prices summed over the bills."""
    notes = list(dict.fromkeys(note for bill in bills for note in bill.notes))
    estimated_kwh = sum(bill.estimated_kwh for bill in bills)
    if estimated_kwh > NEGLIGIBLE_KWH:
        notes.append(_ESTIMATED.format(wording.kwh(estimated_kwh)))
    return notes


def _stretches(
    tariff: Tariff, cycles: list[Cycle], first: date, last: date
) -> Iterator[tuple[Rates, list[Stretch]]]:
    starts = [rates.effective_from or first for rates in tariff.versions]
    ends = [*(start - timedelta(1) for start in starts[1:]), last]
    for rates, start, end in zip(tariff.versions, starts, ends, strict=True):
        start, end = max(start, first), min(end, last)
        stretches = [Stretch(c, max(c.first, start), min(c.last, end)) for c in cycles]
        if stretches := [stretch for stretch in stretches if stretch.first <= stretch.last]:
            yield rates, stretches


def _slots(meters: list[Meter]) -> Iterator[Slot]:
    with_readings = {
        stretch.cycle
        for meter in meters
        for stretch, covered_s in zip(meter.timeline.stretches, meter.covered_s, strict=True)
        if covered_s
    }
    banking: net_metering.Pattern | None = None
    for meter in meters:
        timeline, rates = meter.timeline, meter.timeline.rates
        in_season = timeline.schedule.demand_in_season
        for index, stretch in enumerate(timeline.stretches):
            trues_up, pattern = net_metering.is_true_up(rates, stretch), None
            if rates.metering == "net_metering":
                pattern = net_metering.pattern_of(timeline, stretch)
            if stretch.cycle in with_readings:
                seasons = timeline.seasons(stretch)
                days = [sum(map(charged.__getitem__, seasons)) for charged in in_season]
                inherits = (
                    net_metering.successors(banking, pattern) if banking and pattern else None
                )
                shares = [stretch.months * count / stretch.days for count in days]
                yield Slot(meter, index, stretch, rates, shares, inherits, trues_up)
                banking = pattern
            if trues_up:
                banking = None


def _heirs(last: Slot, first: Slot) -> tuple[int, ...] | None:
    """The first slot's periods that take the last one's surpluses, when the days repeat."""
    if last.trues_up or {last.rates.metering, first.rates.metering} != {"net_metering"}:
        return None
    return net_metering.successors(
        *(net_metering.pattern_of(slot.meter.timeline, slot.stretch) for slot in (last, first))
    )


def _notes(part: Settled, flows: Flows) -> Iterator[str]:
    slot, metered, rates = part.slot, part.metered, part.slot.rates
    if slot.meter.hides_price_changes[slot.index]:
        yield SPREAD_EVENLY
    if slot.meter.hides_demand[slot.index]:
        yield DEMAND_TOO_LOW
    if rates.metering != "net_metering" and sum(metered.sold_kwh) > NEGLIGIBLE_KWH:
        priced = metered.series_credit or any(map(rates.export_price_of, rates.energy))
        if rates.metering == "none" or not priced:
            yield EXPORTS_UNPAID
        elif rates.metering == "buy_all_sell_all" and flows.solar_kwh is None:
            yield SOLAR_UNKNOWN
