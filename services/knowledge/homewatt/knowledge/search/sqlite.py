"""The Search port on SQLite: FTS5 for words, and exact vector search in memory."""

import json
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from homewatt.knowledge.reading.passages import Passage
from homewatt.knowledge.search.port import STORED_FLOAT, Entry, unpacked_vectors
from homewatt.shared.embedded.database import Database
from homewatt.shared.models.embedder import Vectors

FILE_NAME = "search.sqlite3"
_SPAN = 1 << 20  # an entry's id is its edition's id times this, plus its number
_MOST_CACHED_BYTES = 128_000_000
_FORMAT_1 = [
    """CREATE TABLE editions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
       owner TEXT NOT NULL, entries INTEGER NOT NULL, dimensions INTEGER NOT NULL,
       passage_vectors BLOB NOT NULL)""",
    "CREATE INDEX editions_by_owner ON editions (owner)",
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, passage TEXT NOT NULL, vectors BLOB NOT NULL)",
    "CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'ascii')",
]
_NAMED = "FROM editions WHERE name IN (SELECT value FROM json_each(?))"
_HOLDING = f"FROM words WHERE words MATCH ? AND rowid / {_SPAN} IN (SELECT id {_NAMED})"


class SqliteSearch:
    name = "SQLite"

    def __init__(self, folder: Path | None) -> None:
        """With no folder, the index lasts as long as this object."""
        self._temporary = TemporaryDirectory(prefix="homewatt-") if folder is None else None
        path = Path(self._temporary.name if self._temporary else str(folder)) / FILE_NAME
        self._database = Database(path, [_FORMAT_1])
        self._matrices: OrderedDict[str, Vectors] = OrderedDict()
        self._caching = threading.Lock()

    def put(self, owner: str, entries: Sequence[Entry]) -> None:
        first = entries[0]
        matrix = np.array([e.vectors[0] for e in entries if e.vectors is not None], STORED_FLOAT)
        with self._database.transaction() as db:
            added = db.execute(
                "INSERT OR IGNORE INTO editions VALUES (NULL, ?, ?, ?, ?, ?)",
                (first.edition, owner, len(entries), first.dimensions, matrix.tobytes()),
            )
            if not added.rowcount or not added.lastrowid:
                return
            start = added.lastrowid * _SPAN
            db.executemany(
                "INSERT INTO entries VALUES (?, ?, ?)",
                (
                    (start + e.number, e.passage.model_dump_json(), e.packed_vectors())
                    for e in entries
                ),
            )
            db.executemany(
                "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                ((start + entry.number, " ".join(entry.terms)) for entry in entries),
            )

    def remove(self, editions: Sequence[str]) -> None:
        names = [json.dumps(editions)]
        with self._database.transaction() as db:
            for (edition_id,) in db.execute(f"SELECT id {_NAMED}", names).fetchall():
                span = (edition_id * _SPAN, (edition_id + 1) * _SPAN - 1)
                db.execute("DELETE FROM entries WHERE id BETWEEN ? AND ?", span)
                db.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", span)
            db.execute(f"DELETE {_NAMED}", names)
            db.execute("INSERT INTO words (words) VALUES ('optimize')")  # else the words linger
        with self._database.reading() as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with self._caching:
            for edition in editions:
                self._matrices.pop(edition, None)

    def editions(self, owner: str) -> dict[str, int]:
        with self._database.reading() as db:
            return dict(db.execute("SELECT name, entries FROM editions WHERE owner = ?", [owner]))

    def frequencies(self, editions: Sequence[str], terms: Sequence[str]) -> dict[str, int]:
        names, counting = json.dumps(editions), f"SELECT count(*) {_HOLDING}"
        with self._database.reading() as db:
            return {t: db.execute(counting, (_any_of([t]), names)).fetchone()[0] for t in terms}

    def matching(self, editions: Sequence[str], terms: Sequence[str], limit: int) -> list[Entry]:
        if not terms:
            return []
        with self._database.reading() as db:
            best = db.execute(
                f"SELECT rowid {_HOLDING} ORDER BY bm25(words) LIMIT ?",
                (_any_of(terms), json.dumps(editions), limit),
            )
            return _entries(db, [entry_id for (entry_id,) in best])

    def nearest(self, editions: Sequence[str], vector: Vectors, limit: int) -> list[Entry]:
        with self._database.reading() as db:
            found = db.execute(f"SELECT id, name {_NAMED}", [json.dumps(editions)]).fetchall()
            if not found:
                return []
            # Unlike @, einsum starts no threads, which would cost more than they save here.
            scores = [
                np.einsum("nd,d->n", self._matrix(db, n, len(vector)), vector) for _, n in found
            ]
            ids = [row[0] * _SPAN + np.arange(len(s)) for row, s in zip(found, scores, strict=True)]
            best = np.argsort(-np.concatenate(scores))[:limit]
            return _entries(db, np.concatenate(ids)[best].tolist())

    def _matrix(self, db: sqlite3.Connection, edition: str, dimensions: int) -> Vectors:
        with self._caching:
            if edition not in self._matrices:
                row = db.execute(f"SELECT passage_vectors {_NAMED}", [json.dumps([edition])])
                packed = np.frombuffer((row.fetchone() or [b""])[0], STORED_FLOAT)
                matrix = packed.reshape(-1, dimensions).astype(np.float32)
                if not len(matrix):  # it was removed a moment ago
                    return matrix
                while sum(kept.nbytes for kept in self._matrices.values()) > _MOST_CACHED_BYTES:
                    self._matrices.popitem(last=False)
                self._matrices[edition] = matrix
            self._matrices.move_to_end(edition)
            return self._matrices[edition]

    def close(self) -> None:
        self._database.close()
        if self._temporary:
            self._temporary.cleanup()


def _any_of(terms: Sequence[str]) -> str:
    """Quoted, so that no word is read as FTS5's syntax."""
    return " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)


def _entries(db: sqlite3.Connection, ids: list[int]) -> list[Entry]:
    rows = db.execute(
        f"""SELECT name, entries.id % {_SPAN}, passage, terms, vectors, dimensions
            FROM json_each(?) AS wanted
            CROSS JOIN entries ON entries.id = wanted.value
            CROSS JOIN words ON words.rowid = entries.id
            CROSS JOIN editions ON editions.id = entries.id / {_SPAN}
            ORDER BY wanted.key""",
        [json.dumps(ids)],
    )
    return [
        Entry(name, number, Passage.model_validate_json(text), terms.split(), unpacked_vectors(*v))
        for name, number, text, terms, *v in rows
    ]
