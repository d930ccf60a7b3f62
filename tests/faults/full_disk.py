"""What `test_full_disk` runs, on the small file system that it names."""

import shutil
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest

from homewatt.app import backups
from homewatt.shared.errors import Unavailable
from services.analysis.tests.meter_samples import rows
from tests.harness import Harness


def main(disk: Path) -> None:
    def another_program_fills(leaving_bytes=0):
        with suppress(OSError), (disk / "other").open("ab", buffering=0) as file:
            while shutil.disk_usage(disk).free > leaving_bytes:
                file.write(bytes(4096))

    def send(home, year, days):
        text = "Time,kWh\n" + rows("{a:%Y-%m-%dT%H:%M}Z,1", 15, days, datetime(year, 1, 1))
        return world.api.upload("POST", f"{home}/readings", {"file": ("a.csv", text.encode())})

    world = Harness(disk / "data", ["router", "analysis", "control"])
    world.host.disk.keep_reserve()
    home = world.home(timezone="UTC")
    ids = [send(home, year, days=2)["files"][0]["id"] for year in (2001, 2002, 2003)]

    another_program_fills(leaving_bytes=5_300_000)
    free_bytes = shutil.disk_usage(disk).free
    with pytest.raises(Unavailable, match="no room"):
        send(home, 2004, days=365)
    assert shutil.disk_usage(disk).free == free_bytes
    assert world.client.get("/health").json()["status"] == "ok"

    another_program_fills()
    health = world.client.get("/health")
    assert health.status_code == 503 and "disk is full" in health.json()["detail"]
    for import_id in ids[:2]:
        another_program_fills()
        world.api.delete(f"{home}/imports/{import_id}")
    assert [left["id"] for left in world.api.get(f"{home}/imports")["imports"]] == ids[2:]

    world.host.close()
    another_program_fills()
    backups.back_up(world.folder, disk.parent / "elsewhere.zip")
    another_program_fills()
    world.restart()
    world.api.delete(home)
    assert not list(disk.glob("data/blobs/*/*"))
    (disk / "other").unlink()
    assert world.client.get("/health").status_code == 200


if __name__ == "__main__":
    main(Path(sys.argv[1]))
