"""Importing a year, and ten years, of 16 circuits at 15 minutes through POST /readings.

Each size runs in a process of its own, so that peak memory is that size's. The CPU time covers the
upload, reading, storing and the report, in a server that has imported before. pandas,
which only splits and converts the same bytes, is timed beside it.
"""

import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from homewatt.app.host import Host
from homewatt.app.in_process import in_process_client
from homewatt.shared.http.client import Api

ZONE, CIRCUITS = "America/Chicago", 16
YEAR_S, WORKBOOK_S, MOST_TIMES_A_YEAR, MOST_MB = 1.0, 2.0, 12, 1000
_WARM_UP = b"Time,Mains (kW)\n2014-01-01 00:00,1\n2014-01-01 00:15,2\n"


def write_meter_file(path: Path, years: int) -> float:
    """A monitor's export in local time, clock changes included. Returns the kWh bought."""
    times = pd.date_range("2014-01-01", f"{2014 + years}-01-01", freq="15min", tz=ZONE)[:-1]
    kw = (np.random.default_rng(0).random((len(times), CIRCUITS)) ** 4).round(4)
    table = pd.DataFrame(kw, columns=[f"Circuit {n + 1} (kW)" for n in range(CIRCUITS)])
    table.insert(0, "Mains (kW)", (kw.sum(axis=1) + 0.3).round(4))
    table.insert(0, "Time", times.tz_localize(None).strftime("%m/%d/%Y %H:%M:%S"))
    if path.suffix == ".xlsx":
        table.assign(Time=times.tz_localize(None)).to_excel(path, index=False)
    else:
        table.to_csv(path, index=False)
    return float(table["Mains (kW)"].sum() / 4)


def cpu_s() -> float:
    """This process's and its children's, since one of those reads a workbook."""
    return sum(os.times()[:4])


def measure(path: Path, runs: int) -> dict[str, float]:
    content, seconds = path.read_bytes(), []
    with tempfile.TemporaryDirectory() as folder, Host(Path(folder)) as host:
        api = Api(in_process_client(host.app(["router", "analysis"])), host.operator_secret)
        for run, sent in enumerate([_WARM_UP, *[content] * runs]):
            api.put(f"/v1/homes/run{run}", {"timezone": ZONE})
            began = cpu_s()
            report = api.upload("POST", f"/v1/homes/run{run}/readings", {"file": ("a.csv", sent)})
            seconds.append(cpu_s() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    began = cpu_s()
    if path.suffix == ".xlsx":
        pd.read_excel(io.BytesIO(content), engine="calamine")
    else:
        pd.read_csv(io.BytesIO(content), parse_dates=["Time"])
    return {
        "pandas_s": cpu_s() - began,
        "seconds": statistics.median(seconds[1:]),
        "peak_mb": peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6,
        "kwh": report["facts"][0]["value"],
    }


def in_own_process(years: int, runs: int, kind: str = "csv") -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"meter.{kind}"
        bought_kwh = write_meter_file(path, years)
        command = [sys.executable, "-m", "benchmarks.bench_import", str(path), str(runs)]
        result: dict[str, float] = json.loads(subprocess.check_output(command))
        size_mb = path.stat().st_size / 1e6
    if abs(result["kwh"] - bought_kwh) > 0.001:
        raise SystemExit(f"Imported {result['kwh']} kWh, but the file holds {bought_kwh}.")
    print(
        f"{years:>2} x 365 days, {kind}, {size_mb:.0f} MB: {result['seconds']:.2f} s, peak "
        f"{result['peak_mb']:.0f} MB (pandas alone: {result['pandas_s']:.2f} s)"
    )
    return result


def main() -> None:
    year, decade = in_own_process(1, runs=5), in_own_process(10, runs=1)
    for name, figure, target, unit in (
        ("A year of 16 circuits", year["seconds"], YEAR_S, "s"),
        ("The same as xlsx", in_own_process(1, 3, "xlsx")["seconds"], WORKBOOK_S, "s"),
        ("Ten years against one", decade["seconds"] / year["seconds"], MOST_TIMES_A_YEAR, "times"),
        ("Peak memory for ten years", decade["peak_mb"], MOST_MB, "MB"),
    ):
        verdict = "met" if figure <= target else "missed"
        print(f"{name}: {figure:.4g} {unit} (target: at most {target:g} {unit}) {verdict}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(Path(sys.argv[1]), int(sys.argv[2]))))
    else:
        main()
