from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from homewatt.analysis.study.periods import Period, named_period
from homewatt.analysis.study.slot_grid import Gridder, timeline_of
from homewatt.shared.errors import Conflict, Invalid
from services.analysis.tests.planted import answer, facts, plant, series, spans

JUNE = "2018-06-01", "2018-06-30"


def test_missing_days_are_not_counted_as_zero(start):
    home = plant(start, imported=series(*JUNE, lambda at: None if 10 <= at.day <= 16 else 1))

    june = home.get("usage/query", *JUNE)
    assert (answer(june), june["daily_mean_kwh"]) == (552, 24)
    assert "23 of 30 days" in june["summary"]
    assert june["chart"]["series"][0]["values"][8:17] == [24, *[None] * 7, 24]
    assert answer(home.get("usage/query", *JUNE, measure="daily_mean")) == 24
    assert answer(home.get("usage/query", *JUNE, measure="lowest")) == 24
    with pytest.raises(Conflict, match="no data on Jun 12, 2018"):
        home.get("usage/query", "2018-06-12", "2018-06-12")
    assert home.get("usage", "2018-06-12", "2018-06-12")["import_kwh"] is None


def test_a_monthly_reading_is_spread_over_its_days_and_called_an_estimate(start):
    day = plant(start, imported=spans(["2018-06-01", "2018-07-01"], [600])).get(
        "usage/query", "2018-06-12", "2018-06-12"
    )
    assert answer(day) == 20
    assert "estimate" in day["notes"][0]


def test_totals_keep_each_flow_apart_and_dates_may_reach_beyond_the_data(start):
    home = plant(
        start,
        imported=series(*JUNE, 1),
        exported=series(*JUNE, 0.5),
        circuits={"dryer": series(*JUNE, 0.25)},
    )
    usage = home.get("usage", "1990-01-01", "2100-01-01")
    assert (usage["import_kwh"], usage["export_kwh"]) == (720, 360)
    assert usage["solar_kwh"] is usage["consumption_kwh"] is None
    assert (usage["circuits"], usage["first_day"], usage["last_day"]) == ({"dryer": 180}, *JUNE)


def test_a_home_without_readings_has_unknown_totals_and_is_told_what_to_do(start):
    usage = plant(
        start,
    ).get("usage")
    assert usage["import_kwh"] is None
    assert "Import a meter file." in usage["summary"]


def test_days_on_which_the_clocks_change_have_23_and_25_hours(start):
    home = plant(start, imported=series("2018-03-10", "2018-11-05", 1))
    assert answer(home.get("usage/query", "2018-03-11", "2018-03-11")) == 23
    autumn = home.get("usage/query", "2018-11-04", "2018-11-04")
    assert (answer(autumn), len(autumn["chart"]["x"]), autumn["notes"]) == (25, 25, [])
    assert answer(home.get("usage/query", "2018-11-04", "2018-11-04", from_hour=1, to_hour=2)) == 2


def test_hours_days_and_circuits_narrow_a_query(start):
    hvac = series(*JUNE, lambda at: 3 if 16 <= at.hour < 21 else 0)
    home = plant(start, imported=series(*JUNE, 4), circuits={"air1": hvac})
    chosen = {"circuits": ["a/c"], "from_hour": 15, "to_hour": 18, "days": "weekday"}
    result = home.get("usage/query", *JUNE, **chosen)  # 21 weekdays, 2 of the 3 hours at 3 kW
    assert (answer(result), result["daily_mean_kwh"]) == (126, 6)
    assert (result["peak_kw"], result["mean_kw"], result["share_percent"]) == (3, 2, 50)
    assert answer(home.get("usage/query", *JUNE, days="saturday")) == 5 * 96
    with pytest.raises(Invalid, match="air conditioner"):
        home.get("usage/query", circuits=["sauna"])


def test_one_night_runs_into_the_next_morning(start):
    home = plant(start, imported=series(*JUNE, lambda at: at.day))
    night = home.get("usage/query", "2018-06-05", "2018-06-05", from_hour=22, to_hour=6)
    assert answer(night) == 2 * 5 + 6 * 6
    assert answer(home.get("usage/query", *JUNE, from_hour=22, to_hour=6)) == 8 * 465


def test_peak_power_is_the_highest_quarter_hour_of_minute_readings(start):
    surge = series(JUNE[0], JUNE[0], lambda at: 16 if (at.hour, at.minute) == (7, 20) else 1, 1)
    result = plant(start, imported=surge).get("usage/query", measure="peak_kw")
    assert answer(result) == 2
    assert "7:15 am" in result["summary"]


def test_daily_readings_cannot_tell_the_time_of_day(start):
    home = plant(start, imported=spans(["2018-06-01", "2018-06-02", "2018-06-03"], [10, 30]))
    assert home.get("usage/query")["peak_kw"] is None
    for options in ({"from_hour": 16, "to_hour": 21}, {"measure": "peak_kw"}, {"by": "hour"}):
        with pytest.raises(Invalid, match="daily, so they cannot show the time of day"):
            home.get("usage/query", **options)


def test_a_week_that_is_cut_short_is_never_the_lowest(start):
    home = plant(start, imported=series(*JUNE, lambda at: 1 if 11 <= at.day <= 17 else 2))
    result = home.get("usage/query", measure="lowest", by="week")
    assert answer(result) == 168
    assert "Jun 11 to Jun 17" in result["summary"]


def test_a_relative_period_without_data_offers_the_latest_that_has_some(start):
    home = plant(start, imported=series("2018-05-01", "2018-07-10", 1))
    with pytest.raises(Conflict, match=r"no data in February 2019.* June 2018") as refusal:
        home.get("usage/query", period="last month")
    assert refusal.value.fields == {"latest_from": JUNE[0], "latest_to": JUNE[1]}


def test_a_comparison_finds_the_planted_load(start):
    days = "2018-06-01", "2018-07-31"
    home = plant(
        start,
        imported=series(*days, lambda at: 1.5 if at.month == 7 else 1),
        circuits={
            "pool": series(*days, lambda at: 0.5 * (at.month == 7)),
            "tv": series(*days, 0.1),
        },
    )
    result = home.get("usage/comparison")
    assert answer(result) == 31 * 36 - 30 * 24
    assert facts(result)["pool change a day"] == 12
    backwards = home.get("usage/comparison", *JUNE, other_period="2018-07", measure="daily_mean")
    assert answer(backwards) == -12


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("yesterday", "2024-03-12", "2024-03-12"),
        ("last week", "2024-03-04", "2024-03-10"),
        ("this-month", "2024-03-01", "2024-03-13"),
        ("last_month", "2024-02-01", "2024-02-29"),
        ("last-quarter", "2023-10-01", "2023-12-31"),
        ("last-7-days", "2024-03-06", "2024-03-12"),
        ("2023-Q3", "2023-07-01", "2023-09-30"),
        ("2023", "2023-01-01", "2023-12-31"),
    ],
)
def test_periods_are_read_by_name(name, first, last):
    period = named_period(name, date(2024, 3, 13))
    assert (str(period.first), str(period.last)) == (first, last)


@given(
    zone=st.sampled_from(["America/Santiago", "Asia/Kathmandu", "Australia/Lord_Howe", "UTC"]),
    first=st.sampled_from([date(2022, 4, 1), date(2022, 9, 9), date(2022, 9, 30)]),
    minutes=st.sampled_from([5, 10, 30, 60]),
)
def test_the_grid_keeps_all_energy_and_follows_the_wall_clock(zone, first, minutes):
    zone, period = ZoneInfo(zone), Period(first, first + timedelta(3))
    timeline = timeline_of(period, zone)
    readings = series(str(first - timedelta(1)), str(first + timedelta(4)), 2, minutes, zone)
    load = Gridder(timeline)(readings)
    assert load.total_kwh == pytest.approx(2 * (timeline.edges_s[-1] - timeline.edges_s[0]) / 3600)
    for slot in range(len(timeline.day)):
        wall = datetime.fromtimestamp(timeline.edges_s[slot], zone)
        assert timeline.minute[slot] == 60 * wall.hour + wall.minute
        assert timeline.dates[timeline.day[slot]] == wall.date()


def test_a_gap_is_not_a_fall_in_use(start):
    readings = series("2018-05-01", JUNE[1], lambda at: None if at.month == 6 and at.day < 8 else 1)
    result = plant(start, imported=readings).get("usage/comparison")
    assert answer(result) == 0
    assert "days are compared" in result["summary"]


def test_this_month_is_compared_with_the_same_days_of_the_last(start):
    home = plant(start, imported=series("2019-02-01", "2019-03-14", lambda at: at.month))
    result = home.get("usage/comparison", period="this-month")
    assert result["other_coverage"]["last_day"] == "2019-02-14"
    assert answer(result) == 3 * (14 * 24 - 1) - 2 * 14 * 24  # March 10 has 23 hours
