import os
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import pytest

from homewatt.shared.http.client import Api
from infra.processes import free_port
from infra.stack import running_stack


@pytest.fixture(scope="session")
def stack(tmp_path_factory, opensearch_url):
    on_localstack = os.environ.get("HOMEWATT_TEST_EMULATOR") == "localstack"
    with ExitStack() as running:
        folder, settings = (
            tmp_path_factory.mktemp("stack"),
            {"HOMEWATT_OPENSEARCH_URL": opensearch_url},
        )
        stack = running.enter_context(running_stack(folder, free_port(), settings, on_localstack))
        client = running.enter_context(
            httpx2.Client(base_url=stack.url, timeout=60, trust_env=False)
        )
        yield SimpleNamespace(api=Api(client, stack.token), **vars(stack))


@pytest.fixture
def eventually():
    def wait_for(condition, timeout_s=60):
        give_up_s = time.monotonic() + timeout_s
        while not (found := condition()):
            assert time.monotonic() < give_up_s, "it never came true"
            time.sleep(0.2)
        return found

    return wait_for
