"""Finding a published plan, making it the home's tariff, and keeping its rivals to compare."""

from pydantic import Field

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.catalogues.market import (
    Market,
    Supplier,
    areas_of,
    change_market,
    keep_plans,
    load_market,
    load_plans,
)
from homewatt.analysis.catalogues.offers import (
    on_own_terms,
    on_usual_terms,
    own_export_terms,
    with_exports_paid,
)
from homewatt.analysis.catalogues.port import Plan
from homewatt.analysis.catalogues.search import Found, catalogue_of, search, usable
from homewatt.analysis.skills.tariffs import (
    FEED_AHEAD,
    FEED_HISTORY,
    TariffSource,
    has_exports,
    set_tariff,
)
from homewatt.analysis.tariffs import catalogue, store
from homewatt.analysis.tariffs.explanation import TariffView
from homewatt.analysis.tariffs.model import Tariff
from homewatt.analysis.tariffs.octopus import fetch_series
from homewatt.analysis.tariffs.options import TariffOptions
from homewatt.analysis.tariffs.own_format import document_of
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, NotFound, Unavailable
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, skill

CHECK_IT = "Check it against a paper bill: a catalogue's prices can be out of date or incomplete."


class Search(Input):
    q: str = Field("", max_length=200, description="A postcode or a utility's name, or both.")
    utility: str | None = Field(None, max_length=200, description="An id from an earlier search.")


class Choice(TariffOptions):
    plan: str = Field(max_length=300, description="An id from a search or from the comparison.")
    export_plan: str | None = Field(None, max_length=300, description="From `export_plans`.")


class SupplierChoice(Input):
    utility: str = Field(max_length=200, description="An id from a search.")


class AreaChoice(Input):
    area: str = Field(max_length=200, description="One of `areas`.")


class Eligibility(Input):
    plan: str = Field(max_length=300)
    eligible: bool


class Suppliers(Result):
    suppliers: list[Supplier]
    areas: list[str] = Field(description="The regions, zones or networks that their plans are for.")
    area: str = Field(description="The home's own, if that is known.")


@skill("read", "GET /v1/homes/{home}/tariff/catalogue", mcp=True)
def find_tariffs(ctx: Context, asked: Search) -> Found:
    """Find published plans by postcode or utility name, in the US, Britain or Australia."""
    if not (asked.q.strip() or asked.utility):
        raise Invalid("Give your postcode, or your utility's name.")
    found = search(ctx, asked.q, asked.utility)
    found.has_exports = has_exports(ctx)
    return found


@skill("write", "PUT /v1/homes/{home}/tariff/plan")
def choose_tariff(ctx: Context, choice: Choice) -> TariffView:
    """Make a plan that was found, or a tariff that was compared, the home's own.

    A plan's rivals are kept for comparison. With `effective_from`, earlier days keep their tariff.
    """
    options = choice.model_dump(exclude={"plan", "export_plan"}, exclude_unset=True)

    def set_to(tariff: Tariff) -> TariffView:
        return set_tariff(ctx, TariffSource(tariff=document_of(tariff), **options))

    utility_id, is_published, _ = choice.plan.partition("/")
    if not is_published:
        if tariff := catalogue.examples().get(choice.plan):
            return set_to(tariff)
        if tariff := store.load_candidates(ctx).get(choice.plan):
            if store.find_tariff(ctx) and has_exports(ctx):  # on the terms that it was compared on
                account = load_account(ctx)
                own = account.tariff.on(ctx.today)
                tariff = with_exports_paid(tariff, own, own_export_terms(account))
            return set_to(tariff)
        raise NotFound("No plan or tariff has that id. Search for yours again.")
    with catalogue_of(ctx) as (published, notes):
        utility = published.utility(utility_id)
        plans = published.plans(utility)
    plan = _with_exports(usable(plans, choice.plan), plans, choice.export_plan)
    view = set_to(_as_own(ctx, plan, choice))
    keep_plans(ctx, utility, _with_feeds(ctx, plans), has_rivals=published.has_rivals)

    def remember(market: Market) -> None:
        market.chosen, market.area = plan.id, plan.area or market.area

    change_market(ctx, remember)
    view.notes = list(dict.fromkeys([*view.notes, *notes, CHECK_IT]))
    return view


@skill("write", "POST /v1/homes/{home}/tariff/suppliers")
def add_tariff_supplier(ctx: Context, choice: SupplierChoice) -> Suppliers:
    """Download a utility's plans to compare with, or bring them up to date. It changes no bill."""
    with catalogue_of(ctx) as (published, notes):
        utility = published.utility(choice.utility)
        plans = published.plans(utility)
    if not any(plan.rates for plan in plans):
        why = plans[0].refusal if plans else "Enter the prices of its offers yourself."
        raise Conflict(f"No plan of {utility.name} could be read. {why}", code="NO_PLANS")
    market = keep_plans(ctx, utility, _with_feeds(ctx, plans), has_rivals=published.has_rivals)
    return _suppliers(ctx, market, notes)


@skill("write", "PATCH /v1/homes/{home}/tariff/suppliers")
def set_tariff_area(ctx: Context, choice: AreaChoice) -> Suppliers:
    """Say which baseline region, zone or network the home is in, where plans differ by it."""
    areas = areas_of(load_plans(ctx, load_market(ctx)))
    if choice.area not in areas:
        raise Invalid(f"The plans here are for {wording.listing(areas, 'or') or 'no one area'}.")
    return _suppliers(ctx, change_market(ctx, lambda m: setattr(m, "area", choice.area)), [])


@skill("read", "GET /v1/homes/{home}/tariff/suppliers")
def list_tariff_suppliers(ctx: Context, _: Nothing) -> Suppliers:
    """The utilities whose plans are compared, and when each one's were downloaded."""
    return _suppliers(ctx, load_market(ctx), [])


@skill("write", "DELETE /v1/homes/{home}/tariff/suppliers")
def remove_tariff_suppliers(ctx: Context, _: Nothing) -> Suppliers:
    """Stop comparing with published plans. The home's own tariff stays."""
    return _suppliers(ctx, change_market(ctx, lambda market: market.suppliers.clear()), [])


@skill("write", "PUT /v1/homes/{home}/tariff/eligibility")
def set_plan_eligibility(ctx: Context, said: Eligibility) -> Result:
    """Say that the home can get a plan that was left out, or cannot get one that was compared."""
    plan = usable(load_plans(ctx, load_market(ctx)), said.plan)
    change_market(ctx, lambda market: market.eligible.update({plan.id: said.eligible}))
    return Result(summary=f"{plan.name} is now {'compared' if said.eligible else 'left out'}.")


def _with_exports(plan: Plan, plans: list[Plan], export_id: str | None) -> Plan:
    from homewatt.analysis.catalogues.britain import with_export_plan

    return with_export_plan(plan, usable(plans, export_id, for_exports=True)) if export_id else plan


def _as_own(ctx: Context, plan: Plan, choice: Choice) -> Tariff:
    """On the terms on which it was compared, and with its age among its caveats."""
    assert plan.rates
    present = store.find_tariff(ctx)
    own = present.on(ctx.today) if present else None
    says_how = choice.export_plan or choice.metering or choice.export_price is not None
    needs_terms = not says_how and has_exports(ctx)
    keeps_exports = needs_terms and own is not None and own.metering != "none"
    rates = on_usual_terms(plan) if needs_terms and not keeps_exports else plan.rates
    if own and own.currency in (None, rates.currency):
        terms = own_export_terms(load_account(ctx)) if keeps_exports else {}
        rates = on_own_terms(rates, own, terms)
    caveats = dict.fromkeys(filter(None, [plan.age_warning(ctx.today), *rates.caveats]))
    return Tariff.of(rates.model_copy(update={"caveats": tuple(caveats)[:40]}))


def _with_feeds(ctx: Context, plans: list[Plan]) -> list[Plan]:
    """With the past year of any prices that follow the market."""

    def fetched(plan: Plan) -> Plan:
        if not (plan.rates and plan.rates.octopus) or plan.is_for_exports:
            return plan
        try:
            series = fetch_series(plan.rates.octopus, ctx.now - FEED_HISTORY, ctx.now + FEED_AHEAD)
        except (Invalid, Unavailable) as failure:
            return plan.model_copy(update={"rates": None, "refusal": failure.detail})
        if series is None:
            return plan.model_copy(update={"rates": None, "refusal": "It has no prices yet."})
        return plan.model_copy(update={"rates": plan.rates.model_copy(update={"series": series})})

    return [fetched(plan) for plan in plans]


def _suppliers(ctx: Context, market: Market, notes: list[str]) -> Suppliers:
    names = wording.listing([supplier.name for supplier in market.suppliers])
    summary = f"The plans of {names} are compared." if names else "No published plan is compared."
    areas = areas_of(load_plans(ctx, market))
    if areas[1:]:
        yours = f"Yours is {market.area}." if market.area else "Say which is yours."
        summary += f" They differ by area: {wording.listing(areas)}. {yours}"
    notes = list(dict.fromkeys(notes))
    return Suppliers(
        summary=summary, notes=notes, suppliers=market.suppliers, areas=areas, area=market.area
    )
