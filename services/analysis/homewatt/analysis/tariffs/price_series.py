"""Prices from a published series, with estimates where it has none."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Floats, Mask, Seconds
from homewatt.analysis.readings.wall_clock import DAY_S, wall_seconds
from homewatt.analysis.tariffs.model import PriceSeries

ESTIMATE_STEP_S = 900
_ESTIMATE_FROM_DAYS = 7


class Quotes(NamedTuple):
    price: Floats
    export_price: Floats | None
    estimated: Mask


def series_edges(series: PriceSeries, start_s: int, end_s: int) -> Seconds:
    """Every instant in a span at which the price, or its estimate, may change."""
    starts, ends = np.array(series.start_s), np.array(series.end_s)
    steps = np.arange(start_s, end_s, ESTIMATE_STEP_S)
    edges = np.concatenate([starts, ends, steps[_published(starts, ends, steps) < 0]])
    return np.asarray(edges[(edges >= start_s) & (edges < end_s)])


def quote(series: PriceSeries, instants_s: Seconds, zone: ZoneInfo) -> Quotes:
    """An estimate is the mean price at that time of day over the series' nearest week."""
    starts, ends = np.array(series.start_s), np.array(series.end_s)
    index = _published(starts, ends, instants_s)
    estimated = index < 0
    columns = [np.array(column) for column in (series.price, series.export_price) if column]
    prices = [column[index] for column in columns]
    if estimated.any():
        wanted = instants_s[estimated]
        # The last price before each, or for those before the series, the end of its first week.
        before = np.searchsorted(starts, wanted, "right") - 1
        week_s = _ESTIMATE_FROM_DAYS * DAY_S
        anchor = np.where(before < 0, min(starts[0] + week_s, ends[-1]), ends[before])
        moved = wall_seconds(wanted, zone) - wanted - _offsets(anchor, zone)
        latest = anchor - 1 - (anchor - 1 - wanted - moved) % DAY_S
        like = _published(starts, ends, latest[:, None] - np.arange(0, week_s, DAY_S))
        found = (like >= 0).sum(axis=1)
        for column, price in zip(columns, prices, strict=True):
            total = np.where(like >= 0, column[like], 0).sum(axis=1)
            price[estimated] = np.where(found, total / np.maximum(found, 1), column.mean())
    return Quotes(prices[0], prices[1] if prices[1:] else None, estimated)


def _offsets(instants_s: Seconds, zone: ZoneInfo) -> Seconds:
    distinct, back = np.unique(instants_s, return_inverse=True)
    return (wall_seconds(distinct, zone) - distinct)[back]


def _published(starts: Seconds, ends: Seconds, instants_s: Seconds) -> Seconds:
    """The index of each instant's price, or -1."""
    index = np.searchsorted(starts, instants_s, "right") - 1
    return np.where(ends[index] > instants_s, index, -1)
