"""How far our bill is from the utility's, and the likely reason."""

from dataclasses import replace
from datetime import timedelta
from itertools import product
from typing import Literal

from pydantic import Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Bill
from homewatt.analysis.billing.statements import BillView
from homewatt.analysis.insight.periods import DAY, Period
from homewatt.analysis.insight.report import Report
from homewatt.analysis.tariffs.model import Rates
from homewatt.shared import wording
from homewatt.shared.billing_cycles import Cycle, cycles_between
from homewatt.shared.results import Result

Reason = Literal["missing_readings", "dates", "kwh", "fixed_charge", "tax", "prices"]
_KWH_ROUNDING = 1.0  # a paper bill subtracts two whole-number readings
_LINE_ROUNDING = 0.05
_HIGHEST_TAX_PERCENT = 27
_HIGHEST_FIXED_CHARGE = 60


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
    matches = abs(difference) <= _LINE_ROUNDING + _KWH_ROUNDING * _price(ours)
    gap = report.money("Difference", difference, signed=False)
    verdict = f"{gap} {'more' if difference > 0 else 'less'} than" if difference else "the same as"
    report.say(
        f"Your paper bill of {report.money('Paper bill', total)} is {verdict} our "
        f"{report.money('Our bill', ours.total)} for {days}."
    )
    weights: dict[Reason, float] = {}
    like_for_like = ours
    # Under net metering a paper bill may show the net of import and export.
    ours_kwh = ours.import_kwh
    if kwh is not None and abs(kwh - ours_kwh + ours.export_kwh) < abs(kwh - ours_kwh):
        ours_kwh -= ours.export_kwh * (rates.metering == "net_metering")
    if kwh is not None and abs(kwh - ours_kwh) > _KWH_ROUNDING and ours.import_kwh:
        like_for_like = _bill(account, days, max(0, 1 + (kwh - ours_kwh) / ours.import_kwh))
        report.say(
            f"It has {report.kwh('Paper kWh', kwh)} where the readings have "
            f"{report.kwh('Our kWh', ours_kwh)}, which accounts for "
            f"{report.money('Due to kWh', like_for_like.total - ours.total, signed=False)}."
        )
        weights[_why_kwh(report, account, ours, kwh)] = like_for_like.total - ours.total
    elif kwh is None and ours.partial and not matches:
        weights[_why_kwh(report, account, ours, 0)] = difference
        like_for_like = replace(ours, total=total)
    rest = round(total - like_for_like.total, 2)
    if abs(rest) > _LINE_ROUNDING + _KWH_ROUNDING * _price(ours):
        weights[_why_money(report, rates, like_for_like, rest)] = rest
        if kwh is None:
            report.note("Give the bill's kWh too, to tell wrong readings from wrong prices.")
    elif difference and not weights:
        report.say("That is within rounding.")
    return PaperCheck(
        **report.fields(),
        matches=matches,
        difference=difference,
        kwh_difference=None if kwh is None else round(kwh - ours_kwh, 3),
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


def _price(bill: Bill) -> float:
    energy = sum(line.amount for line in bill.lines if line.kind in ("energy", "rider"))
    return abs(energy) / max(bill.import_kwh, 1)


def _why_kwh(report: Report, account: Account, ours: Bill, paper_kwh: float) -> Reason:
    days = Period(*ours.cycle)
    for early, late in sorted(product((-1, 0, 1), repeat=2), key=lambda p: abs(p[0]) + abs(p[1])):
        other = Period(days.first + timedelta(early), days.last + timedelta(late))
        kwh = account.flows.within(*account.seconds(other)).import_kwh.sum()
        if paper_kwh and other.days > 0 and abs(kwh - paper_kwh) <= _KWH_ROUNDING:
            report.say(f"The kWh agree for {other}, so the bill likely covers those days.")
            return "dates"
    if ours.partial and not 0 < paper_kwh < ours.import_kwh:
        covered = report.percent("Covered", 100 * ours.coverage)
        report.say(f"Readings cover only {covered} of those days; import the rest.")
        return "missing_readings"
    if abs(paper_kwh - ours.import_kwh) < ours.import_kwh / ours.days:
        report.say("That is under a day's use: the meter was likely read during the day.")
        return "dates"
    report.say("The utility may have estimated a reading, or your file may be from another meter.")
    return "kwh"


def _why_money(report: Report, rates: Rates, ours: Bill, rest: float) -> Reason:
    opening = (
        f"For the same kWh the bills differ by {report.money('Due to prices', rest, signed=False)}"
    )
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
    per_kwh = report.price("Difference a kWh", abs(rest) / max(ours.import_kwh, 1))
    cause = "a rider is missing" if rest > 0 else "a credit or discount was given"
    dated = f" since {wording.day(rates.as_of)}" if rates.as_of else ""
    report.say(
        f"{opening}, or {per_kwh}. Likely the prices have changed{dated}, or {cause}; compare "
        "the two bills' lines."
    )
    return "prices"
