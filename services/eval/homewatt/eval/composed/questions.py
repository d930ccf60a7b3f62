"""Drawing questions at random, each with its answer from the evaluation's own arithmetic."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice

import numpy as np
import pandas as pd

from homewatt.eval.composed.wording import FOLLOW_UPS, TEMPLATES, Wording
from homewatt.eval.findings import Unit
from homewatt.eval.judging.measured import spent_on
from homewatt.eval.truth.household import HOME, WEEKDAYS, WEEKEND, Days, Household, Part
from homewatt.shared.domain import wording

Answer = float | str | date | Days
TOLERANCE = 0.01

_WEIGHTS = {
    "total": 8, "daily_mean": 3, "cost": 3, "share": 2, "share_of_times": 2, "difference": 3,
    "solar": 1, "export": 1, "import": 1, "bill": 1, "peak_power": 1,
    "top_appliance": 2, "highest_day": 2, "lowest_day": 1, "highest_month": 1,
    "all_but": 2, "days_over": 2, "percent_change": 2, "busiest_hour": 1, "busiest_weekday": 1,
}  # fmt: skip
_UNITS: dict[str, Unit] = {
    "cost": "dollars", "bill": "dollars", "share": "percentage", "share_of_times": "percentage",
    "peak_power": "kw", "percent_change": "percentage", "days_over": "days",
}  # fmt: skip
_OF_CIRCUITS = ("cost", "share", "all_but")
_COMPARES = ("difference", "percent_change")
_PICKS_ONE = (
    "top_appliance", "highest_day", "lowest_day", "highest_month",
    "busiest_hour", "busiest_weekday",
)  # fmt: skip
_FOLLOW_UP_CHANCE = 0.15
_SMALLEST = 0.5
_LEAST_READ = 0.98
_DRAWS_A_QUESTION = 60


@dataclass(frozen=True)
class Question:
    kind: str
    part: Part
    other: Days | None = None
    """The period that a difference is from."""
    over_kwh: int = 0
    """The level above which days are counted."""
    text: str = ""
    answers: tuple[Answer, ...] = ()
    """More than one where two conventions are both fair."""
    follows: bool = False
    """It changes the dates of the question before, and is put in the same conversation."""

    @property
    def unit(self) -> Unit:
        return _UNITS.get(self.kind, "kwh")


def compose(home: Household, chance: random.Random, count: int) -> list[Question]:
    """Fewer than `count` only if the readings allow so few."""
    return list(islice(_questions(home, chance, count * _DRAWS_A_QUESTION), count))


def _questions(home: Household, chance: random.Random, draws: int) -> Iterator[Question]:
    words, seen = Wording(home, chance), set()
    for _ in range(draws):
        drawn = _draw(home, chance)
        if drawn in seen or not (answers := _fair_answers(drawn, home)):
            continue
        seen.add(drawn)
        text = words.question(TEMPLATES[drawn.kind], drawn.part, drawn.other, drawn.over_kwh)
        yield replace(drawn, text=text, answers=answers)
        if chance.random() >= _FOLLOW_UP_CHANCE or not drawn.part.days or drawn.other:
            continue
        then = replace(drawn, part=replace(drawn.part, days=_days(home, chance, drawn.kind)))
        if (later := _fair_answers(then, home)) and _differ(later, answers):
            text = words.question(FOLLOW_UPS, Part(days=then.part.days))
            yield replace(then, text=text, answers=later, follows=True)


def _draw(home: Household, chance: random.Random) -> Question:
    (kind,) = chance.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
    part = Part(days=None if kind == "highest_month" else _days(home, chance, kind))
    if kind == "bill":
        return Question(kind, part)
    if kind in ("solar", "export", "import"):
        part = part.of(kind)
    elif (
        kind != "top_appliance"
        and home.circuits
        and (kind in _OF_CIRCUITS or chance.random() < 0.6)
    ):
        how_many = 2 if len(home.circuits) > 1 and chance.random() < 0.15 else 1
        part = part.of(*chance.sample(home.circuits, how_many))
    limit = chance.random()
    if limit < 0.3:
        start = chance.randrange(24)
        windows = [(start, (start + chance.randint(2, 9)) % 24), (0, start), (start, 0)]
        part = replace(part, hours=chance.choices(windows, [4, 1, 1])[0] if start else windows[0])
    elif limit < 0.42:
        part = replace(part, times=chance.choice(["peak", "off_peak"]))
    if chance.random() < 0.3 and part.times != "peak":
        part = replace(part, weekdays=chance.choice([WEEKDAYS, WEEKEND, (chance.randrange(7),)]))
    if kind == "days_over":
        return Question(kind, part, over_kwh=round(home.daily_mean(part) or 0))
    return Question(kind, part, _days(home, chance, kind) if kind in _COMPARES else None)


def _days(home: Household, chance: random.Random, kind: str) -> Days:
    months, shape = home.months, chance.random()
    if months and (shape < 0.45 or kind == "bill" or (kind in _COMPARES and len(months) > 1)):
        return chance.choice(months)
    if len(months) > 3 and shape < 0.55:
        at = chance.randrange(len(months) - 2)
        return months[at][0], months[at + chance.randint(1, 2)][1]
    if months and shape < 0.67:
        (first, last), rest = chance.choice(months), timedelta(days=chance.choice([2, 4, 6, 6, 9]))
        return chance.choice([(first, first + rest), (last - rest, last)])
    first, last = home.span
    start = first + timedelta(days=chance.randint(0, (last - first).days))
    return start, min(last, start + timedelta(days=0 if shape > 0.88 else chance.randint(2, 20)))


def _fair_answers(question: Question, home: Household) -> tuple[Answer, ...]:
    """None, unless the question makes sense, and ignoring any part of it changes the answer."""
    if not _makes_sense(question, home) or not (answers := _answers(question, home)):
        return ()
    part = question.part
    is_a_figure = isinstance(answers[0], float)
    misread = [
        replace(part, hours=None, times="all"),
        replace(part, weekdays=None),
        replace(part, plus=()),
        part.of(HOME),
        replace(part, days=None) if part.days != home.span else part,
    ]
    for other in misread if is_a_figure else ():
        if other != part and not _differ(answers, _answers(replace(question, part=other), home)):
            return ()
    if part.runs_past_midnight:
        answers += _answers(replace(question, part=replace(part, nights_by_evening=True)), home)
    return answers


def _makes_sense(question: Question, home: Household) -> bool:
    kind, part = question.kind, question.part
    first, last = part.days or home.span
    days, is_limited = (last - first).days + 1, part != part.at_all_times
    faults = (
        part.weekdays and days < 7,
        days < 3 and kind in ("daily_mean", "highest_day", "lowest_day"),
        kind in _OF_CIRCUITS and part.subject == HOME,
        kind == "days_over" and (days < 7 or not question.over_kwh),
        kind == "busiest_hour" and (not home.is_hourly or part.hours or part.times != "all"),
        kind == "busiest_weekday" and (days < 7 or part.weekdays or part.times != "all"),
        kind == "share_of_times" and not is_limited,
        kind == "share" and is_limited,  # of all use, or of use at those times?
        kind == "daily_mean" and part.times != "all",  # over all days, or those with a peak?
        kind == "bill" and part.days not in home.months,
        kind == "highest_month" and len(home.months) < 3,
        kind == "peak_power" and not home.is_hourly,
        kind == "top_appliance" and len(home.circuits) < 2,
        kind in ("solar", "export", "import") and not {kind, "export"} <= {*home.metered},
        question.other and question.other[0] <= last and first <= question.other[1],
    )
    whole = [
        Part(part.subject, each, plus=part.plus) for each in (part.days, question.other) if each
    ]
    return not any(faults) and all(_is_read_throughout(each, home) for each in whole)


def _is_read_throughout(part: Part, home: Household) -> bool:
    """Gaps would make the answer depend on how they are treated."""
    first, last = part.days or home.span
    return home.hours_read(part) >= _LEAST_READ * 24 * ((last - first).days + 1)


def _answers(question: Question, home: Household) -> tuple[Answer, ...]:
    kind, part = question.kind, question.part
    if kind in _PICKS_ONE:
        return _leader(kind, part, home)
    values = [home.total(part)]
    if kind == "daily_mean":
        values = [home.daily_mean(part)]
    elif kind in ("cost", "bill"):
        values = [*spent_on(home, part)]
    elif kind in ("share", "share_of_times"):
        values = [home.share(part, part.of(HOME) if kind == "share" else part.at_all_times)]
    elif kind == "peak_power":
        values = [home.peak_kw(part)]
    elif kind == "all_but":
        whole = home.total(part.of(HOME))
        values = [whole - values[0] if whole and values[0] else None]
    elif kind == "days_over":
        is_over = _by_day(part, home) > question.over_kwh
        values = [None if is_over.all() else float(is_over.sum())]
    elif kind in _COMPARES:
        now, then = values[0], home.total(replace(part, days=question.other))
        scale = 100 / then if kind == "percent_change" and then else 1
        values = [scale * (now - then) if now and then else None]
    known = tuple(dict.fromkeys(float(value) for value in values if value is not None))
    return known if known and abs(known[0]) >= _SMALLEST else ()


def _by_day(part: Part, home: Household) -> "pd.Series[float]":
    is_late = home.hour < part.hours[0] if part.hours and part.nights_by_evening else False
    return home.totals_by(part, home.day - np.asarray(is_late, dtype="timedelta64[D]"))


def _leader(kind: str, part: Part, home: Household) -> tuple[Answer, ...]:
    """Only one that is clear of the runner-up."""
    totals: dict[Answer, float]
    if kind == "top_appliance":
        totals = {name: home.total(part.of(name)) or 0 for name in home.circuits}
    elif kind == "highest_month":
        by_month = home.totals_by(part, home.day.astype("datetime64[M]"))
        whole = {first: (first, last) for first, last in home.months}
        totals = {whole.get(first.date(), ""): by_month[first] for first in by_month.index}
    elif kind == "busiest_hour":
        by_hour = home.totals_by(part, home.hour // 1)
        totals = {wording.clock(hour): by_hour[hour] for hour in by_hour.index}
    else:
        by_day = _by_day(part, home)
        totals = {day.date(): by_day[day] for day in by_day.index}
        if kind == "busiest_weekday":
            means = by_day.groupby(pd.DatetimeIndex(by_day.index).day_name()).mean()
            totals = {name: means[name] for name in means.index}
    order = sorted(totals, key=lambda key: totals[key], reverse=kind != "lowest_day")
    if len(order) < 2 or not order[0] or not _differ((totals[order[0]],), (totals[order[1]],)):
        return ()
    return (order[0],)


def _differ(some: tuple[Answer, ...], others: tuple[Answer, ...]) -> bool:
    return not any(
        abs(a - b) <= 3 * TOLERANCE * abs(a) + 0.01
        if isinstance(a, float) and isinstance(b, float)
        else a == b
        for a in some
        for b in others
    )
