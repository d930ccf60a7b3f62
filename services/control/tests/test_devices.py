import json
from datetime import timedelta

import pytest

from homewatt.control.devices import physics
from homewatt.control.devices.kinds import SWITCH, TYPICAL, Typical
from homewatt.control.devices.model import Ratings
from homewatt.shared.errors import Forbidden, Invalid
from services.control.tests.household import Household, act

HEMA_FILE = {
    "home_id": "example",
    "devices": {
        "hvac": {
            "display_name": "Café thermostat",
            "device_type": "hvac",
            "current_state": {"target_temperature_f": 77, "mode": "heat", "humidity": 40},
            "settings": {"temperature_range_f": {"min": 50, "max": 86}},
            "energy_info": {"rated_power_kw": 4.2, "avg_daily_consumption_kwh": 20},
        },
        "ev_charger": {
            "device_type": "ev_charger",
            "current_state": {"vehicle_connected": False, "charging_status": "idle"},
            "energy_info": {"rated_power_kw": 9.6},
        },
        "pool_pump": {"device_type": "pool_pump", "connection_status": "not_connected"},
        "oven_2": {"device_type": "oven", "control_actions": [{"action": "preheat"}]},
        "microwave": {"device_type": "microwave", "smart_enabled": False},
        "sauna": {"device_type": "sauna"},
    },
    "automation_rules": [
        {
            "rule_id": "night",
            "trigger": {"type": "time", "value": "22:00"},
            "conditions": [
                {
                    "device": "hvac",
                    "property": "target_temperature_f",
                    "operator": "greater_than",
                    "value": 70,
                }
            ],
            "actions": [{"device": "hvac", "action": "set_temperature", "params": {"value": 59}}],
        },
        {
            "rule_id": "dinner",
            "trigger": {"type": "time", "value": "17:00"},
            "actions": [{"device": "oven_2", "action": "preheat", "params": {"temperature": 400}}],
        },
        "nonsense",
    ],
}


@pytest.fixture
def house(start):
    return Household(start)


def imported(house, content):
    return house.harness.api.upload("POST", f"{house.path}/devices", {"file": ("d.json", content)})


@pytest.mark.parametrize("kind", [kind for kind in TYPICAL if TYPICAL[kind].capabilities])
def test_every_advertised_action_works(house, kind):
    house.put_device("spare", kind=kind)
    for capability in house.get("devices/spare")["device"]["capabilities"]:
        value = capability["maximum"] or [None, *capability["choices"]][-1]
        value = "06:30" if capability["unit"] == "HH:MM" else value
        if capability["action"] in ("pause_cycle", "extend_time"):
            house.do(act("spare", "start_cycle"))
        result = house.do(act("spare", capability["action"], value, unit=capability["unit"]))
        if result["progress"] == "scheduled":
            house.harness.advance(hours=value)
        (action,) = house.get(f"proposals/{result['id']}")["actions"]
        assert action["outcome"]["result"] == "done", action
        assert action["after"].items() <= house.state("spare").items()


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (act("hvac", "set_temperature", 140), "140 °F is out of range.*60 °F to 85 °F"),
        (act("hvac", "set_temperature", 70, unit="C"), "15.6 °C to 29.4 °C"),
        (act("hvac", "set_temperature", 70, unit="kW"), "Use F or C"),
        (act("hvac", "set_temperature", True), "needs a number"),
        (act("hvac", "set_temperature", "warm"), "needs a number"),
        (act("hvac", "set_mode", "turbo"), "Use off, cool, heat"),
        (act("hvac", "fly"), "Use set_temperature"),
        (act("oven", "turn_on"), "never starts"),
        (act("cooktop", "turn_off", until="18:00"), "never turned back on"),
        (act("microwave", "turn_on"), "not a smart device"),
        (act("heater", "turn_off"), "Thermostat or Water heater"),
        (act("pool heater", "turn_off"), "no device called"),
        (act("upstairs thermostat", "turn_off"), "no device called"),
        (act("pump", "turn_on", at="soon"), "not a time"),
        (act("pump", "turn_on", at="0001-01-01T00:00+14:00"), "400 days"),
        (act("pump", "turn_on", at="2018-07-09T10:00"), "already passed"),
        (act("pump", "turn_on", repeat="daily"), "time of day"),
        (act("pump", "turn_on", at="20:00", until="2018-07-10T19:00"), "not after the start"),
    ],
)
def test_what_cannot_be_done_is_refused_with_what_can(house, action, message):
    with pytest.raises(Invalid, match=message):
        house.propose(action)


def test_a_temperature_on_the_other_scale_is_shown_on_both(house):
    assert "69.8 °F / 21 °C" in house.propose(act("hvac", "set_temperature", "21 °C"))["title"]


def test_a_car_charges_at_its_rate_and_stops_at_its_limit(start):
    house = Household(start, now="2018-07-10T20:00")
    house.do(act("car", "start_charging"))
    house.harness.advance(hours=1)
    assert house.state("car")["charge_percent"] == pytest.approx(55 + 7.2 * 0.9 / 0.75)
    house.harness.advance(hours=2, minutes=55)
    state = house.state("car")
    assert (state["charge_percent"], state["power_kw"]) == (80, 0)
    assert state["energy_today_kwh"] == pytest.approx(0.25 * 75 / 0.9, abs=0.001)


def test_a_battery_stops_at_its_reserve_and_a_house_warms_when_not_cooled(house):
    house.do(act("battery", "set_power", -5), act("hvac", "turn_off"))
    house.harness.advance(hours=3)
    assert house.state("battery")["charge_percent"] == 20
    assert house.state("hvac")["temperature_c"] > 25
    house.harness.advance(to=house.harness.now + timedelta(days=3000))
    assert house.state("battery")["energy_today_kwh"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_hema_file_gives_devices_and_rules_that_fire_once_approved(start, encoding):
    house = Household(start, template=None)
    result = imported(house, json.dumps(HEMA_FILE, ensure_ascii=False).encode(encoding))
    hvac, car, pump, oven, microwave = result["devices"]
    assert (hvac["name"], hvac["state"]["setpoint_c"]) == ("Café thermostat", 25)
    assert (car["state"]["max_rate_kw"], pump["online"]) == (9.6, False)
    assert ([c["action"] for c in oven["capabilities"]], microwave["capabilities"]) == (
        ["turn_off"],
        [],
    )
    notes = " ".join(result["notes"])
    assert all(word in notes for word in ("humidity", "sauna", "never starts", "Rule 3"))
    assert "no car is plugged in" in house.do(act("car", "start"))["summary"]
    house.decide(result["rules"][0])
    house.advance("2018-07-10T22:00")
    assert house.setpoint_f() == 59


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[1]",
        b"{",
        b'{"devices": {}}',
        b"\x00\x01" * 99,
        b"[" * 99_999,
        b'{"devices": {"a": 1}}',
    ],
    ids=range(7),
)
def test_a_file_that_is_not_of_devices_is_refused(house, content):
    with pytest.raises(Invalid, match="This is not a"):
        imported(house, content)


def test_an_agent_cannot_change_the_devices(house):
    with pytest.raises(Forbidden):
        house.harness.api_as("agent").put(f"{house.path}/devices/hvac", {"online": False})


def test_commands_propose_approve_and_warn_that_no_server_runs(cli, start):
    start("control").home()
    assert cli("devices", "add", "battery")[0] == 0
    _, out, _ = cli("devices", "do", "battery", "set_power", "-2", "--until", "23:59", "--json")
    code, out, warning = cli("approve", json.loads(out)["id"])
    assert (code, "No server is running" in warning) == (0, True)
    assert "supplying 2 kW" in cli("devices")[1]
    assert "proposal approved" in cli("audit")[1]
    assert "Approved, running" in cli("proposals")[1]


def test_one_entry_makes_a_new_kind_of_device(house, monkeypatch):
    with pytest.raises(Invalid, match="no kind of device"):
        house.put_device("cellar", kind="air_dryer")
    entry = Typical(
        "Air dryer",
        Ratings(power_kw=0.5),
        {"running": False},
        SWITCH,
        "damp trap",
        physics.switched,
    )
    monkeypatch.setitem(TYPICAL, "air_dryer", entry)
    house.put_device("cellar", kind="air_dryer")
    house.do(act("damp trap", "turn_on", until="14:00"))
    house.advance("2018-07-10T15:00")
    assert house.state("cellar")["energy_today_kwh"] == pytest.approx(1)
