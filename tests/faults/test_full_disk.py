"""A disk that really fills: a 16 MB tmpfs, which only the test's own process sees."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.faults


def test_a_full_disk_is_reported_and_undoing_and_deleting_still_work(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    if not shutil.which("unshare") or subprocess.run([*on_small_disk, "true"]).returncode:
        pytest.skip("This system lets no user mount a file system")
    scenario = [sys.executable, "-m", "tests.faults.full_disk", disk]
    subprocess.run([*on_small_disk, *scenario], cwd=Path(__file__).parents[2], check=True)
