"""Prices for the hours ahead."""

from homewatt.analysis.billing.outlook import price_outlook
from homewatt.analysis.billing.span_costs import known_flows
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices, Prices
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import skill

MOST_DAYS, MOST_STEPS = 800, 120_000


@skill("read")
def get_prices(ctx: Context, request: GetPrices) -> Prices:
    """The price of one more kWh in each step, and the demand charges that the steps can set."""
    minutes = request.steps * request.step_minutes
    within = 0 < request.steps <= MOST_STEPS and 0 < minutes <= MOST_DAYS * 1440
    if not within or not 1971 <= request.start.year < 2200:
        raise Invalid(f"Prices are given for 1971 to 2199, up to {MOST_DAYS} days at a time.")
    return price_outlook(load_tariff(ctx), known_flows(ctx), ctx.home, request)
