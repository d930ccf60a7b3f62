"""Services that die, messages that come twice and out of order, and people who race."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from homewatt.shared.aws.clients import client
from homewatt.shared.errors import Refusal, Unavailable
from homewatt.shared.http.client import Api
from infra.provision import ACCOUNT
from infra.stack import STACK
from tests.meter_year import FLAT_TARIFF

pytestmark = pytest.mark.stack


def demo(stack, name):
    stack.api.put(f"/v1/homes/{name}", {"template": "demo"})
    return f"/v1/homes/{name}"


def approve(api: Api, home, proposal_id):
    try:
        return api.post(f"{home}/proposals/{proposal_id}/approve")["status"]
    except Refusal as refusal:
        return refusal.code


def audit(api, home):
    return [(event["type"], event["proposal_id"]) for event in api.get(f"{home}/audit")["events"]]


def test_of_rival_approvals_exactly_one_wins(stack):
    api, home = stack.api, demo(stack, "rivals")
    plans = [api.post(f"{home}/plans")["id"] for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda plan: approve(api, home, plan), plans * 2))
    assert outcomes.count("applied") == 2 and outcomes[:4].count("applied") == 1
    assert [kind for kind, _ in audit(api, home)].count("proposal_approved") == 1


def test_replaying_every_message_backwards_repeats_no_action(stack, eventually):
    api, sqs, events = stack.api, client("sqs"), client("events")
    tap = sqs.create_queue(QueueName="tap")["QueueUrl"]
    events.put_rule(
        Name="tap", EventBusName=STACK, EventPattern='{"detail":{"to":["all","control"]}}'
    )
    target = {"Id": "tap", "Arn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:tap"}
    events.put_targets(Rule="tap", EventBusName=STACK, Targets=[target])
    home = demo(stack, "replayed")
    for fahrenheit in (80, 72):
        reply = api.post(f"{home}/chat", {"message": f"Set the thermostat to {fahrenheit} F"})
        assert approve(api, home, reply["proposal"]["id"]) == "applied"
    before = audit(api, home), api.get(f"{home}/devices/hvac")["device"]["state"]["setpoint_c"]

    bodies = []
    while batch := sqs.receive_message(QueueUrl=tap, WaitTimeSeconds=2).get("Messages"):
        bodies.append(batch[0]["Body"])
    assert any("AnswerQuestion" in body for body in bodies) and any(
        "HomeCreated" in b for b in bodies
    )
    queues = {
        kind: sqs.get_queue_url(QueueName=f"{STACK}-control-{kind}s")["QueueUrl"]
        for kind in ("request", "event")
    }
    for body in reversed(bodies * 2):
        kind = "request" if '"homewatt.request"' in body else "event"
        sqs.send_message(QueueUrl=queues[kind], MessageBody=body)

    def waiting(url):
        names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
        counts = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=names)["Attributes"]
        return sum(map(int, counts.values()))

    eventually(lambda: not any(map(waiting, queues.values())))
    assert (
        audit(api, home),
        api.get(f"{home}/devices/hvac")["device"]["state"]["setpoint_c"],
    ) == before


def test_with_a_service_killed_in_mid_turn_the_rest_go_on_and_it_catches_up(stack, eventually):
    api, home, control = stack.api, demo(stack, "outage"), stack.servers["control"]
    plan = api.post(f"{home}/plans")["id"]
    assert approve(api, home, plan) == "applied"
    message = "How much electricity did I use yesterday? And is the pool pump running?"
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(api.post, f"{home}/chat", {"message": message})
        control.kill()
        with pytest.raises(Unavailable, match="control service is unavailable"):
            api.get(f"{home}/devices")
        api.upload("PUT", f"{home}/tariff", {"file": ("flat.yaml", FLAT_TARIFF)})
    assert turn.result()["facts"][0]["unit"] == "kWh" and "unavailable" in turn.result()["text"]
    control.start().wait_until_healthy()
    eventually(lambda: api.get(f"{home}/proposals/{plan}")["flags"])
    assert audit(api, home).count(("proposal_approved", plan)) == 1


def test_a_job_whose_service_is_killed_finishes_by_itself_when_it_returns(stack, eventually):
    api, occupant = stack.api, stack.servers["occupant"]
    path = api.post("/v1/simulations", {"homes": 10_000, "days": 7}, wait=False)["poll_at"]
    eventually(lambda: api.get(path, wait=False)["done"])
    occupant.kill()
    occupant.start().wait_until_healthy()
    eventually(lambda: api.get(path, wait=False)["poll_at"] is None, 120)
    assert api.get(path)["report"]["homes"] == 10_000
