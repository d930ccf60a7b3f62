"""Concepts, how-tos and tips from the guide, and questions on a home's documents."""

import re

from homewatt.knowledge.chat.focus import Focus
from homewatt.knowledge.chat.quoting import escaped, quotation, source_of
from homewatt.knowledge.chat.tips import answer_tips, asks_for_tips
from homewatt.knowledge.documents import Document, all_documents, stored_passages
from homewatt.knowledge.guide.topics import GUIDE_DATE, GUIDE_ID, GUIDE_TITLE, guide_sections
from homewatt.knowledge.retrieval import Finding, retrieve
from homewatt.knowledge.search.words import terms
from homewatt.shared import glossary, wording
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.results import Citation

# The guide is short and all about energy, so something in it is always somewhat near.
_GUIDE_ANSWERS, _GUIDE_IS_CLOSE, _GUIDE_IS_CLOSE_IN_OTHER_WORDS = 0.45, 0.55, 0.72
_DOCUMENT_ADDS = 0.52
_OWN_DOCUMENT_BONUS = 0.08
_CLEAR_SHARE_OF_WORDS = 0.7
_CLEAR_SCORE = 0.6
_MOST_HEADINGS = 12
_SAME_KIND = ("letter notice flyer", "lease tenancy rental", "manual handbook instructions")
_KINDS = (
    r"documents?|docs?|pdfs?|files?|uploads?|manual|guide|handbook|booklet|brochure|leaflet|lease"
    r"|contract|agreement|warranty|letter|report|notes|paperwork|notice|flyer|policy|quote"
    r"|tenancy|paper|sheet"
)
_LISTING = re.compile(r"\b(what|which|list|show|many)\b.{0,20}\b(documents|docs|pdfs|uploads)\b")
_ATTRIBUTION = re.compile(
    r"\b(?:what (?:does|do|did) |does |according to |per |under |in |from |search |check )"
    rf"(?:the|my|our|that|this) ((?:[\w'-]+ ){{0,4}}?(?:{_KINDS}))\b"
    r"(?: (?:that )?(?:i|we) (?:uploaded|added|sent))?"
    r"(?: (?:say|mention|recommend|suggest|tell \w+|cover)s?)?"
    r"(?: anything)?(?: (?:about|on|for))?,?",
    re.I,
)
_OUTLINE = re.compile(
    r"\b(?:summar\w+(?: of)?|sum up|overview of|gist of|what(?:'?s| is) in|what (?:does|did))"
    rf" (?:the|my|our|that|this) ((?:[\w'-]+ ){{0,4}}?(?:{_KINDS}))"
    r"(?: (?:say|cover|for me|please))?$"
)
_MORE = re.compile(
    r"(and|so|ok|but)? ?(why|how so|go on|continue|.*\b(more|else|elaborate|further)\b.*)"
)
_SIMPLER = re.compile(
    r"simpl|plain (english|words)|like i.?m|eli5|don.?t (understand|get it)|confus"
)
_SOURCE = re.compile(
    r"\b(sources?|cite|citation|(what|which) page|says who)\b|where.*\b(from|get)\b"
)
_FILLER = set(
    terms(
        "tell more else go continue elaborate further detail explain give source cite citation "
        "page come simple simpler simply plain english words terms understand confused like five "
        "list show documents docs pdfs uploads uploaded added know mean means meaning define "
        "definition stand exactly actually term put"
    )
)
_PRONOUN = re.compile(r"\b(it|they|them|that|those|one|this)\b", re.I)
_TRY = ["What is a time-of-use rate?", "How does a heat pump work?", "Any tips to save energy?"]


def answer_concept(ctx: Context, message: str, before: Focus, *, from_documents: bool) -> Answer:
    lower = message.lower().strip(" ?!.")
    says_nothing_new = not set(terms(message)) - _FILLER
    if says_nothing_new and _LISTING.search(lower):
        return _list_documents(ctx)
    if outline := _OUTLINE.search(lower):
        return _outline(ctx, _named(outline[1], all_documents(ctx)))
    if says_nothing_new and before.asked:
        if _SOURCE.search(lower) and before.cited:
            return _sources(before)
        if _SIMPLER.search(lower):
            return _simply(before)
        if _MORE.fullmatch(lower) or not terms(message):
            return _more(ctx, before)
    if before.subject and _PRONOUN.search(message) and not glossary.terms_in(message):
        message = _PRONOUN.sub(lambda _: before.subject, message, count=1)
    if asks_for_tips(message):
        return answer_tips(ctx, message, [])
    if before.documents and not _ATTRIBUTION.search(message):  # "and the deposit?"
        within = [document for document in all_documents(ctx) if document.id in before.documents]
        if (answer := _from_documents(ctx, message, within)).citations:
            return answer
    answer = explain(ctx, message, from_documents=from_documents)
    if "told" in answer.focus:
        answer.focus["told"] = [*before.told[-20:], *answer.focus["told"]]
    return answer


def explain(ctx: Context, message: str, *, from_documents: bool = False) -> Answer:
    """One question that leans on nothing earlier."""
    documents = all_documents(ctx)
    attribution = _ATTRIBUTION.search(message)
    if attribution:
        message = _ATTRIBUTION.sub(" ", message, count=1).strip(" ?") or message
    means_the_guide = bool(attribution and attribution[1].lower().endswith("guide"))
    if attribution or from_documents:
        named = _named(attribution[1], documents) if attribution else documents
        answer = _from_documents(ctx, message, named)
        if answer.citations or not means_the_guide:
            return answer
    found = retrieve(ctx, message, documents, guide=True, most=12)
    own = next((f for f in found.best_first if f.document), None)
    general = next((f for f in found.best_first if not f.document), None)
    general = general if general and general.hit.score >= _GUIDE_ANSWERS else None
    term = _term_asked(message)
    if term and not (general and term in glossary.terms_in(general.hit.entry.passage.heading)):
        answer = _definition(term, message, general)
    elif own and (not general or own.hit.score + _OWN_DOCUMENT_BONUS > general.hit.score):
        answer = _quoted(ctx, own, Focus(asked=message))
    elif general:
        answer = _from_guide(ctx, general, Focus(asked=message))
        if own and own.hit.score >= _DOCUMENT_ADDS:
            answer.text += f"\n\nYour documents add:\n\n{quotation(ctx, own)}"
            answer.citations.append(own.citation())
    else:
        where = "the built-in guide or your documents" if documents else "the built-in guide"
        answer = Answer(
            text=f"I found nothing in {where} that answers that. If you have a document on it, "
            "add it with `homewatt documents add FILE` and ask again.",
            suggestions=_nearest_questions(found.best_first) or _TRY,
        )
    answer.text = "\n\n".join([answer.text, *found.notes[: not answer.citations]])
    answer.skills = ["explain_topic"]
    return answer


def documents_answer(ctx: Context, message: str) -> bool:
    """Being near in meaning is not enough: a long booklet is somewhat near to everything."""
    found = retrieve(ctx, message, all_documents(ctx), most=1).best_first
    return any(
        f.hit.score >= _GUIDE_ANSWERS
        and (f.hit.share_of_words >= _CLEAR_SHARE_OF_WORDS or f.hit.score >= _CLEAR_SCORE)
        for f in found
    )


def titles_have(ctx: Context, names: list[str]) -> bool:
    wanted = set(terms(" ".join(names)))
    return any(wanted & set(terms(f"{d.name} {d.title}")) for d in all_documents(ctx))


def _outline(ctx: Context, documents: list[Document]) -> Answer:
    if len(documents) != 1:
        return _list_documents(ctx)
    [document] = documents
    passages, title = stored_passages(ctx, document), escaped(document.title)
    paths = (passage.heading.removeprefix(document.title).strip(" ›") for passage in passages)
    headings = [escaped(h) for h in dict.fromkeys(p.partition(" › ")[0] for p in paths) if h]
    if len(headings) > 1:
        shown = headings[:_MOST_HEADINGS] + ["more"] * (len(headings) > _MOST_HEADINGS)
        text = f"{title} covers {wording.listing(shown)}. Ask about any part, and I'll quote it."
    else:
        opening = " ".join(passages[0].sentences[:5]) if passages else ""
        text = f"{title} begins:\n\n> {escaped(' '.join(opening.split()))}"
    return Answer(text=text, focus=Focus(documents=[document.id]).kept(), skills=["read_passages"])


def _nearest_questions(findings: list[Finding]) -> list[str]:
    sections = [guide_sections()[f.hit.entry.number] for f in findings if not f.document]
    return [section.questions[0] for section in sections[:3]]


def _named(description: str, documents: list[Document]) -> list[Document]:
    """Those whose names best fit words such as "dishwasher manual"; all, if none does."""
    wanted = set(terms(description)) - set(terms("document pdf file upload"))
    for kind in (set(terms(names)) for names in _SAME_KIND):
        wanted |= kind if wanted & kind else set()
    fits = [len(wanted & set(terms(f"{d.name} {d.title} {d.category or ''}"))) for d in documents]
    return [document for document, fit in zip(documents, fits, strict=True) if fit == max(fits)]


def _from_documents(ctx: Context, message: str, documents: list[Document]) -> Answer:
    if not documents:
        return _list_documents(ctx)
    found = retrieve(ctx, _less_proper_names(message, documents), documents)
    focus = Focus(asked=message, documents=[document.id for document in documents[:20]])
    if found.best_first:
        answer = _quoted(ctx, found.best_first[0], focus)
    else:
        where = escaped(documents[0].title) if len(documents) == 1 else "your documents"
        text = " ".join([f"I found nothing in {where} that answers that.", *found.notes])
        answer = Answer(text=text, focus=focus.kept())
    answer.skills = ["search_documents"]
    return answer


def _less_proper_names(message: str, documents: list[Document]) -> str:
    """A name from a title says which document, and would only lead to its opening lines."""
    titled = {word for document in documents for word in document.title.split() if word.istitle()}
    first, *words = message.split() or [""]
    rest = [word for word in words if word.strip(",.?").removesuffix("'s") not in titled]
    return " ".join([first, *rest]) if terms(" ".join(rest)) else message


def _list_documents(ctx: Context) -> Answer:
    titles = [f"- {escaped(document.title)}" for document in all_documents(ctx)]
    text = "This home has no documents yet. Add one with `homewatt documents add FILE`."
    if titles:
        shown = [*titles[:20], *["- and more"] * (len(titles) > 20)]
        text = "\n".join([f"This home has {wording.count(len(titles), 'document')}:", "", *shown])
    return Answer(text=text, skills=["list_documents"])


def _key(finding: Finding) -> str:
    return f"{finding.document.id if finding.document else GUIDE_ID}/{finding.hit.entry.number}"


def _after(finding: Finding, focus: Focus, subject: str) -> Focus:
    cited = [finding.citation().model_copy(update={"text": finding.extract()})]
    told = [*focus.told[-20:], _key(finding)]
    return focus.model_copy(update={"subject": subject, "told": told, "cited": cited})


def _subject(message: str, otherwise: str) -> str:
    named = glossary.terms_in(message)
    return named[0].name if named else otherwise


def _quoted(ctx: Context, finding: Finding, focus: Focus) -> Answer:
    subject = _subject(focus.asked, finding.hit.entry.passage.heading.rpartition(" › ")[2])
    return Answer(
        text=quotation(ctx, finding),
        citations=[finding.citation()],
        focus=_after(finding, focus, subject).kept(),
    )


def _from_guide(ctx: Context, finding: Finding, focus: Focus) -> Answer:
    section, profile = guide_sections()[finding.hit.entry.number], ctx.home.profile
    paragraphs = [section.text]
    needed = _GUIDE_IS_CLOSE if finding.hit.share_of_words > 0.6 else _GUIDE_IS_CLOSE_IN_OTHER_WORDS
    if finding.hit.score < needed and not focus.told:
        paragraphs = [
            f"The nearest I have is on this question: {section.questions[0]}",
            section.text,
        ]
    readers = (profile.level, *profile.constraints)
    paragraphs += [section.asides[reader] for reader in readers if reader in section.asides]
    if profile.level == "beginner":
        explained = glossary.terms_in(" ".join(section.questions))
        new = [term for term in glossary.terms_in(section.text) if term not in explained]
        paragraphs += [" ".join(term.meaning for term in new[:2])] if new else []
    focus = _after(finding, focus, _subject(focus.asked, section.topic.lower()))
    return Answer(
        text="\n\n".join([*paragraphs, f"From the {source_of(finding)}."]),
        citations=[finding.citation()],
        suggestions=[
            other.questions[0]
            for number, other in enumerate(guide_sections())
            if other.topic == section.topic and f"{GUIDE_ID}/{number}" not in focus.told
        ][:3],
        focus=focus.kept(),
    )


def _term_asked(message: str) -> glossary.Term | None:
    """The term, if the message asks no more than what it means."""
    named = glossary.terms_in(message)
    if len(named) != 1 or re.search(r"\b(how|why|when|should|can|do i|does a)\b", message, re.I):
        return None
    spellings = set(terms(" ".join((named[0].name, *named[0].also))))
    return None if set(terms(message)) - _FILLER - spellings else named[0]


def _definition(term: glossary.Term, message: str, near: Finding | None) -> Answer:
    title = f"{GUIDE_TITLE}: Glossary"
    cited = [Citation(document=GUIDE_ID, title=title, date=str(GUIDE_DATE), text=term.meaning)]
    return Answer(
        text=f"{term.meaning}\n\nFrom the {title}, {wording.day(GUIDE_DATE)}.",
        citations=cited,
        suggestions=guide_sections()[near.hit.entry.number].questions[:1] if near else [],
        focus=Focus(asked=message, subject=term.name, cited=cited).kept(),
    )


def _more(ctx: Context, before: Focus) -> Answer:
    if asks_for_tips(before.asked):
        return answer_tips(ctx, before.asked, before.told)
    documents = [d for d in all_documents(ctx) if d.id in before.documents or not before.documents]
    found = retrieve(ctx, before.asked, documents, guide=not before.documents, most=12).best_first
    for finding in found:
        is_near = finding.hit.score > 0.6 * found[0].hit.score
        if is_near and _key(finding) not in before.told:
            return (_quoted if finding.document else _from_guide)(ctx, finding, before)
    return Answer(text="That is all I have on that.", focus=before.kept(), suggestions=_TRY)


def _simply(before: Focus) -> Answer:
    said = before.cited[0].text if before.cited else ""
    meanings = [term.meaning for term in glossary.terms_in(f"{before.asked} {said}")[:2]]
    text = " ".join(meanings) or "I have no simpler wording of that. Tell me which word is unclear."
    return Answer(text=text, focus=before.kept())


def _sources(before: Focus) -> Answer:
    def place(cited: Citation) -> str:
        parts = (escaped(cited.title), cited.page and f"page {cited.page}", cited.date)
        return ", ".join(str(part) for part in parts if part)

    places = list(dict.fromkeys(map(place, before.cited)))
    text = f"That is from {'; '.join(places)}."
    return Answer(text=text, citations=before.cited, focus=before.kept())
