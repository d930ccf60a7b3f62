"""Answering from the home's documents and the guide, or saying that neither answers."""

from homewatt.knowledge.answers import Found, answers_to
from homewatt.knowledge.chat.contents import NO_DOCUMENTS, named
from homewatt.knowledge.chat.quoting import disagree, escaped, is_old, quoted, source_of
from homewatt.knowledge.documents import Document, all_documents
from homewatt.knowledge.guide.topics import GUIDE_DATE, GUIDE_ID, GUIDE_TITLE, guide_sections
from homewatt.knowledge.retrieval import Finding
from homewatt.knowledge.search.words import terms
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Lookup
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import glossary, wording
from homewatt.shared.results import Citation

_NEAR_ENOUGH_TO_SUGGEST = 0.42
_SHORT_PROCEDURE = 500  # characters
_OUTRANKS_FROM = 0.55
"""Less alike than this, a document that answers may only be mentioning the subject."""
_DEFINING = set(
    terms("mean meant define definition stand exactly actually term word plain english")
)
_TRY = ["What uses the most energy?", "How can I lower my bill?", "What is a time-of-use rate?"]


def answer_lookup(ctx: Context, lookup: Lookup) -> Answer:
    documents = named(lookup.document, all_documents(ctx))
    if lookup.within == "documents" and not documents:
        return Answer(text=NO_DOCUMENTS, suggestions=_TRY)
    found = answers_to(ctx, lookup, documents, guide=lookup.within != "documents")
    own = [f for f in found.answering if f.document]
    general = [f for f in found.answering if not f.document and lookup.within == "anything"]
    general = [f for f in general if _topic(f) == _topic(general[0])]
    term = _term_asked(lookup) if lookup.within == "anything" else None
    if term and lookup.wants != "meaning" and own and not is_old(ctx, own[0]):
        term, general = None, []  # "what is the customer charge?" is after this home's own
    answers = [*own, *general] if own and _outranks(ctx, own[0], lookup) else [*general, *own]
    place = lookup.skip
    if term and not (general and term in glossary.terms_in(general[0].hit.entry.passage.heading)):
        if place == 0:
            return _definition(term, lookup, found)
        place -= 1
    if place >= len(answers):
        return _declined(lookup, documents, found)
    best = answers[place]
    if best.document:
        gives_steps = (
            lookup.wants == "steps" and len(best.hit.entry.passage.body) <= _SHORT_PROCEDURE
        )
        answer = quoted(ctx, best, lookup.about, whole=gives_steps or lookup.show == "whole")
    else:
        answer = _from_guide(ctx, best)
    if best.document and general and not place and disagree(best.extract(), general[0].extract()):
        answer.text += (
            "\n\nThe built-in guide gives other figures. It is only general, so go by your "
            f"document. The guide says: {general[0].extract()}"
        )
        answer.citations.append(general[0].citation())
    subject = next((each.name for each in glossary.terms_in(lookup.about)), _topic(best).lower())
    answer.request = lookup.model_copy(update={"subject": subject})
    answer.skills = ["search_documents" if lookup.within == "documents" else "explain_topic"]
    return answer


def _topic(finding: Finding) -> str:
    return finding.hit.entry.passage.heading.split(" › ")[-1 if finding.document else 0]


def _outranks(ctx: Context, own: Finding, lookup: Lookup) -> bool:
    """The home's document comes before the guide, unless it is old or an explanation is wanted."""
    is_close = (own.hit.likeness or own.hit.score) >= _OUTRANKS_FROM
    return is_close and lookup.wants != "meaning" and not is_old(ctx, own)


def _declined(lookup: Lookup, documents: list[Document], found: Found) -> Answer:
    where = "the built-in guide or your documents" if documents else "the built-in guide"
    if lookup.within == "documents":
        where = escaped(documents[0].title) if len(documents) == 1 else "your documents"
    text = f"I found nothing in {where} that answers that."
    if lookup.within == "home":
        text = "I can't tell that about your home. I know only its readings, devices and documents."
    if lookup.skip:
        text = "That is all I have on that."
    return Answer(text=text, notes=found.notes, suggestions=_questions(found.near) or _TRY)


def _questions(near: list[Finding]) -> list[str]:
    close = [f for f in near if not f.document and f.hit.score >= _NEAR_ENOUGH_TO_SUGGEST]
    return [guide_sections()[finding.hit.entry.number].questions[0] for finding in close[:3]]


def _from_guide(ctx: Context, finding: Finding) -> Answer:
    section, profile = guide_sections()[finding.hit.entry.number], ctx.home.profile
    readers = (profile.level, *profile.constraints)
    paragraphs = [section.text, *(section.asides[r] for r in readers if r in section.asides)]
    if profile.level == "beginner":
        explained = glossary.terms_in(" ".join(section.questions))
        new = [term for term in glossary.terms_in(section.text) if term not in explained]
        paragraphs += [" ".join(term.meaning for term in new[:2])] if new else []
    others = [s for s in guide_sections() if s.topic == section.topic and s is not section]
    return Answer(
        text="\n\n".join([*paragraphs, f"From the {source_of(finding)}."]),
        citations=[finding.citation()],
        suggestions=[other.questions[0] for other in others[:3]],
    )


def _term_asked(lookup: Lookup) -> glossary.Term | None:
    """The glossary's term, if the search is for that and nothing else."""
    asked = lookup.must_cover or lookup.about
    for term in glossary.terms_in(asked)[:1]:
        if set(terms(asked)) <= _DEFINING | set(terms(" ".join((term.name, *term.also)))):
            return term
    return None


def _definition(term: glossary.Term, lookup: Lookup, found: Found) -> Answer:
    title = f"{GUIDE_TITLE}: Glossary"
    return Answer(
        text=f"{term.meaning}\n\nFrom the {title}, {wording.day(GUIDE_DATE)}.",
        citations=[
            Citation(document=GUIDE_ID, title=title, date=str(GUIDE_DATE), text=term.meaning)
        ],
        suggestions=_questions(found.near)[:1],
        request=lookup.model_copy(update={"subject": term.name}),
        skills=["explain_topic"],
    )
