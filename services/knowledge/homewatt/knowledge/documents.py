"""A home's documents as they are stored: a record each, and blobs for the file and its passages."""

import datetime
import hashlib
import json
from typing import Literal

from pydantic import AwareDatetime, BaseModel

from homewatt.knowledge.reading.passages import Passage
from homewatt.shared.context import Context
from homewatt.shared.errors import NewerFormat, NotFound, Unavailable
from homewatt.shared.messages import Event
from homewatt.shared.records import Found
from homewatt.shared.stored import Stored

PREFIX = "document/"
PATIENCE = datetime.timedelta(minutes=15)
"""How long indexing is waited for, and how long before a failed attempt is made again."""

_PASSAGES_FORMAT = 1


class Document(Stored):
    id: str
    revision: str
    name: str
    title: str
    kind: Literal["pdf", "html", "markdown", "text"]
    category: str | None
    date: datetime.date | None
    added: datetime.date
    sha256: str
    size_bytes: int
    pages: int | None
    passages: int
    notes: list[str]
    embedder: str | None = None
    queued_at: AwareDatetime
    indexing: bool = True
    problem: str | None = None

    @property
    def key(self) -> str:
        return PREFIX + self.id

    @property
    def folder(self) -> str:
        return f"documents/{self.id}/{self.revision}/"

    @property
    def edition(self) -> str:
        return digest(self.revision, self.embedder)

    @property
    def vectors_key(self) -> str:
        return f"{self.folder}vectors-{self.edition}.npz"


class DocumentQueued(Event):
    """A document needs indexing: it is new, or was indexed with another embedder."""

    id: str


class DocumentRemoved(Event):
    """A version of a document was deleted or replaced, and its files can go."""

    folder: str


class _Passages(BaseModel):
    format: int = _PASSAGES_FORMAT
    passages: list[Passage]


def digest(*parts: str | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def all_documents(ctx: Context) -> list[Document]:
    return [found.value for found in ctx.records.all(Document, PREFIX)]


def find_document(ctx: Context, document_id: str) -> Found[Document]:
    if found := ctx.records.find(Document, PREFIX + document_id):
        return found
    raise NotFound(f"This home has no document {document_id[:80]!r}. Check the list of documents.")


def save_files(ctx: Context, document: Document, original: bytes, passages: list[Passage]) -> None:
    stored = _Passages(passages=passages).model_dump_json().encode()
    try:
        ctx.blobs.put(document.folder + "original", original)
        ctx.blobs.put(document.folder + "passages.json", stored)
    except Unavailable:  # such as a full disk, whose last room it must not keep
        delete_files(ctx, document.folder)
        raise


def delete_files(ctx: Context, folder: str) -> None:
    for key in ctx.blobs.keys(folder):
        ctx.blobs.delete(key)


def stored_original(ctx: Context, document: Document) -> bytes | None:
    return ctx.blobs.get(document.folder + "original")


def stored_passages(ctx: Context, document: Document) -> list[Passage]:
    """Empty if the document has just been deleted."""
    content = ctx.blobs.get(document.folder + "passages.json")
    if content is None:
        return []
    stored = json.loads(content)
    if stored["format"] > _PASSAGES_FORMAT:
        raise NewerFormat(document.name, stored["format"], _PASSAGES_FORMAT)
    return _Passages.model_validate(stored).passages
