"""`kill -9` at random moments, while every kind of work is under way."""

import os
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial

import pytest

from homewatt.app import backups
from homewatt.app.host import Host
from homewatt.shared.errors import Unavailable
from homewatt.shared.home import Home
from tests import home_assistant_stand_in, surroundings
from tests.faults import workloads
from tests.faults.victim import victim

pytestmark = pytest.mark.faults

KILLS = int(os.environ.get("HOMEWATT_TEST_KILLS", "200"))
KILLS_A_HOME = 5  # checking reads a whole home, so each is kept small
DOWNTIME = timedelta(seconds=100)  # past a turn's deadline and a device's lease


def test_a_killed_server_loses_nothing_and_repeats_nothing(tmp_path, monkeypatch):
    chance, folder = random.Random(12), tmp_path / "data"
    hub, running, steps = home_assistant_stand_in.StandIn(), [], Counter()
    with (
        surroundings.stand_ins() as settings,
        home_assistant_stand_in.running(hub) as (url, token),
    ):
        for name, value in (settings | {"HOMEWATT_EMBEDDER": "off"}).items():
            monkeypatch.setenv(name, value)
        for number in range(KILLS):
            with victim(folder, number * DOWNTIME) as server:
                api, needs_homes = server.api, number % KILLS_A_HOME == 0
                if not needs_homes and chance.random() < 0.15:
                    api.get("/health")
                    time.sleep(chance.uniform(0, 0.2))
                    continue  # killed again, while it recovers
                for workload in running:
                    workload.check(api)
                if needs_homes:
                    link = {"url": url, "token": token}
                    running = [
                        workloads.Imports(api, new_home(api, f"imports-{number}")),
                        workloads.Turns(api, new_home(api, f"turns-{number}")),
                        workloads.Approvals(api, new_home(api, f"hub-{number}"), hub, link),
                        workloads.Evaluations(api),
                    ]
                work_until_killed(server, running, chance, steps)
                print(f"kill {number + 1}, after these steps: {dict(steps)}", flush=True)
        with victim(folder, KILLS * DOWNTIME) as server:
            for workload in running:
                workload.check(server.api)
        with victim(folder, KILLS * DOWNTIME + timedelta(days=2)) as server:
            workloads.eventually(partial(sandboxes, folder), lambda left: not left)
            assert server.api.get("/v1/dead-letters")["dead_letters"] == []
    with closing(sqlite3.connect(folder / backups.DATABASE)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def sandboxes(folder):
    """The API does not list them."""
    with Host(folder) as host:
        return [found.key for found in host.directory.homes.all(Home, "") if found.value.clock]


def new_home(api, name):
    api.put(f"/v1/homes/{name}", {"timezone": "UTC", "temperature_unit": "F"})
    return f"/v1/homes/{name}"


def work_until_killed(server, running, chance, steps):
    """The moment is drawn in lengths of one workload's step, to suit a machine of any speed."""
    lead, stepped = chance.choice(running), threading.Event()
    is_evaluation = isinstance(lead, workloads.Evaluations)

    def work(workload):
        try:
            with pytest.raises(Unavailable, match="No answer came"):
                while True:
                    workload.step(server.api)
                    steps[type(workload).__name__] += 1
                    if workload is lead:
                        stepped.set()
        finally:
            stepped.set()

    chosen = [w for w in running if w is lead or (chance.random() < 0.5 and w is not running[-1])]
    with ThreadPoolExecutor(len(chosen)) as pool:
        began_s = time.monotonic()
        working = [pool.submit(work, workload) for workload in chosen]
        stepped.wait()
        time.sleep(chance.uniform(0, 3 if is_evaluation else 1) * (time.monotonic() - began_s))
        server.kill()
    for each in working:
        each.result()
