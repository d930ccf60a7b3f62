"""Population speed beside BuildOcc 1.0.1, the cost of a step as an agent ages, and memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from benchmarks.peers import peer_python
from homewatt.app.host import Host
from homewatt.app.in_process import in_process_client
from homewatt.occupant.library import Occupant, Population, simulate
from homewatt.occupant.skills.agents import StepBody, step_agent
from homewatt.occupant.testing import environment
from homewatt.shared.http.client import Api

Stepper = Callable[[datetime], object]

START, STEP, STEPS_A_DAY, DAYS = datetime(2025, 8, 11), timedelta(minutes=15), 96, 90

# Its fastest case: young agents, whose memories are few. Its import is not counted.
PEER = """
import time
from datetime import datetime, timedelta
from occupant_agent import ActivityScheduler, DeviceState, EnvironmentState, RoomState
from occupant_agent.testing import MockLLMAgent

began = time.process_time()
for seed in range(50):
    agent = MockLLMAgent.from_stratum("O1", seed=seed)
    scheduler = ActivityScheduler(stratum="O1", seed=seed)
    for step in range(96):
        at = datetime(2025, 8, 11) + timedelta(minutes=15 * step)
        seen = EnvironmentState(
            timestep=at, zone_temp_c=24, outdoor_temp_c=33, tou_rate=0.22,
            devices=[DeviceState(device_id="hvac", state=True, power_w=3500)],
            rooms=[RoomState(room_id="living_room", occupied=True)],
        )
        agent.step(seen, atus_code=scheduler.sample(at))
print(50 * 96 / (time.process_time() - began))
"""


def show(name: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{name:58}{figure:>14}   {verdict}")


def population_speed(folder: Path) -> None:
    command = [str(peer_python("buildocc==1.0.1")), "-c", PEER]
    peer = float(subprocess.check_output(command, cwd=folder).split()[-1])
    show("BuildOcc, mock model, occupant-steps a CPU second", f"{peer:,.0f}")
    for name, strata in (("one adult a home", ["O1"]), ("all strata", ["O1", "O2", "O3", "O4"])):
        began = time.process_time()
        summary = simulate(Population.model_validate({"strata": strata, "homes": 2000, "days": 14}))
        ours = summary.of_all_strata().occupant_steps / (time.process_time() - began)
        show(f"Population with energy, {name}", f"{ours:,.0f}")
        show("  times BuildOcc", f"{ours / peer:,.0f}", "500 or more", ours / peer >= 500)


def ageing(name: str, young: Stepper, old: Stepper, grow_old: Stepper) -> None:
    """Day 1 and day 90 take turns, so that a change in the machine's load falls on both."""
    lived = (DAYS - 1) * STEPS_A_DAY
    for index in range(lived):
        grow_old(START + index * STEP)

    def took_s(step: Stepper, index: int) -> float:
        began = time.process_time()
        step(START + index * STEP)
        return time.process_time() - began

    turns = [(took_s(young, n), took_s(old, lived + n)) for n in range(STEPS_A_DAY)]
    first, last = map(median, zip(*turns, strict=True))
    figures = f"{1e3 * first:.2f}, {1e3 * last:.2f}"
    show(f"{name}: median CPU ms a step, day 1 and day {DAYS}", figures)
    show("  ratio", f"{last / first:.2f}", "2 or less", last / first <= 2)


def in_the_library() -> Stepper:
    occupant = Occupant("O1", 1)
    return lambda at: occupant.step(environment(timestep=at))


def served_by(host: Host) -> tuple[Stepper, Stepper]:
    """One agent, through the HTTP app and through the skill behind it."""
    api = Api(in_process_client(host.app(["occupant"])), host.operator_secret)
    new = {"stratum": "O1", "seed": 1, "llm_provider": "behavioural"}
    agent_id = api.post("/agents/initialize", new)["agent_id"]
    ctx = host.runtime("occupant").context(None)

    def over_http(at: datetime) -> object:
        seen = environment(timestep=at).model_dump(mode="json")
        return api.post(f"/agents/{agent_id}/step", {"environment": seen})

    def directly(at: datetime) -> object:
        return step_agent(ctx, StepBody(agent_id=agent_id, environment=environment(timestep=at)))

    return over_http, directly


def memory() -> None:
    arguments = ["simulate", "--homes", "10000", "--days", "31", "--json"]
    began = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "homewatt.app", *arguments], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    assert status == 0, "homewatt simulate failed"
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    show("10,000 homes for 31 days: seconds", f"{time.perf_counter() - began:.1f}")
    show("  peak memory, MB", f"{peak_mb:,.0f}", "2,000 or less", peak_mb <= 2000)


def main() -> None:
    memory()  # first, because a child's peak starts from its parent's
    with tempfile.TemporaryDirectory() as folder:
        population_speed(Path(folder))
        old = in_the_library()
        ageing("Library", in_the_library(), old, old)
        with Host(Path(folder, "new")) as new_store, Host(Path(folder, "old")) as old_store:
            ageing("REST", served_by(new_store)[0], *served_by(old_store))


if __name__ == "__main__":
    main()
