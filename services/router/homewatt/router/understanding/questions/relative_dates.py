"""Times that are named by pointing from another: "the day after", "that week", "the 5th"."""

import re

from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.shared.domain.language import Period
from homewatt.shared.domain.language.days import DAY, days_from, shifted, unit_holding
from homewatt.shared.domain.language.mentions import WEEKDAY

_UNIT = "UNIT:day/week/weekend/month/year"


def resolve_relative_dates(line: Line, anchor: Period, is_ranked: bool = False) -> bool:
    """Make each a period, and say whether there was any. After a ranking, "the 2nd" is none."""
    before = list(line.tokens)
    line.take(f"{{THAT'same' {_UNIT}}} AMOUNT'1'? (?:UNIT:year STEP|PERIOD)")
    for match in line.find(f"(?P<count>AMOUNT:bare)? (?P<unit>{_UNIT}) (?P<step>STEP[]) THAT?"):
        count = min(int(match["count"][0].value.value), 999) if match["count"] else 1
        steps = count * int(match["step"][0].value)
        _put(line, match["all"], _stepped(anchor, match["unit"][0].value, steps))
    for match in line.find(f"STEP'following/preceding/next' {_UNIT}[]"):
        step, unit = match["all"]
        _put(line, match["all"], _stepped(anchor, unit.value, int(step.value)))
    for match in line.find("(?:THEN STEP:_1[]|STEP:_1[one]) THAT?"):  # "the period before"
        _put(line, match["all"], anchor.previous())
    for token in line.having("YOY"):
        _put(line, [token], anchor.moved(-12))
    for token in line.having("PERIOD"):
        # These were read as if they pointed from today.
        if token.value is anchor:
            continue
        if re.fullmatch(WEEKDAY, token.text) and (step := line.beside(token, 1)).tag == "STEP":
            way = int(step.value)  # "the Thursday before"
            days = way * (token.value.first - anchor.first).days % 7 or 7
            _put(line, [token, step], days_from(anchor.first + way * days * DAY))
        elif (nth := re.fullmatch(r"the (\d\d?)\w\w", token.text)) and anchor.days <= 31:
            _put_day(line, token, int(nth[1]), anchor)
        elif said := re.fullmatch(
            r"(?:the )?(previous|prior|next) (day|week|month|year)", token.text
        ):
            _put(line, [token], _stepped(anchor, said[2], 1 if said[1] == "next" else -1))
    for match in line.find(f"THAT'that/those/these/same' {_UNIT}[!a/an/per/each/every/on/in/by]"):
        unit = match["all"][1]
        holding = unit_holding(anchor.first, unit.value)
        if line.beside(match["all"][0], -1).tag == "OF" and line.has("(?:WHICH|HOWMANY) OF THAT"):
            _put(line, match["all"][:1], anchor)  # "which of those days" keeps its unit
        elif line.has("THAT'same' UNIT:day OF PERIOD"):
            line.swap(match["all"], unit.like("UNREAD"))
        elif unit.is_plural or holding.days >= anchor.days - 1:
            _put(line, match["all"], anchor if unit.is_plural else holding)
    if anchor.days <= 31 and not is_ranked and not line.has("MOST|WHICH UNIT"):
        for token in line.having("{PLACE[the]} (?!MOST|UNIT|THING|ANY[one])"):
            _put_day(line, token, int(token.value), anchor)
    return line.tokens != before


def _put_day(line: Line, token: Token, number: int, anchor: Period) -> None:
    day = anchor.last.replace(day=1) + (number - 1) * DAY
    is_the_end = (
        token.preceded_by("to", "until", "through", "end", "ends", "ended") and day > anchor.first
    )
    if day.month == anchor.last.month:
        _put(line, [token], Period(anchor.first, day) if is_the_end else days_from(day))


def _put(line: Line, tokens: list[Token], period: Period) -> None:
    said = " ".join(token.text for token in tokens)
    line.swap(tokens, Token("PERIOD", period, said, tokens[0].start, tokens[0].lead))


def _stepped(anchor: Period, unit: str, step: int) -> Period:
    """The year before July is the July before; the week after a day is the next seven days."""
    if unit == "year" or (unit == "month" and anchor.days <= 31):
        return anchor.moved(step * (12 if unit == "year" else 1))
    if unit == "weekend":
        return unit_holding(anchor.first + 7 * step * DAY, unit)
    if step < 0:
        return Period(shifted(anchor.first, step, unit), anchor.first - DAY)
    return Period(anchor.last + DAY, shifted(anchor.last + DAY, step, unit) - DAY)
