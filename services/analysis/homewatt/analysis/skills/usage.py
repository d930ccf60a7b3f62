"""How much was used, and when."""

from homewatt.analysis.insight import comparison, query, totals
from homewatt.analysis.insight.inputs import Comparison, Dates, UsageQuery
from homewatt.analysis.insight.loading import load_household
from homewatt.shared.context import Context
from homewatt.shared.skills import skill


@skill("read", "GET /v1/homes/{home}/usage")
def get_usage(ctx: Context, dates: Dates) -> totals.Usage:
    """Total kWh of import, export, solar, consumption and each circuit. Unknown is null."""
    return totals.usage(load_household(ctx), dates)


@skill("read", "GET /v1/homes/{home}/usage/query", model=True, mcp=True)
def query_usage(ctx: Context, asked: UsageQuery) -> query.QueryAnswer:
    """Energy or power for any days, hours and circuits. `highest` and `lowest` pick a `by`."""
    return query.query(load_household(ctx), asked)


@skill("read", "GET /v1/homes/{home}/usage/comparison", model=True, mcp=True)
def compare_periods(ctx: Context, asked: Comparison) -> comparison.PeriodComparison:
    """Use in one period less use in another, and the circuits that changed."""
    return comparison.compare(load_household(ctx), asked)
