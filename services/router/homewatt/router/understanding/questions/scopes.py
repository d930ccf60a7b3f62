"""From the things, dates and hours that a question names to a scope."""

from itertools import pairwise
from typing import Any

from homewatt.router.understanding.questions.ambiguous_words import FILTER
from homewatt.router.understanding.questions.conditions import MAIN, OPPOSITES, Test
from homewatt.router.understanding.questions.relative_dates import resolve_relative_dates
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.shared.contracts.query import WEEKDAYS, Condition, Days, Hours, Scope
from homewatt.shared.domain.language import Calendar, Period, Quantity, Window

Slots = list[Token]
"""Tokens that each fill a part of a scope."""

_PARTS = {"THING": "of", "HOME": "of", "PERIOD": "periods", "HOURS": "hours", "PRICED": "hours"}
_MINUTES_A_DAY = 1440


class Unread(Exception):
    """Words that no part of the request accounts for."""

    def __init__(self, tokens: list[Token]) -> None:
        super().__init__()
        self.words = list(dict.fromkeys(token.text for token in tokens if token.text))


def part_of(slot: Token) -> str:
    return _PARTS.get(slot.tag, slot.tag)


def read_filters(line: Line, calendar: Calendar) -> Slots:
    """Dates, hours and days, with what is left out of them."""
    _relate_periods(line)
    for token in line.having("PERIOD:month") if line.has("BILL") else ():
        token.value = calendar.cycle_holding(token.value.first.replace(day=15))  # most of July
    _subtractions(line)
    for tag in ("PERIOD", "HOURS", "DAYS", "PRICED"):
        run = f"{tag} (?:(?:AND|OR|BREAK|NOT)+ {tag})*"
        for match in line.find(f"EXCEPT OF? {run}|NOT {run} (?!UNIT[]|RAN)|{run} ASIDE"):
            line.swap(match["all"], *(opposite(t) for t in match["all"] if t.tag == tag))
    if line.has("SKIP"):
        line.take("REST'the rest of/rest of/the rest'")
    for match in line.find(f"{FILTER} {{UNIT[]|THING[]|MOST[]}}"):  # "on" leads "on summer days"
        match["it"][0].lead = match["all"][0].lead
    _check_joined(line)
    if not line.has("VS|THAN|MORE") and (
        listed := line.having("HOURS AND PRICED|PRICED AND HOURS")
    ):
        raise Unread(listed)  # "at night and peak" is two figures, not the hours that are both
    return line.take(f"{FILTER}|SKIP")


def _relate_periods(line: Line) -> None:
    """Dates that lean on others in the same question."""
    for match in line.find("PERIOD[the] STEP:_1[]"):  # "the July before"
        if (named := match["all"][0]).value.whole_months:
            line.swap(match["all"], named.like("PERIOD", named.value.moved(-12)))
    for match in line.find("PERIOD {BREAK'(' (?:PERIOD|AMOUNT:bare AMOUNT:bare) BREAK')'}"):
        days, gloss = match["all"][0].value, [token.value for token in match["it"][1:-1]]
        if gloss in ([days], [Quantity(days.first.day, None), Quantity(days.last.day, None)]):
            line.remove(match["it"])  # "spring (March to May)"
    periods = line.having("PERIOD")
    if len(periods) == 1 and line.take("YOY"):
        [this] = periods
        earlier = Token("PERIOD", this.value.moved(-12), "", this.start + 1)
        line.swap(periods, this, earlier.like("VS"), earlier)
    elif len(periods) == 2 and line.take("THAT'same' UNIT:day/week/month"):
        short, long = sorted(periods, key=lambda token: token.value.days)
        if long.kind == "year":
            long.value = short.value.moved(12 * (long.value.first.year - short.value.first.year))
    elif not line.has("THAT'those/these' UNIT ANY* PERIOD") and (
        len(periods) == 1 or line.has("PERIOD STEP[]")
    ):
        resolve_relative_dates(line, periods[0].value)


def _subtractions(line: Line) -> None:
    """What is no part of the other cannot be left out of it: "May minus June" compares."""
    between = "(?:QTY|TOTAL|MEAN)*"
    for tag in ("PERIOD", "DAYS", "PRICED"):
        for match in [
            *line.find(f"{tag} {between} {{EXCEPT'minus'}} {between} {tag}"),
            *line.find(f"{{EXCEPT'subtract'}} {tag} {between} {tag}[from]"),
        ]:
            one, other = (token.value for token in match["all"] if token.tag == tag)
            is_part = (
                one.overlaps(other) if tag == "PERIOD" else tag == "DAYS" and {*one} & {*other}
            )
            if not is_part:
                line.swap(match["it"], match["it"][0].like("VS"))


def _check_joined(line: Line) -> None:
    """Two periods with no word to join or compare them are not thereby a sum."""
    if line.has("AND|OR|VS|THAN|MORE|CHANGE|RATIO|BOTH|SHARE|MOST"):
        return
    for one, other in pairwise(line.having("PERIOD")):
        is_listed = line.beside(one, 1).tag == "BREAK" and line.beside(one, 2) is other
        if not (one.value.overlaps(other.value) or is_listed):
            raise Unread([one, other] if one.text else [Token("", "", "the dates", 0)])


def read_subjects(line: Line) -> Slots:
    run = "THING (?:(?:AND|OR|BREAK|NOT|RAN)+ THING)*"
    for match in line.find(f"REST? (?:EXCEPT|NOT) OF? THAT? RAN? {run}|{run} RAN? ASIDE"):
        line.swap(match["all"], *(opposite(t) for t in match["all"] if t.tag == "THING"))
    line.take("REST:_" if line.has("LESS") and not line.has("THING") else "^$")
    return line.take("THING|LESS")


def opposite(slot: Token) -> Token:
    match slot.tag:
        case "DAYS":
            return slot.like("DAYS", tuple(day for day in range(7) if day not in slot.value))
        case "HOURS":
            start, end = slot.value.end_minute % _MINUTES_A_DAY, slot.value.start_minute
            return slot.like("HOURS", Window(start, end or _MINUTES_A_DAY))
        case "PRICED":
            return slot.like("PRICED", "peak" if slot.value == "off_peak" else "off_peak")
        case "WHERE":
            return slot.like(
                "WHERE", slot.value | {"relation": OPPOSITES.get(slot.value["relation"])}
            )
    return slot.like("SKIP" if slot.tag == "PERIOD" else "LESS", slot.value)


def most_particular(slots: Slots) -> Slots:
    """What a question with one side, or one scope, sets apart from the rest."""
    kinds = ("WHERE", "HOURS|PRICED", "DAYS", "THING|LESS", "PERIOD")
    return next(filter(None, map(Line(slots).having, kinds)), [])


def slots_of(scope: Scope) -> Slots:
    """An earlier scope's parts, as if they had just been said."""
    said: list[tuple[str, Any]] = [
        *(("THING", name) for name in scope.of),
        *(("HOURS", Window(round(60 * h.start), round(60 * h.end))) for h in scope.hours),
        *(("WHERE", dict(test) | {"either": scope.when_any}) for test in scope.when),
        *([("DAYS", tuple(map(WEEKDAYS.index, scope.weekdays)))] if scope.weekdays else []),
        *([("PRICED", scope.priced)] if scope.priced else []),
    ]
    return [Token(tag, value, "", -1) for tag, value in said]


def scope_of(slots: Slots, base: Scope) -> Scope:
    """`base` gives each part that no slot does."""

    def values(tag: str) -> list[Any]:
        return [slot.value for slot in slots if slot.tag == tag]

    if len(set(values("PRICED"))) > 1:
        raise Unread(Line(slots).having("PRICED"))
    said: dict[str, Any] = {
        "of": list(dict.fromkeys(values("THING"))),
        "less": values("LESS"),
        "periods": [Days.of(period) for period in _narrowest(values("PERIOD"))],
        "skip": [Days.of(period) for period in values("SKIP")],
        "hours": [Hours(start=w.start_minute / 60, end=w.end_minute / 60) for w in values("HOURS")],
        "weekdays": [WEEKDAYS[day] for day in _days(values("DAYS"))],
        "priced": next(iter(values("PRICED")), None),
    }
    parts = {name: value for name, value in said.items() if value}
    if {"solar", "export"} <= set(said["of"]):  # "how much solar did I export"
        parts["of"] = ["export"]
    if values("HOME") or (said["less"] and set(said["less"]) >= set(base.of)):
        parts.setdefault("of", [])
    # A part that is said afresh takes with it whatever had qualified it.
    for name, qualifier in (
        ("of", "less"),
        ("periods", "skip"),
        ("hours", "priced"),
        ("priced", "hours"),
    ):
        if name in parts and said[qualifier] in ([], None):
            parts[qualifier] = said[qualifier]
    of = parts.get("of", base.of)
    if tests := values("WHERE"):
        parts["when"] = [_condition(test, of) for test in tests]
        parts["when_any"] = any(test["either"] for test in tests)
    elif of != base.of:  # "how many days did the dryer run?", "and the dishwasher?"
        moved = {"of": of}
        parts["when"] = [
            t.model_copy(update=moved) if t.within and t.of == base.of else t for t in base.when
        ]
    return Scope(**dict(base) | parts)


def _narrowest(periods: list[Period]) -> list[Period]:
    """Of two that overlap, the one within the other is meant, or else the later said."""
    kept: list[Period] = []
    for period in periods:
        if not any(period.first <= one.first and one.last <= period.last for one in kept):
            kept = [*(one for one in kept if not one.overlaps(period)), period]
    return kept


def _days(kinds: list[tuple[int, ...]]) -> list[int]:
    """ "Weekdays except Fridays" narrows, where "Mondays and Fridays" adds."""
    sets = [set(kind) for kind in kinds] or [set()]
    return sorted(set.intersection(*sets) or set.union(*sets))


def _condition(test: Test, of: list[str]) -> Condition:
    fields = {name: value for name, value in test.items() if name in Condition.model_fields}
    return Condition(**fields | {"of": of if test["of"] == MAIN else test["of"]})
