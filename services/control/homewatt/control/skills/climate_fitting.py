"""Fitting real thermostats' modelled use to the meter, as readings and the weather change."""

from datetime import datetime, timedelta

from homewatt.control.devices import climate_use
from homewatt.control.devices.model import PREFIX, Device
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetForecast, ReadingsImported
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.errors import Refusal
from homewatt.shared.messages import Event
from homewatt.shared.records import Later, Put, until_committed
from homewatt.shared.skills import listener

HOURS = 24


class FitCameDue(Event):
    pass


@listener
def fit_to_new_readings(ctx: Context, _: ReadingsImported) -> None:
    fit_to_readings(ctx)


@listener
def fit_to_the_days_weather(ctx: Context, _: FitCameDue) -> None:
    fit_to_readings(ctx)


def fit_to_readings(ctx: Context) -> None:
    start = ctx.now.replace(minute=0, second=0, microsecond=0)

    def attempt() -> None:
        every = ctx.records.all(Device, PREFIX)
        if found := [each for each in every if climate_use.is_room_thermostat(each.value)]:
            share = _share(ctx, [each.value for each in found], start)
            changed = [each for each in found if each.value.metered_share != share]
            for each in changed:
                each.value.metered_share = share
            tomorrow = Later(start.replace(hour=0) + timedelta(days=1), FitCameDue())
            ctx.commit(*(Put(each.key, each.value, each.version) for each in changed), tomorrow)

    until_committed(attempt)


def _share(ctx: Context, thermostats: list[Device], start: datetime) -> float | None:
    try:
        forecast = ctx.ask(GetForecast(start=start, steps=4 * HOURS, exclude_kinds=["hvac"]))
    except Refusal:
        return None
    try:
        outdoor_c = ctx.ask(GetWeather(start=start, hours=HOURS), timeout_s=5).temperature_c
    except Refusal:
        outdoor_c = [None] * HOURS
    return climate_use.metered_share(thermostats, ctx.home, forecast, outdoor_c)
