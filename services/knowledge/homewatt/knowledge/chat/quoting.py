"""Putting what was found into a Markdown reply, where a document's words stay only words."""

import re

from homewatt.knowledge.documents import Document, stored_passages
from homewatt.knowledge.retrieval import Finding
from homewatt.knowledge.search.tables import rows_asked_for, table_around
from homewatt.shared.agent.figures import figures_in
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer
from homewatt.shared.domain import wording

BULLETS = "•■▪ \n"
_MARKUP = re.compile(r"[\\`*_\[\]<>~]|^[#+=|-]|&(?=#?\w+;)", re.M)
_OLD_AFTER_YEARS = 3
_PERISHABLE = re.compile(r"[$€£¢]|\bcents?\b|tax credit|rebate|incentive|\bcurrent", re.I)
_MOST_ROWS, _MOST_ROWS_ON_REQUEST = 12, 100


def escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[0]}", text)


def section_of(heading: str, document: Document) -> str:
    return heading.removeprefix(document.title).strip(" ›")


def is_old(ctx: Context, finding: Finding) -> bool:
    return bool(finding.date and ctx.today.year - finding.date.year >= _OLD_AFTER_YEARS)


def source_of(finding: Finding) -> str:
    document, passage = finding.document, finding.hit.entry.passage
    parts = [finding.citation().title]
    if document and (section := section_of(passage.heading, document)):
        parts.append(f"“{section}”")
    if passage.page:
        parts.append(f"page {passage.page}")
    if finding.date:
        parts.append(wording.day(finding.date))
    elif document:
        parts.append(f"undated, added {wording.day(document.added)}")
    return escaped(", ".join(parts))


def quoted(ctx: Context, finding: Finding, question: str, *, whole: bool = False) -> Answer:
    """The sentences or rows that answer, then where they are from."""
    lines = (finding.hit.entry.passage.body if whole else finding.extract()).splitlines()
    answer = Answer(text="", citations=[finding.citation()])
    closing = f"From {source_of(finding)}."
    if rows := _table(ctx, finding):
        asked = rows if whole else [rows[index] for index in rows_asked_for(rows, question)]
        lines = asked[: _MOST_ROWS_ON_REQUEST if whole else _MOST_ROWS]
        if len(lines) < len(rows):
            closing = f"The table goes on: that is {len(lines)} of its {len(rows)} rows. {closing}"
            answer.suggestions = [] if whole else ["Show the whole table"]
    quote = "\n>\n> ".join(escaped(line.strip(BULLETS)) for line in lines)
    answer.text = f"> {quote}\n\n{closing}"
    if is_old(ctx, finding) and _PERISHABLE.search(quote):
        answer.text += " Its prices, offers and standards may be out of date."
    return answer


def disagree(one: str, other: str) -> bool:
    """Whether both give figures of some kind, such as dollars or °F, and none is the same."""
    ours, theirs = figures_in(one), figures_in(other)
    pairs = [(a, b) for a in ours for b in theirs if a.quantity and a.quantity == b.quantity]
    return bool(pairs) and all(a.value != b.value for a, b in pairs)


def _table(ctx: Context, finding: Finding) -> list[str]:
    """All the rows of the table that answers, which may run through several passages."""
    entry = finding.hit.entry
    table = table_around(entry.passage.sentences, finding.best_sentence())
    if not table or finding.document is None:
        return []
    passages = stored_passages(ctx, finding.document)
    section = [(n, p) for n, p in enumerate(passages) if p.heading == entry.passage.heading]
    sentences = [sentence for _, passage in section for sentence in passage.sentences]
    before = sum(len(passage.sentences) for number, passage in section if number < entry.number)
    return [sentences[i] for i in table_around(sentences, before + table[0])] if sentences else []
