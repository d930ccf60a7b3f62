"""The lines of a bill, from quantities and prices."""

from homewatt.analysis.billing.lines import ENERGY_KINDS, NEGLIGIBLE_KWH, Kind, Lines
from homewatt.analysis.billing.metering import Metered
from homewatt.analysis.billing.net_value import TrueUpYear
from homewatt.analysis.billing.price_runs import Stretch
from homewatt.analysis.billing.slots import Settled
from homewatt.analysis.tariffs.model import Credit, Fixed, Priced, Rates


def itemise(lines: Lines, part: Settled, year: TrueUpYear | None) -> None:
    """Add all but the true-up. `year` is the running account of net metering in money."""
    slot, metered = part.slot, part.metered
    rates, stretch = slot.rates, slot.stretch
    for fixed in rates.fixed:
        quantity, unit = _duration(fixed, stretch)
        if quantity:
            lines.add("fixed", fixed.name, quantity, unit, fixed.amount)
    _energy(lines, rates, stretch, metered, part.billed_kwh)
    if rates.riders:
        _riders(lines, part, "billed")
    if year:
        year.bank(lines, sum(part.billed_kwh))
    if rates.riders:
        _riders(lines, part, "imports")
    if metered.controlled_kwh:
        _by_period(lines, rates.controlled_load, metered.controlled_kwh, stretch)
    for index, share in enumerate(slot.demand_shares):
        if share and (kw := metered.peak_kw[index]):
            charge = rates.demand[index]
            days, unit = (share, "kW-day") if charge.per == "day" else (1, "kW")
            _tiered(lines, "demand", charge, kw * days, unit, kw, 1, share / days)
    if rates.discounts:
        bases = {"energy": lines.sum_of(*ENERGY_KINDS), "charges": lines.total, "bill": lines.total}
        for off in rates.discounts:
            lines.add("discount", off.name, max(bases[off.of], 0), "subtotal", -off.percent / 100)
    if rates.metering in ("net_billing", "buy_all_sell_all"):
        _export(lines, rates, metered)
    minimum = rates.minimum.amount * _duration(rates.minimum, stretch)[0] if rates.minimum else None
    if year:
        year.count_towards_minimum(lines.total, minimum)
    if minimum is not None:
        lines.top_up("Up to the minimum charge", minimum)
    for credit in rates.credits:
        low, high = credit_range_kwh(credit, stretch)
        months = stretch.bills_in(credit.months)
        if months and low <= round(max(sum(part.billed_kwh), 0), 6) <= high:
            lines.add("credit", credit.name, months, "month", -credit.amount)
    if rates.taxes:
        _taxes(lines, rates)


def credit_range_kwh(credit: Credit, stretch: Stretch) -> tuple[float, float]:
    """The kWh for which these days earn it."""
    up_to_kwh = credit.up_to_kwh or float("inf")
    return round(credit.from_kwh * stretch.months, 6), round(up_to_kwh * stretch.months, 6)


def rider_kwh(part: Settled, index: int) -> float:
    """The kWh that a rider is charged on. Under net metering in money they may be negative."""
    metered, rates = part.metered, part.slot.rates
    is_gross = rates.riders[index].of == "imports" or not rates.is_netted
    if not metered.in_windows or index not in metered.in_windows:
        return sum(metered.bought_kwh if is_gross else part.billed_kwh)
    bought, sold = metered.in_windows[index]
    if is_gross:
        return sum(bought)
    if rates.metering == "net_value":
        return sum(bought) - sum(sold)
    # What netting leaves of a period is taken evenly from all of its imports.
    periods = zip(part.billed_kwh, bought, metered.bought_kwh, strict=True)
    return sum(billed * inside / whole for billed, inside, whole in periods if billed)


def _energy(
    lines: Lines, rates: Rates, stretch: Stretch, metered: Metered, billed_kwh: list[float]
) -> None:
    if metered.series_cost and (bought_kwh := sum(metered.bought_kwh)) > NEGLIGIBLE_KWH:
        price = sum(metered.series_cost) / bought_kwh
        lines.add("energy", "Energy at interval prices", bought_kwh, "kWh", price)
    if metered.series_credit and rates.is_netted:
        _series_credit(lines, metered, "energy" if rates.metering == "net_value" else "export")
    _by_period(lines, rates.energy, billed_kwh, stretch, skip_free=bool(rates.series))


def _by_period(
    lines: Lines,
    periods: tuple[Priced, ...],
    period_kwh: list[float],
    stretch: Stretch,
    skip_free: bool = False,
) -> None:
    total_kwh = abs(sum(period_kwh))
    for index, kwh in enumerate(period_kwh):
        if -NEGLIGIBLE_KWH <= kwh <= NEGLIGIBLE_KWH:
            continue
        period = periods[index]
        if (price := period.price) is None:
            _tiered(lines, "energy", period, kwh, "kWh", total_kwh, stretch.allowances(period))
        elif price or not skip_free:
            lines.add("energy", period.name, kwh, "kWh", price)


def _riders(lines: Lines, part: Settled, of: str) -> None:
    slot = part.slot
    for index, rider in enumerate(slot.rates.riders):
        if rider.of == of and abs(kwh := rider_kwh(part, index)) > NEGLIGIBLE_KWH:
            allowances = slot.stretch.allowances(rider, slot.rider_days[index])
            _tiered(lines, "rider", rider, kwh, "kWh", abs(kwh), allowances)


def _export(lines: Lines, rates: Rates, metered: Metered) -> None:
    if metered.series_credit:
        _series_credit(lines, metered, "export")
        return
    by_price: dict[float, float] = {}
    for index, kwh in enumerate(metered.sold_kwh):
        if kwh > NEGLIGIBLE_KWH:
            price = rates.export_price_of(rates.energy[index])
            by_price[price] = by_price.get(price, 0) + kwh
    name = "Export credit" if rates.metering == "net_billing" else "Solar credit"
    for price, kwh in by_price.items():
        lines.add("export", name, kwh, "kWh", 0 - price)


def _series_credit(lines: Lines, metered: Metered, kind: Kind) -> None:
    if metered.series_credit and (sold_kwh := sum(metered.sold_kwh)) > NEGLIGIBLE_KWH:
        price = sum(metered.series_credit) / sold_kwh
        lines.add(kind, "Export credit at interval prices", sold_kwh, "kWh", -price)


def _taxes(lines: Lines, rates: Rates) -> None:
    undiscounted = 1 - sum(discount.percent for discount in rates.discounts) / 100
    bases = {
        "bill": lines.total,
        "charges": lines.total - lines.sum_of("export"),
        "energy": lines.sum_of(*ENERGY_KINDS) * undiscounted,
    }
    for tax in rates.taxes:
        lines.add("tax", tax.name, max(bases[tax.of], 0), "subtotal", tax.percent / 100)


def _tiered(
    lines: Lines,
    kind: Kind,
    priced: Priced,
    quantity: float,
    unit: str,
    total: float,
    allowances: float,
    price_share: float = 1.0,
) -> None:
    """Lines for a quantity, taken in proportion from each tier that the total fills."""
    if priced.price is not None:
        lines.add(kind, priced.name, quantity, unit, priced.price * price_share)
        return
    total = total or NEGLIGIBLE_KWH
    below, portion = 0.0, quantity / total
    for number, tier in enumerate(priced.tiers, 1):
        reached = tier.up_to * allowances if tier.up_to else total
        if last := reached > total - NEGLIGIBLE_KWH:
            reached = total
        name = f"{priced.name}, tier {number}"
        lines.add(kind, name, (reached - below) * portion, unit, tier.price * price_share)
        if last:
            return
        below = reached


def _duration(fixed: Fixed, stretch: Stretch) -> tuple[float, str]:
    per, months = fixed.per, fixed.months
    if per == "day":
        return stretch.days_in(months) if months else stretch.days, per
    if per == "year":
        return stretch.months / 12, per
    return stretch.bills_in(months) if months else stretch.months, per
