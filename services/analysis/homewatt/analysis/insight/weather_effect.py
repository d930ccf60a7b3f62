"""How much more a home uses for each degree of heat or cold."""

import numpy as np

from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.weather import FEWEST_DAYS, Weather, model_of
from homewatt.shared.domain.temperatures import change_in_celsius, to_fahrenheit
from homewatt.shared.results import Result


def weather_effect(found: Study, weather: Weather | None) -> Result:
    home = found.household.home
    report, model = found.report(), model_of(found, weather)
    if weather is None:
        report.say("I have no weather for those dates. Set the home's location, or add a file.")
    elif model is None:
        report.say(
            f"Your daily use shows no clear link to the outdoor temperature {found.during}. "
            f"Finding one takes at least {FEWEST_DAYS} days with a range of temperatures."
        )
    else:
        unit = f"°{home.temperature_unit}"
        degree_c = change_in_celsius(1, home.temperature_unit)
        for name, side, slope, point_c in (
            ("cooling", "above", model.cooling_slope, model.cooling_point_c),
            ("heating", "below", model.heating_slope, model.heating_point_c),
        ):
            if slope:
                kwh = report.kwh(f"{name} a day for each degree", slope * degree_c)
                degrees = to_fahrenheit(point_c) if unit == "°F" else point_c
                point = report.given(f"{name} starts at", round(degrees), unit)
                report.say(
                    f"For each degree that the day's mean temperature is {side} {point}, "
                    f"your use rises by about {kwh} a day."
                )
        daily_kwh = found.daily_kwh
        due_kwh = model.weather_kwh(weather.daily_c(found.timeline))
        known = np.isfinite(daily_kwh + due_kwh)
        share = report.percent(
            "due to weather", 100 * due_kwh[known].sum() / daily_kwh[known].sum()
        )
        report.say(
            f"By that estimate, the weather accounts for {share} of your use {found.during}."
        )
        report.note(f"Weather: {weather.source}.")
    return Result(**report.fields())
