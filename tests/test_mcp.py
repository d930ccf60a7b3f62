"""The MCP server, through the official SDK's client."""

import asyncio
import json
import sys

import httpx2
import pytest
from mangum import Mangum
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.lambda_events import http_event


def through_mangum(app):
    """Each request is a Lambda invocation, on a thread and an event loop of its own."""
    handler = Mangum(app, lifespan="off")

    def invoke(request):
        event = http_event(request.method, request.url.path, dict(request.headers), request.content)
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        try:
            reply = handler(event, None)
        finally:
            loop.close()
        return httpx2.Response(reply["statusCode"], headers=reply["headers"], content=reply["body"])

    async def respond(request):
        return await asyncio.to_thread(invoke, request)

    return httpx2.MockTransport(respond)


def call(server, *calls, mode="auto"):
    async def session():
        async with Client(server, mode=mode) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            return names, *(json.loads(result.content[0].text) for result in results)

    return asyncio.run(session())


@pytest.mark.parametrize(
    ("host", "mode"), [(httpx2.ASGITransport, "legacy"), (through_mangum, "auto")]
)
def test_an_agent_proposes_and_only_a_person_approves(start, host, mode):
    world = start()
    world.api.put("/v1/homes/flat", {"template": "demo"})

    def as_role(role, *calls):
        headers = {"Authorization": f"Bearer {world.token(role, 'flat')}"}
        client = httpx2.AsyncClient(transport=host(world.app), headers=headers)
        return call(
            streamable_http_client("http://localhost/mcp", http_client=client), *calls, mode=mode
        )

    names, state, plan = as_role("agent", ("get_home_state", {}), ("propose_energy_plan", {}))
    assert {"query_usage", "initialize_agent"} <= names and "approve_energy_plan" not in names
    assert state["devices"] and plan["status"] == "pending"
    approval = ("approve_energy_plan", {"proposal_id": plan["id"]})
    assert as_role("agent", approval)[1]["code"] == "FORBIDDEN"
    assert as_role("human", approval)[1]["status"] == "applied"


def test_standard_input_has_the_agent_role_unless_given_a_token(start, tmp_path):
    start("router").home()
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "homewatt.app", "mcp"],
        env={"HOMEWATT_DATA": str(tmp_path / "data")},
    )
    names, refused = call(command, ("approve_energy_plan", {"proposal_id": "any"}))
    assert "get_home_state" in names and refused["code"] == "FORBIDDEN"
