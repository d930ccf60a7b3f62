"""A home's forecast: which of its channels to learn from, and what must be said about them."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np

from homewatt.analysis import forecast
from homewatt.analysis.forecast import HOUR_S, Hours, hourly_kw
from homewatt.analysis.hub import solar as hub_solar
from homewatt.analysis.readings.channels import signed_sum
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Floats, Readings, Series
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.spread import LOAD, SOLAR, Levels, levels_of, spread_of
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Forecast, GetForecast
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, Refusal

LONGEST = timedelta(days=16)
FRESH = timedelta(days=3)
_WEATHER_TIMEOUT_S = 5
_MOST_TIMES_SOLAR_PEAK = 3  # a clear day after six dull weeks stays under this


@dataclass(frozen=True)
class _Weather:
    """Each for the past hours, then for those ahead."""

    temperature_c: tuple[Floats, Floats] | None = None
    irradiance: tuple[Floats, Floats] | None = None


def home_forecast(ctx: Context, request: GetForecast) -> Forecast:
    minutes, zone = request.steps * request.step_minutes, ctx.home.zone
    if min(request.steps, request.step_minutes) < 1 or minutes > LONGEST.days * 1440:
        raise Invalid(f"A forecast covers from one step to {LONGEST.days} days. Ask for less.")
    if not 1971 <= request.start.year < 2200:
        raise Invalid("A forecast starts between 1971 and 2199. Correct the start.")
    load, solar, notes = channels_to_forecast(readings := load_readings(ctx))
    first_day = ctx.home.local(request.start).date()
    last_day = ctx.home.local(request.start.astimezone(UTC) + timedelta(minutes=minutes)).date()
    ahead = Hours.of_days(first_day, (last_day - first_day).days + 1, zone)
    past = forecast.history_for(load, first_day, zone)
    if past is None or not np.isfinite(load_kw := hourly_kw(load, past)).any():
        raise Conflict(
            f"There are too few readings from before {wording.day(first_day)} to forecast from. "
            "Import a meter file.",
            code="NO_DATA",
        )
    notes += _history_notes(load, load_kw, past, min(first_day, ctx.today))

    excluded = _excluded_kw(readings, past, request.exclude_kinds)
    base_kw = load_kw - sum(excluded.values())
    if not np.isfinite(base_kw).any():
        base_kw, excluded = load_kw, {}
    base_kw = np.maximum(base_kw, np.minimum(load_kw, 0))
    weather = _weather(ctx, past, ahead)

    def steps_of(kw: Floats) -> list[float]:
        stepped = forecast.per_step(kw, ahead, request.start, request.steps, request.step_minutes)
        return [round(value, 3) + 0.0 for value in stepped.tolist()]

    solar_kw = usual_solar_kw = np.zeros(len(ahead.hour))
    solar_levels = None
    if solar and (sunlit := forecast.history_for(solar, first_day, zone)):
        made_kw, same_days = hourly_kw(solar, sunlit), sunlit.day[0] == past.day[0]
        irradiance = (weather if same_days else _weather(ctx, sunlit, ahead)).irradiance
        usual_solar_kw = forecast.forecast_solar(made_kw, sunlit, ahead)
        solar_kw = forecast.forecast_solar(made_kw, sunlit, ahead, irradiance)
        hubs_kw = _hubs_solar_kw(ctx, ahead, made_kw, notes)
        solar_kw = np.where(np.isfinite(hubs_kw), hubs_kw, solar_kw)
        if irradiance is None and not np.isfinite(hubs_kw).any():
            notes.append("With no weather forecast, solar is taken to be as on past days.")
        if request.with_spread:
            solar_levels = _solar_levels(made_kw, sunlit, ahead)
            if irradiance or np.isfinite(hubs_kw).any():
                solar_levels = solar_levels.around(solar_kw)
    elif readings.consumption:  # so solar is not hidden in the load
        solar_kw = np.nan_to_num(_hubs_solar_kw(ctx, ahead, np.zeros(0), notes))
        solar_levels = Levels(solar_kw[:, None], solar_kw, 0) if solar_kw.any() else None
    expected_kw = forecast.forecast_load(base_kw, past, ahead, weather.temperature_c)

    def net_kw(hours: Hours) -> Floats:
        """As metered, less the excluded circuits."""
        apart = _excluded_kw(readings, hours, list(excluded)).values()
        return hourly_kw(load, hours) - sum(apart) - (hourly_kw(solar, hours) if solar else 0)

    spread = None
    if request.with_spread:
        load_levels = levels_of(base_kw, past, ahead, LOAD)
        if weather.temperature_c:
            load_levels = load_levels.around(expected_kw)
        spread = spread_of(ahead, load_levels, solar_levels)
        passed_kw = net_kw(ahead)[ahead.start_s + HOUR_S <= request.start.timestamp()]
        spread.seen_kw = [kw if np.isfinite(kw) else None for kw in passed_kw.tolist()]
    return Forecast(
        start=request.start,
        step_minutes=request.step_minutes,
        base_load_kw=steps_of(expected_kw),
        solar_kw=steps_of(solar_kw),
        usual_kw={
            kind: steps_of(forecast.forecast_load(kw, past, ahead)) for kind, kw in excluded.items()
        },
        notes=notes,
        fingerprint=_fingerprint(forecast.forecast_load(base_kw, past, ahead), usual_solar_kw),
        spread=spread,
    )


def channels_to_forecast(readings: Readings) -> tuple[Series, Series | None, list[str]]:
    """The load to forecast, the solar to set against it, and what that choice hides."""
    solar, notes = readings.solar, []
    if readings.consumption:
        load = readings.consumption
    elif readings.imported:
        load, solar = readings.imported, None
        if readings.exported:
            load = signed_sum([(1, load), (-1, readings.exported)])
        notes.append("Only the grid is metered, so solar and any battery are in the base load.")
    elif readings.circuits:
        load = signed_sum([(1, circuit) for circuit in readings.circuits.values()])
        notes.append("The base load counts only the circuits that are metered.")
    else:
        raise Conflict("No readings say what this home uses. Import some.", code="NO_DATA")
    if solar and np.median(solar.end_s - solar.start_s) > 3 * HOUR_S:
        solar = None
        notes.append("Solar readings are too coarse to say when it shines, so it is left out.")
    return load, solar, notes


def _solar_levels(made_kw: Floats, past: Hours, ahead: Hours) -> Levels:
    """A time of day that was never measured is taken to be dark."""
    is_measured = np.isin(past.hour, past.hour[np.isfinite(made_kw)])
    return levels_of(np.where(is_measured, made_kw, 0), past, ahead, SOLAR)


def _hubs_solar_kw(ctx: Context, ahead: Hours, made_kw: Floats, notes: list[str]) -> Floats:
    """NaN where Home Assistant has no forecast, or one that the panels' own past belies."""
    found, unknown = hub_solar.fresh_forecast(ctx), np.full(len(ahead.hour), np.nan)
    if found is None or not np.isfinite(kw := found.hourly_kw(ahead.start_s)).any():
        return unknown
    is_known = np.isfinite(made_kw).sum() >= 7 * 24
    if is_known and np.nanmax(kw) > _MOST_TIMES_SOLAR_PEAK * np.nanmax(made_kw):
        notes.append(
            "Home Assistant's solar forecast is far above anything that your panels have made "
            "lately, so it is not used. Check the array's size there."
        )
        return unknown
    notes.append("Solar is as Home Assistant forecasts it.")
    return kw


def _excluded_kw(readings: Readings, past: Hours, kinds: list[str]) -> dict[str, Floats]:
    found: dict[str, Floats] = {}
    for name, circuit in readings.circuits.items():
        if (kind := circuit_kind(name)) and kind in kinds:
            kw = hourly_kw(circuit, past)
            if np.isfinite(kw).any() and np.isfinite(total := kw + found.get(kind, 0)).any():
                found[kind] = total
    return found


def _history_notes(load: Series, load_kw: Floats, past: Hours, today: date) -> list[str]:
    measured = np.isfinite(load_kw)
    first, last = (date.fromordinal(day) for day in past.day[measured][[0, -1]])
    notes = []
    if today - last > FRESH:
        notes.append(
            f"The forecast rests on old readings, from {wording.day(first)} to "
            f"{wording.day(last)}. Import newer ones for a better plan."
        )
    if measured.sum() < 7 * 24:
        hours = wording.count(int(measured.sum()), "hour")
        notes.append(f"The forecast rests on only {hours} of readings.")
    if np.median(load.end_s - load.start_s) > 3 * HOUR_S:
        notes.append("The readings are not hourly, so the base load is spread evenly over the day.")
    return notes


def _weather(ctx: Context, past: Hours, ahead: Hours) -> _Weather:
    """A forecast does without it, if need be."""
    try:
        then, coming = [_weather_in(ctx, hours) for hours in (past, ahead)]
    except Refusal:
        return _Weather()
    temperature_c, irradiance = (
        (old, new) if np.isfinite(old).any() and np.isfinite(new).any() else None
        for old, new in zip(then, coming, strict=True)
    )
    return _Weather(temperature_c, irradiance)


def _weather_in(ctx: Context, hours: Hours) -> Floats:
    start = datetime.fromtimestamp(hours.start_s[0], UTC)
    weather = ctx.ask(GetWeather(start=start, hours=len(hours.hour)), timeout_s=_WEATHER_TIMEOUT_S)
    return np.array([weather.temperature_c, weather.ghi_w_m2], dtype=np.float64)


def _fingerprint(*profiles_kw: Floats) -> str:
    """Whole kWh in each six hours, from history alone: a weather update voids no proposal."""
    blocks = [np.add.reduceat(kw, np.arange(0, len(kw), 6)) for kw in profiles_kw]
    return hashlib.sha256(str(np.rint(blocks).astype(int).tolist()).encode()).hexdigest()
