"""Runs of local days, and the calendar that a speaker has in mind."""

from calendar import MONDAY, SATURDAY, monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from homewatt.shared.contracts.query import FirstAndLast
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.home import Home

DAY = timedelta(days=1)
_SOUTHERN_ZONES = (
    "Australia/", "Pacific/Auckland", "Africa/Johannesburg", "America/Argentina",
    "America/Santiago", "America/Sao_Paulo", "America/Montevideo",
)  # fmt: skip


@dataclass(frozen=True)
class Period:
    """Both days are included."""

    first: date
    last: date

    @staticmethod
    def of(days: FirstAndLast) -> "Period":
        return Period(days.first, days.last)

    @staticmethod
    def of_months(day: date, months: int) -> "Period":
        """Calendar months, from the one that holds this day."""
        return months_from(day.replace(day=1), months)

    @staticmethod
    def ending(last: date, days: int) -> "Period":
        return Period(last - (days - 1) * DAY, last)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def whole_months(self) -> int:
        """How many calendar months it is, or 0 if it starts or ends inside one."""
        if self.first.day != 1 or (self.last + DAY).day != 1:
            return 0
        return 12 * (self.last.year - self.first.year) + self.last.month - self.first.month + 1

    @property
    def label(self) -> str:
        if self.whole_months == 1:
            return f"{self.first:%B %Y}"
        if self.whole_months == 12 and self.first.month == 1:
            return str(self.first.year)
        if self.days == 1:
            return wording.day(self.first)
        return f"{wording.day(self.first)} to {wording.day(self.last)}"

    def __str__(self) -> str:
        """As `label`, but a year that both ends share is said once."""
        if self.first.year == self.last.year and " to " in self.label:
            return f"{self.first:%b} {self.first.day} to {wording.day(self.last)}"
        return self.label

    @property
    def during(self) -> str:
        """`on Jul 4, 2024`, `in July 2024` or `from Jul 4 to Jul 9, 2024`."""
        if self.days == 1:
            return f"on {self}"
        return f"from {self}" if " to " in self.label else f"in {self}"

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def overlap(self, other: "Period") -> "Period | None":
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Period(first, last) if first <= last else None

    def previous(self) -> "Period":
        """What this is compared with when nothing else is named: like with like.

        Whole months give as many months before, and a weekend the weekend before. The start of a
        week, month, quarter or year gives as many days from the start of the one before. Any
        other period gives the days just before it.
        """
        if months := self.whole_months:
            return self.moved(-months)
        is_weekend = self.first.weekday() == SATURDAY and self.days == 2
        starts_a_week = self.first.weekday() == MONDAY and 1 < self.days < 7
        if is_weekend or starts_a_week:
            return days_from(self.first - 7 * DAY, self.days)
        if self.days not in (1, 7):  # a day or a week that starts on the 1st is still just that
            for unit in ("month", "quarter", "year"):
                if unit == "quarter" and self.first.month == 1:
                    continue  # it is taken for the year to date
                whole = unit_holding(self.first, unit)
                if whole.first == self.first and self.last <= whole.last:
                    first = shifted(self.first, -1, unit)
                    return Period(first, min(days_from(first, self.days).last, self.first - DAY))
        return Period.ending(self.first - DAY, self.days)

    def moved(self, months: int) -> "Period":
        if self.whole_months:
            return months_from(add_months(self.first, months), self.whole_months)
        return Period(add_months(self.first, months), add_months(self.last, months))


@dataclass(frozen=True)
class Calendar:
    """With `ahead`, "Friday" is the coming one. Else "July" is the latest that has `data`."""

    today: date
    ahead: bool = False
    data: Period | None = None
    billing_day: int = 1
    day_first: bool = False
    southern: bool = False

    @classmethod
    def of(
        cls, home: Home, today: date, *, ahead: bool = False, data: Period | None = None
    ) -> "Calendar":
        day_first = home.currency not in ("USD", "CAD")
        southern = home.timezone.startswith(_SOUTHERN_ZONES)
        return cls(today, ahead, data, home.billing_day, day_first, southern)

    def year_for(self, in_year: Callable[[int], Period]) -> int:
        """The year that is meant when none is said."""
        earliest = min(self.today.year - 8, self.data.first.year - 1 if self.data else 9999)
        periods = {}
        for year in range(earliest, self.today.year + 5):
            try:
                periods[year] = in_year(year)
            except ValueError:  # February 29
                continue
        if self.ahead:
            return min(year for year, period in periods.items() if period.last >= self.today)
        begun = [year for year, period in periods.items() if period.first <= self.today]
        return max([y for y in begun if self.data and periods[y].overlaps(self.data)] or begun)

    def cycle_holding(self, day: date) -> Period:
        return Period(*cycle_of(day, self.billing_day))


def add_months(day: date, months: int) -> date:
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    _, days_in_month = monthrange(year, month + 1)
    return date(year, month + 1, min(day.day, days_in_month))


def months_from(first: date, count: int = 1) -> Period:
    return Period(first, add_months(first, count) - DAY)


def days_from(first: date, count: int = 1) -> Period:
    return Period(first, first + (count - 1) * DAY)


def shifted(day: date, count: int, unit: str) -> date:
    if unit in ("day", "night", "week"):
        return day + count * (7 if unit == "week" else 1) * DAY
    return add_months(day, count * {"month": 1, "quarter": 3, "year": 12}[unit])


def unit_holding(day: date, unit: str) -> Period:
    """The calendar week (from Monday), weekend, month, quarter or year that a day belongs to."""
    monday = day - day.weekday() * DAY
    if unit in ("week", "weekend"):
        return days_from(monday, 7) if unit == "week" else days_from(monday + 5 * DAY, 2)
    if months := {"month": 1, "quarter": 3, "year": 12}.get(unit):
        return months_from(date(day.year, day.month - (day.month - 1) % months, 1), months)
    return days_from(day)


def nth_weekday(within: Period, weekday: int, nth: int) -> date:
    """`nth` is 1 for the first, and -1 for the last."""
    if nth < 0:
        return within.last - (within.last.weekday() - weekday) % 7 * DAY
    return within.first + ((weekday - within.first.weekday()) % 7 + 7 * (nth - 1)) * DAY
