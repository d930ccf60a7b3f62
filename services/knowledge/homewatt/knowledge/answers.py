"""Telling the passages that answer a question from those that are only on its subject.

Search ranks by likeness, and a guide to energy is somewhat like every question on energy. So each
word of the question that a passage lacks is put to a test: the question is embedded without it. If
that brings it nearer to the passage, as dropping "noisy" does for "are heat pumps noisy?", the word
asks for something that the passage does not say. Dropping a paraphrase makes little difference.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from homewatt.knowledge.documents import Document
from homewatt.knowledge.retrieval import Finding, retrieve
from homewatt.knowledge.search.embedding import chosen_embedder
from homewatt.knowledge.search.ranking import likeness
from homewatt.knowledge.search.words import ASKING_TERMS, DECIDING_TERMS, spelled_out, terms
from homewatt.shared.context import Context
from homewatt.shared.contracts.lookups import Lookup
from homewatt.shared.domain.language.things import read_things
from homewatt.shared.domain.language.words import Words
from homewatt.shared.errors import Unavailable
from homewatt.shared.models.embedder import Embedder, Vectors

MONEY_BACK = re.compile(r"rebate|tax credit|incentive|grant\b|subsid", re.I)
_CANDIDATES = 8
_MOST_LACKING = 6
_LACK_WEIGHT = 2
_MUST_HOLD = {
    "price": r"[$€£¢]|\b(?:cents?|dollars|euros|pence|free)\b",
    "figure": r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve)\b",
}


@dataclass(frozen=True)
class _Bar:
    """The least likeness, for a passage that has all the question's words and for any other."""

    complete: float
    lacking: float


# The guide's sections are headed by questions, so they are liker to a question than prose is.
_GUIDE, _DOCUMENTS, _NAMED_DOCUMENT = _Bar(0.55, 0.58), _Bar(0.36, 0.55), _Bar(0.1, 0.33)


@dataclass(frozen=True)
class Found:
    answering: list[Finding]
    near: list[Finding]
    notes: list[str]


def answers_to(ctx: Context, lookup: Lookup, documents: list[Document], *, guide: bool) -> Found:
    """Each list is best first."""
    about, embedder = _less_title_names(lookup.about, documents), chosen_embedder(ctx)[0]
    # Apart, so that a long booklet does not crowd the guide out, nor the guide a short letter.
    own = retrieve(ctx, about, documents, most=_CANDIDATES, least=0).best_first
    general = retrieve(ctx, lookup.about, [], guide=guide, most=_CANDIDATES).best_first
    bar = _NAMED_DOCUMENT if lookup.document or about != lookup.about else _DOCUMENTS
    scored = [(_strength(f, lookup, about, bar, embedder), f) for f in own]
    scored += [(_strength(f, lookup, lookup.about, _GUIDE, embedder), f) for f in general]
    scored.sort(key=lambda pair: -pair[0])
    by_keyword = not embedder or any(d.embedder != embedder.name for d in documents)
    notes = ["I could search only by keyword, which misses other wordings."] if by_keyword else []
    return Found([finding for strength, finding in scored if strength], [*own, *general], notes)


def lacking(question: str, text: str) -> list[str]:
    """The question's things and other telling words that the text has not, by any name."""
    words, held = Words(question), set(terms(spelled_out(text)))
    lacks = []
    for span in read_things(words):
        name, thing = words.text[span.start : span.end], span.value.name
        if not held.issuperset(terms(name)) and (thing == "other" or thing not in _things_in(text)):
            lacks.append(name)
    for word in dict.fromkeys(re.findall(r"[^\W_]+", words.rest)):
        is_telling = not word.isdigit() and not ASKING_TERMS.issuperset(terms(word))
        if is_telling and held.isdisjoint(terms(spelled_out(word))):
            lacks.append(word)
    return lacks


def _strength(
    finding: Finding, lookup: Lookup, about: str, bar: _Bar, embedder: Embedder | None
) -> float:
    """Zero if the passage does not answer."""
    hit, document = finding.hit, finding.document
    passage, vectors = hit.entry.passage, hit.entry.vectors
    if not re.search(_MUST_HOLD.get(lookup.wants, ""), passage.body):
        return 0
    # Only what would be quoted counts: a long passage has many words by chance.
    text = f"{passage.heading}\n{finding.extract()}"
    text += f"\n{document.title} {document.name}" if document else ""
    if document and MONEY_BACK.search(about) and not MONEY_BACK.search(text):
        return 0
    lacks = lacking(lookup.must_cover or lookup.about, text)
    if embedder is None or vectors is None or hit.likeness is None:
        return 0 if lacks else hit.score
    # The guide's ranking gains nothing from words, but a document's codes and names do.
    strength = hit.score if document else hit.likeness
    if not lacks:
        return strength if hit.likeness >= bar.complete else 0
    if hit.likeness < bar.lacking or len(lacks) > _MOST_LACKING or any(map(_decides, lacks)):
        return 0
    try:
        shorter = [_vector_without(word, about, embedder) for word in lacks]
    except Unavailable:
        return 0
    gains = (max(likeness(vectors, vector) - hit.likeness, 0) for vector in shorter)
    penalty = _LACK_WEIGHT * sum(gains)
    return strength - penalty if hit.likeness - penalty >= bar.lacking else 0


def _decides(word: str) -> bool:
    """No paraphrase stands for it: it is a code, or it changes the kind of question."""
    is_code = re.fullmatch(r"[a-z]\d+|[a-z]*\d\d+[a-z]*", word) is not None
    return is_code or not DECIDING_TERMS.isdisjoint(terms(word))


@lru_cache(maxsize=256)
def _things_in(text: str) -> set[str]:
    return {span.value.name for span in read_things(Words(text), loosely=True)}


@lru_cache(maxsize=256)
def _vector_without(word: str, question: str, embedder: Embedder) -> Vectors:
    shorter = re.sub(rf"\b{re.escape(word)}\b", "", question, flags=re.IGNORECASE)
    vector: Vectors = embedder.embed([spelled_out(shorter).strip() or question])[0]
    return vector


def _less_title_names(question: str, documents: list[Document]) -> str:
    """A name from a title says which document, and would only lead to its opening lines."""
    titled = {word for document in documents for word in document.title.split() if word.istitle()}
    first, *words = question.split() or [""]
    rest = [word for word in words if word.strip(",.?").removesuffix("'s") not in titled]
    return " ".join([first, *rest]) if terms(" ".join(rest)) else question
