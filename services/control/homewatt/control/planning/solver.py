"""Solving a problem: a validated schedule, or why there is none."""

import logging
import math
import time

from homewatt.control.planning.model import Model
from homewatt.control.planning.problem import Problem, Solution
from homewatt.control.planning.search import search
from homewatt.control.planning.shortfall import StepNamer, explain
from homewatt.control.planning.validator import cost_of, violations
from homewatt.shared.domain.wording import count
from homewatt.shared.errors import Invalid, Unavailable

_log = logging.getLogger(__name__)


def solve(
    problem: Problem, name_step: StepNamer = "step {}".format, *, explained: bool = True
) -> Solution:
    """The least-cost schedule. `name_step` words the start of a step in explanations."""
    deadline = time.monotonic() + problem.time_limit_s
    if problem.cramped_loads():
        return explain(problem, name_step, deadline) if explained else Solution(feasible=False)
    model = Model(problem)
    outcome = search(model.program, deadline)
    if outcome.values is None:
        if outcome.finished:
            return explain(problem, name_step, deadline) if explained else Solution(feasible=False)
        raise Unavailable(
            f"No schedule was found in {problem.time_limit_s:g} s, though one may exist. Allow "
            "more time, or use fewer loads or longer steps.",
            code="TIME_LIMIT",
        )

    schedule = model.schedule(outcome.values)
    if broken := violations(problem, schedule):
        _log.error("A schedule failed validation: %s", broken[:5])
        raise Invalid(
            f"The schedule that was found failed its check ({broken[0]}), so it is not offered. "
            "Check that powers and energies are in kW and kWh.",
            code="INVALID_PLAN",
        )
    cost = cost_of(problem, schedule)
    notes = _rounding_notes(problem)
    if not outcome.finished:
        notes.append("The time limit was reached: this is the best valid schedule found by then.")
    return Solution(
        feasible=True,
        optimal=outcome.finished,
        cost=round(cost, 6),
        lower_bound=round(min(cost, outcome.lower_bound), 6)
        if math.isfinite(outcome.lower_bound)
        else None,
        peak_kw=max(schedule.import_kw),
        schedule=schedule,
        notes=notes,
    )


def _rounding_notes(problem: Problem) -> list[str]:
    return [
        f"{load.name} needs {load.energy_kwh / load.least_kw:.3g} h, rounded up to "
        f"{count(problem.run_steps(load), 'step')} of {problem.step_minutes} minutes "
        f"({problem.delivered_kwh(load):.3g} kWh)."
        for load in problem.loads
        if problem.delivered_kwh(load) > load.energy_kwh + 0.005
    ]
