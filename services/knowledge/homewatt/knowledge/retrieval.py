"""Searching a home's documents and the guide, and citing what is found."""

import datetime
from dataclasses import dataclass

from homewatt.knowledge.documents import Document
from homewatt.knowledge.guide.topics import GUIDE_DATE, GUIDE_ID, GUIDE_TITLE, guide_sections
from homewatt.knowledge.indexing import (
    document_editions,
    guide_edition,
    queue_outdated,
    search_index,
)
from homewatt.knowledge.search.embedding import chosen_embedder
from homewatt.knowledge.search.extracts import answering_sentences
from homewatt.knowledge.search.ranking import ANSWERS, Hit, Question, ranked
from homewatt.knowledge.search.words import spelled_out
from homewatt.shared.context import Context
from homewatt.shared.errors import Unavailable
from homewatt.shared.results import Citation


@dataclass(frozen=True)
class Finding:
    hit: Hit
    document: Document | None
    """None for the guide."""

    @property
    def date(self) -> datetime.date | None:
        return self.document.date if self.document else GUIDE_DATE

    def best_sentence(self) -> int:
        scores = self.hit.sentence_scores()
        return scores.index(max(scores))

    def extract(self) -> str:
        """What answers the question. A section of the guide is short enough to give whole."""
        passage = self.hit.entry.passage
        if self.document is None:
            return passage.body
        return answering_sentences(passage.sentences, self.hit.sentence_scores())

    def citation(self) -> Citation:
        entry, document = self.hit.entry, self.document
        topic = None if document else guide_sections()[entry.number].topic
        return Citation(
            document=document.id if document else GUIDE_ID,
            title=document.title if document else f"{GUIDE_TITLE}: {topic}",
            page=entry.passage.page,
            date=str(self.date) if self.date else document and f"added {document.added}",
            text=entry.passage.text if document else entry.passage.body,
        )


@dataclass(frozen=True)
class Findings:
    best_first: list[Finding]
    notes: list[str]


def retrieve(
    ctx: Context,
    text: str,
    documents: list[Document],
    *,
    guide: bool = False,
    most: int = 4,
    least: float = ANSWERS,
) -> Findings:
    if not documents and not guide:
        return Findings([], [])
    embedder, problem = chosen_embedder(ctx)
    queue_outdated(ctx, documents, embedder)
    editions, question = document_editions(ctx, documents), Question(text)
    try:
        if embedder:
            question = Question(text, embedder.embed([spelled_out(text)])[0], embedder.name)
        editions += [guide_edition(ctx, embedder)] if guide else []
    except Unavailable as failure:
        problem, question = failure.detail, Question(text)
        editions += [guide_edition(ctx, None)] if guide else []
    notes = [f"Only keywords were searched. {problem}"] if problem else []
    if not problem and any(document.embedder != question.embedder for document in documents):
        notes.append("Some documents are still being indexed, and were searched by keyword only.")
    by_edition = {document.edition: document for document in documents}
    hits = ranked(ctx.resource(search_index), editions, question, most, least)
    return Findings([Finding(hit, by_edition.get(hit.entry.edition)) for hit in hits], notes)
