"""What a household could do to pay less. Each measure is a change to a scenario."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from homewatt.analysis.billing.flexible import CHORES, chores
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.billing.shifting import (
    ANY_HOUR,
    FLEXIBLE_KINDS,
)
from homewatt.analysis.end_uses.as_circuits import CIRCUIT_NAMES
from homewatt.analysis.end_uses.split import uses_of
from homewatt.analysis.insight.always_on import always_on_kw, without
from homewatt.analysis.readings.circuits import KIND_WORDS, circuit_kind
from homewatt.analysis.study.slot_grid import SLOT_H
from homewatt.analysis.study.subjects import circuits_of_kind, spoken
from homewatt.analysis.study.weather import Weather
from homewatt.analysis.tariffs.model import Rates
from homewatt.analysis.what_if import panels, thermostat
from homewatt.analysis.what_if.inputs import AddSolar
from homewatt.analysis.what_if.moving import circuit_load, to_cheapest_hours
from homewatt.analysis.what_if.outcome import is_priced
from homewatt.shared.domain.temperatures import change_in_celsius
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Fact

Kind = Literal["shift", "setpoint", "always_on", "tariff", "equipment", "solar"]

_ON_TIMERS = ("ev_charger", "pool_pump", "water_heater")
_LEAN_HOME_KW, _AVOIDABLE_SHARE = 0.12, 0.25
_LEAST_CUT_W = 15
_MOST_TARIFFS = 3


@dataclass(frozen=True)
class Measure:
    """`ruled_out_by` names a profile's constraints; `facts` are the title's figures.

    A shift's title is finished by the best hours, among those of its `window`.
    """

    kind: Kind
    title: str
    assumption: str
    apply: Callable[[Scenario], Scenario]
    ruled_out_by: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    window: tuple[int, int] = ANY_HOUR
    price_usd: float | None = None
    circuits: tuple[str, ...] = ()
    is_unmetered: bool = False

    @property
    def needs_purchase(self) -> bool:
        return "no_budget" in self.ruled_out_by


@dataclass(frozen=True)
class _Upgrade:
    """Offered for a circuit of this kind that uses, and draws, at least so much."""

    kind: str
    title: str
    least_yearly_kwh: float
    least_kw: float
    share_saved: float
    price_usd: float
    """A round figure for buying and fitting one in the US, before any rebate."""


_UPGRADES = (
    _Upgrade("water_heater", "replace the {} with a heat-pump model", 1200, 2.5, 0.6, 3000),
    _Upgrade("pool_pump", "replace the {} with a variable-speed one", 1500, 0.9, 0.5, 1500),
    _Upgrade("dryer", "replace the {} with a heat-pump model", 600, 2.0, 0.4, 1300),
)
_OWNERS_WITH_A_BUDGET = ("renter", "no_budget")


def measures(lived: Scenario, weather: Weather | None, tariffs: Sequence[Rates]) -> list[Measure]:
    return [
        *_shifts(lived),
        *_setbacks(lived, weather),
        *_standby(lived),
        *_switches(lived, tariffs),
        *_upgrades(lived),
        *_solar(lived, weather),
    ]


def _shifts(lived: Scenario) -> Iterator[Measure]:
    if not lived.is_timed:
        return
    names = circuits_of_kind(lived.year.readings, *FLEXIBLE_KINDS)
    for name in names:
        yield Measure(
            "shift",
            "charge the car" if name == CIRCUIT_NAMES["ev"] else f"run the {_appliance(name)}",
            "A moved load keeps its daily energy and power; half of a water heater's moves.",
            partial(_shifted, name=name),
            () if circuit_kind(name) in _ON_TIMERS else ("fixed_schedule",),
            window=circuit_load(lived, name).hours,
            circuits=(name,),
        )
    if laundry := chores(lived.year.readings, lived.flows):
        yield Measure(
            "shift",
            "run laundry and dishes",
            CHORES,
            lambda scenario: to_cheapest_hours(scenario, [laundry]),
            ("fixed_schedule",),
            is_unmetered=True,
        )


def _appliance(circuit: str) -> str:
    if circuit in CIRCUIT_NAMES.values():
        return KIND_WORDS[circuit_kind(circuit) or "other"]
    return spoken(circuit)


def _shifted(scenario: Scenario, name: str) -> Scenario:
    if not scenario.timing_matters:
        return scenario
    return to_cheapest_hours(scenario, [circuit_load(scenario, name)], name)


def _setbacks(lived: Scenario, weather: Weather | None) -> Iterator[Measure]:
    try:
        climate = thermostat.climate_of(lived, weather)
    except Invalid:
        return
    unit = lived.household.home.temperature_unit
    degrees = thermostat.USUAL_SETBACK[unit]
    by_c = change_in_celsius(degrees, unit)
    changes: dict[thermostat.Mode, float] = {"cooling": by_c, "heating": -by_c}
    hvac = circuits_of_kind(lived.year.readings, "hvac")
    for mode, warmer_c in changes.items():
        way = "higher" if warmer_c > 0 else "lower"
        yield Measure(
            "setpoint",
            f"set the thermostat {degrees:g} °{unit} {way} when {mode}",
            climate.assumption,
            partial(thermostat.with_setpoints, climate=climate, warmer_c={mode: warmer_c}),
            ("fixed_comfort",),
            (Fact(name="thermostat change", value=degrees, unit=f"°{unit}"),),
            circuits=tuple(name for name in hvac if mode in uses_of(name)),
        )


def _standby(lived: Scenario) -> Iterator[Measure]:
    floor_kw = always_on_kw(lived.year) or 0
    cut_w = round(1000 * _AVOIDABLE_SHARE * (floor_kw - _LEAN_HOME_KW))
    if cut_w >= _LEAST_CUT_W:
        yield Measure(
            "always_on",
            f"switch off idle devices to cut {cut_w:,} W from your always-on load",
            f"Your always-on load is {1000 * floor_kw:,.0f} W; {_AVOIDABLE_SHARE:.0%} of what is "
            f"above {1000 * _LEAN_HOME_KW:.0f} W is assumed to be avoidable.",
            partial(without, power_kw=cut_w / 1000),
            facts=(Fact(name="always-on cut", value=cut_w, unit="W"),),
        )


def _switches(lived: Scenario, tariffs: Sequence[Rates]) -> Iterator[Measure]:
    fair = [
        rates
        for rates in tariffs
        if rates.currency in (None, lived.household.home.currency)
        and (lived.is_timed or not (rates.varies_by_hour or rates.demand))
    ]
    for rates in sorted(fair, key=lambda rates: lived.at(rates).yearly_cost)[:_MOST_TARIFFS]:
        yield Measure(
            "tariff",
            f"switch to {rates.name}",
            "It is one of the tariffs compared with yours; check that it is open to you.",
            partial(Scenario.at, rates=rates),
        )


def _upgrades(lived: Scenario) -> Iterator[Measure]:
    for upgrade in _UPGRADES:
        for name in circuits_of_kind(lived.year.readings, upgrade.kind):
            kwh = lived.circuit_kwh(name)
            is_large = kwh.sum() * lived.to_a_year >= upgrade.least_yearly_kwh
            if is_large and np.max(kwh) / SLOT_H >= upgrade.least_kw:
                yield Measure(
                    "equipment",
                    upgrade.title.format(_appliance(name)),
                    f"The {_appliance(name)}'s power suggests an ordinary model; a new one is "
                    f"assumed to use {upgrade.share_saved:.0%} less.",
                    partial(_reduced, name=name, share=upgrade.share_saved),
                    _OWNERS_WITH_A_BUDGET,
                    price_usd=upgrade.price_usd,
                    circuits=(name,),
                )


def _reduced(scenario: Scenario, name: str, share: float) -> Scenario:
    return scenario.with_load(-share * scenario.circuit_kwh(name), name)


def _solar(lived: Scenario, weather: Weather | None) -> Iterator[Measure]:
    solar = lived.year.readings.solar
    if lived.flows.export_kwh.any() or (solar and solar.kwh.any()):
        return
    try:
        kwh, yearly_kwh, assumptions = panels.output_kwh(lived, AddSolar(kw=1), weather)
    except Invalid:
        return
    size_kw = int(np.clip(lived.use_kwh.sum() * lived.to_a_year / max(1, yearly_kwh), 1, 6))
    exports = panels.export_terms(lived)
    if not is_priced(lived):
        exports = "Only the output that you would use at home is counted."
    yield Measure(
        "solar",
        f"add {size_kw} kW of solar panels",
        " ".join([*assumptions, exports]),
        partial(Scenario.with_solar, solar_kwh=size_kw * kwh),
        _OWNERS_WITH_A_BUDGET,
        (Fact(name="solar size", value=size_kw, unit="kW"),),
    )
