"""However a command is started or stopped, it ends with a sentence or with nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from homewatt.app import command_tree
from tests.meter_year import steady_csv

NOT_TEXT = os.fsdecode(b"caf\xe9")


def in_own_process(*words, **streams):
    command = [sys.executable, "-m", "homewatt.app", *words]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=60, **streams)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--url", "http://127.0.0.1:99999", "home", "list"], "not a web address"),
        (["--url", "http://[", "home", "list"], "not a web address"),
        (["--url", "http://", "home", "list"], "not a web address"),
        (["--token", "tökén", "home", "list"], "not a Homewatt token"),
        (["--token", " wrong ", "home", "list"], "unknown, revoked or expired"),
        (["usage", "--home", ""], "left empty"),
        (["usage", "--home", "x" * 70_000], "too long"),
        (["usage", "--home", NOT_TEXT], "terminal's encoding"),
        (["import", "."], "Cannot read"),
    ],
)
def test_a_bad_argument_gets_one_sentence(cli, words, cause):
    cli("home", "set", "--timezone", "UTC")
    code, _, errors = cli(*words)
    assert code == 1 and cause in errors


def test_a_file_whose_name_is_in_another_encoding_is_imported(cli):
    Path(f"{NOT_TEXT}.csv").write_bytes(steady_csv(days=2))
    assert cli("import", f"{NOT_TEXT}.csv", "--timezone", "UTC")[0] == 0


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-16", "not UTF-8"), ("utf-8-sig", "MAX_UPLOAD_MB is wrong")]
)
def test_a_settings_file_from_windows_is_read_or_refused(cli, encoding, cause):
    Path(".env").write_text("HOMEWATT_MAX_UPLOAD_MB=lots\n", encoding)
    assert cause in cli("home", "list")[2]


@pytest.mark.parametrize(
    ("error", "code", "said"),
    [(KeyboardInterrupt(), 130, ""), (KeyError("secret"), 1, "fault of its own (KeyError)")],
)
def test_an_interruption_or_a_bug_shows_no_traceback(cli, monkeypatch, error, code, said):
    def build():
        raise error

    monkeypatch.setattr(command_tree, "build", build)
    ended = cli("home", "list")
    assert ended[0] == code and said in ended[2] and "secret" not in ended[2]


def test_a_reader_that_has_gone_is_not_an_error_to_show():
    reading, writing = os.pipe()
    os.close(reading)
    assert in_own_process("--version", stdout=writing).stderr == ""
    os.close(writing)
    assert in_own_process("--version", preexec_fn=lambda: os.close(1)).stderr == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_reported():
    with Path("/dev/full").open("w") as full:
        ended = in_own_process("--version", stdout=full)
    assert ended.returncode == 1 and ended.stderr.count("\n") == 1 and "No space" in ended.stderr
