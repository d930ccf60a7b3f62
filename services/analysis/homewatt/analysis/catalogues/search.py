"""Searching the catalogue of a home's country, and showing what it has."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date

from pydantic import BaseModel, Field

from homewatt.analysis.catalogues.port import Catalogue, Plan, Utility
from homewatt.analysis.tariffs.explanation import unit_price
from homewatt.analysis.tariffs.model import Rates
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, NotFound
from homewatt.shared.results import Result

_MOST_UTILITIES = 100
_MOST_NAMED = 6


class PlanView(BaseModel):
    id: str
    name: str
    catalogue: str
    source: str = ""
    as_of: date | None = None
    prices: str = Field("", description="Its range of prices, in a few words.")
    area: str
    conditions: list[str] = Field(description="Who may have it.")
    warnings: list[str] = Field(description="That it is old, estimated or only part of a bill.")
    notes: list[str] = Field([], description="What is assumed or not billed.")
    refusal: str = Field(description="Why it cannot be used, if it cannot.")


class Found(Result):
    utilities: list[Utility] = Field(description="Those that the search may mean.")
    utility: Utility | None = Field(None, description="The one whose plans these are.")
    plans: list[PlanView] = []
    export_plans: list[PlanView] = Field([], description="Where exports are a product apart.")
    has_exports: bool = Field(False, description="Whether the home's readings show any.")
    has_rivals: bool = Field(description="Whether other utilities' plans can be bought too.")


@contextmanager
def catalogue_of(ctx: Context) -> Iterator[tuple[Catalogue, list[str]]]:
    """The one for the home's currency, and the notes that its downloads leave."""
    from homewatt.analysis.catalogues import australia, britain, downloads, united_states

    kinds: dict[str, Callable[[downloads.Downloads], Catalogue]] = {
        "USD": united_states.UnitedStates,
        "GBP": britain.Britain,
        "AUD": australia.Australia,
    }
    if ctx.home.currency not in kinds:
        raise Conflict(
            "Homewatt can look up plans in the US, Britain and Australia, and this home pays in "
            f"{ctx.home.currency}. Enter the prices from a bill or an offer.",
            code="NO_CATALOGUE",
        )
    service = ctx.in_home(None)  # one cache for all homes, on the real clock
    with downloads.new_client() as client:
        fetcher = downloads.Downloads(service.blobs, service.now, client)
        yield kinds[ctx.home.currency](fetcher), fetcher.notes


def search(ctx: Context, query: str, utility_id: str | None) -> Found:
    """A search that can mean only one utility lists its plans at once."""
    with catalogue_of(ctx) as (catalogue, notes):
        utilities = [catalogue.utility(utility_id)] if utility_id else catalogue.utilities(query)
        found = Found(utilities=utilities[:_MOST_UTILITIES], has_rivals=catalogue.has_rivals)
        if len(utilities) == 1:
            _add_plans(found, utilities[0], catalogue.plans(utilities[0]), ctx.today)
        elif utilities:
            names = [f"{each.name} ({each.place})" for each in utilities[:_MOST_NAMED]]
            names += [f"{len(utilities) - _MOST_NAMED} more"] * (len(utilities) > _MOST_NAMED)
            found.summary = f"Which is yours: {wording.listing(names, 'or')}?"
        else:
            found.summary = "No utility was found. Try your postcode, or the name on your bill."
    found.notes = list(dict.fromkeys(notes))
    return found


def usable(plans: list[Plan], plan_id: str, *, for_exports: bool = False) -> Plan:
    plan = next((p for p in plans if (p.id, p.is_for_exports) == (plan_id, for_exports)), None)
    if plan is None:
        kind = "for exports" if for_exports else "to buy energy on"
        raise NotFound(f"The catalogue has no such plan {kind}. Search for yours again.")
    if plan.refusal:
        raise Invalid(plan.refusal, code="INVALID_TARIFF")
    return plan


def _add_plans(found: Found, utility: Utility, plans: list[Plan], today: date) -> None:
    found.utility = utility
    plans = sorted(plans, key=lambda p: (not p.rates, p.has_ended(today), bool(p.restriction)))
    found.plans = [_view(plan, today) for plan in plans if not plan.is_for_exports]
    found.export_plans = [_view(p, today) for p in plans if p.is_for_exports and p.rates]
    if found.plans:
        count = wording.count(len(found.plans), "plan")
        found.summary = f"{utility.name} ({utility.place}) has {count} for homes in the catalogue."
    else:
        found.summary = (
            f"No plan of {utility.name} ({utility.place}) was found. If yours is another utility, "
            "search by its name; or enter the prices from a bill."
        )


def _view(plan: Plan, today: date) -> PlanView:
    conditions = [plan.restriction] if plan.restriction else []
    if plan.needs:
        conditions.append(f"It is for homes with {wording.listing(list(plan.needs))}.")
    view = PlanView(**dict(plan), conditions=conditions, warnings=plan.warnings(today))
    if rates := plan.rates:
        view.source, view.as_of, view.prices = rates.source, rates.as_of, _prices(rates)
        view.notes = [caveat for caveat in rates.caveats if caveat not in view.warnings]
    return view


def _prices(rates: Rates) -> str:
    """With tax and discounts, as a retailer would advertise them."""
    currency = rates.currency or "USD"
    scale = rates.payable("energy")
    prices = sorted({round(price * scale, 3) for each in rates.energy for price in each.prices})
    span = " to ".join(unit_price(p, currency) for p in dict.fromkeys((prices[0], prices[-1])))
    parts = ["Prices that change with the market" if rates.octopus else f"{span} a kWh"]
    for fixed in rates.fixed[:1]:
        if fixed.amount:
            amount = wording.money(fixed.amount * rates.payable("standing"), currency)
            parts.append(f"{amount} a {fixed.per}")
    return wording.listing(parts + ["a demand charge"] * bool(rates.demand))
