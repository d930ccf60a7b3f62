"""The shape of a day, of a week and of the months."""

from typing import Literal

import numpy as np
from pydantic import Field

from homewatt.analysis.insight.comparison import Change, circuit_changes, say_movers
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.study.figures import mean_kw, peak_of
from homewatt.analysis.study.inputs import Circuits, Selection, Trend
from homewatt.analysis.study.report import HOURS, chart, interval, moment, tidy
from homewatt.analysis.study.selection import Household, Insight, Study, study
from homewatt.analysis.study.slot_grid import ratio, sums
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.domain.wording import clock
from homewatt.shared.errors import Invalid

_STABLE_PERCENT = 5
_MOST_MAP_DAYS = 366
_MOST_TREND_DAYS = 800


class Profile(Insight):
    hourly_kw: list[float | None] = Field(description="Mean power in each hour of the day.")
    base_load_kw: float = Field(description="The 10th percentile of power.")
    mean_kw: float
    peak_kw: float
    load_factor_percent: float | None = Field(description="Mean power over peak power.")
    morning_peak_kw: float | None = Field(description="The highest hour from 6 to 10.")
    evening_peak_kw: float | None = Field(description="The highest hour from 17 to 21.")


class WeekSplit(Insight):
    weekday_kwh: float = Field(description="A day's mean, over days that have data.")
    weekend_kwh: float
    difference_percent: float | None = Field(description="Of a weekday; positive if weekends lead.")
    weekday_peak_kw: float | None
    weekend_peak_kw: float | None
    circuits: list[Change] = Field(description="A weekend day against a weekday.")


class RollingTrend(Insight):
    direction: Literal["rising", "falling", "stable", "unknown"]
    current_kwh: float = Field(description="The daily mean in the latest window.")
    previous_kwh: float | None
    lowest_kwh: float
    highest_kwh: float


def profile(household: Household, asked: Selection) -> Profile:
    found = study(household, asked).timed()
    load, hourly_kw, peak = found.load, found.hourly_kw, peak_of(found)
    assert peak is not None
    base_kw = float(np.percentile(ratio(load.kwh, load.hours)[load.measured], 10))
    factor = 100 * mean_kw(found) / peak.kw if peak.kw > 0 else None
    high, low = int(np.nanargmax(hourly_kw)), int(np.nanargmin(hourly_kw))

    report = found.report()
    report.say(
        f"On an average day {found.during}, {found.subject.noun} was highest in the hour from "
        f"{clock(high)}, at {report.kw('highest hour', hourly_kw[high])}, and lowest in the hour "
        f"from {clock(low)}, at {report.kw('lowest hour', hourly_kw[low])}."
    )
    report.say(
        f"The base load was {report.kw('base load', base_kw)}, the mean "
        f"{report.kw('mean power', mean_kw(found))} and the peak {report.kw('peak power', peak.kw)}"
        f", at {moment(peak.at)}."
    )
    if factor is not None:
        report.say(f"The load factor, mean over peak, is {report.percent('load factor', factor)}.")
    title = f"{found.subject.noun} by hour of the day, {found.period}"
    return Profile(
        **report.fields(chart("bar", title, "kW", HOURS, {found.subject.noun: hourly_kw})),
        coverage=found.coverage,
        hourly_kw=list(map(tidy, hourly_kw)),
        base_load_kw=round(base_kw, 4),
        mean_kw=round(mean_kw(found), 4),
        peak_kw=round(peak.kw, 4),
        load_factor_percent=tidy(factor),
        morning_peak_kw=tidy(np.fmax.reduce(hourly_kw[6:10])),
        evening_peak_kw=tidy(np.fmax.reduce(hourly_kw[17:21])),
    )


def heat_map(household: Household, asked: Selection) -> Insight:
    """A row for each hour and a column for each day."""
    found = study(household, asked)
    if is_cut := found.period.days > _MOST_MAP_DAYS:
        found = study(household, asked, Period.ending(found.period.last, _MOST_MAP_DAYS))
    found = found.timed()
    timeline, days = found.timeline, found.period.days
    cell = timeline.hour * days + timeline.day
    kw = ratio(sums(cell, found.load.kwh, 24 * days), sums(cell, found.load.hours, 24 * days))
    hour, day = divmod(int(np.nanargmax(kw)), days)

    report = found.report()
    if found.subject.flow == "consumption" and (below := kw < 0).any():
        kw = np.where(below, np.nan, kw)
        report.note(
            f"In {wording.count(int(below.sum()), 'hour')} the meters disagree so far that use "
            "would be negative, so the map has no figure there."
        )
    report.say(
        f"The heaviest hour of {found.subject.noun} {found.during} averaged "
        f"{report.kw('heaviest hour', np.nanmax(kw))}, from {clock(hour)} on "
        f"{wording.day(timeline.dates[day])}."
    )
    if is_cut:
        report.note(f"The map shows the latest {_MOST_MAP_DAYS} days of the period.")
    title, labels = f"{found.subject.noun} by hour and day", list(map(str, timeline.dates))
    picture = chart(
        "heatmap", title, "kW", labels, dict(zip(HOURS, kw.reshape(24, -1), strict=True))
    )
    return Insight(**report.fields(picture), coverage=found.coverage)


def by_the_day(found: Study) -> Study:
    if (step_s := found.load.typical_step_s) > 26 * 3600:
        raise Invalid(
            f"Your readings {found.period.during} are {interval(step_s)}, so they cannot tell one "
            "day from another. Import daily or finer readings.",
            code="TOO_COARSE",
        )
    return found


def week_split(household: Household, asked: Circuits) -> WeekSplit:
    found = by_the_day(study(household, asked))
    is_weekend = found.timeline.weekday >= 5
    weekdays, weekends = found.only(~is_weekend), found.only(is_weekend)
    weekday_kwh, weekend_kwh = weekdays.daily_mean_kwh, weekends.daily_mean_kwh
    if weekday_kwh is None or weekend_kwh is None:
        raise Invalid(
            f"No whole {'weekday' if weekday_kwh is None else 'weekend day'} was measured "
            f"{found.period.during}. Choose a period that has both kinds of day.",
            code="TOO_SHORT",
        )
    report, gap_kwh = found.report(), weekend_kwh - weekday_kwh
    percent = 100 * gap_kwh / weekday_kwh if weekday_kwh > 0 else None
    gap = report.amount("weekend less weekday", gap_kwh, "kWh", signed=False)
    more = "more" if gap_kwh > 0 else "less"
    sentence = (
        f"{found.subject.did(f'{gap} {more}')} on a weekend day than on a weekday {found.during}: "
        f"{report.kwh('weekend day', weekend_kwh)} against {report.kwh('weekday', weekday_kwh)}"
    )
    if percent is not None:
        sentence += f", or {report.amount('difference', percent, '%', signed=False)} {more}"
    report.say(f"{sentence}.")
    circuits = circuit_changes(weekends, weekdays)
    say_movers(report, "At weekends the largest changes are", circuits)

    peaks = [peak.kw if (peak := peak_of(one)) else None for one in (weekdays, weekends)]
    title = f"Weekdays and weekends, {found.period}"
    if None in peaks:
        means = {"daily mean": [weekday_kwh, weekend_kwh]}
        picture = chart("bar", title, "kWh", ["Weekday", "Weekend day"], means)
    else:
        shapes = {"Weekday": weekdays.timed().hourly_kw, "Weekend": weekends.timed().hourly_kw}
        picture = chart("line", title, "kW", HOURS, shapes)
    return WeekSplit(
        **report.fields(picture),
        coverage=found.coverage,
        weekday_kwh=round(weekday_kwh, 4),
        weekend_kwh=round(weekend_kwh, 4),
        difference_percent=tidy(percent),
        weekday_peak_kw=tidy(peaks[0]),
        weekend_peak_kw=tidy(peaks[1]),
        circuits=circuits,
    )


def rolling_mean(daily_kwh: Floats, window_days: int) -> Floats:
    """Of the whole days in the window that ends on each day, if over half of them are whole."""
    window, days = np.ones(window_days), len(daily_kwh)
    known = np.convolve(np.isfinite(daily_kwh), window)[:days]
    means = ratio(np.convolve(np.nan_to_num(daily_kwh), window)[:days], known)
    return np.where((known > window_days / 2) & (np.arange(days) >= window_days - 1), means, np.nan)


def trend(household: Household, asked: Trend) -> RollingTrend:
    found, window = study(household, asked), asked.window_days
    daily_kwh, dates = found.daily_kwh, found.timeline.dates
    rolling = rolling_mean(daily_kwh, window)
    ends = np.flatnonzero(np.isfinite(rolling) & np.isfinite(daily_kwh))
    if not len(ends):
        raise Invalid(
            f"Too few whole days were measured {found.period.during} for a {window}-day average. "
            "Choose a longer period or a shorter window.",
            code="TOO_SHORT",
        )
    end = int(ends[-1])
    previous = tidy(rolling[end - window]) if end >= window else None
    report = found.report()
    current = f"{report.kwh('current daily mean', rolling[end])} a day"
    days = report.count("window", window, "day")
    latest = f"{current} over the {days} to {wording.day(dates[end])}"

    direction: Literal["rising", "falling", "stable", "unknown"] = "unknown"
    if previous is None:
        report.say(f"{found.subject.noun} averaged {latest}, with no earlier window to compare.")
    else:
        gap_kwh = rolling[end] - previous
        is_stable = abs(gap_kwh) <= _STABLE_PERCENT / 100 * abs(previous) + 1e-4
        direction = "stable" if is_stable else "rising" if gap_kwh > 0 else "falling"
        against = "against"
        if previous > 0 and not is_stable:
            size = report.amount("change", 100 * gap_kwh / previous, "%", signed=False)
            against = f"{'up' if gap_kwh > 0 else 'down'} {size} from"
        before = f"{report.kwh('previous daily mean', previous)} in the {days} before"
        report.say(f"{found.subject.noun} is {direction}: {latest}, {against} {before}.")
    low, high = int(np.nanargmin(rolling)), int(np.nanargmax(rolling))
    if rolling[high] - rolling[low] > 0.005:
        report.say(
            f"{found.period.during} that average ranged from "
            f"{report.kwh('lowest daily mean', rolling[low])} (to {wording.day(dates[low])}) to "
            f"{report.kwh('highest daily mean', rolling[high])} (to {wording.day(dates[high])})."
        )
    if end >= 364 and (year_ago := tidy(rolling[end - 364])) is not None:
        report.say(f"A year earlier it was {report.kwh('a year earlier', year_ago)}.")
    shown = slice(-_MOST_TREND_DAYS, None)
    lines = {"each day": daily_kwh[shown], f"{window}-day average": rolling[shown]}
    labels = list(map(str, dates[shown]))
    return RollingTrend(
        **report.fields(chart("line", f"Daily {found.subject.noun}", "kWh", labels, lines)),
        coverage=found.coverage,
        direction=direction,
        current_kwh=round(rolling[end], 4),
        previous_kwh=previous,
        lowest_kwh=round(rolling[low], 4),
        highest_kwh=round(rolling[high], 4),
    )
