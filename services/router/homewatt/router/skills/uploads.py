"""Files that are too large to pass through a gateway, and the queued work that reads them."""

import secrets

from pydantic import BaseModel, ConfigDict, Field

from homewatt.shared import settings
from homewatt.shared.context import Context
from homewatt.shared.contracts.runtime import GetJob
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import ServiceName
from homewatt.shared.ports.blobs import UPLOADS
from homewatt.shared.skills import Input, Pollable, skill, upload_name


class FileName(Input):
    name: str = Field(min_length=1)


class UploadPlace(BaseModel):
    url: str | None = Field(None, description="Null if this server takes large files directly.")
    fields: dict[str, str] = Field({}, description="Post these, then the file as `file`.")
    reference: str | None = Field(None, description="Then send this text in the file's place.")


class JobId(Input):
    service: ServiceName
    id: str = Field(max_length=64)


class JobResult(Pollable):
    """Once finished, whatever the route that was called would have answered."""

    model_config = ConfigDict(extra="allow")


@skill("write", "POST /v1/uploads")
def stage_upload(ctx: Context, file: FileName) -> UploadPlace:
    """Get a presigned form for a file of over 4 MB. A route that is given one answers 202."""
    transfers = ctx.runtime.ports.transfers
    if transfers is None:
        return UploadPlace()
    upload_id = secrets.token_hex(16)
    max_bytes = settings.load(settings.HostSettings).max_upload_mb * 1_000_000
    url, fields = transfers.upload_form(UPLOADS + upload_id, max_bytes)
    name = upload_name(file.name)
    return UploadPlace(url=url, fields=fields, reference=f"staged:{upload_id}:{name}")


@skill("read", "GET /v1/jobs/{service}/{id}")
def get_job(ctx: Context, job: JobId) -> JobResult:
    """Poll the work on a staged file."""
    state = ctx.ask(GetJob(id=job.id), service=job.service)
    if state.status is None:
        return JobResult(poll_at=f"/v1/jobs/{job.service}/{job.id}")
    if state.status != 200:
        raise Refusal.from_body(state.status, state.body)
    return JobResult(**state.body)
