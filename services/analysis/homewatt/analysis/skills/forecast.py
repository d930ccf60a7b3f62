"""What the home is expected to use and to generate."""

from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Forecast, GetForecast
from homewatt.shared.skills import skill


@skill("read")
def get_forecast(ctx: Context, request: GetForecast) -> Forecast:
    """Forecast base load and solar from the home's readings and, if it has any, its weather."""
    from homewatt.analysis.home_forecast import home_forecast

    return home_forecast(ctx, request)
