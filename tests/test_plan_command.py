import json
from datetime import UTC, datetime, timedelta


def test_plans_and_settings_work_on_the_demo_from_the_command_line(start, cli):
    harness = start()
    harness.api.put("/v1/homes/demo", {"template": "demo"})
    harness.settle()

    def plan(*words):
        code, output, errors = cli("plan", *words, "--home", "demo")
        assert not code, errors
        return output

    assert json.loads(plan("settings", "--import-limit", "9", "--json"))["import_limit_kw"] == 9
    soon = (datetime.now(UTC) + timedelta(hours=12)).isoformat()
    proposal = json.loads(plan("--need", f"pool pump 2h by {soon}", "--json"))
    pump = next(load for load in proposal["details"]["loads"] if load["device"] == "pool_pump")
    assert sum(kw > 0 for kw in pump["kw"][:48]) == 8
    assert proposal["details"]["peak_kw"] <= 9
    for words in ([], ["event", "--hours", "2"], ["vacation", "--until", soon]):
        assert "HUMAN APPROVAL REQUIRED" in plan(*words)
    assert (
        json.loads(plan("settings", "--import-limit", "off", "--json"))["import_limit_kw"] is None
    )
