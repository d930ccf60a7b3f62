"""Requests that every service answers: `ctx.ask(request, service=...)`."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from homewatt.shared.messages import Done, Request, ServiceName
from homewatt.shared.ports.bus import Envelope


class SkillInfo(BaseModel):
    name: str
    description: str
    effect: str
    method: str | None
    path: str | None
    scope: str
    human_only: bool
    model: bool
    mcp: bool
    upload_fields: list[str]
    returns_file: bool
    may_be_unfinished: bool
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


class Manifest(BaseModel):
    service: ServiceName
    skills: list[SkillInfo]
    listens_to: list[str]


class DescribeService(Request[Manifest]):
    """The manifest that is generated from a service's definitions."""


class SkillOutput(BaseModel):
    result: dict[str, Any]


class CallSkill(Request[SkillOutput]):
    """Run a skill by name, as the caller."""

    name: str
    arguments: dict[str, Any] = {}


class Deliver(Request[Done]):
    """Hear an event now, because the sender's own caller must see its effects."""

    event: Envelope


class ExportedFiles(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    files: dict[str, bytes]


class ExportHome(Request[ExportedFiles]):
    """All that a service keeps of a home, but for records whose key starts with `secret/`."""


class DeadLetters(BaseModel):
    events: list[Envelope]


class ListDeadLetters(Request[DeadLetters]):
    """The events that a service has failed on for good. With `retry`, they are queued afresh."""

    retry: bool = False


class JobState(BaseModel):
    """The HTTP status and body that a queued skill ended with; no status while it runs."""

    status: int | None = None
    body: dict[str, Any] = {}


class GetJob(Request[JobState]):
    id: str
