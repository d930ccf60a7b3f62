"""Fingerprints: what a proposal rests on, and what has changed since."""

from datetime import timedelta

from homewatt.control.proposals import timing
from homewatt.control.proposals.model import Basis
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Forecast, GetForecast, GetPrices, Prices
from homewatt.shared.domain import wording
from homewatt.shared.errors import Refusal

GONE = ("NO_TARIFF", "NO_DATA")


def basis_of(
    prices: tuple[GetPrices, Prices] | None = None,
    forecast: tuple[GetForecast, Forecast] | None = None,
) -> Basis:
    """From the requests that were sent and their replies."""
    return Basis(
        prices=prices[0] if prices else None,
        import_price=prices[1].import_price if prices else [],
        tariff=prices[1].fingerprint if prices else None,
        forecast=forecast[0] if forecast else None,
        consumption=forecast[1].fingerprint if forecast else None,
    )


def changes(ctx: Context, basis: Basis) -> dict[str, str]:
    """Ask analysis again. Each changed fingerprint's name, with a clause that says how."""
    changed = {}
    if difference := price_change(ctx, basis):
        changed["tariff"] = difference
    try:
        if basis.forecast and ctx.ask(basis.forecast).fingerprint != basis.consumption:
            changed["consumption"] = "the consumption figures have changed"
    except Refusal as refusal:
        if refusal.code not in GONE:
            raise
        changed["consumption"] = "the meter readings are gone"
    return changed


def price_change(ctx: Context, basis: Basis) -> str | None:
    if basis.prices is None:
        return None
    try:
        prices = ctx.ask(basis.prices)
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        return "the tariff no longer gives prices for these hours"
    if prices.fingerprint == basis.tariff:
        return None
    length = timedelta(minutes=prices.step_minutes)
    pairs = list(enumerate(zip(basis.import_price, prices.import_price, strict=False)))
    pairs = pairs[max(0, (ctx.now - prices.start) // length) :]
    step, (old, new) = max(pairs, key=lambda p: abs(p[1][1] - p[1][0]), default=(0, (0, 0)))
    if abs(new - old) < 0.0005:
        return "the tariff has changed"
    when = timing.said(prices.start + step * length, ctx.home.zone)
    was, now = (wording.money(price, ctx.home.currency, 3) for price in (old, new))
    return f"the tariff has changed (a kWh on {when} went from {was} to {now})"
