"""Make the changes of docs/extending.md to a copy of the source, and run its commands."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.served import served

CHECKOUT = Path(__file__).parents[1]
PAGE = (CHECKOUT / "docs/extending.md").read_text()


def side(diff, marks):
    return "\n".join(line[1:] for line in diff.splitlines() if line[0] in marks)


def test_the_examples_work(tmp_path):
    copies = [tmp_path / "services" / name for name in ("analysis", "control")]
    for copy in copies:
        shutil.copytree(CHECKOUT / "services" / copy.name / "homewatt", copy / "homewatt")
    changes = re.findall(r"`(services/\S+)`:\n\n```(\w+)\n(.*?)```", PAGE, re.DOTALL)
    assert len(changes) == 3
    for path, kind, text in changes:
        file = tmp_path / path
        if kind == "diff":
            assert side(text, " -") in file.read_text()
            text = file.read_text().replace(side(text, " -"), side(text, " +"), 1)
        file.write_text(text)

    settings = {"PYTHONPATH": os.pathsep.join(map(str, copies))}
    with served(tmp_path / "data", settings=settings) as running:
        environment = os.environ | {"HOMEWATT_URL": running.url, "HOMEWATT_TOKEN": running.token}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for command, expected in re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE):
            done = subprocess.run(
                command, shell=True, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0 and expected.strip() in done.stdout, (command, done)
