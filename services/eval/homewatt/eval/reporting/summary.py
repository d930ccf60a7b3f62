"""Aggregating runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from homewatt.eval.casting import RULES, SCRIPTED
from homewatt.eval.matrix import Plan
from homewatt.eval.metrics import GOAL, METRICS
from homewatt.eval.reporting import statistics
from homewatt.eval.reporting.summary_format import CellSummary, Comparison, Estimate, Summary
from homewatt.eval.runs import Run
from homewatt.shared import wording

_SCRIPTED_NOTE = (
    "The users were scripted. These figures are not comparable with the published study's, "
    "whose users were language models."
)
_RULES_NOTE = (
    "The judge was rule-based. It checks only figures whose meaning it can read, and counts the "
    "rest as unchecked; what it cannot judge is left blank."
)


def summarise(
    evaluation: str, plan: Plan, runs: list[Run], errors: list[str], planned: int, tokens: int
) -> Summary:
    held = [run for run in runs if not run.skipped]
    by_system: dict[str, list[Run]] = defaultdict(list)
    by_cell: dict[tuple[str, str, str], list[Run]] = defaultdict(list)
    for run in held:
        by_system[run.cell.system].append(run)
        by_cell[run.cell.system, run.cell.persona, run.cell.scenario].append(run)
    source = "the synthetic demo home" if plan.data.template else "an imported meter file"
    return Summary(
        id=evaluation,
        conversations=len(held),
        planned=planned,
        user=str(plan.matrix.user_model),
        judge=str(plan.matrix.judge_model),
        seed=plan.matrix.seed,
        data=f"{source}, on the tariff “{plan.data.tariff.get('name', 'unnamed')}”",
        currency=plan.data.currency,
        tokens_spent=tokens,
        notes=_notes(plan, runs, errors, planned),
        systems={name: _estimates(own) for name, own in by_system.items()},
        comparisons=_comparisons(by_system),
        cells=[_cell(own) for own in by_cell.values()],
    )


def values_of(runs: Iterable[Run], metric: str) -> list[float]:
    return [value for run in runs if (value := run.metrics.get(metric)) is not None]


def _estimates(runs: list[Run]) -> dict[str, Estimate]:
    estimates = {}
    for metric in METRICS:
        found = statistics.estimate(values_of(runs, metric.key), is_binary=metric.key == GOAL)
        if found.low is not None and found.high is not None and metric.key != "money_saved":
            found.low = max(0, found.low)
            found.high = min(1, found.high) if metric.kind == "rate" else found.high
        estimates[metric.key] = found
    return estimates


def _comparisons(by_system: dict[str, list[Run]]) -> list[Comparison]:
    played = [{run.cell.scenario for run in runs} for runs in by_system.values()]
    shared = set.intersection(*played) if played else set()
    alike = {
        name: [r for r in runs if r.cell.scenario in shared] for name, runs in by_system.items()
    }
    found = []
    for metric in METRICS:
        test = statistics.compare_successes if metric.key == GOAL else statistics.compare_values
        found.append(
            test(metric.key, {n: values_of(runs, metric.key) for n, runs in alike.items()})
        )
    return [comparison for comparison in found if comparison]


def _cell(runs: list[Run]) -> CellSummary:
    """The median run is by success, and then by the length of the conversation."""
    in_order = sorted(runs, key=lambda run: (-(run.metrics[GOAL] or 0), run.transcript.messages))
    values = {metric.key: values_of(runs, metric.key) for metric in METRICS}
    return CellSummary(
        **runs[0].cell.model_dump(exclude={"run"}),
        runs=len(runs),
        median_run=in_order[len(runs) // 2].id,
        metrics={key: fmean(each) if each else None for key, each in values.items()},
    )


def _notes(plan: Plan, runs: list[Run], errors: list[str], planned: int) -> list[str]:
    notes = [_SCRIPTED_NOTE] * (plan.matrix.user_model == SCRIPTED)
    notes += [_RULES_NOTE] * (plan.matrix.judge_model == RULES)
    notes += [f"Skipped {reason}" for reason in plan.skipped]
    skipped = Counter(run.skipped for run in runs if run.skipped)
    notes += [f"Skipped {wording.count(n, 'run')}: {why}" for why, n in skipped.items()]
    failed = Counter(errors).most_common(10)
    notes += [f"{wording.count(n, 'run')} could not be finished: {why}" for why, n in failed]
    if left := planned - len(runs) - len(errors):
        notes.append(f"It was stopped with {wording.count(left, 'run')} to go.")
    return notes
