"""Rebates and tax credits: dated data, and whether each applies to a place on a day."""

import datetime
import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, Field

from homewatt.shared.contracts.lookups import Area, Measure
from homewatt.shared.home import Home

Status = Literal["current", "unconfirmed", "not_launched", "ended"]

_TRUSTED_FOR = datetime.timedelta(days=365)
_WITHIN: dict[Area, set[Area]] = {
    "us": {"us"},
    "texas": {"us", "texas"},
    "austin": {"us", "texas", "austin"},
}
_AUSTIN_LATITUDE, _AUSTIN_LONGITUDE, _AUSTIN_REACH_DEGREES = 30.29, -97.74, 0.25


class Incentive(BaseModel):
    id: str
    name: str
    area: Area
    measures: list[Measure]
    terms: str
    amount: int | None = Field(None, description="The figure in its terms, in US dollars.")
    as_of: datetime.date = Field(description="The month in which its source was current.")
    ends: datetime.date | None = Field(None, description="Null if no end is published.")
    not_launched_in: list[Area] = []
    source: str
    url: str | None = None

    def status_on(self, day: datetime.date, areas: set[Area]) -> Status:
        """A fact that nobody has checked for a year is no longer called current."""
        if self.ends and day > self.ends:
            return "ended"
        if abs(day - self.as_of) > _TRUSTED_FOR:
            return "unconfirmed"
        return "not_launched" if areas.intersection(self.not_launched_in) else "current"


@cache
def all_incentives() -> list[Incentive]:
    listed = tomllib.loads(files(__package__).joinpath("incentives.toml").read_text("utf-8"))
    return [Incentive.model_validate(entry) for entry in listed["incentive"]]


def areas_of(home: Home, named: Area | None) -> set[Area]:
    """The area that was named, or else the home's, with those that it lies within."""
    place = home.location
    if named:
        return _WITHIN[named]
    if place:
        offsets = (place.latitude - _AUSTIN_LATITUDE, place.longitude - _AUSTIN_LONGITUDE)
        if max(map(abs, offsets)) < _AUSTIN_REACH_DEGREES:
            return _WITHIN["austin"]
        if re.search(r", (Texas|TX)\b", place.name):
            return _WITHIN["texas"]
    return _WITHIN["us"] if home.currency == "USD" else set()
