"""The year as a home lived it, which every what-if starts from."""

from homewatt.analysis.billing.rebilling import Scenario, as_lived
from homewatt.analysis.study.loading import load_household
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.analysis.what_if.outcome import ONE_A_KWH
from homewatt.shared.context import Context


def load_year(ctx: Context) -> Scenario:
    """With no tariff, its bills are the kWh that it bought."""
    return as_lived(load_household(ctx), find_tariff(ctx) or Tariff(versions=(ONE_A_KWH,)))
