"""How a caller chooses days, hours and circuits."""

from typing import Literal

from pydantic import Field

from homewatt.shared.contracts.query import Day as Day
from homewatt.shared.contracts.query import Hour as Hour
from homewatt.shared.contracts.query import Name as Name
from homewatt.shared.skills import Input

DayType = Literal[
    "all",
    "weekday",
    "weekend",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
]
Bucket = Literal["15min", "hour", "day", "week", "month", "season", "year"]


class Dates(Input):
    """Inclusive local days. With none given, all the data."""

    first: Day | None = Field(None, alias="from")
    last: Day | None = Field(None, alias="to")
    period: Name | None = Field(None, description="Or: last-month, last-30-days, 2024-07, 2024")


class Circuits(Dates):
    circuits: list[Name] = Field(
        [], max_length=64, description="Names, or solar, import, export. Default: whole home."
    )


class SolarQuery(Circuits):
    by: Literal["day", "hour"] | None = Field(None, description="Breaks down circuits' alignment.")


class Selection(Circuits):
    from_hour: Hour | None = None
    to_hour: Hour | None = Field(None, description="Excluded; may wrap midnight.")
    days: DayType = "all"


class UsageQuery(Selection):
    measure: Literal["total", "daily_mean", "mean_kw", "peak_kw", "share", "highest", "lowest"] = (
        "total"
    )
    by: Bucket | None = None


class OtherDates(Input):
    other_from: Day | None = Field(None, description="Default: the period before.")
    other_to: Day | None = None
    other_period: Name | None = None

    @property
    def other(self) -> Dates:
        return Dates(first=self.other_from, last=self.other_to, period=self.other_period)


class Comparison(OtherDates, Selection):
    measure: Literal["total", "daily_mean", "mean_kw", "peak_kw"] = "total"


class TwoBills(OtherDates, Dates):
    """With no dates, the latest whole bill and the one before it."""


class Trend(Circuits):
    window_days: int = Field(7, ge=1, le=366)


class Variability(Circuits):
    by: Literal["hour", "day", "week", "month"] = "day"
