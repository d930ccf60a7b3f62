"""The skills that opt in to MCP, from all services. Both of MCP's transports come through here."""

from typing import Any

from pydantic import BaseModel, Field

from homewatt.router.manifests import manifests
from homewatt.shared.context import Context
from homewatt.shared.contracts.runtime import CallSkill, SkillInfo, SkillOutput
from homewatt.shared.errors import Forbidden, NotFound
from homewatt.shared.home import DEFAULT_HOME, Home
from homewatt.shared.messages import ServiceName
from homewatt.shared.skills import Input, skill


class Rights(Input):
    as_agent: bool = Field(False, description="Give up the human role for this call.")


class ToolUse(Rights):
    name: str
    arguments: dict[str, Any] = {}
    home: str | None = Field(None, description="For a token that covers all homes.")


class ToolList(BaseModel):
    tools: list[SkillInfo]


@skill("read", "GET /v1/tools")
def list_tools(ctx: Context, rights: Rights) -> ToolList:
    """The MCP tools that the caller's role may use."""
    human = _limited(ctx, rights).caller.role == "human"
    return ToolList(tools=[tool for _, tool in _offered(ctx) if human or not tool.human_only])


@skill("write", "POST /v1/tools/{name}")
def call_tool(ctx: Context, use: ToolUse) -> SkillOutput:
    """Run an MCP tool, under that tool's own rules of access."""
    ctx = _limited(ctx, use)
    for service, tool in _offered(ctx):
        if tool.name == use.name:
            ctx = ctx.in_home(_home(ctx, use.home)) if tool.scope == "home" else ctx
            return ctx.ask(CallSkill(name=use.name, arguments=use.arguments), service=service)
    raise NotFound(f"There is no tool named {use.name[:80]!r}. List the tools.")


def _offered(ctx: Context) -> list[tuple[ServiceName, SkillInfo]]:
    return [(m.service, tool) for m in manifests(ctx) for tool in m.skills if tool.mcp]


def _limited(ctx: Context, rights: Rights) -> Context:
    agent = ctx.caller.model_copy(update={"role": "agent", "actor": "MCP client"})
    return ctx.as_caller(agent) if rights.as_agent else ctx


def _home(ctx: Context, named: str | None) -> Home:
    """The named home, or else the token's, or else the only one, or else the default."""
    directory, name = ctx.runtime.ports.directory, named or ctx.caller.home
    if name is None:
        homes = directory.homes.page(Home, "", limit=2)
        name = homes[0].key if len(homes) == 1 else DEFAULT_HOME
    if not ctx.caller.reaches(name):
        raise Forbidden("This token is for another home. Use one that covers this home.")
    return directory.home(name)
