"""What data a home has, and what it can and cannot answer."""

from datetime import date, datetime

import numpy as np
from pydantic import BaseModel, Field

from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Series
from homewatt.analysis.study.report import Report, interval
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.slot_grid import COARSE_S, days_of
from homewatt.analysis.study.subjects import spoken
from homewatt.shared.domain import wording
from homewatt.shared.results import Result

_MOST_GAPS = 10
_MOST_NAMES = 20
_STALE_DAYS = 45


class ChannelStatus(BaseModel):
    name: str
    kind: str | None = Field(None, description="What a circuit's name says it is.")
    first_day: date
    last_day: date
    interval_minutes: float
    measured_percent: float = Field(description="Of the time from its first to its last reading.")
    total_kwh: float
    derived: bool = Field(False, description="Worked out from other channels, wholly or in part.")


class Gap(BaseModel):
    start: datetime
    end: datetime


class DataStatus(Result):
    flows: list[ChannelStatus] = []
    circuits: list[ChannelStatus] = []
    gaps: list[Gap] = Field([], description="The longest in the main channel.")
    tariff: str | None = None


def data_status(household: Household, tariff_name: str | None) -> DataStatus:
    readings, span, zone = household.readings, household.span(), household.home.zone
    channels = {
        "consumption": (readings.consumption, "consumption"),
        "import": (readings.imported, "imported"),
        "export": (readings.exported, "exported"),
        "solar": (readings.solar, "solar"),
    }

    def status(name: str, series: Series, derived: bool, kind: str | None) -> ChannelStatus:
        days, length_s = days_of(series, zone), series.end_s - series.start_s
        measured = length_s.sum() / (series.end_s[-1] - series.start_s[0])
        return ChannelStatus(
            name=name,
            kind=kind,
            first_day=days.first,
            last_day=days.last,
            interval_minutes=float(np.median(length_s[:: 1 + len(length_s) // 1000])) / 60,
            measured_percent=round(100 * measured, 2),
            total_kwh=round(series.kwh.sum(), 4),
            derived=derived,
        )

    flows = [
        status(name, series, field in readings.derived, None)
        for name, (series, field) in channels.items()
        if series is not None and len(series.kwh)
    ]
    circuits = [
        status(name, series, False, circuit_kind(name))
        for name, series in readings.circuits.items()
        if len(series.kwh)
    ]
    main = min([*flows, *circuits], key=lambda channel: channel.derived)
    main_series = (channels[main.name][0] if main in flows else None) or readings.circuits[
        main.name
    ]
    step_s = round(60 * main.interval_minutes)

    report = Report(household.home)
    days = report.count("days spanned", span.days, "day")
    report.say(f"You have {interval(step_s)} readings spanning {days}, {span.during}.")
    if measured := [flow.name for flow in flows if not flow.derived]:
        report.say(f"They measure {wording.listing(measured)}.")
    gaps = _longest_gaps(main_series, household)
    if gaps and main.measured_percent < 99.9:
        report.say(
            f"They cover {report.percent('time measured', main.measured_percent)} of their time; "
            f"the longest gap starts on {wording.day(gaps[0].start.date())}."
        )
    if circuits:
        names = wording.listing([spoken(circuit.name) for circuit in circuits[:_MOST_NAMES]])
        joiner = ", among them" if len(circuits) > _MOST_NAMES else ":"
        report.say(
            f"You track {report.count('circuits', len(circuits), 'circuit')}{joiner} {names}."
        )
    else:
        report.say("No circuits are metered, so appliances cannot be told apart.")
    report.say(
        f"Your tariff is {tariff_name}."
        if tariff_name
        else "No tariff is set, so costs are unknown."
    )
    if step_s > COARSE_S:
        report.note("Readings this long cannot show the time of day, or peak power.")
    if readings.consumption is None and readings.exported is not None:
        report.note("Whole-home use is unknown: solar used in the home never crosses the meter.")
    if (household.today - span.last).days > _STALE_DAYS:
        report.note(f"The newest reading is from {wording.day(span.last)}. Import a newer file.")
    return DataStatus(
        **report.fields(), flows=flows, circuits=circuits, gaps=gaps, tariff=tariff_name
    )


def _longest_gaps(series: Series, household: Household) -> list[Gap]:
    length_s, zone = series.start_s[1:] - series.end_s[:-1], household.home.zone
    holes = np.flatnonzero(length_s)
    return [
        Gap(
            start=datetime.fromtimestamp(int(series.end_s[index]), zone),
            end=datetime.fromtimestamp(int(series.start_s[index + 1]), zone),
        )
        for index in holes[np.argsort(-length_s[holes], kind="stable")[:_MOST_GAPS]]
    ]
