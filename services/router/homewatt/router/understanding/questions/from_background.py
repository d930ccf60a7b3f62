"""What a question borrows from its background: "those days", "during her stay", "it".

A pointer that nothing in the background fits stays on the line, and so is asked about.
"""

import re
from datetime import date

from homewatt.router.understanding.questions.relative_dates import resolve_relative_dates
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.shared.domain.language import Period, Window
from homewatt.shared.domain.language.mentions import WEEKDAY, WEEKDAYS

_TIMES = "PERIOD|HOURS|DAYS|TIME"
_THOSE = "(?:THAT'that/those/these'|UNREAD'such/her/his')"
_THOSE_DAYS = f"{_THOSE} AMOUNT:bare? UNIT'days/day of the week'|UNIT'days' THAT[like]"
_SPANS = (
    "IF'while/whilst' HOME? UNREAD+ (?=BREAK|PERIOD)",
    "(?=ANY[during/throughout])(?:UNREAD|RAN'working'|THAT) (?:UNREAD[]|UNIT:hour[])*",
    "OVER'over' (?:UNREAD[the]+|THAT'it')",
    f"(?=ANY[in/on/at/for]){_THOSE} AMOUNT:bare? UNREAD[]+",
    f"{_THOSE} AMOUNT:bare? UNIT'hours'",
)
_THEN = "(?:THEN|THAT'that' UNIT:day)"
_COMPARING = "VS|THAN|MORE|CHANGE|RATIO"
_OWN_SUBJECT = "THING|HOME|BILL|FLOW|TEMP|ANY[we/our/us/my/spend/spent/pay/#energy]"
_NOT_ITS_POWER = "UNREAD'insurance/loan/lease/payment/payments/repair/repairs/service/warranty/tax'"
_PLURAL_PRONOUNS = ("they", "them", "those", "their", "these", "the pair", "2")
_A_WHILE = "IF'while'[a]|ANY[bit/some]|UNREAD'few/couple/sometime/several'"
_LONGEST_ABSENCE_DAYS = 100


def borrow_from_background(line: Line, told: Line, today: date) -> None:
    is_unmeasured = not line.has(
        f"{_OWN_SUBJECT}|QTY|CHARGED|PEAK|WHICH UNIT:circuit|PLACE|THAT'it/they'[!was]"
    )
    is_elliptical = is_unmeasured or not line.has(f"{_TIMES}|{_OWN_SUBJECT}|THAT")
    if line.has("^WHICH THAT BREAK*$") and told.has("ANY[#asking]|UNREAD'asked'"):
        line.tokens[1:1] = _unplaced(told.having("QTY|MOST|MEAN|MEDIAN|EVERY"))  # "what was it?"
    _lend_limit(line, told)
    if told.has(_TIMES):
        _mark_spans(line)
    _lend_things(line, told)
    _lend_kind_of_day(line, told)
    if told.has(_TIMES):
        _lend_times(line, told, today)
    if is_elliptical and line.has("PERIOD"):  # "which week was the worst?"
        line.tokens[:0] = _unplaced(_left_unsaid(line, told))


def _left_unsaid(line: Line, told: Line) -> list[Token]:
    sums = [amount.like("QTY", "cost") for amount in told.having("AMOUNT:money")]
    quantity = [] if line.has("QTY|UNIT'loads'") else told.having("QTY:cost/energy") or sums
    subject = [] if line.has("THING") else told.having("THING|CHARGED")
    hours = [] if line.has("HOURS") else told.having("HOURS:exact")
    return [*subject, *hours, *quantity[:1]]


def _unplaced(tokens: list[Token]) -> list[Token]:
    return [Token(token.tag, token.value, "", -1) for token in tokens]


def _put(line: Line, old: list[Token], *meant: Token) -> None:
    line.swap(old, *(old[0].like(token.tag, token.value) for token in meant))


def _lend_limit(line: Line, told: Line) -> None:
    """ "I try to stay under $12 a day. How many days did I go over?" """
    limits = [token for token in told.having("AMOUNT") if token.value.unit]
    if len(limits) != 1 or line.has("AMOUNT") or not line.has("HOWMANY UNIT|OFTEN"):
        return
    for match in line.find("{OVER|THAN} THAT? (?!THING|MEAN|TIMES|FREEZING)")[:1]:
        _put(line, match["all"], *match["it"], *limits)
    ways = {
        "UNREAD'blow/blew/bust/miss/missed' THAT?": "above",
        "STAYED? THAT[within]": "at_most",
        "THAT[manage/managed]": next((t.value for t in told.having("{OVER} AMOUNT")), ""),
    }
    for pattern, relation in ways.items():
        if relation and (said := line.having(pattern)):
            _put(line, said, Token("OVER", relation, "", -1), *limits)


def _lend_kind_of_day(line: Line, told: Line) -> None:
    """ "Those days" are the weekdays, or the days beyond the limit, that the background names."""
    limits, named = (
        told.find("(?:TEMP|MOST|UNREAD'high/low')? OVER AMOUNT"),
        _weekdays(told, line.has("PERIOD")),
    )
    for match in line.find(_THOSE_DAYS):
        said, [unit] = match["all"], Line(match["all"]).having("UNIT")
        unit.lead = said[0].lead
        if named:
            _put(line, said, *named)
        elif len(limits) == 1:
            line.swap(said, unit, *(said[-1].like(t.tag, t.value) for t in limits[0]["all"]))


def _weekdays(told: Line, is_habit: bool) -> list[Token]:
    """Beside the question's own dates, "Saturday" is every Saturday."""
    bare = [t for t in told.having("PERIOD") if is_habit and re.fullmatch(WEEKDAY, t.text)]
    return told.having("DAYS") + [t.like("DAYS", (WEEKDAYS.index(t.text[:3]),)) for t in bare]


def _mark_spans(line: Line) -> None:
    """Whatever "the remodel" was, "during the remodel" is the time that the background gives."""
    for pattern in _SPANS:
        for match in line.find(pattern):
            line.swap(match["all"], match["all"][0].like("THEN", "away"))
    for end in line.having("(?=ANY[in])BREAK[between]"):
        line.swap([end], Token("THEN", "away", "in between", end.start), end)


def _lend_times(line: Line, told: Line, today: date) -> None:
    periods = _periods(told, today, line.has(_COMPARING))
    anchor = min(periods, key=lambda period: period.days, default=None)
    if anchor:
        for skipped in line.having("EXCEPT {THEN}"):  # "skip those dates"
            line.swap([skipped], skipped.like("PERIOD", anchor))
        for since in line.find(
            f"UNREAD'since' {_THEN}|(?=ANY[from]){_THEN} (?=ANY[now]|BREAK[on])"
        ):
            line.swap(since["all"], since["all"][0].like("PERIOD", Period(anchor.first, today)))
    if len(periods) == 2 and line.has(_COMPARING):
        line.take("(?:THAT'those/these' AMOUNT'2'? UNIT|AMOUNT'2'[the] UNIT?)")
    is_pointed = anchor is not None and resolve_relative_dates(line, anchor)
    thens, lent = line.having("THEN"), list[Token]()
    if anchor and not is_pointed and not line.has("PERIOD"):
        is_nested = all(period.overlaps(anchor) for period in periods)
        lent = [Token("PERIOD", period, "", -1) for period in ([anchor] if is_nested else periods)]
    if thens:
        hours = _hours(told, is_dated=bool(lent))
        others = [*_weekdays(told, line.has("PERIOD")), *(hours or [])]
        others = [token for token in others if not line.has(token.tag)]
        is_vague = (anchor and anchor.days > _LONGEST_ABSENCE_DAYS) or told.has(_A_WHILE)
        if hours is None or (is_vague and line.has("THEN:away") and not others):
            return  # "we were away a while this year" does not say when
        lent += others
    if (
        anchor
        and len(line.having("PERIOD")) == 1
        and line.has("THAN|VS|CHANGE")
        and not told.has("THING")
    ):
        # "April was mild. Was it lower than May?"
        for pronoun in line.having("THAT'its/it/that'")[:1]:
            line.swap([pronoun], pronoun.like("PERIOD", anchor))
    if lent:
        lead = [word for then in thens for word in then.lead]
        line.remove(thens)
        line.tokens[:0] = [Token(token.tag, token.value, "", -1, lead) for token in lent]
    if anchor and not told.has("THING"):
        line.take("THAT'that/it/its/them/those' (?!UNIT[])")


def _periods(told: Line, today: date, is_compared: bool) -> list[Period]:
    """A deadline is none of them, and an arrival and a departure are one."""
    said = [token for token in told.having("PERIOD[!by]") if token.value.first <= today]
    periods: list[Period] = [token.value for token in said]
    is_span = [period.days for period in periods] == [1, 1] and periods[0].first < periods[1].first
    return [Period(periods[0].first, periods[1].last)] if is_span and not is_compared else periods


def _hours(told: Line, is_dated: bool) -> list[Token] | None:
    """None if the background has times of day that make no one window."""
    times = [t for t in told.having("TIME|HOURS") if t.tag == "TIME" or t.text.startswith("at ")]
    if not times:
        return told.having("HOURS:exact" if is_dated else "HOURS")
    if len(times) != 2 or any(token.tag == "TIME" for token in times):
        return None
    return [times[0].like("HOURS", Window(*(token.value.start_minute for token in times)))]


def _lend_things(line: Line, told: Line) -> None:
    kinds = (f"THING (?!{_NOT_ITS_POWER})", "LOOSELY", "DAYS|PRICED")
    things = next(filter(None, map(told.having, kinds)), [])
    pronouns = line.having("THAT[!like] (?!UNIT[])|BOTH'the pair'|AMOUNT'2'[the] (?!UNIT[])")
    if line.has("^ANY[so]|^QTY:cost[need]") and not line.has(
        "THING|HOME|TOTAL|BILL|THAT|ANY[my/our/#energy]"
    ):
        line.tokens[:0] = told.having(
            "THING|CHARGED"
        )  # "work pays for the car, so I need the cost"
    is_ours = line.has("ANY[i/we]") and not line.has(
        "EXCEPT THAT|THAT[on/into/for]|RAN THAT|CHARGED THAT"
    )
    if told.has("THING ANY* (?:THAN|VS) THING") and line.has("VS") and not line.has("THING|THAT"):
        line.tokens[:0] = _unplaced(told.having("THING"))  # "what is the gap?"
    if not pronouns or line.has("THING|FLOW|TEMP|AMOUNT:F/C/degrees") or is_ours:
        return
    if not things:
        is_unknown = told.has(f"^UNREAD[my/our]|THING {_NOT_ITS_POWER}") and not told.has("PERIOD")
        unknown = line.having("{THAT'it'} (?:QTY:cost[]|ANY[#energy])") if is_unknown else []
        for it in [*unknown, *line.having("THAT'it'[into]")][:1]:
            line.swap([it], it.like("UNREAD", "it"))  # "my CPAP runs all night. What did it cost?"
        return
    is_several = pronouns[0].text in _PLURAL_PRONOUNS or line.has("BOTH|MORE")
    if told.has("(?:EXCEPT|NOT) THING"):
        line.swap(pronouns[:1], pronouns[0].like("UNREAD", pronouns[0].text))
        return
    meant = [
        one.like("THING", one.value) if one.tag == "LOOSELY" else one
        for one in (things if is_several else things[-1:])
    ]
    for pronoun in pronouns:
        if pronoun.text == pronouns[0].text:
            _put(line, [pronoun], *meant)
