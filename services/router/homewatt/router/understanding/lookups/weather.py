"""Reading questions on the weather: when, where, and which part of it."""

import re
from typing import Any

from homewatt.router.understanding.lookups.vocabulary import cue, has_cue, patterns, unread
from homewatt.router.understanding.mood import is_imperative
from homewatt.router.understanding.said import Doubt, Reading, Said
from homewatt.shared.contracts.lookups import Threshold, Weather
from homewatt.shared.contracts.query import Days, Hours
from homewatt.shared.domain.language import Calendar, Words, read_periods, read_times, read_windows
from homewatt.shared.domain.language.days import days_from
from homewatt.shared.domain.language.things import read_things

_NIGHT = Hours(start=18, end=8)
_DAYS_AHEAD, _FORECAST_DAYS = 3, 16
_PLACE = re.compile(r"\b(in|for|at|about|[Aa]nd) (?=([^\W\d][\w.'-]*(?:,? [^\W\d][\w.'-]*){0,3}))")
_AFTER_A_PLACE = re.compile(rf"(?:^|,? ){patterns('place')['ends_before']}.*", re.IGNORECASE)
_THRESHOLD = (
    r"\b(?:(over|above|(?:hotter|warmer|more) than)|under|below|(?:colder|cooler|less) than) "
    r"(-?\d{1,3})(?: ?°| degrees?)? ?([fc])?\b(?! ?(?:%|[ap]m|days|mph|inch))"
)
_ON_WEATHER = r"\b(?:weather|forecast|outside|outdoors?)\b"
_PURPOSE = r"\bfor (?:an?|the|my|our|\w+ing)\b[a-z' ]*"
_FRAGMENT = r"(?:and|what about|how about|no|sorry|i meant?)\b|.*\b(?:then|there|that day)\W*$"
_WHOLE_QUESTION = r"\b(?:what|how|is|was|will|do|did|weather|forecast)\b"
_TRY = ["What's the weather tomorrow?", "Will it rain this week?", "How cold was last week?"]


def read_weather(said: Said) -> Reading | None:
    """None if words are left unread and none of the others is about the weather."""
    words, slots, left = _slots(said, looked_back=False)
    if left and "aspect" not in slots and not re.search(_ON_WEATHER, words.text):
        return None
    if "periods" not in slots:
        slots["periods"] = _usual_periods(said, words, slots)
    doubt = Doubt(
        f"I didn't understand “{' '.join(left[:6])}”. I can give the temperature, rain, wind, "
        "humidity and sun outdoors, for one place and for dates such as “June 3”.",
        _TRY,
        unread=left,
    )
    return Reading(said.message, "weather", request=Weather(**slots), doubt=doubt if left else None)


def patch_weather(said: Said, last: Weather) -> Reading | None:
    """As in "and Monday?", "in Denver?" or "will it rain then?"."""
    was_past = any(period.last < said.ctx.today for period in last.periods)
    words, slots, left = _slots(said, looked_back=was_past)
    # A bare "cooler" or "solar yesterday" is as likely an order, or a question on readings.
    is_bare = "aspect" not in slots and not re.search(_WHOLE_QUESTION, words.text)
    is_fragment = (is_bare or re.match(_FRAGMENT, words.text)) and not is_imperative(words.text)
    if left or not slots or not is_fragment or slots.get("aspect") == "energy":
        return None
    if "aspect" in slots:
        slots = {"threshold": None} | slots
    if "periods" in slots and "hours" not in slots and not re.search("night", words.text):
        slots["hours"] = last.hours if last.hours != _NIGHT and slots["periods"] else None
    request = last.model_copy(update={"show": "answer"} | slots)
    if request.hours and not request.periods:
        request.periods = _usual_periods(said, words, slots)
    return Reading(said.message, "weather", follows="answer", request=request)


def _slots(said: Said, *, looked_back: bool) -> tuple[Words, dict[str, Any], list[str]]:
    """The slots that the message fills, and its unread words."""
    place = _place(said.message)
    words = Words(said.message.replace(place, "", 1) if place else said.message)
    slots: dict[str, Any] = {"place": place}
    for span in words.take(_THRESHOLD, lambda found: found)[:1]:
        side, degrees, unit = span.value.groups()
        slots["threshold"] = Threshold(side="above" if side else "below", degrees=float(degrees))
        slots["unit"] = unit and unit.upper()
        if not side:
            words.drop(r"\bnights\b")  # a day's low is its night's
    if words.drop(r"\b(?:celsius|centigrade|in c)\b"):
        slots["unit"] = "C"
    elif words.drop(r"\b(?:fahrenheit|in f)\b"):
        slots["unit"] = "F"
    slots["aspect"] = _aspect(words)
    asks_now = words.drop(cue("now"))
    hours = _hours(words)
    looks_back = has_cue("past", words) or (looked_back and not has_cue("ahead", words))
    periods = _periods(said, words, looks_back=looks_back)
    if asks_now and (periods or hours):
        periods = periods or [Days(first=said.ctx.today, last=said.ctx.today)]
    slots = {name: value for name, value in slots.items() if value}
    slots |= {"hours": hours[0]} if hours else {}
    slots |= {"periods": periods[:2]} if periods or asks_now else {}
    words.drop("|".join(map(cue, ("ahead", "past", "night"))))
    if periods:  # otherwise the occasion may be all that says which day
        words.drop(_PURPOSE)
    too_many = ["several times at once"] if len(periods) > 2 or len(hours) > 1 else []
    return words, slots, unread(words, "weather", asking_only=True) + too_many


def _place(message: str) -> str | None:
    for found in _PLACE.finditer(message):
        name = _AFTER_A_PLACE.sub("", found[2]).strip(" .,")
        words = Words(name)
        # In lower case, only "in ..." is likely to be a place: "for swimming" is not.
        is_likely = len(name) > 1 and (name[0].isupper() or found[1] == "in")
        if is_likely and (not _aspect(words) or unread(words, "weather")):
            return name[:100]
    return None


def _aspect(words: Words) -> str | None:
    things = read_things(Words(words.text))
    for span in things:
        if span.value.name == "solar" or "hvac" in span.value.kinds:
            words.consume(span.start, span.end)
    named = [name for name, said in patterns("aspect").items() if re.search(said, words.text)]
    words.drop("|".join(patterns("aspect").values()))
    if named and named[0].endswith("degree_days"):
        return named[0]
    if any(span.value.name == "solar" for span in things):
        return "solar"
    if any("hvac" in span.value.kinds for span in things):
        return "energy"
    return named[0] if named else None


def _hours(words: Words) -> list[Hours]:
    """Weather comes by the whole hour."""
    spans = []
    for window in (span.value for span in read_windows(words)):
        is_night = window.vague and window.start_minute == 22 * 60
        start, end = window.start_minute // 60, -(-window.end_minute // 60)
        spans.append((_NIGHT.start, _NIGHT.end) if is_night else (start, end))
    for moment in (span.value for span in read_times(words)):
        hour = moment.time.hour
        if moment.ambiguous and hour < 7:  # "at 3" is in the afternoon
            hour += 12
        spans.append((hour, hour + 1))
    for part, span in {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 22)}.items():
        spans += [span] if not spans and f"this {part}" in words.text else []
    if not spans and has_cue("night", words):
        return [_NIGHT]
    return [Hours(start=start, end=end) for start, end in spans if start != end]


def _periods(said: Said, words: Words, *, looks_back: bool) -> list[Days]:
    """A period that holds today is cut at today, on the side that is not asked about."""
    today = said.ctx.today
    outlooks = words.take(r"\b([1-9]\d?)[- ]day(?= (?:forecast|outlook))", lambda m: int(m[1]))
    unread_before = words.rest
    spans = read_periods(words, Calendar.of(said.ctx.home, today, ahead=not looks_back))
    is_beyond_forecasts = any((s.value.first - today).days > _FORECAST_DAYS for s in spans)
    if is_beyond_forecasts and not has_cue("ahead", words):  # "the average in October"
        words.rest = unread_before
        spans = read_periods(words, Calendar.of(said.ctx.home, today))
    periods = []
    for period in [*(days_from(today, s.value) for s in outlooks), *(s.value for s in spans)]:
        first, last = period.first, period.last
        if first <= today <= last:
            first, last = (first, today) if looks_back else (today, last)
        periods.append(Days(first=first, last=last))
    return periods


def _usual_periods(said: Said, words: Words, slots: dict[str, Any]) -> list[Days]:
    """The days that are meant when none are named. None means this hour."""
    today, aspect = said.ctx.today, slots.get("aspect", "")
    if "hours" in slots or has_cue("past", words) or re.search(r"\b(?:high|low)\b", words.text):
        return [Days(first=today, last=today)]
    if has_cue("ahead", words) or aspect in ("solar", "energy"):
        return [Days(first=today, last=days_from(today, _DAYS_AHEAD).last)]
    is_of_a_day = aspect.endswith("degree_days") or re.search("umbrella|average", words.text)
    return [Days(first=today, last=today)] if is_of_a_day else []
