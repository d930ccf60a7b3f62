"""Kinds of day: weekdays, weekends, "Mondays and Fridays"."""

import re
from calendar import day_name
from dataclasses import dataclass

from homewatt.shared.domain import wording
from homewatt.shared.domain.language.mentions import THROUGH, WEEKDAY, WEEKDAYS
from homewatt.shared.domain.language.words import Span, Words

_WORKING, _WEEKEND = (0, 1, 2, 3, 4), (5, 6)
_NAME = rf"(?:{WEEKDAY}|sat|sun)"
_NOT = r"(?P<not>(?:except|excluding|without|ignoring|not counting|not|non)[- ](?:on |for |the )*)?"
_ONE_WEEKEND = r"(?<!last )(?<!this )(?<!next )(?<!past )(?<!final )(?<!\d[a-z][a-z] )(?<!day )"


@dataclass(frozen=True)
class DayType:
    weekdays: tuple[int, ...]
    """Monday is 0."""

    @property
    def label(self) -> str:
        named = {_WORKING: "weekdays", _WEEKEND: "weekends"}.get(self.weekdays)
        return named or wording.listing([f"{day_name[day]}s" for day in self.weekdays])


def read_day_types(words: Words) -> list[Span[DayType]]:
    """One particular day, as in "last weekend" or "on Friday", is left for `read_periods`."""

    def kind(match: re.Match[str], days: tuple[int, ...] | list[int]) -> DayType:
        return DayType(tuple(d for d in range(7) if (d in days) != bool(match["not"])))

    def named(match: re.Match[str]) -> list[int]:
        return [WEEKDAYS.index(name[:3]) for name in re.findall(rf"\b{_NAME}", match[0])]

    def run(match: re.Match[str]) -> DayType:
        first, last = named(match)
        return kind(match, [(first + step) % 7 for step in range((last - first) % 7 + 1)])

    and_ = r"(?:,? and |, | or | ?[/&+] ?)"
    spans = [
        *words.take(rf"\b(?<!last )(?<!this ){_NOT}{_NAME}s? ?{THROUGH} ?{_NAME}s?\b", run),
        *words.take(
            rf"\b{_NOT}(?:(?:every |each |(?<=typical )|(?<=average )){_NAME}"
            rf"|{_NAME}s(?<!tues)(?<!thurs)|{_NAME}(?={and_}{_NAME}))(?:{and_}{_NAME}s?)*\b",
            lambda m: kind(m, named(m)),
        ),
        *words.take(
            rf"\b{_NOT}(?:(?:week|work ?|working |business )days?|weeknights?|work ?week|m-f"
            r"|(?<=during )the week(?! of| [a-z]+ing| before| after)|midweek)\b",
            lambda m: kind(m, _WORKING),
        ),
        *words.take(
            rf"\b{_NOT}(?:weekends|{_ONE_WEEKEND}weekend(?! of))(?: days?)?\b",
            lambda m: kind(m, _WEEKEND),
        ),
    ]
    return sorted(spans, key=lambda span: span.start)
