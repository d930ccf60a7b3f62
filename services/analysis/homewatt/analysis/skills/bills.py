"""Bills: past, projected, split by appliance, and checked against the utility's."""

from dataclasses import replace

from pydantic import Field

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.billing.paper_check import PaperCheck, check_against
from homewatt.analysis.billing.projection import Projection, project
from homewatt.analysis.billing.solar_statement import SolarStatement, solar_statement
from homewatt.analysis.billing.statements import Bills, statement
from homewatt.analysis.end_uses.appliance_costs import Costs, appliance_costs
from homewatt.analysis.end_uses.as_circuits import with_estimates
from homewatt.analysis.study.inputs import Circuits, Dates, Day
from homewatt.analysis.study.selection import Household
from homewatt.shared.context import Context
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Input, Nothing, skill

LONGEST_PAPER_BILL_DAYS = 400


class PaperBill(Input):
    first: Day = Field(alias="from")
    last: Day = Field(alias="to", description="Inclusive.")
    total: float = Field(ge=-1e9, le=1e9, description="The charges, without any past balance.")
    kwh: float | None = Field(None, ge=-1e7, le=1e7)


class TrueUpDay(Input):
    on: Day | None = Field(None, description="A day of the year wanted. Default: the latest year.")


@skill("read", "GET /v1/homes/{home}/bills", model=True, mcp=True)
def get_bills(ctx: Context, dates: Dates) -> Bills:
    """Itemised bills for every billing cycle that touches these dates."""
    account = load_account(ctx)
    return statement(account, account.period(dates))


@skill("read", "GET /v1/homes/{home}/bills/projection", model=True, mcp=True)
def project_bill(ctx: Context, _: Nothing) -> Projection:
    """This cycle's bill so far, and where it is heading."""
    return project(load_account(ctx))


@skill("read", "GET /v1/homes/{home}/bills/solar-statement", model=True, mcp=True)
def get_solar_statement(ctx: Context, when: TrueUpDay) -> SolarStatement:
    """A solar home's imports, exports and banked credit by bill, and what its true-up will be."""
    return solar_statement(load_account(ctx), when.on)


@skill("read", "GET /v1/homes/{home}/bills/check", mcp=True)
def check_paper_bill(ctx: Context, paper: PaperBill) -> PaperCheck:
    """How far our bill is from the utility's own, and the likely reason."""
    days = Period.of(paper)
    if not 0 < days.days <= LONGEST_PAPER_BILL_DAYS:
        raise Invalid(f"A bill covers 1 to {LONGEST_PAPER_BILL_DAYS} days. Check its dates.")
    return check_against(load_account(ctx), days, paper.total, paper.kwh)


@skill("read", "GET /v1/homes/{home}/costs", model=True, mcp=True)
def cost_by_appliance(ctx: Context, asked: Circuits) -> Costs:
    """What some days cost, in all and by appliance, or what named circuits or end uses cost."""
    account = load_account(ctx)
    household = with_estimates(
        ctx, Household(ctx.home, ctx.today, account.readings), asked.circuits
    )
    return appliance_costs(replace(account, readings=household.readings), asked)
