"""Every channel's total over a period."""

from datetime import date

import numpy as np
from pydantic import Field

from homewatt.analysis.readings.series import Series
from homewatt.analysis.study.figures import energy_chart, say_total
from homewatt.analysis.study.inputs import Dates
from homewatt.analysis.study.report import Report, tidy
from homewatt.analysis.study.selection import Household, Insight, Study, no_data
from homewatt.analysis.study.subjects import flow_subject, whole_home_choices
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict


class Usage(Insight):
    """A channel that was not measured in the period is null."""

    import_kwh: float | None = None
    export_kwh: float | None = None
    solar_kwh: float | None = None
    consumption_kwh: float | None = None
    circuits: dict[str, float] = Field({}, description="kWh of each circuit that was measured.")
    first_day: date | None = Field(None, description="The first day of the period that has data.")
    last_day: date | None = None


def usage(household: Household, dates: Dates) -> Usage:
    try:
        return _usage(household, dates)
    except Conflict as nothing:
        return Usage(summary=nothing.detail)


def _usage(household: Household, dates: Dates) -> Usage:
    readings, span = household.readings, household.span()
    period = household.period(dates, span)
    subject = whole_home_choices(readings)[0]
    if not (held := period.overlap(span)):
        raise no_data(period, span, subject)
    grid = household.gridder(period if period.days <= 366 else held)
    measured = np.logical_or.reduce([grid(series).measured for series in household.all_series])
    if not measured.any():
        raise no_data(period, span, subject)

    def total_kwh(series: Series | None) -> float | None:
        is_measured = series is not None and grid(series).measured.any()
        return tidy(grid(series).total_kwh) if series and is_measured else None

    whole = Study(household, grid, subject, grid.timeline.everything).whole_home()
    report, chart = Report(household.home), None
    if whole.load.measured.any():
        report = whole.report()
        say_total(report, whole)
        chart = energy_chart(whole)
    else:
        report.say(f"The whole home was not measured {whole.during}.")
    say_other_flows(report, whole)
    days = grid.timeline.day[measured]
    totals = {name: total_kwh(series) for name, series in readings.circuits.items()}
    return Usage(
        **report.fields(chart),
        coverage=whole.coverage,
        import_kwh=total_kwh(readings.imported),
        export_kwh=total_kwh(readings.exported),
        solar_kwh=total_kwh(readings.solar),
        consumption_kwh=total_kwh(readings.consumption),
        circuits={name: kwh for name, kwh in totals.items() if kwh is not None},
        first_day=grid.timeline.dates[days[0]],
        last_day=grid.timeline.dates[days[-1]],
    )


def say_other_flows(report: Report, whole: Study) -> None:
    clauses = []
    for flow, clause in (
        ("solar", "solar produced {}"),
        ("import", "{} came from the grid"),
        ("export", "{} went to the grid"),
    ):
        subject = flow_subject(whole.readings, flow)
        if subject and subject.flow != whole.subject.flow:
            load = whole.about(subject).load
            if load.measured.any():
                clauses.append(clause.format(report.kwh(flow, load.total_kwh)))
    if clauses:
        report.say(f"{wording.listing(clauses)}.")
