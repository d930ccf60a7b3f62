"""Ranking and counting: the top days, the days over a limit, and an appliance's runs."""

from calendar import day_name

import numpy as np
from pydantic import Field

from homewatt.analysis.insight.appliances import active_slots
from homewatt.analysis.insight.buckets import buckets
from homewatt.analysis.insight.inputs import Bucket, Selection
from homewatt.analysis.insight.query import bucket_chart
from homewatt.analysis.insight.report import chart, moment
from homewatt.analysis.insight.study import Household, Insight, study
from homewatt.shared import wording
from homewatt.shared.errors import Invalid

# An appliance that rests for less than this, as a dishwasher does, is still in the same run.
_LONGEST_REST_SLOTS = 3


class Ranks(Selection):
    by: Bucket = "day"
    count: int = Field(3, ge=1, le=31)
    lowest: bool = False


class Limit(Selection):
    by: Bucket = "day"
    kwh: float = Field(ge=0, le=1e6)
    under: bool = False


class Runs(Insight):
    runs: int


def ranks(household: Household, asked: Ranks) -> Insight:
    found = study(household, asked)
    report, split = found.report(), buckets(found, asked.by)
    usable = np.flatnonzero(np.isfinite(split.kwh) & (split.whole | (not asked.lowest)))
    order = usable[np.argsort(split.kwh[usable] * (1 if asked.lowest else -1), kind="stable")]
    names = [(split.name(i), split.kwh[i]) for i in order[: asked.count]]
    if not names:
        raise Invalid(f"No whole {asked.by} was measured {found.during}. Choose a longer period.")
    lines = "\n".join(f"- {name}: {report.kwh(name, kwh)}" for name, kwh in names)
    end = "lowest" if asked.lowest else "highest"
    report.say(f"The {end} {asked.by}s of {found.subject.noun} {found.during}:\n\n{lines}")
    return Insight(**report.fields(bucket_chart(found, split)), coverage=found.coverage)


def beyond_limit(household: Household, asked: Limit) -> Insight:
    found = study(household, asked)
    report, split = found.report(), buckets(found, asked.by)
    measured = np.isfinite(split.kwh) & (split.whole | (not asked.under))
    beyond = measured & (split.kwh < asked.kwh if asked.under else split.kwh > asked.kwh)
    side = "under" if asked.under else "over"
    count = report.count(f"{asked.by}s {side} the limit", int(beyond.sum()), asked.by)
    report.fact(f"{asked.by}s measured", int(measured.sum()), f"{asked.by}s")
    report.say(
        f"{found.subject.noun} was {side} {report.given('limit', asked.kwh, 'kWh')} on {count} "
        f"of the {measured.sum():,} measured {found.during}."
    )
    if beyond.any():
        at, end = split.extreme(not asked.under), "lowest" if asked.under else "highest"
        report.say(f"The {end} was {split.name(at)}, at {report.kwh(end, split.kwh[at])}.")
    return Insight(**report.fields(bucket_chart(found, split)), coverage=found.coverage)


def days_of_week(household: Household, asked: Ranks) -> Insight:
    found = study(household, asked)
    report, daily_kwh = found.report(), found.daily_kwh
    weekday = (found.period.first.weekday() + np.arange(len(daily_kwh))) % 7
    means = {
        day_name[day]: float(np.nanmean(daily_kwh[weekday == day]))
        for day in range(7)
        if np.isfinite(daily_kwh[weekday == day]).any()
    }
    if len(means) < 2:
        raise Invalid(f"Too few whole days were measured {found.during}. Choose a longer period.")
    first, *rest = sorted(means, key=means.__getitem__, reverse=not asked.lowest)
    report.say(
        f"{first}s are the {'lightest' if asked.lowest else 'heaviest'} for {found.subject.noun} "
        f"{found.during}, at {report.kwh(first, means[first])} on average."
    )
    report.say(f"Then come {wording.listing([f'{d}s ({report.kwh(d, means[d])})' for d in rest])}.")
    title = f"{found.subject.noun} by day of the week, {found.period}"
    picture = chart("bar", title, "kWh", list(means), {"Daily mean": means.values()})
    return Insight(**report.fields(picture), coverage=found.coverage)


def runs(household: Household, asked: Selection) -> Runs:
    found = study(household, asked).timed()
    if not found.subject.circuits:
        raise Invalid("Runs are counted for an appliance. Name its circuit.")
    report, active = found.report(), np.flatnonzero(active_slots(found)[0])
    starts = active[np.diff(active, prepend=-np.inf) > _LONGEST_REST_SLOTS + 1]
    count = len(starts)
    sentence = f"{found.subject.who} ran {report.count('runs', count, 'time')} {found.during}"
    if not count:
        sentence = f"{found.subject.who} did not run {found.during}"
    else:
        each = report.kwh("energy a run", found.load.kwh[active].sum() / count)
        sentence += f", using about {each} each time"
    report.say(f"{sentence}.")
    if count:
        report.say(f"It last started at {moment(found.timeline.time_of(int(starts[-1])))}.")
    report.note("Runs less than an hour apart are counted as one.")
    return Runs(**report.fields(), coverage=found.coverage, runs=count)
