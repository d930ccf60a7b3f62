"""What every reader gives: a document as headings, paragraphs and table rows."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from homewatt.shared.errors import TooLarge

MOST_CHARACTERS = 2_000_000
SOFT_HYPHEN = "\u00ad"
# "(30) days" can start a line in a contract, so brackets make a bullet only before a capital.
BULLET = re.compile(
    r"\s{0,40}(?:[•▪◦‣●■\uf0b7\uf0a7]\s*|[-–*+]\s+|\d{1,2}[.)]\s+(?=\D)|\((?:\d\d?|[a-z])\)\s+(?=[A-Z]))"
)
CELL_MARK = " | "
ENDS_SENTENCE = re.compile(r"[.!?:][\"”’)*\d]{0,2}$")

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\ud800-\uf8ff\ufeff]")
_BROKEN_WORD = re.compile(rf"\b(\w{{1,40}})(?:{SOFT_HYPHEN}\n?|-\n)(\w+)")


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "row"]
    text: str
    page: int | None = None
    level: float = 0
    """Of a heading: it lies under the last heading of a lower level."""


@dataclass(frozen=True)
class Contents:
    blocks: list[Block]
    title: str | None = None
    date: datetime.date | None = None
    pages: int | None = None
    notes: tuple[str, ...] = ()


def too_long() -> TooLarge:
    return TooLarge(
        f"This document is over the limit of {MOST_CHARACTERS:,} characters. Split it, or add "
        "only the part you need."
    )


def within_limit(blocks: Iterable[Block]) -> list[Block]:
    """Counted as they come: a table's rows repeat its header, so a short file can swell."""
    kept, characters = [], 0
    for block in blocks:
        characters += len(block.text)
        if characters > MOST_CHARACTERS:
            raise too_long()
        kept.append(block)
    return kept


def tidy(text: str) -> str:
    """On one line, with nothing invisible."""
    if not text.isascii():  # word by word, because a long run of accents takes quadratic time
        text = re.sub(r"\S{1,200}", lambda word: unicodedata.normalize("NFC", word[0]), text)
    return " ".join(_INVISIBLE.sub("", text.translate(_LIGATURES)).split())


def hyphen_mender(document: str) -> Callable[[str], str]:
    """Rejoins words split at a line's end, going by how the document spells them elsewhere."""
    whole = _BROKEN_WORD.sub(" ", document).lower()
    words = set(re.findall(r"\w+", whole))
    compounds = set(re.findall(r"\b(?=(\w{1,40}-\w+))", whole))

    def mend(broken: re.Match[str]) -> str:
        left, right = broken[1].lower(), broken[2].lower()
        if f"{left}-{right}" in compounds or not (left + right).isalpha():
            hyphenated = True
        else:
            hyphenated = left + right not in words and {left, right} <= words and len(left) > 2
        return f"{broken[1]}-{broken[2]}" if hyphenated else broken[1] + broken[2]

    return lambda text: tidy(_BROKEN_WORD.sub(mend, text))


def table_rows(rows: list[list[str]], page: int | None, has_header: bool | None) -> Iterator[Block]:
    """Each cell is named by its column, so that a row can be read alone. None guesses a header."""
    rows = [row for row in rows if any(row)]
    if has_header is None:
        has_header = len(rows) > 1 and len(rows[0]) > 2 and not re.search(r"\d", "".join(rows[0]))
    header = rows[0] if has_header and len(rows) > 1 else []
    fitting = sum(len(row) == len(header) for row in rows[1:])
    if 2 * fitting < len(rows) - 1:  # a header on several lines: its names would mislabel cells
        header = []
    elif header and fitting == len(rows) - 1:
        rows = rows[1:]

    def worded(row: list[str]) -> str:
        if len(row) != len(header) or row is header:
            return CELL_MARK.join(filter(None, row))
        cells = zip(header, row, strict=True)
        return "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)

    return (Block("row", worded(row), page) for row in rows)


def date_in(text: str) -> datetime.date | None:
    """From metadata such as `2024-03-01T09:00` or `D:20240301090000`."""
    found = re.search(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)", text)
    try:
        return datetime.date(int(found[1]), int(found[2]), int(found[3])) if found else None
    except ValueError:
        return None
