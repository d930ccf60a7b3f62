"""Kernel ridge regression from a message to its label, on embeddings, terms and signs together.

With no embedding model the same regression runs on the other two.
"""

import hashlib
import logging
import math
import os
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from homewatt.router.understanding.features import gist, signs, terms
from homewatt.router.understanding.intents import ROUTES, Example, Guess, examples
from homewatt.shared import version
from homewatt.shared.domain.language.things import things
from homewatt.shared.models.embedder import Embedder, local_embedder

Floats = NDArray[np.float32]

# Chosen by cross-validation on the examples.
RIDGE = 0.3
MEANING_WEIGHT = 3.0
ROUTE_WEIGHT = 0.5
CONFIDENCE_SCALE = 9.0
BALANCE = 0.25
"""How far a label with few examples is made up to those with many, from 0 to 1."""
_USUAL_EXAMPLES = 50
_ROWS_AT_ONCE = 256  # the kernel is 70 MB, and so would each of its parts be

_ARRAYS = ("rarity", "term_weights", "example_signs", "example_vectors", "example_weights")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Classifier:
    labels: list[str]
    term_rows: dict[str, int]
    rarity: Floats
    term_weights: Floats
    example_signs: Floats
    example_vectors: Floats
    example_weights: Floats
    embedder: Embedder | None

    def guesses(self, message: str) -> list[Guess]:
        """Every intent, likeliest first."""
        by_label = dict(zip(self.labels, self._scores(message).tolist(), strict=True))
        own, topics = dict.fromkeys(ROUTES, 0.0), dict[str, str]()
        topic_odds = defaultdict[str, list[float]](list)
        for label in sorted(by_label, key=by_label.__getitem__):
            intent, _, topics[intent] = label.partition("/")
            own[intent] += by_label[label]
            topic_odds[intent].append(math.exp(CONFIDENCE_SCALE * by_label[label]))
        leads = {intent: odds[-1] / sum(odds) for intent, odds in topic_odds.items()}
        same_route = np.array([[a == b for a in ROUTES.values()] for b in ROUTES.values()])
        scores = np.array(list(own.values()))
        odds = np.exp(CONFIDENCE_SCALE * (scores + ROUTE_WEIGHT * (same_route @ scores)))
        shares = odds / odds.sum()
        ranked = zip(shares.tolist(), (same_route @ shares).tolist(), ROUTES, strict=True)
        return [
            Guess(intent, topics.get(intent, ""), share, route_share, share * leads.get(intent, 1))
            for share, route_share, intent in sorted(ranked, reverse=True)
        ]

    def _scores(self, message: str) -> Floats:
        rows, values = _weighted_terms(terms(message), self.term_rows, self.rarity)
        # For one vector, waking the threads of a matrix product costs more than the product.
        likeness = np.einsum("es,s->e", self.example_signs, _sign_vectors([signs(message)])[0]) ** 2
        if self.embedder:
            [vector] = self.embedder.embed([gist(message)])
            likeness += _likeness(np.einsum("ed,d->e", self.example_vectors, vector))
        scores: Floats = np.einsum("e,el->l", likeness, self.example_weights)
        return scores + values @ self.term_weights[rows]


def fit(taught: Sequence[Example], embedder: Embedder | None) -> Classifier:
    from scipy.linalg import cho_factor, cho_solve
    from scipy.sparse import csr_array

    labels = sorted({example.label for example in taught})
    # All three at once, while the example's outline is still at hand.
    counted, signed, gists = zip(
        *((terms(one.text), signs(one.text), gist(one.text)) for one in taught), strict=True
    )
    term_rows = {term: row for row, term in enumerate(sorted(set().union(*counted)))}
    uses = np.bincount([term_rows[term] for found in counted for term in found])
    rarity = np.sqrt(np.log((1 + len(taught)) / uses)).astype(np.float32)
    rows, values = zip(*(_weighted_terms(f, term_rows, rarity) for f in counted), strict=True)
    starts = np.cumsum([0, *map(len, rows)])
    by_term = csr_array((np.concatenate(values), np.concatenate(rows), starts))
    shown = _sign_vectors(signed)
    vectors = embedder.embed(gists) if embedder else np.empty((0, 0), np.float32)
    kernel, by_example = np.empty((len(taught), len(taught)), np.float32), by_term.T.tocsr()
    for start in range(0, len(taught), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        kernel[some] = (by_term[some] @ by_example).toarray() + (shown[some] @ shown.T) ** 2
        if embedder:
            kernel[some] += _likeness(vectors[some] @ vectors.T)
    kernel[np.diag_indices_from(kernel)] += RIDGE
    wanted = np.array([[one.label == label for label in labels] for one in taught], np.float32)
    wanted *= (_USUAL_EXAMPLES / wanted.sum(axis=0)) ** BALANCE
    # The kernel is symmetric, and its transpose is laid out as LAPACK needs to work in place.
    weights = cho_solve(cho_factor(kernel.T, overwrite_a=True), wanted)
    by_label = by_example @ weights
    return Classifier(labels, term_rows, rarity, by_label, shown, vectors, weights, embedder)


def cached_classifier(embedder: Embedder | None) -> Classifier:
    """Fitted once for these examples and this code, and kept in the user's cache folder."""
    path = _cache_file(embedder.name if embedder else None)
    try:
        with np.load(path) as saved:
            term_rows = {term: row for row, term in enumerate(str(saved["terms"]).split("\n"))}
            arrays = {name: saved[name] for name in _ARRAYS}
            return Classifier(saved["labels"].tolist(), term_rows, embedder=embedder, **arrays)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        classifier = fit(examples(), embedder)
    try:
        _save(classifier, path)
    except OSError as error:
        log.info("The classifier will be fitted again at the next start: %s", error)
    return classifier


def is_cached(embedder_name: str | None) -> bool:
    return os.path.exists(_cache_file(embedder_name))  # noqa: PTH110 (Path's fails if forbidden)


def cache_folder() -> Path:
    return user_cache_path("homewatt", appauthor=False)


def _cache_file(embedder_name: str | None) -> Path:
    return cache_folder() / f"intents-{_fingerprint(embedder_name)}.npz"


def _save(classifier: Classifier, path: Path) -> None:
    arrays = {name: getattr(classifier, name) for name in _ARRAYS}
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        np.savez(draft, labels=classifier.labels, terms="\n".join(classifier.term_rows), **arrays)
    Path(draft.name).chmod(0o644)
    Path(draft.name).replace(path)


def _fingerprint(embedder_name: str | None) -> str:
    taught = (version(), embedder_name, examples(), things())
    digest = hashlib.sha256(repr(taught).encode())
    for module in ("classifier.py", "features.py", "mood.py", "signs.toml", "lookups/words.toml"):
        digest.update((files(__package__) / module).read_bytes())
    return digest.hexdigest()[:16]


def _weighted_terms(
    found: dict[str, float], term_rows: dict[str, int], rarity: Floats
) -> tuple[NDArray[np.intp], Floats]:
    known = [term for term in found if term in term_rows]
    rows = np.array([term_rows[term] for term in known], np.intp)
    values = np.array([found[term] for term in known], np.float32) * rarity[rows]
    return rows, values / max(float(np.linalg.norm(values)), 1e-9)


def _sign_vectors(signed: Sequence[list[bool]]) -> Floats:
    shown = np.array(signed, np.float32)
    return np.asarray(shown / np.sqrt(1 + shown.sum(axis=1, keepdims=True)))


def _likeness(cosines: Floats) -> Floats:
    return np.asarray(MEANING_WEIGHT * np.exp(cosines - 1))


def intent_classifier(_: object = None) -> Classifier:
    """The best that can be had, however long it takes. An image calls this as it is built."""
    return cached_classifier(local_embedder())
