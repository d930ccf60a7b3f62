import io
import json
import re
import threading
import zipfile
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from homewatt.shared.contracts.homes import OpenSandbox
from homewatt.shared.errors import Conflict, Forbidden, Invalid, Unauthorized
from homewatt.shared.home import Home
from homewatt.shared.http.client import Api
from services.eval.tests.small_home import TARIFF, readings_csv
from tests.model_servers import ModelServer

ROUTE = "/v1/evaluations"
SMALL_HOME = {
    "file": ("home.csv", readings_csv()),
    "tariff_file": ("tariff.json", json.dumps(TARIFF).encode()),
}
ONE_CELL = {
    "timezone": "America/Chicago",
    "personas": ["confused_newcomer"],
    "scenarios": ["appliance_analysis"],
}


def evaluate(app, **options):
    path = f"{ROUTE}/{app.api.upload('POST', ROUTE, SMALL_HOME, ONE_CELL | options)['id']}"
    app.settle()
    return path


def test_the_command_runs_on_a_meter_file_and_its_output_can_be_rated_and_rescored(cli, tmp_path):
    (tmp_path / "home.csv").write_bytes(readings_csv())
    data = ["--data-file", "home.csv", "--timezone", "America/Chicago"]
    code, out, _ = cli(
        *["eval", "run", "--compare", "--persona", "tech_savvy_optimizer", "--output-dir", "out"],
        *["--scenario", "energy_comparison", "--scenario", "ev_charging_schedule", "--json", *data],
    )
    summary = json.loads(out)
    assert (code, summary["conversations"], summary["judge"]) == (0, 2, "rules")
    assert summary["systems"]["homewatt"]["factual_accuracy"]["mean"] == 1
    assert summary["systems"]["homewatt"]["schedule_correctness"]["mean"] == 1
    assert sum("needs a language model" in note for note in summary["notes"]) == 3
    assert len((tmp_path / "out/runs.csv").read_text().splitlines()) == 3

    run = "homewatt_tech_savvy_optimizer_energy_comparison_run1"
    assert (tmp_path / f"out/rating/{run}.txt").read_text().startswith("USER: ")
    rescored = json.loads(cli("eval", "score", f"out/runs/{run}.json", "--json", *data)[1])
    saved = json.loads((tmp_path / f"out/runs/{run}.json").read_text())
    assert rescored["claims"] == saved["claims"] != []

    (tmp_path / "rated.csv").write_text(f"run_id,coder,factual_accuracy\n{run},a,75%\n")
    agreed = json.loads(cli("eval", "agreement", summary["id"], "rated.csv", "--json")[1])
    assert agreed["metrics"][0]["mae"] == 0.25
    assert "already holds" in cli("eval", "results", summary["id"], "--output-dir", "out")[2]


def test_a_cancelled_evaluation_resumes_and_leaves_no_home_or_token_behind(start):
    app = start()
    path = f"{ROUTE}/{app.api.upload('POST', ROUTE, SMALL_HOME, ONE_CELL | {'runs': 2})['id']}"
    with pytest.raises(Conflict, match="still running"):
        app.api.get(f"{path}/results")
    app.api.post(f"{path}/cancel")
    app.settle()
    assert "2 runs to go" in app.api.get(f"{path}/results")["notes"][-1]
    app.restart()
    app.api.post(f"{path}/resume")
    app.settle()
    assert app.api.get(f"{path}/results")["conversations"] == 2
    assert app.host.directory.homes.all(Home, "") == app.api.get("/v1/tokens")["tokens"] == []
    app.api.delete(path)
    assert app.api.get(ROUTE)["evaluations"] == app.context("eval", None).blobs.keys() == []


def test_only_a_person_with_all_homes_may_evaluate(start):
    app = start("router", "eval")
    for api in (app.api_as("agent"), app.api_as("human", "default")):
        with pytest.raises(Forbidden):
            api.post(ROUTE, {})


def test_a_sandbox_is_hidden_confined_and_removed_if_abandoned(start):
    app = start("router", "eval", now=datetime(2026, 1, 1, tzinfo=UTC))
    app.home("mine")
    opened = app.context("eval", None).ask(OpenSandbox(timezone="UTC", clock=app.now))
    holder = Api(app.client, opened.token)
    assert [home["name"] for home in app.api.get("/v1/homes")["homes"]] == ["mine"]
    assert [home["name"] for home in holder.get("/v1/homes")["homes"]] == [opened.name]
    with pytest.raises(Invalid, match="for evaluations"):
        app.api.put("/v1/homes/eval-sandbox-1", {"timezone": "UTC"})
    app.advance(hours=2)
    assert [found.key for found in app.host.directory.homes.all(Home, "")] == ["mine"]
    with pytest.raises(Unauthorized):
        holder.get("/v1/homes")


def play_every_part(asked):
    if "You play a householder" in asked.system:
        return json.dumps({"message": "What uses most?", "done": "ASSISTANT" in asked.user[0]})
    if "distinct questions" in asked.system:
        return json.dumps(
            {
                "questions": [{"about": "home", "reply": "data", "answered": True}],
                "criteria": {"leaders": True, "ways": True, "alternatives": True},
            }
        )
    if "numeric claims" in asked.system:
        claimed = int(re.search(r"used (\d+) kWh", asked.user[0])[1])
        true = float(re.search(r"hvac: kwh ([\d.]+)", asked.system)[1])
        claim = {"claim_text": "HVAC", "claimed_value": claimed, "ground_truth_value": true}
        return json.dumps({"claims": [claim]})
    return f"Your HVAC used {168 if 'Appliance 1' in asked.system else 250} kWh."


def test_models_play_the_user_baselines_and_judge_until_the_budget_stops_them(start, monkeypatch):
    with ModelServer(play_every_part) as server:
        server.configure(monkeypatch)
        app, baselines = start(), ["vanilla", "vanilla_structured", "vanilla_structured_cot"]
        path = evaluate(app, systems=baselines, user_model="ollama:user", token_budget=10)
        stopped = app.api.get(path)
        assert (stopped["status"], stopped["done"]) == ("cancelled", 0)
        assert len(server.asked) <= 2  # one call for each local worker
        app.api.post(f"{path}/resume", {"token_budget": 10**6})
        app.settle()
        summary, calls = app.api.get(f"{path}/results"), len(server.asked)
        app.api.post(f"{path}/resume")
        app.settle()
        assert len(server.asked) == calls
    for metric in ("goal_achievement_rate", "factual_accuracy"):
        assert [summary["systems"][name][metric]["mean"] for name in baselines] == [0, 1, 1]
    assert len(summary["comparisons"][0]["pairs"]) == 3
    assert sum("step by step" in asked.system for asked in server.asked) == 1


@pytest.fixture
def outside():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.heard.append((self.path, body["session_id"], self.headers["Authorization"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(server.reply)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_an_outside_assistant_is_scored_and_its_words_stay_text(start, outside, monkeypatch):
    monkeypatch.setenv("HOMEWATT_EVAL_OUTSIDE_TOKEN", "for-the-configured-address")
    outside.reply = b'{"response": "=1+1 <script>x</script> Your dryer used 56 kWh."}'
    app = start()
    path = evaluate(app, systems=["outside"], outside_url=outside.url)
    found = app.api.get(f"{path}/results")["systems"]["outside"]
    assert (found["mean_error_percentage"]["mean"], found["token_usage"]["mean"]) == (100, None)
    ((route, _, token),) = set(outside.heard)
    assert (route, token) == ("/api/chat", None)
    archive = zipfile.ZipFile(io.BytesIO(app.api.send("GET", f"{path}/files").content))
    page = archive.read("report.html").decode()
    assert "&lt;script&gt;" in page and "<script" not in page
    assert b"=" not in archive.read("runs.csv")


def test_composed_questions_are_marked_for_any_assistant_and_kept_out_of_the_goals(start, outside):
    outside.reply = b'{"response": "It was 99,999 kWh."}'
    own = "scenarios: [{id: few, name: Few, primary_goal: Answers., composed_questions: 8}]"
    app, systems = start(), ["homewatt", "outside"]
    path = evaluate(
        app, systems=systems, outside_url=outside.url, scenarios=["few"], definitions=own
    )
    found = app.api.get(f"{path}/results")["systems"]
    wrong = found["outside"]["composed_wrong_rate"]
    assert (wrong["n"], wrong["mean"], found["outside"]["goal_achievement_rate"]["n"]) == (8, 1, 0)
    assert found["homewatt"]["composed_right_rate"]["mean"] > 0
    assert len({session for _, session, _ in outside.heard}) > 4
    assert "True answer: " in app.api.send("GET", f"{path}/report").text


def test_a_failed_model_judge_leaves_blanks_and_the_report_says_so_first(start, monkeypatch):
    with ModelServer(lambda _: "I would rather not.") as server:
        server.configure(monkeypatch)
        app = start()
        path = evaluate(app, systems=["vanilla"], user_model="scripted")
    summary, page = app.api.get(f"{path}/results"), app.api.send("GET", f"{path}/report").text
    found = summary["systems"]["vanilla"]
    assert (found["goal_achievement_rate"]["n"], found["factual_claims_count"]["n"]) == (0, 0)
    assert summary["judge_failures"] == 1 and " failed in 1 run" in summary["notes"][0]
    assert " failed in 1 run" in page.partition("</h1>")[2].partition("</p>")[0]


def test_rebates_are_asked_about_on_the_day_of_their_facts_however_old_the_data(start):
    app = start()
    path = evaluate(app, scenarios=["rebate_inquiry"], personas=["budget_conscious_parent"])
    archive = zipfile.ZipFile(io.BytesIO(app.api.send("GET", f"{path}/files").content))
    (run,) = [name for name in archive.namelist() if name.startswith("runs/")]
    assert json.loads(archive.read(run))["criteria"]["programmes"]


def test_an_assistant_that_breaks_down_fails_its_run(start, outside):
    outside.reply = b"<html>"
    app = start()
    path = evaluate(app, systems=["outside"], outside_url=outside.url)
    results = app.api.get(f"{path}/results")
    found = results["systems"]["outside"]["goal_achievement_rate"]
    assert (found["n"], found["mean"]) == (1, 0)
    assert results["notes"][0].startswith("The system outside failed in 1 run")
