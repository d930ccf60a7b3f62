"""Summing up a run of hours: highs and lows, the sky, and the call for heating and cooling."""

import datetime
from collections.abc import Callable

import numpy as np

from homewatt.knowledge.weather.hours import Hours
from homewatt.knowledge.weather.results import Conditions, Impact, Need, Sunshine
from homewatt.shared.domain.temperatures import to_celsius, to_fahrenheit
from homewatt.shared.domain.weather.hourly import Floats

DEGREE_DAY_BASE_C = to_celsius(65)
_LEAST_COVERAGE = 0.75  # a high or a low taken from fewer of the hours would mislead
_WET_MM = 0.5
# WMO weather codes, the most notable first.
_FALLING = (
    (range(95, 100), "thunderstorms"),
    ((56, 57, 66, 67), "freezing rain"),
    ((71, 73, 75, 77, 85, 86), "snow"),
    ((61, 63, 65), "rain"),
    ((80, 81, 82), "showers"),
    ((51, 53, 55), "drizzle"),
)


def conditions_of(hours: Hours, date: datetime.date) -> Conditions:
    def over(name: str, combine: Callable[[Floats], float], scale: float = 1) -> float | None:
        values = hours.as_read_c if name == "read_c" else hours[name]
        known = values[~np.isnan(values)]
        enough = len(known) >= max(1, _LEAST_COVERAGE * hours.count)
        return round(float(combine(known)) * scale, 2) if enough else None

    daylight = hours["ghi_w_m2"] > 0
    cloud = hours["cloud_cover_percent"][daylight if daylight.any() else slice(None)]
    cloud_percent = None if np.isnan(cloud).all() else round(float(np.nanmean(cloud)))
    return Conditions(
        date=date,
        condition=_condition(hours, cloud_percent),
        temperature_c=over("temperature_c", np.mean),
        high_c=over("read_c", np.max),
        low_c=over("read_c", np.min),
        feels_like_c=over("feels_like_c", np.mean),
        humidity_percent=over("humidity_percent", np.mean),
        wind_m_s=over("wind_m_s", np.mean),
        cloud_cover_percent=cloud_percent,
        precipitation_mm=over("precipitation_mm", np.sum),
        rain_chance_percent=over("rain_chance_percent", np.max),
        sunshine_kwh_m2=over("ghi_w_m2", np.sum, 0.001),
    )


def _condition(hours: Hours, cloud_percent: float | None) -> str | None:
    codes = set(hours["wmo_code"][~np.isnan(hours["wmo_code"])].astype(int).tolist())
    for kinds, name in _FALLING:
        if codes.intersection(kinds):
            return name
    if np.nansum(hours["precipitation_mm"]) >= _WET_MM:
        return "rain"
    if codes and codes <= {45, 48}:
        return "fog"
    if cloud_percent is None:
        return None
    return ("clear", "partly cloudy", "mostly cloudy", "overcast")[_cloud_band(cloud_percent)]


def _cloud_band(cloud_percent: float) -> int:
    return sum(cloud_percent > limit for limit in (20, 50, 80))


def impact_of(day: Conditions) -> Impact | None:
    """Cooling goes by the high and heating by the low, on HEMA's thresholds in Fahrenheit."""
    if day.high_c is None or day.low_c is None:
        return None
    high_f, low_f = round(to_fahrenheit(day.high_c)), round(to_fahrenheit(day.low_c))
    needs: tuple[Need, ...] = ("low", "moderate", "high", "extreme")
    skies: tuple[Sunshine, ...] = ("excellent", "good", "moderate", "poor")
    cloud = day.cloud_cover_percent
    return Impact(
        **dict(day),
        cooling=needs[sum(high_f >= limit for limit in (75, 85, 95))],
        heating=needs[sum(low_f <= limit for limit in (55, 45, 32))],
        solar=None if cloud is None else skies[_cloud_band(cloud)],
    )


def degree_days_c(days: list[Conditions]) -> tuple[float, float]:
    """Heating and cooling, from each day's mean temperature."""
    gaps = [d.temperature_c - DEGREE_DAY_BASE_C for d in days if d.temperature_c is not None]
    return sum(max(-gap, 0) for gap in gaps), sum(max(gap, 0) for gap in gaps)
