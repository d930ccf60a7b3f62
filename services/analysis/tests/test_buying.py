"""Purchases on homes whose right answers can be worked out by hand."""

import numpy as np
import pytest

from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import add_candidates
from homewatt.analysis.what_if.outage import drawdown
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
    untraced_figures,
    weather_service,
)
from tests.catalogue_server import CatalogueServer
from tests.made_up_plans import ZIP_TABLE

WINTER = "2018-01-01", "2018-02-07"
ONE_KW = series(*YEAR, 1)
THERM_KWH = 29.3071
CENTS = 0.13


def post(home, route="what-if", **body):
    result = home.harness.api.post(f"{home.path}/{route}", body)
    assert not untraced_figures(result), result["summary"]
    return result


def midday(at):
    return 3.0 * (10 <= at.hour < 14)


def solar_home(start, tariff, days=YEAR, **more):
    """It uses 1 kW always, and makes 3 kW for four hours."""
    imported = series(*days, lambda at: max(0, 1 - midday(at)))
    exported = series(*days, lambda at: max(0, midday(at) - 1))
    return plant(start, tariff, imported=imported, exported=exported, **more)


def test_each_price_pays_back_from_its_own_items_saving(start):
    home = plant(start, EVENING_PEAK, imported=ONE_KW)
    result = post(
        home,
        ev={"miles_per_year": 10_000, "mpg": 25, "fuel_price": 4, "price": 7350, "rebate": 1000},
        battery={"price": 5000, "rebate_percent": 30},
    )
    car, battery = result["items"]
    assert (car["yearly_saving"], car["payback_years"]) == pytest.approx((1270, 5), abs=CENTS)
    assert battery["yearly_saving"] == pytest.approx(364 * (1.5 - 0.5 / 0.9), abs=0.5)
    assert battery["price"] == 3500
    assert answer(result) == pytest.approx(car["yearly_saving"] + battery["yearly_saving"])
    assert result["payback_years"] == pytest.approx(9850 / answer(result), abs=0.01)


def test_one_items_price_is_never_taken_for_the_whole(start):
    home = plant(start, FLAT, imported=ONE_KW)
    result = post(home, ev={"price": 5000}, water_heater={"replaces": "gas"})
    assert result["payback_years"] is None
    assert "give the price of the heat-pump water heater" in result["summary"]
    with pytest.raises(Invalid, match="rebate is more than the price"):
        post(home, battery={"price": 100, "rebate": 200})


def test_compared_items_are_each_billed_alone(start):
    home = plant(start, FLAT, imported=ONE_KW)
    heater = {"replaces": "gas", "fuel_used": 100, "cop": 3}
    result = post(home, heat_pump=heater, water_heater=heater, separately=True)
    savings = [150 - 0.15 * 100 * THERM_KWH * efficiency / 3 for efficiency in (0.6, 0.8)]
    assert [item["yearly_saving"] for item in result["items"]] == pytest.approx(savings, abs=CENTS)


def test_a_car_can_make_another_tariff_the_cheapest(start):
    home = plant(start, {"energy": 0.14}, imported=ONE_KW)
    rivals = [EVENING_PEAK | {"name": "Nights"}, {"name": "Plain", "energy": 0.139}]
    add_candidates(home.harness.context("analysis"), [*map(tariff_from, rivals)])
    result = post(home, ev={"miles_per_year": 10_000}, tariff={})
    assert result["yearly_cost_after"] == pytest.approx(365 * (1.5 + 1.9) + 330, abs=CENTS)
    assert facts(result)["saving a year, no switch"] == pytest.approx(-3300 * 0.14, abs=CENTS)
    assert "“Plain”" in post(home, tariff={})["summary"]
    with pytest.raises(Invalid, match="Choose “"):
        post(home, tariff={"name": "agile"})


@pytest.mark.parametrize(
    ("fuel", "spent", "fuel_kwh"),
    [
        ({"replaces": "gas", "fuel_per_year": 900, "fuel_price": 2}, 900, 450 * THERM_KWH),
        ({"replaces": "oil", "fuel_used": 500, "fuel_per_year": 2000}, 2000, 500 * 40.59),
        ({"replaces": "propane", "fuel_used": 1000, "share_percent": 50}, 1350, 500 * 26.767),
    ],
)
def test_a_heat_pump_gives_the_old_heat_at_its_cop_in_the_homes_weather(
    start, fuel, spent, fuel_kwh
):
    home = plant(start, FLAT, weather_service(lambda _: 0), imported=ONE_KW)
    cop = 6.81 - 0.121 * 45 + 0.00063 * 45**2
    result = home.get("what-if/heat-pump", **fuel)
    assert answer(result) == pytest.approx(spent - 0.15 * fuel_kwh * 0.8 / cop, abs=0.2)


def test_a_heat_pump_in_place_of_metered_resistance_heat(start):
    def heating(at):
        return max(0, 12 - seasonal_c(at.date())) / 4

    circuit = series(*YEAR, heating)
    whole = series(*YEAR, lambda at: 1 + heating(at))
    weather = weather_service(seasonal_c)
    home = plant(start, FLAT, weather, imported=whole, circuits={"heater": circuit})
    result = home.get("what-if/heat-pump", replaces="resistance", cop=3)
    assert answer(result) == pytest.approx(0.15 * circuit.kwh.sum() * 2 / 3, rel=0.01)


@pytest.mark.parametrize(
    ("asked", "question"),
    [
        ({}, "What heats your home now"),
        ({"replaces": "oil"}, "what does your oil heating cost"),
        ({"replaces": "gas", "fuel_used": 5, "fuel_unit": "gallon"}, "not sold by the gallon"),
        ({"replaces": "gas", "fuel_used": 5, "fuel_price": 150}, "unlikely for gas"),
        ({"replaces": "resistance", "fuel_used": 50_000}, "more than the whole home"),
    ],
)
def test_a_heat_pump_asks_for_what_it_cannot_assume(start, asked, question):
    with pytest.raises(Invalid, match=question):
        plant(start, FLAT, imported=ONE_KW).get("what-if/heat-pump", **asked)


def test_a_water_heater_on_a_timer_pays_that_hours_price(start):
    home = plant(start, EVENING_PEAK, imported=ONE_KW)
    result = home.get("what-if/water-heater", replaces="gas", people=2, start_hour=0)
    heat_kwh = 365 * 2 * 2.8
    saving = heat_kwh / 0.6 / THERM_KWH * 1.5 - 0.1 * heat_kwh / 2.8
    assert answer(result) == pytest.approx(saving, abs=0.3)


def test_one_winter_is_owned_up_to_first_and_a_years_fuel_is_not_scaled(start):
    home = plant(start, FLAT, imported=series(*WINTER, 3))
    result = home.get("what-if/heat-pump", replaces="gas", fuel_per_year=900)
    assert result["summary"].startswith("Your readings cover only 38 days")
    assert "$3,942" not in result["summary"]
    assert answer(result) == pytest.approx(900 - 0.15 * 600 * THERM_KWH * 0.8 / 2.7, abs=0.3)
    for route in ("what-if/ev", "what-if/battery", "what-if/outage"):
        assert home.get(route)["summary"].startswith("Your readings cover only 38 days")


def test_with_no_tariff_the_answer_is_in_kwh(start):
    home = solar_home(start, None)
    stored = home.get("what-if/battery", price=9000)
    assert answer(stored) == stored["yearly_kwh_saved"] == pytest.approx(365 * 8 * 0.9)
    assert (stored["yearly_saving"], stored["payback_years"]) == (None, None)
    assert "Add your tariff" in stored["summary"]
    assert "$" not in str(stored) and "USD" not in str(stored)
    assert answer(home.get("what-if/use", percent=-10)) == pytest.approx(730)
    assert answer(home.get("what-if/move-load")) == 0
    at_a_price = post(home, battery={}, tariff={"price": 0.2})
    assert answer(at_a_price) == pytest.approx(365 * 8 * 0.9 * 0.2, abs=CENTS)


def test_panels_that_are_already_there_pay_back_from_their_own_output(start):
    tariff = FLAT | {"metering": "net_billing", "export_price": 0.05}
    home = solar_home(start, tariff, solar=series(*YEAR, midday))
    saving = 365 * (4 * 0.15 + 8 * 0.05)
    result = home.get("what-if/owned", price=3650, year=2015)
    assert answer(result) == result["payback_years"] == pytest.approx(10, abs=0.01)
    assert "in about 2025" in result["summary"]
    assert answer(home.get("what-if/no-solar")) == pytest.approx(saving, abs=CENTS)
    assert answer(post(home, remove=[{"what": "solar"}])) == pytest.approx(-saving, abs=CENTS)


def test_unmetered_panels_are_estimated_and_labelled(start):
    result = solar_home(start, FLAT).get("what-if/owned")
    assert facts(result)["output a year"] == pytest.approx(365 * 12, rel=0.35)
    assert "an estimated" in result["summary"]


def test_something_unmetered_is_taken_away_only_with_its_kwh(start):
    home = plant(start, FLAT, imported=ONE_KW)
    with pytest.raises(Invalid, match="how many kWh a year"):
        post(home, remove=[{"what": "hot_tub"}])
    with pytest.raises(Invalid, match="no solar output and no exports"):
        home.get("what-if/owned", price=1)
    result = post(home, remove=[{"what": "hot_tub", "kwh_per_year": 2000}])
    assert answer(result) == pytest.approx(300, abs=CENTS)


def evening_kw(at):
    return 9.6 if (at.month, at.day, at.hour) == (1, 10, 18) else 1 + at.hour / 100


@pytest.mark.parametrize(
    ("days", "load", "total_amps", "verdict"),
    [
        (YEAR, {"kind": "dryer", "amps": 30}, 80, "fits"),
        (YEAR, {"kind": "ev_charger", "amps": 32}, 90, "close"),
        (YEAR, {"kind": "ev_charger", "kw": 11.52}, 110, "too_much"),
        (("2018-01-01", "2018-01-20"), {"breaker_amps": 20}, 70, "unknown"),
    ],
)
def test_the_panel_takes_125_percent_of_the_peak_and_the_new_load(
    start, days, load, total_amps, verdict
):
    home = plant(start, imported=series(*days, evening_kw))
    result = post(home, "what-if/panel", amps=100, loads=[load])
    assert (answer(result), result["verdict"]) == (total_amps, verdict)
    assert result["cautious_total_amps"] == total_amps + 15
    assert "An electrician decides" in result["summary"]
    assert bool(result["caution"]) == (days != YEAR)


def test_hours_sent_as_four_equal_quarters_count_as_hourly(start):
    home = plant(start, imported=series(*WINTER, evening_kw, minutes=15))
    assert "Hourly readings hide" in post(home, "what-if/panel", amps=100)["summary"]


def test_the_panel_check_warns_a_solar_home(start):
    result = post(solar_home(start, None, WINTER), "what-if/panel")
    assert "may not allow this method" in result["summary"]


def test_an_outage_takes_its_hours_of_use_less_what_solar_puts_back(start):
    home = solar_home(start, None, WINTER, solar=series(*WINTER, midday))
    lossless = {"efficiency_percent": 100}
    assert home.get("what-if/outage", with_solar=False)["kwh"] == pytest.approx(24 / 0.95, abs=0.01)
    assert home.get("what-if/outage", hours=48, **lossless)["worst_kwh"] == 20 - 8 + 20
    small = home.get("what-if/outage", kwh=5, load_kw=0.25, with_solar=False, **lossless)
    assert answer(small) == small["lasts_hours"] == 20
    with pytest.raises(Invalid, match="How many watts"):
        home.get("what-if/outage", circuits="refrigerator")


def test_a_full_battery_cannot_store_solar_for_later():
    deepest_kwh, _ = drawdown(np.array([-5.0, 1, 1, -1]), slots=4)
    assert deepest_kwh.tolist() == [2]


def test_carbon_counts_the_grid_and_the_fuel_no_longer_burnt(start):
    home = plant(start, FLAT, imported=ONE_KW)
    assert answer(home.get("insights/carbon", "2018-06-01", "2018-06-30", kg_per_kwh=0.5)) == 360
    gas = {"replaces": "gas", "fuel_used": 100, "cop": 4}
    result = post(home, heat_pump=gas, carbon={"kg_per_kwh": 0.5})
    assert answer(result) == pytest.approx(530.7 - 0.5 * 100 * THERM_KWH * 0.8 / 4, abs=0.1)


def test_a_zip_code_gives_its_regions_published_factor(start, monkeypatch):
    rate = {"co2EmissionRate": {"value": 500, "units": "lb/MWh"}}
    region = {"name": "CAMX", "type": "subregion", "fullName": "WECC California"}
    parts = [
        region | {"emissionFactor": rate, "gridLoss": {"display": "5.0%", "value": 0.05}},
        {"NAME": "Iowa", "type": "state"},
        {"dataYear": 2023, "name": "National", "type": "national"},
    ]
    files = {
        "/zip.csv": ZIP_TABLE,
        "/subregion.json": {"features": [{"properties": part} for part in parts]},
    }
    home = plant(start, imported=ONE_KW)
    unreachable = home.get("insights/carbon", postcode="94000")
    assert "the US average" in unreachable["summary"]
    assert "could not be downloaded" in unreachable["notes"][0]
    with CatalogueServer(files) as publisher:
        for name, value in publisher.settings.items():
            monkeypatch.setenv(name, value)
        result = home.get("insights/carbon", postcode="94000")
        assert answer(result) == pytest.approx(8.76 * 500 * 0.45359 / 0.95, abs=0.1)
        assert "WECC California in 2023" in result["notes"][0]
        with pytest.raises(Invalid, match="no ZIP code 99999"):
            home.get("insights/carbon", postcode="99999")
