"""The few sentences of a passage that answer a question."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from homewatt.knowledge.reading.blocks import CELL_MARK
from homewatt.knowledge.search.tables import table_around

_MOST_SENTENCES = 3
_MOST_STEPS = 8
_SHORT_PARAGRAPH = 140  # characters: too few to be worth cutting
_STEP = re.compile(r"\d{1,2}[.)] ")
_NUMBERED = re.compile(r"([A-Z][a-z]+) \d\b")
_NEARLY_AS_GOOD = 0.88
_LEANS_BACK = {"it", "they", "this", "these", "that", "instead", "however", "but", "also", "both"}


def answering_sentences(sentences: Sequence[str], scores: Sequence[float]) -> str:
    """The best sentence, with the neighbours that it needs and any that answer nearly as well."""
    whole = "".join(sentences).strip()
    if len(whole) <= _SHORT_PARAGRAPH and "\n" not in whole:
        return whole
    best, *others = sorted(range(len(sentences)), key=lambda index: -scores[index])
    chosen = {best}
    opening = sentences[best].split()[0].strip(",").lower()
    if best and opening in _LEANS_BACK and not sentences[best - 1].endswith("\n"):
        chosen.add(best - 1)
    if sentences[best].rstrip().endswith((":", "?")):  # it only introduces the answer
        chosen.update(range(best + 1, min(best + 1 + _MOST_SENTENCES, len(sentences))))
    elif best + 1 < len(sentences) and not sentences[best].endswith("\n"):
        chosen.add(best + 1)
    for index in others:
        if len(chosen) < _MOST_SENTENCES and scores[index] > _NEARLY_AS_GOOD * scores[best]:
            chosen.add(index)
    chosen |= _alike_around(sentences, best)
    if CELL_MARK not in sentences[best]:
        chosen.update(table_around(sentences, best))
    chosen |= _steps_around(sentences, best) | _column_names(sentences, best)
    return "".join(
        sentences[index] if index + 1 in chosen else sentences[index].rstrip() + "\n"
        for index in sorted(chosen)
    ).strip()


def _alike_around(sentences: Sequence[str], best: int) -> set[int]:
    """A list in prose, such as "Tier 1... Tier 2... Tier 3...", is quoted whole."""
    labels = [_NUMBERED.match(sentence) for sentence in sentences]
    label = next(filter(None, labels[best : best + 2]), None)
    alike = {i for i, other in enumerate(labels) if label and other and other[1] == label[1]}
    return alike if len(alike) <= _MOST_STEPS else set()


def _steps_around(sentences: Sequence[str], best: int) -> set[int]:
    """One step of a short procedure is no use without the others."""
    steps = [index for index, sentence in enumerate(sentences) if _STEP.match(sentence)]
    if best not in steps or steps[-1] - steps[0] >= _MOST_STEPS:
        return set()
    return set(range(steps[0], steps[-1] + 1))


def _column_names(sentences: Sequence[str], best: int) -> set[int]:
    """The rows that head a table whose cells could not be labelled."""
    top = best
    while top and CELL_MARK in sentences[top] and CELL_MARK in sentences[top - 1]:
        top -= 1
    heads = takewhile(lambda index: not re.search(r"\d", sentences[index]), range(top, best))
    return set(islice(heads, 2))
