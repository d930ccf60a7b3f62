"""Did it work? Use before and after a date, and dates with names."""

from collections.abc import Callable

from pydantic import Field

from homewatt.analysis.health.before_after import (
    BeforeAfter,
    Comparison,
    before_and_after,
    period_around,
)
from homewatt.analysis.health.costs import Pricer
from homewatt.analysis.health.history import History
from homewatt.analysis.health.named_dates import (
    KEY,
    MOST_DATES,
    NamedDate,
    NamedDates,
    load_named_dates,
)
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.study.inputs import Day, Name
from homewatt.analysis.study.loading import load_household, load_weather
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.subjects import (
    Subject,
    named_subject,
    spoken,
    whole_home_choices,
)
from homewatt.analysis.tariffs.store import find_tariff
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.records import Put, until_committed, version_of
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, skill

_DATES = "/v1/homes/{home}/dates"
_NEARBY_DAYS = 45


class ChangeQuery(Input):
    on: Day | None = Field(None, description="The day of the change.")
    name: Name | None = Field(None, description="Or a named date. Default: the latest.")
    circuits: list[Name] = Field([], max_length=64, description="Default: the whole home.")
    last: Day | None = Field(None, alias="to", description="The last day to count.")


class DateName(Input):
    name: Name = Field(description="Such as: new fridge")


class NewDate(DateName):
    on: Day
    circuits: list[Name] = Field([], max_length=8, description="What it changed, if metered.")


class DateList(Result):
    dates: list[NamedDate] = Field(description="The latest first.")


@skill("read", "GET /v1/homes/{home}/insights/before-after", mcp=True)
def compare_before_after(ctx: Context, asked: ChangeQuery) -> BeforeAfter:
    """Did a change work? Use before and after its date, allowing for weather, with a range."""
    household, stored, report = load_household(ctx), load_named_dates(ctx), Report(ctx.home)
    change = _change(asked, stored)
    if asked.last and asked.last <= change.on:
        raise Invalid(f"The last day to count must be after {wording.day(change.on)}.")
    subject = _subject(report, household, asked.circuits or change.circuits, change.name)
    period = period_around(household, subject, change.on, asked.last)
    weather = load_weather(ctx, period, actual_only=True)
    history = History(household, household.gridder(period), weather)
    for other in stored.dates:
        if other.name != change.name and 0 < abs((other.on - change.on).days) <= _NEARBY_DAYS:
            report.note(f"“{other.name}”, on {wording.day(other.on)}, may be part of this.")
    compared = Comparison.of(history, subject, change.on)
    pricer = Pricer(household, find_tariff(ctx))
    return before_and_after(report, compared, change.name or None, pricer)


@skill("read", f"GET {_DATES}", mcp=True)
def list_dates(ctx: Context, _: Nothing) -> DateList:
    """The dates that have been given names, such as "new fridge"."""
    dates = load_named_dates(ctx).dates
    listed = wording.listing([f"“{one.name}” ({wording.day(one.on)})" for one in dates])
    summary = f"You have named {listed}." if dates else "You have named no dates."
    return DateList(summary=summary, dates=dates)


@skill("write", f"PUT {_DATES}")
def name_date(ctx: Context, asked: NewDate) -> DateList:
    """Give a date a name, to ask later whether that change worked. The same name moves it."""

    def added(stored: NamedDates) -> list[NamedDate]:
        if len(others := stored.without(asked.name)) >= MOST_DATES:
            raise Conflict(f"A home holds at most {MOST_DATES} named dates. Remove one first.")
        return [NamedDate(**asked.model_dump()), *others]

    summary = f"I will remember {wording.day(asked.on)} as “{asked.name}”."
    return DateList(summary=summary, dates=_save(ctx, added))


@skill("write", f"DELETE {_DATES}")
def remove_date(ctx: Context, asked: DateName) -> DateList:
    """Forget a named date."""
    name = load_named_dates(ctx).called(asked.name).name
    dates = _save(ctx, lambda stored: stored.without(name))
    return DateList(summary=f"I have forgotten “{name}”.", dates=dates)


def _save(ctx: Context, change: Callable[[NamedDates], list[NamedDate]]) -> list[NamedDate]:
    def commit() -> list[NamedDate]:
        found = ctx.records.find(NamedDates, KEY)
        dates = change(found.value if found else NamedDates())
        dates.sort(key=lambda one: one.on, reverse=True)
        ctx.commit(Put(KEY, NamedDates(dates=dates), version_of(found)))
        return dates

    return until_committed(commit)


def _change(asked: ChangeQuery, stored: NamedDates) -> NamedDate:
    if asked.on:
        return NamedDate(name=asked.name or "", on=asked.on)
    if asked.name:
        return stored.called(asked.name)
    if stored.dates:
        return stored.dates[0]
    raise Invalid("I need the day of the change, such as “I replaced the fridge on March 3”.")


def _subject(report: Report, household: Household, circuits: list[str], name: str) -> Subject:
    """The circuits asked for, or those that the date's name speaks of, or else the whole home."""
    household.span()
    readings, kind = household.readings, circuit_kind(name)
    try:
        if subject := named_subject(readings, circuits or ([kind] if kind else [])):
            return subject
    except Invalid as refusal:
        if refusal.code != "NOT_METERED":
            raise
        if circuits:
            listed = wording.listing([spoken(circuit) for circuit in circuits])
            report.say(f"Nothing meters the {listed} alone, so this is for the whole home.")
    return whole_home_choices(readings)[0]
