"""The OpenAPI description of every service's routes, from their manifests."""

import json
import re
from typing import Any

from homewatt.shared import version
from homewatt.shared.contracts.runtime import Manifest, SkillInfo

Json = dict[str, Any]

_REFUSAL = {
    "type": "object",
    "required": ["code", "detail"],
    "properties": {"code": {"type": "string"}, "detail": {"description": "For a person."}},
}
_HEALTH = {
    "summary": "Whether the server is up, and its version.",
    "operationId": "health",
    "tags": ["router"],
    "security": [],
    "responses": {
        "200": {"description": "It is up."},
        "503": {"description": "It is up, but cannot store anything; `detail` says why."},
    },
}


def describe(manifests: list[Manifest]) -> Json:
    paths: Json = {"/health": {"get": _HEALTH}}
    schemas: Json = {"Refusal": _REFUSAL}
    for manifest in manifests:
        for skill in manifest.skills:
            if skill.method and skill.path:
                operation = _operation(skill, schemas) | {"tags": [manifest.service]}
                paths.setdefault(skill.path, {})[skill.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Homewatt", "version": version()},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(skill: SkillInfo, schemas: Json) -> Json:
    arguments = _hoisted(skill.input_schema, skill.name, schemas)
    fields, required = arguments.get("properties", {}), arguments.get("required", [])
    parameters = [
        {
            "name": name,
            "in": "path",
            "required": True,
            "schema": fields.pop(name, {"type": "string"}),
        }
        for name in re.findall(r"{(\w+)", skill.path or "")
    ]
    summary, _, description = skill.description.partition("\n\n")
    operation: Json = {
        "operationId": skill.name,
        "summary": " ".join(summary.split()),
        "description": description + ("\n\nNeeds the human role." if skill.human_only else ""),
        "parameters": parameters,
        "responses": _responses(skill, schemas),
    }
    if skill.scope == "public":
        operation["security"] = []
    if skill.method in ("GET", "DELETE"):
        parameters += [
            {"name": name, "in": "query", "required": name in required, "schema": schema}
            for name, schema in fields.items()
        ]
    elif fields:
        files = {name: {"type": "string", "format": "binary"} for name in skill.upload_fields}
        needed = [name for name in required if name in fields]
        body = arguments | {"properties": fields | files, "required": needed}
        media_type = "multipart/form-data" if files else "application/json"
        operation["requestBody"] = {
            "required": bool(needed),
            "content": {media_type: {"schema": body}},
        }
    return operation


def _responses(skill: SkillInfo, schemas: Json) -> Json:
    def reply(description: str, schema: Json) -> Json:
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    responses = {"default": reply("A refusal.", {"$ref": "#/components/schemas/Refusal"})}
    if skill.returns_file:
        return {"200": {"description": "A file.", "content": {"*/*": {}}}, **responses}
    result = _hoisted(skill.output_schema, skill.name, schemas)
    if skill.may_be_unfinished:
        responses["202"] = reply("Not finished; poll the Location.", result)
    return {"200": reply("The result.", result), **responses}


def _hoisted(schema: Json, owner: str, schemas: Json) -> Json:
    """Move a schema's definitions into the shared components, renaming them if any would clash."""
    for prefix in ("", f"{owner}.", f"{owner}.result."):
        text = json.dumps(schema).replace('"#/$defs/', f'"#/components/schemas/{prefix}')
        moved: Json = json.loads(text)
        definitions = {prefix + name: body for name, body in moved.pop("$defs", {}).items()}
        if all(schemas.get(name, body) == body for name, body in definitions.items()):
            break
    schemas.update(definitions)
    return moved
