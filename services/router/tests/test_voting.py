import threading

import pytest

from homewatt.router import voting
from homewatt.router.voting import vote
from homewatt.shared.models import Prompt, configured_models
from tests.model_servers import PROVIDERS, Failure, ModelServer

BILL, SOLAR, PLAN = ('{"intent": "%s"}' % name for name in ("bill", "solar", "plan"))  # noqa: UP031
CHOICES = {"bill": "a bill", "solar": "solar output", "plan": "a plan"}


@pytest.fixture
def router(start, monkeypatch):
    def context(server, provider="ollama"):
        server.configure(monkeypatch, provider)
        return start("router").context("router", home=None)

    return context


@pytest.mark.parametrize("provider", ["openai", "ollama"])
@pytest.mark.parametrize(
    ("ballots", "leaders"),
    [
        ([BILL, SOLAR, PLAN, BILL], ["bill"]),
        ([SOLAR, BILL, SOLAR, BILL], ["bill", "solar"]),
        (["no idea", '{"intent": "approve"}', '{"intent": []}', PLAN], ["plan"]),
        ([Failure(400)], []),
    ],
)
def test_the_plurality_of_valid_ballots_leads(router, provider, ballots, leaders):
    with ModelServer(ballots) as server:
        assert vote(router(server, provider), "hmm", [], CHOICES).leaders == leaders


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_ballot_is_held_to_the_choices(router, provider):
    with ModelServer([PLAN]) as server:
        assert vote(router(server, provider), "hmm", [], CHOICES).leaders == ["plan"]
    assert server.asked[0].schema["properties"]["intent"]["enum"] == list(CHOICES)


def test_a_hosted_model_casts_its_ballots_at_once(router):
    everyone = threading.Barrier(4, timeout=5)

    def when_all_have_asked(_):
        everyone.wait()
        return BILL

    with ModelServer(when_all_have_asked) as server:
        assert vote(router(server, "openai"), "hmm", [], CHOICES).leaders == ["bill"]


def test_a_local_model_stops_voting_once_the_leader_cannot_be_caught(router):
    with ModelServer([BILL]) as server:
        assert vote(router(server), "hmm", [], CHOICES).leaders == ["bill"]
    assert len(server.asked) == 3


def test_a_slow_local_model_casts_only_the_ballots_that_there_is_time_for(router, monkeypatch):
    monkeypatch.setattr(voting, "TIMEOUT_S", 2)
    with ModelServer([BILL, SOLAR], reply_s=1) as server:
        ctx = router(server)
        assert vote(ctx, "hmm", [], CHOICES).leaders == ["bill"]
        ctx.resource(configured_models).complete(Prompt("Be brief.", ["Hello"]))
    assert [asked.user for asked in server.asked] == [["Message: hmm"], ["Hello"]]


def test_a_local_model_that_is_too_slow_to_vote_is_still_asked_to_answer(router, monkeypatch):
    monkeypatch.setattr(voting, "TIMEOUT_S", 0.1)
    with ModelServer([BILL], reply_s=0.3) as server:
        ctx = router(server)
        assert [vote(ctx, "hmm", [], CHOICES).leaders for _ in range(2)] == [[], []]
        assert ctx.resource(configured_models).complete(Prompt("Be brief.", ["Hello"])).text == BILL
