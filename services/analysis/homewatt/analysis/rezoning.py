"""Readings whose file gave only clock times, read again in another time zone."""

from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files.clock_changes import first_instants, instants_of, wall_of
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.readings.channels import channels_of, readings_of
from homewatt.analysis.readings.series import Readings, Series


def rezoned(readings: Readings, old: ZoneInfo, new: ZoneInfo) -> Readings:
    """Every reading keeps its clock time, and every channel its total."""
    channels, extras = (
        {name: _moved(series, old, new) for name, series in named.items()}
        for named in (channels_of(readings), readings.extras)
    )
    return readings_of(channels, readings.has_battery, readings.thresholds_kw, extras)


def _moved(series: Series, old: ZoneInfo, new: ZoneInfo) -> Series:
    start_s = instants_of(wall_of(series.start_s, old), new)[0]
    end_s = start_s + series.end_s - series.start_s
    is_long = end_s - start_s > DAY_S / 2  # a day ends at midnight, however long it is
    end_s[is_long] = first_instants(wall_of(series.end_s[is_long], old), new)
    # The zones' clocks may change on different days. Readings that then meet are added.
    starts_s, first, which = np.unique(start_s, return_index=True, return_inverse=True)
    ends_s = np.minimum(end_s[first], np.append(starts_s[1:], end_s.max()))
    return Series(starts_s, ends_s, np.bincount(which, series.kwh).astype(float))
