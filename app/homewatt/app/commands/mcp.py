"""`homewatt mcp`"""

from typing import Annotated, Any

import typer

commands = typer.Typer()


@commands.command(rich_help_panel="Run", epilog="Example: homewatt mcp --home demo")
def mcp(
    home: Annotated[str | None, typer.Option(metavar="NAME", help="Which home.")] = None,
) -> None:
    """Serve MCP over standard input and output. Without a token it cannot approve."""
    import anyio
    from mcp.server.stdio import stdio_server

    from homewatt.app.connection import connect
    from homewatt.router.mcp_server import mcp_server
    from homewatt.shared.contracts.runtime import SkillInfo
    from homewatt.shared.http.client import segment

    with connect() as api:
        rights = {"as_agent": not api.was_given_token}

        def list_tools() -> list[SkillInfo]:
            return [SkillInfo(**tool) for tool in api.get("/v1/tools", rights)["tools"]]

        def call_tool(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
            use = {"arguments": arguments, "home": home, **rights}
            return dict(api.post(f"/v1/tools/{segment(name)}", use)["result"])

        async def serve() -> None:
            server = mcp_server(list_tools, call_tool)
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())

        anyio.run(serve)
