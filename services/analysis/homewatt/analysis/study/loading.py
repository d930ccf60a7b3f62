"""Fetching what an analysis needs. Everything else in this package is pure."""

import math
from datetime import UTC, datetime

import numpy as np

from homewatt.analysis.readings.series import Readings
from homewatt.analysis.readings.wall_clock import day_end_s, midnight_s
from homewatt.analysis.readings_store import load_readings, readings_revision
from homewatt.analysis.study.periods import Period
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.weather import Weather
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.errors import Conflict, Refusal

_DAYS_A_REQUEST = 400
_WEATHER_TIMEOUT_S = 12


def load_household(ctx: Context) -> Household:
    """A home with no readings is refused by whatever first asks for their span."""
    revision = readings_revision(ctx)  # first, so that it is never newer than the readings
    try:
        readings = load_readings(ctx)
    except Conflict as refusal:
        if refusal.code != "NO_DATA":
            raise
        readings = Readings()
    return Household(ctx.home, ctx.today, readings, revision)


def load_weather(
    ctx: Context,
    period: Period,
    *,
    as_read: bool = False,
    actual_only: bool = False,
    with_sun: bool = True,
) -> Weather | None:
    """For the period, or its last three years. None if the home has no source, or it is down.

    With `actual_only`, None too if a typical year stands in for those days' own weather.
    Without `with_sun` the irradiances may be empty, which is three times as fast.
    """
    period = Period.ending(period.last, min(period.days, 3 * _DAYS_A_REQUEST))
    start_s = midnight_s(period.first, ctx.home.zone) // 3600 * 3600
    end_s = day_end_s(period.last, ctx.home.zone)
    step_s, replies = 86400 * _DAYS_A_REQUEST, []
    try:
        for from_s in range(start_s, end_s, step_s):
            hours = math.ceil(min(step_s, end_s - from_s) / 3600)
            request = GetWeather(
                start=datetime.fromtimestamp(from_s, UTC),
                hours=hours,
                as_read=as_read,
                with_sun=with_sun,
            )
            replies.append(ctx.ask(request, timeout_s=_WEATHER_TIMEOUT_S))
    except Refusal:
        return None
    if actual_only and any(reply.typical for reply in replies):
        return None
    temperature_c, *irradiance = (
        np.concatenate([np.array(getattr(reply, name), dtype=float) for reply in replies])
        for name in ("temperature_c", "ghi_w_m2", "dni_w_m2", "dhi_w_m2")
    )
    if not np.isfinite(temperature_c).any():
        return None
    ghi, dni, dhi = irradiance
    return Weather(start_s, temperature_c, ghi, dni, dhi, replies[-1].source.rstrip("."))
