"""The weather that a file held, hour by hour."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

QUANTITIES = ("temperature_c", "ghi_w_m2", "dni_w_m2", "dhi_w_m2")
HOURS_A_YEAR = 8760

Floats = NDArray[np.float64]

DAYS_BEFORE_MONTH = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])


@dataclass(frozen=True)
class WeatherFile:
    """`values` has a row for each of QUANTITIES and a column for each hour; NaN is unknown."""

    values: Floats
    first_hour: int | None
    """Hours since 1970 in UTC. None for a typical year, which starts on January 1 of any year."""
    utc_offset_hours: float = 0
    place: str = ""
    notes: tuple[str, ...] = ()
    read_c: Floats | None = None
    """Each hour's own reading, if known. An hour's mean runs to the next, and so blunts a high."""

    @property
    def typical(self) -> bool:
        return self.first_hour is None

    def between(self, start: datetime, hours: int) -> dict[str, Floats]:
        """Each quantity for the hours from `start`; NaN where the file does not reach."""
        wanted = start.timestamp() / 3600 + np.arange(hours)
        if self.first_hour is None:
            columns = hour_of_year(np.floor(wanted + self.utc_offset_hours + 0.5))
        else:
            columns = np.floor(wanted + 0.5).astype(np.int64) - self.first_hour
        inside = (columns >= 0) & (columns < self.values.shape[1])
        rows = dict(zip(QUANTITIES, self.values, strict=True))
        rows |= {} if self.read_c is None else {"read_c": self.read_c}
        return {name: np.where(inside, row[columns * inside], np.nan) for name, row in rows.items()}


def hour_of_year(local_hours: Floats) -> NDArray[np.int64]:
    """In a year of 365 days, where February 29 repeats the 28th."""
    hours = local_hours.astype(np.int64).astype("datetime64[h]")
    months = hours.astype("datetime64[M]")
    month, into_month = months.astype(np.int64) % 12, (hours - months).astype(np.int64)
    into_month -= 24 * ((month == 1) & (into_month >= 28 * 24))
    return np.asarray(24 * DAYS_BEFORE_MONTH[month] + into_month)


def hourly_means(values: Floats, columns: NDArray[np.int64], hours: int) -> Floats:
    """Each row's known values, averaged by the hour that `columns` puts them in."""
    means = np.full((len(values), hours), np.nan)
    for row, series in zip(means, values, strict=True):
        known = np.isfinite(series)
        counts = np.bincount(columns[known], minlength=hours)
        np.divide(np.bincount(columns[known], series[known], hours), counts, row, where=counts > 0)
    return means
