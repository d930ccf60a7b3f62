"""From sunshine to a fixed array's AC power, by the published models that each function names.

Angles are in degrees, and bearings run clockwise from north. A test holds the result to pvlib's.
"""

from dataclasses import dataclass

import numpy as np

from homewatt.analysis.readings.series import Floats

_J2000_S = 946_728_000  # noon UTC on January 1, 2000
_SOLAR_CONSTANT_W_M2 = 1366.1
_GROUND_ALBEDO = 0.25
_HEAT_LOSS_W_M2_C = 25 + 6.84  # Faiman (2008), in a wind of 1 m/s
_POWER_PER_DEGREE_C = -0.0037
_DC_TO_AC, _INVERTER_EFFICIENCY = 1.2, 0.96


@dataclass(frozen=True)
class Sun:
    """A unit vector towards the sun as it is seen, and its strength above the atmosphere."""

    east: Floats
    north: Floats
    up: Floats
    unfiltered_w_m2: Floats


def sun_at(times_s: Floats, latitude: float, longitude: float) -> Sun:
    """The Astronomical Almanac's approximation (Michalsky, 1988), with Sæmundsson's refraction."""
    days = (times_s - _J2000_S) / 86_400
    anomaly = np.radians(357.528 + 0.9856003 * days)
    along_ecliptic = np.radians(
        280.460 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly)
    )
    obliquity = np.radians(23.439 - 4e-7 * days)
    ascension = np.arctan2(np.cos(obliquity) * np.sin(along_ecliptic), np.cos(along_ecliptic))
    declination = np.arcsin(np.sin(obliquity) * np.sin(along_ecliptic))
    hour_angle = np.radians(280.46062 + 360.98564737 * days + longitude) - ascension

    sin_latitude, cos_latitude = np.sin(np.radians(latitude)), np.cos(np.radians(latitude))
    to_meridian, to_pole = np.cos(declination) * np.cos(hour_angle), np.sin(declination)
    elevation = np.degrees(np.arcsin(sin_latitude * to_pole + cos_latitude * to_meridian))
    bearing = np.arctan2(
        -np.cos(declination) * np.sin(hour_angle),
        cos_latitude * to_pole - sin_latitude * to_meridian,
    )
    risen = np.maximum(elevation, -1)
    seen = np.radians(elevation + 1.02 / 60 / np.tan(np.radians(risen + 10.3 / (risen + 5.11))))
    distance_au = 1.00014 - 0.01671 * np.cos(anomaly) - 0.00014 * np.cos(2 * anomaly)
    return Sun(
        east=np.cos(seen) * np.sin(bearing),
        north=np.cos(seen) * np.cos(bearing),
        up=np.sin(seen),
        unfiltered_w_m2=_SOLAR_CONSTANT_W_M2 / distance_au**2,
    )


def clear_sky_w_m2(sun: Sun) -> Floats:
    """On level ground (Haurwitz, 1945)."""
    return np.where(sun.up > 0, 1098 * sun.up * np.exp(-0.059 / np.maximum(sun.up, 1e-3)), 0)


def direct_and_diffuse(sun: Sun, ghi_w_m2: Floats) -> tuple[Floats, Floats]:
    """DNI and DHI, from how clear the sky is (Erbs, Klein and Duffie, 1982)."""
    clearness = ghi_w_m2 / (sun.unfiltered_w_m2 * np.maximum(sun.up, 0.065))
    diffuse_share = np.select(
        [clearness <= 0.22, clearness <= 0.8],
        [1 - 0.09 * clearness, np.polyval([12.336, -16.638, 4.388, -0.1604, 0.9511], clearness)],
        0.165,
    )
    lowest = np.sin(np.radians(3))  # nearer the horizon, dividing by the height magnifies errors
    dhi_w_m2 = np.where(sun.up < lowest, ghi_w_m2, diffuse_share * ghi_w_m2)
    return (ghi_w_m2 - dhi_w_m2) / np.maximum(sun.up, lowest), dhi_w_m2


def on_panels_w_m2(
    sun: Sun, tilt: float, bearing: float, ghi_w_m2: Floats, dni_w_m2: Floats, dhi_w_m2: Floats
) -> Floats:
    """The beam, the sky's light (Hay and Davies, 1980), and what the ground reflects."""
    sin_tilt, cos_tilt = np.sin(np.radians(tilt)), np.cos(np.radians(tilt))
    ahead = sun.east * np.sin(np.radians(bearing)) + sun.north * np.cos(np.radians(bearing))
    cos_incidence = np.maximum(sin_tilt * ahead + cos_tilt * sun.up, 0)
    share_near_sun = dni_w_m2 / sun.unfiltered_w_m2
    near_sun = share_near_sun * cos_incidence / np.maximum(sun.up, np.sin(np.radians(1)))
    rest_of_sky = np.maximum(1 - share_near_sun, 0) * (1 + cos_tilt) / 2
    ground_w_m2 = ghi_w_m2 * _GROUND_ALBEDO * (1 - cos_tilt) / 2
    return np.asarray(dni_w_m2 * cos_incidence + dhi_w_m2 * (near_sun + rest_of_sky) + ground_w_m2)


def ac_power_kw(light_w_m2: Floats, air_c: Floats, size_kw: float, loss_percent: float) -> Floats:
    """PVWatts Version 5's panel and inverter (Dobos, NREL, 2014)."""
    cell_c = air_c + light_w_m2 / _HEAT_LOSS_W_M2_C
    dc_kw = size_kw * light_w_m2 / 1000 * (1 + _POWER_PER_DEGREE_C * (cell_c - 25))
    most_kw = size_kw / _DC_TO_AC
    load = dc_kw * (1 - loss_percent / 100) / (most_kw / _INVERTER_EFFICIENCY)
    return np.asarray(
        most_kw * np.clip(np.polyval([-0.0162, 0.9858, -0.0059], load) / 0.9637, 0, 1)
    )
