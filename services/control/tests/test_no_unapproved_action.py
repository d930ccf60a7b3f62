"""Whatever happens, in whatever order, a device gets each approved action once and no other."""

import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule

from homewatt.control.proposals.events import ProposalRanOut, StepsCameDue
from homewatt.shared.contracts.control import ProposalApproved
from homewatt.shared.errors import Conflict, Forbidden
from services.control.tests.household import Household, act
from tests.harness import Harness

NORMAL_RPM = 2800


class Home(RuleBasedStateMachine):
    """Each proposal sets the pump to a speed of its own, so every write names its cause."""

    proposals = Bundle("proposals")

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        folder = Path(self.folder.name)
        self.house = Household(lambda *names, **options: Harness(folder, names, **options))
        self.speeds, self.price_seen, self.approved, self.lasting = {}, {}, set(), set()

    def teardown(self):
        self.house.harness.advance(days=1)
        assert self.house.agenda().holds == {}
        assert self.house.state("pool_pump")["speed_rpm"] in {NORMAL_RPM, *self.lasting}
        self.house.harness.host.close()
        self.folder.cleanup()

    @rule(
        target=proposals,
        start_min=st.sampled_from([None, 10, 60]),
        minutes=st.sampled_from([None, 30, 120]),
        is_plan=st.booleans(),
        approve_now=st.booleans(),
    )
    def propose(self, start_min, minutes, is_plan, approve_now):
        speed, now = 1000 + len(self.speeds), self.house.harness.now
        at = now + timedelta(minutes=start_min or 0)
        action = act("pool_pump", "set_speed", speed, at=start_min and at.isoformat())
        action["until"] = minutes and (at + timedelta(minutes=minutes)).isoformat()
        proposal = self.house.plan(action) if is_plan else self.house.propose(action)
        self.speeds[proposal["id"]] = speed
        self.price_seen[proposal["id"]] = self.house.night_price
        self.lasting |= set() if minutes else {speed}
        if approve_now:
            self.approve(proposal)
        return proposal

    @rule(proposal=proposals)
    def approve(self, proposal):
        with suppress(Conflict):
            if not self.house.decide(proposal)["replayed"]:
                assert self.price_seen[proposal["id"]] == self.house.night_price
            self.approved.add(proposal["id"])

    @rule(proposal=proposals)
    def approve_as_agent(self, proposal):
        with suppress(Forbidden):
            path = f"{self.house.path}/proposals/{proposal['id']}/approve"
            self.house.harness.api_as("agent").post(path)

    @rule(proposal=proposals, verb=st.sampled_from(["reject", "cancel"]))
    def call_off(self, proposal, verb):
        with suppress(Conflict):
            self.house.decide(proposal, verb)

    @rule()
    def change_tariff(self):
        self.house.change_prices(self.house.night_price + 0.01)

    @rule(proposal=proposals)
    def redeliver(self, proposal):
        events = [kind(proposal_id=proposal["id"]) for kind in (ProposalApproved, ProposalRanOut)]
        self.house.harness.context("control").commit(*events, StepsCameDue())
        self.house.harness.settle()

    @rule()
    def restart(self):
        self.house.restart()

    @rule(minutes=st.sampled_from([10, 30, 70]))
    def wait(self, minutes):
        self.house.harness.advance(minutes=minutes)

    @invariant()
    def every_write_was_approved_and_is_logged_once(self):
        written = [speed for _, speed in self.house.writes("pool_pump")]
        assert set(written) <= {NORMAL_RPM, *(self.speeds[each] for each in self.approved)}
        events = self.house.get("audit", limit=1000)["events"]
        once = [(e["type"], e["proposal_id"]) for e in events if e["type"] != "proposal_flagged"]
        assert len(once) == len(set(once))
        assert {each for kind, each in once if kind == "proposal_approved"} == self.approved
        changes = [e for e in events[::-1] if e["type"] in ("action_done", "returned_to_normal")]
        logged = [
            e["after"]["pool_pump"]["speed_rpm"] for e in changes if e["before"] != e["after"]
        ]
        assert written == logged


TestHome = Home.TestCase
TestHome.settings = settings(max_examples=12, stateful_step_count=20)
