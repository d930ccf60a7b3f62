"""How long each service takes to import and build its app, as a cold Lambda function does."""

import json
import os
import statistics
import subprocess
import sys

from homewatt.shared.messages import SERVICES
from infra.emulators import DUMMY_ACCOUNT

RUNS, TARGET_S = 5, 1.5
START = """
import json, resource, sys, time
began_s = time.perf_counter()
from homewatt.app.aws import handlers
handlers._deployed()
queue_s = time.perf_counter() - began_s
handlers._web()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps([queue_s, time.perf_counter() - began_s, time.process_time(), peak_mb]))
"""


def cold_start(service: str) -> list[float]:
    """Starting makes no call to AWS, so nothing listens at the endpoint."""
    ours = {"HOMEWATT_SERVICE": service, "HOMEWATT_BUCKET": "unused", "HOMEWATT_SECRET_ID": ""}
    environment = os.environ | DUMMY_ACCOUNT | ours | {"AWS_ENDPOINT_URL": "http://127.0.0.1:9"}
    printed = subprocess.check_output([sys.executable, "-c", START], env=environment)
    return list(json.loads(printed))


def main() -> None:
    print(f"Median of {RUNS} new processes, with files cached. Target: under {TARGET_S} s.")
    for service in SERVICES:
        runs = [cold_start(service) for _ in range(RUNS)]
        queue_s, http_s, cpu_s, peak_mb = map(statistics.median, zip(*runs, strict=True))
        print(
            f"{service:<10} queue handler {queue_s:.2f} s, HTTP handler {http_s:.2f} s "
            f"({cpu_s:.2f} s of CPU, {peak_mb:.0f} MB): {'met' if http_s < TARGET_S else 'missed'}"
        )


if __name__ == "__main__":
    main()
