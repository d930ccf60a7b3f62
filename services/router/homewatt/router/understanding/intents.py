"""The intents, who answers each, and the examples that teach them."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, cast

from homewatt.shared.contracts.turns import Intent

Route = Literal["analysis", "knowledge", "control", "general"]

_DESCRIPTIONS: dict[Route, dict[Intent, str]] = {
    "analysis": {
        "usage_total": "how much energy your home used",
        "top_appliances": "which appliances use the most",
        "appliance_usage": "what one appliance used",
        "compare_periods": "a comparison of two periods",
        "weekday_weekend": "your weekdays against your weekends",
        "peak_hours": "when in the day you use energy",
        "trend": "whether your use is rising or falling",
        "always_on": "your always-on load",
        "anomaly": "unusual days in your readings",
        "bill": "what your electricity cost",
        "bill_explain": "why your bill changed",
        "tariff_explain": "your own prices and hours",
        "tariff_compare": "which tariff suits you",
        "solar": "what your solar panels made",
        "what_if": "what a change would save you",
        "savings_advice": "ways to save in your home",
        "data_status": "what data I hold for you",
    },
    "knowledge": {
        "concept": "a general explanation",
        "rebate": "rebates and tax credits",
        "weather": "the weather",
    },
    "control": {
        "device_list": "a list of your devices",
        "device_status": "what a device is doing now",
        "device_set": "a change to a device",
        "device_schedule": "a schedule for a device",
        "plan": "a cheapest plan for your devices",
        "vacation": "settings for while you are away",
        "demand_response": "a response to a grid event",
    },
    "general": {
        "greeting": "a hello",
        "help": "help with using Homewatt",
        "out_of_scope": "something other than home energy",
    },
}
ROUTES: dict[str, Route] = {i: route for route, held in _DESCRIPTIONS.items() for i in held}
COMMANDS = frozenset({"device_set", "device_schedule", "plan", "vacation", "demand_response"})


def describe(intent: str) -> str:
    return _DESCRIPTIONS[ROUTES[intent]][cast(Intent, intent)]


@dataclass(frozen=True)
class Guess:
    intent: str
    topic: str
    confidence: float
    """Of the intent, from 0 to 1."""
    route_confidence: float
    topic_confidence: float
    """Of the intent and its topic together."""

    @property
    def route(self) -> Route:
        return ROUTES[self.intent]


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    """`intent` or `intent/topic`."""


@cache
def examples() -> tuple[Example, ...]:
    found, label = [], ""
    for route in _DESCRIPTIONS:
        source = files(__package__) / "examples" / f"{route}.txt"
        for line in source.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                label = line.strip("[]")
            elif line and not line.startswith("#"):
                found.append(Example(line, label))
    return tuple(found)


@cache
def taught_words() -> frozenset[str]:
    words = (re.findall(r"[^\W_]+(?:'[a-z]+)?", one.text.lower()) for one in examples())
    return frozenset().union(*words)
