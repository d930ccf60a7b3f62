"""Putting what was found into a Markdown reply, where a document's words stay only words."""

import re

from homewatt.knowledge.retrieval import Finding
from homewatt.shared import wording
from homewatt.shared.context import Context

_MARKUP = re.compile(r"[\\`*_\[\]<>~]|^[#+=|-]|&(?=#?\w+;)", re.M)
_OLD_AFTER_YEARS = 3
_PERISHABLE = re.compile(r"[$€£¢]|\bcents?\b|tax credit|rebate|incentive|\bcurrent", re.I)


def escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[0]}", text)


def source_of(finding: Finding) -> str:
    document, page = finding.document, finding.hit.entry.passage.page
    parts = [escaped(finding.citation().title), *([f"page {page}"] if page else [])]
    if finding.date:
        parts.append(wording.day(finding.date))
    elif document:
        parts.append(f"undated, added {wording.day(document.added)}")
    return ", ".join(parts)


def quotation(ctx: Context, finding: Finding) -> str:
    """The answering sentences as a quotation, then where they are from."""
    extract = finding.extract()
    lines = (escaped(line.lstrip("•■▪ ")) for line in extract.splitlines())
    text = "> " + "\n>\n> ".join(lines) + f"\n\nFrom {source_of(finding)}."
    is_old = finding.date and ctx.today.year - finding.date.year >= _OLD_AFTER_YEARS
    if is_old and _PERISHABLE.search(extract):
        text += " Its prices, offers and standards may be out of date."
    return text
