from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from pvlib import clearsky, inverter, irradiance, pvsystem, solarposition, temperature

from homewatt.analysis.what_if import photovoltaics as ours
from homewatt.shared.domain.weather.synthetic import synthetic_weather

START = datetime(2023, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("latitude", "longitude", "tilt", "bearing"),
    [
        (30.3, -97.7, 25, 180),
        (-33.9, 151.2, 35, 20),
        (51.5, 0, 90, 270),
        (69.6, 19, 45, 120),
        (1.3, 103.8, 0, 0),
    ],
)
def test_a_year_of_output_is_what_pvlib_gives(latitude, longitude, tilt, bearing):
    weather = synthetic_weather(START, 8760, longitude=longitude)
    times_s = START.timestamp() + 1800 + 3600 * np.arange(8760)
    times = pd.to_datetime(times_s, unit="s", utc=True)
    days = times.day_of_year.to_numpy()
    clearness = 1 - 0.9 * weather.cloud_cover_percent / 100

    position = solarposition.get_solarposition(times, latitude, longitude)
    zenith, azimuth = position["apparent_zenith"], position["azimuth"]
    ghi = clearness * clearsky.haurwitz(zenith)["ghi"]
    split, above = irradiance.erbs(ghi, zenith, days), irradiance.get_extra_radiation(days)
    light = irradiance.get_total_irradiance(
        tilt, bearing, zenith, azimuth, split["dni"], ghi, split["dhi"], above, model="haydavies"
    )["poa_global"]
    dc_kw = pvsystem.pvwatts_dc(light, temperature.faiman(light, weather.temperature_c), 6, -0.0037)
    expected_kw = inverter.pvwatts(0.95 * dc_kw, 6 / 1.2 / 0.96).to_numpy()

    sun = ours.sun_at(times_s, latitude, longitude)
    ghi = clearness * ours.clear_sky_w_m2(sun)
    light = ours.on_panels_w_m2(sun, tilt, bearing, ghi, *ours.direct_and_diffuse(sun, ghi))
    found_kw = ours.ac_power_kw(light, weather.temperature_c, 6, 5)

    assert found_kw.sum() == pytest.approx(expected_kw.sum(), rel=0.001)
    assert np.quantile(np.abs(found_kw - expected_kw), 0.999) < 0.02
