"""Questions on the weather: when, where, and which part of it is asked about."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from homewatt.knowledge.chat.focus import Focus
from homewatt.knowledge.chat.quoting import escaped
from homewatt.knowledge.chat.weather_wording import worded
from homewatt.knowledge.skills.weather import checked, reporter
from homewatt.shared import wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.language.days import Calendar, Period, days_from
from homewatt.shared.language.periods import read_periods
from homewatt.shared.language.times import MINUTES_A_DAY, Window, read_times, read_windows
from homewatt.shared.language.words import Words

_PAST = r"\b(?:was|were|did|been|had|last|past|ago|yesterday|history|historical)\b"
_AHEAD = r"\b(?:forecast|outlook|will|going to|gonna|expect\w*|coming|ahead|later|soon|due)\b"
_NOW = r"\b(?:right now|now|currently|current|at the moment)\b"
_NAMES_DAYS = re.compile(
    r"\d/|\d-|\d(?:st|nd|rd|th)|holiday|birthday|break|\b(?:few|several|time)\b"
)
_NIGHT = Window(18 * 60, 8 * 60)
_ASPECTS = {
    "cooling degree days": r"cooling degree|cdd",
    "degree days": r"degree.days?|hdd",
    "solar": r"solar|panels?|pv",
    "energy": r"energy|bill|usage|electricity|cooling|heating|a/?c|air con\w*|hvac|affect|impact"
    r"|prepare|tips?|(?:should (?:i|we)|(?:i|we) should) do",
    "rain": r"rain\w*|umbrella|wet|precip\w*|snow\w*|storm\w*",
    "freeze": r"freez\w*|frost\w*",
    "cold": r"cold\w*|cooler|lows?|lowest|chilly|min|minimum",
    "heat": r"hot|hott\w+|highs?|highest|warm\w*|max|maximum",
    "everything": r"temp\w*|weather|forecast",
    "humidity": r"humid\w*|muggy",
    "wind": r"wind|windy|breez\w*",
}
_PLACE = re.compile(r"\b(?:in|for|at) ([^\W\d][\w.'-]*(?:,? [^\W\d][\w.'-]*){0,3})")
_NOT_A_PLACE = re.compile(
    r"(?i)(?:^|,? )(?:the|a|an|my|our|this|that|these|here|there|home|me|us|it|all|general|in|on|at"
    r"|for|and|or|to|be|is|like|right|now|today|tonight|tomorrow|tmrw|yesterday|next|last|over|during"
    r"|celsius|fahrenheit|degrees|[cf]|noon|midnight|night|later|least|store|town|outside|please"
    r"|solar|cooling|heating|energy|rain|snow|sun|wind|\w+ing|\w+day|christmas|spring|summer|fall"
    r"|autumn|winter|(?:jan|febr)(?:uary)?|feb|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sept?|oct|nov|dec|(?:septem|octo|novem|decem)ber)\b.*"
)


def answer_weather(ctx: Context, message: str, before: Focus) -> Answer:
    place = _place(message)
    words = Words(message.replace(place, "") if place else message)
    if unit := re.search(r"\b(?:(celsius|centigrade|in c)|fahrenheit|in f)\b", words.text):
        ctx = replace(
            ctx,
            home_if_any=ctx.home.model_copy(update={"temperature_unit": "C" if unit[1] else "F"}),
        )
    aspect = next((name for name, said in _ASPECTS.items() if words.has(rf"\b(?:{said})\b")), None)
    place, aspect = place or before.weather_place, aspect or before.weather_aspect
    asks_now, at_night = words.drop(_NOW), words.has(r"\b(?:tonight|night|overnight)\b")
    window = _window(words) or (_NIGHT if at_night else None)
    periods = _periods(ctx, words, before)
    if unclear := [part for part in words.leftover() if _NAMES_DAYS.search(part)]:
        text = f"I could not tell which days “{escaped(unclear[0])}” means. Give me their dates."
        return Answer(text=text, asks=True, focus=Focus(weather_aspect=aspect).kept())
    if not periods and not asks_now:
        periods = _usual_periods(ctx, words, before, aspect, window)

    source = reporter(ctx, place)
    if not periods:
        reports, skill = [source.now()], "current_weather"
    elif aspect in ("solar", "energy"):
        reports, skill = [source.impact(period) for period in periods], "weather_impact"
    else:
        skill = "weather_history" if periods[0].last < ctx.today else "weather_forecast"
        reports = [
            source.between(*_hours(ctx, period.first, window))
            if window and period.days == 1
            else source.days(period, degree_days="degree days" in (aspect or ""))
            for period in periods
        ]
    focus = Focus(
        weather_days=(periods[0].first, periods[0].last) if periods else None,
        weather_aspect=aspect,
        weather_place=place,
    )
    answer = worded(reports, aspect, named_place=source.elsewhere is not None)
    return answer.model_copy(update={"focus": focus.kept(), "skills": [skill]})


def _place(message: str) -> str | None:
    for found in _PLACE.finditer(message):
        name = _NOT_A_PLACE.sub("", found[1]).strip(" .,")
        # In lower case, only "in ..." is likely to be a place: "for swimming" is not.
        if len(name) > 1 and (name[0].isupper() or found[0].startswith("in ")):
            return name[:100]
    return None


def _window(words: Words) -> Window | None:
    if windows := read_windows(words):
        is_night = windows[0].value.vague and windows[0].value.start_minute == 22 * 60
        return _NIGHT if is_night else windows[0].value
    if times := read_times(words):
        moment = times[0].value
        hour = moment.time.hour + 12 * (moment.ambiguous and moment.time.hour < 7)
        return Window(60 * hour, 60 * (hour + 1) % MINUTES_A_DAY)
    return None


def _periods(ctx: Context, words: Words, before: Focus) -> list[Period]:
    was_past = before.weather_days and before.weather_days[1] < ctx.today
    looks_back = words.has(_PAST) or (bool(was_past) and not words.has(_AHEAD))
    calendar = Calendar.of(ctx.home, ctx.today, ahead=not looks_back)
    periods = [span.value for span in read_periods(words, calendar)][:2]
    if looks_back:
        periods = [
            p if p.first > ctx.today else Period(p.first, min(p.last, ctx.today)) for p in periods
        ]
    else:
        periods = [
            p if p.last < ctx.today else Period(max(p.first, ctx.today), p.last) for p in periods
        ]
    return [checked(period) for period in periods]


def _usual_periods(
    ctx: Context, words: Words, before: Focus, aspect: str | None, window: Window | None
) -> list[Period]:
    """The days that are meant when none are named. None means this hour."""
    if before.weather_days:
        return [Period(*before.weather_days)]
    if window or (words.has(_PAST) and not words.has(_AHEAD)) or words.has(r"\b(?:high|low)\b"):
        return [days_from(ctx.today)]
    if words.has(_AHEAD) or aspect in ("solar", "energy"):
        return [days_from(ctx.today, 3)]
    return [days_from(ctx.today)] if "degree days" in (aspect or "") else []


def _hours(ctx: Context, day: date, window: Window) -> tuple[datetime, datetime, str]:
    start = datetime.combine(day, time(), ctx.home.zone) + timedelta(minutes=window.start_minute)
    minutes = (window.end_minute - window.start_minute) % MINUTES_A_DAY or MINUTES_A_DAY
    name = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day - ctx.today).days)
    if window == _NIGHT:
        name = {"yesterday": "last night", "today": "tonight"}.get(name or "")
        name = name or f"the night of {wording.day(day)}"
    return start, start + timedelta(minutes=minutes), f"{name or wording.day(day)}, {window.label}"
