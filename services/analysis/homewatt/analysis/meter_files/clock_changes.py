"""From what a wall clock showed to instants, across the hours that repeat and that are skipped."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.readings.series import Floats, Seconds

_NEVER = np.iinfo(np.int64).min  # pandas' NaT


def wall_of(instant_s: Seconds, zone: ZoneInfo) -> Seconds:
    times = pd.DatetimeIndex(instant_s.astype("datetime64[s]"), tz="UTC")
    return _seconds(times.tz_convert(zone))


def _seconds(times: pd.DatetimeIndex) -> Seconds:
    return times.tz_localize(None).to_numpy().astype("datetime64[s]").astype(np.int64)


def _both_readings(wall_s: Seconds, zone: ZoneInfo) -> tuple[Seconds, Seconds]:
    times = pd.DatetimeIndex(wall_s.astype("datetime64[s]"))
    is_summer = np.ones(len(times), dtype=bool)
    local = (times.tz_localize(zone, dst, nonexistent="NaT") for dst in (is_summer, ~is_summer))
    one, other = (_seconds(each.tz_convert("UTC")) for each in local)
    return np.minimum(one, other), np.maximum(one, other)


def is_repeated(wall_s: Floats, zone: ZoneInfo) -> NDArray[np.bool_]:
    first_s, second_s = _both_readings(wall_s.clip(0, 2**32).astype(np.int64), zone)
    return np.asarray(first_s != second_s)


def instants_of(wall_s: Seconds, zone: ZoneInfo) -> tuple[Seconds, NDArray[np.bool_]]:
    """For rows in the file's order: each one's instant, and whether the clock skipped its time.

    A skipped time is read as though the clock had not yet changed.
    """
    if len(wall_s) > 1 and np.sign(np.diff(wall_s)).sum() < 0:
        instant_s, skipped = _in_order(wall_s[::-1], zone)
        return instant_s[::-1], skipped[::-1]
    return _in_order(wall_s, zone)


def _in_order(wall_s: Seconds, zone: ZoneInfo) -> tuple[Seconds, NDArray[np.bool_]]:
    first_s, second_s = _both_readings(wall_s, zone)
    skipped = first_s == _NEVER
    instant_s = first_s.copy()
    instant_s[skipped] = _both_readings(wall_s[skipped] - DAY_S // 4, zone)[0] + DAY_S // 4
    repeated = np.flatnonzero(first_s != second_s)
    nights = first_s[repeated] // (7 * DAY_S)
    for night in np.unique(nights):
        rows = repeated[nights == night]
        shown_s = wall_s[rows]
        back = np.flatnonzero(np.diff(shown_s) < 0)
        if len(back) == 1:
            is_second = np.arange(len(rows)) > back[0]
        else:
            is_second = pd.Series(shown_s).groupby(shown_s).cumcount().to_numpy() % 2 == 1
        # Some meters write the moment of the change as 02:00, then go on with 01:15.
        shift_s = second_s[rows[0]] - first_s[rows[0]]
        change_s = shown_s[0] + shift_s
        for gap in np.flatnonzero(np.diff(rows) == 2):
            between = rows[gap] + 1
            if shown_s[gap] < wall_s[between] <= change_s and shown_s[gap + 1] <= change_s:
                instant_s[between] -= shift_s
                is_second = np.arange(len(rows)) > gap
        instant_s[rows[is_second]] = second_s[rows[is_second]]
    return instant_s, skipped


def first_instants(wall_s: Seconds, zone: ZoneInfo) -> Seconds:
    """For times in no order, such as midnights: a repeated one is taken the first time round."""
    unique_s, which = np.unique(wall_s, return_inverse=True)
    return _in_order(unique_s, zone)[0][which]
