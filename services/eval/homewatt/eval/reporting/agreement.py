"""Checking the judge against people's ratings of the same transcripts."""

import math
from collections import defaultdict
from statistics import fmean

from homewatt.eval.metrics import GOAL, METRICS, STUDY
from homewatt.eval.reporting.statistics import icc, kappa
from homewatt.eval.reporting.summary_format import Agreement, Agreements
from homewatt.eval.runs import Run
from homewatt.shared.domain.tables import find_headed, read_grids
from homewatt.shared.errors import Invalid

JUDGED = [metric.key for metric in STUDY if metric.source == "judge"]
_RATES = {metric.key for metric in METRICS if metric.kind == "rate"}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def agreement(ratings_csv: bytes, runs: list[Run]) -> Agreements:
    """Coders' consensus is their majority on the goal, with ties left out, and else their mean."""
    judged = {run.id: run.metrics for run in runs}
    ratings: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for line, row in _rows(ratings_csv):
        run, coder = row.get("run_id", ""), row.get("coder", "")
        if run not in judged:
            raise Invalid(f"Line {line}: this evaluation has no run {run[:100]!r}. Check its id.")
        for metric in filter(row.get, JUDGED):
            if coder in ratings[metric][run]:
                raise Invalid(f"Line {line} rates a run again. Give each coder their own name.")
            ratings[metric][run][coder] = _rating(row[metric], metric, line)
    found = []
    for metric in filter(ratings.get, JUDGED):
        consensus = {run: fmean(given.values()) for run, given in ratings[metric].items()}
        if metric == GOAL:
            consensus = {run: round(share) for run, share in consensus.items() if share != 0.5}
        pairs = [
            (a, b) for run, b in consensus.items() if (a := judged[run].get(metric)) is not None
        ]
        found += [_agreement(metric, pairs)] if pairs else []
    if not found:
        raise Invalid("The file rates nothing that the judge also scored. Fill in ratings.csv.")
    coders = {coder for by_run in ratings.values() for given in by_run.values() for coder in given}
    return Agreements(coders=len(coders), metrics=found)


def _agreement(metric: str, pairs: list[tuple[float, float]]) -> Agreement:
    judge, people = zip(*pairs, strict=True)
    return Agreement(
        metric=metric,
        n=len(pairs),
        mae=fmean(abs(a - b) for a, b in pairs),
        icc=icc(pairs) if metric != GOAL and len(set(people)) > 1 else None,
        kappa=kappa(judge, people) if metric == GOAL else None,
    )


def _rows(content: bytes) -> list[tuple[int, dict[str, str]]]:
    table = find_headed(read_grids(content), lambda row: "run_id" in map(str.lower, row))
    if table is None:
        raise Invalid(
            "That is not a ratings file: it has no run_id column. Save ratings.csv as CSV."
        )
    names = [name.lower() for name in table.header]
    if unknown := set(filter(None, names)) - {"run_id", "coder", "notes", *JUDGED}:
        raise Invalid(f"The column {min(unknown)[:60]!r} is no judged metric. Check its spelling.")
    if table.ragged_lines:
        raise Invalid(f"Line {table.ragged_lines[0]} has more cells than the header. Correct it.")
    return [(line, dict(zip(names, row, strict=True))) for line, row in table.rows.items()]


def _rating(text: str, metric: str, line: int) -> float:
    try:
        number = _WORDS.get(text.lower())
        value = float(text.rstrip("% ").replace(",", ".")) if number is None else number
    except ValueError:
        value = math.nan
    value /= 100 if text.endswith("%") and metric in _RATES else 1
    most = 1 if metric in _RATES else 1e6
    if not 0 <= value <= most or (metric == GOAL and value not in (0, 1)):
        wanted = "0 or 1" if metric == GOAL else f"a number from 0 to {most:,.0f}"
        raise Invalid(f"Line {line}: {metric} is {text[:30]!r}. Give {wanted}, or leave it blank.")
    return value
