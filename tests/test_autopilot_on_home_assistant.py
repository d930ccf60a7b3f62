"""A mandate on a real Home Assistant, whose entities show each change a second late."""

import time
from datetime import timedelta

import pytest

from homewatt.control.devices import hub as driver
from homewatt.control.devices import watchdog
from homewatt.control.devices.hub_identity import identity_of
from homewatt.shared.domain.home_assistant import Connection, HomeAssistant
from tests.home_assistant_devices import as_templates, garage
from tests.hub_home import BATTERY, CHARGER
from tests.meter_year import steady_csv
from tests.test_home_assistant import DAY, HOUR, entity, settled_garage

pytestmark = pytest.mark.home_assistant

NORMAL = {each["entity_id"]: each["state"] for each in garage()}
CHARGING, MODE = "switch.garage_charging", "select.inverter_mode"


def test_a_mandate_runs_a_night_is_made_safe_by_the_hub_and_is_paused(
    start, tmp_path_factory, monkeypatch
):
    from infra import home_assistant

    monkeypatch.setattr(driver, "SETTLE_S", 0)
    house = start("control", "analysis", now=DAY + 23.75 * HOUR)
    house.path = house.home(timezone="UTC")
    night = {"name": "night", "hours": "00:00-03:00", "price": 0.05}
    tariff = {"name": "Night", "energy": [night, {"name": "day", "price": 0.4}]}
    house.api.put(f"{house.path}/tariff", {"tariff": tariff})
    meter = steady_csv(str(DAY.date() - timedelta(days=14)), days=14)
    house.api.upload("POST", f"{house.path}/readings", {"file": ("meter.csv", meter)})
    folder = tmp_path_factory.mktemp("home-assistant")
    more = as_templates(garage(), lag_s=1) | {"auth": None}  # the frontend loads it in a real home
    with home_assistant.running(folder, more) as (url, token):
        hub = {"url": url, "token": token}
        assert len(identity_of(HomeAssistant(Connection(**hub))).user_id) == 32

        def report(name, value):
            client = HomeAssistant(Connection(**hub))
            client.call(f"input_text.{name}", "set_value", value=str(value))
            time.sleep(1.5)

        def live_until(hours):
            while house.now < DAY + (24 + hours) * HOUR:
                house.advance(minutes=5)
                state = settled_garage(house, hub)
            return state

        house.api.put(f"{house.path}/home-assistant", hub | {"entities": [CHARGING]})
        house.api.put(f"{house.path}/home-assistant/devices/ev_charger", CHARGER)
        house.api.put(f"{house.path}/home-assistant/devices/battery", BATTERY)
        report("inverter_state_of_charge", 5)
        need = {"device": "car", "target_percent": 85, "by": "07:00"}
        terms = {"devices": ["battery"], "needs": [need], "until": str(DAY.date() + timedelta(9))}
        proposed = house.api.put(f"{house.path}/autopilot", terms)["proposed"]
        assert (
            house.api.post(f"{house.path}/autopilot/approve", {"id": proposed["id"]})["warnings"]
            == []
        )
        assert settled_garage(house, hub)[CHARGING] == "off"

        state = live_until(1.25)
        assert (state[CHARGING], state[MODE]) == ("on", "Force charge")
        report("garage_battery_level", 85)
        assert live_until(1.5)[CHARGING] == "off"

        report("garage_battery_level", 84)  # a small need, which waits for the last cheap steps
        monkeypatch.setattr(watchdog, "SILENCE", timedelta(seconds=5))
        for _ in range(4):  # each look calls the last script off
            house.advance(minutes=5)
            time.sleep(2)
        assert [entity(hub, name).state for name in (CHARGING, MODE)] == ["off", "Force charge"]
        time.sleep(7)
        assert [entity(hub, name).state for name in (CHARGING, MODE)] == ["on", "Self-consumption"]

        house.advance(minutes=25)
        assert settled_garage(house, hub)[MODE] == "Force charge"
        house.api.post(f"{house.path}/autopilot/pause")
        settled_garage(house, hub)
        time.sleep(7)
        controls = {k: v for k, v in settled_garage(house, hub).items() if "sensor" not in k}
        assert controls.items() <= NORMAL.items()
        logged = {
            each["type"] for each in house.api.get(f"{house.path}/audit", {"limit": 500})["events"]
        }
        assert not logged & {"action_failed", "return_failed", "changed_by_hand"}
