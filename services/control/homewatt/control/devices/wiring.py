"""Which of a hub's entities make up a charger or a battery, and the part that each plays."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from homewatt.shared.domain.home_assistant import Entity
from homewatt.shared.skills import Input

WiredKind = Literal["ev_charger", "battery"]
Role = Literal[
    "switch",
    "mode",
    "current",
    "charge_power",
    "discharge_power",
    "signed_power",
    "charge_limit",
    "reserve",
    "power",
    "charge_level",
    "plugged_in",
]
Meaning = Literal["on", "off", "charge", "discharge", "hold", "auto"]
EntityId = Annotated[str, Field(max_length=255)]

_SWITCHES, _SELECTS = ("switch", "input_boolean"), ("select", "input_select")
_NUMBERS, _SENSORS = ("number", "input_number"), ("sensor",)
_POWER = ("W", "kW")


@dataclass(frozen=True)
class Part:
    """`key` is where it shows in the device's state."""

    label: str
    key: str
    domains: tuple[str, ...]
    units: tuple[str, ...] = ("",)

    @property
    def is_control(self) -> bool:
        return "sensor" not in self.domains

    def fits(self, entity: Entity) -> bool:
        return entity.domain in self.domains and entity.unit in self.units


_LEVEL = Part("State of charge", "charge_percent", _SENSORS, ("%",))
_DRAW = Part("Power now", "power_kw", _SENSORS, _POWER)
PARTS: dict[WiredKind, dict[Role, Part]] = {
    "ev_charger": {
        "switch": Part("Charging switch", "charging", _SWITCHES),
        "mode": Part("Mode select", "charger_mode", _SELECTS),
        "current": Part("Current or power limit", "max_rate_kw", _NUMBERS, ("A", *_POWER)),
        "charge_limit": Part("Charge limit", "charge_limit_percent", _NUMBERS, ("%",)),
        "plugged_in": Part("Plugged in", "connected", ("binary_sensor", "sensor")),
        "charge_level": _LEVEL,
        "power": _DRAW,
    },
    "battery": {
        "mode": Part("Mode select", "battery_mode", _SELECTS),
        "charge_power": Part("Charge power", "charge_kw", _NUMBERS, (*_POWER, "%")),
        "discharge_power": Part("Discharge power", "discharge_kw", _NUMBERS, (*_POWER, "%")),
        "signed_power": Part("One power for both ways", "setpoint_kw", _NUMBERS, _POWER),
        "reserve": Part("Reserve", "reserve_percent", _NUMBERS, ("%",)),
        "charge_level": _LEVEL,
        "power": _DRAW,
    },
}


class Wiring(Input):
    parts: dict[Role, EntityId] = Field(description="The entity that plays each part.")
    options: dict[Meaning, EntityId] = Field({}, description="Those of the mode select.")
    reversed: list[Literal["switch", "signed_power", "power"]] = Field(
        [], max_length=3, description="A switch that pauses, or a power that is + to discharge."
    )
    phases: int = Field(1, ge=1, le=3, description="That the car charges on.")
    volts: float | None = Field(None, ge=100, le=277, description="Of one phase: 230, or 240.")


class Dial(BaseModel):
    """A number entity's limits, in its own unit, and what one of those is in Homewatt's."""

    per_unit: float
    minimum: float
    maximum: float
    step: float

    def nearest(self, value: float) -> float:
        """In the entity's unit, the value that it can take."""
        notches = round((value / self.per_unit - self.minimum) / self.step)
        return round(min(self.maximum, max(self.minimum, self.minimum + notches * self.step)), 6)

    def meant(self, own_value: float) -> float:
        return round(own_value * self.per_unit, 3) + 0.0
