"""What the bills would be with more or less use."""

import numpy as np
from pydantic import Field

from homewatt.analysis.end_uses.as_circuits import refuse_if_lacked
from homewatt.analysis.skills.buying import evidence
from homewatt.analysis.study.inputs import Name
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.subjects import spoken
from homewatt.analysis.what_if.evidence import Use, not_metered
from homewatt.analysis.what_if.item import spread
from homewatt.analysis.what_if.loading import load_year
from homewatt.analysis.what_if.outcome import WhatIf, effect_of, is_priced, outcome
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.skills import Input, skill

_EVEN = "Use changes by the same share at every hour."


class UseChange(Input):
    percent: float = Field(ge=-100, le=1000, description="Negative for less; -100 stops it.")
    circuits: list[Name] = Field([], max_length=64, description="Default: the whole home.")
    kwh_per_year: float | None = Field(None, ge=0.1, le=1e6, description="If they are not metered.")


@skill("read", "GET /v1/homes/{home}/what-if/use")
def what_if_use_changes(ctx: Context, asked: UseChange) -> WhatIf:
    """Yearly saving from using a percentage less, in the whole home or on some circuits."""
    lived = load_year(ctx)
    uses = [evidence(ctx, lived).use_of(name) for name in asked.circuits]
    who = f"the {wording.listing([*map(spoken, asked.circuits)]) or 'load'}"
    if asked.kwh_per_year:
        kwh = spread(lived, asked.kwh_per_year, lived.use_kwh)
        uses = [Use(kwh, who, f"The use of {who} is spread over the day as the home's is.")]
    elif None in uses and not set(asked.circuits) <= {"home", "import"}:
        for name in asked.circuits:
            refuse_if_lacked(ctx, lived.household.readings, name)
        raise not_metered(who)
    parts = list({use.who: use for use in uses if use}.values())
    added_kwh = (
        np.sum([part.kwh for part in parts] or [lived.use_kwh], axis=0) * asked.percent / 100
    )
    after, report = lived.with_load(added_kwh), Report(ctx.home)
    result = effect_of(report, lived, after)
    share = report.percent("change", abs(asked.percent))
    on = f" on {wording.listing([part.who for part in parts])}" if parts else ""
    change = f"using {share} {'more' if asked.percent > 0 else 'less'}{on}"
    if asked.percent == -100 and parts:
        change = f"doing without {on.removeprefix(' on ')}"
    report.say(f"{change} {result}.")
    if is_priced(lived):
        yearly = report.kwh("change a year", abs(float(added_kwh.sum())) * lived.to_a_year)
        report.say(f"That is {yearly} a year.")
    return outcome(report, lived, after, [_EVEN, *(part.assumption for part in parts)])
