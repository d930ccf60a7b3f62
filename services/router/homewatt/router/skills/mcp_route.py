"""MCP over Streamable HTTP, at /mcp."""

from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from homewatt.router.skills.tools import Rights, ToolUse, call_tool, list_tools
from homewatt.shared.http.access import Gate
from homewatt.shared.http.web_routes import WebRoutes


@dataclass(frozen=True)
class _Endpoint:
    """A server for each request: it holds that caller's rights, and suits Lambda's short life."""

    gate: Gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        ctx = await run_in_threadpool(self.gate.admit, request, "any")

        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from homewatt.router.mcp_server import mcp_server

        def call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
            use = ToolUse(name=name, arguments=arguments, home=request.query_params.get("home"))
            return call_tool(ctx, use).result

        server = mcp_server(lambda: list_tools(ctx, Rights()).tools, call)
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)


@WebRoutes
def serve_mcp(app: FastAPI, gate: Gate) -> None:
    app.router.routes.append(Route("/mcp", _Endpoint(gate), methods=["POST"]))
