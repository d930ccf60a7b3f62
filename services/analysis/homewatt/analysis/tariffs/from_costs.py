"""A tariff from a meter file's own cost column."""

from homewatt.analysis.billing.flows import regrid
from homewatt.analysis.series import Readings
from homewatt.analysis.tariffs.drafts import Draft, estimate_caveat, fixed_words
from homewatt.analysis.tariffs.explanation import unit_price
from homewatt.analysis.tariffs.model import Fixed
from homewatt.analysis.tariffs.own_format import checked
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home


def from_costs(readings: Readings, fixed: Fixed | None, home: Home) -> Draft:
    costs, bought = readings.extras.get("cost"), readings.imported or readings.consumption
    kwh = regrid(bought, costs.start_s, costs.end_s).sum() if costs and bought else 0
    if not costs or not kwh or not costs.kwh.any():
        raise Conflict(
            "Your meter files have no costs in them. Give one paper bill's total and dates, or "
            "the price that you pay.",
            code="NO_COSTS",
        )
    price = round(float(costs.kwh.sum() / kwh), 5)
    fields = {
        "name": "Prices from my meter file",
        "energy": [{"price": price}],
        "fixed": [fixed] if fixed else [],
        "caveats": [estimate_caveat("the meter file's costs")],
    }
    return Draft(
        checked([fields]),
        "rough",
        f"{unit_price(price, home.currency)} a kWh{fixed_words(fixed, home.currency)}.",
        "That is rough: it is the average of the meter file's costs.",
    )
