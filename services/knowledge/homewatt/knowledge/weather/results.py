"""The weather skills' results. Fields are metric; summaries and facts use the home's units."""

import datetime
from typing import Literal

from pydantic import BaseModel, Field

from homewatt.shared.results import Result

Need = Literal["low", "moderate", "high", "extreme"]
Sunshine = Literal["excellent", "good", "moderate", "poor"]


class Conditions(BaseModel):
    """Of an hour, a day or a night. Null is unknown."""

    date: datetime.date
    condition: str | None
    temperature_c: float | None
    high_c: float | None
    low_c: float | None
    feels_like_c: float | None
    humidity_percent: float | None
    wind_m_s: float | None
    cloud_cover_percent: float | None
    precipitation_mm: float | None
    rain_chance_percent: float | None
    sunshine_kwh_m2: float | None


class Impact(Conditions):
    cooling: Need
    heating: Need
    solar: Sunshine | None


class WeatherReport(Result):
    place: str | None
    source: str = Field(description="The credit to show.")
    typical: bool = Field(description="Some of it is a typical year's, not those days'.")
    conditions: list[Impact | Conditions]


class Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    timezone: str | None = None
