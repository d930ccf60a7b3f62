"""Markdown, read as the HTML that it stands for."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

from homewatt.knowledge.reading.blocks import Contents, date_in, tidy
from homewatt.knowledge.reading.html import read_html

_FRONT_MATTER = re.compile(r"\A\s*---\n(\w+:.*?)\n---\n", re.S)
_LONGEST_STYLED_PARAGRAPH = 10_000


def read_markdown(text: str) -> Contents:
    front = _FRONT_MATTER.match(text)
    stated = dict(re.findall(r"(?m)^(title|date):\s*[\"']?(.*?)[\"']?$", front[1])) if front else {}
    parser = MarkdownIt("commonmark").enable("table")
    parser.core.ruler.before("inline", "long_paragraphs", _leave_long_paragraphs_plain)
    contents = read_html(parser.render(text[front.end() if front else 0 :]))
    title = tidy(stated.get("title", "")) or contents.title
    return replace(contents, title=title, date=date_in(stated.get("date", "")))


def _leave_long_paragraphs_plain(state: StateCore) -> None:
    """The search for emphasis, links and tags is quadratic in a paragraph's length."""
    for token in state.tokens:
        if token.type == "inline" and len(token.content) > _LONGEST_STYLED_PARAGRAPH:
            token.type = "text"
