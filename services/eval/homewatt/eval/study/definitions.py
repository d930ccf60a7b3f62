"""Personas and scenarios: the shipped ones, and a researcher's own on top of them."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, StringConstraints, ValidationError, model_validator

from homewatt.eval.judging.findings import Category
from homewatt.eval.transcript import About
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Input, invalid_input

Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Level = Literal["novice", "intermediate", "expert"]
Wordings = Annotated[list[Annotated[str, Field(min_length=1, max_length=600)]], Field(min_length=1)]


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text[:60]!r} is not a regular expression ({error})") from error
    return text


class Persona(Input):
    id: Id
    description: str
    background: str = ""
    technical_level: Level
    communication_style: str = ""
    typical_behaviors: list[str] = []
    constraints: list[str] = []
    openers: list[str] = Field([], description="A scripted user may start with one of these.")
    asides: list[str] = Field([], description="And put one of these before a later message.")
    closings: Wordings = ["That is what I needed."]


class Figures(Input):
    """Accurate claims that the replies must hold."""

    categories: list[Category] = []
    subject: str | None = None
    at_least: int = Field(1, ge=1)


class Criterion(Input):
    """One thing that the user must come away with, and how a scripted user asks for it."""

    id: Id
    description: str
    about: About = "home"
    mentions: list[Annotated[str, AfterValidator(_pattern)]] = Field(
        [], description="One reply must match them all."
    )
    names: Literal["top_appliance", "peak_driver", "peak_hours", "device_power"] | None = None
    figures: Figures | None = None
    devices: bool = Field(False, description="The expected device changes have been made.")
    say: dict[str, Wordings] = Field(description="By persona id or technical level.")

    @model_validator(mode="after")
    def _can_be_asked_and_checked(self) -> Self:
        if not (self.mentions or self.names or self.figures or self.devices):
            raise ValueError(f"The criterion {self.id} needs mentions, names, figures or devices")
        if not self.say:
            raise ValueError(f"The criterion {self.id} needs something to `say`")
        return self


class Change(Input):
    changed: bool | None = Field(None, alias="_changed")
    in_range: tuple[float, float] | None = Field(None, alias="_in_range")
    direction: Literal["increase", "decrease", "cheaper"] | None = Field(None, alias="_direction")
    min_delta: float = Field(0, alias="_min_delta", ge=0)


Check = Change | bool | float | str
DeviceChecks = dict[str, Check | list[dict[str, Check]]]


class Hold(Input):
    """A temporary change, in hours from the midnight that began the run's day."""

    from_hour: float = Field(ge=0, le=1000)
    to_hour: float = Field(ge=0, le=1000)
    back_by_hour: float = Field(ge=0, le=1000)
    is_event: bool = Field(False, description="Its schedule is scored on setback plus return.")


class Document(Input):
    title: str = Field(min_length=1, max_length=100)
    text: str = Field(min_length=1)


class Scenario(Input):
    id: Id
    name: str
    primary_goal: str
    initial_context: str = ""
    success_criteria: list[Criterion] = Field(min_length=1, max_length=12)
    max_turns: int = Field(40, ge=1, le=40)
    documents: list[Document] = Field([], max_length=5)
    personas: list[Id] | None = Field(None, description="Who plays it in a full matrix.")
    expected_device_changes: dict[str, DeviceChecks] | None = Field(
        None, description="Makes it a control scenario; {} expects no change."
    )
    hold: Hold | None = None

    @property
    def is_control(self) -> bool:
        return self.expected_device_changes is not None


class Definitions(Input):
    personas: list[Persona] = []
    scenarios: list[Scenario] = []

    def persona(self, name: str) -> Persona:
        return _named(self.personas, name, "persona")  # type: ignore[no-any-return]

    def scenario(self, name: str) -> Scenario:
        return _named(self.scenarios, name, "scenario")  # type: ignore[no-any-return]


def _named(known: list[Any], name: str, kind: str) -> Any:
    if found := next((each for each in known if each.id == name), None):
        return found
    choices = ", ".join(each.id for each in known)
    raise Invalid(f"There is no {kind} {name[:60]!r}. Choose from {choices}.")


@lru_cache(maxsize=4)
def definitions(own_yaml: str | None = None) -> Definitions:
    """A researcher's own persona or scenario replaces a shipped one with its id."""
    every = [*_shipped(), *([_parse(own_yaml)] if own_yaml else [])]
    return Definitions(
        personas=list({p.id: p for each in every for p in each.personas}.values()),
        scenarios=list({s.id: s for each in every for s in each.scenarios}.values()),
    )


@cache
def _shipped() -> list[Definitions]:
    names = ("personas.yaml", "questions.yaml", "control.yaml")
    return [_parse(files(__package__).joinpath(name).read_text("utf-8")) for name in names]


def _parse(text: str) -> Definitions:
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise Invalid("Definitions cannot use YAML aliases (*name). Write each part out.")
        return Definitions.model_validate(yaml.safe_load(text))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        if isinstance(error, ValidationError):
            raise invalid_input(error) from error
        problem = " ".join(str(error).split())[:200]
        raise Invalid(f"The definitions are not YAML: {problem}. Correct the file.") from error
