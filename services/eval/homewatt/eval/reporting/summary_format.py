"""The shape of `summary.json`, and of a check of the judge against coders."""

from pydantic import BaseModel, Field

from homewatt.shared.stored import Stored


class Estimate(BaseModel):
    """Over the `n` runs, figures or questions that it applies to, with its 95% interval."""

    n: int = 0
    mean: float | None = None
    sd: float | None = None
    low: float | None = None
    high: float | None = None


class Pair(BaseModel):
    systems: tuple[str, str]
    p: float
    adjusted_p: float


class Comparison(BaseModel):
    metric: str
    test: str
    statistic: float
    p: float
    pairs: list[Pair] = []


class CellSummary(BaseModel):
    system: str
    persona: str
    scenario: str
    runs: int
    median_run: str
    metrics: dict[str, float | None] = Field(description="Means.")


class Summary(Stored):
    format: int = 2  # format 1 lacks some fields, and reads with their defaults
    id: str
    conversations: int
    planned: int
    user: str
    judge: str
    seed: int
    data: str
    currency: str
    tokens_spent: int
    judge_failures: int = Field(0, description="Runs that the model judge left partly blank.")
    notes: list[str] = Field(description="What was skipped or failed, and how to read the rest.")
    systems: dict[str, dict[str, Estimate]]
    comparisons: list[Comparison] = Field(description="On the scenarios that all systems played.")
    cells: list[CellSummary]


class Agreement(BaseModel):
    metric: str
    n: int
    mae: float
    icc: float | None = None
    kappa: float | None = None


class Agreements(BaseModel):
    coders: int
    metrics: list[Agreement]
