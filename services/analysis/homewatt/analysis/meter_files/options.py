"""What a person can say about a file, and the refusals that ask them to."""

from functools import cached_property
from typing import Annotated, get_args

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.layout import Conventions, Flow, Form, Layout, Role, Unit, Use
from homewatt.shared.domain.file_refusals import within
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Upload

NO_READINGS = "NO_READINGS"
ADVICE = {
    "meter": "Set `meter` to one of them, or to all to add them up.",
    "unit": "Set `unit` to kWh or Wh for energy, or kW or W for mean power.",
    "values": "Set `values` to counter or amounts.",
    "flow": "Set `flow` to import, export, solar or consumption.",
    "column": "Say what each is with `column`, such as NAME=import or NAME=ignore.",
    "offsets": "If they are the home's own clock times, set `offsets` to ignored.",
    "file_timezone": "Set `file_timezone` to the zone that they are in.",
    "repeated": "Set `repeated` to add or last.",
    "confirm": "If it is right as it is, set `confirm`.",
}


def _spelled_as_unit(text: object) -> object:
    return next((unit for unit in get_args(Unit) if unit.lower() == str(text).lower()), text)


def _use(mapping: str) -> Use:
    role, *more = (word.strip().lower() for word in mapping.rpartition("=")[2].split(","))
    said: dict[str, object] = {}
    for word in more:
        part = "form" if word in get_args(Form) else "scale" if word[:1] == "x" else "unit"
        said[part] = _spelled_as_unit(word.removeprefix("x"))
    return Use.model_validate({"role": role, **said})


def _mapping(text: str) -> str:
    try:
        if text.rpartition("=")[0].strip() and _use(text):
            return text
    except ValidationError:
        pass
    raise ValueError(
        f"Write `column` as NAME=ROLE, where ROLE is one of {', '.join(get_args(Role))}. A unit, "
        "counter or amounts, and a factor such as x10 may follow after commas"
    )


class _WithoutAliases(yaml.SafeLoader):
    """Aliases of aliases let a few lines stand for gigabytes."""

    def fetch_alias(self) -> None:
        raise ValueError("it has a YAML alias; put quotes round text that starts with *")


class ReadOptions(Conventions):
    """Each is worked out from the file unless it is given."""

    unit: Annotated[Unit, BeforeValidator(_spelled_as_unit)] | None = Field(
        None, description="For columns that state none; if all do, in place of theirs."
    )
    flow: Flow | None = Field(None, description="What the main column is, whatever its label.")
    column: list[Annotated[str, Field(max_length=300), AfterValidator(_mapping)]] = Field(
        [], max_length=150, description="NAME=ROLE, by a column's header or its number from 1."
    )
    values: Form | None = None
    meter: str | None = Field(
        None, max_length=200, description="One of several, or `all` to add them, across files too."
    )
    layout: list[Upload] = Field([], description="Layouts in YAML or JSON, matched by header.")
    confirm: bool = Field(False, description="Store it even if it does not look like a home's.")

    def columns(self) -> dict[str, Use]:
        return {mapping.rpartition("=")[0].strip(): _use(mapping) for mapping in self.column}

    @cached_property
    def layouts(self) -> list[Layout]:
        contents = [file.content for file in self.layout]
        within(sum(map(len, contents)), limits.MAX_LAYOUT_BYTES, "bytes of layouts")
        try:
            documents = (yaml.load_all(content, _WithoutAliases) for content in contents)
            return [Layout.model_validate(each) for several in documents for each in several]
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            cause = " ".join(str(error).split())[:160]
            raise Invalid(f"That is not a layout ({cause}). Save one from an import.") from None


def ambiguous(detail: str, *needs: str) -> Invalid:
    return Invalid(detail, code="AMBIGUOUS_FILE", needs=list(needs))


def no_readings(detail: str) -> Invalid:
    """The file is sound, but it is not about electricity."""
    return Invalid(detail, code=NO_READINGS)


def quoted(text: str) -> str:
    """A file's own words, short enough for a message."""
    return f"“{text[:60]}{'…' if len(text) > 60 else ''}”"
