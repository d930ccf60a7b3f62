"""Answers to topics that are made of another skill's result."""

from homewatt.analysis.billing.projection import Projection
from homewatt.analysis.billing.statements import Bills
from homewatt.analysis.chat.calling import call
from homewatt.analysis.health.verdict import Health
from homewatt.analysis.insight.always_on import AlwaysOn
from homewatt.analysis.query.simple import QueryAnswer
from homewatt.analysis.study.loading import load_household
from homewatt.analysis.study.report import Report
from homewatt.shared.context import Context
from homewatt.shared.contracts.query import Days, Scope
from homewatt.shared.contracts.questions import Analyse
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import DAY, Period
from homewatt.shared.errors import Conflict
from homewatt.shared.results import Result

_WINDOW_DAYS, _LEAST_WINDOW_DAYS, _YEAR_DAYS = 30, 7, 365
_LEAST_CHANGE_W, _LEAST_CHANGE_SHARE = 20, 0.1
_SAME_KWH_SHARE = 0.01
_OTHER_SEASONS = "Those are different times of year, so heating or cooling may play a part."


def gaps(ctx: Context, result: QueryAnswer) -> Result:
    assert result.coverage
    seen, report = result.coverage, Report(ctx.home)
    during = Period(seen.first_day, seen.last_day).during
    report.say(f"Readings cover {report.percent('coverage', seen.percent)} of the time {during}.")
    if empty := seen.days - seen.days_with_data:
        report.say(f"There are none at all on {report.count('days without', empty, 'day')}.")
    elif seen.percent >= 100:
        report.say("There are no gaps.")
    return Result(**report.fields(result.chart))


def so_far(ctx: Context, result: Projection) -> Result:
    if result.so_far is None:
        return result
    report = Report(ctx.home, result.notes)
    stands_at, until = report.money("So far", result.so_far), wording.day(result.readings_until)
    report.say(f"Your bill stands at {stands_at} so far, up to {until}.")
    report.say(f"It is heading for about {report.money('Projected bill', result.total)}.")
    return Result(**report.fields(result.chart))


def itemised(ctx: Context, result: Bills) -> Result:
    report, bill = Report(ctx.home, result.notes), result.bills[-1]
    total = report.money("Total", bill.total)
    lines = [
        f"- {line.name}"
        + (f", {report.kwh(line.name, line.quantity or 0)}" if line.unit == "kWh" else "")
        + f": {report.money(line.name, line.amount)}"
        for line in bill.lines
    ]
    days = Period.of(bill)
    noun = "partial bill" if bill.partial else "bill"
    report.say(f"Your {noun} for {days} is {total}:\n\n" + "\n".join(lines))
    if len(result.bills) > 1:
        report.note("That is the last bill of those dates. Name a month to see another.")
    return Result(**report.fields())


def against_a_limit(ctx: Context, result: Projection, limit: float) -> Result:
    report = Report(ctx.home)
    gap = report.money("Over the limit", result.total - limit, signed=False)
    side = "over" if result.total > limit else "under"
    result.summary += f" It would end {gap} {side} {report.money('Limit', limit)}."
    result.facts += report.facts
    return result


def with_faults(ctx: Context, days: Result, asked: Analyse) -> Result:
    """A pump stuck on for a month makes no day unusual, but it is what the asker wants to know."""
    health = call(ctx, "check_health", circuits=asked.of or None)
    if isinstance(health, Health) and health.findings:
        health.summary += f"\n\n{days.summary}"
        health.facts += days.facts
        return health
    return days


def next_bill(ctx: Context, asked: Analyse) -> Result:
    """The same dates of the last year that has them are the only guide there is."""
    span, days = load_household(ctx).span(), asked.periods[0]
    wanted = Period.of(days)
    known = ctx.today - DAY if wanted.last < ctx.today else span.last + DAY
    years = next(back for back in range(200) if wanted.moved(-12 * back).last <= known)
    then = wanted.moved(-12 * years)
    result = call(ctx, "get_bills", **{"from": then.first, "to": then.last})
    if years and not (span.first <= then.first + DAY and then.last - DAY <= span.last):
        raise Conflict(
            f"I can't see ahead to {wanted}, and the readings don't cover the same time of an "
            "earlier year to go by. I can project the bill that is running now."
        )
    if years:
        result.summary = (
            f"I can't see ahead, but the same time of year is a guide. {result.summary}"
        )
    return result


def energy_check(ctx: Context, asked: Analyse) -> Result:
    """The utility's kWh beside the readings'."""
    days, readings = (
        Period.of(asked.periods[0]),
        load_household(ctx).readings,
    )
    bought = ["import"] if readings.imported is not None else []
    result = call(ctx, "run_query", of=bought, periods=asked.periods)
    if asked.kwh is None:
        return result
    report, ours = Report(ctx.home, result.notes), float(result.facts[0].value or 0)
    report.say(f"Your readings show {report.kwh('Readings', ours)} {days.during}.")
    theirs = report.kwh("The utility's figure", asked.kwh)
    if abs(asked.kwh - ours) <= _SAME_KWH_SHARE * ours:
        report.say(f"The utility's {theirs} agrees with that.")
    else:
        gap = report.amount("Difference", asked.kwh - ours, "kWh", signed=False)
        report.say(f"The utility's {theirs} is {gap} {'more' if asked.kwh > ours else 'less'}.")
        report.say("A bill's dates often differ from these: give me its first and last day.")
    return Result(**report.fields())


def trend(ctx: Context, asked: Analyse) -> Result:
    """A week says little, so the latest month comes first: against a year ago, if that is known."""
    rolling = call(ctx, "usage_trend", circuits=asked.of or None)
    span = load_household(ctx).span()
    now = Period.ending(span.last, _WINDOW_DAYS)
    then = Period.ending(span.last - _YEAR_DAYS * DAY, _WINDOW_DAYS)
    if then.first < span.first:
        then = Period.ending(now.first - DAY, _WINDOW_DAYS)
    if then.first < span.first and not asked.versus:
        return rolling
    before = Scope(of=asked.of, periods=[asked.versus or Days.of(then)])
    latest = [Days.of(now)]
    result = call(ctx, "run_query", of=asked.of, periods=latest, per="day", versus=before)
    if (now.last - before.periods[0].last).days < _YEAR_DAYS - _WINDOW_DAYS:
        result.notes.append(_OTHER_SEASONS)
    result.chart = rolling.chart
    return result


def always_on_trend(ctx: Context, asked: Analyse) -> Result:
    """The latest weeks against the same weeks a year before, or else against the first."""
    span = load_household(ctx).span()
    since = max(span.first, asked.periods[0].first) if asked.periods else span.first
    length = min(_WINDOW_DAYS, Period(since, max(since, span.last)).days // 2)
    if length < _LEAST_WINDOW_DAYS:
        raise Conflict("It takes two weeks of readings to see a change in the always-on load.")
    now = Period.ending(span.last, length)
    then = Period.ending(max(since + (length - 1) * DAY, span.last - _YEAR_DAYS * DAY), length)
    results = [call(ctx, "always_on_load", **{"from": p.first, "to": p.last}) for p in (then, now)]
    before_w, now_w = (one.watts if isinstance(one, AlwaysOn) else None for one in results)
    if before_w is None or now_w is None:
        return results[1]
    report = Report(ctx.home)
    change = report.amount("change in the always-on load", now_w - before_w, "W", signed=False)
    verdict = f"has {'risen' if now_w > before_w else 'fallen'} by {change}"
    if abs(now_w - before_w) < max(_LEAST_CHANGE_W, _LEAST_CHANGE_SHARE * before_w):
        verdict = "has hardly changed"
    report.say(
        f"Your always-on load {verdict}: {report.amount('now', now_w, 'W')} {now.during}, against "
        f"{report.amount('before', before_w, 'W')} {then.during}."
    )
    if (now.last - then.last).days < _YEAR_DAYS - _WINDOW_DAYS:
        report.note(_OTHER_SEASONS)
    return Result(**report.fields())
