"""How the first day whose prices are not yet published may turn out.

A mean of past days never has a windy night's prices, so a battery that plans on it leaves no room
for one. Here each recent day is one possibility, moved by how the market has moved since: its night
by the last prices that are known, and its later hours more by the last day's mean.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from homewatt.shared.contracts.analysis import Prices

Floats = NDArray[np.float64]

PRICE_HISTORY_DAYS = 15
_CARRIES_OVER = 0.6  # of a day's mean price, into the next day's
_CLOSING_H, _CLOSING_HALF_LIFE_H = 1.5, 12
_LEAST_DAYS = 3


class Unpublished(NamedTuple):
    """The 24 hours from an outlook's `step`, with a column for each way that they may go."""

    step: int
    import_price: Floats
    export_price: Floats


def published(prices: Prices) -> Floats:
    """A row of import prices and one of export prices, with NaN in place of estimates."""
    return np.where(prices.estimated, np.nan, [prices.import_price, prices.export_price])


def unpublished_after(known: Floats, step: int, day_steps: int) -> Unpublished | None:
    """`known` is as `published` gives it, and ends where the outlook's `step` begins."""
    count = min(PRICE_HISTORY_DAYS, known.shape[1] // day_steps)
    if count <= _LEAST_DAYS:
        return None
    days = known[:, -count * day_steps :].reshape(2, count, day_steps)
    means = days.mean(axis=2, keepdims=True)
    closing = days[..., -math.ceil(_CLOSING_H * day_steps / 24) :].mean(axis=2, keepdims=True)
    lingers = np.exp2(-np.arange(day_steps) * 24 / day_steps / _CLOSING_HALF_LIFE_H)
    eves = lingers * closing + (1 - lingers) * _CARRIES_OVER * means
    moved = days[:, 1:] + eves[:, -1:] - eves[:, :-1]
    whole = moved[:, np.isfinite(moved).all(axis=(0, 2))]
    return Unpublished(step, whole[0].T, whole[1].T) if whole.shape[1] >= _LEAST_DAYS else None
