"""Keeping out of exports the characters that a terminal obeys, or that reorder what is shown."""

import re

from pydantic import JsonValue

# C0 but for tabs and line breaks, DEL, C1, and the embeddings, overrides and isolates of direction.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain_name(name: str) -> str:
    """On one line. Joiners stay, since emoji and some scripts need them."""
    return " ".join(_CONTROLS.sub("", name).split())


def without_controls(value: JsonValue) -> JsonValue:
    if isinstance(value, str):
        return _CONTROLS.sub("", value)
    if isinstance(value, list):
        return [without_controls(item) for item in value]
    if isinstance(value, dict):
        return {_CONTROLS.sub("", key): without_controls(item) for key, item in value.items()}
    return value
