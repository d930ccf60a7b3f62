"""What a header or a cell says, by the vocabulary."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.layout import Form
from homewatt.analysis.readings.circuits import circuit_kind, decoded_name

CIRCUIT_MARK = "circuit: "
"""How Homewatt's own CSV heads a circuit, so that any name reads back as one."""

_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ß": "ss", "ł": "l", "%": " percent "})
_BRACKETS = re.compile(r"\s{0,20}[(\[（][^()\[\]（）]*[)\]）]")
_IDENTIFIER = re.compile(r"(?<![A-Za-z0-9])(?=(?:[A-Za-z]*\d){6})[A-Za-z0-9]+")
_OTHER_UNIT = re.compile(r"[$€£¥]|[(\[]\s*(V|°?[CF]|p|ct)\s*[)\]]|/\s*kWh|°")
_AMPS = re.compile(r"(?i)\bcurrent\b(?! (meter )?read)|[(\[]m?A[)\]]|_[AV]$")


@dataclass(frozen=True)
class Meaning:
    """What a label says. `role` may still be one that depends on the other columns."""

    role: str | None = None
    unit: str | None = None
    part: str | None = None
    """The family of parts that add up to the role, such as phases or tariff periods."""
    counter: bool = False
    set_aside: str | None = None
    """Why it is not electric energy."""
    form: Form | None = None
    """Where the format itself says."""


@lru_cache(maxsize=8192)
def words(label: str) -> str:
    label = label[:300]
    for code, meaning in vocabulary.CODES.items():
        label = re.sub(code, f" {meaning} ", label)
    label = re.sub(r"(?i)(?<=[a-z])(kwh)\b", r" \1", label)
    label = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", label).lower().translate(_LETTERS)
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label))
    return re.sub(r"[\W_]+", " ", unaccented).strip()


@cache
def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


def mentions(label: str, pattern: str) -> bool:
    return bool(_whole_words(pattern).search(words(label)))


def is_only(label: str, pattern: str) -> bool:
    return bool(_whole_words(pattern).fullmatch(words(label)))


def first_match(label: str, patterns: Mapping[str, str]) -> str | None:
    return next((name for name, pattern in patterns.items() if mentions(label, pattern)), None)


def unit_in(label: str) -> str | None:
    return first_match(label, vocabulary.UNITS)


@lru_cache(maxsize=8192)
def meaning_of(label: str) -> Meaning:
    unit = unit_in(label)
    if label.lower().startswith(CIRCUIT_MARK):
        return Meaning("circuit", unit_in(label.rpartition(" ")[2]))
    role, counter = first_match(label, vocabulary.ROLES), mentions(label, vocabulary.COUNTER)
    part = first_match(label, vocabulary.PARTS)
    if reason := _set_aside(label, unit):
        return Meaning(role, None if reason == "money" else unit, part, counter, reason)
    is_home = set() < own_words(label) <= vocabulary.HOME
    if role == "usage" and (is_home or mentions(label, vocabulary.TOTAL_USAGE)):
        role = "total usage"
    elif role is None and is_home:
        role = "consumption"
    if role != "battery" and mentions(label, vocabulary.ROLES["battery"]):
        role = "battery"
    # "Dryer usage" and "Solar pool pump" are circuits; "Office mains" is not.
    kind = circuit_kind(label)
    is_appliance = kind and (role in (None, "usage", "total usage") or kind != "electronics")
    is_supply = mentions(label, r"grid|mains|ac (energy|power|output|production)")
    if is_appliance and role != "controlled" and not is_supply:
        return Meaning("circuit", unit, counter=counter)
    names_a_main = role == "grid" and mentions(label, r"main \w+")
    if names_a_main and not says_nothing(_without(label, "main")):
        role = None  # "Main bedroom"
    if role is None and not says_nothing(label):
        return Meaning("named", unit, counter=counter)
    return Meaning(role, unit, part, counter)


def _set_aside(label: str, unit: str | None) -> str | None:
    fuel = first_match(label, vocabulary.FUELS)
    if fuel in ("gas", "water") and mentions(label, vocabulary.APPLIANCE_WORDS):
        fuel = first_match(label, {"gas or water": vocabulary.FUELS["gas or water"]})
    if fuel and not (fuel == "water" and unit):  # water is never measured in watt-hours
        return fuel
    before, slash, after = label.rpartition("/")
    if slash and is_only(before, rf"(.* )?({vocabulary.MEASURED})") and unit_in(after):
        label = label if mentions(before, vocabulary.TARIFF) else f"{before} {after}"
    if unit and not _OTHER_UNIT.search(label) and says_nothing(_without(label, "credit")):
        label = _without(label, "credit")  # in kWh, it is energy and not money
    if reason := first_match(label, vocabulary.SET_ASIDE):
        return reason
    if re.search(r"[$€£¥]|[(\[]\s*(p|ct)\s*[)\]]|/\s*[kM]Wh", label):
        return "money"
    if _OTHER_UNIT.search(label) or (not unit and _AMPS.search(label)):
        return "another measure"
    if unit != "kWh" and mentions(label, vocabulary.EXTREME):
        return "a peak, not a mean"
    return None


def says_nothing(label: str) -> bool:
    """Whether it holds only a unit, a part's name and words such as "value"."""
    patterns = [*vocabulary.UNITS.values(), *vocabulary.PARTS.values(), vocabulary.COUNTER]
    return not _without(label, "|".join([*patterns, vocabulary.FILLER]))


def own_words(label: str) -> set[str]:
    """Those that are not in the vocabulary, such as a room's name."""
    known = [*vocabulary.ROLES.values(), *vocabulary.UNITS.values(), *vocabulary.PARTS.values()]
    return set(_without(label, "|".join([*known, vocabulary.COUNTER, vocabulary.FILLER])).split())


def stem(name: str) -> str:
    """What the columns of one circuit's power and energy have in common."""
    return " ".join(
        _without(name, f"energy|power|total|today|usage|consumption|{vocabulary.COUNTER}").split()
    )


def _without(label: str, pattern: str) -> str:
    return _whole_words(pattern).sub("", words(label)).strip()


def circuit_names(labels: list[str], every_label: list[str]) -> list[str]:
    """Without their units, or a monitor's or site's name that starts every column."""
    prefix = ""
    if len(set(every_label)) > 1:
        for match in re.finditer(r"[-_.:] ?", every_label[0]):
            if all(label.startswith(every_label[0][: match.end()]) for label in every_label):
                prefix = every_label[0][: match.end()]
    return [_circuit_name(label, prefix) for label in labels]


def _circuit_name(label: str, prefix: str) -> str:
    if label.lower().startswith(CIRCUIT_MARK):
        return label[len(CIRCUIT_MARK) :].removesuffix(" (kWh)")[:100]
    rest = label.removeprefix(prefix)
    name = label if says_nothing(rest) and not rest.lower().startswith("circuit") else rest
    name = _BRACKETS.sub(lambda found: "" if unit_in(found[0]) else found[0], name)
    name = re.sub(r"(?i)^sensor\.|[ ._-]{1,20}(k?wh?|watts)$| -$", "", name.strip())
    return decoded_name(" ".join(anonymous(_untyped(name)).split())[:100]) or "Unnamed circuit"


def _untyped(name: str) -> str:
    """ "Heat Pump-Heat Pump" and "Other-Attic" by their names, and "Pump-Well" as "Well (Pump)"."""
    if plain := re.fullmatch(rf"(?:{vocabulary.PLAIN_CIRCUIT_TYPES})-(.+)", name):
        return plain[1]
    typed = re.fullmatch(r"([A-Z][A-Za-z/ ]+[a-z V])-([A-Za-z].+)", name)
    if not typed or not circuit_kind(typed[1]) or says_nothing(typed[2]):
        return name
    repeats = set(words(typed[1]).split()) & set(words(typed[2]).split())
    return typed[2] if repeats and circuit_kind(typed[2]) else f"{typed[2].strip()} ({typed[1]})"


def anonymous(text: str) -> str:
    """Without anything that looks like an account or meter number."""
    return _IDENTIFIER.sub("…", text)


def last_of_number(meter: str) -> str:
    """Enough of a meter's number to tell it from the home's others."""
    return (found[0] if (found := _IDENTIFIER.search(meter)) else meter)[-4:]


def storable_name(file_name: str) -> str:
    """Only its dates and the words that meter files use, since any other may name a customer."""

    if re.fullmatch(r"\d{1,4}\.\w{2,4}", file_name):
        return file_name

    def kept(piece: re.Match[str]) -> str:
        is_word = piece[0].isalpha() and (len(piece[0]) > 1 or piece[0] in "abc")
        known = is_word and (is_only(piece[0], vocabulary.FILE_WORDS) or not own_words(piece[0]))
        return piece[0] if known or piece["date"] else "…"

    pieces = r"(?P<date>20\d\d(?:-\d\d){0,2}(?![^\W_]))|[^\W_]+"
    return re.sub(r"…([ _,.-]*…)+", "…", re.sub(pieces, kept, file_name))[:200]
