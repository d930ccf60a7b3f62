"""A search of 10,000 passages, from the request to the reply, the question's embedding included.

    python -m benchmarks.bench_search

It uses SQLite, or OpenSearch if HOMEWATT_OPENSEARCH_URL is set. The passages are sentences of the
guide, drawn at random, so common words match thousands of them. Embedding them all would take
minutes: each sentence is embedded once, and a passage gets the mean of its sentences' vectors.
"""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from homewatt.knowledge import documents
from homewatt.knowledge.guide.topics import guide_passages, guide_sections
from homewatt.knowledge.reading.passages import Passage
from homewatt.knowledge.search.embedding import vectors_file
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.models.embedder import Embedder, Vectors, local_embedder, why_unavailable
from homewatt.shared.records import Put
from tests.harness import Harness

DOCUMENTS, PASSAGES_EACH, SENTENCES_EACH = 50, 200, 6
TARGET_MS = 50


class SentenceMeans:
    def __init__(self, embedder: Embedder, sentences: list[str]) -> None:
        self.name = embedder.name
        self._known = dict(zip(sentences, embedder.embed(sentences), strict=True))

    def embed(self, texts: Sequence[str]) -> Vectors:
        sums = np.array([sum(self._known[line] for line in text.splitlines()) for text in texts])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def store_documents(ctx: Context, embedder: Embedder) -> None:
    sentences = [text.strip() for passage in guide_passages() for text in passage.sentences]
    began = time.process_time()
    means, random = SentenceMeans(embedder, sentences), np.random.default_rng(0)
    print(f"embedding: {len(sentences) / (time.process_time() - began):.0f} sentences a CPU second")
    for number in range(DOCUMENTS):
        drawn = random.integers(len(sentences), size=(PASSAGES_EACH, SENTENCES_EACH))
        passages = [
            Passage(page=1, heading="", sentences=[f"{sentences[n]}\n" for n in row])
            for row in drawn
        ]
        document = documents.Document(
            id=new_id(),
            revision=new_id(),
            name=f"{number}.txt",
            title=str(number),
            kind="text",
            category=None,
            date=None,
            added=ctx.today,
            sha256="",
            size_bytes=0,
            pages=1,
            passages=len(passages),
            notes=[],
            embedder=means.name,
            queued_at=ctx.now,
            indexing=False,
        )
        documents.save_files(ctx, document, b"", passages)
        ctx.blobs.put(document.vectors_key, vectors_file(passages, means))
        ctx.commit(Put(document.key, document))


def main() -> None:
    embedder = local_embedder()
    if embedder is None:
        raise SystemExit(why_unavailable())
    questions = [section.questions[0] for section in guide_sections()]
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(Path(folder), ("knowledge",))
        search = f"{harness.home()}/search"
        store_documents(harness.context("knowledge"), embedder)
        began = time.perf_counter()
        harness.api.get(search, {"q": questions[0]})
        print(f"rebuilding the index from stored vectors: {time.perf_counter() - began:.1f} s")
        times_ms, answered, began_cpu = [], 0, time.process_time()
        for question in questions:
            began = time.perf_counter()
            answered += bool(harness.api.get(search, {"q": question})["passages"])
            times_ms.append(1000 * (time.perf_counter() - began))
        cpu_ms = 1000 * (time.process_time() - began_cpu) / len(questions)
        harness.host.close()
    median, slow = np.percentile(times_ms, [50, 95])
    print(
        f"search of {DOCUMENTS * PASSAGES_EACH:,} passages: median {median:.1f} ms, p95 {slow:.1f} "
        f"ms, {cpu_ms:.1f} ms of CPU ({answered} of {len(questions)} questions answered); target "
        f"under {TARGET_MS} ms: {'met' if slow < TARGET_MS else 'missed'}"
    )


if __name__ == "__main__":
    main()
