"""Lengths of time, and numbers with their units."""

import re
from dataclasses import dataclass
from datetime import timedelta

from homewatt.shared.domain.language.words import Span, Words

_NUMBER = r"(?:\d{1,9}(?:\.\d{1,6})?|\.\d{1,6})"
_MINUTES = {"m": 1, "h": 60, "d": 1440, "n": 1440, "w": 10080, "month": 43200}
_LONGEST = timedelta(days=3660)
_UNITS = {
    "F": r"(?:°|degrees?)? ?(?:f|fahrenheit)\b",
    "C": r"(?:°|degrees?)? ?(?:c|celsius|centigrade)\b",
    "degrees": r"°|degrees?\b",
    "%": r"%|percent\b",
    "kWh": r"kwh\b",
    "kW": r"kwp?\b",
    "W": r"w\b|watts?\b",
    "rpm": r"rpms?\b",
    "A": r"amps?\b|(?<! )a\b",
    "miles": r"miles?\b|mi\b",
    "km": r"km\b|kilomet(?:er|re)s?\b",
    "money": r"(?:dollars?|bucks|euros?|pounds?|quid|usd|eur|gbp)\b",
    "cents": r"¢|cents?\b|pence\b",
}
_UP = r"up|raise|increase|higher|warmer|hotter|more|bump|boost"
_DOWN = r"down|lower|decrease|reduce|drop|cooler|colder|less|cut"


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: str | None
    """F, C, degrees (scale unsaid), %, kWh, kW, W, rpm, A, miles, km or money; None if bare."""
    is_change: bool = False
    """As in "2 degrees cooler" or "down by 2", where the value is then negative."""


def read_durations(words: Words) -> list[Span[timedelta]]:
    def duration(match: re.Match[str]) -> timedelta | None:
        count = 0.5 if match[1].startswith("half") else float(match[2] or 1)
        count += 0.5 if "and a half" in match[0] else 0
        unit_minutes = _MINUTES.get(match[3]) or _MINUTES[match[3][0]]
        length = timedelta(minutes=count * unit_minutes + int(match[4] or 0))
        return length if length <= _LONGEST else None

    return words.take(
        rf"(?<![\w.])(half an? |an? (?!day|night|month)|(?<=for )(?:an?|the) (?=day|month|week\b)"
        rf"|(?<=the next )|({_NUMBER})(?: and a half)?[- ]?(?:more )?)"
        r"(month|minute|min|hour|hr|(?<=[\d ])h|day|night|week)s?\b"
        r"(?: and a half| (?:and )?(\d\d?) ?min(?:ute)?s?\b)?",
        duration,
    )


def read_quantities(words: Words) -> list[Span[Quantity]]:
    """Read dates and times first, or their numbers are taken as bare values."""

    def quantity(match: re.Match[str]) -> Quantity:
        value = float(match[3]) * (-1 if match[1] else 1)
        said = (unit for unit, group in zip(_UNITS, match.groups()[3:], strict=True) if group)
        unit = "money" if match[2] else next(said, None)
        if unit == "cents":
            value, unit = value / 100, "money"
        before, after = words.text[: match.start()], words.text[match.end() :]
        if unit is None and re.search(r"\b(?:costs?|priced? at|paid|quoted(?: me| us)?) $", before):
            unit = "money"
        following = re.match(rf" ({_UP}|{_DOWN})\b", after)
        directions = re.findall(rf"\b({_UP}|{_DOWN})(?:s|d|ed|ped)?\b|\b(rais|lower)ing", before)
        is_target = re.search(r"\b(?:to|at|of|is|from|than|above|below|under|over) $", before)
        if is_target or not (following or directions or before.endswith("by ")):
            return Quantity(value, unit)
        if not (following or re.search(rf"\b(?:by|{_UP}|{_DOWN}) $", before) or abs(value) <= 10):
            return Quantity(value, unit)
        direction = following[1] if following else "".join(directions[-1]) if directions else "up"
        return Quantity(-value if re.fullmatch(_DOWN, direction) else value, unit, is_change=True)

    units = "|".join(f"({pattern})" for pattern in _UNITS.values())
    return words.take(
        rf"(?<![\w.:/])(-|minus )?([$€£])?({_NUMBER})(?:[- ]?(?:{units})|(?![\w/]|[.:]\d))",
        quantity,
    )
