"""What a price sensor's figures are in. A doubt is put to the user, and never guessed at."""

import re
from statistics import median
from typing import Literal

from homewatt.analysis.tariffs.likely_prices import HIGHEST_LIKELY
from homewatt.analysis.tariffs.price_rows import PriceRow
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

PriceUnit = Literal["per_kwh", "cents_per_kwh", "per_mwh"]
TO_WHOLE_PER_KWH: dict[PriceUnit, float] = {"per_kwh": 1, "cents_per_kwh": 0.01, "per_mwh": 0.001}

_KWH_IN = {"wh": 0.001, "kwh": 1, "mwh": 1000}
_DOLLARS, _CROWNS = ("USD", "CAD", "AUD", "NZD", "SGD"), ("SEK", "NOK", "DKK")
_WHOLE = {"$": _DOLLARS, "€": ("EUR",), "euro": ("EUR",), "£": ("GBP",), "kr": _CROWNS}
_WHOLE |= {"zł": ("PLN",), "kč": ("CZK",), "¥": ("JPY",)}
_HUNDREDTHS: dict[str, tuple[str, ...]]
_HUNDREDTHS = dict.fromkeys(("c", "ct", "¢", "cent", "cents", "snt"), (*_DOLLARS, "EUR"))
_HUNDREDTHS |= {"p": ("GBP",), "pence": ("GBP",), "rp": ("CHF",), "gr": ("PLN",)}
_HUNDREDTHS |= {"øre": _CROWNS, "öre": _CROWNS}
_ROUGHLY_TO_A_DOLLAR = dict.fromkeys((*_DOLLARS, "EUR", "GBP", "CHF"), 1)
_ROUGHLY_TO_A_DOLLAR |= dict.fromkeys(_CROWNS, 10) | {"PLN": 4, "RON": 5, "CZK": 25, "JPY": 150}
_LOWEST_LIKELY, _HIGHEST_MARGIN = 0.004, 0.5  # dollars a kWh


def is_price(label: str) -> bool:
    return _parsed(label) is not None


def stated_scale(name: str, label: str, currency: str) -> float | None:
    """From a label such as `öre/kWh` to the home's currency for a kWh. None if it does not say."""
    if (parsed := _parsed(label)) is None:
        return None
    check_currency(name, parsed[0], currency)
    return parsed[1]


def check_currency(name: str, possible: tuple[str, ...], currency: str) -> None:
    if currency not in possible:
        raise Invalid(
            f"{name} is in {wording.listing(list(possible), 'or')}, and this home is in "
            f"{currency}. Currencies are never converted, so change one of them."
        )


def ask_for_unit(why: str) -> Invalid:
    return Invalid(f"{why} Say what its prices are in.", code="AMBIGUOUS_PRICE", needs=["unit"])


def check_against_state(name: str, rows: list[PriceRow], state: float, now_s: float) -> None:
    """A sensor's label is for its state. Its list of prices may be in something else."""
    present = next((row.price for row in rows if row.start_s <= now_s < row.end_s), 0)
    usual = median(abs(row.price) for row in rows)
    if is_slip(present, state) and not usual / 10 < abs(state) < usual * 10:
        raise ask_for_unit(f"{name} shows {state:g} now, but its list of prices has {present:g}.")


def check_likely(name: str, rows: list[PriceRow], currency: str, *, may_be_low: bool) -> None:
    usual, dollar = median(abs(row.price) for row in rows), _ROUGHLY_TO_A_DOLLAR.get(currency)
    if not dollar or not usual:
        return
    is_low = usual < _LOWEST_LIKELY * dollar and not may_be_low
    if is_low or usual > HIGHEST_LIKELY["kWh"] * dollar:
        price = wording.money(usual, currency, 5 if is_low else 2)
        raise ask_for_unit(f"By its label, {name} is usually {price} a kWh, which is unlikely.")


def check_margin(margin: float, currency: str) -> None:
    dollar = _ROUGHLY_TO_A_DOLLAR.get(currency)
    if dollar and abs(margin) > _HIGHEST_MARGIN * dollar:
        raise Invalid(
            f"A margin of {wording.money(margin, currency)} a kWh is too much to be right. If you "
            f"mean hundredths, give it as {margin / 100:g}."
        )


def is_slip(price: float, same_price: float) -> bool:
    """Whether two figures for one price differ as units do."""
    ratio = price / same_price if same_price else 0
    return any(abs(ratio / factor - 1) < 0.05 for factor in (100, 1000, 0.01, 0.001))


def _parsed(label: str) -> tuple[tuple[str, ...], float] | None:
    found = re.fullmatch(r"\s*([^/\s]+?)\.?\s*(?:/|per )\s*([kM]?Wh)\s*", label, re.IGNORECASE)
    if not found:
        return None
    money, kwh = found[1].lower(), _KWH_IN[found[2].lower()]
    if money in _HUNDREDTHS:
        return _HUNDREDTHS[money], 0.01 / kwh
    if found[1] == "GBp":
        return ("GBP",), 0.01 / kwh
    if money in _WHOLE:
        return _WHOLE[money], 1 / kwh
    is_code = re.fullmatch("[A-Z]{3}", found[1]) or money.upper() in _ROUGHLY_TO_A_DOLLAR
    return ((money.upper(),), 1 / kwh) if is_code else None
