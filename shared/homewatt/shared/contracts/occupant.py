"""What the occupant service answers."""

from datetime import date

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared.messages import Request


class DemoReadings(BaseModel):
    start: AwareDatetime
    step_minutes: int
    consumption_kwh: list[float]
    solar_kwh: list[float]
    circuits_kwh: dict[str, list[float]] = Field(description="Parts of consumption, by name.")


class GetDemoReadings(Request[DemoReadings]):
    """The demo household's whole local days. A day is the same whichever range it is asked in."""

    OWNER = "occupant"

    first_day: date
    last_day: date
