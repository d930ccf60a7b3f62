"""One figure about any choice of days, hours and circuits."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from pydantic import Field

from homewatt.analysis.insight.buckets import UNITS, Buckets, buckets, natural_bucket
from homewatt.analysis.insight.inputs import UsageQuery
from homewatt.analysis.insight.report import Report, chart, interval, moment, tidy
from homewatt.analysis.insight.study import Household, Insight, Study, study
from homewatt.analysis.insight.subjects import spoken
from homewatt.analysis.insight.timeline import COARSE_S, SLOT_H, SLOT_S
from homewatt.shared import wording
from homewatt.shared.errors import Invalid
from homewatt.shared.results import Chart

_MOST_POINTS = 800


class QueryAnswer(Insight):
    total_kwh: float
    daily_mean_kwh: float | None = Field(description="Over the days that have data.")
    mean_kw: float
    peak_kw: float | None = Field(description="The highest mean over 15 minutes, or one reading.")
    share_percent: float | None = Field(description="Of the whole home's use.")


@dataclass(frozen=True)
class Peak:
    kw: float
    at: datetime
    step_s: int


def peak_of(found: Study) -> Peak | None:
    load = found.load
    if not load.timed.any():
        return None
    slot = int(np.argmax(np.where(load.timed, load.kwh.round(9), -np.inf)))
    step_s = max(SLOT_S, int(load.step_s[slot]))
    return Peak(float(load.kwh[slot]) / SLOT_H, found.timeline.time_of(slot), step_s)


def mean_kw(found: Study) -> float:
    return found.load.total_kwh / float(found.load.hours.sum())


def share_percent(found: Study) -> float | None:
    """A circuit's share of the home in the same hours; the home's share of all its hours."""
    if found.subject.flow == "consumption" or found.subject == found.whole_home().subject:
        all_hours = Study(found.household, found.grid, found.subject, found.timeline.everything)
        whole_kwh = all_hours.load.total_kwh
        return 100 * found.load.total_kwh / whole_kwh if found.filters and whole_kwh > 0 else None
    whole = found.whole_home()
    if whole.subject.flow != "consumption":
        return None
    whole_kwh = whole.load.only(found.load.measured).total_kwh
    part_kwh = found.load.only(whole.load.measured).total_kwh
    return 100 * part_kwh / whole_kwh if whole_kwh > 0 else None


def query(household: Household, asked: UsageQuery) -> QueryAnswer:
    found = study(household, asked)
    if asked.measure == "peak_kw" or asked.by in ("15min", "hour"):
        found = found.timed()
    report, peak, share = found.report(), peak_of(found), share_percent(found)
    ranked = asked.measure in ("highest", "lowest")
    by = asked.by or ("day" if ranked and found.period.days > 1 else natural_bucket(found))
    split = buckets(found, by)

    if ranked:
        _say_extremes(report, found, split, highest_first=asked.measure == "highest")
    elif asked.measure == "total":
        say_total(report, found)
        if share is not None:
            report.say(f"That is {report.percent('share', share)} of {_whole(found)}.")
    elif asked.measure == "share":
        _say_share(report, found, share)
    else:
        _say_rate(report, found, asked.measure, peak)
    _say_circuits(report, found)
    if asked.by and not ranked and np.isfinite(split.kwh).sum() > 1:
        _say_extremes(report, found, split, highest_first=True, brief=True)

    if len(split.kwh) > _MOST_POINTS:
        split = buckets(found, natural_bucket(found))
        report.note(f"That is too many points to draw, so the chart is by {split.by}.")
    if _edge_step_s(asked) < (step_s := found.load.typical_step_s) <= COARSE_S:
        report.note(f"Readings are {interval(step_s)}; a part of one is an even share of it.")
    return QueryAnswer(
        **report.fields(bucket_chart(found, split)),
        coverage=found.coverage,
        total_kwh=round(found.load.total_kwh, 4),
        daily_mean_kwh=tidy(found.daily_mean_kwh),
        mean_kw=round(mean_kw(found), 4),
        peak_kw=tidy(peak.kw) if peak else None,
        share_percent=tidy(share),
    )


def _edge_step_s(asked: UsageQuery) -> int:
    """The longest reading that the query's hours and buckets would never cut in two."""
    edges = [round(3600 * (hour or 0)) for hour in (asked.from_hour, asked.to_hour)]
    bucket_s = {"15min": SLOT_S, "hour": 3600}.get(asked.by or "", 86400)
    return int(np.gcd.reduce([*edges, bucket_s]))


def bucket_chart(found: Study, split: Buckets) -> Chart:
    labels = [split.label(index) for index in range(len(split.kwh))]
    title = f"{found.subject.noun} by {UNITS.get(split.by, split.by)}, {found.period}"
    return chart("bar", title, "kWh", labels, {found.subject.noun: split.kwh})


def say_total(report: Report, found: Study) -> None:
    sentence = f"{found.subject.did(report.kwh('total', found.load.total_kwh))} {found.during}"
    seen = found.coverage
    if seen.days_with_data < seen.days:
        sentence += f", measured over {_days_seen(report, found)}"
    elif seen.percent < 95:
        sentence += f", with {report.percent('time measured', seen.percent)} of the time measured"
    if seen.days_with_data > 1 and found.daily_mean_kwh is not None:
        sentence += f", an average of {report.kwh('daily mean', found.daily_mean_kwh)} a day"
    report.say(f"{sentence}.")


def _days_seen(report: Report, found: Study) -> str:
    seen = found.coverage
    report.fact("days with data", seen.days_with_data, "days")
    return f"{seen.days_with_data:,} of {report.count('days in the period', seen.days, 'day')}"


def _say_rate(report: Report, found: Study, measure: str, peak: Peak | None) -> None:
    subject = found.subject
    if measure == "peak_kw" and peak:
        power = report.kw("peak power", peak.kw)
        report.say(f"{subject.noun} peaked at {power} {found.during}, at {moment(peak.at)}.")
        report.say(f"The average was {report.kw('mean power', mean_kw(found))}.")
        report.note(
            f"The peak is the highest {interval(peak.step_s)} mean; brief surges exceed it."
        )
        return
    if measure == "mean_kw":
        rate = f"an average of {report.kw('mean power', mean_kw(found))}"
    elif found.daily_mean_kwh is not None:
        rate = f"an average of {report.kwh('daily mean', found.daily_mean_kwh)}"
    else:
        say_total(report, found)
        report.say("Less than a day was measured, which is too little for a daily average.")
        return
    report.say(f"{subject.did(rate)}{' a day' * (measure != 'mean_kw')} {found.during}.")
    total, seen = report.kwh("total", found.load.total_kwh), found.coverage
    days = report.count("days with data", seen.days_with_data, "day")
    over = f"the {_days_seen(report, found)} that have data"
    report.say(f"That is {total} over {over if seen.days_with_data < seen.days else days}.")


def _whole(found: Study) -> str:
    if found.subject.flow == "consumption" or found.subject == found.whole_home().subject:
        return f"all {found.subject.noun} in the period"
    return "the home's use" + " at those times" * bool(found.filters)


def _say_share(report: Report, found: Study, share: float | None) -> None:
    if share is None:
        if not found.subject.circuits and not found.filters and found.subject.who == "your home":
            raise Invalid("A share needs a part to measure. Name a circuit, hours or a day type.")
        raise Invalid(
            f"The whole home's use {found.period.during} is unknown or zero, so no share of it "
            "can be given. Ask for the total, or import whole-home readings.",
            code="NOT_METERED",
        )
    percent = report.percent("share", share)
    total = report.kwh("total", found.load.total_kwh)
    report.say(
        f"{found.subject.noun} {found.during} came to {percent} of {_whole(found)}: {total}."
    )


def _say_circuits(report: Report, found: Study) -> None:
    if not 1 < len(found.subject.circuits) <= 6:
        return
    parts = []
    for name, series in zip(found.subject.circuits, found.subject.series, strict=True):
        load = found.grid(series).only(found.chosen)
        amount = report.kwh(name, load.total_kwh) if load.measured.any() else "not measured"
        parts.append(f"{spoken(name)} {amount}")
    report.say(f"By circuit: {wording.listing(parts)}.")


def _say_extremes(
    report: Report, found: Study, split: Buckets, highest_first: bool, brief: bool = False
) -> None:
    unit = UNITS.get(split.by, split.by)
    for highest in (highest_first, not highest_first):
        word, index = "highest" if highest else "lowest", split.extreme(highest)
        amount = report.kwh(f"{word} {unit}", split.kwh[index])
        scope = "" if brief else f" of {found.subject.noun} {found.during}"
        part = "" if split.whole[index] else " in the part that was measured"
        report.say(f"The {word} {unit}{scope} was {split.name(index)}, at {amount}{part}.")
        if np.isfinite(split.kwh).sum() < 2:
            return
        brief = True
