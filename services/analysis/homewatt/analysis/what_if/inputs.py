"""The changes that a caller may try."""

from typing import Annotated, Literal

from pydantic import Field

from homewatt.analysis.insight.inputs import Hour, Name
from homewatt.shared.skills import Input

Price = Annotated[float, Field(ge=0, le=1e10)]


class Purchase(Input):
    price: Price | None = Field(None, description="Installed cost, for a payback time.")


class MoveLoad(Input):
    circuit: Name | None = Field(None, description="Default: every appliance that can wait.")
    to_hour: Hour | None = Field(None, description="Start time. Default: the cheapest hours.")
    kwh_per_day: float | None = Field(None, ge=0.001, le=500, description="If it has no circuit.")


class Setpoint(Purchase):
    degrees: float | None = Field(None, ge=-18, le=18, description="The change; + is warmer.")
    unit: Literal["F", "C"] | None = None
    mode: Literal["cooling", "heating"] | None = None


class AddSolar(Purchase):
    kw: float = Field(6, ge=0.1, le=200)
    tilt: float = Field(25, ge=0, le=90)
    azimuth: float | None = Field(None, ge=0, le=360, description="180 is south.")
    export_price: float | None = Field(None, ge=0, le=1e4, description="Default: the tariff's.")
    confirmed: bool = Field(False, description="An unlikely export price is right as it stands.")


class AddBattery(Purchase):
    kwh: float = Field(13.5, ge=0.5, le=500)
    kw: float = Field(5, ge=0.1, le=200)


class AddCar(Purchase):
    miles_per_year: float | None = Field(None, ge=1, le=100_000)
    km_per_year: float | None = Field(None, ge=1, le=160_000)
    start_hour: Hour | None = Field(None, description="Default: the night's cheapest hours.")
    charger_kw: float = Field(7.2, ge=1, le=25)
    fuel_per_year: Price | None = Field(None, description="What fuel costs now, for a saving.")
