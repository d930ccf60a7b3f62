import os
import sys

import pytest
from hypothesis import settings

from tests.catalogue_server import settings_for
from tests.harness import Harness

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_configure():
    """No test may find a real key, account, catalogue or data folder."""
    for name in list(os.environ):
        is_ours = name.startswith("HOMEWATT_") and not name.startswith("HOMEWATT_TEST_")
        if is_ours or name.endswith("_API_KEY") or name in ("AWS_PROFILE", "AWS_SESSION_TOKEN"):
            del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_ENDPOINT_URL="http://127.0.0.1:9",
        HOMEWATT_CHAT_QUICK_START="false",  # or answers would depend on what is in the cache
        HOMEWATT_OPEN_METEO_URL="http://127.0.0.1:9",
        **settings_for("http://127.0.0.1:9"),
    )


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Away from any .env file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOMEWATT_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def opensearch_url():
    from infra.opensearch import opensearch

    if url := os.environ.get("HOMEWATT_TEST_OPENSEARCH_URL"):
        yield url
    else:
        with opensearch() as url:
            yield url


@pytest.fixture
def start(tmp_path):
    """`start("analysis", stand_ins={"knowledge": [skill]}, now=...)`; with no names, all six."""
    started = []

    def start(*services, **options):
        started.append(Harness(tmp_path / "data", services, **options))
        return started[-1]

    yield start
    for harness in started:
        harness.host.close()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process, and return its exit code, output and errors."""
    from homewatt.app.cli import main

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["homewatt", *map(str, words)])
        monkeypatch.setenv("COLUMNS", "120")
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
