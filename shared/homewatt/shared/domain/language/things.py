"""The things in a home that a message names, by the names in `things.toml`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from homewatt.shared.domain.language.words import Span, Words


@dataclass(frozen=True)
class Thing:
    name: str
    kinds: tuple[str, ...]
    """The kinds of circuit or device that it may be."""
    names: tuple[str, ...]
    loosely: tuple[str, ...]


@cache
def things() -> dict[str, Thing]:
    tables = tomllib.loads((files(__package__) / "things.toml").read_text(encoding="utf-8"))
    return {
        name: Thing(
            name,
            tuple(table.get("kinds", [table.get("kind", name)])),
            tuple(table["names"]),
            tuple(table.get("loosely", ())),
        )
        for name, table in tables.items()
    }


def read_things(words: Words, *, loosely: bool = False) -> list[Span[Thing]]:
    """The longest name wins, so "heat pump water heater" is no heat pump."""
    pattern, named = _names(loosely)
    return words.take(pattern, lambda match: named[_without_gaps(match[1])])


def thing_called(name: str) -> Thing | None:
    _, named = _names(loosely=True)
    return named.get(_without_gaps(name))


@cache
def _names(loosely: bool) -> tuple[str, dict[str, Thing]]:
    names = {
        name: thing
        for thing in things().values()
        for name in (*thing.names, *(thing.loosely if loosely else ()))
    }
    longest_first = sorted(names, key=len, reverse=True)
    spelled = "|".join("[- ]?".join(map(re.escape, name.split())) for name in longest_first)
    return rf"\b({spelled})(?:'s|s'?)?(?![\w'])", {
        _without_gaps(name): names[name] for name in names
    }


def _without_gaps(name: str) -> str:
    return name.replace(" ", "").replace("-", "")
