"""Runs of local days: reading their names, and naming them."""

import re
from datetime import date

from homewatt.shared.domain import wording
from homewatt.shared.domain.language import days
from homewatt.shared.domain.language.days import DAY as DAY
from homewatt.shared.errors import Invalid


def month_start(day: date, months_later: int = 0) -> date:
    return days.add_months(day.replace(day=1), months_later)


class Period(days.Period):
    """With what analysis needs besides: the period to compare with, and a name in a sentence."""

    @staticmethod
    def of_months(first: date, months: int) -> "Period":
        return Period(month_start(first), month_start(first, months) - DAY)

    @staticmethod
    def ending(last: date, days: int) -> "Period":
        return Period(last - (days - 1) * DAY, last)

    def before(self) -> "Period":
        """The like period before: a week, month or year to date gives the same part of the last."""
        if months := self.whole_months:
            return Period.of_months(month_start(self.first, -months), months)
        if self.first.day == 1 and 7 < self.days < 31:
            first = month_start(self.first, -1)
            return Period(first, min(first + (self.days - 1) * DAY, self.first - DAY))
        if self.first.timetuple().tm_yday == 1 and 31 < self.days < 366:
            first = month_start(self.first, -12)
            return Period(first, first + (self.days - 1) * DAY)
        if self.first.weekday() == 0 and 1 < self.days < 7:
            return Period.ending(self.last - 7 * DAY, self.days)
        return Period.ending(self.first - DAY, self.days)

    def overlap(self, other: "Period") -> "Period | None":
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Period(first, last) if first <= last else None

    def __str__(self) -> str:
        if self.first.year == self.last.year and " to " in self.label:
            return f"{self.first:%b} {self.first.day} to {wording.day(self.last)}"
        return self.label

    @property
    def during(self) -> str:
        """`on Jul 4, 2024`, `in July 2024` or `from Jul 4 to Jul 9, 2024`."""
        name = str(self)
        return f"{'on' if self.days == 1 else 'from' if ' to ' in name else 'in'} {name}"


def named_period(name: str, today: date) -> Period:
    """Weeks start on Monday. `last-30-days` ends yesterday, the last day that can be whole."""
    text = re.sub(r"[\s_]+", "-", name.strip().lower())
    if text in ("today", "yesterday"):
        return Period.ending(today - (text == "yesterday") * DAY, 1)
    if found := re.fullmatch(r"(this|last)-(week|month|quarter|year)", text):
        unit = days.unit_holding(today, found[2])
        this = Period(unit.first, unit.last)
        return Period(this.first, today) if found[1] == "this" else this.before()
    if found := re.fullmatch(r"(?:last|past)-([1-9]\d{0,2})-(day|week|month)s?", text):
        if found[2] == "month":
            return Period.of_months(month_start(today, -int(found[1])), int(found[1]))
        return Period.ending(today - DAY, int(found[1]) * (7 if found[2] == "week" else 1))
    if found := re.fullmatch(r"((?:19|20|21)\d\d)(?:-q([1-4])|-(0?[1-9]|1[0-2]))?", text):
        month = 3 * int(found[2]) - 2 if found[2] else int(found[3] or 1)
        months = 3 if found[2] else 1 if found[3] else 12
        return Period.of_months(date(int(found[1]), month, 1), months)
    raise Invalid(
        f"{name!r} is not a period. Use one such as yesterday, last-week, this-month, "
        "last-30-days, 2024, 2024-07 or 2024-Q3, or give the first and last day."
    )
