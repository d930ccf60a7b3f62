"""A home and whoever is calling, as every service sees them."""

from datetime import datetime
from functools import cache
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from homewatt.shared.stored import Stored

Role = Literal["human", "agent"]
DEFAULT_HOME = "default"
DEMO_HOME = "demo"


@cache
def _zones_by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def known_zone(name: str) -> str:
    """The IANA spelling of a time zone's name."""
    if zone := _zones_by_lower_case().get(name.strip().lower().replace(" ", "_")):
        return zone
    raise ValueError(
        f"{name!r} is not a time zone. Use an IANA name such as America/Chicago or Europe/Berlin"
    )


ZoneName = Annotated[str, AfterValidator(known_zone)]


class Location(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    name: str = Field("", max_length=200)


class Profile(BaseModel):
    """Who lives here. It shapes the wording of replies and which advice is offered."""

    level: Literal["beginner", "intermediate", "expert"] = "intermediate"
    priorities: list[Literal["cost", "environment", "comfort", "convenience"]] = []
    constraints: list[Literal["renter", "no_budget", "fixed_schedule", "fixed_comfort"]] = []


class Home(Stored):
    """Data is keyed by `id`, so a late message never reaches a new home of the same name."""

    FORMAT = 2

    id: str
    name: str
    title: str | None = Field(None, description="What the page calls it, if not its name.")
    timezone: str
    currency: str = "USD"
    temperature_unit: Literal["F", "C"] = "F"
    billing_day: int = Field(1, description="Day of the month on which a billing cycle starts.")
    location: Location | None = None
    profile: Profile = Profile()
    template: Literal["demo"] | None = Field(None, description="A demo's data is synthetic.")
    clock: AwareDatetime | None = Field(None, description="A sandbox home's own, stopped, time.")

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 only adds the title

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def synthetic(self) -> bool:
        return self.template is not None

    def local(self, instant: datetime) -> datetime:
        return instant.astimezone(self.zone)


class Caller(BaseModel):
    """Taken from a credential, never from arguments."""

    model_config = ConfigDict(frozen=True)

    role: Role
    actor: str = Field(description="Who to name in an audit log.")
    home: str | None = Field(None, description="The one home it may reach; null for all.")
    token_id: str | None = None

    def reaches(self, home_name: str) -> bool:
        return self.home in (None, home_name)
