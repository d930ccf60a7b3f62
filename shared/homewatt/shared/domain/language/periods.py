"""Whole periods: mentions of days, given their years, narrowed, and joined into ranges."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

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
from homewatt.shared.domain.language.mentions import (
    THROUGH,
    UNIT,
    WEEKDAY,
    WEEKDAYS,
    Mention,
    read_mentions,
)
from homewatt.shared.domain.language.words import EXCLUDING, Span, Words

_COMPARISON = re.compile(
    r"\b(?:vs|compar\w+|than|against|differ\w*|chang\w+|increas\w+|decreas\w+|drop\w*|jump\w*"
    r"|ris[ei]\w*|rose|gr[eo]w|fell|(?:go|went|gone) (?:up|down)|up or down|relative to|exceed\w*"
    r"|gap|delta|minus|more|less|fewer|higher|lower|bigger|smaller|cheaper|dearer|pricier)\b"
)
_NTH = r"(?:the )?(1st|2nd|3rd|4th|last|final|opening)"
_MOST_PERIODS = 12


def compares(words: Words) -> bool:
    """Whether "June to July" sets one against the other, rather than running through both."""
    return _COMPARISON.search(words.text) is not None


@dataclass
class _Phrase:
    mention: Mention
    start: int
    end: int


def read_periods(words: Words, calendar: Calendar, comparing: bool = False) -> list[Span[Period]]:
    """Every period, in the order said. Days that cannot be, such as June 31, are left over."""
    unread = words.rest
    try:
        phrases = [_Phrase(s.value, s.start, s.end) for s in read_mentions(words, calendar)]
        phrases = _with_years(words, phrases[:_MOST_PERIODS], calendar, comparing)
        for phrase in phrases:
            _narrow(words, phrase)
        joined = _joined(words, phrases)
        phrases = phrases if comparing and len(joined) == 1 and len(phrases) == 2 else joined
        spans = [_open_ended(words, _settled(p, phrases, calendar), calendar) for p in phrases]
        spans += read_earlier(words, spans[-1].value) if spans else []
        spans += _other_half(words, spans[0]) if len(spans) == 1 else []
    except (ValueError, OverflowError):
        spans = []
    if not all(s.value.first.year >= 1970 and s.value.days > 0 for s in spans) or not spans:
        words.rest = unread
        return []
    for span in spans:
        words.consume(span.start, span.end)
    return sorted(spans, key=lambda span: span.start)


def _with_years(
    words: Words, phrases: list[_Phrase], calendar: Calendar, comparing: bool
) -> list[_Phrase]:
    kept: list[_Phrase] = []
    for phrase in phrases:
        mention, last = phrase.mention, kept[-1] if kept else None
        gap = words.text[last.end : phrase.start] if last else ""
        if last and last.mention.is_year and gap == "'s " and mention.year is None:
            mention.year, phrase.start = kept.pop().mention.year, last.start  # "last year's June"
        elif mention.is_year and last and not last.mention.is_year:
            if last.mention.year is None and re.fullmatch(r",? ?(?:of |in )?", gap):
                last.mention.year, last.end = mention.year, phrase.end
                continue
            if comparing and mention.year:  # "July, against last year"
                other = _in_another_year(last, mention.year, calendar)
                phrase = _Phrase(other, phrase.start, phrase.end)
        elif mention.year is None:
            _own_year(words, phrase, calendar)
        kept.append(phrase)
    years = [phrase for phrase in kept if phrase.mention.is_year]
    undated = [p for p in kept if p.mention.year is None and not p.mention.is_year]
    year = years[0].mention.year if len(years) == 1 else None
    if year and comparing and len(kept) == 2 and words.text[years[0].start :].startswith("last"):
        for phrase in undated:  # "up on last year for July?"
            years[0].mention = _in_another_year(phrase, year, calendar)
    elif year and undated:  # "in 2018, how was July?"
        for phrase in undated:
            phrase.mention.year = year
        if not re.search(
            rf"\b(?:{EXCLUDING}|leav\w+|minus|outside|omit\w*|skip\w*|aside)\b", words.rest
        ):
            kept.remove(years[0])
    return kept


def _in_another_year(phrase: _Phrase, year: int, calendar: Calendar) -> Mention:
    mention = phrase.mention
    if mention.year is None:
        mention.year = calendar.year_for(mention.in_year)
    period = mention.in_year(mention.year)
    return Mention(lambda _: period.moved(12 * (year - period.first.year)), year)


def _own_year(words: Words, phrase: _Phrase, calendar: Calendar) -> None:
    """As in "July '18", "last July" and "next winter"."""
    mention, today = phrase.mention, calendar.today
    if short := re.match(r" ?'(\d\d)\b", words.rest[phrase.end :]):
        mention.year, phrase.end = 2000 + int(short[1]), phrase.end + short.end()
    elif step := re.search(r"\b(last|this past|this|next) $", words.rest[: phrase.start]):
        years = range(today.year - 2, today.year + 2)
        if step[1] == "next":
            mention.year = min(y for y in years if mention.in_year(y).first > today)
        elif step[1] != "this":
            mention.year = max(y for y in years if mention.in_year(y).last < today)
        elif not calendar.ahead:
            mention.year = max(y for y in years if mention.in_year(y).first <= today)
        phrase.start = step.start()


def _end_of(period: Period, match: re.Match[str]) -> Period:
    """The "first 10 days", "second week" or "last weekend" of a period."""
    nth = -1 if match[1] in ("last", "final") else 1 if match[1] == "opening" else int(match[1][0])
    count, unit = int(match[2] or 1), match[3]
    if unit == "half":
        if period.whole_months and period.whole_months % 2 == 0:
            cut = months_from(period.first, period.whole_months // 2).last
        else:
            cut = period.first + (14 if period.whole_months == 1 else period.days // 2 - 1) * DAY
        return Period(period.first, cut) if nth == 1 else Period(cut + DAY, period.last)
    if unit == "weekend":
        saturday = nth_weekday(Period(period.first, period.last - DAY), 5, nth)
        return days_from(saturday, 2)
    if re.fullmatch(WEEKDAY, unit):
        return days_from(nth_weekday(period, WEEKDAYS.index(unit[:3]), nth))
    if nth < 0:
        return Period(shifted(period.last + DAY, -count, unit), period.last)
    first = shifted(period.first, (nth - 1) * count, unit)
    return Period(first, shifted(first, count, unit) - DAY)


def _third_of(period: Period, match: re.Match[str]) -> Period:
    third = ("early", "mid", "late").index(match[1])
    first = period.first + third * (period.days // 3) * DAY
    return Period(first, period.last) if third == 2 else days_from(first, period.days // 3)


def _beside(period: Period, match: re.Match[str]) -> Period:
    """The "week starting" or "3 days before" a period."""
    count, unit, side = int(match[1] or 1), match[2], match[3]
    if side in ("before", "ending", "leading up to"):
        last = period.last if side == "ending" else period.first - DAY
        return Period(shifted(last + DAY, -count, unit), last)
    first = period.last + DAY if side in ("after", "following") else period.first
    return Period(first, shifted(first, count, unit) - DAY)


def _around(period: Period, match: re.Match[str]) -> Period:
    if period.days > 1:
        return period
    day = period.first
    if match[1] == "week":  # a Sunday starts the week for those who name it so
        return days_from(day, 7) if day.weekday() == 6 else unit_holding(day, "week")
    return days_from(day - 2 * DAY, 3) if day.weekday() == 0 else unit_holding(day, "weekend")


_Narrowing = Callable[[Period, re.Match[str]], Period]
_NARROWINGS: list[tuple[str, _Narrowing]] = [
    (rf"{_NTH} (?:(\d+) |full )?(half|weekend|{UNIT}|{WEEKDAY})s? (?:of|in) ", _end_of),
    (r"(early|mid|late)[- ]", _third_of),
    (r"(?:the )?(?:start|beginning) of ", lambda period, _: days_from(period.first)),
    (r"(?:the )?end of ", lambda period, _: days_from(period.last)),
    (r"(?:the )?(weekend|week) of ", _around),
    (
        rf"(?:(\d+)[- ]|the |an? )({UNIT})s? (?:period )?"
        r"(starting|beginning|commencing|(?<!the day )from|after|following|before|ending"
        r"|leading up to)(?: on| from)? ",
        _beside,
    ),
]


def _narrow(words: Words, phrase: _Phrase) -> None:
    whole, year = phrase.mention.in_year, phrase.mention.year

    def narrowed(narrowing: _Narrowing, match: re.Match[str]) -> Mention:
        return Mention(lambda year: narrowing(whole(year), match), year)

    for pattern, narrowing in _NARROWINGS:
        match = re.search(rf"\b{pattern}$", words.rest[: phrase.start])
        if narrowing is _around and whole(year or 2000).days > 1:  # "which week of June"
            continue
        if match and not re.fullmatch(r"an? \w+ from ", match[0]):  # "kWh a day from June 1"
            phrase.mention, phrase.start = narrowed(narrowing, match), match.start()
            return
    match = re.match(r" (weekend|week)\b", words.rest[phrase.end :])
    if match and whole(year or 2000).days == 1:
        phrase.mention, phrase.end = narrowed(_around, match), phrase.end + match.end()


def _joined(words: Words, phrases: list[_Phrase]) -> list[_Phrase]:
    joined, just_joined = phrases[:1], False
    for left, right in pairwise(phrases):
        gap = words.text[left.end : right.start].strip(" ,").removesuffix(" the")
        between = gap == "and" and words.text[: left.start].endswith(("between ", "between the "))
        is_range = between or re.fullmatch(rf"(?:and )?(?:{THROUGH}|through to|ending)", gap)
        if is_range and not just_joined:
            joined[-1] = _Phrase(_range(left.mention, right.mention), left.start, right.end)
        else:
            joined.append(right)
        just_joined = bool(is_range) and not just_joined
    return joined


def _range(left: Mention, right: Mention) -> Mention:
    """Named by the year in which it ends, unless only its start has one."""

    def in_year(year: int) -> Period:
        first, last = left.in_year(left.year or year).first, right.in_year(right.year or year).last
        if last < first and left.year is None:
            first = left.in_year(year - 1).first
        elif last < first and right.year is None:
            last = right.in_year(year + 1).last
        elif 0 < (first - last).days < 7:  # "Friday to Monday"
            last += 7 * DAY
        return Period(first, last)

    return Mention(in_year, right.year or left.year)


def _settled(phrase: _Phrase, phrases: list[_Phrase], calendar: Calendar) -> Span[Period]:
    """In "June or July 2018", June takes July's year."""
    mention = phrase.mention
    later = [other.mention.year for other in phrases if other.start > phrase.start]
    said = next(filter(None, [*later, *(other.mention.year for other in phrases)]), None)
    if said and (data := calendar.data) and data.first.year <= said <= data.last.year:
        said = said if mention.in_year(said).overlaps(data) else None  # it has that month once
    year = mention.year or (None if calendar.ahead else said) or calendar.year_for(mention.in_year)
    return Span(mention.in_year(year), phrase.start, phrase.end)


def _open_ended(words: Words, span: Span[Period], calendar: Calendar) -> Span[Period]:
    period, today = span.value, calendar.today
    onward = re.match(
        r" (?:onwards?|(?:(?:up )?to|(?:up )?until) (?:now|date))\b", words.rest[span.end :]
    )
    if onward and not calendar.ahead:
        return Span(Period(period.first, today), span.start, span.end + onward.end())
    pattern = r"\b(since|after|before|prior to|until|up to|through) (?:the )?$"
    match = re.search(pattern, words.rest[: span.start])
    if match is None or (match[1] == "through" and (period.days > 1 or not calendar.ahead)):
        return span
    if calendar.ahead and match[1] not in ("until", "through"):
        return span
    if match[1] in ("since", "after"):
        period = Period(period.first if match[1] == "since" else period.last + DAY, today)
    else:
        first = today if calendar.ahead else calendar.data.first if calendar.data else None
        last = period.first - DAY if match[1] in ("before", "prior to") else period.last
        period = Period(min(first or date(last.year, 1, 1), last), last)
    return Span(period, match.start(), span.end)


def read_earlier(words: Words, period: Period) -> list[Span[Period]]:
    """The "month before", which leans on the period that was just named."""

    def before(match: re.Match[str]) -> Period:
        if match[1] == "year":
            return period.moved(-12)
        if match[1] in ("month", "quarter"):
            return period.moved(-1 if match[1] == "month" else -3)
        if match[1] == "week" and period.days <= 7:
            return days_from(period.first - 7 * DAY, period.days)
        if match[1] in ("period", "one"):
            return period.previous()
        return Period.ending(period.first - DAY, period.days)  # "the 15 days before"

    return words.take(
        rf"\b(?:the|a) (day|week|month|quarter|year|period|one|{period.days}(?: days)?) "
        r"(?:before|earlier|prior)\b(?: that| it)?",
        before,
    )


def _other_half(words: Words, span: Span[Period]) -> list[Span[Period]]:
    """As in "the first half of May, or the second"."""
    half, said = span.value, words.text[span.start : span.end]
    if count := re.search(r"1st (\d+) days", said):
        days, end = int(count[1]), unit_holding(half.last, "month").last
        return words.take(rf"\blast {days}\b", lambda _: Period(end - (days - 1) * DAY, end))
    if "1st half" in said:
        months = half.whole_months
        last = half.moved(months).last if months else unit_holding(half.last, "month").last
        return words.take(r"\b2nd\b(?: half)?", lambda _: Period(half.last + DAY, last))
    if "2nd half" in said:
        first = half.previous().first if half.whole_months else half.first.replace(day=1)
        return words.take(r"\b1st\b(?: half)?", lambda _: Period(first, half.first - DAY))
    return []
