from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetForecast
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.skills import skill
from tests.analysis_shortcuts import store_readings

CHICAGO = ZoneInfo("America/Chicago")
MIDNIGHT = datetime(2018, 7, 11, tzinfo=CHICAGO)


def hourly(kw_at, days=28, until=MIDNIGHT):
    start_s = int(until.timestamp()) + 3600 * np.arange(-24 * days, 0)
    kwh = [float(kw_at(datetime.fromtimestamp(second, CHICAGO))) for second in start_s]
    return Series(start_s, start_s + 3600, np.array(kwh))


def home_with(start, now=MIDNIGHT, weather=(), **channels):
    harness = start("analysis", now=now.astimezone(UTC), stand_ins={"knowledge": list(weather)})
    harness.home()
    if channels:
        store_readings(harness.context("analysis"), Readings(**channels), name="meter")
    return harness


def forecast(harness, begin=None, **options):
    request = {"start": begin or harness.now, "steps": 24, "step_minutes": 60} | options
    return harness.context("control").ask(GetForecast(**request))


def weather_of(temperature_at, irradiance_at):
    @skill("read")
    def get_weather(ctx: Context, request: GetWeather) -> HourlyWeather:
        """Made-up weather."""
        hours = [ctx.home.local(request.start + timedelta(hours=h)) for h in range(request.hours)]
        unknown = [None] * request.hours
        return HourlyWeather(
            start=request.start,
            temperature_c=[temperature_at(hour) for hour in hours],
            ghi_w_m2=[irradiance_at(hour) for hour in hours],
            dni_w_m2=unknown,
            dhi_w_m2=unknown,
            source="a test",
        )

    return [get_weather]


def test_scheduled_circuits_are_taken_out_of_the_base_load(start):
    car = hourly(lambda t: 7 * (18 <= t.hour < 22))
    whole = hourly(lambda t: 1 + 7 * (18 <= t.hour < 22))
    harness = home_with(start, consumption=whole, circuits={"EV charger": car})
    found = forecast(harness, exclude_kinds=["ev_charger", "pool_pump"])
    assert found.base_load_kw == [1] * 24
    assert list(found.usual_kw) == ["ev_charger"]
    assert sum(found.usual_kw["ev_charger"]) == pytest.approx(28, abs=0.01)
    assert found.notes == []


def test_habits_follow_the_wall_clock_across_a_clock_change(start):
    now = datetime(2018, 3, 11, tzinfo=CHICAGO)
    harness = home_with(start, now, consumption=hourly(lambda t: 1 + 4 * (t.hour == 18), until=now))
    assert np.argmax(forecast(harness).base_load_kw) == 17


def test_gap_is_not_taken_for_no_use(start):
    whole = hourly(lambda t: 2)
    keep = (np.arange(len(whole.kwh)) // 24) % 3 == 0
    gappy = Series(whole.start_s[keep], whole.end_s[keep], whole.kwh[keep])
    assert forecast(home_with(start, consumption=gappy)).base_load_kw == [2] * 24


def test_hot_cloudy_day_is_forecast_from_its_weather(start):
    def is_hot(t):
        return t.day % 2

    def sun(t):
        return (9 <= t.hour < 15) * (200 if t >= MIDNIGHT else 800)

    harness = home_with(
        start,
        weather=weather_of(lambda t: 20 + 15 * is_hot(t), sun),
        consumption=hourly(lambda t: 1 + 2 * is_hot(t)),
        solar=hourly(lambda t: sun(t) / 200),
    )
    found = forecast(harness)
    assert found.base_load_kw == pytest.approx([3] * 24, abs=0.05)
    assert found.solar_kw == [0] * 9 + [1] * 6 + [0] * 9


def test_yesterdays_weather_is_not_used_as_todays(start):
    def sun(t):
        return None if t >= MIDNIGHT else (9 <= t.hour < 15) * 800

    harness = home_with(
        start,
        MIDNIGHT + timedelta(minutes=10),
        weather=weather_of(lambda t: None, sun),
        consumption=hourly(lambda t: 1),
        solar=hourly(lambda t: sun(t) / 200),
    )
    found = forecast(harness, MIDNIGHT)
    assert found.solar_kw[12] == 4
    assert found.notes == ["With no weather forecast, solar is taken to be as on past days."]


def test_old_readings_give_the_same_season_and_say_so(start):
    year = hourly(lambda t: 3 if t.month in (11, 12, 1) else 1, days=365)
    found = forecast(home_with(start, datetime(2021, 1, 5, tzinfo=CHICAGO), consumption=year))
    assert found.base_load_kw == [3] * 24
    assert "old readings, from Dec 6, 2017 to Jan 16, 2018" in found.notes[0]


def test_fingerprint_outlasts_a_new_reading_but_not_a_new_history(start):
    harness = home_with(start, consumption=hourly(lambda t: 1))
    ctx, first = harness.context("analysis"), forecast(harness).fingerprint
    today = hourly(lambda t: 1 + 8 * (t >= MIDNIGHT), 1, MIDNIGHT + timedelta(hours=2))
    store_readings(ctx, Readings(consumption=today), name="today")
    assert forecast(harness).fingerprint == first
    store_readings(ctx, Readings(consumption=hourly(lambda t: 2)), name="corrected")
    assert forecast(harness).fingerprint != first


def test_daily_readings_are_spread_and_say_so(start):
    start_s = int(MIDNIGHT.timestamp()) + 86_400 * np.arange(-20, 0)
    daily = Series(start_s, start_s + 86_400, np.full(20, 12.0))
    found = forecast(home_with(start, imported=daily))
    assert found.base_load_kw == [0.5] * 24
    assert "spread evenly" in found.notes[0]


def test_no_readings_and_endless_horizons_are_refused(start):
    harness = home_with(start)
    with pytest.raises(Conflict) as refused:
        forecast(harness)
    assert refused.value.code == "NO_DATA"
    with pytest.raises(Invalid, match="16 days"):
        forecast(harness, steps=10**9)
