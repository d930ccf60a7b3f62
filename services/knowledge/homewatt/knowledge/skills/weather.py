"""The weather now, ahead and behind; its effect on energy; and finding a place."""

import datetime
import math
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from homewatt.knowledge.weather.results import Place, WeatherReport
from homewatt.knowledge.weather.where_and_when import LAST_YEAR, checked, no_such_place, reporter
from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.domain.language.days import Period, days_from
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, skill

PlaceName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=2, max_length=100)]


class Where(Input):
    place: PlaceName | None = Field(None, description="Only for somewhere other than the home.")


class DaysAhead(Where):
    days: int = Field(3, ge=1, le=15)


class PastDays(Where):
    first: datetime.date = Field(alias="from")
    last: datetime.date | None = Field(None, alias="to")


class PlaceQuery(Input):
    q: PlaceName = Field(description="A town or postal code, such as `Austin, Texas`.")


class Places(Result):
    places: list[Place]


@skill("read")
def hourly_weather(ctx: Context, request: GetWeather) -> HourlyWeather:
    """Hourly temperature and irradiance, past or forecast."""
    from homewatt.knowledge.weather.hours import hour_of
    from homewatt.knowledge.weather.sources import weather_for
    from homewatt.shared.domain.weather.hourly import QUANTITIES

    if not 1900 <= request.start.year <= LAST_YEAR:
        raise Invalid(f"There is no weather for the year {request.start.year}. Check the date.")
    hours = weather_for(ctx, hour_of(request.start), request.hours)
    if request.as_read:
        hours.values["temperature_c"] = hours.as_read_c
    series: dict[str, Any] = {name: [] for name in QUANTITIES}
    for name in QUANTITIES if request.with_sun else ["temperature_c"]:
        series[name] = hours[name].round(2).tolist()
        if math.isnan(hours[name].sum()):
            series[name] = [None if math.isnan(value) else value for value in series[name]]
    source = hours.credit or "No weather covers these hours"
    return HourlyWeather(start=request.start, source=source, typical=hours.typical, **series)


@skill("read", "GET /v1/homes/{home}/weather", model=True, mcp=True)
def current_weather(ctx: Context, where: Where) -> WeatherReport:
    """The weather outdoors in this hour."""
    return reporter(ctx, where.place).now()


@skill("read", "GET /v1/homes/{home}/weather/forecast", model=True, mcp=True)
def weather_forecast(ctx: Context, ahead: DaysAhead) -> WeatherReport:
    """Each day's high, low, sky and rain, from today."""
    return reporter(ctx, ahead.place).days(days_from(ctx.today, ahead.days))


@skill("read", "GET /v1/homes/{home}/weather/impact", model=True, mcp=True)
def weather_impact(ctx: Context, ahead: DaysAhead) -> WeatherReport:
    """What the coming days' weather means for heating, cooling and solar."""
    return reporter(ctx, ahead.place).impact(days_from(ctx.today, ahead.days))


@skill("read", "GET /v1/homes/{home}/weather/history", model=True, mcp=True)
def weather_history(ctx: Context, past: PastDays) -> WeatherReport:
    """Past days' temperatures, rain and degree days."""
    period = Period(past.first, past.last or past.first)
    if period.first > ctx.today:
        raise Invalid(f"{period.first} has not happened yet. Ask for the forecast instead.")
    return reporter(ctx, past.place).days(
        checked(Period(period.first, min(period.last, ctx.today)))
    )


@skill("read", "GET /v1/places")
def find_places(ctx: Context, query: PlaceQuery) -> Places:
    """Look a place up by name at Open-Meteo, to set a home's location."""
    from homewatt.knowledge.weather.open_meteo import PLACES_CREDIT, open_meteo

    places = ctx.resource(open_meteo).places(query.q)
    summary = f"The best match is {places[0].name}." if places else no_such_place(query.q)
    return Places(summary=summary, notes=[f"{PLACES_CREDIT}."], places=places)
