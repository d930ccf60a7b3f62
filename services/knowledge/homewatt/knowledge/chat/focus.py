"""What an answer leaves behind for a follow-up to lean on."""

import datetime
from typing import Any

from pydantic import BaseModel

from homewatt.knowledge.guide.incentives import Area, Measure
from homewatt.shared.results import Citation


class Focus(BaseModel):
    asked: str = ""
    subject: str = ""
    """What "it" would now mean."""
    told: list[str] = []
    """The passages and tips given so far, so that "more" brings new ones."""
    cited: list[Citation] = []
    documents: list[str] = []
    """The documents that the question was about, if it named any."""
    measures: list[Measure] = []
    area: Area | None = None
    weather_days: tuple[datetime.date, datetime.date] | None = None
    weather_aspect: str | None = None
    weather_place: str | None = None

    def kept(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)
