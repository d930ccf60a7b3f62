"""The lines of a bill, from quantities and prices."""

from dataclasses import dataclass
from typing import Literal

from homewatt.analysis.billing.metering import Metered
from homewatt.analysis.billing.timeline import Stretch
from homewatt.analysis.tariffs.model import Fixed, Priced, Rates

Kind = Literal["fixed", "energy", "rider", "demand", "export", "minimum", "tax", "true_up"]
NEGLIGIBLE_KWH = 1e-9
_HALF = 0.5000001  # halves go away from zero, even where binary makes 10.965 a hair less


@dataclass(slots=True)
class Line:
    """`amount` is `quantity` times `price`, rounded once; a credit's price is negative."""

    kind: Kind
    name: str
    quantity: float
    unit: str
    price: float
    amount: float


class Lines:
    """A bill being written. Each line is rounded once, to whole cents or the like."""

    __slots__ = ("_minor_units", "_sum", "lines")

    def __init__(self, minor_digits: int) -> None:
        self.lines: list[Line] = []
        self._minor_units: int = 10**minor_digits
        self._sum = 0

    def add(self, kind: Kind, name: str, quantity: float, unit: str, price: float) -> None:
        exact = quantity * price * self._minor_units
        units = int(exact + _HALF if exact > 0 else exact - _HALF)
        self._sum += units
        self.lines.append(Line(kind, name, quantity, unit, price, units / self._minor_units))

    def top_up(self, name: str, minimum: float) -> None:
        shortfall = int(minimum * self._minor_units + _HALF) - self._sum
        if shortfall > 0:
            self.add("minimum", name, 1, "bill", shortfall / self._minor_units)

    @property
    def total(self) -> float:
        return self._sum / self._minor_units


def allowance_scale(priced: Priced, stretch: Stretch) -> float:
    return stretch.days if priced.tiers_per == "day" else stretch.months


def itemise(
    lines: Lines,
    rates: Rates,
    stretch: Stretch,
    metered: Metered,
    billed_kwh: list[float],
    demand_shares: list[float],
) -> None:
    """Add all but the true-up. `billed_kwh` is by period, after any net metering."""
    for fixed in rates.fixed:
        lines.add("fixed", fixed.name, *_duration(fixed, stretch), fixed.amount)
    _energy(lines, rates, stretch, metered, billed_kwh)
    for charge, peak_kw, share in zip(rates.demand, metered.peak_kw, demand_shares, strict=True):
        if peak_kw and share:
            _tiered(lines, "demand", charge, peak_kw, "kW", scale=1, price_share=share)
    if rates.metering in ("net_billing", "buy_all_sell_all"):
        _export(lines, rates, metered)
    if rates.minimum:
        minimum = rates.minimum.amount * _duration(rates.minimum, stretch)[0]
        lines.top_up("Up to the minimum charge", minimum)
    if rates.taxes:
        energy = sum(line.amount for line in lines.lines if line.kind in ("energy", "rider"))
        bases = {"bill": lines.total, "energy": energy}
        for tax in rates.taxes:
            lines.add("tax", tax.name, max(bases[tax.of], 0), "subtotal", tax.percent / 100)


def _energy(
    lines: Lines, rates: Rates, stretch: Stretch, metered: Metered, billed_kwh: list[float]
) -> None:
    total_kwh = sum(billed_kwh)
    if metered.series_cost and (bought_kwh := sum(metered.bought_kwh)) > NEGLIGIBLE_KWH:
        price = sum(metered.series_cost) / bought_kwh
        lines.add("energy", "Energy at interval prices", bought_kwh, "kWh", price)
    if rates.metering == "net_metering":
        _series_credit(lines, metered)
    for period, kwh in zip(rates.energy, billed_kwh, strict=True):
        if kwh > NEGLIGIBLE_KWH and not (rates.series and period.price == 0):
            scale = allowance_scale(period, stretch)
            _tiered(lines, "energy", period, total_kwh, "kWh", scale, portion=kwh / total_kwh)
    if total_kwh > NEGLIGIBLE_KWH:
        for rider in rates.riders:
            _tiered(lines, "rider", rider, total_kwh, "kWh", allowance_scale(rider, stretch))


def _export(lines: Lines, rates: Rates, metered: Metered) -> None:
    if metered.series_credit:
        _series_credit(lines, metered)
        return
    by_price: dict[float, float] = {}
    for period, kwh in zip(rates.energy, metered.sold_kwh, strict=True):
        if kwh > NEGLIGIBLE_KWH:
            price = rates.export_price_of(period)
            by_price[price] = by_price.get(price, 0) + kwh
    name = "Export credit" if rates.metering == "net_billing" else "Solar credit"
    for price, kwh in by_price.items():
        lines.add("export", name, kwh, "kWh", 0 - price)


def _series_credit(lines: Lines, metered: Metered) -> None:
    if metered.series_credit and (sold_kwh := sum(metered.sold_kwh)) > NEGLIGIBLE_KWH:
        price = sum(metered.series_credit) / sold_kwh
        lines.add("export", "Export credit at interval prices", sold_kwh, "kWh", -price)


def _tiered(
    lines: Lines,
    kind: Kind,
    priced: Priced,
    total: float,
    unit: str,
    scale: float,
    portion: float = 1.0,
    price_share: float = 1.0,
) -> None:
    """Lines for a portion of the total, taken in proportion from each tier that it fills."""
    if priced.price is not None:
        lines.add(kind, priced.name, total * portion, unit, priced.price * price_share)
        return
    below = 0.0
    for number, tier in enumerate(priced.tiers, 1):
        reached = tier.up_to * scale if tier.up_to else total
        if last := reached > total - NEGLIGIBLE_KWH:
            reached = total
        name = f"{priced.name}, tier {number}"
        lines.add(kind, name, (reached - below) * portion, unit, tier.price * price_share)
        if last:
            return
        below = reached


def _duration(fixed: Fixed, stretch: Stretch) -> tuple[float, str]:
    if fixed.per == "day":
        return stretch.days, "day"
    return stretch.months / (12 if fixed.per == "year" else 1), fixed.per
