"""Backups and restores beside other work, and after a kill."""

import shutil
import zipfile

import pytest

from homewatt.app import backups, housekeeping
from homewatt.app.host import Host
from homewatt.shared.embedded.blobs import FileBlobs
from homewatt.shared.runtime import sweeping


@pytest.fixture
def world(start):
    world = start("router")
    world.api.put("/v1/homes/default", {"timezone": "UTC", "title": "Quokka Lane"})
    world.context("analysis").blobs.put("month", b"readings")
    return world


def test_a_backup_holds_what_was_written_while_it_ran_and_copies_no_database_to_disk(
    world, tmp_path, monkeypatch
):
    get, databases = FileBlobs.get, []

    def get_beside_a_writer(blobs, key):
        if key.endswith("month"):
            world.context("analysis").blobs.put("another", b"later")
        databases.extend(tmp_path.rglob(backups.DATABASE))
        return get(blobs, key)

    monkeypatch.setattr(FileBlobs, "get", get_beside_a_writer)
    backups.back_up(world.folder, tmp_path / "saved.zip")
    assert set(databases) == {world.folder / backups.DATABASE}
    with zipfile.ZipFile(tmp_path / "saved.zip") as archive:
        names = [name.rpartition("/")[2] for name in archive.namelist()]
        assert names == [backups.LABEL, "month", "another", backups.DATABASE]
        assert b"Quokka Lane" in archive.read(backups.DATABASE)


def test_what_a_killed_restore_or_an_earlier_release_left_goes_at_the_next_start(world, tmp_path):
    backups.back_up(world.folder, tmp_path / "saved.zip")
    unpacked = world.folder / "restore.unfinished"

    def start_another_command(_):
        Host(world.folder).close()
        shutil.copytree(unpacked, tmp_path / "as-killed")  # it is in use, and so still there

    backups.restore(tmp_path / "saved.zip", world.folder, check=start_another_command)
    left = [unpacked, world.folder / ".backup-x1", world.folder / ".restore-x2"]
    for path in left:
        shutil.copytree(tmp_path / "as-killed", path)
    Host(world.folder).close()
    assert not any(path.exists() for path in left)


def test_a_server_does_not_sweep_the_blobs_of_a_restore_under_way(world, tmp_path, monkeypatch):
    backups.back_up(world.folder, tmp_path / "saved.zip")
    world.api.delete("/v1/homes/default?force=true")
    swept = []
    monkeypatch.setattr(sweeping, "sweep", lambda *_: swept.append(True))

    def keep_house(_):
        housekeeping.keep_house(world.host)
        world.host.disk.scrub()
        assert len(list(world.folder.glob("blobs/*/*/month"))) == 1

    backups.restore(tmp_path / "saved.zip", world.folder, amend=keep_house)
    assert not swept
    assert world.context("analysis").blobs.get("month") == b"readings"
