"""A solar owner's year, bill by bill: imports, exports, the bank and the running true-up."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from pydantic import Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Bill
from homewatt.analysis.billing.expected import (
    RECENT_DAYS,
    STEP_S,
    expected_flows,
    knows_the_seasons,
    likely_bounds,
)
from homewatt.analysis.billing.lines import Lines
from homewatt.analysis.billing.net_metering import true_up_year
from homewatt.analysis.billing.statements import Days
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.study.report import Report, chart
from homewatt.analysis.tariffs.model import Metering, Rates
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Conflict
from homewatt.shared.results import Chart, Result

Range = tuple[float, float]
_WITHOUT_TRUE_UP: dict[Metering, str] = {
    "none": "exports earn nothing on it",
    "net_metering": "its credit never expires",
    "net_value": "its credit never expires",
    "net_billing": "exports are paid on each bill",
    "buy_all_sell_all": "your solar output is paid on each bill",
}


class Row(Days):
    import_kwh: float
    export_kwh: float
    net_kwh: float = Field(description="Imports less exports.")
    net_kwh_so_far: float
    energy_charges: float = Field(description="Less export credit; before any money in the bank.")
    energy_charges_so_far: float
    banked_kwh: float = Field(description="At the bill's end, before any true-up.")
    banked_value: float = Field(description="The same, where credit is carried as money.")
    true_up_so_far: float | None = Field(description="Had the year ended here; negative is paid.")
    total: float = Field(description="The bill, with its energy paid month by month.")
    partial: bool
    estimated: bool


class SolarStatement(Result, Days):
    metering: Metering
    currency: str
    true_up_on: date | None
    true_up: float | None = Field(description="Owed, or if negative paid; null if unknown or none.")
    true_up_range: Range | None = Field(description="Likely bounds of an estimate.")
    estimated: bool = Field(description="The true-up rests on days that have no readings yet.")
    rows: list[Row]
    years: list[Days] = Field(description="Every year that has a statement.")


@dataclass(frozen=True)
class _Year:
    days: Period
    rates: Rates
    bills: list[Bill]

    @property
    def has_true_up(self) -> bool:
        return self.rates.is_netted and self.rates.true_up_month is not None


def solar_statement(account: Account, on: date | None) -> SolarStatement:
    """For the true-up year that holds a day, or else the latest that has readings."""
    bills = account.biller().bills()
    if not bills:
        raise account.nothing_to_bill(account.span)
    if not any(bill.export_kwh for bill in bills):
        raise Conflict(
            "Your readings show no exports, so there is no solar statement or true-up. If you "
            "have panels, import a meter file that shows what you sent to the grid.",
            code="NO_DATA",
        )
    years = _years(account, bills)
    year = next((y for y in reversed(years) if not on or y.days.first <= on <= y.days.last), None)
    if year is None:
        raise account.nothing_to_bill(Period(on or account.today, on or account.today))
    rows = _rows(account, account.flows, year)
    is_open = year.has_true_up and not year.bills[-1].trues_up
    ahead, likely = _forecast(account, year) if is_open and year is years[-1] else ([], None)

    report = account.report(year.bills)
    if year.has_true_up:
        _say_true_up(report, year, rows[-1], ahead[-1] if ahead else None, likely)
    else:
        report.say(f"Your tariff has no true-up: {_WITHOUT_TRUE_UP[year.rates.metering]}.")
    _say_flows(report, year, rows)
    _say_what_is_missing(report, year, rows)
    closing = ahead or ([] if is_open else rows)
    rows += [row for row in ahead if row.first > year.bills[-1].cycle.last]
    return SolarStatement(
        **report.fields(_chart(rows)),
        first=year.days.first,
        last=year.days.last,
        metering=year.rates.metering,
        currency=account.home.currency,
        true_up_on=year.days.last if year.has_true_up else None,
        true_up=closing[-1].true_up_so_far if closing else None,
        true_up_range=likely,
        estimated=bool(ahead),
        rows=rows,
        years=[Days(first=each.days.first, last=each.days.last) for each in years],
    )


def _years(account: Account, bills: list[Bill]) -> list[_Year]:
    """With no true-up, they are calendar years. A change of metering starts a new one."""
    years: list[_Year] = []
    for bill in bills:
        rates = account.tariff.on(bill.last)
        month = (rates.is_netted and rates.true_up_month) or 12
        days = Period(*true_up_year(bill.last, month, account.home.billing_day))
        held = [bill]
        if years and years[-1].days.last >= bill.last:
            before = years.pop()
            if before.rates.metering == rates.metering:
                days, held = Period(before.days.first, days.last), [*before.bills, bill]
            else:
                cut_short = Period(before.days.first, before.bills[-1].last)
                years.append(_Year(cut_short, before.rates, before.bills))
                days = Period(bill.first, days.last)
        years.append(_Year(days, rates, held))
    return years


def _rows(account: Account, flows: Flows, year: _Year) -> list[Row]:
    """Under net metering in money, the true-up is all that the year's bills come to, beyond
    what they would with no energy at all: that much is paid monthly even by those billed yearly.
    """
    digits = wording.minor_digits(account.home.currency)
    idle = {}
    if year.rates.metering == "net_value":
        idle = {b.cycle: b.total for b in account.biller(flows.mapped(np.zeros_like)).bills()}
    rows: list[Row] = []
    net_kwh = charges = deferred = 0.0
    for bill in year.bills:
        energy = sum(x.amount for x in bill.lines if x.kind in ("energy", "rider", "export"))
        net_kwh, charges = net_kwh + bill.import_kwh - bill.export_kwh, charges + energy
        closing = Lines(digits)
        banked_kwh = bill.banked_kwh
        if bill.year:
            deferred += bill.total - idle.get(bill.cycle, 0)
            if not bill.trues_up:
                bill.year.true_up(closing, year.rates)
        elif year.rates.metering == "net_metering":
            if bill.trues_up and bill.lines and bill.lines[-1].kind == "true_up":
                banked_kwh = bill.lines[-1].quantity
            closing.add("true_up", "Surplus", banked_kwh, "kWh", -year.rates.true_up_price)
        true_up = round(deferred + closing.total, digits) + 0.0
        rows.append(
            Row(
                first=bill.first,
                last=bill.last,
                import_kwh=round(bill.import_kwh, 4),
                export_kwh=round(bill.export_kwh, 4),
                net_kwh=round(bill.import_kwh - bill.export_kwh, 4),
                net_kwh_so_far=round(net_kwh, 4),
                energy_charges=round(energy, digits),
                energy_charges_so_far=round(charges, digits),
                banked_kwh=round(banked_kwh, 4),
                banked_value=round(bill.year.credit, digits) if bill.year else 0,
                true_up_so_far=true_up if year.has_true_up else None,
                total=bill.total,
                partial=bill.partial,
                estimated=bill.last > account.span.last,
            )
        )
    return rows


def _forecast(account: Account, year: _Year) -> tuple[list[Row], Range | None]:
    """The year with its remaining days estimated, if they can be, and the true-up's range."""
    known, end_s = account.flows, account.seconds(year.days)[1]
    start_s = -(-int(known.end_s[-1]) // STEP_S) * STEP_S
    if start_s >= end_s or not knows_the_seasons(known, end_s):
        return [], None

    def rows_with(rest: Flows) -> list[Row]:
        flows = known.then(rest)
        years = _years(account, account.biller(flows).bills())
        return _rows(account, flows, next(y for y in years if y.days.first == year.days.first))

    expected = expected_flows(known, start_s, end_s, account.home.zone)
    low, high = sorted(rows_with(each)[-1].true_up_so_far or 0 for each in likely_bounds(expected))
    return rows_with(expected), (low, high)


def _say_true_up(
    report: Report, year: _Year, latest: Row, ahead: Row | None, likely: Range | None
) -> None:
    def outcome(name: str, of: Row | float) -> str:
        amount = (of.true_up_so_far or 0) if isinstance(of, Row) else of
        money = report.money(name, amount, signed=False)
        return f"{money} {'to pay' if amount > 0 else 'paid to you'}" if amount else money

    due, until = wording.day(year.days.last), wording.day(latest.last)
    if year.bills[-1].trues_up:
        report.say(f"Your true-up on {due} comes to {outcome('True-up', latest)}.")
    elif ahead:
        report.say(f"Your true-up on {due} is heading for about {outcome('True-up', ahead)}.")
        if likely and likely[0] != likely[1]:
            low, high = outcome("True-up at best", likely[0]), outcome("At worst", likely[1])
            if likely[0] > 0:
                low = low.removesuffix(" to pay")
            report.say(f"It could well be anywhere between {low} and {high}.")
        report.say(f"Up to {until} it stands at {outcome('True-up so far', latest)}.")
        report.note(
            f"This is an estimate. The next six weeks are taken to be like the last {RECENT_DAYS} "
            "days of readings, and later days like the same days a year before. In tests on three "
            "real homes, one true-up in three fell outside its range."
        )
    else:
        report.say(f"Up to {until}, your true-up stands at {outcome('True-up so far', latest)}.")
        report.say(
            f"It falls on {due}. Solar output changes too much with the seasons to say where it "
            "will end without readings of the same months a year before."
        )
    if year.rates.metering == "net_value":
        report.say("It is not extra to the bills shown here, which count energy as it is used.")
        report.note(
            "The true-up is what a utility that bills yearly asks for: the year's net energy "
            "charges, with tax, beyond the fixed and minimum charges that are paid monthly."
        )
    elif latest.energy_charges_so_far > 0:
        charges = report.money("Energy charges so far", latest.energy_charges_so_far)
        report.say(
            "On this tariff energy is paid for on each bill, so the true-up only settles the bank. "
            f"If your utility bills energy once a year instead, it has {charges} to ask for so "
            "far: change the tariff so that exports earn their hour's retail price."
        )
    report.note(
        f"The tariff puts your true-up in {year.days.last:%B}. If your utility's is in another "
        "month, change it in the tariff."
    )


def _say_flows(report: Report, year: _Year, rows: list[Row]) -> None:
    latest, read = rows[-1], Period(rows[0].first, rows[-1].last)
    imported = report.kwh("Imported", sum(row.import_kwh for row in rows))
    exported = report.kwh("Exported", sum(row.export_kwh for row in rows))
    report.say(f"{read.during} you imported {imported} and exported {exported}.")
    if earned := -sum(x.amount for b in year.bills for x in b.lines if x.kind == "export"):
        report.say(f"That earned {report.money('Export credit', earned)}.")
    is_closed = year.has_true_up and year.bills[-1].trues_up
    if latest.banked_kwh:
        banked, price = report.kwh("Banked", latest.banked_kwh), year.rates.true_up_price
        report.say(f"The bank {'held' if is_closed else 'holds'} {banked}.")
        if year.has_true_up and not price:
            report.say("The tariff pays nothing for what is left in it at the true-up.")
    elif (account := year.bills[-1].year) and account.net_charges < 0 and year.has_true_up:
        spare = report.money("Credit beyond the charges", -account.net_charges)
        fate = "is lost" if is_closed else "will be lost unless you use it"
        report.say(f"Your credit is {spare} more than your energy charges, and that {fate}.")
    elif latest.banked_value and not is_closed:
        report.say(f"The bank holds {report.money('Banked', latest.banked_value)}.")
    elif year.rates.is_netted and not latest.banked_value:
        report.say("The bank is empty: your use has taken up all that you exported.")


def _say_what_is_missing(report: Report, year: _Year, rows: list[Row]) -> None:
    if year.has_true_up and rows[0].first > year.days.first:
        report.say(
            f"The year began on {wording.day(year.days.first)}, before these bills do, so your "
            "utility's figures will differ."
        )
    read = Period(rows[0].first, rows[-1].last)
    covered_days = sum(bill.coverage * bill.cycle.days for bill in year.bills)
    if (covered := covered_days / read.days) < 0.99:
        report.note(f"Readings cover {covered:.0%} of {read}; what is missing is left out.")


def _chart(rows: list[Row]) -> Chart:
    labels = [f"{row.last:%b %Y}" + (" (estimate)" if row.estimated else "") for row in rows]
    flows = {"Imported": [r.import_kwh for r in rows], "Exported": [r.export_kwh for r in rows]}
    return chart("bar", "Imports and exports, bill by bill", "kWh", labels, flows)
