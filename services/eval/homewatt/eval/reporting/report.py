"""The report: one HTML file, with no script and nothing fetched."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import jinja2

from homewatt.eval.metrics import CHECKED, GOAL, METRICS, Metric
from homewatt.eval.reporting.summary_format import CellSummary, Summary
from homewatt.eval.runs import Run
from homewatt.eval.study.definitions import Definitions
from homewatt.eval.transcript import Exchange
from homewatt.shared.domain import wording

MOST_TRANSCRIPTS = 400
_MAPPED = (GOAL, "answered_user_question_ratio", "factual_accuracy")
_HEADLINES = (
    *_MAPPED, CHECKED,
    "composed_right_rate", "composed_declined_rate", "composed_wrong_rate", "response_latency",
)  # fmt: skip
_KINDS = {
    "total": "energy used",
    "all_but": "energy, less some circuits",
    "days_over": "days above a level",
    "share": "share of the home's use",
    "share_of_times": "share at certain times",
}
_BASES = {
    "readings": "The readings",
    "tariff": "The tariff",
    "device": "A device's state",
    "document": "A document or a dated public fact",
    "estimate": "A range that spans fair assumptions",
    "arithmetic": "The reply's other figures",
}


@dataclass(frozen=True)
class HeatMap:
    system: str
    personas: list[str]
    scenarios: list[str]
    cells: dict[tuple[str, str], CellSummary]


@dataclass(frozen=True)
class Miss:
    exchange: Exchange
    after: str | None
    """The question before, if this one follows it up."""


@dataclass(frozen=True)
class Composed:
    marks_by_kind: dict[str, Counter[str]]
    misses: list[Miss]


def report(summary: Summary, runs: list[Run], known: Definitions) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["shown"] = lambda value, metric: _shown(value, metric, summary.currency)
    templates.filters["words"] = lambda name: name.replace("_", " ")
    metrics = {metric.key: metric for metric in METRICS}
    medians = {cell.median_run for cell in summary.cells}
    held = [run for run in runs if not run.skipped and not run.transcript.marks]
    failed = [run for run in held if not run.metrics[GOAL]]
    doubted = [run for run in held if not all(c.accurate for c in run.claims + run.other_claims)]
    played = {(run.cell.system, run.cell.scenario) for run in held}
    cells = [cell for cell in summary.cells if (cell.system, cell.scenario) in played]
    shown = {run.id: run for run in [*failed, *doubted, *(r for r in held if r.id in medians)]}
    transcripts = list(shown.values())[:MOST_TRANSCRIPTS]
    # A heat map's square opens the first of its transcripts, and failures come first.
    links = {(r.cell.system, r.cell.scenario, r.cell.persona): r.id for r in reversed(transcripts)}
    return templates.get_template("report.html").render(
        summary=summary,
        metrics=metrics,
        headlines=[metrics[key] for key in _HEADLINES],
        mapped=[metrics[key] for key in _MAPPED],
        maps=[_heat_map(system, cells) for system in dict.fromkeys(c.system for c in cells)],
        composed={name: found for name in summary.systems if (found := _composed(name, runs))},
        figures={name: rows for name in summary.systems if (rows := _figures(name, held))},
        transcripts=transcripts,
        wanted={s.id: {c.id: c.description for c in s.success_criteria} for s in known.scenarios},
        links=links,
        failed=len(failed),
    )


def _composed(system: str, runs: list[Run]) -> Composed | None:
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    misses: dict[str, list[Miss]] = {"wrong": [], "declined": [], "right": []}
    for run in (run for run in runs if run.cell.system == system):
        before = None
        for exchange in run.transcript.exchanges:
            if marked := exchange.marked:
                by_kind[_KINDS.get(marked.kind, marked.kind.replace("_", " "))][marked.mark] += 1
                misses[marked.mark].append(Miss(exchange, before if marked.follows else None))
            before = exchange.user
    shown = (misses["wrong"] + misses["declined"])[:MOST_TRANSCRIPTS]
    return Composed(dict(sorted(by_kind.items())), shown) if by_kind else None


def _figures(system: str, runs: list[Run]) -> list[tuple[str, int, int | None]]:
    """For each basis, how many figures were checked against it and how many held."""
    own = [run for run in runs if run.cell.system == system and run.unchecked is not None]
    claims = [c for run in own for c in run.claims + run.other_claims if c.unit != "rank"]
    rows: list[tuple[str, int, int | None]] = [
        (label, len(alike), sum(claim.accurate for claim in alike))
        for basis, label in _BASES.items()
        if (alike := [claim for claim in claims if claim.basis == basis])
    ]
    unchecked = sum(len(run.unchecked or []) for run in own)
    return [*rows, ("Nothing: left unchecked", unchecked, None)] if rows or unchecked else []


def _heat_map(system: str, every: list[CellSummary]) -> HeatMap:
    cells = {(cell.scenario, cell.persona): cell for cell in every if cell.system == system}
    scenarios, personas = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    return HeatMap(system, personas, scenarios, cells)


def _shown(value: float | None, metric: Metric, currency: str) -> str:
    if value is None:
        return "–"
    if metric.kind == "money":
        return wording.money(value, currency)
    if metric.kind == "rate":
        return f"{100 * value:.1f}%".replace(".0%", "%")
    if metric.kind == "count":
        return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
    return f"{value:.2f}%" if metric.kind == "percent" else f"{value:.2f} s"
