"""A what-if, as its amounts, its times and the phrases of `words.toml`."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from homewatt.shared.domain.language import (
    Calendar,
    Period,
    Words,
    read_periods,
    read_times,
    read_windows,
)
from homewatt.shared.domain.language.things import read_things

State = Literal["new", "owned", "removed", "unwanted", "definite"]
_SENTENCE_END = r"[?!;]|\.(?!\d)"
_CLAUSE_END = rf"{_SENTENCE_END}|[,:()]| - "
_PHRASE_END = rf"{_CLAUSE_END}|[+&]|\b(?:and|with|plus|but|or|vs)\b"
# Between a thing and the word that says whose it is: "my [old 6 kw] array".
_BETWEEN = (
    r"(?: (?:an?|the|some|my|our|old|own|spare|2nd|garage|\$?\d[\d.]*(?:[- ]?kw[hp]?)?|of))* $"
)
_AFTER_A_FIGURE = (
    "an?|the|and|or|but|so|for|to|in|on|at|of|with|after|before|instead|rather|vs|is|was|i|we|it"
    "|all|total|install\\w*|each|more|extra|less|now|then|if|when|what|how|would|will|plus|out"
    "|pay\\w*|worth|makes?|here|per|like|just|only|around|about|today|ok"
    "|cash|up ?front|net|fitted|including|last|back|off|too|from|during|this|that|which|do|does"
)
_NIGHT_FROM = 22
_ZIP_CODE = r"(?:(?<=zip )|(?<=code )|(?<=zip is )|(?<=code is )|(?<=in )|^)\d{5}\b(?! ?k)"
_NAMED_TARIFF = (
    r"(?:(?<=to the )|(?<=on the )|(?<=with the )|(?<=to an )|(?<=on an )|(?<=with an )|(?<=to a )"
    r"|(?<=on a ))((?:[\w-]+ ){1,3}?)(?:plan|tariff|rate)\b(?! plan)"
)
_EVENTS = {
    "(?:dinner|supper) ?(?:time)?": 18.5,
    "bed ?time|(?:go to|before) bed": 22,
    "lunch ?(?:time)?": 12,
}


@dataclass(eq=False)
class Tag:
    """An amount's `value` is its unit, and any other's is its name in the table."""

    kind: str
    value: str
    start: int
    end: int
    number: float = 0
    per: str = ""
    hours: float = 0
    """Of a TIME that has an end."""
    state: State = "new"
    period: Period | None = None


@dataclass
class Tagged:
    text: str
    tags: list[Tag]
    read: set[Tag] = field(default_factory=set)

    def all(self, kind: str, *values: str) -> list[Tag]:
        return [t for t in self.tags if t.kind == kind and (not values or t.value in values)]

    def add(self, tag: Tag) -> None:
        self.tags = sorted([*self.tags, tag], key=lambda each: each.start)

    def take(self, kind: str, *values: str) -> list[Tag]:
        taken = [tag for tag in self.all(kind, *values) if tag not in self.read]
        self.read.update(taken)
        return taken

    def words(self, tag: Tag) -> str:
        return self.text[tag.start : tag.end]

    def cue(self, name: str, span: range | None = None) -> bool:
        text = self.text if span is None else self.text[span.start : span.stop]
        return pattern("cues", name).search(text) is not None

    def sentence(self, tag: Tag) -> range:
        return self._around(tag, _SENTENCE_END)

    def clause(self, tag: Tag) -> range:
        return self._around(tag, _CLAUSE_END)

    def phrase(self, tag: Tag) -> range:
        return self._around(tag, _PHRASE_END)

    def within(self, span: range, kind: str, *values: str) -> list[Tag]:
        return [tag for tag in self.all(kind, *values) if tag.start in span]

    def has(self, words: str) -> bool:
        return self.says(range(len(self.text)), words)

    def says(self, span: range, words: str) -> bool:
        return re.search(rf"\b(?:{words})\b", self.text[span.start : span.stop]) is not None

    def after(self, words: str, tag: Tag) -> bool:
        """The tag comes just after these words."""
        return re.search(rf"\b(?:{words}) ?$", self.text[: tag.start]) is not None

    def before(self, tag: Tag, words: str) -> bool:
        return re.match(rf"[- ]?(?:{words})\b", self.text[tag.end :]) is not None

    def counts(self, tag: Tag) -> bool:
        """A number with no unit, before a noun: "3 tanks", "a 2024 Tesla"."""
        is_before_a_word = re.match(r" [a-z]", self.text[tag.end :]) is not None
        if tag.number >= 1000 and tag.number % 100 == 0:  # a sum, unless a plural follows
            is_before_a_word = self.before(tag, "(?!saves|plus|gets)[a-z]{3,}s")
        return not tag.value and is_before_a_word and not self.before(tag, _AFTER_A_FIGURE)

    def preceded_by(self, name: str, tag: Tag) -> bool:
        words = pattern("before", name).pattern
        return re.search(words + _BETWEEN, self.text[: tag.start]) is not None

    def _around(self, tag: Tag, ends: str) -> range:
        marks = [mark.start() for mark in re.finditer(ends, self.text)]
        start = max((at for at in marks if at < tag.start), default=0)
        return range(start, min((at for at in marks if at >= tag.end), default=len(self.text)))


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))


def _source(section: str, name: str) -> str:
    """Lookbehinds have a fixed width, so a space that may be a hyphen keeps it."""
    source = _table()[section][name].replace("\n", "")
    return re.sub(r"(\[[^\]]*\])| ", lambda match: match[1] or "[- ]", source)


@cache
def pattern(section: str, name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z\d])(?:{_source(section, name)})(?![a-z\d])")


@cache
def _amount() -> str:
    def named(section: str) -> str:
        return "|".join(f"(?P<{section}_{n}>{_source(section, n)})" for n in _table()[section])

    return (
        r"(?<![\w.:/])(?P<sign>[$£€] ?)?(?P<number>\d{1,9}(?:\.\d{1,6})?|\.\d{1,6})(?P<k>k\b)?"
        rf"(?:[- ]?(?:{named('units')})(?![a-z\d])|(?![\w]|[.:]\d| ?[ap]m\b))"
        r"(?:(?: (?:of|on|in|for) (?:natural |heating )?(?:gas|oil|propane|fuel|petrol|laundry))??"
        r"(?: (?:less|more|extra|fewer))?(?: ?/ ?| (?:an?|per|each|every|last) )"
        rf"(?:{named('per')})\b| (?P<yearly>annually|yearly)"
        r"| (?P<monthly>monthly))?"
    )


def tagged(message: str, calendar: Calendar | None = None, *, of_carbon: bool = False) -> Tagged:
    """Dates and ZIP codes are read only where carbon is spoken of."""
    words = Words(message)
    for old, new in _table()["spelled"].items():
        words.text = words.rest = re.sub(old, new, words.text)
    tags = _phrases(words, "early")
    tags += [
        Tag("TARIFF", s.value, s.start, s.end) for s in words.take(_NAMED_TARIFF, _tariff_name)
    ]
    if of_carbon or re.search(r"\bco2|\bcarbon|\bemission|\bfootprint", words.text):
        tags += [Tag("ZIP", s.value, s.start, s.end) for s in words.take(_ZIP_CODE, lambda m: m[0])]
        for dated in read_periods(words, calendar) if calendar else ():
            tags.append(Tag("PERIOD", "", dated.start, dated.end, period=dated.value))
    tags += _amounts(words, bare=False)
    tags += _times(words)
    tags += _amounts(words, bare=True)
    tags += _phrases(words, "phrases")
    tags += [Tag("THING", at.value.name, at.start, at.end) for at in read_things(words)]
    message_tags = Tagged(words.text, sorted(tags, key=lambda tag: tag.start))
    for tag in message_tags.tags:
        if (tag.kind, tag.value) == ("THING", "other"):
            tag.value = message_tags.words(tag)
        if tag.kind in ("ITEM", "THING", "LOAD", "OLD", "UNPRICED", "FINANCE", "FACTOR"):
            tag.state = _state(message_tags, tag)
        elif tag.kind == "TARIFF" and _is_already_on(message_tags, tag):
            tag.state = "owned"
    for tag in message_tags.all("TIME", "vague"):  # "overnight is 14 cents" names a price
        if message_tags.before(tag, r"(?:rate|price|is \$?\d[\d.]*)") or message_tags.after(
            r"\d+ ?(?:c|p|cents)(?: at)?", tag
        ):
            tag.kind, tag.value = "PEAK", "off_peak" if tag.number >= _NIGHT_FROM else "peak"
    return message_tags


def _tariff_name(match: re.Match[str]) -> str | None:
    """The "ev2-a" of "on the EV2-A plan". A kind of tariff is left for the table."""
    kinds = (name for name in _table()["phrases"] if "TARIFF" in name)
    is_a_kind = any(pattern("phrases", name).search(match[0]) for name in kinds)
    return (
        None
        if is_a_kind or re.search(r"\b(?:and|on|at|with|for|cheap|\d+c?)\b", match[1])
        else match[1].strip()
    )


def _phrases(words: Words, section: str) -> list[Tag]:
    tags = []
    for name in _table()[section]:
        kind, _, value = name.partition(":")
        found = words.take(pattern(section, name).pattern, lambda _: True)
        tags += [Tag(kind, value, span.start, span.end) for span in found if kind != "PLAIN"]
    return tags


def _is_already_on(message: Tagged, tariff: Tag) -> bool:
    if message.after(r"(?:i'm|we're|am|are|already) on(?: an?| the)?|my|our", tariff):
        return True
    is_a_change = message.has(r"switch\w*|chang\w+|mov\w+|went|go|what if|about|^and")
    return bool(tariff.value) and message.after("on an?", tariff) and not is_a_change


def _times(words: Words) -> list[Tag]:
    """Its value is `vague` for a part of the day, and `until` for when something ends."""
    tags = [
        Tag("TIME", "", *span.span(), hour)
        for name, hour in _EVENTS.items()
        for span in re.finditer(rf"\b(?:{name})\b", words.rest)
    ]
    if re.search(r"\d|noon|night|morning|evening|day", words.rest) is None:
        return tags
    for at in read_windows(words, open_ended=False, vague=False):
        start, end = at.value.start_minute // 15 / 4, at.value.end_minute // 15 / 4
        tags.append(Tag("TIME", "", at.start, at.end, start, hours=(end - start) % 24))
    is_sure = re.search(r"\d ?[ap]m\b|\d:\d\d|midnight|noon|midday", words.rest)
    if is_sure or re.search(
        r"\b(?:at|around|after|before|until) \d\d?(?:[?,]|\.?$|\. | (?:at|in|and|instead))",
        words.rest,
    ):
        for moment in read_times(words):
            time, role = moment.value.time, moment.value.role
            hour = time.hour + time.minute // 15 / 4
            is_bare = not re.search("[ap]m|morning", words.text[moment.start : moment.end])
            is_late = is_bare and re.search(r"(?:nights?|evenings?) $", words.text[: moment.start])
            if (moment.value.ambiguous or is_late) and 4 <= hour < 12:
                hour += 12
            tags.append(
                Tag(
                    "TIME",
                    "until" if role in ("by", "until") else "",
                    moment.start,
                    moment.end,
                    hour,
                )
            )
    exact = list(tags)
    for at in read_windows(words, open_ended=False):
        start, end = at.value.start_minute / 60, at.value.end_minute / 60
        tag = Tag("TIME", "vague", at.start, at.end, start, hours=(end - start) % 24)
        gaps = (words.text[min(t.end, at.end) : max(t.start, at.start)] for t in exact)
        if not any(
            re.fullmatch(r"[ ,(]*(?:(?:in the|like|say|from|between|about) )*", gap) for gap in gaps
        ):
            tags.append(tag)  # and not the "evenings" of "evenings at 7"
    return tags


def _amounts(words: Words, *, bare: bool) -> list[Tag]:
    """What stands between a number and its "a year", as in "$900 on gas a year", is left."""
    tags = []
    for match in re.finditer(_amount(), words.rest):
        groups: dict[str, Any] = {name: text for name, text in match.groupdict().items() if text}
        unit, per = (
            next((name.removeprefix(part) for name in groups if name.startswith(part)), "")
            for part in ("units_", "per_")
        )
        if not (bare or unit or per or match["sign"]):
            continue
        number = float(match["number"]) * (1000 if match["k"] else 1)
        if unit == "cents":
            unit, number = "money", number / 100
        if not per and "yearly" in groups:
            per = "year"
        if not per and "monthly" in groups:
            per = "month"
        tags.append(Tag("AMOUNT", "money" if match["sign"] else unit, *match.span(), number, per))
        fuel = re.search("gas|oil|propane|petrol|laundry", match[0])
        kept = (
            (match.start() + fuel.start(), match.start() + fuel.end())
            if fuel
            else (match.end(),) * 2
        )
        words.consume(match.start(), kept[0])
        words.consume(kept[1], match.end())
    return tags


def _state(message: Tagged, tag: Tag) -> State:
    if message.preceded_by("removed", tag):
        return "removed"
    if message.preceded_by("unwanted", tag):
        return "unwanted"
    if message.preceded_by("added", tag) and not message.after("(?:my|our) (?:new|2nd)", tag):
        return "new"
    has_it = message.before(
        tag, r"(?:that )?(?:i|we)(?: already)?(?: have|'ve got| own| bought| installed| put)"
    )
    if has_it or message.preceded_by("owned", tag) or message.after("(?:my|our) (?:new|2nd)", tag):
        return "owned"
    return "definite" if message.after(r"the(?: \d[\d.]*[- ]?kwh?)?", tag) else "new"
