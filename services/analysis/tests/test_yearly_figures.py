"""A year's cost, and the hours that are advised, where the plain answer would mislead."""

import pytest

from homewatt.analysis.tariffs.own_format import tariff_from
from homewatt.analysis.tariffs.store import add_candidates
from services.analysis.tests.planted import EVENING_PEAK, FLAT, YEAR, answer, plant, series

JUNE = "2018-06-01", "2018-06-30"
NETTED = {"metering": "net_metering"}
AFTERNOON_PEAK = {"energy": [{"name": "Peak", "hours": "12-19", "price": 0.3}, {"price": 0.1}]}


def dryer(at):
    return 2.0 * (at.hour == 19)


def solar_home(start, tariff, days=YEAR):
    """It buys 1 kW, and dries at 7 pm, but exports 3 kW from noon to 4 pm."""
    return plant(
        start,
        tariff,
        imported=series(*days, lambda at: dryer(at) + (not 12 <= at.hour < 16)),
        exported=series(*days, lambda at: 3 * (12 <= at.hour < 16)),
        circuits={"dryer": series(*days, dryer)},
    )


def test_credit_banked_at_the_peak_is_not_counted_against_other_hours(start):
    home = solar_home(start, AFTERNOON_PEAK | NETTED | {"true_up_month": 3})
    assert home.get("advice")["yearly_cost_before"] == pytest.approx(365 * 19 * 0.1, abs=0.1)


def test_credit_banked_when_the_readings_stop_counts_in_a_ranking_and_in_advice(start):
    days = "2017-10-01", "2018-09-30"
    summer = series(*days, lambda at: 2 * (at.month in (7, 8, 9)))
    home = plant(start, FLAT | NETTED, imported=series(*days, 1), exported=summer)
    unpaid = tariff_from({"energy": 0.13, "metering": "net_billing", "export_price": 0})
    add_candidates(home.harness.context("analysis"), [unpaid])
    [own, _] = home.get("tariff/comparison")["tariffs"]
    assert own["origin"] == "current"
    assert own["cost"] == pytest.approx(0.15 * 24 * (365 - 2 * 92), abs=0.2)
    assert home.get("advice")["yearly_cost_before"] == own["cost"]


def test_a_surplus_in_days_that_miss_the_true_up_earns_its_price(start):
    tariff = FLAT | NETTED | {"true_up_price": 0.04}
    home = plant(start, tariff, imported=series(*JUNE, 1), exported=series(*JUNE, 2))
    assert home.get("advice")["yearly_cost_before"] == pytest.approx(-0.04 * 8760, abs=0.1)


def test_gaps_do_not_inflate_a_years_fixed_charges(start):
    odd_days = series(*YEAR, lambda at: 1 if at.day % 2 else None)
    home = plant(start, FLAT | {"fixed": 20}, imported=odd_days)
    assert home.get("advice")["yearly_cost_before"] == pytest.approx(0.15 * 8760 + 240, abs=0.2)


@pytest.mark.parametrize(
    ("terms", "condition"),
    [
        ({"metering": "net_billing", "export_price": 0.02}, "while your panels are exporting"),
        (NETTED, "while you have net-metering credit that would go unused"),
    ],
)
def test_advice_to_run_in_peak_hours_gives_its_condition(start, terms, condition):
    home = solar_home(start, AFTERNOON_PEAK | terms, JUNE)
    for route in ("advice", "what-if/move-load"):
        summary = home.get(route)["summary"]
        assert f"{condition} (mostly noon to " in summary
        assert "or else in the cheapest hours (any but noon to 7 pm)" in summary


def test_every_equally_cheap_hour_is_named(start):
    home = plant(start, EVENING_PEAK, imported=series(*JUNE, lambda at: 1 + dryer(at)))
    assert "(any but 4 pm to 9 pm)" in home.get("what-if/move-load")["summary"]
    assert "(9 pm to 7 am)" in home.get("what-if/ev")["summary"]


def test_a_home_whose_use_is_lowest_in_midsummer_has_no_cooling_to_save(start):
    home = plant(start, FLAT, imported=series(*YEAR, lambda at: 1 + abs(at.month - 7.4) / 4))
    assert answer(home.get("what-if/setpoint", mode="cooling")) == 0
    assert answer(home.get("what-if/setpoint", mode="heating")) > 0


def test_an_example_is_not_passed_off_as_a_saving(start):
    home = plant(start, {"energy": 0.5}, imported=series(*JUNE, 1))
    assert "no saving you can count on" in home.get("tariff/comparison", examples=True)["summary"]


def test_one_missing_hour_leaves_a_bill_in_the_average(start):
    def kw(at):
        return None if (at.month, at.day, at.hour) == (6, 9, 3) else 1 + (at.month == 6)

    summary = plant(start, FLAT, imported=series(*YEAR, kw)).get("bills")["summary"]
    assert "the highest is $215.70 for June 2018" in summary


def test_a_change_in_use_is_said_to_be_over_like_days(start):
    use = series("2018-01-01", "2018-02-28", lambda at: at.month)
    summary = plant(start, FLAT, imported=use).get("insights/bill-change")["summary"]
    assert "Over the same number of days, you used 672.0 kWh more, which added $100.80." in summary
    assert "The billing period was 3 days shorter, which took off $10.80." in summary


def test_solar_alignment_is_broken_down_by_day_and_by_hour(start):
    def pump(at):
        return float(at.hour in ((12, 22) if at.day == 1 else (22,)))

    home = plant(
        start,
        consumption=series(*JUNE, lambda at: 1 + pump(at)),
        solar=series(*JUNE, lambda at: float(9 <= at.hour < 15)),
        circuits={"pool_pump": series(*JUNE, pump)},
    )
    days, hours = (
        home.get("insights/solar", circuits="pool_pump", by=by)["appliances"][0]["breakdown"]
        for by in ("day", "hour")
    )
    assert days["2018-06-01"] == {"in_sun_percent": 50, "solar_percent": 25}
    assert days["2018-06-02"] == hours["22:00"] == {"in_sun_percent": 0, "solar_percent": 0}
    assert hours["12:00"] == {"in_sun_percent": 100, "solar_percent": 50}
    assert hours["03:00"] == {"in_sun_percent": None, "solar_percent": None}


def test_advice_says_what_its_bills_leave_out(start):
    home = solar_home(start, FLAT | {"caveats": ["A ratchet is not billed."]}, JUNE)
    notes = home.get("advice")["notes"]
    assert "A ratchet is not billed." in notes
    assert any("Exported energy earns nothing" in note for note in notes)


def test_estimated_prices_are_noted_once_for_all_the_bills(start):
    home = plant(start, imported=series("2018-06-01", "2018-08-31", 1))
    hours = "".join(f"2018-08-31 {hour:02}:00,0.2\n" for hour in range(24))
    file = "prices.csv", f"start,price\n{hours}".encode()
    home.harness.api.upload("PUT", f"{home.path}/tariff", {"file": file})
    for route, query in (("bills", {}), ("advice", {}), ("tariff/comparison", {"examples": False})):
        notes = home.get(route, **query)["notes"]
        [note] = [note for note in notes if "No price is published" in note]
        assert "2,184.0 kWh" in note


@pytest.mark.parametrize(
    ("days", "scope", "opening"),
    [
        (("2018-02-01", "2018-03-10"), {}, "Your readings cover only 38 days"),
        (("2018-02-01", "2018-03-10"), {"quantity": "cost"}, "Your readings cover only 38 days"),
        (YEAR, {"periods": [{"first": "2018-07-01", "last": "2018-07-31"}]}, "The readings used"),
        (YEAR, {}, "Your home used"),
        (YEAR, {"weekdays": ["sat", "sun"]}, "Your home used"),
    ],
)
def test_a_yearly_rate_from_part_of_a_year_says_so_first(start, days, scope, opening):
    home = plant(start, FLAT, imported=series(*days, 1))
    result = home.harness.api.post(f"{home.path}/query", {"per": "year", **scope})
    assert result["summary"].startswith(opening)
    assert answer(result) == result["value"] or answer(result) == round(result["value"], 2)


def test_a_winters_always_on_load_is_not_made_a_years_without_a_warning(start):
    result = plant(start, FLAT, imported=series("2018-02-01", "2018-03-10", 0.4)).get(
        "insights/always-on"
    )
    assert result["summary"].startswith("Your readings cover only 38 days")
    assert answer(result) == 400
