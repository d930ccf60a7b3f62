"""The report: one HTML file, with no script and nothing fetched."""

from dataclasses import dataclass

import jinja2

from homewatt.eval.metrics import GOAL, METRICS, Metric
from homewatt.eval.reporting.summary_format import CellSummary, Summary
from homewatt.eval.runs import Run
from homewatt.shared import wording

MOST_TRANSCRIPTS = 400
_MAPPED = (GOAL, "answered_user_question_ratio", "factual_accuracy")
_HEADLINES = (*_MAPPED, "target_device_accuracy", "turns_to_completion", "response_latency")


@dataclass(frozen=True)
class HeatMap:
    system: str
    personas: list[str]
    scenarios: list[str]
    cells: dict[tuple[str, str], CellSummary]


def report(summary: Summary, runs: list[Run]) -> str:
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
    held = [run for run in runs if not run.skipped]
    failed = [run for run in held if not run.metrics[GOAL]]
    doubted = [run for run in held if run.metrics[GOAL] and not all(c.accurate for c in run.claims)]
    shown = {run.id: run for run in [*failed, *doubted, *(r for r in held if r.id in medians)]}
    transcripts = list(shown.values())[:MOST_TRANSCRIPTS]
    # A heat map's square opens the first of its transcripts, and failures come first.
    links = {(r.cell.system, r.cell.scenario, r.cell.persona): r.id for r in reversed(transcripts)}
    return templates.get_template("report.html").render(
        summary=summary,
        metrics=metrics,
        headlines=[metrics[key] for key in _HEADLINES],
        mapped=[metrics[key] for key in _MAPPED],
        maps=[_heat_map(system, summary.cells) for system in summary.systems],
        transcripts=transcripts,
        links=links,
        failed=len(failed),
    )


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
