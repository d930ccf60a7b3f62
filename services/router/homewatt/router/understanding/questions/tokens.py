"""Tagging a message: first its dates, hours, amounts and things, then the lexicon's phrases."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from homewatt.router.understanding.intents import taught_words
from homewatt.router.understanding.questions.token_line import Token
from homewatt.shared.domain.language import (
    Calendar,
    Quantity,
    Span,
    Window,
    Words,
    read_day_types,
    read_periods,
    read_quantities,
    read_times,
    read_windows,
)
from homewatt.shared.domain.language.mentions import MONTH, WEEKDAY, WEEKDAYS
from homewatt.shared.domain.language.things import read_things, thing_called

_LONGEST_PHRASE = 7
_NIGHT = Window(22 * 60, 6 * 60)
_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?|[%$£€&+/<>]|[,.;:!?()]| - ")
_SENTENCE_END = re.compile(r"(?i)(?<=[?!])\s+|(?<=\w\w\.|\s\d\.)(?<!vs\.)(?<![ap]m\.)\s+(?=[a-z])")
_A_YEAR_AGO = r"(?:(?:of |in )?last year|a year (?:ago|earlier|before))"
_PLAINER = [
    (r"(?<=\d)\+(?= ?(?:deg|°))", ""),  # "90+ degree days"
    (r"(?<![\w/:.$-])([6-9]|1[01])(?: to |-)([1-5])(?![\w/:%-]|\.\d| ?[ap]m)", r"\1am to \2pm"),
    (r"(?i)(?:#|\bno\.) ?of\b", "number of"),
    (rf"(?i)\b((?:{MONTH}|day) 20\d\d) (kwh)", r"\1 in \2"),
    (r"(?i)\b(this|last) (year|month|week)s\b", r"\1 \2's"),
    (r"(?i)\bw/ ", "with "),
    (
        r"(?i)\b(afternoon|evening)s?,? \(?(\d\d?)(?:-| to )(\d\d?)\b(?! ?[ap]m|:)\)?",
        r"\2pm to \3pm",
    ),
    (r"(?i)\bmornings?,? \(?(\d\d?)(?:-| to )(\d\d?)\b(?! ?[ap]m|:)\)?", r"\1am to \2"),
    (r"(?i)\bnight-time", "nighttime"),
    (rf"(?i)\b(?:with|against|vs\.?|versus|than|to|from) the same \w+ {_A_YEAR_AGO}", "vs yoy"),
    (r"(?i)\b(our|my|total) (20\d\d) (kwh)", r"\1 \3 in \2"),
]
_OF_A_KIND = (
    r"\b(?:which|what|\w+est|most|least|worst|top|median|expensive|average|typical|a|per|but|except"
    rf"|excluding)[- ](?:use |usage )?({WEEKDAY})\b"
)
_BARE_WEEKDAY = (
    r"(?<!last )(?<!this )(?<!past )(?<!next )(?<!good )(?<!black )(?<!easter )(?<!\d[a-z][a-z] )"
    rf"(?<!to )(?<!through )(?<!thru )(?<!-)\b({WEEKDAY})\b"
    rf"(?!,? (?:the )?(?:\d(?!\d? ?[ap]m)|{MONTH})| ?(?:to\b|through|-)| (?:before|after)\b)"
)
_A_LONG_PERIOD = rf"\b(?:{MONTH}|week|month|year|20\d\d|spring|summer|autumn|winter)\b"
_OF_PRICES = r"\b(?:rates?|prices?|tariff|plan|(?:a|per) (?:kwh|unit))\b|/kwh"
_SETS_APART = re.compile(
    r"\b(?:vs|compar\w+|against|differ\w*|chang\w+|increas\w+|decreas\w+|jump\w*|ris[ei]\w*|rose"
    r"|(?:moved?|shift(?:ed)?)(?= between| from|\W*$)|swing|up or down|ahead"
    r"|gr[eo]w\w*|(?:go|went|gone) (?:up|down)|gap|(?:drop\w*|fall|fell)(?! (?:below|under|in|on))"
    r"|(?<!other )(?<!rather )than(?! \$?\d))\b"
)


@dataclass(frozen=True)
class Lexicon:
    phrases: dict[tuple[str, ...], tuple[str, str]]
    """A tag and a value for each."""
    early: str
    words: list[str]


@cache
def lexicon() -> Lexicon:
    tables = tomllib.loads((files(__package__) / "lexicon.toml").read_text(encoding="utf-8"))
    phrases: dict[tuple[str, ...], tuple[str, str]] = {}
    early = []
    for tag, table in tables.items():
        for value, written in table.items():
            for phrase in written.split(",") if isinstance(written, str) else written:
                for words in _spellings(phrase.strip().removeprefix("!")):
                    phrases.setdefault(words, (tag, value))
                    if "!" in phrase:
                        early.append("[- ]".join(words))
    pattern = rf"\b(?:{'|'.join(sorted(early, key=len, reverse=True))})\b"
    return Lexicon(phrases, pattern, sorted({word for words in phrases for word in words}))


def _spellings(phrase: str) -> Iterator[tuple[str, ...]]:
    choices = [
        [
            *(word.removesuffix("?").split("/") if word != "/" else "/"),
            *([""] if word.endswith("?") else []),
        ]
        for word in phrase.split()
    ]
    return (tuple(filter(None, words)) for words in product(*choices))


def tokens_of(message: str, calendar: Calendar, circuits: Mapping[str, str]) -> list[Token]:
    """`circuits` are labels by name. Plain words become the next token's lead; a BREAK is last.

    Each sentence is read alone, so that the year of one is not given to the month of another.
    """
    tokens, lead, offset = list[Token](), list[str](), 0
    for pattern, plainer in _PLAINER:
        message = re.sub(pattern, plainer, message)
    for sentence in _SENTENCE_END.split(message):
        words = Words(sentence, list(circuits.values()))
        for token in sorted(_tagged(words, calendar, circuits), key=lambda token: token.start):
            if token.tag == "plain":
                lead += [*token.text.split(), f"#{token.value}"]
            else:
                tokens.append(Token(token.tag, token.value, token.text, offset + token.start, lead))
                lead = []
        offset += len(words.text) + 1
    this = [t.value for t in tokens if t.tag == "PERIOD" and t.text.startswith("this")]
    for token in tokens:  # "last November", beside "this November"
        if token.tag == "PERIOD" and token.text.startswith("last") and token.value in this:
            token.value = token.value.moved(-12)
    return [*tokens, Token("BREAK", ".", ".", offset, lead)]


def _tagged(words: Words, calendar: Calendar, circuits: Mapping[str, str]) -> list[Token]:
    found: list[Token] = []

    def add(tag: str, spans: list[Span[Any]]) -> None:
        found.extend(Token(tag, s.value, words.text[s.start : s.end], s.start) for s in spans)

    own_names = {Words(label).text: name for name, label in circuits.items()}
    # A circuit with a thing's name is left to that thing: "dryer" means both dryers.
    if said := sorted((s for s in own_names if s and not thing_called(s)), key=len, reverse=True):
        pattern = rf"\b({'|'.join(map(re.escape, said))})(?:'?s)?(?!\w)"
        add("THING", words.take(pattern, lambda match: own_names[match[1]]))
    for span in words.take(lexicon().early, lambda match: tuple(re.split("[- ]", match[0]))):
        found.append(Token(*lexicon().phrases[span.value], " ".join(span.value), span.start))
    kinds = [_OF_A_KIND, _BARE_WEEKDAY] if re.search(_A_LONG_PERIOD, words.rest) else [_OF_A_KIND]
    for kind in kinds:
        for match in re.finditer(kind, words.rest):  # "the busiest Sunday" is not last Sunday
            words.consume(*match.span(1))
            add("DAYS", [Span((WEEKDAYS.index(match[1][:3]),), *match.span(1))])
    cents = "cents|p|c" if re.search(_OF_PRICES, words.text) else "cents|p"  # or else Celsius
    add("AMOUNT", words.take(rf"(?<![\w.])(\d+(?:\.\d+)?) ?(?:{cents})\b", _cents))
    add("HOURS", read_windows(words))
    add("DAYS", [Span(s.value.weekdays, s.start, s.end) for s in read_day_types(words)])
    add("PERIOD", read_periods(words, calendar, _sets_apart(words.text)))
    _settle_periods(found, calendar)
    add("TIME", read_times(words))
    add("PLACE", words.take(r"\b([2-9]|[1-9]\d)(?:st|nd|rd|th)\b", lambda match: match[1]))
    add("AMOUNT", read_quantities(words))
    add("FREEZING", words.take(r"\b(?:freezing(?: point)?|froze)\b", lambda _: Quantity(32, "F")))
    for thing in read_things(words):
        name = words.text[thing.start : thing.end]
        value = name.removesuffix("'s") if thing.value.name == "other" else thing.value.name
        found.append(Token("THING", value, name, thing.start))
    return [*found, *_phrases(words.rest)]


def _sets_apart(text: str) -> bool:
    """Whether "May to July" are two sides. Against the year before, they are one."""
    return bool(_SETS_APART.search(text)) and "vs yoy" not in text


def _cents(match: re.Match[str]) -> Quantity:
    return Quantity(float(match[1]) / 100, "money")


def _settle_periods(found: list[Token], calendar: Calendar) -> None:
    periods = [token for token in found if token.tag == "PERIOD"]
    for token in periods:
        others = [other.value for other in periods if other is not token]
        if token.text.isalpha() and token.value in others:  # "May against May 2024"
            token.value = next(iter(read_periods(Words(token.text), calendar)), token).value
        elif token.text == "last night" and not any(one.tag == "HOURS" for one in found):
            found.append(token.like("HOURS", _NIGHT))


def _phrases(rest: str) -> Iterator[Token]:
    phrases, matches = lexicon().phrases, list(_WORD.finditer(re.sub(r"(?<=\0)'s\b", "  ", rest)))
    words, at = [_mended(match[0]) for match in matches], 0
    while at < len(words):
        start = matches[at].start()
        for end in range(min(len(words), at + _LONGEST_PHRASE), at, -1):
            said = tuple(words[at:end])
            if said in phrases and "\0" not in rest[start : matches[end - 1].end()]:
                yield Token(*phrases[said], " ".join(said), start)
                break
        else:
            end, tag = at + 1, "UNREAD" if words[at][0].isalnum() else "BREAK"
            yield Token(tag, words[at], words[at], start)
        at = end


@cache
def _known_words() -> frozenset[str]:
    return taught_words().union(lexicon().words)


@cache
def _without_vowels() -> dict[str, str]:
    """Such as "spnd". Where two words would be one, the shorter is meant."""
    words = sorted((word for word in lexicon().words if word.isalpha()), key=len, reverse=True)
    bare = {word[0] + re.sub("[aeiou]", "", word[1:]): word for word in words}
    return {short: word for short, word in bare.items() if len(short) > 2 and "y" not in short}


def _mended(word: str) -> str:
    """One slip in a long word is overlooked, unless it makes a word that is known."""
    if word.endswith("'s") and word not in lexicon().words:
        word = word[:-2]
    if word in _known_words():
        return word
    if len(word) < 6:
        return _without_vowels().get(word, word)
    near = process.extractOne(word, lexicon().words, scorer=OSA.distance, score_cutoff=1)
    if not near or near[0][0] != word[0]:
        return word
    # One letter for another most often makes a real word: "lodger" is not "longer".
    is_replaced = len(near[0]) == len(word) < 8 and sorted(near[0]) != sorted(word)
    return word if is_replaced else str(near[0])
