import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.analysis.readings_store import merge_readings
from homewatt.shared.context import Context
from homewatt.shared.contracts.health import FindingRaised
from homewatt.shared.errors import Invalid, NotFound
from homewatt.shared.skills import listener
from services.analysis.tests.lived_in import LivedIn
from services.analysis.tests.planted import EVENING_PEAK, answer
from tests.analysis_shortcuts import store_readings

HEALTH = "insights/health"
MONTH_H = 730


def seen(health):
    return [(f["kind"], f["subject"], f["since"], f["until"]) for f in health["findings"]]


@pytest.fixture
def home():
    """From March 1 to June 28, 2018."""
    return LivedIn()


@pytest.fixture
def leaking(home):
    home.circuits["well pump"][home.since("2018-06-22")] = 0.75
    return home


def test_a_sound_home_is_told_what_was_looked_at_and_what_was_not(start, home):
    health = home.served(start, home.monitored() | home.with_inverter()).get(HEALTH)
    assert health["findings"] == []
    assert health["summary"].startswith(
        "Nothing that I can see is wrong. I looked at 4 circuits, the always-on load and solar "
        "output, up to Jun 28, 2018."
    )


def test_a_few_days_of_readings_give_no_all_clear(start):
    home = LivedIn(days=6)
    health = home.served(start, home.monitored()).get(HEALTH)
    assert health["summary"].startswith("I cannot tell yet.")
    assert health["looked_at"] == []


def test_a_stuck_pump_is_one_finding_with_its_cost(start, leaking):
    usual_kw = leaking.circuits["well pump"][: leaking.row("2018-06-22")].mean()
    health = leaking.served(start, leaking.monitored()).get(HEALTH)
    assert seen(health) == [("stuck_on", "well pump", "2018-06-22", None)]
    assert answer(health) == pytest.approx(0.15 * MONTH_H * (0.75 - usual_kw), rel=0.01)
    assert health["summary"].startswith("The well pump has run without a break since Jun 22")
    assert "Look for a leak" in health["summary"]


def test_the_cost_follows_the_tariffs_hours_and_is_energy_without_one(start, home):
    home.standby[home.since("2018-06-01")] += 0.2
    served = home.served(start, home.whole(), tariff=None)
    (finding,) = served.get(HEALTH)["findings"]
    assert (finding["kind"], finding["since"]) == ("always_on_rose", "2018-06-01")
    assert finding["monthly_cost"] is None
    assert finding["monthly_kwh"] == pytest.approx(0.2 * MONTH_H, rel=0.05)
    served.harness.api.put(f"{served.path}/tariff", {"tariff": EVENING_PEAK})
    mean_price = (5 * 0.30 + 19 * 0.10) / 24
    assert answer(served.get(HEALTH)) == pytest.approx(finding["monthly_kwh"] * mean_price, 0.01)


def test_a_stuck_pump_shows_within_a_week_in_the_whole_home_too(start, leaking):
    health = leaking.served(start, leaking.whole()).get(HEALTH)
    assert seen(health) == [("always_on_rose", "home", "2018-06-22", None)]


def test_a_brief_power_cut_does_not_end_a_fault(start, home):
    home.circuits["well pump"][home.since("2018-05-01")] = 0.75
    home.circuits["well pump"][home.row("2018-06-10"), 12] = 0.05
    health = home.served(start, home.monitored()).get(HEALTH)
    assert seen(health) == [("stuck_on", "well pump", "2018-05-01", None)]


def test_a_fault_that_ended_is_dated_and_its_return_is_another(start, leaking):
    leaking.circuits["well pump"][leaking.row("2018-05-10") : leaking.row("2018-05-18")] = 0.75
    assert seen(leaking.served(start, leaking.monitored()).get(HEALTH)) == [
        ("stuck_on", "well pump", "2018-06-22", None),
        ("stuck_on", "well pump", "2018-05-10", "2018-05-17"),
    ]


@pytest.mark.parametrize(("name", "day"), [("radon fan", "2018-06-26"), ("fridge", "2018-06-28")])
def test_what_should_always_run_is_missed_within_days(start, home, name, day):
    home.circuits[name][home.since(day)] = 0.001
    assert seen(home.served(start, home.monitored()).get(HEALTH)) == [("stopped", name, day, None)]


def test_a_holiday_and_the_return_from_it_are_no_fault(start, home):
    away = slice(home.row("2018-05-15"), home.row("2018-06-10"))
    for kw in (home.people, home.circuits["well pump"], home.circuits["dryer"]):
        kw[away] = 0
    home.standby[away] -= 0.1
    assert seen(home.served(start, home.monitored()).get(HEALTH)) == []


@pytest.mark.parametrize("reading", [0, np.nan])
def test_a_power_cut_or_a_gap_is_no_fault(start, home, reading):
    for kw in (home.people, home.standby, *home.circuits.values()):
        kw[home.row("2018-06-20") : home.row("2018-06-26")] = reading
    assert seen(home.served(start, home.monitored()).get(HEALTH)) == []


@pytest.mark.parametrize("knows_weather", [False, True])
@pytest.mark.parametrize("meters", ["whole", "monitored"])
def test_winter_coming_and_going_is_no_fault(start, knows_weather, meters):
    home = LivedIn("2018-08-01", days=300)
    home.circuits["heat pump"] = home.heating()
    channels = getattr(home, meters)()
    served = home.served(start, channels, stand_ins=home.weather() if knows_weather else None)
    assert seen(served.get(HEALTH)) == []


@pytest.mark.parametrize(("meters", "subject"), [("whole", "home"), ("monitored", "heat pump")])
def test_heating_that_grew_is_found_only_against_real_weather(start, meters, subject):
    home = LivedIn("2018-10-01", days=140)
    home.circuits["heat pump"] = heating = home.heating()
    extra_kwh = 0.8 * heating[home.since("2019-01-15")].sum(axis=1).mean()
    heating[home.since("2019-01-15")] *= 1.8
    served = home.served(start, getattr(home, meters)(), stand_ins=home.weather())
    (finding,) = served.get(HEALTH)["findings"]
    assert (finding["kind"], finding["subject"]) == ("heating_grew", subject)
    assert "2019-01-13" <= finding["since"] <= "2019-01-18"
    assert finding["monthly_kwh"] == pytest.approx(30.4 * extra_kwh, rel=0.15)

    served.harness.stand_ins = home.weather(typical=True)
    served.harness.restart()
    health = served.get(HEALTH)
    assert seen(health) == []
    assert "could not judge heating and cooling" in health["summary"]


def test_heating_that_stops_in_the_cold_is_found(start):
    home = LivedIn("2018-11-15", days=70)
    home.circuits["heat pump"] = home.heating()
    home.circuits["heat pump"][home.since("2019-01-19")] = 0
    health = home.served(start, home.monitored(), stand_ins=home.weather()).get(HEALTH)
    assert seen(health) == [("stopped", "heat pump", "2019-01-19", None)]


@pytest.mark.parametrize(
    ("meters", "knows_weather", "day"),
    [
        ("with_inverter", True, "2018-06-15"),
        ("with_inverter", False, "2018-06-01"),
        ("net_metered", False, "2018-06-01"),
    ],
)
def test_halved_solar_is_found_and_dated(start, home, meters, knows_weather, day):
    home.solar[home.since(day)] /= 2
    lost_kwh = home.solar[home.since(day)].sum(axis=1).mean()
    weather = home.weather() if knows_weather else None
    served = home.served(start, getattr(home, meters)(), stand_ins=weather)
    (finding,) = served.get(HEALTH, circuits="solar")["findings"]
    assert finding["kind"] == "solar_low"
    assert abs(home.row(finding["since"]) - home.row(day)) <= 3
    assert finding["monthly_kwh"] == pytest.approx(30.4 * lost_kwh, rel=0.2)


def test_three_dull_weeks_are_no_fault_where_the_sunshine_is_known(start, home):
    for kw in (home.sunshine, home.solar):
        kw[home.since("2018-06-07")] *= 0.55
    assert (
        seen(home.served(start, home.with_inverter(), stand_ins=home.weather()).get(HEALTH)) == []
    )


def test_dead_panels_show_in_exports_and_cost_what_they_earned(start, home):
    home.solar[home.since("2018-06-25")] = 0
    tariff = {"energy": 0.15, "metering": "net_billing", "export_price": 0.15}
    health = home.served(start, home.net_metered(), tariff).get(HEALTH)
    assert seen(health) == [("stopped", "solar", "2018-06-25", None)]
    assert answer(health) == pytest.approx(0.15 * health["findings"][0]["monthly_kwh"], rel=0.02)


def test_no_exports_with_no_buying_either_is_not_blamed_on_the_panels(start, home):
    channels = home.net_metered()
    channels["exported"].kwh[-4 * 24 :] = 0
    assert "may still be running" in home.served(start, channels).get(HEALTH)["summary"]


def test_daily_readings_show_a_stop_and_say_what_they_cannot_show(start, home):
    home.circuits["fridge"][home.since("2018-06-25")] = 0
    starts_s = home.start_s + 86400 * np.arange(home.days)
    whole, fridge = (
        Series(starts_s, starts_s + 86400, kw.sum(axis=1))
        for kw in (home.use, home.circuits["fridge"])
    )
    health = home.served(start, {"imported": whole, "circuits": {"fridge": fridge}}).get(HEALTH)
    assert seen(health) == [("stopped", "fridge", "2018-06-25", None)]
    assert "whether the fridge is stuck on, which takes hourly readings" in health["not_judged"]


def test_a_question_about_one_thing_is_answered_for_it_alone(start, leaking):
    served = leaking.served(start, leaking.monitored())
    assert served.get(HEALTH, circuits="refrigerator")["summary"].startswith(
        "Nothing that I can see is wrong. I looked at the fridge, up to"
    )
    assert "no solar output and no exports" in served.get(HEALTH, circuits="solar")["summary"]
    unmetered = served.get(HEALTH, circuits="dishwasher")["summary"]
    assert unmetered.startswith("Nothing meters the dishwasher alone, so I cannot tell")
    assert "The well pump has run without a break" in unmetered


def test_a_dismissal_outlasts_new_readings_and_a_renaming(start, leaking):
    served = leaking.served(start, leaking.monitored())
    api, (finding,) = served.harness.api, served.get(HEALTH)["findings"]
    api.put(f"{served.path}/{HEALTH}/{finding['id']}", {})
    api.patch(f"{served.path}/circuits", {"circuit": "well pump", "name": "borehole pump"})
    later = LivedIn(days=125)
    later.circuits["well pump"][later.since("2018-06-21")] = 0.75
    store_readings(served.harness.context("analysis"), Readings(**later.monitored()))

    health = served.get(HEALTH)
    assert health["findings"] == []
    assert health["summary"].startswith("Nothing new that I can see is wrong. You dismissed")
    api.put(f"{served.path}/{HEALTH}/{health['dismissed'][0]['id']}", {"dismissed": False})
    assert seen(served.get(HEALTH)) == [("stuck_on", "borehole pump", "2018-06-21", None)]
    with pytest.raises(NotFound):
        api.put(f"{served.path}/{HEALTH}/unknown", {})


def test_each_finding_is_announced_once_from_files_or_a_feed(start, leaking):
    heard = []

    @listener
    def hear(ctx: Context, found: FindingRaised) -> None:
        heard.append(found)

    harness = leaking.served(start, leaking.monitored(), stand_ins={"control": [hear]}).harness
    harness.settle()
    for days in (122, 124):
        later = LivedIn(days=days)
        later.circuits["well pump"][later.since("2018-06-22")] = 0.75
        later.circuits["fridge"][later.since("2018-06-30")] = 0
        merge_readings(harness.context("analysis"), Readings(**later.monitored()), "Hub")
        harness.settle()
    assert [(one.kind, one.subject) for one in heard] == [
        ("stuck_on", "well pump"),
        ("stopped", "fridge"),
    ]
    assert heard[1].text.endswith("food may be spoiling.")


def test_a_bill_heading_over_the_budget_is_a_finding(start):
    home = LivedIn(days=107)  # to June 15
    served = home.served(start, home.whole())
    api, bill = served.harness.api, 0.15 * 30 * home.use[-15:].sum(axis=1).mean()
    assert "under" in api.put(f"{served.path}/budget", {"amount": 1.2 * bill})["summary"]
    assert "this bill against your budget" in served.get(HEALTH)["looked_at"]
    assert seen(served.get(HEALTH)) == []

    api.put(f"{served.path}/budget", {"amount": 50})
    assert seen(served.get(HEALTH)) == [("over_budget", "home", "2018-06-01", None)]
    assert answer(served.get(HEALTH)) == pytest.approx(bill - 50, abs=1)
    with pytest.raises(Invalid):
        api.put(f"{served.path}/budget", {"amount": -5})
    api.delete(f"{served.path}/budget")
    assert (served.get("budget")["amount"], seen(served.get(HEALTH))) == (None, [])
