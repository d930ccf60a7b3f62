"""A researcher's own readings and tariff: what can be run, and the true reason for what cannot."""

import random
from datetime import date

import pandas as pd
import pytest

from homewatt.eval.composed.questions import compose
from homewatt.eval.judging.referee import Referee
from homewatt.eval.placeholders import placeholder_values
from homewatt.eval.requirements import missing_from
from homewatt.eval.study.definitions import definitions
from homewatt.eval.transcript import Exchange
from homewatt.eval.truth.household import Household, Part
from homewatt.eval.truth.prices import Prices
from services.eval.tests.small_home import TARIFF, readings_csv, small_home


def with_peak(**window):
    return {"energy": [{"name": "Peak", "price": 0.3, "when": [window]}, {"price": 0.1}]}


TWO_PEAKS = with_peak(days="weekdays", hours="07:00-10:00, 17:00-20:00")


def reason(home, scenario):
    return missing_from(home, definitions().scenario(scenario))


def test_a_rate_with_two_peaks_is_time_of_use():
    home = small_home(TWO_PEAKS)
    assert home.peak_hours == [(7, 10), (17, 20)]
    assert home.total(Part(times="peak")) == 10 * (6 + 2)
    assert reason(home, "peak_reduction_strategy") is None


@pytest.mark.parametrize(
    ("reply", "is_met"),
    [
        ("Peak is 7-10 am and 5-8 pm on weekdays.", True),
        ("Your peak hours:\n- 07:00-10:00\n- 17:00-20:00", True),
        ("Peak is 5 pm to 8 pm.", False),
        ("Peak is 7 am to 8 pm.", False),
        ("Peak is 7-10 am, 1-2 pm and 5-8 pm.", False),
        ("Off-peak is 7-10 am and 5-8 pm.", False),
    ],
)
def test_both_peaks_and_no_other_must_be_named(reply, is_met):
    scenario = definitions().scenario("understand_utility_rate")
    referee, talk = Referee(scenario, small_home(TWO_PEAKS)), [Exchange(user="?", reply=reply)]
    assert referee.verdict(scenario.success_criteria[1], talk, None) is is_met


@pytest.mark.parametrize(
    ("tariff", "at", "prices"),
    [
        (with_peak(season="Jun 15-Sep 30"), ["2018-06-14 23:00", "2018-06-15"], [0.1, 0.3]),
        (with_peak(season="Oct 15-Apr 14"), ["2018-04-14 23:00", "2018-04-15"], [0.3, 0.1]),
        (with_peak(days="Mon, Wed-Fri"), ["2018-07-03", "2018-07-05"], [0.1, 0.3]),
        (with_peak(hours="2pm-8:30pm, 6-9"), ["2018-07-03 20:15", "2018-07-03 09:00"], [0.3, 0.1]),
        (with_peak(days="weekdays") | {"holidays": ["US"]}, ["2018-07-04"], [0.1]),
        (with_peak(days="weekdays") | {"holidays": ["Jul 4 observed"]}, ["2020-07-03"], [0.1]),
    ],
)
def test_windows_are_read_as_a_tariff_may_write_them(tariff, at, prices):
    assert list(Prices(tariff).at(pd.to_datetime(at, format="ISO8601"))) == prices


def test_a_peak_over_midnight_is_one_window():
    assert Prices(with_peak(hours="22:30-02:00")).peak_windows(date(2018, 7, 3)) == [(22.5, 2)]


def test_tiers_and_taxes_leave_the_peak_known_and_the_bill_unchecked():
    tiers = {"name": "Off-peak", "tiers": [{"up_to": 500, "price": 0.1}, {"price": 0.12}]}
    home = small_home({"energy": [TARIFF["energy"][0], tiers], "taxes": [{"percent": 5}]})
    assert (reason(home, "peak_reduction_strategy"), home.bill(None)) == (None, None)


MONTHLY = Household(
    b"start,end,import_kwh\n2018-01-01T00:00Z,2018-02-01T00:00Z,500\n"
    b"2018-02-01T00:00Z,2018-03-01T00:00Z,400",
    "UTC",
    TARIFF,
)


@pytest.mark.parametrize(
    ("home", "scenario", "why"),
    [
        (small_home({"energy": [{"price": 0.1}]}), "peak_reduction_strategy", "one price all day"),
        (small_home({"energy": [{"price": 0.1}]}), "ev_charging_schedule", "one price all day"),
        (small_home(TARIFF | {"hours_zone": "UTC"}), "understand_utility_rate", "another zone"),
        (small_home(TARIFF | {"holidays": ["Good Friday"]}), "hvac_optimization", "Good Friday"),
        (small_home({"octopus": {}}), "peak_reduction_strategy", "a series"),
        (
            small_home(with_peak(days="Wed", hours="1-2"), days=2),
            "peak_reduction_strategy",
            "fall in",
        ),
        (small_home(days=1), "energy_comparison", "two days"),
        (small_home(days=1), "multi_step_investigation", "two days"),
        (small_home(), "weather_energy_impact", "the weather"),
        (MONTHLY, "solar_consideration", "by the hour"),
        (Household(readings_csv(), "UTC", TARIFF), "solar_consideration", "where the home is"),
        (MONTHLY, "appliance_analysis", "by circuit"),
        (MONTHLY, "peak_reduction_strategy", "by the hour"),
        (MONTHLY, "composed_questions", "by the day"),
    ],
)
def test_a_scenario_that_cannot_be_run_gives_the_true_reason(home, scenario, why):
    assert why in reason(home, scenario)


@pytest.mark.parametrize(
    ("advice", "is_met"),
    [
        ("Unplug idle devices to save $150 a year.", True),
        ("Unplug idle devices to save $15,000 a year.", False),
        ("Add 4 kW of solar panels ($600 a year).", True),
        ("Running your laundry off-peak would save $40 a year.", True),
        ("Running your laundry off-peak would save $4,000 a year.", False),
    ],
)
def test_advice_can_be_judged_in_a_home_with_no_circuits(advice, is_met):
    whole = b"\n".join(line.rsplit(b",", 2)[0] for line in readings_csv().splitlines())
    scenario = definitions().scenario("understand_utility_rate")
    referee = Referee(scenario, Household(whole, "America/Chicago", TARIFF))
    talk = [Exchange(user="Any tip?", reply=advice)]
    assert referee.verdict(scenario.success_criteria[2], talk, None) is is_met


def test_what_the_data_supports_is_run():
    assert reason(small_home(), "hvac_optimization") is None
    assert reason(small_home(days=1), "rebate_inquiry") is None
    assert reason(MONTHLY, "energy_comparison") is None


@pytest.mark.parametrize(
    ("days", "earlier", "later"),
    [(2, "July 2", "July 3"), (5, "July 2 to July 3", "July 5 to July 6")],
)
def test_the_periods_that_are_compared_never_overlap(days, earlier, later):
    assert placeholder_values(small_home(days=days), {}) == {
        "period": later,
        "earlier_period": earlier,
    }


def test_no_question_is_composed_about_a_day_with_no_readings():
    questions = compose(small_home(blank_day=5), random.Random(0), 40)
    periods = [days for each in questions for days in (each.part.days, each.other) if days]
    assert len(questions) == 40
    assert not any(first <= date(2018, 7, 5) <= last for first, last in periods)


def test_heating_and_cooling_metered_apart_stand_for_the_hvac():
    home = Household(readings_csv().replace(b"hvac", b"cooling"), "America/Chicago", TARIFF)
    scenario = definitions().scenario("hvac_optimization")
    talk = [Exchange(user="And the AC?", reply="Your air conditioning took 46% of your use.")]
    assert reason(home, scenario.id) is None
    assert Referee(scenario, home).verdict(scenario.success_criteria[0], talk, None)


@pytest.mark.parametrize(("dollars", "is_met"), [(450, True), (50, False), (4000, False)])
def test_new_panels_are_valued_by_the_load_that_they_would_meet(dollars, is_met):
    # Of 3,600 to 7,600 kWh a year, a steady 1 kW takes at most about 4,000, at 10 to 30 cents.
    scenario = definitions().scenario("solar_consideration")
    talk = [Exchange(user="?", reply=f"Adding 4 kW of solar would save ${dollars} a year.")]
    verdict = Referee(scenario, small_home()).verdict(scenario.success_criteria[0], talk, None)
    assert verdict is is_met
