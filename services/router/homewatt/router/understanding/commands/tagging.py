"""What one clause holds: devices, values, times and tags, and the words that nothing took."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, cast

from homewatt.router.understanding.commands.timings import EVERY_DAY, put_in_part, read_timing
from homewatt.router.understanding.commands.vocabulary import Setting, pattern, table
from homewatt.shared.contracts.commands import Amount, PartOfDay, Timing, Verb
from homewatt.shared.domain.language import Span, Words, read_quantities
from homewatt.shared.domain.language.things import read_things, thing_called

Role = Literal[
    "order", "condition", "question", "negation", "sparing", "retraction", "background", "filler"
]
# Of two verbs in a clause the earlier here is meant: "stop charging", "turn it up to save".
_VERBS = (
    "discharge", "pause", "off", "warmer", "cooler", "heat", "ready", "charge", "down", "up", "on",
    "save",
)  # fmt: skip
SCENERY = ("away", "leaving", "back", "event", "feels_hot", "feels_cold", "bed", "waking")
_HINTS: dict[str, PartOfDay] = {"waking": "morning", "bed": "night", "event": "evening"}


@dataclass(eq=False)
class Clause:
    text: str
    joint: str = "."
    """What joins it to the clause before: a mark, a conjunction, or nothing in a run-on."""
    role: Role = "order"
    tags: dict[str, str] = field(default_factory=dict)
    """Each with the words that stood for it."""
    device: str = ""
    options: list[str] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    timing: Timing = field(default_factory=Timing)
    unread: list[str] = field(default_factory=list)

    def has(self, *tags: str) -> bool:
        return any(tag in self.tags for tag in tags)

    def opens(self, kind: str) -> bool:
        return pattern(kind).match(self.core) is not None

    def holds(self, kind: str) -> bool:
        return pattern(kind).search(self.core) is not None

    def unread_besides(self, harmless: str) -> list[str]:
        known = pattern(harmless, "harmless")
        return [words for words in self.unread if known.sub("", words).strip()]

    @property
    def core(self) -> str:
        return core_of(self.text)

    @property
    def verb(self) -> Verb:
        tag = next((tag for tag in _VERBS if tag in self.tags), "set")
        if tag == "heat":  # "heat the water off-peak" says when, and not how warm
            return "on" if self.timing.by or self.timing.prices else "warmer"
        return cast(Verb, tag)

    @property
    def says_what(self) -> bool:
        return bool(self.amounts or self.options or self.verb != "set")

    @property
    def is_imperative(self) -> bool:
        return self.opens("polite") or (self.opens("imperative") and not self.opens("noun"))

    @property
    def is_stated(self) -> bool:
        """It has a subject or a verb of its own, as a terse order has not."""
        return self.opens("subject") or self.holds("finite")

    @property
    def is_wish(self) -> bool:
        return self.opens("wish") or self.holds("must")


def core_of(text: str) -> str:
    """Without openings such as "ok so please"."""
    while opening := pattern("lead_in").match(text):
        text = text[opening.end() :].lstrip()
    return text


@lru_cache(maxsize=256)
def kinds_of(name: str) -> frozenset[str]:
    """Empty for a name that only this home uses."""
    things = read_things(Words(name), loosely=True)
    return frozenset(things[-1].value.kinds if things else ())


def runs_a_cycle(name: str) -> bool:
    """Such a device is started, and stops by itself."""
    return bool(kinds_of(name) & {"washer", "dryer", "dishwasher"})


def is_same_device(one: str, other: str) -> bool:
    """The lexicon cannot tell two thermostats apart, so their other words must agree too."""
    own = [{word for word in name.split() if not kinds_of(word)} for name in (one, other)]
    is_told_apart = all(own) and own[0] != own[1]
    return one == other or bool(kinds_of(one) & kinds_of(other) and not is_told_apart)


def tagged(text: str, joint: str, setting: Setting) -> Clause:
    """Readers run from the most particular to the least, and each takes its words away."""
    clause, words = Clause(text, joint), Words("")
    text = words.text = words.rest = text.rstrip("?")
    if not re.search(r"\b(?:turn|switch|put|come|back)", text):
        words.drop(pattern("on_a_day").pattern)
    if frame := pattern("polite").match(text, len(text) - len(core_of(text))):
        words.consume(*frame.span())
    own = sorted((name.lower() for name in setting.own.names), key=len, reverse=True)
    whole = [name for name in own if name in text and not thing_called(name)]
    names = [span for name in whole for span in _take(words, rf"\b{re.escape(name)}\b")]
    clause.tags = _tags(words, "phrases")
    clause.options = list(_tags(words, "options"))
    bare = _take(words, pattern("no_time").pattern)
    clause.timing, clause.unread = read_timing(words, setting)
    figures = [Span(Amount(value=float(each.value)), each.start, each.end) for each in bare]
    figures += [Span(Amount(**vars(q.value)), q.start, q.end) for q in read_quantities(words)]
    names += _things(words, loosely=False)
    clause.tags = _tags(words, "words") | clause.tags
    words.drop(pattern("any", "harmless").pattern)
    names += _things(words, loosely=True)
    for option in (each.lower().replace("_", " ") for each in setting.own.options):
        if option in words.rest and words.drop(rf"\b{re.escape(option)}\b"):
            clause.options.append(option.replace(" ", "_"))
    for word in {word for name in own for word in re.findall(r"\w+", name) if word in words.rest}:
        names += _take(words, rf"\b{word}\b")
    if (purpose := pattern("purpose").search(text)) and not any(
        purpose.start() < name.start < purpose.end() for name in names
    ):
        words.consume(*purpose.span())
        clause.tags = {
            tag: said
            for tag, said in clause.tags.items()
            if tag != "away" or said not in purpose[0]
        }
    clause.device, strays = _one_name(text, names)
    clause.unread += strays + re.findall(r"[^\W_][\w':/.-]*(?: [^\W_][\w':/.-]*)*", words.rest)
    _apply_tags(clause)
    clause.amounts = [_signed(figure, clause) for figure in figures]
    return clause


def _take(words: Words, wanted: str) -> list[Span[str]]:
    return words.take(wanted, lambda match: match[0])


def _tags(words: Words, of: str) -> dict[str, str]:
    found = {}
    for tag in table(of):
        for match in pattern(tag, of).finditer(words.rest):
            found[tag] = words.text[match.start() : match.end()]
            words.consume(*match.span())
    return found


def _things(words: Words, *, loosely: bool) -> list[Span[str]]:
    found = read_things(words, loosely=loosely)
    return [Span(words.text[s.start : s.end].removesuffix("'s"), s.start, s.end) for s in found]


def _one_name(text: str, spans: list[Span[str]]) -> tuple[str, list[str]]:
    """A clause is about one device. Another that it names, as in "from solar", is left unread."""
    name, end, strays = "", 0, []
    for span in sorted(spans, key=lambda span: span.start):
        kinds, other = kinds_of(name), kinds_of(span.value)
        if not (kinds and other and text[end : span.start].strip()):
            name, end = f"{name} {span.value}".strip(), span.end
        elif kinds.isdisjoint(other):
            strays.append(span.value)
        elif other < kinds:  # "the laundry in the dryer"
            name = span.value
    return name, strays


def _apply_tags(clause: Clause) -> None:
    timing, tags = clause.timing, clause.tags
    clause.unread += [tags["narrowing"]] if "narrowing" in tags else []
    timing.now = "now" in tags
    timing.prices = "cheap" if "cheap" in tags else "dear" if "dear" in tags else None
    timing.weekdays = timing.weekdays or (EVERY_DAY if "daily" in tags else [])
    hint = next((part for tag, part in _HINTS.items() if tag in tags), None)
    if hint and not timing.part and (moment := timing.start or timing.by):
        put_in_part(moment, hint)
    if "limit" in clause.options and not re.match(r"start|charge", clause.core):
        tags.pop("charge", None)  # "limit charging to 5 kW" starts nothing
    elif clause.device.endswith("charging") and not clause.options:
        tags["on"] = "charging"  # "get the car charging"


def _signed(figure: Span[Amount], clause: Clause) -> Amount:
    """A change takes its sign from the clause's verb: "knock 2 degrees off"."""
    amount, before = figure.value, clause.text[: figure.start]
    is_target = re.search(r"\b(?:to|at|on|of|than|above|below|under|over) $", before)
    is_small = amount.unit in (None, "degrees", "F", "C") and 0 < amount.value <= 10
    if amount.is_change or before.endswith("by ") or (is_small and not is_target):
        for raising, lowering in (("warmer", "cooler"), ("up", "down"), ("heat", "off")):
            if clause.has(raising) != clause.has(lowering):
                clause.tags.pop("off", None)
                value = abs(amount.value) * (1 if clause.has(raising) else -1)
                return Amount(value=value, unit=amount.unit, is_change=True)
    if before.endswith("by "):  # up or down?
        clause.unread.append(f"by {amount.value:g}")
    return amount
