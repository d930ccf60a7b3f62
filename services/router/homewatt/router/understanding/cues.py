"""Requests that their wording settles, whatever the classifier makes of their subject."""

import re

_WEATHER = r"weather|(?:outdoor|outside) temp\w*|(?:hot|cold|warm) (?:days?|out\w*|spells?)"
_OWN_USE = (
    r"(?:my|our) (?:\w+ )?(?:usage|use|consumption|electricity|energy|power|load|kwh)"
    r"|(?:i|we) (?:use|consume)"
)
_LINK = (
    r"affect\w*|impact\w*|depend\w*|correlat\w+|driv\w+|sensitiv\w+|to do with|degree|more|go up"
    r"|rise|increase"
)
_ONE_OCCASION = r"today|tonight|tomorrow|week(?:end)?|forecast|will|coming|bill|why|thermostat"


def asks_weather_effect(text: str) -> bool:
    """How this home's use follows the weather: a matter of its readings, not of the forecast."""
    return all(_has(part, text) for part in (_WEATHER, _OWN_USE, _LINK)) and not _has(
        _ONE_OCCASION, text.rstrip("?. ").rpartition(". ")[2]
    )


def announces_trip(text: str) -> bool:
    """With a figure to set, it is a plain command that happens to give its reason."""
    trip = r"(?:away|gone|out of town) for (?:\d+|a) (?:days?|weeks?|months?)"
    return _has(trip, text) and not _has(r"to \d+|off|on|stop|start", text)


def _has(words: str, text: str) -> bool:
    return re.search(rf"\b(?:{words})\b", text) is not None
