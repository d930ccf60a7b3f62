"""What hangs outside holds up no other home's devices."""

import threading
from datetime import UTC, datetime, timedelta

import httpx2

from homewatt.control.proposals.events import AttentionWasNeeded
from tests.home_assistant_stand_in import TOKEN, StandIn

PATIENCE_S = 20  # far beyond the test's need: it waits on events, not on the clock


def test_hanging_hubs_and_webhooks_do_not_delay_another_homes_action(start, monkeypatch):
    hub, may_answer, was_switched = StandIn(), threading.Event(), threading.Event()
    hanging_ports = set()

    def request(method, url, **more):
        if httpx2.URL(url).port in hanging_ports:
            may_answer.wait(2 * PATIENCE_S)
            raise httpx2.ReadTimeout("hung")
        if url.endswith("/turn_on"):
            was_switched.set()
        return hub.request(method, url, **more)

    monkeypatch.setattr(httpx2, "request", request)
    monkeypatch.setattr(httpx2, "post", lambda url, **more: request("POST", url, **more))
    world = start("control", now=datetime(2025, 1, 15, 6, tzinfo=UTC))
    for port in (1, 2, 3, 4):
        path = world.home(f"home{port}", timezone="UTC")
        connection = {"url": f"http://127.0.0.1:{port}", "token": TOKEN, "entities": ["switch.ac"]}
        world.api.put(f"{path}/home-assistant", connection)
        action = {"device": "switch_ac", "action": "turn_on", "at": f"06:0{port}"}
        proposal = world.api.post(f"{path}/proposals", {"actions": [action]})
        world.api.post(f"{path}/proposals/{proposal['id']}/approve")
    world.settle()

    hanging_ports |= {1, 2, 3, 9}
    monkeypatch.setenv("HOMEWATT_WEBHOOK_URL", "http://127.0.0.1:9/hook")
    news = {"type": "no_plan", "proposal_id": None, "text": ""}
    world.context("control", "home1").commit(*(AttentionWasNeeded(id=n, **news) for n in "abcd"))
    world.now += timedelta(minutes=5)
    world.host.start(timers=True)
    try:
        assert was_switched.wait(PATIENCE_S)
    finally:
        monkeypatch.delenv("HOMEWATT_WEBHOOK_URL")
        may_answer.set()
        world.settle()
