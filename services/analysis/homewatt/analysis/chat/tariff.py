"""The part of a tariff that was asked about, in place of all of it."""

from datetime import datetime, time, timedelta

from homewatt.analysis.chat.calling import call_for
from homewatt.analysis.chat.market_prices import extreme_prices
from homewatt.analysis.study.report import Report
from homewatt.analysis.tariffs.explanation import TariffView, explain_charge, unit_price
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Prices
from homewatt.shared.contracts.questions import AskTariff
from homewatt.shared.domain import wording
from homewatt.shared.results import Result

_STEP = timedelta(minutes=15)
_STEPS_A_DAY = 96
_FIXED_CHARGE = "A fixed charge pays for your meter and connection, however little you use."


def explain_part(ctx: Context, asked: AskTariff) -> Result:
    if asked.part == "price":
        return _price_at(ctx, asked)
    if asked.part in ("export", "demand", "fixed"):
        rates = load_tariff(ctx).on(asked.on or ctx.today)
        result = explain_charge(rates, ctx.home, asked.part)
        if asked.part == "fixed" and rates.fixed:
            result.summary += f" {_FIXED_CHARGE}"
        return result
    if asked.part in ("cheapest", "dearest") and load_tariff(ctx).on(asked.on or ctx.today).series:
        return extreme_prices(ctx, asked)
    view = call_for(TariffView, ctx, "get_tariff", on=asked.on)
    if asked.part == "all" or sum(period.in_season for period in view.periods) < 2:
        return view
    return _periods(ctx, view, asked)


def _periods(ctx: Context, view: TariffView, asked: AskTariff) -> Result:
    report, rates = Report(ctx.home), load_tariff(ctx).on(asked.on or ctx.today)
    current = [period for period in view.periods if period.in_season]
    current.sort(key=lambda period: period.prices[0], reverse=asked.part == "dearest")
    by_day = rates.schedule().period
    if asked.part == "days" and (by_day[:, :7] == by_day[:, :1]).all():
        report.say("Weekends and weekdays have the same hours and prices.")
    lead = "" if asked.part == "days" else f"The {asked.part} time is "
    for period in current:
        report.fact(period.name, period.prices[0], f"{view.currency}/kWh")
        price = unit_price(period.prices[0], view.currency)
        if len(period.prices) > 1:
            price = f"from {price}"
        report.say(f"{lead}{period.name}: {period.when}, {price} a kWh.")
        lead = ""
    if len(current) < len(view.periods):
        report.say("Other seasons differ.")
    return Result(**report.fields(view.chart))


def _price_at(ctx: Context, asked: AskTariff) -> Result:
    """The price now, or at a time that was named, and when it next changes."""
    at = now = ctx.home.local(ctx.now)
    when = "Right now"
    if asked.hour is not None:
        at = datetime.combine(asked.on or now.date(), time(), now.tzinfo)
        at += timedelta(hours=asked.hour)
        at += timedelta(days=asked.on is None and at < now)
        when = f"At {wording.clock(asked.hour)} on {at:%A}"
    start = datetime.fromtimestamp(at.timestamp() // 900 * 900, ctx.now.tzinfo)
    prices = call_for(Prices, ctx, "get_prices", start=start, steps=_STEPS_A_DAY)
    report, day = Report(ctx.home), [round(price, 4) for price in prices.import_price]
    price = report.price("price", day[0])
    if prices.estimated[0]:
        price = f"about {price}"
    if step := next((index for index, later in enumerate(day) if later != day[0]), None):
        level = {max(day): "the day's peak", min(day): "the day's lowest"}.get(day[0], "mid-range")
        report.say(f"{when}, power costs {price}, which is {level}.")
        report.say(
            f"It {'rises' if day[step] > day[0] else 'falls'} to "
            f"{report.price('next price', day[step])} at "
            f"{ctx.home.local(start + step * _STEP):%H:%M}."
        )
    else:
        report.say(f"{when}, power costs {price}, and that holds for the next 24 hours.")
    return Result(**report.fields())
