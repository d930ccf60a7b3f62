"""A weather reply that leads with the part that was asked about."""

from homewatt.knowledge.chat.quoting import escaped
from homewatt.knowledge.weather.results import WeatherReport
from homewatt.knowledge.weather.units import spoken
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.results import Fact

_ANSWERING_FACTS = {
    "cooling degree days": ["Cooling degree days"],
    "degree days": ["Heating degree days"],
    "solar": ["Sunshine"],
    "rain": ["Chance of rain", "Precipitation"],
    "freeze": ["Low"],
    "cold": ["Low"],
    "heat": ["High"],
    "humidity": ["Humidity"],
    "wind": ["Wind"],
}
_DRY_MM, _DRY_CHANCE_PERCENT = 0.25, 30
_NEXT = ["What about tomorrow?", "How will the weather affect my energy use?"]


def worded(reports: list[WeatherReport], aspect: str | None, *, named_place: bool) -> Answer:
    first = reports[0]
    facts = [fact for report in reports for fact in report.facts]
    lead = ""
    if len(reports) > 1:
        lead = _compared(
            first, reports[1], "Low" if aspect in ("cold", "freeze") else "High", facts
        )
    elif answering := _answering(facts, aspect):
        facts = [answering, *(fact for fact in facts if fact is not answering)]
        lead = _lead(answering, aspect, first)
    if aspect == "rain" and len(reports) == 1:
        lead = _rain(first)
    place = f"In {escaped(first.place)}:" if named_place and first.place else ""
    notes = dict.fromkeys(escaped(note).replace("\\`", "`") for r in reports for note in r.notes)
    paragraphs = [place, lead, *(report.summary for report in reports), " ".join(notes)]
    return Answer(
        text="\n\n".join(filter(None, paragraphs)),
        facts=facts,
        chart=first.chart if len(reports) == 1 else None,
        suggestions=_NEXT if len(first.conditions) == 1 and aspect in (None, "everything") else [],
    )


def _answering(facts: list[Fact], aspect: str | None) -> Fact | None:
    """Over several days, the most extreme."""
    for name in _ANSWERING_FACTS.get(aspect or "", []):
        if named := [fact for fact in facts if fact.name == name]:
            return (min if name == "Low" else max)(named, key=_figure)
    return None


def _figure(fact: Fact) -> float:
    return float(fact.value or 0)


def _lead(fact: Fact, aspect: str | None, report: WeatherReport) -> str:
    if aspect == "freeze":
        freezes = _figure(fact) <= (32 if fact.unit == "°F" else 0)
        return f"The low is {spoken(fact)}, {'at or below' if freezes else 'above'} freezing."
    if aspect == "solar" and len(report.conditions) == 1:
        sky = getattr(report.conditions[0], "solar", None)
        return f"Conditions for solar are {sky}." if sky else ""
    return f"The {fact.name.lower()} is {spoken(fact)}." if aspect in ("cold", "heat") else ""


def _compared(one: WeatherReport, other: WeatherReport, name: str, facts: list[Fact]) -> str:
    """Puts the difference first among the facts."""

    def usual(report: WeatherReport) -> Fact | None:
        named = [f for f in report.facts if f.name == f"Mean {name.lower()}"]
        named = named or [f for f in report.facts if f.name == name]
        return named[0] if len(named) == 1 else None

    ours, theirs = usual(one), usual(other)
    if ours is None or theirs is None:
        return ""
    gap = _figure(ours) - _figure(theirs)
    facts.insert(0, ours.model_copy(update={"name": "Difference", "value": abs(gap)}))
    if not gap:
        return f"The {name.lower()}s differ by {spoken(facts[0])}."
    way = "warmer" if gap > 0 else "colder"
    return f"Going by the {name.lower()}s, the first is {spoken(facts[0])} {way} than the second."


def _rain(report: WeatherReport) -> str:
    amounts = [each.precipitation_mm for each in report.conditions]
    if None in amounts:
        return "I have no rainfall figures for all of that time."
    chance = max(each.rain_chance_percent or 0 for each in report.conditions)
    is_dry = sum(filter(None, amounts)) < _DRY_MM and chance < _DRY_CHANCE_PERCENT
    return "No rain or snow to speak of." if is_dry else ""
