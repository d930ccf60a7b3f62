"""How long `homewatt --help` takes."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

TARGET_S = 0.3


def once_s() -> float:
    began_s = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("homewatt"), "--help"], capture_output=True, check=True
    )
    return time.perf_counter() - began_s


if __name__ == "__main__":
    median_s = statistics.median(once_s() for _ in range(15))
    print(
        f"--help: {median_s:.3f} s (under {TARGET_S}): {'met' if median_s < TARGET_S else 'missed'}"
    )
