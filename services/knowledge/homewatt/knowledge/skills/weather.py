"""Weather."""

from homewatt.shared.context import Context
from homewatt.shared.contracts.knowledge import GetWeather, HourlyWeather
from homewatt.shared.errors import NotFound
from homewatt.shared.skills import skill


@skill("read")
def hourly_weather(ctx: Context, request: GetWeather) -> HourlyWeather:
    """Hourly temperature and irradiance, past or forecast."""
    from homewatt.shared.synthetic_weather import SOURCE, synthetic_weather

    if not ctx.home.synthetic:
        raise NotFound("This home has no weather. Give it a location.", code="NO_WEATHER")
    made = synthetic_weather(request.start, request.hours)
    return HourlyWeather(
        start=request.start,
        temperature_c=made.temperature_c.tolist(),
        ghi_w_m2=made.ghi_w_m2.tolist(),
        dni_w_m2=made.dni_w_m2.tolist(),
        dhi_w_m2=made.dhi_w_m2.tolist(),
        source=SOURCE,
    )
