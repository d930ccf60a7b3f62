"""Work to be interrupted. Each remembers what was acknowledged, and checks it after a restart."""

import time
from collections import Counter
from datetime import date, timedelta
from itertools import count

import pytest

from tests.meter_year import steady_csv

PATIENCE_S = 120
FIRST_DAY = date(2000, 1, 1)


def eventually(read, is_settled):
    give_up_s = time.monotonic() + PATIENCE_S
    while not is_settled(found := read()):
        assert time.monotonic() < give_up_s, f"It never ended: {found}"
        time.sleep(0.05)
    return found


class Imports:
    """Two files at a time, each of three days, that must be stored together or not at all."""

    def __init__(self, api, home):
        self.home, self.numbers, self.acknowledged = home, count(), set()

    def step(self, api):
        number = next(self.numbers)
        days = (FIRST_DAY + timedelta(days=6 * number + later) for later in (0, 3))
        files = [("file", ("meter.csv", steady_csv(str(day), days=3))) for day in days]
        api.upload("POST", f"{self.home}/readings", files)
        self.acknowledged.add(number)

    def check(self, api):
        days = (each["first_day"] for each in api.get(f"{self.home}/imports")["imports"])
        stored = Counter((date.fromisoformat(day) - FIRST_DAY).days // 6 for day in days)
        assert self.acknowledged <= set(stored) and set(stored.values()) <= {2}
        self.acknowledged |= set(stored)  # what was seen once must also stay
        if stored:
            lines = api.send("GET", f"{self.home}/readings.csv").text.splitlines()[1:]
            total_kwh = sum(float(line.split(",")[2]) for line in lines)
            assert total_kwh == pytest.approx(len(stored) * 6 * 24 * 0.5)


class Turns:
    """Questions and orders. The one that was cut short is sent again under the same key."""

    MESSAGES = ("How much did I use in July 2024?", "Set the thermostat to 75", "What is a kWh?")

    def __init__(self, api, home):
        self.home, self.acknowledged, self.sent = home, {}, []
        api.upload("POST", f"{home}/readings", {"file": ("july.csv", steady_csv())})
        api.put(f"{home}/devices/thermostat", {"kind": "hvac"})

    def step(self, api):
        number = len(self.sent)
        body = {"message": self.MESSAGES[number % 3], "conversation": f"c{number // 6}"}
        self.sent.append(body | {"idempotency_key": f"key-{number}"})
        self._ask(api, self.sent[-1])

    def _ask(self, api, body):
        reply = api.post(f"{self.home}/chat", body)
        assert self.acknowledged.setdefault(reply["turn"], reply["text"]) == reply["text"]

    def check(self, api):
        for body in self.sent[-2:]:
            self._ask(api, body)
        turns = {}
        for listed in api.get(f"{self.home}/conversations", {"limit": 100})["conversations"]:
            kept = api.get(f"{self.home}/conversations/{listed['id']}")["turns"]
            assert len(kept) == listed["turn_count"]
            assert all(turn["status"] != "pending" for turn in kept)
            turns |= {turn["turn"]: turn["text"] for turn in kept}
        assert turns == self.acknowledged and len(turns) == len(self.sent)
        orders = sum(body["message"] == self.MESSAGES[1] for body in self.sent)
        proposals = api.get(f"{self.home}/proposals", {"limit": 100})["proposals"]
        assert len(proposals) <= orders and all(p["status"] != "applied" for p in proposals)


class Approvals:
    """Each proposal sets a value of its own, and a Home Assistant stand-in counts the calls."""

    def __init__(self, api, home, hub, connection):
        self.home, self.hub = home, hub
        self.values, self.proposed, self.approved = count(), {}, set()
        hub.calls.clear()
        hub.entities["number.volume"]["state"] = "0"
        hub.entities["number.volume"]["attributes"]["max"] = 100_000
        chosen = connection | {"entities": ["number.volume"]}
        [self.device] = api.put(f"{home}/home-assistant", chosen)["devices"]

    def step(self, api):
        values = [1 + next(self.values) for _ in range(2)]
        action = {"device": self.device["id"], "action": "set_value"}
        body = {"actions": [action | {"value": value} for value in values]}
        proposal = api.post(f"{self.home}/proposals", body)["id"]
        self.proposed[proposal] = values
        api.post(f"{self.home}/proposals/{proposal}/approve")
        self.approved.add(proposal)

    def check(self, api):
        def is_settled(proposal):
            return proposal["status"] != "applied" or all(a["outcome"] for a in proposal["actions"])

        for proposal_id in self.proposed:
            address = f"{self.home}/proposals/{proposal_id}"
            if eventually(lambda at=address: api.get(at), is_settled)["status"] == "applied":
                self.approved.add(proposal_id)
            else:
                assert proposal_id not in self.approved
        wanted = [value for p in self.proposed if p in self.approved for value in self.proposed[p]]
        assert [call["value"] for call in self.hub.calls] == wanted
        events, cursor = Counter(), ""
        while cursor is not None:
            page = api.get(f"{self.home}/audit", {"cursor": cursor or None})
            events.update((event["proposal_id"], event["type"]) for event in page["events"])
            cursor = page["next"]
        for proposal_id in self.proposed:
            done = [events[proposal_id, kind] for kind in ("proposal_approved", "action_done")]
            assert done == ([1, 2] if proposal_id in self.approved else [0, 0])


class Evaluations:
    """One at a time, of three conversations. Each must end with all three, counted once."""

    def __init__(self, api):
        known = api.get("/v1/evaluation-definitions")
        self.form = {"scenarios": known["scenarios"][0]["id"], "runs": 3}
        self.form["personas"] = known["personas"][0]["id"]
        self.form |= {"timezone": "UTC", "user_model": "scripted", "judge_model": "rules"}
        self.acknowledged, self.waiting_for = set(), []

    def step(self, api):
        """Starting one is a step, and so is waiting for it."""
        if self.waiting_for:
            self._ended(api, self.waiting_for.pop())
            return
        file = {"file": ("july.csv", steady_csv(days=7))}
        started = api.upload("POST", "/v1/evaluations", file, self.form)["id"]
        self.acknowledged.add(started)
        self.waiting_for.append(started)

    def _ended(self, api, evaluation_id):
        address = f"/v1/evaluations/{evaluation_id}"
        return eventually(lambda: api.get(address), lambda e: not e["status"].endswith("ing"))

    def check(self, api):
        kept = {each["id"] for each in api.get("/v1/evaluations")["evaluations"]}
        assert self.acknowledged <= kept
        for evaluation_id in kept:
            ended = self._ended(api, evaluation_id)
            assert (ended["status"], ended["done"], ended["failed"]) == ("finished", 3, 0), ended
            results = api.get(f"/v1/evaluations/{evaluation_id}/results")
            assert results["conversations"] == results["planned"] == 3
            api.delete(f"/v1/evaluations/{evaluation_id}")
        self.acknowledged, self.waiting_for = set(), []
