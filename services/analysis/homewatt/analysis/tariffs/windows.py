"""When a price applies: seasons, days and hours, written as people write them."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
DAY_NAMES = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "holidays",
]
SUNDAY, HOLIDAY = 6, 7
DAY_MINUTES, YEAR_DAYS = 1440, 366
_LEAP_NEW_YEAR = date(2000, 1, 1)  # days of the year are counted in a leap year
_DAY_GROUPS = {"weekdays": range(5), "weekends": range(5, 7)} | dict.fromkeys(
    ("every day", "everyday", "daily", "all", "all days", "all week"), range(8)
)
_ALL_YEAR = re.compile(r"all|(all|whole|every)[ -](year|months?)|(all )?year[ -]round", re.I)
_ALL_DAY = re.compile(r"all|all[ -](day|hours|times)|any ?time", re.I)
_DASH = re.compile(r"\s{0,20}[-–—]\s*|\s{1,20}to\s+")
_NAMED_TIMES = {"midnight": "12am", "noon": "12pm", "midday": "12pm"}
_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))?(?::00)?\s*([ap]m)?")

Spans = tuple[tuple[int, int], ...]


def _joined(value: object) -> object:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


def _season(value: object) -> object:
    return "" if isinstance(value, str) and _ALL_YEAR.fullmatch(value.strip()) else value


def _hours(value: object) -> object:
    return "00:00-24:00" if isinstance(value, str) and _ALL_DAY.fullmatch(value.strip()) else value


Phrase = Annotated[str, BeforeValidator(_joined), Field(max_length=400)]
Season = Annotated[Phrase, BeforeValidator(_season)]


class Part(BaseModel):
    """Any part of a tariff. An unknown field is refused, since it might have changed the bill."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Window(Part):
    """On the home's wall clock, or that of `hours_zone`. What is left empty does not restrict."""

    season: Season = Field("", description="Such as `Jun-Sep` or `Oct 15-Apr 14`.")
    days: Phrase = Field("", description="Such as `weekdays`, `Mon-Sat` or `weekends, holidays`.")
    hours: Annotated[Phrase, BeforeValidator(_hours)] = Field(
        "", description="Such as `14:00-20:00` or `11pm-6am, 12-14`."
    )

    @model_validator(mode="after")
    def _readable(self) -> Self:
        season_spans(self.season)
        day_types(self.days)
        minute_spans(self.hours)
        return self

    def __str__(self) -> str:
        return " ".join(filter(None, (self.season, self.days, self.hours))) or "all times"


def name_index(word: str, names: list[str]) -> int | None:
    """Where a name, or three or more of its first letters, stands in the list."""
    word = word.strip(" .").lower()
    return next((i for i, n in enumerate(names) if len(word) > 2 and n.startswith(word)), None)


@lru_cache(maxsize=1024)
def season_spans(text: str) -> Spans:
    """Half-open spans of days of the year."""
    spans: list[tuple[int, int]] = []
    for item in _items(text):
        first, *rest = _DASH.split(item, maxsplit=1)
        start, end = days_of_year(first)[0], days_of_year(rest[0] if rest else first)[1]
        # A season that ends on 28 February takes the leap day too.
        spans += _wrapped(start, 60 if end == 59 else end, YEAR_DAYS)
    return tuple(spans) or ((0, YEAR_DAYS),)


def day_of_leap_year(day: date) -> int:
    return (day.replace(year=2000) - _LEAP_NEW_YEAR).days


def in_season(day: date, season: str) -> bool:
    return any(start <= day_of_leap_year(day) < end for start, end in season_spans(season))


def days_of_year(text: str) -> tuple[int, int]:
    """The half-open span of `Jun`, `Jun 15` or `15 June`."""
    words = sorted(text.split(), key=str.isdecimal)
    month = name_index(words[0], MONTHS) if 0 < len(words) < 3 else None
    try:
        if month is None:
            raise ValueError
        first = date(2000, month + 1, int(words[1]) if words[1:] else 1)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is not a month or a date. Give the season's months or dates, such as "
            "Jun-Sep or Oct 15-Apr 14: utilities differ on when a season is"
        ) from None
    after = first + timedelta(1) if words[1:] else (first + timedelta(31)).replace(day=1)
    return (first - _LEAP_NEW_YEAR).days, (after - _LEAP_NEW_YEAR).days


@lru_cache(maxsize=1024)
def day_types(text: str) -> frozenset[int]:
    """0 is Monday; 7 is a holiday."""
    found: set[int] = set()
    for item in _items(text):
        if group := _DAY_GROUPS.get(item) or _DAY_GROUPS.get(f"{item}s"):
            found.update(group)
            continue
        ends = [name_index(word.removesuffix("s"), DAY_NAMES) for word in _DASH.split(item, 1)]
        first, last = ends[0], ends[-1]
        if first is None or last is None or (HOLIDAY in ends and first != last):
            raise ValueError(
                f"{item!r} names no days. Write weekdays, weekends, holidays, Sat or Mon-Fri"
            )
        found.update([first], ((first + step) % 7 for step in range(1, (last - first) % 7 + 1)))
    return frozenset(found or range(8))


@lru_cache(maxsize=1024)
def minute_spans(text: str) -> Spans:
    """Half-open spans of minutes of the day. A window may run past midnight."""
    spans: list[tuple[int, int]] = []
    for item in _items(text):
        ends = [_NAMED_TIMES.get(end, end) for end in _DASH.split(item)]
        if len(ends) != 2 or ends[0].endswith("m") != ends[1].endswith("m"):
            raise ValueError(f"{item!r} is not a span of hours. Write 14:00-20:00 or 2pm-8pm")
        start, end = minute_of_day(ends[0]) % DAY_MINUTES, minute_of_day(ends[1]) or DAY_MINUTES
        if start == end:
            raise ValueError(f"The hours {item} start when they end. A whole day is 00:00-24:00")
        spans += _wrapped(start, end, DAY_MINUTES)
    return tuple(spans) or ((0, DAY_MINUTES),)


def minute_of_day(text: str) -> int:
    if found := _CLOCK.fullmatch(text.strip().lower()):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        total = 60 * hour + minute
        if half:
            total = 60 * (hour % 12 + (12 if half == "pm" else 0)) + minute
        if minute < 60 and total <= DAY_MINUTES and not (half and hour > 12):
            return total + 1 if minute == 59 else total  # 19:59 is how some write "until 20:00"
    raise ValueError(f"{text!r} is not a time of day. Write it as 14:00 or 2pm")


def clock_text(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def season_text(start: int, end: int) -> str:
    """A half-open span of days of the year, as `season_spans` reads it."""
    first, last = (_LEAP_NEW_YEAR + timedelta(offset) for offset in (start, end - 1))
    names = [MONTHS[when.month - 1][:3].title() for when in (first, last)]
    if first.day == (last + timedelta(1)).day == 1:
        return "-".join(dict.fromkeys(names))
    return f"{names[0]} {first.day}-{names[1]} {last.day}"


def _items(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;]| and ", text.lower()) if item.strip()]


def _wrapped(start: int, end: int, whole: int) -> list[tuple[int, int]]:
    return [(start, end)] if start < end else [(start, whole), (0, end)]
