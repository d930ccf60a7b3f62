import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from homewatt.shared.errors import Conflict, Forbidden, Invalid, NotFound, Refusal
from services.control.tests.household import Household, act

WARMER = act("hvac", "set_temperature", 78)
NIGHT_RUN = act("pool_pump", "turn_on", at="23:00", until="05:00")


@pytest.fixture
def house(start):
    return Household(start)


def test_a_proposal_shows_old_and_new_and_changes_nothing(house):
    proposal = house.propose(WARMER)
    house.advance("2018-07-10T20:00")
    assert proposal["label"] == "HUMAN APPROVAL REQUIRED"
    assert proposal["title"] == "Thermostat: set the temperature to 78 °F (now 75 °F)"
    assert proposal["cost"]["after"] < proposal["cost"]["before"]
    assert house.driver.writes == []


@pytest.mark.parametrize("verb", ["approve", "reject", "cancel"])
def test_an_agent_cannot_decide(house, verb):
    with pytest.raises(Forbidden):
        path = f"{house.path}/proposals/{house.propose(WARMER)['id']}/{verb}"
        house.harness.api_as("agent").post(path)


def test_approving_twice_at_once_acts_and_logs_once(house):
    proposal = house.propose(WARMER)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(house.decide, [proposal] * 6))
    house.harness.settle()
    assert {(r["status"], r["progress"], r["event_id"]) for r in results} == {
        ("applied", "done", results[0]["event_id"])
    }
    assert sum(not result["replayed"] for result in results) == len(house.driver.writes) == 1
    assert house.logged() == ["proposal_created", "proposal_approved", "action_done"]
    assert results[0]["before"] == {"hvac": {"setpoint_c": 23.89}}
    assert results[0]["after"] == {"hvac": {"setpoint_c": 25.56}}


def test_of_rival_plans_exactly_one_wins(house):
    def outcome(plan):
        try:
            return house.decide(plan)["status"]
        except Refusal as refusal:
            return refusal.code

    with ThreadPoolExecutor(4) as pool:
        outcomes = sorted(pool.map(outcome, [house.plan(NIGHT_RUN) for _ in range(4)]))
    assert outcomes == ["STALE_PROPOSAL"] * 3 + ["applied"]


def test_a_rejected_proposal_stays_rejected_after_a_restart(house):
    proposal = house.propose(WARMER)
    house.decide(proposal, "reject")
    house.restart()
    with pytest.raises(Conflict, match="is rejected"):
        house.decide(proposal)
    assert house.decide(proposal, "reject")["replayed"]
    with pytest.raises(NotFound):
        house.decide({"id": "nonesuch"})


@pytest.mark.parametrize("what", ["tariff", "consumption", "active_plan"])
def test_each_fingerprint_alone_makes_a_plan_stale(house, what):
    plan = house.plan(NIGHT_RUN)
    if what == "tariff":
        house.change_prices(0.2)
    elif what == "consumption":
        house.base_load_kw = 3
    else:
        house.decide(house.plan(act("dishwasher", "start_cycle", at="23:00")))
    assert house.get(f"proposals/{plan['id']}")["changed"] == [what]
    for _ in range(2):
        with pytest.raises(Conflict) as refused:
            house.decide(plan)
        assert refused.value.code == "STALE_PROPOSAL"
    house.advance("2018-07-11T06:00")
    assert house.logged(plan) == ["proposal_created", "proposal_stale"]
    assert house.writes("pool_pump") == []


def test_a_price_change_is_named_and_a_fresh_proposal_is_made(house):
    house.night_price = 0.07
    proposal = house.propose(NIGHT_RUN)
    house.change_prices(0.27)
    with pytest.raises(Conflict, match=r"23:00 went from \$0.070 to \$0.270") as refused:
        house.decide(proposal)
    fresh = house.get(f"proposals/{refused.value.fields['fresh_proposal_id']}")
    pump_kwh = 6 * 2.2 * (2800 / 3450) ** 3
    assert (fresh["fresh"], fresh["cost"]["after"]) == (True, pytest.approx(0.27 * pump_kwh, 1e-3))


def test_an_approved_plan_is_flagged_once_when_prices_change(house):
    plan = house.decide(house.plan(NIGHT_RUN))
    house.change_prices(0.27)
    house.change_prices(0.27)
    assert "$0.100 to $0.270" in house.get(f"proposals/{plan['id']}")["flags"][0]
    assert house.logged(plan).count("proposal_flagged") == 1


def test_a_proposal_expires_once_its_action_could_no_longer_be_on_time(house):
    proposal = house.propose(act("dishwasher", "start_cycle", at="13:00"))
    house.advance("2018-07-10T13:15")
    with pytest.raises(Conflict, match="expired"):
        house.decide(proposal)
    assert house.logged(proposal) == ["proposal_created", "proposal_expired"]


def test_a_proposal_for_a_removed_device_cannot_be_approved(house):
    proposal = house.propose(WARMER)
    house.harness.api.delete(f"{house.path}/devices/hvac")
    with pytest.raises(Conflict) as refused:
        house.decide(proposal)
    assert refused.value.code == "INVALID_PLAN"


@pytest.mark.parametrize(
    ("route", "name"), [("proposals", "proposals"), ("audit", "events")], ids=["proposals", "audit"]
)
def test_lists_are_paged_newest_first(house, route, name):
    ids = [house.propose(WARMER)["id"] for _ in range(3)]
    first = house.get(route, limit=2)
    second = house.get(route, limit=2, cursor=first["next"])
    assert [row.get("id") or row["proposal_id"] for row in first[name] + second[name]] == ids[::-1]
    assert second["next"] is None


@pytest.mark.parametrize(
    ("action", "status"),
    [
        (act("hvac", "set_temperature", 78), "applied"),
        (act("hvac", "set_temperature", 25, unit="C", until="20:00"), "applied"),
        (act("hvac", "set_temperature", 79), "pending"),
        (act("hvac", "set_temperature", 71), "pending"),
        (act("hvac", "turn_off"), "pending"),
        (act("hvac", "set_temperature", 78, until="20:00", then="turn_off"), "pending"),
        (act("hvac", "set_temperature", 78, at="2018-07-13T09:00"), "pending"),
        (act("hvac", "set_temperature", 78, at="22:00", repeat="daily"), "pending"),
        (act("water_heater", "set_temperature", 120), "pending"),
    ],
)
def test_a_standing_approval_covers_only_its_bounds(house, action, status):
    house.post(
        "standing-approvals", device="thermostat", minimum=72, maximum=78, until="2018-07-12"
    )
    assert house.propose(action)["status"] == status
    assert len(house.driver.writes) == (status == "applied")


def test_one_uncovered_action_leaves_the_whole_proposal_pending(house):
    house.post("standing-approvals", device="pump", until="2018-07-12")
    assert house.propose(NIGHT_RUN, WARMER)["status"] == "pending"
    house.advance("2018-07-13T00:00")
    assert house.propose(act("pump", "turn_on"))["status"] == "pending"


def test_a_standing_approval_cannot_displace_a_plan_for_other_devices(house):
    house.decide(house.plan(act("car", "start_charging", at="23:00", until="05:00")))
    house.post("standing-approvals", device="pump", until="2018-07-12")
    assert house.plan(NIGHT_RUN)["status"] == "pending"


def test_a_plan_over_a_limit_that_was_lowered_since_is_refused(house):
    plan = house.post("plans")
    house.harness.api.patch(f"{house.path}/plan-settings", {"import_limit_kw": 2})
    with pytest.raises(Conflict, match="import limit of 2 kW"):
        house.decide(plan)


def test_revoking_a_standing_approval_undoes_what_it_is_holding(house):
    grant = house.post("standing-approvals", device="hvac", until="2018-07-20")
    held = house.propose(WARMER | {"until": "20:00"})
    revoked = house.harness.api.delete(f"{house.path}/standing-approvals/{grant['id']}")
    assert (revoked["cancelled"], house.setpoint_f()) == ([held["id"]], 75)
    assert house.propose(WARMER)["status"] == "pending"


def test_only_a_person_grants_and_only_sound_bounds(house):
    grant = {"device": "hvac", "until": "2018-07-20"}
    with pytest.raises(Forbidden):
        house.harness.api_as("agent").post(f"{house.path}/standing-approvals", grant)
    for wrong in ({"until": "2030-01-01"}, {"minimum": 80, "maximum": 70}, {"maximum": 200}):
        with pytest.raises(Invalid):
            house.post("standing-approvals", **grant | wrong)


def test_the_webhook_hears_of_pending_approvals_and_failed_actions(house, monkeypatch):
    heard = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HOMEWATT_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        house.put_device("hvac", online=False)
        proposal = house.do(WARMER)
        house.harness.settle()
        server.shutdown()
    assert [(n["type"], n["proposal_id"], n["home"]) for n in heard] == [
        (kind, proposal["id"], "default") for kind in ("approval_pending", "action_failed")
    ]


def test_a_standing_approval_cannot_end_what_it_could_not_have_approved(house):
    house.decide(house.plan(act("car", "start_charging", at="23:00", until="05:00")))
    house.do(act("hvac", "set_temperature", 82, at="09:00", repeat="daily"))
    house.post("standing-approvals", device="car", minimum=70, until="2018-07-12")
    house.post("standing-approvals", device="hvac", minimum=72, maximum=78, until="2018-07-12")
    once = {"at": "09:00", "repeat": "daily", "last_day": "2018-07-11"}
    for rival in (house.plan(act("car", "set_charge_limit", 80)), house.propose(WARMER | once)):
        assert rival["status"] == "pending"
        assert "covers ending the proposal that this one replaces" in rival["notes"][-1]


def test_a_proposal_beyond_a_standing_approval_says_which_action_is(house):
    bounds = {"minimum": 72, "maximum": 77, "until": "2018-07-12"}
    grant = house.post("standing-approvals", device="hvac", **bounds)
    assert grant["text"].startswith("Thermostat: set the temperature, from 72 °F to 77 °F")
    assert (
        "covers this. Thermostat: set the temperature to 78" in house.propose(WARMER)["notes"][-1]
    )


def test_a_standing_approval_that_could_cover_nothing_is_refused(house):
    grant = {"device": "pump", "actions": ["run_for_duration"], "until": "2018-07-12"}
    with pytest.raises(Invalid, match="turn_on and turn_off"):
        house.post("standing-approvals", **grant)


def test_a_price_change_names_an_hour_to_come_and_leaves_a_vacation_unflagged(house):
    away = house.decide(house.plan(WARMER | {"until": "2018-07-20T12:00"}, kind="vacation"))
    plan = house.decide(house.plan(NIGHT_RUN))
    house.advance("2018-07-11T02:00")
    house.change_prices(0.27)
    assert "on Wed Jul 11, 02:00" in house.get(f"proposals/{plan['id']}")["flags"][0]
    assert not house.get(f"proposals/{away['id']}")["flags"]


def test_a_timed_run_is_compared_with_an_average_hour_and_not_the_worst(house):
    cost = house.propose(NIGHT_RUN)["cost"]
    mean_price = (7 * 0.10 + 17 * 0.30) / 24
    assert cost["before"] / cost["after"] == pytest.approx(mean_price / 0.10, rel=0.001)
