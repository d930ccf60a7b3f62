"""What a change could fairly be said to save, over the span of the readings.

A projection has no one true value, so each is a range that spans the usual assumptions.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from homewatt.eval.truth.household import HOME, Household, Part
from homewatt.eval.truth.prices import Floats


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    def times(self, low: float, high: float | None = None) -> "Range":
        return Range(self.low * low, self.high * (low if high is None else high))

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)


@dataclass(frozen=True)
class Upgrade:
    share_saved: Range
    fitted_dollars: Range | None = None


# Broad bounds, model-chosen. They refuse what is absurd, and do not vouch for what they admit.
UPGRADES = {
    "water heater": Upgrade(Range(0.4, 0.75), Range(1200, 7000)),
    "pool pump": Upgrade(Range(0.3, 0.85), Range(600, 3500)),
    "dryer": Upgrade(Range(0.2, 0.65), Range(700, 2500)),
    "fridge": Upgrade(Range(0.1, 0.6), Range(500, 3000)),
    "hvac": Upgrade(Range(0.1, 0.55), Range(3500, 25_000)),
}
SOLAR_DOLLARS_PER_W = Range(1.5, 5)
_SOLAR_KWH_PER_KW_YEAR = Range(900, 1900)
HVAC_SHARE_PER_F = Range(0.005, 0.1)
_HOME_SHARE_PER_F = Range(0.001, 0.06)
_STANDBY_SHARE = (0.03, 0.6)
_LEAST_SOLAR_USED = 0.1
_LEAST_MOVED, _LEAST_MOVED_OF_TANK = 0.5, 0.25
_FIT_MARGIN = (0.6, 1.4)
_FEWEST_FITTED_DAYS = 14


@lru_cache(maxsize=1)
def days_read(home: Household) -> float:
    return home.hours_read(Part()) / 24


def upgrade_of(home: Household, circuit: str) -> Upgrade | None:
    return next((each for n, each in UPGRADES.items() if home.circuit_called(n) == circuit), None)


@lru_cache(maxsize=16)
def _worth(home: Household, part: Part) -> Range | None:
    charges = home.energy_charges(part)
    return Range(min(charges), max(charges) * home.prices.most_markup) if charges else None


def _at_cheapest(home: Household, part: Part) -> float:
    return (home.total(part) or 0) * float(np.min(home.price if home.price is not None else 0))


def moving(home: Household, circuits: list[str], into_the_sun: bool) -> Range | None:
    """From half of what each circuit uses at peak, or a quarter of a tank's, to all its use."""
    low = high = 0.0
    for circuit in circuits:
        part = Part(circuit)
        worth, cheapest = _worth(home, part), _at_cheapest(home, part)
        if worth is None:
            return None
        is_tank = circuit == home.circuit_called("water heater")
        at_peak = Part(circuit, times="peak")
        least_gain = worth.low - cheapest
        if peak_worth := _worth(home, at_peak):
            least_gain = min(least_gain, peak_worth.low - _at_cheapest(home, at_peak))
        low += least_gain * (_LEAST_MOVED_OF_TANK if is_tank else _LEAST_MOVED)
        as_export = (home.total(part) or 0) * home.prices.export_price
        high += worth.high - (min(cheapest, as_export) if into_the_sun else cheapest)
    return Range(max(0, low), high)


def moving_the_peak(home: Household) -> Range | None:
    """All that was bought, or all that was used, in peak hours."""
    parts = [Part(flow, times="peak") for flow in ("import", HOME)]
    bought, used = (_worth(home, part) for part in parts)
    if bought is None or used is None:
        return None
    return Range(
        bought.low - _at_cheapest(home, parts[0]), used.high - _at_cheapest(home, parts[1])
    )


def replacing(home: Household, circuit: str, after_moving: bool) -> Range | None:
    upgrade, worth = upgrade_of(home, circuit), _worth(home, Part(circuit))
    if upgrade is None or worth is None:
        return None
    if after_moving:
        worth = Range(min(worth.low, _at_cheapest(home, Part(circuit))), worth.high)
    return worth.times(upgrade.share_saved.low, upgrade.share_saved.high)


@dataclass(frozen=True)
class WeatherFit:
    """Daily use as a constant, plus a slope above one temperature and another below a second."""

    kwh_per_f: dict[str, float]
    days: dict[str, int]
    percent_of_use: float
    percent_explained: float

    def slope(self, season: str) -> Range:
        return Range(self.kwh_per_f[season], self.kwh_per_f[season]).times(*_FIT_MARGIN)


@lru_cache(maxsize=4)
def weather_fit(home: Household, subject: str = HOME) -> WeatherFit | None:
    daily = home.totals_by(Part(subject), home.day)
    outdoors = np.array([home.outdoors_f.get(day.date(), np.nan) for day in daily.index])
    kwh, outdoors = daily.to_numpy()[~np.isnan(outdoors)], outdoors[~np.isnan(outdoors)]
    if len(kwh) < _FEWEST_FITTED_DAYS or not kwh.var():
        return None
    fits = []
    for heat_f, cool_f in ((a, b) for a in range(50, 71, 2) for b in range(a, 81, 2)):
        above, below = np.maximum(outdoors - cool_f, 0), np.maximum(heat_f - outdoors, 0)
        terms = np.column_stack([above, below, np.ones(len(kwh))])
        slopes = np.linalg.lstsq(terms, kwh)[0]
        fits.append(
            WeatherFit(
                kwh_per_f={"cool": max(0, slopes[0]), "heat": max(0, slopes[1])},
                days={"cool": int(np.sum(above > 0)), "heat": int(np.sum(below > 0))},
                percent_of_use=100 * (terms[:, :2] @ slopes[:2]).sum() / kwh.sum(),
                percent_explained=100 * (1 - (kwh - terms @ slopes).var() / kwh.var()),
            )
        )
    return max(fits, key=lambda fit: fit.percent_explained)


def setback_kwh_per_f(home: Household, seasons: list[str]) -> Range | None:
    """A degree on the thermostat is worth a degree outdoors. With no weather, a rule of thumb."""
    circuit = home.circuit_called("hvac")
    if fit := weather_fit(home, circuit or HOME):
        each = [fit.slope(season).times(fit.days[season]) for season in seasons]
        return Range(min(one.low for one in each), sum(one.high for one in each))
    share = HVAC_SHARE_PER_F if circuit else _HOME_SHARE_PER_F
    return share.times(home.total(Part(circuit or HOME)) or 0)


def setback_per_f(home: Household, seasons: list[str]) -> Range | None:
    part, kwh = Part(home.circuit_called("hvac") or HOME), setback_kwh_per_f(home, seasons)
    worth, used = _worth(home, part), home.total(part)
    return kwh.times(worth.low / used, worth.high / used) if kwh and worth and used else None


def solar_kwh_a_year(added_kw: float) -> Range:
    return _SOLAR_KWH_PER_KW_YEAR.times(added_kw)


def _added_solar(home: Household, kwh_a_year: float) -> tuple[Floats, Floats]:
    """What more panels would make, and what of it would be used.

    They follow the home's own panels, or else a half sine from 06:30 to 18:30 on every day.
    """
    if home.total(Part("solar")):
        shape = np.nan_to_num(home.kwh["solar"])
    else:
        shape = np.maximum(0, np.sin((home.hour + home.hours / 2 - 6.5) * np.pi / 12)) * home.hours
    made = shape / shape.sum() * kwh_a_year * days_read(home) / 365
    return made, np.minimum(made, np.nan_to_num(home.kwh.get("import", 0)))


def _can_add_solar(home: Household) -> bool:
    return home.is_hourly and "import" in home.kwh and days_read(home) >= 1


def _solar_margin(home: Household) -> Range:
    return Range(0.9, 1.1) if home.total(Part("solar")) else Range(0.75, 1.25)


def solar_percent_used(home: Household, kwh_a_year: float) -> Range | None:
    if not _can_add_solar(home) or not kwh_a_year:
        return None
    made, used = _added_solar(home, kwh_a_year)
    return _solar_margin(home).times(100 * used.sum() / made.sum())


def adding_solar(home: Household, kwh_a_year: Range) -> Range | None:
    if home.price is None:
        return None
    if not _can_add_solar(home) or not home.prices.gives_whole_bill:
        least, most = _LEAST_SOLAR_USED * home.price.min(), home.price.max()
        return kwh_a_year.times(days_read(home) / 365).times(least, most * home.prices.most_markup)
    low, high = (
        float(used @ home.price + (made - used).sum() * home.prices.export_price)
        for made, used in (_added_solar(home, kwh) for kwh in (kwh_a_year.low, kwh_a_year.high))
    )
    margin = _solar_margin(home)
    return Range(low, high).times(margin.low, margin.high)


def cutting_standby(home: Household) -> Range | None:
    always_on = always_on_kw(home)
    if always_on is None or home.price is None:
        return None
    per_kw = float(home.price @ home.hours)
    return always_on.times(*_STANDBY_SHARE).times(per_kw, per_kw * home.prices.most_markup)


@lru_cache(maxsize=1)
def always_on_kw(home: Household) -> Range | None:
    """It has no one definition. Those in use fall between these percentiles of the load."""
    if HOME not in home.kwh or not home.is_hourly:
        return None
    return Range(*map(float, np.nanpercentile(home.kwh[HOME] / home.hours, [1, 20])))
