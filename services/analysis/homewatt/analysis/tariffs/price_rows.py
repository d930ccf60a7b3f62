"""Building and extending a price series."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from pydantic import ValidationError

from homewatt.analysis.tariffs.model import MOST_PRICES, PriceSeries
from homewatt.analysis.tariffs.own_format import bad_tariff


class PriceRow(NamedTuple):
    start_s: int
    end_s: int
    price: float
    export_price: float | None = None


def series_of(rows: Iterable[PriceRow]) -> PriceSeries:
    """Rows may come in any order, and twice, but two prices for one time are refused."""
    ordered = sorted(set(rows), key=lambda row: row.start_s)
    if not 0 < len(ordered) <= MOST_PRICES:
        raise bad_tariff(f"There are {len(ordered):,} prices. Give from 1 to {MOST_PRICES:,}.")
    if not 0 <= ordered[0].start_s <= max(row.end_s for row in ordered) < 2**33:
        raise bad_tariff("Some prices are dated before 1970 or after 2200. Correct their dates.")
    for earlier, later in pairwise(ordered):
        if later.start_s < earlier.end_s:
            raise bad_tariff(f"Two prices overlap at {utc_text(later.start_s)}. Keep one of them.")
    start_s, end_s, price, export = zip(*ordered, strict=True)
    if 0 < export.count(None) < len(export):
        missing = utc_text(start_s[export.index(None)])
        raise bad_tariff(f"There is no export price for {missing}. Give all of them, or none.")
    try:
        exports = None if None in export else export
        return PriceSeries(start_s=start_s, end_s=end_s, price=price, export_price=exports)
    except ValidationError as error:
        raise bad_tariff(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None


def merged(old: PriceSeries | None, new: PriceSeries) -> PriceSeries:
    """The new prices, and the old wherever the new have none."""
    rows = _rows(new)
    for row in _rows(old) if old else []:
        start_s, index = row.start_s, bisect_right(new.end_s, row.start_s)
        while index < len(new.start_s) and new.start_s[index] < row.end_s:
            if start_s < new.start_s[index]:
                rows.append(row._replace(start_s=start_s, end_s=new.start_s[index]))
            start_s, index = new.end_s[index], index + 1
        if start_s < row.end_s:
            rows.append(row._replace(start_s=start_s))
    return series_of(rows)


def utc_text(instant_s: int) -> str:
    return f"{datetime.fromtimestamp(instant_s, UTC):%Y-%m-%d %H:%M} UTC"


def _rows(series: PriceSeries) -> list[PriceRow]:
    exports = series.export_price or [None] * len(series.price)
    return list(map(PriceRow, series.start_s, series.end_s, series.price, exports))
