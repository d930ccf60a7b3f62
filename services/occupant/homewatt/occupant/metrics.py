"""How far a simulation is from a reference. Results are fractions, not percentages."""

import numpy as np
from numpy.typing import ArrayLike

from homewatt.occupant.draws import Floats
from homewatt.shared.errors import Invalid

_SMALLEST_REFERENCE_SHARE = 1e-9


def kl_divergence(simulated: ArrayLike, reference: ArrayLike) -> float:
    """Σ p ln(p/q), in nats, of two sets of counts or shares."""
    p, q = _shares(simulated, reference)
    seen = p > 0
    return float(np.sum(p[seen] * np.log(p[seen] / np.maximum(q[seen], _SMALLEST_REFERENCE_SHARE))))


def ks_statistic(simulated: ArrayLike, reference: ArrayLike) -> float:
    """The largest gap between cumulative shares, in the order given."""
    p, q = _shares(simulated, reference)
    return float(np.abs(np.cumsum(p - q)).max())


def cvrmse(simulated: ArrayLike, measured: ArrayLike) -> float:
    """Root mean square error over the measured mean. A calibrated model is below 0.30."""
    return float(np.sqrt(np.mean(_relative_errors(simulated, measured) ** 2)))


def mbe(simulated: ArrayLike, measured: ArrayLike) -> float:
    """Mean error over the measured mean; positive is too high. Calibrated is within ±0.10."""
    return float(_relative_errors(simulated, measured).mean())


def _pair(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    a, b = np.asarray(first, float), np.asarray(second, float)
    if a.shape != b.shape or a.ndim != 1 or not a.size:
        raise Invalid(f"The series have {a.size} and {b.size} values. Give two of equal length.")
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        raise Invalid("A series has a missing value. Leave that position out of both.")
    return a, b


def _shares(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    a, b = _pair(first, second)
    if min(a.min(), b.min()) < 0 or not (a.any() and b.any()):
        raise Invalid("A distribution is all zero or has a negative share. Give counts or shares.")
    return a / a.sum(), b / b.sum()


def _relative_errors(simulated: ArrayLike, measured: ArrayLike) -> Floats:
    a, b = _pair(simulated, measured)
    if b.mean() == 0:
        raise Invalid("The measured mean is zero, so a relative error has no meaning.")
    return np.asarray((a - b) / b.mean())
