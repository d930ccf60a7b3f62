"""Why one bill differs from another, in parts that add up to the difference."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.billing.engine import Bill, notes_of
from homewatt.analysis.billing.prices import interval_prices
from homewatt.analysis.billing.rebilling import biller_for, on_grid
from homewatt.analysis.insight.appliances import each_circuit
from homewatt.analysis.insight.bill_steps import Billed, steps
from homewatt.analysis.insight.comparison import is_given
from homewatt.analysis.readings.circuits import circuit_label
from homewatt.analysis.readings.flows import flows_of
from homewatt.analysis.study.inputs import Dates, TwoBills
from homewatt.analysis.study.report import Report, chart, tidy
from homewatt.analysis.study.selection import Coverage, Household, Insight, Study, no_data, study
from homewatt.analysis.study.subjects import (
    circuit_subject,
    circuits_of_kind,
    flow_subject,
    spoken,
    whole_home_choices,
)
from homewatt.analysis.study.weather import Weather, model_of
from homewatt.analysis.tariffs.model import Tariff
from homewatt.shared.domain import wording
from homewatt.shared.domain.billing_cycles import cycle_of
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Conflict

_LONGEST_BILL_DAYS = 45
_MOST_CIRCUITS, _MOST_SAID = 5, 4
_LEAST_KWH = 1.0
_NAMES = {
    "days": "Days",
    "amount": "Amount used",
    "timing": "Timing",
    "prices": "Prices",
    "bill_credits": "Bill credits",
    "credit": "Carried credit",
    "weather": "Weather",
    "solar": "Solar output",
    "other": "Other use",
}


class Part(BaseModel):
    cause: str = Field(description=f"One of {', '.join(_NAMES)} or circuit.")
    name: str
    amount: float
    kwh: float | None = None


class BillChange(Insight):
    total: float
    other_total: float
    difference: float
    other_coverage: Coverage
    parts: list[Part] = Field(description="They add up to the difference exactly.")
    amount_parts: list[Part] = Field(description="They add up to the part `amount` exactly.")


@dataclass(frozen=True)
class BillPair:
    old: Billed
    new: Billed
    notes: list[str]

    def history(self, household: Household) -> Period:
        """The days from which to learn how use follows the weather: both bills, and a year."""
        last = max(self.old.bill.last, self.new.bill.last)
        first = min(self.old.bill.first, self.new.bill.first, last - 364 * DAY)
        return Period(max(first, household.span().first), last)


def choose_bills(household: Household, asked: TwoBills, tariff: Tariff) -> BillPair:
    span, flows = household.span(), flows_of(household.readings)
    bills, notes = biller_for(household, tariff, flows).bills(), []
    if len(bills) < 2:
        raise Conflict(
            "Explaining a change takes two bills, and the readings and tariff give "
            f"{'only one' if bills else 'none'}. Import readings for another month.",
            code="NO_DATA",
        )

    def bill_for(period: Period) -> Bill:
        touching = [bill for bill in bills if period.overlap(Period.of(bill))]
        if period.days > _LONGEST_BILL_DAYS and touching:
            notes.append(f"Of the bills {period.during}, this takes the highest.")
            return max(touching, key=lambda bill: bill.total)
        middle = period.first + period.days // 2 * DAY
        if holding := [b for b in touching if b.cycle.first <= middle <= b.cycle.last] or touching:
            return holding[0]
        billed = Period(bills[0].first, bills[-1].last)
        raise no_data(period, billed, whole_home_choices(household.readings)[0])

    finished = [bill for bill in bills[1:] if bill.last == bill.cycle.last]
    new = bill_for(household.period(asked, span)) if is_given(asked) else (finished or bills)[-1]
    if is_given(asked.other):
        old = bill_for(household.period(asked.other, span))
    elif new is bills[0]:
        old = bills[1]
        notes.append("There is no earlier bill, so it is compared with the next.")
    else:
        old = bills[bills.index(new) - 1]
        if old.cycle != cycle_of(new.cycle.first - DAY, household.home.billing_day):
            notes.append("The bill before it has no readings, so an earlier one is used.")
    if old is new:
        raise Conflict("Both periods fall in the same bill. Choose two different bills.")
    grids = [household.gridder(Period.of(bill)) for bill in (old, new)]
    return BillPair(
        Billed(old, *on_grid(flows, grids[0])), Billed(new, *on_grid(flows, grids[1])), notes
    )


def bill_change(
    household: Household, pair: BillPair, tariff: Tariff, weather: Weather | None
) -> BillChange:
    old, new, home = pair.old, pair.new, household.home
    digits = wording.minor_digits(home.currency)
    then, now = (study(household, Dates(), billed.period) for billed in (old, new))
    report = now.report()
    report.note(*then.report().notes, *pair.notes, *notes_of([old.bill, new.bill]))
    extra_kwh = new.net_kwh - old.net_kwh * new.hours / old.hours
    parts = [
        Part(
            cause=cause,
            name=_NAMES[cause],
            amount=round(amount, digits) + 0.0,
            kwh=tidy(extra_kwh) if cause == "amount" else None,
        )
        for cause, amount in steps(old, new, tariff, home).items()
        if cause not in ("credit", "bill_credits") or round(amount, digits)
    ]
    causes = _causes_kwh(report, pair, then, now, weather)
    price = float(np.nanmean(interval_prices(old.alone(tariff, home)).marginal))
    amount_parts = _priced(causes, parts[1], price, digits)

    difference = round(new.bill.total - old.bill.total, digits)
    if old.bill.is_nearly_whole != new.bill.is_nearly_whole:
        _say_by_the_day(report, pair)
    change = report.money("change in the bill", difference, signed=False)
    report.say(
        f"Your bill for {new.period} was {change} {'higher' if difference >= 0 else 'lower'} than "
        f"for {old.period}: {report.money(f'bill for {new.period}', new.bill.total)} against "
        f"{report.money(f'bill for {old.period}', old.bill.total)}."
    )
    for part in sorted(parts, key=lambda part: -abs(part.amount)):
        if part.amount or (part.cause == "amount" and len(amount_parts) > 1):
            report.say(_sentence(report, part, pair))
        if part.cause == "amount" and len(amount_parts) > 1:
            _say_within(report, amount_parts)
    if partial := [str(billed.period) for billed in (old, new) if not billed.bill.is_nearly_whole]:
        report.note(f"Only part of the bill was measured for {wording.listing(partial)}.")

    bars = [*parts[:1], *(amount_parts or parts[1:2]), *parts[2:]]
    bars = [part for part in bars if part.amount]
    labels = [str(old.period), *(part.name for part in bars), str(new.period)]
    values = [old.bill.total, *(part.amount for part in bars), new.bill.total]
    picture = chart(
        "waterfall", "From one bill to the other", home.currency, labels, {"bill": values}
    )
    return BillChange(
        **report.fields(picture),
        coverage=now.coverage,
        other_coverage=then.coverage,
        total=new.bill.total,
        other_total=old.bill.total,
        difference=difference,
        parts=parts,
        amount_parts=amount_parts,
    )


def _causes_kwh(
    report: Report, pair: BillPair, then: Study, now: Study, weather: Weather | None
) -> list[Part]:
    """What each cause added to the kWh bought, over the new bill's days. Amounts come later."""
    readings, days = now.readings, pair.new.hours / 24
    circuits = {}
    for circuit in each_circuit(now):
        before, after = then.about(circuit.subject).daily_mean_kwh, circuit.daily_mean_kwh
        if before is not None and after is not None:
            circuits[circuit.subject.circuits[0]] = days * (after - before)

    causes = {}
    climate = [name for name in circuits_of_kind(readings, "hvac") if name in circuits]
    subject = circuit_subject(readings, climate) if climate else now.subject
    history = study(now.household, Dates(), pair.history(now.household), subject)
    if weather and (model := model_of(history, weather)):
        means = [model.weather_kwh(weather.daily_c(one.timeline)) for one in (then, now)]
        means = [kwh[one.day_measured > 0] for kwh, one in zip(means, (then, now), strict=True)]
        if all(np.isfinite(kwh).mean() > 0.8 for kwh in means):
            causes["weather"] = days * float(np.nanmean(means[1]) - np.nanmean(means[0]))
            report.note(f"The weather's part is an estimate. Weather: {weather.source}.")
    if "weather" in causes and climate:
        beyond_kwh = sum(circuits.pop(name) for name in climate) - causes["weather"]
        circuits["Heating and cooling beyond the weather"] = beyond_kwh
    elif "weather" not in causes:
        why = "do not explain this home's use" if weather else "are unknown"
        report.note(f"Temperatures {why}, so the weather's part is not shown.")
        if not (weather or now.household.home.location):
            report.note("Set the home's location to have them looked up.")
    if panels := flow_subject(readings, "solar"):
        before, after = then.about(panels).daily_mean_kwh, now.about(panels).daily_mean_kwh
        if before is not None and after is not None:
            causes["solar"] = days * (before - after)

    largest = sorted(circuits, key=lambda name: -abs(circuits[name]))[:_MOST_CIRCUITS]
    parts = [Part(cause=c, name=_NAMES[c], amount=0, kwh=tidy(kwh)) for c, kwh in causes.items()]
    parts += [
        Part(cause="circuit", name=circuit_label(name), amount=0, kwh=tidy(circuits[name]))
        for name in largest
    ]
    return [part for part in parts if abs(part.kwh or 0) >= _LEAST_KWH]


def _priced(causes: list[Part], whole: Part, marginal_price: float, digits: int) -> list[Part]:
    """Every cause pays one price a kWh: the whole's, unless the causes nearly cancel out."""
    if not causes:
        return []
    whole_kwh, kwh = whole.kwh or 0.0, [cause.kwh or 0.0 for cause in causes]
    is_telling = abs(whole_kwh) > 0.2 * sum(map(abs, kwh)) and whole.amount * whole_kwh >= 0
    price = whole.amount / whole_kwh if is_telling else marginal_price
    for cause, cause_kwh in zip(causes, kwh, strict=True):
        cause.amount = round(price * cause_kwh, digits) + 0.0
    rest = round(whole.amount - sum(cause.amount for cause in causes), digits) + 0.0
    other = Part(cause="other", name=_NAMES["other"], amount=rest, kwh=tidy(whole_kwh - sum(kwh)))
    return [*sorted(causes, key=lambda cause: -abs(cause.amount)), other]


def _say_by_the_day(report: Report, pair: BillPair) -> None:
    """Half a bill is lower than a whole one whatever has happened, so the rate comes first."""
    before, now = (24 * one.bill.total / one.hours for one in (pair.old, pair.new))
    part = pair.new if pair.old.bill.is_nearly_whole else pair.old
    report.say(
        f"By the day, {pair.new.period} cost "
        f"{report.money('change a day', now - before, signed=False)} "
        f"{'more' if now >= before else 'less'} than {pair.old.period}: "
        f"{report.money('a day now', now)} against {report.money('a day before', before)}. "
        f"{part.period} is only part of a bill."
    )


def _effect(report: Report, part: Part) -> str:
    amount = report.money(part.name, part.amount, signed=False)
    return f"{'added' if part.amount > 0 else 'took off'} {amount}"


def _sentence(report: Report, part: Part, pair: BillPair) -> str:
    old, new, effect = pair.old, pair.new, _effect(report, part)
    days = round((new.hours - old.hours) / 24)
    if part.cause == "amount":
        kwh = report.amount("change in kWh", part.kwh or 0, "kWh", signed=False)
        change = f"{kwh} {'more' if (part.kwh or 0) > 0 else 'less'}"
        exports = any(one.bill.export_kwh > 0 for one in (old, new))
        change = f"bought {change}, net of exports" if exports else f"used {change}"
        opening = "over the same number of days, " if days else ""
        return f"{opening}you {change}, which {effect}."
    if part.cause == "days" and days:
        counted = report.count("change in days", abs(days), "day")
        whole = old.bill.is_nearly_whole and new.bill.is_nearly_whole
        length = "the billing period was" if whole else "the time with readings was"
        return f"{length} {counted} {'longer' if days > 0 else 'shorter'}, which {effect}."
    cause = {
        "days": "a slightly different length of time",
        "timing": "using it at different times",
        "prices": f"{'higher' if part.amount > 0 else 'lower'} prices",
        "bill_credits": f"{'smaller' if part.amount > 0 else 'larger'} bill credits",
        "credit": "net-metering credit from other months",
    }[part.cause]
    return f"{cause} {effect}."


def _say_within(report: Report, amount_parts: list[Part]) -> None:
    """The amounts that are said add up to the whole, or one of them could seem to exceed it."""
    *causes, other = amount_parts
    causes, clauses = [part for part in causes if part.amount], []
    for part in causes[:_MOST_SAID]:
        name = f"the {spoken(part.name)}" if " beyond " not in part.name else spoken(part.name)
        if part.cause == "solar":
            name = f"{'lower' if part.amount > 0 else 'higher'} solar output"
        clauses.append(f"{name} {_effect(report, part)}")
    if unsaid := causes[_MOST_SAID:]:
        amount = round(sum(part.amount for part in [*unsaid, other]), 4)
        other = Part(cause="other", name="Everything else", amount=amount)
    if clauses and other.amount:
        clauses.append(f"{other.name.lower()} {_effect(report, other)}")
    if clauses:
        report.say(f"Within that, {wording.listing(clauses)}.")
