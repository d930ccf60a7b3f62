from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.occupant.homes import appliances, building
from homewatt.occupant.homes.households import draw_households
from homewatt.occupant.homes.weather import Weather, weather_for
from homewatt.occupant.strata import STRATA
from homewatt.shared.contracts.occupant import GetDemoReadings
from homewatt.shared.domain.weather.hourly import WeatherFile
from homewatt.shared.errors import Invalid

CHICAGO = ZoneInfo("America/Chicago")


@pytest.fixture
def demo(start):
    harness = start("occupant")
    harness.home()

    def ask(first, last):
        return harness.context("analysis").ask(GetDemoReadings(first_day=first, last_day=last))

    return ask


def test_a_demo_day_is_the_same_whichever_range_it_is_asked_in(demo):
    month = demo("2025-07-01", "2025-07-31")
    for day in (1, 17, 31):
        alone, within = demo(*[date(2025, 7, day)] * 2), slice(96 * (day - 1), 96 * day)
        assert alone.consumption_kwh == month.consumption_kwh[within]
        assert alone.solar_kwh == month.solar_kwh[within]
    assert month.start == datetime(2025, 7, 1, 5, tzinfo=UTC)


@pytest.mark.parametrize(("day", "steps"), [("2025-03-09", 92), ("2025-11-02", 100)])
def test_a_clock_change_changes_the_days_length(demo, day, steps):
    assert len(demo(day, day).consumption_kwh) == steps


def test_the_demo_year_is_a_plausible_austin_home_with_savings_to_find(demo):
    year = demo("2025-01-01", "2025-12-31")
    circuits = {name: np.array(kwh) for name, kwh in year.circuits_kwh.items()}
    assert 15_000 < sum(year.consumption_kwh) < 24_000
    assert 1300 < sum(year.solar_kwh) / 5 < 1650  # for each kW of panels
    assert (sum(circuits.values()) < year.consumption_kwh).all()
    assert all(kwh.min() >= 0 and kwh.sum() > 40 for kwh in circuits.values())
    by_day = circuits["hvac"].reshape(365, 96).sum(axis=1)
    assert by_day[181:212].mean() > 3 * by_day[90:120].mean()
    assert 15 <= circuits["ev_charger"].reshape(365, 24, 4).sum(axis=(0, 2)).argmax() <= 19


@pytest.mark.parametrize("days", [("2025-02-02", "2025-02-01"), ("0001-01-01", "0001-01-02")])
def test_an_impossible_demo_range_is_refused(demo, days):
    with pytest.raises(Invalid, match="another range"):
        demo(*days)


def test_holding_a_temperature_takes_the_heat_that_leaks():
    home, each = draw_households(STRATA["O2"], np.array([1]), 0, 0), np.ones((96, 1))
    home.heat_pump[:] = True
    freezing = Weather(0 * each, 0 * each)
    kwh, indoor_c = building.run_hvac(
        home, np.array([20.0]), freezing, 0 * each, 20 * each, 24 * each
    )
    assert kwh.sum() == pytest.approx(home.heat_loss_kw_per_c[0] * 20 * 24 / 2.6)
    assert indoor_c == pytest.approx(20)


def test_a_car_charges_when_it_is_home_and_not_held_back():
    home = draw_households(STRATA["O1"], np.array([1]), 0, 0)
    home.appliance_kw["ev_charger"][:] = 7.2
    work, steps = np.zeros((8, 6, 1)), np.arange(8)[:, None]
    work[0, 0] = 4
    drawn = appliances.work_off(home, np.zeros((6, 1)), work, steps >= 2, held=steps == 3)
    assert drawn[:, 0, 0] == pytest.approx([0, 0, 1.8, 0, 1.8, 0.4, 0, 0])


def test_weather_is_read_on_the_wall_clock_and_a_short_file_is_refused():
    first_hour = int(datetime(2025, 3, 8, tzinfo=UTC).timestamp() // 3600)
    file = WeatherFile(np.tile(np.arange(72.0), (4, 1)), first_hour)  # hours since then
    weather = weather_for(date(2025, 3, 8), 2, CHICAGO, file)
    assert weather.outdoor_c[48] == pytest.approx([17.625, 40.625])  # noon is 18:00, then 17:00 UTC
    with pytest.raises(Invalid, match="lacks temperatures"):
        weather_for(date(2025, 3, 8), 4, CHICAGO, file)
