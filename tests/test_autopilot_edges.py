"""Autopilot when what it was approved for changes under it, and what it may claim to have saved."""

from functools import partial
from itertools import accumulate

import pytest

from homewatt.control.autopilot import loop
from tests.home_assistant_stand_in import TOKEN
from tests.hub_home import BATTERY, CHARGER
from tests.piloted_home import CAR_KWH_PER_PERCENT, HOUR, START, TERMS, WITH_RESERVE, PilotedHome
from tests.test_autopilot import BATTERY_ONLY, CAR_ONLY, NORMAL, settings, skip_to

FLAT = {"name": "Flat", "energy": 0.2}


@pytest.fixture
def home(start, monkeypatch):
    return PilotedHome(partial(start, "router"), monkeypatch)


@pytest.fixture
def phone(home):
    home.hub.phones["mobile_app_pixel"] = []
    home.harness.api.patch(f"{home.path}/notices", {"phones": ["mobile_app_pixel"]})
    return home.hub.phones["mobile_app_pixel"]


def remove(home, device):
    return home.harness.api.delete(f"{home.path}/devices/{device}")


def test_what_was_approved_for_a_simulated_device_does_not_pass_to_a_real_one(home):
    skip_to(home, 11)
    remove(home, "ev_charger")
    home.put("devices/ev_charger", kind="ev_charger")
    home.approve(watch_only=True)
    home.post("standing-approvals", device="ev_charger", until="2025-09-30")
    home.put("autopilot", **TERMS)
    assert "no longer in autopilot's mandate" in " ".join(remove(home, "ev_charger")["notes"])
    home.put("home-assistant/devices/ev_charger", **CHARGER)

    view = home.post("autopilot/resume")
    start = {"actions": [{"device": "ev_charger", "action": "start_charging"}]}
    assert home.harness.api_as("agent").post(f"{home.path}/proposals", start)["status"] == "pending"
    assert settings(home)[0] == "off" and settings(home)[3] == "20.0"
    assert view["proposed"] is None and view["mandate"]["terms"]["needs"] == []
    assert "80%" not in " ".join(view["mandate"]["lines"])


def test_a_mandate_outlasts_a_new_name_or_token_but_not_other_entities(home):
    home.approve(watch_only=True, **BATTERY_ONLY)
    home.put("devices/battery", name="Shed")
    home.put("home-assistant", url="http://127.0.0.1:9", token=TOKEN)
    assert home.get("autopilot")["status"] == "watching"
    home.put("home-assistant/devices/battery", **BATTERY)
    assert home.get("autopilot")["status"] == "off"


def test_approvals_outlast_a_new_token_but_do_not_pass_to_another_hub(home):
    home.approve(watch_only=True, devices=["climate_hvac"], needs=[])
    home.post("standing-approvals", device="climate_hvac", until="2025-09-30")
    home.hub.token = "renewed"
    home.put("home-assistant", url="http://127.0.0.1:9", token="renewed")
    assert home.get("autopilot")["status"] == "watching"

    home.hub.token, home.hub.user_id = "of-another-hub", "ffffff"
    connected = home.put("home-assistant", url="http://127.0.0.1:9", token="of-another-hub")
    assert "another Home Assistant" in " ".join(connected["notes"])
    assert home.get("autopilot")["status"] == "off"
    warmer = {"actions": [{"device": "climate_hvac", "action": "set_temperature", "value": 76}]}
    assert (
        home.harness.api_as("agent").post(f"{home.path}/proposals", warmer)["status"] == "pending"
    )


@pytest.mark.parametrize(("price", "percent"), [(0.01, 60), (0.10, 40)])
def test_a_need_beyond_a_day_is_met_early_only_where_that_is_cheaper(home, price, percent):
    skip_to(home, 8)  # Tuesday 01:00, 32 hours before the need and with a cheap night between
    home.spikes = {START + hour * HOUR: price for hour in (8, 9)}
    need = {"device": "ev_charger", "target_percent": 60, "by": "09:00", "days": ["wed"]}
    home.plug(True)
    home.approve(devices=[], needs=[need], import_limit_kw=None)
    home.live(hours=2)
    assert home.car_percent == pytest.approx(percent, abs=2)


def test_a_plan_for_what_autopilot_runs_claims_no_saving(home):
    skip_to(home, 4)
    home.plug(True)
    asked = {"needs": [{"device": "ev_charger", "target_percent": 70, "by": "06:00"}]}
    assert home.post("plans", **asked)["cost"]["baseline"] == "running with no plan"
    home.approve(devices=[])
    plan = home.post("plans", **asked)
    assert plan["cost"] is None and "saving" not in [fact["name"] for fact in plan["facts"]]
    reply = home.post("chat", message="charge the car to 75% by 6 am")["text"]
    assert "Autopilot already runs Garage" in reply and "no plan" not in reply


def test_a_plan_for_the_home_leaves_autopilot_its_devices(home):
    home.plug(True)
    home.approve()
    for message in ("Plan tonight at the lowest cost", "what's the plan for tonight?"):
        reply = home.post("chat", message=message)
        assert reply["text"].startswith("Autopilot has this planned") and not reply["proposals"]
        assert "80% by Tue Jul 8, 06:30" in reply["text"]


def test_a_plan_that_takes_over_from_autopilot_keeps_to_the_mandate(start, monkeypatch):
    home = PilotedHome(start, monkeypatch, battery=BATTERY)
    home.plug(True)
    home.home_kw = lambda at: 3
    home.approve(devices=["battery"], reserve_percent=45, import_limit_kw=9)
    plan = home.post("plans", devices=["battery", "ev_charger"])
    assert [each["text"] for each in plan["targets"]] == ["Garage at 80% by Tue Jul 8, 06:30"]
    assert max(plan["details"]["import_kw"]) <= 9.01
    [battery] = [load["kw"] for load in plan["details"]["loads"] if load["device"] == "battery"]
    assert min(accumulate(kw / 4 for kw in battery)) > -0.5  # from 50% of 10 kWh


def test_a_plan_for_the_car_alone_warns_that_the_battery_may_empty_into_it(home):
    home.plug(True)
    need = {"device": "ev_charger", "target_percent": 70, "by": "06:00"}
    alone = home.post("plans", needs=[need], devices=["ev_charger"])
    together = home.post("plans", needs=[need])
    assert "into the car" in " ".join(alone["notes"])
    assert "into the car" not in " ".join(together["notes"])


def test_questions_about_the_car_get_autopilots_plan_and_then_its_outcome(home):
    skip_to(home, 11)
    home.plug(True, 70)
    home.approve(**CAR_ONLY)
    for question in ("will the car be ready by 7?", "when should I charge the car tonight?"):
        text = home.post("chat", message=question)["text"]
        assert "more for 80% by Tue Jul 8, 06:30" in text and "last planned run ends" in text
        assert "Approved" not in text and "set your timer" not in text
    home.live(hours=2.75)
    home.post("chat", message="set the thermostat to 76")
    outcome = home.post("chat", message="did the car get to 80% this morning?")["text"]
    assert outcome.startswith("Garage got 80% by Tue Jul 8, 06:30.")
    home.hand_in_the_meter()
    for question in ("how much did you save me last week?", "how much would you have saved me?"):
        assert "on the 1 day that it ran" in home.post("chat", message=question)["text"]


def test_a_charger_that_is_on_and_takes_nothing_is_not_called_charging(home):
    skip_to(home, 12)
    home.plug(True)
    home.approve(**CAR_ONLY)
    home.live(minutes=5)
    assert home.get("autopilot")["devices"][0]["doing"].startswith("charging at")
    home.car_obeys = False
    home.live(minutes=5)
    assert home.get("autopilot")["devices"][0]["doing"] == "switched on, but taking no power"
    home.hub.entities["sensor.garage_power"]["state"] = "4"
    assert home.post("chat", message="is the car charging?")["text"].startswith("No. ")


def test_a_charger_with_no_power_sensor_is_charging_while_it_is_on(home):
    remove(home, "ev_charger")
    wiring = {"parts": {"switch": "switch.garage_charging"}}
    home.put("home-assistant/devices/ev_charger", kind="ev_charger", power_kw=7, wiring=wiring)
    home.hub.entities["switch.garage_charging"]["state"] = "on"
    assert home.post("chat", message="is the car charging?")["text"].startswith("Yes. ")


@pytest.mark.parametrize(
    "question", ["is the house running off the battery?", "is the car going to make it?"]
)
def test_no_yes_or_no_is_given_for_what_is_not_on_or_off(home, question):
    assert home.post("chat", message=question)["text"].startswith(("Garage is", "Inverter is"))


def test_skipping_tonights_charge_is_an_order(home):
    [action] = home.post("chat", message="skip charging tonight")["proposal"]["actions"]
    assert (action["device"], action["action"]) == ("ev_charger", "stop_charging")
    assert action["until"].startswith("2025-07-08T06:00")


@pytest.mark.parametrize("order", ["don't let the battery go below 30%", "keep 30% in the battery"])
def test_a_floor_for_the_battery_is_its_reserve(home, order):
    [action] = home.post("chat", message=order)["proposal"]["actions"]
    assert (action["action"], action["value"]) == ("set_reserve", 30)
    home.put("home-assistant/devices/battery", **BATTERY)
    assert "cannot be told a reserve" in home.post("chat", message=order)["text"]


def test_the_cheapest_time_on_market_prices_is_a_time(home):
    hours = [START + n * HOUR for n in range(30)]
    prices = {10: 0.05, 11: -0.02, 12: 0.06}  # from 03:00
    rows = "".join(f"\n{at.isoformat()},{prices.get(n, 0.3)}" for n, at in enumerate(hours))
    file = {"file": ("prices.csv", f"start,price{rows}".encode())}
    home.harness.api.upload("PUT", f"{home.path}/tariff", file, {"price_unit": "per_kwh"})
    home.spikes = {hours[n]: price for n, price in prices.items()}
    text = home.post("chat", message="when's the cheapest time tonight?")["text"]
    assert "cheapest at 04:00, at -$0.020" in text
    assert "03:00 to 06:00, at an average of $0.030" in text


def test_watching_tells_what_running_would_have_saved(start, monkeypatch):
    def night(watch_only):
        home = PilotedHome(start, monkeypatch)
        skip_to(home, 3)
        home.plug(True, 60)
        if watch_only:
            home.leave_to_itself()
            home.is_stopped = False
        home.approve(watch_only, devices=["battery"], import_limit_kw=None)
        home.live(hours=15)
        home.hand_in_the_meter()
        return home, home.get("autopilot/ledger")

    (home, watched), (_, ran) = night(watch_only=True), night(watch_only=False)
    assert not home.hub.calls and watched["watch_only"] and not ran["watch_only"]
    assert watched["summary"].startswith("Autopilot would have saved you")
    assert watched["saving"] == pytest.approx(ran["saving"], rel=0.15) and ran["saving"] > 1


def test_the_reason_for_last_nights_charge_is_the_one_that_was_recorded(home):
    skip_to(home, 10)
    home.battery_percent, home.spikes = 20, {START + 10 * HOUR: 0.01}
    home.plug(False)
    home.approve(**BATTERY_ONLY)
    home.live(hours=1.5)
    asked = {"device": "battery", "from": "2025-07-07", "overnight": True}
    charging = home.get("autopilot/why", **asked, activity="charging")["summary"]
    assert charging.startswith("Recorded on Tue Jul 8, 0") and "costs $0.010 now" in charging
    assert (
        "did not start any selling"
        in home.get("autopilot/why", **asked, activity="selling")["summary"]
    )
    assert "$0.010" in home.post("chat", message="what did autopilot do last night?")["text"]
    for question in ("why did the battery charge last night?", "Why was my battery charging?"):
        assert charging in home.post("chat", message=question)["text"]
    assert "no change" in home.get("autopilot/why", **asked | {"from": "2025-07-05"})["summary"]


def test_a_pause_that_the_hub_missed_still_ends_its_script(home):
    home.approve()
    home.hub.is_down = True
    home.post("autopilot/pause")
    assert home.hub.script
    home.hub.is_down = False
    home.live(minutes=10)
    assert home.hub.script is None
    assert settings(home) == NORMAL


def test_energy_that_was_only_watched_does_not_count_towards_a_need(home):
    skip_to(home, 10)
    need = {"device": "ev_charger", "energy_kwh": 10, "by": "05:00"}
    home.spike(START + 11 * HOUR, 0.3)
    home.approve(watch_only=True, devices=[], needs=[need])
    home.live(hours=1)
    home.post("autopilot/resume")
    home.live(hours=1)
    assert (home.car_percent - 40) * CAR_KWH_PER_PERCENT > 9.5


def test_a_battery_mode_set_by_hand_stands_even_if_autopilot_held_none(start, monkeypatch):
    options = WITH_RESERVE["wiring"]["options"] | {"auto": "Self-consumption"}
    battery = WITH_RESERVE | {"wiring": WITH_RESERVE["wiring"] | {"options": options}}
    home = PilotedHome(start, monkeypatch, battery=battery)
    home.approve(**BATTERY_ONLY)
    home.hub.entities["select.inverter_mode"]["state"] = "Hold"
    home.live(minutes=20)
    assert home.state("select.inverter_mode") == "Hold"
    assert "Someone else changed it" in home.get("autopilot/why")["summary"]


def test_a_slow_return_is_not_taken_for_a_hand(home):
    skip_to(home, -1.25)
    home.battery_percent, home.hub.lag_s = 20, 400
    home.plug(True)
    home.approve(**BATTERY_ONLY)
    home.live(minutes=35)
    happened = " ".join(each["text"] for each in home.get("autopilot")["happenings"])
    assert "charging" in happened and "Someone else" not in home.get("autopilot/why")["summary"]


def test_if_the_controller_breaks_the_need_and_the_reserve_stand_and_someone_is_told(
    home, phone, monkeypatch
):
    monkeypatch.setattr(loop, "decide", lambda _: 1 / 0)
    home.approve()
    home.live(minutes=10)
    assert settings(home)[0] == "on" and settings(home)[3] == "20.0"
    assert "could not plan" in phone[0]["message"]


def test_the_end_of_a_mandate_is_announced_and_so_is_the_need_that_it_strands(home, phone):
    home.approve(**CAR_ONLY, until="2025-07-10")
    home.post("autopilot/pause")
    skip_to(home, 72)
    home.post("autopilot/resume")
    home.live(minutes=20)
    [told] = phone
    assert "mandate ends after Jul 10, 2025" in told["message"]
    assert "may miss 80% by Fri Jul 11, 06:30: autopilot's mandate ends" in told["message"]


def test_a_late_mornings_need_is_raised_before_bedtime(home, phone):
    skip_to(home, 4)
    home.plug(False)
    home.approve(devices=[], needs=[{"device": "car", "target_percent": 80, "by": "09:00"}])
    home.live(minutes=10)
    assert "not plugged in" in phone[0]["message"]


@pytest.mark.parametrize("is_plugged_in", [True, False])
def test_a_warning_that_was_held_overnight_goes_only_if_it_is_still_true(
    home, phone, is_plugged_in
):
    skip_to(home, 13.75)
    home.plug(False)
    home.approve(devices=[], needs=[{"device": "car", "target_percent": 60, "by": "10:00"}])
    home.live(minutes=5)
    home.plug(is_plugged_in)
    home.live(minutes=20)
    assert len(phone) == (not is_plugged_in)


def test_a_battery_that_only_follows_the_home_shows_no_gain_or_loss_before_readings_come(home):
    home.put("tariff", tariff=FLAT)
    hours = "".join(f"\n2025-07-07T{hour:02}:00Z,0.5" for hour in range(17))
    file = {"file": ("meter.csv", f"start,import (kWh){hours}".encode())}
    home.harness.api.upload("POST", f"{home.path}/readings", file)
    home.battery_percent = 90
    home.plug(True)
    home.home_kw = lambda at: 3 if at.minute < 30 else -2  # nothing like the forecast
    home.approve(**BATTERY_ONLY)
    home.live(hours=2)
    (day,) = home.get("autopilot/ledger")["days"]
    assert day["estimated"] and day["saving"] == pytest.approx(0, abs=0.02)


def test_no_saving_is_claimed_for_a_charge_that_the_meter_never_saw(home):
    remove(home, "ev_charger")
    wiring = {"parts": {"switch": "switch.garage_charging"}}
    home.put("home-assistant/devices/ev_charger", kind="ev_charger", power_kw=11, wiring=wiring)
    skip_to(home, 3)
    home.plug(False)
    home.approve(devices=[], needs=[{"device": "car", "energy_kwh": 8, "by": "22:30"}])
    home.live(hours=3)
    home.hand_in_the_meter()
    ledger = home.get("autopilot/ledger")
    assert ledger["saving"] < 0.5 and "no power sensor" in " ".join(ledger["notes"])


def test_a_simulated_devices_saving_is_not_called_real_beside_a_real_device(home):
    home.put("tariff", tariff=FLAT)
    home.put("devices/pump", kind="pool_pump")
    home.approve(devices=["battery"], needs=[{"device": "pump", "hours": 1, "by": "19:00"}])
    home.live(minutes=20)
    assert home.get("autopilot/ledger")["summary"].startswith("Autopilot would have")
