"""Declaring fanned-out work, and starting, watching, cancelling and resuming its jobs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, get_type_hints

from pydantic import BaseModel

from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid, NotFound
from homewatt.shared.records import NEW, Delete, Found, Later, Put, until_committed
from homewatt.shared.workflow.port import MAX_CONCURRENCY, MAX_ROUND_ITEMS, RoundDue
from homewatt.shared.workflow.state import (
    ITEMS_PER_BLOB,
    Entry,
    FanOutJob,
    JobFiles,
    JobStopping,
    Status,
    job_key,
)

Item = TypeVar("Item", bound=BaseModel)
Out = TypeVar("Out", bound=BaseModel)
Hook = Callable[[Context, str], None]

MAX_ITEMS = 20_000


class Progress(BaseModel):
    """`failed` counts items. The status is "failed" only if the finishing hook was."""

    status: Status
    total: int
    done: int
    failed: int
    detail: str | None = None

    @property
    def is_over(self) -> bool:
        """The finishing hook has run."""
        return self.status in ("finished", "cancelled", "failed")


@dataclass(frozen=True)
class ItemOutcome(Generic[Out]):
    index: int
    result: Out | None
    error: str | None


@dataclass
class FanOut(Generic[Item, Out]):
    """A job is kept in the home of the context that starts it, or with none in the service."""

    function: Callable[[Context, Item], Out]
    item_type: type[Item]
    result_type: type[Out]
    hook: Hook | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    def when_over(self, hook: Hook) -> Hook:
        """As a decorator: `hook(ctx, job)` runs after the last item, or after a cancel.

        It must be safe to repeat. The job is not over until it returns.
        """
        self.hook = hook
        return hook

    def start(
        self,
        ctx: Context,
        job: str,
        items: Sequence[Item],
        *,
        concurrency: int = 10,
        also: Sequence[Put | Later] = (),
    ) -> None:
        """`job` is a fresh id. `also` is committed with the job, such as the caller's record."""
        if len(items) > MAX_ITEMS:
            raise Invalid(f"A job has at most {MAX_ITEMS:,} parts, not {len(items):,}. Split it.")
        for first in range(0, len(items), ITEMS_PER_BLOB):
            batch = [item.model_dump(mode="json") for item in items[first : first + ITEMS_PER_BLOB]]
            JobFiles(ctx, job).put("items", first // ITEMS_PER_BLOB, Entry(value=batch))
        at_once = max(1, min(concurrency, MAX_CONCURRENCY))
        record = FanOutJob(work=self.name, caller=ctx.caller, total=len(items), concurrency=at_once)
        begin_round(ctx, Found(job_key(job), record, NEW), job, range(len(items)), also)

    def progress(self, ctx: Context, job: str) -> Progress:
        record, files = self._find(ctx, job).value, JobFiles(ctx, job)
        done = files.indexes("done")
        return Progress(
            status=record.status,
            total=record.total,
            done=len(done),
            failed=len(files.indexes("failed") - done),
            detail=record.detail,
        )

    def outcome(self, ctx: Context, job: str, index: int) -> ItemOutcome[Out] | None:
        """None while the item is unfinished."""
        files = JobFiles(ctx, job)
        if done := files.get("done", index):
            return ItemOutcome(index, self.result_type.model_validate(done.value), None)
        failed = files.get("failed", index)
        return ItemOutcome(index, None, failed.error) if failed else None

    def outcomes(self, ctx: Context, job: str) -> Iterator[ItemOutcome[Out]]:
        """Of the items that have finished or failed, in the order in which they were given."""
        files = JobFiles(ctx, job)
        for index in sorted(files.indexes("done") | files.indexes("failed")):
            if outcome := self.outcome(ctx, job, index):
                yield outcome

    def cancel(self, ctx: Context, job: str, why: str | None = None) -> None:
        """No further item starts; one in hand may still finish. An item may call this."""

        def attempt() -> None:
            found = self._find(ctx, job)
            if found.value.status == "running":
                found.value.status, found.value.detail = "cancelling", why
                stopping = JobStopping(job=job, round=found.value.round)
                ctx.tell_self([stopping], Put(found.key, found.value, found.version))

        until_committed(attempt)

    def resume(self, ctx: Context, job: str) -> None:
        """Run whatever has no result, failed items too, and then the hook. For any status."""
        files = JobFiles(ctx, job)
        total = self._find(ctx, job).value.total
        files.clear("failed", "tried")
        left = files.unfinished(total)
        until_committed(lambda: begin_round(ctx, self._find(ctx, job), job, left))

    def delete(self, ctx: Context, job: str) -> None:
        if ctx.records.find(FanOutJob, job_key(job)):
            JobFiles(ctx, job).clear("items", "done", "failed", "tried")
            ctx.commit(Delete(job_key(job)))

    def _find(self, ctx: Context, job: str) -> Found[FanOutJob]:
        found = ctx.records.find(FanOutJob, job_key(job))
        if found is None or found.value.work != self.name:
            raise NotFound("There is no such job. Check its id.")
        return found


def fan_out(function: Callable[[Context, Item], Out]) -> FanOut[Item, Out]:
    """Make a function the work that a job does on each item, with its starter's rights.

    A refusal of the item (a 4xx) fails it at once, and anything else on the third attempt. The
    other items go on. A crash can run an item twice, and one may take up to 15 minutes.
    """
    _, item_type, result_type = get_type_hints(function).values()
    return FanOut(function, item_type, result_type)


def begin_round(
    ctx: Context,
    found: Found[FanOutJob],
    job: str,
    left: Sequence[int],
    also: Sequence[Put | Later] = (),
) -> None:
    record = found.value
    record.round, record.indexes, record.detail = new_id(), list(left[:MAX_ROUND_ITEMS]), None
    record.status = "running" if left else "finishing"
    event = (
        RoundDue(
            job=job, round=record.round, indexes=record.indexes, concurrency=record.concurrency
        )
        if left
        else JobStopping(job=job, round=record.round)
    )
    ctx.tell_self([event], Put(found.key, record, found.version), *also)
