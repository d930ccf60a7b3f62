"""Naming a request: its intent, and its parts as a person would read them."""

from calendar import day_name

from homewatt.router.understanding.questions.topics import topics
from homewatt.router.understanding.questions.what_ifs import purchase_chips
from homewatt.router.understanding.said import Chip
from homewatt.shared.contracts.query import WEEKDAYS, Condition, Days, Query, Scope
from homewatt.shared.contracts.questions import (
    Advise,
    Analyse,
    AnalysisRequest,
    AskTariff,
    GiveTariff,
    NameCircuit,
    NameDate,
    SetBudget,
    Tell,
    TellHome,
)
from homewatt.shared.contracts.what_ifs import WhatIf
from homewatt.shared.domain import wording
from homewatt.shared.domain.language import Period
from homewatt.shared.home import Home

_NAMES = {
    "hours_on": "running time", "hour_of_day": "hour of the day", "weekday": "day of the week",
    "15min": "quarter hour", "circuit": "appliance", "price": "price a kWh", "power": "mean power",
    "ev_charger": "EV charger", "hvac": "HVAC", "off_peak": "off-peak", "ev": "a new car",
    "always_on": "always-on load", "weekday_weekend": "weekdays against weekends",
    "tariffs": "tariffs compared", "data": "what data there is", "move": "moving a load",
    "use": "a change in use", "health": "signs of a fault", "before_after": "before and after",
    "always_on_trend": "change in always-on load", "next_bill": "a coming bill",
}  # fmt: skip


def intent_of(request: AnalysisRequest) -> tuple[str, str]:
    match request:
        case Query():
            return _query_intent(request), ""
        case AskTariff():
            return "tariff_explain", ""
        case WhatIf():
            return "what_if", "move_load" if request.change == "move" else request.change
        case Advise():
            return "savings_advice", ""
        case SetBudget():
            return "bill", "budget"
        case NameCircuit() | NameDate() | TellHome():
            return "data_status", ""
        case GiveTariff():
            return "tariff_explain", ""
    return topics()[request.topic].intent, request.topic


def _query_intent(query: Query) -> str:
    other = query.versus or query
    if query.by == "circuit" and not query.priced:
        return "top_appliances"
    if {"solar", "export", "net"} & set(query.of):
        return "solar"
    if other.weekdays != query.weekdays or query.by == "weekday":
        return "weekday_weekend"
    if other.periods != query.periods:
        return "compare_periods"
    if query.priced or query.by == "hour_of_day":
        return "peak_hours"
    if set(query.of) - {"import"}:
        return "appliance_usage"
    return "bill" if query.quantity in ("cost", "price") else "usage_total"


def chips_of(request: AnalysisRequest, home: Home) -> list[Chip]:
    if isinstance(request, Tell):
        return []
    if isinstance(request, WhatIf):
        bought = purchase_chips(request, home.currency)
        return [Chip(part=part, label=label) for part, label in bought.items()]
    parts: dict[str, str] = {}
    if isinstance(request, Query):
        parts["quantity"] = _name(request.quantity)
    elif isinstance(request, AskTariff | Advise):
        parts["kind"] = "your tariff" if isinstance(request, AskTariff) else "ways to save"
    else:
        parts["topic"] = _name(request.topic)
    parts |= (
        _scope(request)
        if isinstance(request, Scope)
        else {"of": _names(getattr(request, "of", []))}
    )
    if isinstance(request, Analyse) and request.on:
        parts["periods"] = wording.day(request.on)
    if isinstance(request, Query):
        place = (f"number {request.place} " if request.place > 1 else "") + (
            f"{request.top} " if request.top > 1 else ""
        )
        parts |= {
            "per": f"per {_name(request.per)}" if request.per else "",
            "by": f"by {_name(request.by)}" if request.by else "",
            "statistic": f"{place}{request.statistic}" if request.statistic else "",
            "margin": "lead over the next" if request.margin else "",
            "versus": _against("against", request, request.versus),
            "out_of": _against("as a share of", request, request.out_of),
        }
    return [Chip(part=part, label=label) for part, label in parts.items() if label]


def _scope(scope: Scope) -> dict[str, str]:
    hours = [
        f"{wording.clock(window.start)} to {wording.clock(window.end)}" for window in scope.hours
    ]
    days = [f"{day_name[WEEKDAYS.index(day)]}s" for day in scope.weekdays]
    named_days = {WEEKDAYS[:5]: "weekdays", WEEKDAYS[5:]: "weekends"}.get(tuple(scope.weekdays))
    return {
        "of": _names(scope.of) or "whole home",
        "less": f"without {_names(scope.less)}" if scope.less else "",
        "periods": _dates(scope.periods) or "all dates",
        "skip": f"leaving out {_dates(scope.skip)}" if scope.skip else "",
        "hours": wording.listing(hours),
        "weekdays": named_days or wording.listing(days),
        "priced": f"{_name(scope.priced)} hours" if scope.priced else "",
        "when": wording.listing([*map(_condition, scope.when)], "or" if scope.when_any else "and"),
    }


def _against(opening: str, query: Query, other: Scope | None) -> str:
    if other is None:
        return ""
    own = _scope(query)
    differing = [
        label or "all times" for part, label in _scope(other).items() if label != own[part]
    ]
    return f"{opening} {', '.join(dict.fromkeys(differing))}"


def _condition(test: Condition) -> str:
    unit = _name(test.unit)
    if test.quantity == "hours_on" and test.amount == 0:
        return f"{unit}s when {_names(test.of)} {'ran' if test.relation == 'above' else 'was off'}"
    limit = _names(test.than) or ("its average" if test.amount is None else f"{test.amount:g}")
    limit = "" if test.relation in ("highest", "lowest") else limit
    what = f"{_names(test.of)} {_name(test.quantity)}".strip()
    return f"{unit}s with {what} {_name(test.relation)} {limit}".strip()


def _dates(periods: list[Days]) -> str:
    return wording.listing([Period.of(days).label for days in periods])


def _names(names: list[str]) -> str:
    return wording.listing([_name(name) for name in names])


def _name(name: str) -> str:
    return _NAMES.get(name, name.replace("_", " "))
