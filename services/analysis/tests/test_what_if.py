import numpy as np
import pytest

from homewatt.analysis.skills.what_if import Change, what_if
from homewatt.analysis.study.site import Site
from homewatt.analysis.study.weather import Weather
from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import add_candidates
from homewatt.analysis.what_if.inputs import AddSolar
from homewatt.analysis.what_if.panels import hourly_output_kw
from homewatt.shared.errors import Invalid
from services.analysis.tests.planted import (
    EVENING_PEAK,
    FLAT,
    YEAR,
    answer,
    facts,
    midnight_s,
    plant,
    seasonal_c,
    series,
    weather_service,
)

JUNE = "2018-06-01", "2018-06-30"
CENTS = 0.13  # twelve bills, each rounded before and after


def car(at):
    return 5.0 * (at.hour in (18, 19))


def commuter(start, tariff, days=YEAR, **more):
    readings = series(*days, lambda at: 1 + car(at))
    return plant(start, tariff, imported=readings, circuits={"ev": series(*days, car)}, **more)


@pytest.mark.parametrize("query", [{"circuit": "ev", "to_hour": 0}, {"circuit": "sauna"}, {}])
def test_on_a_flat_tariff_charging_at_midnight_saves_nothing_and_says_why(start, query):
    result = commuter(start, FLAT, JUNE).get("what-if/move-load", **query)
    assert answer(result) == result["yearly_saving"] == 0
    assert "$0.00" in result["summary"]
    assert "the same for a kWh at every hour" in result["summary"]
    assert "June 2018" in result["baseline"]


def test_moving_a_load_saves_the_price_gap_on_every_day(start):
    home = commuter(start, EVENING_PEAK)
    assert answer(home.get("what-if/move-load", circuit="car")) == pytest.approx(730, abs=2.01)
    assert answer(home.get("what-if/move-load", to_hour=0)) == pytest.approx(730, abs=CENTS)
    assert answer(home.get("what-if/move-load", to_hour=15)) == pytest.approx(365, abs=2.01)


def test_a_month_is_scaled_to_a_year_and_says_so(start):
    result = commuter(start, EVENING_PEAK, JUNE).get("what-if/move-load", to_hour=0)
    assert answer(result) == pytest.approx(730, abs=CENTS)
    assert any("from 30 days" in note for note in result["notes"])


def test_a_load_without_a_circuit_gets_a_ceiling(start):
    home = plant(start, EVENING_PEAK, imported=series(*YEAR, lambda at: 1 + car(at)))
    result = home.get("what-if/move-load", kwh_per_day=4, to_hour=0)
    assert answer(result) == pytest.approx(4 * 365 * 0.2, abs=CENTS)
    assert "up to" in result["summary"]


def test_savings_use_todays_prices(start):
    tariff = tariff_from(FLAT).changed_to(
        tariff_from(EVENING_PEAK | {"effective_from": "2019-02-01"})
    )
    assert answer(commuter(start, tariff).get("what-if/move-load", to_hour=0)) == pytest.approx(
        730, abs=CENTS
    )


def test_a_setpoint_moves_the_balance_point(start):
    def cooling_kwh(at, point_c):
        return 3 * max(0, seasonal_c(at.date()) - point_c) / 24

    readings = series(*YEAR, lambda at: 1 + cooling_kwh(at, 20))
    saved_kwh = series(*YEAR, lambda at: cooling_kwh(at, 20) - cooling_kwh(at, 21)).kwh.sum()
    home = plant(start, FLAT, weather_service(seasonal_c), imported=readings)
    assert answer(home.get("what-if/setpoint", degrees=1.8)) == pytest.approx(
        0.15 * saved_kwh, abs=CENTS
    )
    assert answer(home.get("what-if/setpoint", degrees=-2, mode="cooling")) < 0
    heating = home.get("what-if/setpoint", degrees=-2)
    assert answer(heating) == 0
    assert "no electric heating" in heating["summary"]


def test_flat_panels_under_an_even_sky_make_what_the_pvwatts_formula_says():
    hours = np.ones(24)
    cool_c = 25 - 500 / (25 + 6.84)  # so that Faiman's cells are at their rated 25 C
    sky = Weather(midnight_s("2018-06-21"), cool_c * hours, 500 * hours, 0 * hours, 500 * hours, "")
    noon_kw = hourly_output_kw(Site(30, -98), AddSolar(kw=10, tilt=0), sky)[13]
    assert noon_kw == pytest.approx(10 * 0.5 * 0.86 * 0.96, rel=0.005)


def test_solar_is_worth_the_retail_price_only_under_net_metering(start):
    site = {"location": {"latitude": 30.3, "longitude": -97.7}}
    home = plant(
        start, FLAT | {"metering": "net_metering"}, settings=site, imported=series(*YEAR, 1)
    )
    netted = home.get("what-if/solar", kw=3, price=6000)
    made_kwh = facts(netted)["output a year"]
    assert 1300 < made_kwh / 3 < 1700
    assert answer(netted) == pytest.approx(0.15 * made_kwh, abs=CENTS)
    assert netted["payback_years"] == pytest.approx(6000 / answer(netted), abs=0.01)
    unpaid = home.get("what-if/solar", kw=3, export_price=0)
    assert answer(unpaid) == pytest.approx(
        0.15 * made_kwh * facts(unpaid)["used at home"] / 100, abs=CENTS
    )
    assert answer(home.get("what-if/solar", kw=3, azimuth=0)) < 0.85 * answer(netted)


def test_a_battery_buys_in_the_cheap_hours_for_the_dear_ones(start):
    home = plant(start, EVENING_PEAK, imported=series(*YEAR, 1))
    saving = 364 * (5 * 0.3 - 5 / 0.9 * 0.1)  # the first day has nothing to forecast from
    assert answer(home.get("what-if/battery")) == pytest.approx(saving, abs=0.5)


def test_a_battery_never_pays_on_a_flat_tariff(start):
    result = commuter(start, FLAT, JUNE).get("what-if/battery", price=9000)
    assert (answer(result), result["payback_years"]) == (0, None)
    assert "never pay for itself" in result["summary"]


def test_a_car_costs_what_its_hours_cost(start):
    home = plant(start, EVENING_PEAK, imported=series(*YEAR, 1))
    result = home.get("what-if/ev", miles_per_year=10_000, fuel_per_year=1330, price=4000)
    assert (answer(result), result["payback_years"]) == pytest.approx((330, 4), abs=CENTS)
    asked = Change(change="ev", size=10_000, hour=17)
    dear = what_if(home.harness.context("analysis"), asked)
    assert dear.yearly_saving == pytest.approx(-990, abs=2.5)
    with pytest.raises(Invalid, match="faster charger"):
        home.get("what-if/ev", miles_per_year=100_000, charger_kw=1)
    with pytest.raises(Invalid, match="km_per_year"):
        home.get("what-if/ev", km_per_year=5e-324)


def pool_home(start, tariff, constraints=()):
    def pool(at):
        return 1.0 * (16 <= at.hour < 21)

    return plant(
        start,
        tariff,
        settings={"profile": {"constraints": list(constraints)}},
        imported=series(*YEAR, lambda at: 0.1 + pool(at)),
        circuits={"pool": series(*YEAR, pool)},
    )


def test_overlapping_advice_is_not_added_twice(start):
    advice = pool_home(start, EVENING_PEAK).get("advice")
    items = {item["kind"]: item for item in advice["items"]}
    assert items["shift"]["yearly_saving"] == pytest.approx(1825 * 0.2, abs=1.01)
    assert items["equipment"]["yearly_saving_alone"] == pytest.approx(912.5 * 0.3, abs=CENTS)
    assert items["equipment"]["yearly_saving"] < 912.5 * 0.1 + 1  # it now runs off-peak
    together = sum(item["yearly_saving"] for item in advice["items"])
    assert together == pytest.approx(advice["yearly_saving_with_purchases"])
    assert all("2018" in item["baseline"] for item in advice["items"])


def test_advice_on_a_flat_tariff_says_that_shifting_saves_nothing(start):
    advice = pool_home(start, FLAT).get("advice")
    assert "shift" not in [item["kind"] for item in advice["items"]]
    assert "saves $0.00" in advice["summary"]


def test_a_cheaper_tariff_can_make_shifting_worth_while(start):
    home = pool_home(start, {"energy": 0.4})
    add_candidates(home.harness.context("analysis"), [tariff_from(EVENING_PEAK)])
    tariff, shift, *_ = home.get("advice")["items"]
    assert (tariff["kind"], shift["kind"], shift["yearly_saving_alone"]) == ("tariff", "shift", 0)


@pytest.mark.parametrize("constraint", ["renter", "no_budget"])
def test_nothing_to_buy_is_offered_to_a_household_that_cannot(start, constraint):
    advice = pool_home(start, EVENING_PEAK, [constraint]).get("advice")
    assert [item["kind"] for item in advice["items"]] == ["shift"]
    assert any("left out because" in note for note in advice["notes"])


def test_a_summer_months_cooling_is_not_counted_all_year(start):
    home = plant(start, FLAT, imported=series(*JUNE, 2), circuits={"ac": series(*JUNE, 1)})
    saving = answer(home.get("what-if/setpoint", degrees=1))
    assert saving == pytest.approx(182 * 24 * 0.03 * 0.15, abs=CENTS)


def test_with_no_tariff_advice_is_in_kwh_and_offers_one(start):
    result = plant(start, imported=series(*YEAR, 1)).get("advice")
    [standby] = [item for item in result["kwh_items"] if not item["needs_purchase"]]
    assert standby["yearly_kwh"] == 1927  # a quarter of the 880 W above a lean home's, all year
    assert (result["items"], result["yearly_saving"]) == ([], None)
    assert "Add your tariff" in result["summary"]
    assert "$" not in str(result) and "USD" not in str(result)


def test_an_export_price_leaves_a_net_metered_homes_baseline_alone(start):
    def sunny(at):
        return 1.0 * (10 <= at.hour < 14)

    readings = {
        "imported": series(*YEAR, lambda at: 1 - sunny(at)),
        "exported": series(*YEAR, sunny),
    }
    home = plant(start, FLAT | {"metering": "net_metering"}, **readings)
    plain, priced = home.get("what-if/solar"), home.get("what-if/solar", export_price=0.05)
    assert priced["yearly_cost_before"] == plain["yearly_cost_before"]
    assert "in place of net metering" in priced["summary"]
    lost = facts(priced)["saving from the export price alone"]
    assert lost == pytest.approx(-1460 * (0.15 - 0.05), abs=CENTS)
    with pytest.raises(Invalid, match="If you mean 8 cents"):
        home.get("what-if/solar", export_price=8)
