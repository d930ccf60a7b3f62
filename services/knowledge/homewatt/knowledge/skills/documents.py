"""Adding, listing, reading, replacing and deleting a home's documents."""

import datetime
import hashlib
import re
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from homewatt.knowledge import documents
from homewatt.knowledge.documents import Document, DocumentQueued, DocumentRemoved
from homewatt.shared.clock import new_id
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeDeleted
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, NotFound
from homewatt.shared.records import Delete, Found, Put, until_committed, version_of
from homewatt.shared.results import Result
from homewatt.shared.skills import (
    Download,
    HomeExport,
    Input,
    Nothing,
    Pollable,
    Upload,
    listener,
    skill,
)

MOST_DOCUMENTS = 500

Category = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=40)]


class NewDocument(Input):
    file: Upload
    name: str | None = Field(None, max_length=300, description="By default, the file's.")
    title: str | None = Field(None, max_length=200, description="By default, the document's own.")
    date: datetime.date | None = Field(None, description="When it was written.")
    category: Category | None = Field(None, description="A label to search by, such as rates.")


class AddDocument(NewDocument):
    replace: bool = Field(False, description="Take the place of a document of the same name.")


class ReplaceDocument(NewDocument):
    id: str


class DocumentId(Input):
    id: str


class PageOfDocument(DocumentId):
    page: int | None = Field(None, ge=1, description="Without it, the whole document.")


class DocumentView(Pollable):
    id: str
    name: str
    title: str
    kind: str
    category: str | None
    date: datetime.date | None = Field(description="When it was written, if that is known.")
    added: datetime.date
    size_bytes: int
    pages: int | None
    passages: int
    status: Literal["indexing", "ready", "keywords_only"]
    embedder: str | None
    notes: list[str]


class Library(Result):
    documents: list[DocumentView]
    search: Literal["hybrid", "keywords_only"]
    embedder: str | None
    index: str


class PassageText(BaseModel):
    number: int
    page: int | None
    heading: str
    text: str


class DocumentText(BaseModel):
    id: str
    title: str
    passages: list[PassageText]


class DeletedDocument(BaseModel):
    deleted: str


@skill("write", "POST /v1/homes/{home}/documents")
def add_document(ctx: Context, new: AddDocument) -> DocumentView:
    """Add a PDF, Markdown, text or HTML file. The reply is 202 until it is indexed."""
    stored = ctx.records.all(Document, documents.PREFIX)
    sha256 = hashlib.sha256(new.file.content).hexdigest()
    if same := next((found for found in stored if found.value.sha256 == sha256), None):
        if new.title or new.date or new.category:
            return _store(ctx, new, same)
        return _view(ctx, same.value, f"It was here already, as {same.value.name}.")
    namesakes = [found for found in stored if found.value.name == _name(new)]
    if namesakes and new.replace:
        return _store(ctx, new, namesakes[-1])
    if len(stored) >= MOST_DOCUMENTS:
        raise Conflict(f"A home can keep {MOST_DOCUMENTS} documents. Delete one first.")
    added = _store(ctx, new, None)
    if namesakes:
        added.notes.append("Another document has this name; both are kept. `replace` swaps them.")
    return added


@skill("write", "PUT /v1/homes/{home}/documents/{id}")
def replace_document(ctx: Context, new: ReplaceDocument) -> DocumentView:
    """Put a new file in a document's place. If it cannot be read, the old one stays."""
    return _store(ctx, new, documents.find_document(ctx, new.id))


def _name(new: NewDocument) -> str:
    return "".join(filter(str.isprintable, new.name or new.file.name)).strip() or "document"


def _store(ctx: Context, new: NewDocument, old: Found[Document] | None) -> DocumentView:
    from homewatt.knowledge.reading.blocks import tidy
    from homewatt.knowledge.reading.isolated import read_within_limits

    kind, contents, passages = read_within_limits(new.file.name, new.file.content)
    document = Document(
        id=old.value.id if old else new_id(),
        revision=new_id(),
        name=_name(new),
        title=(tidy(new.title or "") or contents.title or _name(new))[:200],
        kind=kind,
        category=new.category or (old.value.category if old else None),
        date=new.date or contents.date,
        added=ctx.today,
        sha256=hashlib.sha256(new.file.content).hexdigest(),
        size_bytes=len(new.file.content),
        pages=contents.pages,
        passages=len(passages),
        notes=list(contents.notes),
        queued_at=ctx.runtime.now(),
    )
    documents.save_files(ctx, document, new.file.content, passages)

    def commit() -> None:
        found = documents.find_document(ctx, document.id) if old else None
        replaced = [DocumentRemoved(folder=found.value.folder)] if found else []
        put = Put(document.key, document, version_of(found))
        ctx.commit(put, DocumentQueued(id=document.id), *replaced)

    try:
        until_committed(commit)
    except (NotFound, Conflict):
        documents.delete_files(ctx, document.folder)
        raise
    return _view(ctx, document)


def _view(ctx: Context, document: Document, *notes: str) -> DocumentView:
    waiting = document.indexing and ctx.runtime.now() - document.queued_at < documents.PATIENCE
    return DocumentView(
        **document.model_dump(include=set(DocumentView.model_fields) - {"notes"}),
        status="indexing" if waiting else "ready" if document.embedder else "keywords_only",
        notes=[*document.notes, *filter(None, [document.problem]), *notes],
        poll_at=f"/v1/homes/{ctx.home.name}/documents/{document.id}" if waiting else None,
    )


@skill("read", "GET /v1/homes/{home}/documents", model=True, mcp=True)
def list_documents(ctx: Context, _: Nothing) -> Library:
    """List the home's documents, and the state of their search index."""
    from homewatt.knowledge.indexing import queue_outdated, search_index
    from homewatt.knowledge.search.embedding import chosen_embedder

    stored = documents.all_documents(ctx)
    embedder, problem = chosen_embedder(ctx)
    queue_outdated(ctx, stored, embedder)
    passages = wording.count(sum(document.passages for document in stored), "passage")
    return Library(
        summary=f"This home has {wording.count(len(stored), 'document')}, in {passages}."
        if stored
        else "This home has no documents yet. Add one, such as a lease or a manual.",
        notes=[f"Only keywords are searched. {problem}"] if problem else [],
        documents=[_view(ctx, document) for document in stored],
        search="hybrid" if embedder else "keywords_only",
        embedder=embedder.name if embedder else None,
        index=ctx.resource(search_index).name,
    )


@skill("read", "GET /v1/homes/{home}/documents/{id}")
def get_document(ctx: Context, which: DocumentId) -> DocumentView:
    """One document's details. The reply is 202 until it is indexed."""
    view = _view(ctx, documents.find_document(ctx, which.id).value)
    if view.status == "keywords_only":
        from homewatt.knowledge.search.embedding import chosen_embedder

        _, problem = chosen_embedder(ctx)
        if problem:
            view.notes.append(f"Only keywords are searched. {problem}")
    return view


@skill("read", "GET /v1/homes/{home}/documents/{id}/passages")
def read_passages(ctx: Context, which: PageOfDocument) -> DocumentText:
    """A document's text, or one page's: what surrounds a cited passage."""
    document = documents.find_document(ctx, which.id).value
    if which.page and which.page > (document.pages or 0):
        pages = wording.count(document.pages, "page") if document.pages else "no page numbers"
        raise NotFound(f"{document.name} has {pages}. Leave `page` out to read it all.")
    passages = [
        PassageText(number=number, page=passage.page, heading=passage.heading, text=passage.body)
        for number, passage in enumerate(documents.stored_passages(ctx, document))
        if which.page in (None, passage.page)
    ]
    return DocumentText(id=document.id, title=document.title, passages=passages)


@skill("read", "GET /v1/homes/{home}/documents/{id}/file")
def download_document(ctx: Context, which: DocumentId) -> Download:
    """The file as it was added."""
    document = documents.find_document(ctx, which.id).value
    content = documents.stored_original(ctx, document)
    if content is None:
        raise NotFound(f"The file of {document.name} is gone. Add it again.")
    # Never text/html: a browser would run an uploaded page as part of this site.
    media_type = "application/pdf" if document.kind == "pdf" else "application/octet-stream"
    return Download(name=_file_name(document), media_type=media_type, content=content)


def _file_name(document: Document) -> str:
    return re.sub(r"[^\w. -]+", "_", document.name)[-120:].strip(". ")


@skill("write", "DELETE /v1/homes/{home}/documents/{id}")
def delete_document(ctx: Context, which: DocumentId) -> DeletedDocument:
    """Delete a document, with its passages and vectors."""

    def delete() -> None:
        found = documents.find_document(ctx, which.id)
        ctx.commit(Delete(found.key, found.version), DocumentRemoved(folder=found.value.folder))

    until_committed(delete)
    return DeletedDocument(deleted=which.id)


@listener
def index_queued_document(ctx: Context, event: DocumentQueued) -> None:
    from homewatt.knowledge.indexing import index_document

    index_document(ctx, event.id)


@listener
def clear_removed_document(ctx: Context, event: DocumentRemoved) -> None:
    from homewatt.knowledge.indexing import drop_unused

    documents.delete_files(ctx, event.folder)
    drop_unused(ctx)


@listener
def clear_deleted_home(ctx: Context, _: HomeDeleted) -> None:
    from homewatt.knowledge.indexing import drop_home

    drop_home(ctx)


@HomeExport
def original_documents(ctx: Context) -> dict[str, bytes]:
    return {
        f"documents/{document.id}/{_file_name(document)}": content
        for document in documents.all_documents(ctx)
        if (content := documents.stored_original(ctx, document))
    }
