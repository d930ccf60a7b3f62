"""Why a problem has no schedule: how far short it falls, and what change would give it one."""

import math
from collections.abc import Callable
from typing import Any

from homewatt.control.planning.model import Model
from homewatt.control.planning.problem import Load, Problem, Shortfall, Solution
from homewatt.control.planning.search import search
from homewatt.shared.domain.wording import listing

StepNamer = Callable[[int], str]

_NOTCH = 0.1  # kW or kWh: how finely a way out is sought


def explain(problem: Problem, name_step: StepNamer, deadline: float) -> Solution:
    """Try one change at a time. Each way out that is offered has been seen to have a schedule."""
    free = [0.0] * problem.steps
    unpriced = problem.repriced(free, free).model_copy(update={"demand_charges": []})

    def works(**changes: Any) -> bool:
        changed = unpriced.model_copy(update=changes)
        if changed.cramped_loads():
            return False
        return search(Model(changed).program, deadline, first_will_do=True).values is not None

    if not (cramped := problem.cramped_loads()):
        return _too_little_power(problem, works, name_step)
    fitted = [
        load.model_copy(update={"energy_kwh": problem.room_kwh(load)}) if load in cramped else load
        for load in problem.loads
    ]
    reasons, shortfalls, ways_out = [], [], []
    for load in cramped:
        loads = [load if other.name == load.name else other for other in fitted]
        found = _too_little_time(
            problem.model_copy(update={"loads": loads}), load, works, name_step
        )
        reasons += [found.reason or ""]
        shortfalls += found.shortfalls
        ways_out += found.ways_out
    return Solution(
        feasible=False, reason=" ".join(reasons), shortfalls=shortfalls, ways_out=ways_out
    )


def _too_little_time(
    problem: Problem, load: Load, works: Callable[..., bool], name_step: StepNamer
) -> Solution:
    """For a load that would not fit even with the house to itself."""
    shortfall, end = _shortfall(load, problem.room_kwh(load)), name_step(problem.steps)
    hours = shortfall.possible_kwh / load.power_kw
    limited = "" if load.max_price is None else " and its price limit"
    why = f"Its window within the plan{limited} is {_figure(hours)} h, at {load.power_kw:g} kW."
    if load.earliest_step >= problem.steps:
        why = f"Its window opens after the plan ends, at {end}."
        ways_out = [f"Plan {load.name} nearer the time, or open its window before {end}."]
    elif found := _give_way(problem, load, works, name_step):
        ways_out = found[1]
        if found[0].possible_kwh < shortfall.possible_kwh - _NOTCH:
            shortfall = found[0]
            why += f" The import limit of {problem.import_limit_kw:g} kW takes away more."
    else:
        why += " The rest has no schedule either."
        ways_out = [f"Leave {load.name} out, to see what else is in the way."]
    reason = f"{_short_by(shortfall)} {why}"
    return Solution(feasible=False, reason=reason, shortfalls=[shortfall], ways_out=ways_out)


def _too_little_power(
    problem: Problem, works: Callable[..., bool], name_step: StepNamer
) -> Solution:
    reasons, shortfalls, ways_out = [], [], []
    limit_kw = _least_import_limit(problem, works)
    if limit_kw is not None:
        ways_out.append(f"Raise the import limit to {_figure(limit_kw)} kW.")
    if problem.loads and works(loads=[]):
        names = listing([load.name for load in problem.loads])
        reasons.append(
            f"The import limit of {problem.import_limit_kw:g} kW leaves too little for {names}."
        )
        for load in sorted(problem.loads, key=lambda load: (load.priority, -load.energy_kwh)):
            if found := _give_way(problem, load, works, name_step):
                shortfalls.append(found[0])
                reasons.append(_short_by(found[0]))
                if load.min_power_kw:
                    reasons.append(f"It cannot run at less than {load.min_power_kw:g} kW.")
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
    prices = sorted({problem.stated_price[step] for step in problem.too_dear(load)})
    enough = _nearest_that_works(-1, len(prices) - 1, lambda n: works_with(max_price=prices[n]))
    if enough is not None:
        price = math.ceil(round(prices[enough] * 1000, 6)) / 1000
        ways_out.append(f"Raise the price limit of {load.name} to {price:g} a kWh.")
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
