"""What a service with fanned-out work does at each step of a job, on either host."""

from typing import Any

from homewatt.shared.context import Context
from homewatt.shared.errors import Refusal, TooFast, VersionConflict
from homewatt.shared.records import Put
from homewatt.shared.skills import listener
from homewatt.shared.workflow.port import ITEM_ATTEMPTS, ItemDue, RoundDue, RoundEnded
from homewatt.shared.workflow.queue import host_workflow
from homewatt.shared.workflow.state import Entry, FanOutJob, JobFiles, JobStopping, current, job_key
from homewatt.shared.workflow.work import FanOut, begin_round

NEVER_REPORTED = "Its worker stopped or ran out of time. Resume the job to try it again."


@listener
def start_round(ctx: Context, due: RoundDue) -> None:
    if current(ctx, due, "running"):
        ctx.resource(host_workflow).start(ctx, due)


@listener
def run_item(ctx: Context, item: ItemDue) -> None:
    workflow, files = ctx.resource(host_workflow), JobFiles(ctx, item.job)
    found = current(ctx, item, "running")
    if found is None:
        workflow.stop(ctx, item)
        return
    is_over = files.get("done", item.index) or files.get("failed", item.index)
    workflow.report(ctx, item, try_again=not (is_over or _attempt(files, found.value, item.index)))


@listener
def end_round(ctx: Context, ended: RoundEnded) -> None:
    if found := current(ctx, ended, "running"):
        files = JobFiles(ctx, ended.job)
        left, had_a_turn = files.unfinished(found.value.total), set(found.value.indexes)
        for index in had_a_turn.intersection(left):
            files.put("failed", index, files.get("tried", index) or Entry(error=NEVER_REPORTED))
        begin_round(ctx, found, ended.job, [index for index in left if index not in had_a_turn])


@listener
def finish_job(ctx: Context, stopping: JobStopping) -> None:
    found = current(ctx, stopping, "finishing", "cancelling")
    if found is None:
        return
    job = found.value
    if job.status == "cancelling":
        ctx.resource(host_workflow).stop(ctx, stopping)
    job.status = "cancelled" if job.status == "cancelling" else "finished"
    if hook := _work_of(ctx, job).hook:
        try:
            with ctx.runtime.working(hook.__name__, ctx.correlation_id):
                hook(ctx.as_caller(job.caller), stopping.job)
        except Refusal as refusal:  # or whoever polls the job would wait for ever
            job.status, job.detail = "failed", refusal.detail
    if current(ctx, stopping, "finishing", "cancelling"):
        ctx.commit(Put(found.key, job, found.version))


def _work_of(ctx: Context, job: FanOutJob) -> FanOut[Any, Any]:
    return {work.name: work for work in ctx.runtime.defined(FanOut)}[job.work]


def _attempt(files: JobFiles, job: FanOutJob, index: int) -> bool:
    """Whether the item is now over, one way or the other."""
    ctx = files.ctx
    work = _work_of(ctx, job)
    try:
        with ctx.runtime.working(work.name, ctx.correlation_id):
            item = work.item_type.model_validate(files.item(index))
            entry = Entry(value=work.function(ctx.as_caller(job.caller), item))
        is_over = True
    except Refusal as refusal:
        attempts = 1 + (files.get("tried", index) or Entry()).attempts
        may_pass = refusal.status >= 500 or isinstance(refusal, TooFast | VersionConflict)
        entry = Entry(error=refusal.detail, attempts=attempts)
        is_over = attempts >= ITEM_ATTEMPTS or not may_pass
    if ctx.records.get(FanOutJob, job_key(files.job)):  # or it was deleted meanwhile
        files.put("tried" if not is_over else "failed" if entry.error else "done", index, entry)
    return is_over
