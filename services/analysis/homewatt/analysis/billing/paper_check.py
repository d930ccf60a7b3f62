"""How far our bill is from the utility's, and the likely reason."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import product
from typing import Literal

import numpy as np
from pydantic import Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Bill
from homewatt.analysis.billing.solar_statement import solar_statement
from homewatt.analysis.billing.statements import BillView
from homewatt.analysis.study.report import Report
from homewatt.analysis.tariffs.drafts import has_estimated_prices
from homewatt.analysis.tariffs.model import Rates
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import Cycle, cycles_between
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Conflict
from homewatt.shared.results import Result

Reason = Literal[
    "missing_readings", "dates", "kwh", "billed_yearly", "fixed_charge", "tax", "prices"
]
_KWH_ROUNDING = 1.0  # a paper bill subtracts two whole-number readings
_LINE_ROUNDING = 0.05
_HIGHEST_TAX_PERCENT = 27
_HIGHEST_FIXED_CHARGE = 60
_MOST_LEFT_UNEXPLAINED = 0.2  # of a difference, by a reason that is offered for it
_LIKELY_THOSE_DAYS = "the bill likely covers those days"


class PaperCheck(Result):
    matches: bool
    difference: float = Field(description="The paper bill less ours.")
    kwh_difference: float | None
    explained_by_kwh: float = Field(description="The part of it that the kWh account for.")
    reasons: list[Reason] = Field(description="The likely causes; the weightiest is first.")
    bill: BillView


def check_against(account: Account, days: Period, total: float, kwh: float | None) -> PaperCheck:
    ours = _bill(account, days)
    report = account.report([ours])
    difference = round(total - ours.total, 2)
    rates = account.tariff.on(days.last)
    matches = abs(difference) <= _rounding(ours)
    gap = report.money("Difference", difference, signed=False)
    verdict = f"{gap} {'more' if difference > 0 else 'less'} than" if difference else "the same as"
    report.say(
        f"Your paper bill of {report.money('Paper bill', total)} is {verdict} our "
        f"{report.money('Our bill', ours.total)} for {days}."
    )
    weights: dict[Reason, float] = {}
    like_for_like, leeway = ours, _rounding(ours)
    # Under net metering a paper bill may show the net of import and export.
    is_net = (
        kwh is not None
        and rates.is_netted
        and abs(kwh - ours.import_kwh + ours.export_kwh) < abs(kwh - ours.import_kwh)
    )

    def kwh_of(bill: Bill) -> float:
        return bill.import_kwh - bill.export_kwh if is_net else bill.import_kwh

    if kwh is not None and abs(kwh - kwh_of(ours)) > _KWH_ROUNDING and ours.import_kwh:
        nearby = _bills_for_nearby_days(account, days)
        shifted = next((b for b in nearby if abs(kwh_of(b) - kwh) <= _KWH_ROUNDING), None)
        scale = max(0, 1 + (kwh - kwh_of(ours)) / ours.import_kwh)
        like_for_like = shifted or _bill(account, days, scale)
        report.say(
            f"It has {report.kwh('Paper kWh', kwh)} where the readings have "
            f"{report.kwh('Our kWh', kwh_of(ours))}, which accounts for "
            f"{report.money('Due to kWh', like_for_like.total - ours.total, signed=False)}."
        )
        if shifted:
            report.say(f"The kWh agree for {Period(*shifted.cycle)}, so {_LIKELY_THOSE_DAYS}.")
        reason = "dates" if shifted else _why_kwh(report, ours, kwh, kwh_of(ours))
        weights[reason] = like_for_like.total - ours.total
        if reason == "dates" and not shifted:
            leeway += _part_day_leeway(ours, rates, abs(kwh - kwh_of(ours)))
    elif kwh is None and ours.partial and not matches:
        weights[_why_kwh(report, ours, 0, ours.import_kwh)] = difference
        like_for_like = replace(ours, total=total)
    elif kwh is None and not matches:
        nearby = _bills_for_nearby_days(account, days)
        if shifted := next((b for b in nearby if abs(b.total - total) <= leeway), None):
            report.say(f"The totals agree for {Period(*shifted.cycle)}, so {_LIKELY_THOSE_DAYS}.")
            like_for_like, weights["dates"] = shifted, difference
    rest = round(total - like_for_like.total, 2)
    if abs(rest) > leeway and _is_billed_yearly(report, account, like_for_like, total):
        weights["billed_yearly"] = rest
    elif abs(rest) > leeway:
        weights[_why_money(report, rates, like_for_like, rest, kwh is not None)] = rest
        if kwh is None:
            report.note("Give the bill's kWh too, to tell wrong readings from wrong prices.")
    elif difference and not weights:
        report.say("That is within rounding.")
    return PaperCheck(
        **report.fields(),
        matches=matches,
        difference=difference,
        kwh_difference=None if kwh is None else round(kwh - kwh_of(ours), 3),
        explained_by_kwh=round(like_for_like.total - ours.total, 2),
        reasons=sorted(weights, key=lambda reason: -abs(weights[reason])),
        bill=BillView.of(ours),
    )


def _bill(account: Account, days: Period, import_scale: float = 1.0) -> Bill:
    """These days as one cycle, after the cycles whose credit rolls into it."""
    cycles = [Cycle(days.first, days.last)]
    if account.span.first < days.first:
        *earlier, last = cycles_between(account.span.first, days.first - DAY, days.first.day)
        cycles = [*earlier, Cycle(last.first, days.first - DAY), *cycles]
    start_s, end_s = account.seconds(days)
    own = account.flows.within(start_s, end_s)
    own = replace(own, import_kwh=own.import_kwh * import_scale)
    bills = account.biller(account.flows.within(0, start_s).then(own), cycles).bills()
    if not bills or bills[-1].cycle != cycles[-1]:
        raise account.nothing_to_bill(days)
    return bills[-1]


def _bills_for_nearby_days(account: Account, days: Period) -> Iterator[Bill]:
    """With either end a day earlier or later: utilities differ in what a bill's dates mean."""
    for early, late in sorted(product((-1, 0, 1), repeat=2), key=lambda days: sum(map(abs, days))):
        other = Period(days.first + timedelta(early), days.last + timedelta(late))
        if (early or late) and other.days > 0:
            with suppress(Conflict):
                yield _bill(account, other)


def _rounding(bill: Bill) -> float:
    energy = sum(line.amount for line in bill.lines if line.kind in ("energy", "rider"))
    return _LINE_ROUNDING + _KWH_ROUNDING * abs(energy) / max(bill.import_kwh, 1)


def _part_day_leeway(ours: Bill, rates: Rates, kwh: float) -> float:
    """Part of a day may bring a day's standing charges, and kWh at any of the prices."""
    by_the_day = sum(abs(line.amount) for line in ours.lines if line.unit in ("day", "kW-day"))
    prices = [price for period in rates.energy for price in period.prices]
    return by_the_day / ours.days * rates.payable("standing") + kwh * (max(prices) - min(prices))


def _why_kwh(report: Report, ours: Bill, paper_kwh: float, our_kwh: float) -> Reason:
    if ours.partial and not 0 < paper_kwh < our_kwh:
        covered = report.percent("Covered", 100 * ours.coverage)
        report.say(f"Readings cover only {covered} of those days; import the rest.")
        return "missing_readings"
    if abs(paper_kwh - our_kwh) < ours.import_kwh / ours.days:
        report.say("That is under a day's use: the meter was likely read during the day.")
        return "dates"
    report.say("The utility may have estimated a reading, or your file may be from another meter.")
    return "kwh"


def _is_billed_yearly(report: Report, account: Account, ours: Bill, total: float) -> bool:
    """Our bills count energy as it is used. A Californian statement has other totals to copy."""
    rates = account.tariff.on(ours.last)
    if not (rates.is_netted and rates.true_up_month and account.flows.export_kwh.any()):
        return False
    unused = account.flows.within(*account.seconds(ours.cycle)).mapped(np.zeros_like)
    standing = account.biller(unused, [ours.cycle]).total()
    energy = sum(line.amount for line in ours.lines if line.kind in ("energy", "rider"))
    totals = {"the fixed and minimum charges alone": standing}
    if rates.metering == "net_value":
        totals["these days' energy charges alone, before any credit from earlier bills"] = energy
    if rates.metering == "net_value" and ours.trues_up:
        true_up = solar_statement(account, ours.last).true_up or 0
        totals["the whole year's true-up"] = true_up
        totals["the whole year's true-up and this bill's fixed charges"] = true_up + standing
    what = min(totals, key=lambda each: abs(total - totals[each]))
    if abs(total - totals[what]) > _MOST_LEFT_UNEXPLAINED * abs(total - ours.total):
        return False
    report.say(
        f"Your utility likely bills energy once a year, and that figure is {what}, which we make "
        f"{report.money('Our like figure', totals[what])}. Lay its statement beside the solar "
        "statement here to check the rest."
    )
    return True


def _why_money(report: Report, rates: Rates, ours: Bill, rest: float, has_kwh: bool) -> Reason:
    gap = report.money("Due to prices", rest, signed=False)
    opening = f"{'For' if has_kwh else 'If they are for'} the same kWh, the bills differ by {gap}"
    percent = 100 * rest / ours.total if ours.total > 0 else 0
    could_be_tax = not rates.taxes and 0 < percent <= _HIGHEST_TAX_PERCENT
    # Tax rates are round, and so are fixed charges; either could be chance, so both are hedged.
    round_tax = abs(round(4 * percent) / 400 * ours.total - rest) < 0.011
    round_amount = abs(rest - round(2 * rest) / 2) < 0.011
    if (
        not rates.fixed
        and 0 < rest <= _HIGHEST_FIXED_CHARGE
        and (round_amount or not (could_be_tax and round_tax))
    ):
        report.say(f"{opening}. The tariff has no fixed charge, so that is likely it.")
        return "fixed_charge"
    if could_be_tax:
        share = report.percent("Share of our bill", percent)
        report.say(f"{opening}, or {share}. The tariff has no tax, so that is likely tax or fees.")
        return "tax"
    if not has_kwh and abs(rest) < ours.total / ours.days:
        report.say("That is under a day's cost: the meter may have been read during the day.")
        return "dates"
    per_kwh = report.price("Difference a kWh", abs(rest) / max(ours.import_kwh, 1))
    cause = "a rider is missing" if rest > 0 else "a credit or discount was given"
    if rest < 0 and rates.metering == "net_metering" and ours.banked_kwh:
        cause = "the utility credits in money the exports that this tariff banks as kWh"
    report.say(
        f"{opening}, or {per_kwh}. Likely {_why_other_prices(rates, ours)}, or {cause}; compare "
        "the two bills' lines."
    )
    return "prices"


def _why_other_prices(rates: Rates, ours: Bill) -> str:
    if has_estimated_prices(rates):
        return "the tariff's estimated prices are off"
    if not rates.as_of:
        return "the prices have changed"
    if rates.as_of > ours.last:
        return f"that bill had older prices than the tariff's, of {wording.day(rates.as_of)}"
    return f"the prices have changed since {wording.day(rates.as_of)}"
