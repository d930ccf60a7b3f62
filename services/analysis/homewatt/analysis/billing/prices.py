"""What a kWh costs in each interval, with riders, discounts and tax."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from homewatt.analysis.billing.charges import rider_kwh
from homewatt.analysis.billing.engine import Bill, Biller
from homewatt.analysis.billing.lines import NEGLIGIBLE_KWH
from homewatt.analysis.billing.price_runs import PriceRuns
from homewatt.analysis.billing.slots import Settled
from homewatt.analysis.readings.flows import Flows, regrid
from homewatt.analysis.readings.series import Floats, Indices, Mask, Seconds, Series
from homewatt.analysis.tariffs.model import Priced


class _Outcome(NamedTuple):
    """A slot, and what the rest of its true-up year means for one more kWh in it."""

    part: Settled
    spare: list[bool]  # by period: the kWh would only use up credit that is left at true-up
    in_surplus: bool  # net metering in money: the year ends with kWh to be paid for


class _RunPrices(NamedTuple):
    marginal: Floats
    average: Floats
    export: Floats
    average_export: Floats
    controlled: Floats
    spare_credit: Floats
    estimated: Floats


@dataclass(frozen=True, eq=False)
class IntervalPrices:
    """A price is the mean over its interval, and NaN on days before the tariff begins.

    Fixed, minimum and demand charges and whole-bill credits are in none of them.
    """

    _runs: _RunPrices
    _edges_s: Seconds
    _start_s: Seconds
    _end_s: Seconds
    _flows: Flows

    @cached_property
    def marginal(self) -> Floats:
        """Of one more kWh, at the tier where the cycle ends. It is not on a controlled load."""
        return self._means(self._runs.marginal)

    @cached_property
    def average(self) -> Floats:
        """Of the kWh that were bought, over all the tiers that the cycle filled."""
        ordinary, flows = self._means(self._runs.average), self._flows
        if flows.controlled_kwh is None:
            return ordinary
        controlled, bought = (
            regrid(Series(flows.start_s, flows.end_s, kwh), self._start_s, self._end_s)
            for kwh in (flows.controlled_kwh, flows.import_kwh)
        )
        share = controlled / np.maximum(bought, NEGLIGIBLE_KWH)
        return ordinary + share * (self._means(self._runs.controlled) - ordinary)

    @cached_property
    def export(self) -> Floats:
        """Earned by one more kWh sent out."""
        return self._means(self._runs.export)

    @cached_property
    def average_export(self) -> Floats:
        """Earned by the kWh that were sent out. Those that are netted share the tiers."""
        return self._means(self._runs.average_export)

    @cached_property
    def spare_credit(self) -> Mask:
        """One more kWh only uses up net-metering credit that would be left over."""
        return self._means(self._runs.spare_credit) > 0.5

    @cached_property
    def estimated(self) -> Mask:
        """Not published yet."""
        return self._means(self._runs.estimated) > 1e-9

    @cached_property
    def _run(self) -> Indices:
        run = np.searchsorted(self._edges_s, self._start_s, "right") - 1
        return run.clip(-1, len(self._edges_s) - 2)

    @cached_property
    def _spanning(self) -> Indices:
        return np.flatnonzero((self._end_s > self._edges_s[self._run + 1]) & (self._run >= 0))

    def _means(self, run_values: Floats) -> Floats:
        means = np.append(run_values, np.nan)[self._run]
        if len(self._spanning):
            edges_s = self._edges_s
            integral = np.append(0, np.cumsum(run_values * np.diff(edges_s)))
            start, end = self._start_s[self._spanning], self._end_s[self._spanning]
            gained = np.interp(end, edges_s, integral) - np.interp(start, edges_s, integral)
            means[self._spanning] = (gained / (end - start)).round(9)
        return means


def interval_prices(
    biller: Biller, start_s: Seconds | None = None, end_s: Seconds | None = None
) -> IntervalPrices:
    """Prices for the biller's own intervals, or for others within its days."""
    flows = biller.flows
    outcomes = _outcomes(biller)
    tables, starts_s, end_edge_s = [np.empty((len(_RunPrices._fields), 0))], [], np.zeros(1, int)
    for meter in biller.meters:
        own = {each.part.slot.index: each for each in outcomes if each.part.slot.meter is meter}
        tables.append(np.vstack(_run_prices(meter.timeline, own, flows)))
        starts_s.append(meter.timeline.edges_s[:-1])
        end_edge_s = meter.timeline.edges_s[-1:]
    return IntervalPrices(
        _RunPrices(*np.hstack(tables)),
        np.concatenate([*starts_s, end_edge_s]),
        flows.start_s if start_s is None else start_s,
        flows.end_s if end_s is None else end_s,
        flows,
    )


def _run_prices(timeline: PriceRuns, outcomes: dict[int, _Outcome], flows: Flows) -> _RunPrices:
    rates, quotes, payable = timeline.rates, timeline.quotes, timeline.rates.payable("energy")
    parts = [outcomes[i].part if i in outcomes else None for i in range(len(timeline.stretches))]
    billed_kwh = [part.billed_kwh if part else [0.0] * len(rates.energy) for part in parts]
    energy = _period_prices(timeline, rates.energy, billed_kwh, timeline.period)
    average, marginal = (energy + _rider_prices(timeline, parts, "billed")) * payable
    gross_average, gross_marginal = _rider_prices(timeline, parts, "imports") * payable
    series = quotes.price * payable if quotes else 0.0

    spare = np.zeros((len(parts), len(rates.energy)))
    surplus_price = np.zeros(len(parts))
    for index, outcome in outcomes.items():
        spare[index] = outcome.spare
        surplus_price[index] = rates.true_up_price * outcome.in_surplus
    is_spare = spare[timeline.stretch, timeline.period]
    if rates.metering == "net_value":
        marginal = np.where(is_spare, 0, marginal + series) + surplus_price[timeline.stretch]
    else:
        marginal = np.where(is_spare, rates.true_up_price, marginal) + series
    average = average + series

    if rates.is_netted:
        export, average_export = marginal, average
    elif rates.metering == "buy_all_sell_all" and flows.solar_kwh is not None:
        # A kWh that is not used is a kWh less to pay for, whoever made it.
        export, average_export = marginal + gross_marginal, average + gross_average
    else:
        export = np.array([rates.export_price_of(p) for p in rates.energy])[timeline.period]
        if quotes and quotes.export_price is not None:
            export = quotes.export_price
        paid_share = 0 if rates.metering == "none" else rates.payable("export")
        export = average_export = export * paid_share
    average = controlled = average + gross_average
    if timeline.controlled is not None:
        loads, unused = rates.controlled_load, [0.0] * len(rates.controlled_load)
        load_kwh = [(part.metered.controlled_kwh if part else None) or unused for part in parts]
        controlled = _period_prices(timeline, loads, load_kwh, timeline.controlled)[0] * payable
    estimated = quotes.estimated.astype(float) if quotes else np.zeros_like(marginal)
    return _RunPrices(
        marginal + gross_marginal, average, export, average_export, controlled, is_spare, estimated
    )


def _period_prices(
    timeline: PriceRuns, periods: tuple[Priced, ...], kwh: list[list[float]], period_of_run: Indices
) -> Floats:
    """Two rows, the average and the marginal price of each run. `kwh` is by stretch and period."""
    averages, climbs = [], []
    for stretch, period_kwh in zip(timeline.stretches, kwh, strict=True):
        total = sum(period_kwh)
        prices = [_mean_and_top(each, abs(total), stretch.allowances(each)) for each in periods]
        averages.append([mean for mean, _ in prices])
        # One more kWh moves every period's share up the tiers, not only its own.
        shares = zip(prices, period_kwh, strict=True)
        climbs.append(sum((top - mean) * own / total for (mean, top), own in shares if top != mean))
    average = np.array(averages)[timeline.stretch, period_of_run]
    return np.array([average, average + np.array(climbs)[timeline.stretch]])


def _rider_prices(timeline: PriceRuns, parts: list[Settled | None], of: str) -> Floats:
    """Two rows, as for periods, of the riders that are charged on billed kWh or on imports."""
    prices = np.zeros((2, len(timeline.period)))
    for index, rider in enumerate(timeline.rates.riders):
        if rider.of != of:
            continue
        by_stretch = [
            _mean_and_top(
                rider,
                abs(rider_kwh(part, index)) if part else 0,
                stretch.allowances(rider, part.slot.rider_days[index] if part else None),
            )
            for stretch, part in zip(timeline.stretches, parts, strict=True)
        ]
        prices += np.array(by_stretch)[timeline.stretch].T * timeline.riders.get(index, 1)
    return prices


def _mean_and_top(priced: Priced, total_kwh: float, allowances: float) -> tuple[float, float]:
    """The mean price of that many kWh, and the price of the next."""
    if priced.price is not None:
        return priced.price, priced.price
    cost = below = 0.0
    for tier in priced.tiers:
        if tier.up_to is None or total_kwh < tier.up_to * allowances:
            break
        cost += (tier.up_to * allowances - below) * tier.price
        below = tier.up_to * allowances
    cost += (total_kwh - below) * tier.price
    return cost / total_kwh if below else tier.price, tier.price


def _outcomes(biller: Biller) -> list[_Outcome]:
    settled = biller.settle(biller.flows)
    outcomes = [
        _Outcome(part, spare, False)
        for part, spare in zip(settled, _never_used(settled), strict=True)
    ]
    if any(part.slot.rates.metering == "net_value" for part in settled):
        closing: Bill | None = None  # the last bill of the year that is being gone through
        for index, bill in reversed(list(enumerate(biller.part_bills(settled, biller.flows)))):
            part = settled[index]
            closing = bill if part.pays_out or closing is None else closing
            has_true_up = part.slot.rates.true_up_month is not None
            if bill.year and (year := closing.year) and (closing.trues_up or has_true_up):
                spare = [year.net_charges < 0] * len(part.billed_kwh)
                outcomes[index] = _Outcome(part, spare, has_true_up and year.net_kwh < 0)
    return outcomes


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
