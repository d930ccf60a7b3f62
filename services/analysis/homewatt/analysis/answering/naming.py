"""Which circuits or flows a question names."""

import re
from collections.abc import Collection

from homewatt.analysis.circuits import circuit_kind, circuit_label
from homewatt.shared.language import Span, Words

# As people say them; the first match wins, so "hot water heating" is not the HVAC.
_KINDS = {
    "water_heater": r"(?:heat pump |hot )?water[- ]?(?:heater|heating|tank)|hot[- ]water|boiler"
    r"|heating (?:the |our )?water|geyser|immersion|wh",
    "pool_heater": r"pool heat(?:er|ing)",
    "hot_tub": r"hot ?tub|jacuzzi|spa|sauna",
    "pool_pump": r"(?:swimming )?pool(?:'s)?(?: ?pump| filter)?",
    "ev_charger": r"(?:ev|evse|(?:electric )?(?:car|vehicle)|tesla)(?: charg(?:er|ing))?"
    r"|wall ?box|charger|charging",
    "dishwasher": r"dish ?washer|dishes",
    "dryer": r"(?<!hair )(?:clothes |tumble )?dryer|drying",
    "washer": r"(?:clothes )?washer|washing(?: machine)?",
    "freezer": r"freezer",
    "refrigerator": r"refrigerat(?:or|ion)|fridge",
    "microwave": r"microwave",
    "oven": r"oven|stove|cooker",
    "cooktop": r"cook ?top|hob",
    "hvac": r"hvac|ac|air[- ]?condition(?:er|ing)|air con|central air|heat ?pump|furnace"
    r"|mini[- ]?split|heating|cooling|climate control|heat(?! ?(?:map|wave))|heater",
    "lighting": r"lighting|light",
    "kitchen": r"kitchen",
}
_GROUPS = {"laundry": ("washer", "dryer"), "cooking": ("oven", "cooktop", "microwave", "kitchen")}
_FLOW_WORDS = {
    "export": r"\bexport\w*|\b(?:sen[dt]|sell|sold|fe+d|push|g[ai]ve|went|go)\w* (?:\w+ ){0,3}"
    r"(?:back|(?:in)?to the (?:grid|utility))",
    "import": r"\bimport(?:s|ed)?\b|\b(?:buy|bought|purchas\w+)\b"
    r"|\b(?:from|off) the (?:grid|utility)|\bgrid (?:power|energy|electricity|usage|use|draw)",
    "solar": r"\b(?:solar|pv|panels?|generat\w+|produc(?:e|ed|tion))\b",
}
_GROSS = (
    r"\b(?:before|ignor\w+|without|excluding|not counting|regardless of|including|gross of)"
    r" (?:\w+ ){0,2}(?:solar|pv|panels)\b(?: offsets?| generation)?"
)
_USER = (
    r"\b(?:did|does|do|has|have|is) (?:the|my|our) ((?:[a-z]+ ){0,2}?[a-z]+) "
    r"(?:us(?:e|ed|ing)|consum(?:e|ed|ing)|draw|pull|cost(?:ing)?|take|burn|eat)\b"
)
_WHOLE = r"\b(?:house|home|household|place|family|property|apartment|flat|condo|whole|everything)\b"
_MEANS_THE_THING = r"\b(?:it|its|that(?! day| week| month| night)|they|share|percent\w*|fraction)\b"
_NARRATES = r"\b(?:was|were|ran|broke|had|been|left|went|kept|got)\b"
_ALL_TOLD = (
    r"\b(?:total|overall|altogether|in all|(?:was|got) (?:used|consumed)"
    r"|(?:my|our|the) (?:usage|use|consumption|bill))\b"
)
_WHOLE_HOME_USES = (
    r"\b(?:(?:the|our|my|whole)[- ](?:house|home|household|place)|(?:i|we) (?:use|consume)d?)\b"
)
_OTHER_UTILITY = (
    r"\bhow (?:much|many) (?:natural )?(gas|water|propane|oil|therms)\b"
    r"|\b(gas|water|propane|oil) (?:bill|usage|use|consumption|meter)\b"
)
_NOT_A_THING = (
    r"\b(?:electric\w*|energy|power|usage|daily|average|total|peak|meter|bill|day|data)\b"
)


def read_circuits(words: Words, circuits: Collection[str]) -> list[str]:
    """The home's own names where they are said, and else kinds, for a skill to look up."""
    words.drop(_GROSS)
    found: list[Span[list[str]]] = []

    def take(pattern: str, names: list[str]) -> None:
        found.extend(words.take(rf"\b(?:{pattern})(?:'?s)?\b", lambda _: names))

    spellings = {
        Words(said).text: name for name in circuits for said in (name, circuit_label(name))
    }
    for said in sorted(filter(None, spellings), key=len, reverse=True):
        # "Dryer" means both dryers, and "pool" in "pool pump" is not a circuit called Pool.
        if not any(re.fullmatch(pattern, said) for pattern in _KINDS.values()):
            take(re.escape(said), [spellings[said]])
    for kind, pattern in _KINDS.items():
        take(pattern, [kind])
    for word, kinds in _GROUPS.items():
        take(word, [name for name in circuits if circuit_kind(name) in kinds] or [word])
    take("pump", [name for name in circuits if "pump" in (circuit_kind(name) or "")] or ["pump"])
    if not found:
        found = words.take(_USER, _unknown_thing)
    found = [] if _is_background(words, found) else words.affirmed(found)
    in_order = (name for span in sorted(found, key=lambda s: s.start) for name in span.value)
    return list(dict.fromkeys(in_order))


def _is_background(words: Words, found: list[Span[list[str]]]) -> bool:
    """In "the pump broke, so what did the house use?", the pump is not what is asked about."""
    for clause in asking_clauses(words):
        asked = words.text[clause.start : clause.stop]
        if any(span.start in clause for span in found) or re.search(_MEANS_THE_THING, asked):
            return False
        told = words.text[: clause.start] + words.text[clause.stop :]
        if re.search(_WHOLE_HOME_USES, asked) or (
            re.search(_NARRATES, told) and re.search(_ALL_TOLD, asked)
        ):
            return True
    return False


def asking_clauses(words: Words) -> list[range]:
    clauses = re.finditer(r"(?:[^.!?;]|\.\d)+", words.text)
    asks = ((c, re.search(r"\b(?:how (?:much|many)|what|which|total)\b", c[0])) for c in clauses)
    # A sentence is cut at the last comma before its question word.
    return [range(c.start() + c[0].rfind(",", 0, at.start()) + 1, c.end()) for c, at in asks if at]


def read_flow(words: Words) -> str | None:
    """`net` sets import against export, and `balance` solar against use."""
    said = [flow for flow, pattern in _FLOW_WORDS.items() if words.has(pattern)]
    if said[:2] == ["export", "import"] or words.has(r"\bnet\b(?![- ](?:meter|bill|zero))"):
        return "net"
    weighs = (
        r"\b(?:than|vs|(?:compared|relative) (?:to|with)) (?:what |how much )?(?:i |we |my |our )?"
    )
    if (said == ["solar"] or words.has(r"\b(?:make|made)\b")) and words.has(
        rf"{weighs}(?:us(?:e|ed|age)|consum\w+)\b"
    ):
        return "balance"
    return next(iter(said), None)


def other_utility(words: Words) -> str | None:
    found = re.search(_OTHER_UTILITY, words.rest)
    return found and next(filter(None, found.groups())).replace("therms", "gas")


def means_whole_home(words: Words) -> bool:
    return words.has(rf"{_WHOLE}|\b(?:overall|bill)\b|\b(?:i|we) (?:us|consum)\w+\b(?! it| on it)")


def _unknown_thing(match: re.Match[str]) -> list[str] | None:
    """So that "the aquarium" is refused by name, and not answered with the whole home's use."""
    patterns = (_WHOLE, _NOT_A_THING, *_FLOW_WORDS.values(), r"\b(?:appliance|device|circuit)s?\b")
    return None if any(re.search(pattern, match[1]) for pattern in patterns) else [match[1]]
