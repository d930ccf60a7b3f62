"""Real Chromium on a real server. A console error fails whichever test caused it."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from tests.catalogue_server import settings_for
from tests.served import served

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NOWHERE = "http://127.0.0.1:9"
OFFLINE = {
    "HOMEWATT_EMBEDDER": "off",
    "HOMEWATT_OPEN_METEO_URL": NOWHERE,
    **settings_for(NOWHERE),
}
PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    assert program, "These tests need Chromium on PATH."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def offline_server(folder, stand_ins=None):
    """Started from another thread, because Playwright holds this one's event loop."""
    with ThreadPoolExecutor(1) as thread, ExitStack() as stack:
        yield thread.submit(
            stack.enter_context, served(folder, settings=OFFLINE | (stand_ins or {}))
        ).result()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with offline_server(tmp_path_factory.mktemp("site") / "data") as running:
        yield running


@pytest.fixture
def new_site(tmp_path):
    with offline_server(tmp_path / "data") as running:
        yield running


@pytest.fixture
def visit(chromium):
    """`visit(site, home)` signs in by link. `refusals` are the statuses that the test provokes."""
    contexts, problems = [], []

    def visit(site, home=None, refusals=(), **options):
        def heard(message):
            status = re.match(r"Failed to load resource.* status of (\d+)", message.text)
            if message.type == "error" and not (status and int(status[1]) in refusals):
                problems.append(f"{message.text} at {message.location['url']}")

        def requested(request):
            if not request.url.startswith((site.url, "data:")):
                problems.append(f"The page asked for {request.url}")

        contexts.append(chromium.new_context(timezone_id="America/Denver", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", heard)
        page.on("request", requested)
        page.on("pageerror", lambda error: problems.append(error.stack))
        link = site.api.post("/v1/sign-in-links")["path"]
        page.goto(site.url + link + (f"&home={home}" if home else ""))
        page.locator("h1").wait_for()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []
