"""Querying a price that was probably meant in cents, which would multiply every bill by 100."""

from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

HIGHEST_LIKELY = {"kWh": 2.5, "day": 15.0, "month": 400.0}
_DOLLAR_SIZED = {"USD", "CAD", "AUD", "NZD", "EUR", "GBP", "CHF"}


def is_unlikely(amount: float | None, currency: str, per: str = "kWh") -> bool:
    return currency in _DOLLAR_SIZED and abs(amount or 0) > HIGHEST_LIKELY[per]


def query_unlikely(what: str, amount: float | None, currency: str, per: str = "kWh") -> None:
    """Refused with UNLIKELY_PRICE. A caller who sends `confirmed` is not asked."""
    if amount and is_unlikely(amount, currency, per):
        coins = "pence" if currency == "GBP" else "cents"
        raise Invalid(
            f"{what} of {wording.money(amount, currency)} a {per} is unlikely. If you mean "
            f"{amount:g} {coins}, give it as {amount / 100:g}. If it is right, confirm it.",
            code="UNLIKELY_PRICE",
            needs=["confirmed"],
        )
