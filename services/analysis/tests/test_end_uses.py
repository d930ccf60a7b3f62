"""End uses, against simulated homes whose every load is known."""

from dataclasses import replace

import numpy as np
import pytest

from homewatt.analysis.end_uses.equipment import APPLIANCES
from homewatt.analysis.readings.channels import select
from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.errors import Invalid
from services.analysis.tests.planted import (
    EVENING_PEAK,
    FLAT,
    YEAR,
    answer,
    facts,
    plant,
    seasonal_c,
    series,
    spans,
    weather_service,
)
from services.analysis.tests.simulated_homes import Plan, SimulatedHome

WINTER = {"days": 90, "days_after_midwinter": -45}
SPRING = "2018-03-01", "2018-05-31"


def miss(home, found, use):
    """Month by month, as a share of the truth."""
    month, true_kwh = found.whole.timeline.day // 31, home.bought_kwh(use)
    return abs(np.bincount(month, found.parts[use].kwh - true_kwh)).sum() / true_kwh.sum()


@pytest.mark.parametrize(
    ("plan", "with_weather", "most_missed"),
    [
        (Plan(1, "cycling", mean_c=8), True, {"heating": 0.15}),
        (Plan(2, "modulating", mean_c=8, southern=True), False, {"heating": 0.2}),
        (Plan(3, "resistance", mean_c=8, minutes=30, **WINTER), True, {"heating": 0.2}),
        (Plan(4, "cycling", mean_c=6, minutes=15, **WINTER), False, {"heating": 0.2}),
        (Plan(5, None, cooling=True, mean_c=21, southern=True), False, {"cooling": 0.2}),
        (
            Plan(6, "cycling", True, 7.2, mean_c=15),
            True,
            {"heating": 0.25, "cooling": 0.25, "ev": 0.15},
        ),
        (Plan(7, charger_kw=3.6, minutes=15, solar_kw=5), False, {"ev": 0.15}),
        (Plan(8, charger_kw=1.4, minutes=30), False, {"ev": 0.2}),
        (Plan(9, tank="timer", pool=True, minutes=30), False, {"water_heater": 0.15, "pool": 0.15}),
    ],
)
def test_what_a_home_has_is_found_and_nothing_else(plan, with_weather, most_missed):
    home = SimulatedHome(plan)
    found = home.split(with_weather)
    assert found.parts.keys() == {*most_missed, "always_on"}
    for use, most in most_missed.items():
        part = found.parts[use]
        assert miss(home, found, use) < most, use
        assert part.low_kwh.sum() < home.bought_kwh(use).sum() < part.high_kwh.sum()
    assert all((part.low_kwh >= 0).all() for part in found.parts.values())
    assert (sum(part.kwh for part in found.parts.values()) <= found.whole.load.kwh + 1e-9).all()


@pytest.mark.parametrize("seed", range(6))
def test_lights_in_winter_solar_panels_and_a_dryer_pass_for_nothing(seed):
    span = WINTER if seed % 3 == 0 else {}
    plan = Plan(seed, tank="demand", solar_kw=5 * (seed % 2), minutes=(15, 60)[seed > 2], **span)
    home = SimulatedHome(plan)
    assert home.split(with_weather=seed < 4).parts.keys() == {"always_on"}


def test_a_strong_load_that_never_skips_a_night_is_no_car_unless_the_household_says_so():
    home = SimulatedHome(Plan(days=120, minutes=15))
    home.net_kw = home.net_kw + 9 * ((home.hour >= 1) & (home.hour < 3))
    assert home.split().parts.keys() == {"always_on"}
    assert home.split(ev=True).parts["ev"].kwh.sum() == pytest.approx(120 * 18, rel=0.05)


def test_an_air_conditioner_does_not_stand_in_for_a_car_that_cannot_be_seen():
    home = SimulatedHome(Plan())
    hot_afternoon = (home.outdoor_c[15 * 12 :: 288] > 22)[home.day] & (abs(home.hour - 16) < 2)
    home.net_kw = (
        home.net_kw + 3 * hot_afternoon + 3 * (home.day % 9 == 0) * (abs(home.hour - 13) < 2)
    )
    assert home.split(with_weather=False, ev=True).parts.keys() == {"cooling", "always_on"}


def test_a_tank_with_no_timer_is_estimated_only_once_it_is_known_to_be_electric():
    home = SimulatedHome(Plan(tank="demand", minutes=15, days=60))
    part = home.split(water_heater=True).parts["water_heater"]
    assert part.low_kwh.sum() < home.bought_kwh("water_heater").sum() < part.high_kwh.sum()


def test_a_metered_car_is_taken_as_it_is_and_only_the_heating_is_estimated():
    home = SimulatedHome(Plan(1, "cycling", charger_kw=7.2, mean_c=8))
    found = home.split(readings=home.readings(Wallbox=home.kw["ev"]))
    car = found.parts["ev"]
    assert (car.circuits, car.basis) == (("Wallbox",), "")
    assert (
        car.low_kwh.sum() == car.high_kwh.sum() == pytest.approx(home.bought_kwh("ev").sum(), abs=1)
    )
    assert miss(home, found, "heating") < 0.15


def test_a_circuit_that_was_added_later_leaves_the_earlier_months_to_the_estimate():
    home = SimulatedHome(Plan(3, charger_kw=7.2, minutes=15))
    readings = home.readings(car=home.kw["ev"])
    car = readings.circuits["car"]
    late = select(car, car.start_s >= np.median(car.start_s))
    found = home.split(readings=replace(readings, circuits={"car": late}))
    assert miss(home, found, "ev") < 0.1
    assert found.parts["ev"].kwh[-10_000:] == pytest.approx(car.kwh[-10_000:], abs=1e-6)


def test_daily_readings_show_heating_and_nothing_that_needs_the_time_of_day():
    home = SimulatedHome(Plan(1, "resistance", mean_c=8, minutes=1440))
    found = home.split()
    assert found.parts.keys() == {"heating"}
    assert miss(home, found, "heating") < 0.15


def test_gaps_are_given_no_estimate():
    home = SimulatedHome(Plan(1, "cycling", charger_kw=7.2, mean_c=8))
    use = home.readings().imported
    kept = (np.arange(len(use.kwh)) // 100) % 7 > 0
    found = home.split(readings=Readings(imported=select(use, kept)))
    assert {"heating", "ev"} < found.parts.keys()
    assert not any(part.high_kwh[~found.whole.load.measured].any() for part in found.parts.values())


def car_kw(at):
    """7 kW from 5 pm on two days in five, for two to four hours."""
    day = at.timetuple().tm_yday
    return 7 * (day % 5 in (0, 2) and 17 <= at.hour < 19 + day % 3)


def heating_kw(at):
    return 0.15 * max(0, 14 - seasonal_c(at.date()))


def driver(start, tariff=None, days=SPRING):
    return plant(start, tariff, imported=series(*days, lambda at: 0.3 + car_kw(at)))


def by_name(result):
    return {use["name"]: use for use in result["end_uses"]}


def test_the_parts_add_up_to_the_use_and_to_the_bill_across_a_change_of_the_clocks(start):
    home, march = driver(start, EVENING_PEAK | {"fixed": 10}), ("2018-03-01", "2018-03-31")
    result, car_kwh = home.get("insights/end-uses", *march), series(*march, car_kw).kwh.sum()
    uses = by_name(result)
    assert uses["ev"]["kwh"] == pytest.approx(car_kwh)
    assert uses["ev"]["cost"] == pytest.approx(0.30 * car_kwh, abs=0.01)
    assert uses["ev"]["estimated"]
    assert uses["always_on"]["kwh"] == pytest.approx(0.3 * (31 * 24 - 1))
    assert sum(use["kwh"] for use in uses.values()) == pytest.approx(result["total_kwh"])
    assert result["fixed_cost"] == pytest.approx(10, abs=0.02)
    assert result["total_cost"] == home.get("bills", *march)["bills"][0]["total"]


def test_with_no_tariff_the_split_is_in_kwh(start):
    result = driver(start).get("insights/end-uses")
    assert result["total_cost"] is None
    assert result["facts"][0]["unit"] == "kWh"
    assert "car charging: an estimated" in result["summary"]


def test_what_the_household_says_is_kept_followed_and_can_be_taken_back(start):
    home = driver(start)
    said = home.harness.api.patch(f"{home.path}/equipment", {"ev": False, "heating": False})
    assert "no electric heating and no electric car" in said["summary"]
    home.harness.restart()
    assert "ev" not in by_name(home.get("insights/end-uses"))
    with pytest.raises(Invalid, match="You told me that you have no electric car"):
        home.get("usage/query", circuits="car")
    home.harness.api.send("PATCH", f"{home.path}/equipment", json={"ev": None})
    assert home.get("equipment")["equipment"] == dict.fromkeys(APPLIANCES) | {"heating": False}
    assert "ev" in by_name(home.get("insights/end-uses"))


def test_a_question_about_heating_gets_an_estimate_with_its_range(start):
    readings = series(*YEAR, lambda at: 0.4 + heating_kw(at))
    home = plant(start, FLAT, weather_service(seasonal_c), imported=readings)
    query = {"of": ["heating"], "quantity": "cost"}
    result = home.harness.api.post(f"{home.path}/query", query)
    true_cost = 0.15 * series(*YEAR, heating_kw).kwh.sum()
    assert answer(result) == pytest.approx(true_cost, rel=0.1)
    assert facts(result)["estimate at least"] < true_cost < facts(result)["estimate at most"]
    assert "estimated heating cost" in result["summary"]
    assert "the likely range is $" in result["summary"]
    with pytest.raises(Invalid, match="pick out no air conditioning"):
        home.get("usage/query", circuits="air conditioner")
    with pytest.raises(Invalid, match="not just when it ran"):
        home.harness.api.post(f"{home.path}/query", query | {"quantity": "hours_on"})
    with pytest.raises(Invalid, match="not just when it ran"):
        home.get("insights/frequency", circuits="heating")


def test_a_bill_that_rose_with_a_new_car_is_put_down_to_it(start):
    readings = series(*SPRING, lambda at: 0.3 + car_kw(at) * (at.month > 3))
    result = plant(start, FLAT, imported=readings).get("insights/bill-change", period="2018-04")
    april_kwh = series("2018-04-01", "2018-04-30", car_kw).kwh.sum()
    cause = result["amount_parts"][0]
    assert cause["name"] == "Estimated car charging"
    assert cause["amount"] == pytest.approx(0.15 * april_kwh, rel=0.01)


@pytest.mark.parametrize("tariff", [None, FLAT])
def test_advice_from_one_season_says_so_first_and_quotes_no_yearly_bill(start, tariff):
    summary = driver(start, tariff).get("advice")["summary"]
    assert summary.startswith("Your readings cover only 92 days")
    assert " of your $" not in summary
    assert "that you buy in a year" not in summary


def test_laundry_and_dishes_are_no_more_than_three_kwh_a_day(start):
    readings = series(*YEAR, lambda at: 0.3 + 5 * (at.hour in (16, 18, 20)))
    saving = answer(plant(start, EVENING_PEAK, imported=readings).get("what-if/move-load"))
    assert saving == pytest.approx(365 * 3 * 0.2, rel=0.01)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "readings",
    [
        series(*SPRING, 0),
        series(*SPRING, -1),
        series("2018-03-01", "2018-03-01", lambda at: 1 if at.hour == 3 else None),
        series(*SPRING, lambda at: 1 if at.hour < 6 else None),
        spans(["2018-01-01", "2018-02-01", "2018-03-01"], [500, 450]),
        Series(np.array([1520000000]), np.array([1520000001]), np.array([1.0])),
    ],
)
def test_odd_readings_add_up_and_name_no_appliance(start, readings):
    result = plant(start, FLAT, weather_service(seasonal_c), imported=readings).get(
        "insights/end-uses"
    )
    assert by_name(result).keys() <= {"always_on", "other"}
    assert sum(use["kwh"] for use in result["end_uses"]) == pytest.approx(readings.kwh.sum())


def test_a_home_that_heats_with_gas_is_promised_no_saving_from_its_thermostat(start):
    readings = series(*YEAR, lambda at: 0.4 + heating_kw(at) / 3)
    home = plant(start, FLAT, weather_service(seasonal_c), imported=readings)
    assert "setpoint" in {item["kind"] for item in home.get("advice")["items"]}
    home.harness.api.patch(f"{home.path}/equipment", {"heating": False})
    assert "setpoint" not in {item["kind"] for item in home.get("advice")["items"]}


def test_an_estimated_car_is_ranked_moved_and_advised_on_as_a_circuit_is(start):
    home, car_kwh = driver(start, EVENING_PEAK, YEAR), series(*YEAR, car_kw).kwh.sum()
    top = home.get("insights/appliances")["appliances"][0]
    assert (top["name"], top["estimated"]) == ("estimated car charging", True)
    assert top["low_kwh"] < top["total_kwh"] == pytest.approx(car_kwh)
    assert answer(home.get("what-if/move-load", circuit="ev")) == pytest.approx(
        0.2 * car_kwh, rel=0.01
    )
    advice = home.get("advice")
    first = advice["items"][0]
    assert first["title"].startswith("Charge the car")
    assert first["estimated"]
    assert first["yearly_saving"] == pytest.approx(0.2 * car_kwh, rel=0.01)
    assert "I estimated your car charging" in advice["summary"]


def test_an_estimated_car_has_a_cost_running_hours_and_unusual_days(start):
    def kw(at):
        on_a_trip = (at.month, at.day) == (4, 17) and at.hour < 12
        return 0.3 + max(car_kw(at), 7 * on_a_trip)

    home = plant(start, FLAT, imported=series(*SPRING, kw))
    car_kwh = series(*SPRING, kw).kwh.sum() - series(*SPRING, 0.3).kwh.sum()
    costs = home.get("costs", circuits="car")
    assert answer(costs) == pytest.approx(0.15 * car_kwh, rel=0.01)
    assert "I estimated your car charging" in costs["summary"]
    less = home.get("what-if/use", circuits="car", percent=-20)
    assert "less on the estimated car charging" in less["summary"]
    assert answer(home.get("insights/frequency", circuits="car")) == pytest.approx(
        car_kwh / 7 / 92, rel=0.02
    )
    assert home.get("insights/unusual-days", circuits="car")["days"][0]["day"] == "2018-04-17"


def test_an_appliance_that_was_not_found_is_not_moved_as_if_it_had_been(start):
    readings = series(*YEAR, lambda at: 0.3 + 2 * (at.hour == 18))
    home = plant(start, EVENING_PEAK, imported=readings)
    assert "I can't see the pool" in home.get("what-if/move-load", circuit="pool pump")["summary"]
    home.harness.api.patch(f"{home.path}/equipment", {"pool": False})
    with pytest.raises(Invalid, match="You told me that you have no pool"):
        home.get("what-if/move-load", circuit="pool pump")
    with pytest.raises(Invalid, match="You told me that you have no pool"):
        home.get("what-if/use", circuits="pool_pump", percent=-20)
    laundry = next(item for item in home.get("advice")["items"] if "laundry" in item["title"])
    assert laundry["estimated"]


def test_a_change_of_cooling_does_not_cite_the_estimate_of_heating(start):
    readings = series(*YEAR, lambda at: 0.4 + heating_kw(at))
    home = plant(start, FLAT, weather_service(seasonal_c), imported=readings)
    for mode, is_cited in (("heating", True), ("cooling", False)):
        summary = home.get("what-if/setpoint", mode=mode, degrees=-2)["summary"]
        assert ("I estimated your heating" in summary) is is_cited


def test_with_unmetered_panels_the_split_and_the_always_on_load_say_what_was_bought(start):
    imported = series(*YEAR, lambda at: 0.5 * (not 9 <= at.hour < 15))
    exported = series(*YEAR, lambda at: 2 * (9 <= at.hour < 15))
    home = plant(start, FLAT, imported=imported, exported=exported)
    result = home.get("insights/end-uses")
    assert result["only_bought"]
    assert by_name(result)["always_on"]["label"] == "Always on, from the grid"
    assert by_name(result)["always_on"]["kwh"] == pytest.approx(0.5 * 18 * 365)
    assert "you buy less than that" in home.get("insights/always-on")["summary"]
    assert "all of this is rough" in home.get("what-if/owned", price=9000)["summary"]
