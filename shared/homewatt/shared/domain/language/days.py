"""Runs of local days, and the calendar that a speaker has in mind."""

from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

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

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def previous(self) -> "Period":
        """The period of the same length that ends where this begins."""
        if self.whole_months:
            return Period(add_months(self.first, -self.whole_months), self.first - DAY)
        return Period(self.first - self.days * DAY, self.first - DAY)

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
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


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
