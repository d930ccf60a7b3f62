import json

import pytest

from homewatt.occupant.population import running
from homewatt.shared.errors import Forbidden, Invalid, NotFound

SMALL = {"homes": 9, "days": 2}


def test_a_queued_population_reports_what_a_direct_run_does(cli):
    words = ["simulate", "--homes", 9, "--days", 2, "--signal", "A", "--json"]
    direct, queued = cli(*words), cli(*words, "--queue")
    assert queued[0] == 0 and json.loads(queued[1]) == json.loads(direct[1])


def test_the_queue_refuses_options_that_name_local_files(cli):
    code, _, error = cli("simulate", "--queue", "--meters", "out")
    assert code != 0 and "--meters" in error


def test_a_cancelled_simulation_has_no_report_until_it_is_resumed(start):
    host = start("occupant")
    path = host.api.post("/v1/simulations", SMALL, wait=False)["poll_at"]
    host.api.post(f"{path}/cancel", wait=False)
    host.settle()
    assert (host.api.get(path)["status"], host.api.get(path)["report"]) == ("cancelled", None)
    host.api.post(f"{path}/resume", wait=False)
    host.settle()
    assert host.api.get(path)["report"]["homes"] == 9
    assert len(host.api.get("/v1/simulations")["simulations"]) == 1
    host.advance(days=31)
    with pytest.raises(NotFound):
        host.api.get(path)


def test_a_failed_slice_fails_the_simulation_and_is_not_left_out(start, monkeypatch):
    simulate_slice = running.simulate_slice

    def but_for_retirees(population, part):
        if part.stratum == "O2":
            raise Invalid("No retirees.")
        return simulate_slice(population, part)

    monkeypatch.setattr(running, "simulate_slice", but_for_retirees)
    host = start("occupant")
    path = host.api.post("/v1/simulations", SMALL, wait=False)["poll_at"]
    host.settle()
    ended = host.api.get(path)
    assert (ended["status"], ended["report"]) == ("failed", None)
    assert ended["detail"] == "1 of 4 slices of homes failed. No retirees."


def test_a_token_for_one_home_cannot_queue_a_population(start):
    with pytest.raises(Forbidden):
        start("occupant").api_as("human", "default").post("/v1/simulations", SMALL)
