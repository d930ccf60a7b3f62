import pytest

from homewatt.router.voting import vote
from tests.model_servers import Failure, ModelServer

BILL, SOLAR, PLAN = ('{"intent": "%s"}' % name for name in ("bill", "solar", "plan"))  # noqa: UP031


@pytest.mark.parametrize(
    ("ballots", "leaders"),
    [
        ([BILL, SOLAR, PLAN, BILL], ["bill"]),
        ([SOLAR, BILL, SOLAR, BILL], ["bill", "solar"]),
        (["no idea", '{"intent": "approve"}', '{"intent": []}', PLAN], ["plan"]),
        ([Failure(400)], []),
    ],
)
def test_the_plurality_of_valid_ballots_leads(start, monkeypatch, ballots, leaders):
    with ModelServer(ballots) as server:
        server.configure(monkeypatch)
        ctx = start("router").context("router", home=None)
        choices = {"bill": "a bill", "solar": "solar output", "plan": "a plan"}
        assert vote(ctx, "hmm", [], choices).leaders == leaders
