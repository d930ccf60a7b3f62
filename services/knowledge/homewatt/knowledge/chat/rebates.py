"""Questions on rebates and tax credits."""

import re

from homewatt.knowledge.chat.focus import Focus
from homewatt.knowledge.chat.quoting import quotation
from homewatt.knowledge.documents import all_documents
from homewatt.knowledge.guide.incentives import Area, Measure, areas_of
from homewatt.knowledge.guide.topics import guide_sections
from homewatt.knowledge.retrieval import retrieve
from homewatt.knowledge.skills.incentives import IncentiveQuery, list_incentives, worded
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.language.words import Words
from homewatt.shared.results import Citation

# In this order, because each consumes its words: a heat pump water heater is not a heat pump.
_MEASURES: dict[Measure, str] = {
    "water_heater": r"(?:heat ?pump |hybrid )?(?:hot )?water (?:heater|tank)s?|hpwh",
    "geothermal": r"(?:geothermal|ground.source)(?: heat ?pumps?)?",
    "heat_pump": r"heat ?pumps?|mini.?splits?|furnaces?|hvac|heating",
    "charger": r"(?:(?:ev|car) )?charg(?:ers?|ing)|evse|level 2",
    "ev": r"evs?|electric (?:car|vehicle)s?|cars?|vehicles?",
    "battery": r"batter(?:y|ies)|powerwall|storage",
    "solar": r"solar|pv|photovoltaics?",
    "thermostat": r"thermostats?|nest|ecobee",
    "air_conditioner": r"air.?condition\w+|a/?c|cooling",
    "insulation": r"insulat\w+|weatheri[sz]\w+|air seal\w*|attic|ducts?",
    "windows": r"windows?|doors?",
    "demand_response": r"demand response|power partner",
    "whole_home": r"whole.(?:home|house)|retrofit|audit",
}
_PROGRAMS = re.compile(
    r"\b(?i:25[cde]|30[cd])\b|\b(?:HEAR|HOMES)\b|\b(?i:hear|homes)(?= (?i:rebate|program))"
)
_FEDERAL = r"\b(?:federal|irs|tax(?:es)?|ira|inflation reduction)\b"
_HOW_THEY_WORK = (
    r"\b(?:stack\w*|combin\w+|differen\w+|both|together|on top of)\b|what is a (?:rebate|tax)"
)
_HOW_TO_CLAIM = (
    r"\b(?:appl(?:y|ying|ication)|claim\w*|sign up|file|paperwork|process)\b"
    r"|\bhow (?:do|can|would) (?:i|we|you) (?:\w+ )?get\b"
)
_SOME_OTHER_THING = re.compile(
    r"\b(?:rebates?|credits?|incentives?) (?:for|on) (?:an? |new |my |the )*"
    r"(?!me\b|us\b|it\b|that|this|them|those|home|house|rent|low|energy|people|offer|upgrad|\d)[a-z]"
)
_ABOUT_MONEY_BACK = re.compile(r"rebate|credit|incentive|grant|subsid", re.I)
_DOCUMENT_ADDS = 0.5
_DOCUMENT_TRUSTED_DAYS = 365


def answer_rebate(ctx: Context, message: str, before: Focus) -> Answer:
    words = Words(message)
    programs = {name.lower() for name in _PROGRAMS.findall(message)}
    measures = _measures(words)
    unknown = not measures and not programs and _SOME_OTHER_THING.search(words.text)
    measures = measures or before.measures or _measures(Words(before.subject))
    area = _area(words) or before.area
    result = list_incentives(ctx, IncentiveQuery(measures=[] if programs else measures, area=area))
    areas = areas_of(ctx.home, area)
    if unknown:
        result = worded([], areas)
    elif programs:
        named = [incentive for incentive in result.incentives if incentive.id in programs]
        result = worded(named, areas, ended_first=any(i.status == "ended" for i in named))
    elif words.has(_FEDERAL) and not words.has(r"\b(?:rebates?|utility|local)\b"):
        result = worded(result.incentives, areas, ended_first=True)

    paragraphs, citations = [result.summary], result.citations
    if words.has(_HOW_THEY_WORK):
        rules = next(section.text for section in guide_sections() if section.topic == "Incentives")
        paragraphs = [result.summary, rules] if programs or measures else [rules]
    if words.has(_HOW_TO_CLAIM) and result.facts:
        paragraphs.insert(0, _how_to_claim(result.citations))
    if "renter" in ctx.home.profile.constraints and result.facts:
        paragraphs.append("As a renter, you would need the owner to apply for fixed equipment.")
    # An old or undated leaflet may advertise an offer that has since ended.
    recent = [
        document
        for document in all_documents(ctx)
        if (ctx.today - (document.date or document.added)).days <= _DOCUMENT_TRUSTED_DAYS
    ]
    for finding in retrieve(ctx, message, recent, most=1).best_first:
        text = finding.hit.entry.passage.text
        if finding.hit.score >= _DOCUMENT_ADDS and _ABOUT_MONEY_BACK.search(text):
            quoted = quotation(ctx, finding)
            paragraphs.append(f"Your documents say this, which I cannot confirm:\n\n{quoted}")
            citations = [*citations, finding.citation()]
    subject = measures[0].replace("_", " ") if measures else ""
    focus = Focus(asked=message, subject=subject, measures=measures, area=area, cited=citations[:6])
    return Answer(
        text="\n\n".join(paragraphs),
        facts=result.facts if result.summary in paragraphs else [],
        citations=citations,
        focus=focus.kept(),
    )


def _how_to_claim(cited: list[Citation]) -> str:
    places = dict.fromkeys(citation.url for citation in cited if citation.url)
    return (
        "Apply to whoever runs the programme, and read its rules before you buy: some need "
        "approval first, or a listed contractor. Keep the receipt and the model number. A tax "
        "credit is claimed on your tax return."
    ) + (f" The terms are at {' and '.join(places)}" if places else "")


def _measures(words: Words) -> list[Measure]:
    return [measure for measure, said in _MEASURES.items() if words.drop(rf"\b(?:{said})\b")]


def _area(words: Words) -> Area | None:
    if words.has(r"\baustin\b"):
        return "austin"
    return "texas" if words.has(r"\b(?:texas|tx)\b") else None
