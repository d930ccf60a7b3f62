"""Which of Home Assistant's statistics a home follows, and how far each has been read."""

from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.shared.skills import Input
from homewatt.shared.stored import Stored

FEED = "home-assistant-feed"
HISTORY_DAYS = 365

StatisticId = Annotated[str, Field(max_length=255, pattern=r"^[a-z0-9_]+[.:][a-z0-9_]+$")]
StatisticIds = Annotated[list[StatisticId], Field(max_length=10)]


class Sources(Input):
    """Statistic ids. Several for one flow, such as a day and a night meter, are added up."""

    imported: StatisticIds = Field([], alias="import")
    exported: StatisticIds = Field([], alias="export")
    solar: StatisticIds = []
    consumption: StatisticIds = []
    battery_in: StatisticIds = []
    battery_out: StatisticIds = []
    circuits: dict[Annotated[str, Field(min_length=1, max_length=80)], StatisticId] = Field(
        {}, max_length=100
    )
    has_battery: bool = False

    @property
    def flows(self) -> dict[str, list[str]]:
        return self.model_dump(by_alias=False, exclude={"circuits", "has_battery"})

    @property
    def roles(self) -> dict[str, str]:
        """What each statistic measures, in words."""
        flows = self.model_dump(exclude={"circuits", "has_battery"})
        of_flows = {name: flow.replace("_", " ") for flow, names in flows.items() for name in names}
        return {statistic: name for name, statistic in self.circuits.items()} | of_flows


class Cursor(BaseModel):
    since: AwareDatetime
    until: AwareDatetime = Field(description="The end of its newest reading.")
    moved_until: AwareDatetime = Field(description="A retired meter may go on reporting zeros.")
    read_from: AwareDatetime = Field(description="Early enough to take in its corrections.")
    replaced_by: str | None = None


class Feed(Stored):
    FORMAT = 2

    url: str
    sources: Sources
    follows_dashboard: bool = False
    history_from: AwareDatetime
    cursors: dict[str, Cursor] = Field({}, description="By statistic, once it has readings.")
    read_until: AwareDatetime = Field(description="The end of the newest hour that was read.")
    pulled_at: AwareDatetime | None = None
    problem: str | None = None
    notes: list[str] = []

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        """Format 1 had one cursor, which a late source fell behind, so a year is read again."""
        read_until = datetime.fromisoformat(body["read_until"])
        return body | {"history_from": read_until - timedelta(days=HISTORY_DAYS)}
