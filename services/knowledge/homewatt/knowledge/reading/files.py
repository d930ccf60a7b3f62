"""Choosing a reader by what a file holds, whatever it is called."""

import re
from typing import Literal

from homewatt.knowledge.reading.blocks import MOST_CHARACTERS, Contents, too_long
from homewatt.knowledge.reading.html import read_html
from homewatt.knowledge.reading.markdown import read_markdown
from homewatt.knowledge.reading.plain_text import read_text
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.errors import Invalid, TooLarge

Kind = Literal["pdf", "html", "markdown", "text"]

MOST_BYTES = 50_000_000
_MOST_MARKUP = 5_000_000
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html)", re.I | re.S)
_EMBEDDED_FILE = re.compile(r";base64,[A-Za-z0-9+/=]+")
_READERS = {"html": read_html, "markdown": read_markdown, "text": read_text}


def is_pdf(name: str, content: bytes) -> bool:
    is_marked = re.search(rb"(?m)^(\xef\xbb\xbf)?%PDF-", content[:1024])
    return bool(is_marked or (name.lower().endswith(".pdf") and content))


def read_document(name: str, content: bytes) -> tuple[Kind, Contents]:
    if len(content) > MOST_BYTES:
        raise TooLarge(
            f"This file is {len(content) / 1e6:,.0f} MB, over the limit of {MOST_BYTES / 1e6:.0f} "
            "MB for a document. Split it, or add only the part you need."
        )
    if is_pdf(name, content):
        from homewatt.knowledge.reading.pdf import read_pdf  # so the server never loads PDFium

        return "pdf", read_pdf(content, MOST_CHARACTERS)
    text = decoded(content, is_prose=True)
    if text is None or content.startswith((b"PK\x03\x04", b"{\\rtf")):
        raise Invalid(
            "This is not a PDF, Markdown, text or HTML file. Save it as a PDF and add that.",
            code="UNSUPPORTED_DOCUMENT",
        )
    suffix = name.lower().rpartition(".")[2]
    kind: Kind = "markdown" if suffix in ("md", "markdown") else "text"
    if suffix in ("html", "htm", "xhtml") or _HTML_START.match(text[:2000]):
        kind = "html"
    if kind != "text":  # a page saved as one file holds its pictures and fonts
        text = _EMBEDDED_FILE.sub("", text)
    if len(text) > (_MOST_MARKUP if kind == "html" else MOST_CHARACTERS):
        raise too_long()
    contents = _READERS[kind](text)
    if not any(re.search(r"\w", block.text) for block in contents.blocks):
        raise Invalid(
            "This file has no text in it. Check that it is the file you meant; if it is a web "
            "page, print it to a PDF instead.",
            code="EMPTY_DOCUMENT",
        )
    return kind, contents
