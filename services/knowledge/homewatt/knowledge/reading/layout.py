"""Headings, paragraphs and tables, inferred from the size and spacing of a page's lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from homewatt.knowledge.reading.blocks import (
    BULLET,
    ENDS_SENTENCE,
    Block,
    hyphen_mender,
    table_rows,
    within_limit,
)

_LEADER = re.compile(r"\s?(?:\.\s?){5,}")
_ENDS_IN_FIGURE = re.compile(r"\d[%¢]?$")
_SIDEBAR_LEVEL = 0  # other headings take minus their size, so this lies under them all


@dataclass(frozen=True)
class Line:
    """`text` has a tab between table cells. Positions are in points, upwards from the foot."""

    text: str
    page: int
    size: float
    bold: bool
    left: float
    last_cell_left: float
    right: float
    first_y: float
    last_y: float
    in_margin: bool


def blocks_of(lines: list[Line]) -> list[Block]:
    lines = _rejoined(_without_leaders(_without_running_heads(lines)) or lines)
    mend = hyphen_mender("\n".join(line.text for line in lines))
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    groups = [
        group
        for _, page in groupby(lines, lambda line: line.page)
        for group in _title_first(list(_groups(list(page))), body_size)
    ]
    blocks: list[Block] = []
    section: Block | None = None
    in_sidebar = False
    for group, following in zip(groups, [*groups[1:], groups[-1]], strict=True):
        first, text = group[0], mend("\n".join(line.text for line in group))
        if _is_heading(group, body_size):
            in_sidebar = max(first.size / 1.12, following[0].size / 0.95) < body_size
            level = _SIDEBAR_LEVEL if in_sidebar else -first.size
            blocks.append(Block("heading", text, first.page, level))
            section = section if in_sidebar else blocks[-1]
        elif _is_row(first):
            cells = [[mend(cell) for cell in line.text.split("\t")] for line in group]
            blocks += within_limit(table_rows(cells, first.page, has_header=None))
        else:
            if in_sidebar and section and first.size == body_size:  # the main text resumes
                blocks.append(section)
                in_sidebar = False
            blocks.append(Block("paragraph", text, first.page))
    return _with_sentences_whole(blocks)


def _is_row(line: Line) -> bool:
    return "\t" in line.text


def _is_heading(lines: list[Line], body_size: float) -> bool:
    text, size = " ".join(line.text for line in lines), lines[0].size
    stands_out = size > 1.12 * body_size or (
        all(line.bold for line in lines) and size > 0.85 * body_size
    )
    is_label = len(text) < 100 and not re.search(r"\t|[.,%]$", text)
    is_running = lines[0].in_margin and size <= 1.12 * body_size  # such as the chapter's name
    return stands_out and is_label and not is_running and bool(re.search(r"[^\W\d]{3}", text))


def _without_running_heads(lines: list[Line]) -> list[Line]:
    def shape(line: Line) -> str:
        return re.sub(r"^\d+\s|\s\d+$|(?<!\d)\d+ of \d+", "", line.text).strip()

    repeats = Counter(text for text, _ in {(shape(n), n.page) for n in lines if n.in_margin})
    often = max(3, 0.4 * lines[-1].page)

    def is_running(line: Line) -> bool:
        is_number = re.fullmatch(r"(?i)(page )?-? ?\d{1,4} ?-?( of \d+)?", line.text)
        return bool(is_number) or (line.page > 1 and repeats[shape(line)] >= often)

    return [line for line in lines if not (line.in_margin and is_running(line))]


def _without_leaders(lines: list[Line]) -> list[Line]:
    """Dots that lead to a figure part two cells. A table of contents answers nothing, and goes."""
    kept = []
    for _, run in groupby(lines, lambda line: line.page):
        page = [(line, _LEADER.split(line.text)) for line in run]
        numbers = [int(c[-1]) for _, c in page if len(c) > 1 and re.fullmatch(r"\d{1,4}", c[-1])]
        is_contents = len(numbers) >= 6 and numbers == sorted(numbers)
        kept += [
            replace(line, text="\t".join(filter(None, cells)))
            for line, cells in page
            if any(cells) and not (is_contents and len(cells) > 1)
        ]
    return kept


def _rejoined(lines: list[Line]) -> list[Line]:
    """PDFium starts a new line after a superscript, and wherever a table's cell wraps."""
    joined = lines[:1]
    for before, line in pairwise(lines):
        above = joined[-1]
        joint = _joint(above, line) if above.page == line.page else None
        if joint is None:
            joined.append(line)
            continue
        new_cell = joint == "\t" or _is_row(line)
        joined[-1] = replace(
            above,
            text=above.text + joint + line.text,
            last_cell_left=line.last_cell_left if new_cell else above.last_cell_left,
            right=max(line.right, before.right) if joint == " " else line.right,
            last_y=line.last_y,
        )
    return joined


def _joint(above: Line, line: Line) -> str | None:
    """What goes between two lines that are really one; None if they are two."""
    drop, gap = (above.last_y - line.first_y) / above.size, (line.left - above.right) / above.size
    if abs(drop) < 0.6 and abs(gap) < 1:
        return ""
    if gap > 0.5 and abs(above.first_y - line.first_y) < 2 * above.size and line.size == above.size:
        return "\t"  # the next cell, set higher or lower because one of the two has several lines
    if not 0 < drop < 1.6:
        return None
    is_under_last_cell = above.last_cell_left < line.left and line.right < above.right
    if _is_row(above) and (
        abs(line.left - above.last_cell_left) < above.size
        or (is_under_last_cell and not _is_row(line))  # a centered cell wraps
    ):
        return " "
    is_short = len(above.text.rpartition("\t")[2]) < 40
    return " " if is_short and line.text[0].islower() and _is_row(above) != _is_row(line) else None


def _groups(page: list[Line]) -> Iterator[list[Line]]:
    for is_table, run in groupby(page, _is_row):
        lines = list(run)
        yield from [lines] if is_table else _paragraphs(lines)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    drops = [(above.last_y - line.first_y) / above.size for above, line in pairwise(lines)]
    usual_drop = median([drop for drop in drops if 0.8 < drop < 2.5] or [1.2])
    group = lines[:1]
    for (above, line), drop in zip(pairwise(lines), drops, strict=True):
        finished = bool(ENDS_SENTENCE.search(above.text))
        runs_on = not finished and line.text[0].islower()
        short = above.right < max(other.right for other in (*group[-9:], line)) - 6 * above.size
        indented = line.left > above.left + 0.5 * line.size and not BULLET.match(above.text)
        new_style = abs(line.size - above.size) > 0.6 or (
            not runs_on and line.bold != above.bold and (finished or group[0].bold)
        )
        ends_early = short and not (above.bold and line.bold)  # a heading wraps where it likes
        apart = not runs_on and (not 0 < drop < 1.25 * usual_drop or ends_early)
        listed = not runs_on and all(_ENDS_IN_FIGURE.search(each.text) for each in (above, line))
        if new_style or apart or listed or BULLET.match(line.text) or (finished and indented):
            yield group
            group = []
        group.append(line)
    yield group


def _title_first(groups: list[list[Line]], body_size: float) -> list[list[Line]]:
    """A heading at the top left starts the page, even if it was drawn after the text."""
    top, left = groups[0][0].first_y, groups[0][0].left
    for index, group in enumerate(groups[1:], 1):
        first = group[0]
        top_left = first.first_y > top - first.size and first.left < left + first.size
        if top_left and _is_heading(group, body_size) and first.size > 1.12 * body_size:
            return [group, *groups[:index], *groups[index + 1 :]]
    return groups


def _with_sentences_whole(blocks: list[Block]) -> list[Block]:
    """A sentence that runs over to the next page stays with the page it starts on."""
    for index in range(1, len(blocks)):
        before, block = blocks[index - 1], blocks[index]
        both_prose = before.kind == block.kind == "paragraph" and before.page != block.page
        if both_prose and block.text[:1].islower() and not ENDS_SENTENCE.search(before.text):
            ending, *rest = re.split(r"(?<=[.!?]) (?=[A-Z])", block.text, maxsplit=1)
            blocks[index - 1] = replace(before, text=f"{before.text} {ending}")
            blocks[index] = replace(block, text="".join(rest))
    return [block for block in blocks if block.text]
