"""The truth of a figure about the home's past, from its readings."""

import re
from dataclasses import replace

from homewatt.eval.findings import Category
from homewatt.eval.judging.figure_context import FigureInContext, wholes_of
from homewatt.eval.judging.mentions import mentions_in
from homewatt.eval.judging.truths import Truth
from homewatt.eval.truth.household import HOME, Household, Part

_A_RATE = re.compile(r"\s*(?:a|per|each|/)\s?(week|month|year)\b")
_DAYS_IN = {"week": 7, "month": 365 / 12, "year": 365}
_POWER_WORDS = re.compile(r"\b(mean|averag|peak(?! hours)|highest|maximum)", re.I)
_AN_HOUR = re.compile(r" (an|per|each) hour\b")
_OTHER_CHARGES = re.compile(r" (for|in) (tax|demand|delivery|riders|fees)")


def measured(placed: FigureInContext) -> list[Truth]:
    is_change = placed.direction is not None
    return [
        Truth(value, _category(placed, part), subject=part.subject, part=part)
        for part in (placed.parts[:1] if is_change else placed.parts)
        for value in (_changes if is_change else _levels)(placed, part)
        if value is not None
    ]


def _category(placed: FigureInContext, part: Part) -> Category:
    if placed.direction is not None:
        return "time_period"
    if placed.figure.unit == "dollars":
        return "cost"
    if part.subject in ("solar", "export"):
        return "solar"
    return "appliance_share" if part.subject in placed.home.circuits else "consumption"


def _levels(placed: FigureInContext, part: Part) -> list[float | None]:
    home, unit = placed.home, placed.figure.unit
    if unit == "kw":
        return [_power(placed, part)]
    if unit == "percentage":
        return _shares(placed, part)
    if unit == "kwh":
        if re.search(r"\bbills?\b", placed.before) and part.subject == HOME:
            part = part.of("import")
        totals = [home.total(part)]
    elif unit == "dollars":
        totals = _costs(placed, part)
    else:
        return []
    if _AN_HOUR.match(placed.after):
        hours_read = home.hours_read(part)
        return [total / hours_read for total in totals if total is not None and hours_read]
    rate = _A_RATE.match(placed.after)
    days_meant = _DAYS_IN[rate[1]] if rate else int(placed.is_daily)
    if not days_meant:
        return totals
    days_read = home.hours_read(replace(part, times="all", hours=None)) / 24
    if days_read < 0.9 * days_meant:
        return []
    return [total * days_meant / days_read for total in totals if total is not None]


def _power(placed: FigureInContext, part: Part) -> float | None:
    words = _POWER_WORDS.findall(placed.own_words) or _POWER_WORDS.findall(
        " ".join([*placed.earlier[:1], *placed.statement.under[:1], placed.before])
    )
    is_peak = bool(words) and words[-1].lower() not in ("mean", "averag")
    if is_peak and not part.hours:
        return placed.home.peak_kw(part)
    return placed.home.mean_kw(part) if words or part.hours else None


def _shares(placed: FigureInContext, part: Part) -> list[float | None]:
    home, after = placed.home, placed.after
    if re.match(r" of (the time|the readings|days)", after):
        return []
    if "load factor" in placed.before.lower():
        mean_kw, peak_kw = home.mean_kw(part), home.peak_kw(part)
        return [100 * mean_kw / peak_kw] if mean_kw and peak_kw else []
    if part.subject in ("solar", "export"):
        exported = home.share(part.of("export"), part.of("solar"))
        made = home.share(part.of("solar"), part.of(HOME))
        if exported is None or made is None:
            return []
        if re.match(r" of (your|the home|home)", after) and part.subject == "solar":
            return [made, made * (1 - exported / 100)]
        return (
            [100 - exported] if re.search("at home|self.consum", placed.own_words) else [exported]
        )
    wholes = [whole for whole in wholes_of(part) if whole != part]
    if re.match(r" of (your |the )?(\w+ )?(bill|cost|spend)", after):
        totals = [home.bill(part.days), *home.costs(part.of(HOME))]
        return [100 * cost / total for cost in home.costs(part) for total in totals if total]
    return [home.share(part, whole) for whole in wholes]


def _costs(placed: FigureInContext, part: Part) -> list[float | None]:
    home, after = placed.home, placed.after
    if part.subject in ("solar", "export"):
        # Where the home's own solar is charged to its appliances, all of it is credited back.
        flows = (home.total(part.of(flow)) for flow in ("export", "solar"))
        is_credit = re.search("credit|earn", placed.own_words) and home.prices.gives_whole_bill
        return [kwh * home.prices.export_price for kwh in flows if kwh and is_credit]
    if part.subject == HOME and _OTHER_CHARGES.match(after):
        return []
    if part.subject == HOME and re.match(r" (for|in) (energy|electricity used)\b", after):
        return [home.cost(part.of("import"))]
    return [*spent_on(home, part)]


def spent_on(home: Household, part: Part) -> list[float]:
    """The whole home's cost is its bill. That of some hours is only their energy."""
    if part == Part(HOME, part.days):
        return [bill] if (bill := home.bill(part.days)) is not None else []
    return home.costs(part) + (home.costs(part.of("import")) if part.subject == HOME else [])


def _changes(placed: FigureInContext, part: Part) -> list[float | None]:
    home, unit = placed.home, placed.figure.unit
    if len(placed.compared) != 2 or len(mentions_in(placed.text, home).weekdays) > 1:
        return []
    now, then = (replace(part, days=days) for days in placed.compared)
    pairs = [(home.total(now), home.total(then))]
    if placed.is_daily:
        pairs = [(home.daily_mean(now), home.daily_mean(then))] if unit != "dollars" else []
    elif unit == "dollars":
        pairs = [*zip(spent_on(home, now), spent_on(home, then), strict=False)]
    elif unit == "percentage" and re.search("[$€£]|bill|cost", placed.text):
        pairs += zip(spent_on(home, now), spent_on(home, then), strict=False)
    if unit not in ("kwh", "dollars", "percentage"):
        return []
    known = [(a, b) for a, b in pairs if a is not None and b]
    sizes = [100 * (a - b) / b if unit == "percentage" else a - b for a, b in known]
    return [placed.direction * size if placed.direction else abs(size) for size in sizes]
