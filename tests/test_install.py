"""The main job, from a package installed outside the checkout with no extras."""

import json
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from infra.processes import Server, free_port
from tests.meter_year import FLAT_TARIFF, steady_csv

pytestmark = pytest.mark.install

CHECKOUT = Path(__file__).parents[1]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_does_the_main_job(source, tmp_path):
    uv, package = (sys.executable, "-m", "uv"), f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        run(*uv, "build", "--wheel", "--out-dir", tmp_path, CHECKOUT)
        [package] = tmp_path.glob("*.whl")
    run(*uv, "venv", "--python", sys.executable, "env")
    run(*uv, "pip", "install", "--python", "env", "-c", CHECKOUT / "constraints.txt", package)
    homewatt = tmp_path / "env/bin/homewatt"
    Path("july.csv").write_bytes(steady_csv())
    Path("flat.yaml").write_bytes(FLAT_TARIFF)

    run(homewatt, "import", "july.csv", "--timezone", "UTC")
    run(homewatt, "tariff", "set", "flat.yaml")
    question = "How much did I buy from the grid in July 2024, and what was that month's bill?"
    reply = json.loads(run(homewatt, "ask", question, "--json"))
    assert reply["facts"][0]["value"] == 372 and "$84.40" in reply["text"]

    port = free_port()
    url = f"http://127.0.0.1:{port}"
    demo = Server([homewatt, "demo", "--port", str(port)], {}, f"{url}/health", tmp_path / "log")
    try:
        demo.start().wait_until_healthy()
        assert f"{url}/#sign-in=" in demo.log.read_text()
        for page in ("/", "/docs"):
            assert "<title>" in httpx2.get(url + page, trust_env=False).text
        for asked in ("Plan tonight for me", "What is a demand charge?", "How can I save money?"):
            assert json.loads(run(homewatt, "ask", asked, "--home", "demo", "--json"))["text"]
    finally:
        demo.kill()
