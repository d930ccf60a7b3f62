from datetime import datetime

import pytest

from homewatt.shared.errors import Conflict, Forbidden, Invalid
from services.control.tests.house import House, afternoon_peak, load_of, local, night_rate, times_on


@pytest.mark.parametrize(("month", "mode"), [(7, "cool"), (1, "heat")])
def test_devices_draw_what_the_plan_said_and_return_to_normal(start, month, mode):
    kinds = "water_heater", "pool_pump", "battery", "dishwasher"
    house = House(start, *kinds, now=local(2018, month, 11, 0), price=afternoon_peak)
    house.add("hvac", mode=mode)
    house.add("ev_charger")
    house.settings(import_limit_kw=9)
    plan = house.plan(needs=[{"device": "dishwasher", "by": "07:00"}])
    assert plan["status"] == "pending"
    assert plan["cost"]["after"] < plan["cost"]["before"]
    assert plan["details"]["peak_kw"] <= 9 < plan["details"]["baseline_peak_kw"]
    assert "The forecast rests on old readings." in plan["notes"]

    house.approve(plan)
    for step in range(1, 96):
        house.harness.advance(minutes=15)
        for load in plan["details"]["loads"] if step % 8 == 7 else []:
            drawn_kwh = house.state(load["device"])["energy_today_kwh"]
            assert drawn_kwh == pytest.approx(sum(load["kw"][:step]) / 4, 0.02, 0.1), load["name"]
        if step == 28:
            assert house.state("ev_charger")["charge_percent"] == pytest.approx(80, abs=0.1)
    house.harness.advance(minutes=15)
    assert house.proposals()[0]["progress"] == "done"
    assert house.state("hvac")["setpoint_c"] == 22.22
    assert house.state("ev_charger")["max_rate_kw"] == 9.6
    assert house.state("battery")["charge_percent"] == pytest.approx(50, abs=0.1)


def test_night_with_a_clock_change_holds_seven_real_hours(start):
    house = House(start, now=local(2018, 3, 10, 22))
    house.add("ev_charger", 7.0, charge_percent=5.0)
    plan = house.plan(needs=[{"device": "car", "energy_kwh": 49, "by": "06:00"}])
    assert load_of(plan, "ev_charger")["kw"][:29] == [7] * 28 + [0]
    assert plan["details"]["times"][15:17] == ["01:45", "03:00"]
    with pytest.raises(Invalid, match="at most 49 kWh, 1 short"):
        house.plan(needs=[{"device": "car", "energy_kwh": 50, "by": "06:00"}])
    with pytest.raises(Invalid, match=r"02:30 does not exist.*03:00"):
        house.plan(needs=[{"device": "car", "by": "02:30"}])


def test_run_that_spans_midnight_is_priced_and_ends_on_time(start):
    house = House(start, "pool_pump")
    plan = house.plan(needs=[{"device": "pump", "hours": 6, "not_before": "23:00", "by": "05:00"}])
    pump_kwh = sum(load_of(plan, "pool_pump")["kw"]) / 4
    assert plan["cost"]["after"] == pytest.approx(5.80 + 0.10 * pump_kwh, abs=0.001)
    house.approve(plan)
    for hours, running in ((0.75, False), (0.25, True), (1.25, True), (4.5, True), (0.25, False)):
        house.harness.advance(hours=hours)
        assert house.state("pool_pump")["running"] is running


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ({"not_before": "03:00", "by": "06:00"}, "at most 21 kWh, 19 short.*by Wed Jul 11, 08:45"),
        ({"not_before": "2018-07-13T01:00", "by": "09:00"}, "opens after the plan ends"),
    ],
)
def test_impossible_request_is_refused_with_ways_out(start, window, message):
    house = House(start)
    house.add("ev_charger", 7.0, charge_percent=5.0)
    with pytest.raises(Invalid, match=message) as refused:
        house.plan(needs=[{"device": "car", "energy_kwh": 40, **window}])
    assert refused.value.code == "INFEASIBLE_PLAN"
    assert refused.value.fields["ways_out"]
    assert house.proposals() == []


def test_charge_that_nobody_asked_for_gets_what_fits_and_says_so(start):
    plan = House(start, "ev_charger", now=local(2018, 7, 11, 6)).plan()
    assert "gets only 9.60 kWh of the 20.8 kWh" in " ".join(plan["notes"])


def test_run_time_is_rounded_up_and_says_so(start):
    house = House(start)
    house.add("water_heater", mode="off")
    plan = house.plan(needs=[{"device": "water heater", "hours": 1.1, "by": "06:00"}])
    assert len(times_on(plan, "water_heater")) == 5
    assert "rounded up to 5 steps" in plan["notes"][0]


def test_car_and_tank_take_turns_under_a_7_kw_limit(start):
    house = House(start, "water_heater")
    house.add("ev_charger", 5.5)
    needs = [{"device": "car", "by": "06:00"}, {"device": "tank", "hours": 2, "by": "06:00"}]
    plan = house.plan(needs=needs, import_limit_kw=7)
    assert max(plan["details"]["import_kw"]) <= 7
    assert min(times_on(plan, "water_heater") + times_on(plan, "ev_charger")) < "06:00"


def test_charging_stays_under_the_peak_already_set(start):
    plan = House(start, "ev_charger", peak_so_far_kw=4.5).plan()
    assert plan["details"]["peak_kw"] <= 4.5
    assert plan["cost"]["before"] - plan["cost"]["after"] > 12 * (10.6 - 4.5)


def test_room_is_cooled_before_the_peak_and_stays_in_its_band(start):
    plan = House(start, "hvac", price=afternoon_peak).plan(comfort_min=68, comfort_max=74)
    reached = dict(
        zip(plan["details"]["times"], load_of(plan, "hvac")["temperature_c"], strict=True)
    )
    assert reached["14:45"] == pytest.approx(20, abs=0.3)
    assert min(reached.values()) >= 19.99 and max(reached.values()) <= 23.34


def test_thermostat_is_held_back_where_the_limit_needs_it(start):
    house = House(start, "hvac", price=afternoon_peak, base_kw=3)
    assert (
        house.plan(comfort_min=66, comfort_max=75, import_limit_kw=4.4)["details"]["peak_kw"] <= 4.4
    )


def test_water_is_hot_by_its_deadline_or_the_plan_is_refused(start):
    house = House(start)
    house.add("water_heater", temperature_c=49.0, setpoint_c=60.0, mode="heat_pump")
    plan = house.plan(needs=[{"device": "hot water", "by": "05:00"}])
    assert load_of(plan, "water_heater")["temperature_c"][27] == pytest.approx(60, abs=0.01)
    with pytest.raises(Invalid, match=r"at most .* short of 140 °F. Ask for it by"):
        house.plan(needs=[{"device": "hot water", "by": "22:30"}])


def test_flat_price_gives_no_saving(start):
    house = House(start, "ev_charger", "hvac", "water_heater", "battery", price=lambda hour: 0.15)
    plan = house.plan()
    assert plan["facts"][0]["value"] == 0
    assert {action["device"] for action in plan["actions"]} == {"ev_charger"}


def test_changed_price_makes_the_plan_stale_and_brings_a_fresh_one(start):
    house = House(start, "ev_charger")
    plan = house.plan()
    house.price = lambda hour: 0.27 if hour == 3 else night_rate(hour)
    with pytest.raises(Conflict, match=r"\$0.100 to \$0.270") as refused:
        house.approve(plan)
    fresh = house.api.get(f"{house.path}/proposals/{refused.value.fields['fresh_proposal_id']}")
    assert not any(time.startswith("03") for time in times_on(fresh, "ev_charger"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"needs": [{"device": "sauna"}]}, "no device called"),
        ({"needs": [{"device": "oven", "hours": 1}]}, "cannot be started"),
        ({"needs": [{"device": "car", "energy_kwh": 50}]}, "has room for only 37.5 kWh"),
        ({"needs": [{"device": "car", "by": "soon"}]}, "is not a time"),
        ({"needs": [{"device": "car", "by": "2018-07-01T06:00"}]}, "has passed"),
        ({"needs": [{"device": "car"}, {"device": "ev"}]}, "two needs"),
        ({"comfort_max": 24}, "out of range"),
        ({"import_limit_kw": 0.5}, "base load alone"),
    ],
)
def test_bad_request_is_refused_with_its_cause(start, body, message):
    with pytest.raises(Invalid, match=message):
        House(start, "ev_charger", "oven", "hvac").plan(**body)


def test_only_a_person_loosens_the_import_limit(start):
    house = House(start, "ev_charger")
    house.settings(import_limit_kw=7)
    with pytest.raises(Forbidden):
        house.harness.api_as("agent").patch(f"{house.path}/plan-settings", {"import_limit_kw": 50})
    with pytest.raises(Invalid, match="limit is 7 kW"):
        house.plan(import_limit_kw=50)


def test_vacation_returns_to_normal_and_daily_plans_leave_it_alone(start):
    house = House(start, "hvac", "water_heater", "pool_pump")
    vacation = house.plan("/vacation", until="2018-07-14T15:00")
    assert vacation["cost"]["after"] < vacation["cost"]["before"]
    house.approve(vacation)
    assert house.state("hvac")["setpoint_c"] == 29.44
    assert house.state("water_heater")["mode"] == "vacation"
    assert {action["device"] for action in house.plan()["actions"]} == {"pool_pump"}
    house.harness.restart()
    house.harness.advance(to=local(2018, 7, 14, 15))
    assert house.state("hvac")["setpoint_c"] == 22.22
    assert house.state("water_heater")["mode"] == "hybrid"


def test_event_cuts_import_and_returns_to_normal(start):
    house = House(start, "hvac", "battery", now=local(2018, 7, 11, 12))
    house.add("pool_pump", running=True)
    event = house.plan("/event", start="16:00", hours=2)
    assert event["facts"][0]["name"] == "reduction" and event["facts"][0]["value"] > 3
    assert all(action["until"] for action in event["actions"])
    house.approve(event)
    for hour, setpoint_c, pumping in ((15, 21.22, True), (16, 24.22, False), (18, 22.22, True)):
        house.harness.advance(to=local(2018, 7, 11, hour))
        assert house.state("hvac")["setpoint_c"] == setpoint_c
        assert house.state("pool_pump")["running"] is pumping


def test_one_plan_is_proposed_each_evening_until_that_is_turned_off(start):
    house = House(start, "pool_pump", now=local(2018, 3, 10, 12))
    house.settings(evening_at="19:00")
    house.settings(evening_at="20:00")
    for day in (10, 11):
        house.harness.advance(to=local(2018, 3, day, 19))
        assert len(house.proposals()) == day - 10
        house.harness.advance(to=local(2018, 3, day, 20))
        assert len(house.proposals()) == day - 9
    house.api.send("PATCH", f"{house.path}/plan-settings", json={"evening_at": None})
    house.harness.advance(to=local(2018, 3, 12, 20))
    assert len(house.proposals()) == 2


def test_evening_with_no_possible_plan_is_in_the_audit_log(start):
    house = House(start, "ev_charger", now=local(2018, 7, 11, 12))
    house.settings(evening_at="20:00", needs=[{"device": "car", "by": "20:30"}])
    house.harness.advance(hours=8)
    latest = house.api.get(f"{house.path}/audit")["events"][0]
    assert latest["type"] == "plan_not_proposed" and "short" in latest["detail"]


def test_charge_beyond_the_cars_limit_raises_that_limit_for_the_night(start):
    house = House(start, "ev_charger")
    house.approve(house.plan(needs=[{"device": "car", "energy_kwh": 30}]))
    for _ in range(36):
        house.harness.advance(minutes=15)
    assert house.state("ev_charger")["charge_percent"] == pytest.approx(91, abs=0.05)
    assert house.state("ev_charger")["charge_limit_percent"] == 80


def test_standing_approval_lets_the_evening_plan_run_with_no_click(start):
    house = House(start, "pool_pump", now=local(2018, 7, 11, 12))
    house.settings(evening_at="20:00")
    house.api.post(f"{house.path}/standing-approvals", {"device": "pump", "until": "2018-07-31"})
    house.harness.advance(hours=8)
    house.harness.advance(hours=5)
    assert house.state("pool_pump")["running"] is True


def test_price_limit_of_zero_takes_only_free_hours_and_alone_gets_what_fits(start):
    house = House(start, "ev_charger", price=lambda hour: 0 if hour == 2 else 0.0002)
    plan = house.plan(needs=[{"device": "car", "max_price": 0}])
    assert times_on(plan, "ev_charger") == ["02:00", "02:15", "02:30", "02:45"]
    assert any("under its price limit" in note for note in plan["notes"])
    with pytest.raises(Invalid, match="Raise the price limit"):
        house.plan(needs=[{"device": "car", "max_price": 0, "target_percent": 80}])


@pytest.mark.parametrize("notch_kw", [None, 0.69])
def test_three_phase_charger_keeps_above_its_least_rate_and_seldom_starts(start, notch_kw):
    house = House(start, now=local(2018, 7, 11, 13), price=lambda hour: 0.30)
    house.solar_kw = lambda step: (5.5 if step % 2 else 3) * (step < 20)  # passing clouds
    house.add("ev_charger", 11.04, notch_kw, charge_percent=60.0)
    plan = house.plan(needs=[{"device": "car", "by": "18:00"}])
    rates_kw = {kw for kw in load_of(plan, "ev_charger")["kw"] if kw}
    assert min(rates_kw) >= 4.14
    assert not notch_kw or all(round(kw / notch_kw, 2).is_integer() for kw in rates_kw)
    assert sum(action["action"] == "start_charging" for action in plan["actions"]) <= 4
    house.approve(plan)
    house.live_until(2018, 7, 11, 18)
    assert house.state("ev_charger")["charge_percent"] == pytest.approx(80, abs=0.1)


def test_limit_that_leaves_less_than_a_chargers_least_rate_is_refused(start):
    house = House(start)
    house.add("ev_charger", 11.0)
    with pytest.raises(Invalid, match=r"less than 4.14 kW.*import limit to 5.2 kW"):
        house.plan(needs=[{"device": "car", "by": "07:00"}], import_limit_kw=4.5)


def test_battery_below_its_reserve_gives_what_was_promised(start):
    house = House(start, now=local(2018, 7, 11, 0), price=afternoon_peak, base_kw=4)
    house.add("battery", charge_percent=5.0, reserve_percent=40.0)
    plan = house.plan()
    given_kwh = -sum(min(0, kw) for kw in load_of(plan, "battery")["kw"]) / 4
    assert given_kwh == pytest.approx(0.6 * 13.5 * 0.95, abs=0.02)
    house.approve(plan)
    house.live_until(2018, 7, 11, 15)
    assert house.state("battery")["charge_percent"] == pytest.approx(100, abs=0.1)
    house.live_until(2018, 7, 12, 0)
    assert house.state("battery")["charge_percent"] == pytest.approx(40, abs=0.1)


def test_plan_allows_for_the_simulated_cars_noon_drive(start):
    house = House(start, "ev_charger", now=local(2018, 7, 11, 9), price=afternoon_peak)
    house.approve(house.plan())
    house.live_until(2018, 7, 12, 7)
    assert house.state("ev_charger")["charge_percent"] == pytest.approx(80, abs=0.1)


def test_evening_plan_leaves_time_to_approve_it_by_hand(start):
    house = House(start, "ev_charger", "battery", now=local(2018, 7, 11, 19))
    house.settings(evening_at="20:00")
    house.harness.advance(hours=1)
    house.harness.advance(hours=2, minutes=55)
    house.approve(house.proposals()[0])
    for _ in range(33):
        house.harness.advance(minutes=15)
    assert house.state("ev_charger")["charge_percent"] == pytest.approx(80, abs=0.1)


def test_approving_an_expired_plan_brings_one_fresh_plan(start):
    house = House(start, "ev_charger")
    plan = house.plan()
    house.harness.advance(to=datetime.fromisoformat(plan["expires_at"]))
    for _ in range(2):
        with pytest.raises(Conflict, match="expired on Wed Jul 11") as refusal:
            house.approve(plan)
    fresh, old = house.proposals()
    assert (fresh["id"], fresh["status"]) == (refusal.value.fields["fresh_proposal_id"], "pending")
    assert old["status"] == "expired"


def test_evening_plan_does_not_replace_what_a_person_asked_for(start):
    house = House(start, "ev_charger", now=local(2018, 7, 11, 19))
    house.settings(evening_at="20:00")
    house.api.post(f"{house.path}/standing-approvals", {"device": "car", "until": "2018-07-31"})
    house.plan(needs=[{"device": "car", "target_percent": 95}])
    for _ in range(48):
        house.harness.advance(minutes=15)
    assert house.state("ev_charger")["charge_percent"] == pytest.approx(95, abs=0.1)


def command(house, **action):
    house.approve(house.api.post(f"{house.path}/proposals", {"actions": [action]}))


def test_pump_with_a_schedule_of_its_own_is_not_run_twice(start):
    house = House(start, "pool_pump", "ev_charger")
    command(house, device="pump", action="turn_on", at="23:00", until="05:00", repeat="daily")
    assert {action["device"] for action in house.plan()["actions"]} == {"ev_charger"}


def test_battery_charging_that_is_already_approved_counts_against_the_limit(start):
    house = House(start, "battery", "ev_charger")
    house.settings(import_limit_kw=9)
    command(house, device="battery", action="set_power", value=4, at="04:30", until="06:00")
    plan = house.plan()
    assert max(load_of(plan, "ev_charger")["kw"][26:32]) <= 9 - 1 - 4 + 1e-3


def test_vacation_saves_only_the_heat_that_a_tank_would_lose(start):
    house = House(start, "water_heater", price=lambda hour: 0.20)
    cost = house.plan("/vacation", until="2018-07-24")["cost"]
    lost_kwh = 0.002 * (54.44 - 21) * 24  # its rated loss, in a room at 21 C
    assert cost["before"] - cost["after"] == pytest.approx(0.20 * lost_kwh / 2, rel=0.02)


def test_avoided_demand_charge_is_not_passed_off_as_a_daily_saving(start):
    plan = House(start, "ev_charger", price=lambda hour: 0.1, peak_so_far_kw=6).plan()
    assert any("avoids $55.20 of demand charge" in note for note in plan["notes"])  # 4.6 kW at $12


@pytest.mark.parametrize(
    ("odd", "named"), [({"base_kw": 900_000}, "base_load_kw"), ({"price": lambda _: 1e6}, "price")]
)
def test_data_beyond_the_solvers_range_is_refused_by_name(start, odd, named):
    with pytest.raises(Conflict, match=named):
        House(start, "pool_pump", **odd).plan()
