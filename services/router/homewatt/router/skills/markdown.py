"""Parsing replies for clients that show them."""

from typing import Any

from pydantic import BaseModel, Field

from homewatt.shared.context import Context
from homewatt.shared.errors import TooLarge
from homewatt.shared.skills import Input, skill

MOST_CHARACTERS = 200_000


class MarkdownTexts(Input):
    texts: list[str] = Field(max_length=100)


class MarkdownTrees(BaseModel):
    trees: list[list[str | dict[str, Any]]] = Field(
        description="For each text, its nodes: text, or {tag, children} with any href or start."
    )


@skill("read", "POST /v1/markdown")
def parse_markdown(_: Context, given: MarkdownTexts) -> MarkdownTrees:
    """Parse Markdown into nodes that are safe to show: no HTML, no images, only web links."""
    from homewatt.router.markdown import nodes_of

    if sum(map(len, given.texts)) > MOST_CHARACTERS:
        raise TooLarge(f"That is over {MOST_CHARACTERS:,} characters. Send it in parts.")
    return MarkdownTrees(trees=[nodes_of(text) for text in given.texts])
