"""Devices that lag, lapse and are changed by hand, and the ways out that must not strand them."""

import json
import shutil
import sqlite3
from datetime import timedelta

import pytest

from homewatt.shared.embedded.database import Database
from homewatt.shared.errors import Conflict, Unavailable
from homewatt.shared.ports.store import Write, scan
from tests.home_assistant_devices import AOSmith, Ecobee, Entity, Nest
from tests.home_assistant_stand_in import TOKEN
from tests.hub_home import HubHome


@pytest.fixture
def home(tmp_path, monkeypatch):
    heater = Entity("switch.heater", "off", friendly_name="Heater")
    home = HubHome(tmp_path, monkeypatch, [heater, Nest(), Ecobee(), AOSmith()])
    home.heater, home.nest, home.ecobee, home.tank = home.hub.entities.values()
    yield home
    home.host.close()


def test_a_command_that_shows_late_is_unconfirmed_and_then_done(home):
    home.hub.lag_s = 40
    proposal = home.do("heater", "turn_on")
    assert (proposal.progress, home.call("get_device", device="heater").device.command) == (
        "unconfirmed",
        "sent",
    )
    home.wait(minutes=2)
    assert (home.view(proposal).progress, len(home.hub.calls)) == ("done", 1)
    assert home.logged() == ["action_sent", "action_done"]


def test_a_cancel_is_sent_though_a_stale_reading_shows_normal(home):
    home.hub.lag_s = 10
    home.cancel(home.do("heater", "turn_on", minutes=60))
    assert (home.heater["state"], home.logged()) == ("off", ["action_sent", "return_sent"])
    home.wait(minutes=6)
    assert home.logged()[2:] == ["returned_to_normal"]


def test_a_start_that_lands_after_its_own_return_is_undone(home):
    home.hub.slow_s = 30
    proposal = home.do("heater", "turn_on", minutes=60)
    home.hub.slow_s = 0
    home.cancel(proposal)
    home.wait(minutes=6)
    assert (home.heater["state"], home.logged()[-1]) == ("off", "returned_to_normal")


def test_a_return_that_is_not_heard_is_reported_once_and_tried_until_it_is(home):
    home.do("heater", "turn_on", minutes=10)
    home.hub.is_deaf = True
    home.wait(hours=1)
    assert home.logged() == ["action_done", "return_sent", "return_failed"]
    assert "should be off, which has failed" in home.call("get_device", device="heater").summary
    home.hub.is_deaf = False
    home.wait(minutes=10)
    assert (home.heater["state"], home.logged()[3:]) == ("off", ["returned_to_normal"])


def test_a_hold_after_an_unseen_return_does_not_take_the_held_value_for_normal(home):
    first = home.do("nest", "set_temperature", 55, minutes=60)
    home.hub.lag_s = 60
    home.cancel(first)
    home.do("nest", "set_temperature", 59, minutes=30)
    home.wait(hours=1)
    assert home.nest.setpoints["heat"] == 66


def test_a_window_starts_when_its_hub_comes_back(home):
    home.do("heater", "turn_on", after_min=5, minutes=60)
    home.hub.is_down = True
    home.wait(minutes=20)
    home.hub.is_down = False
    home.wait(minutes=2)
    assert (home.heater["state"], home.logged()) == ("on", ["action_failed", "action_done"])


def test_the_hubs_reason_is_kept(home):
    home.nest.call("set_preset_mode", {"preset_mode": "eco"})
    assert "while in ECO preset mode" in home.do("nest", "set_temperature", 62).summary
    home.hub.token = "another"
    assert "refused the token" in home.call("get_device", device="heater").summary


def test_a_hold_that_lapses_is_renewed_and_its_return_resumes_the_schedule(home):
    home.do("ecobee", "set_temperature", 55, minutes=600)
    for heat in (62, 70):
        home.wait(hours=2)
        home.ecobee.switch_point(heat=heat)
        home.wait(minutes=6)
        assert home.ecobee.setpoints["heat"] == 55
    home.wait(hours=7)
    assert (home.ecobee.preset, home.ecobee.setpoints["heat"]) == ("home", 70)
    assert home.logged() == ["action_done", "hold_renewed", "hold_renewed", "returned_to_normal"]


def test_a_person_who_resumes_the_schedule_twice_has_the_last_word(home):
    home.do("ecobee", "set_temperature", 55, minutes=600)
    for _ in range(2):
        home.ecobee.switch_point()
        home.wait(minutes=10)
    assert (home.ecobee.setpoints["heat"], home.logged()[-1]) == (68, "changed_by_hand")


@pytest.mark.parametrize("name", ["nest", "ecobee"])
@pytest.mark.parametrize("minutes_before_the_end", [1, 30])
def test_a_setpoint_changed_by_hand_is_left(home, name, minutes_before_the_end):
    thermostat = getattr(home, name)
    home.do(name, "set_temperature", 55, minutes=62)
    home.wait(minutes=62 - minutes_before_the_end)
    thermostat.call("set_temperature", {"temperature": 72})
    home.wait(hours=1)
    assert thermostat.setpoints["heat"] == 72
    assert home.logged() == ["action_done", "changed_by_hand", "hold_ended"]


def test_a_switch_turned_off_by_hand_stays_off_and_still_gets_its_return(home):
    home.do("heater", "turn_on", minutes=60)
    home.heater["state"] = "off"
    home.wait(minutes=30)
    assert home.heater["state"] == "off"
    home.heater["state"] = "on"
    home.wait(minutes=31)
    assert home.heater["state"] == "off"


def test_a_return_that_turns_out_not_to_have_held_is_told(home):
    home.cancel(home.do("heater", "turn_on", minutes=60))
    home.heater["state"] = "on"
    home.wait(minutes=6)
    assert "Heater is on again, minutes after its return" in home.log()[-1].detail


@pytest.mark.parametrize("name", ["nest", "ecobee"])
@pytest.mark.parametrize(("asked", "held"), [(61, (61, 76)), (81, (68, 81))])
def test_in_heat_cool_one_end_of_the_range_moves_and_comes_back(home, name, asked, held):
    thermostat = getattr(home, name)
    thermostat.call("set_hvac_mode", {"hvac_mode": "heat_cool"})
    proposal = home.do(name, "set_temperature", asked, minutes=60)
    assert (proposal.progress, "nearer end of its range" in proposal.title) == ("running", True)
    assert (thermostat.setpoints["low"], thermostat.setpoints["high"]) == held
    home.wait(minutes=61)
    assert (thermostat.setpoints["low"], thermostat.setpoints["high"]) == (68, 76)


def test_a_range_is_never_made_narrow_but_may_be_put_back_so(home):
    home.nest.call("set_hvac_mode", {"hvac_mode": "heat_cool"})
    assert "too close together" in home.do("nest", "set_heating_temperature", 75).summary
    home.nest.call("set_temperature", {"target_temp_low": 70, "target_temp_high": 72})
    home.cancel(home.do("nest", "set_temperature", 59, minutes=60))
    assert home.nest.setpoints["low"] == 70


def test_a_heating_return_waits_out_a_spell_of_cooling(home):
    home.do("nest", "set_temperature", 55, minutes=60)
    home.nest.call("set_hvac_mode", {"hvac_mode": "cool"})
    home.wait(hours=2)
    assert (home.nest.setpoints["cool"], home.logged()[-1]) == (77, "return_failed")
    assert "it is in cool mode" in home.log()[-1].detail
    home.nest.call("set_hvac_mode", {"hvac_mode": "heat"})
    home.wait(minutes=6)
    assert (home.nest.setpoints["heat"], home.logged()[-1]) == (66, "returned_to_normal")


def test_a_heating_temperature_is_not_started_in_cool_mode(home):
    proposal = home.do("nest", "set_temperature", 55, after_min=30, minutes=60)
    home.nest.call("set_hvac_mode", {"hvac_mode": "cool"})
    home.wait(hours=2)
    assert "approved for heat mode" in home.view(proposal).summary
    assert home.hub.calls == []


def test_a_setpoint_waits_for_its_mode_on_a_hub_that_lags(home):
    home.hub.lag_s, nest = 20, {"device": "nest", "until": "07:00"}
    mode, setpoint = ("set_mode", "cool"), ("set_temperature", 72)
    home.approve(*(nest | {"action": a, "value": value} for a, value in (mode, setpoint)))
    home.wait(minutes=30)
    assert (home.nest["state"], home.nest.setpoints["cool"]) == ("cool", 72)
    home.wait(hours=1)
    assert (home.nest["state"], home.nest.setpoints) == ("heat", Nest().setpoints)
    assert home.logged().count("returned_to_normal") == 2


def test_a_temperature_between_a_devices_steps_is_done_at_the_nearest(home):
    home.nest.call("set_hvac_mode", {"hvac_mode": "cool"})
    proposal = home.do("nest", "set_temperature", 76.5)
    assert (proposal.progress, "now set to 76 °F" in proposal.summary) == ("done", True)


def test_a_tank_comes_back_from_away_in_the_mode_that_it_left(home):
    home.do("tank", "enable_vacation_mode", minutes=60)
    home.wait(minutes=61)
    assert (home.tank["state"], home.logged()[-1]) == ("heat_pump", "returned_to_normal")
    for action in ("enable_vacation_mode", "disable_vacation_mode"):
        home.do("tank", action)
    assert home.tank["state"] == "heat_pump"


def test_deleting_a_home_puts_its_devices_back_first(home):
    home.do("heater", "turn_on", minutes=60)
    assert (home.call("delete_home", "router").left_changed, home.heater["state"]) == ([], "off")


@pytest.mark.parametrize(
    ("skill", "arguments"),
    [
        (("delete_home", "router"), {}),
        (("disconnect_home_assistant",), {}),
        (("remove_device",), {"device": "heater"}),
    ],
)
def test_a_device_that_is_not_back_is_let_go_only_by_force_and_by_name(home, skill, arguments):
    proposal = home.do("heater", "turn_on", minutes=60)
    home.hub.is_down = True
    home.cancel(proposal)
    with pytest.raises(Conflict, match=r"Heater is not seen to be back to normal \(off\)"):
        home.call(*skill, **arguments)
    assert "Heater is not seen" in home.call(*skill, force=True, **arguments).model_dump_json()


def test_a_restore_keeps_a_running_hold_and_repeats_nothing(home):
    home.do("tank", "set_temperature", 130, after_min=5)
    home.back_up()
    home.wait(minutes=6)
    home.tank["attributes"]["temperature"] = 110
    home.do("heater", "turn_on", minutes=60)
    assert (home.restore(), home.heater["state"]) == ([], "on")
    home.wait(minutes=61)
    assert (home.heater["state"], home.tank["attributes"]["temperature"]) == ("off", 110)


def test_a_restore_that_drops_a_home_puts_its_devices_back_first(home):
    home.call("delete_home", "router")
    home.back_up()
    home.create()
    home.do("heater", "turn_on", minutes=60)
    home.hub.is_down = True
    with pytest.raises(Conflict, match="In home, Heater is not seen"):
        home.restore()
    home.hub.is_down = False
    home.wait(minutes=1)
    assert (home.restore(), home.heater["state"]) == ([], "off")


def test_a_restore_on_a_new_machine_repeats_nothing_and_says_what_it_cannot_know(home):
    home.do("heater", "turn_on", after_min=5)
    home.back_up()
    home.wait(minutes=6)
    home.heater["state"] = "off"
    home.host.close()
    shutil.rmtree(home.host.folder)
    home.host.folder.mkdir()
    assert "Check Ecobee, Nest, Heater and Tank" in home.restore()[0]
    home.restart()
    home.wait(minutes=1)
    assert (home.heater["state"], home.logged()) == ("off", ["backup_restored"])


def test_a_full_disk_does_not_block_a_return(home, monkeypatch):
    def no_room(database, **_):
        error = sqlite3.OperationalError()
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise database._explain(error)

    home.do("heater", "turn_on", minutes=10)
    with monkeypatch.context() as full_disk:
        full_disk.setattr(Database, "transaction", no_room)
        home.now += timedelta(minutes=11)
        with pytest.raises(Unavailable, match="disk is full"):
            home.host.tick()
        home.host.rescue_devices()
        assert home.heater["state"] == "off"
    home.wait(minutes=1)
    assert home.logged() == ["action_done", "returned_to_normal"]


def test_a_hold_stored_in_format_1_still_returns(home):
    home.do("nest", "set_temperature", 55, minutes=60)
    records = home.context().records
    for row in scan(records.store, records.partition):
        body = json.loads(row.body) | {"format": 1}
        for added in ("watches", "why_offline"):
            body["data"].pop(added, None)
        records.store.commit([Write("put", records.partition, row.key, json.dumps(body))])
    home.wait(minutes=61)
    assert (home.nest.setpoints["heat"], home.logged()[-1]) == (66, "returned_to_normal")


def test_a_pools_heater_is_no_thermostat_for_a_plan(home):
    home.hub.entities["climate.pool"] = Nest("climate.pool")
    home.call("put_device", device="climate_nest", climate="not_a_room")
    found = home.call("connect_home_assistant", url="http://127.0.0.1:9", token=TOKEN).devices
    assert [device.id for device in found if device.kind == "hvac"] == ["climate_ecobee"]
