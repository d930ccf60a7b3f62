"""A plan's cost, peak and timeline, beside those of the same day with no plan."""

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.planning.home.day import STEP_HOURS, STEP_MINUTES, STEPS, Course, Day, flows
from homewatt.control.planning.validator import cost_of
from homewatt.control.proposals.filing import Draft
from homewatt.control.proposals.model import Cost
from homewatt.control.proposals.views import cost_facts
from homewatt.shared.domain import wording
from homewatt.shared.results import Chart, ChartSeries, Fact


class PlannedLoad(BaseModel):
    device: str
    name: str
    kind: str
    kw: list[float] = Field(description="A battery's is positive while it charges.")
    energy_kwh: float
    reason: str
    temperature_c: list[float] | None


class Timeline(BaseModel):
    """A proposal's `details`. Each list has a value for each step."""

    start: AwareDatetime
    step_minutes: int
    times: list[str]
    import_price: list[float]
    export_price: list[float]
    estimated: list[bool]
    base_load_kw: list[float]
    solar_kw: list[float]
    import_kw: list[float]
    export_kw: list[float]
    baseline_import_kw: list[float]
    import_limit_kw: float | None
    peak_kw: float
    baseline_peak_kw: float
    optimal: bool = Field(description="False if the solver's time limit was reached.")
    loads: list[PlannedLoad]


def present(
    draft: Draft,
    day: Day,
    courses: list[Course],
    baseline: str | None,
    period: str,
    optimal: bool = True,
) -> Timeline:
    """Add the figures to a draft. With no `baseline`, it is compared with nothing."""
    problem, idle = day.problem(), [0.0] * STEPS
    planned = flows(problem, {course.device.id: course.kw for course in courses}, idle)
    unplanned = flows(problem, {course.device.id: course.baseline_kw for course in courses}, idle)
    unplanned = unplanned if baseline else planned
    timeline = Timeline(
        start=day.start,
        step_minutes=STEP_MINUTES,
        times=[day.clock(step) for step in range(STEPS)],
        import_price=day.prices.import_price,
        export_price=day.prices.export_price,
        estimated=day.prices.estimated,
        base_load_kw=day.base_load_kw,
        solar_kw=day.solar_kw,
        import_kw=_rounded(planned.import_kw),
        export_kw=_rounded(planned.export_kw),
        baseline_import_kw=_rounded(unplanned.import_kw),
        import_limit_kw=day.settings.import_limit_kw,
        peak_kw=round(max(planned.import_kw), 2),
        baseline_peak_kw=round(max(unplanned.import_kw), 2),
        optimal=optimal,
        loads=[
            PlannedLoad(
                device=course.device.id,
                name=course.device.name,
                kind=course.device.kind,
                kw=_rounded(course.kw),
                energy_kwh=round(sum(kw for kw in course.kw if kw > 0) * STEP_HOURS, 2),
                reason=course.reason,
                temperature_c=course.temperature_c and _rounded(course.temperature_c),
            )
            for course in courses
        ],
    )
    before, after = (round(cost_of(problem, each), 4) for each in (unplanned, planned))
    currency, source = day.home.currency, "highest 15-minute import"
    peak_fact = Fact(name="peak", value=timeline.peak_kw, unit="kW", source=source)
    if baseline:
        draft.cost = Cost(before=before, after=after, baseline=baseline, period=period)
        draft.facts += [
            *cost_facts(draft.cost, currency),
            peak_fact,
            Fact(name="baseline_peak", value=timeline.baseline_peak_kw, unit="kW", source=baseline),
        ]
    else:
        draft.facts += [Fact(name="expected_cost", value=after, unit=currency), peak_fact]
    peak, unplanned_peak = map(wording.number, (timeline.peak_kw, timeline.baseline_peak_kw))
    draft.reason += f"\n\nImport peaks at {peak} kW"
    draft.reason += "." if peak == unplanned_peak else f", against {unplanned_peak} kW without it."
    draft.basis, draft.details = day.basis, timeline.model_dump(mode="json")
    draft.notes += day.notes
    if problem.demand_charges:
        draft.notes.append("Costs include any rise in this cycle's demand charge.")
        by_kwh = problem.model_copy(update={"demand_charges": []})
        avoided = before - after - (cost_of(by_kwh, unplanned) - cost_of(by_kwh, planned))
        if avoided >= 0.01:
            draft.facts.append(
                Fact(name="demand_charge_avoided", value=round(avoided, 2), unit=day.home.currency)
            )
            draft.notes.append(
                f"The plan avoids {wording.money(avoided, day.home.currency)} of demand charge. "
                "That is saved once a cycle, not daily, and only if no later day passes the peak."
            )
    draft.chart = Chart(
        kind="line",
        title="Power from the grid",
        unit="kW",
        x=timeline.times,
        series=[ChartSeries(name="With this plan", values=[*timeline.import_kw])],
    )
    if baseline:
        without = ChartSeries(name="Without it", values=[*timeline.baseline_import_kw])
        draft.chart.series.append(without)
    return timeline


def _rounded(values: list[float]) -> list[float]:
    return [round(value, 3) + 0.0 for value in values]
