"""HTML, Markdown and plain text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, groupby, islice, takewhile

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement
from markdown_it import MarkdownIt

from homewatt.knowledge.reading.blocks import (
    BULLET,
    Block,
    Contents,
    date_in,
    hyphen_mender,
    table_rows,
    tidy,
)

_NOT_CONTENT = (
    "script, style, noscript, template, nav, svg, iframe, select, [hidden], head, title, dialog, "
    "[role=dialog], [role=navigation], body:has(main) > :is(header, footer):not(:has(h1, main))"
)
_WIDEST_CELL = 12
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_INLINE = {
    *("a", "abbr", "b", "cite", "code", "em", "font", "i", "kbd", "label", "mark", "q"),
    *("s", "small", "span", "strong", "sub", "sup", "time", "u", "wbr"),
}
_HEADING = re.compile(r"h[1-6]")
_DATE_NAMES = re.compile(r"date|published|modified", re.I)
_FRONT_MATTER = re.compile(r"\A\s*---\n(\w+:.*?)\n---\n", re.S)
_CELL_BREAK = re.compile(r"\t+| {3,}| *\| *")
_RULE = re.compile(r"[-=_*~+|: ]{3,}")


def read_html(text: str) -> Contents:
    page = BeautifulSoup(text, "html.parser")
    title = tidy(page.title.get_text()) if page.title else None
    stated = [
        str(tag.get("content", ""))
        for tag in page.find_all("meta")
        if _DATE_NAMES.search(f"{tag.get('name')} {tag.get('property')} {tag.get('itemprop')}")
    ]
    stated += [str(tag.get("datetime", "")) for tag in page.find_all("time", limit=1)]
    if page.head and page.head.body:  # the head was never closed
        page.head.unwrap()
    for tag in [*page.select(_NOT_CONTENT), *page.find_all(style=_HIDING_STYLE)]:
        tag.extract()
    blocks = list(_html_blocks(page))
    first_heading = next((block.text for block in blocks[:3] if block.level == 1), None)
    return Contents(blocks, title or first_heading, next(filter(None, map(date_in, stated)), None))


def _html_blocks(page: Tag) -> Iterator[Block]:
    """With a stack of its own, because pages with unclosed tags nest very deeply."""
    waiting: list[PageElement | None] = [None, page]  # None ends a paragraph
    pieces: list[str] = []
    while waiting:
        node = waiting.pop()
        if isinstance(node, NavigableString):
            if type(node) is NavigableString:  # its subclasses are comments and declarations
                pieces.append(node)
            continue
        if isinstance(node, Tag) and node.name in (*_INLINE, "br"):
            pieces.append(" " if node.name == "br" else "")
            waiting += reversed(node.contents)
            continue
        if (text := tidy("".join(pieces))) != "•":  # a list item's text may be in a paragraph
            pieces = []
            if text:
                yield Block("paragraph", text)
        if not isinstance(node, Tag):
            continue
        if _HEADING.fullmatch(node.name):
            yield Block("heading", tidy(node.get_text()), level=int(node.name[1]))
        elif node.name == "table" and not node.find(["table", "h1", "h2", "h3"]):  # else a layout
            yield from _html_table(node)
        else:
            pieces = ["• "] if node.name == "li" else pieces
            waiting += [None, *reversed(node.contents)]


def _html_table(table: Tag) -> Iterator[Block]:
    if table.caption:
        yield Block("paragraph", tidy(table.caption.get_text()))
    rows: list[list[str]] = []
    spanning: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row it covers
    written = _written_rows(table)
    for number, row in enumerate(written):
        cells = {column: text for column, (text, last) in spanning.items() if last >= number}
        free_columns = (column for column in count() if column not in cells)
        is_banner = len(row) == 1 and not cells  # a title across the table names no column
        for cell, pieces in row:
            text = tidy("".join(pieces))
            width = 1 if is_banner else min(_span(cell, "colspan"), _WIDEST_CELL)
            for column in islice(free_columns, width):
                cells[column] = text
                spanning[column] = text, number + _span(cell, "rowspan") - 1
        rows.append([cells[column] for column in sorted(cells)])
    heads = len(list(takewhile(lambda row: all(cell.name == "th" for cell, _ in row), written)))
    if heads > 1 and len(rows[0]) == 1 < len(rows[1]):
        yield Block("paragraph", rows.pop(0)[0])
        heads -= 1
    if 1 < heads < len(rows) and len({len(row) for row in rows[:heads]}) == 1:
        columns = zip(*rows[:heads], strict=True)
        rows[:heads] = [[", ".join(filter(None, dict.fromkeys(names))) for names in columns]]
    yield from table_rows(rows, None, True if heads else None)


def _span(cell: Tag, attribute: str) -> int:
    stated = str(cell.get(attribute, ""))
    return max(int(stated), 1) if re.fullmatch(r"[0-9]{1,3}", stated) else 1


def _written_rows(table: Tag) -> list[list[tuple[Tag, list[str]]]]:
    """Each cell with its text. This goes by order, not nesting: end tags are optional."""
    rows: list[list[tuple[Tag, list[str]]]] = [[]]
    for node in table.descendants:
        if isinstance(node, Tag) and node.name == "tr":
            rows.append([])
        elif isinstance(node, Tag) and node.name in ("td", "th"):
            rows[-1].append((node, []))
        elif rows[-1] and type(node) is NavigableString:
            rows[-1][-1][1].append(node)
        elif rows[-1] and isinstance(node, Tag) and node.name not in _INLINE:
            rows[-1][-1][1].append(" ")
    return [row for row in rows if row]


def read_markdown(text: str) -> Contents:
    front = _FRONT_MATTER.match(text)
    stated = dict(re.findall(r"(?m)^(title|date):\s*[\"']?(.*?)[\"']?$", front[1])) if front else {}
    html = MarkdownIt("commonmark").enable("table").render(text[front.end() if front else 0 :])
    contents = read_html(html)
    title = tidy(stated.get("title", "")) or contents.title
    return replace(contents, title=title, date=date_in(stated.get("date", "")))


def read_text(text: str) -> Contents:
    """A form feed starts a new page, as in text taken from a PDF."""
    text = "\n".join(line.strip(" \t") for line in text.split("\n"))
    mend, pages = hyphen_mender(text), text.rstrip().split("\f")
    numbered = len(pages) > 1
    blocks = [
        block
        for number, page in enumerate(pages, 1)
        for paragraph in re.split(r"\n{2,}", page)
        for block in _text_blocks(paragraph.splitlines(), number if numbered else None, mend)
    ]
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
            items = re.split(rf"\n(?={BULLET.pattern}|[A-Z][\w -]{{1,30}}: )", "\n".join(run))
            yield from (Block("paragraph", mend(item), page) for item in items)


def _is_row(line: str) -> bool:
    return bool(_CELL_BREAK.search(BULLET.sub("", line, count=1)))
