"""Cutting a document into passages, each within one section and one page."""

import math
import re
import textwrap
from collections.abc import Iterator

from pydantic import BaseModel

from homewatt.knowledge.reading.blocks import Block
from homewatt.knowledge.reading.implied_headings import with_implied_headings
from homewatt.shared.errors import TooLarge

MOST_CHARACTERS = 1200
MOST_PASSAGES = 20_000
_MOST_IN_HEADING = 120
_MOST_IN_BODY = MOST_CHARACTERS - _MOST_IN_HEADING - 1
_FEWEST_IN_BODY = 150
_SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”’)])) (?=[\"“(]?[A-Z0-9$])")
_UNBROKEN = re.compile(r"\S{500}(?=\S)")  # textwrap is quadratic in the length of a word
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]\.[A-Z]|e\.g|i\.e|vs|approx|Fig|No|Mr|Mrs|Dr|St|Inc|sq)|^\d{1,2})\.$"
)


class Passage(BaseModel):
    page: int | None
    heading: str
    sentences: list[str]
    """A table row counts as one. Each ends in a space, or in a newline if it ends a paragraph."""

    @property
    def body(self) -> str:
        return "".join(self.sentences).strip()

    @property
    def text(self) -> str:
        return f"{self.heading}\n{self.body}".strip()


def split_sentences(paragraph: str) -> list[str]:
    sentences, start = [], 0
    for gap in _SENTENCE_END.finditer(paragraph):
        if not _ABBREVIATION.search(paragraph[max(start, gap.start() - 12) : gap.start()]):
            sentences.append(paragraph[start : gap.start()])
            start = gap.end()
    return [*sentences, paragraph[start:]]


def passages_of(blocks: list[Block]) -> list[Passage]:
    passages: list[Passage] = []
    for page, heading, section in _sections(with_implied_headings(blocks)):
        paragraphs = [piece for block in section for piece in _paragraph_pieces(block)]
        passages += [Passage(page=page, heading=heading, sentences=s) for s in _packed(paragraphs)]
        if len(passages) > MOST_PASSAGES:
            raise TooLarge(
                f"This document has over {MOST_PASSAGES:,} sections or pages. Split it, or add "
                "only the part you need."
            )
    return passages


def _sections(blocks: list[Block]) -> Iterator[tuple[int | None, str, list[Block]]]:
    headings: list[Block] = []
    section: list[Block] = []
    blocks = [block for block in blocks if block.text]
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        heads_nothing = not following or (
            following.kind == "heading" and following.level <= block.level
        )
        is_heading = block.kind == "heading" and not heads_nothing  # else it is kept as text
        if section and (is_heading or block.page != section[0].page):
            yield section[0].page, _trail(headings), section
            section = []
        if is_heading:
            headings = [*(above for above in headings if above.level < block.level), block]
        else:
            section.append(block)
    if section:
        yield section[0].page, _trail(headings), section


def _trail(headings: list[Block]) -> str:
    """The section's own heading, after its parent's if there is room."""
    trail = " › ".join(dict.fromkeys(heading.text for heading in headings[-2:]))
    return trail if len(trail) <= _MOST_IN_HEADING else headings[-1].text[:_MOST_IN_HEADING]


def _paragraph_pieces(block: Block) -> list[list[str]]:
    """The paragraph's sentences, in several runs only if it is too long for one passage."""
    sentences = [block.text] if block.kind == "row" else split_sentences(block.text)
    sentences = [
        f"{part} "
        for sentence in sentences
        for part in (
            textwrap.wrap(_UNBROKEN.sub(r"\g<0> ", sentence), _MOST_IN_BODY // 2)
            if len(sentence) >= _MOST_IN_BODY
            else [sentence]
        )
    ]
    sentences[-1] = sentences[-1][:-1] + "\n"
    return _packed([[sentence] for sentence in sentences])


def _packed(runs: list[list[str]]) -> list[list[str]]:
    """Whole runs in as few passages as will hold them, of about equal length."""
    lengths = [sum(map(len, run)) for run in runs]
    even_length = sum(lengths) / math.ceil(sum(lengths) / _MOST_IN_BODY)
    packed: list[list[str]] = []
    filled, left = math.inf, sum(lengths)
    for run, length in zip(runs, lengths, strict=True):
        if filled + length > _MOST_IN_BODY or (filled >= even_length and left > _FEWEST_IN_BODY):
            packed.append([])
            filled = 0
        packed[-1] += run
        filled, left = filled + length, left - length
    return packed
