"""A FastAPI app with a route for each skill that has one."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from homewatt.shared import version
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid, Refusal
from homewatt.shared.http.access import Gate, Policy
from homewatt.shared.http.arguments import gather
from homewatt.shared.http.web_routes import WebRoutes
from homewatt.shared.ports.blobs import MAX_THROUGH_HOST_BYTES, TRANSIT
from homewatt.shared.ports.disk import Disk
from homewatt.shared.runtime import jobs
from homewatt.shared.runtime.erasing import leaving_nothing_deleted
from homewatt.shared.runtime.running import Runtime
from homewatt.shared.skills import Download, Pollable, Skill

# A route that serves a page sets its own policy and caching.
DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def build_app(runtimes: Sequence[Runtime], policy: Policy) -> FastAPI:
    """One service's app, or several services' routes in one. The router describes them all."""
    app = FastAPI(openapi_url=None)
    if policy.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=policy.allowed_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Content-Disposition", "Location", "Retry-After", "X-Correlation-Id"],
        )
    app.add_middleware(SiteGuard, policy=policy)
    app.add_exception_handler(Refusal, _refused)
    app.add_exception_handler(HTTPException, _refused)
    app.add_route("/health", partial(_health, runtimes[0].ports.disk), name="health")
    gates = [Gate(runtime, policy) for runtime in runtimes]
    skills = [(skill, gate) for gate in gates for skill in gate.runtime.service.skills.values()]
    # A fixed word in a path wins over a {parameter} in its place.
    for skill, gate in sorted(skills, key=lambda pair: (pair[0].path or "").count("{")):
        if skill.method and skill.path:
            app.add_route(skill.path, _endpoint(skill, gate), [skill.method], name=skill.name)
    for gate in gates:
        for routes in gate.runtime.defined(WebRoutes):
            routes.function(app, gate)
    return app


class SiteGuard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        try:
            if scope["type"] != "lifespan":
                self._policy.check_site(HTTPConnection(scope))
        except Refusal as refusal:
            app = refusal_response(refusal) if scope["type"] == "http" else WebSocketClose(1008)
        await app(scope, receive, send_with_headers)


def refusal_response(refusal: Refusal) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
    return JSONResponse(refusal.body(), refusal.status, headers.get(refusal.status))


def _endpoint(skill: Skill[Any, Any], gate: Gate) -> Callable[[Request], Awaitable[Response]]:
    def admit(request: Request) -> Context:
        ctx = gate.admit(request, skill.scope, request.path_params.get("home"))
        skill.authorize(ctx.caller)  # before the body is read
        return ctx

    def run(ctx: Context, arguments: dict[str, Any]) -> Response:
        with (
            gate.runtime.working(skill.name, ctx.correlation_id),
            leaving_nothing_deleted(ctx, deletes=skill.method == "DELETE"),
        ):
            if jobs.stages_a_file(skill, arguments):
                return _respond(ctx, jobs.queue(ctx, skill, arguments))
            try:
                parsed = skill.parse(arguments)
            except Invalid as refusal:
                if skill.compatible and isinstance(refusal.__cause__, ValidationError):
                    return _problem_list(refusal.__cause__)
                raise
            return _respond(ctx, skill(ctx, parsed))

    async def endpoint(request: Request) -> Response:
        ctx = await run_in_threadpool(admit, request)
        try:
            arguments = await gather(request, skill, gate.policy.max_upload_bytes)
            response = await run_in_threadpool(run, ctx, arguments)
        except Refusal as refusal:
            response = refusal_response(refusal)
        except ClientDisconnect:
            response = Response(status_code=400)
        response.headers["X-Correlation-Id"] = ctx.correlation_id
        return response

    return endpoint


def _download(ctx: Context, file: Download) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    headers = {"Content-Disposition": disposition, "Content-Type": file.media_type}
    ports = ctx.runtime.ports
    if ports.transfers and len(file.content) > MAX_THROUGH_HOST_BYTES:
        key = TRANSIT + secrets.token_hex(16)
        ports.blobs.put(key, file.content)
        return RedirectResponse(ports.transfers.download_url(key, headers), 303)
    return Response(file.content, 200, headers)


def _respond(ctx: Context, result: BaseModel) -> Response:
    if isinstance(result, Download):
        return _download(ctx, result)
    body = result.model_dump_json(by_alias=True)
    if isinstance(result, Pollable) and result.poll_at:
        return Response(body, 202, {"Location": result.poll_at}, "application/json")
    return Response(body, media_type="application/json")


def _problem_list(error: ValidationError) -> Response:
    problems = [
        {
            "type": problem["type"],
            "loc": ["body", *problem["loc"]],
            "msg": problem["msg"],
            "input": repr(problem["input"])[:200],
        }
        for problem in error.errors()[:20]
    ]
    return JSONResponse({"code": Invalid.default_code, "detail": problems}, Invalid.status)


async def _health(disk: Disk | None, _: Request) -> Response:
    if problem := disk and disk.problem():
        return JSONResponse(
            {"status": "cannot_store", "version": version(), "detail": problem}, 503
        )
    return JSONResponse({"status": "ok", "version": version()})


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        return refusal_response(error)
    status = error.status_code if isinstance(error, HTTPException) else 500
    detail = f"There is no {request.method} route at this address. /docs lists the routes."
    code = "METHOD_NOT_ALLOWED" if status == 405 else "NO_SUCH_ROUTE"
    return JSONResponse({"code": code, "detail": detail}, status, getattr(error, "headers", None))
