"""Which documents a home has, and what one of them covers."""

import re

from homewatt.knowledge.chat.quoting import BULLETS, escaped, section_of
from homewatt.knowledge.documents import Document, all_documents, stored_passages
from homewatt.knowledge.reading.passages import Passage
from homewatt.knowledge.search.tables import table_around
from homewatt.knowledge.search.words import terms
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Contents
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import wording
from homewatt.shared.results import Citation

NO_DOCUMENTS = "This home has no documents yet. You can add one in Settings, under Documents."
_MOST_SHOWN, _MOST_SHOWN_ON_REQUEST = 12, 100
_SAME_KIND = (
    "letter notice flyer",
    "lease tenancy rental",
    "manual handbook instructions",
    "contract agreement",
)


def named(description: str, documents: list[Document]) -> list[Document]:
    """Those whose names best fit words such as "dishwasher manual"; all, if none does."""
    wanted = set(terms(description)) - set(terms("document pdf file upload"))
    for kind in (set(terms(names)) for names in _SAME_KIND):
        wanted |= kind if wanted & kind else set()
    fits = [len(wanted & set(terms(f"{d.name} {d.title} {d.category or ''}"))) for d in documents]
    return [document for document, fit in zip(documents, fits, strict=True) if fit == max(fits)]


def answer_contents(ctx: Context, request: Contents) -> Answer:
    most = _MOST_SHOWN_ON_REQUEST if request.show == "whole" else _MOST_SHOWN
    documents = named(request.document, all_documents(ctx))
    if request.summarise and len(documents) == 1:
        return _summary(ctx, documents[0], most)
    titles = [escaped(document.title) for document in documents]
    opening = f"This home has {wording.count(len(titles), 'document')}:"
    if request.summarise:
        opening = "I can summarise one document at a time. That could be any of these:"
    return Answer(
        text=f"{opening}\n\n{_bullets(titles, most)}" if titles else NO_DOCUMENTS,
        suggestions=[f"Summarise the {d.name.rpartition('.')[0]} document" for d in documents[:3]],
        skills=["list_documents"],
    )


def _summary(ctx: Context, document: Document, most: int) -> Answer:
    """Each section's most telling sentence, in the document's own words."""
    sections: dict[str, Passage] = {}
    for number, passage in enumerate(stored_passages(ctx, document), 1):
        sections.setdefault(section_of(passage.heading, document) or f"Part {number}", passage)
    parts = list(dict.fromkeys(escaped(name.partition(" › ")[0]) for name in sections))
    shown = parts[:most] + (["more"] if len(parts) > most else [])
    has_headings = any(section_of(passage.heading, document) for passage in sections.values())
    opening = f"covers {wording.listing(shown)}." if has_headings else "says:"
    lines = [f"{escaped(name)}: {_gist(passage)}" for name, passage in sections.items()]
    listed = _bullets(lines, most)
    return Answer(
        text=f"{escaped(document.title)} {opening}\n\n{listed}",
        citations=[Citation(document=document.id, title=document.title, text=listed)],
        skills=["read_passages"],
    )


def _gist(passage: Passage) -> str:
    sentences = passage.sentences
    first = next((at for at, sentence in enumerate(sentences[:3]) if re.search(r"\d", sentence)), 0)
    if table := table_around(sentences, first):
        return f"a table that begins “{escaped(sentences[table[0]].strip())}” and goes on."
    return f"“{escaped(sentences[first].strip(BULLETS))}”"


def _bullets(lines: list[str], most: int) -> str:
    rest = [f"and {len(lines) - most} more"] if len(lines) > most else []
    return "\n".join(f"- {line}" for line in [*lines[:most], *rest])
