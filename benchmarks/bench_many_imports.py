"""What one more import costs a home that has many, and what an hour's pull costs after years.

Times are CPU time in one process, which has rested before each and so released what it can.
"Listeners" is what the new readings then set off in analysis.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.readings_store import merge_readings
from homewatt.app.host import Host
from homewatt.app.in_process import in_process_client
from homewatt.shared.errors import Refusal
from homewatt.shared.http.client import Api
from homewatt.shared.runtime import idle

IMPORTS, AT_ONCE, CIRCUITS, SAMPLE = 1000, 24, 8, 24
MOST_GROWTH = 1.5
START = datetime(2018, 1, 1, tzinfo=UTC)


def meter_file(first_day: int, days: int) -> bytes:
    kwh = np.random.default_rng(first_day).random(24 * days).round(3)
    times = (START + timedelta(days=first_day, hours=hour) for hour in range(24 * days))
    rows = (f"{at.isoformat()},{used}\n" for at, used in zip(times, kwh, strict=True))
    return ("start,import_kwh\n" + "".join(rows)).encode()


def hub_hours(first_hour: int, hours: int) -> Readings:
    start_s = int(START.timestamp()) + 3600 * np.arange(first_hour, first_hour + hours)
    end_s, kwh = start_s + 3600, np.random.default_rng(first_hour).random((CIRCUITS, hours))
    circuits = {f"Circuit {n}": Series(start_s, end_s, own) for n, own in enumerate(kwh)}
    return Readings(imported=Series(start_s, end_s, kwh.sum(axis=0)), circuits=circuits)


def send(api: Api, home: str, content: bytes) -> None:
    api.send("POST", f"/v1/homes/{home}/readings", files={"file": ("meter.csv", content)})


def cpu_ms(work: Callable[[], object]) -> float:
    began_s = time.process_time()
    work()
    return 1000 * (time.process_time() - began_s)


def report(what: str, own_ms: list[float], listeners_ms: list[float]) -> float:
    median_ms = statistics.median(own_ms)
    print(f"{what}: {median_ms:.1f} ms, listeners {statistics.mean(listeners_ms):.1f} ms")
    return median_ms


def daily_files(host: Host, api: Api) -> float:
    """Returns how many times dearer the last imports are than the first."""
    for home in ("daily", "warm-up"):
        api.put(f"/v1/homes/{home}", {"timezone": "UTC"})
    own_ms, listeners_ms = [], []
    for day in range(IMPORTS):
        is_sampled = day < SAMPLE or day >= IMPORTS - SAMPLE
        if is_sampled:
            idle.release_unused(idle_s=0)
            send(api, "warm-up", meter_file(0, 1))  # the reader's fixed start would hide any growth
        own_ms.append(cpu_ms(partial(send, api, "daily", meter_file(day, 1))))
        if is_sampled:
            listeners_ms.append(cpu_ms(host.settle))
        else:  # hearing them all would take minutes
            with host.database.transaction() as connection:
                connection.execute("DELETE FROM queue")
    cold_ms = []
    for day in range(IMPORTS, IMPORTS + 5):
        host.resources.clear()
        cold_ms.append(cpu_ms(partial(send, api, "daily", meter_file(day, 1))))
    print(f"The next, in a new process: {statistics.median(cold_ms):.1f} ms")
    first_ms = report("First imports", own_ms[:SAMPLE], listeners_ms[:SAMPLE])
    return report(f"Import {IMPORTS:,}", own_ms[-SAMPLE:], listeners_ms[-SAMPLE:]) / first_ms


def hourly_pulls(host: Host, api: Api, days: int) -> float:
    api.put(f"/v1/homes/fed{days}", {"timezone": "UTC"})
    ctx = host.runtime("analysis").context(host.directory.home(f"fed{days}"))
    merge_readings(ctx, hub_hours(0, 24 * days), "Home Assistant")
    host.settle()
    own_ms, listeners_ms = [], []
    for hour in range(24 * days, 24 * days + SAMPLE):
        idle.release_unused(idle_s=0)
        own_ms.append(cpu_ms(partial(merge_readings, ctx, hub_hours(hour, 1), "Home Assistant")))
        listeners_ms.append(cpu_ms(host.settle))
    return report(f"Storing an hour's pull after {days:,} days", own_ms, listeners_ms)


def imports_at_once(api: Api) -> int:
    """Returns how many were stored."""
    api.put("/v1/homes/crowded", {"timezone": "UTC"})

    def is_stored(content: bytes) -> bool:
        try:
            send(api, "crowded", content)
        except Refusal:
            return False
        return True

    files = [meter_file(30 * number, 365) for number in range(AT_ONCE)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        return sum(pool.map(is_stored, files))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Host(Path(folder)) as host:
        api = Api(in_process_client(host.app(["router", "analysis"])), host.operator_secret)
        import_growth = daily_files(host, api)
        early_ms, late_ms = (hourly_pulls(host, api, days) for days in (45, 45 + 5 * 365))
        stored = imports_at_once(api)
    pull_growth = late_ms / early_ms
    print(f"Growth: imports {import_growth:.2f}, pulls {pull_growth:.2f} (target {MOST_GROWTH})")
    print(f"{stored} of {AT_ONCE} imports at once were stored")
    if max(import_growth, pull_growth) > MOST_GROWTH or stored < AT_ONCE:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
