"""What a person tells Homewatt: what a circuit is, or what their power costs.

Each changes the home, so it is read only if the whole message is accounted for.
"""

import re
from typing import Any

from homewatt.router.understanding.questions.question import Question, reading_of
from homewatt.router.understanding.questions.token_line import Line
from homewatt.router.understanding.said import Reading, Said
from homewatt.shared.contracts.questions import GiveTariff, NameCircuit, NameDate, Tell
from homewatt.shared.domain.language import Words, read_periods
from homewatt.shared.domain.language.things import thing_called

_MAY_NAME = r"\b(?:is|rename|call|name|hide|merge)\b"
_THE = r"(?:(?:the|my|our|an?) )?"
_FROM_COSTS = re.compile(
    r"(?:please |can you |just )*"
    r"(?:use|work (?:it |my \w+ )?out (?:my \w+ )?from|(?:take|get) (?:my )?\w+ from) "
    r"(?:the|my) (?:cost column|(?:costs|prices) in (?:the|my) file|file's (?:costs|prices)"
    r"|(?<=from my )(?:meter |usage )?(?:file|data))\W*"
)
_NAMES_A_DATE = re.compile(
    r"(?i)(?:please )?(?:call|name|mark|remember|save) (?:the date )?([^?]+)"
)
_LONGEST_DATE_WORDS, _LONGEST_NAME = 5, 60
_A_PRICE = r"\d ?(?:c|p|cents?|pence|¢)\b|[$£€]0?\.\d"
_OF_PRICES = (
    "UNREAD'rate/rates/price/tariff/plan/flat/fixed/standing/service/customer/base/fee/offer"
    "/offered/quote/quoted/deal/switch/switched/switching/set/update/new/better/worth/save/would"
    "/should/utility/company/unit'|QTY:cost/price|CHARGED|CHANGE|HOME'flat'"
    "|BOTH|AND|OF|BREAK|THAT|WHICH|IF|THAN|MORE:lowest_cost|SORRY"
)
_DEAREST_KWH = 5


def read_statement(said: Said) -> Reading | None:
    text = Words(said.message).text
    request: Tell | None = None
    if _FROM_COSTS.fullmatch(text):
        request = GiveTariff(from_costs=True)
    elif re.search(_A_PRICE, text):
        request = _prices(Question.of(said).with_background.copy())
    elif named := _NAMES_A_DATE.fullmatch(said.message.strip()):
        request = _date(said, named[1])
    if request is None and re.search(_MAY_NAME, text) and "?" not in text:
        request = _circuit(" ".join(said.message.split()).rstrip(".! "), said.outline.circuits)
    return reading_of(said.message, request) if request else None


def _prices(line: Line) -> GiveTariff | None:
    """ "12.9 cents plus 9.95 a month", or "off-peak is now 48 cents"."""
    fields: dict[str, Any] = {}
    line.take("AMOUNT'24' UNIT:hour")  # a "24 hour rate" is a flat one
    for unit in ("month", "day"):
        for match in line.find(f"AMOUNT:money/bare (?:UNIT:{unit}[a/per/each]|EVERY:{unit})")[:1]:
            fields[f"fixed_per_{unit}"] = match["all"][0].value.value
            line.remove(match["all"])
    prices, periods = line.take("AMOUNT:money"), line.take("PRICED|PEAK")
    line.take(_OF_PRICES)
    if fields and not (line.tokens or prices or periods):
        return GiveTariff(**fields)
    if line.tokens or len(prices) != 1 or len(periods) > 1:
        return None
    if periods:
        fields["period"] = periods[0].value if periods[0].tag == "PRICED" else "peak"
    price = prices[0].value.value
    is_sound = 0 < price < _DEAREST_KWH and all(v >= 0 for k, v in fields.items() if k != "period")
    return GiveTariff(price=price, **fields) if is_sound else None


def _date(said: Said, said_of_it: str) -> NameDate | None:
    """ "March 3 new fridge", or "March 3 as the day we insulated"."""
    parts, calendar = said_of_it.split(), Question.of(said).calendar
    for length in range(min(_LONGEST_DATE_WORDS, len(parts) - 1), 0, -1):
        words = Words(" ".join(parts[:length]))
        days = [span.value for span in read_periods(words, calendar)]
        name = re.sub(r"(?i)^(?:as )?(?:the (?:day )?)?", "", " ".join(parts[length:])).strip(
            "\"'“”.! "
        )
        if [one.days for one in days] == [1] and not re.search(r"\w", words.rest):
            is_sound = 0 < len(name) <= _LONGEST_NAME
            return NameDate(name=name, on=days[0].first) if is_sound else None
    return None


def _circuit(message: str, circuits: dict[str, str]) -> NameCircuit | None:
    names = {label.lower(): name for name, label in circuits.items()}
    one = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    circuit = rf"{_THE}(?P<circuit>{one})(?: circuit)?"
    new = rf"{_THE}[\"']?(?P<name>[^\",]{{1,60}}?)[\"']?"
    forms = (
        rf"rename {circuit} (?:to|as) {new}",
        rf"(?:call|name) {circuit} {new}",
        rf"{circuit} is (?:actually |really )?{new}(?P<asked>,? (?:so |please )*rename it)?",
        rf"(?P<hide>hide) {circuit}",
        rf"merge {circuit} (?:into|with|and) {_THE}(?P<into>{one})",
    )
    for form in forms:
        pattern = rf"(?:please )?{form}(?:,? please)?"
        if match := re.fullmatch(pattern, message, re.IGNORECASE):
            return _change(match.groupdict(), names)
    return None


def _change(parts: dict[str, str | None], names: dict[str, str]) -> NameCircuit | None:
    circuit, name = (parts["circuit"] or "").lower(), parts.get("name")
    if "asked" in parts and not parts["asked"]:  # "the dryer is the problem" renames nothing
        is_unnamed = thing_called(circuit) is None
        if not (is_unnamed and thing_called(Words(name or "").text)):
            return None
    return NameCircuit(
        circuit=names[circuit],
        name=name,
        hidden=True if "hide" in parts else None,
        merge_into=names.get((parts.get("into") or "").lower()),
    )
