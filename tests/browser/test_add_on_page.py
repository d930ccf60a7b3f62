"""The page as Home Assistant frames it, under the ingress path of a stand-in Supervisor."""

import re
import shutil
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests import home_assistant_stand_in
from tests.browser.conftest import PATIENCE_MS, offline_server
from tests.browser.pages import choose_file, follow, june_by_the_hour, press, settle, show
from tests.home_assistant_devices import Entity
from tests.supervisor_stand_in import INGRESS, PANEL, Hub, supervising

pytestmark = pytest.mark.browser
HOME = "/v1/homes/default"


@contextmanager
def add_on(supervisor, data):
    settings = supervisor.environment(data / "options.json", people=["partner"])
    with offline_server(data / "homewatt", settings) as site:
        supervisor.add_on_url = site.url
        yield site


@pytest.fixture
def system(tmp_path):
    hub = Hub([Entity("switch.heater", "off", friendly_name="Heater")])
    hub.phones = {"mobile_app_pixel_9": []}
    first = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) - timedelta(days=10)
    sums = {int(first.timestamp() + 3600 * n) * 1000: 0.5 * n for n in range(239)}
    hub.statistics["sensor.grid"] = ("kWh", sums)
    grid = {"type": "grid", "stat_energy_from": "sensor.grid"}
    hub.preferences = {"energy_sources": [grid], "device_consumption": []}
    (data := tmp_path / "data").mkdir()
    with (
        home_assistant_stand_in.running(hub) as login,
        supervising(*login) as supervisor,
        ExitStack() as running,
    ):
        site = running.enter_context(add_on(supervisor, data))
        yield SimpleNamespace(**locals())


@pytest.fixture
def open_panel(chromium, system):
    """Gives the add-on's frame. A request outside the ingress path fails the test."""
    contexts, problems, hub_url = [], [], system.supervisor.url

    def heard(message):
        if message.type == "error" and not re.search(r"status of 40[1349]", message.text):
            problems.append(message.text)

    def requested(request):
        own = (hub_url + INGRESS + "/", hub_url + PANEL, hub_url + "/favicon.ico", "data:")
        if not request.url.startswith(own):
            problems.append(f"The page asked for {request.url}")

    def open_panel(username, address=PANEL, **options):
        contexts.append(context := chromium.new_context(timezone_id="UTC", **options))
        context.add_cookies(
            [{"name": "signed_in_as", "value": f"id-of-{username}", "url": hub_url}]
        )
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", heard)
        page.on("request", requested)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.goto(hub_url + address)
        return page.frame("add-on")

    yield open_panel
    for context in contexts:
        assert "homewatt_session" not in [cookie["name"] for cookie in context.cookies()]
        context.close()
    assert problems == []


def test_a_first_run_needs_no_link_address_or_token(system, open_panel):
    frame = open_panel("owner")
    press(frame, "Set up my home")
    press(frame, "Read my energy")
    follow(frame, "Skip this for now")
    expect(frame.locator(".figure").first).to_contain_text("119 kWh")
    follow(frame, "Go to the overview")
    expect(frame.locator(".plot[data-drawn]").first).to_be_visible()

    show(frame, "#/default/settings/data")
    with frame.page.expect_download() as download:
        follow(frame, "Download all readings as CSV")
    assert len(download.value.path().read_text().splitlines()) == 1 + 238

    show(frame, "#/default/chat")
    frame.get_by_label("Your message").fill("How much did I use yesterday?")
    frame.page.keyboard.press("Enter")
    expect(frame.locator(".exchange").last).to_contain_text(re.compile(r"12(\.0+)? kWh"))
    over_a_socket = frame.evaluate(
        """() => new Promise((resolve) => {
          const link = new WebSocket(new URL("api/chat/ws/a", location.href.replace("http", "ws")));
          link.onopen = () => link.send('{"message": "How much did I use yesterday?"}');
          link.onmessage = link.onclose = ({ data }) => resolve(data);
        })"""
    )
    assert re.search(r"12(\.0+)? kWh", over_a_socket)

    show(frame, "#/default/start/readings")
    choose_file(frame, "june.csv", june_by_the_hour("timestamp,kWh", 1))
    expect(frame.get_by_text("720 kWh").first).to_be_visible()

    show(frame, "#/default/settings/access")
    expect(frame.get_by_role("button", name="Sign out")).to_have_count(0)
    follow(frame, "API reference")
    expect(frame.get_by_role("link", name="openapi.json")).to_be_visible()
    frame.locator("a.brand").click()
    expect(frame.get_by_role("navigation", name="Main")).to_be_visible()

    system.supervisor.sessions.clear()
    frame.evaluate("location.hash = '#/default/overview/again'")
    expect(frame.get_by_text("Open Homewatt again from its sidebar").first).to_be_visible()


def test_a_notice_leads_to_an_approval_after_a_backup_is_restored(system, open_panel, tmp_path):
    system.site.api.put(HOME, {"timezone": "UTC"})
    frame = open_panel("owner", f"{PANEL}/#/default/settings/home-assistant")
    press(frame, "Find devices")
    expect(frame.get_by_text("Connected, with")).to_be_visible()
    expect(frame.get_by_label("URL")).to_have_value(re.compile(r"http://\w+-homewatt:\d+/v1/"))
    show(frame, "#/default/settings/notices")
    frame.get_by_label("Pixel 9").check()
    press(frame, "Save phones")
    press(frame, "Send a test")
    expect(frame.get_by_text("Sent to Pixel 9")).to_be_visible()
    link = system.hub.phones["mobile_app_pixel_9"][0]["data"]["url"]
    assert link == f"{PANEL}/#/default/settings/notices"

    # A cold backup: stop, copy /data, and start with another token.
    assert system.site.server.stop() == 0
    restored = shutil.copytree(system.data, tmp_path / "restored")
    site = system.running.enter_context(add_on(system.supervisor, restored))
    action = {"device": "heater", "action": "run_for_duration", "value": 60}
    proposal = site.api.post(f"{HOME}/proposals", {"actions": [action]})

    guest = open_panel("guest", link)
    expect(guest.get_by_text("Ask one to add your username, guest")).to_be_visible()
    frame = open_panel("partner", link, viewport={"width": 390, "height": 800})
    expect(frame.get_by_label("Pixel 9")).to_be_checked()
    frame.page.evaluate(
        """(path) => {
          history.pushState(null, "", path);
          dispatchEvent(new Event("location-changed"));
        }""",
        f"{PANEL}/#/default/plans",
    )
    press(frame, "Approve")
    expect(frame.locator(".proposal").first).to_contain_text("Partner (Home Assistant)")
    settle(frame)
    assert system.hub.entities["switch.heater"]["state"] == "on"
    assert site.api.get(f"{HOME}/proposals/{proposal['id']}")["status"] != "pending"
