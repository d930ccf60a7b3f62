"""Every analysis skill on a year of 15-minute readings with solar and 16 circuits, once loaded.

    python -m benchmarks.bench_insights

A time is the median of a skill's calls in one process, with its requests to other services and
its result written as JSON. The home is the synthetic demo, with seven more circuits.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.skills import buying, insights, usage, what_if
from homewatt.shared.context import Context
from homewatt.shared.skills import Skill
from tests.analysis_shortcuts import store_readings
from tests.harness import Harness

CIRCUITS = 16
# module, ms, calls
TARGETS = ((usage, 50, 9), (insights, 50, 9), (what_if, 3000, 3), (buying, 3000, 3))
HEAVIER: dict[str, dict[str, Any]] = {
    "query_usage": {"circuits": ["hvac", "ev"], "from_hour": 22, "to_hour": 6, "by": "hour"},
    "compare_periods": {"period": "last-150-days"},
    "what_if_changes": {"solar": {}, "battery": {}, "ev": {}, "tariff": {"price": 0.2}},
    "what_if_heat_pump": {"replaces": "gas", "fuel_per_year": 900},
    "what_if_water_heater": {"replaces": "resistance"},
}


def add_circuits(ctx: Context) -> None:
    readings, random = load_readings(ctx), np.random.default_rng(0)
    like = readings.consumption
    assert like is not None
    rooms = {
        f"room {number}": Series(like.start_s, like.end_s, 0.01 * random.random(len(like.kwh)))
        for number in range(CIRCUITS - len(readings.circuits))
    }
    store_readings(ctx, Readings(circuits=rooms))


def times_ms(ctx: Context, skill: Skill[Any, Any], calls: int) -> Iterator[float]:
    arguments = skill.parse(HEAVIER.get(skill.name, {}))
    skill(ctx, arguments)  # loads the readings and any library
    for _ in range(calls):
        began = time.perf_counter()
        skill(ctx, arguments).model_dump_json()
        yield 1000 * (time.perf_counter() - began)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(Path(folder), ("analysis", "knowledge", "control", "occupant"))
        harness.home(template="demo")
        ctx = harness.context("analysis")
        add_circuits(ctx)
        for module, target_ms, calls in TARGETS:
            for skill in vars(module).values():
                if isinstance(skill, Skill) and skill.path:
                    took_ms = statistics.median(times_ms(ctx, skill, calls))
                    verdict = "met" if took_ms < target_ms else "missed"
                    print(
                        f"{skill.name:<26}{took_ms:>8.1f} ms  target {target_ms:>5} ms  {verdict}"
                    )
        harness.host.close()


if __name__ == "__main__":
    main()
