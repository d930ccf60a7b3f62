"""What a skill gives back. The page, the terminal and a model all present the same result."""

from typing import Literal

from pydantic import BaseModel, Field


class Fact(BaseModel):
    """One figure. Money's unit is its currency code, such as USD or USD/kWh; shares are 0-100."""

    name: str
    value: float | str | None
    unit: str = ""
    source: str = Field("", description="Where the figure came from, in a few words.")


class ChartSeries(BaseModel):
    name: str
    values: list[float | None] = Field(description="One for each x; null is a gap, not zero.")


class Chart(BaseModel):
    """A picture as data. A heat map has a series for each row; a waterfall ends on a total."""

    kind: Literal["bar", "stacked_bar", "line", "heatmap", "waterfall"]
    title: str
    unit: str
    x: list[str]
    series: list[ChartSeries]


class Citation(BaseModel):
    document: str
    title: str
    page: int | None = None
    date: str | None = None
    text: str = Field(description="The passage that is cited.")
    url: str | None = None


class Result(BaseModel):
    """A skill's answer, to which each skill adds its own fields."""

    summary: str = Field("", description="The answer in plain sentences, worded by code.")
    facts: list[Fact] = Field([], description="The first is the figure that answers.")
    notes: list[str] = Field([], description="Gaps, estimates, repairs and assumptions.")
    chart: Chart | None = None
