"""How well appliances run in step with the panels."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.insight.appliances import active_slots, each_circuit
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.study.report import HOURS, Report, chart, tidy
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import ratio, sums
from homewatt.analysis.study.subjects import spoken
from homewatt.shared.domain import wording
from homewatt.shared.results import Chart

_SHINING_KW = 0.01


class Shares(BaseModel):
    in_sun_percent: float | None = Field(description="Of its running time, with solar producing.")
    solar_percent: float | None = Field(description="Of its energy; all loads share solar alike.")


class Alignment(Shares):
    name: str
    breakdown: dict[str, Shares] = Field({}, description="With `by`: each date or hour.")


def alignments(panels: Study, scope: Study, by: Literal["day", "hour"] | None) -> list[Alignment]:
    made, consumption, timeline = panels.load, panels.readings.consumption, panels.timeline
    shining = ratio(made.kwh, made.hours) > _SHINING_KW
    known, covered = ~timeline.everything, np.zeros(len(shining))
    if consumption:
        used = panels.grid(consumption)
        known = made.measured & used.measured
        covered = np.nan_to_num(np.clip(ratio(made.kwh, used.kwh), 0, 1))
    found = []
    for circuit in each_circuit(scope):
        running = active_slots(circuit)[0] & made.measured & circuit.load.timed
        if not running.any():
            continue
        kwh = circuit.load.only(known).kwh
        parts: list[Mask | Floats] = [running & shining, running, kwh * covered, kwh]
        whole = _shares(*(float(part.sum()) for part in parts))
        one = Alignment(name=circuit.subject.circuits[0], **dict(whole))
        if by:
            labels = HOURS if by == "hour" else [day.isoformat() for day in timeline.dates]
            group = timeline.hour if by == "hour" else timeline.day
            columns = [sums(group, part, len(labels)) for part in parts]
            one.breakdown = {
                label: _shares(*row) for label, *row in zip(labels, *columns, strict=True)
            }
        found.append(one)
    return found


def _shares(in_sun: float, running: float, solar_kwh: float, kwh: float) -> Shares:
    return Shares(
        in_sun_percent=tidy(100 * in_sun / running) if running else None,
        solar_percent=tidy(100 * solar_kwh / kwh) if kwh > 0 else None,
    )


def breakdown_chart(found: list[Alignment], by: str, panels: Study) -> Chart:
    lines = {
        spoken(one.name): np.array([s.in_sun_percent for s in one.breakdown.values()], dtype=float)
        for one in found[:5]
    }
    title = f"Running time with the panels producing, by {by}, {panels.period}"
    return chart("bar" if len(lines) == 1 else "line", title, "%", [*found[0].breakdown], {**lines})


def say_alignment(report: Report, found: list[Alignment], panels: Study) -> None:
    if not found:
        report.say("The readings do not show that circuit running beside solar output.")
    for one in found:
        clauses = []
        if one.in_sun_percent is not None:
            share = report.percent(f"{one.name} time in sun", one.in_sun_percent)
            clauses.append(f"the panels were producing for {share} of its running time")
        if one.solar_percent is not None:
            share = report.percent(f"{one.name} energy from solar", one.solar_percent)
            clauses.append(f"solar met {share} of its energy")
        report.say(f"For the {spoken(one.name)} {panels.during}, {wording.listing(clauses)}.")
