"""Chargers and batteries that are made of a hub's entities."""

from copy import deepcopy

import pytest

from homewatt.control.devices.suggestions import suggest
from homewatt.shared.domain import home_assistant
from homewatt.shared.errors import Conflict, Invalid
from tests.home_assistant_devices import Entity, garage
from tests.home_assistant_stand_in import TOKEN
from tests.hub_home import BATTERY, CHARGER, HubHome


@pytest.fixture
def home(tmp_path, monkeypatch):
    others = [
        Entity("select.ohme", "smart_charge", options=["smart_charge", "max_charge", "paused"]),
        Entity("number.ess", "0.0", min=-4000, max=4000, step=50, unit_of_measurement="W"),
    ]
    home = HubHome(tmp_path, monkeypatch, [*garage(), *others])
    yield home
    home.host.close()


def states(home, *names):
    return [home.hub.entities[name]["state"] for name in names]


def wire(home, device, parts=None, **wiring):
    device = deepcopy(device)
    parts = device["wiring"]["parts"] | (parts or {})
    device["wiring"] |= wiring | {"parts": {role: name for role, name in parts.items() if name}}
    return home.call("put_wired_device", device=device["kind"], **device).devices[0]


def test_amps_and_phases_become_a_rate_that_starts_at_six_amps(home):
    rate = wire(home, CHARGER).can("set_max_rate")
    assert (rate.minimum, rate.maximum, rate.step) == (4.14, 11.04, 0.69)
    assert "limited to 6.9 kW" in home.do("car", "set_max_rate", 7, minutes=30).summary
    assert states(home, "number.garage_current") == ["10.0"]
    home.wait(minutes=31)
    assert states(home, "number.garage_current") == ["16.0"]


def test_a_part_is_no_device_of_its_own_even_after_connecting_again(home):
    home.add_garage()
    home.call("connect_home_assistant", url="http://127.0.0.1:9", token=TOKEN)
    ids = {device.id for device in home.call("list_devices").devices}
    assert ids == {"battery", "ev_charger", "number_ess"}


def test_charging_starts_when_the_car_is_plugged_in_late(home):
    home.add_garage()
    home.hub.entities["binary_sensor.garage_plugged_in"]["state"] = "off"
    assert "no car is plugged in" in home.do("car", "start_charging", minutes=60).summary
    home.hub.entities["binary_sensor.garage_plugged_in"]["state"] = "on"
    home.wait(minutes=2)
    assert states(home, "switch.garage_charging") == ["on"]


def test_a_pause_is_renewed_when_plugging_in_starts_the_charger(home):
    home.add_garage()
    switch, plug = (
        home.hub.entities[n] for n in ("switch.garage_charging", "binary_sensor.garage_plugged_in")
    )
    switch["state"] = "on"
    home.do("car", "stop_charging", minutes=60)
    plug["state"] = "off"
    home.wait(minutes=6)
    switch["state"] = plug["state"] = "on"
    home.wait(minutes=6)
    assert (switch["state"], home.logged()[-1]) == ("off", "hold_renewed")


def test_a_charger_with_a_mode_select_goes_back_to_the_option_that_it_had(home):
    options = {"on": "max_charge", "off": "paused"}
    wire(home, CHARGER, {"switch": None, "mode": "select.ohme"}, options=options)
    home.do("car", "stop_charging", minutes=10)
    assert states(home, "select.ohme") == ["paused"]
    home.wait(minutes=11)
    assert (states(home, "select.ohme"), home.logged()[-1]) == (
        ["smart_charge"],
        "returned_to_normal",
    )


def test_a_switch_that_pauses_is_turned_on_to_stop(home):
    assert wire(home, CHARGER, reversed=["switch"]).state["charging"] is True
    home.do("car", "stop_charging")
    assert states(home, "switch.garage_charging") == ["on"]


def test_a_battery_takes_its_power_before_its_mode_and_gets_both_back(home):
    home.add_garage()
    parts = [BATTERY["wiring"]["parts"][r] for r in ("mode", "charge_power", "discharge_power")]
    battery = {"device": "battery", "action": "set_power"}
    home.approve(
        battery | {"value": 3, "at": "06:15", "until": "06:30"},
        battery | {"value": -1.23, "at": "06:30", "until": "06:45"},
    )
    home.wait(minutes=20)
    assert [call["entity_id"] for call in home.hub.calls] == parts[1::-1]
    assert states(home, *parts) == ["Force charge", "3000.0", "5000.0"]
    home.wait(minutes=15)
    assert states(home, *parts) == ["Force discharge", "5000.0", "1200.0"]
    home.wait(minutes=15)
    assert states(home, *parts) == ["Self-consumption", "5000.0", "5000.0"]
    assert home.logged() == ["action_done", "action_done", "hold_ended", "returned_to_normal"]


def test_a_battery_command_with_no_end_says_that_it_is_not_handed_back(home):
    home.add_garage()
    assert home.call("get_device", device="battery").summary == (
        "Inverter is in Self-consumption mode, power set to 5 kW, discharge power set to 5 kW, "
        "at 50% charge."
    )
    for until, is_warned in ((None, True), ("07:00", False)):
        action = {"device": "battery", "action": "set_power", "value": -3, "until": until}
        notes = " ".join(home.call("propose_actions", actions=[action]).notes)
        assert ("will not go back to running itself" in notes) == is_warned


def test_a_battery_with_one_signed_power_follows_its_sign(home):
    parts = dict.fromkeys(["mode", "charge_power", "discharge_power"])
    wire(
        home, BATTERY, parts | {"signed_power": "number.ess"}, options={}, reversed=["signed_power"]
    )
    assert "set to charge at 2 kW" in home.do("battery", "set_power", 2, minutes=10).summary
    assert states(home, "number.ess") == ["-2000.0"]
    home.wait(minutes=11)
    assert states(home, "number.ess") == ["0.0"]


@pytest.mark.parametrize(
    ("device", "parts", "wiring", "why"),
    [
        (CHARGER, {"switch": None}, {}, "either a switch or a mode select"),
        (CHARGER, {"current": "sensor.garage_power"}, {}, "is a number in A, W or kW"),
        (CHARGER, {"switch": "switch.nothing"}, {}, "has no entity switch.nothing"),
        (CHARGER | {"capacity_kwh": None}, {}, {}, "give the battery's capacity"),
        (CHARGER, {"current": None}, {}, "Give its power in kW"),
        (BATTERY, {"charge_level": None}, {}, "needs its state of charge"),
        (BATTERY, {}, {"options": {"charge": "Force charge"}}, "means discharge: Self-consumption"),
    ],
)
def test_parts_that_cannot_work_are_refused_with_the_reason(home, device, parts, wiring, why):
    with pytest.raises(Invalid, match=why):
        wire(home, device, parts, **wiring)


def test_a_charger_is_not_rewired_under_a_hold(home):
    home.add_garage()
    home.do("car", "start_charging", minutes=60)
    with pytest.raises(Conflict, match="still uses Garage"):
        wire(home, CHARGER, reversed=["switch"])


def test_a_known_brand_is_suggested_whatever_its_entities_are_called():
    keys = {
        "switch.laden": ("charge_state_charging_state", None),
        "switch.wachter": ("vehicle_state_sentry_mode", None),
        "number.strom": ("charge_state_charge_current_request", "A"),
        "sensor.akku": ("charge_state_battery_level", "%"),
    }
    entities = [
        home_assistant.Entity(entity_id=name, state="0", attributes={"unit_of_measurement": unit})
        for name, (_, unit) in keys.items()
    ]
    registry = {
        name: home_assistant.Registered(pl="teslemetry", di="1", tk=key, device_name="Rotkäppchen")
        for name, (key, _) in keys.items()
    }
    [car] = suggest(entities, registry)
    assert (car.name, car.kind, car.wiring.parts) == (
        "Rotkäppchen",
        "ev_charger",
        {"switch": "switch.laden", "current": "number.strom", "charge_level": "sensor.akku"},
    )


def test_a_hub_with_more_entities_than_a_home_holds_keeps_its_thermostats(tmp_path, monkeypatch):
    many = [Entity(f"number.n{n}", "0", min=0, max=1) for n in range(120)]
    home = HubHome(tmp_path, monkeypatch, [*many, Entity("climate.hall", "heat")])
    found = home.call("connect_home_assistant", url="http://127.0.0.1:9", token=TOKEN)
    home.host.close()
    assert "climate_hall" in {device.id for device in found.devices}
    assert "36 were left out" in " ".join(found.notes)


def test_a_battery_is_handed_back_to_the_mode_in_which_it_runs_itself(tmp_path, monkeypatch):
    home = HubHome(tmp_path, monkeypatch, garage())
    wiring = BATTERY["wiring"]
    wiring = wiring | {"options": wiring["options"] | {"auto": "Self-consumption"}}
    home.call("put_wired_device", device="battery", **BATTERY | {"wiring": wiring})
    assert "until you tell it to" in " ".join(home.do("battery", "set_power", 2).notes)
    assert home.hub.entities["select.inverter_mode"]["state"] == "Force charge"
    assert home.do("battery", "follow_home").progress == "done"
    assert home.hub.entities["select.inverter_mode"]["state"] == "Self-consumption"
    home.host.close()


def test_a_car_that_is_unplugged_while_it_should_charge_is_reported_once(tmp_path, monkeypatch):
    home = HubHome(tmp_path, monkeypatch, garage())
    home.add_garage()
    home.do("car", "start_charging", minutes=240)
    home.hub.entities["binary_sensor.garage_plugged_in"]["state"] = "off"
    home.wait(minutes=6)
    assert home.logged().count("need_at_risk") == 1
    home.wait(minutes=30)
    assert home.logged().count("need_at_risk") == 1
    home.host.close()
