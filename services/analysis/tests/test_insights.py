from datetime import date

import numpy as np
import pytest

from homewatt.analysis.skills.insights import Pattern, analyze_pattern
from homewatt.analysis.study.weather import fit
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

JUNE = "2018-06-01", "2018-06-30"


def evenings(at):
    return 3 if 16 <= at.hour < 21 else 1


def test_data_status_names_the_interval_the_circuits_and_the_longest_gap(start):
    readings = series(*JUNE, lambda at: None if at.day in (5, 10, 11) else 1, 15)
    status = plant(start, imported=readings, circuits={"drye1": readings}).get("insights/data")
    assert "15-minute" in status["summary"]
    assert facts(status)["time measured"] == 90
    assert [gap["start"][:10] for gap in status["gaps"]] == ["2018-06-10", "2018-06-05"]
    assert status["circuits"][0]["kind"] == "dryer"


def test_the_ranking_keeps_solar_out_and_shows_the_unmetered_rest(start):
    circuits = {"tv": series(*JUNE, 0.2), "hvac": series(*JUNE, 1)}
    home = plant(start, consumption=series(*JUNE, 2), solar=series(*JUNE, 5), circuits=circuits)
    ranking = home.get("insights/appliances")
    shares = [(one["name"], one["share_percent"]) for one in ranking["appliances"]]
    assert (shares, ranking["unmetered_kwh"]) == ([("hvac", 50), ("tv", 10)], 576)


def test_the_profile_gives_base_load_and_load_factor(start):
    profile = plant(start, imported=series(*JUNE, evenings)).get("insights/profile")
    assert (profile["base_load_kw"], profile["peak_kw"], profile["evening_peak_kw"]) == (1, 3, 3)
    assert profile["load_factor_percent"] == pytest.approx(100 * 34 / 24 / 3, abs=1e-3)


def test_the_heat_map_leaves_gaps_and_the_skipped_hour_empty(start):
    readings = series("2018-03-10", "2018-03-13", lambda at: None if at.day == 12 else at.hour)
    rows = plant(start, imported=readings).get("insights/heat-map")["chart"]["series"]
    assert (rows[2]["values"], rows[7]["values"]) == ([2, None, None, 2], [7, 7, None, 7])


def test_peak_hours_come_from_the_tariff_with_its_seasons_and_holidays(start):
    tariff = {
        "seasons": {"summer": "Jul-Sep", "rest": "Oct-Jun"},
        "holidays": ["Jul 4"],
        "energy": [
            {
                "name": "A",
                "season": "summer",
                "hours": "14:00-20:00",
                "days": "weekdays",
                "price": 0.4,
            },
            {
                "name": "B",
                "season": "rest",
                "hours": "05:00-09:00",
                "days": "weekdays",
                "price": 0.2,
            },
            {"name": "C", "price": 0.1},
        ],
    }
    home = plant(start, tariff, imported=series("2018-06-01", "2018-07-31", 1))
    peak = home.get("insights/peak-hours")  # 21 working days in each month
    assert peak["peak_kwh"] == 21 * 4 + 21 * 6
    assert peak["most_saving"] == pytest.approx(84 * 0.1 + 126 * 0.3)
    assert "5 am to 9 am on weekdays" in home.get("insights/peak-hours", *JUNE)["summary"]


def test_a_flat_tariff_has_no_peak_and_nothing_to_save(start):
    peak = plant(start, FLAT, imported=series(*JUNE, evenings)).get("insights/peak-hours")
    assert (peak["from_tariff"], peak["most_saving"], peak["intensity"]) == (False, 0, 3)
    assert "the same all day" in peak["summary"]


def test_weekday_and_weekend_means_divide_by_their_own_measured_days(start):
    readings = series(*JUNE, lambda at: None if at.day < 4 else 1.5 if at.weekday() > 4 else 1)
    split = plant(start, imported=readings).get("insights/weekday-weekend")
    assert (split["weekday_kwh"], split["weekend_kwh"], split["difference_percent"]) == (24, 36, 50)


@pytest.mark.parametrize(("last_week_kw", "direction"), [(1.2, "rising"), (1.04, "stable")])
def test_a_gap_is_not_a_falling_trend(start, last_week_kw, direction):
    readings = series(
        *JUNE, lambda at: None if at.day == 27 else last_week_kw if at.day > 23 else 1
    )
    trend = plant(start, imported=readings).get("insights/trend")
    assert (trend["direction"], trend["current_kwh"]) == (
        direction,
        pytest.approx(24 * last_week_kw),
    )


def test_standby_is_not_running_unless_the_homes_own_threshold_says_so(start):
    pump = series(*JUNE, lambda at: 1 if 9 <= at.hour < 15 else 0.02)
    home = plant(start, circuits={"pump": pump, "fan": pump}, thresholds_kw={"fan": 0.01})
    result = home.get("insights/frequency")
    assert {one["name"]: one["hours_a_day"] for one in result["appliances"]} == {
        "pump": 6,
        "fan": 24,
    }
    assert "9 am to 3 pm" in result["summary"]


def test_variability_is_the_sample_deviation_over_the_mean(start):
    days = spans([f"2018-06-0{day}" for day in range(1, 5)], [10, 20, 30])
    result = plant(start, imported=days).get("insights/variability")
    assert (answer(result), result["appliances"][0]["level"]) == (50, "moderate")


def test_solar_self_use_and_a_circuits_alignment(start):
    pool = series(*JUNE, lambda at: 1 if 12 <= at.hour < 16 else 0)
    home = plant(
        start,
        consumption=series(*JUNE, 1),
        solar=series(*JUNE, lambda at: 4 if 10 <= at.hour < 14 else 0),
        circuits={"pool": pool},
    )
    solar = home.get("insights/solar", circuits=["pool"])
    assert (solar["solar_kwh"], solar["export_kwh"]) == (480, 360)
    assert solar["self_consumption_percent"] == 25
    assert solar["self_sufficiency_percent"] == pytest.approx(100 / 6, abs=1e-3)
    [pool] = solar["appliances"]
    assert (pool["name"], pool["in_sun_percent"], pool["solar_percent"]) == ("pool", 50, 50)


def test_always_on_load_is_priced_by_the_tariff_and_not_hidden_by_solar(start):
    imported = series(*YEAR, lambda at: 0.01 if 9 <= at.hour < 15 else 0.2 if at.hour < 6 else 2)
    exported = series(*YEAR, lambda at: 1 if 9 <= at.hour < 15 else 0)
    tariff = FLAT | {"metering": "net_metering"}
    result = plant(start, tariff, imported=imported, exported=exported).get("insights/always-on")
    assert (result["watts"], result["yearly_kwh"]) == (200, 1752)
    assert result["yearly_cost"] == pytest.approx(1752 * 0.15, abs=0.06)


def test_daily_readings_give_only_a_ceiling_for_the_always_on_load(start):
    home = plant(start, imported=spans(["2018-06-01", "2018-06-02", "2018-06-03"], [12, 30]))
    result = home.get("insights/always-on")
    assert (result["watts"], answer(result)) == (None, 500)
    with pytest.raises(Invalid, match="takes 14 whole days"):
        home.get("insights/unusual-days")


def test_a_heat_wave_is_expected_and_a_party_is_not(start):
    def temperature_c(day):
        return seasonal_c(day) + 9 * (date(2018, 7, 20) <= day <= date(2018, 7, 22))

    def oven(at):
        return 1.0 * (at.date() == date(2018, 4, 14))

    def home_kw(at):
        return 1 + 0.02 * (at.day % 3) + max(0, temperature_c(at.date()) - 20) / 8 + oven(at)

    readings = {"imported": series(*YEAR, home_kw), "circuits": {"oven": series(*YEAR, oven)}}
    home = plant(start, stand_ins=weather_service(temperature_c), **readings)
    [party] = home.get("insights/unusual-days")["days"]
    assert (party["day"], party["circuit"]) == ("2018-04-14", "oven")
    assert party["kwh"] - party["expected_kwh"] == pytest.approx(24, abs=1)

    home.harness.stand_ins.clear()
    home.harness.restart()
    blind = home.get("insights/unusual-days")
    assert "2018-07-21" in [one["day"] for one in blind["days"]]
    assert "Temperatures are unknown" in blind["notes"][0]


def test_the_degree_day_model_recovers_planted_slopes_and_finds_none_in_noise():
    random = np.random.default_rng(1)
    daily_c, weekend = random.uniform(-5, 33, 365), np.arange(365) % 7 > 4
    noise = 20 + 3 * weekend + random.normal(0, 1, 365)
    model = fit(
        noise + 2 * np.maximum(14 - daily_c, 0) + 3 * np.maximum(daily_c - 21, 0), daily_c, weekend
    )
    assert (model.heating_point_c, model.cooling_point_c) == (14, 21)
    assert (model.heating_slope, model.cooling_slope) == pytest.approx((2, 3), abs=0.05)
    assert fit(noise, daily_c, weekend) is None


def test_a_model_reaches_each_pattern_through_one_tool(start):
    home = plant(start, EVENING_PEAK, imported=series(*JUNE, evenings))
    asked = Pattern(pattern="summary", period="2018-06")
    result = analyze_pattern(home.harness.context("analysis"), asked)
    assert (result.total_kwh, result.billed) == (1020, 450 * 0.3 + 570 * 0.1)


def test_a_heat_pump_that_runs_all_night_is_not_an_always_on_load(start):
    home = plant(start, imported=series(*JUNE, 1.7), circuits={"heat pump": series(*JUNE, 1.5)})
    assert answer(home.get("insights/always-on")) == 200
