"""Octopus Energy's published unit rates, as a saved reply or from its API."""

from datetime import UTC, datetime, timedelta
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
    """None if nothing is published for that time. A reply's `next` link is never followed."""
    import httpx2

    base = settings.load(OctopusSettings).octopus_url.rstrip("/")
    code = f"E-1R-{feed.product}-{feed.region}"
    url = f"{base}/v1/products/{feed.product}/electricity-tariffs/{code}/standard-unit-rates/"
    results: list[Any] = []
    try:
        with httpx2.Client(timeout=_TIMEOUT_S) as client:
            while start < end:
                stop = min(end, start + timedelta(_DAYS_A_REQUEST))
                span = {"period_from": _stamp(start), "period_to": _stamp(stop)}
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


def _stamp(instant: datetime) -> str:
    return instant.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
