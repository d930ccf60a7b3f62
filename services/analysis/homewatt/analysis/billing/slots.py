"""The parts of cycles that have readings and one version of the tariff: what is billed at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from homewatt.analysis.billing import net_metering
from homewatt.analysis.billing.metering import Meter, Metered
from homewatt.analysis.billing.price_runs import Stretch
from homewatt.analysis.tariffs.model import Rates, Tariff
from homewatt.shared.domain.billing_cycles import Cycle


@dataclass(slots=True)
class Slot:
    """A stretch that has readings, with all about it that the kWh cannot change."""

    meter: Meter
    index: int
    stretch: Stretch
    rates: Rates
    demand_shares: list[float]  # how many times each demand charge is due: in months, or days
    rider_days: list[int]
    inherits: tuple[int, ...] | None  # the period that takes each of the last slot's surpluses
    trues_up: bool


@dataclass(slots=True)
class Settled:
    slot: Slot
    metered: Metered
    billed_kwh: list[float]  # under net metering in money, negative for a net export
    banked_kwh: list[float]
    pays_out: bool


def stretches_of(
    tariff: Tariff, cycles: list[Cycle], first: date, last: date
) -> Iterator[tuple[Rates, list[Stretch]]]:
    starts = [rates.effective_from or first for rates in tariff.versions]
    ends = [*(start - timedelta(1) for start in starts[1:]), last]
    for rates, start, end in zip(tariff.versions, starts, ends, strict=True):
        start, end = max(start, first), min(end, last)
        stretches = [Stretch(c, max(c.first, start), min(c.last, end)) for c in cycles]
        if stretches := [stretch for stretch in stretches if stretch.first <= stretch.last]:
            yield rates, stretches


def slots_of(meters: list[Meter]) -> Iterator[Slot]:
    with_readings = {
        stretch.cycle
        for meter in meters
        for stretch, covered_s in zip(meter.timeline.stretches, meter.covered_s, strict=True)
        if covered_s
    }
    banking: net_metering.Pattern | None = None
    metering = None
    for meter in meters:
        timeline, rates = meter.timeline, meter.timeline.rates
        if rates.metering != metering:
            banking, metering = None, rates.metering
        is_netted, has_riders = rates.is_netted, bool(rates.riders)
        daily = [charge.per == "day" for charge in rates.demand]
        demand = list(zip(daily, timeline.schedule.demand_in_season, strict=True))
        for index, stretch in enumerate(timeline.stretches):
            trues_up = net_metering.is_true_up(rates, stretch)
            if stretch.cycle in with_readings:
                pattern = net_metering.pattern_of(timeline, stretch) if is_netted else None
                inherits: tuple[int, ...] | None = (
                    net_metering.successors(banking, pattern) if banking and pattern else None
                )
                shares: list[float] = []
                seasons = timeline.seasons(stretch)
                for by_day, in_season in demand:
                    days = sum(map(in_season.__getitem__, seasons))
                    shares.append(days if by_day else stretch.months * days / stretch.days)
                rider_days = timeline.days_of_riders(stretch) if has_riders else []
                yield Slot(meter, index, stretch, rates, shares, rider_days, inherits, trues_up)
                banking = pattern
            if trues_up:
                banking = None


def successor_periods(last: Slot, first: Slot) -> tuple[int, ...] | None:
    """The first slot's periods that take the last one's surpluses, when the days repeat."""
    if last.trues_up or {last.rates.metering, first.rates.metering} != {"net_metering"}:
        return None
    return net_metering.successors(
        *(net_metering.pattern_of(slot.meter.timeline, slot.stretch) for slot in (last, first))
    )
