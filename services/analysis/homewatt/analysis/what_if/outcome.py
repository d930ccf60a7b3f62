"""The answer to any what-if: a year's bills before and after."""

from pydantic import Field

from homewatt.analysis.insight.rebilling import Scenario
from homewatt.analysis.insight.report import Report, chart, interval
from homewatt.analysis.insight.study import Insight
from homewatt.shared import wording
from homewatt.shared.errors import Invalid

FLAT = "your tariff charges the same for a kWh at every hour, and has no demand charge"


class WhatIf(Insight):
    yearly_saving: float = Field(description="Negative where the change costs money.")
    yearly_cost_before: float
    yearly_cost_after: float
    payback_years: float | None = Field(description="Price over saving; null if there is neither.")
    baseline: str
    assumptions: list[str]


def saving_of(before: Scenario, after: Scenario) -> float:
    digits = wording.minor_digits(before.household.home.currency)
    return round(round(before.yearly_cost, digits) - round(after.yearly_cost, digits), digits) + 0.0


def effect(report: Report, saving: float) -> str:
    amount = report.money("saving a year", saving, signed=False)
    return f"would save {amount} a year" if saving >= 0 else f"would cost {amount} a year more"


def need_hours(lived: Scenario, what: str) -> None:
    if not lived.is_timed:
        raise Invalid(
            f"Your readings are {interval(lived.year.load.typical_step_s)}, and what {what} saves "
            "depends on the time of day. Import hourly or finer readings.",
            code="TOO_COARSE",
        )


def outcome(
    report: Report,
    before: Scenario,
    after: Scenario,
    assumptions: list[str],
    price: float | None = None,
    other_saving: float = 0.0,
) -> WhatIf:
    """Finish a report whose first sentence gave the answer."""
    saving, payback = saving_of(before, after) + other_saving, None
    now = report.money("bills a year now", before.yearly_cost)
    if saving_of(before, after):
        then = report.money("bills a year after", after.yearly_cost)
        report.say(f"A year's bills would go from {now} to {then}, going by {before.name}.")
    else:
        report.say(f"A year's bills would stay at {now}, going by {before.name}.")
    if price is not None:
        paid = report.money("price", price)
        if saving > 0:
            payback = round(price / saving, 2)
            years = report.amount("payback", payback, "years")
            report.say(f"At {paid} it would pay for itself in {years}.")
            assumptions = [*assumptions, "Payback ignores interest, rebates, wear and price rises."]
        else:
            report.say(f"At {paid} it would never pay for itself.")
    report.fact("tariff", before.rates.name)
    report.note(*assumptions, *before.notes)

    old, new = (scenario.biller.bills(scenario.flows) for scenario in (before, after))
    bars = {"Now": [bill.total for bill in old], "After": [bill.total for bill in new]}
    labels, currency = [f"{bill.cycle.first:%Y-%m}" for bill in old], report.home.currency
    return WhatIf(
        **report.fields(chart("bar", "Bills now and after", currency, labels, bars)),
        coverage=before.year.coverage,
        yearly_saving=round(saving, 2),
        yearly_cost_before=round(before.yearly_cost, 2),
        yearly_cost_after=round(after.yearly_cost, 2),
        payback_years=payback,
        baseline=before.name,
        assumptions=assumptions,
    )
