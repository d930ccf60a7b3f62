from contextlib import suppress

import pytest

from homewatt.control.proposals import approval
from homewatt.shared.errors import Invalid, Refusal
from services.control.tests.household import Household, act, local

NIGHT_RUN = act("pool_pump", "turn_on", at="23:00", until="05:00")
VACATION = act("hvac", "set_temperature", 85, until="2018-07-20T12:00")


@pytest.fixture
def house(start):
    return Household(start)


def crash():
    raise RuntimeError("The process dies here")


def test_a_window_over_midnight_ends_on_time_despite_a_restart(house):
    house.do(NIGHT_RUN)
    house.advance("2018-07-11T00:30")
    house.restart()
    house.advance("2018-07-12T06:00")
    assert house.writes("pool_pump") == [("10 23:00", True), ("11 05:00", False)]


def test_a_time_that_the_clocks_skip_is_refused_with_the_next_real_one(start):
    house = Household(start, now="2018-03-10T22:00")
    with pytest.raises(Invalid, match=r"02:30 does not exist on Mar 11.*Use 03:00"):
        house.propose(act("pump", "turn_on", at="02:30"))


@pytest.mark.parametrize(
    ("now", "at", "until", "starts"),
    [
        ("2018-03-09T22:00", "02:30", "2018-03-12T12:00", ["10 02:30", "11 03:00", "12 02:30"]),
        ("2018-11-02T22:00", "01:30", "2018-11-05T12:00", ["03 01:30", "04 01:30", "05 01:30"]),
    ],
    ids=["spring", "autumn"],
)
def test_a_daily_action_keeps_to_the_wall_clock_and_runs_once_a_day(start, now, at, until, starts):
    house = Household(start, now=now)
    house.do(act("pump", "turn_on", at=at, until="06:00", repeat="daily"))
    house.advance(until)
    assert [when for when, running in house.writes("pool_pump") if running] == starts
    assert {when[3:] for when, running in house.writes("pool_pump") if not running} == {"06:00"}


def test_repeats_keep_to_their_days_and_end_on_the_last(house):
    done = house.do(NIGHT_RUN | {"repeat": ["wed", "sat"], "last_day": "2018-07-18"})
    house.advance("2018-07-30T12:00")
    assert [when[:2] for when, running in house.writes("pool_pump") if running] == [
        "11",
        "14",
        "18",
    ]
    assert house.get(f"proposals/{done['id']}")["progress"] == "done"


def test_a_missed_action_is_reported_and_not_run_late(house):
    proposal = house.do(act("dishwasher", "start_cycle", at="13:00", repeat="daily"))
    house.harness.advance(to=local("2018-07-14T13:20"))
    assert (house.driver.writes, house.logged(proposal)[2:]) == ([], ["action_missed"])
    house.advance("2018-07-15T13:00")
    assert house.writes("dishwasher") == [("15 13:00", "normal", "running")]


def test_a_return_to_normal_runs_however_late_and_outlasts_an_outage(house):
    proposal = house.do(VACATION)
    house.put_device("hvac", online=False)
    house.harness.advance(to=local("2018-08-01T12:00"))
    house.advance("2018-08-01T12:30")
    house.put_device("hvac", online=True)
    house.advance("2018-08-01T12:40")
    assert house.setpoint_f() == 75
    assert house.logged(proposal)[3:] == ["return_failed", "returned_to_normal"]


def test_an_override_gives_way_to_the_vacation_and_that_to_the_earlier_setting(house):
    house.do(act("hvac", "set_temperature", 72))
    vacation = house.decide(house.plan(VACATION, kind="vacation"))
    override = house.do(act("hvac", "set_temperature", 75, until="14:00"))
    assert house.setpoint_f() == 75
    house.decide(override, "cancel")
    assert house.setpoint_f() == 85
    house.restart()
    house.decide(vacation, "cancel")
    assert house.setpoint_f() == 72
    assert house.logged(override)[-1] == house.logged(vacation)[-1] == "returned_to_normal"


def test_an_override_that_outlasts_the_vacation_does_not_bring_it_back(house):
    house.do(VACATION)
    house.do(act("hvac", "set_temperature", 70, at="2018-07-20T11:00", until="2018-07-20T13:00"))
    house.advance("2018-07-21T00:00")
    assert [round(c * 1.8 + 32) for _, c in house.writes("hvac")] == [85, 70, 75]


def test_neither_an_older_schedule_nor_a_plan_disturbs_a_vacation(house):
    house.do(act("hvac", "set_temperature", 72, at="18:00", repeat="daily"))
    house.decide(house.plan(VACATION, kind="vacation"))
    house.decide(house.plan(act("hvac", "set_temperature", 70, at="13:00", until="15:00")))
    house.advance("2018-07-20T12:00")
    assert [round(c * 1.8 + 32) for _, c in house.writes("hvac")] == [85, 72]


def test_a_lasting_change_during_a_hold_becomes_the_new_normal(house):
    house.do(VACATION)
    house.do(act("hvac", "set_temperature", 77))
    house.advance("2018-07-21T00:00")
    assert house.setpoint_f() == 77


def test_back_to_back_windows_do_not_flicker(house):
    house.do(NIGHT_RUN | {"until": "01:00"}, NIGHT_RUN | {"at": "2018-07-11T01:00"})
    house.advance("2018-07-11T06:00")
    assert house.writes("pool_pump") == [("10 23:00", True), ("11 05:00", False)]


def test_a_new_plan_replaces_the_old_one_and_releases_its_devices(house):
    old = house.decide(house.plan(act("hvac", "set_temperature", 78, until="20:00"), NIGHT_RUN))
    house.decide(house.plan(act("dishwasher", "start_cycle", at="23:00")))
    house.advance("2018-07-11T06:00")
    assert (house.writes("hvac")[-1], house.writes("pool_pump")) == (("10 12:00", 23.89), [])
    assert house.get(f"proposals/{old['id']}")["progress"] == "replaced"


def test_a_new_daily_window_replaces_the_old_one(house):
    house.do(NIGHT_RUN | {"repeat": "daily"})
    house.do(NIGHT_RUN | {"at": "01:00", "until": "03:00", "repeat": "daily"})
    house.advance("2018-07-11T12:00")
    assert house.writes("pool_pump") == [("11 01:00", True), ("11 03:00", False)]


@pytest.mark.parametrize("moment", ["before_write", "after_write"])
def test_a_crash_in_mid_step_neither_loses_nor_repeats_it(house, moment):
    proposal = house.propose(act("hvac", "set_temperature", 80, until="14:00"))
    setattr(house.driver, moment, crash)
    with suppress(Refusal):
        house.decide(proposal)
    setattr(house.driver, moment, None)
    house.restart()
    house.harness.settle()
    house.harness.advance(minutes=2)
    house.advance("2018-07-10T15:00")
    assert [round(c * 1.8 + 32) for _, c in house.writes("hvac")] == [80, 75]
    assert house.logged(proposal)[2:] == ["action_done", "returned_to_normal"]


def test_offline_refusing_and_deaf_devices_fail_and_are_never_done(house):
    house.put_device("pool_pump", online=False)
    results = [house.do(act("pump", "turn_on")), house.do(act("dryer", "pause_cycle"))]
    house.driver.before_write = lambda: True
    results.append(house.do(act("hvac", "set_temperature", 78)))
    assert [result["progress"] for result in results] == ["failed"] * 3
    causes = ["it is offline", "no cycle is running", "it is still set to 75 °F"]
    assert all(cause in result["summary"] for cause, result in zip(causes, results, strict=True))
    assert "action_done" not in house.logged()


def test_a_rule_fires_only_once_approved_and_each_time_its_condition_turns_true(house):
    charging = {"device": "car", "property": "charging", "operator": "equals", "value": True}
    rule = house.post("rules", name="Share", when=charging, actions=[act("pump", "set_speed", 900)])
    house.do(act("car", "start_charging", until="12:30"))
    house.advance("2018-07-10T13:00")
    house.decide(rule)
    house.do(act("car", "start_charging", at="14:00", until="15:00"))
    house.do(act("pump", "set_speed", 2000, at="14:30"))
    house.do(act("car", "start_charging", at="16:02", until="17:00"))
    house.advance("2018-07-10T16:30")
    assert [speed for _, speed in house.writes("pool_pump")] == [900, 2000, 900]
    house.decide(rule, "cancel")
    assert house.get("rules") == {"rules": []}


def test_a_timed_rule_waits_for_its_conditions(house):
    low = {"device": "car", "property": "charge_percent", "operator": "less_than", "value": 30}
    action = act("car", "start_charging", at="23:00")
    house.decide(house.post("rules", name="Top up", only_if=[low], actions=[action]))
    house.advance("2018-07-12T00:00")
    assert house.writes("ev_charger") == [("11 23:00", True)]


def test_a_start_cancelled_after_a_crash_is_not_sent(house):
    proposal = house.propose(act("hvac", "set_temperature", 80))
    house.driver.before_write = crash
    with suppress(Refusal):
        house.decide(proposal)
    house.driver.before_write = None
    approval.cancel(house.harness.context("control"), proposal["id"])
    house.restart()
    house.harness.settle()
    house.harness.advance(minutes=2)
    assert house.agenda().claim is None
    assert house.writes("hvac") == []


def test_an_action_that_its_device_can_no_longer_take_fails_unsent(house):
    proposal = house.do(act("battery", "set_power", 5, at="23:00", until="23:30"))
    house.put_device("battery", power_kw=3)
    house.advance("2018-07-11T00:00")
    assert "it can no longer do this" in house.get(f"proposals/{proposal['id']}")["summary"]
    assert house.writes("battery") == []


def test_a_new_device_does_not_return_to_the_settings_of_a_removed_one(house):
    held = house.do(VACATION)
    house.put_device("hvac", online=False)
    house.decide(held, "cancel")
    house.harness.api.delete(f"{house.path}/devices/hvac")
    house.advance("2018-07-10T13:00")
    house.put_device("hvac", kind="hvac")
    house.do(act("hvac", "set_temperature", 70, until="14:00"))
    house.advance("2018-07-10T15:00")
    assert house.setpoint_f() == 75


def test_a_charger_stops_before_its_full_rate_returns(house):
    window = {"at": "13:00", "until": "14:00"}
    house.do(act("car", "set_max_rate", 2, **window), act("car", "start_charging", **window))
    house.advance("2018-07-10T15:00")
    assert [value for _, value in house.writes("ev_charger")][:3] == [2, True, False]


def test_only_the_last_of_joined_settings_is_logged_as_a_return(house):
    proposal = house.do(
        act("battery", "set_power", 1, at="13:00", until="14:00"),
        act("battery", "set_power", -1, at="14:00", until="15:00"),
    )
    house.advance("2018-07-10T16:00")
    assert house.logged(proposal)[2:] == ["action_done", "action_done", "returned_to_normal"]


def test_hemas_schedule_and_toggle_become_a_repeat_and_a_setting(house):
    house.do(act("pump", "set_schedule", "23:00-05:00"), act("fridge", "toggle_ice_maker"))
    house.advance("2018-07-12T00:00")
    assert house.writes("pool_pump") == [
        ("10 23:00", True),
        ("11 05:00", False),
        ("11 23:00", True),
    ]
    assert house.state("refrigerator")["ice_maker"] is False
    for device, advice in (("pump", "such as 23:00"), ("hvac", "`set_temperature`")):
        with pytest.raises(Invalid, match=advice):
            house.propose(act(device, "set_schedule", "soon"))
