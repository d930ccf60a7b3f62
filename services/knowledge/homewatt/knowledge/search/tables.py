"""Finding a table among a passage's sentences, and the rows of it that a question picks out."""

import re
from collections.abc import Sequence

from homewatt.knowledge.reading.blocks import CELL_MARK
from homewatt.knowledge.search.words import terms

_LABELLED_ROW = re.compile(r"(?:[^:;\n]{1,60}; )?([^:;\n]{1,60}): (?>[^\n]*; [^:;\n]{1,60}: ).*\n")
_AMOUNT = re.compile(r"\d[\d,]{0,20}[.,]\d+")


def table_around(sentences: Sequence[str], index: int) -> range:
    """The rows of the table that this sentence is in, or introduces. Empty if there is none."""
    if not _columns(sentences[index]) and sentences[index].rstrip().endswith(":"):
        index += 1
    if index == len(sentences) or not (columns := _columns(sentences[index])):
        return range(0)
    first = last = index
    while first and _columns(sentences[first - 1]) == columns:
        first -= 1
    while last + 1 < len(sentences) and _columns(sentences[last + 1]) == columns:
        last += 1
    return range(first, last + 1) if last > first else range(0)


def rows_asked_for(rows: Sequence[str], question: str) -> list[int]:
    """Those with the most of the question's words. All of them, if it tells none apart."""
    asked = set(terms(question))
    # The 5 of "5.15" must not be taken for the 5 of "tier 5".
    held = [len(asked & set(terms(_AMOUNT.sub("", row)))) for row in rows]
    most = max(held)
    picked = [index for index, count in enumerate(held) if count == most]
    if CELL_MARK not in rows[0]:
        return picked
    # These cells are not labelled, so a row means nothing without the table's head.
    head = [index for index, row in enumerate(rows[:2]) if not re.search(r"\d", row)]
    return list(range(len(rows))) if set(picked) <= set(head) else sorted({*head, *picked})


def _columns(sentence: str) -> str:
    """What a row has in common with the others of its table; nothing, for prose."""
    if CELL_MARK in sentence:
        return CELL_MARK
    labelled = _LABELLED_ROW.fullmatch(sentence)
    return labelled[1] if labelled else ""
