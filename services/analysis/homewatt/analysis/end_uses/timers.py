"""Loads that a clock starts every day: a pool's pump, and a water tank on off-peak hours."""

from collections.abc import Iterator

import numpy as np

from homewatt.analysis.end_uses.day_table import DayTable, Estimate, correlation, quantile
from homewatt.analysis.readings.series import Floats, Indices
from homewatt.shared.domain.wording import clock

_SPELL_DAYS = 14  # short enough to follow a timer that is reset, or that ignores summer time
_FEWEST_DAYS = 10
_LEAST_PUMP_KW, _MOST_PUMP_KW = 0.5, 2.6
_LEAST_PUMP_HOURS, _MOST_PUMP_HOURS = 3.5, 13
_LEAST_TANK_KW, _MOST_TANK_KW = 1.5, 6.5
_LEAST_TANK_KWH, _MOST_TANK_KWH = 2.0, 20.0
_TANK_LONGEST_H = 6


def find_pool(days: DayTable, has: bool | None) -> Estimate | None:
    """One power that starts and stops on the clock, by day and through the summer."""
    spells = list(_spells(days))
    least_kw = [np.nan_to_num(quantile(days.above_floor_kw[rows], 0.15, axis=0)) for rows in spells]
    seen = {
        at: run
        for at, rows in enumerate(spells)
        if (run := _pump_profile(days, rows, least_kw[at], any_hour=bool(has))) is not None
    }
    if len(seen) < (1 if has else max(2, len(spells) / 6)):
        return None
    power_kw, kw = float(np.median([run.max() for run in seen.values()])), np.zeros(days.kw.shape)
    for at, rows in enumerate(spells):
        # Where other loads blur its edges, it keeps the nearest hours for which there is room.
        for other in sorted(seen, key=lambda other: abs(other - at)):
            is_on = seen[other] > 0.9 * seen[other].max()
            if least_kw[at][is_on].min() > 0.8 * seen[other].max():
                room_kw = np.nan_to_num(days.above_floor_kw[rows])
                ran = quantile(room_kw[:, is_on], 0.5) > 0.8 * seen[other].max()
                kw[rows] = np.minimum(seen[other], room_kw) * ran[:, None]
                break
    in_summer = days.measured & (days.summer > 0.5)
    runs_in_summer = in_summer.sum() >= 2 * _FEWEST_DAYS and kw[in_summer].any(axis=1).mean() > 0.5
    is_one_pump = np.mean([abs(run.max() / power_kw - 1) < 0.2 for run in seen.values()]) > 0.7
    if not (kw.any() and (has or (runs_in_summer and is_one_pump))):
        return None
    hours = np.median([run.sum() / run.max() for run in seen.values()]) * days.step_h
    basis = f"About {power_kw:.1f} kW runs on a timer for {hours:.0f} hours a day, as a pump does."
    return Estimate(kw, 0.8, 1.3, basis)


def find_timed_tank(days: DayTable, has: bool | None) -> Estimate | None:
    """A load that starts at one time every night, and stops by itself after a similar while."""
    kw, starts = np.zeros(days.kw.shape), []
    for rows in _spells(days):
        if found := _tank_runs(days, rows):
            start, places, drawn_kw = found
            starts.append(start)
            kw.ravel()[places] += drawn_kw
    kw = np.minimum(kw, np.nan_to_num(days.above_floor_kw))
    daily_kwh = kw.sum(axis=1) * days.step_h
    if not starts or (daily_kwh[days.occupied] > 0).mean() < (0.4 if has else 0.6):
        return None
    follows_cold = correlation(np.where(daily_kwh > 0, daily_kwh, np.nan), -days.temperature_c)
    varies = daily_kwh[daily_kwh > 0].std() / daily_kwh[daily_kwh > 0].mean()
    if follows_cold > 0.6 and varies > 0.35:  # storage heaters
        return None
    usual = clock(float(days.hour[sorted(starts)[len(starts) // 2]]))
    basis = f"A similar amount is drawn every night from about {usual}, as by a tank on a timer."
    return Estimate(kw, 0.75, 1.35, basis)


def find_bursts(days: DayTable, has: bool | None) -> Estimate | None:
    """For a home said to have an electric tank: short, strong bursts, as its element makes.

    Ovens and kettles make them too, so this is never taken as a sign that there is a tank.
    """
    if not has:
        return None
    kw, reach = np.nan_to_num(days.above_floor_kw).ravel(), max(2, round(1 / days.step_h))
    before, after = (
        np.min([np.roll(kw, side * steps) for steps in range(1, reach + 1)], axis=0)
        for side in (1, -1)
    )
    burst_kw = np.minimum(kw - (before + after) / 2, 4.5)
    burst_kw = (burst_kw * (burst_kw * days.step_h > 0.25)).reshape(days.kw.shape)
    daily_kwh = burst_kw.sum(axis=1) * days.step_h
    # Heating and cooling cycle in bursts as well, so the lighter days set the limit.
    most_kwh = min(float(quantile(daily_kwh[days.occupied], 0.35)), _MOST_TANK_KWH)
    if not most_kwh >= 1:
        return None
    kept = 0.85 * np.minimum(1, most_kwh / np.maximum(daily_kwh, 1))
    basis = "You said that your hot water is electric; this is most of your short bursts of use."
    return Estimate(burst_kw * kept[:, None], 0.5, 1.6, basis)


def _spells(days: DayTable) -> Iterator[Indices]:
    rows = np.flatnonzero(days.measured)
    if len(rows) >= _FEWEST_DAYS:
        yield from np.array_split(rows, max(1, len(rows) // _SPELL_DAYS))


def _steps_kw(days: DayTable, rows: Indices) -> Floats:
    """The change across each reading, from the one before it to the one after."""
    kw = days.kw.ravel()
    return (np.roll(kw, -1) - np.roll(kw, 1)).reshape(days.kw.shape)[rows]


def _pump_profile(days: DayTable, rows: Indices, least_kw: Floats, any_hour: bool) -> Floats | None:
    steps_kw, columns = _steps_kw(days, rows), len(days.hour)
    usual_kw = np.nan_to_num(quantile(steps_kw, 0.5, axis=0))
    least_steps_kw = np.roll(least_kw, -1) - np.roll(least_kw, 1)
    on = int(np.argmax(np.minimum(usual_kw, least_steps_kw)))
    off = int(np.argmin(np.maximum(usual_kw, least_steps_kw)))
    inside = (on + np.arange(1, (off - on) % columns)) % columns
    if not _LEAST_PUMP_HOURS <= (len(inside) + 1) * days.step_h <= _MOST_PUMP_HOURS:
        return None
    power_kw = float(min(usual_kw[on], -usual_kw[off], np.median(least_kw[inside])))
    is_steady = least_kw[inside[1:-1]].min() > 0.85 * power_kw
    is_matched = max(usual_kw[on], -usual_kw[off]) < 1.6 * power_kw
    # A thermostat's schedule has sharp edges too, but their size changes from day to day.
    spread_kw = min(float(quantile(abs(steps_kw[:, at] - usual_kw[at]), 0.5)) for at in (on, off))
    is_by_day = any_hour or days.between(7, 18)[inside].mean() > 0.7
    is_pump = is_steady and is_matched and spread_kw < 0.15 * power_kw and is_by_day
    if not (is_pump and _LEAST_PUMP_KW <= power_kw <= _MOST_PUMP_KW):
        return None
    profile_kw = np.zeros(columns)
    profile_kw[inside] = np.minimum(least_kw[inside], power_kw)
    for edge, outside in ((on, on - 1), (off, (off + 1) % columns)):
        profile_kw[edge] = np.clip(least_kw[edge] - least_kw[outside], 0, power_kw)
    return profile_kw


def _tank_runs(days: DayTable, rows: Indices) -> tuple[int, Indices, Floats] | None:
    """The column at which it starts, and its power at places in the flattened table."""
    rows = rows[days.occupied[rows]]
    if len(rows) < _FEWEST_DAYS / 2:
        return None
    steps_kw = _steps_kw(days, rows)
    sure_kw = np.nan_to_num(quantile(steps_kw, 0.1, axis=0)) * days.between(20.5, 4.5)
    start = int(np.argmax(sure_kw))
    power_kw = float(quantile(steps_kw[:, start], 0.3))  # a car may start with it on many nights
    if not (_LEAST_TANK_KW <= power_kw <= _MOST_TANK_KW and sure_kw[start] > 0.5 * power_kw):
        return None
    offsets = np.arange(-1, round(_TANK_LONGEST_H / days.step_h) + 2)
    places = np.clip((rows * len(days.hour) + start)[:, None] + offsets, 0, days.kw.size - 1)
    kw = np.nan_to_num(days.above_floor_kw).ravel()[places]
    # It has stopped once the home draws less than it does, or has fallen by about as much.
    fall_kw = np.maximum(kw[:, :-2], kw[:, 1:-1]) - kw[:, 2:]
    stopped = ((kw[:, 2:] < 0.5 * power_kw) | (fall_kw > 0.75 * power_kw))[:, :-1]
    last = stopped.argmax(axis=1)[:, None] + 1
    background_kw = np.minimum(kw[:, :1], np.take_along_axis(kw, last + 2, axis=1))
    drawn_kw = np.clip(kw - background_kw, 0, 1.05 * power_kw) * (offsets <= last)
    low_kwh, usual_kwh, high_kwh = np.quantile(drawn_kw.sum(axis=1), [0.2, 0.5, 0.8]) * days.step_h
    is_regular = high_kwh - low_kwh < 0.75 * usual_kwh and stopped.any(axis=1).mean() > 0.8
    if not (is_regular and _LEAST_TANK_KWH <= usual_kwh <= _MOST_TANK_KWH):
        return None
    return start, places.ravel(), drawn_kw.ravel()
