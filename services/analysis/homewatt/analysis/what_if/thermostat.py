"""Heating or cooling to another temperature."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.end_uses.as_circuits import say_if_estimated
from homewatt.analysis.end_uses.split import uses_of
from homewatt.analysis.readings.series import Floats, Indices, Mask
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.site import site_of
from homewatt.analysis.study.slot_grid import ratio, sums
from homewatt.analysis.study.subjects import circuit_subject, circuits_of_kind
from homewatt.analysis.study.weather import Weather, model_of
from homewatt.analysis.what_if.inputs import Setpoint
from homewatt.analysis.what_if.outcome import WhatIf, effect_of, is_priced, outcome
from homewatt.shared.domain import wording
from homewatt.shared.domain.temperatures import change_in_celsius
from homewatt.shared.errors import Invalid

Mode = Literal["cooling", "heating"]
USUAL_SETBACK = {"F": 2.0, "C": 1.0}
_SHARE_A_DEGREE_C = 0.054  # the rule of thumb of 3% for each degree Fahrenheit
_SEASON_DAYS = 182
_FEWEST_MONTHS_FOR_A_SHAPE = 10


@dataclass(frozen=True, eq=False)
class Climate:
    """A day's heating or cooling is its slope times its degrees past a balance point.

    Moving the thermostat moves that point. Without temperatures, `degrees` stand for a rule.
    """

    day: Indices
    shape: Floats  # each slot's share of its day's heating or cooling
    slopes: dict[Mode, Floats | float]
    degrees: dict[Mode, Floats]
    assumption: str

    def added_kwh(self, mode: Mode, warmer_c: float) -> Floats:
        old = self.degrees[mode]
        new = old - warmer_c if mode == "cooling" else old + warmer_c
        day_kwh = np.nan_to_num(self.slopes[mode] * (np.maximum(new, 0) - np.maximum(old, 0)))
        return day_kwh[self.day] * self.shape  # type: ignore[no-any-return]


def climate_of(lived: Scenario, weather: Weather | None) -> Climate:
    """From the heating and cooling circuits, which may be estimates."""
    readings = lived.year.readings
    if not (names := circuits_of_kind(readings, "hvac")):
        raise Invalid(
            "I can pick out no electric heating or cooling in your readings, and gas or oil is not "
            "counted. If yours is electric, tell me so, or give your home's location.",
            code="NOT_METERED",
        )
    year = lived.year.about(circuit_subject(readings, names))
    day, days = year.timeline.day[lived.slots], year.period.days
    kwh = np.maximum(year.load.kwh[lived.slots], 0)
    modes = {use for name in names for use in uses_of(name)}
    # An estimate was itself drawn from the weather, so the slope is taken from the whole home.
    fitted = lived.year if readings.estimates.keys() >= set(names) else year
    if weather and (model := model_of(fitted, weather)):
        daily_c = weather.daily_c(year.timeline)
        return Climate(
            day,
            _shape(day, np.maximum(fitted.load.kwh[lived.slots], 0)),
            {
                "cooling": model.cooling_slope * (fitted is year or "cooling" in modes),
                "heating": model.heating_slope * (fitted is year or "heating" in modes),
            },
            {
                "cooling": daily_c - model.cooling_point_c,
                "heating": model.heating_point_c - daily_c,
            },
            f"From how {fitted.subject.noun} followed the outdoor temperature, which explains "
            f"{model.explained:.0%} of its change from day to day. Weather: {weather.source}.",
        )

    is_summer, cooling_kwh = _cooling_days(year), np.zeros(days)
    for name in names:
        uses = uses_of(name)
        cools = is_summer if len(uses) > 1 else uses == ["cooling"]
        cooling_kwh += sums(day, lived.circuit_kwh(name), days) * cools
    heating_kwh = np.maximum(sums(day, kwh, days) - cooling_kwh, 0)
    degrees = np.full(days, 1 / _SHARE_A_DEGREE_C)
    return Climate(
        day,
        _shape(day, kwh),
        {"cooling": _SHARE_A_DEGREE_C * cooling_kwh, "heating": _SHARE_A_DEGREE_C * heating_kwh},
        {"cooling": degrees, "heating": degrees},
        "The thermostat figure is rough, as no temperatures explain your use: heating and cooling "
        "are taken to change by 3% per °F (5.4% per °C).",
    )


def _shape(day: Indices, kwh: Floats) -> Floats:
    return np.nan_to_num(ratio(kwh, sums(day, kwh, 0)[day]))


def _cooling_days(year: Study) -> Mask:
    month = np.array([date.month for date in year.timeline.dates])
    counts = sums(month, np.isfinite(year.daily_kwh), 13)
    means = ratio(sums(month, np.nan_to_num(year.daily_kwh), 13), counts * (counts >= 10))
    site = site_of(year.household.home)
    return np.isin(month, _cooling_months(means, site is not None and site.latitude < 0))


def _cooling_months(mean_kwh: Floats, southern: bool) -> Indices:
    """Those between spring's lowest use and autumn's: none, if use is lowest in midsummer.

    `mean_kwh` is indexed by month. With few months measured, it is the warmer half of the year.
    """
    from_midwinter = np.roll(np.arange(1, 13), 6 * southern)
    kwh = mean_kwh[from_midwinter]
    if np.isfinite(kwh).sum() < _FEWEST_MONTHS_FOR_A_SHAPE:
        return from_midwinter[4:10]
    spring = int(np.nanargmin(kwh[:7]))
    autumn = 11 - int(np.nanargmin(kwh[:6:-1]))
    return from_midwinter[spring + 1 : autumn]


def with_setpoints(scenario: Scenario, climate: Climate, warmer_c: dict[Mode, float]) -> Scenario:
    added_kwh = np.zeros(len(scenario.slots))
    for mode, by_c in warmer_c.items():
        kwh = climate.added_kwh(mode, by_c)
        yearly_days = len(np.unique(climate.day[kwh != 0])) * scenario.to_a_year
        if scenario.is_short and yearly_days > _SEASON_DAYS:  # a winter's file is not all year
            kwh *= _SEASON_DAYS / yearly_days
        added_kwh += kwh
    return scenario.with_load(np.maximum(added_kwh, -scenario.use_kwh))


def change_setpoint(lived: Scenario, asked: Setpoint, weather: Weather | None) -> WhatIf:
    report = Report(lived.household.home)
    unit, climate = asked.unit or report.home.temperature_unit, climate_of(lived, weather)
    changes: dict[Mode, float] = {"cooling": USUAL_SETBACK[unit], "heating": -USUAL_SETBACK[unit]}
    if asked.degrees is not None:
        changes = {asked.mode or ("cooling" if asked.degrees >= 0 else "heating"): asked.degrees}
    elif asked.mode:
        changes = {asked.mode: changes[asked.mode]}
    part = asked.hours / 24
    changes_c = {mode: part * change_in_celsius(by, unit) for mode, by in changes.items()}
    after = with_setpoints(lived, climate, changes_c)

    answer = effect_of(report, lived, after)
    settings = [
        f"{report.given('change', abs(by), f'°{unit}')} {'higher' if by >= 0 else 'lower'} "
        f"when {mode}"
        for mode, by in changes.items()
    ]
    daily = f", for {report.given('time a day', asked.hours, 'hours')} a day," if part < 1 else ""
    net_kwh = [(s.flows.import_kwh - s.flows.export_kwh).sum() for s in (lived, after)]
    added_kwh = float(net_kwh[1] - net_kwh[0]) * lived.to_a_year
    if abs(added_kwh) <= 0.005 and asked.degrees != 0:
        modes = wording.listing(list(changes), "or")
        report.say(f"Your readings show no electric {modes}; any gas or oil is not counted.")
        answer = "would not change your use of electricity"
    report.say(f"Setting the thermostat {wording.listing(settings)}{daily} {answer}.")
    if abs(added_kwh) > 0.005 and is_priced(lived):
        amount = report.amount("change in kWh a year", added_kwh, "kWh", signed=False)
        report.say(f"You would use about {amount} {'more' if added_kwh > 0 else 'less'}.")
    if part < 1:
        report.note("A change for part of the day counts as that part of a change all day.")
    hvac = circuits_of_kind(lived.year.readings, "hvac")
    changed = [name for name in hvac if changes.keys() & uses_of(name)]
    say_if_estimated(report, lived.year.readings, changed)
    return outcome(report, lived, after, [climate.assumption], asked.price)
