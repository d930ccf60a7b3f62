"""Personas and scenarios: the shipped ones, and a researcher's own on top of them."""

import re
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, StringConstraints, ValidationError, model_validator

from homewatt.eval.findings import Category, Unit
from homewatt.eval.transcript import About
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Input, invalid_input

Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
ANY_CIRCUIT = "any_circuit"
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


Pattern = Annotated[str, AfterValidator(_pattern)]
Measure = Literal["move", "thermostat", "replace", "solar", "standby"]
Name = Literal[
    "top_appliance", "peak_driver", "peak_hours", "device_power",
    "highest_day", "top_appliance_that_day", "busiest_hour", "largest_change",
]  # fmt: skip


class Figures(Input):
    """Accurate figures that a reply must hold, of the dates and hours that were asked about."""

    categories: list[Category] = []
    subject: str | None = Field(None, description="A circuit, a flow, or `any_circuit`.")
    at_least: int = Field(1, ge=1)
    in_peak_hours: bool = False
    by: Measure | None = Field(None, description="What a saving comes from.")

    @property
    def are_projected(self) -> bool:
        return bool({"saving", "payback", "weather"} & set(self.categories))


class Fact(Input):
    """What a document says of something: a figure, or else words. A denial does not state it."""

    of: Pattern = Field(description="How a sentence names the thing.")
    value: float | None = Field(None, allow_inf_nan=False)
    unit: Unit = Field("dollars", description="`dollars` is any currency's whole unit.")
    says: Pattern | None = None

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if (self.value is None) == (self.says is None):
            raise ValueError("A fact needs either `value` or `says`")
        return self


class Criterion(Input):
    """One thing that the user must come away with, and how a scripted user asks for it."""

    id: Id
    description: str
    about: About = "home"
    mentions: list[Pattern] = Field(
        [], description="A reply without them all fails. Having them proves nothing."
    )
    names: Name | None = None
    figures: Figures | None = None
    facts: list[Fact] = Field([], max_length=30)
    devices: bool = Field(False, description="The expected device changes have been made.")
    needs_weather: bool = Field(False, description="No one could answer without it.")
    optional: bool = Field(False, description="The goal stands without it if it is unjudged.")
    say: dict[str, Wordings] = Field(description="By persona id or technical level.")

    @property
    def rests_on_truth(self) -> bool:
        return bool(self.names or self.figures or self.facts or self.devices)

    @property
    def wordings(self) -> list[str]:
        return [text for texts in self.say.values() for text in texts]

    @model_validator(mode="after")
    def _can_be_asked_and_checked(self) -> Self:
        if not (self.mentions or self.rests_on_truth or self.optional):
            raise ValueError(
                f"The criterion {self.id} needs mentions, names, figures, facts or devices"
            )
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
    success_criteria: list[Criterion] = Field([], max_length=12)
    composed_questions: int = Field(
        0, ge=0, le=200, description="In place of criteria, ask this many random questions."
    )
    not_before: date | None = Field(None, description="The clock is moved on to it, on old data.")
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

    @model_validator(mode="after")
    def _has_something_to_ask(self) -> Self:
        if bool(self.success_criteria) == bool(self.composed_questions):
            raise ValueError(f"{self.id} needs either success_criteria or composed_questions")
        if self.not_before and not 1970 <= self.not_before.year <= 2100:
            raise ValueError(f"The `not_before` of {self.id} must be between 1970 and 2100")
        return self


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


@cache
def public_facts() -> list[Fact]:
    """Figures that any reply is checked against, whatever its scenario."""
    text = files(__package__).joinpath("facts.yaml").read_text("utf-8")
    return [Fact.model_validate(fact) for fact in yaml.safe_load(text)]


def _parse(text: str) -> Definitions:
    try:
        has_star = "*" in text  # scanning costs as much as loading
        if has_star and any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise Invalid("Definitions cannot use YAML aliases (*name). Write each part out.")
        return Definitions.model_validate(yaml.safe_load(text))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        if isinstance(error, ValidationError):
            raise invalid_input(error) from error
        problem = " ".join(str(error).split())[:200]
        raise Invalid(f"The definitions are not YAML: {problem}. Correct the file.") from error
