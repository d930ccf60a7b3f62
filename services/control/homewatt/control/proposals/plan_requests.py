"""What a person may ask of a plan, and the settings that every plan follows."""

from datetime import date
from typing import Annotated, Self

from pydantic import Field, model_validator

from homewatt.control.devices.model import Device
from homewatt.control.proposals.model import Word
from homewatt.shared.context import Context
from homewatt.shared.records import version_of
from homewatt.shared.skills import Input
from homewatt.shared.stored import Stored

SETTINGS_KEY = "plan-settings"
DEMO_IMPORT_LIMIT_KW = 10

LimitKw = Annotated[float, Field(ge=0, le=1000)]
Degrees = Annotated[float, Field(ge=0, le=200)]
BandC = Annotated[float, Field(ge=0, le=5)]


class Need(Input):
    """With no amount, the device's usual one: a charge, a day's filtering, a cycle, hot water."""

    device: Word
    energy_kwh: float | None = Field(None, ge=0, le=1000)
    hours: float | None = Field(None, ge=0, le=48)
    target_percent: float | None = Field(None, ge=0, le=100)
    by: Word | None = Field(None, description="HH:MM or an ISO time.")
    not_before: Word | None = None
    max_price: float | None = Field(None, ge=-100_000, le=100_000, description="Of a kWh.")

    @property
    def is_firm(self) -> bool:
        """A price limit alone asks for as much as that price allows."""
        stated = (self.energy_kwh, self.hours, self.target_percent, self.by)
        return self.max_price is None or any(each is not None for each in stated)

    def is_for_heat(self, device: Device) -> bool:
        """It is met through setpoints, and not by running the device for an amount."""
        by_amount = self.energy_kwh is not None or self.hours is not None
        return device.kind == "hvac" or (device.kind == "water_heater" and not by_amount)

    @model_validator(mode="after")
    def _has_one_amount(self) -> Self:
        if [self.energy_kwh, self.hours, self.target_percent].count(None) < 2:
            raise ValueError("A need is a charge, kWh or hours. Give only one")
        return self


class PlanRequest(Input):
    """It joins the running plan, whose devices and unmet needs are kept."""

    needs: list[Need] = Field([], max_length=20)
    devices: list[Word] | None = Field(None, max_length=20, description="Plan only these.")
    without: list[Word] = Field([], max_length=20, description="Leave these out, needs and all.")
    comfort_min: Degrees | None = Field(None, description="In the home's temperature unit.")
    comfort_max: Degrees | None = None
    import_limit_kw: LimitKw | None = Field(None, description="May only tighten the home's.")

    @model_validator(mode="after")
    def _band_is_in_order(self) -> Self:
        if self.comfort_max is not None and (self.comfort_min or 0) > self.comfort_max:
            raise ValueError("The lowest comfortable temperature is above the highest. Swap them")
        return self


class VacationRequest(Input):
    until: Word = Field(description="The day or ISO time of the return.")
    start: Word | None = Field(None, description="By default, on approval.")
    devices: list[Word] | None = Field(None, max_length=20, description="Change only these.")

    @model_validator(mode="before")
    @classmethod
    def _takes_dates(cls, given: object) -> object:
        return _times_as_text(given)


class EventRequest(Input):
    start: Word | None = Field(None, description="HH:MM or an ISO time. By default, now.")
    hours: float = Field(3, ge=0.25, le=12)
    offset_c: BandC = Field(2, description="How far the thermostat may ease off.")
    devices: list[Word] | None = Field(None, max_length=20, description="Change only these.")

    @model_validator(mode="before")
    @classmethod
    def _takes_dates(cls, given: object) -> object:
        return _times_as_text(given)


class PlanSettings(Stored):
    import_limit_kw: float | None = Field(None, description="Null is no limit.")
    export_limit_kw: float | None = None
    comfort_band_c: float = Field(1.11, description="How far from its setpoint a room may go.")
    battery_may_export: bool = False
    evening_at: str | None = Field(None, description="HH:MM at which a plan is proposed each day.")
    needs: list[Need] = Field([], description="For every plan, unless it names the device itself.")


def read_settings(ctx: Context) -> tuple[PlanSettings, int]:
    found = ctx.records.find(PlanSettings, SETTINGS_KEY)
    default = PlanSettings(import_limit_kw=DEMO_IMPORT_LIMIT_KW if ctx.home.template else None)
    return (found.value if found else default), version_of(found)


def _times_as_text(given: object) -> object:
    if not isinstance(given, dict):
        return given
    return {k: v.isoformat() if isinstance(v, date) else v for k, v in given.items()}
