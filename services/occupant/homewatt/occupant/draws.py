"""Random numbers that depend only on what they are for, never on the order of drawing.

Each is a hash (SplitMix64's finaliser) of a key and a counter, so a home's draws are the same
whichever other homes are simulated beside it, and on whichever machine.
"""

from hashlib import blake2b

import numpy as np
from numpy.typing import ArrayLike, NDArray

Keys = NDArray[np.uint64]
Floats = NDArray[np.floating]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def label_hash(*labels: object) -> int:
    return int.from_bytes(blake2b(repr(labels).encode(), digest_size=8).digest())


def keys_for(numbers: ArrayLike, *labels: object) -> Keys:
    """An independent key for each number, such as each home's."""
    return subkeys(np.array([label_hash(*labels)], np.uint64), numbers)


def subkeys(keys: Keys, counters: ArrayLike) -> Keys:
    mixed = keys + np.atleast_1d(counters).astype(np.uint64) * _GOLDEN_RATIO
    mixed ^= mixed >> np.uint64(30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    mixed *= np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def uniform(keys: Keys, purpose: str, counters: ArrayLike = 0) -> Floats:
    """In [0, 1), one for each key and counter; the two broadcast."""
    bits = subkeys(subkeys(keys ^ np.uint64(label_hash(purpose)), 1), counters)
    return (bits >> np.uint64(11)).view(np.int64) * 2.0**-53


def between(keys: Keys, purpose: str, low: float, high: float, counters: ArrayLike = 0) -> Floats:
    return low + (high - low) * uniform(keys, purpose, counters)
