"""A tariff's holidays: dates, yearly rules, or a country's public holidays."""

import calendar
import re
from datetime import date, timedelta
from functools import lru_cache

from homewatt.analysis.tariffs.windows import DAY_NAMES, MONTHS, days_of_year, name_index

_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_NTH_WEEKDAY = re.compile(rf"({'|'.join(_ORDINALS)}) (\w+) (?:of|in) (\w+)")
_COUNTRY = re.compile(r"([A-Z]{2})(?:-(\w{1,3}))?")
_OBSERVED_SHIFT_DAYS = {calendar.SATURDAY: -1, calendar.SUNDAY: 1}


@lru_cache(maxsize=4096)
def holiday_dates(rule: str, year: int) -> tuple[date, ...]:
    try:
        return _dates(rule, year)
    except (ValueError, NotImplementedError):
        raise ValueError(
            f"{rule!r} is not a holiday. Write Jul 4, Jul 4 observed, last Monday of May, "
            "2026-04-03, or a country such as US or CA-ON"
        ) from None


def _dates(rule: str, year: int) -> tuple[date, ...]:
    if country := _COUNTRY.fullmatch(rule):
        import holidays

        return tuple(holidays.country_holidays(country[1], subdiv=country[2], years=year))
    if rule[:4].isdecimal():
        return (date.fromisoformat(rule),)
    if nth := _NTH_WEEKDAY.fullmatch(rule.lower()):
        weekday, month = name_index(nth[2], DAY_NAMES[:7]), name_index(nth[3], MONTHS)
        if weekday is None or month is None:
            raise ValueError
        days = [week[weekday] for week in calendar.Calendar().monthdayscalendar(year, month + 1)]
        return (date(year, month + 1, [day for day in days if day][_ORDINALS[nth[1]]]),)
    start, end = days_of_year(rule.removesuffix(" observed"))
    if end - start != 1:
        raise ValueError
    in_leap_year = date(2000, 1, 1) + timedelta(start)
    if start == 59 and not calendar.isleap(year):
        return ()
    when = in_leap_year.replace(year=year)
    if rule.endswith(" observed"):
        return when, when + timedelta(_OBSERVED_SHIFT_DAYS.get(when.weekday(), 0))
    return (when,)
