"""What a judge finds in a transcript. Null is "cannot tell"."""

from statistics import fmean
from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

ACCURATE_WITHIN_PERCENT = 5
MOST_CLAIMS = 30

Category = Literal[
    "consumption",
    "appliance_share",
    "ranking",
    "cost",
    "time_period",
    "rate_info",
    "solar",
    "other",
    "saving",
    "payback",
    "weather",
]
Unit = Literal["kwh", "kw", "dollars", "percentage", "years", "days"]
Basis = Literal["readings", "tariff", "device", "document", "arithmetic", "estimate"]
"""What a figure was checked against. An estimate is right anywhere within a range."""
OF_THE_HOME: tuple[Basis, ...] = ("readings", "tariff", "device")
"""The study's factual claims leave out projections and general facts."""


def error_percent(claimed: float, true: float) -> float:
    if true == 0:
        return 0 if claimed == 0 else 100
    return 100 * abs(claimed - true) / abs(true)


class Claim(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    claim_text: str
    claimed_value: float
    ground_truth_value: float
    unit: str = "other"
    category: Category = "other"
    subject: str = ""
    exchange: int | None = None
    basis: Basis = "readings"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def error_pct(self) -> float:
        return error_percent(self.claimed_value, self.ground_truth_value)

    @property
    def accurate(self) -> bool:
        return self.error_pct <= ACCURATE_WITHIN_PERCENT + 1e-9


class Counts(BaseModel):
    """The things that are voted on. Ratios are derived afterwards."""

    claims: float | None = None
    accurate_claims: float | None = None
    mean_error_percent: float | None = None
    questions: float | None = None
    answered: float | None = None
    unjudged_questions: float | None = None
    data_backed: float | None = None
    over_personalized: float | None = None
    under_personalized: float | None = None
    general: float | None = None
    terms_explained: float | None = None
    confirmations: float | None = None
    explanations: float | None = None


class Findings(BaseModel):
    judge: str
    counts: Counts
    claims: list[Claim] = []
    other_claims: list[Claim] = []
    unchecked: list[str] | None = None
    criteria_met: dict[str, bool] = {}
    failure: str | None = None


def claim_counts(claims: list[Claim]) -> dict[str, float | None]:
    counted = claims[:MOST_CLAIMS]
    return {
        "claims": len(counted),
        "accurate_claims": sum(claim.accurate for claim in counted),
        "mean_error_percent": fmean(claim.error_pct for claim in counted) if counted else None,
    }
