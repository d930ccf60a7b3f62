"""Which embedder is in use, and the vectors that a passage gets."""

import io
from collections.abc import Sequence

import numpy as np

from homewatt.knowledge.reading.passages import Passage, split_sentences
from homewatt.knowledge.search.port import STORED_FLOAT, Entry
from homewatt.knowledge.search.words import terms
from homewatt.shared.context import Context, RunningService
from homewatt.shared.errors import NewerFormat, Unavailable
from homewatt.shared.models.embedder import (
    Embedder,
    EmbedderSettings,
    Vectors,
    local_embedder,
    why_unavailable,
)
from homewatt.shared.models.settings import ModelSettings
from homewatt.shared.settings import load

_VECTORS_FORMAT = 1
_OPENAI_MODEL, _OPENAI_DIMENSIONS, _OPENAI_BATCH = "text-embedding-3-small", 512, 256


class OpenAiEmbedder:
    name = f"openai/{_OPENAI_MODEL}@{_OPENAI_DIMENSIONS}"

    def __init__(self, api_key: str, url: str) -> None:
        from openai import OpenAI

        self._client = OpenAI(api_key=api_key, base_url=url, timeout=10, max_retries=1)

    def embed(self, texts: Sequence[str]) -> Vectors:
        from openai import OpenAIError

        rows = []
        for start in range(0, len(texts), _OPENAI_BATCH):
            try:
                reply = self._client.embeddings.create(
                    model=_OPENAI_MODEL,
                    input=list(texts[start : start + _OPENAI_BATCH]),
                    dimensions=_OPENAI_DIMENSIONS,
                )
            except OpenAIError as error:
                raise Unavailable(
                    f"OpenAI gave no embeddings ({type(error).__name__}). Check OPENAI_API_KEY "
                    "and the connection."
                ) from error
            rows += [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        vectors = np.array(rows, np.float32)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def _openai(_: RunningService) -> OpenAiEmbedder | None:
    settings = load(ModelSettings)
    key = settings.openai_api_key
    return OpenAiEmbedder(key.get_secret_value(), settings.openai_url) if key else None


def chosen_embedder(ctx: Context) -> tuple[Embedder | None, str | None]:
    """The embedder, or else why there is none."""
    if load(EmbedderSettings).embedder != "openai":
        local = local_embedder()
        return local, None if local else why_unavailable()
    remote = ctx.resource(_openai)
    return remote, None if remote else "HOMEWATT_EMBEDDER is openai, but OPENAI_API_KEY is not set."


def _views(passage: Passage) -> list[str]:
    """A heading that asks a question, as in an FAQ, is the best likeness of a user's."""
    own_heading = split_sentences(passage.heading.rpartition(" › ")[2])
    return [passage.text, *passage.sentences, *(q for q in own_heading if q.endswith("?"))]


def vectors_file(passages: Sequence[Passage], embedder: Embedder) -> bytes:
    views = [_views(passage) for passage in passages]
    vectors = embedder.embed([text for texts in views for text in texts]).astype(STORED_FLOAT)
    file = io.BytesIO()
    np.savez(file, format=_VECTORS_FORMAT, vectors=vectors, counts=[len(t) for t in views])
    return file.getvalue()


def entries_of(edition: str, passages: Sequence[Passage], vectors: bytes | None) -> list[Entry]:
    each: Sequence[Vectors | None] = [None] * len(passages)
    if vectors:
        with np.load(io.BytesIO(vectors)) as file:
            if file["format"] > _VECTORS_FORMAT:
                raise NewerFormat("A document's vectors", int(file["format"]), _VECTORS_FORMAT)
            each = np.split(file["vectors"].astype(np.float32), np.cumsum(file["counts"])[:-1])
    return [
        Entry(edition, number, passage, terms(passage.text), rows)
        for number, (passage, rows) in enumerate(zip(passages, each, strict=True))
    ]
