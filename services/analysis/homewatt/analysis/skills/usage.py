"""How much was used, and when."""

from homewatt.analysis.insight import totals
from homewatt.analysis.query import simple
from homewatt.analysis.query.answering import QueryResult, answer
from homewatt.analysis.query.sources import Sources
from homewatt.analysis.study.inputs import Comparison, Dates, UsageQuery
from homewatt.analysis.study.loading import load_household
from homewatt.shared.context import Context
from homewatt.shared.contracts.query import Query
from homewatt.shared.skills import skill


@skill("read", "GET /v1/homes/{home}/usage")
def get_usage(ctx: Context, dates: Dates) -> totals.Usage:
    """Total kWh of import, export, solar, consumption and each circuit. Unknown is null."""
    return totals.usage(load_household(ctx), dates)


@skill("read", "POST /v1/homes/{home}/query", model=True, mcp=True)
def run_query(ctx: Context, query: Query) -> QueryResult:
    """Any figure from the readings: a quantity, filtered, grouped, ranked, counted or compared."""
    return answer(Sources(ctx), query)


@skill("read", "GET /v1/homes/{home}/usage/query", model=True, mcp=True)
def query_usage(ctx: Context, asked: UsageQuery) -> simple.QueryAnswer:
    """Energy or power for any days, hours and circuits. `highest` and `lowest` pick a `by`."""
    return simple.usage_query(Sources(ctx), asked)


@skill("read", "GET /v1/homes/{home}/usage/comparison", model=True, mcp=True)
def compare_periods(ctx: Context, asked: Comparison) -> simple.PeriodComparison:
    """Use in one period less use in another, and the circuits that changed."""
    return simple.comparison(Sources(ctx), asked)
