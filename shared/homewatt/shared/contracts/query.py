"""A question about a home's readings, in parts that combine freely."""

from datetime import date
from typing import Annotated, Literal, Protocol, Self, get_args

from pydantic import Field, StringConstraints, model_validator

from homewatt.shared.skills import Input

Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2200, 1, 1))]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Hour = Annotated[float, Field(ge=0, le=24, multiple_of=0.25)]
Names = Annotated[list[Name], Field(max_length=64)]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)

Quantity = Literal[
    "energy", "cost", "price", "power", "peak_power", "lowest_power", "runs", "hours_on",
    "hours", "days", "temperature", "high_temperature", "low_temperature",
]  # fmt: skip
Stretch = Literal[
    "15min", "hour", "night", "day", "weekend", "week", "month", "bill", "season", "year"
]
Grouping = Literal[Stretch, "weekday", "hour_of_day", "circuit"]
Statistic = Literal[
    "mean", "median", "highest", "lowest", "range", "count", "list", "first", "last", "streak",
    "rise", "fall",
]  # fmt: skip


class FirstAndLast(Protocol):
    """A period, a bill, or anything else that runs from one day to another."""

    @property
    def first(self) -> date: ...

    @property
    def last(self) -> date: ...


class Days(Input):
    """Local days, both included."""

    first: Day
    last: Day

    @classmethod
    def of(cls, period: FirstAndLast) -> Self:
        return cls(first=period.first, last=period.last)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first > self.last:
            raise ValueError(f"The first day, {self.first}, is after the last. Swap them")
        return self


class Hours(Input):
    """The end is not included, and may be past midnight."""

    start: Hour
    end: Hour

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.start == self.end:
            raise ValueError("The hours start and end at the same time. Give a later end")
        return self


class Condition(Input):
    """Keeps each day, or other `unit`, whose figure is above or below something."""

    unit: Literal[Stretch, "circuit"] = "day"
    quantity: Quantity = "energy"
    of: Names = []
    relation: Literal["above", "below", "at_least", "at_most", "highest", "lowest"] = "above"
    amount: float | None = Field(None, description="In the home's units. Default: the mean.")
    than: Names = Field([], description="In place of `amount`: these circuits' figure.")
    times: float = Field(1, gt=0, le=1000, description="Multiplies the mean, or `than`.")
    count: int = Field(1, ge=1, le=366, description="How many of the highest or lowest.")
    within: bool = Field(False, description="Judged on the scope's own hours and days alone.")


class Scope(Input):
    """What is measured, and at which times. Every part that is given must hold."""

    of: Names = Field(
        [], description="Circuits, or solar, import, export, net, unmetered. Default: the home."
    )
    less: Names = Field([], description="Circuits to leave out, or a flow to take away.")
    periods: list[Days] = Field([], max_length=24, description="Default: all the readings.")
    skip: list[Days] = Field([], max_length=24)
    hours: list[Hours] = Field([], max_length=8)
    weekdays: list[Weekday] = Field([], max_length=7)
    priced: Literal["peak", "off_peak"] | None = None
    when: list[Condition] = Field([], max_length=4)
    when_any: bool = Field(False, description="One condition is enough.")


class Query(Scope):
    """A figure for the scope; with `by`, one for each group, and a `statistic` of those."""

    kind: Literal["query"] = "query"
    quantity: Quantity = Field("energy", description="`price` is per kWh; `power` is the mean.")
    per: Literal[Stretch, "run"] | None = Field(None, description="As an average for each.")
    out_of: Scope | None = Field(None, description="As a percentage of this.")
    by: Grouping | None = None
    statistic: Statistic | None = None
    place: int = Field(1, ge=1, le=100, description="2 for the second highest or lowest.")
    top: int = Field(1, ge=1, le=100, description="How many of the highest or lowest to give.")
    margin: bool = Field(False, description="By how much that one leads the next.")
    versus: Scope | None = Field(None, description="The same figure for this, to compare with.")
    compare: Literal["difference", "totals", "ratio", "percent"] = Field(
        "difference", description="A `difference` between kinds of day is by the day."
    )

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.statistic and not self.by:
            raise ValueError("A statistic is of groups. Add `by`, such as day or month")
        if self.statistic in ("rise", "fall") and self.by == "circuit" and not self.versus:
            raise ValueError("A circuit rises or falls against another time. Add `versus`")
        return self

    @property
    def scope(self) -> Scope:
        return Scope(**{name: getattr(self, name) for name in Scope.model_fields})
