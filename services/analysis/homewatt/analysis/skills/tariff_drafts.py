"""A first tariff, or a quick change to one: shown as a draft, then kept."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from homewatt.analysis.billing.engine import Biller
from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.catalogues.offers import own_export_terms
from homewatt.analysis.readings.flows import Flows, flows_of
from homewatt.analysis.readings.wall_clock import local_day, midnight_s
from homewatt.analysis.readings_store import load_readings
from homewatt.analysis.skills.bills import LONGEST_PAPER_BILL_DAYS
from homewatt.analysis.skills.tariffs import has_exports, keep_tariff, unpaid_exports
from homewatt.analysis.study.report import Report
from homewatt.analysis.tariffs import drafts
from homewatt.analysis.tariffs.drafts import Draft, Exactness
from homewatt.analysis.tariffs.explanation import TariffView, explain
from homewatt.analysis.tariffs.likely_prices import query_unlikely
from homewatt.analysis.tariffs.model import Day, Fixed, Money, Tariff
from homewatt.analysis.tariffs.own_format import document_of
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, skill


class Known(Input):
    """Give `from_costs`, or `price`, or `bill_total` with its dates; with any, a fixed charge."""

    from_costs: bool = Field(False, description="Work it out from the meter file's cost column.")
    price: Money | None = Field(None, description="For a kWh, in whole units: 12.9 cents is 0.129.")
    period: Literal["peak", "off_peak"] | None = Field(
        None, description="Change only this price of the present tariff."
    )
    fixed_per_month: Money | None = None
    fixed_per_day: Money | None = None
    bill_total: Money | None = Field(None, description="Without any past balance.")
    first: Day | None = Field(None, alias="from", description="The bill's first day.")
    last: Day | None = Field(None, alias="to", description="Its last, inclusive.")
    bill_kwh: float | None = Field(None, ge=0.1, le=1e7, description="Default: the readings'.")
    effective_from: Day | None = Field(
        None, description="Default: today for prices typed over a tariff, and otherwise all dates."
    )
    all_dates: bool = Field(False, description="A correction, which past bills take too.")
    confirmed: bool = Field(False, description="An unlikely price is right as it stands.")


class Kept(Known):
    moves_billing_day: bool = Field(
        False,
        description="The caller sets the billing day next; an undo gives the old one.",
    )


class TariffDraft(Result):
    exactness: Exactness
    effective_from: Day | None = Field(description="Null: on all dates.")
    cost: float | None = Field(description="Of the latest year of readings, at most.")
    present_cost: float | None = Field(description="Of the same days, on the present tariff.")
    billing_day: int | None = Field(description="What the costs suggest, if not the home's.")
    details: str = Field(description="Every price, in words.")
    tariff: dict[str, Any] = Field(description="In Homewatt's own format.")


class DraftSources(BaseModel):
    has_costs: bool = Field(description="Whether the readings came with costs.")
    has_exports: bool = Field(description="Whether they show any, which a tariff must then price.")


@skill("read", "GET /v1/homes/{home}/tariff/draft/sources")
def list_draft_sources(ctx: Context, _: Nothing) -> DraftSources:
    """What the home already holds that a tariff could be drafted from."""
    try:
        costs = load_readings(ctx).extras.get("cost")
    except Conflict:
        costs = None
    return DraftSources(has_costs=bool(costs and costs.kwh.any()), has_exports=has_exports(ctx))


@skill("read", "GET /v1/homes/{home}/tariff/draft")
def draft_tariff(ctx: Context, known: Known) -> TariffDraft:
    """The tariff that a price, one paper bill or the meter file's costs give. Nothing is stored."""
    present = find_tariff(ctx)
    draft, report = _draft(ctx, known, present), Report(ctx.home)
    start = draft.tariff.versions[0].effective_from
    when = f"From {wording.day(start)} the" if start else "The"
    report.say(f"{when} tariff would be {draft.prices} {draft.basis}")
    is_said = known.from_costs and not present and not draft.tariff.versions[0].fixed
    cost, present_cost = _say_costs(
        ctx, Report(ctx.home) if is_said else report, draft.tariff, present
    )
    if present and start:
        report.say("Earlier bills would stay as they are.")
        dropped = [r for r in present.versions if r.effective_from and r.effective_from > start]
        if later := [wording.day(r.effective_from) for r in dropped if r.effective_from]:
            report.note(f"It would also replace what is set from {wording.listing(later)}.")
    elif present:
        report.say(f"It would replace {present.on(ctx.today).name} on past bills too.")
    report.note(*draft.notes, *unpaid_exports(ctx, draft.tariff))
    view = explain(draft.tariff, ctx.home, max(ctx.today, start or ctx.today))
    report.facts += view.facts
    return TariffDraft(
        **report.fields(view.chart),
        exactness=draft.exactness,
        effective_from=start,
        cost=cost,
        present_cost=present_cost,
        billing_day=draft.billing_day,
        details=view.summary.removeprefix(f"Your tariff is {view.name}. "),
        tariff=document_of(draft.tariff, with_series=False),
    )


@skill("write", "PUT /v1/homes/{home}/tariff/draft")
def keep_drafted_tariff(ctx: Context, known: Kept) -> TariffView:
    """Store the tariff that `draft_tariff` shows for the same inputs. It can be undone."""
    draft = _draft(ctx, known, find_tariff(ctx))
    view = keep_tariff(ctx, draft.tariff, moves_billing_day=known.moves_billing_day)
    start = draft.tariff.versions[0].effective_from
    opening = "Your tariff is now"
    if start:
        opening = (
            f"From {wording.day(start)} your tariff {'will be' if start > ctx.today else 'is'}"
        )
    view.summary = f"{opening} {draft.prices} {draft.basis}"
    view.notes = list(dict.fromkeys([*draft.notes, *view.notes]))
    return view


def _draft(ctx: Context, known: Known, present: Tariff | None) -> Draft:
    fixed, start = _fixed(ctx, known), known.effective_from
    ways = [known.from_costs, known.price is not None, known.bill_total is not None]
    if sum(ways) > 1 or not (any(ways) or fixed):
        raise Invalid(
            "Give one thing to go on: the meter file's costs, a price for each kWh, or one "
            "bill's total and dates."
        )
    if start and known.all_dates:
        raise Invalid("Give a starting date, or ask for all dates, but not both.")
    if known.period and known.price is None:
        raise Invalid("Give the new price of that period too.")
    if known.from_costs:
        from homewatt.analysis.tariff_inference.from_costs import from_costs

        draft = from_costs(load_readings(ctx), fixed, _export_terms(ctx, present), ctx.home)
    elif known.bill_total is not None:
        days, terms = _bill_days(known), _export_terms(ctx, present)
        draft = drafts.from_bill(
            known.bill_total, days, known.bill_kwh, _flows(ctx), fixed, terms, ctx.home
        )
    else:
        draft = _typed(ctx, known, fixed, present)
        if present and not known.all_dates:
            start = start or ctx.today
    if start is None:
        return draft
    first = draft.tariff.on(start).model_copy(update={"effective_from": start})
    later = [rates for rates in draft.tariff.versions if (rates.effective_from or start) > start]
    return replace(draft, tariff=Tariff(versions=(first, *later)))


def _export_terms(ctx: Context, present: Tariff | None) -> dict[str, Any]:
    """Those to keep. Where all solar is sold, a bill is not for the imports that a draft prices."""
    if not present or present.on(ctx.today).metering in ("none", "buy_all_sell_all"):
        return {}
    return own_export_terms(load_account(ctx)) if has_exports(ctx) else {}


def _typed(ctx: Context, known: Known, fixed: Fixed | None, present: Tariff | None) -> Draft:
    if not known.confirmed:
        query_unlikely("A price", known.price, ctx.home.currency)
    if known.price is not None and known.price < 0:
        raise Invalid("The price for each kWh is below zero. Give it without the minus sign.")
    day = known.effective_from or ctx.today
    rates = present.on(day) if present else None
    if not known.period or known.price is None:
        return drafts.from_prices(known.price, fixed, rates, ctx.home, ctx.today)
    if rates is None:
        raise Conflict(
            "This home has no tariff yet, so there is no peak or off-peak price to change. Add "
            "the whole tariff, with the hours of each price.",
            code="NO_TARIFF",
        )
    return drafts.with_period_price(rates, known.period, known.price, fixed, ctx.home, day)


def _fixed(ctx: Context, known: Known) -> Fixed | None:
    if known.fixed_per_day is not None and known.fixed_per_month is not None:
        raise Invalid("Give the fixed charge by the day or by the month, but not both.")
    if known.fixed_per_day is not None:
        fixed = Fixed(amount=known.fixed_per_day, per="day")
    elif known.fixed_per_month is not None:
        fixed = Fixed(amount=known.fixed_per_month)
    else:
        return None
    if not known.confirmed:
        query_unlikely("A fixed charge", fixed.amount, ctx.home.currency, fixed.per)
    return fixed


def _bill_days(known: Known) -> Period:
    if not (known.first and known.last):
        raise Invalid("Give the first and the last day that the bill covers too.")
    days = Period(known.first, known.last)
    if not 0 < days.days <= LONGEST_PAPER_BILL_DAYS:
        raise Invalid(f"A bill covers 1 to {LONGEST_PAPER_BILL_DAYS} days. Check its dates.")
    return days


def _flows(ctx: Context) -> Flows | None:
    try:
        return flows_of(load_readings(ctx))
    except Conflict:
        return None


def _say_costs(
    ctx: Context, report: Report, new: Tariff, present: Tariff | None
) -> tuple[float | None, float | None]:
    """Over the latest year of readings. A change from a date is priced as if it had always held."""
    if (flows := _flows(ctx)) is None:
        return None, None
    home, end_s = ctx.home, int(flows.end_s[-1])
    year = Period.ending(local_day(end_s - 1, home.zone), 367)
    flows = flows.within(midnight_s(year.first, home.zone), end_s)
    days = Period(local_day(int(flows.start_s[0]), home.zone), year.last)
    start = new.versions[0].effective_from

    def cost_on(tariff: Tariff) -> float:
        if start or tariff.versions[0].effective_from:
            tariff = Tariff.of(tariff.on(start or ctx.today))
        return Biller(tariff, flows, home.zone, home.billing_day, home.currency).total()

    cost, present_cost = cost_on(new), cost_on(present) if present else None
    sentence = f"Your readings {days.during} would cost {report.money('On the draft', cost)} on it"
    if present_cost is not None:
        sentence += (
            f", against {report.money('On the present tariff', present_cost)} on the present one"
        )
    report.say(f"{sentence}.")
    return cost, present_cost
