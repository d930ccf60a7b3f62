"""The Search port: an index that can always be rebuilt from the stored documents.

Its unit is the edition: one version of one document, under one embedder. An edition never changes,
and a query names the editions that it may see, so no home reaches another's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from homewatt.knowledge.reading.passages import Passage
from homewatt.shared.models.embedder import Vectors

STORED_FLOAT = np.dtype("<f2")


@dataclass(frozen=True)
class Entry:
    edition: str
    number: int
    passage: Passage
    terms: list[str]
    vectors: Vectors | None
    """The whole passage's, then each sentence's, then any for questions in its heading."""

    def packed_vectors(self) -> bytes:
        return b"" if self.vectors is None else self.vectors.astype(STORED_FLOAT).tobytes()

    @property
    def dimensions(self) -> int:
        return 0 if self.vectors is None else int(self.vectors.shape[1])


def unpacked_vectors(packed: bytes, dimensions: int) -> Vectors | None:
    if not dimensions:
        return None
    return np.frombuffer(packed, STORED_FLOAT).reshape(-1, dimensions).astype(np.float32)


class Search(Protocol):
    name: str

    def put(self, owner: str, entries: Sequence[Entry]) -> None:
        """All of one edition's entries. They are searchable on return; repeating is harmless."""

    def remove(self, editions: Sequence[str]) -> None: ...

    def editions(self, owner: str) -> dict[str, int]:
        """How many entries each of the owner's editions has."""

    def frequencies(self, editions: Sequence[str], terms: Sequence[str]) -> dict[str, int]:
        """How many entries hold each term."""

    def matching(self, editions: Sequence[str], terms: Sequence[str], limit: int) -> list[Entry]:
        """Entries with any of the terms, best first by BM25."""

    def nearest(self, editions: Sequence[str], vector: Vectors, limit: int) -> list[Entry]:
        """Best first, by the vector of the whole passage. The editions must have vectors."""

    def close(self) -> None: ...
