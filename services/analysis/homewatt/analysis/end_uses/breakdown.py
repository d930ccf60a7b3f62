"""Where the energy and the money went in a period."""

import math

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.end_uses.equipment import APPLIANCES, Equipment
from homewatt.analysis.end_uses.naming import EQUIPMENT, LABELS, basis_note, method_notes
from homewatt.analysis.end_uses.slot_costs import Costs
from homewatt.analysis.end_uses.split import EndUse, Split
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.groups import groups_of, natural_stretch, unit_name
from homewatt.analysis.study.report import Report, chart, tidy
from homewatt.analysis.study.selection import Insight, Study
from homewatt.analysis.study.subjects import spoken
from homewatt.shared.domain import wording
from homewatt.shared.results import Chart

_LEAST_SAID_PERCENT = 0.5


class Use(BaseModel):
    name: EndUse
    label: str
    kwh: float
    low_kwh: float
    high_kwh: float
    estimated: bool = Field(description="False if all of it was metered.")
    share_percent: float | None
    cost: float | None = Field(None, description="Null with no tariff.")
    low_cost: float | None = None
    high_cost: float | None = None
    circuits: list[str] = Field([], description="Those that meter it.")
    basis: str = Field("", description="Why an estimate is believed.")


class EndUses(Insight):
    end_uses: list[Use] = Field(description="Dearest first, then `other`. They add up to the use.")
    total_kwh: float
    total_cost: float | None
    fixed_cost: float | None = Field(description="The rest of the cost: fixed charges and credits.")
    only_bought: bool = Field(description="Solar that the home used directly is not in the split.")
    equipment: Equipment = Field(description="What the household has said.")


def breakdown(found: Split, whole: Study, costs: Costs | None) -> EndUses:
    """`whole` is the home in the period asked for. `costs` must price all of it."""
    whole = whole.about(found.whole.subject)
    parts = {
        use: [whole.grid(found.series(kwh)).kwh for kwh in (part.kwh, part.low_kwh, part.high_kwh)]
        for use, part in found.parts.items()
    }
    kwh = _with_other(parts, whole.load.kwh, np.ones(len(whole.chosen)))
    money = _with_other(parts, whole.load.kwh, costs.price_of_use(whole)) if costs else {}
    uses = [_use(found, use, kwh[use], money.get(use), whole.load.total_kwh) for use in kwh]
    uses = [use for use in uses if use.kwh or use.name == "other"]
    uses.sort(key=lambda use: (use.name == "other", -(use.kwh if use.cost is None else use.cost)))
    total_cost = fixed_cost = None
    if costs:
        total_cost = round(float(costs.of(whole, whole_days=True).sum()), 2)
        fixed_cost = round(total_cost - sum(use.cost or 0 for use in uses), 2) + 0.0

    report = whole.report()
    _say(report, whole, uses)
    _explain(report, found, uses)
    report.note(*(costs.notes if costs else ()))
    shown = {use.label: parts[use.name][0] for use in uses[:-1]}
    shown[LABELS["other"]] = whole.load.kwh - sum(shown.values())
    return EndUses(
        **report.fields(_chart(whole, shown)),
        coverage=whole.coverage,
        end_uses=uses,
        total_kwh=round(whole.load.total_kwh, 4),
        total_cost=total_cost,
        fixed_cost=fixed_cost,
        only_bought=found.hides_solar,
        equipment=found.has,
    )


def _with_other(
    parts: dict[EndUse, list[Floats]], whole_kwh: Floats, weight: Floats
) -> dict[EndUse, list[float]]:
    """Each part's weighted sum, low and high. The rest's range takes the errors as independent."""
    sums = {use: [float(kwh @ weight) for kwh in bounds] for use, bounds in parts.items()}
    rest = float(whole_kwh @ weight) - sum(usual for usual, _, _ in sums.values())
    below = math.hypot(*(high - usual for usual, _, high in sums.values()))
    above = math.hypot(*(usual - low for usual, low, _ in sums.values()))
    return sums | {"other": [rest, max(rest - below, min(rest, 0)), rest + above]}


def _use(
    found: Split, name: EndUse, kwh: list[float], cost: list[float] | None, total_kwh: float
) -> Use:
    usual_kwh, low_kwh, high_kwh = (round(amount, 4) + 0.0 for amount in kwh)
    use = Use(
        name=name,
        label=LABELS[name],
        kwh=usual_kwh,
        low_kwh=low_kwh,
        high_kwh=min(high_kwh, max(usual_kwh, round(total_kwh, 4))),
        estimated=low_kwh != high_kwh,
        share_percent=tidy(100 * usual_kwh / total_kwh) if total_kwh > 0 else None,
    )
    if cost:
        use.cost, use.low_cost, use.high_cost = (
            round(amount, 2) + 0.0 for amount in (cost[0], min(cost), max(cost))
        )
    if name == "always_on" and use.estimated and "other_circuits" in found.parts:
        use.label += ", not on a circuit"
    elif name == "always_on" and found.hides_solar:
        use.label += ", from the grid"
    if part := found.parts.get(name):
        use.circuits, use.basis = list(part.circuits), part.basis * use.estimated
    return use


def _say(report: Report, whole: Study, uses: list[Use]) -> None:
    *named, other = uses
    named = [use for use in named if (use.share_percent or 0) >= _LEAST_SAID_PERCENT]
    if not named:
        total = report.kwh("total", whole.load.total_kwh)
        report.say(f"I can't tell what your {total} {whole.during} went on.")
        report.say("That takes a few weeks of hourly readings, or a circuit monitor's file.")
        return
    top, *others = named
    lead = "the always-on load" if top.name == "always_on" else top.label.lower()
    report.say(
        f"Of what I can tell apart {whole.during}, the most went on {lead}: "
        f"{_size(report, top, whole)}."
    )
    for use in others:
        report.say(f"{use.label}: {_size(report, use, whole)}.")
    if other.kwh > 0:
        report.say(f"Everything else: {_size(report, other, whole)}.")


def _size(report: Report, use: Use, whole: Study) -> str:
    unit, usual, low, high = "kWh", use.kwh, use.low_kwh, use.high_kwh
    if use.cost is not None:
        unit, usual, low, high = (
            report.home.currency,
            use.cost,
            use.low_cost or 0,
            use.high_cost or 0,
        )
    if not use.estimated:
        text = report.kwh(use.label, usual) if unit == "kWh" else report.money(use.label, usual)
    elif use.name == "other":
        text = f"about {report.roughly(use.label, usual, unit)}"
    else:
        text = f"an estimated {report.roughly(use.label, usual, unit)}"
        text += f" (likely {report.between(use.label, low, high, unit)})"
    if use.share_percent is not None:
        share = report.roughly(f"{use.label} share", use.share_percent, "%")
        text += f", {share} of {'the kWh bought' if whole.subject.flow == 'import' else 'your use'}"
    return text


def _explain(report: Report, found: Split, uses: list[Use]) -> None:
    if any(use.estimated for use in uses) or not found.whole.readings.circuits:
        report.note(*method_notes(found))
    for use in uses:
        if use.circuits and use.name != "other_circuits":
            report.note(f"{use.label} is metered: {wording.listing([*map(spoken, use.circuits)])}.")
        if use.basis:
            report.note(basis_note(use.name, use.basis))
    climate = [set(use.circuits) for use in uses if use.name in ("heating", "cooling")]
    if len(climate) > 1 and climate[0] & climate[1]:
        report.note("A circuit that can both heat and cool is taken to cool on warm days.")
    unseen = [use for use in APPLIANCES if use not in found.parts]
    if lacked := [EQUIPMENT[use] for use in unseen if getattr(found.has, use) is False]:
        report.note(f"You said that you have no {wording.listing(lacked, 'or')}.")
    if hidden := [EQUIPMENT[use] for use in unseen if getattr(found.has, use) is not False]:
        report.note(
            f"I could pick out no {wording.listing(hidden, 'or')}. Any that you have is counted "
            "with the rest, as cooking, laundry and lights are."
        )
    if uses[-1].kwh < 0:
        report.note("The circuits add up to more than the whole home, so the rest is below zero.")


def _chart(whole: Study, kwh: dict[str, Floats]) -> Chart:
    by = natural_stretch(whole)
    groups = groups_of(whole, by)
    labels = [groups.label(index) for index in range(len(groups.keys))]
    series = {label: groups.sum(amounts) for label, amounts in kwh.items()}
    return chart(
        "stacked_bar", f"End uses by {unit_name(by)}, {whole.period}", "kWh", labels, series
    )
