"""Summing readings between given instants."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.readings.series import Floats, Seconds


class Cuts:
    """Sorted instants among sorted intervals. An interval that is cut is shared out by time.

    Nothing here makes an array as long as the readings: fresh memory costs more than the sums.
    """

    def __init__(self, start_s: Seconds, end_s: Seconds, instants_s: Seconds) -> None:
        self._start_s, self._end_s = start_s, end_s
        self._ended = end_s.searchsorted(instants_s, "right")  # intervals over by each instant
        self._next = np.minimum(self._ended, len(end_s) - 1)
        self._inside = int(self._ended.searchsorted(len(end_s)))
        self._into_s = np.maximum(instants_s - start_s[self._next], 0)
        self._into_s[self._inside :] = 0
        self._empty = self._ended[1:] == self._ended[:-1]
        self._any_split = bool(self._into_s.any())

    @property
    def splits(self) -> NDArray[np.bool_]:
        """For each instant, whether it falls within an interval."""
        return np.asarray(self._into_s > 0)

    def between(self, values: Floats) -> Floats:
        """The sum from each instant to the next."""
        sums = self._reduced(np.add, values.astype(float, copy=False))
        if self._any_split:
            lengths_s = self._end_s[self._next] - self._start_s[self._next]
            sums += np.diff(values[self._next] * (self._into_s / lengths_s))
        return sums

    def covered_s(self) -> Seconds:
        """The time that has readings, from each instant to the next."""
        whole_s = self._reduced(np.add, self._end_s) - self._reduced(np.add, self._start_s)
        return np.asarray(whole_s + self._into_s[1:] - self._into_s[:-1])

    def highest(self, values: Floats) -> Floats:
        """Of the intervals that reach into the time from each instant to the next."""
        peaks = self._reduced(np.maximum, values)
        if self._any_split:
            peaks = np.maximum(peaks, (values[self._next] * self.splits)[1:])
        return peaks

    def _reduced(self, operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """Over the intervals that end after one instant and by the next; zero if none does."""
        results = np.zeros(len(self._ended), values.dtype)
        if self._inside:
            values = values[: self._ended[-1] + 1]
            results[: self._inside] = operation.reduceat(values, self._ended[: self._inside])
        results[:-1][self._empty] = 0
        return results[:-1]
