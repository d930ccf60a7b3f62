"""Suggesting what a layout leaves open. What cannot be told from the file becomes a doubt."""

from zoneinfo import ZoneInfo

from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.findings import Findings
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.options import ReadOptions
from homewatt.analysis.meter_files.suggesting import flows, measures, repeats, unknowns
from homewatt.analysis.meter_files.suggesting.draft import Draft


def suggest(
    columns: list[Column], given: Layout, options: ReadOptions, zone: ZoneInfo, findings: Findings
) -> Draft:
    draft = Draft(columns, given, options, zone, findings)
    for step in (
        measures.set_aside_other_things,
        flows.choose_meter,
        measures.settle_forms,
        measures.settle_units,
        flows.find_home,
        flows.settle_by_other_columns,
        flows.settle_signs,
        repeats.settle_flows,
        flows.settle_grid_direction,
        unknowns.explain_by_arithmetic,
        unknowns.settle_circuits,
        measures.keep_costs,
        measures.ask_for_units,
    ):
        step(draft)
    return draft
