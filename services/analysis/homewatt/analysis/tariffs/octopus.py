"""Octopus Energy's published unit rates, as a saved reply or from its API."""

import re
from bisect import bisect_right
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from homewatt.analysis.tariffs.model import OctopusFeed, PriceSeries
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.price_rows import PriceRow, series_of
from homewatt.shared import settings
from homewatt.shared.errors import Invalid, Unavailable

_PAGE_SIZE = 1500
_DAYS_A_REQUEST = 30  # 1,440 half hours fit in a page
_OPEN_END = datetime(2200, 1, 1, tzinfo=UTC)
_TIMEOUT_S = 10
_EXPORT_PRODUCT = re.compile(r"OUTGOING|\bEXPORT\b|\bSEG\b|POWER-PACK")


class OctopusSettings(settings.Settings):
    octopus_url: str = "https://api.octopus.energy"


class _Rate(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    value_inc_vat: float  # pence
    valid_from: AwareDatetime
    valid_to: AwareDatetime | None = None
    payment_method: str | None = None


def is_octopus(document: dict[str, Any]) -> bool:
    results = document.get("results")
    return isinstance(results, list) and any(
        isinstance(rate, dict) and "value_inc_vat" in rate for rate in results[:1]
    )


def saved_rates(reply: dict[str, Any], file_name: str) -> dict[str, Any]:
    """The fields of `Rates` for a saved reply, which names its product only in its links."""
    clues = f"{reply.get('next')} {reply.get('previous')}"
    if _EXPORT_PRODUCT.search(clues) or re.search("outgoing", file_name, re.IGNORECASE):
        raise _not_for_imports("The file")
    if re.search("standing-charges|(day|night)-unit-rates", clues):
        raise bad_tariff(
            "The file has a standing charge or half of a day and night tariff, not all the prices "
            "of energy. Search for the tariff by your postcode instead."
        )
    series, caveats = octopus_series(reply["results"]), []
    if reply.get("next") or reply.get("previous"):
        caveats.append(
            f"The file is one page of Octopus's reply, with {len(reply['results']):,} of its "
            "prices; the rest are estimated. Search for the tariff by your postcode to get all."
        )
    return {"currency": "GBP", "series": series, "caveats": caveats}


def octopus_series(results: list[Any]) -> PriceSeries:
    """In pounds, with VAT, at the direct debit price where there are two."""
    try:
        rates = [_Rate.model_validate(result) for result in results]
        return series_of(
            PriceRow(
                int(rate.valid_from.timestamp()),
                int((rate.valid_to or _OPEN_END).timestamp()),
                round(rate.value_inc_vat / 100, 9),
            )
            for rate in rates
            if rate.payment_method != "NON_DIRECT_DEBIT"
        )
    except (ValidationError, OverflowError):
        raise bad_tariff(
            "An Octopus rate lacks `value_inc_vat`, or `valid_from` with a time zone. Save the "
            "API's reply unchanged."
        ) from None


def fetch_series(feed: OctopusFeed, start: datetime, end: datetime) -> PriceSeries | None:
    """None if nothing is published for that time."""
    if _EXPORT_PRODUCT.search(feed.product):
        raise _not_for_imports(feed.product)
    bought = _fetch(feed.product, feed.region, start, end)
    if not (bought and feed.export_product):
        return bought
    sold = _fetch(feed.export_product, feed.region, start, end)
    return sold and _with_exports(bought, sold)


def _with_exports(bought: PriceSeries, sold: PriceSeries) -> PriceSeries | None:
    """For the times that have both prices."""

    def price_at(series: PriceSeries, instant_s: int) -> float | None:
        index = bisect_right(series.start_s, instant_s) - 1
        return series.price[index] if index >= 0 and instant_s < series.end_s[index] else None

    rows = []
    edges_s = sorted({*bought.start_s, *bought.end_s, *sold.start_s, *sold.end_s})
    for start_s, end_s in pairwise(edges_s):
        price, export_price = price_at(bought, start_s), price_at(sold, start_s)
        if price is not None and export_price is not None:
            rows.append(PriceRow(start_s, end_s, price, export_price))
    return series_of(rows) if rows else None


def _not_for_imports(what: str) -> Invalid:
    return bad_tariff(
        f"{what} is what Octopus pays for exports, not what it charges. Search for your tariff by "
        "postcode, and choose this one for your exports."
    )


def _fetch(product: str, region: str, start: datetime, end: datetime) -> PriceSeries | None:
    """A reply's `next` link is never followed."""
    import httpx2

    base = settings.load(OctopusSettings).octopus_url.rstrip("/")
    code = f"E-1R-{product}-{region}"
    url = f"{base}/v1/products/{product}/electricity-tariffs/{code}/standard-unit-rates/"
    results: list[Any] = []
    try:
        with httpx2.Client(timeout=_TIMEOUT_S) as client:
            while start < end:
                stop = min(end, start + timedelta(_DAYS_A_REQUEST))
                span = {"period_from": stamp(start), "period_to": stamp(stop)}
                reply = client.get(url, params={**span, "page_size": _PAGE_SIZE})
                if reply.status_code == 404:
                    raise Invalid(f"Octopus has no tariff {code}. Check the product and region.")
                results += reply.raise_for_status().json()["results"]
                start = stop
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError, TypeError) as error:
        raise Unavailable(
            f"Octopus's prices could not be fetched ({type(error).__name__}). Try again later, or "
            "upload them as a file."
        ) from error
    return octopus_series(results) if results else None


def stamp(instant: datetime) -> str:
    return instant.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
