"""An MCP server, on the official SDK, over any way of listing and calling tools."""

import json
from collections.abc import Callable
from typing import Any

from anyio.to_thread import run_sync
from mcp import types
from mcp.server.lowlevel import Server

from homewatt.shared import version
from homewatt.shared.contracts.runtime import SkillInfo
from homewatt.shared.errors import Refusal

INSTRUCTIONS = (
    "Tools for one home's energy use, bills and devices, and for simulated occupants. Read the "
    "home's state before proposing. A proposal changes nothing until a person approves it."
)


def mcp_server(
    list_tools: Callable[[], list[SkillInfo]],
    call_tool: Callable[[str, dict[str, Any]], dict[str, Any]],
) -> Server[Any]:
    async def on_list(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(info) for info in await run_sync(list_tools)])

    async def on_call(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result, failed = await run_sync(call_tool, call.name, call.arguments or {}), False
        except Refusal as refusal:
            result, failed = {"error": f"HTTP {refusal.status}", **refusal.body()}, True
        text = types.TextContent(type="text", text=json.dumps(result, default=str))
        return types.CallToolResult(content=[text], is_error=failed)

    return Server(
        "homewatt",
        version=version(),
        instructions=INSTRUCTIONS,
        on_list_tools=on_list,
        on_call_tool=on_call,
    )


def _tool(info: SkillInfo) -> types.Tool:
    return types.Tool(
        name=info.name,
        description=info.description,
        input_schema=info.input_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=info.effect == "read",
            destructive_hint=info.effect in ("write", "decide"),
        ),
    )
