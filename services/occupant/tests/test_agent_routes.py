from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from homewatt.occupant.library import Occupant
from homewatt.occupant.testing import environment
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.contracts.runtime import CallSkill, ExportHome
from homewatt.shared.errors import Invalid, NotFound
from homewatt.shared.ports.store import scan

SEEN = environment().model_dump(mode="json")


@pytest.fixture
def harness(start):
    return start("occupant")


def new_agent(api):
    return f"/agents/{api.post('/agents/initialize', {'stratum': 'O2', 'seed': 7})['agent_id']}"


def stored(harness):
    return list(scan(harness.context("occupant", None).records.store, "service"))


def test_an_agent_over_rest_is_the_librarys_across_a_restart_and_stays_small(harness):
    agent, twin = new_agent(harness.api), Occupant("O2", 7)
    for n in range(150):
        seen = environment(timestep=datetime(2025, 8, 11) + timedelta(minutes=15 * n))
        answer = harness.api.post(f"{agent}/step", {"environment": seen.model_dump(mode="json")})
        assert answer == twin.step(seen).model_dump()
        if n == 40:
            harness.restart()
    state = harness.api.get(f"{agent}/state")
    assert (state["action_count"], state["memory_count"]) == (150, len(twin.memory))
    assert state["last_action"].items() <= answer.items() and state["last_reflected_at"]
    assert (state["llm_provider"], state["decided_by"]) == ("anthropic", "behavioural")
    log = harness.api.get(f"{agent}/log")["records"]
    remembered = [entry["content"] for record in log for entry in record["memories"]]
    assert remembered == [entry.content for entry in twin.memory.entries]
    assert max(row.body.count("memory_id") for row in stored(harness)) < 50

    assert harness.api.delete(agent) == {"deleted": True, "agent_id": agent.rpartition("/")[2]}
    assert stored(harness) == []
    with pytest.raises(NotFound, match="Agent not found: "):
        harness.api.get(f"{agent}/state")


def test_a_signal_may_arrive_late_and_a_step_may_not(harness):
    agent, earlier = new_agent(harness.api), SEEN | {"timestep": "2025-08-11T17:00:00"}
    harness.api.post(f"{agent}/step", {"environment": SEEN})
    signal = {"signal_type": "B", "content": "Save", "environment": earlier, "atus_code": "010101"}
    assert harness.api.post(f"{agent}/signal", signal)["response"] == "deferred"
    with pytest.raises(Invalid, match="backwards"):
        harness.api.post(f"{agent}/step", {"environment": earlier})
    [listed] = harness.api.send("GET", "/agents/").json()
    assert (listed["action_count"], listed["memory_count"]) == (1, 2)


def test_steps_at_the_same_moment_are_all_kept(harness):
    agent = new_agent(harness.api)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: harness.api.post(f"{agent}/step", {"environment": SEEN}), range(8)))
    assert harness.api.get(f"{agent}/state")["action_count"] == 8


def test_bad_bodies_are_refused_in_buildoccs_form(harness):
    agent = new_agent(harness.api)
    headers = {"Authorization": f"Bearer {harness.token('agent')}"}
    wrong = [
        {"zone_temp_c": 900},
        {"schema_version": "9"},
        {"timestep": 5},
        {"timestep": "0001-01-01T00:00+14:00"},
        {"rooms": SEEN["rooms"] * 2},
    ]
    cases = [(f"{agent}/step", {"environment": SEEN | change}) for change in wrong]
    cases.append((f"{agent}/step", {"environment": SEEN, "atus_code": "banana"}))
    cases.append(("/agents/initialize", {"stratum": "O1", "llm_provider": "nobody"}))
    for path, body in cases:
        response = harness.client.post(path, json=body, headers=headers)
        assert response.status_code == 422
        assert set(response.json()["detail"][0]) == {"type", "loc", "msg", "input"}
    with pytest.raises(Invalid, match="Choose from O1"):
        harness.api.post("/agents/initialize", {"stratum": "O9"})
    assert harness.api.post(f"{agent}/step", {"environment": SEEN | {"tou_rate": -0.4}})


def test_a_homes_agents_are_its_own_and_go_with_it(harness):
    harness.home("ours")
    ours, theirs = harness.api_as("agent", "ours"), harness.api_as("agent", "theirs")
    agent, other = new_agent(ours), new_agent(theirs)
    ours.post(f"{agent}/step", {"environment": SEEN})
    with pytest.raises(NotFound):
        theirs.delete(agent)
    assert len(ours.send("GET", "/agents/").json()) == 1

    ctx = harness.context("router", "ours")
    files = ctx.ask(ExportHome(), service="occupant").files
    assert [content.count(b"\n") for content in files.values()] == [2]
    harness.host.runtime("occupant").hear(ctx.envelope(HomeDeleted()))
    assert [f"/agents/{a['agent_id']}" for a in harness.api.send("GET", "/agents/").json()] == [
        other
    ]


def test_the_five_tools_have_buildoccs_names_and_arguments(harness):
    def call(name, **arguments):
        request = CallSkill(name=name, arguments=arguments)
        return harness.context("router", None).ask(request, service="occupant").result

    made = call("initialize_agent", stratum="O4", llm_provider="mock")
    given = {"agent_id": made["agent_id"], "environment_state": SEEN, "atus_code": "120303"}
    assert call("step", **given)["action_type"] == "do_nothing"
    assert call("send_signal", **given, signal_type="C", content="Less")["response"] == "accepted"
    assert call("get_state", agent_id=made["agent_id"])["memory_count"] == 2
    assert call("reset_agent", agent_id=made["agent_id"])["deleted"]
    skills = harness.host.runtime("occupant").service.skills.values()
    tools = {"initialize_agent", "step", "send_signal", "get_state", "reset_agent"}
    assert tools <= {skill.name for skill in skills if skill.mcp}
