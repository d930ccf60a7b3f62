"""Made-up hourly weather like that of Austin, Texas, for the demo and for simulations.

Every value is a function of the hour and the seed alone, so any two ranges agree where they
overlap. It is plausible, not measured: say `SOURCE` wherever it is shown.
"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

SOURCE = "Synthetic weather, like that of Austin, Texas"
LATITUDE, LONGITUDE = 30.27, -97.74

Floats = NDArray[np.float64]

_DAYS_A_YEAR = 365.2425
_FRONT_EVERY_DAYS = 7


@dataclass(frozen=True)
class SyntheticWeather:
    """Means over each hour."""

    temperature_c: Floats
    ghi_w_m2: Floats
    dni_w_m2: Floats
    dhi_w_m2: Floats
    cloud_cover_percent: Floats
    humidity_percent: Floats
    wind_m_s: Floats
    precipitation_mm: Floats


def synthetic_weather(
    start: datetime, hours: int, *, seed: int = 0, longitude: float = LONGITUDE
) -> SyntheticWeather:
    """Weather for `hours` hours from `start`. Another `longitude` only moves solar noon."""
    days = (start.timestamp() / 3600 + np.arange(hours) + 0.5) / 24  # mid-hour, since 1970
    solar_hour = (24 * days + longitude / 15) % 24
    summer = -np.cos(2 * np.pi * (days - 18) / _DAYS_A_YEAR)  # -1 on January 19, 1 in late July
    winter = (1 - summer) / 2
    front = _since_front(days, seed)

    dullness = 0.9 * _noise(days / 1.6, seed, 1) + 0.3 * _noise(days * 6, seed, 2)
    cloud = np.clip(0.33 + 0.12 * winter + dullness * (0.45 + 0.3 * winter), 0, 1)
    spell = _noise(days / 4.5, seed, 3) * (1.8 + 4.2 * winter)
    chill = (front - 0.2) * (1.5 + 11 * winter**1.5)
    phase = 2 * np.pi * (solar_hour - 15.3) / 24
    daily = np.cos(phase) + 0.18 * np.cos(2 * phase + 0.9)  # mornings warm faster than nights cool
    temperature_c = 20.9 + 9.4 * summer + spell - chill + 6.7 * (1 - 0.5 * cloud) * daily

    ghi, dni, dhi = _irradiance(days, solar_hour, cloud)
    showers = np.maximum(_noise(days * 4, seed, 4), 0)
    return SyntheticWeather(
        temperature_c=temperature_c,
        ghi_w_m2=ghi,
        dni_w_m2=dni,
        dhi_w_m2=dhi,
        cloud_cover_percent=100 * cloud,
        humidity_percent=np.clip(58 + 28 * cloud - 18 * daily - 20 * front, 15, 100),
        wind_m_s=3 + 1.5 * _noise(days, seed, 5) + 0.8 * daily + 3 * front,
        precipitation_mm=22 * showers * np.maximum(cloud - 0.75, 0),
    )


def _irradiance(days: Floats, solar_hour: Floats, cloud: Floats) -> tuple[Floats, Floats, Floats]:
    declination = np.radians(23.44) * np.sin(2 * np.pi * (days - 79) / _DAYS_A_YEAR)
    latitude, hour_angle = np.radians(LATITUDE), np.radians(15 * (solar_hour - 12))
    cos_zenith = np.sin(latitude) * np.sin(declination)
    cos_zenith += np.cos(latitude) * np.cos(declination) * np.cos(hour_angle)
    cos_zenith = np.maximum(cos_zenith, 0)
    air_mass = 1 / np.maximum(cos_zenith, 0.03)
    # Haurwitz's clear sky, dimmed by cloud, and Meinel's direct beam for the share that is clear.
    ghi = 1098 * cos_zenith * np.exp(-0.057 * air_mass) * (1 - 0.8 * cloud**2)
    dni = np.where(cos_zenith > 0, 1353 * 0.7 ** (air_mass**0.678) * (1 - cloud**1.3), 0)
    return ghi, dni, ghi - dni * cos_zenith


def _since_front(days: Floats, seed: int) -> Floats:
    """0 to 1: how much cold air lingers. It arrives within hours, and leaves over days."""
    lingering = np.zeros_like(days)
    for weeks_ago in range(3):
        week = np.floor(days / _FRONT_EVERY_DAYS) - weeks_ago
        age_days = np.maximum(days - (week + _uniform(week, seed, 6)) * _FRONT_EVERY_DAYS, 0)
        strength = 1.9 * _uniform(week, seed, 7)
        lingering += strength * (1 - np.exp(-age_days / 0.35)) * np.exp(-age_days / 1.9)
    return np.minimum(lingering, 1.2)


def _noise(position: Floats, seed: int, stream: int) -> Floats:
    """-1 to 1, and smooth between whole positions."""
    left = np.floor(position)
    blend = (1 - np.cos(np.pi * (position - left))) / 2
    here, there = _uniform(left, seed, stream), _uniform(left + 1, seed, stream)
    return np.asarray(2 * (here + blend * (there - here)) - 1)


def _uniform(counter: Floats, seed: int, stream: int) -> Floats:
    """0 to 1 for each whole number: SplitMix64's mixing, so no generator has to run up to it."""
    offset = np.uint64((seed * 16 + stream) * 0xD1B54A32D192ED03 % 2**64)
    bits = counter.astype(np.int64).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + offset
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray((bits ^ (bits >> np.uint64(31))) / 2.0**64)
