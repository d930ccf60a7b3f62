"""The demo home's tariff and synthetic readings: a year at first, then each day as it ends."""

from datetime import date, datetime, time, timedelta

import numpy as np

from homewatt.analysis.readings.recent_cache import RecentCache
from homewatt.analysis.readings.series import Floats, Readings, Series
from homewatt.analysis.readings_store import find_import, merge_readings, standing_id
from homewatt.analysis.tariffs import catalogue
from homewatt.analysis.tariffs.store import update_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeCreated
from homewatt.shared.contracts.occupant import DemoReadings, GetDemoReadings
from homewatt.shared.messages import Event
from homewatt.shared.records import Later
from homewatt.shared.skills import listener

IMPORT_NAME = "Synthetic demo readings"
_DAY, _YEAR = timedelta(days=1), timedelta(days=365)


class DemoDayEnded(Event):
    """A timer, at each local midnight."""


@listener
def seed_demo_tariff(ctx: Context, _: HomeCreated) -> None:
    """Before the readings, which wait on another service: a failure holds up later listeners."""
    if ctx.home.template:
        update_tariff(ctx, lambda present: present or catalogue.example(catalogue.DEMO))


@listener
def seed_demo_readings(ctx: Context, _: HomeCreated) -> None:
    if ctx.home.template:
        _fill_to_yesterday(ctx, ctx.today - _YEAR)


@listener
def extend_demo_readings(ctx: Context, _: DemoDayEnded) -> None:
    """Stops for good once the synthetic readings have been undone."""
    stored = find_import(ctx, standing_id(IMPORT_NAME))
    if stored and (days := stored.days(ctx)):
        present = ctx.in_home(ctx.home)  # after days away, catch up in one step
        _fill_to_yesterday(present, max(days[1] + _DAY, present.today - _YEAR))


def _fill_to_yesterday(ctx: Context, first_day: date) -> None:
    ctx.commit(Later(datetime.combine(ctx.today + _DAY, time(), ctx.home.zone), DemoDayEnded()))
    if first_day < ctx.today:
        merge_readings(ctx, _simulated(ctx, first_day, ctx.today - _DAY), IMPORT_NAME)


def _simulated(ctx: Context, first_day: date, last_day: date) -> Readings:
    """Each sandbox of an evaluation needs the same year, and sending it costs more than storing."""
    kept, key = ctx.resource(_sandbox_year), f"{first_day} {last_day} {ctx.home.timezone}"
    readings = kept.get(key)
    if readings is None:
        readings = _metered(ctx.ask(GetDemoReadings(first_day=first_day, last_day=last_day)))
        if ctx.home.clock and first_day == ctx.today - _YEAR:
            kept.put(key, readings, size_bytes=0)
    return readings


def _sandbox_year(_: object) -> RecentCache[Readings]:
    return RecentCache(most_bytes=0, most_entries=1)


def _metered(demo: DemoReadings) -> Readings:
    """The simulated home's power is steady within a step, so its meter sees the net."""
    step_s = 60 * demo.step_minutes
    start_s = int(demo.start.timestamp()) + step_s * np.arange(len(demo.consumption_kwh))
    end_s = start_s + step_s

    def series(kwh: list[float] | Floats) -> Series:
        return Series(start_s, end_s, np.asarray(kwh, dtype=np.float64))

    consumption, solar = series(demo.consumption_kwh), series(demo.solar_kwh)
    return Readings(
        imported=series(np.maximum(consumption.kwh - solar.kwh, 0)),
        exported=series(np.maximum(solar.kwh - consumption.kwh, 0)),
        solar=solar,
        consumption=consumption,
        circuits={name: series(kwh) for name, kwh in demo.circuits_kwh.items()},
    )
