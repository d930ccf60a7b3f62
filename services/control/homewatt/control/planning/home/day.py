"""The 24 real hours that a plan covers: their prices, forecasts and limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any, TypeVar

from homewatt.control.devices import units
from homewatt.control.devices.model import Device, Value
from homewatt.control.planning.problem import PeakCharge, Problem, Schedule
from homewatt.control.proposals import timing
from homewatt.control.proposals.basis import basis_of
from homewatt.control.proposals.model import ActionRequest, Basis
from homewatt.control.proposals.plan_requests import PlanSettings
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetForecast, GetPrices, Prices
from homewatt.shared.contracts.knowledge import GetWeather
from homewatt.shared.domain import wording
from homewatt.shared.domain.temperatures import to_fahrenheit
from homewatt.shared.errors import Refusal
from homewatt.shared.home import Home

Item = TypeVar("Item")

STEPS, STEP_MINUTES, STEP_HOURS = 96, 15, 0.25
STEP = timedelta(minutes=STEP_MINUTES)
NO_LIMIT_KW = 1000.0
METERED_KINDS = ("hvac", "water_heater", "ev_charger", "pool_pump")
_MOST_SPANS_NAMED = 3


@dataclass(frozen=True)
class Course:
    """What one device does under a plan, and what it would do without one."""

    device: Device
    kw: list[float]
    baseline_kw: list[float]
    actions: list[ActionRequest]
    reason: str
    temperature_c: list[float] | None = None


@dataclass
class Day:
    home: Home
    start: datetime
    settings: PlanSettings
    prices: Prices
    base_load_kw: list[float]
    solar_kw: list[float]
    usual_kw: dict[str, list[float]]
    basis: Basis
    notes: list[str] = field(default_factory=list)
    piloted: Sequence[str] = ()  # the devices that autopilot runs when there is no plan

    def at(self, step: float) -> datetime:
        return self.start + timedelta(seconds=round(step * STEP.seconds))

    def clock(self, step: int) -> str:
        return f"{self.home.local(self.at(step)):%H:%M}"

    def said(self, step: int) -> str:
        return timing.said(self.at(step), self.home.zone)

    def degrees(self, temperature_c: float) -> str:
        return units.shown(temperature_c, "C", self.home.temperature_unit)

    def spans(self, flags: Sequence[bool]) -> str:
        """Such as `01:00–03:15 and 04:00–05:00`."""
        found = [(first, stop) for first, stop, flag in runs(flags) if flag]
        if len(found) > _MOST_SPANS_NAMED:
            first, stop = found[0][0], found[-1][1]
            if stop - first > STEPS * 3 // 4:
                return f"in {len(found)} spells over the day"
            return f"in {len(found)} spells between {self.clock(first)} and {self.clock(stop)}"
        return wording.listing([f"{self.clock(first)}–{self.clock(stop)}" for first, stop in found])

    def hold(
        self, device: Device, action: str, first: float, stop: float, value: Value = None
    ) -> ActionRequest:
        return temporary(self.home, device, action, value, self.at(first), self.at(stop))

    def problem(self, **parts: Any) -> Problem:
        """No plan turns solar down, so only what the export limit cuts off can be curtailed."""
        limits = self.settings.import_limit_kw, self.settings.export_limit_kw
        most_in, most_out = (NO_LIMIT_KW if kw is None else kw for kw in limits)
        net_kw = [base - sun for base, sun in zip(self.base_load_kw, self.solar_kw, strict=True)]
        return Problem(
            step_minutes=STEP_MINUTES,
            import_price=self.prices.import_price,
            export_price=self.prices.export_price,
            base_load_kw=[max(kw, -most_out) for kw in net_kw],
            solar_kw=[max(0, -most_out - kw) for kw in net_kw],
            import_limit_kw=most_in,
            export_limit_kw=most_out,
            demand_charges=[
                PeakCharge(
                    price_per_kw=charge.price_per_kw,
                    peak_so_far_kw=charge.peak_so_far_kw,
                    applies=charge.applies,
                )
                for charge in self.prices.demand_charges
                if charge.price_per_kw > 0
            ],
            **parts,
        )


def temporary(
    home: Home, device: Device, action: str, value: Value, at: datetime | None, until: datetime
) -> ActionRequest:
    """An action that carries its own return to normal. A temperature is given in Celsius."""
    if (
        action.endswith("_temperature")
        and isinstance(value, int | float)
        and home.temperature_unit == "F"
    ):
        value = to_fahrenheit(value)
    return ActionRequest(
        device=device.id,
        action=action,
        value=value,
        at=at and at.isoformat(),
        until=until.isoformat(),
    )


def load_day(
    ctx: Context,
    start: datetime,
    settings: PlanSettings,
    planned: list[Device],
    also: Sequence[str] = (),
) -> Day:
    """The base load leaves out the planned devices' circuits, and those of the kinds in `also`."""
    ask_prices = GetPrices(start=start, steps=STEPS, step_minutes=STEP_MINUTES)
    prices = ctx.ask(ask_prices)
    kinds = [kind for kind in METERED_KINDS if kind in [*also, *(d.kind for d in planned)]]
    ask_forecast = GetForecast(
        start=start, steps=STEPS, step_minutes=STEP_MINUTES, exclude_kinds=kinds
    )
    nothing = [0.0] * STEPS
    basis = basis_of((ask_prices, prices))
    day = Day(ctx.home, start, settings, prices, nothing, nothing, {}, basis)
    if any(prices.estimated):
        day.notes.append(f"Prices {day.spans(prices.estimated)} are estimates: none are published.")
    try:
        forecast = ctx.ask(ask_forecast)
    except Refusal as refusal:
        if refusal.code != "NO_DATA":
            raise
        day.notes.append(
            "With no meter readings, the rest of the home's use and its solar are unknown: costs "
            "and peaks count only the planned devices."
        )
        return day
    day.base_load_kw, day.solar_kw = forecast.base_load_kw, forecast.solar_kw
    day.usual_kw = forecast.usual_kw
    day.basis = basis_of((ask_prices, prices), (ask_forecast, forecast))
    day.notes += forecast.notes
    if unmetered := [d.name for d in planned if d.kind in kinds and d.kind not in day.usual_kw]:
        day.notes.append(
            f"The readings do not tell {wording.listing(unmetered)} apart from the rest of the "
            "home, so the base load may count some of that use again."
        )
    return day


def outdoor_c(ctx: Context, start: datetime) -> list[float] | None:
    """By step, if the weather is known for every one."""
    first_hour = start.replace(minute=0)
    try:
        hourly = ctx.ask(GetWeather(start=first_hour, hours=25), timeout_s=5).temperature_c
    except Refusal:
        return None
    by_step = (hourly[(start.minute + step * STEP_MINUTES) // 60] for step in range(STEPS))
    known = [degrees for degrees in by_step if degrees is not None]
    return known if len(known) == STEPS else None


def next_step(instant: datetime) -> datetime:
    """The first quarter hour at or after an instant."""
    return datetime.fromtimestamp(-(-instant.timestamp() // STEP.seconds) * STEP.seconds, UTC)


def runs(values: Sequence[Item]) -> Iterator[tuple[int, int, Item]]:
    """Each stretch of equal values: its first step, the step after its last, and the value."""
    first = 0
    for value, group in groupby(values):
        stop = first + len(list(group))
        yield first, stop, value
        first = stop


def flows(problem: Problem, loads: dict[str, list[float]], battery_kw: list[float]) -> Schedule:
    """What the grid does when the devices draw this much."""
    demand = [sum(kw) for kw in zip(problem.base_load_kw, battery_kw, *loads.values(), strict=True)]
    net = [kw - solar for kw, solar in zip(demand, problem.solar_kw, strict=True)]
    return Schedule(
        import_kw=[max(0, kw) for kw in net],
        export_kw=[min(max(0, -kw), problem.export_limit_kw) for kw in net],
        curtail_kw=[max(0, -kw - problem.export_limit_kw) for kw in net],
        charge_kw=[max(0, kw) for kw in battery_kw],
        discharge_kw=[max(0, -kw) for kw in battery_kw],
        loads=loads,
    )
