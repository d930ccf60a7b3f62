"""The weather that simulated homes stand in, on their wall clock."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.occupant.draws import Floats
from homewatt.occupant.steps import STEP_HOURS, STEPS_PER_DAY, days_from, midnight, real_steps
from homewatt.shared.domain.weather.hourly import WeatherFile
from homewatt.shared.domain.weather.synthetic import LONGITUDE, SOURCE, synthetic_weather
from homewatt.shared.errors import Invalid

_LONGEST_GAP_HOURS = 6


@dataclass(frozen=True)
class Weather:
    """[step, day]"""

    outdoor_c: Floats
    sun_w_m2: Floats  # on the horizontal

    @property
    def mean_outdoor_c(self) -> Floats:
        # A running sum, unlike a mean, adds in the same order whatever the array's shape.
        return np.asarray(self.outdoor_c.cumsum(axis=0)[-1] / len(self.outdoor_c))

    def on(self, days: slice) -> "Weather":
        return Weather(self.outdoor_c[:, days], self.sun_w_m2[:, days])


def weather_for(
    first_day: date, days: int, zone: ZoneInfo, file: WeatherFile | None = None
) -> Weather:
    """From a file, or else synthetic. The first day is a warm-up, which a file need not cover."""
    start = midnight(first_day, zone).replace(minute=0) - timedelta(hours=1)
    hours = 24 * days + 4
    if file is None:
        made_up = synthetic_weather(start, hours, longitude=_sun_longitude(zone))
        hourly: list[Floats] = [made_up.temperature_c, made_up.ghi_w_m2]
    else:
        found = file.between(start, hours)
        no_sun = np.isnan(file.values[1]).all()
        hourly = [_bridged(found["temperature_c"], "temperatures")]
        hourly.append(np.zeros(hours) if no_sun else _bridged(found["ghi_w_m2"], "sunshine"))
    middles = np.empty((STEPS_PER_DAY, days))
    for index, day in enumerate(days_from(first_day, days)):
        elapsed = np.searchsorted(
            np.maximum.accumulate(real_steps(day, zone)), range(STEPS_PER_DAY)
        )
        since_start = (midnight(day, zone) - start) / timedelta(hours=1)
        middles[:, index] = since_start + (elapsed + 0.5) * STEP_HOURS
    return Weather(*(np.interp(middles, np.arange(hours) + 0.5, values) for values in hourly))


def weather_notes(file: WeatherFile | None, zone: ZoneInfo) -> list[str]:
    if file is None:
        return [f"{SOURCE}."]
    notes = [f"Weather: {file.place or 'from the file'}.", *file.notes]
    if np.isnan(file.values[1]).all():
        notes.append("The file gives no sunshine, so there is no solar power or solar heat.")
    zone_hours = (datetime(2025, 1, 1, tzinfo=zone).utcoffset() or timedelta()) / timedelta(hours=1)
    if file.typical and abs(file.utc_offset_hours - zone_hours) >= 1:
        notes.append(
            f"The weather's clock is UTC{file.utc_offset_hours:+g}, but the homes are in {zone}. "
            "Give the weather's own time zone if the sun rises at the wrong hour."
        )
    return notes


def _sun_longitude(zone: ZoneInfo) -> float:
    """Austin's place within its time zone, moved to this one, so that noon stays near noon."""
    day = date(2025, 1, 1)
    ahead = midnight(day, ZoneInfo("America/Chicago")) - midnight(day, zone)
    return LONGITUDE + 15 * ahead / timedelta(hours=1)


def _bridged(values: Floats, what: str) -> Floats:
    known = np.flatnonzero(~np.isnan(values))
    needed = np.r_[24, known[known > 24], len(values)]
    if not known.size or np.diff(needed).max() > _LONGEST_GAP_HOURS + 1:
        raise Invalid(
            f"The weather file lacks {what} for more than {_LONGEST_GAP_HOURS} hours of those "
            "days. Choose days that it covers, or use a typical-year EPW file."
        )
    return np.interp(np.arange(len(values)), known, values[known])
