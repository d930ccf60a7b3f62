"""What chat asks of knowledge."""

from typing import Annotated, Literal

from pydantic import Field

from homewatt.shared.contracts.query import Days, Hours
from homewatt.shared.skills import Input

Terms = Annotated[str, Field(max_length=1000)]
Area = Literal["us", "texas", "austin"]
Measure = Literal[
    "air_conditioner", "battery", "charger", "demand_response", "ev", "geothermal", "heat_pump",
    "insulation", "solar", "thermostat", "water_heater", "whole_home", "windows",
]  # fmt: skip
Aspect = Literal[
    "everything", "heat", "cold", "mean", "freeze", "rain", "snow", "storm", "humidity", "wind",
    "cloud", "solar", "energy", "heating_degree_days", "cooling_degree_days",
]  # fmt: skip


class Cited(Input):
    """A request whose answer has sources, and can be asked for again in another form."""

    show: Literal["answer", "sources", "simpler", "whole"] = "answer"


class Lookup(Cited):
    """A question for the built-in guide or the home's documents."""

    kind: Literal["lookup"] = "lookup"
    about: Terms = Field(description="What to search for.")
    must_cover: Terms = Field("", description="The part that asks, if the rest is background.")
    within: Literal["anything", "documents", "home"] = Field(
        "anything", description="`home` asks about this home itself, which no guide can know."
    )
    document: Terms = Field("", description="What the user called it, such as `lease`.")
    wants: Literal["anything", "meaning", "price", "figure", "steps"] = "anything"
    skip: int = Field(0, ge=0, description="How many answers were given already.")
    subject: Terms = Field("", description='Filled in by the answer: what "it" would now mean.')


class Contents(Cited):
    """The home's documents by title, or a summary of one."""

    kind: Literal["contents"] = "contents"
    summarise: bool = False
    document: Terms = ""


class Tips(Cited):
    """General ways to save."""

    kind: Literal["tips"] = "tips"
    season: Literal["summer", "winter"] | None = None
    constraints: list[Literal["renter", "no_budget"]] = []
    count: int | None = Field(None, ge=1, le=20)
    skip: int = Field(0, ge=0, description="How many tips were given already.")


class Rebates(Cited):
    """Rebates and tax credits."""

    kind: Literal["rebates"] = "rebates"
    about: Terms = Field(description="What to search the home's documents for.")
    measures: list[Measure] = Field([], description="Empty for all.")
    unlisted: Terms = Field("", description="A purchase, place or condition that has no slot.")
    programs: list[str] = Field([], description="Such as `25c` or `hear`.")
    area: Area | None = None
    federal: bool = False
    wants: Literal["offers", "claiming", "rules"] = "offers"


class Threshold(Input):
    side: Literal["above", "below"]
    degrees: float


class Weather(Cited):
    """The weather outdoors, past or forecast."""

    kind: Literal["weather"] = "weather"
    aspect: Aspect = "everything"
    periods: list[Days] = Field([], max_length=2, description="Two compare. None is this hour.")
    hours: Hours | None = Field(None, description="Of each day.")
    place: str | None = Field(None, min_length=2, max_length=100, description="Default: home.")
    unit: Literal["F", "C"] | None = None
    threshold: Threshold | None = Field(None, description="Count the days that pass this.")


KnowledgeRequest = Lookup | Contents | Tips | Rebates | Weather
