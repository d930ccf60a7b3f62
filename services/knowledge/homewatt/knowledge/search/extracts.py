"""The few sentences of a passage that answer a question."""

from collections.abc import Sequence

_MOST_SENTENCES = 3
_NEARLY_AS_GOOD = 0.88
_LEANS_BACK = {"it", "they", "this", "these", "that", "instead", "however", "but", "also", "both"}


def answering_sentences(sentences: Sequence[str], scores: Sequence[float]) -> str:
    """The best sentence, with the neighbours that it needs and any that answer nearly as well."""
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
    return "".join(
        sentences[index] if index + 1 in chosen else sentences[index].rstrip() + "\n"
        for index in sorted(chosen)
    ).strip()
