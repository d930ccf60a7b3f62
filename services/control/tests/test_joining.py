"""A request joins the running plan, and whatever would make that plan miss a need says so."""

import json

import pytest

from homewatt.control.proposals.model import PREFIX
from homewatt.shared.errors import Conflict, Forbidden
from homewatt.shared.ports.store import Write
from services.control.tests.house import House, afternoon_peak, load_of, local, times_on

CAR = {"device": "car", "target_percent": 90, "by": "07:00"}
DISHES = {"needs": [{"device": "dishwasher"}], "devices": ["dishwasher"]}


def charging_house(start, *kinds, **more):
    """At 22:00 the car is at 55%, and is to be at 90% by 07:00. Everything is approved ahead."""
    house = House(start, "ev_charger", "dishwasher", *kinds, **more)
    for device in ("ev_charger", "dishwasher", *kinds):
        grant = {"device": device, "until": "2018-07-31"}
        house.api.post(f"{house.path}/standing-approvals", grant)
    assert house.plan(needs=[CAR])["status"] == "applied"
    return house


def propose(house, device, action, value=None, **more):
    actions = [{"device": device, "action": action, "value": value, **more}]
    return house.api.post(f"{house.path}/proposals", {"actions": actions})


def morning_charge(house):
    house.live_until(2018, 7, 11, 7)
    return pytest.approx(house.state("ev_charger")["charge_percent"], abs=0.2)


def cycles_started(house):
    events = house.api.get(f"{house.path}/audit", {"limit": 1000})["events"]
    return sum(e["type"] == "action_done" and "dishwasher" in e["after"] for e in events)


@pytest.mark.parametrize("body", [DISHES, {}])
@pytest.mark.parametrize("minutes", [0, 187])
def test_a_later_request_keeps_the_cars_need_and_the_other_devices(start, body, minutes):
    house = charging_house(start, "pool_pump")
    house.live_until(2018, 7, 10 + (minutes > 0), (22 + minutes // 60) % 24)
    house.harness.advance(minutes=minutes % 60)
    plan = house.plan(**body)
    assert (plan["status"], plan["misses"]) == ("applied", [])
    assert plan["targets"][-1]["text"] == "EV charger at 90% by Wed Jul 11, 07:00"
    assert times_on(plan, "pool_pump")
    house.harness.advance(minutes=-minutes % 15)
    assert morning_charge(house) == 90


def test_charging_goes_on_through_the_handover_so_a_tight_need_is_still_met(start):
    house = House(start, "dishwasher")
    house.add("ev_charger", 7.0, charge_percent=5.0)
    house.approve(house.plan(needs=[{"device": "car", "energy_kwh": 56, "by": "06:00"}]))
    house.harness.advance(minutes=2)
    joined = house.plan(**DISHES)
    assert joined["misses"] == []
    house.approve(joined)
    assert house.state("ev_charger")["charging"] is True
    house.harness.advance(minutes=13)
    assert morning_charge(house) == 5 + 56 * 0.9 / 0.75


def test_cancelling_before_the_handover_stops_the_old_plan_too(start):
    house = charging_house(start)
    house.live_until(2018, 7, 11, 4)
    house.harness.advance(minutes=2)
    joined = house.plan(**DISHES)
    house.api.post(f"{house.path}/proposals/{joined['id']}/cancel")
    assert house.state("ev_charger")["charging"] is False


def test_only_what_is_left_is_planned_again_and_a_cycle_runs_once(start):
    house = House(start, "pool_pump", "dishwasher", "ev_charger")
    house.settings(needs=[{"device": "dishwasher", "by": "02:00"}])
    pump = {"device": "pump", "hours": 4, "not_before": "23:00", "by": "03:00"}
    house.approve(house.plan(needs=[pump]))
    for hour, pump_steps in ((0, 11), (1, 7)):
        house.live_until(2018, 7, 11, hour, 15)
        plan = house.plan()
        assert len(times_on(plan, "pool_pump")) == pump_steps
        house.approve(plan)
    house.live_until(2018, 7, 11, 7)
    assert cycles_started(house) == 1


def test_a_waiting_plan_expires_when_the_running_one_starts_the_same_cycle(start):
    house = House(start, "dishwasher", "pool_pump")
    house.approve(house.plan(needs=[{"device": "dishwasher", "by": "01:00"}], devices=[]))
    assert house.plan(devices=["pump"])["expires_at"].startswith("2018-07-10T23:00")


@pytest.mark.parametrize(
    ("ask", "outcome"),
    [
        (lambda h: h.plan("/event", start="23:00", hours=7), "the car would reach about 55%"),
        (lambda h: propose(h, "car", "stop_charging", until="07:00"), "reach about 55%"),
        (lambda h: propose(h, "car", "set_max_rate", 2, until="07:00"), "reach about 63%"),
        (lambda h: h.plan(import_limit_kw=3), "get 18.0 kWh of the 29.2 kWh"),
        (lambda h: h.plan(without=["car"], **DISHES), "it would not run in time"),
        (lambda h: h.plan(needs=[CAR | {"target_percent": 70}]), "get 12.5 kWh of the 29.2 kWh"),
    ],
)
def test_what_would_miss_a_need_names_it_and_waits_for_a_person(start, ask, outcome):
    proposal = ask(charging_house(start))
    (miss,) = proposal["misses"]
    assert "EV charger at 90% by Wed Jul 11, 07:00" in miss and outcome in miss
    assert proposal["status"] == "pending" and miss in proposal["summary"]


def test_a_lower_charge_limit_misses_the_cars_usual_charge_as_foretold(start):
    house = House(start, "ev_charger")
    house.approve(house.plan())
    lower = propose(house, "car", "set_charge_limit", 65)
    assert "EV charger at 80%" in lower["misses"][0] and "about 65%" in lower["misses"][0]
    house.approve(lower)
    assert morning_charge(house) == 65


def test_a_change_that_spares_the_need_is_still_approved_ahead(start):
    house = charging_house(start)
    assert house.plan("/event", start="22:00", hours=1)["status"] == "applied"
    assert propose(house, "car", "set_charge_limit", 95)["status"] == "applied"


def test_planning_again_makes_up_for_an_event_on_both_sides_of_it(start):
    house = charging_house(start)
    house.approve(house.plan("/event", start="00:00", hours=5))
    assert house.plan()["misses"] == []
    assert morning_charge(house) == 90


def test_a_higher_reserve_says_what_the_battery_will_not_give(start):
    house = House(start, "battery", now=local(2018, 7, 11, 0), price=afternoon_peak, base_kw=4)
    house.approve(house.plan())
    (miss,) = propose(house, "battery", "set_reserve", 60)["misses"]
    assert "5.13 kWh of the 10.3 kWh" in miss  # 40% and 80% of 13.5 kWh, less 5% in losses


def test_an_unplugged_car_is_named_and_does_not_stop_the_dishwasher(start):
    house = charging_house(start)
    house.add("ev_charger", connected=False)
    plan = house.plan(**DISHES)
    assert "has no car plugged in" in plan["misses"][0] and times_on(plan, "dishwasher")


def test_a_command_approved_meanwhile_makes_a_waiting_plan_stale(start):
    house = House(start, "ev_charger")
    plan = house.plan()
    house.approve(propose(house, "car", "set_charge_limit", 65))
    with pytest.raises(Conflict, match="another change to one of its devices"):
        house.approve(plan)


def test_a_withdrawn_need_stops_and_stays_out_while_the_rest_goes_on(start):
    house = charging_house(start, "pool_pump")
    house.live_until(2018, 7, 11, 4)
    with pytest.raises(Forbidden):
        house.harness.api_as("agent").delete(f"{house.path}/needs/car")
    plan = house.api.delete(f"{house.path}/needs/car")
    assert plan["can_cancel"] and plan["targets"][0]["withdrawn"]
    assert (house.state("ev_charger")["charging"], house.state("pool_pump")["running"]) == (0, 1)
    percent = house.state("ev_charger")["charge_percent"]
    assert house.plan(**DISHES)["misses"] == []
    assert morning_charge(house) == percent < 90


def test_charge_now_lifts_the_plans_rate(start):
    house = House(start, "ev_charger")
    house.approve(house.plan(import_limit_kw=4.5))
    house.live_until(2018, 7, 11, 1)
    assert house.state("ev_charger")["power_kw"] <= 3.5
    command = propose(house, "car", "start_charging")
    assert command["misses"] == [] and command["title"] == "EV charger: start charging"
    house.approve(command)
    house.harness.advance(minutes=30)
    assert house.state("ev_charger")["power_kw"] == 9.6


def test_a_lower_import_limit_is_logged_and_flags_the_running_plan(start):
    house = charging_house(start)
    (note,) = house.settings(import_limit_kw=3)["notes"]
    assert house.proposals()[0]["flags"] == [note]
    logged = {e["type"]: e["detail"] for e in house.api.get(f"{house.path}/audit")["events"]}
    assert logged["plan_settings_changed"] == "Import limit: 3 kW (was none)."


def test_a_plan_stored_in_format_1_is_joined_too(start):
    house = charging_house(start)
    records = house.harness.context("control").records
    key = PREFIX + house.proposals()[0]["id"]
    body = json.loads(records.store.get(records.partition, key).body)["data"]
    old = {
        k: v for k, v in body.items() if k not in ("targets", "scope", "misses", "simulation_note")
    }
    stored = json.dumps({"format": 1, "data": old})
    records.store.commit([Write("put", records.partition, key, stored, None)])
    assert load_of(house.plan(**DISHES), "ev_charger")["energy_kwh"] == pytest.approx(
        29.17, abs=0.02
    )
    assert morning_charge(house) == 90


def test_a_battery_with_a_mode_of_its_own_is_held_and_compared_with_that_mode(start):
    house = House(start, now=local(2018, 7, 11, 0), price=afternoon_peak)
    house.solar_kw = lambda step: 3 * (40 <= step < 56)
    house.add("battery", target_kw=None)
    plan = house.plan()
    assert 0 in [action["value"] for action in plan["actions"]]
    # Left alone it stores 8 kWh of sun by 14:00, and gives back 90.25% of it, through the peak.
    assert plan["cost"]["before"] == pytest.approx(0.10 * (20 - 8 * 0.9025), abs=0.01)


def test_an_outdated_proposal_is_made_afresh_once_and_links_to_it(start):
    house = House(start, "ev_charger")
    plan = house.plan()
    refresh = f"{house.path}/proposals/{plan['id']}/refresh"
    with pytest.raises(Conflict, match="not out of date"):
        house.api.post(refresh)
    house.api.put(f"{house.path}/devices/car/charge", {"charge_percent": 20})
    assert house.api.post(refresh)["id"] == house.api.post(refresh)["id"]
    fresh, old = house.proposals()
    assert (old["status"], old["replaced_by"]) == ("stale", fresh["id"])
    assert load_of(fresh, "ev_charger")["energy_kwh"] == pytest.approx(0.6 * 75 / 0.9)
    assert fresh["simulation_note"] == "Nothing real is switched: EV charger is only simulated."
