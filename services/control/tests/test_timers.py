"""A household with no smart devices. A kWh costs 0.10 from 23:00 to 06:00, and 0.30 otherwise."""

import pytest

from homewatt.shared.errors import Conflict, Invalid
from services.control.tests.house import House, local

CAR = {"kind": "ev_charger", "capacity_kwh": 60, "charge_percent": 35, "target_percent": 80}
CAR |= {"power_kw": 7.5, "by": "07:00"}  # 27 kWh stored is 30 from the wall: four hours


@pytest.fixture
def house(start):
    return House(start, now=local(2018, 7, 10, 19))


def best_time(house, **load):
    return house.api.post(f"{house.path}/best-time", load)


def test_a_dishwasher_needs_no_device_and_nothing_is_proposed(house):
    advice = best_time(house, kind="dishwasher", by="07:00")
    assert advice["summary"] == (
        "Dishwasher: set your timer for 23:00 (in 4 h); that saves $0.28 against starting now. "
        "It is done at Wed Jul 11, 01:00, and costs about $0.14. "
        "It takes 1.40 kWh over 2 h, if it is a typical one."
    )
    assert house.proposals() == []


@pytest.mark.parametrize(
    ("change", "start_at", "cost", "in_time"),
    [
        ({}, "10T23:00", 3.0, True),
        ({"by": "02:00"}, "10T22:00", 7.5 * 0.3 + 22.5 * 0.1, True),
        ({"by": "22:00"}, "10T19:00", 9.0, False),
        ({"not_before": "02:30"}, "11T02:30", 26.25 * 0.1 + 3.75 * 0.3, True),
        ({"not_before": "2018-07-12T18:00"}, "12T23:00", 3.0, True),
    ],
)
def test_a_described_car_starts_at_its_cheapest_time(house, change, start_at, cost, in_time):
    advice = best_time(house, **CAR | change)
    assert (advice["start"][8:16], advice["in_time"]) == (start_at, in_time)
    assert advice["cost"]["after"] == pytest.approx(cost)


def test_spare_solar_beats_the_night_rate_and_a_flat_price_needs_no_timer(house):
    house.solar_kw = lambda step: 5 * (68 <= step < 76)
    assert best_time(house, kind="clothes_dryer")["facts"][0]["value"] == "12:00"
    house.solar_kw, house.price = lambda step: 0, lambda hour: 0.2
    assert "start it now, since every start" in best_time(house, kind="clothes_dryer")["summary"]


def test_saved_loads_take_turns_under_the_import_limit_and_are_corrected_by_name(house):
    house.settings(import_limit_kw=9)
    path = f"{house.path}/timers"
    for load in ({"kind": "clothes_dryer", "by": "07:00"}, CAR | {"charge_percent": 70}, CAR):
        house.api.post(path, load)
    dryer, car = house.api.get(path)["timers"]
    assert [each["advice"]["facts"][0]["value"] for each in (car, dryer)] == ["23:00", "03:00"]
    house.api.delete(f"{path}/{car['id']}")
    assert [each["name"] for each in house.api.get(path)["timers"]] == ["Dryer"]


@pytest.mark.parametrize(
    ("load", "message"),
    [
        (CAR | {"capacity_kwh": None}, "How big is the car's battery"),
        (CAR | {"charge_percent": 90}, "needs no charge"),
        (CAR | {"power_kw": 1}, "needs 30 h"),
        ({"kind": "other", "name": "Kiln", "hours": 3}, "How long does Kiln run"),
        ({"kind": "dishwasher", "charge_percent": 3}, "Only a car"),
    ],
)
def test_what_cannot_be_timed_is_refused_with_its_cause(house, load, message):
    with pytest.raises(Invalid, match=message):
        best_time(house, **load)


def test_a_plain_plan_says_that_an_appliance_must_be_asked_for(start):
    with pytest.raises(Conflict, match=r"Dishwasher\. Say when it must be done"):
        House(start, "dishwasher").plan()
