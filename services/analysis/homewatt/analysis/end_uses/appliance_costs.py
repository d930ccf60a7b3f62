"""What each appliance cost, in parts that add up to the bill."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.billing.account import Account
from homewatt.analysis.billing.engine import Bill, Biller
from homewatt.analysis.billing.prices import IntervalPrices, interval_prices
from homewatt.analysis.end_uses.as_circuits import say_if_estimated
from homewatt.analysis.readings.channels import signed_sum
from homewatt.analysis.readings.circuits import circuit_label
from homewatt.analysis.readings.flows import Flows
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.inputs import Circuits
from homewatt.analysis.study.report import Report, chart
from homewatt.analysis.study.subjects import named_subject, spoken
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.results import Result

RULE = (
    "Each kWh is priced at the tariff's price when it was used, averaged over the cycle's tiers, "
    "with riders and tax. Fixed, minimum and demand charges are given to no appliance."
)
SOLAR_RULE = "A kWh from your own panels is priced at what exporting it would have earned."
_STANDING = ("fixed", "minimum", "demand")


class Cost(BaseModel):
    name: str
    kind: Literal["circuit", "unmetered", "standing", "solar"]
    circuit: str | None = None
    kwh: float | None = None
    cost: float


class Costs(Result):
    total: float = Field(description="What these days cost in all; the parts add up to it.")
    currency: str
    parts: list[Cost] = Field(description="Circuits, dearest first, and then the rest.")


def appliance_costs(account: Account, asked: Circuits) -> Costs:
    subject = named_subject(account.readings, asked.circuits)
    if subject and not subject.circuits:
        raise Invalid("Costs are split by appliance. Name a circuit, or none for the whole home.")
    readings = account.readings
    circuits_only = not (readings.imported or readings.consumption) and readings.circuits
    if circuits_only:
        total_use = signed_sum([(1, series) for series in readings.circuits.values()])
        account = replace(account, readings=replace(readings, consumption=total_use))
    period = account.period(asked)
    biller, bills = _bills(account, period)
    billed = Period(bills[0].first, bills[-1].last)
    total = round(sum(bill.total for bill in bills), 2)
    flows = biller.flows.within(*account.seconds(billed))
    parts = _parts(account, biller, flows, bills, total)

    report = account.report(bills)
    if subject:
        chosen = [part for part in parts if part.circuit in subject.circuits]
        if not chosen:
            raise Conflict(
                f"There are no readings for {subject.who} {billed.during}.", code="NO_DATA"
            )
        cost = report.money("Cost", sum(part.cost for part in chosen))
        used = report.kwh("Energy", sum(part.kwh or 0 for part in chosen))
        report.say(f"{subject.who} cost {cost} {billed.during}, for {used}.")
        say_if_estimated(report, readings, subject.circuits)
    else:
        report.say(f"Your electricity cost {report.money('Total', total)} {billed.during}.")
        _say_parts(report, parts)
    report.note(RULE, *([SOLAR_RULE] if any(part.kind == "solar" for part in parts) else []))
    if circuits_only:
        report.note("Only some circuits are metered, so this is not the whole bill.")
    elif not readings.circuits:
        report.note(
            "Your readings are for the whole home, so no appliance is metered. Ask where the money "
            "goes for estimates of heating, cooling, a car and more."
        )
    elapsed = Period(period.first, min(period.last, max(account.today - DAY, billed.last)))
    start_s, end_s = account.seconds(elapsed)
    if (covered := (flows.end_s - flows.start_s).sum() / (end_s - start_s)) < 0.995:
        report.note(f"Readings cover {covered:.1%} of {elapsed}; what is missing is left out.")
    names, costs = [part.name for part in parts], [part.cost for part in parts]
    picture = chart("bar", f"Cost {billed.during}", account.home.currency, names, {"Cost": costs})
    return Costs(**report.fields(picture), total=total, currency=account.home.currency, parts=parts)


def _bills(account: Account, period: Period) -> tuple[Biller, list[Bill]]:
    """Days that start a cycle inherit its net-metering credit; others are billed on their own."""
    start_s, end_s = account.seconds(period)
    starts_cycle = cycle_of(period.first, account.home.billing_day).first == period.first
    biller = account.biller(account.flows.within(0 if starts_cycle else start_s, end_s))
    if not (bills := [bill for bill in biller.bills() if bill.first >= period.first]):
        raise account.nothing_to_bill(period)
    return biller, bills


def _parts(
    account: Account, biller: Biller, flows: Flows, bills: list[Bill], total: float
) -> list[Cost]:
    circuit_kwh = {
        name: flows.on_intervals(series)
        for name, series in account.readings.circuits.items()
        if series.end_s.searchsorted(flows.start_s[0], "right")
        < series.start_s.searchsorted(flows.end_s[-1])
    }
    metered_kwh = sum(circuit_kwh.values(), np.zeros(len(flows.start_s)))
    used_kwh = used_kwh_of(flows, metered_kwh)
    price = price_of_use(interval_prices(biller, flows.start_s, flows.end_s), flows, used_kwh)

    def priced(name: str, kwh: Floats, circuit: str | None = None) -> Cost:
        return Cost(
            name=name,
            kind="circuit" if circuit else "unmetered",
            circuit=circuit,
            kwh=round(kwh.sum(), 4) + 0.0,
            cost=round((kwh * price).sum(), 2) + 0.0,
        )

    parts = [priced(circuit_label(name), kwh, name) for name, kwh in circuit_kwh.items()]
    parts.sort(key=lambda part: -part.cost)
    rest = priced("Not metered" if parts else "Energy", used_kwh - metered_kwh)
    if rest.cost < 0 and (rest.kwh or 0) < 0:
        rest.name = "Metered twice"  # as when a plug is also on a metered circuit
    if rest.cost or not parts:
        parts.append(rest)
    remainder = max(parts, key=lambda part: part.cost)  # takes the odd cents of rounding
    if standing := _standing_charges(account, bills, _STANDING):
        demand = any(line.kind == "demand" for bill in bills for line in bill.lines)
        name = "Fixed and demand charges" if demand else "Fixed charges"
        parts.append(Cost(name=name, kind="standing", cost=standing))
    if credits := _standing_charges(account, bills, ("credit",)):
        parts.append(Cost(name="Bill credits", kind="standing", cost=credits))
    generates = flows.export_kwh.any() or (flows.solar_kwh is not None and flows.solar_kwh.any())
    if generates and any(account.tariff.on(bill.last).metering != "none" for bill in bills):
        remainder = Cost(name="Solar credit", kind="solar", cost=0)
        parts.append(remainder)
    remainder.cost = round(remainder.cost + total - sum(part.cost for part in parts), 2) + 0.0
    return parts


def used_kwh_of(flows: Flows, metered_kwh: Floats) -> Floats:
    """What the home used; with panels that are not metered, the least that it can have."""
    if flows.solar_kwh is not None:
        return flows.import_kwh + np.maximum(flows.solar_kwh - flows.export_kwh, 0)
    return np.maximum(flows.import_kwh, metered_kwh if flows.export_kwh.any() else 0)


def price_of_use(prices: IntervalPrices, flows: Flows, used_kwh: Floats) -> Floats:
    bought = np.divide(flows.import_kwh, used_kwh, out=np.ones(len(used_kwh)), where=used_kwh > 0)
    return np.asarray(np.nan_to_num(bought * prices.average + (1 - bought) * prices.average_export))


def _standing_charges(account: Account, bills: list[Bill], kinds: tuple[str, ...]) -> float:
    """With tax, and with the discounts on those that come before the minimum."""
    total = 0.0
    for bill in bills:
        rates = account.tariff.on(bill.last)
        for line in bill.lines:
            if line.kind in kinds:
                is_discounted = line.kind in ("fixed", "demand")
                total += line.amount * rates.payable("standing" if is_discounted else "adjustment")
    return round(total, 2)


def _say_parts(report: Report, parts: list[Cost]) -> None:
    circuits = [part for part in parts if part.kind == "circuit" and part.cost][:3]
    if dearest := [f"the {spoken(p.name)} ({report.money(p.name, p.cost)})" for p in circuits]:
        report.say(f"The most went on {wording.listing(dearest)}.")
    others = [part for part in parts if part.kind != "circuit"]
    if circuits or len(others) > 1:
        for part in others:
            report.say(f"{part.name}: {report.money(part.name, part.cost)}.")
