"""Running a request, and showing its answer in the form that was asked for."""

from homewatt.knowledge.chat.contents import answer_contents
from homewatt.knowledge.chat.lookups import answer_lookup
from homewatt.knowledge.chat.quoting import escaped
from homewatt.knowledge.chat.rebates import answer_rebates
from homewatt.knowledge.chat.tips import answer_tips
from homewatt.knowledge.chat.weather import answer_weather
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import (
    Contents,
    KnowledgeRequest,
    Lookup,
    Rebates,
    Tips,
    Weather,
)
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import glossary
from homewatt.shared.errors import Invalid, NotFound, Unavailable


def answer(ctx: Context, request: KnowledgeRequest) -> Answer:
    try:
        found = _run(ctx, request)
    except (Invalid, NotFound, Unavailable) as refusal:
        return Answer(text=refusal.detail)
    if request.show == "sources":
        return Answer(text=_sources(found), citations=found.citations, request=found.request)
    if request.show == "simpler":
        said = " ".join(cited.text for cited in found.citations[:1])
        meanings = " ".join(
            term.meaning for term in glossary.terms_in(f"{_subject(found)} {said}")[:2]
        )
        none = "I have no simpler wording of that. Tell me which word is unclear."
        return Answer(text=meanings or none, request=found.request)
    return found


def _run(ctx: Context, request: KnowledgeRequest) -> Answer:
    match request:
        case Lookup():
            return answer_lookup(ctx, request)
        case Contents():
            return answer_contents(ctx, request)
        case Tips():
            return answer_tips(ctx, request)
        case Rebates():
            return answer_rebates(ctx, request)
        case Weather():
            return answer_weather(ctx, request)


def _subject(found: Answer) -> str:
    return found.request.subject if isinstance(found.request, Lookup) else ""


def _sources(found: Answer) -> str:
    places = [
        ", ".join(filter(None, (c.title, f"page {c.page}" if c.page else "", c.date)))
        for c in found.citations
    ]
    named = dict.fromkeys(places or [fact.source for fact in found.facts if fact.source])
    return f"That is from: {escaped('; '.join(named))}." if named else "That drew on no source."
