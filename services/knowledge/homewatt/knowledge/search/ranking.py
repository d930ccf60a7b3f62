"""Ranking: the index proposes passages by words and by meaning, and one score fuses the two.

A passage's vector blurs its many points together, while one sentence's lacks the context. The
mean of the two similarities ranks better than either, and words then settle close calls. Scores
are fused rather than ranks, so that they can also say when nothing answers.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from homewatt.knowledge.search.port import Entry, Search
from homewatt.knowledge.search.words import names_in, spelled_out, terms
from homewatt.shared.models.embedder import Vectors

ANSWERS = 0.3
"""The least that the best passage must score."""
ANSWERS_DESPITE_A_STRANGE_NAME = 0.55
"""The least if the question names a brand, place or model that no passage does."""

_FURTHER_PASSAGES = 0.2
_BY_WORDS, _BY_MEANING = 40, 100  # how many passages each search proposes
_WORD_WEIGHT, _NAME_WEIGHT = 0.05, 0.1
_ALL_THE_WORDS = 0.9
_MOST_TERMS = 32
_K1, _B, _USUAL_TERMS = 1.2, 0.75, 55  # BM25's usual constants, and a usual passage's length
_PRIOR_PASSAGES = 10  # or in a very short document every word would count as common


@dataclass(frozen=True)
class Edition:
    name: str
    passages: int
    embedder: str | None


@dataclass(frozen=True)
class Question:
    text: str
    vector: Vectors | None = None
    embedder: str | None = None


@dataclass(frozen=True)
class Hit:
    entry: Entry
    score: float
    weights: dict[str, float]
    """Each of the question's terms, by its share of their rarity."""
    similarities: list[float] | None
    """Of each sentence to the question."""
    likeness: float | None = None
    """The part of the score that comes from meaning."""

    def sentence_scores(self) -> list[float]:
        shares = [
            sum(self.weights.get(term, 0) for term in set(terms(sentence)))
            for sentence in self.entry.passage.sentences
        ]
        if self.similarities is None:
            return shares
        return [near + 0.25 * share for near, share in zip(self.similarities, shares, strict=True)]


def ranked(
    index: Search,
    editions: Sequence[Edition],
    question: Question,
    most: int,
    least: float = ANSWERS,
) -> list[Hit]:
    """Best first, and empty if nothing answers."""
    names = [edition.name for edition in editions]
    asked = list(dict.fromkeys(terms(spelled_out(question.text))))[:_MOST_TERMS]
    if not names or not asked:
        return []
    counts = index.frequencies(names, asked)
    total = sum(edition.passages for edition in editions) + _PRIOR_PASSAGES
    rarity = {term: math.log(1 + (total - n + 0.5) / (n + 0.5)) for term, n in counts.items()}
    weights = {term: value / sum(rarity.values()) for term, value in rarity.items()}
    proper = names_in(question.text) & set(asked)

    candidates = index.matching(names, [term for term in asked if counts[term]], _BY_WORDS)
    comparable = [edition.name for edition in editions if edition.embedder == question.embedder]
    if question.vector is not None and comparable:
        candidates += index.nearest(comparable, question.vector, _BY_MEANING)
    hits = [
        _scored(entry, weights, proper, question.vector if entry.edition in comparable else None)
        for entry in {(entry.edition, entry.number): entry for entry in candidates}.values()
    ]
    hits.sort(key=lambda hit: (-hit.score, hit.entry.edition, hit.entry.number))
    strange = any(not counts[name] for name in proper)
    if not hits or hits[0].score < (ANSWERS_DESPITE_A_STRANGE_NAME if strange else least):
        return []
    return [hit for hit in hits[:most] if hit.score >= _FURTHER_PASSAGES]


def _scored(
    entry: Entry, weights: dict[str, float], names: set[str], vector: Vectors | None
) -> Hit:
    held, sentences = Counter(entry.terms), entry.passage.sentences
    damping = _K1 * (1 - _B + _B * len(entry.terms) / _USUAL_TERMS)
    words = sum(w * held[t] * (_K1 + 1) / (held[t] + damping) for t, w in weights.items())
    named = _NAME_WEIGHT * len(names & held.keys()) / max(len(names), 1)
    if vector is None or entry.vectors is None:
        return Hit(entry, 0.17 + 0.4 * words + named, weights, None)
    similarity = (entry.vectors @ vector).tolist()
    alike = likeness(entry.vectors, vector)
    score = alike + _WORD_WEIGHT * words + named
    if sum(weight for term, weight in weights.items() if held[term]) > _ALL_THE_WORDS:
        # Whatever the vectors say, which make little of a code or a rare word.
        score = max(score, ANSWERS) + _WORD_WEIGHT * words
    return Hit(entry, score, weights, similarity[1 : 1 + len(sentences)], alike)


def likeness(passage: Vectors, question: Vectors) -> float:
    """The mean of the whole passage's similarity and its best sentence's."""
    similarity = passage @ question
    return float(similarity[0] + similarity[1:].max()) / 2
