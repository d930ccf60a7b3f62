"""The times, days and values in a request, and the focus that one turn leaves for the next."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Literal

from pydantic import BaseModel

from homewatt.control.devices.model import Device
from homewatt.control.proposals.model import WEEKDAYS, Repeat
from homewatt.shared import language
from homewatt.shared.context import Context
from homewatt.shared.language import ClockTime, Period, Quantity, Window, Words
from homewatt.shared.language.words import TAKEN

Slot = Literal["device", "unit", "detail", "value", "time", "half_of_day", "return", "consent"]

_VOCABULARY = (
    "thermostat temperature charge charging schedule cheapest vacation heater dishwasher battery "
    "freezing warmer cooler colder pump turn start stop pause cancel boost optimize lower raise"
)
_EVERY_DAY = (
    r"\b(?:(?:every|each) ?(?:single )?(?:day|(?=night|morning|evening|afternoon))|daily|nightly"
    r"|always|from now on|(?<=\0 )(?:a|per) (?:day|night))\b"
)
_CHEAP_HOURS = (
    r"\b(?:cheapest|off[- ]?peak|(?:is|are|it'?s|gets?) (?:the )?(?:cheap|low|least)\w*"
    r"|(?:cheap\w*|low\w*|best|least expensive)[- ](?:hours?|times?|rates?|prices?|cost|power)"
    r"|(?:avoid\w*|outside(?: of)?|out of|away from|around|after|not (?:in|during)) (?:the )?"
    r"(?:on[- ]?)?(?:peak|expensive))"
)
# A range, or a date that does not exist, must not be taken for the value that is wanted.
_SECOND_FIGURE = re.compile(
    r"\b(?:between \d+ and|\d+ or|(?:feb|apr|jun|sep|nov)[a-z]*) \d\d\b"
    r"|(?<!from )\b1?\d(?: to |-)1?\d\b(?! ?(?:%|°|kw|amp|degree|c\b))"
)
_DEAR_HOURS = r"\b(?:during|in|at|for|through|over) (?:the )?(?:on[- ]?)?(?:peak|expensive|pricey)"


class Focus(BaseModel):
    devices: list[str] = []
    intent: str = ""
    message: str = ""
    proposal_id: str | None = None
    amends: list[str] = []
    """The earlier messages that `message` only adjusts, as in "make it 6 hours instead"."""
    asked: Slot | None = None
    candidates: list[str] = []
    chosen: list[str] = []
    wanted: bool = False
    """The request that led to the question was itself one that may propose."""
    skill: str | None = None
    arguments: dict[str, Any] = {}
    """With `skill`: what was shown or offered, which a "yes" would propose."""


class Unclear(Exception):
    """One question must be answered first."""

    def __init__(self, question: str, slot: Slot, *choices: str, **focus: Any) -> None:
        super().__init__(question)
        self.question, self.slot, self.choices, self.focus = question, slot, list(choices), focus


@dataclass
class Heard:
    text: str
    window: Window | None
    times: list[ClockTime]
    repeat: Repeat | None
    periods: list[Period]
    duration: timedelta | None
    delay: timedelta | None
    quantities: list[Quantity]
    cheap_hours: bool
    dear_hours: bool
    unread: list[str]

    def has(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.text) is not None

    def time(self, *roles: str) -> ClockTime | None:
        return next((each for each in self.times if each.role in roles), None)

    def quantity(self, *units: str | None) -> Quantity | None:
        """The last: in "it's at 68, make it 72" that is the wish."""
        return next((each for each in reversed(self.quantities) if each.unit in units), None)

    def amended_by(self, later: "Heard") -> "Heard":
        has_hours = later.window or later.times or later.delay or later.cheap_hours
        hours = later if has_hours else self
        return replace(
            hours,
            text=f"{self.text}, {later.text}",
            repeat=later.repeat or self.repeat,
            periods=later.periods or self.periods,
            duration=later.duration or (None if later.window else self.duration),
            quantities=later.quantities or self.quantities,
            unread=later.unread,
        )

    @property
    def day(self) -> date | None:
        return self.periods[0].first if self.periods else None

    @property
    def is_timed(self) -> bool:
        timings = (self.window, self.times, self.repeat, self.duration, self.delay)
        return any(timings) or self.cheap_hours or self.dear_hours


def hear(ctx: Context, message: str, devices: list[Device]) -> Heard:
    words = Words(message, [_VOCABULARY, *(device.name for device in devices)])
    for device in devices:
        if any(letter.isdigit() for letter in device.name):
            words.drop(rf"\b{re.escape(device.name.lower())}\b")
    words.drop(r"\b(?:right )?now\b(?! on)|\b(?:a|per) (?:month|year)\b(?<!for a month)")
    cheap = words.drop(_CHEAP_HOURS)
    dear = not cheap and words.drop(_DEAR_HOURS)
    words.drop(r"\b(?:when|while|whenever|during)\b[a-z' ]{0,24}(?=\0)")
    tonight = words.has(r"\btonight\b")
    daily = words.drop(_EVERY_DAY) or words.has(r"\b(?:nights|mornings|evenings|afternoons)\b")
    # "From 72 to 75" is a change of value, and "to 68 at 10pm" is no window.
    words.drop(r"\bfrom [2-9]\d(?<!2[0-4])(?: ?(?:°|degrees)? ?[fc]?)(?= (?:up |down )?to \d)")
    windows = [s.value for s in language.read_windows(words, open_ended=False, vague=False)]
    windows += [s.value for s in words.take(r"\bfrom (\d\d?) (?:to|until) (\d\d?)\b", _bare_window)]
    times = [span.value for span in language.read_times(words)]
    daily = words.drop(r"(?<=hours )(?:a|per) (?:day|night)\b") or daily
    if parts := language.read_windows(words, open_ended=False):
        windows = windows or ([] if times else [parts[0].value])
    if tonight and not (windows or times or cheap):
        windows = [Window(22 * 60, 6 * 60, vague=True)]
    words.drop(r"\btonight\b")
    kinds_of_day = language.read_day_types(words)
    spans = language.read_durations(words)
    empty = [words.text[span.start : span.end] for span in spans if not span.value]
    delays = [s for s in spans if re.search(r"\b(?:in|after) $", words.text[: s.start])]
    calendar = language.Calendar.of(ctx.home, ctx.today, ahead=True)
    periods = [span.value for span in language.read_periods(words, calendar)]
    doubtful = [
        m[0] for m in _SECOND_FIGURE.finditer(words.text) if words.rest[m.end() - 1] != TAKEN
    ]
    quantities = [span.value for span in language.read_quantities(words)]
    words.drop(r"\b(?:since|without|before (?:i|we)|(?:hot|cold|warm) (?:days?|nights?))\b")
    repeat: Repeat | None = "daily" if daily else None
    if kinds_of_day:
        days = sorted({day for span in kinds_of_day for day in span.value.weekdays})
        named: dict[tuple[int, ...], Repeat] = {(0, 1, 2, 3, 4): "weekdays", (5, 6): "weekends"}
        repeat = named.get(tuple(days)) or [WEEKDAYS[day] for day in days]
    return Heard(
        text=words.text,
        window=windows[0] if windows else None,
        times=times,
        repeat=repeat,
        periods=periods,
        duration=next((span.value for span in spans if span not in delays), None),
        delay=delays[0].value if delays else None,
        quantities=quantities,
        cheap_hours=cheap,
        dear_hours=dear,
        unread=words.leftover() + empty + doubtful,
    )


def _bare_window(match: re.Match[str]) -> Window | None:
    """ "From 10 to 6" could be day or night. The caller asks, since the window is marked vague."""
    start, end = int(match[1]), int(match[2])
    return (
        Window(60 * start, 60 * end, vague=max(start, end) <= 12) if max(start, end) <= 24 else None
    )
