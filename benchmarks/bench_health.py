"""How long the health check takes, and on meter files of your own, how often it is right.

    python -m benchmarks.bench_health [--zone ZONE FILE...]

Times are CPU time, on the demo's year of 15-minute readings with solar, weather and 16 circuits.
Each file is taken as a home in which nothing broke. It is cut off at every seventh day to count
false alarms, given faults at random times, and asked "did it work?" of dates picked at random.
"""

import argparse
import statistics
import tempfile
import time
from datetime import date
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from benchmarks.bench_insights import add_circuits
from benchmarks.health_trials import Case, print_trials
from homewatt.analysis.meter_files.options import ReadOptions
from homewatt.analysis.meter_files.reader import read_meter_files
from homewatt.analysis.skills.before_after import compare_before_after
from homewatt.analysis.skills.health import check_health
from homewatt.analysis.study.selection import Household
from homewatt.shared.home import Home
from homewatt.shared.skills import Skill
from tests.harness import Harness

TARGET_MS = 300


def print_times() -> None:
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(Path(folder), ("analysis", "knowledge", "control", "occupant"))
        harness.home(template="demo")
        ctx = harness.context("analysis")
        add_circuits(ctx)
        on = date.fromordinal(ctx.today.toordinal() - 180)
        calls: list[tuple[Skill[Any, Any], dict[str, date]]] = [
            (check_health, {}),
            (compare_before_after, {"on": on}),
        ]
        for skill, arguments in calls:
            times_ms = []
            for _ in range(8):
                began = time.process_time()
                skill(ctx, skill.parse(arguments)).model_dump_json()
                times_ms.append(1000 * (time.process_time() - began))
            took_ms = statistics.median(times_ms[1:])  # the first loads the readings
            verdict = "met" if took_ms < TARGET_MS else "missed"
            print(f"{skill.name:<26}{took_ms:>8.1f} ms  target {TARGET_MS:>5} ms  {verdict}")
        harness.host.close()


def case_of(path: Path, zone: str) -> Case:
    file, *_ = read_meter_files([(path.name, path.read_bytes())], ReadOptions(), ZoneInfo(zone))
    home = Home(id=path.name, name=path.name, timezone=zone)
    return Case(path.name, Household(home, date.max, file.readings), weather=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--zone", default="UTC")
    asked = parser.parse_args()
    print_times()
    if asked.files:
        print_trials([case_of(path, asked.zone) for path in asked.files], tries=10, seed=0)


if __name__ == "__main__":
    main()
