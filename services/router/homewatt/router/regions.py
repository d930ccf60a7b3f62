"""A new home's likely currency and temperature unit, from the country of its time zone."""

from functools import cache
from importlib.resources import files

_EURO_AREA = "AD AT BE BG CY DE EE ES FI FR GR HR IE IT LT LU LV MC ME MT NL PT SI SK SM"
_CURRENCIES = dict.fromkeys(_EURO_AREA.split(), "EUR") | {
    "AE": "AED", "AU": "AUD", "BR": "BRL", "CA": "CAD", "CH": "CHF", "CL": "CLP", "CN": "CNY",
    "CZ": "CZK", "DK": "DKK", "GB": "GBP", "HK": "HKD", "HU": "HUF", "IL": "ILS", "IN": "INR",
    "IS": "ISK", "JP": "JPY", "KR": "KRW", "MX": "MXN", "MY": "MYR", "NO": "NOK", "NZ": "NZD",
    "PH": "PHP", "PL": "PLN", "RO": "RON", "SE": "SEK", "SG": "SGD", "TH": "THB", "TR": "TRY",
    "TW": "TWD", "UA": "UAH", "ZA": "ZAR",
}  # fmt: skip


@cache
def _countries_by_zone() -> dict[str, str]:
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}


def usual_currency(zone: str) -> str:
    return _CURRENCIES.get(_countries_by_zone().get(zone, "US"), "USD")


def usual_temperature_unit(zone: str) -> str:
    return "F" if _countries_by_zone().get(zone, "US") in ("US", "PR", "GU", "VI") else "C"
