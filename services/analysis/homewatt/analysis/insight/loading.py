"""Fetching what an analysis needs. Everything else in this package is pure."""

from homewatt.analysis.insight.study import Household
from homewatt.analysis.readings_store import load_readings
from homewatt.shared.context import Context


def load_household(ctx: Context) -> Household:
    return Household(ctx.home, ctx.today, load_readings(ctx))
