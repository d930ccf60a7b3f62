"""Finding the figures in a text, each with its unit and the rounding that its digits imply."""

import re
from dataclasses import dataclass, replace

from homewatt.shared.results import Fact

_MONEY = "dollars? bucks euros? pounds? usd eur gbp cad aud nzd chf sek nok dkk pln jpy"
# Spelling -> (quantity, size in that quantity's base unit). Longer spellings come first.
_UNITS = {
    r"kilowatt[- ]hours?|kwh": ("energy", 1.0),
    r"megawatt[- ]hours?|mwh": ("energy", 1000.0),
    r"watt[- ]hours?|wh": ("energy", 0.001),
    r"kilowatts?|kw": ("power", 1.0),
    r"watts?|w": ("power", 0.001),
    r"%|per ?cent": ("share", 1.0),
    r"¢|cents?|pence|ct": ("money", 0.01),
    "|".join(_MONEY.split()): ("money", 1.0),
    r"° ?f|degrees f(?:ahrenheit)?|f": ("fahrenheit", 1.0),
    r"° ?c|degrees c(?:elsius)?|c": ("celsius", 1.0),
    r"minutes?|mins?": ("time", 1 / 60),
    r"hours?|hrs?|h": ("time", 1.0),
    r"days?": ("time", 24.0),
    r"weeks?": ("time", 168.0),
    r"months?": ("time", 730.0),
    r"years?": ("time", 8760.0),
}
_EVERY = {
    "hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "mo": "month",
    "yearly": "year", "annually": "year", "yr": "year",
}  # fmt: skip
_PER = (
    r"(?:(?: ?/ ?| (?:a|an|per|each|every) )(?=kw|hour|day|week|mo|year|yr)| (?=\w+ly\b))"
    rf"(?P<per>kwh|kw|hour|day|week|month|year|{'|'.join(_EVERY)})\b"
)
_BY = r"(?: by)?(?: about| around| roughly| nearly)? $"
# Words before a figure, and words after it, that say which way it went.
_DIRECTIONS = {
    1: (rf"\b(?:up|rose|risen|grew|increased|add|adds|added){_BY}", r" (?:more|higher|extra)\b"),
    -1: (
        rf"\b(?:down|fell|fallen|dropped|decreased|saves?|saved|took off){_BY}",
        r" (?:less|lower|cheaper)\b",
    ),
}
_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: n for n, word in enumerate(_WORDS.split(), 1)} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_MULTIPLES = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}
_ANY_WORD = rf"(?:{'|'.join([*_WORD_VALUES, 'hundred', 'thousand'])})\b"

_FIGURE = re.compile(
    rf"(?P<symbol>[$€£¥] ?)?(?:(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?|\.\d+)"
    rf"(?P<multiple>k\b| thousand| million)?|\b(?P<words>{_ANY_WORD}(?:[- ]{_ANY_WORD})*))"
    rf"(?:[ \u00a0-]?(?P<unit>{'|'.join(_UNITS)})(?![a-z]))?"
    rf"(?P<rate>(?: more| less| extra)?{_PER})?"
)
_CLOCK = re.compile(r"(?<![\d.,$])(\d\d?)(?::(\d\d)(?::\d\d)?(?: ?([ap])\.?m\b)?| ?([ap])\.?m\b)")
_LIST_MARKER = re.compile(r"^[ \t]*\d+[.)] |\[\d+\]|\btop \d\b(?![.,]\d|%)", re.MULTILINE)


@dataclass(frozen=True)
class Figure:
    """A value has no sign. `direction` is 1 or -1 where the words around it say up or down."""

    text: str
    value: float
    slack: float
    quantity: str = ""
    per: str = ""
    direction: int = 0

    def restates(self, source: "Figure") -> bool:
        """A figure may leave out its source's unit, but not change or add one."""
        same_unit = self.quantity in ("", source.quantity) and self.per in ("", source.per)
        return same_unit and abs(self.value - source.value) <= self.slack + 1e-9


def figures_in(text: str) -> list[Figure]:
    text = _LIST_MARKER.sub(" ", text.lower().replace("*", "").replace("_", " "))
    found = [_clock_time(match) for match in _CLOCK.finditer(text)]
    for match in _FIGURE.finditer(_CLOCK.sub(" ; ", text)):
        quantity, size = _unit(match["unit"] or ("usd" if match["symbol"] else ""))
        if match["digits"]:
            value, slack = _digits(match["digits"])
            size *= _MULTIPLES.get((match["multiple"] or "").strip(), 1)
        elif quantity and quantity != "time":
            value, slack = _spelled(match["words"]), 0.5
        else:
            continue  # "one of", "two days": ordinary English
        per = _EVERY.get(match["per"], match["per"] or "")
        found.append(Figure(match[0], value * size, slack * size, quantity, per, _direction(match)))
    return found


def figure_of(fact: Fact) -> list[Figure]:
    if not isinstance(fact.value, int | float):
        return figures_in(fact.value or "")
    figures = figures_in(f"{abs(fact.value):f} {fact.unit}")[:1]
    name = re.sub(r"^week(end )?day$", "daily", fact.name.lower())
    named = re.search(_PER, f" {name}")  # "saving a year", "daily mean"
    per = _EVERY.get(named["per"], named["per"]) if named else ""
    return [replace(figure, per=figure.per or per) for figure in figures]


def _direction(match: re.Match[str]) -> int:
    before = match.string[max(0, match.start() - 30) : match.start()]
    after = (match["rate"] or "", match.string[match.end() : match.end() + 10])
    # "Save $5 more" is a saving, so the words before decide.
    ways = [way for way, (words, _) in _DIRECTIONS.items() if re.search(words, before)]
    ways += [way for way, (_, words) in _DIRECTIONS.items() for a in after if re.match(words, a)]
    return ways[0] if ways else 0


def _unit(spelling: str) -> tuple[str, float]:
    return next((unit for form, unit in _UNITS.items() if re.fullmatch(form, spelling)), ("", 1.0))


def _digits(text: str) -> tuple[float, float]:
    whole, _, decimals = text.replace(",", "").partition(".")
    value = float(f"{whole or 0}.{decimals or 0}")
    if decimals or ("," not in text and 1900 <= value <= 2100):  # a year is not a round number
        return value, 0.5 * 10.0 ** -len(decimals)
    zeros = min(len(whole) - len(whole.rstrip("0")), 9)
    return value, max(0.5, min(0.5 * 10**zeros, 0.03 * value))


def _spelled(words: str) -> float:
    total = part = 0
    for word in re.split("[- ]", words):
        if word == "thousand":
            total, part = total + (part or 1) * 1000, 0
        else:
            part = (part or 1) * 100 if word == "hundred" else part + _WORD_VALUES[word]
    return total + part


def _clock_time(match: re.Match[str]) -> Figure:
    hour, half = int(match[1]), match[3] or match[4]
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return Figure(match[0], hour % 24 + int(match[2] or 0) / 60, 0, "clock")
