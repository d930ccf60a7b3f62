"""A tariff's holidays: dates, yearly rules, or a country's public holidays."""

import calendar
import re
from datetime import date, timedelta
from functools import lru_cache

from dateutil.easter import easter

from homewatt.analysis.tariffs.windows import DAY_NAMES, MONTHS, days_of_year, name_index

_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_NTH_WEEKDAY = re.compile(rf"({'|'.join(_ORDINALS)}) (\w+) (?:of|in) (\w+)")
_COUNTRY = re.compile(r"([A-Z]{2})(?:-(\w{1,3}))?")
# How a rule may end, and which way each weekend day then moves.
_MOVES: dict[str, dict[int, int]] = {
    " observed": {calendar.SATURDAY: -1, calendar.SUNDAY: 1},
    " or next weekday": {calendar.SATURDAY: 1, calendar.SUNDAY: 1},
    " or monday if sunday": {calendar.SUNDAY: 1},
}
_DAYS_AFTER_EASTER = {"good friday": -2, "easter monday": 1}
# The Ontario Energy Board's time-of-use holidays, which are not the province's statutory ones.
_ONTARIO = (
    "Jan 1 or next weekday",
    "third Monday of February",
    "Good Friday",
    "Victoria Day",
    "Jul 1 or next weekday",
    "first Monday of August",
    "first Monday of September",
    "second Monday of October",
    "Dec 25 or next weekday",
    "Dec 26 or next weekday",
)


@lru_cache(maxsize=1024)
def holidays_in(rules: tuple[str, ...], year: int) -> frozenset[date]:
    """One that is moved off a weekend takes the first weekday that is not a holiday already."""
    rules = tuple(each for rule in rules for each in (_ONTARIO if rule == "CA-ON" else [rule]))
    own_dates = {rule: holiday_dates(rule, year) for rule in rules}
    days = {day for dates in own_dates.values() for day in dates}
    steps = {
        day: moves[day.weekday()]
        for rule, dates in own_dates.items()
        for ending, moves in _MOVES.items()
        for day in dates
        if rule.lower().endswith(ending) and day.weekday() in moves
    }
    for day, step in sorted(steps.items()):
        while day in days or day.weekday() >= calendar.SATURDAY:
            day += timedelta(step)
        days.add(day)
    return frozenset(days)


def holiday_dates(rule: str, year: int) -> tuple[date, ...]:
    """Before any is moved off a weekend, unless a country's calendar does that."""
    try:
        return _dates(rule, year)
    except (ValueError, NotImplementedError):
        raise ValueError(
            f"{rule!r} is not a holiday. Write Jul 4, Jul 4 observed, Dec 26 or next weekday, "
            "last Monday of May, Good Friday, 2026-04-03, or a country such as US or CA-ON"
        ) from None


def _dates(rule: str, year: int) -> tuple[date, ...]:
    if country := _COUNTRY.fullmatch(rule):
        import holidays

        return tuple(holidays.country_holidays(country[1], subdiv=country[2], years=year))
    rule = re.sub(f"({'|'.join(_MOVES)})$", "", rule.lower())
    if rule.startswith("day after "):
        return tuple(day + timedelta(1) for day in _dates(rule.replace("day after ", ""), year))
    if rule[:4].isdecimal():
        return (date.fromisoformat(rule),)
    if rule in _DAYS_AFTER_EASTER:
        return (easter(year) + timedelta(_DAYS_AFTER_EASTER[rule]),)
    if rule == "victoria day":  # the last Monday before 25 May
        return (date(year, 5, 24) - timedelta(date(year, 5, 24).weekday()),)
    if nth := _NTH_WEEKDAY.fullmatch(rule):
        weekday, month = name_index(nth[2], DAY_NAMES[:7]), name_index(nth[3], MONTHS)
        if weekday is None or month is None:
            raise ValueError
        days = [week[weekday] for week in calendar.Calendar().monthdayscalendar(year, month + 1)]
        return (date(year, month + 1, [day for day in days if day][_ORDINALS[nth[1]]]),)
    start, end = days_of_year(rule)
    if end - start != 1:
        raise ValueError
    if start == 59 and not calendar.isleap(year):
        return ()
    return ((date(2000, 1, 1) + timedelta(start)).replace(year=year),)
