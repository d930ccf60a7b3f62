"""A skill that is given a staged file runs from the queue, since it may outlast the gateway."""

import json
import re
import secrets
from datetime import timedelta
from typing import Any

from homewatt.shared.context import Context
from homewatt.shared.contracts.runtime import GetJob, JobState
from homewatt.shared.errors import Invalid, NotFound, Refusal
from homewatt.shared.home import Caller
from homewatt.shared.messages import Event
from homewatt.shared.ports.blobs import UPLOADS
from homewatt.shared.records import Delete, Later, Put
from homewatt.shared.skills import Pollable, Skill, Upload, listener, own_skills, skill
from homewatt.shared.stored import Stored

KEEP_RESULT = timedelta(days=1)
_STAGED = re.compile(r"staged:([0-9a-f]{32}):(.{1,200})")


class Job(Stored):
    """Kept with the service's own records, since the route that polls it names no home."""

    FORMAT = 2

    caller: Caller
    state: JobState = JobState()

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 only adds the caller's token id


class JobQueued(Event):
    id: str
    skill: str
    arguments: dict[str, Any]


class JobExpired(Event):
    id: str


def stages_a_file(called: Skill[Any, Any], arguments: dict[str, Any]) -> bool:
    return any(_staged(arguments.get(field)) for field in called.upload_fields)


def queue(ctx: Context, called: Skill[Any, Any], arguments: dict[str, Any]) -> Pollable:
    if any(isinstance(value, Upload) for value in arguments.values()):
        raise Invalid("Some files were staged and some were attached. Stage them all.")
    job_id, own = secrets.token_hex(16), ctx.in_home(None)
    own.commit(
        Put(f"job/{job_id}", Job(caller=ctx.caller)),
        Later(own.now + KEEP_RESULT, JobExpired(id=job_id)),
    )
    ctx.commit(JobQueued(id=job_id, skill=called.name, arguments=arguments))
    return Pollable(poll_at=f"/v1/jobs/{ctx.runtime.name}/{job_id}")


@listener
def run_job(ctx: Context, queued: JobQueued) -> None:
    own = ctx.in_home(None)
    job = own.records.get(Job, f"job/{queued.id}")
    if job is None or job.state.status is not None:  # another service's, or done already
        return
    called = own_skills(ctx)[queued.skill]
    try:
        files = {name: _fetched(ctx, queued.arguments.get(name)) for name in called.upload_fields}
        arguments = queued.arguments | {name: file for name, file in files.items() if file}
        result = called(ctx.as_caller(job.caller), called.parse(arguments))
        job.state = JobState(status=200, body=json.loads(result.model_dump_json(by_alias=True)))
    except Refusal as refusal:
        job.state = JobState(status=refusal.status, body=refusal.body())
    own.commit(Put(f"job/{queued.id}", job))


@listener
def forget_job(ctx: Context, expired: JobExpired) -> None:
    ctx.commit(Delete(f"job/{expired.id}"))


@skill("read", scope="any")
def get_own_job(ctx: Context, request: GetJob) -> JobState:
    """How a queued skill ended, if it has."""
    job = ctx.records.get(Job, f"job/{request.id}")
    if job is None or ctx.caller.home not in (None, job.caller.home):
        raise NotFound("There is no such job. Results are kept for a day.")
    return job.state


def _staged(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(map(_staged, value))
    return isinstance(value, str) and bool(_STAGED.fullmatch(value))


def _fetched(ctx: Context, value: object) -> object:
    if isinstance(value, list):
        return [_fetched(ctx, item) for item in value]
    if not (isinstance(value, str) and (match := _STAGED.fullmatch(value))):
        return value
    content = ctx.runtime.ports.blobs.get(UPLOADS + match[1])
    if content is None:
        raise Invalid("That file was never staged, or has expired. Upload it again.")
    return Upload(name=match[2], content=content)
