"""Reading what a question does with its figure: its quantity, grouping and statistic.

Only what was said is filled in, so that a follow-up can take the rest from the last query.
"""

from typing import Any

from homewatt.router.understanding.questions.ambiguous_words import EACH
from homewatt.router.understanding.questions.token_line import Line, Token

Fields = dict[str, Any]

_STRONGEST_FIRST = (
    "price", "cost", "hours_on", "runs", "peak_power", "lowest_power", "high_temperature",
    "low_temperature", "temperature", "power", "energy",
)  # fmt: skip
_ONE_FIGURE = (
    {"price", "cost", "energy"},
    {"peak_power", "lowest_power", "power", "energy"},
    {"high_temperature", "low_temperature", "temperature"},
)
_BEFORE_UNIT = "(?:PLACE|AMOUNT|MOST|QTY|TEMP|THING|HOME|TOTAL|OF|THAT|END|STREAK|MEAN)*"
_KINDS = "UNIT:circuit/weekday/hour_of_day"
_HABITS = {"day": "weekday", "hour": "hour_of_day"}


def read_operators(line: Line, tested_units: list[str], is_habit: bool, is_ranked: bool) -> Fields:
    """`is_habit` is for the present tense, in which "which day" is a day of the week.

    `is_ranked` is for a follow-up to a ranking, in which "which month" needs no "most".
    """
    implied = {token.value.partition(" ")[2] for token in line.having("MOST|MORE")} - {""}
    fields = _statistic(line, bool(tested_units))
    _bills_as_units(line)
    _counting(line, fields, tested_units)
    _grouping(line, fields, bool(tested_units) or is_ranked, is_habit)
    if "statistic" in fields:
        line.take(
            "MOST|MEDIAN|STREAK" + ("|END" if fields["statistic"] in ("first", "last") else "")
        )
    _quantity(line, fields, implied)
    return fields


def _statistic(line: Line, is_tested: bool) -> Fields:
    fields: Fields = {}
    ends = {token.value.partition(" ")[0] for token in line.having("MOST")}
    if line.has("STREAK") and is_tested:
        fields["statistic"] = "streak"
    elif (len(ends) == 2 and line.has("VS|MORE|RANGE")) or (line.has("RANGE") and not ends):
        fields["statistic"] = "range"
        line.take("VS|MORE|THAN|RANGE")
    elif line.has("MEDIAN") and not ends:
        fields["statistic"] = "median"
    elif len(ends) == 1 and line.has("CHANGE"):
        fields["statistic"] = "fall" if line.has("CHANGE:fall") != (ends == {"lowest"}) else "rise"
        line.take("CHANGE")
    elif len(ends) == 1:
        fields["statistic"] = ends.pop()
    elif line.has("END") and not ends and is_tested:
        fields["statistic"] = line.having("END")[0].value
    if "statistic" in fields:
        for amount in line.take("{AMOUNT:bare} MOST") + line.take("(?:MOST|WHICH) {AMOUNT:bare}"):
            fields["top"] = amount.value.value
    if len(line.having("PLACE")) == 1:
        fields["place"] = int(line.take("PLACE")[0].value)
    return fields


def _bills_as_units(line: Line) -> None:
    """A bill is a unit only beside a statistic, as in "my highest bill"."""
    picked = "(?:MOST|MEDIAN|MEAN|HOWMANY) {BILL}" if not line.has("UNIT|EVERY") else "^$"
    which = "WHICH {BILL[]}" if line.has("MOST|BILL'bills'") else "^$"
    for pattern in (picked, which, "BILL[each/every/per]"):
        for bill in line.having(pattern):
            line.swap([bill], bill.like("UNIT", "bill"), Token("BILL", "_", "", bill.start))


def _counting(line: Line, fields: Fields, tested_units: list[str]) -> None:
    for match in line.find("(?:HOWMANY STREAK?|SHARE OF?|MOST|MORE) UNIT"):
        ask, unit = match["all"][0], match["all"][-1]
        is_per_group = len(line.having("UNIT|EVERY")) > 1
        is_counted = unit.is_plural and not unit.lead and (is_per_group or ask.tag == "MORE")
        if ask.tag in ("MOST", "MORE") and not is_counted:
            continue
        if unit.value == "hour" and "hour" not in tested_units and ask.tag != "SHARE":
            fields["quantity"] = "hours_on"
        elif (
            unit.value in ("day", "hour")
            and tested_units
            and (is_per_group or unit.value not in tested_units)
        ):
            fields["quantity"] = f"{unit.value}s"  # "which month had the most days above 90"
        elif ask.tag == "SHARE" and len(tested_units) > 1:
            continue  # a share of days that are themselves picked
        elif unit.value in tested_units and fields.get("statistic") != "streak":
            fields |= {"by": unit.value, "statistic": "count"}
            line.take("SHARE")
        else:
            continue
        line.remove([unit, ask] if ask.tag == "HOWMANY" else [unit])
    if tested_units[:1] not in ([], ["15min"]) and line.take("OFTEN"):
        fields |= {"by": tested_units[0], "statistic": "count"}


def _grouping(line: Line, fields: Fields, is_tested: bool, is_habit: bool) -> None:
    """Each unit is what the figure is grouped `by`, or what it is an average `per`."""
    statistic, is_listed, is_mean = (
        fields.get("statistic"),
        bool(line.take("LIST")),
        line.has("MEAN"),
    )
    is_rate = is_mean or is_habit
    between = _BEFORE_UNIT if statistic else ""
    asked = line.having(f"WHICH {between} {{UNIT[!{EACH}/by/whole]}}")
    groups = [*asked, *line.having(f"{_KINDS}|BY|UNIT[by]")]
    if statistic:
        groups += line.having(f"UNIT[!{EACH}]") + line.having("UNIT|EVERY")
    elif is_listed or not is_rate:
        groups += line.having("UNIT|EVERY" if is_listed else "UNIT[each/every]")
        if is_tested and not (asked or is_listed):  # the days are a filter, if a figure is wanted
            is_figure = line.has("HOWMUCH|TOTAL|WHICH ANY* QTY")
            line.take(f"(?!{_KINDS})UNIT[!{EACH}/by]" if is_figure else "UNIT[on/in]")
        if is_tested:
            groups += line.having(f"UNIT[!{EACH}]")
    elif len(line.having("UNIT|EVERY")) > 1:
        groups += line.having("UNIT[each/every]")  # "the daily average for each month"
    groups = [unit for unit in groups if unit.value != "run"]
    if groups and "by" not in fields:
        unit = groups[0]
        fields["by"] = unit.value
        if statistic in ("highest", "lowest"):
            fields |= {"top": 3} if unit.is_plural and "top" not in fields else {}
            if unit in asked and (is_habit or (is_mean and unit.value == "hour")):
                fields["by"] = _HABITS.get(unit.value, unit.value)
        elif (
            not (statistic or is_tested or is_listed)
            and unit in asked
            and not line.has("QTY:peak_power/lowest_power|TEMP|OR|MORE")
        ):
            return  # "which day?" picks nothing yet, so its words stay unread
        line.remove([unit])
    line.take(
        f"UNIT:{fields['by']}[!{EACH}]" if fields.get("by") == "circuit" else "^$"
    )  # "the biggest user"
    for unit in line.having(f"(?!{_KINDS})UNIT|EVERY"):
        is_filter = (
            unit.is_plural and unit.preceded_by("on") and not is_tested
        )  # "on days I was home"
        is_each = (
            unit.tag == "EVERY" or unit.preceded_by(*EACH.split("/")) or (is_mean and not is_filter)
        )
        if unit.value == fields.get("per") or (
            unit.value == fields.get("by") and (statistic or not is_mean)
        ):
            line.remove([unit])
        elif unit.preceded_by("single") and statistic and not is_mean:
            continue  # "the highest single hour" is no average
        elif is_each and "per" not in fields:
            fields["per"] = unit.value
            line.remove([unit])
    if is_listed:
        fields.setdefault("by", None)


def _quantity(line: Line, fields: Fields, implied: set[str]) -> None:
    named = line.having("QTY|TEMP")
    quantities = {token.value for token in named} | implied
    if line.has("BILL") and not quantities:
        quantities = {"cost"}
    if not quantities and line.take("OFTEN"):
        quantities = {"runs"}
    if "quantity" in fields:
        quantities -= {"energy"}
    if len(quantities) > 1 and not any(quantities <= alike for alike in _ONE_FIGURE):
        return  # two figures at once: their words stay unread
    line.remove([*named, *line.having("BILL")])
    if not quantities:
        return
    quantity, end = min(quantities, key=_STRONGEST_FIRST.index), fields.get("statistic")
    is_long = fields.get("by") in ("week", "month", "season", "year")
    if quantity.endswith("temperature") and (line.has("MEAN") or (is_long and not named)):
        is_named = any(token.value == quantity for token in named)
        quantity = quantity if is_named else "temperature"  # the hottest month is so on average
    elif (
        end in ("highest", "lowest") and not line.has("MEAN") and fields.get("by") != "hour_of_day"
    ):
        extremes = {
            "temperature": ("high_temperature", "low_temperature"),
            "power": ("peak_power", "lowest_power"),
        }
        quantity = extremes.get(quantity, (quantity, quantity))[end == "lowest"]
    fields["quantity"] = quantity
