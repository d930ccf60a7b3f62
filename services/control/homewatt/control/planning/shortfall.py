"""Why a problem has no schedule: how far short it falls, and what change would give it one."""

import math
from collections.abc import Callable
from typing import Any

from homewatt.control.planning.model import Model
from homewatt.control.planning.problem import Load, Problem, Shortfall, Solution
from homewatt.control.planning.search import search
from homewatt.shared.wording import listing

StepNamer = Callable[[int], str]

_NOTCH = 0.1  # kW or kWh: how finely a way out is sought


def plain_obstacle(problem: Problem, name_step: StepNamer) -> Solution | None:
    """Loads that would not fit their windows even with the house to themselves."""
    reasons, shortfalls, ways_out = [], [], []
    for load in problem.loads:
        window = problem.window(load)
        possible_kwh = len(window) * problem.step_hours * load.power_kw
        if problem.delivered_kwh(load) <= possible_kwh + 1e-7:
            continue
        shortfalls.append(_shortfall(load, possible_kwh))
        reasons.append(_short_by(shortfalls[-1]))
        end = name_step(problem.steps)
        if load.earliest_step >= problem.steps:
            reasons.append(f"Its window opens after the plan ends, at {end}.")
            ways_out.append(f"Plan {load.name} nearer the time, or open its window before {end}.")
            continue
        hours = len(window) * problem.step_hours
        reasons.append(f"Its window within the plan is {hours:g} h, at {load.power_kw:g} kW.")
        length = problem.run_steps(load)
        if window.start + length <= problem.steps:
            ways_out.append(f"Let {load.name} finish by {name_step(window.start + length)}.")
        if window.stop >= length:
            ways_out.append(f"Let {load.name} start at {name_step(window.stop - length)}.")
        ways_out.append(_ask_for_less(load, possible_kwh))
    if not reasons:
        return None
    return Solution(
        feasible=False, reason=" ".join(reasons), shortfalls=shortfalls, ways_out=ways_out
    )


def explain(problem: Problem, name_step: StepNamer, deadline: float) -> Solution:
    """Try one change at a time. Each way out that is offered has been seen to have a schedule."""
    free = [0.0] * problem.steps
    unpriced = problem.model_copy(
        update={"import_price": free, "export_price": free, "demand_charges": []}
    )

    def works(**changes: Any) -> bool:
        program = Model(unpriced.model_copy(update=changes)).program
        return search(program, deadline, first_will_do=True).values is not None

    reasons, shortfalls, ways_out = [], [], []
    limit_kw = _least_import_limit(problem, works)
    if limit_kw is not None:
        ways_out.append(f"Raise the import limit to {_figure(limit_kw)} kW.")
    if problem.loads and works(loads=[]):
        names = listing([load.name for load in problem.loads])
        reasons.append(
            f"The import limit of {problem.import_limit_kw:g} kW leaves too little for {names}."
        )
        for load in sorted(problem.loads, key=lambda load: -load.energy_kwh):
            if found := _give_way(problem, load, works, name_step):
                shortfalls.append(found[0])
                reasons.append(_short_by(found[0]))
                ways_out += found[1]
                break
    elif problem.zones and works(loads=[], zones=[]):
        names = listing([zone.name for zone in problem.zones])
        reasons.append(f"{names} cannot stay within the comfort band on the power available.")
        ways_out.append("Widen the comfort band.")
    elif problem.battery and works(loads=[], zones=[], battery=None):
        reasons.append("The battery cannot reach the charge asked of it in the time available.")
        ways_out.append("Ask for a final charge nearer to its present one.")
    else:
        reasons.append(_base_load_obstacle(problem, name_step))
    return Solution(
        feasible=False,
        reason=" ".join(reasons),
        shortfalls=shortfalls,
        ways_out=ways_out or ["Loosen the limits, or schedule fewer loads."],
    )


def _least_import_limit(problem: Problem, works: Callable[..., bool]) -> float | None:
    most_kw = max(problem.base_load_kw) + (problem.battery.charge_kw if problem.battery else 0)
    most_kw += sum(load.power_kw for load in problem.loads)
    most_kw += sum(zone.power_kw for zone in problem.zones)
    notches = _nearest_that_works(
        math.floor(problem.import_limit_kw / _NOTCH),
        math.ceil(most_kw / _NOTCH),
        lambda notches: works(import_limit_kw=notches * _NOTCH),
    )
    return None if notches is None else notches * _NOTCH


def _give_way(
    problem: Problem, load: Load, works: Callable[..., bool], name_step: StepNamer
) -> tuple[Shortfall, list[str]] | None:
    """What this load could have if the others had all they asked for."""

    def works_with(**changes: Any) -> bool:
        changed = load.model_copy(update=changes)
        return works(loads=[changed if other is load else other for other in problem.loads])

    notch_kwh = _NOTCH if load.mode == "variable" else load.power_kw * problem.step_hours
    notches = _nearest_that_works(
        math.ceil(load.energy_kwh / notch_kwh), 0, lambda n: works_with(energy_kwh=n * notch_kwh)
    )
    if notches is None:
        return None
    possible_kwh = notches * notch_kwh
    ways_out = [_ask_for_less(load, possible_kwh)]
    window = problem.window(load)
    later = _nearest_that_works(window.stop, problem.steps, lambda n: works_with(deadline_step=n))
    if later is not None:
        ways_out.append(f"Let {load.name} finish by {name_step(later)}.")
    sooner = _nearest_that_works(window.start, 0, lambda n: works_with(earliest_step=n))
    if sooner is not None:
        ways_out.append(f"Let {load.name} start at {name_step(sooner)}.")
    return _shortfall(load, possible_kwh), ways_out


def _nearest_that_works(failing: int, furthest: int, works: Callable[[int], bool]) -> int | None:
    if failing == furthest or not works(furthest):
        return None
    while abs(furthest - failing) > 1:
        middle = (failing + furthest) // 2
        failing, furthest = (failing, middle) if works(middle) else (middle, furthest)
    return furthest


def _base_load_obstacle(problem: Problem, name_step: StepNamer) -> str:
    for step, (base, solar) in enumerate(zip(problem.base_load_kw, problem.solar_kw, strict=True)):
        if base - solar > problem.import_limit_kw:
            return (
                f"At {name_step(step)} the base load alone needs {base - solar:.2f} kW, above "
                f"the import limit of {problem.import_limit_kw:g} kW."
            )
        if -base > problem.export_limit_kw:
            return (
                f"At {name_step(step)} there is {-base:.2f} kW to export, above the export limit "
                f"of {problem.export_limit_kw:g} kW."
            )
    return "No schedule meets every need, and the time limit ended the search for the cause."


def _ask_for_less(load: Load, possible_kwh: float) -> str:
    if load.mode == "one_run" or not possible_kwh:
        return f"Leave {load.name} out."
    return f"Ask for {_figure(possible_kwh)} kWh for {load.name}."


def _shortfall(load: Load, possible_kwh: float) -> Shortfall:
    return Shortfall(
        load=load.name,
        needed_kwh=round(load.energy_kwh, 3),
        possible_kwh=round(possible_kwh, 3),
        short_kwh=round(load.energy_kwh - possible_kwh, 3),
    )


def _short_by(shortfall: Shortfall) -> str:
    return (
        f"{shortfall.load} can get at most {_figure(shortfall.possible_kwh)} kWh, "
        f"{_figure(shortfall.short_kwh)} short of the {_figure(shortfall.needed_kwh)} kWh needed."
    )


def _figure(value: float) -> str:
    return f"{round(value, 3):g}"
