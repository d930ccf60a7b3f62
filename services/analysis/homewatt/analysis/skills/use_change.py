"""What the bills would be with more or less use, or without the panels."""

from pydantic import Field

from homewatt.analysis.insight.inputs import Name
from homewatt.analysis.insight.loading import load_household
from homewatt.analysis.insight.rebilling import as_lived
from homewatt.analysis.insight.report import Report
from homewatt.analysis.insight.subjects import named_subject
from homewatt.analysis.tariffs.store import load_tariff
from homewatt.analysis.what_if.outcome import WhatIf, effect, outcome, saving_of
from homewatt.shared.context import Context
from homewatt.shared.errors import Invalid
from homewatt.shared.skills import Input, Nothing, skill


class UseChange(Input):
    percent: float = Field(ge=-100, le=1000, description="Negative for less; -100 stops it.")
    circuits: list[Name] = Field([], max_length=64, description="Default: the whole home.")


@skill("read", "GET /v1/homes/{home}/what-if/use")
def what_if_use_changes(ctx: Context, asked: UseChange) -> WhatIf:
    """Yearly saving from using a percentage less, in the whole home or on some circuits."""
    lived = as_lived(load_household(ctx), load_tariff(ctx))
    subject = named_subject(lived.household.readings, asked.circuits)
    if subject and not subject.circuits:
        raise Invalid("This changes what is used. Name a circuit, or none for the whole home.")
    parts = [lived.circuit_kwh(name) for name in subject.circuits] if subject else [lived.use_kwh]
    added_kwh = sum(parts[1:], parts[0]) * asked.percent / 100
    after, report = lived.with_load(added_kwh), Report(ctx.home)
    result = effect(report, saving_of(lived, after))
    share = report.percent("change", abs(asked.percent))
    yearly = report.kwh("change a year", abs(float(added_kwh.sum())) * lived.to_a_year)
    on = f" on {subject.who}" if subject else ""
    report.say(f"Using {share} {'more' if asked.percent > 0 else 'less'}{on} {result}.")
    report.say(f"That is {yearly} a year.")
    return outcome(report, lived, after, ["Use changes by the same share at every hour."])


@skill("read", "GET /v1/homes/{home}/what-if/no-solar")
def value_solar(ctx: Context, _: Nothing) -> WhatIf:
    """What the home's own panels save a year: its bills without them, less its bills with."""
    lived = as_lived(load_household(ctx), load_tariff(ctx))
    if lived.flows.solar_kwh is None:
        raise Invalid(
            "What panels save depends on what they make, which this home's readings do not show. "
            "Import your inverter's file.",
            code="NOT_METERED",
        )
    without, report = lived.with_solar(-lived.flows.solar_kwh), Report(ctx.home)
    saving = report.money("saving a year", saving_of(without, lived))
    bills = report.money("bills a year without panels", without.yearly_cost)
    report.say(f"Your panels save {saving} a year. Without them your bills would be {bills}.")
    result = outcome(Report(ctx.home), lived, without, ["The tariff is taken to stay the same."])
    result.summary, result.facts = report.fields(None)["summary"], report.facts
    result.notes.append(f"The baseline is {lived.name}.")
    return result
