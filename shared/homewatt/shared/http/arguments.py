"""Gathering a skill's arguments from a request's path, query and body, within limits."""

from typing import Any, get_args, get_origin

from pydantic_core import from_json
from starlette.datastructures import ImmutableMultiDict, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from homewatt.shared.errors import Invalid, TooLarge, Unavailable
from homewatt.shared.skills import Skill, Upload, upload_name

MAX_JSON_BYTES = 4_000_000


async def gather(request: Request, skill: Skill[Any, Any], max_upload_bytes: int) -> dict[str, Any]:
    arguments = _named_values(request.query_params, skill)
    if request.method in ("POST", "PUT", "PATCH"):
        is_form = request.headers.get("content-type", "").startswith("multipart/form-data")
        if skill.upload_fields and is_form:
            arguments |= await _form(limited(request, max_upload_bytes), skill)
        else:
            arguments |= _json(await limited(request, MAX_JSON_BYTES).body(), skill)
    fields = skill.input_type.model_fields
    return arguments | {k: v for k, v in request.path_params.items() if k in fields}


def limited(request: Request, max_bytes: int) -> Request:
    """The same request, whose body stops being read once it is too long."""
    too_large = TooLarge(f"That is over the limit of {max_bytes / 1e6:,.0f} MB. Send it in parts.")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > max_bytes:
        raise too_large
    read_bytes = 0

    async def receive() -> Message:
        nonlocal read_bytes
        message = await request.receive()
        read_bytes += len(message.get("body", b""))
        if read_bytes > max_bytes:
            raise too_large
        return message

    return Request(request.scope, receive)


def _json(body: bytes, skill: Skill[Any, Any]) -> dict[str, Any]:
    try:
        parsed = from_json(body, allow_inf_nan=False) if body.strip() else {}
    except ValueError as error:
        if skill.upload_fields:
            field = skill.upload_fields[0]
            raise Invalid(f"Send the file as the multipart field `{field}`.") from None
        raise Invalid(f"The body is not JSON ({error}). Send a JSON object.") from None
    if not isinstance(parsed, dict):
        raise Invalid("The body is JSON, but not an object. Send it as {...}.")
    return parsed


async def _form(request: Request, skill: Skill[Any, Any]) -> dict[str, Any]:
    try:
        async with request.form(max_files=20, max_fields=200) as form:
            values: list[tuple[str, Any]] = []
            for name, value in form.multi_items():
                if isinstance(value, UploadFile):
                    values.append(
                        (name, Upload(name=_base_name(value), content=await value.read()))
                    )
                elif value != "":  # a form sends its empty boxes too
                    values.append((name, value))
    except (HTTPException, ValueError) as error:
        raise Invalid("The multipart body could not be read. Send the file again.") from error
    except OSError as error:  # a large upload waits in a temporary file
        raise Unavailable(
            f"Homewatt could not take in that file ({error.strerror}). Free some space on its "
            "disk, and try again.",
            code="STORAGE_FAILED",
        ) from error
    return _named_values(ImmutableMultiDict(values), skill)


def _base_name(file: UploadFile) -> str:
    name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
    return upload_name(name)


def _named_values(values: ImmutableMultiDict[str, Any], skill: Skill[Any, Any]) -> dict[str, Any]:
    """A list is sent by repeating its name."""
    lists = {
        field.alias or name
        for name, field in skill.input_type.model_fields.items()
        if any(get_origin(kind) is list for kind in (field.annotation, *get_args(field.annotation)))
    }
    for name in values:
        if name not in lists and len(values.getlist(name)) > 1:
            raise Invalid(f"`{name[:80]}` was given more than once. Give it once.")
    return {name: values.getlist(name) if name in lists else values[name] for name in values}
