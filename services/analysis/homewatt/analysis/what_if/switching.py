"""Changing to another tariff, as one item among others."""

import re
from collections.abc import Sequence

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.study.report import Report
from homewatt.analysis.tariffs.likely_prices import query_unlikely
from homewatt.analysis.tariffs.model import Fixed, Period, Rates
from homewatt.analysis.what_if.item import Item
from homewatt.shared.contracts.purchases import NewTariff
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

_KEPT_ON_A_FLAT_RATE = (
    "currency", "fixed", "metering", "export_price", "true_up_price", "true_up_month"
)  # fmt: skip
_MOST_NAMED = 6


class Switch(Item):
    label = "tariff"

    def __init__(self, rates: Rates, assumption: str, words: str = "") -> None:
        self.rates, self.assumptions = rates, [assumption]
        self.words = words or f"switching to “{rates.name}”"

    def apply(self, before: Scenario) -> Scenario:
        return before.at(self.rates)

    def subject(self, report: Report) -> str:
        for figure in re.findall(r"\d+(?:\.\d+)?", self.words):
            report.fact("in the tariff's terms", float(figure), source="as asked")
        return self.words

    def explain(self, report: Report, before: Scenario, after: Scenario) -> None:
        """The bills say it all."""


def with_export_price(rates: Rates, price: float, currency: str, confirmed: bool) -> Rates:
    if not confirmed:
        query_unlikely("An export price", price, currency)
    periods = tuple(period.model_copy(update={"export_price": None}) for period in rates.energy)
    terms = {"metering": "net_billing", "export_price": price, "energy": periods}
    return rates.model_copy(update=terms)


def names_its_prices(asked: NewTariff) -> bool:
    return not asked.name and any(
        price is not None for price in (asked.price, asked.fixed_per_month, asked.export_price)
    )


def own_terms(own: Rates, asked: NewTariff, currency: str) -> Switch:
    """The home's tariff, with the prices that were given in place of its own."""
    rates, parts = own, []
    if asked.price:
        if not asked.confirmed:
            query_unlikely("A price", asked.price, currency)
        kept = {name: getattr(own, name) for name in _KEPT_ON_A_FLAT_RATE}
        rates = Rates(name="Flat rate", energy=(Period(price=asked.price),), **kept)
        parts.append(f"a flat {wording.money(asked.price, currency, 3)} a kWh")
    if asked.fixed_per_month is not None:
        rates = rates.model_copy(update={"fixed": (Fixed(amount=asked.fixed_per_month),)})
        parts.append(f"a fixed {wording.money(asked.fixed_per_month, currency)} a month")
    if asked.export_price is not None:
        rates = with_export_price(rates, asked.export_price, currency, asked.confirmed)
        parts.append(f"{wording.money(asked.export_price, currency, 3)} a kWh for exports")
    assumption = "The tariff's other terms stay as they are."
    if asked.price:
        assumption = "The flat price is taken to include tax. Terms that you did not give stay."
    return Switch(rates, assumption, f"changing to {wording.listing(parts)}")


def rivals(lived: Scenario, asked: NewTariff, on_offer: Sequence[Rates]) -> list[Switch]:
    """Those on offer that have the words of `name`, and that these readings can be billed on."""
    fair = [r for r in on_offer if lived.is_timed or not (r.varies_by_hour or r.demand)]
    if not fair:
        raise Invalid(
            "I have no other tariff to try. Add your utility's plans or an offer to compare, or "
            "give a flat price for a kWh."
        )
    if not (named := [rates for rates in fair if _is_called(rates, asked.name or "")]):
        known = wording.listing([f"“{rates.name}”" for rates in fair[:_MOST_NAMED]], "or")
        raise Invalid(f"No tariff that I can compare is called “{asked.name}”. Choose {known}.")
    if asked.export_price is not None:
        terms = (asked.export_price, lived.household.home.currency, asked.confirmed)
        named = [with_export_price(rates, *terms) for rates in named]
    chosen = f"the cheapest of {len(named)} tariffs tried" if len(named) > 1 else "the one tried"
    return [Switch(r, f"“{r.name}” is {chosen}; check that it is open to you.") for r in named]


def _is_called(rates: Rates, name: str) -> bool:
    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    kinds = {
        "time of use": rates.varies_by_hour,
        "flat": not (rates.varies_by_hour or rates.demand),
    }
    return kinds.get(name, words(name) <= words(rates.name))
