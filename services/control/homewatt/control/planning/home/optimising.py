"""From a day's needs to what each device will be told, checked as the devices will carry it out.

The solver's answer is a power for every step, but a thermostat takes setpoints and a person reads
the list of actions. So each heat store is turned into a few setpoints and the rest is solved again
around what those draw; then neighbouring steps are evened out where that costs next to nothing.
"""

import time
from dataclasses import dataclass
from itertools import pairwise

from homewatt.control.planning.home.day import STEP_HOURS, STEPS, Day, flows, runs
from homewatt.control.planning.home.thermal import HeatStore
from homewatt.control.planning.problem import Problem, Schedule, Solution
from homewatt.control.planning.solver import solve
from homewatt.control.planning.validator import cost_of, violations
from homewatt.shared.errors import Invalid

_TIME_LIMIT_S = 10
_ACTION_WORTH_KWH = 0.1  # one more action must save what this much energy costs
_LATENESS = 2e-5  # of the mean price, for each step


@dataclass(frozen=True)
class Optimised:
    loads_kw: dict[str, list[float]]
    battery_kw: list[float]
    setpoints_c: dict[str, list[float]]
    optimal: bool


class Optimiser:
    def __init__(self, day: Day) -> None:
        self._day, self._deadline = day, time.monotonic() + _TIME_LIMIT_S
        self._mean_price = sum(map(abs, day.prices.import_price)) / STEPS or 0.01
        self._action_cost = _ACTION_WORTH_KWH * self._mean_price

    def solve(self, problem: Problem) -> Solution:
        """Of equally cheap times the latest wins, which keeps runs whole and tanks hot."""
        nudges = [self._mean_price * _LATENESS * (STEPS - step) for step in range(STEPS)]
        nudged = {
            name: [price + nudge for price, nudge in zip(prices, nudges, strict=True)]
            for name, prices in problem
            if name in ("import_price", "export_price")
        }
        time_limit_s = max(0.3, (self._deadline - time.monotonic()) / 4)
        hurried = problem.model_copy(update=nudged | {"time_limit_s": time_limit_s})
        return solve(hurried, self._day.said)

    def realise(self, problem: Problem, solution: Solution, stores: list[HeatStore]) -> Optimised:
        fixed, setpoints_c, optimal = problem, {}, solution.optimal
        for store in stores:
            name = store.device.name
            setpoints_c[name], fixed, solution = self._fix(store, fixed, schedule_of(solution))
            optimal &= solution.optimal
        schedule = schedule_of(solution)
        loads = {name: [round(kw, 4) for kw in series] for name, series in schedule.loads.items()}
        loads |= {s.device.name: s.replay(setpoints_c[s.device.name])[0] for s in stores}
        rates = zip(schedule.charge_kw, schedule.discharge_kw, strict=True)
        battery_kw = [round(charge - discharge, 4) + 0.0 for charge, discharge in rates]
        for series in [battery_kw, *(loads[x.name] for x in problem.loads if x.mode == "variable")]:
            self._even_out(series, problem, loads, battery_kw)
        if broken := violations(problem, flows(problem, loads, battery_kw)):
            raise Invalid(
                f"The plan failed its check ({broken[0]}), so it is not offered. Plan fewer "
                "devices, or loosen a limit.",
                code="INVALID_PLAN",
            )
        return Optimised(loads, battery_kw, setpoints_c, optimal)

    def _fix(
        self, store: HeatStore, problem: Problem, schedule: Schedule
    ) -> tuple[list[float], Problem, Solution]:
        """The store's best setpoints, the problem with their draw in its base, and its solution."""
        name, options = store.device.name, []
        zones = [zone for zone in problem.zones if zone.name != name]
        for setpoints in store.ways_to_follow(schedule.loads[name]):
            drawn = zip(problem.base_load_kw, store.replay(setpoints)[0], strict=True)
            fixed = problem.model_copy(
                update={"zones": zones, "base_load_kw": list(map(sum, drawn))}
            )
            solution = self.solve(fixed)
            if solution.cost is not None:
                score = solution.cost + self._action_cost * len(list(runs(setpoints)))
                options.append((score, (setpoints, fixed, solution)))
        if not options:
            raise Invalid(
                f"No setpoints keep {name} in its band and the home within its import limit. "
                f"Raise the limit, or leave {name} out.",
                code="INFEASIBLE_PLAN",
            )
        return min(options, key=lambda option: option[0])[1]

    def _even_out(
        self,
        kw: list[float],
        problem: Problem,
        loads: dict[str, list[float]],
        battery_kw: list[float],
    ) -> None:
        """`kw` is one of the series given, and is changed in place."""
        cost, refused = cost_of(problem, flows(problem, loads, battery_kw)), set()
        while True:
            pairs = ((a[0], b[1]) for a, b in pairwise(runs(kw)) if a[2] * b[2] > 0)
            if (pair := next((pair for pair in pairs if pair not in refused), None)) is None:
                return
            steps = slice(*pair)
            before = kw[steps]
            kw[steps] = [round(sum(before) / len(before), 4)] * len(before)
            schedule = flows(problem, loads, battery_kw)
            evened_cost = cost_of(problem, schedule)
            if evened_cost - cost > self._action_cost * STEP_HOURS or violations(problem, schedule):
                kw[steps] = before
                refused.add(pair)
            else:
                cost = evened_cost


def schedule_of(solution: Solution) -> Schedule:
    if solution.schedule is None:
        raise Invalid(
            " ".join([solution.reason or "", "Any one of these would help:", *solution.ways_out]),
            code="INFEASIBLE_PLAN",
            shortfalls=[shortfall.model_dump() for shortfall in solution.shortfalls],
            ways_out=solution.ways_out,
        )
    return solution.schedule
