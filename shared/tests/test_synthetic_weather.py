from datetime import UTC, datetime, timedelta

import numpy as np

from homewatt.shared.domain.weather.synthetic import synthetic_weather

MIDNIGHT = datetime(2020, 1, 1, 6, tzinfo=UTC)


def test_an_hour_is_the_same_in_any_range_but_not_under_another_seed():
    year = synthetic_weather(MIDNIGHT, 8760).temperature_c
    later = MIDNIGHT + timedelta(hours=5000)
    assert np.allclose(synthetic_weather(later, 3).temperature_c, year[5000:5003])
    assert not np.allclose(synthetic_weather(later, 3, seed=1).temperature_c, year[5000:5003])


def test_the_climate_is_like_austins():
    made = synthetic_weather(MIDNIGHT, 4 * 8760)
    days = made.temperature_c.reshape(4, 365, 24)
    assert 14 < days[:, :31].max(axis=2).mean() < 20
    assert 34 < days[:, 200:230].max(axis=2).mean() < 38
    assert 1600 < made.ghi_w_m2.sum() / 4000 < 2000
    assert not made.ghi_w_m2.reshape(-1, 24)[:, :4].any()
    assert made.dhi_w_m2.min() >= 0
