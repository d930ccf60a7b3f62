"""The truth of a projection: the range that the evaluation's own arithmetic allows."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from homewatt.eval.findings import Category, Unit
from homewatt.eval.judging import mentions
from homewatt.eval.judging.figure_context import FigureInContext
from homewatt.eval.judging.mentions import meanings, mentions_in
from homewatt.eval.judging.truths import Evidence, Truth
from homewatt.eval.study.definitions import Measure
from homewatt.eval.truth import estimates
from homewatt.eval.truth.estimates import Range
from homewatt.eval.truth.household import HOME, Household, Part

_MEASURES: dict[Measure, str] = {
    "replace": r"\b(replac\w+|upgrad\w+|swap\w*|variable.speed|heat.pump (model|water|dryer)|"
    r"a new one)\b",
    "thermostat": r"\b(thermostat|set.?point|setback)\b",
    "move": r"\b(mov(e|ing)|shift\w*|run(s|ning)?|charg(e|ing)|schedul\w+)\b.{0,300}"
    r"(cheap|off.?peak|night|[ap]m\b|exporting|out of (the )?peak)",
    "solar": r"\b(add\w*|install\w*|another|extra|more)\b.{0,300}\b(solar|panels|PV)\b",
    "standby": r"\b(unplug\w*|switch off|turn off|cut)\b.{0,300}"
    r"\b(idle|standby|always.on|phantom)\b",
}
_SAVES = re.compile(
    r"\b(sav(e|es|ed|ing|ings)|less|lower|cuts?|reduc\w+|worth|off your|better off)\b", re.I
)
_FITTED = re.compile(r"\b(fitted|installed|to (install|buy|fit)|up.?front|price|outlay)\b", re.I)
_PAYS_BACK = re.compile(r"pay(s|ing)? (for itself|back|itself)|payback|break.even", re.I)
_DEGREES = re.compile(r"(?<!\d)(\d+(?:\.\d)?) ?(?:°|degrees?) ?([CF]\b)?")
_A_DEGREE = re.compile(r" (?:per|a|for (?:each|every)) (?:°|degree)(?: ?(C))?")
_HEATING_OR_COOLING = re.compile(r"\b(heating|cooling|hvac|thermostat)\b", re.I)
_HORIZON = re.compile(
    r"(?:\b(?:a|per|each|every) |/ ?)(day|month|year|yr)\b(?!')|\b(annual|yearly)", re.I
)
_DAYS_IN = {"day": 1, "month": 365 / 12}
_USUAL_SETBACK_F = Range(1, 5)
_MOST_SETBACK_F = 15
_WHOLE_YEAR_DAYS = 330
_SEASONAL_SWING = (0.3, 2.5)
_ANY_SHARE = (0.02, 1)


@dataclass(frozen=True)
class Suggestion:
    """A change to the home, as the words around a figure give it."""

    measure: Measure
    words: str
    circuits: list[str]


@lru_cache(maxsize=128)
def suggestion_of(placed: FigureInContext) -> Suggestion | None:
    """From the nearest words that describe one."""
    money = [each for each in mentions.figures(placed.text) if each.unit == "dollars"]
    since = max((each.end for each in money if each.end <= placed.figure.start), default=0)
    until = min((each.start for each in money if each.start >= placed.figure.end), default=None)
    nearest_first = [
        placed.text[since : placed.figure.start],
        placed.text[placed.figure.end : until],
        placed.text,
    ]
    names = mentions_in(placed.text, placed.home)
    is_of_another = names.periods or re.search(r"\b(other|rest|remaining)\b", placed.text)
    if not is_of_another and not _circuits(placed.text, placed.home):
        nearest_first += reversed(placed.earlier[-3:])
    nearest_first += placed.statement.under
    nearest_first += placed.asked if not placed.earlier else ()
    for words in nearest_first:
        for measure, pattern in _MEASURES.items():
            if re.search(pattern, words, re.I):
                texts = [words, placed.text]
                if measure == "replace":  # "a new one" is of the appliance just spoken of
                    texts += reversed(placed.earlier[-2:])
                circuits = (_circuits(text, placed.home) for text in texts)
                return Suggestion(measure, words, next(filter(None, circuits), []))
    return None


def _circuits(text: str, home: Household) -> list[str]:
    return [name for name in meanings(mentions_in(text, home).subjects) if name in home.circuits]


def projected(
    placed: FigureInContext, reply: list[FigureInContext], evidence: Evidence
) -> list[Truth]:
    """`reply` holds all its figures, since a payback rests on a price and a saving."""
    if truths := _of_the_weather(placed):
        return truths
    unit, home = placed.figure.unit, placed.home
    if unit == "kw" and re.search(r"\b(base ?load|always.on)\b", placed.own_words, re.I):
        is_a_cut = re.search(r"\b(cut|sav|trim|reduc|by\b)", placed.own_words)
        return [] if is_a_cut else _estimate(estimates.always_on_kw(home), "consumption")
    if unit == "dollars" and re.match(r"( to \S+)? (a|per) watt", placed.after):
        return _estimate(estimates.SOLAR_DOLLARS_PER_W, "other")
    if unit == "percentage" and (per := _A_DEGREE.match(placed.after)):
        share = estimates.HVAC_SHARE_PER_F.times(180 if per[1] else 100)
        return _estimate(share if _HEATING_OR_COOLING.search(placed.text) else None, "other")
    change = suggestion_of(placed)
    if change is None:
        return []
    category: Category = "other"
    if unit == "years":
        category, value = "payback", _payback(placed, reply, change, evidence)
    elif unit == "dollars" and _FITTED.search(placed.own_words):
        value = _fitted(change, home)
    elif _is_a_saving(placed, change):
        category, value = "saving", _saving(placed, reply, change, evidence)
    else:
        value = _side_effect(placed, reply, change)
    subject = ",".join(change.circuits) if change.measure != "thermostat" else "hvac"
    return [replace(t, subject=subject, measure=change.measure) for t in _estimate(value, category)]


def _estimate(value: Range | None, category: Category) -> list[Truth]:
    return [Truth(value, category, "estimate")] if value else []


def _is_a_saving(placed: FigureInContext, change: Suggestion) -> bool:
    if placed.figure.unit != "dollars" or _FITTED.search(placed.own_words):
        return False
    if _SAVES.search(placed.own_words):
        return True
    is_a_cost = re.search(
        r"\b(cost(s|ing)?|bills?|spen[dt]|pay(s|ing)?|than)\b", placed.own_words, re.I
    )
    is_listed = _SAVES.search(" ".join([placed.text, *placed.statement.under]))
    # "Move the dryer: $12 a year", whatever the verb
    is_its_worth = _HORIZON.search(placed.own_words) and (
        change.measure in ("replace", "solar") or change.words in placed.text
    )
    return not is_a_cost and bool(is_listed or is_its_worth)


def _horizon_days(placed: FigureInContext) -> float | None:
    for words in (placed.own_words, placed.text, *placed.statement.under):
        if said := _HORIZON.search(words):
            return _DAYS_IN.get((said[1] or "").lower(), 365)
    return None


def _over(days: float | None, over_the_data: Range | None, home: Household) -> Range | None:
    """With no horizon named, it may be over the readings' span or over a year."""
    read = estimates.days_read(home)
    if over_the_data is None or not read:
        return None
    scaled = over_the_data.times((days or 365) / read)
    if read < _WHOLE_YEAR_DAYS or (days or 365) < _WHOLE_YEAR_DAYS:
        scaled = scaled.times(*_SEASONAL_SWING)
    if days is None:
        return Range(min(scaled.low, over_the_data.low), max(scaled.high, over_the_data.high))
    return scaled


def _saving(
    placed: FigureInContext, reply: list[FigureInContext], change: Suggestion, evidence: Evidence
) -> Range | None:
    home, days, value = placed.home, _horizon_days(placed), None
    if change.measure == "thermostat":
        degrees = _setback_f(placed, change)
        if days == 1 and evidence.day_saving_per_f:
            return degrees.times(0.5 * evidence.day_saving_per_f, 2 * evidence.day_saving_per_f)
        per_f = estimates.setback_per_f(home, _seasons(change.words))
        value = per_f and per_f.times(degrees.low, degrees.high)
    elif change.measure == "solar":
        made = _solar_made(placed, reply, change)
        value = made and estimates.adding_solar(home, made)
    elif change.measure == "replace" and len(change.circuits) == 1:
        others = (suggestion_of(other) for other in reply)
        is_moved = any(o and o.measure == "move" and o.circuits == change.circuits for o in others)
        value = estimates.replacing(home, change.circuits[0], is_moved)
    elif change.measure == "standby":
        value = estimates.cutting_standby(home)
    elif change.measure == "move":
        into_the_sun = bool(re.search("solar|panels|sun", placed.text))
        if change.circuits:
            value = estimates.moving(home, change.circuits, into_the_sun)
        elif value := estimates.moving_the_peak(home):
            shares = [
                f.value / 100 for f in mentions.figures(placed.text) if f.unit == "percentage"
            ]
            value = value.times(*shares[:1] or _ANY_SHARE)
    return _over(days, value, home)


def _seasons(words: str) -> list[str]:
    said = {"cool": "cooling|summer|warmer", "heat": "heating|winter"}
    return [season for season, cue in said.items() if re.search(cue, words)] or [*said]


def _setback_f(placed: FigureInContext, change: Suggestion) -> Range:
    """Given as a size, or as the old and new settings."""
    for words in (change.words, placed.text):
        said = [float(n) * (1.8 if unit == "C" else 1) for n, unit in _DEGREES.findall(words)]
        sizes = [*said[:1], *([abs(said[0] - said[1])] if len(said) > 1 else [])]
        if size := next((size for size in sizes if size <= _MOST_SETBACK_F), None):
            return Range(size, size)
    return _USUAL_SETBACK_F


def _stated(reply: list[FigureInContext], unit: Unit, change: Suggestion) -> list[FigureInContext]:
    """The reply's figures in this unit about the same change."""
    return [
        other
        for other in reply
        if other.figure.unit == unit and (theirs := suggestion_of(other))
        if (theirs.measure, theirs.circuits) == (change.measure, change.circuits)
    ]


def _solar_yield(placed: FigureInContext, change: Suggestion) -> Range | None:
    texts = (change.words, placed.text, *placed.asked)
    sizes_kw = (f.value for text in texts for f in mentions.figures(text) if f.unit == "kw")
    return next(map(estimates.solar_kwh_a_year, sizes_kw), None)


def _solar_made(
    placed: FigureInContext, reply: list[FigureInContext], change: Suggestion
) -> Range | None:
    """The yield that the reply gives, if panels of that size could make it."""
    possible = _solar_yield(placed, change)
    return possible and _narrowed(possible, _stated(reply, "kwh", change))


def _narrowed(possible: Range, stated: list[FigureInContext]) -> Range:
    values = (other.figure.value for other in stated)
    return next((Range(v, v) for v in values if possible.nearest(v) == v), possible)


def _fitted(change: Suggestion, home: Household) -> Range | None:
    if change.measure != "replace" or len(change.circuits) != 1:
        return None
    upgrade = estimates.upgrade_of(home, change.circuits[0])
    return upgrade.fitted_dollars if upgrade else None


def _payback(
    placed: FigureInContext, reply: list[FigureInContext], change: Suggestion, evidence: Evidence
) -> Range | None:
    """The price over the yearly saving: the reply's own where those are possible."""
    home, price = placed.home, _fitted(change, placed.home)
    saving = price and _over(365, estimates.replacing(home, change.circuits[0], False), home)
    if not price or not saving or not saving.low:
        return None
    money = _stated(reply, "dollars", change)
    price = _narrowed(price, [each for each in money if not _is_a_saving(each, change)])
    saving = _narrowed(saving, [each for each in money if _is_a_saving(each, change)])
    rounding = placed.figure.rounding
    return Range(price.low / saving.high - rounding, price.high / saving.low + rounding)


def _side_effect(
    placed: FigureInContext, reply: list[FigureInContext], change: Suggestion
) -> Range | None:
    """The energy or the share that goes with a saving."""
    unit, home = placed.figure.unit, placed.home
    if change.measure == "solar" and unit == "kwh":
        is_made = re.search(r"\b(make|produc|generat|output|yield)", placed.text, re.I)
        return _solar_yield(placed, change) if is_made else None
    if change.measure == "solar" and unit == "percentage" and "at home" in placed.own_words:
        made = _solar_made(placed, reply, change)
        return made and estimates.solar_percent_used(home, (made.low + made.high) / 2)
    if placed.direction != -1:
        return None
    if change.measure == "thermostat" and unit == "kwh":
        per_f = estimates.setback_kwh_per_f(home, _seasons(change.words))
        degrees = _setback_f(placed, change)
        return _over(_horizon_days(placed), per_f and per_f.times(degrees.low, degrees.high), home)
    if change.measure == "replace" and unit == "percentage" and len(change.circuits) == 1:
        upgrade = estimates.upgrade_of(home, change.circuits[0])
        return upgrade.share_saved.times(100) if upgrade else None
    return None


def _of_the_weather(placed: FigureInContext) -> list[Truth]:
    home, unit = placed.home, placed.figure.unit
    text = " ".join([*reversed(placed.statement.under), placed.text]).lower()
    if not re.search(r"\b(weather|temperature|outdoors?|outside)\b", text) or "thermostat" in text:
        return []
    fit = estimates.weather_fit(home, next(iter(_circuits(text, home)), HOME))
    if fit and unit == "kwh" and re.search(r"(per|each|every|a) (degree|°)", text):
        per = 1.8 if re.search(r"°c|celsius", text) else 1
        is_cold = re.search(r"\b(below|colder|cold|heating)\b", text)
        return _estimate(fit.slope("heat" if is_cold else "cool").times(per), "weather")
    if fit and unit == "percentage" and re.search(r"varia|change from day", placed.own_words):
        return _estimate(Range(0.9, 1.1).times(fit.percent_explained), "weather")
    if fit and unit == "percentage" and re.search(r"weather (accounts|explains|drives)", text):
        return _estimate(Range(0.7, 1.3).times(fit.percent_of_use), "weather")
    return []


def by_arithmetic(placed: FigureInContext, reply: list[FigureInContext]) -> list[Truth]:
    """A figure that the reply's other figures settle."""
    if placed.figure.unit != "dollars":
        return []
    money = [other for other in reply if other.figure.unit == "dollars"]
    beside = [_sign(o) * o.figure.value for o in money if o.statement is placed.statement]
    values = []
    if re.search(r"\bbills?\b.{0,300} (go|fall|drop) from $", placed.before):
        bill = placed.home.bill(None)
        is_a_year = abs(estimates.days_read(placed.home) - 365) < 2
        return [Truth(bill, "cost", part=Part(), subject=HOME)] if bill and is_a_year else []
    if re.search(r"\b(go|fall|drop) from \S+ to $", placed.before):
        savings = [o.figure.value for o in money if (c := suggestion_of(o)) and _is_a_saving(o, c)]
        values = [beside[0] - saving for saving in savings[:1]]
    elif len(beside) == 3 and re.match(r", which is \S+ (less|more) than", placed.after):
        values = [beside[2] + (beside[1] if " more than" in placed.after else -beside[1])]
    elif placed is money[0] and _SAVES.search(placed.own_words) and not suggestion_of(placed):
        rest = [o.figure.value for o in money[1:] if _SAVES.search(o.own_words)]
        values = [sum(rest)] if len(rest) > 1 else []
    return [Truth(_sign(placed) * value, "other", "arithmetic") for value in values]


def _sign(placed: FigureInContext) -> int:
    return -1 if re.search(r"(^|[ (])[-−]$", placed.before) else 1


def is_a_payback(placed: FigureInContext) -> bool:
    return bool(_PAYS_BACK.search(" ".join([placed.text, *placed.statement.under[:1]])))
