from datetime import date

import numpy as np
import pytest

from homewatt.analysis.billing import engine
from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.tariffs.catalogue import example
from homewatt.shared.domain.billing_cycles import cycle_of
from services.analysis.tests.billing.building import (
    CHICAGO,
    PEAK,
    TIME_OF_USE,
    amounts,
    bills,
    instant,
    only_at,
    spread,
    steady,
)
from tests.analysis_shortcuts import bill_readings

JULY = steady("2018-07-01", "2018-08-01")
NIGHTS = [{"name": "Night", "hours": "23:00-06:00", "price": 0.1}, {"name": "Day", "price": 0.3}]
TIERS = [{"up_to": 300, "price": 0.1}, {"price": 0.2}]


def test_austin_energy_bills_860_kwh_at_115_31_before_tax():
    readings = Readings(spread("2026-01-01", "2026-02-01", 860))
    [bill] = bill_readings(readings, example("austin-energy"), CHICAGO)
    assert amounts(bill) == [16.50, 13.92, 28.77, 35.41, -1.77, 10.97, 11.51, 1.15]
    assert bill.total == 116.46 and not bill.partial


@pytest.mark.parametrize(
    ("day", "next_day", "total"),
    [("06-05", "06-06", 5.80), ("03-11", "03-12", 5.70), ("11-04", "11-05", 5.90)],
)
def test_a_window_spans_midnight_and_clock_changes(day, next_day, total):
    [bill] = bills({"energy": NIGHTS}, steady(f"2018-{day}", f"2018-{next_day}", minutes=15))
    assert bill.total == total


def test_import_and_export_in_one_hour_are_both_priced():
    hour = "2018-07-01 12:00", "2018-07-01 13:00"
    tariff = {"energy": 0.30, "metering": "net_billing", "export_price": 0.05}
    [bill] = bills(tariff, steady(*hour, kw=2), exported=steady(*hour, kw=3))
    assert (amounts(bill), bill.total) == ([0.60, -0.15], 0.45)


def test_a_daily_allowance_is_pooled_over_a_cycle_that_starts_mid_month():
    tariff = {
        "energy": {"tiers_per": "day", "tiers": [{"up_to": 10, "price": 0.1}, {"price": 0.2}]},
        "fixed": {"amount": 1, "per": "day"},
    }
    [bill] = bills(tariff, spread("2018-06-14", "2018-07-14", 400), billing_day=14)
    assert (amounts(bill), bill.total, bill.days) == ([30, 30, 20], 80, 30)


@pytest.mark.parametrize("holiday", ["Jul 4", "2018-07-04", "first Wednesday of July", "US"])
def test_weekends_and_holidays_are_off_peak(holiday):
    use = only_at(JULY, {f"2018-07-0{day} 15:00": 1 for day in (4, 5, 7)})
    assert bills({"energy": TIME_OF_USE, "holidays": [holiday]}, use)[0].total == 0.50


def test_an_observed_holiday_moves_off_the_weekend_even_into_the_year_before():
    use = only_at(steady("2021-12-31", "2022-01-01"), {"2021-12-31 15:00": 1})
    assert bills({"energy": TIME_OF_USE, "holidays": "Jan 1 observed"}, use)[0].total == 0.10


def test_a_season_may_start_mid_month():
    energy = [{"name": "Summer", "season": "Jul 11-Sep 30", "price": 0.2}, {"price": 0.1}]
    assert amounts(bills({"energy": energy}, JULY)[0]) == [100.80, 24.00]


def test_tiers_fill_with_the_total_over_all_periods():
    peak = {**PEAK, "price": None, "tiers": [{"up_to": 300, "price": 0.3}, {"price": 0.5}]}
    use = only_at(JULY, {"2018-07-05 15:00": 100, "2018-07-05 03:00": 300})
    [bill] = bills({"energy": [peak, {"tiers": TIERS}]}, use)
    assert amounts(bill) == [75 * 0.3, 25 * 0.5, 225 * 0.1, 75 * 0.2]


def test_demand_charges_use_the_peak_within_their_own_windows():
    use = only_at(
        steady("2018-07-01", "2018-08-01", minutes=15),
        {"2018-07-05 15:00": 1, "2018-07-07 15:00": 2},
    )
    tariff = {"energy": 0, "demand": [{**PEAK, "price": 10}, {"price": 1}]}
    assert bills(tariff, use)[0].total == 4 * 10 + 8 * 1
    assert bills({**tariff, "demand_minutes": 60}, use)[0].total == 1 * 10 + 2 * 1


def test_a_small_bill_is_raised_to_the_minimum_before_tax():
    tariff = {"energy": 0.1, "fixed": 2, "minimum": 10, "taxes": "5%"}
    assert amounts(bills(tariff, spread("2018-07-01", "2018-08-01", 30))[0]) == [2, 3, 5, 0.5]


def test_surplus_rolls_into_the_period_with_the_same_hours_and_is_paid_at_true_up():
    energy = [
        {"name": "Summer day", "season": "Jun-Oct", "hours": "12:00-16:00", "price": 0.5},
        {"name": "Night", "hours": "16:00-12:00", "price": 0.1},
        {"name": "Winter day", "season": "Nov-May", "hours": "12:00-16:00", "price": 0.2},
    ]
    autumn = steady("2018-10-01", "2019-02-01")
    imported = only_at(
        autumn, {"2018-11-05 13:00": 60, "2018-11-05 20:00": 10, "2019-01-05 13:00": 5}
    )
    exported = only_at(autumn, {"2018-10-05 13:00": 100})
    tariff = {"energy": energy, "metering": "net_metering", "true_up_price": 0.03}
    found = bills(tariff, imported, exported=exported)
    assert [bill.total for bill in found] == [0, 1.00, -1.20, 1.00]
    assert [bill.banked_kwh for bill in found] == [100, 40, 0, 0]


def test_buy_all_sell_all_bills_all_use_and_credits_all_production():
    tariff = {"energy": 0.2, "metering": "buy_all_sell_all", "export_price": 0.1}
    solar = only_at(JULY, {"2018-07-05 12:00": 5})
    assert amounts(bills(tariff, consumption=JULY, solar=solar)[0]) == [148.8, -0.5]


def test_a_negative_price_pays_and_a_missing_one_is_an_estimate():
    start_s = [instant(f"2018-07-01 0{hour}:00") for hour in range(2)]
    series = {"start_s": start_s, "end_s": [s + 3600 for s in start_s], "price": [0.1, -0.4]}
    use = only_at(JULY, {"2018-07-01 01:00": 7, "2018-07-02 00:00": 1})
    [bill] = bills({"series": series}, use)
    assert bill.total == -2.70
    assert "No price is published for 1.00 kWh" in engine.notes_of([bill])[0]


def test_a_tariff_that_changes_mid_cycle_shares_fixed_charges_and_tiers_by_days():
    later = {"from": "2018-06-11", "energy": 0.5, "fixed": 60}
    tariff = {"energy": {"tiers": TIERS}, "fixed": 30, "changes": [later]}
    [bill] = bills(tariff, steady("2018-06-01", "2018-07-01"))
    assert amounts(bill) == [10, 10, 28, 40, 240]
    assert not bill.partial


def test_gaps_mark_a_bill_partial_and_a_cycle_without_readings_has_none():
    pieces = steady("2018-06-01", "2018-06-16"), steady("2018-08-01", "2018-09-01")
    use = Series(*(np.concatenate([getattr(p, n) for p in pieces]) for n in vars(pieces[0])))
    june, august = bills({"energy": 0.1, "fixed": 10}, use)
    assert (june.total, june.coverage, june.partial) == (46, 0.5, True)
    assert (august.first.month, august.partial) == (8, False)


def test_readings_too_coarse_for_the_tariff_are_reported():
    daily = steady("2018-07-02", "2018-07-03", minutes=1440)
    [bill] = bills({"energy": TIME_OF_USE, "demand": 5}, daily)
    assert bill.notes == [engine.SPREAD_EVENLY, engine.DEMAND_TOO_LOW]
    assert amounts(bill)[:2] == [1.8, 1.8]
    assert bills({"energy": 0.1}, daily)[0].notes == []


def test_channels_on_different_intervals_are_netted_on_those_of_consumption():
    day = "2018-07-01", "2018-07-02"
    tariff = {"energy": 0.1, "metering": "net_billing", "export_price": 0.05}
    solar = steady("2018-07-01 10:00", "2018-07-01 12:00", kw=3, minutes=5)
    [bill] = bills(tariff, consumption=steady(*day), solar=solar)
    assert amounts(bill) == [2.2, -0.2]


def test_a_billing_day_beyond_a_short_month_falls_on_its_last_day():
    assert cycle_of(date(2018, 3, 1), 31) == (date(2018, 2, 28), date(2018, 3, 30))
