"""Chat across the real services: devices, HEMA's routes and the commands."""

import io
import json

import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from homewatt.router.understanding.intents import ROUTES, examples
from homewatt.shared.contracts.turns import AnswerQuestion

HOME = "/v1/homes/default"
READINGS = "local_15min,dryer\n" + "".join(
    f"2018-07-01T{slot // 4:02}:{slot % 4 * 15:02}:00,2\n" for slot in range(96)
)
RATES = "hour_start,hour_end,month,day_type_id,rate_kwh\n" + "".join(
    f"0,24,{month},{day_type},0.1\n" for month in range(1, 13) for day_type in (1, 2)
)


@pytest.fixture
def demo(start):
    world = start()
    world.api.put(HOME, {"template": "demo"})
    return world


def say(world, message):
    return world.api.post(f"{HOME}/chat", {"message": message, "conversation": "c"})


def add_document(world, name, content):
    headers = {"Authorization": f"Bearer {world.host.operator_secret}"}
    world.client.post(f"{HOME}/documents", files={"file": (name, content)}, headers=headers)
    world.settle()


def statuses(world):
    return [proposal["status"] for proposal in world.api.get(f"{HOME}/proposals")["proposals"]]


def test_a_question_what_if_or_negation_proposes_nothing(demo):
    for message in ("is the pump running?", "should I turn on the pump", "don't start the pump"):
        assert say(demo, message)["route"] == "control"
    assert statuses(demo) == []


def test_what_was_done_is_told_from_the_proposal_and_words_never_approve(demo):
    proposal = say(demo, "Can you set the water heater to 120?")["proposal"]
    assert "not been applied" in say(demo, "yes, approve it")["text"]
    for message in ("how much would that save per month?", "great, is everything set?"):
        assert say(demo, message)["proposal"]["id"] == proposal["id"]
    assert statuses(demo) == ["pending"]
    demo.api.post(f"{HOME}/proposals/{proposal['id']}/approve")
    demo.settle()
    assert say(demo, "did it work?")["proposal"]["status"] == "applied"


def test_celsius_is_never_taken_for_fahrenheit(demo):
    assert say(demo, "make it 70 C")["proposal"] is None
    assert say(demo, "make it 21")["asks"] and statuses(demo) == []
    assert "69.8 °F / 21 °C" in say(demo, "celsius")["text"] and statuses(demo) == ["pending"]


def test_with_two_thermostats_it_asks_which(start):
    world = start("router", "control")
    world.home()
    devices = {
        floor: {"display_name": f"{floor.title()} thermostat", "device_type": "hvac"}
        for floor in ("upstairs", "downstairs")
    }
    file = ("devices.json", json.dumps({"devices": devices}).encode())
    world.api.upload("POST", f"{HOME}/devices", {"file": file})
    assert say(world, "set the thermostat to 70")["asks"] and statuses(world) == []
    [action] = say(world, "downstairs")["proposal"]["actions"]
    assert "downstairs" in action["device"]


def test_every_kind_of_question_is_answered_for_the_demo_home(demo):
    one_each = {example.label: example.text for example in examples()}
    for label, message in one_each.items():
        intent, _, topic = label.partition("/")
        if ROUTES[intent] == "analysis":
            question = AnswerQuestion(message=message, intent=intent, topic=topic)
            assert demo.context("router").ask(question, service="analysis").text, label


def test_a_hema_client_uploads_asks_and_clears(start):
    world = start()
    world.home(timezone="UTC")
    api = world.api_as("human", "default")
    assert world.client.get("/api/health").json()["status"] == "healthy"
    assert api.get("/api/session/new")["workflow_step"] == "start"
    api.upload("POST", "/api/data/upload/energy", {"file": ("e.csv", READINGS.encode())})
    api.upload("POST", "/api/data/upload/rate", {"file": ("r.csv", RATES.encode())})
    files = api.get("/api/data/files")
    assert [
        (f["filename"], f["size_bytes"]) for f in files["energy_files"] + files["rate_files"]
    ] == [
        ("e.csv", len(READINGS)),
        ("r.csv", len(RATES)),
    ]

    reply = api.post("/api/chat", {"message": "How much did the dryer use?", "session_id": "a b"})
    assert "48.0 kWh" in reply["response"] and reply["query_type"] == "appliance_usage"
    assert reply["workflow_status"]["workflow_step"] == "analysis_complete"
    history = api.get("/api/session/a%20b/history")
    assert [said["role"] for said in history["messages"]] == ["user", "assistant"]
    assert api.get("/api/session/a%20b/profile")["profile"]["interaction_count"] == 1

    assert api.delete("/api/session/a%20b")["success"]
    assert api.get("/api/session/a%20b/history")["total_messages"] == 0
    assert api.delete("/api/data/files/energy/e.csv")["success"]
    assert api.delete("/api/data/files/rate/r.csv")["success"]
    assert api.get("/api/data/files") == {"energy_files": [], "rate_files": []}


def test_hema_refusals_keep_their_statuses(start):
    world = start()
    world.home()
    headers = {"Authorization": f"Bearer {world.token('human')}"}
    sent = [
        world.client.post(
            "/api/data/upload/energy", files={"file": ("e.txt", b"x")}, headers=headers
        ),
        world.client.delete("/api/data/files/other/e.csv", headers=headers),
        world.client.delete("/api/data/files/energy/e.csv", headers=headers),
        world.client.post("/api/chat", json={}, headers=headers),
    ]
    assert [response.status_code for response in sent] == [400, 400, 404, 422]


def test_the_socket_needs_a_token_and_answers_each_frame(start):
    world = start()
    world.home()
    client, address = TestClient(world.app), "ws://localhost/api/chat/ws/s"
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(address):
        pass
    headers = {"Authorization": f"Bearer {world.token('agent')}"}
    with client.websocket_connect(address, headers=headers) as socket:
        socket.send_text("not JSON")
        assert set(socket.receive_json()) == {"error", "done"}
        socket.send_json({"message": "hello"})
        frame = socket.receive_json()
    assert (frame["query_type"], frame["done"]) == ("greeting", True)
    assert "energy_data_path" not in frame["workflow_status"]


def test_the_commands_ask_chat_and_keep_conversations(demo, cli, monkeypatch):
    code, out, _ = cli("ask", "How much did I use yesterday?", "--json")
    assert code == 0 and json.loads(out)["facts"][0]["unit"] == "kWh"

    monkeypatch.setattr("sys.stdin", io.StringIO("turn on the pool pump\ny\nexit\n"))
    assert "To approve it: homewatt approve" in cli("chat")[1]
    assert set(statuses(demo)) == {"pending"}

    newest, _ = json.loads(cli("conversations", "--json")[1])["conversations"]
    assert cli("conversations", "rename", newest["id"], "Pump")[0] == 0
    assert "Pump" in cli("conversations")[1]
    assert "you> turn on the pool pump" in cli("conversations", "show", newest["id"])[1]
    assert cli("conversations", "delete", newest["id"])[0] == 0
    assert cli("conversations", "show", newest["id"])[0] == 1

    cli("profile", "--level", "beginner", "--constraint", "renter")
    assert cli("profile", "--constraint", "none")[1].split() == [
        *("Level:", "beginner", "Priorities:", "none", "Constraints:", "none")
    ]


@pytest.mark.parametrize(
    "message",
    [
        "my husband wants the thermostat at 75 but I'm not sure",
        "thermostat 75 would be too hot",
        "I hate it when the pool pump runs at 2am",
    ],
)
def test_a_doubt_or_an_opinion_proposes_nothing(demo, message):
    assert say(demo, message)["proposal"] is None


def test_a_ceiling_on_charging_does_not_start_the_charger(demo):
    [action] = say(demo, "stop charging the car at 70%")["proposal"]["actions"]
    assert "charge limit to 70%" in action["text"]


def test_it_means_the_same_device_to_analysis_and_to_control(demo):
    say(demo, "how much did the pool pump use last week?")
    assert "Pool pump" in say(demo, "turn it off")["proposal"]["actions"][0]["text"]
    assert say(demo, "how much did it cost last month?")["text"].startswith("The pool pump cost")


def test_do_it_turns_a_priced_move_into_a_proposal(demo):
    assert say(demo, "how much would I save running the dishwasher at 1am?")["proposal"] is None
    assert "01:00" in say(demo, "ok do it")["proposal"]["actions"][0]["text"]


@pytest.mark.parametrize("present", [[], ["75"]])
def test_do_it_turns_a_priced_setpoint_into_a_proposal(demo, present):
    for message in ("What if I set the thermostat to 78?", *present):
        assert say(demo, message)["route"] == "analysis"
    (action,) = say(demo, "do it")["proposal"]["actions"]
    assert "to 78 °F" in action["text"]


def test_a_home_without_devices_is_offered_the_way_to_add_them(start):
    world = start()
    world.api.put(HOME, {"timezone": "America/Chicago"})
    reply = say(world, "turn on the pool pump")
    assert reply["needs"] == "devices" and "`" not in reply["text"]


def test_a_caveat_is_given_once_and_an_offer_can_be_taken_up(demo):
    assert "synthetic" in say(demo, "kWh last month")["text"]
    assert "synthetic" not in say(demo, "per day?")["text"]
    assert not say(demo, "how much did we use in March 1999?")["facts"]
    assert say(demo, "ok, that one then")["facts"][0]["unit"] == "kWh"


def test_a_terse_request_before_a_question_is_answered_too(demo):
    reply = say(demo, "dryer kWh last month and what is the weather tomorrow")
    assert reply["intents"] == ["appliance_usage", "weather"]


def test_what_seems_out_of_scope_is_answered_from_the_homes_documents(demo):
    lease = b"# Lease\n\n## Trash\nThe landlord pays for trash pickup.\n\n## Pets\nNo dogs.\n"
    assert say(demo, "who pays for trash pickup?")["route"] == "general"
    add_document(demo, "lease.md", lease)
    assert "The landlord pays" in say(demo, "who pays for trash pickup?")["text"]
    assert "covers Trash and Pets" in say(demo, "summarize my lease")["text"]


def test_a_question_that_names_the_lease_is_answered_from_it(demo):
    lease = b"# Lease\n\n## Solar\nNet metering credits go to the tenant.\n\n## Pets\nNo dogs.\n"
    add_document(demo, "lease.md", lease)
    assert say(demo, "Is net metering covered by my lease?")["text"].startswith("> Net metering")
    assert say(demo, "and pets?")["text"].startswith("> No dogs")


def test_an_order_after_the_weather_is_not_more_weather(demo):
    say(demo, "what's the weather tomorrow?")
    assert say(demo, "turn up the heat")["route"] == "control"


def test_a_name_from_a_title_sends_a_price_question_to_that_document(demo):
    sheet = (
        b"# Quillby Electric prices\n\nEnergy is sold in three blocks each month. Block 1 is the "
        b"first 400 kWh, at 9 cents. Block 2 is the next 500 kWh, at 12 cents. Block 3 is all the "
        b"rest, at 17 cents.\n"
    )
    add_document(demo, "prices.md", sheet)
    assert "17 cents" in say(demo, "What are the prices per kWh on the Quillby plan?")["text"]


def test_sparing_one_device_does_not_call_off_a_vacation(demo):
    reply = say(demo, "We're on vacation for 10 days from tomorrow, but don't touch the pool pump.")
    assert all("Pool" not in action["text"] for action in reply["proposal"]["actions"])


def test_a_definition_is_not_a_follow_up(demo):
    say(demo, "show my usage by month")
    assert say(demo, "what is a heat pump")["intents"] == ["concept"]


def test_a_setting_or_hours_that_are_unclear_get_a_question(demo):
    assert say(demo, "set the water heater to lukewarm")["asks"]
    say(demo, "never mind")
    assert say(demo, "I want the pool pump running 6 to 10")["asks"] and statuses(demo) == []


def test_a_renter_is_offered_upgrades_only_on_asking_for_them(demo):
    demo.api.put(HOME, {"profile": {"constraints": ["renter"]}})
    assert "heat-pump" not in say(demo, "How can I lower my bill?")["text"].lower()
    text = say(demo, "Which upgrades would save me the most?")["text"]
    assert "pays for itself" in text and "your landlord" in text


@pytest.mark.parametrize(
    "message",
    ["why is my bill high, and what should I do?", "Why did my bill go up and how do we fix that?"],
)
def test_asking_why_and_what_to_do_gets_both_answers(demo, message):
    assert say(demo, message)["intents"] == ["bill_explain", "savings_advice"]
