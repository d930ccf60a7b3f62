"""A table's column of text, as an array of strings. Each different text is worked on once."""

import re
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.object_]
Rows = NDArray[np.int64]

_SEARCHED_CHARACTERS = 200  # enough for any time or figure, and it bounds a pattern's backtracking


def cells_of(texts: Iterable[str]) -> Cells:
    return np.fromiter(texts, object)


def unique(cells: Cells) -> list[str]:
    """The different texts, in order of appearance."""
    return distinct(cells)[0]


def distinct(cells: Cells) -> tuple[list[str], Rows]:
    """The different texts, and which of them each cell holds."""
    import pandas as pd  # services start without it

    which, texts = pd.factorize(cells)
    return texts.tolist(), which.astype(np.int64, copy=False)


def rewritten(cells: Cells, rewrite: Callable[[str], str]) -> Cells:
    texts, which = distinct(cells)
    return cells_of(map(rewrite, texts))[which]


def matches(cells: Cells, pattern: str) -> NDArray[np.bool_]:
    """Where the pattern is found, in any case."""
    search, (texts, which) = re.compile(pattern, re.IGNORECASE).search, distinct(cells)
    return np.array([bool(search(text, 0, _SEARCHED_CHARACTERS)) for text in texts], bool)[which]


def two_groups(cells: Cells, pattern: str) -> tuple[Cells, Cells]:
    """What the pattern's two groups hold in each cell; nothing where it does not match."""
    match, (texts, which) = re.compile(pattern).match, distinct(cells)
    found = (match(text, 0, _SEARCHED_CHARACTERS) for text in texts)
    pairs = cells_of(part for each in found for part in (each.groups("") if each else ("", "")))
    return pairs[::2][which], pairs[1::2][which]
