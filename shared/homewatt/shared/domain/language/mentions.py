"""The smallest phrases that name days: a date, a month, a season, a holiday, "last week"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from dateutil.easter import easter

from homewatt.shared.domain.language.days import (
    DAY,
    Calendar,
    Period,
    days_from,
    months_from,
    nth_weekday,
    shifted,
    unit_holding,
)
from homewatt.shared.domain.language.words import Span, Words

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri)"
UNIT = r"(?:day|night|week|month|quarter|year)"
THROUGH = r"(?:-|to|through|until|up to|up until)"
YEAR = r"(?:19[7-9]\d|20\d\d)(?!:?\d| ?(?:kw|rpm|w\b|watt|sq|dollar))"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b(?!:\d|[%°]| ?(?:[ap]m|kw|degree|percent|hour|days|week))"
_NAMED_DAY = rf"(?:(?:{WEEKDAY}|sat|sun),? )?(?:the )?"
_CYCLE = r"(?:billing (?:cycle|period|month)|cycle)"
_SEASON_STARTS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "prior": -1, "next": 1, "coming": 1}


def _month(year: int, month: int) -> Period:
    return months_from(date(year, month, 1))


_HOLIDAYS: dict[str, Callable[[int], date]] = {
    "christmas eve": lambda year: date(year, 12, 24),
    "christmas": lambda year: date(year, 12, 25),
    "boxing day": lambda year: date(year, 12, 26),
    "new year'?s? eve": lambda year: date(year, 12, 31),
    "new year(?:'?s)?": lambda year: date(year, 1, 1),
    "valentine'?s": lambda year: date(year, 2, 14),
    "st\\.? patrick'?s": lambda year: date(year, 3, 17),
    "juneteenth": lambda year: date(year, 6, 19),
    "independence day": lambda year: date(year, 7, 4),
    "halloween": lambda year: date(year, 10, 31),
    "veteran'?s'? day": lambda year: date(year, 11, 11),
    "good friday": lambda year: easter(year) - 2 * DAY,
    "easter monday": lambda year: easter(year) + DAY,
    "easter(?: sunday)?": easter,
    "(?:mlk|martin luther king) day": lambda year: nth_weekday(_month(year, 1), 0, 3),
    "president'?s'? day": lambda year: nth_weekday(_month(year, 2), 0, 3),
    "memorial day": lambda year: nth_weekday(_month(year, 5), 0, -1),
    "labou?r day": lambda year: nth_weekday(_month(year, 9), 0, 1),
    "thanksgiving": lambda year: nth_weekday(_month(year, 11), 3, 4),
    "black friday": lambda year: nth_weekday(_month(year, 11), 3, 4) + DAY,
}


@dataclass
class Mention:
    """Days that may still lack their year, which the rest of the sentence can supply."""

    in_year: Callable[[int], Period]
    year: int | None = None
    is_year: bool = False


def fixed(period: Period) -> Mention:
    return Mention(lambda _: period, period.first.year)


def read_mentions(words: Words, calendar: Calendar) -> list[Span[Mention]]:
    found = [
        *_ends_of_data(words, calendar),
        *_numeric_dates(words, calendar),
        *_named_dates(words),
        *_holidays(words),
        *_parts_of_year(words, calendar),
        *_relative(words, calendar),
        *words.take(rf"(?<![\d$.]){YEAR}", lambda m: _whole_year(int(m[0]))),
    ]
    if calendar.ahead or not found:
        found += _days_of_month(words, calendar)
    return sorted(found, key=lambda span: span.start)


def _ends_of_data(words: Words, calendar: Calendar) -> list[Span[Mention]]:
    """The "latest week" and the "first month of my data" count from the readings, not today."""

    def end(match: re.Match[str]) -> Mention | None:
        data, count, unit = calendar.data, int(match[2] or 1), match[3]
        if data is None or not count or (match[1] in ("last", "1st") and not match[4]):
            return None
        if match[1] in ("1st", "earliest"):
            return fixed(Period(data.first, shifted(data.first, count, unit) - DAY))
        after = (data.last + DAY).replace(day=1) if unit == "month" else data.last + DAY
        after = after if after > data.first else data.last + DAY
        return fixed(Period(shifted(after, -count, unit), after - DAY))

    return words.take(
        r"\b(latest|newest|most recent|earliest|last|1st) (?:(\d{1,3}) )?(?:full |whole )?"
        r"(day|week|month|year)s?\b( (?:(?:of|in|with) (?:the |my |our )?(?:data|readings|file)"
        r"|(?:that )?you have(?: data for)?|on (?:file|record)))?",
        end,
    )


def _days_of_month(words: Words, calendar: Calendar) -> list[Span[Mention]]:
    """The nearest "20th". Going forward, a second one comes after the first."""
    day, step = calendar.today, DAY if calendar.ahead else -DAY

    def nearest(match: re.Match[str]) -> Mention:
        nonlocal day
        found = day
        while found.day != int(match[1]):
            found += step
        day = found if calendar.ahead else day
        return fixed(days_from(found))

    cued = r"(?:(?<=on )|(?<=from )|(?<=to )|(?<=until )|(?<=back )|(?<=by ))"
    ends = r"(?= *(?:$|[,.?!\0]|(?:to|until|through|and|at|for|so|please)\b))"
    return words.take(rf"{cued}the ([1-9]|[12]\d|3[01])(?:st|nd|rd|th){ends}", nearest)


def _whole_year(year: int | None) -> Mention:
    return Mention(lambda year: months_from(date(year, 1, 1), 12), year, is_year=True)


def _the_year(data: Period | None) -> Mention:
    """Where the readings end early in a year, "the year" is their last twelve months."""
    if data is None or data.last.month > 9 or data.first.year == data.last.year:
        return _whole_year(None)
    return fixed(Period(shifted(data.last + DAY, -1, "year"), data.last))


def _days(month: int | str, first: str, last: str | None = None, year: str = "") -> Mention:
    number = MONTHS.index(month[:3]) + 1 if isinstance(month, str) else month

    def in_year(year: int) -> Period:
        return Period(date(year, number, int(first)), date(year, number, int(last or first)))

    full_year = int(year) + (2000 if len(year) == 2 else 0) if year else None
    if in_year(full_year or 2000).days < 1 or not 1970 <= (full_year or 2000) < 2200:
        raise ValueError("no such days")
    return Mention(in_year, full_year)


def _numeric_dates(words: Words, calendar: Calendar) -> list[Span[Mention]]:
    def slashed(match: re.Match[str]) -> Mention:
        one, two = int(match[1]), int(match[2])
        day_first = one > 12 or (two <= 12 and (calendar.day_first or "." in match[0]))
        month, day = (two, one) if day_first else (one, two)
        return _days(month, str(day), year=match[3] or "")

    def month(year: str, number: str) -> Mention:
        _month(int(year), int(number))
        return Mention(lambda year: _month(year, int(number)), int(year))

    return [
        *words.take(
            r"\b(\d{4})[-/](\d\d?)[-/](\d\d?)\b", lambda m: _days(int(m[2]), m[3], year=m[1])
        ),
        *words.take(r"\b(\d\d?)[-.](\d\d?)[-.](\d{4})\b", slashed),
        *words.take(r"\b(?!24/7)(\d\d?)/(\d\d?)(?:/(\d{4}|\d\d))?\b(?!/)", slashed),
        *words.take(rf"\b({YEAR})-(0\d|1[0-2])\b(?!-)", lambda m: month(m[1], m[2])),
        *words.take(rf"(?<![\d/])(\d\d?)/({YEAR})", lambda m: month(m[2], m[1])),
    ]


def _named_dates(words: Words) -> list[Span[Mention]]:
    def days_then_month(match: re.Match[str]) -> Mention | None:
        has_own_month = re.search(rf"\b{MONTH} $", match.string[: match.start()])
        return None if has_own_month else _days(match[3], match[1], match[2])

    onward = rf" ?{THROUGH} ?(?:the )?"
    month_first, day_first = rf"({MONTH})\.? ?(?:the )?{_DAY}", rf"{_DAY} (?:of )?({MONTH})"
    alone = rf"(?! (?:of )?{MONTH})"
    spans = []
    for before, join in (("between ", " and (?:the )?"), (_NAMED_DAY, onward)):
        spans += words.take(
            rf"\b{before}{month_first}{join}{_DAY}{alone}", lambda m: _days(m[1], m[2], m[3])
        )
        spans += words.take(
            rf"\b{before}(?:the )?{_DAY}{join}{day_first}(?! \d\d?\b)",
            days_then_month,
        )
    return [
        *spans,
        *words.take(rf"\b{_NAMED_DAY}{month_first}", lambda m: _days(m[1], m[2])),
        *words.take(rf"\b{_NAMED_DAY}{day_first}", lambda m: _days(m[2], m[1])),
    ]


def _holidays(words: Words) -> list[Span[Mention]]:
    def holiday(match: re.Match[str]) -> Mention:
        day_in = list(_HOLIDAYS.values())[(match.lastindex or 1) - 1]
        return Mention(lambda year: days_from(day_in(year)))

    names = "|".join(f"({name})" for name in _HOLIDAYS)
    return words.take(rf"\b(?:{names})(?: day)?\b", holiday)


def _parts_of_year(words: Words, calendar: Calendar) -> list[Span[Mention]]:
    def months(first: int, count: int) -> Mention:
        return Mention(lambda year: months_from(date(year, first, 1), count))

    def month(match: re.Match[str]) -> Mention | None:
        before, after = match.string[: match.start()], match.string[match.end() :]
        is_verb = re.match(r" (?:i|we|be|have|not|need|want|use)\b", after)
        if match[1] == "may" and is_verb and not re.search(r"\b(?:in|of|for|during) $", before):
            return None
        return months(MONTHS.index(match[1][:3]) + 1, 1)

    def season(match: re.Match[str]) -> Mention | None:
        before = match.string[: match.start()]
        named = re.search(r"(?:^|\b(?:the|in|this|last|next|during|for|vs|and|or|than) )$", before)
        if match[1] == "fall" and not named and not re.match(r" \d", match.string[match.end() :]):
            return None  # the verb
        return months((_SEASON_STARTS[match[1]] + (5 if calendar.southern else -1)) % 12 + 1, 3)

    return [
        *words.take(rf"\b(?:the month of )?({MONTH})", month),
        *words.take(rf"\b({'|'.join(_SEASON_STARTS)})(?:time| months| season)?\b", season),
        *words.take(
            r"\b(?:q|quarter )([1-4])\b|\b([1-4])(?:st|nd|rd|th) quarter\b",
            lambda m: months(3 * int(m[1] or m[2]) - 2, 3),
        ),
        *words.take(r"\bh([12])\b", lambda m: months(6 * int(m[1]) - 5, 6)),
    ]


def _relative(words: Words, calendar: Calendar) -> list[Span[Mention]]:
    today = calendar.today

    def day(offset: int) -> Mention:
        return fixed(days_from(today + offset * DAY))

    def rolling(match: re.Match[str]) -> Mention | None:
        count = int(match[2] or 1)
        if match[1] in ("next", "coming"):
            return fixed(Period(today, shifted(today, count, match[3]) - DAY)) if count else None
        first = shifted(today, -count, match[3])
        return fixed(Period(first, today - DAY)) if count and first.year >= 1970 else None

    def whole(match: re.Match[str]) -> Mention | None:
        end = unit_holding(today, match[2]).first
        count = int(match[1] or 1)
        return fixed(Period(shifted(end, -count, match[2]), end - DAY)) if count else None

    def stepped(count: int, unit: str) -> Mention:
        if unit == "year":
            return _whole_year(date(today.year + count, 1, 1).year)
        if "cycle" in unit or "billing" in unit:
            return fixed(calendar.cycle_holding(shifted(today, count, "month")))
        moved = shifted(today, count, unit.replace("weekend", "week"))
        period = unit_holding(moved, unit)
        not_yet = unit == "weekend" and not count and period.first > today and not calendar.ahead
        return stepped(-1, unit) if not_yet else fixed(period)

    def weekday(match: re.Match[str]) -> Mention:
        ahead = (WEEKDAYS.index(match[2][:3]) - today.weekday()) % 7
        step = _STEPS.get(match[1] or "this", -1)
        if step > 0 or (step == 0 and calendar.ahead):
            return day(ahead or 7 * step)
        return day(ahead - 7 if ahead or step else 0)

    step = "|".join(_STEPS)
    return [
        *words.take(r"\b(?:the )?day before yesterday\b", lambda _: day(-2)),
        *words.take(r"\b(?:the )?day after tomorrow\b", lambda _: day(2)),
        *words.take(r"\b(?:yesterday|last night)\b", lambda _: day(-1)),
        *words.take(r"\b(?:today|tonight|this (?:morning|afternoon|evening))\b", lambda _: day(0)),
        *words.take(r"\btomorrow\b", lambda _: day(1)),
        *words.take(
            r"\b(?:the )?(weekend|week|month|year) before last\b", lambda m: stepped(-2, m[1])
        ),
        *words.take(
            r"\b(?:the )?(?:last|past) (?:(\d\d?) )?(?:full|whole|complete|calendar) "
            r"(week|month|year)s?\b(?! (?:of|in) )",
            whole,
        ),
        *words.take(r"\b(?:the )?(?:last|past) 24 hours\b", lambda _: day(-1)),
        *words.take(
            rf"\b(?:the )?(last|past|previous|next|coming) (?:(\d{{1,4}}) |(?<=past ))({UNIT})s?\b"
            r"(?! (?:of|in) (?:\0|\d|the year|(?:last|this) (?:month|year)))",
            rolling,
        ),
        *words.take(
            rf"\b(an?|\d{{1,3}}) ({UNIT})s? (?:ago|back)\b",
            lambda m: stepped(-int(m[1]) if m[1].isdigit() else -1, m[2]),
        ),
        *words.take(r"\bin (\d{1,3}) days\b", lambda m: day(int(m[1])) if calendar.ahead else None),
        *words.take(r"\b(?:year[- ]to[- ]date|ytd)\b", lambda _: stepped(0, "year")),
        *words.take(r"\b(?:month[- ]to[- ]date|mtd)\b", lambda _: stepped(0, "month")),
        *words.take(
            rf"\b({step}|past) ({_CYCLE}|weekend|week|month|quarter|year)\b"
            r"(?! (?:of|in) (?:\0|\d|the year|(?:last|this) (?:month|year)))",
            lambda m: stepped(_STEPS.get(m[1], -1), m[2]),
        ),
        *words.take(
            rf"\b(?<!\d[a-z][a-z] )(?:({step}|past) )?({WEEKDAY})\b(?! (?:of|in) \0)", weekday
        ),
        *words.take(
            r"\b(?:(?:the|a) (?:whole|entire|full)|the|all|whole|entire|full) year\b"
            r"(?! (?:before|earlier|prior))(?: of)?(?! \d)",
            lambda _: _the_year(calendar.data),
        ),
    ]
