"""Markdown as a tree of a few harmless elements, for a page that never parses HTML."""

from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

Node = str | dict[str, Any]

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_WITHOUT_LINKS = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_WITHOUT_LINKS.disable(["link", "image"])
_MOST_BRACKETS = 100  # a run of them is parsed a hundred times more slowly than words
_LINK_SCHEMES = ("https://", "http://")
_DEEPEST = 20


def nodes_of(text: str) -> list[Node]:
    root: list[Node] = []
    open_lists = [root]
    for token in _flattened(text):
        siblings = open_lists[-1]
        if token.nesting == -1:
            open_lists.pop()
        elif token.nesting == 0:
            siblings.append(_leaf(token))
        elif len(open_lists) < _DEEPEST and (element := _element(token)):
            siblings.append(element)
            open_lists.append(element["children"])
        else:
            open_lists.append(siblings)
    return root


def _flattened(text: str) -> Iterator[Token]:
    parser = _WITHOUT_LINKS if text.count("[") > _MOST_BRACKETS else _PARSER
    for block in parser.parse(text):
        yield from (block.children or []) if block.type == "inline" else [block]


def _element(token: Token) -> dict[str, Any] | None:
    """None where the contents are shown with nothing round them."""
    href = str(token.attrs.get("href", ""))
    if token.hidden or (token.tag == "a" and not href.lower().startswith(_LINK_SCHEMES)):
        return None
    kept = {name: value for name, value in token.attrs.items() if name in ("href", "start")}
    return {"tag": "h3" if token.type == "heading_open" else token.tag, **kept, "children": []}


def _leaf(token: Token) -> Node:
    """An image becomes its description: fetching one would tell its host what was said."""
    if token.tag in ("br", "hr"):
        return {"tag": token.tag, "children": []}
    if token.tag == "code":
        return {"tag": "pre" if token.block else "code", "children": [token.content]}
    return token.content
