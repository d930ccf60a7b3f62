"""Checking and pricing a schedule from the problem's statement alone, apart from the solver."""

import math
from collections.abc import Iterator

from homewatt.control.planning.problem import Battery, Load, Problem, Schedule, Zone

_SLACK = 1e-3  # kW, kWh or degrees


def violations(problem: Problem, schedule: Schedule) -> list[str]:
    """Every rule that the schedule breaks."""
    names = {load.name for load in problem.loads} | {zone.name for zone in problem.zones}
    series = [*schedule.model_dump(exclude={"loads"}).values(), *schedule.loads.values()]
    if set(schedule.loads) != names or any(len(kw) != problem.steps for kw in series):
        return ["it does not cover each load and step"]
    found = list(_house(problem, schedule))
    for load in problem.loads:
        found += _load(problem, load, schedule.loads[load.name])
    for zone in problem.zones:
        found += _zone(problem, zone, schedule.loads[zone.name])
    if problem.battery:
        found += _battery(problem, problem.battery, schedule)
    return found


def cost_of(problem: Problem, schedule: Schedule) -> float:
    """Energy bought less energy sold, plus any rise in demand charges."""
    bought = sum(kw * p for kw, p in zip(schedule.import_kw, problem.import_price, strict=True))
    sold = sum(kw * p for kw, p in zip(schedule.export_kw, problem.export_price, strict=True))
    cost = (bought - sold) * problem.step_hours
    for charge in problem.demand_charges:
        counted = [kw for kw, on in zip(schedule.import_kw, charge.applies, strict=True) if on]
        cost += charge.price_per_kw * max(0, max(counted, default=0) - charge.peak_so_far_kw)
    return cost


def temperatures_c(zone: Zone, power_kw: list[float], step_hours: float) -> list[float]:
    """At the end of each step."""
    closed, now, found = 1 - math.exp(-step_hours / zone.time_constant_hours), zone.start_c, []
    for unconditioned, kw in zip(zone.unconditioned_c, power_kw, strict=True):
        now += closed * (unconditioned - now) + zone.degrees_per_kwh * kw * step_hours
        found.append(now)
    return found


def _within(value: float, low: float, high: float) -> bool:
    return low - _SLACK <= value <= high + _SLACK


def _house(problem: Problem, schedule: Schedule) -> Iterator[str]:
    battery = problem.battery
    for step, (base, solar) in enumerate(zip(problem.base_load_kw, problem.solar_kw, strict=True)):
        bought, sold = schedule.import_kw[step], schedule.export_kw[step]
        charge, discharge = schedule.charge_kw[step], schedule.discharge_kw[step]
        curtailed = schedule.curtail_kw[step]
        used = base + charge + sum(kw[step] for kw in schedule.loads.values())
        rules = {
            "the import limit": _within(bought, 0, problem.import_limit_kw),
            "the export limit": _within(sold, 0, problem.export_limit_kw),
            "the solar available": _within(curtailed, 0, solar),
            "the charging limit": _within(charge, 0, battery.charge_kw if battery else 0),
            "the discharging limit": _within(discharge, 0, battery.discharge_kw if battery else 0),
            "the power balance": _within(bought + solar - curtailed + discharge - sold, used, used),
            "one direction at a time": max(min(bought, sold), min(charge, discharge)) <= _SLACK,
            "the ban on exporting stored energy": not battery
            or battery.may_export
            or discharge <= used - min(base, 0) + _SLACK,
        }
        yield from (f"step {step} breaks {rule}" for rule, holds in rules.items() if not holds)


def _load(problem: Problem, load: Load, power_kw: list[float]) -> Iterator[str]:
    on = [step for step, kw in enumerate(power_kw) if kw > min(_SLACK, load.power_kw / 2)]
    due_kwh = problem.delivered_kwh(load)
    rules = {
        "power": all(_within(kw, 0, load.power_kw) for kw in power_kw),
        "energy": _within(sum(power_kw) * problem.step_hours, due_kwh, due_kwh),
        "window": all(load.earliest_step <= step < load.deadline_step for step in on),
        "price limit": load.max_price is None
        or all(problem.stated_price[step] <= load.max_price + 1e-9 for step in on),
        "blocked steps": not set(on) & set(load.blocked_steps),
        "least power" if load.mode == "variable" else "full power": all(
            power_kw[step] >= load.least_kw - _SLACK for step in on
        ),
        "limit on starts": not load.max_starts
        or len(set(on) - {step + 1 for step in on}) <= load.max_starts,
        "single run": load.mode != "one_run" or not on or on[-1] - on[0] + 1 == len(on),
    }
    yield from (f"{load.name} breaks its {rule}" for rule, holds in rules.items() if not holds)


def _zone(problem: Problem, zone: Zone, power_kw: list[float]) -> Iterator[str]:
    if not all(_within(kw, 0, zone.power_kw) for kw in power_kw):
        yield f"{zone.name} breaks its power"
    if not all(
        map(_within, temperatures_c(zone, power_kw, problem.step_hours), zone.min_c, zone.max_c)
    ):
        yield f"{zone.name} leaves its comfort band"


def _battery(problem: Problem, battery: Battery, schedule: Schedule) -> Iterator[str]:
    soc = battery.soc_start
    low, high = soc, soc
    for step in range(problem.steps):
        low, high = min(battery.soc_min, max(low, soc)), max(battery.soc_max, min(high, soc))
        gained_kw = schedule.charge_kw[step] * battery.charge_efficiency
        lost_kw = schedule.discharge_kw[step] / battery.discharge_efficiency
        soc += (gained_kw - lost_kw) * problem.step_hours / battery.capacity_kwh
        if not _within(soc, low, high):
            yield f"step {step} takes the battery out of its range"
    if battery.soc_end is not None and not _within(soc, battery.soc_end, battery.soc_end):
        yield "the battery ends at the wrong charge"
