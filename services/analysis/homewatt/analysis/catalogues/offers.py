"""The tariffs that a home's own is compared with, each on the home's own terms."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.ranking import LeftOut, Offer, are_of_an_age, latest_year
from homewatt.analysis.billing.rebilling import yearly_biller
from homewatt.analysis.catalogues.market import load_market, load_plans, sort_out
from homewatt.analysis.catalogues.port import Plan, part_of_a_bill
from homewatt.analysis.tariffs import catalogue, store
from homewatt.analysis.tariffs.drafts import EXPORT_TERMS, TERMS_ASSUMED, has_estimated_prices
from homewatt.analysis.tariffs.model import Rates, Rider, Tariff
from homewatt.shared.context import Context

TAXES_CARRIED = "Your own tariff's taxes are added to it."
EXPORTS_CARRIED = "Your exports are taken to be credited as they are on your own tariff."
NEM_ASSUMED = (
    f"{TERMS_ASSUMED}earn the retail price, as under California's NEM 1 and 2. Panels that "
    "were applied for after Apr 14, 2023 earn far less: if yours were, give their export price."
)
# PG&E, SDG&E and Southern California Edison, whose plans are listed as netting kWh, or nothing.
_NETTING_IN_MONEY = ("us-14328-CA/", "us-16609-CA/", "us-17609-CA/")


class Offers(NamedTuple):
    offers: list[Offer]
    left_out: list[LeftOut]


def offers_for(ctx: Context, account: Account, *, examples: bool | None = None) -> Offers:
    """Unless `examples` says, a shipped tariff counts only where this home could have it."""
    own, currency = account.tariff.on(ctx.today), ctx.home.currency
    offers, left_out = [], []
    export_terms = own_export_terms(account)
    for key, tariff in store.load_candidates(ctx).items():
        rates = tariff.on(ctx.today)
        reason = "" if part_of_a_bill(own) else part_of_a_bill(rates)
        if rates.currency not in (None, currency, own.currency):
            reason = f"Its prices are in {rates.currency}."
        if reason:
            left_out.append(LeftOut(id=key, name=rates.name, origin="candidate", reason=reason))
        else:
            offers.append(Offer(key, "candidate", with_exports_paid(tariff, own, export_terms)))
    market = load_market(ctx)
    plans = [p for p in load_plans(ctx, market) if not p.rates or p.rates.currency == currency]
    on_sale, barred = sort_out(market, plans, own, account.readings, ctx.today)
    for plan in on_sale:
        assert plan.rates
        rates = on_own_terms(plan.rates, own, export_terms)
        offers.append(Offer(plan.id, "plan", Tariff.of(rates), plan.is_estimate))
    left_out += [
        LeftOut(id=plan.id, name=plan.name, origin="plan", reason=reason, remedy=remedy)
        for plan, reason, remedy in barred
    ]
    if examples or (examples is None and not offers):
        offers += _examples(account, every_one=bool(examples))
    return Offers(offers, left_out)


def dependable_rates(ctx: Context, account: Account) -> list[Rates]:
    """For advice, which has no room for the comparison's cautions."""
    own, found = account.tariff.on(ctx.today), []
    own_day = own.as_of or ctx.today
    for offer in offers_for(ctx, account, examples=False).offers:
        rates = offer.tariff.on(ctx.today)
        is_firm = not (offer.is_estimate or rates.series or has_estimated_prices(own))
        if offer.origin == "candidate" or (is_firm and are_of_an_age(rates.as_of, own_day)):
            found.append(rates)
    return found


def own_export_terms(account: Account) -> dict[str, Any]:
    """Nothing for a home that exports none. Export prices that vary are given as their mean."""
    own, flows = account.tariff.on(account.today), latest_year(account)[1]
    if not flows.export_kwh.any():
        return {}
    terms = {name: getattr(own, name) for name in EXPORT_TERMS}
    if own.metering == "net_billing" and (own.series or any(p.export_price for p in own.energy)):
        bills = yearly_biller(account.home, own, flows).bills()
        earned = -sum(line.amount for b in bills for line in b.lines if line.kind == "export")
        terms["export_price"] = round(earned / float(flows.export_kwh.sum()), 6)
    return terms


def on_usual_terms(plan: Plan) -> Rates:
    """For a home that exports, and has not said on what terms."""
    assert plan.rates
    if not plan.id.startswith(_NETTING_IN_MONEY):
        return plan.rates
    caveats = (NEM_ASSUMED, *plan.rates.caveats)[:40]
    return plan.rates.model_copy(update={"metering": "net_value", "caveats": caveats})


def on_own_terms(rates: Rates, own: Rates, export_terms: dict[str, Any]) -> Rates:
    """What stays when a home changes plan, and is not in its catalogue, would seem a saving.

    In the US that is the taxes and the terms for solar; in Britain, the export product.
    """
    if rates.currency == "USD" and own.taxes:
        caveats = (TAXES_CARRIED, *rates.caveats)[:40]
        rates = rates.model_copy(update={"taxes": own.taxes, "caveats": caveats})
    if rates.currency != "AUD" and export_terms:
        rates = _on_export_terms(rates, own, export_terms)
    return rates


def with_exports_paid(candidate: Tariff, own: Rates, export_terms: dict[str, Any]) -> Tariff:
    """An offer that says nothing of exports would seem dearer by all that they now earn."""
    if not export_terms or own.metering == "none":
        return candidate
    versions = tuple(
        _on_export_terms(rates, own, export_terms) if rates.metering == "none" else rates
        for rates in candidate.versions
    )
    return candidate.model_copy(update={"versions": versions})


def _on_export_terms(rates: Rates, own: Rates, export_terms: dict[str, Any]) -> Rates:
    changes = export_terms | {
        "energy": tuple(p.model_copy(update={"export_price": None}) for p in rates.energy),
        "caveats": (EXPORTS_CARRIED, *rates.caveats)[:40],
    }
    if own.is_netted and not any(rider.of == "imports" for rider in rates.riders):
        changes["riders"] = (*rates.riders, *_never_netted(own))
    return rates.model_copy(update=changes)


def _never_netted(own: Rates) -> Iterator[Rider]:
    """Published prices include the charges that exports cannot cancel, so they are set apart."""
    for rider in own.riders:
        if rider.of == "imports" and rider.price:
            yield rider
            name = f"{rider.name[:150]}, already in the prices"
            yield rider.model_copy(update={"name": name, "price": -rider.price, "of": "billed"})


def _examples(account: Account, *, every_one: bool) -> list[Offer]:
    """The made-up ones are a demo's market, and a real one is its own utility's customers'."""
    home, own, offers = account.home, account.tariff.on(account.today), []
    for key, tariff in catalogue.examples().items():
        rates = tariff.versions[-1]
        is_local = rates.utility == own.utility if rates.utility else home.synthetic
        in_currency = (rates.currency or "USD") == home.currency
        if is_local or (every_one and in_currency):
            offers.append(Offer(key, "example", tariff))
    return offers
