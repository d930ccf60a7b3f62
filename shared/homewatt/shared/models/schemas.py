"""A JSON Schema as pydantic emits it, cut down to what each provider takes."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

Schema = dict[str, Any]

_STRUCTURE = {"$ref", "type", "description", "enum", "required", "additionalProperties"}
_RANGE = {"minimum", "maximum"}
_BOUNDS = _RANGE | {"exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems", "pattern"}
_UNSAID = ("title", "discriminator", "additionalProperties", "minLength")
_CLOCK_TIME = "^([01][0-9]|2[0-3]):[0-5][0-9]$"
_LOOKAROUND = re.compile(r"\(\?<?[=!]")


@dataclass(frozen=True)
class Dialect:
    keywords: set[str]
    formats: tuple[str, ...] = ("date", "date-time")
    optional: Literal["any", "nullable", "none"] = "any"
    """Which of the fields that have a default may be left out."""
    bare_references: bool = False


OPENAI = Dialect(_STRUCTURE | _BOUNDS | {"multipleOf"}, optional="none", bare_references=True)
# Anthropic allows 24 optional fields and 16 unions in all.
ANTHROPIC = Dialect(_STRUCTURE | {"pattern"}, optional="nullable")
# Gemini unrolls each `maxItems`, and refuses a schema in which they come to about a thousand.
GEMINI = Dialect(_STRUCTURE | _RANGE, bare_references=True)
GEMINI_TOOLS = replace(
    GEMINI, keywords=GEMINI.keywords - {"additionalProperties"}, formats=("date-time",)
)
# llama.cpp, which Ollama also runs on, cannot make a grammar of a long `maxLength`.
LOCAL = Dialect(_STRUCTURE | _BOUNDS)
_WORDS = Dialect(
    (_STRUCTURE | _BOUNDS | {"default", "multipleOf", "maxLength"}) - {"additionalProperties"}
)


def fitted(schema: Schema, dialect: Dialect) -> Schema:
    """A constraint that the dialect lacks moves into the description, so validate the reply."""
    if "$ref" in schema:  # a recursive model, whose root must be spelled out
        schema = schema["$defs"][schema["$ref"].rpartition("/")[2]] | {"$defs": schema["$defs"]}
    return _fitted(schema, dialect)


def in_words(system: str, schema: Schema) -> str:
    """The system prompt for a model that would not otherwise see the schema."""
    text = json.dumps(fitted(schema, _WORDS), ensure_ascii=False, separators=(",", ":"))
    return f"{system}\n\nReply with only JSON that fits this JSON Schema:\n{text}"


def _fitted(schema: Schema, dialect: Dialect) -> Schema:
    kept: Schema = {}
    hints = []
    for keyword, value in _plain(schema, dialect).items():
        if keyword in ("properties", "$defs"):
            kept[keyword] = {name: _fitted(part, dialect) for name, part in value.items()}
        elif keyword in ("anyOf", "oneOf"):
            kept["anyOf"] = [_fitted(choice, dialect) for choice in value]
        elif keyword in dialect.keywords | {"items"}:
            nested = keyword in ("items", "additionalProperties") and isinstance(value, dict)
            kept[keyword] = _fitted(value, dialect) if nested else value
        elif keyword == "format" and value in dialect.formats:
            kept[keyword] = value
        elif value is not None and keyword not in _UNSAID:
            hints.append(f"{keyword}: {json.dumps(value, ensure_ascii=False)}")
    if hints:
        kept["description"] = f"{kept.get('description', '')} ({', '.join(hints)})".strip()
    if dialect.bare_references and "$ref" in kept and len(kept) > 1:
        kept["anyOf"] = [{"$ref": kept.pop("$ref")}]
    return kept


def _plain(schema: Schema, dialect: Dialect) -> Schema:
    """One level of a schema, in the keywords that every provider knows."""
    schema = dict(schema)
    if schema.get("default", ...) is None and dialect.optional != "none":
        del schema["default"]  # leaving the field out says null already
        choices = [choice for choice in schema.pop("anyOf", []) if choice != {"type": "null"}]
        if choices:
            schema = (choices[0] if len(choices) == 1 else {"anyOf": choices}) | schema
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
        schema.pop("default", None)
    if schema.get("format") == "time":  # which would force an offset from UTC onto a local time
        del schema["format"]
        schema["pattern"] = _CLOCK_TIME
    if _LOOKAROUND.search(schema.get("pattern", "")):  # as in a Decimal; no grammar can look ahead
        del schema["pattern"]
    if places := schema.pop("prefixItems", None):
        kinds = [place for index, place in enumerate(places) if place not in places[:index]]
        schema["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
    if "properties" in schema:
        schema["additionalProperties"] = False
        schema["required"] = [
            name
            for name, part in schema["properties"].items()
            if name in schema.get("required", ()) or not _may_be_left_out(part, dialect)
        ]
        # A grammar writes the required fields first. A model that was shown another order carries
        # on from the last of them, and can never go back to the fields that it skipped.
        required = {name: schema["properties"][name] for name in schema["required"]}
        schema["properties"] = required | schema["properties"]
    return schema


def _may_be_left_out(field: Schema, dialect: Dialect) -> bool:
    if "const" in field:
        return False  # a union's tag has a default, but pydantic cannot pick a member without it
    if dialect.optional == "nullable":
        return field.get("default", ...) is None
    return dialect.optional == "any"
