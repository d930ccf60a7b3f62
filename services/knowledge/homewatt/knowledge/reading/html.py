"""A web page's headings, paragraphs and tables."""

import re
from collections.abc import Iterator
from itertools import count, islice, takewhile
from typing import NamedTuple

from homewatt.knowledge.reading.blocks import (
    MOST_CHARACTERS,
    Block,
    Contents,
    date_in,
    table_rows,
    tidy,
    too_long,
    within_limit,
)
from homewatt.knowledge.reading.html_tree import Element, Page

_WIDEST_CELL = 12
_INLINE = {
    *("a", "abbr", "b", "cite", "code", "em", "font", "i", "kbd", "label", "mark", "q"),
    *("s", "small", "span", "strong", "sub", "sup", "time", "u", "wbr"),
}
_HEADING = re.compile(r"h[1-6]")
_DATE_NAMES = re.compile(r"date|published|modified", re.I)


class _Cell(NamedTuple):
    element: Element
    pieces: list[str]


class _RowSpan(NamedTuple):
    text: str
    last_row: int


def read_html(text: str) -> Contents:
    page = Page(text)
    title = next((tidy(tag.text) for tag in page.metadata if tag.name == "title"), None)
    dates = [tag.attributes.get("content", "") for tag in page.metadata if _states_a_date(tag)]
    dates += [tag.attributes.get("datetime", "") for tag in page.metadata if tag.name == "time"][:1]
    if (body := page.root.find("body")) and body.find("main"):
        body.children = [child for child in body.children if not _is_site_banner(child)]
    blocks = within_limit(_html_blocks(page.root))
    first_heading = next((block.text for block in blocks[:3] if block.level == 1), None)
    return Contents(blocks, title or first_heading, next(filter(None, map(date_in, dates)), None))


def _states_a_date(tag: Element) -> bool:
    names = (tag.attributes.get(key, "") for key in ("name", "property", "itemprop"))
    return tag.name == "meta" and any(map(_DATE_NAMES.search, names))


def _is_site_banner(node: Element | str) -> bool:
    if isinstance(node, str):
        return False
    return node.name in ("header", "footer") and not node.find("h1", "main")


def _html_blocks(page: Element) -> Iterator[Block]:
    waiting: list[Element | str | None] = [None, page]  # None ends a paragraph
    pieces: list[str] = []
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        if isinstance(node, Element) and node.name in (*_INLINE, "br"):
            pieces.append(" " if node.name == "br" else "")
            waiting += reversed(node.children)
            continue
        if (text := tidy("".join(pieces))) == "•":  # a list item's text may be in a paragraph
            pieces = ["• "]
        else:
            pieces = []
            if text:
                yield Block("paragraph", text)
        if not isinstance(node, Element):
            continue
        if _HEADING.fullmatch(node.name):
            yield Block("heading", tidy(node.text), level=int(node.name[1]))
        elif node.name == "table" and not node.find("table", "h1", "h2", "h3"):  # else a layout
            yield from _html_table(node)
        else:
            pieces = ["• "] if node.name == "li" else pieces
            waiting += [None, *reversed(node.children)]


def _html_table(table: Element) -> Iterator[Block]:
    if caption := table.find("caption"):
        yield Block("paragraph", tidy(caption.text))
    written = _written_rows(table)
    rows = _with_spans_filled(written)
    heads = len(list(takewhile(lambda row: all(c.element.name == "th" for c in row), written)))
    if heads > 1 and len(rows[0]) == 1 < len(rows[1]):
        yield Block("paragraph", rows.pop(0)[0])
        heads -= 1
    if 1 < heads < len(rows) and len({len(row) for row in rows[:heads]}) == 1:
        columns = zip(*rows[:heads], strict=True)
        rows[:heads] = [[", ".join(filter(None, dict.fromkeys(names))) for names in columns]]
    yield from table_rows(rows, None, True if heads else None)


def _with_spans_filled(written: list[list[_Cell]]) -> list[list[str]]:
    """A cell that spans rows or columns is repeated in each."""
    rows: list[list[str]] = []
    spans: dict[int, _RowSpan] = {}  # by column
    characters = 0
    for number, row in enumerate(written):
        spans = {column: span for column, span in spans.items() if span.last_row >= number}
        free_columns = (column for column in count() if column not in spans)
        is_banner = len(row) == 1 and not spans  # a title across the table names no column
        for cell, pieces in row:
            span = _RowSpan(tidy("".join(pieces)), number + _span(cell, "rowspan") - 1)
            width = 1 if is_banner else min(_span(cell, "colspan"), _WIDEST_CELL)
            for column in islice(free_columns, width):
                spans[column] = span
        rows.append([spans[column].text for column in sorted(spans)])
        characters += sum(len(text) or 1 for text in rows[-1])
        if characters > MOST_CHARACTERS:
            raise too_long()
    return rows


def _span(cell: Element, attribute: str) -> int:
    stated = cell.attributes.get(attribute, "")
    return max(int(stated), 1) if re.fullmatch(r"[0-9]{1,3}", stated) else 1


def _written_rows(table: Element) -> list[list[_Cell]]:
    """Each cell with its text. This goes by order, not nesting: end tags are optional."""
    rows: list[list[_Cell]] = [[]]
    for node in table.descendants():
        if isinstance(node, Element) and node.name == "tr":
            rows.append([])
        elif isinstance(node, Element) and node.name in ("td", "th"):
            rows[-1].append(_Cell(node, []))
        elif rows[-1] and isinstance(node, str):
            rows[-1][-1].pieces.append(node)
        elif rows[-1] and isinstance(node, Element) and node.name not in _INLINE:
            rows[-1][-1].pieces.append(" ")
    return [row for row in rows if row]
