"""Putting a query together from a question's tokens, and from what it leans on."""

import re
from dataclasses import dataclass
from math import inf

from homewatt.router.understanding.questions.ambiguous_words import disambiguate
from homewatt.router.understanding.questions.carry_over import CarryOver
from homewatt.router.understanding.questions.comparisons import COMPARING, compared, shared_out
from homewatt.router.understanding.questions.conditions import MAIN, read_conditions
from homewatt.router.understanding.questions.operators import Fields, read_operators
from homewatt.router.understanding.questions.scopes import (
    Slots,
    Unread,
    read_filters,
    read_subjects,
    scope_of,
)
from homewatt.router.understanding.questions.token_line import Line, Token
from homewatt.shared.contracts.query import Query, Scope
from homewatt.shared.domain.language import Calendar

_NEEDLESS = "BREAK|AND|OR|OF|THAT|THEN|WHICH|HOWMUCH|BOTH|HOME|RAN|TOTAL|MEAN"
_PAST = "ANY[did/was/were/had/used]"
_EXTREMES = ("peak_power", "lowest_power", "high_temperature", "low_temperature")
_SUMS = ("energy", "cost", "runs", "hours_on")


@dataclass
class _Reading:
    """A query in the making. `line` loses each token as it is understood; `said` keeps them all."""

    line: Line
    said: Line
    carry_over: CarryOver
    slots: Slots
    fields: Fields

    @property
    def is_habit(self) -> bool:
        is_brief = any(slot.tag == "PERIOD" and slot.value.days < 7 for slot in self.slots)
        return self.said.has("ANY[do/does]|WHEN'when do/when does/when is'") and not (
            is_brief or self.said.has(_PAST)
        )


def read_query(
    tokens: Line, calendar: Calendar, temperature_unit: str, carry_over: CarryOver
) -> Query:
    """Raises Unread if a word is left over, and ValueError if the parts do not fit."""
    line = tokens.copy()
    base = carry_over.scope(line)
    disambiguate(line)
    said = Line(line.tokens)
    slots = read_filters(line, calendar)
    tests = read_conditions(line, temperature_unit)
    _than_usual(line, slots)
    slots = sorted([*slots, *tests, *read_subjects(line)], key=lambda slot: slot.start)
    reading = _Reading(line, said, carry_over, slots, {})
    _check_pronouns(reading, base)
    _it_is_what_ran(reading)
    _choice_among(reading)
    _days_it_ran(reading)
    units = [test.value["unit"] for test in Line(slots).having("WHERE")]
    is_ranked = carry_over.on == "all" and carry_over.last.statistic is not None
    operators = read_operators(
        line, units or [test.unit for test in base.when], reading.is_habit, is_ranked
    )
    reading.fields = carry_over.operators(operators, said)
    _show_what_is_counted(reading)
    scopes = _scopes(reading, carry_over.wide_enough(base, operators.get("by")))
    _fill_in(reading, scopes["scope"])
    if operators.get("by") == "weekend" and len(scopes) == 1:  # or it would outlast the grouping
        scopes["scope"] = scopes["scope"].model_copy(update={"weekdays": []})
    if "quantity" in operators or "statistic" in operators:
        line.take("HOWMANY")
    line.take(_NEEDLESS)
    if line.tokens:
        raise Unread(line.tokens)
    _check_applied(reading, scopes)
    if not reading.fields.get("statistic") and reading.fields.keys() & operators.keys() & {
        "place",
        "top",
    }:
        raise Unread(said.having("PLACE"))
    return Query(**dict(scopes.pop("scope")), **scopes, **reading.fields)


def _than_usual(line: Line, slots: Slots) -> None:
    for match in line.find("(?:THAN|VS) {(?:MEAN|TOTAL[!in]) UNIT?} (?!THING)"):
        if not any(slot.start > match["all"][0].start for slot in slots):
            line.swap(match["it"], match["it"][0].like("REST", "usual"))
    if not slots and not line.has("THING|VS"):  # the latest bill is the one given if none is named
        line.take("{END:last} BILL")


def _check_pronouns(reading: _Reading, base: Scope) -> None:
    """A word that points at nothing is unread, or "what did that cost?" would get everything."""
    said, slots = reading.said, Line(reading.slots)
    if reading.carry_over.on != "nothing" and not (base == Scope() and said.has("THEN")):
        return
    timed_from = min((t.start for t in slots.having("PERIOD|HOURS|DAYS|WHERE")), default=inf)
    thens = said.having("THEN (?!BREAK (?:HOURS|PERIOD) BREAK)")  # "while we were out, 9 to 5,"
    dangling = [t for t in thens if t.start < timed_from or t.value == "away"]
    dangling += [
        t for t in said.having("{THAT'that/those/same'} UNIT[]") if t in reading.line.tokens
    ]
    is_of_times = slots.has("DAYS|HOURS") and said.has("BREAK ANY* THAT'they/those'")
    if not (
        is_of_times or slots.has("THING|LESS|WHERE") or said.has("HOME|TEMP|BILL|MOST|ANY[i/we]")
    ):
        dangling += reading.line.having("THAT'that/they/them/those/these/ours/mine/its/their'")
        dangling += said.having("{THAT'it'} ANY[#energy]")
    if dangling:
        raise Unread(dangling)


def _check_applied(reading: _Reading, scopes: dict[str, Scope]) -> None:
    """Words that were taken, but that the query would not honour."""
    said, scope = reading.said, scopes["scope"]
    is_counted = reading.fields.get("statistic") == "count"
    is_alone = len(scopes) == 1 and scope.of and not scope.less and not is_counted
    unapplied = said.having("HOME[whole/entire] QTY") if is_alone else []
    if scope.when and not is_counted:  # hours that belong to the condition
        unapplied += said.having("IF THING? RAN THING? {HOURS|PRICED}")
    if "versus" in scopes:
        unapplied += said.having("UNIT:year[each]")
    if said.has("SHARE OF? UNIT'days'") and not is_counted:
        unapplied += said.having("SHARE")
    if unapplied:
        raise Unread(unapplied)


def _it_is_what_ran(reading: _Reading) -> None:
    """ "While the pump is on, how many kW does it draw?" """
    slots, line = Line(reading.slots), reading.line
    tested = [test.value["of"] for test in slots.having("WHERE") if test.value["of"] != MAIN]
    if (
        len(tested) == 1
        and line.has("THAT'it/its'")
        and not (slots.has("THING") or line.has("QTY:cost"))
    ):
        reading.slots += [Token("THING", name, name, 0) for name in tested[0]]


def _choice_among(reading: _Reading) -> None:
    """ "Which used most, A, B or C?" ranks them; between two it is a comparison."""
    line = reading.line
    ends, units = line.having("MOST|MORE"), line.having("WHICH {UNIT}")
    if not (ends and line.has("WHICH|OR")) or line.has("THAN|CHANGE"):
        return
    if units and ends[0].tag == "MOST" and not line.has("OR"):
        return
    for tag, unit in (
        ("THING", "circuit"),
        ("PERIOD:month", "month"),
        ("DAYS", "weekday"),
        ("PERIOD", ""),
    ):
        named, end = Line(reading.slots).having(tag), ends[0]
        if len(named) == 2 and (
            line.has("OR") or end.tag == "MORE" or not line.has("UNIT|EVERY|QTY:power")
        ):
            line.swap([end], end.like("MORE", end.value))
            line.remove(units)
            return
        if len(named) > 2 and unit:
            line.swap([end], end.like("MOST", end.value), Token("UNIT", unit, unit, end.start))
            line.remove(units)
            return


def _days_it_ran(reading: _Reading) -> None:
    """ "When did the dryer last run?" and "did it run on more days?" are of days when it did."""
    line, slots = reading.line, Line(reading.slots)
    is_of_days = (line.has("END") and line.has("WHEN|WHICH")) or line.has(
        "(?:MORE|MOST) UNIT'days'"
    )
    tests = [test.value for test in slots.having("WHERE")]
    is_of_weather = bool(tests) and all(t["quantity"].endswith("temperature") for t in tests)
    is_of_days = (is_of_days and not tests) or (
        is_of_weather and line.has("OFTEN") and line.has("RAN")
    )
    if is_of_days and slots.has("THING") and not line.has("BILL|QTY"):
        test = {"unit": "day", "quantity": "hours_on", "amount": 0, "of": MAIN, "either": False}
        reading.slots.append(Token("WHERE", test, "", 0))


def _show_what_is_counted(reading: _Reading) -> None:
    """In "how many days did the dryer use over 5 kWh", the dryer's use is also what is shown."""
    fields, statistic = reading.fields, reading.fields.get("statistic")
    tests = [token.value for token in Line(reading.slots).having("WHERE")]
    own = [
        t
        for t in tests
        if t["unit"] == fields.get("by") or statistic in ("streak", "first", "last")
    ]
    if not own or statistic not in (None, "count", "list", "streak", "first", "last"):
        return
    fields |= {"statistic": statistic or "list", "by": fields.get("by") or own[0]["unit"]}
    for test in own:
        test["within"] = not test["quantity"].endswith("temperature")
    if fields.get("quantity", "energy") == "energy" and own[0]["quantity"] != "hours_on":
        fields["quantity"] = own[0]["quantity"]
    if own[0]["of"] != MAIN and not Line(reading.slots).has("THING"):
        reading.slots += [Token("THING", name, name, 0) for name in own[0]["of"]]


def _scopes(reading: _Reading, base: Scope) -> dict[str, Scope]:
    """The query's own `scope`, and any `versus` and `out_of`."""
    line, fields, carry_over = reading.line, reading.fields, reading.carry_over
    shares, slots = line.take("SHARE"), reading.slots
    is_change = fields.get("statistic") in ("rise", "fall")
    if line.has(COMPARING) or (
        is_change and (fields.get("by") == "circuit" or len(Line(slots).having("PERIOD")) > 1)
    ):
        return _comparison(reading, base, bool(shares))
    if not shares:
        return carry_over.carried(scope_of(*carry_over.slots(line, slots, base)), reading.said)
    if carry_over.on == "all" and carry_over.last.versus and not slots:
        fields["compare"] = "percent"
        return carry_over.carried(base, reading.said)
    if fields.get("by") == "circuit":
        scope = scope_of(slots, base)
        return {"scope": scope, "out_of": scope.model_copy(update={"of": [], "less": []})}
    part, whole = shared_out(reading.said, slots, shares[0], base)
    return {"scope": part, "out_of": whole}


def _comparison(reading: _Reading, base: Scope, is_percent: bool) -> dict[str, Scope]:
    line, fields, said = reading.line, reading.fields, reading.said
    if line.has("RATIO|TIMES"):
        fields["compare"] = "ratio"
    elif line.has("TOTAL"):
        fields["compare"] = "totals"
    if line.has("REST:usual") or (
        line.has("REST") and not Line(reading.slots).has("(?!PERIOD)ANY")
    ):
        fields["per"] = fields.get("per") or "day"
    line.take("WHICH {UNIT}")
    this, other = compared(line, reading.slots, base, reading.carry_over.on != "nothing")
    if is_percent and this.of and this.of == other.of and said.has("SHARE'share'|SHARE OF"):
        return {"scope": this, "versus": other, "out_of": this.model_copy(update={"of": []})}
    if is_percent:
        fields["compare"] = "percent"
    return {"scope": this, "versus": other}


def _fill_in(reading: _Reading, scope: Scope) -> None:
    """What goes without saying, such as that an average is by the day."""
    fields, line, said = reading.fields, reading.line, reading.said
    is_mean, is_one_day = (
        line.has("MEAN"),
        [d.first for d in scope.periods] == [d.last for d in scope.periods] != [],
    )
    quantity = fields["quantity"] = _quantity_meant(reading, scope)
    if "by" in fields and fields["by"] is None and said.has("LIST"):  # "break it down"
        is_short = sum((days.last - days.first).days for days in scope.periods) in range(1, 32)
        fields["by"] = "circuit" if not scope.of else "day" if is_short else "month"
    if fields.get("statistic") and not fields.get("by"):
        fields |= _ranked_by(reading, scope, is_one_day)
    if quantity in _EXTREMES:
        line.take("WHEN")
        if fields.get("by") and not fields.get("statistic") and said.has("WHICH UNIT"):
            fields["statistic"] = "lowest" if quantity.startswith("low") else "highest"
        elif not fields.get("by") and (
            unit := fields.pop("per", None) or ("day" if is_mean else None)
        ):
            fields |= {"by": unit, "statistic": "mean"}  # "the average daily peak"
    if fields.get("statistic"):
        line.take("WHEN")
    by = fields.get("by")
    if (
        quantity in _SUMS
        and not fields.get("per")
        and by not in ("day", "hour", "night", "weekend")
    ):
        if is_mean or (by in ("weekday", "hour_of_day") and not line.has("TOTAL")):
            fields["per"] = "hour" if (is_one_day and not by) or by == "hour_of_day" else "day"
        elif reading.is_habit and quantity == "runs" and not (by or scope.periods):
            fields["per"] = "week"


def _quantity_meant(reading: _Reading, scope: Scope) -> str:
    fields, line, said = reading.fields, reading.line, reading.said
    quantity, per = fields.get("quantity"), fields.get("per")
    is_counted = line.has("HOWMUCH") or fields.get("statistic") in (
        "first",
        "last",
        "list",
        "count",
        "streak",
    )
    if (
        quantity is None
        and line.has("RAN")
        and scope.of
        and not is_counted
        and not said.has("CHARGED|RAN'charging/charged/charge'")
    ):
        return "runs"  # "did the dryer run?"
    if quantity == "power" and per not in (None, "hour") and not said.has("QTY'kw/watts'"):
        return "energy"  # "the load a day"
    is_draw = line.has("MEAN") and said.has("ANY[power/draw]") and not per
    if (
        quantity in (None, "energy")
        and is_draw
        and not said.has("HOWMUCH|QTY|ANY[use/used/usage/consumption]")
    ):
        return "power"
    return quantity or "energy"


def _ranked_by(reading: _Reading, scope: Scope, is_one_day: bool) -> Fields:
    """For a statistic with no unit, as in "what used the most?" and "when do I use least?"."""
    line, fields = reading.line, reading.fields
    is_of_things = line.has("WHICH (?:BREAK|ANY[!i/we/was/is/were/my/our/time])") and not any(
        t.text == "what's" for t in line.tokens
    )
    is_of_things = is_of_things or reading.said.has("WHICH MOST[uses/used/consumes/draws]")
    if (
        is_of_things
        and not (
            scope.of
            or line.has("WHEN")
            or reading.said.has("WHICH (?:MOST[was/is/were/my/our]|ANY[time])|ANY[i/we]")
        )
        and not fields["quantity"].endswith("temperature")
    ):
        return {"by": "circuit"}
    if (
        fields["quantity"] in _EXTREMES
        and fields["statistic"] in ("highest", "lowest")
        and "place" not in fields
    ):
        is_as_ranked = fields["quantity"].startswith("low") == (fields["statistic"] == "lowest")
        return {"statistic": None} if is_as_ranked else {"by": "day"}
    spans = (
        re.search(r"\d (week|month)s", slot.text) for slot in Line(reading.slots).having("PERIOD")
    )
    if span := next(filter(None, spans), None) if reading.said.has("^OF") else None:
        return {"by": span[1]}  # "of the four weeks from May 1, which"
    if (line.has("WHEN") and reading.is_habit) or reading.said.has("WHICH ANY[time]"):
        return {"by": "hour_of_day"}
    return {"by": "hour" if is_one_day or fields["quantity"] == "power" else "day"}
