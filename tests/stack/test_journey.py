"""One journey, against the one-process host and against six processes on an AWS emulator."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from homewatt.shared.aws.clients import client
from homewatt.shared.errors import Conflict, Invalid
from infra.provision import ACCOUNT
from infra.stack import STACK
from tests.meter_year import FLAT_TARIFF, steady_csv
from tests.served import served

pytestmark = pytest.mark.stack

LEAFLET = b"# Pool care\n\n## Filter\n\nBackwash the sand filter when its gauge reads 18 psi.\n"


@pytest.fixture(scope="module", params=["one process", "six services"])
def host(request, tmp_path_factory):
    if request.param == "six services":
        yield request.getfixturevalue("stack")
    else:
        with served(tmp_path_factory.mktemp("served") / "data") as running:
            yield running


def setpoint_f(api, home):
    return round(api.get(f"{home}/devices/hvac")["device"]["state"]["setpoint_c"] * 1.8 + 32)


def test_a_household_imports_and_asks(host):
    api, home = host.api, "/v1/homes/own"
    api.put(home, {"timezone": "UTC"})
    api.upload("POST", f"{home}/readings", {"file": ("july.csv", steady_csv())})
    api.upload("PUT", f"{home}/tariff", {"file": ("flat.yaml", FLAT_TARIFF)})
    reply = api.post(f"{home}/chat", {"message": "What was my bill for July 2024?"})
    assert reply["facts"][0]["value"] == pytest.approx(31 * 12 * 0.20 + 10)

    api.upload("POST", f"{home}/documents", {"file": ("pool.md", LEAFLET)})
    question = "According to my documents, when should the sand filter be backwashed?"
    reply = api.post(f"{home}/chat", {"message": question})
    assert "18 psi" in reply["text"] and "18 psi" in reply["citations"][0]["text"]


def test_a_plan_goes_stale_and_a_timed_action_fires(host, eventually):
    api, home = host.api, "/v1/homes/demo"
    api.put(home, {"template": "demo"})
    plan = api.post(f"{home}/plans")
    api.upload("PUT", f"{home}/tariff", {"file": ("flat.yaml", FLAT_TARIFF)})
    with pytest.raises(Conflict) as stale:
        api.post(f"{home}/proposals/{plan['id']}/approve")
    assert stale.value.code == "STALE_PROPOSAL"

    soon = (datetime.now(UTC) + timedelta(seconds=8)).isoformat()
    action = {"device": "hvac", "action": "set_temperature", "value": 81, "unit": "F", "at": soon}
    proposal = api.post(f"{home}/proposals", {"actions": [action]})
    assert api.post(f"{home}/proposals/{proposal['id']}/approve")["status"] == "applied"
    assert setpoint_f(api, home) != 81 or datetime.now(UTC).isoformat() >= soon
    eventually(lambda: setpoint_f(api, home) == 81)


def test_an_occupant_takes_a_step(host):
    agent = host.api.post("/agents/initialize", {"stratum": "O2", "seed": 1})["agent_id"]
    environment = {
        "timestep": "2025-08-11T18:00:00",
        "zone_temp_c": 30,
        "outdoor_temp_c": 38,
        "tou_rate": 0.1,
        "devices": [],
        "rooms": [],
    }
    host.api.post(f"/agents/{agent}/step", {"environment": environment})
    assert host.api.get(f"/agents/{agent}/state")["action_count"] == 1
    assert len(host.api.send("GET", "/agents/").json()) == 1


def test_an_evaluation_fans_out(host, eventually):
    scenarios = ["appliance_analysis", "thermostat_adjustment"]
    matrix = {"scenarios": scenarios, "personas": ["tech_savvy_optimizer"]}
    path = f"/v1/evaluations/{host.api.post('/v1/evaluations', matrix, wait=False)['id']}"
    eventually(lambda: host.api.get(path, wait=False)["status"] in ("finished", "failed"), 240)
    ended = host.api.get(path)
    assert (ended["status"], ended["done"], ended["failed"]) == ("finished", 2, 0)
    scores = host.api.get(f"{path}/results")["systems"]["homewatt"]
    assert scores["factual_accuracy"]["n"] > 0
    if hasattr(host, "servers"):
        machine = f"arn:aws:states:us-east-1:{ACCOUNT}:stateMachine:{STACK}-eval"
        (execution,) = client("stepfunctions").list_executions(stateMachineArn=machine)[
            "executions"
        ]
        assert execution["status"] == "SUCCEEDED"


def test_a_population_fans_out(host, cli):
    words = ["simulate", "--homes", 8, "--days", 1, "--json"]
    queued = cli("--url", host.url, "--token", host.token, *words, "--queue")
    assert json.loads(queued[1]) == json.loads(cli(*words)[1])


def test_the_command_line_imports_a_file_beyond_lambdas_payload(host, cli, tmp_path):
    content = steady_csv("2024-01-01", days=182, kwh=0.01, minutes=1)
    assert len(content) > 6_000_000
    (tmp_path / "minutes.csv").write_bytes(content)
    remote = ["--url", host.url, "--token", host.token]
    code, _, error = cli(*remote, "import", "minutes.csv", "--home", "big", "--timezone", "UTC")
    assert code == 0, error
    usage = json.loads(cli(*remote, "usage", "--home", "big", "--json")[1])
    assert usage["import_kwh"] == pytest.approx(182 * 1440 * 0.01)
    with pytest.raises(Invalid):
        host.api.upload("POST", "/v1/homes/big/readings", {"file": ("x.csv", b"word\n" * 10**6)})
    assert host.api.send("GET", "/v1/homes/big/export").content.startswith(b"PK")
    assert "/v1/homes/{home}/bills" in host.api.get("/openapi.json")["paths"]
