from datetime import date

import pytest

from homewatt.analysis.tariffs.model import PriceSeries, Tariff
from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.shared.errors import Conflict
from services.analysis.tests.planted import (
    EVENING_PEAK,
    FLAT,
    YEAR,
    answer,
    midnight_s,
    plant,
    seasonal_c,
    series,
    weather_service,
)

JUNE_JULY, JULY_AUGUST = ("2018-06-01", "2018-07-31"), ("2018-07-01", "2018-08-31")
TIERS = {"energy": [{"tiers": [{"up_to": 500, "price": 0.1}, {"price": 0.2}]}]}


def explained(home, **query):
    """The parts that are not zero, once they are seen to add up."""
    result = home.get("insights/bill-change", **query)
    parts = {part["cause"]: part["amount"] for part in result["parts"]}
    within = {part["name"]: part["amount"] for part in result["amount_parts"]}
    first, *steps, last = result["chart"]["series"][0]["values"]
    assert round(sum(parts.values()), 2) == answer(result) == round(last - first, 2)
    assert round(sum(steps), 2) == answer(result)
    assert not within or round(sum(within.values()), 2) == parts["amount"]
    return {name: amount for name, amount in (parts | within).items() if amount}


def changing(old, new, day):
    return tariff_from(old).changed_to(tariff_from(new | {"effective_from": day}))


def test_a_longer_month_is_all_days(start):
    tariff = FLAT | {"fixed": [{"amount": 1, "per": "day"}, {"amount": 10}]}
    tariff["demand"] = [{"price": 8}]
    assert explained(plant(start, tariff, imported=series(*JUNE_JULY, 1))) == {"days": 3.6 + 1}


def test_a_missed_credit_is_named_apart_from_the_kwh_that_missed_it(start):
    tariff = FLAT | {"credits": {"amount": 50, "from_kwh": 730}}
    tariff["demand"] = {"price": 0.25, "per": "day"}
    home = plant(start, tariff, imported=series("2018-08-01", "2018-09-30", 1))
    assert explained(home) == {"days": -3.85, "bill_credits": 50}


def test_a_seasonal_rider_or_charge_is_prices(start):
    tariff = FLAT | {"riders": {"name": "Summer", "season": "Aug", "price": 0.05}}
    tariff["fixed"] = [{"amount": 7, "months": "Aug"}]
    assert explained(plant(start, tariff, imported=series(*JULY_AUGUST, 1))) == {"prices": 44.2}


def test_a_price_rise_is_all_prices(start):
    dearer = {"energy": [EVENING_PEAK["energy"][0] | {"price": 0.4}, EVENING_PEAK["energy"][1]]}
    tariff = changing(EVENING_PEAK, dearer, "2018-08-01")
    assert explained(plant(start, tariff, imported=series(*JULY_AUGUST, 2))) == {"prices": 31}


def test_summer_prices_are_prices_but_a_new_year_in_one_winter_is_not(start):
    tariff = {
        "seasons": {"summer": "Aug-Sep", "winter": "Oct-Jul"},
        "energy": [{"season": "summer", "price": 0.2}, {"season": "winter", "price": 0.1}],
    }
    home = plant(start, tariff, imported=series("2018-07-01", "2019-01-31", 1))
    assert explained(home, period="2018-08") == {"prices": 74.4}
    assert explained(home, period="2019-01") == {}


def test_dearer_interval_prices_are_prices(start):
    edges = [midnight_s(day) for day in ("2018-07-01", "2018-08-01", "2018-09-01")]
    prices = PriceSeries(start_s=edges[:2], end_s=edges[1:], price=(0.1, 0.25))
    tariff = Tariff.of(tariff_from({"energy": 0}).versions[0].model_copy(update={"series": prices}))
    assert explained(plant(start, tariff, imported=series(*JULY_AUGUST, 1))) == {"prices": 111.6}


def test_a_load_that_moves_into_the_peak_is_all_timing(start):
    readings = series(*JULY_AUGUST, lambda at: 1 + 5 * (at.hour == (17 if at.month == 8 else 2)))
    assert explained(plant(start, EVENING_PEAK, imported=readings)) == {"timing": 31 * 5 * 0.2}


def test_a_new_load_is_charged_to_its_circuit_at_the_tier_it_reaches(start):
    def pool(at):
        return 0.5 * (at.month == 8)

    circuits = {"pool_pump": series(*JULY_AUGUST, pool), "tv": series(*JULY_AUGUST, 0.1)}
    readings = series(*JULY_AUGUST, lambda at: 1 + pool(at))
    home = plant(start, TIERS, imported=readings, circuits=circuits)
    assert explained(home) == {"amount": 74.4, "Pool pump": 74.4}


@pytest.mark.parametrize(
    ("added_kw", "rest"),
    [
        ([0.5], "other use took off $1.12"),
        ([0.5, 0.4, 0.3, 0.2, 0.1], "everything else added $10.04"),
    ],
)
def test_the_causes_that_are_said_add_up_to_the_whole_that_they_are_within(start, added_kw, rest):
    def from_august(kw, before_kw=0.0):
        return series(*JULY_AUGUST, lambda at: before_kw + kw * (at.month == 8))

    circuits = {f"shed_{n}": from_august(kw) for n, kw in zip("vwxyz", added_kw, strict=False)}
    home = plant(start, FLAT, imported=from_august(sum(added_kw) - 0.01, 1), circuits=circuits)
    assert f"and {rest}." in home.get("insights/bill-change")["summary"]


@pytest.mark.parametrize("has_circuit", [False, True])
def test_a_heat_wave_is_weather_and_a_new_freezer_is_not(start, has_circuit):
    def temperature_c(day):
        if day.month in (7, 8):
            return 28 + 5 * (date(2018, 8, 11) <= day <= date(2018, 8, 20))
        return seasonal_c(day)

    def hvac(at):
        return max(0, temperature_c(at.date()) - 20) / 8  # 3 kWh a day for each degree

    def freezer(at):
        return 0.05 * (at.month == 8)

    circuits = {"hvac": series(*YEAR, hvac), "freezer": series(*YEAR, freezer)}
    home = plant(
        start,
        FLAT,
        weather_service(temperature_c),
        imported=series(*YEAR, lambda at: 1 + hvac(at) + freezer(at)),
        circuits=circuits if has_circuit else {},
    )
    parts = explained(home, period="2018-08")
    assert parts["Weather"] == pytest.approx(10 * 5 * 3 * 0.15, rel=0.04)
    assert parts["Freezer" if has_circuit else "Other use"] == pytest.approx(5.58, abs=0.8)


def test_credit_carried_in_is_its_own_part(start):
    exported = series(*JULY_AUGUST, lambda at: 2 * (at.month == 7))
    tariff = FLAT | {"metering": "net_metering"}
    home = plant(start, tariff, imported=series(*JULY_AUGUST, 1), exported=exported)
    assert explained(home) == {"amount": 111.6, "credit": -111.6}


def test_a_month_means_the_billing_cycle_that_holds_most_of_it(start):
    readings = series("2018-05-01", "2018-08-31", 1)
    home = plant(start, FLAT, settings={"billing_day": 10}, imported=readings)
    summary = home.get("insights/bill-change", period="2018-07")["summary"]
    assert "Jul 10 to Aug 9, 2018" in summary
    with pytest.raises(Conflict, match="no data in February 2019"):
        home.get("insights/bill-change", period="last-month")
