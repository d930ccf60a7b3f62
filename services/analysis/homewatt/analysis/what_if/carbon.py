"""The carbon dioxide behind the electricity that a home buys, and what a change would do to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from homewatt.analysis.billing.rebilling import Scenario, on_grid
from homewatt.analysis.readings.flows import flows_of
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.periods import Period
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Household, Insight, study
from homewatt.analysis.what_if.item import Item
from homewatt.shared.contracts.purchases import Footprint


@dataclass(frozen=True)
class Factor:
    kg_per_kwh: float
    name: str
    source: str

    @property
    def assumption(self) -> str:
        return (
            f"Each kWh from the grid emits {self.kg_per_kwh:.3f} kg at any hour: {self.source}. "
            "The making of equipment and fuel is not counted."
        )


class Carbon(Insight):
    kg: float = Field(description="Of carbon dioxide, behind the kWh that were bought.")
    avoided_kg: float = Field(description="By exports.")
    kg_per_kwh: float


def footprint(household: Household, asked: Footprint, factor: Factor) -> Carbon:
    """Only the days that were measured: nothing is scaled to a year."""
    dates = Dates(first=asked.first, last=asked.last)
    span = household.span()
    latest = Period.ending(span.last, min(365, span.days))
    found = study(household, dates, None if asked.first or asked.last else latest)
    flows, _ = on_grid(flows_of(household.readings), found.grid)
    bought_kwh, sent_kwh = float(flows.import_kwh.sum()), float(flows.export_kwh.sum())
    report = Report(household.home, filter(None, [factor.assumption, found.gap_note()]))
    kg = report.roughly("carbon dioxide", bought_kwh * factor.kg_per_kwh, "kg")
    bought = report.kwh("bought", bought_kwh)
    report.fact("emitted for each kWh", factor.kg_per_kwh, "kg", factor.source)
    report.say(
        f"Your electricity caused about {kg} of carbon dioxide {found.period.during}: {bought} "
        f"from the grid, at {factor.kg_per_kwh:.3f} kg each ({factor.name})."
    )
    if sent_kwh:
        avoided = report.roughly("avoided by exports", sent_kwh * factor.kg_per_kwh, "kg")
        report.say(f"Your exports avoided {avoided} elsewhere.")
    report.say("Gas, oil and driving are not in this.")
    return Carbon(
        **report.fields(),
        coverage=found.coverage,
        kg=round(bought_kwh * factor.kg_per_kwh, 1),
        avoided_kg=round(sent_kwh * factor.kg_per_kwh, 1),
        kg_per_kwh=round(factor.kg_per_kwh, 4),
    )


def say_carbon_saved(
    report: Report,
    before: Scenario,
    after: Scenario,
    items: Sequence[Item],
    factor: Factor,
    *,
    one_of_several: bool = False,
) -> float:
    """An export counts as a kWh that the grid need not make."""
    old_kwh, new_kwh = (
        float((scenario.flows.import_kwh - scenario.flows.export_kwh).sum())
        for scenario in (before, after)
    )
    kg = (old_kwh - new_kwh) * before.to_a_year * factor.kg_per_kwh
    kg += sum(item.fuel.carbon_kg for item in items if item.fuel)
    name = "carbon dioxide saved a year" + f": {items[0].label}" * one_of_several
    amount = report.amount(name, kg, "kg", signed=False)
    subject = items[0].subject(report) if len(items) == 1 else "these changes"
    way = "cut" if kg >= 0 else "raise"
    report.say(f"{subject} would {way} carbon dioxide by {amount} a year, at {factor.name}.")
    return round(kg, 1)
