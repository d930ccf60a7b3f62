"""The saved result of one conversation."""

from pydantic import Field

from homewatt.eval.findings import Claim
from homewatt.eval.matrix import Cell
from homewatt.eval.transcript import Transcript
from homewatt.shared.stored import Stored


class Scored(Stored):
    judge: str = Field("", description="`rules`, or the model that judged.")
    judge_failure: str | None = Field(None, description="What it did not judge, and why.")
    metrics: dict[str, float | None] = {}
    criteria: dict[str, bool] = {}
    unjudged: list[str] = Field([], description="Criteria that are neither met nor missed.")
    claims: list[Claim] = []
    other_claims: list[Claim] = Field([], description="Projections and facts from documents.")
    unchecked: list[str] | None = Field(None, description="Figures that no rule could check.")


class Run(Scored):
    format: int = 2  # format 1 lacks some fields, and reads with their defaults
    id: str
    cell: Cell
    skipped: str | None = Field(None, description="Why it was not held; it then has no metrics.")
    user: str = Field("", description="`scripted`, or the model that played the user.")
    terminated_reason: str = ""
    transcript: Transcript = Transcript()
    device_changes: list[str] = Field([], description="As read back while the clock moved on.")
