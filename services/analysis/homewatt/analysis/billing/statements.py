"""Bills as people are shown them."""

from dataclasses import replace
from datetime import date

from pydantic import BaseModel, ConfigDict, Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Bill, notes_of
from homewatt.analysis.billing.lines import Line
from homewatt.analysis.study.report import Report, chart
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycles_between
from homewatt.shared.domain.language.days import Period
from homewatt.shared.results import Result

KIND_NAMES = {
    "energy": "energy",
    "rider": "riders",
    "banked": "banked credit",
    "demand": "demand charges",
    "fixed": "fixed charges",
    "minimum": "the minimum charge",
    "discount": "discounts",
    "credit": "bill credits",
    "tax": "tax",
    "export": "solar credit",
    "true_up": "the true-up",
}


class Days(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    first: date = Field(alias="from")
    last: date = Field(alias="to")


class BillView(Days):
    total: float
    lines: list[Line]
    days: int
    import_kwh: float = Field(description="Under buy-all-sell-all, all that the home used.")
    export_kwh: float = Field(description="Under buy-all-sell-all, all solar production.")
    banked_kwh: float = Field(description="Net-metering credit carried into the next cycle.")
    banked_value: float = Field(description="The same, where it is carried as money.")
    partial: bool = Field(description="Readings, or the tariff, cover only part of the cycle.")
    coverage_percent: float = Field(description="Of the whole cycle.")
    notes: list[str]

    @classmethod
    def of(cls, bill: Bill) -> "BillView":
        return cls(
            first=bill.first,
            last=bill.last,
            total=bill.total,
            lines=[
                replace(x, quantity=round(x.quantity, 6), price=round(x.price, 8))
                for x in bill.lines
            ],
            days=bill.days,
            import_kwh=round(bill.import_kwh, 4),
            export_kwh=round(bill.export_kwh, 4),
            banked_kwh=round(bill.banked_kwh, 4),
            banked_value=round(bill.banked_value, 2),
            partial=bill.partial,
            coverage_percent=_percent(bill),
            notes=[*partial_note(bill), *notes_of([bill])],
        )


class Bills(Result):
    bills: list[BillView]
    total: float | None
    currency: str


def statement(account: Account, period: Period) -> Bills:
    """Every bill whose cycle holds one of these days, whole."""
    bills = [b for b in account.biller().bills() if period.overlap(Period.of(b))]
    currency = account.home.currency
    if not bills:
        refusal = account.nothing_to_bill(period)
        return Bills(summary=refusal.detail, bills=[], total=None, currency=currency)
    report, billed = account.report(bills), Period(bills[0].first, bills[-1].last)
    total = round(sum(bill.total for bill in bills), 2)
    cost = report.money("Total", total)
    energy = report.kwh("Energy billed", sum(bill.import_kwh for bill in bills))
    if len(bills) == 1:
        noun = "partial bill" if bills[0].partial else "bill"
        report.say(f"Your {noun} for {billed} is {cost}, for {energy}.")
        say_parts(report, bills[0])
    else:
        count = report.count("Bills", len(bills), "bill")
        report.say(f"Your {count} {billed.during} come to {cost}, for {energy}.")
        _say_range(report, [bill for bill in bills if bill.is_nearly_whole])
    if bills[-1].banked_kwh:
        report.say(f"{report.kwh('Banked', bills[-1].banked_kwh)} of credit rolls over.")
    if bills[-1].banked_value:
        report.say(f"{report.money('Banked', bills[-1].banked_value)} of credit rolls over.")
    _note_what_is_missing(report, account, period, bills)
    labels = [str(Period.of(bill)) + (" (partial)" if bill.partial else "") for bill in bills]
    picture = chart("bar", "Bills", currency, labels, {"Total": [bill.total for bill in bills]})
    return Bills(
        **report.fields(picture if len(bills) > 1 else None),
        bills=[BillView.of(bill) for bill in bills],
        total=total,
        currency=currency,
    )


def say_parts(report: Report, bill: Bill) -> None:
    charges, credits = list[str](), list[str]()
    for kind, name in KIND_NAMES.items():
        if amount := round(sum(line.amount for line in bill.lines if line.kind == kind), 2):
            figure = report.money(name.removeprefix("the ").capitalize(), amount, signed=False)
            (charges if amount > 0 else credits).append(f"{figure} for {name}")
    if charges and len(charges + credits) > 1:
        less = f", less {wording.listing(credits)}" if credits else ""
        report.say(f"That is {wording.listing(charges)}{less}.")


def partial_note(bill: Bill) -> list[str]:
    if not bill.partial:
        return []
    note = (
        f"The bill for {Period(*bill.cycle)} is partial: it covers {_percent(bill):g}% of the "
        "cycle, and what is missing is left out, not counted as zero."
    )
    if bill.days < bill.cycle.days:
        note += f" Monthly charges and allowances are for {bill.days} of {bill.cycle.days} days."
    return [note]


def _percent(bill: Bill) -> float:
    return min(round(100 * bill.coverage, 1), 99.9) if bill.partial else 100.0


def _say_range(report: Report, whole: list[Bill]) -> None:
    if len(whole) < 2:
        return
    mean = report.money("Mean bill", sum(bill.total for bill in whole) / len(whole))
    latest, highest = whole[-1], max(whole, key=lambda bill: bill.total)
    report.say(
        f"A whole bill averages {mean}. The latest is {report.money('Latest bill', latest.total)} "
        f"for {Period(*latest.cycle)}, and the highest is "
        f"{report.money('Highest bill', highest.total)} for {Period(*highest.cycle)}."
    )


def _note_what_is_missing(
    report: Report, account: Account, period: Period, bills: list[Bill]
) -> None:
    partial = [bill for bill in bills if bill.partial]
    if len(partial) > 3:
        report.note(f"{len(partial)} bills are partial: what is missing is left out of them.")
    else:
        report.note(*(note for bill in partial for note in partial_note(bill)))
    cycles = cycles_between(bills[0].first, bills[-1].last, account.home.billing_day)
    if len(cycles) > len(bills):
        absent = wording.count(len(cycles) - len(bills), "billing cycle")
        report.note(f"There is no bill for {absent} without readings.")
    begins = account.tariff.versions[0].effective_from
    if begins and max(period.first, account.span.first) < begins:
        report.note(f"Readings before {wording.day(begins)} have no tariff, and are not billed.")
    if bills[0].first < period.first or bills[-1].last > period.last:
        report.note("Bills are shown for whole cycles, so they reach beyond the dates asked for.")
