"""What burnt fuels hold, emit and cost.

Heat contents (gross) and carbon dioxide are the US Energy Information Administration's. The prices
are round figures, used only until a household gives its own.
"""

from dataclasses import dataclass
from typing import Literal

from homewatt.analysis.study.report import Report
from homewatt.shared.contracts.purchases import FuelUnit
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

Burnable = Literal["gas", "oil", "propane", "petrol"]
LITRES_A_GALLON, LITRES_AN_IMPERIAL_GALLON = 3.785412, 4.54609
_BTU_A_KWH = 3412.14
_BTU_A_GALLON = {"oil": 138_500, "propane": 91_333, "petrol": 120_333}
_BTU_OF_GAS = {"therm": 100_000, "ccf": 103_000, "m3": 36_374}
_KG_A_MILLION_BTU = {"gas": 53.07, "oil": 73.16, "propane": 63.07, "petrol": 71.30}
_USUAL_PRICES: dict[tuple[str, Burnable], float] = {  # for the usual unit
    ("USD", "gas"): 1.50, ("USD", "oil"): 3.70, ("USD", "propane"): 2.70, ("USD", "petrol"): 3.20,
    ("GBP", "gas"): 0.06, ("GBP", "oil"): 0.65, ("GBP", "propane"): 0.65, ("GBP", "petrol"): 1.40,
}  # fmt: skip
_UNIT_NAMES = {"kwh": ("kWh", "kWh"), "m3": ("m³", "m³"), "ccf": ("ccf", "ccf")}
_LIKELY_A_KWH = (0.005, 0.8)
_DOLLAR_SIZED = ("USD", "CAD", "AUD", "NZD", "EUR", "GBP", "CHF")


@dataclass(frozen=True)
class FuelPrice:
    fuel: Burnable
    currency: str
    amount: float
    unit: FuelUnit
    is_given: bool

    @property
    def name(self) -> str:
        return "gasoline" if (self.fuel, self.currency) == ("petrol", "USD") else self.fuel

    @property
    def a_kwh(self) -> float:
        return self.amount / kwh_in(self.fuel, self.unit, self.currency)

    @property
    def assumption(self) -> str:
        whose = "as you said" if self.is_given else "a round figure: give yours, as it matters most"
        return f"{self.name.capitalize()} costs {self.worded(self.amount)}, {whose}."

    @property
    def per(self) -> str:
        return f"{self.currency}/{unit_name(self.unit)}"

    def worded(self, amount: float) -> str:
        money = wording.money(round(amount, 4), self.currency, 2 if amount >= 0.2 else 3)
        return f"{money} a {unit_name(self.unit)}"


@dataclass(frozen=True)
class Burnt:
    """A year's fuel."""

    kwh: float
    price: FuelPrice

    @property
    def yearly_cost(self) -> float:
        return self.kwh * self.price.a_kwh

    @property
    def carbon_kg(self) -> float:
        return self.kwh * _BTU_A_KWH / 1e6 * _KG_A_MILLION_BTU[self.price.fuel]

    def said(self, report: Report) -> str:
        """Such as `$900.00 of gas (600.0 therms)`."""
        price = self.price
        cost = report.money(f"{price.name} a year", self.yearly_cost)
        units = unit_name(price.unit, plural=True)
        used = report.amount(f"{price.name} used a year", self.yearly_cost / price.amount, units)
        if not price.is_given:
            report.fact(f"price of {price.name}", price.amount, price.per, "assumed")
            used += f", at an assumed {price.worded(price.amount)}"
        return f"{cost} of {price.name} ({used})"

    def break_even(self, report: Report, electricity_cost: float) -> str:
        """Such as `gas costs more than $1.20 a therm`."""
        price = self.price
        level = price.amount * electricity_cost / self.yearly_cost
        report.fact(f"break-even price of {price.name}", level, price.per)
        return f"{price.name} costs more than {price.worded(level)}"


def unit_name(unit: FuelUnit, *, plural: bool = False) -> str:
    return _UNIT_NAMES.get(unit, (unit, f"{unit}s"))[plural]


def usual_unit(fuel: Burnable, currency: str) -> FuelUnit:
    if fuel == "gas":
        return "therm" if currency == "USD" else "m3" if currency == "CAD" else "kwh"
    return "gallon" if currency == "USD" else "litre"


def litres_a_gallon(currency: str) -> float:
    return LITRES_AN_IMPERIAL_GALLON if currency == "GBP" else LITRES_A_GALLON


def kwh_in(fuel: Burnable, unit: FuelUnit, currency: str) -> float:
    if unit == "kwh":
        return 1
    if fuel == "gas" and unit in _BTU_OF_GAS:
        return _BTU_OF_GAS[unit] / _BTU_A_KWH
    if fuel != "gas" and unit in ("gallon", "litre"):
        litres = litres_a_gallon(currency) if unit == "gallon" else 1
        return _BTU_A_GALLON[fuel] / _BTU_A_KWH * litres / LITRES_A_GALLON
    usual = unit_name(usual_unit(fuel, currency), plural=True)
    raise Invalid(f"{fuel.capitalize()} is not sold by the {unit_name(unit)}. Give it in {usual}.")


def find_price(
    fuel: Burnable, currency: str, given: float | None, unit: FuelUnit | None
) -> FuelPrice | None:
    """None if it is not given, and there is no usual one in this currency."""
    usual = usual_unit(fuel, currency)
    if given is None:
        amount = _USUAL_PRICES.get((currency, fuel))
        return FuelPrice(fuel, currency, amount, usual, is_given=False) if amount else None
    price = FuelPrice(fuel, currency, given, unit or usual, is_given=True)
    if currency in _DOLLAR_SIZED and not _LIKELY_A_KWH[0] <= price.a_kwh <= _LIKELY_A_KWH[1]:
        raise Invalid(
            f"{wording.money(given, currency)} a {unit_name(price.unit)} is unlikely for "
            f"{price.name}. Check the price and its unit."
        )
    return price


def price_of(
    fuel: Burnable, currency: str, given: float | None, unit: FuelUnit | None
) -> FuelPrice:
    if price := find_price(fuel, currency, given, unit):
        return price
    each = unit_name(usual_unit(fuel, currency))
    raise Invalid(f"What do you pay for a {each} of {fuel}?", needs=["fuel_price"])
