"""Settling a program's choices.

The relaxation is tight, so a short branch-and-bound on HiGHS's warm-started simplex nearly always
ends before HiGHS's integer solver would have finished presolving. That solver, with its cuts and
heuristics, takes over on the problems that remain.
"""

import heapq
import math
import time
from dataclasses import dataclass

import highspy
import numpy as np

from homewatt.control.planning.points import Floats
from homewatt.control.planning.program import Program

# A little inside the promised 0.01 or 0.1%, to leave room for rounding.
_ABSOLUTE_GAP, _RELATIVE_GAP = 0.0095, 0.00095
_MOST_NODES = 1500
_UNUSED = 1e-6
_Status = highspy.HighsModelStatus


@dataclass(frozen=True)
class Outcome:
    """With `finished`, the values are within the gap, or there are none to be had."""

    values: Floats | None
    lower_bound: float
    finished: bool


def search(program: Program, deadline: float, *, first_will_do: bool = False) -> Outcome:
    """`deadline` is on the `time.monotonic` clock."""
    if not program.column_count:
        return Outcome(None, math.inf, finished=True)
    tree = _Tree(program, deadline)
    if first_will_do and (rounded := tree.round()) is not None:
        return Outcome(rounded, -math.inf, finished=False)
    outcome = tree.explore(first_will_do)
    if outcome.finished or time.monotonic() >= deadline:
        return outcome
    return outcome if first_will_do and outcome.values is not None else tree.hand_over(outcome)


class _Tree:
    """A node is the set of sides that it bans."""

    def __init__(self, program: Program, deadline: float) -> None:
        self._deadline, self._highs = deadline, program.relaxation()
        self._side_count = 2 * program.choice_count
        self._side, self._column = program.sides()
        _, self._low, self._high = program.bounds()
        self._applied_high = self._high
        self._best_cost = math.inf

    def round(self) -> Floats | None:
        """Settle the clearest half of the open choices at a time, and fewer where that fails."""
        banned: tuple[int, ...] = ()
        batch: list[int] = []
        while (status := self._relax((*banned, *batch))) != _Status.kTimeLimit:
            if status != _Status.kOptimal:
                if not batch:
                    break
                if len(batch) == 1:
                    banned += (batch[0] ^ 1,)
                batch = batch[: len(batch) // 2]
                continue
            banned, values = (*banned, *batch), np.array(self._highs.getSolution().col_value)
            use = self._use(values)
            torn = use.min(axis=1)
            unsettled = np.flatnonzero(torn > _UNUSED)
            if not len(unsettled):
                return values
            clearest = unsettled[np.argsort(torn[unsettled])][: (len(unsettled) + 1) // 2]
            batch = (2 * clearest + use[clearest].argmin(axis=1)).tolist()
        return None

    def explore(self, first_will_do: bool) -> Outcome:
        """Dive to a schedule, then restart from whichever open node has the least bound."""
        best, cutoff, least_closed = None, math.inf, math.inf
        waiting: list[tuple[float, int, tuple[int, ...]]] = []
        node: tuple[float, tuple[int, ...]] | None = (-math.inf, ())
        for visited in range(_MOST_NODES):
            if node is None:
                if not waiting or waiting[0][0] >= cutoff or (first_will_do and best is not None):
                    break
                bound, _, banned = heapq.heappop(waiting)
                node = bound, banned
            banned = node[1]
            status = self._relax(banned)
            if status not in (_Status.kOptimal, _Status.kInfeasible):
                break
            cost = self._highs.getObjectiveValue() if status == _Status.kOptimal else math.inf
            node = None
            if cost < cutoff:
                values = np.array(self._highs.getSolution().col_value)
                use = self._use(values)
                torn = use.min(axis=1)
                if torn.max() > _UNUSED:
                    choice = int(torn.argmax())
                    lesser = 2 * choice + int(use[choice].argmin())
                    heapq.heappush(waiting, (cost, -visited, (*banned, lesser ^ 1)))
                    node = cost, (*banned, lesser)
                    continue
                best, self._best_cost = values, cost
                cutoff = cost - max(_ABSOLUTE_GAP, _RELATIVE_GAP * abs(cost))
            least_closed = min(least_closed, cost)
        least_open = min(waiting[0][0] if waiting else math.inf, node[0] if node else math.inf)
        return Outcome(best, min(least_closed, least_open), finished=least_open >= cutoff)

    def hand_over(self, so_far: Outcome) -> Outcome:
        """Give each choice a binary variable, and let HiGHS go on from the best schedule."""
        highs, width = self._highs, len(self._high)
        self._ban(())
        sizes = np.bincount(self._side, minlength=self._side_count).reshape(-1, 2)
        choices = np.flatnonzero(sizes.all(axis=1))
        members = np.split(self._column[self._side.argsort(kind="stable")], sizes.cumsum())
        for choice in choices:
            binary = highs.addBinary().index
            for side, weight, most in ((0, 1, 1), (1, -1, 0)):
                columns = np.append(members[2 * choice + side], binary).astype(np.int32)
                weights = np.append(np.ones(len(columns) - 1), weight)
                highs.addRow(-math.inf, most, len(columns), columns, weights)
        if so_far.values is not None:
            start = np.append(so_far.values, self._use(so_far.values)[choices, 1] > _UNUSED)
            highs.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
        highs.setOptionValue("presolve", "on")
        highs.setOptionValue("mip_abs_gap", _ABSOLUTE_GAP)
        highs.setOptionValue("mip_rel_gap", _RELATIVE_GAP)
        highs.setOptionValue("time_limit", max(0.0, self._deadline - time.monotonic()))
        highs.run()
        info, values = highs.getInfo(), so_far.values
        found = info.primal_solution_status == highspy.SolutionStatus.kSolutionStatusFeasible
        if found and info.objective_function_value < self._best_cost:
            values = np.array(highs.getSolution().col_value[:width])
        finished = highs.getModelStatus() in (_Status.kOptimal, _Status.kInfeasible)
        return Outcome(values, max(so_far.lower_bound, info.mip_dual_bound), finished)

    def _relax(self, banned: tuple[int, ...]) -> object:
        seconds_left = self._deadline - time.monotonic()
        if seconds_left <= 0:
            return _Status.kTimeLimit
        self._ban(banned)
        # The simplex solver's clock runs on from one solve to the next.
        self._highs.setOptionValue("time_limit", self._highs.getRunTime() + seconds_left)
        self._highs.run()
        return self._highs.getModelStatus()

    def _ban(self, banned: tuple[int, ...]) -> None:
        is_banned = np.zeros(self._side_count, dtype=bool)
        is_banned[list(banned)] = True
        high = self._high.copy()
        high[self._column[is_banned[self._side]]] = 0
        changed = np.flatnonzero(high != self._applied_high).astype(np.int32)
        self._highs.changeColsBounds(len(changed), changed, self._low[changed], high[changed])
        self._applied_high = high

    def _use(self, values: Floats) -> Floats:
        """How much of each side is used: a row for each choice."""
        use = np.bincount(self._side, values[self._column], self._side_count)
        return use.astype(np.float64).reshape(-1, 2)
