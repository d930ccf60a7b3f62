"""Notices, live prices, health and end uses, from the terminal."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from services.analysis.tests.lived_in import LivedIn
from tests import home_assistant_stand_in, price_integrations
from tests.inbox import inbox


def test_a_service_is_added_tried_and_removed(cli, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    cli("home", "set", "--timezone", "UTC")
    with inbox() as server:
        added = cli("notices", "add", "--address", f"json://{server.address}/secret", "--name", "A")
        assert "Notices go to A." in added[1] and "secret" not in added[1]
        assert cli("notices", "test")[0] == 0
        assert [message["title"] for message in server.received] == ["Homewatt: a test"]
        server.status = 500
        assert cli("notices", "test")[0] == 1
    cli("notices", "set", "--quiet-from", "23:30")
    shown = cli("notices", "set", "--topic", "none")[1]
    assert "Topics: none." in shown and "23:30 to 07:00" in shown
    [service] = json.loads(cli("notices", "--json")[1])["services"]
    assert "nowhere" in cli("notices", "remove", service["id"])[1]


def test_a_price_sensor_is_found_followed_and_stopped(cli):
    hub, now = home_assistant_stand_in.StandIn(), datetime.now(UTC)
    first = now.replace(minute=0, second=0, microsecond=0) - timedelta(hours=24)
    sensor = price_integrations.entso_e(hub, lambda _: 0.2, first, 48)
    cli("home", "set", "--timezone", "UTC", "--currency", "EUR")
    with home_assistant_stand_in.running(hub) as (url, token):
        assert sensor in cli("live-prices", "connect", url, "--access-token", token)[1]
        words = "--import-sensor", sensor, "--margin", "0.04", "--tax-percent", "25"
        assert "€0.30" in cli("live-prices", "follow", *words)[1]
    cli("live-prices", "stop")
    assert "No prices come" in cli("live-prices")[1]


def test_a_fault_is_shown_and_dismissed_and_use_is_split(cli):
    home = LivedIn(days=40)
    home.circuits["radon fan"][home.since("2018-04-05")] = 0
    Path("monitor.csv").write_bytes(home.csv())
    cli("import", "monitor.csv", "--timezone", "UTC")
    [finding] = json.loads(cli("health", "--json")[1])["findings"]
    assert finding["id"] in cli("health")[1]
    cli("health", "dismiss", finding["id"])
    assert "You dismissed: " in cli("health")[1]

    cli("equipment", "--no-ev")
    assert "no electric car" in cli("equipment")[1]
    assert json.loads(cli("end-uses", "--json")[1])["equipment"]["ev"] is False
    cli("budget", "set", "150")
    assert "$150" in cli("budget")[1]
