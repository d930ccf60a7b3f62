"""What using more or less, at the same times as now, would do to the bills."""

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
from homewatt.shared.skills import Input, skill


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
