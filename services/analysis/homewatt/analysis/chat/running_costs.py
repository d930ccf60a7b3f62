"""What other prices would do to the bills, and what a load of a given size costs to run."""

from statistics import fmean

import numpy as np

from homewatt.analysis.billing.loading import load_account
from homewatt.analysis.chat.calling import call_for
from homewatt.analysis.end_uses.appliance_costs import Costs
from homewatt.analysis.study.report import Report
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.analysis.what_if.loading import load_year
from homewatt.analysis.what_if.moving import peak_of
from homewatt.analysis.what_if.outcome import caution_first, payback
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Prices
from homewatt.shared.contracts.what_ifs import Change
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import DAY, Period, shifted
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Result

_YEARS_AHEAD = 10


def prices_change(ctx: Context, asked: Change) -> Result:
    span = load_account(ctx).span
    if asked.priced or asked.per_kwh or asked.level or asked.per_month:
        return _one_price_changes(ctx, asked)
    days = Period(max(span.first, shifted(span.last + DAY, -1, "year")), span.last)
    paid = call_for(Costs, ctx, "cost_by_appliance", **{"from": days.first, "to": days.last}).total
    report, percent = (
        Report(ctx.home, ["Every charge is taken to change alike."]),
        asked.amount or 0,
    )
    years = asked.years or _YEARS_AHEAD
    if asked.rise_percent:
        percent = 100 * ((1 + asked.rise_percent / 100) ** years - 1)
    change = report.money("change", paid * percent / 100, signed=False)
    size = report.amount("price change", percent, "%", signed=False)
    more, up = ("more", "higher") if percent > 0 else ("less", "lower")
    if asked.rise_percent:
        rise = report.percent("rise a year", asked.rise_percent)
        report.say(
            f"At {rise} a year, prices are {size} {up} in {report.given('time', years, 'years')}."
        )
    report.say(f"With prices {size} {up} you would have paid {change} {more} {days.during}.")
    then = report.money("cost then", paid * (1 + percent / 100))
    monthly = report.money("cost a month then", paid * (1 + percent / 100) * 365 / 12 / days.days)
    report.say(
        f"That is {then} in place of {report.money('cost', paid)}, or about {monthly} a month."
    )
    return Result(**report.fields())


def _one_price_changes(ctx: Context, asked: Change) -> Result:
    lived, report = load_year(ctx), Report(ctx.home)
    kwh = lived.flows.import_kwh * lived.to_a_year
    if asked.priced:
        is_peak = peak_of(lived)
        kwh = np.where(is_peak if asked.priced == "peak" else ~is_peak, kwh, 0)
    bought, cost = float(kwh.sum()), float(np.nansum(kwh * lived.prices.average))
    then = bought * asked.level if asked.level else cost * (1 + (asked.amount or 0) / 100)
    then += bought * (asked.per_kwh or 0)
    change = then - cost + 12 * (asked.per_month or 0)
    report.say(
        f"You would pay {report.money('change a year', change, signed=False)} a year "
        f"{'more' if change >= 0 else 'less'}, or about "
        f"{report.money('change a month', change / 12, signed=False)} a month."
    )
    if bought and then != cost:
        hours = f" in {asked.priced.replace('_', '-')} hours" if asked.priced else ""
        old, new = report.price("price now", cost / bought), report.price("then", then / bought)
        yearly = report.kwh("bought a year", bought)
        report.say(f"You buy {yearly} a year{hours}, which would go from {old} to {new}.")
    if asked.per_month:
        fixed = report.money("fixed a month", asked.per_month)
        report.say(f"That counts {fixed} a month in fixed charges.")
    report.note(f"It goes by {lived.name}. What exports earn is taken not to change.")
    caution_first(report, lived)
    return Result(**report.fields())


def cost_to_run(ctx: Context, asked: Change) -> Result:
    kw, hours, times = asked.amount or 0, asked.hours or 0, asked.times_a_year
    if not (asked.kwh or kw):
        raise Invalid("How many watts does it draw? Its label will say.", needs=["kw"])
    if not (asked.kwh or hours):
        raise Invalid("For how many hours a day does it run?", needs=["hours"])
    if not (asked.kwh or (0 < kw <= 1000 and hours <= 8784)):
        raise Invalid("I can price up to 1,000 kW for up to a year. Give its power and its hours.")
    report, once_kwh = Report(ctx.home), asked.kwh or kw * hours
    kwh, yearly = once_kwh * (times or 1), " a year" if times else ""
    prices = _prices_a_kwh(ctx, asked) if find_tariff(ctx) else {}
    costs = [f"{report.money(f'cost{when}', kwh * p)}{yearly}{when}" for when, p in prices.items()]
    energy = f"{report.kwh('energy', kwh)}{yearly}"
    if not asked.kwh:
        usual = {1: "", 365: " a day", 52: " a week", 12: " a month"}
        each = usual.get(round(times or 1), f", {times or 1:.0f} times a year")
        length = report.given("time", hours, "h") + each
        energy += f" ({report.given('power', kw, 'kW')} for {length})"
    if not prices:
        report.say(f"It would {'save' if asked.stops else 'use'} {energy}.")
        report.say("Add your tariff to see the cost.")
        return Result(**report.fields())
    verb = "save" if asked.stops else "cost"
    report.say(f"That would {verb} about {', or '.join(costs)}, for {energy}.")
    least = kwh * min(prices.values())
    if times and round(times) in (1, 12, 52, 365):
        monthly = report.money("a month", least / 12)
        report.say(f"That is {'from ' if len(costs) > 1 else ''}{monthly} a month.")
    if times and asked.stops and asked.price:
        report.say(f"{payback(report, asked.price, least)}.")
    report.note(
        "That is at today's prices" + ("." if asked.kwh else ", and at full power throughout.")
    )
    return Result(**report.fields())


def _prices_a_kwh(ctx: Context, asked: Change) -> dict[str, float]:
    """By when it runs, in words. It cannot spend longer in the cheapest hours than there are."""
    start = ctx.now.astimezone(ctx.home.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    prices = call_for(Prices, ctx, "get_prices", start=start, steps=96).import_price
    days, steps = divmod(max(1, round(4 * (asked.hours or 24))), len(prices))
    if asked.hour is not None:
        run = (2 * prices)[round(4 * asked.hour) :][:steps]
        return {f" from {wording.clock(asked.hour)}": fmean(prices * days + run)}
    low, high = (fmean(prices * days + sorted(prices, reverse=r)[:steps]) for r in (False, True))
    if round(high, 4) == round(low, 4):
        return {"": low}
    return {" in the cheapest hours": low, " in the dearest": high}
