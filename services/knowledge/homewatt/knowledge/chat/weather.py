"""A weather reply that applies every slot of its request, and leads with the part asked about."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from homewatt.knowledge.chat.quoting import escaped
from homewatt.knowledge.weather.aspects import compared, lead
from homewatt.knowledge.weather.reports import Reporter
from homewatt.knowledge.weather.results import WeatherReport
from homewatt.knowledge.weather.units import Telling
from homewatt.knowledge.weather.where_and_when import checked, reporter
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Weather
from homewatt.shared.contracts.query import Hours
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import Invalid

_MOST_DAYS_BY_THE_HOUR = 8
_NEXT = ["What about tomorrow?", "How will the weather affect my energy use?"]


def answer_weather(ctx: Context, request: Weather) -> Answer:
    if request.unit:
        home = ctx.home.model_copy(update={"temperature_unit": request.unit})
        ctx = replace(ctx, home_if_any=home)
    source = reporter(ctx, request.place)
    periods = [checked(Period.of(days)) for days in request.periods]
    groups = [_reports(source, request, period) for period in periods] or [[source.now()]]
    reports = [report for group in groups for report in group]
    days = [[day for report in group for day in report.conditions] for group in groups]
    tell = Telling(reports[0].source)
    if len(periods) == 2:
        opening = compared(request, periods, days, source.units, tell)
    else:
        opening = lead(request, days[0], source.units, tell)
    place = f"In {escaped(source.elsewhere.name)}:" if source.elsewhere else ""
    notes = [escaped(note) for report in reports for note in report.notes]
    if source.elsewhere and request.hours:
        notes.append("Hours are by your home's clock, not that place's.")
    paragraphs = [f"{place} {opening}".strip(), *(report.summary for report in reports)]
    return Answer(
        text="\n\n".join(filter(None, paragraphs)),
        notes=list(dict.fromkeys(notes)),
        facts=[*tell.facts, *(fact for report in reports for fact in report.facts)],
        chart=reports[0].chart if len(reports) == 1 else None,
        suggestions=[] if opening or len(days[0]) > 1 else _NEXT,
        skills=[_skill(ctx, request)],
    )


def _reports(source: Reporter, request: Weather, period: Period) -> list[WeatherReport]:
    in_degree_days = request.aspect.endswith("degree_days")
    if request.hours is None:
        if request.aspect in ("solar", "energy"):
            return [source.impact(period)]
        return [source.days(period, degree_days=in_degree_days)]
    if in_degree_days:
        raise Invalid("Degree days are for whole days. Ask again without the hours.")
    if period.days > _MOST_DAYS_BY_THE_HOUR:
        raise Invalid("I can give part of each day for about a week at most. Ask for fewer days.")
    dates = (period.first + timedelta(days=count) for count in range(period.days))
    return [_part_of_day(source, day, request.hours) for day in dates]


def _part_of_day(source: Reporter, day: date, hours: Hours) -> WeatherReport:
    midnight = datetime.combine(day, time(), source.ctx.home.zone)
    start = midnight + timedelta(hours=hours.start)
    end = midnight + timedelta(hours=hours.end + (24 if hours.end < hours.start else 0))
    name = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day - source.ctx.today).days)
    if hours.end < hours.start:
        name = {"yesterday": "last night", "today": "tonight"}.get(name or "")
    span = f"{wording.clock(hours.start)} to {wording.clock(hours.end)}"
    return source.between(start, end, f"{name or f'{day:%A}, {wording.day(day)}'}, {span}")


def _skill(ctx: Context, request: Weather) -> str:
    if not request.periods:
        return "current_weather"
    if request.aspect in ("solar", "energy"):
        return "weather_impact"
    return "weather_history" if request.periods[0].last < ctx.today else "weather_forecast"
