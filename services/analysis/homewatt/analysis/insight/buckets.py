"""A study's energy by quarter hour, hour, day, week, month, season or year."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from homewatt.analysis.insight.inputs import Bucket
from homewatt.analysis.insight.periods import DAY, Period, month_start
from homewatt.analysis.insight.report import moment
from homewatt.analysis.insight.study import Study
from homewatt.analysis.insight.timeline import SLOT_H, WHOLE, Timeline, ratio
from homewatt.analysis.series import Floats, Indices, Mask

_SEASON_MONTHS = {12: "Dec–Feb", 3: "Mar–May", 6: "Jun–Aug", 9: "Sep–Nov"}
UNITS: dict[Bucket, str] = {"15min": "quarter hour"}


@dataclass(frozen=True, eq=False)
class Buckets:
    """Those that hold chosen time. `kwh` is NaN where nothing was measured."""

    by: Bucket
    timeline: Timeline
    first_slot: Indices
    kwh: Floats
    whole: Mask

    def extreme(self, highest: bool) -> int:
        """A bucket that is short of readings may be the highest, but never the lowest."""
        if highest:
            return int(np.nanargmax(self.kwh))
        candidates = np.where(self.whole, self.kwh, np.nan) if self.whole.any() else self.kwh
        return int(np.nanargmin(candidates))

    def label(self, index: int) -> str:
        start = self.timeline.time_of(self.first_slot[index])
        if self.by in ("15min", "hour"):
            return f"{start:%H:%M}" if self.timeline.period.days == 1 else f"{start:%Y-%m-%d %H:%M}"
        first = _containing(start.date(), self.by).first
        if self.by == "season":
            return (
                f"{_SEASON_MONTHS[first.month]} {first.year}"
                + f"/{(first.year + 1) % 100:02}" * (first.month == 12)
            )
        return first.isoformat()[: {"year": 4, "month": 7}.get(self.by, 10)]

    def name(self, index: int) -> str:
        """As it reads in a sentence."""
        start = self.timeline.time_of(self.first_slot[index])
        if self.by in ("15min", "hour"):
            return f"the one from {moment(start)}"
        period = _containing(start.date(), self.by)
        if self.by == "day":
            return f"{start:%A}, {period}"
        return self.label(index) if self.by == "season" else str(period)


def natural_bucket(found: Study) -> Bucket:
    days = found.period.days
    if days <= 2 and np.array_equal(found.load.timed, found.load.measured):
        return "hour"
    return "day" if days <= 62 else "week" if days <= 150 else "month" if days <= 3000 else "year"


def buckets(found: Study, by: Bucket) -> Buckets:
    timeline = found.timeline
    inside: Floats | float = 1.0
    if by in ("15min", "hour"):
        starts = np.flatnonzero(timeline.minute % (15 if by == "15min" else 60) == 0)
        starts = np.union1d([0], starts) if starts[0] else starts
    else:
        periods = [_containing(timeline.period.first, by)]
        while periods[-1].last < timeline.period.last:
            periods.append(_containing(periods[-1].last + DAY, by))
        first_days = np.array([max(0, (p.first - timeline.period.first).days) for p in periods])
        starts = np.searchsorted(timeline.day, first_days)
        inside = np.diff(first_days, append=timeline.period.days) / [p.days for p in periods]
    starts = np.minimum(starts, len(timeline.day) - 1)
    hours = np.add.reduceat(found.load.hours, starts)
    chosen_hours = np.add.reduceat(SLOT_H * found.chosen, starts)
    kwh = np.where(hours > 0, np.add.reduceat(found.load.kwh, starts), np.nan)
    whole = ratio(hours, chosen_hours) * inside >= WHOLE
    kept = chosen_hours > 0
    return Buckets(by, timeline, starts[kept], kwh[kept], whole[kept])


def _containing(day: date, by: Bucket) -> Period:
    if by == "day":
        return Period(day, day)
    if by == "week":
        return Period.ending(day + (6 - day.weekday()) * DAY, 7)
    months_back, months = {"month": (0, 1), "season": (day.month % 3, 3)}.get(
        by, (day.month - 1, 12)
    )
    return Period.of_months(month_start(day, -months_back), months)
