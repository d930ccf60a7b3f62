"""Aggregating runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean

from homewatt.eval.matrix import Plan
from homewatt.eval.metrics import CHECKED, GOAL, METRICS, Metric, figure_outcomes, question_outcomes
from homewatt.eval.model_roles import RULES, SCRIPTED
from homewatt.eval.reporting import statistics
from homewatt.eval.reporting.summary_format import CellSummary, Comparison, Estimate, Summary
from homewatt.eval.runs import Run
from homewatt.shared.domain import wording

_SCRIPTED_NOTE = (
    "The users were scripted. These figures are not comparable with the published study's, "
    "whose users were language models."
)
_RULES_NOTE = (
    "The judge was rule-based. A goal rests on true figures, documents' facts and device state; "
    "an answer with no figure that it can check earns nothing. What it cannot judge is left blank."
)
_OUTSIDE_NOTE = (
    "The outside assistant was sent only the questions. It needs the same readings and tariff, "
    "and the files in the folder documents."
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
        judge_failures=sum(bool(run.judge_failure) for run in runs),
        notes=_notes(plan, runs, errors, planned),
        systems={name: _estimates(own) for name, own in by_system.items()},
        comparisons=_comparisons(by_system),
        cells=[_cell(own) for own in by_cell.values()],
    )


def values_of(runs: Iterable[Run], metric: Metric) -> list[float]:
    if metric.counted_over == "runs":
        return [value for run in runs if (value := run.metrics.get(metric.key)) is not None]
    outcomes = (figure_outcomes(run) | question_outcomes(run.transcript) for run in runs)
    return [value for each in outcomes for value in each.get(metric.key, [])]


def _is_binary(metric: Metric) -> bool:
    return metric.key == GOAL or metric.counted_over != "runs"


def _estimates(runs: list[Run]) -> dict[str, Estimate]:
    estimates = {}
    for metric in METRICS:
        found = statistics.estimate(values_of(runs, metric), is_binary=_is_binary(metric))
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
        test = statistics.compare_successes if _is_binary(metric) else statistics.compare_values
        found.append(test(metric.key, {n: values_of(runs, metric) for n, runs in alike.items()}))
    return [comparison for comparison in found if comparison]


def _cell(runs: list[Run]) -> CellSummary:
    """The median run is by success, and then by the length of the conversation."""
    in_order = sorted(runs, key=lambda run: (-(run.metrics[GOAL] or 0), run.transcript.messages))
    values = {metric.key: values_of(runs, metric) for metric in METRICS}
    return CellSummary(
        **runs[0].cell.model_dump(exclude={"run"}),
        runs=len(runs),
        median_run=in_order[len(runs) // 2].id,
        metrics={key: fmean(each) if each else None for key, each in values.items()},
    )


def _judge_failures(plan: Plan, runs: list[Run]) -> list[str]:
    failures = Counter(run.judge_failure for run in runs if run.judge_failure)
    if not failures:
        return []
    return [
        f"The judge {plan.matrix.judge_model} failed in {wording.count(failures.total(), 'run')}. "
        "What it did not judge is blank, and no other judge stood in. "
        f"{failures.most_common(1)[0][0]}"
    ]


def _system_failures(runs: list[Run]) -> list[str]:
    """A score of zero must not hide that the assistant was never reached."""
    failures = Counter(
        (run.cell.system, run.terminated_reason.removeprefix("error: "))
        for run in runs
        if run.terminated_reason.startswith("error: ")
    )
    return [
        f"The system {system} failed in {wording.count(n, 'run')}, scored as missed or declined: "
        f"{why}"
        for (system, why), n in failures.most_common(10)
    ]


def _notes(plan: Plan, runs: list[Run], errors: list[str], planned: int) -> list[str]:
    notes = _judge_failures(plan, runs)
    notes += _system_failures(runs)
    if plan.matrix.user_model == SCRIPTED:
        notes.append(_SCRIPTED_NOTE)
    if plan.matrix.judge_model == RULES:
        notes.append(_RULES_NOTE)
    if "outside" in plan.matrix.systems:
        notes.append(_OUTSIDE_NOTE)
    if older := sum(CHECKED not in run.metrics for run in runs if not run.skipped):
        notes.append(
            f"An earlier release scored {wording.count(older, 'run')}, and its judge passed some "
            "goals on wording alone. Start a new evaluation for scores that can be compared."
        )
    unjudged = [r for r in runs if r.terminated_reason == "goal_unjudged" and not r.judge_failure]
    notes += [
        f"The goal of {scenario} is left blank in {wording.count(n, 'run')}: rules cannot judge a "
        "criterion by `mentions` alone. Give it `figures` or `facts`, or use a model judge."
        for scenario, n in Counter(run.cell.scenario for run in unjudged).items()
    ]
    notes += [f"Skipped {reason}" for reason in plan.skipped]
    skipped = Counter(run.skipped for run in runs if run.skipped)
    notes += [f"Skipped {wording.count(n, 'run')}: {why}" for why, n in skipped.items()]
    failed = Counter(errors).most_common(10)
    notes += [f"{wording.count(n, 'run')} could not be finished: {why}" for why, n in failed]
    if left := planned - len(runs) - len(errors):
        notes.append(f"It was stopped with {wording.count(left, 'run')} to go.")
    return notes
