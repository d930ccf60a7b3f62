"""One household's server: its memory when just started, at its peak, and at rest after a day's use.

It takes about five minutes, and needs Linux and a cached copy of the embedding model. Memory is
the sum of the resident sets of the server and the model's worker, shared libraries included; a
peak is the sum of their peaks. Without files, a year of 16 circuits and a lease of
20 pages are generated.
"""

import argparse
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks.bench_import import ZONE, write_meter_file
from benchmarks.bench_load import PAGES, ask, family, report, timed
from homewatt.app.host import RELEASE_S
from homewatt.shared.http.client import Api
from homewatt.shared.models.embedder import is_on_disk
from homewatt.shared.runtime.idle import IDLE_S
from services.knowledge.tests.pdfs import Text, pdf
from tests.served import served
from tests.surroundings import stand_ins

MOST_MB, WATCHED_S = 200, 120
HOME = "/v1/homes/ours"
QUESTIONS = [
    "What was my last bill?",
    "Which appliances use the most?",
    "How much did I use on weekends?",
    "Why did my bill change?",
    "How can I lower my bill?",
    "Is anything wrong with my usage?",
    "Would solar panels pay off?",
    "What is a demand charge?",
    "What does my lease say about repairs?",
    "What is the weather tomorrow?",
]


def figure(pid: int, file: str, name: str) -> int:
    words = Path(f"/proc/{pid}/{file}").read_text().split()
    return int(words[words.index(f"{name}:") + 1])


def in_all_mb(pid: int, name: str = "VmRSS") -> float:
    return sum(figure(member, "status", name) for member in family(pid)) / 1024


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def import_file(api: Api, route: str, path: Path) -> None:
    api.upload("POST", f"{HOME}/{route}", {"file": (path.name, path.read_bytes())})


def first_start(site: Any, meter: Path) -> None:
    began_s, api = time.perf_counter(), site.api
    api.put(HOME, {"timezone": ZONE, "location": {"latitude": 30.27, "longitude": -97.74}})
    peak_mb = 0.0
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(api.post, f"{HOME}/chat", {"message": "What can you do?"})
        while not asking.done():
            with suppress(OSError, ValueError):  # a process ended as it was read
                peak_mb = max(peak_mb, in_all_mb(site.server.pid))
            time.sleep(0.2)
    by = "words alone" if "still setting up" in asking.result()["text"] else "the whole classifier"
    print(
        f"First start: a question is answered after {time.perf_counter() - began_s:.1f} s, "
        f"by {by}, in at most {peak_mb:.0f} MB"
    )
    api.put(f"{HOME}/tariff", {"example": "demo-time-of-use"})
    for kind in ("hvac", "ev_charger", "water_heater", "battery"):
        api.put(f"{HOME}/devices/{kind}", {"kind": kind})
    import_file(api, "readings", meter)


def a_days_use(api: Api, meter: Path, document: Path) -> None:
    import_file(api, "readings", meter)
    import_file(api, "documents", document)
    for page in PAGES:
        api.get(f"{HOME}/{page}")
    while api.get(f"{HOME}/documents")["documents"][0]["status"] == "indexing":
        time.sleep(0.5)
    api.get(f"{HOME}/search", {"q": "who pays for repairs"})
    for question in QUESTIONS:
        ask(api, HOME, question)
    need = {"device": "ev_charger", "energy_kwh": 10, "by": "07:00"}
    plan = api.post(f"{HOME}/plans", {"needs": [need]})
    api.post(f"{HOME}/proposals/{plan['id']}/approve")


def report_memory(state: str, pid: int) -> None:
    held_mb, own_mb = in_all_mb(pid), in_all_mb(pid, "RssAnon")
    text = f"{state}: {held_mb:.0f} MB, of which {own_mb:.0f} is not mapped files (under {MOST_MB})"
    report(text, held_mb < MOST_MB)


def rest(pid: int) -> None:
    time.sleep(IDLE_S + RELEASE_S + 5 - WATCHED_S)
    before_s, before_bytes = cpu_s(pid), figure(pid, "io", "write_bytes")
    time.sleep(WATCHED_S)
    written_kb = (figure(pid, "io", "write_bytes") - before_bytes) / 1000
    print(
        f"Idle, with a plan running: {(cpu_s(pid) - before_s) / WATCHED_S:.2%} of a core, and "
        f"{written_kb:.0f} KB written in {WATCHED_S} s"
    )


def write_lease(path: Path) -> None:
    clauses = [
        f"Clause {n}. The tenant pays for repair number {n} within a week." for n in range(600)
    ]
    pages = [
        [Text(line, 700 - 12 * n) for n, line in enumerate(clauses[page::20])] for page in range(20)
    ]
    path.write_bytes(pdf(*pages))  # type: ignore[no-untyped-call]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meter", type=Path, help="a meter file of your own")
    parser.add_argument("--document", type=Path, help="a document of your own")
    options = parser.parse_args()
    if not is_on_disk():
        raise SystemExit("The embedding model is needed. Run `homewatt doctor` to fetch it.")
    with tempfile.TemporaryDirectory() as name, stand_ins() as settings:
        folder = Path(name)
        write_meter_file(folder / "meter.csv", years=1)
        write_lease(folder / "lease.pdf")
        meter = options.meter or folder / "meter.csv"
        settings |= {
            "XDG_CACHE_HOME": str(folder / "cache"),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HOMEWATT_CHAT_QUICK_START": "true",
        }
        with served(folder / "data", settings=settings) as site:
            first_start(site, meter)
        with served(folder / "data", settings=settings) as site:
            pid = site.server.pid
            time.sleep(10)  # for whatever it does by itself on starting
            report_memory("Just started", pid)
            a_days_use(site.api, meter, options.document or folder / "lease.pdf")
            print(f"In use: {in_all_mb(pid):.0f} MB, at peak {in_all_mb(pid, 'VmHWM'):.0f} MB")
            rest(pid)
            report_memory("At rest after a day's use", pid)
            waking_s = timed(partial(ask, site.api, HOME, QUESTIONS[3]))
            print(f"The next question takes {waking_s:.2f} s")


if __name__ == "__main__":
    main()
