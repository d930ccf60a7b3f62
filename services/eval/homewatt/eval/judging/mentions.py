"""Finding the figures, appliances, dates and hours in a sentence, with their places in it."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Generic, TypeVar

from homewatt.eval.findings import Unit
from homewatt.eval.truth.household import HOME, UNMETERED, WEEKDAYS, WEEKEND, Days, Household, Times
from homewatt.eval.truth.prices import DAYS, MONTHS, Hours

Meaning = TypeVar("Meaning")

_MONTH = (
    r"Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
)
_DAY = r"\d{1,2}(?=(?:st|nd|rd|th)?\b(?![.,:]\d| ?(?:kW|%|[ap]\.?m\b)))"
_DATE = re.compile(
    rf"\b(?:(?:(?:(?P<from_day>{_DAY})\w*(?:[-–]| to ))?(?P<before>{_DAY})\w*(?: of)? )?"
    rf"(?P<month>{_MONTH})\b"
    rf"(?:\.? (?P<day>{_DAY})\w*(?:(?:[-–]| to )(?P<to_day>{_DAY})\w*)?)?"
    r"(?:,? (?P<year>(?:19|20)\d\d)\b(?! ?kW))?|(?P<iso>\d{4}-\d\d-\d\d)"
    r"|(?<=[Ii]n )(?P<whole_year>20\d\d)\b(?![,.]\d| ?kW))"
)
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|INR|ZAR"
_FIGURE = re.compile(
    r"(?P<money>[$€£¥] ?)?(?<![\w.,])(?P<number>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d{1,9})?)"
    r"(?:[ \xa0\u202f]?(?P<unit>%|¢|(?:kWh (?:an|per) hour|[kM]?Wh|kilowatt.hours?|kilowatts?|k?W|"
    rf"watts|per ?cent|cents?|pence|p(?=/| a | per )|dollars|euros|pounds|{_CODES}|years|days?"
    r"|(?:(?:out )?of (?:the |those )?\d+ )days)\b(?!/m)))?",
    re.I,
)
_UNITS: list[tuple[str, Unit, float]] = [
    (r"kwh (an|per) hour|kw|kilowatts?", "kw", 1),
    (r"kwh|kilowatt.hours?", "kwh", 1),
    ("mwh", "kwh", 1000),
    ("wh", "kwh", 0.001),
    ("w|watts", "kw", 0.001),
    ("%|per ?cent", "percentage", 1),
    ("¢|cents?|pence|p", "dollars", 0.01),
    ("years", "years", 1),
    (".*days?", "days", 1),
    (r"\w+", "dollars", 1),
]
_CLOCK = r"(?:noon|midnight|\d{1,2}(?::\d\d)?(?: ?[ap]\.?m\b\.?)?)"
_HOURS = re.compile(
    rf"(?<![\w.:$-])({_CLOCK})(?: ?(?:-|–|to|and|until|till) ?({_CLOCK}))?(?![\w:])", re.I
)
_TIMES = re.compile(
    r"\b(?:(?P<off_peak>off.?peak|at other times|outside (?:of )?(?:the )?peak(?: hours)?)"
    r"|(?:on.peak|(?:in|during|at) (?:the )?peak(?! (?:power|demand|load))|peak(?= (?:hours|period|"
    r"times?|use|usage|window))|peak(?=(?: \(|:)(?!.{0,300}\bkW\b)))"
    r"(?: hours)?(?: \([^)]{0,300}\))?)",
    re.I,
)
_WEEKDAYS = re.compile(
    r"\b(?:(?P<weekend>weekends?|saturdays? and sundays?)\b|(?:week|work(?:ing )?)days?\b|"
    r"(?P<one>mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?days?\b"
    rf"(?!,? (?:the )?(?:\d{{1,2}}(?:st|nd|rd|th)? (?:of )?)?(?:{_MONTH})\b|,? \d{{4}}-))",
    re.I,
)
_FLOWS = {
    "solar": r"solar(?! credit| export)|panels|generat\w+|produc(?:ed|tion)",
    "export": r"export\w*|solar credit|sold|sent (?:back )?to the grid",
    "import": r"import\w*|bought|from the grid",
    UNMETERED: r"not metered|unmetered|not on any circuit",
    HOME: r"(?:whole |your |the )(?:home|house(?:hold)?)|home use|you used?|all your use",
}
_FLOW_PATTERNS = [(name, re.compile(rf"\b(?:{words})\b", re.I)) for name, words in _FLOWS.items()]
_NO_CIRCUIT = "an appliance with no circuit"
_APPLIANCES = re.compile(
    r"\b(heating|cooling|hvac|air.condition\w+|heat.pump|water.heater|hot water|dryer|washer|"
    r"dishwasher|fridge|refrigerator|freezer|oven|cooking|light(s|ing)|pool( pump)?|ev|car)\b",
    re.I,
)


@dataclass(frozen=True)
class Mention(Generic[Meaning]):
    start: int
    end: int
    meaning: Meaning


@dataclass(frozen=True)
class Figure:
    value: float
    unit: Unit
    start: int
    end: int
    rounding: float
    """Half of the last digit shown."""


@lru_cache(maxsize=2048)
def figures(sentence: str) -> list[Figure]:
    found = []
    for match in _FIGURE.finditer(sentence):
        said = "dollars" if match["money"] else (match["unit"] or "").lower()
        for words, unit, scale in _UNITS:
            if re.fullmatch(words, said):
                value = float(match["number"].replace(",", "")) * scale
                rounding = scale * 0.5 / 10 ** len(match["number"].partition(".")[2])
                found.append(Figure(value, unit, *match.span(), rounding))
                break
    return found


def periods(sentence: str, latest: date) -> list[Mention[Days]]:
    """A date with no year is the latest such."""
    found: list[Mention[Days]] = []
    matches = list(_DATE.finditer(sentence))
    for index, match in enumerate(matches):
        later_years = (int(m["year"]) for m in matches[index:] if m["year"])
        try:
            first, last = _days(match, next(later_years, None), latest)
        except ValueError:
            continue
        start = match.start()
        if found and _ends_a_range(sentence, found[-1], start):
            opening = found.pop()
            start, first = opening.start, opening.meaning[0]
            if first > last:  # "December to February 2026"
                first = first.replace(year=first.year - 1, day=min(first.day, 28))
        found.append(Mention(start, match.end(), (first, last)))
    return found


def _ends_a_range(sentence: str, opening: Mention[Days], start: int) -> bool:
    """Months that use changed "from" and "to" are two periods."""
    joint = re.sub(r"\b\w+day,?$", "", sentence[opening.end : start].strip()).strip()
    is_day = opening.meaning[0] == opening.meaning[1]
    if joint == "and":
        return is_day and sentence[: opening.start].lower().endswith("between ")
    is_change = not is_day and re.search(r"\b(change|rose|fell|up|down|\w+crease|compar)", sentence)
    return joint in ("to", "-", "–", "through", "until") and not is_change


def _days(match: re.Match[str], year: int | None, latest: date) -> Days:
    if match["iso"]:
        return date.fromisoformat(match["iso"]), date.fromisoformat(match["iso"])
    if whole_year := int(match["whole_year"] or 0):
        return date(whole_year, 1, 1), date(whole_year, 12, 31)
    month = MONTHS.index(match["month"][:3].lower()) + 1
    day = int(match["day"] or match["before"] or 0)
    year = year or latest.year - ((month, day) > (latest.month, latest.day))
    if day:
        first_day = int(match["from_day"] or day)
        return date(year, month, first_day), date(year, month, int(match["to_day"] or day))
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def hours(sentence: str) -> list[Mention[Hours]]:
    """Such as "4-9 pm" and "16:00 to 21:00". A lone "5 pm" is the hour that starts then."""
    found = []
    for match in _HOURS.finditer(sentence):
        first, last = match[1].lower(), (match[2] or "").lower()
        if not re.search("[:mn]", last or first):
            continue
        start = _clock(first)
        end = _clock(last) if last else start + 1
        if last.rstrip(".").endswith("m") and not re.search("[mn]", first):
            start = min(start % 12, start % 12 + 12, key=lambda hour: (end - hour) % 24)
        if not last and (side := re.search(r"\b(after|before) $", sentence[: match.start()])):
            start, end = (start, 0) if side[1] == "after" else (0, start)
        found.append(Mention(*match.span(), (start % 24, end % 24)))
    return found


def _clock(text: str) -> float:
    if text in ("noon", "midnight"):
        return 12 if text == "noon" else 0
    hour, _, minute = text.rstrip("apm. ").partition(":")
    whole_hours = int(hour)
    if "m" in text:
        whole_hours = whole_hours % 12 + (12 if "p" in text else 0)
    return whole_hours + int(minute or 0) / 60


def times(sentence: str) -> list[Mention[Times]]:
    return [
        Mention(*match.span(), "off_peak" if match["off_peak"] else "peak")
        for match in _TIMES.finditer(sentence)
    ]


def weekdays(sentence: str) -> list[Mention[tuple[int, ...]]]:
    """Not the weekday of a date, as in "Monday, Jan 12"."""
    return [
        Mention(*match.span(), (DAYS.index(match["one"].lower()),))
        if match["one"]
        else Mention(*match.span(), WEEKEND if match["weekend"] else WEEKDAYS)
        for match in _WEEKDAYS.finditer(sentence)
    ]


@dataclass(frozen=True)
class Mentions:
    """All that one sentence names."""

    subjects: list[Mention[str]]
    periods: list[Mention[Days]]
    times: list[Mention[Times]]
    weekdays: list[Mention[tuple[int, ...]]]
    hours: list[Mention[Hours]]


def mentions_in(text: str, home: Household) -> Mentions:
    return _mentions_in(text, tuple(home.spoken.items()), home.span[1])


@lru_cache(maxsize=2048)
def _mentions_in(
    text: str, circuits: tuple[tuple[str, re.Pattern[str]], ...], latest: date
) -> Mentions:
    text = re.sub(
        r"“[^”]{0,300}”", lambda title: " " * len(title[0]), text
    )  # a tariff's or document's
    peaks = times(text)

    def apart(found: list[Mention[Meaning]]) -> list[Mention[Meaning]]:
        """Not the gloss in "peak hours (4 pm to 9 pm on weekdays)"."""
        return [m for m in found if not any(t.start <= m.start < t.end for t in peaks)]

    subjects = labels(text, [*_FLOW_PATTERNS, *circuits])
    if not any(each.meaning not in _FLOWS for each in subjects):
        subjects = labels(text, [*_FLOW_PATTERNS, (_NO_CIRCUIT, _APPLIANCES)])
    return Mentions(
        subjects,
        periods(text, latest),
        peaks,
        apart(weekdays(text)),
        apart(hours(text)),
    )


def labels(
    text: str, patterns: Sequence[tuple[Meaning, re.Pattern[str]]]
) -> list[Mention[Meaning]]:
    """In order, leaving out any that lies within a longer one."""
    found = [Mention(*m.span(), name) for name, each in patterns for m in each.finditer(text)]
    return [
        one
        for one in sorted(found, key=lambda one: one.start)
        if not any(
            other.start <= one.start and one.end <= other.end
            for other in found
            if other.end - other.start > one.end - one.start
        )
    ]


def meanings(found: Sequence[Mention[Meaning]]) -> list[Meaning]:
    return list(dict.fromkeys(each.meaning for each in found))
