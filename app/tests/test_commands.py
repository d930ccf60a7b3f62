import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from homewatt.shared.embedded import database
from tests.served import served


def names(cli):
    return [home["name"] for home in json.loads(cli("home", "list", "--json")[1])["homes"]]


def test_help_loads_no_service_and_no_heavy_library():
    script = "import sys, homewatt.app.command_tree as tree; tree.build(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "typer" in loaded.split()
    heavy = {"fastapi", "numpy", "pydantic", "httpx2", "rich", "homewatt.analysis"}
    assert not heavy & set(loaded.split())


def test_commands_and_backups_work_beside_a_running_server(cli, tmp_path):
    with served(tmp_path / "data") as running:
        assert cli("home", "set", "--home", "kept", "--timezone", "UTC")[0] == 0
        assert running.api.get("/v1/homes/kept")["timezone"] == "UTC"
        assert running.url in cli("token", "link")[1]
        assert cli("backup", "saved.zip")[0] == 0
        running.api.put("/v1/homes/later", {"timezone": "UTC"})
        assert cli("restore", "saved.zip", "--yes")[0] == 0
        assert [home["name"] for home in running.api.get("/v1/homes")["homes"]] == ["kept"]
        assert "needs a token" in cli("--url", running.url, "home", "list")[2]
        assert "already serving" in cli("serve", "--port", "0")[2]
        assert running.token not in running.server.log.read_text()
    assert names(cli) == ["kept"], "a killed server's address is ignored"
    [set_aside] = (tmp_path / "data").glob("before-restore-*.zip")
    cli("restore", set_aside, "--yes")
    assert names(cli) == ["kept", "later"]


def test_a_damaged_database_is_named_and_a_backup_mends_it(cli, tmp_path, start):
    world = start("router")
    world.home()
    world.context("analysis").blobs.put("month", b"readings")
    world.host.close()
    cli("backup", "saved.zip")
    (tmp_path / "data/homewatt.db").write_bytes(b"not a database" * 400)
    next(tmp_path.rglob("month")).unlink()
    code, _, errors = cli("home", "list")
    assert code == 1 and "is damaged" in errors and "homewatt restore" in errors
    assert cli("restore", "saved.zip", "--yes")[0] == 0
    assert names(cli) == ["default"]
    assert next((tmp_path / "data/blobs").rglob("month")).read_bytes() == b"readings"


def test_a_file_that_is_no_backup_changes_nothing(cli):
    cli("home", "set", "--timezone", "UTC")
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("backup.json", '{"format": 1}')
    assert "not a whole Homewatt backup" in cli("restore", "other.zip", "--yes")[2]
    assert names(cli) == ["default"]


def test_a_newer_or_locked_database_is_refused_clearly(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0.01)
    cli("home", "list")
    with closing(sqlite3.connect(tmp_path / "data/homewatt.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked by another program" in cli("home", "set", "--timezone", "UTC")[2]
        other.execute("ROLLBACK")
        other.execute("PRAGMA user_version = 99")
    assert "newer Homewatt (format 99" in cli("home", "list")[2]


@pytest.mark.parametrize("source", ["environment", "file"])
def test_a_wrong_setting_is_named(cli, monkeypatch, tmp_path, source):
    if source == "file":
        (tmp_path / ".env").write_text("HOMEWATT_MAX_UPLOAD_MB=lots\n")
    else:
        monkeypatch.setenv("HOMEWATT_MAX_UPLOAD_MB", "lots")
    code, _, errors = cli("home", "list")
    assert code == 1 and "HOMEWATT_MAX_UPLOAD_MB is wrong" in errors


def test_doctor_reports_a_provider_that_refuses_its_key(cli, monkeypatch):
    from tests.model_servers import Failure, ModelServer

    with ModelServer([Failure(401)]) as server:
        server.configure(monkeypatch, "gemini")
        assert cli("doctor")[0] == 0 and not server.asked
        code, output, _ = cli("doctor", "--ask-providers", "--json")
    problems = [f["detail"] for f in json.loads(output)["findings"] if f["state"] == "problem"]
    assert code == 1 and len(problems) == 1 and "answered 401" in problems[0]
