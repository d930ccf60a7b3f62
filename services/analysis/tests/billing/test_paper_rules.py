"""The rules that paper bills have, against sums done by hand."""

from datetime import date
from zoneinfo import ZoneInfo

import pytest

from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.tariffs.holiday_rules import holidays_in
from homewatt.analysis.tariffs.own_format import document_of, tariff_from
from homewatt.shared.errors import Invalid
from services.analysis.tests.billing.building import amounts, bills, by_hour, spread, steady

APRIL = ("2018-04-01", "2018-05-01")
STEADY = steady(*APRIL)  # 720 kWh
SOLAR = {
    "imported": by_hour(*APRIL, lambda at: not 9 <= at.hour < 15),  # 540 kWh
    "exported": by_hour(*APRIL, lambda at: 2 * (9 <= at.hour < 15)),  # 360 kWh
}
NOON = [{"name": "Noon", "hours": "9-15", "price": 0.1}, {"name": "Other", "price": 0.5}]


def totals(tariff, *readings, **channels):
    return [bill.total for bill in bills(tariff, *readings, **channels)]


def months(*net_kwh):
    """Imports and exports from January 2018, a month for each figure."""
    kwh = lambda at, sign: max(sign * net_kwh[at.month - 1], 0) * (at.day == at.hour == 5)  # noqa: E731
    span = "2018-01-01", f"2018-{len(net_kwh) + 1:02}-01"
    return {
        "imported": by_hour(*span, lambda at: kwh(at, 1)),
        "exported": by_hour(*span, lambda at: kwh(at, -1)),
    }


def test_a_rider_is_charged_and_fills_its_tiers_only_in_its_window():
    tiers = [{"up_to": 100, "price": 0.01}, {"price": 0.02}]
    rider = {"name": "Evening", "hours": "16-21", "tiers": tiers}
    assert amounts(bills({"energy": 0.1, "riders": rider}, STEADY)[0]) == [72, 1, 1]


def test_a_baseline_allowance_follows_the_season_day_by_day():
    def baseline(season, kwh):
        tiers = [{"up_to": kwh, "price": -0.1}, {"price": 0}]
        return {"name": season, "season": season, "tiers_per": "day", "tiers": tiers}

    tariff = {
        "seasons": {"Summer": "Apr 21-Sep", "winter": "Oct-Apr 20"},
        "energy": 0.4,
        "riders": [baseline("SUMMER", 6), baseline("Winter", 9)],
    }
    assert totals(tariff, STEADY) == [288 - 0.1 * (10 * 6 + 20 * 9)]


@pytest.mark.parametrize("metering", ["net_metering", "net_value"])
def test_a_non_bypassable_charge_is_on_every_kwh_imported(metering):
    riders = [{"name": "Netted", "price": 0.1}, {"name": "Gross", "price": 0.02, "of": "imports"}]
    [bill] = bills({"energy": 0.2, "riders": riders, "metering": metering}, **SOLAR)
    assert amounts(bill) == [36, 18, 10.8]


def test_riders_that_share_the_day_share_the_kwh_left_after_netting():
    riders = [{"name": hours, "hours": hours, "price": 0.1} for hours in ("0-9", "9-15", "15-24")]
    [bill] = bills({"energy": 0, "riders": riders, "metering": "net_metering"}, **SOLAR)
    assert amounts(bill) == [0, 9, 9]


@pytest.mark.parametrize(("kwh", "total"), [(999, 149.85), (1000, 50), (2000, 200), (2001, 300.15)])
def test_a_credit_is_earned_within_its_range_of_kwh(kwh, total):
    credit = {"amount": "$100", "from_kwh": 1000, "up_to_kwh": 2000}
    [bill] = bills({"energy": 0.15, "credits": credit}, spread(*APRIL, kwh))
    assert bill.total == total
    assert any("kWh short of earning" in note for note in bill.notes) == (kwh == 999)


@pytest.mark.parametrize("field", ["credits", "fixed"])
def test_a_credit_in_named_months_is_on_the_bills_that_end_in_them(field):
    tariff = {"energy": 0, field: {"amount": -58, "months": ["Apr", "Oct"]}}
    assert totals(tariff, steady("2018-02-15", "2018-05-15"), 15) == [0, -58, 0]


def test_a_credit_is_not_swallowed_by_the_minimum():
    assert totals({"energy": 0.01, "minimum": 10, "credits": 58}, STEADY) == [-48]


def test_a_daily_charge_in_named_months_counts_their_days():
    tariff = {"energy": 0, "fixed": {"amount": 1, "per": "day", "months": "Apr"}}
    assert totals(tariff, steady("2018-03-15", "2018-05-15"), 15) == [14, 16]


def test_discounts_come_before_tax_and_neither_touches_export_credit():
    tariff = {
        "energy": 0.2,
        "fixed": 12,
        "metering": "net_billing",
        "export_price": 0.1,
        "discounts": [{"percent": 25, "of": "energy"}, {"percent": "5%"}],
        "taxes": [{"percent": 10, "of": "charges"}, {"percent": 1, "of": "energy"}],
    }
    assert amounts(bills(tariff, **SOLAR)[0]) == [12, 108, -27, -6, -36, 8.7, 0.76]


def test_hours_fixed_to_utc_move_on_the_wall_clock_in_summer():
    london = ZoneInfo("Europe/London")
    at_seven = by_hour("2018-03-01", "2018-05-01", lambda at: at.hour == 7, london)
    tariff = {"hours_zone": "utc", "energy": [{"hours": "0-7", "price": 1}, {"price": 10}]}
    assert totals(tariff, at_seven, zone=london) == [24 * 10 + 7, 30]


def test_demand_by_the_day_is_charged_for_the_days_of_its_season():
    demand = {"season": "Apr 11-Sep", "hours": "16-21", "price": 0.25, "per": "day"}
    readings = by_hour(
        *APRIL, lambda at: {(2, 17): 9, (20, 17): 4, (20, 3): 8}.get((at.day, at.hour), 1)
    )
    [bill] = bills({"energy": 0, "demand": demand}, readings)
    assert (bill.lines[-1].quantity, bill.lines[-1].unit, bill.total) == (80, "kW-day", 20)


def test_a_controlled_load_has_its_own_price_and_sets_no_tier_or_peak():
    heater = by_hour(*APRIL, lambda at: 3 * (at.hour < 2))
    both = by_hour(*APRIL, lambda at: 1 + 3 * (at.hour < 2))
    tariff = {"energy": {"tiers": [{"up_to": 720, "price": 0.3}, {"price": 9}]}, "demand": 5}
    [bill] = bills(tariff | {"controlled_load": "15c"}, both, extras={"controlled": heater})
    assert (amounts(bill), bill.import_kwh, bill.notes) == ([216, 27, 5], 900, [])
    assert "has no price for it" in bills(tariff, both, extras={"controlled": heater})[0].notes[0]
    assert "do not show one" in bills(tariff | {"controlled_load": 0.15}, both)[0].notes[0]


def test_new_panels_feed_no_controlled_load_and_a_saving_reaches_it_last():
    hour = steady("2018-04-01 00:00", "2018-04-01 01:00")
    flows = Flows(hour.start_s, hour.end_s, 4 * hour.kwh, 0 * hour.kwh, controlled_kwh=3 * hour.kwh)
    for changed, expected in (
        (flows.changed(solar_kwh=2 * hour.kwh), [3, 1, 3]),
        (flows.changed(-2.0), [2, 0, 2]),
    ):
        assert [*changed.import_kwh, *changed.export_kwh, *changed.controlled_kwh] == expected


def test_netting_in_money_lets_cheap_exports_offset_dear_imports():
    assert amounts(bills({"energy": NOON, "metering": "net_value"}, **SOLAR)[0]) == [-36, 270]


def test_money_is_carried_forward_and_what_is_left_at_the_true_up_is_lost():
    tariff = {"energy": 0.5, "fixed": 10, "metering": "net_value", "true_up_month": 3}
    found = bills(tariff | {"true_up_price": 0.03}, **months(-300, 100, 100, 100))
    assert [bill.total for bill in found] == [10, 10, 10 - 3, 60]
    assert [bill.banked_value for bill in found] == [150, 100, 0, 0]


def test_the_true_up_sets_late_credit_against_early_charges_with_their_tax():
    tariff = {"energy": 0.5, "taxes": 10, "metering": "net_value", "true_up_month": 3}
    assert totals(tariff, **months(400, -100, -200)) == [220, 0, -165]


@pytest.mark.parametrize(("net_kwh", "year"), [((400, -100, 0), 150), ((100, -90, 0), 30)])
def test_under_netting_in_money_the_minimum_is_reckoned_over_the_year(net_kwh, year):
    tariff = {"energy": 0.5, "minimum": 10, "metering": "net_value", "true_up_month": 3}
    assert sum(totals(tariff, **months(*net_kwh))) == year


def test_a_baseline_credit_is_given_back_on_net_exports():
    baseline = {"name": "Baseline", "tiers": [{"up_to": 100, "price": -0.1}, {"price": 0}]}
    tariff = {"energy": 0.5, "riders": baseline, "metering": "net_value"}
    assert bills(tariff, **months(-300))[0].banked_value == 150 - 10


@pytest.mark.parametrize(
    ("rules", "year", "weekdays"),
    [
        (["Dec 25 observed", "Dec 26 observed"], 2022, "12-26 12-27"),
        (["Dec 24", "Dec 25 observed"], 2021, "12-23 12-24"),
        (["Dec 26 or next weekday", "Dec 25 or next weekday"], 2021, "12-27 12-28"),
        (["Jul 4 or Monday if Sunday", "Dec 25 or Monday if Sunday"], 2021, "07-05"),
        (["day after fourth Thursday of November", "Good Friday"], 2024, "03-29 11-29"),
        (["CA-ON"], 2022, "01-03 02-21 04-15 05-23 07-01 08-01 09-05 10-10 12-26 12-27"),
        (["CA-ON"], 2023, "01-02 02-20 04-07 05-22 07-03 08-07 09-04 10-09 12-25 12-26"),
    ],
)
def test_holidays_fall_on_the_weekdays_that_utilities_publish(rules, year, weekdays):
    found = sorted(day for day in holidays_in(tuple(rules), year) if day.weekday() < 5)
    assert found == [date.fromisoformat(f"{year}-{day}") for day in weekdays.split()]


@pytest.mark.parametrize(
    ("wider", "total"),
    [
        ({"season": "Apr-Sep", "hours": "00:00-24:00"}, 570 * 0.2 + 75),
        ({"season": "All year", "days": "Every day", "hours": "all day"}, 570 * 0.2 + 75),
        ({"season": "all year", "hours": "16:00-21:00"}, 570 * 0.1 + 75),
    ],
)
def test_a_summer_peak_is_an_exception_to_a_wider_price(wider, total):
    peak = {"name": "Peak", "season": "Apr-Sep", "hours": "16:00-21:00", "price": 0.5}
    energy = [peak, {"name": "Wider", "price": 0.2, **wider}, {"price": 0.1}]
    assert totals({"energy": energy}, STEADY) == [total]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"hours_zone": "Mars"}, "not a time zone"),
        ({"credits": {"amount": 5, "from_kwh": 9, "up_to_kwh": 1}}, "end before they start"),
        ({"credits": {"amount": 5, "months": "Spring"}}, "not a month"),
        ({"fixed": {"amount": 5, "months": "Apr", "per": "year"}}, "per month or per day"),
        ({"discounts": [{"percent": 60}, {"percent": 60}]}, "more than 100%"),
        ({"controlled_load": {"hours": "0-6", "price": 0.1}}, "load has no price for 06:00"),
        ({"format": 3}, "Upgrade"),
        (
            {"energy": [{"days": "weekends", "price": 1}, {"hours": "16-21", "price": 2}]},
            "overlap at 16:00-21:00 on weekends",
        ),
    ],
)
def test_a_rule_that_cannot_be_billed_is_refused_with_the_reason(fields, reason):
    with pytest.raises(Invalid, match=reason):
        tariff_from({"energy": 0.1} | fields)


def test_every_rule_survives_being_saved_and_can_be_dropped_by_a_change():
    rules = {
        "hours_zone": "UTC",
        "riders": [{"name": "R", "hours": "16-21", "of": "imports", "price": 0.02}],
        "controlled_load": [{"price": 0.1}],
        "demand": [{"price": 0.2, "per": "day"}],
        "credits": [{"amount": 50, "from_kwh": 10, "months": "Apr"}],
        "discounts": [{"percent": 5, "of": "energy"}],
    }
    dropped = {"from": "2019-01-01"} | dict.fromkeys(rules)
    tariff = tariff_from({"energy": 0.1, **rules, "changes": [dropped]})
    assert tariff_from(document_of(tariff)) == tariff
    assert not tariff.versions[1].credits and tariff.versions[0].credits
