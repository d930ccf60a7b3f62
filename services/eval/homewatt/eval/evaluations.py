"""What is kept of an evaluation, in the service's own records and blobs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import AwareDatetime

from homewatt.eval.budget import Budget
from homewatt.eval.matrix import Plan
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict, NotFound
from homewatt.shared.ports.blobs import Folder
from homewatt.shared.records import Found
from homewatt.shared.stored import Stored

if TYPE_CHECKING:
    from homewatt.eval.truth.household import Household

PREFIX = "evaluation/"
READINGS, SUMMARY, REPORT, ARCHIVE = "readings.csv", "summary.json", "report.html", "files.zip"


class Evaluation(Stored):
    FORMAT = 2

    id: str
    created_at: AwareDatetime
    plan: Plan

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 only adds the caller's token id and the outdoor temperatures

    def files(self, ctx: Context) -> Folder:
        return Folder(ctx.blobs.blobs, f"{ctx.blobs.prefix}{PREFIX}{self.id}/")

    def file(self, ctx: Context, name: str) -> bytes:
        content = self.files(ctx).get(name)
        if content is None:
            raise Conflict(
                "The evaluation has no results yet. Wait for it to finish, or cancel it."
            )
        return content

    def budget(self, ctx: Context) -> Budget:
        return Budget(ctx, f"spending/{self.id}", self.plan.matrix.token_budget)

    def household(self, ctx: Context) -> "Household":
        from homewatt.eval.truth.household import Household

        last = ctx.resource(_last_read)
        held = last.held  # another thread may replace it
        if held is None or held[0] != self.id:
            data = self.plan.data
            held = last.held = (
                self.id,
                Household(self.file(ctx, READINGS), data.timezone, data.tariff, data.outdoors_f),
            )
        return held[1]


@dataclass
class _LastRead:
    """An evaluation's readings never change, so a worker parses them once."""

    held: "tuple[str, Household] | None" = None


def _last_read(_: object) -> _LastRead:
    return _LastRead()


def find_evaluation(ctx: Context, evaluation: str) -> Found[Evaluation]:
    if found := ctx.records.find(Evaluation, PREFIX + evaluation):
        return found
    raise NotFound("There is no such evaluation. Check the list of evaluations.")
