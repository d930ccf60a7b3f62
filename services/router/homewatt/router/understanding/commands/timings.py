"""The times, days and lengths of one clause, and how those of several are put together."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any

from homewatt.router.understanding.commands.vocabulary import Setting
from homewatt.shared.contracts.commands import HOURS_OF, Moment, PartOfDay, Timing
from homewatt.shared.domain import language
from homewatt.shared.domain.language import Span, Words
from homewatt.shared.domain.language.mentions import MONTH

EVERY_DAY = [0, 1, 2, 3, 4, 5, 6]
DAY_MINUTES = 1440
_PART = (
    r"\b(?<!good )(?<!last )(?<!\d )(?<!\d at )(?<!\d in the )"
    r"(this )?(?:(to|over ?)?(night)(?:ly| ?time)?|(morning|afternoon|evening))(s)?\b"
    r"|(?<=\d )(this |to)(?:()(night)|(morning|afternoon|evening))()\b"
)
_HOUR = r"(1[0-2]|[1-9])(?::([0-5]\d))?"
_BARE_WINDOW = (
    rf"(?<![\w:./-]){_HOUR}(?: to | until | ?- ?|(?<=\d) and ){_HOUR}"
    r"(?![\w:%°./-]| (?:[ap]m|in the|at night|degree|kw|hour|minute|days?\b|weeks?\b|of\b))"
)
_BEFORE_A_TIME = (
    r"\b(?:by|until|through|before|after|between|during|next)"
    r"(?= (?:(?:the|next|about|around|in) )*\0)"
)
_MARKS = re.compile(
    r"\b(?:(?P<not_before>not before|after)|(?P<end>until|through)"
    r"|(?P<by>by|before|no later than|within)|(?P<start>at|from|starting|beginning))\b"
)


def read_timing(words: Words, setting: Setting) -> tuple[Timing, list[str]]:
    """Also gives whatever was said for a slot that was already full."""
    text, calendar, slots, surplus = words.text, setting.calendar, dict[str, Any](), list[str]()

    def fill(slot: str, value: object, span: Span[Any]) -> None:
        if slots.setdefault(slot, value) != value:
            surplus.append(text[span.start : span.end])

    def slot_of(span: Span[Any]) -> str:
        marks = [m for m in _MARKS.finditer(text) if m.start() <= span.start]
        return str(marks[-1].lastgroup) if marks else "start"

    words.drop(r"\bfrom \d\d+(?<!1\d)(?<!2[0-4]) ?(?:°|%|degrees)? ?[fc]?(?= (?:up |down )?to \d)")
    parts = words.take(_PART, lambda match: match[0])
    # So that neither "tonight" nor "6 in the morning" decides am or pm for another time.
    words.text = re.sub(r"morning|afternoon|evening|night", lambda m: " " * len(m[0]), words.rest)
    months = re.search(rf"{MONTH} \d", text)
    for bare in [] if months else words.take(_BARE_WINDOW, _bare_window):
        fill("start", bare.value[0], bare)
        fill("end", bare.value[1], bare)
    for window in language.read_windows(words, open_ended=False, vague=False):
        fill("start", Moment(clock=_clock(window.value.start_minute)), window)
        fill("end", Moment(clock=_clock(window.value.end_minute)), window)
    for clock in language.read_times(words):
        moment = Moment(clock=clock.value.time, ambiguous=clock.value.ambiguous)
        is_marked = _MARKS.match(text, clock.start) or slot_of(clock) not in slots
        fill(slot_of(clock) if is_marked else "start", moment, clock)
    for days in language.read_day_types(words) if setting.repeats else ():
        named, more = set(slots.get("weekdays", [])), set(days.value.weekdays)
        is_exception = named and text.startswith(("except", "not"), days.start)
        slots["weekdays"] = sorted(named & more if is_exception else named | more)
    for length in language.read_durations(words):
        minutes, before = length.value.total_seconds() / 60, text[: length.start]
        if not minutes:
            surplus.append(text[length.start : length.end])
        elif before.endswith("within "):
            fill("by", moment_of(setting.now + length.value), length)
        elif re.search(r"\b(?:in|after) (?:about |around |like )?$", before) or (
            text.startswith(" from now", length.end) and "for " not in text[: length.start + 4]
        ):
            fill("delay_minutes", minutes, length)
        else:
            fill("minutes", minutes, length)
    words.drop(r"\bwithin\b|\bnot(?= before)|\bno later than\b|(?<=\0 )from now\b")
    for period in language.read_periods(words, calendar):
        first, last, slot = period.value.first, period.value.last, slot_of(period)
        if last < calendar.today:
            surplus.append(text[period.start : period.end])
        elif slot in ("end", "by") and not text.startswith("through", period.start):
            slots[slot] = slots.get(slot, Moment()).model_copy(update={"day": last})
        else:
            if slot != "end":
                fill("day", max(first, calendar.today), period)
            if last > first:
                fill("last_day", last, period)
    timing = Timing(**slots)
    # A word such as "after" is used only if a time follows it: "after dinner" is not read.
    words.drop(_BEFORE_A_TIME)
    for part in parts:
        # One part of the day holds for a whole window, and of two the second is its end's.
        is_window = timing.start and timing.end
        slot = ("start" if part is parts[0] else "end") if is_window else slot_of(part)
        _add_part(timing, part.value, slot, calendar.today)
    words.text = text
    return timing, surplus


def moment_of(wall: datetime) -> Moment:
    return Moment(clock=time(wall.hour, wall.minute), day=wall.date())


def filled(timing: Timing) -> dict[str, Any]:
    return {slot: value for slot, value in timing if value}


def merged(timing: Timing, more: Timing) -> Timing:
    """Days that repeat narrow each other, as in "every day, except Sundays"."""
    both = timing.model_copy(update=filled(more), deep=True)
    both.weekdays = [day for day in timing.weekdays if day in more.weekdays] or both.weekdays
    return both


def shifted(moment: Moment, minutes: float) -> Moment:
    clock = moment.clock or time()
    return Moment(clock=_clock(int(60 * clock.hour + clock.minute + minutes)), day=moment.day)


def minutes_between(first: Moment, last: Moment) -> int:
    one, other = first.clock or time(), last.clock or time()
    return (60 * (other.hour - one.hour) + other.minute - one.minute) % DAY_MINUTES


def hours_apart(one: Moment, other: Moment) -> float:
    return min(minutes_between(one, other), minutes_between(other, one)) / 60


def put_in_half(moment: Moment, *, pm: bool) -> None:
    if moment.ambiguous and moment.clock:
        moment.clock = moment.clock.replace(hour=moment.clock.hour % 12 + 12 * pm)
        moment.ambiguous = False


def put_in_part(moment: Moment, part: PartOfDay) -> None:
    is_small_hours = part == "night" and moment.clock is not None and moment.clock.hour < 6
    put_in_half(moment, pm=part != "morning" and not is_small_hours)


def put_after(moment: Moment, earlier: Moment) -> None:
    put_in_half(moment, pm=not 0 < minutes_between(earlier, moment) <= DAY_MINUTES / 2)


def settle(timing: Timing, now: datetime, *, overnight: bool) -> Moment | None:
    """Say am or pm wherever the rest decides it, and give the time that is still open, if any.

    With `overnight`, a deadline such as "by 7" is in the morning.
    """
    start, end, by = timing.start or timing.not_before, timing.end, timing.by
    if by and by.clock:
        is_morning = overnight or timing.part == "night" or (by.day or now.date()) > now.date()
        if is_morning and by.clock.hour >= 4 and by.day != now.date():
            put_in_half(by, pm=False)
        put_after(by, start if start and not start.ambiguous else moment_of(now))
    if start and start.clock:
        if timing.part:
            put_in_part(start, timing.part)
        elif timing.day == now.date() and start.clock < now.time():
            put_in_half(start, pm=True)
        elif end and end.clock and 7 <= start.clock.hour <= 9 and 1 <= end.clock.hour <= 5:
            put_in_half(start, pm=False)  # nine to five
        elif by and by.clock and not by.ambiguous:
            put_in_half(start, pm=minutes_between(start, by) > DAY_MINUTES / 2)
        if start.ambiguous:
            return start
    if end and end.day and timing.day and 0 < (timing.day - end.day).days < 7:
        end.day += timedelta(weeks=1)  # "Saturday until Tuesday", said on a Tuesday
    if end:
        opening = Moment(clock=time(HOURS_OF[timing.part][0])) if timing.part else moment_of(now)
        put_after(end, start or (Moment(clock=time(5)) if end.day or timing.day else opening))
    return None


def as_room(timing: Timing) -> None:
    """Take a window as the room that a run has, and not as how long it lasts."""
    if timing.start and timing.end:
        timing.not_before, timing.by, timing.start, timing.end = (
            timing.start,
            timing.end,
            None,
            None,
        )


def spread_over_days(timing: Timing, now: datetime) -> None:
    """Work out which days an order's dates and lengths stand for."""
    start, end = timing.start, timing.end
    is_one_day = start and start.clock and end and end.clock and start.clock < end.clock
    if is_one_day and end and end.day and not timing.day:  # "1 pm until 5 pm tomorrow"
        timing.day, end.day = end.day, None
    if timing.weekdays and end and end.day and not end.clock:  # "every night until Friday"
        timing.last_day, timing.end = end.day, None
    is_daily = timing.weekdays or timing.end or timing.part or (start and not timing.day)
    if timing.minutes and timing.minutes >= DAY_MINUTES and is_daily:  # "nightly for a week"
        is_past = bool(start and start.clock and start.clock < now.time())
        first = timing.day or now.date() + timedelta(days=is_past)
        timing.last_day = first + timedelta(minutes=timing.minutes - DAY_MINUTES)
        timing.minutes = None
    if timing.last_day and (timing.start or timing.part or timing.prices):
        timing.weekdays = timing.weekdays or EVERY_DAY
    if timing.by and not timing.by.clock:
        timing.by.clock = time(HOURS_OF["morning"][0])
    if timing.minutes:
        as_room(timing)


def _add_part(timing: Timing, said: str, slot: str, today: date) -> None:
    part: PartOfDay = next(name for name in HOURS_OF if name in said)
    if said.endswith(("s", "ly")):
        timing.weekdays = timing.weekdays or EVERY_DAY
    is_today = said.startswith(("this", "to"))
    is_ending = slot in ("end", "by")
    moment = getattr(timing, slot) if is_ending else None
    if is_ending and not (part == "night" and moment and moment.clock and not moment.ambiguous):
        moment = moment or Moment()
        moment.clock = moment.clock or time(HOURS_OF[part][0])
        put_in_part(moment, part)
        setattr(timing, slot, moment)
    elif not is_ending:
        timing.part, timing.day = part, timing.day or (today if is_today else None)


def _bare_window(match: re.Match[str]) -> tuple[Moment, Moment] | None:
    if " and " in match[0] and not match.string.endswith("between ", 0, match.start()):
        return None
    first, last = (time(int(match[n]) % 12, int(match[n + 1] or 0)) for n in (1, 3))
    return Moment(clock=first, ambiguous=True), Moment(clock=last, ambiguous=True)


def _clock(minute: int) -> time:
    return time(*divmod(minute % DAY_MINUTES, 60))
