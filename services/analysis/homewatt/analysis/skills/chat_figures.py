"""Figures that only a conversation asks for, and so have no route."""

from statistics import fmean

from pydantic import Field

from homewatt.analysis.billing.hour_costs import Hours, hour_costs
from homewatt.analysis.insight import counts
from homewatt.analysis.insight.inputs import Selection
from homewatt.analysis.insight.loading import load_household
from homewatt.analysis.insight.report import Report
from homewatt.analysis.insight.study import Insight
from homewatt.analysis.skills.bills import load_account
from homewatt.analysis.skills.prices import get_prices
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import GetPrices
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, skill


@skill("read")
def rank_periods(ctx: Context, asked: counts.Ranks) -> Insight:
    """The few highest or lowest days, weeks or months."""
    return counts.ranks(load_household(ctx), asked)


@skill("read")
def rank_days_of_week(ctx: Context, asked: counts.Ranks) -> Insight:
    """The mean use on Mondays, Tuesdays and so on."""
    return counts.days_of_week(load_household(ctx), asked)


@skill("read")
def count_periods(ctx: Context, asked: counts.Limit) -> Insight:
    """How many days, weeks or months were over or under so many kWh."""
    return counts.beyond_limit(load_household(ctx), asked)


@skill("read")
def count_runs(ctx: Context, asked: Selection) -> counts.Runs:
    """How many times an appliance ran, and what a run takes."""
    return counts.runs(load_household(ctx), asked)


@skill("read")
def cost_of_hours(ctx: Context, asked: Hours) -> Insight:
    """What the energy used in some hours, or on some kinds of day, cost."""
    return hour_costs(load_account(ctx), asked)


class Running(Input):
    kw: float = Field(ge=0.001, le=1000)
    hours: float = Field(ge=0.001, le=8784)


@skill("read")
def cost_to_run(ctx: Context, asked: Running) -> Result:
    """What a load of so many kW costs for so many hours, at the next 24 hours' prices."""
    start = ctx.now.replace(minute=0, second=0, microsecond=0)
    prices = get_prices(ctx, GetPrices(start=start, steps=96)).import_price
    report, kwh = Report(ctx.home), asked.kw * asked.hours
    # It cannot spend longer in the cheapest hours than there are of them.
    days, steps = divmod(round(4 * asked.hours), len(prices))
    ordered = sorted(prices)
    low, high = (
        kwh * fmean(prices * days + part or ordered[:1])
        for part in (ordered[:steps], ordered[::-1][:steps])
    )
    cost = report.money("cost", low)
    if round(high, 2) != round(low, 2):
        most = report.money("cost in the dearest hours", high)
        cost += f" in the cheapest hours, or {most} in the dearest"
    power, hours = report.given("power", asked.kw, "kW"), report.given("time", asked.hours, "h")
    report.say(f"About {cost}: {power} for {hours} is {report.kwh('energy', kwh)}.")
    report.note("That is at today's prices, and at full power throughout.")
    return Result(**report.fields())
