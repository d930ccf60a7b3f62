"""Skills as a model sees them: few, with small schemas and short results."""

import json
import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from homewatt.shared.models import Tool
from homewatt.shared.results import Fact
from homewatt.shared.skills import Skill

MOST_TOOLS = 5
MOST_ITEMS, MOST_FACTS, MOST_DETAIL_CHARACTERS = 16, 12, 2400
_UNSEEN_KEYWORDS = ("title", "additionalProperties", "maxLength", "minLength", "maxItems", "$defs")
_UNSEEN_FIELDS = ("summary", "facts", "notes", "chart", "details")


def most_relevant(
    skills: Iterable[Skill[Any, Any]], words: str, already_used: Iterable[str]
) -> list[Skill[Any, Any]]:
    """Those that the local answer ran, then those described alike."""
    wanted, used = _stems(words), set(already_used)

    def relevance(skill: Skill[Any, Any]) -> tuple[bool, int]:
        shared = 3 * len(wanted & _stems(skill.name)) + len(wanted & _stems(skill.description))
        return skill.name in used, shared

    return sorted(skills, key=relevance, reverse=True)[:MOST_TOOLS]


def as_tool(skill: Skill[Any, Any]) -> Tool:
    schema = skill.input_type.model_json_schema()
    schema.pop("description", None)
    description = " ".join(skill.description.split())
    return Tool(skill.name, description, _trimmed(schema, schema.get("$defs", {})))


def compact(result: BaseModel) -> str:
    """The summary, facts and notes, and then as much of the rest as is worth reading."""
    fields = result.model_dump(mode="json", by_alias=True)
    facts = getattr(result, "facts", [])
    lines = [fields.get("summary", ""), fact_lines(facts), *fields.get("notes", [])]
    rest = _pruned({name: value for name, value in fields.items() if name not in _UNSEEN_FIELDS})
    if rest:
        room = MOST_DETAIL_CHARACTERS // (4 if facts else 1)
        detail = json.dumps(rest, ensure_ascii=False, separators=(",", ":"))
        lines.append(detail if len(detail) <= room else detail[:room].rpartition(",")[0] + "…")
    return "\n".join(filter(None, lines)) or "There are none."


def fact_lines(facts: list[Fact]) -> str:
    return "; ".join(f"{f.name}: {_pruned(f.value)} {f.unit}".strip() for f in facts[:MOST_FACTS])


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}


def _trimmed(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_trimmed(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = dict(schema)
    choices = [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]
    if len(choices) == 1:
        del schema["anyOf"]
        schema = choices[0] | schema
    elif choices:
        schema["anyOf"] = choices
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    properties = schema.pop("properties", None)
    trimmed = {
        keyword: _trimmed(value, definitions)
        for keyword, value in schema.items()
        if keyword not in _UNSEEN_KEYWORDS and value not in (None, [], "")
    }
    if properties is not None:
        trimmed["properties"] = {k: _trimmed(v, definitions) for k, v in properties.items()}
    return trimmed


def _pruned(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4 if abs(value) < 1 else 2)
    if isinstance(value, list):
        return [_pruned(item) for item in value[:MOST_ITEMS]]
    if isinstance(value, dict):
        return {k: _pruned(v) for k, v in value.items() if v not in (None, [], {}, "")}
    return value
