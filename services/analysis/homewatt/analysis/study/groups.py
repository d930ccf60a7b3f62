"""A study's slots gathered into hours, days, months, days of the week and the like."""

from calendar import day_name
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.study.periods import month_start
from homewatt.analysis.study.report import moment
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import SLOT_H, WHOLE, ratio, sums
from homewatt.shared.contracts.query import Grouping, Stretch
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import DAY, Period

_SEASON_MONTHS = {12: "Dec–Feb", 3: "Mar–May", 6: "Jun–Aug", 9: "Sep–Nov"}
_UNIT_NAMES = {
    "15min": "quarter hour",
    "weekday": "day of the week",
    "hour_of_day": "hour of the day",
    "circuit": "appliance",
}
_RUNS_OF_DAYS = ("weekend", "week", "month", "bill", "season", "year")
# A month that lacks three days would pass for the cheapest, so a longer stretch needs more.
_WHOLE_RUN = 0.98


@dataclass(frozen=True, eq=False)
class Groups:
    """Those that hold chosen time, in order. With no `by` there is one."""

    study: Study
    by: Grouping | None
    keys: Indices
    """A group's first day as an ordinal, its first second, its weekday or its hour."""
    of_slot: Indices
    """For each slot. One that is not chosen counts in no group, whatever it says."""
    inside: Floats
    """How much of each lies within the study's days."""

    @cached_property
    def measured(self) -> Floats:
        """How much of each was measured, from 0 to 1."""
        chosen_hours = SLOT_H * self._sums(self.study.chosen)
        return ratio(self._sums(self.study.load.hours), chosen_hours) * self.inside

    @cached_property
    def whole(self) -> Mask:
        return self.measured >= (_WHOLE_RUN if self.by in _RUNS_OF_DAYS else WHOLE)

    def sum(self, of_slots: Floats | Mask) -> Floats:
        """NaN where nothing was measured."""
        totals = self._sums(of_slots * self.study.load.measured)
        return np.where(self.measured > 0, totals, np.nan)

    def highest(self, of_slots: Floats) -> Floats:
        counted, most = self.study.load.measured, np.full(len(self.keys), np.nan)
        np.fmax.at(most, self.of_slot[counted], of_slots[counted])
        return most

    def holding(self, slots: Mask) -> Mask:
        return self._sums(slots & self.study.chosen) > 0

    def slots(self, groups: Mask) -> Mask:
        return groups[self.of_slot] & self.study.chosen

    def days(self, index: int) -> Period:
        day = date.fromordinal(int(self.keys[index]))
        return stretch_holding(day, self.by, self.study.household.home.billing_day)

    def label(self, index: int) -> str:
        """As on a chart."""
        key = int(self.keys[index])
        match self.by:
            case "15min" | "hour":
                start = self.study.timeline.time_at(key)
                return (
                    f"{start:%H:%M}" if self.study.period.days == 1 else f"{start:%Y-%m-%d %H:%M}"
                )
            case "weekday":
                return day_name[key]
            case "hour_of_day":
                return f"{key:02}:00"
            case "season":
                first = date.fromordinal(key)
                next_year = f"/{(first.year + 1) % 100:02}" if first.month == 12 else ""
                return f"{_SEASON_MONTHS[first.month]} {first.year}{next_year}"
        return date.fromordinal(key).isoformat()[: {"year": 4, "month": 7}.get(self.by or "", 10)]

    def name(self, index: int) -> str:
        """As in a sentence."""
        key = int(self.keys[index])
        match self.by:
            case "15min" | "hour":
                return moment(self.study.timeline.time_at(key))
            case "hour_of_day":
                return f"{wording.clock(key)} to {wording.clock(key + 1)}"
            case "weekday" | "season":
                return self.label(index)
            case "day":
                return f"{date.fromordinal(key):%A}, {self.days(index)}"
            case "night":
                return f"the night of {self.days(index)}"
        return str(self.days(index))

    def _sums(self, of_slots: Floats | Mask) -> Floats:
        return sums(self.of_slot, of_slots, len(self.keys))


def groups_of(found: Study, by: Grouping | None) -> Groups:
    timeline = found.timeline
    key_of_slot, length_days = _keys(found, by)
    keys, firsts = np.unique(key_of_slot[found.chosen], return_index=True)
    of_slot = np.searchsorted(keys, key_of_slot).clip(max=len(keys) - 1)
    inside = np.ones(len(keys))
    if length_days is not None:
        counted = found.dated & (timeline.weekday >= 5 if by == "weekend" else True)
        day_starts = np.diff(timeline.day, prepend=-1) > 0
        held_days = sums(of_slot, counted & day_starts & (keys[of_slot] == key_of_slot), len(keys))
        inside = held_days / length_days[timeline.day[found.chosen][firsts]]
    elif by == "night":
        slots = sums(of_slot, found.chosen, len(keys))
        share = slots / np.median(slots)
        inside = np.where(share >= 7 / 8, 1, share)  # the night that loses an hour is still one
    return Groups(found, by, keys, of_slot, inside)


def ranked(values: Floats, whole: Mask, lowest: bool = False) -> Indices:
    """Best first. A group that is short of readings may be the highest, but never the lowest."""
    known = np.isfinite(values)
    usable = np.flatnonzero(known & whole if lowest and (known & whole).any() else known)
    return usable[np.argsort(values[usable].round(9) * (1 if lowest else -1), kind="stable")]


def natural_stretch(found: Study) -> Stretch:
    days = found.period.days
    if days <= 2 and np.array_equal(found.load.timed, found.load.measured):
        return "hour"
    return "day" if days <= 62 else "week" if days <= 150 else "month" if days <= 3000 else "year"


def unit_name(by: str) -> str:
    return _UNIT_NAMES.get(by, by)


def stretch_holding(day: date, by: Grouping | None, billing_day: int) -> Period:
    match by:
        case "week" | "weekend":
            return Period.ending(day + (6 - day.weekday()) * DAY, 7 if by == "week" else 2)
        case "month":
            return Period.of_months(day, 1)
        case "bill":
            return Period(*cycle_of(day, billing_day))
        case "season":
            return Period.of_months(month_start(day, -(day.month % 3)), 3)
        case "year":
            return Period.of_months(day.replace(month=1, day=1), 12)
    return Period(day, day)


def _keys(found: Study, by: Grouping | None) -> tuple[Indices, Indices | None]:
    """Each slot's key; and for runs of days, the length of the one that each day is in."""
    timeline = found.timeline
    ordinal = timeline.day + timeline.period.first.toordinal()
    if by in _RUNS_OF_DAYS:
        stretches: list[Period] = []
        for day in timeline.dates:
            if stretches and day <= stretches[-1].last:
                stretches.append(stretches[-1])
            else:
                stretches.append(stretch_holding(day, by, found.household.home.billing_day))
        first_days = np.array([stretch.first.toordinal() for stretch in stretches])
        return first_days[timeline.day], np.array([stretch.days for stretch in stretches])
    match by:
        case "15min":
            return timeline.edges_s[:-1], None
        case "hour":
            return timeline.edges_s[:-1] - 60 * (timeline.minute % 60), None
        case "night":  # a morning belongs to the evening before
            if timeline.minute[0] != 0:  # its days already start in the evening
                return ordinal, None
            return np.where(timeline.minute < 12 * 60, ordinal - 1, ordinal), None
        case "day":
            return ordinal, None
        case "weekday":
            return timeline.weekday, None
        case "hour_of_day":
            return timeline.hour, None
    return np.zeros_like(ordinal), None
