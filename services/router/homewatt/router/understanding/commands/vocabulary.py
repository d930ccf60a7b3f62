"""The words that commands are read with: those of `words.toml`, and those of the home."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.resources import files

from homewatt.shared.context import Context
from homewatt.shared.contracts.control import DeviceNames, GetDeviceNames
from homewatt.shared.domain.language import Calendar
from homewatt.shared.errors import Refusal

_NAMES_WAIT_S = 3


@dataclass(frozen=True)
class Setting:
    """What is needed to read a clause in one home, at one time."""

    now: datetime
    calendar: Calendar
    own: DeviceNames
    repeats: bool = True
    """False for a trip, where "Friday to Monday" happens once."""


def setting_of(ctx: Context, own: DeviceNames | None = None, *, repeats: bool = True) -> Setting:
    with suppress(Refusal):  # the lexicon alone serves for most homes
        own = own or ctx.ask(GetDeviceNames(), timeout_s=_NAMES_WAIT_S)
    now = ctx.home.local(ctx.now).replace(tzinfo=None)
    calendar = Calendar.of(ctx.home, ctx.today, ahead=True)
    return Setting(now, calendar, own or DeviceNames(), repeats)


@cache
def table(name: str) -> dict[str, str]:
    return {key: value.replace("\n", "|") for key, value in _tables()[name].items()}


@cache
def pattern(key: str, of: str = "clauses") -> re.Pattern[str]:
    """It matches whole words only."""
    return re.compile(rf"(?<![\w'])(?:{table(of)[key]})(?:(?![\w'])|(?<=\W))")


@cache
def _respellings(of: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(said), plain) for said, plain in table(of).items()]


def respelled(text: str, of: str) -> str:
    for said, plain in _respellings(of):
        text = " ".join(said.sub(plain, text).split())
    return text


def first_in(text: str, of: str) -> str:
    """The first key of a table whose words the text holds."""
    return next((key for key in table(of) if pattern(key, of).search(text)), "")


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
