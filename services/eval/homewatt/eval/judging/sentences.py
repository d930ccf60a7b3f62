"""Finding the figures, dates and hours in a reply's text."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from homewatt.eval.truth.household import Days
from homewatt.eval.truth.prices import MONTHS

_MONTH = (
    r"(Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DATE = re.compile(
    rf"\b(?:{_MONTH}\b(?: (\d{{1,2}})(?:st|nd|rd|th)?\b(?:[-–](\d{{1,2}})\b)?)?(?:,? (\d{{4}}))?"
    r"|(\d{4})-(\d\d)-(\d\d))"
)
_FIGURE = re.compile(
    r"(?P<money>[$€£])?(?<![\w.,])(?P<number>\d{1,3}(?:,\d{3}){1,4}(?:\.\d+)?|\d{1,12}(?:\.\d+)?)"
    r"(?:\s?(?P<unit>kWh\b|kilowatt.hours?|kW\b|%|percent\b|¢|cents?\b))?",
    re.I,
)
_HOUR = r"(\d{1,2})(?::(\d\d))?\s?([ap])?\.?m?\.?"
_HOURS = re.compile(rf"\b{_HOUR}\s?(?:-|–|to|and|until)\s?{_HOUR}", re.I)


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    start: int
    end: int


def sentences(text: str) -> list[str]:
    parts = re.split(r"(?<=[.!?])\s+(?=[A-Z\d$“\"])|\n+", text.replace("*", ""))
    return [part.strip()[:1000] for part in parts if part.strip()]


def figures(sentence: str) -> list[Figure]:
    found = []
    for match in _FIGURE.finditer(sentence):
        value, unit = float(match["number"].replace(",", "")), (match["unit"] or "").lower()
        if unit.startswith(("¢", "cent")):
            value, unit = value / 100, "dollars"
        elif match["money"]:
            unit = "dollars"
        elif unit not in ("kw", ""):
            unit = "kwh" if unit.startswith("k") else "percentage"
        if unit:
            found.append(Figure(value, unit, *match.span()))
    return found


def periods(sentence: str, latest: date) -> list[tuple[int, Days]]:
    """Each with its place in the sentence. A date with no year is the latest such."""
    found: list[tuple[int, Days]] = []
    matches = list(_DATE.finditer(sentence))
    for index, match in enumerate(matches):
        later_years = (int(m[4]) for m in matches[index:] if m[4])
        try:
            days = _days(match, next(later_years, None), latest)
        except ValueError:
            continue
        joint = sentence[matches[index - 1].end() : match.start()].strip() if index else ""
        is_day = match[2] or match[7]
        if found and is_day and joint in ("to", "-", "–", "through", "until"):
            found[-1] = found[-1][0], (found[-1][1][0], days[1])
        else:
            found.append((match.start(), days))
    return found


def _days(match: re.Match[str], year: int | None, latest: date) -> Days:
    if match[5]:
        day = date(int(match[5]), int(match[6]), int(match[7]))
        return day, day
    month = MONTHS.index(match[1][:3].lower()) + 1
    year = year or latest.year - (month > latest.month)
    if match[2]:
        return date(year, month, int(match[2])), date(year, month, int(match[3] or match[2]))
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def hour_ranges(text: str) -> list[tuple[int, int]]:
    """Such as "4-9 pm" and "16:00 to 21:00"."""
    return [
        (_hour(match[1], match[3] or match[6]), _hour(match[4], match[6]))
        for match in _HOURS.finditer(text)
        if match[5] or match[6]
    ]


def hour_named(text: str) -> int | None:
    """The last such as "the hour from 6 pm"."""
    text = text.replace("noon", "12 pm").replace("midnight", "12 am")
    named = re.findall(rf"hour (?:from|starting at|starts at) {_HOUR}", text, re.I)
    return _hour(named[-1][0], named[-1][2]) if named else None


def _hour(number: str, half: str | None) -> int:
    return int(number) % 12 + 12 * (half.lower() == "p") if half else int(number)
