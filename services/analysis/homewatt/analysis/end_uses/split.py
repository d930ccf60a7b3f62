"""A home's use as end uses that add up to it in every quarter hour."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from homewatt.analysis.end_uses.car import find_car, unnamed_nightly_kw
from homewatt.analysis.end_uses.climate import find_climate
from homewatt.analysis.end_uses.day_table import DayTable, Estimate
from homewatt.analysis.end_uses.equipment import APPLIANCES, Appliance, Equipment
from homewatt.analysis.end_uses.timers import find_bursts, find_pool, find_timed_tank
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Floats, Indices, Mask, Series
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import SLOT_S, WHOLE, Load, ratio, sums
from homewatt.analysis.study.subjects import things_in
from homewatt.analysis.study.weather import Weather

EndUse = Literal[Appliance, "always_on", "other_circuits", "other"]
_METERED_AS: dict[str | None, EndUse] = {
    "ev_charger": "ev",
    "water_heater": "water_heater",
    "pool_pump": "pool",
    "always_on": "always_on",
}
# A tank is looked for twice, because a car on the same night hours can hide it.
_DETECTORS: tuple[tuple[Appliance, Callable[[DayTable, bool | None], Estimate | None]], ...] = (
    ("water_heater", find_timed_tank),
    ("ev", find_car),
    ("water_heater", find_timed_tank),
    ("pool", find_pool),
    ("water_heater", find_bursts),
)
_HOTTEST_DAY_OF_YEAR, _TROPICS = 202, 23.5
_NONE_BOUGHT_KW = 0.01
_LEAST_METERED_SHARE = 0.01
_ALWAYS_ON = (
    "It is your lowest hour on a quiet day: refrigeration, networking and standby. Here it leaves "
    "out metered circuits and heating or cooling at night, and pays the average price. Asked about "
    "alone, it is the whole home's, priced at what cutting it would save, which is often more."
)


@dataclass(frozen=True, eq=False)
class Part:
    """kWh in each slot of the split's timeline. `basis` is empty if all of it was metered."""

    kwh: Floats
    low_kwh: Floats
    high_kwh: Floats
    circuits: tuple[str, ...] = ()
    basis: str = ""


@dataclass(frozen=True, eq=False)
class Split:
    """`parts` holds what was found; the rest of `whole` is other use."""

    whole: Study
    parts: dict[EndUse, Part]
    has: Equipment
    weather_source: str | None
    is_timed: bool
    hides_solar: bool

    def series(self, kwh: Floats) -> Series:
        """A part's kWh, as a circuit's readings would be."""
        edges_s, measured = self.whole.timeline.edges_s, self.whole.load.measured
        return Series(edges_s[:-1][measured], edges_s[1:][measured], kwh[measured])


def split(whole: Study, weather: Weather | None, has: Equipment, latitude: float) -> Split:
    """Circuits come first. Then each detector sees only what those before it have left."""
    load, circuits = whole.load, whole.readings.circuits
    loads = {name: whole.grid(series).only(load.measured) for name, series in circuits.items()}
    # Taking out a circuit that was metered only for a while would look like a change of season.
    constant = [n for n in loads if loads[n].hours.sum() >= WHOLE * load.hours.sum()]
    rest_kwh = np.maximum(load.kwh - sum(loads[name].kwh for name in constant), 0)
    cell, days = _table(whole, replace(load, kwh=rest_kwh), weather, latitude)

    metered = _metered(loads, days.is_warm[whole.timeline.day])
    covered: dict[str, bool] = {
        use: False
        for use, part in metered.items()
        if use in APPLIANCES
        and set(part.circuits) & set(constant)
        and part.kwh.sum() > _LEAST_METERED_SHARE * load.total_kwh
    }
    found = estimate(days, has.model_copy(update=covered))

    parts, left_kwh = dict(metered), load.kwh - sum(part.kwh for part in metered.values())
    none = np.zeros(len(cell))
    for use, one in found.items():
        known = metered.get(use, Part(none, none, none))
        kwh = rest_kwh * np.nan_to_num(ratio(one.kw, days.kw)).ravel()[cell]
        for name in set(known.circuits) - set(constant):
            kwh *= ~loads[name].measured
        kwh = np.clip(kwh, 0, np.maximum(left_kwh, 0))
        left_kwh = left_kwh - kwh
        low, high = (
            np.broadcast_to(x, len(days.kw))[whole.timeline.day] for x in (one.low, one.high)
        )
        if kwh.any():
            usual_kwh, low_kwh, high_kwh = (known.kwh + kwh * times for times in (1, low, high))
            parts[use] = Part(usual_kwh, low_kwh, high_kwh, known.circuits, one.basis)
    source = weather.source if weather and np.isfinite(days.temperature_c).any() else None
    return Split(whole, parts, has, source, days.is_timed, bool(days.sunlit.any()))


def estimate(days: DayTable, has: Equipment) -> dict[EndUse, Estimate]:
    found: dict[EndUse, Estimate] = {}
    if days.is_timed and not has.ev:
        days = days.less(unnamed_nightly_kw(days))
    for use, find in _DETECTORS if days.is_timed else ():
        said = getattr(has, use)
        if said is not False and use not in found and (one := find(days, said)):
            if use == "ev" and not said and _is_the_tank(one, found.get("water_heater")):
                continue
            found[use], days = one, days.less(one.kw)
    climate = find_climate(days, has)
    for mode, one in climate.found.items():
        found[mode] = one
    floor_kw = np.nan_to_num(np.minimum(days.kw, climate.floor_kw[:, None]))
    if floor_kw.any():
        found["always_on"] = Estimate(floor_kw, 0.8, 1.2, _ALWAYS_ON)
    return found


def _is_the_tank(car: Estimate, tank: Estimate | None) -> bool:
    """The nights on which a tank was missed would look like charging at its power."""
    return tank is not None and abs(car.kw.max() / tank.kw.max() - 1) < 0.2


def _table(
    whole: Study, load: Load, weather: Weather | None, latitude: float
) -> tuple[Indices, DayTable]:
    """The days as a table, and the place in it of each slot. An hour lived twice is averaged."""
    timeline, count = whole.timeline, whole.period.days
    step_s = int(np.quantile(load.step_s[load.measured], 0.8, method="lower"))
    minutes = next((m for m in (15, 30, 60) if max(step_s, SLOT_S) <= 60 * m), 1440)
    columns = 1440 // minutes
    cell = timeline.day * columns + timeline.minute // minutes

    def laid_out(kwh: Floats) -> Floats:
        cells = (sums(cell, amounts, count * columns) for amounts in (kwh, load.hours))
        return ratio(*cells).reshape(count, columns)

    day_of_year = np.array([day.timetuple().tm_yday for day in timeline.dates])
    summer = np.cos(2 * np.pi * (day_of_year - _HOTTEST_DAY_OF_YEAR) / 365.25)
    days = DayTable(
        laid_out(load.kwh),
        _sunlit(laid_out(whole.load.kwh), whole.subject.flow == "import"),
        weather.daily_c(timeline) if weather else np.full(count, np.nan),
        summer if latitude >= 0 else -summer,
        abs(latitude) < _TROPICS,
    )
    return cell, days


def _sunlit(bought_kw: Floats, is_known_to_generate: bool) -> Mask:
    """Hours in which often nothing was bought show panels, even if the file has no exports.

    If that is so at every hour, a battery or another register hides use, and all are marked.
    """
    columns, hour = bought_kw.shape[1], np.arange(24)
    if columns < 24:
        return np.full(columns, is_known_to_generate)
    hourly_kw = bought_kw.reshape(len(bought_kw), 24, -1).mean(axis=2)
    in_use = np.nansum(hourly_kw, axis=1) > 0
    none_bought = np.nan_to_num(
        ratio((hourly_kw[in_use] < _NONE_BOUGHT_KW).sum(0), np.isfinite(hourly_kw[in_use]).sum(0))
    )
    hidden = (none_bought > none_bought.min() + 0.08) & (hour >= 5)
    hidden |= is_known_to_generate & (hour >= 8) & (hour < 17)
    if none_bought[~hidden].mean() > 0.4:
        hidden[:] = True
    return np.repeat(hidden, columns // 24)


def uses_of(circuit: str) -> list[EndUse]:
    """What a circuit of this name serves. Only a heat pump, or the like, serves two."""
    kind = circuit_kind(circuit)
    if kind != "hvac":
        return [_METERED_AS.get(kind, "other_circuits")]
    named = {thing.name for thing in things_in(circuit)}
    if named == {"air_conditioner"}:
        return ["cooling"]
    return ["heating"] if named == {"heating"} else ["heating", "cooling"]


def _metered(loads: dict[str, Load], is_warm: Mask) -> dict[EndUse, Part]:
    parts: dict[EndUse, Part] = {}
    for name, load in loads.items():
        uses = uses_of(name)
        for use in uses:
            kwh = load.kwh if len(uses) == 1 else load.kwh * (is_warm == (use == "cooling"))
            if not kwh.any():
                continue
            circuits: tuple[str, ...] = (name,)
            if before := parts.get(use):
                kwh, circuits = before.kwh + kwh, (*before.circuits, name)
            parts[use] = Part(kwh, kwh, kwh, circuits)
    return parts
