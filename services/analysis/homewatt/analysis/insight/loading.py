"""Fetching what an analysis needs. Everything else in this package is pure."""

from homewatt.analysis.insight.study import Household
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.series import Readings
from homewatt.shared.context import Context
from homewatt.shared.errors import Conflict


def load_household(ctx: Context) -> Household:
    """A home with no readings is refused by whatever first asks for their span."""
    try:
        readings = load_readings(ctx)
    except Conflict as refusal:
        if refusal.code != "NO_DATA":
            raise
        readings = Readings()
    return Household(ctx.home, ctx.today, readings)
