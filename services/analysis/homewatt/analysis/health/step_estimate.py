"""How much daily use stepped at a date, and how sure that is.

Use is a regression on the step and on whatever else is known, such as degree days. What is left is
not independent from day to day: it has spells of a few days, drifts over months, and repeats each
year. So the fit is generalised least squares under those three covariances, averaged over their
likely sizes: a Gaussian process with explicit basis functions (Rasmussen and Williams, Gaussian
Processes for Machine Learning, section 2.7). Ordinary least squares would be far too sure.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices

_MOST_BLOCKS = 100
_SPELL_DAYS, _DRIFT_DAYS, _SEASON_WIDTH = 4, 60, 0.7
# Variances, as multiples of that of one day's own noise.
_SPELLS, _DRIFTS, _SEASONS = (0.3, 1.5, 8), (0.3, 1.5, 8, 40), (0.3, 5, 80)
_MARGIN_SIGMAS = 2.2  # real homes have heavier tails than the normal 1.96 allows for
_VAGUE = 1e-4


@dataclass(frozen=True)
class Step:
    kwh: float
    """The mean change a day, over the days after."""
    margin_kwh: float
    """Half the width of a 95% range."""


def estimate_step(day: Indices, kwh: Floats, weather: Floats, others: Floats) -> Step:
    """`day` counts from the change. The effect of `weather`'s columns may change with it too."""
    is_after = day >= 0
    weather = (weather - weather[is_after].mean(axis=0)) / np.maximum(weather.std(axis=0), 1e-9)
    design = np.column_stack(
        [is_after, np.ones(len(day)), others, weather, weather * is_after[:, None]]
    )
    # Means of a few days keep the matrices small, and lose nothing that tells of a lasting step.
    block = np.unique(day // -(-len(day) // _MOST_BLOCKS), return_inverse=True)[1]
    sizes = np.bincount(block)
    averaging = (block == np.arange(len(sizes))[:, None]) / sizes[:, None]
    design, means_kwh = averaging @ design, averaging @ (kwh - kwh.mean())

    apart = np.abs(day[:, None] - day)
    noise = _noisiness(day, kwh)
    scaled = averaging * noise
    own = scaled @ scaled.T
    lags = np.arange(apart.max() + 1)
    spell = scaled @ np.exp(-lags / _SPELL_DAYS)[apart] @ scaled.T
    drift = scaled @ np.exp(-lags / _DRIFT_DAYS)[apart] @ scaled.T
    yearly = np.exp(-2 * (np.sin(np.pi * lags / 365.25) / _SEASON_WIDTH) ** 2)
    season = averaging @ yearly[apart] @ averaging.T
    sizes_tried = product(_SPELLS, _DRIFTS, _SEASONS)
    covariances = np.array([own + a * spell + b * drift + c * season for a, b, c in sizes_tried])

    steps, variances, log_likelihoods = _fits(covariances, design, means_kwh)
    weights = np.exp(log_likelihoods - log_likelihoods.max())
    step = float(np.average(steps, weights=weights))
    variance = float(np.average(variances + (steps - step) ** 2, weights=weights))
    return Step(step, _MARGIN_SIGMAS * variance**0.5)


def _noisiness(day: Indices, kwh: Floats) -> Floats:
    """How much days differ from the next around each day, against all days: winters vary more."""
    jumps = np.abs(np.diff(kwh)) * (day[1:] != day[day >= 0][0])
    nearness = np.exp(-0.5 * ((day[:, None] - day[1:]) / 14) ** 2) + 1e-9
    nearby: Floats = nearness @ jumps / nearness.sum(axis=1)
    return 0.3 + 0.7 * nearby / max(float(jumps.mean()), 1e-9)


def _fits(covariances: Floats, design: Floats, kwh: Floats) -> tuple[Floats, Floats, Floats]:
    """Under each covariance: the first coefficient, its variance, and the restricted likelihood."""
    both = np.column_stack([design, kwh])
    gram = both.T @ np.linalg.solve(covariances, both[None])
    precision = gram[:, :-1, :-1] + _VAGUE * np.eye(design.shape[1])
    inverse, moments = np.linalg.inv(precision), gram[:, :-1, -1]
    coefficients = np.einsum("kij,kj->ki", inverse, moments)
    error = np.maximum(gram[:, -1, -1] - (coefficients * moments).sum(axis=1), 1e-12)
    freedom = len(kwh) - design.shape[1]
    determinants = np.linalg.slogdet(covariances)[1] + np.linalg.slogdet(precision)[1]
    log_likelihoods = -0.5 * (determinants + freedom * np.log(error))
    return coefficients[:, 0], error / (freedom - 2) * inverse[:, 0, 0], log_likelihoods
