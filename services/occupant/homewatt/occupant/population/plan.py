"""What to simulate, and how it is cut into slices that can run anywhere."""

import re
from datetime import date
from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema, model_validator

from homewatt.occupant.homes.options import Charging, Owned
from homewatt.shared.home import ZoneName
from homewatt.shared.skills import Input

ALL_STRATA = "all"


def _fit_for_files(name: str) -> str:
    if name == ALL_STRATA or not re.fullmatch(r"\w[\w-]{0,39}", name):
        raise ValueError("Name a stratum with up to 40 letters, digits, - or _, but not `all`")
    return name


# Clients that were generated from the description go on knowing the four built-in names.
_BUILT_IN_OR_OWN = {
    "anyOf": [{"type": "string", "enum": ["O1", "O2", "O3", "O4"]}, {"type": "string"}]
}
StratumName = Annotated[str, AfterValidator(_fit_for_files), WithJsonSchema(_BUILT_IN_OR_OWN)]
Share = Annotated[float, Field(ge=0, le=1)]
_EACH_ONCE = AfterValidator(lambda names: sorted(set(names)))
HOMES_PER_SLICE = 500


class Events(Input):
    """Requests to cut back. Each signal is tried on its own copy of the same homes and days."""

    signals: Annotated[list[Literal["A", "B", "C"]], Field(min_length=1), _EACH_ONCE] = [
        "A",
        "B",
        "C",
    ]
    from_hour: int = Field(16, ge=0, le=23)
    to_hour: int = Field(19, ge=1, le=24)
    every_days: int = Field(3, ge=1, le=366, description="The first event is on the first day.")
    price: float = Field(0.22, ge=-100, le=100, description="Per kWh during an event, in dollars.")

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.to_hour <= self.from_hour:
            raise ValueError("An event must end after it starts, on the same day. Change its hours")
        return self


class Slice(BaseModel):
    """Homes of one stratum, numbered from 1."""

    stratum: StratumName
    first_home: int = Field(ge=1)
    homes: int = Field(ge=1)


class Population(Input):
    """A home depends on its stratum, its number and the seed, and not on how many others run."""

    strata: Annotated[list[StratumName], Field(min_length=1), _EACH_ONCE] = ["O1", "O2", "O3", "O4"]
    homes: int = Field(100, ge=1, le=1_000_000, description="Shared evenly among the strata.")
    days: int = Field(7, ge=1, le=1100)
    start: date = Field(date(2025, 8, 11), ge=date(1980, 1, 1), le=date(2199, 12, 31))
    seed: int = Field(0, ge=0, lt=2**63)
    timezone: ZoneName = "America/Chicago"
    solar_share: float = Field(0, ge=0, le=1, description="Of homes that have panels.")
    events: Events | None = None
    ownership: dict[Owned, Share] = Field({}, description="Of homes, in place of the usual share.")
    charging: dict[Charging, Share] = Field(
        {}, description="Of cars: at 7.2 kW on `arrival` or by a night `timer`, or `slow`ly."
    )
    edition: Literal[1, 2] = Field(2, description="Of the model; 1 repeats earlier results.")

    @model_validator(mode="after")
    def _habits_are_possible(self) -> Self:
        if self.edition == 1 and (self.ownership or self.charging):
            raise ValueError("Edition 1 has no choice of ownership or charging. Leave one out")
        total = round(sum(self.charging.values()), 6)
        if total > 1 or (len(self.charging) == len(get_args(Charging)) and total < 1):
            raise ValueError(f"The charging shares add up to {total:g}. Make them add up to 1")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def slices(self, most_homes: int = HOMES_PER_SLICE) -> list[Slice]:
        each, extra = divmod(self.homes, len(self.strata))
        counts = {stratum: each + (index < extra) for index, stratum in enumerate(self.strata)}
        return [
            Slice(stratum=stratum, first_home=done + 1, homes=min(most_homes, count - done))
            for stratum, count in counts.items()
            for done in range(0, count, most_homes)
        ]
