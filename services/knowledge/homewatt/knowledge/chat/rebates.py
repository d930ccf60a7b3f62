"""Rebates and tax credits: what the home's documents offer, then the built-in list."""

import re

from homewatt.knowledge.answers import MONEY_BACK, lacking
from homewatt.knowledge.chat.quoting import disagree, escaped, quoted
from homewatt.knowledge.documents import all_documents
from homewatt.knowledge.guide.incentive_list import (
    IncentiveQuery,
    Incentives,
    incentives_for,
    worded,
)
from homewatt.knowledge.guide.incentives import areas_of
from homewatt.knowledge.guide.topics import guide_sections
from homewatt.knowledge.retrieval import Finding, retrieve
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Rebates
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import wording

_FEDERAL = re.compile(r"federal|tax credit", re.I)
_TRUSTED_DAYS = 365  # an older leaflet may advertise an offer that has since ended
_MOST_QUOTED = 3
_HOW_TO_CLAIM = (
    "Apply to whoever runs the programme, and read its rules before you buy: some need approval "
    "first, or a listed contractor. Keep the receipt and the model number. A tax credit is claimed "
    "on your tax return."
)
_TRY = ["What rebates are there?", "Are there rebates for a heat pump?"]


def answer_rebates(ctx: Context, request: Rebates) -> Answer:
    listed, offers = _listed(ctx, request), _in_documents(ctx, request)
    quotes = [quoted(ctx, finding, request.about) for finding in offers]
    paragraphs = [quote.text for quote in quotes]
    cited = [citation for quote in quotes for citation in quote.citations]
    if request.unlisted:
        none = (
            f"My list of incentives has nothing on “{escaped(request.unlisted)}”. It holds US "
            "federal programs and Austin Energy's. Ask your utility or your energy office."
        )
        return Answer(text="\n\n".join(paragraphs) or none, citations=cited, suggestions=_TRY)
    if request.wants == "rules":
        paragraphs += [s.text for s in guide_sections() if s.topic == "Incentives"]
        if not request.programs and not request.measures:
            return Answer(text="\n\n".join(paragraphs), citations=cited, suggestions=_TRY)
    if request.wants == "claiming" and (listed.facts or offers):
        links = list(dict.fromkeys(c.url for c in listed.citations if c.url))
        terms = f" The terms are at {' and '.join(links)}" if links and not offers else ""
        paragraphs.append(_HOW_TO_CLAIM + terms)
    if not offers:
        paragraphs.append(listed.summary)
    elif listed.incentives:
        paragraphs += [_conflict(offers, listed, request), listed.summary]
    not_launched = (i for i in listed.incentives if request.programs and i.status == "not_launched")
    paragraphs += [f"The terms of the {each.name}: {each.terms}." for each in not_launched]
    rents = "renter" in ctx.home.profile.constraints and listed.facts
    return Answer(
        text="\n\n".join(paragraphs),
        notes=["As a renter, you would need the owner to apply for fixed equipment."]
        if rents
        else [],
        facts=[] if offers else listed.facts,
        citations=[*cited, *listed.citations],
    )


def _listed(ctx: Context, request: Rebates) -> Incentives:
    query = IncentiveQuery(measures=[] if request.programs else request.measures, area=request.area)
    listed, areas = incentives_for(ctx, query), areas_of(ctx.home, request.area)
    if request.programs:
        named = [each for each in listed.incentives if each.id in request.programs]
        return worded(named, areas, ended_first=any(each.status == "ended" for each in named))
    return worded(listed.incentives, areas, ended_first=True) if request.federal else listed


def _in_documents(ctx: Context, request: Rebates) -> list[Finding]:
    """Passages that offer money back on what was asked about, in their document's order."""
    recent = [
        d for d in all_documents(ctx) if (ctx.today - (d.date or d.added)).days <= _TRUSTED_DAYS
    ]
    purchases = [name.replace("_", " ") for name in (*request.programs, *request.measures)]
    offers = []
    for finding in retrieve(ctx, f"rebate {request.about}", recent, most=12).best_first:
        text = finding.hit.entry.passage.text
        titled = f"{finding.citation().title} {text}"
        is_on_it = any(not lacking(f"{p} {request.unlisted}", titled) for p in purchases or [""])
        if is_on_it and (_FEDERAL if request.federal else MONEY_BACK).search(text):
            offers.append(finding)
    return sorted(offers[:_MOST_QUOTED], key=lambda f: (f.hit.entry.edition, f.hit.entry.number))


def _conflict(offers: list[Finding], listed: Incentives, request: Rebates) -> str:
    said = " ".join(finding.extract() for finding in offers)
    if _FEDERAL.search(said) and any(each.status == "ended" for each in listed.incentives):
        return "That conflicts with my built-in list, where the federal credit has ended:"
    others = [
        i.name for i in listed.incentives if i.status == "current" and disagree(said, i.terms)
    ]
    if others and request.measures:
        return (
            f"That differs from my built-in list's {wording.listing(others)}. Go by your own "
            "document, and confirm it with whoever issued it. The list has:"
        )
    return "My built-in list also has:"
