"""Self-contained scheduling: no home's data is read and no device is touched."""

from homewatt.control.planning.problem import Problem, Solution
from homewatt.shared.context import Context
from homewatt.shared.skills import skill


@skill("read", "POST /v1/schedules/solve")
def solve_schedule(ctx: Context, problem: Problem) -> Solution:
    """Find the least-cost schedule for loads, solar and a battery, or say why there is none."""
    from homewatt.control.planning.solver import solve

    return solve(problem)
