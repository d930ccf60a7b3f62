"""What autopilot announces, and what its ledger asks of analysis."""

from datetime import date
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared.messages import Event, Request

RiskCause = Literal[
    "unplugged", "offline", "not_drawing", "too_little_time", "overridden", "mandate_ends"
]
Activity = Literal["charging", "selling", "holding"]  # the first word of an intent's `doing`


class NeedAtRisk(Event):
    """Announced once for each need, deadline and cause."""

    device: str
    by: AwareDatetime
    cause: RiskCause
    text: str


class DeviceIntent(BaseModel):
    device: str
    name: str
    doing: str = Field(description="Such as `charging at 5 kW`.")
    why: str = Field(description="One or two sentences.")
    until: AwareDatetime | None = Field(None, description="When that is next expected to change.")


class AutopilotPlanned(Event):
    """What some device does, or when that is to end, is not as in the plan before."""

    at: AwareDatetime
    watch_only: bool
    expected_saving: float = Field(description="Over the plan, against devices left to themselves.")
    devices: list[DeviceIntent]


class MeteredUse(BaseModel):
    net_kwh: list[float | None] = Field(description="Import less export. Null where not metered.")
    reading_minutes: int


class GetMeteredUse(Request[MeteredUse]):
    """For each quarter hour of these local days."""

    OWNER = "analysis"

    first_day: date
    last_day: date


class DailyCosts(BaseModel):
    costs: dict[str, list[float]] = Field(description="What each day adds to the bills, by name.")


class BillDays(Request[DailyCosts]):
    """Bill these days as they would have been with other use. Fixed charges are left out."""

    OWNER = "analysis"

    first_day: date
    last_day: date
    net_kwh: dict[str, list[float | None]] = Field(
        description="By name, each quarter hour's import less export. Null is as metered, or none."
    )
