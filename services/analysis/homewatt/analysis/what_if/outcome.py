"""The answer to any what-if: a year's bills before and after, or with no tariff its kWh."""

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.billing.engine import EXPORTS_UNPAID
from homewatt.analysis.billing.rebilling import Scenario
from homewatt.analysis.study.report import Report, chart, interval
from homewatt.analysis.study.selection import Insight
from homewatt.analysis.study.short_year import short_year_caution
from homewatt.analysis.study.slot_grid import sums
from homewatt.analysis.tariffs.model import Period, Rates
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Chart

FLAT = "your tariff charges the same for a kWh at every hour, and has no demand charge"
ONE_A_KWH = Rates(energy=(Period(price=1),))
"""For a home with no tariff: its bills are the kWh that it buys."""
_LONGEST_LIFE_YEARS = 30


class ItemOutcome(BaseModel):
    name: str
    yearly_saving: float | None = Field(description="On top of those before it, unless compared.")
    yearly_kwh_saved: float
    price: float | None = Field(description="After any rebate.")
    payback_years: float | None


class WhatIf(Insight):
    """With no tariff, the money is null."""

    yearly_saving: float | None = Field(description="Negative where the change costs money.")
    yearly_cost_before: float | None
    yearly_cost_after: float | None
    payback_years: float | None = Field(description="Price over saving; null if there is neither.")
    yearly_kwh_saved: float = Field(description="Fewer bought from the grid; negative for more.")
    yearly_carbon_kg_saved: float | None = None
    items: list[ItemOutcome] = []
    caution: str = Field("", description="How the summary opens, if a year was not measured.")
    baseline: str
    assumptions: list[str]


def is_priced(scenario: Scenario) -> bool:
    return scenario.rates is not ONE_A_KWH


def saving_of(before: Scenario, after: Scenario) -> float:
    digits = wording.minor_digits(before.household.home.currency)
    return round(round(before.yearly_cost, digits) - round(after.yearly_cost, digits), digits) + 0.0


def kwh_saved(before: Scenario, after: Scenario) -> float:
    """Fewer kWh bought in a year."""
    return float(before.flows.import_kwh.sum() - after.flows.import_kwh.sum()) * before.to_a_year


def effect(report: Report, saving: float, name: str = "saving a year") -> str:
    amount = report.money(name, saving, signed=False)
    return f"would save {amount} a year" if saving >= 0 else f"would cost {amount} a year more"


def effect_of(
    report: Report, before: Scenario, after: Scenario, other_saving: float = 0.0, of: str = ""
) -> str:
    """In money, or with no tariff in kWh. `of` tells one item's fact from another's."""
    if is_priced(before):
        return effect(report, saving_of(before, after) + other_saving, f"saving a year{of}")
    kwh = kwh_saved(before, after)
    amount = report.amount(f"kWh saved a year{of}", kwh, "kWh", signed=False)
    return f"would {'cut' if kwh >= 0 else 'raise'} what you buy by {amount} a year"


def payback_years(price: float | None, saving: float | None) -> float | None:
    return round(price / saving, 2) if price is not None and saving and saving > 0 else None


def payback(report: Report, price: float, saving: float, of: str = "") -> str:
    """Such as `at $9,000.00 it would pay for itself in 12.5 years`."""
    paid, years = report.money(f"price{of}", price), payback_years(price, saving)
    if years is None:
        return f"at {paid} it would never pay for itself"
    outlasts = ", which is longer than it is likely to last" * (years > _LONGEST_LIFE_YEARS)
    length = report.amount(f"payback{of}", years, "years")
    return f"at {paid} it would pay for itself in {length}{outlasts}"


def need_hours(lived: Scenario, what: str) -> None:
    if not lived.is_timed:
        raise Invalid(
            f"Your readings are {interval(lived.year.load.typical_step_s)}, and what {what} saves "
            "depends on the time of day. Import hourly or finer readings.",
            code="TOO_COARSE",
        )


def caution_first(report: Report, lived: Scenario) -> str:
    """Open the report by saying that a year was not measured, if so. Its facts keep their order."""
    if caution := short_year_caution(report, lived.measured_h / 24, lived.year.period.during):
        report.sentences.insert(0, caution)
    return caution


def outcome(
    report: Report,
    before: Scenario,
    after: Scenario,
    assumptions: list[str],
    price: float | None = None,
    other_saving: float = 0.0,
) -> WhatIf:
    """Finish a report whose first sentence gave the answer."""
    if not is_priced(before):
        wanted = "this in money" if price is None else "this in money, and the payback"
        report.say(f"Add your tariff to see {wanted}.")
        return finished(report, before, after, assumptions)
    now = report.money("bills a year now", before.yearly_cost)
    bills = "electricity bills" if other_saving else "bills"
    then = report.money("bills a year after", after.yearly_cost)
    if before.is_short:  # one season's bills, scaled up, can be several times a real year's
        report.note(f"The baseline is {before.name}.")
    elif saving_of(before, after):
        report.say(f"A year's {bills} would go from {now} to {then}, going by {before.name}.")
    else:
        report.say(f"A year's {bills} would stay at {now}, going by {before.name}.")
    if price is not None:
        report.say(f"{payback(report, price, saving_of(before, after) + other_saving)}.")
    return finished(report, before, after, assumptions, price, other_saving)


def finished(
    report: Report,
    before: Scenario,
    after: Scenario,
    assumptions: list[str],
    price: float | None = None,
    other_saving: float = 0.0,
) -> WhatIf:
    """The result of a report that has said all."""
    caution, priced = caution_first(report, before), is_priced(before)
    saving = round(saving_of(before, after) + other_saving, 2) if priced else None
    if any(fact.unit == "years" for fact in report.facts):
        assumptions = [*assumptions, "Payback ignores interest, wear and price rises."]
    if priced:
        report.fact("tariff", before.rates.name)
    report.note(*assumptions, *(note for note in before.notes if priced or note != EXPORTS_UNPAID))
    return WhatIf(
        **report.fields(_bills(before, after) if priced else _kwh_bought(before, after)),
        coverage=before.year.coverage,
        yearly_saving=saving,
        yearly_cost_before=round(before.yearly_cost, 2) if priced else None,
        yearly_cost_after=round(after.yearly_cost, 2) if priced else None,
        payback_years=payback_years(price, saving),
        yearly_kwh_saved=round(kwh_saved(before, after), 1) + 0.0,
        caution=caution,
        baseline=before.name if priced else f"your readings {before.year.period.during}",
        assumptions=assumptions,
    )


def _bills(before: Scenario, after: Scenario) -> Chart:
    old, new = (scenario.biller.bills(scenario.flows) for scenario in (before, after))
    bars = {"Now": [bill.total for bill in old], "After": [bill.total for bill in new]}
    labels = [f"{bill.cycle.first:%Y-%m}" for bill in old]
    return chart("bar", "Bills now and after", before.household.home.currency, labels, bars)


def _kwh_bought(before: Scenario, after: Scenario) -> Chart:
    timeline = before.year.timeline
    months, month_of_day = np.unique(
        [f"{day:%Y-%m}" for day in timeline.dates], return_inverse=True
    )
    month = month_of_day[timeline.day[before.slots]]
    is_measured = np.bincount(month, minlength=len(months)) > 0
    bars = {
        name: np.where(is_measured, sums(month, scenario.flows.import_kwh, len(months)), np.nan)
        for name, scenario in (("Now", before), ("After", after))
    }
    return chart("bar", "Bought now and after", "kWh", months.tolist(), bars)
