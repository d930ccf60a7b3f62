"""What an agent is shown and what it answers. The fields are BuildOcc 1.0.1's, with a few more."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from homewatt.occupant.survey.codes import CODE_PATTERN, Place

ActionType = Literal["do_nothing", "toggle_device", "adjust_thermostat", "move_room"]
Answer = Literal["accepted", "rejected", "deferred"]


def settable_c(setpoint_c: float) -> float:
    """The nearest setting that an occupant's thermostat allows."""
    return min(max(setpoint_c, 15.0), 31.0)


def checked_code(code: str) -> str:
    if not re.fullmatch(CODE_PATTERN, code):
        raise ValueError(f"{code[:20]!r} is not an activity code. Give six digits, such as 120303")
    return code


def _written_out(value: object) -> object:
    if isinstance(value, datetime) or (isinstance(value, str) and value[4:5] == "-"):
        return value
    raise ValueError("Write the time as ISO 8601, such as 2025-08-11T18:00")


def _within_our_era(time: datetime) -> datetime:
    if not 1900 <= time.year <= 2200:
        raise ValueError("The year must be from 1900 to 2200")
    return time


ActivityCode = Annotated[str, AfterValidator(checked_code)]
Timestep = Annotated[datetime, BeforeValidator(_written_out), AfterValidator(_within_our_era)]
Name = Annotated[str, Field(min_length=1, max_length=80)]
Text = Annotated[str, Field(max_length=2000)]
IndoorC = Annotated[float, Field(ge=-30, le=60)]
OutdoorC = Annotated[float, Field(ge=-70, le=65)]
Price = Annotated[float, Field(ge=-100, le=100)]


class Wire(BaseModel):
    """Unknown fields are ignored, as clients of BuildOcc expect."""

    model_config = ConfigDict(allow_inf_nan=False)


class Device(Wire):
    device_id: Name
    state: bool | float = Field(description="On or off, or a setpoint.")
    power_w: float = Field(ge=0, le=1e6)


class Room(Wire):
    room_id: Name
    occupied: bool


class Environment(Wire):
    schema_version: Literal["1.0"] = "1.0"
    timestep: Timestep = Field(description="Local time, with or without its offset.")
    zone_temp_c: IndoorC
    outdoor_temp_c: OutdoorC
    tou_rate: Price = Field(description="Dollars a kWh.")
    thermostat_setpoint_c: IndoorC | None = None
    devices: list[Device] = Field(max_length=200)
    rooms: list[Room] = Field(max_length=100)
    extensions: dict[str, Any] = {}

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        for names in ([d.device_id for d in self.devices], [r.room_id for r in self.rooms]):
            if len(set(names)) < len(names):
                raise ValueError("A device or a room is listed twice. List each once")
        return self

    @property
    def room(self) -> str | None:
        return next((room.room_id for room in self.rooms if room.occupied), None)

    @property
    def thermostat(self) -> Device | None:
        return next((d for d in self.devices if "thermostat" in d.device_id.lower()), None)

    @property
    def setpoint_c(self) -> float | None:
        if self.thermostat_setpoint_c is not None:
            return self.thermostat_setpoint_c
        state = device.state if (device := self.thermostat) else None
        return state if isinstance(state, float) and 5 <= state <= 40 else None

    @property
    def switches(self) -> dict[str, bool]:
        return {d.device_id: d.state for d in self.devices if isinstance(d.state, bool)}


class Action(BaseModel):
    action_type: ActionType = "do_nothing"
    target_id: str | None = None
    value: bool | float | None = None
    reasoning: str | None = None


class Step(Action):
    """An action, and what the occupant was doing when they took it."""

    atus_code: str
    activity_category: str
    occupancy: Place
    wfh_today: bool


class SignalResponse(BaseModel):
    response: Answer
    reasoning: str | None = None
