"""A real server on loopback: many users, long work beside short questions, and ten years of data.

It takes about five minutes. Each home is a synthetic year at 15 minutes, with circuits and devices.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import numpy as np

from benchmarks.bench_import import ZONE, write_meter_file
from homewatt.shared.errors import Refusal
from homewatt.shared.http.client import Api
from tests.served import served
from tests.surroundings import stand_ins

MOST_GROWTH_PERCENT, MOST_STALL_S, MOST_TIMES_A_YEAR, MOST_MB = 10, 1.0, 12, 1500
MOST_MEDIAN_MS = {"question": 100, "approval": 250}
QUESTIONS = [
    "What was my bill last month?",
    "Which appliances use the most?",
    "How much did I use on weekends last month?",
    "Why did my bill change?",
    "How much solar did I make last week?",
    "What is a demand charge?",
    "What is the thermostat set to?",
    "What if I charged the car at midnight?",
]
PAGES = ["usage", "bills", "insights/summary", "insights/profile", "devices", "conversations"]
WHOLE_HISTORY = ["usage", "bills", "costs", "insights/appliances", "insights/heat-map", "advice"]


def report(text: str, is_met: bool) -> None:
    print(f"{text}: {'met' if is_met else 'missed'}", flush=True)


def _listed(pid: int, column: str) -> list[str]:
    """A column of `ps`, for a server and the processes that it started."""
    table = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", f"{column}="], text=True)
    return [value for group, value in map(str.split, table.splitlines()) if int(group) == pid]


def family(pid: int) -> list[int]:
    return list(map(int, _listed(pid, "pid")))


def memory_mb(pid: int) -> float:
    return sum(map(int, _listed(pid, "rss"))) / 1024


def cpu_s(pid: int) -> float:
    """To the second."""
    clocks = (reversed(clock.split(":")) for clock in _listed(pid, "time"))
    return sum(float(part) * 60.0**place for clock in clocks for place, part in enumerate(clock))


def timed(work: Callable[[], object]) -> float:
    began_s = time.perf_counter()
    work()
    return time.perf_counter() - began_s


def ask(api: Api, home: str, question: str) -> None:
    if api.post(f"{home}/chat", {"message": question})["status"] == "failed":
        raise Refusal(f"No answer to: {question}")


def approve_a_change(api: Api, home: str, degrees: int) -> None:
    action = {"device": "hvac", "action": "set_temperature", "value": degrees}
    proposal = api.post(f"{home}/proposals", {"actions": [action]})
    try:
        api.post(f"{home}/proposals/{proposal['id']}/approve")
    except Refusal as refusal:
        if refusal.code != "STALE_PROPOSAL":  # another user of that home got in first
            raise


def many_users(site: Any, homes: list[str], users: int, seconds: int, pause_s: float) -> None:
    took_s: dict[str, list[float]] = defaultdict(list)
    errors: list[str] = []

    def use(seed: int, api: Api) -> None:
        chance = random.Random(seed)
        while time.monotonic() < end_s:
            time.sleep(chance.uniform(0, 2 * pause_s))
            home = chance.choice(homes)
            works: dict[str, Callable[[], object]] = {
                "question": partial(ask, api, home, chance.choice(QUESTIONS)),
                "page": partial(api.get, f"{home}/{chance.choice(PAGES)}"),
                "approval": partial(approve_a_change, api, home, chance.randint(68, 78)),
            }
            [kind] = chance.choices(list(works), [10, 9, 1])
            try:
                took_s[kind].append(timed(works[kind]))
            except Refusal as refusal:
                errors.append(refusal.detail)

    tokens = [site.api.post("/v1/tokens", {"role": "human"})["token"] for _ in range(users)]
    limits, samples_mb = httpx2.Limits(max_keepalive_connections=users), []
    with (
        httpx2.Client(base_url=site.url, timeout=60, trust_env=False, limits=limits) as client,
        ThreadPoolExecutor(users) as pool,
    ):
        end_s, cpu_before_s = time.monotonic() + seconds, cpu_s(site.server.pid)
        using = [pool.submit(use, seed, Api(client, token)) for seed, token in enumerate(tokens)]
        while time.monotonic() < end_s:
            samples_mb.append(memory_mb(site.server.pid))
            time.sleep(1)
    for user in using:
        user.result()
    done = sum(map(len, took_s.values()))
    print(f"{users} users, {len(homes)} homes, {pause_s} s pauses: {done / seconds:.0f} a second")
    used_s = cpu_s(site.server.pid) - cpu_before_s
    print(f"  server CPU: {1000 * used_s / done:.1f} ms a call, {used_s / seconds:.0%} of a core")
    for kind, times_s in sorted(took_s.items()):
        median_ms, p95_ms, most_ms = 1000 * np.percentile(times_s, [50, 95, 100])
        text = f"  {kind}: median {median_ms:.0f} ms, p95 {p95_ms:.0f} ms, most {most_ms:.0f} ms"
        if target_ms := MOST_MEDIAN_MS.get(kind):
            report(f"{text} (median under {target_ms})", median_ms < target_ms)
        else:
            print(text)
    report(
        f"  {len(errors)} errors in {done + len(errors):,} (none) {errors[:1] or ''}", not errors
    )
    quarters_mb = [float(np.median(part)) for part in np.array_split(samples_mb, 4)]
    growth_percent = 100 * (quarters_mb[3] / quarters_mb[1] - 1)
    report(
        f"  memory by quarter {', '.join(f'{mb:.0f}' for mb in quarters_mb)} MB: "
        f"{growth_percent:+.1f}% from the second (under {MOST_GROWTH_PERCENT}%)",
        growth_percent < MOST_GROWTH_PERCENT,
    )


def beside(site: Any, home: str, name: str, work: Callable[[], object]) -> None:
    """Another home's questions, one after another, for as long as the work lasts."""
    waits_s, peak_mb = list[float](), 0.0
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(timed, work)
        while not (working.done() and waits_s):
            waits_s.append(timed(partial(ask, site.api, home, QUESTIONS[0])))
            peak_mb = max(peak_mb, memory_mb(site.server.pid))
            time.sleep(0.05)
    report(
        f"beside {name} ({working.result():.1f} s, {peak_mb:.0f} MB): a question takes "
        f"{1000 * np.median(waits_s):.0f} ms, at most {1000 * max(waits_s):.0f} "
        f"(under {1000 * MOST_STALL_S:.0f})",
        max(waits_s) < MOST_STALL_S,
    )


def hard_problem(steps: int = 288) -> dict[str, Any]:
    """Twenty loads that compete for a tight connection, so the solver takes all its time."""
    chance = np.random.default_rng(0)
    powers_kw = chance.uniform(1, 7, 20).round(2).tolist()
    window = {"earliest_step": 0, "deadline_step": steps, "mode": "on_off"}
    return {
        "step_minutes": 15,
        "import_price": chance.uniform(0.05, 0.4, steps).tolist(),
        "export_price": [0] * steps,
        "base_load_kw": chance.uniform(0.2, 2, steps).tolist(),
        "solar_kw": [0] * steps,
        "import_limit_kw": 12,
        "export_limit_kw": 0,
        "loads": [
            {"name": f"load {n}", "power_kw": kw, "energy_kwh": 6 * kw} | window
            for n, kw in enumerate(powers_kw)
        ],
    }


def solve_at_length(api: Api) -> None:
    try:
        api.post("/v1/schedules/solve", hard_problem())
    except Refusal as refusal:
        if not refusal.detail.startswith("No schedule was found in"):  # its time ran out
            raise


def long_work(site: Any, home: str, folder: Path) -> None:
    api = site.api
    ask(api, home, QUESTIONS[0])
    beside(site, home, "nothing", partial(time.sleep, 2))
    beside(site, home, "a solve", partial(solve_at_length, api))
    for years in (1, 10):
        write_meter_file(folder / "meter.csv", years)
        own, file = f"/v1/homes/years-{years}", ("meter.csv", (folder / "meter.csv").read_bytes())
        api.put(own, {"timezone": ZONE})
        api.put(f"{own}/tariff", {"example": "demo-time-of-use"})
        importing = partial(api.upload, "POST", f"{own}/readings", {"file": file})
        beside(site, home, f"a {years}-year import", importing)
    for page in WHOLE_HISTORY:
        year_s, decade_s = (
            min(timed(partial(api.get, f"/v1/homes/years-{years}/{page}")) for _ in range(3))
            for years in (1, 10)
        )
        report(
            f"{page}: {1000 * year_s:.0f} ms on a year, {1000 * decade_s:.0f} on ten "
            f"(under {MOST_TIMES_A_YEAR} times)",
            decade_s < MOST_TIMES_A_YEAR * year_s,
        )
    held_mb = memory_mb(site.server.pid)
    report(f"memory after all that: {held_mb:.0f} MB (under {MOST_MB})", held_mb < MOST_MB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--homes", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--pause", type=float, default=1, help="a user's mean pause, in seconds")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        stand_ins() as settings,
        served(Path(folder) / "data", settings=settings) as site,
    ):
        homes = [f"/v1/homes/home-{number}" for number in range(options.homes)]
        for home in homes:
            site.api.put(home, {"template": "demo"})
        for question in QUESTIONS:  # the server loads its models and libraries at first use
            ask(site.api, homes[0], question)
        many_users(site, homes, options.users, options.seconds, options.pause)
        long_work(site, homes[0], Path(folder))


if __name__ == "__main__":
    main()
