"""Between UTC epoch seconds and a zone's wall clock, for whole arrays at a time."""

from bisect import bisect_left
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.readings.series import Seconds

DAY_S = 86_400
EPOCH = date(1970, 1, 1)


@lru_cache(maxsize=4096)
def midnight_s(day: date, zone: ZoneInfo) -> int:
    """The day's first instant, also where the clocks skip or repeat midnight."""
    return int(datetime.combine(day, time(), zone).timestamp())


@lru_cache(maxsize=4096)
def day_end_s(day: date, zone: ZoneInfo) -> int:
    return midnight_s(day + timedelta(1), zone)


def local_day(instant_s: int, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(instant_s, zone).date()


@lru_cache(maxsize=256)
def offset_stretches(start_s: int, end_s: int, zone: ZoneInfo) -> tuple[tuple[int, int, int], ...]:
    """Start, end and UTC offset of each stretch between clock changes."""
    first, last = (datetime.fromtimestamp(instant, UTC).year for instant in (start_s, end_s))
    changes = [at for year in range(first, last + 1) for at in _changes(zone, year)]
    starts = [start_s, *(at for at in changes if start_s < at < end_s)]
    ends = [*starts[1:], end_s]
    return tuple((at, end, _offset_s(at, zone)) for at, end in zip(starts, ends, strict=True))


def wall_seconds(instants_s: Seconds, zone: ZoneInfo) -> Seconds:
    """Sorted instants as seconds since the wall clock's 1970-01-01 00:00."""
    stretches = np.array(offset_stretches(int(instants_s[0]), int(instants_s[-1]) + 1, zone))
    counts = np.diff(np.searchsorted(instants_s, stretches[:, 1]), prepend=0)
    return np.asarray(instants_s + np.repeat(stretches[:, 2], counts))


def weekday_of(day_numbers: Seconds) -> Seconds:
    """0 is Monday; the days are counted from 1970-01-01, a Thursday."""
    return (day_numbers + 3) % 7


@lru_cache(maxsize=2048)
def _changes(zone: ZoneInfo, year: int) -> tuple[int, ...]:
    start, end = ((date(each, 1, 1) - EPOCH).days * DAY_S for each in (year, year + 1))
    probes = [*range(start, end, 5 * DAY_S), end]
    return tuple(
        _change_within(range(low, high + 1), zone)
        for low, high in pairwise(probes)
        if _offset_s(low, zone) != _offset_s(high, zone)
    )


def _change_within(span_s: range, zone: ZoneInfo) -> int:
    before = _offset_s(span_s[0], zone)
    return span_s[bisect_left(span_s, True, key=lambda at: _offset_s(at, zone) != before)]


def _offset_s(instant_s: int, zone: ZoneInfo) -> int:
    return int((datetime.fromtimestamp(instant_s, zone).utcoffset() or timedelta()).total_seconds())
