"""Periods as the API names them, such as `last-month` and `2024-Q3`."""

import re
from datetime import date

from homewatt.shared.domain.language import days
from homewatt.shared.domain.language.days import DAY as DAY
from homewatt.shared.domain.language.days import Period as Period
from homewatt.shared.errors import Invalid


def month_start(day: date, months_later: int = 0) -> date:
    return days.add_months(day.replace(day=1), months_later)


def named_period(name: str, today: date) -> Period:
    """Weeks start on Monday. `last-30-days` ends yesterday, the last day that can be whole."""
    text = re.sub(r"[\s_]+", "-", name.strip().lower())
    if text in ("today", "yesterday"):
        return Period.ending(today if text == "today" else today - DAY, 1)
    if found := re.fullmatch(r"(this|last)-(week|month|quarter|year)", text):
        this = days.unit_holding(today, found[2])
        return Period(this.first, today) if found[1] == "this" else this.previous()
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
