"""A web page as a tree of what it shows, built in time proportional to its length."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser

_WITHOUT_END_TAG = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"),
    *("source", "track", "wbr"),
}
_NOT_CONTENT = {
    *("dialog", "head", "iframe", "nav", "noscript", "script", "select", "style", "svg"),
    *("template", "title"),
}
_IN_HEAD = {"base", "link", "meta", "noscript", "script", "style", "template", "title"}
_STARTS_ROW = {"tbody", "tfoot", "tr"}
_STARTS_CELL = {*_STARTS_ROW, "td", "th"}
# These may leave out their end tags. A hidden one would otherwise hide all that follows it.
_ENDED_BY = {
    "li": {"li"},
    "dd": {"dd", "dt"},
    "dt": {"dd", "dt"},
    "td": _STARTS_CELL,
    "th": _STARTS_CELL,
    "tr": _STARTS_ROW,
    "thead": {"tbody", "tfoot"},
    "tbody": {"tbody", "tfoot"},
    "p": {
        *_STARTS_CELL,
        *("article", "blockquote", "dd", "div", "dl", "dt", "h1", "h2", "h3", "h4", "h5", "h6"),
        *("li", "main", "ol", "p", "pre", "section", "table", "ul"),
    },
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


@dataclass(slots=True, eq=False)
class Element:
    name: str
    attributes: dict[str, str]
    children: list["Element | str"] = field(default_factory=list)

    def descendants(self) -> Iterator["Element | str"]:
        """With a stack of its own, because pages with unclosed tags nest very deeply."""
        waiting = [iter(self.children)]
        while waiting:
            node = next(waiting[-1], None)
            if node is None:
                waiting.pop()
                continue
            yield node
            if isinstance(node, Element):
                waiting.append(iter(node.children))

    def find(self, *names: str) -> "Element | None":
        elements = (node for node in self.descendants() if isinstance(node, Element))
        return next((element for element in elements if element.name in names), None)

    @property
    def text(self) -> str:
        return "".join(node for node in self.descendants() if isinstance(node, str))


class Page(HTMLParser):
    """`root` leaves out whatever is hidden or is not content."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.root = Element("", {})
        self.metadata: list[Element] = []
        """Each `title`, `meta` and `time`, shown or not."""
        self._open = [self.root]
        self._open_counts = Counter[str]()
        self.feed(html)
        # Not `close`, which on older Pythons tries an unfinished tag again from each "<" in it.
        if not self.rawdata.startswith("<"):
            self.handle_data(unescape(self.rawdata))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "body" or (self._open[-1].name == "head" and tag not in _IN_HEAD):
            self.handle_endtag("head")
        while tag in _ENDED_BY.get(self._open[-1].name, ()):
            self.handle_endtag(self._open[-1].name)
        element = Element(tag, {name: value or "" for name, value in attrs})
        if tag in ("title", "meta", "time"):
            self.metadata.append(element)
        if _is_content(element):
            self._open[-1].children.append(element)
        if tag not in _WITHOUT_END_TAG:
            self._open.append(element)
            self._open_counts[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        while self._open_counts[tag]:
            closed = self._open.pop().name
            self._open_counts[closed] -= 1
            if closed == tag:
                break

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser takes `<![...>` for a comment; older Pythons fail on most of them."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1


def _is_content(element: Element) -> bool:
    attributes = element.attributes
    return not (
        element.name in _NOT_CONTENT
        or attributes.get("hidden") not in (None, "until-found")  # that is a folded section
        or attributes.get("role") in ("dialog", "navigation")
        or _HIDING_STYLE.search(attributes.get("style", ""))
    )
