"""A skill's input fields as a command's flags, with their help, choices and defaults.

Values are sent as they were typed, so the skill alone judges them.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from homewatt.shared.skills import Skill

Schema = dict[str, Any]

_METAVARS = {"date": "YYYY-MM-DD", "time": "HH:MM", "number": "NUMBER", "integer": "N"}
_DESCRIPTIONS = {"from": "First day", "to": "Last day"}


@dataclass(frozen=True)
class Flag:
    spelling: str
    """Such as `--kw`, `--count,-k`, `--online/--offline`, or `ID` for a positional argument."""
    field: str
    """Such as `kw`, or `battery.power_kw` for one inside another."""
    schema: Schema
    is_required: bool
    is_file: bool

    @property
    def is_option(self) -> bool:
        return self.spelling.startswith("-")

    @property
    def name(self) -> str:
        return self.field.replace(".", "_") + "_"  # a field may be called `from`

    @property
    def choices(self) -> list[str]:
        return list(self.schema.get("items", self.schema).get("enum", []))

    @property
    def help(self) -> str:
        schema, sentences = self.schema, []
        field = self.field.rpartition(".")[2]
        if self.is_option and "_" in field and field != _loose(self.spelling[2:]):
            sentences.append(_in_words(field))  # a short flag leaves out what the name says
        sentences.append(schema.get("description") or _DESCRIPTIONS.get(field, ""))
        if self.choices:
            sentences.append(f"One of: {', '.join(self.choices)}")
        if schema.get("type") == "integer" and {"minimum", "maximum"} <= schema.keys():
            sentences.append(f"From {schema['minimum']} to {schema['maximum']}")
        if schema.get("type") == "array" and self.is_option:
            sentences.append("May be repeated")
        elif schema.get("default"):
            sentences.append(
                f"Default: {'yes' if schema['default'] is True else schema['default']}"
            )
        return " ".join(f"{sentence.removesuffix('.')}." for sentence in sentences if sentence)

    def parameter(self, options: dict[str, str]) -> Parameter:
        text = in_flags(self.help, options)
        form = self.schema.get("format") or self.schema.get("type", "")
        kind: Any = Path if self.is_file else bool if form == "boolean" else str
        if not self.is_option:
            info = typer.Argument(metavar=self.spelling, help=text)
        elif kind is not bool:
            metavar = "FILE" if self.is_file else _METAVARS.get(form, "TEXT")
            info = typer.Option(*self.spelling.split(","), metavar=metavar, help=text)
        elif self.schema.get("default") is False or "/" in self.spelling:
            info = typer.Option(self.spelling, help=text)
        else:
            info = typer.Option(f"{self.spelling}/--no-{self.spelling[2:]}", help=text)
        kind = list[kind] if form == "array" else kind
        return Parameter(
            self.name,
            Parameter.KEYWORD_ONLY,
            annotation=Annotated[kind | None, info],
            default=Parameter.empty if self.is_required else None,
        )

    def can_read(self, typed: Any) -> bool:
        """Whether it is one of the choices, or a number where one is wanted."""
        if isinstance(typed, list):
            return all(map(self.can_read, typed))
        if self.choices:
            return self.value(typed) in self.choices
        try:
            {"number": float, "integer": int}.get(self.schema.get("type", ""), str)(typed)
        except ValueError:
            return False
        return True

    def value(self, typed: Any) -> Any:
        """A choice may be typed in either case, and with - for _."""
        if isinstance(typed, list):
            return [self.value(each) for each in typed]
        return next((each for each in self.choices if _loose(each) == _loose(typed)), typed)


def flags_of(skill: "Skill[Any, Any]", usage: str, taken: Collection[str]) -> list[Flag]:
    """`usage` is such as `ID=plan --name --kw=power_kw ...`. A word with no `=` is its field's
    name, and `...` stands for every other field that is not `taken`."""
    root = skill.input_type.model_json_schema()
    spellings: dict[str, str] = {}
    for word in usage.split():
        if word == "...":
            rest = (name for name in root["properties"] if name not in {*spellings, *taken})
            spellings |= {name: f"--{name.replace('_', '-')}" for name in rest}
        else:
            spelling, _, field = word.partition("=")
            spellings[field or _loose(spelling.lstrip("-"))] = spelling

    def flag(field: str, spelling: str) -> Flag:
        schema, is_required = root, True
        for name in field.split("."):
            is_required = is_required and name in schema.get("required", ())
            schema = _resolved(schema["properties"][name], root)
        if skill.method == "PATCH":  # what is left out stays as it is
            schema.pop("default", None)
        return Flag(spelling, field, schema, is_required, field in skill.upload_fields)

    return [flag(field, spelling) for field, spelling in spellings.items()]


def in_flags(text: str, options: dict[str, str]) -> str:
    """A skill's text, with each `field` in it named by its option."""
    return re.sub(r"`([\w.]+?)(\.\d+)?`", lambda found: options.get(found[1], found[0]), text)


def _resolved(schema: Schema, root: Schema) -> Schema:
    """An optional field's own type, and the model that a reference names."""
    inner: Schema = schema.get("anyOf", [schema])[0]
    if "$ref" in inner:
        inner = root["$defs"][inner["$ref"].rpartition("/")[2]] | {"description": ""}
    return inner | schema


def _in_words(field: str) -> str:
    """`power_kw` is "Power, in kW"."""
    words = re.sub(r"(?<!per) (kwh?|percent)$", r", in \1", field.replace("_", " "))
    return words.capitalize().replace("kw", "kW")


def _loose(text: object) -> str:
    return str(text).lower().replace("-", "_")
