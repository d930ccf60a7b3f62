"""The sentence that answers a question on one part of the weather, such as the wind."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

from homewatt.knowledge.weather.conditions import degree_days_c
from homewatt.knowledge.weather.results import Conditions, Impact
from homewatt.knowledge.weather.units import Telling, Units, percent
from homewatt.shared.contracts.lookups import Aspect, Threshold, Weather
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.days import Period
from homewatt.shared.errors import NotFound
from homewatt.shared.results import Fact

_DRY_MM, _DRY_CHANCE_PERCENT = 0.25, 30
_MOST_DAYS_NAMED = 5
_FIELDS: dict[Aspect, str] = {
    "cold": "low_c",
    "freeze": "low_c",
    "mean": "temperature_c",
    "rain": "precipitation_mm",
    "humidity": "humidity_percent",
    "wind": "wind_m_s",
    "cloud": "cloud_cover_percent",
    "solar": "sunshine_kwh_m2",
}
"""Any other aspect goes by the high."""


def lead(request: Weather, days: list[Conditions], units: Units, tell: Telling) -> str:
    """Empty where the report itself opens with the answer."""
    aspect, first = request.aspect, days[0]
    if request.threshold:
        return _days_beyond(request.threshold, days, units, tell)
    if aspect in ("snow", "storm"):
        return _days_with("snow" if aspect == "snow" else "thunderstorms", days)
    if aspect == "solar" and len(days) == 1 and isinstance(first, Impact) and first.solar:
        return f"Conditions for solar are {first.solar} ({tell(_summed(aspect, days, units))})."
    if aspect in ("everything", "energy") or (not request.periods and aspect in ("heat", "cold")):
        return ""
    if aspect in ("heat", "cold", "freeze"):
        values = _values(aspect, days)
        name, index = (
            ("High", values.index(max(values)))
            if aspect == "heat"
            else ("Low", values.index(min(values)))
        )
        extreme = units.temperature(name, values[index])
        text = f"The {name.lower()} is {tell(extreme)}"
        if len(days) > 1:
            day = _known(aspect, days)[index].date
            text += f", on {day:%A}, {wording.day(day)}"
        if aspect == "freeze":
            freezes = float(extreme.value or 0) <= (32 if units.imperial else 0)
            text += f", {'at or below' if freezes else 'above'} freezing"
        return f"{text}."
    if aspect == "rain":
        return _rain(days, units, tell)
    fact = _summed(aspect, days, units)
    is_mean = len(days) > 1 and aspect in ("humidity", "wind", "cloud")
    return f"{fact.name}: {tell(fact)}{' on average' if is_mean else ''}."


def compared(
    request: Weather,
    periods: list[Period],
    days: list[list[Conditions]],
    units: Units,
    tell: Telling,
) -> str:
    if request.threshold or request.aspect in ("snow", "storm", "freeze"):
        leads = (lead(request, each, units, tell) for each in days)
        return " ".join(f"{p.label}: {text}" for p, text in zip(periods, leads, strict=True))
    one, other = (_summed(request.aspect, each, units) for each in days)
    gap = round(abs(float(one.value or 0) - float(other.value or 0)), 2)
    difference = tell(Fact(name="Difference", value=gap, unit=one.unit))
    return (
        f"{one.name}: {tell(one)} for {periods[0].label} and {tell(other)} for "
        f"{periods[1].label}, a difference of {difference}."
    )


def _known(aspect: Aspect, days: list[Conditions]) -> list[Conditions]:
    known = [day for day in days if getattr(day, _FIELDS.get(aspect, "high_c")) is not None]
    if not known:
        raise NotFound(f"The weather that I have for that time has no figures on {aspect}.")
    return known


def _values(aspect: Aspect, days: list[Conditions]) -> list[float]:
    return [getattr(day, _FIELDS.get(aspect, "high_c")) for day in _known(aspect, days)]


def _summed(aspect: Aspect, days: list[Conditions], units: Units) -> Fact:
    """One figure for all the days: a total of what adds up, and otherwise a mean."""
    values = _values(aspect, days)
    if aspect.endswith("degree_days"):
        total_c = degree_days_c(days)[aspect == "cooling_degree_days"]
        name = aspect.replace("_", " ").capitalize()
        return Fact(name=name, value=units.difference(name, total_c).value)
    if aspect == "rain":
        return units.rainfall(sum(values))
    if aspect == "solar":
        return Fact(name="Sunshine", value=round(sum(values), 1), unit="kWh/m²")
    of_many = "Mean " if len(days) > 1 else ""
    facts: dict[Aspect, Callable[[float], Fact]] = {
        "wind": units.wind,
        "humidity": partial(percent, "Humidity"),
        "cloud": partial(percent, "Cloud cover"),
        "mean": partial(units.temperature, "Mean temperature"),
        "cold": partial(units.temperature, f"{of_many}low".capitalize()),
    }
    high = partial(units.temperature, f"{of_many}high".capitalize())
    return facts.get(aspect, high)(fmean(values))


def _rain(days: list[Conditions], units: Units, tell: Telling) -> str:
    total_mm = sum(_values("rain", days))
    chances = [day.rain_chance_percent for day in days if day.rain_chance_percent is not None]
    chance = tell(percent("Chance of rain", max(chances))) if chances else ""
    if total_mm < _DRY_MM and max(chances, default=0) < _DRY_CHANCE_PERCENT:
        return "No rain to speak of."
    amount = f"Precipitation comes to {tell(units.rainfall(total_mm))}."
    return f"The chance of rain reaches {chance}. {amount}" if chance else amount


def _days_with(condition: str, days: list[Conditions]) -> str:
    if all(day.condition is None for day in days):
        raise NotFound(f"The weather that I have for that time does not tell of {condition}.")
    named = [wording.day(day.date) for day in days if day.condition == condition]
    if len(named) > _MOST_DAYS_NAMED:
        return f"The weather shows {condition} on {len(named)} days."
    shown = f"{condition} on {wording.listing(named)}" if named else f"no {condition}"
    return f"The weather shows {shown}."


def _days_beyond(limit: Threshold, days: list[Conditions], units: Units, tell: Telling) -> str:
    """Above goes by each day's high and below by its low, as they are shown: in whole degrees."""
    is_above = limit.side == "above"
    values = _values("heat" if is_above else "cold", days)
    shown = [float(units.temperature("", value).value or 0) for value in values]
    count = sum(value > limit.degrees if is_above else value < limit.degrees for value in shown)
    beyond = f"{limit.side} {limit.degrees:g} {units.degrees}"
    extreme = "high" if is_above else "low"
    if len(days) == 1:
        return f"Yes, the {extreme} is {beyond}." if count else f"No, it is not {beyond}."
    days_beyond = tell(Fact(name=f"Days {beyond}", value=count))
    return f"{days_beyond} of {len(values)} days have a {extreme} {beyond}."
