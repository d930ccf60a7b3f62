"""A home's readings and tariff together: what every question about cost starts from."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from homewatt.analysis.billing.engine import Bill, Biller, notes_of
from homewatt.analysis.readings.flows import Flows, flows_of
from homewatt.analysis.readings.series import Readings
from homewatt.analysis.readings.wall_clock import day_end_s, local_day, midnight_s
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Household
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import Cycle
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict
from homewatt.shared.home import Home


@dataclass(frozen=True, eq=False)
class Account:
    home: Home
    today: date
    readings: Readings
    tariff: Tariff

    @cached_property
    def flows(self) -> Flows:
        return flows_of(self.readings)

    @property
    def span(self) -> Period:
        """The days that have readings."""
        first, last = int(self.flows.start_s[0]), int(self.flows.end_s[-1]) - 1
        return Period(local_day(first, self.home.zone), local_day(last, self.home.zone))

    def period(self, dates: Dates) -> Period:
        return Household(self.home, self.today, self.readings).period(dates, self.span)

    def seconds(self, days: Period | Cycle) -> tuple[int, int]:
        return midnight_s(days.first, self.home.zone), day_end_s(days.last, self.home.zone)

    def biller(self, flows: Flows | None = None, cycles: list[Cycle] | None = None) -> Biller:
        home = self.home
        flows = flows or self.flows
        return Biller(self.tariff, flows, home.zone, home.billing_day, home.currency, cycles)

    def report(self, bills: list[Bill]) -> Report:
        """With the notes of the readings, and of these bills and their rates."""
        report = Report(self.home, (*self.flows.notes, *notes_of(bills)))
        for bill in bills:
            report.note(*self.tariff.on(bill.first).caveats, *self.tariff.on(bill.last).caveats)
        return report

    def nothing_to_bill(self, period: Period) -> Conflict:
        """Says why, and offers the latest days that can be billed."""
        span, begins = self.span, self.tariff.versions[0].effective_from
        if begins and min(period.last, span.last) < begins and period.overlap(span):
            return Conflict(
                f"The tariff begins on {wording.day(begins)}, so it prices none of the readings "
                f"{period.during}. Set it again with an earlier starting date, or with none.",
                code="NO_TARIFF",
            )
        bills = self.biller().bills()
        whole = [bill for bill in bills if bill.is_nearly_whole] or bills
        latest = Period(whole[-1].first, whole[-1].last) if whole else span
        step = ""
        if span.last < period.first <= self.today:
            step = f" Your readings end on {wording.day(span.last)}, so import newer ones."
        return Conflict(
            f"There is no data {period.during}. The latest bill is for {latest}.{step}",
            code="NO_DATA",
            latest_from=latest.first.isoformat(),
            latest_to=latest.last.isoformat(),
        )
