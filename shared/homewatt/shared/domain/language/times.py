"""Times of day: windows such as "4-9pm", and moments such as "by 7"."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Literal

from homewatt.shared.domain import wording
from homewatt.shared.domain.language.mentions import MONTH
from homewatt.shared.domain.language.words import EXCLUDING, Span, Words

MINUTES_A_DAY = 1440
_PART = r"(?:in the (?:morning|afternoon|evening)s?|at night)"
_CLOCK = (
    rf"(?!\d\d? (?:of )?{MONTH}\b(?! \d\d?\b))"  # "from 14 April" is a day
    r"(?:(?:12 )?(?:noon|midday|midnight)|\d\d?(?::\d\d|\.\d\d(?= ?[ap]m))?"
    rf"(?: ?o'?clock)?(?: ?[ap]m|[aph]| {_PART})?)(?![\w/%°]|[.:]\d)"
)
_STARTS = r"(?<![\w/:.$])(?<!\d-)"
_NOT_A_TIME = r"(?! ?(?:degrees?|percent|kwh?|rpm|amps?|hours?|minutes?|days?|weeks?|[fc])\b| [%°])"
_PARTS_OF_DAY = {
    r"over ?night|night ?time|(?<!last )(?<!a )(?<!per )(?<!\d )nights?": (22, 6),
    r"mornings?": (6, 12),
    r"afternoons?": (12, 18),
    r"evenings?": (18, 22),
    r"day ?time|(?<=during )the day(?! of| before| after)": (6, 18),
}
_ROLES: dict[str, Literal["at", "by", "after", "until"]] = {
    "by": "by", "before": "by", "no later than": "by", "after": "after", "from": "after",
    "not before": "after", "until": "until",
}  # fmt: skip


@dataclass(frozen=True)
class Window:
    """Minutes after local midnight, the end excluded. An end before the start is the next day's."""

    start_minute: int
    end_minute: int
    vague: bool = False
    """The hours are ours, for a word such as "evening"; a reply should state them."""

    @property
    def label(self) -> str:
        return f"{wording.clock(self.start_minute / 60)} to {wording.clock(self.end_minute / 60)}"


@dataclass(frozen=True)
class ClockTime:
    time: time
    role: Literal["at", "by", "after", "until"] = "at"
    ambiguous: bool = False
    """Nothing says whether it is am or pm; `time` is the one before noon."""

    @property
    def label(self) -> str:
        return wording.clock(self.time.hour + self.time.minute / 60)


def read_windows(
    words: Words, *, open_ended: bool = True, vague: bool = True
) -> list[Span[Window]]:
    """`open_ended` reads "after 6pm" as lasting until midnight, and `vague` reads "evenings"."""

    def between(match: re.Match[str]) -> Window | None:
        if match[3] == "and" and match[1] != "between":
            return None
        (start, start_sure), (end, end_sure) = _minute(match[2]), _minute(match[4])
        if match[2].isdigit() and re.search(rf"\b{MONTH} $", match.string[: match.start()]):
            return None  # "December 5 to 7 am"
        is_bare = not re.search("[a-z:]", match[2] + match[4]) and not match[5]
        if is_bare and (not match[1] or _half_meant(words.text) is None):
            return None
        if all(re.fullmatch(r"\d+:\d\d", said) for said in (match[2], match[4])):
            start_sure = end_sure = start_sure or end_sure  # both are of the 24-hour clock
        if not start_sure and not end_sure and (half := _half_meant(words.text)):
            end, end_sure = end % 720 + half, True
        # An end that lacks am or pm is whichever makes the window shorter.
        starts = [start] if start_sure or not end_sure else [start % 720, start % 720 + 720]
        ends = [end] if end_sure else [end % 720, end % 720 + 720]
        pairs = [(a, b) for a in starts for b in ends if a != b]
        start, end = min(pairs, key=lambda pair: (pair[1] - pair[0]) % MINUTES_A_DAY)
        return Window(start, end or MINUTES_A_DAY)

    def one_sided(match: re.Match[str]) -> Window | None:
        minute, sure = _minute(match[2])
        if not sure and ":" not in match[2]:
            return None
        if match[1] in ("before", "until"):
            return Window(0, minute or MINUTES_A_DAY)
        if match[1] in ("at", "around", "the"):
            return Window(minute, minute + 60) if minute <= 1380 else None
        return Window(minute, MINUTES_A_DAY) if minute else Window(0, 360, vague=True)

    spans = words.take(
        rf"(?:\b(between|from) (?:the hours of )?)?{_STARTS}({_CLOCK}) ?(-|to|and|until|through) ?"
        rf"({_CLOCK})( h(?:ours)?\b(?<!\d hours))?",
        between,
    )
    spans = [_turned_inside_out(words, span) for span in spans] if open_ended else spans
    if open_ended:
        sides = r"\b(after|past|from|before|until|at|around|the(?= \S+(?: [ap]m)? hour))"
        spans += words.take(rf"{sides} ({_CLOCK})(?: onwards?| hour)?", one_sided)
    for name, (start, end) in _PARTS_OF_DAY.items() if vague else ():
        said_exactly = any(not span.value.vague for span in spans)
        named = words.take(rf"\b(?<!good )(?<!this )(?:{name})\b", lambda _: True)
        part = Window(60 * start, 60 * end, vague=True)
        spans += [Span(part, span.start, span.end) for span in named if not said_exactly]
    return sorted(spans, key=lambda span: span.start)


def _turned_inside_out(words: Words, span: Span[Window]) -> Span[Window]:
    """The hours "outside 4 to 9 pm" are 9 pm to 4 pm."""
    said = re.search(rf"\b(?:outside(?: of)?|{EXCLUDING}) (?:the )?$", words.rest[: span.start])
    if said is None:
        return span
    words.consume(*said.span())
    start, end = span.value.end_minute % MINUTES_A_DAY, span.value.start_minute or MINUTES_A_DAY
    return Span(Window(start, end), said.start(), span.end)


def read_times(words: Words) -> list[Span[ClockTime]]:
    """A bare number is a time only after a word such as "at" or "by", and only up to 12."""

    def moment(match: re.Match[str]) -> ClockTime | None:
        minute, sure = _minute(match[3])
        if match[3].isdigit() and not match[2] and (not match[1] or int(match[3]) > 12):
            return None
        if not sure and (half := _half_meant(words.text)) is not None:
            small_hours = "night" in words.text and minute % 720 < 300
            minute, sure = minute % 720 + (0 if small_hours else half), True
        minute += {"half past ": 30, "quarter past ": 15, "quarter to ": -15}.get(match[2], 0)
        minute %= MINUTES_A_DAY if sure else 720
        return ClockTime(time(*divmod(minute, 60)), _ROLES.get(match[1], "at"), not sure)

    return words.take(
        rf"(?:\b({'|'.join(_ROLES)}|at|around) (?:about |around )?)?"
        rf"(half past |quarter past |quarter to )?{_STARTS}({_CLOCK}){_NOT_A_TIME}",
        moment,
    )


def _half_meant(text: str) -> int | None:
    if re.search(r"\b(?:afternoon|evening|tonight|night)s?\b", text):
        return None if "morning" in text else 720
    return 0 if "morning" in text else None


def _minute(text: str) -> tuple[int, bool]:
    """Minutes after midnight, and whether the half of the day is certain."""
    if "midnight" in text:
        return 0, True
    if re.search(r"\bnoon|midday", text):
        return 720, True
    digits, *rest = re.findall(r"\d+", text)
    hour, minute = int(digits), int(rest[0]) if rest else 0
    if hour > 24 or minute > 59:
        raise ValueError(f"{text} is not a time")
    if hour <= 12 and re.search(r"am$|\da$|morning", text):
        return hour % 12 * 60 + minute, True
    if hour <= 12 and re.search(r"pm$|\dp$|afternoon|evening|night", text):
        small_hours = "night" in text and hour % 12 < 5
        return (hour % 12 + (0 if small_hours else 12)) * 60 + minute, True
    return hour % 24 * 60 + minute, hour > 12 or digits.startswith("0") or text.endswith("h")
