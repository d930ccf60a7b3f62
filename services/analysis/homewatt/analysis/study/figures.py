"""The figures and the chart that most accounts of a study open with."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from homewatt.analysis.study.groups import groups_of, natural_stretch, unit_name
from homewatt.analysis.study.report import Report, chart
from homewatt.analysis.study.selection import Study
from homewatt.analysis.study.slot_grid import SLOT_H, SLOT_S
from homewatt.shared.results import Chart


@dataclass(frozen=True)
class Peak:
    kw: float
    at: datetime
    step_s: int


def peak_of(found: Study, lowest: bool = False) -> Peak | None:
    load = found.load
    if not load.timed.any():
        return None
    signed_kwh = load.kwh.round(9) * (-1 if lowest else 1)
    slot = int(np.argmax(np.where(load.timed, signed_kwh, -np.inf)))
    step_s = max(SLOT_S, int(load.step_s[slot]))
    return Peak(float(load.kwh[slot]) / SLOT_H, found.timeline.time_of(slot), step_s)


def mean_kw(found: Study) -> float:
    return found.load.total_kwh / float(found.load.hours.sum())


def energy_chart(found: Study) -> Chart:
    by = natural_stretch(found)
    groups, noun = groups_of(found, by), found.subject.noun
    labels = [groups.label(index) for index in range(len(groups.keys))]
    title = f"{noun} by {unit_name(by)}, {found.period}"
    return chart("bar", title, "kWh", labels, {noun: groups.sum(found.load.kwh)})


def say_total(report: Report, found: Study) -> None:
    sentence = f"{found.subject.did(report.kwh('total', found.load.total_kwh))} {found.during}"
    seen = found.coverage
    if seen.days_with_data < seen.days:
        sentence += f", measured over {days_seen(report, found)}"
    elif seen.percent < 95:
        sentence += f", with {report.percent('time measured', seen.percent)} of the time measured"
    if seen.days_with_data > 1 and found.daily_mean_kwh is not None:
        sentence += f", an average of {report.kwh('daily mean', found.daily_mean_kwh)} a day"
    report.say(f"{sentence}.")


def days_seen(report: Report, found: Study) -> str:
    seen = found.coverage
    if seen.days_with_data == seen.days:
        return report.count("days with data", seen.days, "day")
    report.fact("days with data", seen.days_with_data, "days")
    return f"{seen.days_with_data:,} of {report.count('days in the period', seen.days, 'day')}"
