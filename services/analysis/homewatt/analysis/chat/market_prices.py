"""The cheapest or dearest time of a day, on a tariff whose prices follow a market."""

from datetime import datetime, time, timedelta

import numpy as np

from homewatt.analysis.chat.calling import call_for
from homewatt.analysis.study.report import Report
from homewatt.shared.context import Context
from homewatt.shared.contracts.analysis import Prices
from homewatt.shared.contracts.questions import AskTariff
from homewatt.shared.domain import wording
from homewatt.shared.results import Chart, ChartSeries, Result

_STEP = timedelta(minutes=15)
_STEPS_A_DAY = 96
_RUN_HOURS = 3
_RUN_STEPS = 4 * _RUN_HOURS


def extreme_prices(ctx: Context, asked: AskTariff) -> Result:
    """Of the day that was named, or if that is today, of the next 24 hours."""
    start = datetime.fromtimestamp(ctx.now.timestamp() // 900 * 900, ctx.now.tzinfo)
    when = "In the next 24 hours"
    if asked.on and asked.on != ctx.today:
        start = datetime.combine(asked.on, time(), ctx.home.zone).astimezone(ctx.now.tzinfo)
        when = f"On {wording.day(asked.on)}"
    prices = call_for(Prices, ctx, "get_prices", start=start, steps=_STEPS_A_DAY)
    report, day = Report(ctx.home), np.array(prices.import_price)
    pick = np.argmin if asked.part == "cheapest" else np.argmax
    run_means = np.convolve(day, np.ones(_RUN_STEPS) / _RUN_STEPS, "valid")
    step, first = int(pick(day)), int(pick(run_means))
    clocks = [f"{ctx.home.local(start + n * _STEP):%H:%M}" for n in range(_STEPS_A_DAY + 1)]
    report.say(
        f"{when}, power is {asked.part} at {clocks[step]}, at "
        f"{report.price(f'{asked.part} price', float(day[step]))}. The {asked.part} {_RUN_HOURS} "
        f"hours are {clocks[first]} to {clocks[first + _RUN_STEPS]}, at an average of "
        f"{report.price('average price', float(run_means[first]))}."
    )
    if any(prices.estimated):
        since = clocks[prices.estimated.index(True)]
        report.say(f"From {since}, prices are estimates, since they are not all published.")
    chart = Chart(
        kind="line",
        title="Price of a kWh",
        unit=f"{ctx.home.currency}/kWh",
        x=clocks[:-1],
        series=[ChartSeries(name="Price", values=[*prices.import_price])],
    )
    return Result(**report.fields(chart))
