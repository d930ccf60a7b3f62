"""Keeping the search index in step with the stored documents and the guide."""

import threading
from contextlib import suppress
from functools import lru_cache

from homewatt.knowledge.documents import (
    PATIENCE,
    PREFIX,
    Document,
    DocumentQueued,
    all_documents,
    digest,
    stored_passages,
)
from homewatt.knowledge.guide.topics import guide_passages, guide_revision
from homewatt.knowledge.search.embedding import chosen_embedder, entries_of, vectors_file
from homewatt.knowledge.search.port import Search
from homewatt.knowledge.search.ranking import Edition
from homewatt.knowledge.search.sqlite import SqliteSearch
from homewatt.knowledge.settings import SearchSettings
from homewatt.shared.context import Context, RunningService
from homewatt.shared.errors import Unavailable, VersionConflict
from homewatt.shared.models.embedder import Embedder
from homewatt.shared.records import Put
from homewatt.shared.settings import load

_GUIDE_OWNER = "guide"

_embedding_guide = threading.Lock()  # questions that arrive together share the one result


def search_index(runtime: RunningService) -> Search:
    settings = load(SearchSettings)
    if settings.opensearch_url is None:
        return SqliteSearch(runtime.ports.data_folder)
    try:
        from homewatt.knowledge.search.opensearch import OpenSearchSearch
    except ImportError as error:
        raise Unavailable(
            "HOMEWATT_OPENSEARCH_URL is set, but its client is missing. Install homewatt[aws]."
        ) from error
    url = settings.opensearch_url.get_secret_value()
    return OpenSearchSearch(url, settings.opensearch_index, settings.opensearch_region)


def index_document(ctx: Context, document_id: str) -> None:
    """Embed a document and make it searchable. With no embedder, its words still are."""
    found = ctx.records.find(Document, PREFIX + document_id)
    if found is None or not found.value.indexing:
        return
    before, (embedder, _) = found.value, chosen_embedder(ctx)
    after = before.model_copy(update={"indexing": False, "problem": None})
    if embedder and (passages := stored_passages(ctx, before)):
        try:
            vectors = vectors_file(passages, embedder)
            after.embedder = embedder.name
            ctx.blobs.put(after.vectors_key, vectors)
        except Unavailable as failure:
            after.problem = failure.detail
    with suppress(Unavailable):  # the next search puts it in, or says why it cannot
        _put(ctx, after)
    with suppress(VersionConflict):  # it was deleted, replaced or indexed meanwhile
        ctx.commit(Put(after.key, after, found.version))
    current = ctx.records.get(Document, after.key)
    for key in {before.vectors_key, after.vectors_key} - {current and current.vectors_key}:
        ctx.blobs.delete(key)
    with suppress(Unavailable):
        drop_unused(ctx)


def _put(ctx: Context, document: Document) -> None:
    passages = stored_passages(ctx, document)
    vectors = ctx.blobs.get(document.vectors_key) if document.embedder else None
    if passages and (vectors or not document.embedder):
        entries = entries_of(document.edition, passages, vectors)
        ctx.resource(search_index).put(ctx.home.id, entries)


def drop_unused(ctx: Context) -> None:
    index = ctx.resource(search_index)
    if unused := index.editions(ctx.home.id).keys() - {d.edition for d in all_documents(ctx)}:
        index.remove(sorted(unused))


def drop_home(ctx: Context) -> None:
    index = ctx.resource(search_index)
    if editions := index.editions(ctx.home.id):
        index.remove(sorted(editions))


def document_editions(ctx: Context, documents: list[Document]) -> list[Edition]:
    """Put in whatever the index lacks: it may be new, lost, or another process's."""
    held = ctx.resource(search_index).editions(ctx.home.id) if documents else {}
    for document in documents:
        if held.get(document.edition) != document.passages:
            _put(ctx, document)
    return [Edition(d.edition, d.passages, d.embedder) for d in documents]


def queue_outdated(ctx: Context, documents: list[Document], embedder: Embedder | None) -> None:
    """Index again whatever another embedder indexed, or none."""
    for document in documents:
        is_waiting = (document.indexing or document.problem) and not overdue(ctx, document)
        if embedder is None or document.embedder == embedder.name or is_waiting:
            continue
        found = ctx.records.find(Document, document.key)
        if found and found.value == document:
            document.indexing, document.queued_at = True, ctx.runtime.now()
            with suppress(VersionConflict):
                ctx.commit(Put(found.key, document, found.version), DocumentQueued(id=document.id))


def overdue(ctx: Context, document: Document) -> bool:
    """By the host's clock, because a sandbox's stands still."""
    return ctx.runtime.now() - document.queued_at > PATIENCE


@lru_cache(maxsize=1)
def _guide_vectors(embedder: Embedder) -> bytes:
    return vectors_file(guide_passages(), embedder)


def guide_edition(ctx: Context, embedder: Embedder | None) -> Edition:
    """The guide is embedded once for each wording and embedder, and shared by all homes."""
    passages, embedder_name = guide_passages(), embedder.name if embedder else None
    edition = Edition(digest(guide_revision(), embedder_name), len(passages), embedder_name)
    index = ctx.resource(search_index)
    if index.editions(_GUIDE_OWNER).get(edition.name) != edition.passages:
        blobs, key = ctx.in_home(None).blobs, f"guide/vectors-{edition.name}.npz"
        vectors = blobs.get(key)
        if embedder and vectors is None:
            with _embedding_guide:
                vectors = _guide_vectors(embedder)
            blobs.put(key, vectors)
        index.put(_GUIDE_OWNER, entries_of(edition.name, passages, vectors))
    return edition
