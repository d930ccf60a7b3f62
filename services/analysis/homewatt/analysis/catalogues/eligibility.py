"""Who may have a plan, from its name or its terms: no catalogue says so in a field."""

import re

from homewatt.analysis.catalogues.port import Equipment

_EQUIPMENT: dict[Equipment, str] = {
    "an electric car": r"(?<!or )\b(p?ev\d?|electric (vehicle|car)s?|octopus go)\b",
    "solar panels": r"\b(solar|net meter\w*|nem|customer generation|flux)\b",
    "a home battery": r"\b(battery|flux)\b",
    "electric heating": r"\b(heat pump|space heat\w*|all.electric|electric heat\w*|cosy|snug)\b",
}
_DENIAL = re.compile(r"\b(without|no|non)[- ](electric )?(space heat\w*|solar|battery)", re.I)
_RESTRICTIONS = {
    "It is for households that get help with their bills.": (
        r"low.income|\b(care|fera|lifeline|medical|assistance|hardship|concession)\b|home support"
    ),
    "It is for seniors.": r"\b(seniors?|elderly|pensioners?)\b",
    "It is for members or staff of an organisation.": r"\b(employees?|staff)\b",
    "It is for buildings with several homes.": r"multi.?(family|unit)|master.?meter|mobile ?home",
    "It is closed to new customers.": r"closed|frozen|grandfathered|obsolete|legacy|discontinued",
    "It is for people who are moving house.": r"\bmovers\b|new supply address",
    "It is for a second meter.": r"separately.meter|water heat|irrigation|interruptible",
    "It is for a prepayment meter.": r"pre.?pa(y|id)|key and card",
    "It is for homes that decline a smart meter.": r"non.transmitting",
    "It is for a three-phase supply.": r"(three|3|poly).?phase",
}
_AREA = re.compile(
    r"\b(Baseline Region|Zone|Territory) [A-Z\d]{1,2}\b|\b(Coastal|Inland|Mountain|Desert)\b"
)


def needs_named(name: str) -> list[Equipment]:
    affirmed = _DENIAL.sub("", name)
    return [thing for thing, words in _EQUIPMENT.items() if re.search(words, affirmed, re.I)]


def restriction_named(name: str) -> str:
    return next((text for text, words in _RESTRICTIONS.items() if re.search(words, name, re.I)), "")


def area_named(name: str) -> str:
    found = _AREA.search(name)
    return found[0] if found else ""
