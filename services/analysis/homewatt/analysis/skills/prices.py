"""Prices for the hours ahead."""

from homewatt.analysis.billing.flows import Flows, flows_of
from homewatt.analysis.billing.outlook import price_outlook
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices, Prices
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.skills import skill

MOST_DAYS, MOST_STEPS = 800, 120_000


@skill("read")
def get_prices(ctx: Context, request: GetPrices) -> Prices:
    """The price of one more kWh in each step, and the demand charges that the steps can set."""
    minutes = request.steps * request.step_minutes
    within = 0 < request.steps <= MOST_STEPS and 0 < minutes <= MOST_DAYS * 1440
    if not within or not 1971 <= request.start.year < 2200:
        raise Invalid(f"Prices are given for 1971 to 2199, up to {MOST_DAYS} days at a time.")
    return price_outlook(load_tariff(ctx), _known_flows(ctx), ctx.home, request)


def _known_flows(ctx: Context) -> Flows | None:
    try:
        return flows_of(load_readings(ctx))
    except Conflict as refusal:
        if refusal.code != "NO_DATA":
            raise
        return None
