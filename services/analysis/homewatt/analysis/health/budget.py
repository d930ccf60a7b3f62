"""What a household means to spend on a bill, and whether this one is heading over it."""

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.projection import Projection, project
from homewatt.analysis.health.faults import HOME, Fault, Search
from homewatt.analysis.study.selection import Household
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.stored import Stored

KEY = "health/budget"
_WHAT = "this bill against your budget"
_FEWEST_PERCENT = 20
_DOUBT = 0.1
"""How far the estimate for the days to come may well be out."""


class Budget(Stored):
    amount: float


def projected_bill(household: Household, tariff: Tariff | None) -> Projection | None:
    """None with no tariff, or no readings near this bill's days."""
    if tariff is None:
        return None
    try:
        return project(Account(household.home, household.today, household.readings, tariff))
    except (Conflict, Invalid):
        return None


def search_budget(household: Household, tariff: Tariff | None, budget: Budget) -> Search:
    if tariff is None:
        return Search(HOME, unjudged=f"{_WHAT}, which takes a tariff")
    bill = projected_bill(household, tariff)
    if bill is None or bill.so_far is None:
        return Search(HOME, unjudged=f"{_WHAT}, as it has no readings yet")
    if bill.measured_percent < _FEWEST_PERCENT and bill.so_far <= budget.amount:
        return Search(HOME, unjudged=f"{_WHAT}, which takes a week of its readings")
    if bill.total - _DOUBT * abs(bill.total - bill.so_far) <= budget.amount:
        return Search(HOME, [], _WHAT)
    cycle = Period(*cycle_of(household.today, household.home.billing_day))
    fault = Fault("over_budget", HOME, cycle, is_over=False, usual=budget.amount, now=bill.total)
    return Search(HOME, [fault], _WHAT)
