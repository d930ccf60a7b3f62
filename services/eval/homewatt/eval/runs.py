"""The saved result of one conversation."""

from pydantic import Field

from homewatt.eval.judging.findings import Claim
from homewatt.eval.matrix import Cell
from homewatt.eval.metrics import Scores
from homewatt.eval.transcript import Transcript
from homewatt.shared.stored import Stored


class Scored(Stored):
    judge: str = Field("", description="`rules`, or the model that judged.")
    metrics: Scores = {}
    criteria: dict[str, bool] = {}
    claims: list[Claim] = []


class Run(Scored):
    format: int = 1
    id: str
    cell: Cell
    skipped: str | None = Field(None, description="Why it was not held; it then has no metrics.")
    user: str = Field("", description="`scripted`, or the model that played the user.")
    terminated_reason: str = ""
    transcript: Transcript = Transcript()
    device_changes: list[str] = Field([], description="As read back while the clock moved on.")
