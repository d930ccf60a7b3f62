"""What is known of the hours ahead: their prices, and how the home's net load may turn out.

Net load is a Markov chain. In each step it is at one of a few equally likely levels, and it tends
to stay at the level where it was. So today's error corrects the hours ahead, and fades with time.
"""

from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from homewatt.shared.contracts.analysis import DemandCharge, Spread
from homewatt.shared.domain.battery.unpublished import Floats, Unpublished

HOUR_S = 3600
_MEMORY = 0.7  # of an hour's error, in the next hour's view of how the day is going
_REMEMBERED_H = 8


@dataclass(frozen=True)
class Outlook:
    """Arrays have a row for each step. `net_kw` has a column for each level, from low to high."""

    step_hours: float
    import_price: Floats
    export_price: Floats
    net_kw: Floats
    highest_kw: Floats
    persistence: float
    import_limit_kw: float = np.inf
    demand_charges: list[DemandCharge] = field(default_factory=list)
    unpublished: Unpublished | None = None

    @property
    def steps(self) -> int:
        return len(self.import_price)

    @property
    def day_steps(self) -> int:
        return round(24 / self.step_hours)

    @property
    def mean_price(self) -> float:
        return float(np.abs(self.import_price).mean()) or 0.01

    def with_load(self, kw: Floats) -> "Outlook":
        return replace(self, net_kw=self.net_kw + kw[:, None], highest_kw=self.highest_kw + kw)

    def cost_of(self, grid_kw: Floats) -> float:
        prices = np.where(grid_kw > 0, self.import_price, self.export_price)
        return float(grid_kw @ prices * self.step_hours)

    def transitions(self) -> Floats:
        """Row k holds the odds of each level, one step after level k."""
        levels = self.net_kw.shape[1]
        hourly = np.array([odds_after(score, self.persistence, levels) for score in scores(levels)])
        share = min(1, self.step_hours)  # the odds that a step is the one in which the hour turns
        return share * hourly + (1 - share) * np.eye(levels)

    def expected_kw(self, odds: Floats) -> Floats:
        """Mean net load in each step, given the first step's odds."""
        moves, means = self.transitions(), []
        for levels_kw in self.net_kw:
            means.append(odds @ levels_kw)
            odds = odds @ moves
        return np.array(means)


def by_step(spread: Spread, starts_s: Floats) -> tuple[Floats, Floats]:
    """The levels and the highest power, for steps that start at these instants."""
    hour = ((starts_s - spread.start.timestamp()) // HOUR_S).astype(int)
    hour = hour.clip(0, len(spread.levels_kw) - 1)
    return np.array(spread.levels_kw)[hour], np.array(spread.highest_kw)[hour]


def odds_now(spread: Spread) -> Floats:
    """Of each level, in the hour after those of `seen_kw`. An hour with no reading says nothing."""
    levels = len(spread.levels_kw[0])
    usual, score, weight, trust = scores(levels), 0.0, 0.0, 0.0
    hours = list(zip(spread.seen_kw, spread.levels_kw, strict=False))
    for seen_kw, levels_kw in hours[-_REMEMBERED_H:]:
        score, weight, trust = _MEMORY * score, _MEMORY * weight, spread.persistence * trust
        if seen_kw is not None and levels_kw[0] < levels_kw[-1]:
            score += float(np.interp(seen_kw, levels_kw, usual))
            weight, trust = weight + 1, spread.persistence
    return odds_after(score / (weight or 1), trust, levels)


@cache
def scores(levels: int) -> Floats:
    """Each level's place on a normal curve."""
    return np.array([NormalDist().inv_cdf((level + 0.5) / levels) for level in range(levels)])


def odds_after(score: float, correlation: float, levels: int) -> Floats:
    """Of each level, by a Gaussian copula."""
    following = NormalDist(correlation * score, (1 - correlation**2) ** 0.5)
    edges = [following.cdf(NormalDist().inv_cdf(edge / levels)) for edge in range(1, levels)]
    return np.array([above - below for below, above in pairwise([0, *edges, 1])])
