"""The planner beside EMHASS: CPU time to build a problem and solve it once, imports excluded.

    python -m benchmarks.bench_planner [FOLDER of case files]

Homewatt's time includes reading the case, validating the schedule and, where there is none,
finding the ways out. The optimum comes from a separate textbook model.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.peers import peer_python
from benchmarks.plan_cases import Case, generated_cases
from homewatt.control.planning.problem import Problem, Schedule, Solution
from homewatt.control.planning.solver import solve
from homewatt.control.planning.validator import cost_of, violations
from services.control.tests.textbook import least_cost

RUNS = 3
TEXTBOOK_LIMIT_S = 15


def ours(case: Case) -> tuple[float, Solution]:
    began = time.process_time()
    solution = solve(Problem(**case))
    return time.process_time() - began, solution


def theirs(peer: "subprocess.Popen[str]", case: Case) -> tuple[float, str]:
    assert peer.stdin and peer.stdout
    print(json.dumps(case), file=peer.stdin, flush=True)
    reply, problem = json.loads(peer.stdout.readline()), Problem(**case)
    schedule = Schedule(**reply["schedule"])
    cost = "invalid" if violations(problem, schedule) else f"{cost_of(problem, schedule):.4f}"
    return reply["seconds"], cost


def judged(case: Case, solution: Solution) -> tuple[bool, str]:
    """Where the textbook model runs out of time, its best cost is marked with a `?`."""
    found = least_cost(case, TEXTBOOK_LIMIT_S)
    if found is None or solution.cost is None:
        return found is None and not solution.feasible, "none" if found is None else "exists"
    best, bound = found
    close = solution.optimal and solution.cost <= best + max(0.01, 0.001 * abs(best))
    return close, f"{best:.4f}{'?' if best - bound > 1e-3 else ''}"


def main() -> None:
    cases = generated_cases()
    warm_up = next(iter(cases.values()))
    if len(sys.argv) > 1:
        files = sorted(Path(sys.argv[1]).glob("*.json"))
        cases = {file.stem: json.loads(file.read_text()) for file in files}
        if not cases:
            sys.exit(f"{sys.argv[1]} holds no .json cases. Name a folder that does.")
    command = [peer_python("emhass==0.18.7"), Path(__file__).with_name("emhass_peer.py")]
    ratios, accurate = [], 0
    row = "{:<46}{:>10}{:>11}{:>8}{:>10}{:>10}{:>13}".format
    print(row("case", "ours, ms", "EMHASS, ms", "ratio", "optimum", "our cost", "EMHASS cost"))
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        ours(warm_up), theirs(peer, warm_up)
        for name, case in cases.items():
            mine, peers = zip(*((ours(case), theirs(peer, case)) for _ in range(RUNS)), strict=True)
            our_s, their_s = (median(run[0] for run in runs) for runs in (mine, peers))
            solution = mine[0][1]
            close, optimum = judged(case, solution)
            ratios.append(their_s / our_s)
            accurate += close
            times = f"{1000 * our_s:.1f}", f"{1000 * their_s:.0f}", f"{ratios[-1]:.1f}x"
            cost = "none" if solution.cost is None else f"{solution.cost:.4f}"
            print(row(name, *times, optimum, cost, peers[0][1]), flush=True)
    mean = geometric_mean(ratios)
    for figure, target, met in (
        (f"Geometric mean: {mean:.1f}x faster", "5x", mean >= 5),
        (f"Least: {min(ratios):.1f}x faster", "1x", min(ratios) >= 1),
        (f"Within 0.1% or 0.01: {accurate} of {len(cases)}", "all", accurate == len(cases)),
    ):
        print(f"{figure} (target {target}): {'met' if met else 'missed'}")


if __name__ == "__main__":
    main()
