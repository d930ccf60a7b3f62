"""Choosing a home's weather: its own measured file, then Open-Meteo, then a typical year."""

from dataclasses import asdict
from datetime import date, datetime, time, timedelta

import numpy as np

from homewatt.knowledge.weather.hours import Hours, hour_of, instant_of, unpacked
from homewatt.knowledge.weather.stored_file import KEY, StoredWeatherFile
from homewatt.shared.context import Context
from homewatt.shared.domain.weather import synthetic as synthetic_weather
from homewatt.shared.domain.weather.hourly import WeatherFile
from homewatt.shared.errors import NotFound, Unavailable
from homewatt.shared.home import Location
from homewatt.shared.runtime.idle import kept_while_used

SET_A_PLACE = "Set the home's location"

_synthetic = kept_while_used(most=8)(synthetic_weather.synthetic_weather)


def weather_for(ctx: Context, first: int, count: int, elsewhere: Location | None = None) -> Hours:
    """`count` hours from the hour `first`. Those that no source has are NaN."""
    hours = Hours(first, count)
    if ctx.home.synthetic:
        made = _synthetic(instant_of(first), count)
        hours.fill_from(Hours(first, count, asdict(made)), synthetic_weather.SOURCE)
        return hours
    stored = None if elsewhere else ctx.records.get(StoredWeatherFile, KEY)
    place = elsewhere or ctx.home.location
    if stored is None and place is None:
        raise NotFound(
            f"This home has no weather yet. {SET_A_PLACE}, or import an EPW or CSV weather file.",
            code="NO_WEATHER",
        )
    if stored and not stored.typical:
        _fill_from_file(ctx, hours, stored)
    failure = _fill_from_internet(ctx, hours, place) if place and hours.lacking() else None
    if stored and stored.typical and _fill_from_file(ctx, hours, stored):
        hours.typical = True
        hours.notes.append("This draws on a typical year's weather, not that of the actual days.")
    if failure and not hours.sources:
        raise failure
    hours.notes += [failure.detail] if failure else []
    return hours


def weather_of_days(ctx: Context, first: date, last: date, elsewhere: Location | None) -> Hours:
    start, end = day_start(ctx, first), day_start(ctx, last + timedelta(days=1))
    return weather_for(ctx, start, end - start, elsewhere)


def day_start(ctx: Context, day: date) -> int:
    return hour_of(datetime.combine(day, time(), ctx.home.zone))


def require_some(ctx: Context, hours: Hours, when: str) -> Hours:
    if np.isnan(hours["temperature_c"]).all():
        reach = "Forecasts reach about 15 days ahead, and history back to 1940."
        outside = f"The home's weather file does not cover it. {SET_A_PLACE}."
        raise NotFound(
            f"There is no weather for {when}. {reach if ctx.home.location else outside}",
            code="NO_WEATHER",
        )
    return hours


def _fill_from_internet(ctx: Context, hours: Hours, place: Location) -> Unavailable | None:
    from homewatt.knowledge.weather.cache import fill_from_open_meteo

    try:
        fill_from_open_meteo(ctx, hours, place)
    except Unavailable as failure:
        return failure
    return None


def _fill_from_file(ctx: Context, hours: Hours, stored: StoredWeatherFile) -> bool:
    content = ctx.blobs.get(stored.blob)
    if content is None:  # it is being replaced
        return False
    arrays = unpacked(content)
    file = WeatherFile(
        arrays["values"], stored.first_hour, stored.utc_offset_hours, read_c=arrays.get("read_c")
    )
    found = Hours(hours.first, hours.count, file.between(instant_of(hours.first), hours.count))
    return hours.fill_from(found, stored.credit)
