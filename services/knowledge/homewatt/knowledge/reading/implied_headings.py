"""Headings that are set as ordinary text: a contract's clauses, and a FAQ's questions."""

import re
from collections.abc import Iterator
from dataclasses import replace

from homewatt.knowledge.reading.blocks import Block

_LEVEL = 9  # under every heading that a reader finds
_WORD = r"[A-Z][A-Za-z’'/-]*"
_CLAUSE = re.compile(
    rf"((?:Section |Article )?\d{{1,2}}(?:\.\d{{1,2}})*[.)]? {_WORD}"
    rf"(?:[,;]? (?:{_WORD}|&|and|or|of|to|for|by|the)){{0,6}})[.:](?: (?=[A-Z(])|$)"
)
_QUESTION = re.compile(r"(?:Q[.:] )?[A-Z][^.!?]{8,110}\?")
_FEWEST = 3  # fewer than this are a coincidence, not the document's structure
_SHORTEST_CLAUSE = 40  # or it may be a step, such as "1. Stop. Unplug it."


def with_implied_headings(blocks: list[Block]) -> list[Block]:
    """Each clause or answer then gets a passage of its own, not a share of its neighbors'."""
    for split in (_clause, _question):
        parts = [list(split(block)) if block.kind == "paragraph" else [] for block in blocks]
        if sum(map(bool, parts)) >= _FEWEST:
            blocks = [b for block, own in zip(blocks, parts, strict=True) for b in own or [block]]
    return blocks


def _clause(block: Block) -> Iterator[Block]:
    if found := _CLAUSE.match(block.text):
        rest = block.text[found.end() :]
        if found[1].isupper() or len(rest) >= _SHORTEST_CLAUSE:
            yield Block("heading", found[1], block.page, _LEVEL)
            yield replace(block, text=rest)


def _question(block: Block) -> Iterator[Block]:
    if _QUESTION.fullmatch(block.text):
        yield replace(block, kind="heading", level=_LEVEL)
