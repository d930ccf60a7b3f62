"""Each day's planned, actual and baseline cost. Only energy is stored, and it is billed when asked.

The baseline is the same home with its devices left to themselves: a car or a pump takes the same
energy as soon as it can, thermostats stay put, and a battery stores spare solar for the home.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import groupby, pairwise

import numpy as np
from pydantic import BaseModel, Field

from homewatt.control.autopilot.memory import DAYS, DayRecord, Quarter, Steered, quarter_of
from homewatt.control.planning.home.day import STEP_HOURS
from homewatt.control.planning.points import Floats
from homewatt.control.proposals import timing
from homewatt.control.proposals.mandate import JOB_KINDS
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices
from homewatt.shared.contracts.autopilot import BillDays, GetMeteredUse
from homewatt.shared.domain.battery.policy import FOLLOW, Setting, Storage

_MARGIN = timedelta(days=3)  # a night's charge, or a battery's, reaches across a span's edges
_SAME_STAY_QUARTERS = 16  # a shorter gap is an outage, and not a new start
_FLAT_OUT, _NEAR_PERCENT = 0.9, 1  # a battery's charge comes in whole points


class LedgerDay(BaseModel):
    """Costs leave out fixed charges."""

    day: date
    planned: float = Field(description="By the day's first plan.")
    actual: float
    baseline: float
    saving: float
    estimated: bool = Field(
        description="Some of it has no readings yet, and rests on the forecast."
    )
    needs_met: int
    needs_missed: int


@dataclass
class Ledger:
    days: list[LedgerDay]
    devices: dict[str, Steered]


def ledger_of(ctx: Context, first: date, last: date, book: str = DAYS) -> Ledger:
    """Of the days among these on which autopilot steered something."""
    since, count = first - _MARGIN, (last - first + 2 * _MARGIN).days + 1
    page = ctx.records.page(DayRecord, book, limit=count, after=f"{book}{since - timedelta(1)}")
    for record in (found.value for found in page):  # the present quarter hour is not over
        record.quarters.pop(quarter_of(ctx.now, record.day, ctx.home), None)
    records = [f.value for f in page if f.value.quarters and f.value.day <= last + _MARGIN]
    shown = [record for record in records if first <= record.day <= last]
    if not shown:
        return Ledger([], {})
    origin, first, last = records[0].day, shown[0].day, shown[-1].day

    def index(day: date) -> int:
        return quarter_of(timing.instant_of(day, time(), ctx.home.zone), origin, ctx.home)

    metered = ctx.ask(GetMeteredUse(first_day=origin, last_day=records[-1].day))
    metered_kwh = np.array(metered.net_kwh, dtype=float)
    quarters = {index(r.day) + n: each for r in records for n, each in r.quarters.items()}
    devices = {name: device for record in records for name, device in record.devices.items()}
    per_reading = metered.reading_minutes // 15 if metered.reading_minutes in (30, 60) else 1
    _keep_within_the_meter(metered_kwh, per_reading, quarters, devices)
    actual, baseline = _versions(metered_kwh, per_reading, quarters, devices)
    planned = actual.copy()
    for record in records:
        for n in record.quarters:
            planned[index(record.day) + n] = record.planned_kwh[n]
    span = slice(index(first), index(last + timedelta(1)))
    net_kwh = {
        name: [None if np.isnan(kwh) else round(kwh, 5) for kwh in series[span].tolist()]
        for name, series in (("planned", planned), ("actual", actual), ("baseline", baseline))
    }
    costs = ctx.ask(BillDays(first_day=first, last_day=last, net_kwh=net_kwh)).costs
    midnights = [index(first + timedelta(n)) for n in range((last - first).days + 2)]
    start = timing.instant_of(origin, time(), ctx.home.zone)
    prices = np.array(ctx.ask(GetPrices(start=start, steps=len(metered_kwh))).import_price)
    put_off = _put_off_costs(midnights, quarters, devices, prices)
    costs["baseline"] = (costs["baseline"] - np.diff(put_off)).tolist()
    days = []
    for record in shown:
        cost = {name: round(each[(record.day - first).days], 2) for name, each in costs.items()}
        unread = np.isnan(metered_kwh[[index(record.day) + n for n in record.quarters]])
        days.append(
            LedgerDay(
                day=record.day,
                saving=round(cost["baseline"] - cost["actual"], 2),
                estimated=bool(unread.any()),
                needs_met=record.needs_met,
                needs_missed=record.needs_missed,
                **cost,
            )
        )
    return Ledger(days, {name: each for r in shown for name, each in r.devices.items()})


def _keep_within_the_meter(
    metered_kwh: Floats, per_reading: int, quarters: dict[int, Quarter], devices: dict[str, Steered]
) -> None:
    """A device that is on may draw nothing, so its assumed use is cut to what it can have had."""
    assumed = {name for name, device in devices.items() if device.is_assumed}
    batteries = {name for name, d in devices.items() if d.kind == "battery" and d.is_metered}
    for _, steps in groupby(sorted(quarters) if assumed else [], lambda n: n // per_reading):
        read = {n: quarters[n] for n in steps if not np.isnan(metered_kwh[n])}
        claimed_kwh = sum(each.kwh.get(name, 0) for each in read.values() for name in assumed)
        spare_solar_kwh = sum(max(0, -each.expected_kwh) for each in read.values())
        stored_kwh = sum(each.kwh.get(name, 0) for each in read.values() for name in batteries)
        most_kwh = max(0, float(metered_kwh[list(read)].sum()) + spare_solar_kwh - stored_kwh)
        for quarter in read.values() if claimed_kwh > most_kwh else []:
            for name in assumed & quarter.kwh.keys():
                quarter.kwh[name] *= most_kwh / claimed_kwh


def _unread_kwh(quarter: Quarter, devices: dict[str, Steered]) -> float:
    """The rest of the home, as forecast, unless a battery that followed it shows otherwise.

    Such a battery leaves nothing to the grid until it is empty, full or at its power.
    """
    real = {name: kwh for name, kwh in quarter.kwh.items() if devices[name].is_metered}
    name = next((name for name in real if devices[name].kind == "battery"), None)
    if name is None or not quarter.battery_follows or quarter.battery_percent is None:
        return quarter.expected_kwh
    battery, kwh, drawn_kwh = devices[name], real[name], sum(real.values())
    percent = quarter.battery_percent + 100 * kwh / (battery.capacity_kwh or 1)
    flat_out_kwh = _FLAT_OUT * battery.power_kw * STEP_HOURS
    grid_kwh = quarter.expected_kwh + drawn_kwh
    if percent > battery.reserve_percent + _NEAR_PERCENT and -kwh < flat_out_kwh:
        grid_kwh = min(0, grid_kwh)
    if percent < 100 - _NEAR_PERCENT and kwh < flat_out_kwh:
        grid_kwh = max(0, grid_kwh)
    return grid_kwh - drawn_kwh


def _versions(
    metered_kwh: Floats,
    per_reading: int,
    quarters: dict[int, Quarter],
    devices: dict[str, Steered],
) -> tuple[Floats, Floats]:
    """Import less export in each quarter hour: as it was, and with the devices left alone."""

    def as_read(kwh: Floats) -> Floats:
        """No finer than the meter, or the two would not cancel."""
        readings = np.arange(len(kwh)) // per_reading
        means = (np.bincount(readings, kwh) / np.bincount(readings))[readings]
        return np.where(np.isnan(metered_kwh), kwh, means)

    drawn_kwh = {name: np.zeros(len(metered_kwh)) for name in devices}
    expected_kwh = np.full(len(metered_kwh), np.nan)
    for n, quarter in quarters.items():
        expected_kwh[n] = _unread_kwh(quarter, devices)
        for name, kwh in quarter.kwh.items():
            drawn_kwh[name][n] = kwh
    nothing = np.zeros(len(metered_kwh))
    real_kwh = sum((drawn_kwh[name] for name in devices if devices[name].is_metered), nothing)
    rest_kwh = np.where(np.isnan(metered_kwh), expected_kwh, metered_kwh - as_read(real_kwh))
    steered = {name: device for name, device in devices.items() if not device.is_watched}
    batteries = {name: device for name, device in steered.items() if device.kind == "battery"}
    imagined = {n: Setting(*q.imagined_setting) for n, q in quarters.items() if q.imagined_setting}
    actual = rest_kwh + as_read(sum((drawn_kwh[name] for name in steered), nothing))
    baseline = rest_kwh.copy()
    for name, device in steered.items():
        if device.kind in JOB_KINDS:
            baseline += as_read(_unscheduled_kwh(name, device, drawn_kwh[name], quarters))
    for name, device in batteries.items():
        baseline += _battery_kwh(name, device, baseline, quarters, {})
        if imagined:  # a battery that was only watched is run against the meter here
            actual += _battery_kwh(name, device, actual, quarters, imagined)
    return actual, baseline


def _unscheduled_kwh(
    name: str, device: Steered, drawn_kwh: Floats, quarters: dict[int, Quarter]
) -> Floats:
    kwh = np.zeros(len(drawn_kwh))
    for stay in _stays(name, quarters):
        left_kwh = drawn_kwh[stay].sum()
        most_kwh = max(device.power_kw * STEP_HOURS, left_kwh / len(stay))
        kwh[stay] = (left_kwh - most_kwh * np.arange(len(stay))).clip(0, most_kwh)
    return kwh


def _put_off_costs(
    midnights: list[int], quarters: dict[int, Quarter], devices: dict[str, Steered], prices: Floats
) -> Floats:
    """At each midnight, what the baseline has paid for energy that autopilot is yet to buy.

    It is carried to the day of that purchase, or an evening would show a gain and its night a loss.
    """
    costs = np.zeros(len(midnights))
    for name, device in (each for each in devices.items() if each[1].kind in JOB_KINDS):
        drawn_kwh = np.zeros(len(prices))
        drawn_kwh[list(quarters)] = [quarter.kwh.get(name, 0) for quarter in quarters.values()]
        early_kwh = _unscheduled_kwh(name, device, drawn_kwh, quarters)
        for stay in _stays(name, quarters):
            for n in range(bisect_right(midnights, stay[0]), bisect_right(midnights, stay[-1])):
                passed = [quarter for quarter in stay if quarter < midnights[n]]
                ahead_kwh = (early_kwh[passed].cumsum() - drawn_kwh[passed].sum()).clip(0)
                costs[n] += np.diff(ahead_kwh, prepend=0) @ prices[passed]
    return costs


def _stays(name: str, quarters: dict[int, Quarter]) -> Iterator[list[int]]:
    """Each run of quarter hours from a plug-in or a deadline to the next."""
    ready = sorted(n for n, quarter in quarters.items() if name in quarter.ready)
    stay = ready[:1]
    for before, n in pairwise(ready):
        if name in quarters[before].arrived or n - before > _SAME_STAY_QUARTERS:
            yield stay
            stay = []
        stay.append(n)
    if stay:
        yield stay


def _battery_kwh(
    name: str,
    device: Steered,
    net_kwh: Floats,
    quarters: dict[int, Quarter],
    settings: dict[int, Setting],
) -> Floats:
    """With no setting it follows the home. Each unbroken stretch starts at the recorded charge."""
    reserve_kwh = device.capacity_kwh * device.reserve_percent / 100
    storage = Storage(device.capacity_kwh, device.power_kw, device.efficiency, reserve_kwh)
    kwh, stored_kwh, before = np.zeros(len(net_kwh)), 0.0, None
    for n, quarter in sorted(quarters.items()):
        if name not in quarter.kwh or quarter.battery_percent is None:
            continue
        if before is None or n - before > _SAME_STAY_QUARTERS:
            stored_kwh = device.capacity_kwh * min(100, quarter.battery_percent) / 100
        kwh[n], stored_kwh = storage.step(
            settings.get(n, FOLLOW), stored_kwh, net_kwh[n], STEP_HOURS
        )
        before = n
    return kwh
