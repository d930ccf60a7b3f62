"""Reading "on days when ...", "above 90 F" and "on the hottest day" into conditions.

Each becomes a WHERE token, whose value holds the fields of a `Condition`.
"""

from typing import Any

from homewatt.router.understanding.questions.ambiguous_words import EACH, PLACING
from homewatt.router.understanding.questions.token_line import Line, Match, Token
from homewatt.shared.domain.language import Quantity
from homewatt.shared.domain.temperatures import to_celsius, to_fahrenheit

Test = dict[str, Any]

MAIN = ["<main>"]
"""In place of a condition's circuits: whatever the question is about."""
COUNTING = "HOWMANY STREAK? UNIT|OFTEN|SHARE OF? UNIT|STREAK"
OPPOSITES = {"above": "at_most", "below": "at_least", "at_least": "below", "at_most": "above"}
_QUANTITIES = {"kWh": "energy", "kW": "power", "W": "power", "money": "cost"}
_PEAK: Test = {"quantity": "peak_power", "relation": "highest", "of": []}
_HEAD = "(?P<except>EXCEPT)? (?P<unit>UNIT|BILL)? (?P<link>(?:IF|AND|OR|OF|THAT)*)"
_THINGS = "THING (?:(?:AND|OR|BOTH|NOT|BREAK|RAN)+ THING)*"
_LIMIT = (
    f"(?>{_HEAD})"
    "(?P<about>(?:THING|HOME|QTY|TEMP|MEAN|EVERY|TOTAL|NOT|STAYED|THAT|RAN|AND|BOTH|BILL)*)"
    f"(?P<over>OVER) (?P<limit>AMOUNT|(?P<times>TIMES)? THAT? (?:MEAN EVERY? QTY?|{_THINGS} BOTH?))"
    f"(?P<after>TEMP|UNIT[{EACH}/in]|EVERY|QTY:price|OF)?"
)
_RAN = (
    f"(?:EXCEPT|NOT)? RAN? NOT? (?:{_THINGS}|THAT) BOTH? (?:NOT|STAYED|EXCEPT)? (?:RAN|IDLE)? BOTH?"
)


def read_conditions(line: Line, temperature_unit: str) -> list[Token]:
    if trailing := line.having("ANY {HOWMANY UNIT?} BREAK*$"):  # "... on how many days?"
        line.remove([*trailing, *line.having("OFTEN")])
        line.tokens[:0] = [Token(token.tag, token.value, token.text, -1) for token in trailing]
    for match in line.find("(?P<unit>UNIT) ANY* BREAK (?P<ask>HOWMANY) (?!UNIT|QTY:energy/runs)"):
        [unit], [ask] = match["unit"], match["ask"]  # "of the hot days, how many cost over $9?"
        if unit.is_plural and line.has("^OF"):
            line.swap([ask], ask, Token("UNIT", unit.value, unit.text, ask.start))
    _spell_limits_alike(line)
    is_counting = line.has(COUNTING)
    found = [*_limits(line, temperature_unit), *_running(line), *_extremes(line)]
    found += [_where({"all": [peak]}, "hour", "hour", _PEAK) for peak in line.take("SUMMIT")]
    found.sort(key=lambda token: token.start)
    units = [token.value["unit"] for token in found if token.value["unit"]]
    if found and (stray := line.take("UNIT:day[same]|THAT'that/same' UNIT:day")):
        line.remove(line.having("THAT'same'"))
        units.append(stray[-1].value)
    for token in found:
        test, usual = token.value, token.value.pop("usual_unit")
        test["unit"] = test["unit"] or next(iter(units), usual)
        is_weather, is_brief = (
            test["quantity"].endswith("temperature"),
            test["unit"] in ("hour", "15min"),
        )
        test["within"] = is_counting and not is_weather
        if is_weather and is_brief:
            test["quantity"] = "temperature"
        elif test["quantity"] == "power" and not (is_brief or test.get("is_mean")):
            is_high = (test["relation"] in ("above", "at_least")) != test.get("is_always", False)
            test["quantity"] = "peak_power" if is_high else "lowest_power"
    return found


def _is_tested(line: Line, token: Token) -> bool:
    """Whether it stands where a condition can: "more than the fridge" may also be a comparison."""
    earlier = Line(line.tokens[: line.tokens.index(token)])
    units = earlier.having(f"UNIT[!{EACH}]")
    return any(unit.is_plural for unit in units) or earlier.has(f"IF|{COUNTING}|END UNIT")


def _spell_limits_alike(line: Line) -> None:
    """Every way of stating a limit becomes OVER and then the limit."""
    for match in line.find("OVER {EVERY MEAN}"):  # "above the daily average"
        line.swap(match["it"], *reversed(match["it"]))
    for match in line.find("THING MORE THAN {TIMES OF? (?:HOME|TOTAL)*} (?!THING|MEAN|OF|THAT)"):
        times = match["it"][0]  # "more than half of our use"
        line.swap(match["it"], times, times.like("THING", "home"))
    for match in line.find("MORE (?:QTY|TEMP)? THAN THAT? (?:AMOUNT|TIMES|THING|MEAN)"):
        more, limit, [than] = match["all"][0], match["all"][-1], Line(match["all"]).having("THAN")
        if limit.tag == "AMOUNT" or _is_tested(line, more):
            end, _, implied = more.value.partition(" ")
            line.swap(
                [more],
                *([more.like("QTY" if implied == "cost" else "TEMP", implied)] if implied else []),
            )
            line.swap([than], more.like("OVER", "above" if end == "highest" else "below"))
    for match in line.find("AMOUNT ONWARD"):
        amount, onward = match["all"]
        line.swap(match["all"], amount.like("OVER", onward.value), amount)
    for match in line.find("AMOUNT[between/from] AND? AMOUNT"):
        low, high = match["all"][0], match["all"][-1]
        low.value = Quantity(low.value.value, low.value.unit or high.value.unit)
        upper = high.like("AND"), high.like("OVER", "at_most"), high
        line.swap(match["all"], low.like("OVER", "at_least"), low, *upper)
    for match in line.find("OVER? AMOUNT:F/C/degrees/kWh/money UNIT[]"):  # "90 degree days"
        *said, amount, unit = match["all"]
        unit.lead = match["all"][0].lead
        line.swap(match["all"], unit, *(said or [amount.like("OVER", "at_least")]), amount)
    for over in line.having("{OVER} (?:THING|MEAN)"):
        if not _is_tested(line, over):
            line.swap([over], over.like("THAN"))


def _unit(line: Line, match: Match) -> str | None:
    """The unit that is tested. It stays on the line where it is also what is counted or ranked."""
    line.remove([*match["except"], *match["link"]])
    if not match["unit"]:
        return None
    [unit] = match["unit"]
    only_filters = line.having("(?:THAN|VS|OR|(?:QTY|TOTAL|MEAN) OF) {UNIT}")
    only_filters += line.having(f"UNIT[{PLACING}/only/just]")
    is_a_side = line.has("VS|MORE") and unit.is_plural and not line.has(COUNTING)
    if match["except"] or (
        (unit in only_filters or is_a_side) and line.beside(unit, -1).tag != "WHICH"
    ):
        line.remove([unit])
    return "bill" if unit.tag == "BILL" else str(unit.value)


def _where(match: Match, unit: str | None, usual_unit: str, test: Test) -> Token:
    first, either = match["all"][0], any(token.tag == "OR" for token in match.get("link", ()))
    return first.like("WHERE", test | {"unit": unit, "usual_unit": usual_unit, "either": either})


def _limits(line: Line, temperature_unit: str) -> list[Token]:
    found: list[Token] = []
    for match in line.find(_LIMIT):
        about, [over], limit = Line(match["about"]), match["over"], Line(match["limit"])
        amount = next((token.value for token in limit.having("AMOUNT")), None)
        whole, earlier = Line(match["all"]), found[-1].value if found else {}
        is_continued = bool(earlier) and not about.tokens and bool(match["link"])
        is_weather = _is_of_weather(
            line, whole, is_continued and earlier["quantity"].endswith("temperature")
        )
        if is_weather:  # in "the AC's use above 90", only the limit is the condition's
            is_own = bool(match["unit"] or match["link"])
            about = Line(
                about.having(
                    "TEMP|NOT|STAYED|THAT|EVERY"
                    + ("|MEAN" if is_own or about.has("MEAN TEMP") else "")
                )
            )
        elif limit.has("AMOUNT:bare") and not (whole.has("QTY|ANY[#energy]") or is_continued):
            continue  # above 90 what?
        is_negated = about.has("NOT") != bool(match["except"])
        test: Test = {
            "relation": OPPOSITES[over.value] if is_negated else over.value,
            "amount": amount and amount.value / (1000 if amount.unit == "W" else 1),
            "than": [token.value for token in limit.having("THING")],
            "times": next((_factor(token) for token in match["times"]), 1),
            "of": [] if is_weather else _subject(Line([*about.tokens, *match["link"], over]), line),
            "is_mean": about.has("MEAN"),
            "is_always": about.has("STAYED") or is_negated,
        }
        if is_weather:
            is_high = (over.value in ("above", "at_least")) != about.has("STAYED")
            test |= _temperature(whole, test, is_high, amount, temperature_unit)
        else:
            test["quantity"] = _quantity(
                Line([*about.tokens, *limit.tokens, *match["after"]]), amount
            )
        if is_continued and (limit.has("AMOUNT:bare") or over.start == match["link"][0].start):
            test |= {name: earlier[name] for name in ("quantity", "of")}  # "between 60 and 70"
        per = [token.value for token in Line([*match["after"], *about.tokens]).having("UNIT|EVERY")]
        said = match["unit"][0].value if match["unit"] else None
        if per and said not in (None, per[0], "circuit", "_") and not is_weather:
            continue  # "months above 30 kWh a day" is no limit on a month's total
        unit = _unit(line, match) or ("bill" if about.has("BILL") else next(iter(per), None))
        is_brief = is_weather and not whole.has("TEMP:high_temperature/low_temperature|OVER[got]")
        is_brief = test["quantity"] == "power" or (
            is_brief and not line.has("OFTEN|END|WHEN|UNIT:day|EVERY:day")
        )
        line.remove([*about.tokens, over, *limit.tokens, *match["after"]])
        found.append(_where(match, unit, "hour" if is_brief else "day", test))
    return found


def _factor(times: Token) -> float:
    return float(times.value.value if isinstance(times.value, Quantity) else times.value)


def _is_of_weather(line: Line, said: Line, is_continued: bool) -> bool:
    if said.has("AMOUNT:F/C/degrees") or (said.has("TEMP") and not said.has("AMOUNT:kWh/kW/money")):
        return True
    is_used = said.has("THING|QTY|(?!UNIT)ANY[#energy]")
    return (
        said.has("AMOUNT:bare")
        and not is_used
        and (is_continued or said.has("THAT'it'|OVER[got/been]") or line.has("UNIT:day"))
    )


def _subject(said: Line, line: Line) -> list[str]:
    if things := said.having("THING"):
        return [thing.value for thing in things]
    if said.has("HOME|ANY[i/we/my/our]"):
        return []
    return MAIN if line.has(COUNTING) or said.has("THAT'it/its/they'") else []


def _temperature(
    said: Line, test: Test, is_high: bool, amount: Quantity | None, home_unit: str
) -> Test:
    """Unless it is said, "above" goes by a day's high and "below" by its low."""
    named = [
        t.value
        for t in said.having("TEMP:high_temperature/low_temperature")
        if not t.text.endswith("er")
    ]
    usual = "temperature" if test["is_mean"] else f"{'high' if is_high else 'low'}_temperature"
    fields = {"quantity": next(iter(named), usual)}
    if amount is None or amount.unit not in ("F", "C") or amount.unit == home_unit:
        return fields
    convert = to_celsius if home_unit == "C" else to_fahrenheit
    return fields | {"amount": round(convert(amount.value), 2)}


def _quantity(said: Line, amount: Quantity | None) -> str:
    named = [token.value for token in said.having("QTY")]
    if amount is None or amount.unit is None:
        return next(iter(named), "energy")
    by_unit = _QUANTITIES.get(amount.unit, amount.unit)
    finer = {"cost": "price", "power": "peak_power"}.get(by_unit)
    return finer if finer and finer in named else by_unit


def _running(line: Line) -> list[Token]:
    found: list[Token] = []
    for match in line.find(
        "(?P<about>(?:EXCEPT|NOT)? THING RAN?) (?P<unit>UNIT'days'[])"
    ):  # "on laundry days"
        first = match["all"][0]
        if (
            first.preceded_by("on")
            or line.beside(first, -1).tag in ("THAN", "VS", "HOWMANY")
            or line.has("VS")
        ):
            is_counted = line.beside(first, -1).tag == "HOWMANY"
            line.remove(match["about"] if is_counted else match["all"])
            found += [
                _where(match, "day", "day", test) for test in _ran(Line(match["about"]), False)
            ]
    for match in line.find(f"{_HEAD.replace('|THAT', '')} THAT? (?P<about>{_RAN})"):
        if _says_it_ran(line, match, bool(found)):
            tests, usual = (
                _ran(Line(match["about"]), bool(match["except"])),
                line.has("END|OFTEN|UNIT:day|EVERY:day"),
            )
            unit = _unit(line, match)
            line.remove(token for token in match["all"] if token not in match["unit"])
            found += [_where(match, unit, "day" if usual else "15min", test) for test in tests]
    return found


def _ran(said: Line, is_excepted: bool) -> list[Test]:
    """With several things, each of them ran, or none did; only "or" makes one enough."""
    is_negated = said.has("NOT|EXCEPT|IDLE") != is_excepted
    names = [thing.value for thing in said.having("THING")]
    test = {"quantity": "hours_on", "amount": 0, "relation": "at_most" if is_negated else "above"}
    if len(names) > 1 and said.has(
        "^RAN? THING RAN? AND? NOT RAN? THING"
    ):  # "the dryer but not the car"
        return [test | {"of": names[:1], "relation": "above"}, test | {"of": names[1:]}]
    return [
        test | {"of": of}
        for of in ([names or MAIN] if said.has("OR") or not names else [[n] for n in names])
    ]


def _says_it_ran(line: Line, match: Match, follows_another: bool) -> bool:
    said, link, unit = Line(match["about"]), Line(match["link"]), next(iter(match["unit"]), None)
    before, after = line.beside(match["all"][0], -1), line.beside(match["all"][-1], 1)
    has_verb = said.has("RAN|IDLE")
    if not (has_verb or said.has("THING")):
        return False
    if after.tag in ("MOST", "QTY", "SHARE", "CHANGE") or (
        after.tag == "MORE" and before.tag == "WHICH"
    ):
        return link.has("IF") and has_verb
    if unit is None:
        is_added = follows_another and bool(link.tokens) and (has_verb or said.has("NOT"))
        is_same_day = line.has("UNIT:day[same]|THAT'same/that' UNIT:day") and (
            has_verb or said.has("THING AND THING")
        )
        return link.has("IF") or is_added or is_same_day
    if (
        unit.tag == "BILL"
        or unit.value == "circuit"
        or (unit.preceded_by(*EACH.split("/")) and not link.has("IF"))
    ):
        return False
    if unit.value == "hour" and before.tag == "HOWMANY" and not said.has("NOT|IDLE"):
        return False  # its running time
    is_filter = unit.preceded_by(*PLACING.split("/")) or before.tag in (
        "HOWMANY",
        "OF",
        "STREAK",
        "END",
        "THAN",
        "VS",
        "WHICH",
    )
    return has_verb or link.has("IF") or (unit.is_plural and is_filter)


def _extremes(line: Line) -> list[Token]:
    """In "what did the AC cost on the hottest day", the day is picked by another figure."""
    inside = "(?:THING|HOME|QTY|TEMP|TOTAL|THAT|IF|MEAN|RAN)*"
    extreme = "THING[on]? AMOUNT:bare? MOST AMOUNT:bare? MOST?"
    patterns = (
        f"OF? THAT? {extreme} {inside} (?P<unit>UNIT[!{EACH}]|BILL)",
        f"(?P<unit>UNIT[{PLACING}]) {inside} MOST (?:QTY|TEMP)?",
    )
    found = []
    for match in (match for pattern in patterns for match in line.find(pattern)):
        said, [unit], first = Line(match["all"]), match["unit"], match["all"][0]
        rest = Line(token for token in line.tokens if token not in said.tokens)
        counts = [int(token.value.value) for token in said.having("AMOUNT")]
        is_summed = bool(counts) and rest.has("TOTAL|MEAN|BOTH|SHARE|HOWMUCH|HOWMANY")
        is_fronted = first is line.tokens[0] and line.has("BREAK (?:WHICH|HOWMUCH|HOWMANY)")
        is_placed = first.preceded_by(*PLACING.split("/")) and line.beside(first, -1).tag not in (
            "MOST",
            "EXCEPT",
            "WHICH",
        )
        if not (is_placed or is_summed or is_fronted) or rest.has("PLACE"):
            continue
        relation, _, implied = said.having("MOST")[-1].value.partition(" ")
        named = next((token.value for token in said.having("QTY|TEMP")), "")
        quantity = implied or named or ("cost" if unit.tag == "BILL" else "energy")
        if quantity.endswith("temperature") and (
            said.has("MEAN") or unit.value not in ("hour", "night", "day")
        ):
            quantity = "temperature"
        is_ours = said.has("HOME|ANY[my/our/i/we]") or quantity.endswith("temperature")
        of = [thing.value for thing in said.having("THING")] or ([] if is_ours else MAIN)
        asked = next((token.value for token in rest.having("QTY|TEMP")), "energy")
        if not rest.has("QTY|TEMP|ANY[#energy]|HOWMUCH") and not first.preceded_by("#energy"):
            asked = quantity  # "add up the three dearest days"
        is_same_subject = of == MAIN or not rest.has("THING|HOME" if of else "THING")
        if (
            quantity == asked
            and is_same_subject
            and not (is_summed or rest.has("MOST|SHARE|WHICH UNIT|OFTEN"))
        ):
            continue  # "what did I use on my highest day" is a plain ranking
        kept = ([first.like("QTY", asked)] if asked != "energy" else []) + [
            first.like("THING", name)
            for name in of
            if name not in MAIN and not rest.has("THING|HOME|ANY[i/we]")
        ]
        line.swap(said.tokens, *kept)
        test = {
            "quantity": quantity,
            "relation": relation,
            "of": of,
            "count": next(iter(counts), 1),
        }
        found.append(_where(match, "bill" if unit.tag == "BILL" else unit.value, "day", test))
    return found
