from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.analysis.readings.series import Series
from homewatt.analysis.study.periods import Period
from homewatt.analysis.study.slot_grid import Gridder, timeline_of

SPRING_FORWARD = Period(date(2018, 3, 10), date(2018, 3, 12))


@pytest.mark.parametrize("late_s", [0, 300])
@pytest.mark.parametrize("slots", [range(-5, 300), range(7, 90), [-1, 0, 1, 5, 6, 200, 283, 284]])
def test_quarter_hours_fall_where_their_minutes_do(slots, late_s):
    grid = timeline_of(SPRING_FORWARD, ZoneInfo("America/Chicago"))
    start_s = grid.edges_s[0] + late_s + 900 * np.array(slots)
    kwh = 1.0 + np.arange(len(start_s))
    by_minute = np.zeros((len(grid.day), 15))
    for start, energy in zip(start_s, kwh, strict=True):
        minutes = (start - grid.edges_s[0]) // 60 + np.arange(15)
        by_minute.flat[minutes[(minutes >= 0) & (minutes < by_minute.size)]] = energy / 15

    load = Gridder(grid)(Series(start_s, start_s + 900, kwh))

    assert load.kwh == pytest.approx(by_minute.sum(axis=1))
    assert load.hours == pytest.approx((by_minute > 0).sum(axis=1) / 60)


def test_a_day_that_the_calendar_skipped_sums_to_nothing():
    grid = timeline_of(Period(date(2011, 12, 29), date(2011, 12, 31)), ZoneInfo("Pacific/Apia"))
    assert grid.by_day(grid.everything).tolist() == [96, 0, 96]
