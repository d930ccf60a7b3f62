"""The readings that a question chose, with how much of them was measured."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import get_args

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.readings.series import Floats, Mask, Readings, Series
from homewatt.analysis.study.inputs import Circuits, Dates, DayType, Selection
from homewatt.analysis.study.periods import DAY, Period, month_start, named_period
from homewatt.analysis.study.report import Report, interval
from homewatt.analysis.study.slot_grid import (
    SLOT_H,
    WHOLE,
    Gridder,
    Load,
    SlotGrid,
    days_of,
    ratio,
    timeline_of,
)
from homewatt.analysis.study.subjects import Subject, named_subject, whole_home_choices
from homewatt.shared.domain import wording
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.home import Home
from homewatt.shared.results import Result

_LONGEST_UNTRIMMED_DAYS = 400
_USUAL_DELAY_DAYS = 3
_MOST_DAYS = 30 * 366


class Coverage(BaseModel):
    first_day: date
    last_day: date
    days: int = Field(description="Days of the chosen type in the period.")
    days_with_data: int
    percent: float = Field(description="Of the chosen time, how much was measured.")


class Insight(Result):
    coverage: Coverage | None = None


@dataclass(frozen=True, eq=False)
class Household:
    home: Home
    today: date
    readings: Readings
    revision: str = ""
    """Of the stored readings that these began as, if that is known."""

    @property
    def all_series(self) -> list[Series]:
        r = self.readings
        channels = (r.imported, r.exported, r.solar, r.consumption, *r.circuits.values())
        return [series for series in channels if series is not None and len(series.kwh)]

    def span(self, series: tuple[Series, ...] = ()) -> Period:
        """The first to the last day of these series, or of any."""
        spans = [days_of(one, self.home.zone) for one in series or self.all_series if len(one.kwh)]
        if not spans:
            raise Conflict("This home has no readings yet. Import a meter file.", code="NO_DATA")
        return Period(min(span.first for span in spans), max(span.last for span in spans))

    def period(self, dates: Dates, span: Period) -> Period:
        """An end that was left open is the data's."""
        if dates.period and (dates.first or dates.last):
            raise Invalid("A period and dates were both given. Give one or the other.")
        if dates.period:
            return named_period(dates.period, self.today)
        first = dates.first or min(span.first, dates.last or span.first)
        last = dates.last or max(span.last, first)
        if first > last:
            raise Invalid(f"The first day, {first}, is after the last, {last}. Swap them.")
        return Period(first, last)

    def gridder(self, period: Period, day_starts_minute: int = 0) -> Gridder:
        if period.days > _MOST_DAYS:
            raise Invalid(f"{period} is over 30 years. Choose a shorter period.")
        return Gridder(timeline_of(period, self.home.zone, day_starts_minute))


@dataclass(frozen=True, eq=False)
class Study:
    household: Household
    grid: Gridder
    subject: Subject
    chosen: Mask
    filters: str = ""
    remarks: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    """Those that were asked for, if there are days between them that were not."""

    @property
    def timeline(self) -> SlotGrid:
        return self.grid.timeline

    @property
    def period(self) -> Period:
        return self.timeline.period

    @property
    def readings(self) -> Readings:
        return self.household.readings

    @property
    def during(self) -> str:
        return f"{self.filters} {self.dates}".strip()

    @property
    def dates(self) -> str:
        return wording.listing([period.during for period in self.periods or [self.period]])

    @cached_property
    def dated(self) -> Mask:
        """The slots of the days that were asked for, before any other filter."""
        return self.timeline.within(self.periods) if self.periods else self.timeline.everything

    @cached_property
    def load(self) -> Load:
        first, *others = map(self.grid, self.subject.series)
        load = sum(others, first)
        if self.subject.less:
            load = load - self.about(self.subject.less).load
        return load.only(self.chosen)

    def about(self, subject: Subject) -> "Study":
        return replace(self, subject=subject)

    def only(self, slots: Mask) -> "Study":
        return replace(self, chosen=self.chosen & slots)

    def whole_home(self) -> "Study":
        """Consumption, unless import alone was measured for much more of this period."""
        choices = [self.about(subject) for subject in whole_home_choices(self.readings)]
        most_hours = max(choice.load.hours.sum() for choice in choices)
        return next(c for c in choices if c.load.hours.sum() >= WHOLE * most_hours)

    def timed(self) -> "Study":
        """Only the readings that tell the time of day."""
        load = self.load
        if not load.timed.any():
            raise Invalid(
                f"Your readings {self.period.during} are {interval(load.typical_step_s)}, so they "
                "cannot show the time of day. Import hourly or finer readings, which most "
                "utilities offer as an interval download.",
                code="TOO_COARSE",
            )
        if np.array_equal(load.timed, load.measured):
            return self
        left_out = "Readings too long to show the time of day were left out."
        chosen = self.chosen & (load.timed | ~load.measured)
        return replace(self, chosen=chosen, remarks=(*self.remarks, left_out))

    @cached_property
    def day_measured(self) -> Floats:
        """For each day, the measured fraction of its chosen time; NaN if none of it is chosen."""
        by_day = self.timeline.by_day
        return ratio(by_day(self.load.hours), SLOT_H * by_day(self.chosen))

    @cached_property
    def daily_kwh(self) -> Floats:
        """NaN on days that are not whole."""
        whole = self.day_measured >= WHOLE
        return np.where(whole, self.timeline.by_day(self.load.kwh), np.nan)

    @cached_property
    def measured_days(self) -> float:
        return float(np.nansum(self.day_measured))

    @property
    def daily_mean_kwh(self) -> float | None:
        """A day that was half measured counts as half a day; less than one day gives no mean."""
        return self.load.total_kwh / self.measured_days if self.measured_days >= WHOLE else None

    @property
    def hourly_kw(self) -> Floats:
        by_hour = self.timeline.by_hour
        return ratio(by_hour(self.load.kwh), by_hour(self.load.hours))

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(
            first_day=self.period.first,
            last_day=self.period.last,
            days=int(np.isfinite(self.day_measured).sum()),
            days_with_data=int((self.day_measured > 0).sum()),
            percent=round(100 * self.load.hours.sum() / (SLOT_H * max(1, self.chosen.sum())), 2),
        )

    def gap_note(self) -> str | None:
        seen = self.coverage
        if seen.percent >= 99.5 and seen.days_with_data == seen.days:
            return None
        days = f"{seen.days_with_data:,} of {wording.count(seen.days, 'day')}, and "
        return (
            f"Readings cover {days * (seen.days_with_data < seen.days)}{seen.percent:.1f}% of the "
            f"time, {self.period.during}. What is missing is left out, not counted as zero."
        )

    def report(self) -> Report:
        report = Report(self.household.home, self.remarks)
        if gap := self.gap_note():
            report.note(gap)
        for estimate in self.readings.estimates.values():
            report.note(*estimate.notes)
        if self.subject.flow == "import":
            report.note("This is what came from the grid. Solar used in the home is not in it.")
        if (step_s := int(self.load.step_s.max())) > 26 * 3600:
            report.note(
                f"Some readings are {interval(step_s)}. Each is spread evenly over its days, so "
                "a figure for part of one is an estimate."
            )
        return report


def study(
    household: Household, asked: Dates, period: Period | None = None, subject: Subject | None = None
) -> Study:
    """Refused with NO_DATA, naming the latest such period that has some, if none is chosen."""
    span = household.span()
    names = asked.circuits if isinstance(asked, Circuits) else []
    named = subject or named_subject(household.readings, names)
    choices = [named] if named else whole_home_choices(household.readings)
    span = household.span(tuple(series for choice in choices for series in choice.series))
    period = period or household.period(asked, span)
    if not (held := period.overlap(span)):
        raise no_data(period, span, choices[0])
    if period.days > _LONGEST_UNTRIMMED_DAYS:
        period = held
    if period.last >= household.today:  # days to come, or just gone, are not yet missing
        is_current = (household.today - span.last).days <= _USUAL_DELAY_DAYS
        period = Period(period.first, held.last if is_current else household.today)

    found = _filtered(household, asked, period, choices[0])
    found = found if named else found.whole_home()
    if not found.chosen.any():
        raise Invalid(f"No day of that type falls {period.during}. Choose other days or dates.")
    if not found.load.measured.any():
        raise no_data(period, span, found.subject, found.filters)
    return found.timed() if hour_window(asked) else found


def no_data(period: Period, span: Period, subject: Subject, filters: str = "") -> Conflict:
    latest = Period.ending(span.last, period.days).overlap(span) or span
    if period.whole_months == 1:
        whole = Period.of_months(month_start(span.last + DAY, -1), 1)
        latest = whole if whole.first >= span.first else latest
    of = f" for {subject.who}" if subject.who != "your home" else ""
    when = f"{filters} {period.during}".strip()
    held = f"Your readings are all {span.during}"
    if latest != span:
        held = f"Your readings run from {wording.day(span.first)} to {wording.day(span.last)}"
    offer = f"; try {latest}, the latest such period with data" if latest != span else ""
    return Conflict(
        f"There is no data{of} {when}. {held}{offer}.",
        code="NO_DATA",
        latest_from=latest.first.isoformat(),
        latest_to=latest.last.isoformat(),
    )


def hour_window(asked: Dates) -> tuple[float, float] | None:
    if not isinstance(asked, Selection):
        return None
    start, end = asked.from_hour or 0, 24 if asked.to_hour is None else asked.to_hour
    if start == asked.to_hour and start % 24:
        raise Invalid("The hours start and end at the same time. The end hour is not included.")
    return None if start % 24 == end % 24 else (start % 24, end or 24)


def _filtered(household: Household, asked: Dates, period: Period, subject: Subject) -> Study:
    window = hour_window(asked)
    one_night = window is not None and window[0] > window[1] and period.days == 1
    grid = household.gridder(period, round(60 * window[0]) if window and one_night else 0)
    chosen, filters = grid.timeline.everything, []
    if window:
        chosen = grid.timeline.between(*window)
        next_day = " the next morning, starting" * one_night
        filters.append(f"between {clock(window[0])} and {clock(window[1])}{next_day}")
    if isinstance(asked, Selection) and asked.days != "all":
        weekday = grid.timeline.weekday
        if asked.days in ("weekday", "weekend"):
            chosen = chosen & ((weekday < 5) == (asked.days == "weekday"))
            filters.append(f"on {asked.days}s")
        else:
            chosen = chosen & (weekday == get_args(DayType).index(asked.days) - 3)
            filters.append(f"on {asked.days.title()}s")
    return Study(household, grid, subject, chosen, " ".join(filters))
