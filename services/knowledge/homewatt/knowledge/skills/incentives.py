"""Rebates and tax credits, each with its date and source."""

from homewatt.knowledge.guide.incentive_list import IncentiveQuery, Incentives, incentives_for
from homewatt.shared.context import Context
from homewatt.shared.skills import skill


@skill("read", "GET /v1/homes/{home}/incentives", model=True, mcp=True)
def list_incentives(ctx: Context, query: IncentiveQuery) -> Incentives:
    """US and Austin rebates and tax credits. Never offer one whose status is not current."""
    return incentives_for(ctx, query)
