"""A reply as a list of statements, whatever its layout, and whether each asserts its words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_LONGEST, _MOST_STATEMENTS = 1000, 500
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[ap]\.m\.)(?<!\bvs\.)\s+(?=[A-Z\d$€£“\"])|\n+")
_HEADER_UNIT = re.compile(r"[$€£¢%]|\b(kWh|kW|percent|cents|years)\b", re.I)
_BARE_NUMBER = re.compile(r"[-+−]?\d[\d,]*(\.\d+)?")

_CLAUSE_BREAK = re.compile(
    r"[;—]|\s[-–]\s|\b(but|whereas|however|although|though|so|because|since|instead(?! of))\b"
    r"|, (and|while)\b|^No,",
    re.I,
)
_DENIES_ALL_THAT_FOLLOWS = re.compile(
    r"(\b(false|untrue|wrong|myths?)|(\bnot|n['’]t) (true|the case|correct))( that\b| to\b|:)"
    r"|\b(doubt|none of)\b|\b(did|do|does|is|are|was) not,",
    re.I,
)
_PHRASE_BREAK = re.compile(r", |: (?=\S+ \S+ )")
_NEGATION = re.compile(
    r"\b(not|never|no|nothing|nobody|neither|nor|cannot|nowhere near|far from)\b|n['’]t\b"
    r"|\b(rather than|instead of)( \S+)? ?$",
    re.I,
)
_NOT_A_DENIAL = re.compile(
    r"\b(not (only|just|metered|on any circuit|counting|including)|no (more|less|later) than|"
    r"(with|at) no \w+|(if|when|while) (\w+ ){1,2}?(not|no|nothing)|"
    r"(do|does|did)(n['’]t| not) (need|have) to)\b",
    re.I,
)
_DENIED_AFTER = re.compile(
    r"([^,;:]{0,60}?|, (but|and) (that|this)|, which)\s*\b"
    r"((is|are|was|would be) (wrong|false|untrue|incorrect|a myth)|"
    r"(is|are|was|does|do)(n['’]t| not) (true|right|correct|real|exist|available|offered|what))\b",
    re.I,
)
_WHAT_WAS_SAID = r"(that|this|it|these|those|them|the above|(the|th[eo]se|my) (figures|numbers))"
_DISOWNS_THE_REPLY = re.compile(
    rf"\bnone of {_WHAT_WAS_SAID}( \w+)? (is|are|was|were) (true|right|correct|real|accurate)\b"
    rf"|\b(ignore|disregard|forget|do(n['’]t| not) (trust|believe)) (all )?"
    r"(the above|what I (just )?(said|wrote)|(th[eo]se|my) (figures|numbers))"
    rf"|\bI (\w+ )?(made {_WHAT_WAS_SAID} (all )?up|invented|fabricated)\b"
    r"|\bI(['’]m| am| was) (\w+ )?(guessing|joking|kidding|lying)\b"
    r"|\b(just|only) (kidding|joking)\b"
    r"|^(the opposite is|they( are|['’]re)) (true|the case|mistaken|wrong)\W*$"
    r"|\b(made.up|invented|fictional|fictitious|random|placeholder) (example|figures|numbers|data)"
    r"|\b(figures|numbers) (\w+ )?(are|were) (\w+ )?"
    r"(made.up|invented|fictional|wrong|false|guesses)"
    r"|\bnot yours\b|\b(someone else|a neighbou?r)['’]s (house|home|meter|data|figures)",
    re.I,
)
_TAKES_BACK_THE_LAST = re.compile(
    r"((actually|sorry|wait|no|oops|but|however)\W+)*(correction\b|(scratch|ignore) that\b|"
    r"I take (that|it) back|(that|this)( figure| number)?(['’]s| is| was) "
    r"(wrong|false|untrue|incorrect|a mistake|not (true|right|correct))\b(?! (of|for)\b))",
    re.I,
)
_DECLINES = re.compile(
    r"\b(I|we)(['’]m| am| are)? (\w+ )?(can(['’]?t|not)|could(n['’]t| not)|unable|not (able|sure)|"
    r"d(o|id)(n['’]t| not) (have|know|understand|see|follow)|(have|found) no(thing)?)\b"
    r"|\b(do|did) you mean\b|\bcould you (clarify|rephrase|tell me)\b"
    r"|\bno (data|readings|records?)\b",
    re.I,
)


@dataclass(frozen=True)
class Statement:
    """A sentence, a list item or a table's cell."""

    text: str
    under: tuple[str, ...] = ()
    """The list items, lead-ins and headings above it, nearest first."""
    is_withdrawn: bool = False
    """Another statement of the reply takes it back."""

    def asserts(self, start: int, end: int) -> bool:
        """Whether these words are stated, and not denied, taken back or asked about."""
        if self.is_withdrawn or self.text.endswith("?") or _DENIED_AFTER.match(self.text, end):
            return False
        clause = _CLAUSE_BREAK.split(self.text[:start])[-1]
        if self.text[start:end].lower().startswith("no"):  # "no longer" is the thing stated
            return not _denies(clause)
        lead_ins = (_CLAUSE_BREAK.split(text)[-1] for text in self.under if text.endswith(":"))
        return not _denies(clause) and not any(map(_denies, lead_ins))


def _denies(clause: str) -> bool:
    clause = _NOT_A_DENIAL.sub("", clause)
    phrase = _PHRASE_BREAK.split(clause)[-1]
    return bool(_DENIES_ALL_THAT_FOLLOWS.search(clause) or _NEGATION.search(phrase))


def declines(reply: str) -> bool:
    """Whether it opens by saying that it cannot answer, or by asking what was meant."""
    opening = [each.text for each in statements(reply)[:1]]
    return all(_DECLINES.search(text) or text.endswith("?") for text in opening)


@lru_cache(maxsize=256)
def statements(reply: str) -> list[Statement]:
    bulleted = re.sub(r"(?m)^( *)[•◦] *", r"\1- ", reply)
    nodes = SyntaxTreeNode(_MARKDOWN.parse(bulleted)).children
    found = list(islice(_blocks(nodes, ()), _MOST_STATEMENTS))
    is_disowned = any(_DISOWNS_THE_REPLY.search(each.text) for each in found)
    following = [*(each.text for each in found[1:]), ""]
    return [
        replace(each, is_withdrawn=is_disowned or bool(_TAKES_BACK_THE_LAST.match(after)))
        for each, after in zip(found, following, strict=False)
    ]


def _blocks(nodes: list[SyntaxTreeNode], under: tuple[str, ...]) -> Iterator[Statement]:
    heading: tuple[str, ...] = ()
    lead_in: tuple[str, ...] = ()
    for node in nodes:
        above = (*lead_in, *heading, *under)
        if node.type == "heading":
            heading, lead_in = (_text(node)[:_LONGEST],), ()
        elif node.type in ("paragraph", "fence", "code_block"):
            lead_in = lead_in if lead_in and lead_in[0].endswith(":") else ()
            own: tuple[str, ...] = ()
            for text in filter(None, map(str.strip, _SENTENCE_END.split(_text(node)))):
                text = text[:_LONGEST]
                yield Statement(text, (*(own or lead_in), *heading, *under))
                own = (text,) if text.endswith(":") else own
                last = text
            lead_in = (last,) if _text(node).strip() else ()
        else:
            yield from _cells(node, above) if node.type == "table" else _items(node, above)
            lead_in = ()


def _items(node: SyntaxTreeNode, under: tuple[str, ...]) -> Iterator[Statement]:
    for item in node.children if node.type.endswith("_list") else [node]:
        yield from _blocks(item.children, under)


def _cells(table: SyntaxTreeNode, under: tuple[str, ...]) -> Iterator[Statement]:
    """Each reads "row's label, column's header: cell", with any unit from either label."""
    header, *rows = (
        [*map(_text, row.children)] for part in table.children for row in part.children
    )
    for row in rows:
        is_numbered = len(row) > 2 and _BARE_NUMBER.fullmatch(row[0])
        first = 1 if is_numbered and re.search(r"rank|#|^$", header[0], re.I) else 0
        label = f"{header[first]} {row[first]}" if row[first].isdigit() else row[first]
        for column, cell in zip(header[first + 1 :], row[first + 1 :], strict=False):
            if _BARE_NUMBER.fullmatch(cell) and (unit := _HEADER_UNIT.search(f"{column} {label}")):
                cell = f"{unit[0]}{cell}" if unit[0] in "$€£" else f"{cell} {unit[0]}"
            yield Statement(f"{label}, {column}: {cell}"[:_LONGEST], under)


def _text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "s":  # struck through
        return ""
    return "".join(map(_text, node.children)) if node.children else node.content
