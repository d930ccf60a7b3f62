"""Where this cycle's bill is heading."""

from datetime import date, timedelta

from pydantic import Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.expected import RECENT_DAYS, expected_flows
from homewatt.analysis.billing.statements import BillView, say_parts
from homewatt.analysis.study.report import chart
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import Period
from homewatt.shared.results import Result

_STALE_AFTER = timedelta(days=10)  # before the cycle starts


class Projection(Result):
    total: float = Field(description="An estimate for the whole cycle.")
    so_far: float | None = Field(description="The partial bill from this cycle's readings.")
    previous_total: float | None
    measured_percent: float
    readings_until: date
    bill: BillView


def project(account: Account) -> Projection:
    cycle = cycle_of(account.today, account.home.billing_day)
    days, (start_s, end_s) = Period(*cycle), account.seconds(cycle)
    known = account.flows.within(0, end_s)
    if not len(known.start_s) or known.end_s[-1] < start_s - _STALE_AFTER.total_seconds():
        raise account.nothing_to_bill(days)
    expected = expected_flows(known, start_s, end_s, account.home.zone)
    bills = account.biller(known.within(0, start_s).then(expected)).bills()
    if not bills or bills[-1].cycle != cycle:
        raise account.nothing_to_bill(days)
    bill = bills[-1]
    previous = next((each for each in bills[-2:-1] if not each.partial), None)
    so_far = next((each for each in account.biller(known).bills() if each.cycle == cycle), None)

    report = account.report([so_far or bill])
    total, energy = (
        report.money("Projected bill", bill.total),
        report.kwh("Energy", bill.import_kwh),
    )
    report.say(f"Your bill for {days} is heading for about {total}, for {energy}.")
    say_parts(report, bill)
    if so_far:
        cost = report.money("So far", so_far.total)
        report.say(f"Up to {wording.day(so_far.last)} it stands at {cost}.")
    if previous:
        report.say(f"The bill before was {report.money('Previous bill', previous.total)}.")
    measured_percent = round(100 * so_far.coverage, 1) if so_far else 0.0
    report.note(
        f"This is an estimate. Readings cover {measured_percent:g}% of the cycle; the rest is "
        f"taken to be like the last {RECENT_DAYS} days of readings, whatever the weather."
    )
    if account.tariff.on(account.today).demand:
        report.note("A new peak in the days to come would raise the demand charge.")
    bars = {"Previous bill": previous, "So far": so_far, "Projected": bill}
    totals = {name: each.total for name, each in bars.items() if each}
    picture = chart(
        "bar", f"Bill for {days}", account.home.currency, list(totals), {"Total": totals.values()}
    )
    return Projection(
        **report.fields(picture),
        total=bill.total,
        so_far=so_far.total if so_far else None,
        previous_total=previous.total if previous else None,
        measured_percent=measured_percent,
        readings_until=min(account.span.last, cycle.last),
        bill=BillView.of(bill).model_copy(update={"coverage_percent": measured_percent}),
    )
