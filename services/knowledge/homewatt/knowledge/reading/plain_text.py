"""Plain text, with the headings and tables that its spacing implies."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from homewatt.knowledge.reading.blocks import (
    BULLET,
    Block,
    Contents,
    hyphen_mender,
    table_rows,
    tidy,
    within_limit,
)

_CELL_BREAK = re.compile(r"\t+| {3,}| {0,2}\| *")
_RULE = re.compile(r"[-=_*~+|: ]{3,}")
_NEXT_ITEM = re.compile(rf"\n(?={BULLET.pattern}|[A-Z][\w -]{{1,30}}: )")


def read_text(text: str) -> Contents:
    """A form feed starts a new page, as in text taken from a PDF."""
    text = "\n".join(line.strip(" \t") for line in text.split("\n"))
    mend, pages = hyphen_mender(text), text.rstrip().split("\f")
    numbered = len(pages) > 1
    blocks = within_limit(
        block
        for number, page in enumerate(pages, 1)
        for paragraph in re.split(r"\n{2,}", page)
        for block in _text_blocks(paragraph.splitlines(), number if numbered else None, mend)
    )
    return Contents(blocks, pages=len(pages) if numbered else None)


def _text_blocks(lines: list[str], page: int | None, mend: Callable[[str], str]) -> Iterator[Block]:
    lines = [line for line in lines if line]
    if lines and len(lines[0]) < 70 and not _is_row(lines[0]) and not BULLET.match(lines[0]):
        underlined = len(lines) > 1 and _RULE.fullmatch(lines[1])
        alone = len(lines) == 1 and not re.search(r"[.:!,\d]", lines[0])
        if (underlined or alone or lines[0].isupper()) and not _RULE.fullmatch(lines[0]):
            yield Block("heading", mend(lines.pop(0)).lstrip("# "), page, level=1)
    for is_table, run in groupby((line for line in lines if not _RULE.fullmatch(line)), _is_row):
        if is_table:
            cells = [[tidy(cell) for cell in _CELL_BREAK.split(line.strip("| "))] for line in run]
            yield from table_rows(cells, page, has_header=None)
        else:
            items = _NEXT_ITEM.split("\n".join(run))
            yield from (Block("paragraph", mend(item), page) for item in items)


def _is_row(line: str) -> bool:
    return bool(_CELL_BREAK.search(BULLET.sub("", line, count=1)))
