"""What a kWh costs in each interval, with riders and tax."""

from dataclasses import dataclass

import numpy as np

from homewatt.analysis.billing.charges import NEGLIGIBLE_KWH, allowance_scale
from homewatt.analysis.billing.engine import Biller, Settled
from homewatt.analysis.billing.flows import Flows
from homewatt.analysis.billing.timeline import Stretch, Timeline
from homewatt.analysis.series import Floats, Indices, Mask, Seconds
from homewatt.analysis.tariffs.model import Priced


@dataclass(frozen=True, eq=False)
class IntervalPrices:
    """A price is the mean over its interval, and NaN on days before the tariff begins.

    Fixed, minimum and demand charges are in none of them.
    """

    marginal: Floats  # of one more kWh, at the tier where the cycle ends
    average: Floats  # of the kWh that were bought, over all the tiers that the cycle filled
    export: Floats  # earned by one more kWh sent out
    estimated: Mask  # not published yet


def interval_prices(
    biller: Biller, start_s: Seconds | None = None, end_s: Seconds | None = None
) -> IntervalPrices:
    """Prices for the biller's own intervals, or for others within its days."""
    flows = biller.flows
    start_s = flows.start_s if start_s is None else start_s
    end_s = flows.end_s if end_s is None else end_s
    if not biller.meters:
        unknown = np.full(len(start_s), np.nan)
        return IntervalPrices(unknown, unknown, unknown, np.isfinite(unknown))
    settled = biller.settle(flows)
    lost = dict(zip(map(id, settled), _never_used(settled), strict=True))
    timelines = [meter.timeline for meter in biller.meters]
    tables = []
    for meter, timeline in zip(biller.meters, timelines, strict=True):
        parts = {
            part.slot.index: (part, lost[id(part)]) for part in settled if part.slot.meter is meter
        }
        tables.append(np.vstack(_run_prices(timeline, parts, flows)))
    edges_s = np.concatenate([*(t.edges_s[:-1] for t in timelines), timelines[-1].edges_s[-1:]])
    *prices, estimated = np.hstack(tables)
    run = (np.searchsorted(edges_s, start_s, "right") - 1).clip(-1, len(estimated) - 1)
    marginal, average, export = (_means(each, edges_s, run, start_s, end_s) for each in prices)
    return IntervalPrices(
        marginal=marginal,
        average=average,
        export=export,
        estimated=_means(estimated, edges_s, run, start_s, end_s) > 1e-9,
    )


def _run_prices(
    timeline: Timeline, parts: dict[int, tuple[Settled, list[bool]]], flows: Flows
) -> list[Floats]:
    """Marginal, average and export price of each run, and whether it is an estimate."""
    rates, quotes = timeline.rates, timeline.quotes
    nothing = [0.0] * len(rates.energy)
    marginals, averages, surplus = [], [], []
    for index, stretch in enumerate(timeline.stretches):
        part, lost = parts.get(index, (None, []))
        billed = part.billed_kwh if part else nothing
        total = sum(billed)
        riders = [_mean_and_top(rider, total, stretch) for rider in rates.riders]
        periods = [_mean_and_top(period, total, stretch) for period in rates.energy]
        # One more kWh moves every period's share up the tiers, not only its own.
        climb = sum(top - mean for mean, top in riders) + sum(
            (top - mean) * kwh / total
            for (mean, top), kwh in zip(periods, billed, strict=True)
            if kwh
        )
        averages.append([mean + sum(rider for rider, _ in riders) for mean, _ in periods])
        marginals.append([average + climb for average in averages[-1]])
        surplus.append([float(each) for each in lost] or nothing)
    taxed = 1 + sum(tax.percent for tax in rates.taxes) / 100
    credit_with_tax = 1 + sum(tax.percent for tax in rates.taxes if tax.of == "bill") / 100
    series = quotes.price if quotes else 0.0
    scheduled = timeline.of_runs(marginals) * taxed
    marginal = np.where(timeline.of_runs(surplus), rates.true_up_price, scheduled) + series * taxed
    export = np.array([rates.export_price_of(period) for period in rates.energy])[timeline.period]
    if quotes and quotes.export_price is not None:
        export = quotes.export_price
    if rates.metering == "none":
        export = np.zeros_like(marginal)
    elif rates.metering == "net_metering" or (
        rates.metering == "buy_all_sell_all" and flows.solar_kwh is not None
    ):
        export = marginal  # a kWh that is not used is a kWh less to pay for, whoever made it
    else:
        export = export * credit_with_tax
    estimated = quotes.estimated.astype(float) if quotes else np.zeros_like(marginal)
    return [marginal, (timeline.of_runs(averages) + series) * taxed, export, estimated]


def _mean_and_top(priced: Priced, total_kwh: float, stretch: Stretch) -> tuple[float, float]:
    """The mean price of that many kWh, and the price of the next."""
    if priced.price is not None:
        return priced.price, priced.price
    scale = allowance_scale(priced, stretch)
    cost = below = 0.0
    for tier in priced.tiers:
        if tier.up_to is None or total_kwh < tier.up_to * scale:
            break
        cost += (tier.up_to * scale - below) * tier.price
        below = tier.up_to * scale
    cost += (total_kwh - below) * tier.price
    return cost / total_kwh if below else tier.price, tier.price


def _never_used(settled: list[Settled]) -> list[list[bool]]:
    """By period, whether one more banked kWh would last until the true-up."""
    lost: list[list[bool]] = []
    following: Settled | None = None
    repeats = bool(settled and settled[0].slot.inherits)
    for part in reversed(settled * (1 + repeats)):
        later = [part.pays_out or part.slot.rates.true_up_month is not None] * len(part.banked_kwh)
        if following and following.slot.inherits and not part.pays_out:
            later = [lost[-1][period] for period in following.slot.inherits]
        banked = zip(part.banked_kwh, later, strict=True)
        lost.append([kwh > NEGLIGIBLE_KWH and stays for kwh, stays in banked])
        following = part
    return lost[::-1][: len(settled)]


def _means(
    run_values: Floats, edges_s: Seconds, run: Indices, start_s: Seconds, end_s: Seconds
) -> Floats:
    means = np.where(run < 0, np.nan, run_values[run])
    spanning = np.flatnonzero((end_s > edges_s[run + 1]) & (run >= 0))
    if len(spanning):
        integral = np.append(0, np.cumsum(run_values * np.diff(edges_s)))
        start, end = start_s[spanning], end_s[spanning]
        gained = np.interp(end, edges_s, integral) - np.interp(start, edges_s, integral)
        means[spanning] = (gained / (end - start)).round(9)
    return means
