"""From rows' times to intervals: their lengths and their order."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from homewatt.analysis.meter_files.clock_changes import first_instants, instants_of, wall_of
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.readings.series import Floats, Seconds
from homewatt.shared.domain.cells import Rows

_HOUR_S = 3600
_ABOUT_A_DAY_S = 23 * _HOUR_S
_STEADY_RUN = 4  # equal steps in a row that show a new interval, and not just gaps


@dataclass(frozen=True)
class RowTimes:
    """For each row: what the clock showed, and where the file says so its offset and length."""

    wall_s: Floats
    offset_s: Floats
    length_s: Floats
    marks_end: bool
    zone: ZoneInfo

    def take(self, rows: Rows) -> "RowTimes":
        arrays = self.wall_s[rows], self.offset_s[rows], self.length_s[rows]
        return RowTimes(*arrays, self.marks_end, self.zone)


@dataclass(frozen=True)
class RowOrder:
    """Rows in time order. `length_s` is None where they come at no steady interval."""

    order: Rows
    at_s: Seconds
    length_s: Seconds | None
    skipped: NDArray[np.bool_]
    marks_end: bool
    has_offsets: bool = True

    def take(self, rows: Rows | NDArray[np.bool_]) -> "RowOrder":
        length_s = None if self.length_s is None else self.length_s[rows]
        arrays = self.order[rows], self.at_s[rows], length_s, self.skipped[rows]
        return RowOrder(*arrays, self.marks_end, self.has_offsets)

    def bounds(self, length_s: Seconds) -> tuple[Seconds, Seconds]:
        start_s = self.at_s - length_s if self.marks_end else self.at_s
        return start_s, start_s + length_s


def ordered_rows(times: RowTimes, step_s: int | None = None) -> RowOrder:
    """`step_s` is the interval of rows that state none."""
    wall_s, naive = times.wall_s.astype(np.int64), np.isnan(times.offset_s)
    at_s = wall_s - np.nan_to_num(times.offset_s).astype(np.int64)
    skipped = np.zeros(len(at_s), dtype=bool)
    if naive.any():
        at_s[naive], skipped[naive] = instants_of(wall_s[naive], times.zone)
    order = np.argsort(at_s, kind="stable")
    at_s, stated_s = at_s[order], times.length_s[order]
    if step_s:
        stated_s = np.where(np.isnan(stated_s), step_s, stated_s)
    sign = -1 if times.marks_end else 1
    length_s = None
    if np.isfinite(stated_s).any():
        length_s = pd.Series(stated_s).ffill().bfill().to_numpy().astype(np.int64)
        length_s = _by_calendar(at_s, length_s, sign, times.zone)
    elif (inferred_s := infer_lengths(sign * at_s)) is not None:
        length_s = _by_calendar(at_s, inferred_s, sign, times.zone)
    return RowOrder(order, at_s, length_s, skipped[order], times.marks_end, not naive.any())


def infer_lengths(at_s: Seconds) -> Seconds | None:
    """The time to the next stamp, unless that spans a gap. The interval may change on the way."""
    unique_s, which = np.unique(at_s, return_inverse=True)
    steps_s = np.diff(unique_s)
    if not len(steps_s):
        return None
    usual_s = int(np.sort(steps_s)[(len(steps_s) - 1) // 2])
    if usual_s >= 6 * DAY_S:  # weeks, months and billing periods
        steps_s = np.where(steps_s < 1.5 * usual_s, steps_s, usual_s)
        return np.append(steps_s, usual_s)[which]
    steps_s = np.where(abs(steps_s - DAY_S) == _HOUR_S, DAY_S, steps_s)
    starts = np.flatnonzero(np.diff(steps_s, prepend=0))
    runs = np.diff(starts, append=len(steps_s))
    steady = np.repeat(runs, runs) >= _STEADY_RUN
    if steady.mean() < 0.5:
        shortest_s = steps_s.min()
        if (steps_s % shortest_s).any() or (shortest_s % 60 and not steady.any()):
            return None
        return np.full(len(at_s), shortest_s)
    nominal = pd.Series(np.where(steady, steps_s, np.nan))
    # Meters use a few intervals, so a steady run of any other step is gaps or a logger's drift.
    usual = (steps_s <= _HOUR_S) & (_HOUR_S % steps_s == 0) & (steps_s != 1200) | (steps_s == DAY_S)
    nominal = nominal.where(usual | (steps_s == usual_s))
    if nominal.isna().all():
        return None
    nominal_s = nominal.ffill().bfill().to_numpy().astype(np.int64)
    if ((steps_s % nominal_s != 0) & (nominal_s % steps_s != 0)).mean() > 0.02:
        return None
    return np.append(np.minimum(steps_s, nominal_s), nominal_s[-1])[which]


def _by_calendar(at_s: Seconds, length_s: Seconds, sign: int, zone: ZoneInfo) -> Seconds:
    """A day runs to the same time tomorrow, and a month from its first day to the next month's."""
    long = (length_s >= _ABOUT_A_DAY_S) & ((length_s + _HOUR_S) % DAY_S <= 2 * _HOUR_S)
    if not long.any():
        return length_s
    wall_s, days = wall_of(at_s[long], zone), np.round(length_s[long] / DAY_S).astype(np.int64)
    if len(np.unique(wall_s % DAY_S)) > 1:  # days of another zone
        return length_s
    months = wall_s.astype("datetime64[s]").astype("datetime64[M]")
    other_s = wall_s + sign * days * DAY_S
    if (months.astype("datetime64[s]").astype(np.int64) == wall_s).all():
        next_s = (months + sign).astype("datetime64[s]").astype(np.int64)
        other_s = np.where((days >= 28) & (days <= 31), next_s, other_s)
    length_s = length_s.copy()
    length_s[long] = sign * (first_instants(other_s, zone) - at_s[long])
    return length_s
