"""The truth of a figure that is quoted: from a document, the tariff or a device."""

import re

from homewatt.eval.findings import Unit
from homewatt.eval.judging.figure_context import FigureInContext
from homewatt.eval.judging.mentions import labels, meanings
from homewatt.eval.judging.truths import Evidence, Truth
from homewatt.eval.study.definitions import Fact

_A_KWH = re.compile(r"( [a-z]+){0,3}?\s*(\b(a|per|each|every)|/)\s?(kWh|kilowatt)", re.I)
_FIXED = re.compile(r"\b(fixed|customer|standing|service) (monthly )?(charge|fee)", re.I)
_DRAWS = re.compile(r"\b(draw\w*|using|pulling|suppl\w+|power|producing)\b", re.I)
_AT_ANOTHER_TIME = re.compile(r"\b(will|would|until|tomorrow)\b", re.I)
_KEY_ENDINGS: dict[Unit, str] = {"kw": "_kw", "percentage": "_percent"}


def _label(placed: FigureInContext, words: dict[str, str]) -> list[str]:
    """Which of these the figure is said to be of, in its own statement or one above it."""
    patterns = [(name, re.compile(pattern, re.I)) for name, pattern in words.items()]
    found = labels(placed.text, patterns)
    if own := meanings(placed.label(found)) or placed.own(found):
        return own
    above = (labels(text, patterns) for text in placed.statement.under)
    if nearest := next(filter(None, above), []):
        return meanings(nearest)
    together = " ".join([*reversed(placed.statement.under), placed.before])
    is_alone = not placed.since and placed.until == len(placed.text)
    return meanings(labels(together, patterns))[-1:] or (meanings(found) if is_alone else [])


def from_documents(placed: FigureInContext, facts: list[Fact]) -> list[Truth]:
    alike = [fact for fact in facts if fact.unit == placed.figure.unit and not fact.says]
    said = _label(placed, {fact.of: fact.of for fact in alike})
    return [
        Truth(fact.value, "other", "document", fact.of)
        for fact in alike
        if fact.of in said and fact.value is not None
    ]


def is_a_price(placed: FigureInContext) -> bool:
    in_header = re.search(r"(per|/) ?kWh\)?: $", placed.before)
    is_money = placed.figure.unit == "dollars"
    return is_money and bool(_A_KWH.match(placed.after) or in_header or _is_fixed(placed))


def _is_fixed(placed: FigureInContext) -> bool:
    return bool(_FIXED.search(placed.own_words))


def from_tariff(placed: FigureInContext) -> list[Truth]:
    prices = placed.home.prices
    if _is_fixed(placed):
        is_monthly = "month" in placed.own_words.lower() and prices.gives_whole_bill
        return [Truth(prices.monthly_fixed, "rate_info", "tariff", "fixed")] if is_monthly else []
    if re.search(r"\b(averag|mean\b)", placed.own_words):  # of hours that are not named
        return []
    every = sorted({price for tiers in prices.periods.values() for price in tiers})
    peaks = [
        p for n, t in prices.periods.items() if re.search(r"(?<!off.)peak", n, re.I) for p in t
    ]
    meant = {
        r"(?<!off.)\bpeak\b|dearest|priciest|most expensive": peaks or every[-1:],
        r"off.?peak|other times|rest of the|otherwise": [
            price for price in every if price not in peaks
        ],
        r"cheapest|lowest": every[:1],
        r"exports?\b": [prices.export_price],
    } | {rf"\b{re.escape(name)}\b": tiers for name, tiers in prices.periods.items() if name}
    said = _label(placed, {words: words for words in meant})
    own = [words for words in said if words.startswith(r"\b")]  # the tariff's own names come first
    return [
        Truth(price, "rate_info", "tariff", words.removeprefix(r"\b").removesuffix(r"\b"))
        for words in own or said
        for price in meant[words]
    ]


def from_devices(placed: FigureInContext, evidence: Evidence) -> list[Truth]:
    ending, devices = _KEY_ENDINGS.get(placed.figure.unit), evidence.devices
    if not devices or ending is None or _AT_ANOTHER_TIME.search(placed.text):
        return []
    words = {
        key: rf"\b({re.escape(device['name'])}|{re.escape(key.replace('_', ' '))})\b"
        for key, device in devices.items()
    }
    said = _label(placed, words)
    if not said and ending == "_kw" and re.search(r"in (all|total)|\btotal", placed.own_words):
        drawn = sum(max(0, device["state"].get("power_kw") or 0) for device in devices.values())
        return [Truth(drawn, "other", "device", "all devices")]
    is_power = bool(_DRAWS.search(placed.own_words)) or "limit" not in placed.own_words
    return [
        Truth(abs(value), "other", "device", f"{key} {name}")
        for key in said
        for name, value in devices[key]["state"].items()
        if name.endswith(ending) and value is not None
        if ending != "_kw" or is_power == (name == "power_kw")
    ]
