"""The router's news of homes. The home itself travels on every message's envelope."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared.messages import Event, Request


class HomeCreated(Event):
    """Each service seeds its own part of a home that has a template."""


class HomeChanged(Event):
    """Its zone, currency, billing day, location, profile or sandbox clock is different."""


class HomeDeleted(Event):
    """The runtime removes the home's records and blobs; listen only for data kept elsewhere."""


class Sandbox(BaseModel):
    name: str
    token: str = Field(description="Has the human role, for this home alone.")


class OpenSandbox(Request[Sandbox]):
    """A throwaway home with a stopped clock. It is deleted for its holder after two hours."""

    OWNER = "router"

    timezone: str
    clock: AwareDatetime
    currency: str = "USD"
    template: Literal["demo"] | None = None
