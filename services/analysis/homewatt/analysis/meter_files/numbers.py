"""Numbers as any country or spreadsheet spells them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from homewatt.analysis.meter_files.options import ambiguous, quoted
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain.cells import Cells, distinct, unique
from homewatt.shared.domain.file_refusals import unreadable
from homewatt.shared.errors import Invalid

_SPACES = " \xa0\u202f\u2009'’"
NUMBER = (
    rf"^\(?[-+−–]?[$€£¥]? ?[-+−–]?([.,]?\d[\d.,{_SPACES}]*)(e[-+]?\d+)?-?"
    rf"[{_SPACES}]?([km]?wh?|[$€£¥%])?\)?(\*| ?\(?e(st\.?)?\)?| ?cr)?$"  # estimated; a credit
)
FRACTION = r"^-?\d*[.,]\d+$"
_NUMBER = re.compile(NUMBER, re.IGNORECASE)
# What can only be a decimal comma; with the marks swapped, only a decimal point.
_SURELY = r"{0}(\d{{1,2}}|\d{{4,}})(\D*$|e)|^\D*(0?|\d{{4,}}){0}\d|{1}\d{{3}}({0}|{1}\d{{3}})"
_SURELY_COMMA, _SURELY_POINT = _SURELY.format(",", r"\."), _SURELY.format(r"\.", ",")
_LARGEST = 1e13


def is_number(text: str) -> bool:
    return bool(_NUMBER.match(text))


def decimal_mark(columns: Iterable[Cells], delimiter: str) -> str:
    """`point` or `comma`, from any cell of these columns that can be read only one way."""
    comma = point = doubt = None
    for texts in map(unique, columns):
        comma = comma or _first((t for t in texts if "," in t or t.count(".") > 1), _SURELY_COMMA)
        point = point or _first((t for t in texts if "." in t or t.count(",") > 1), _SURELY_POINT)
        if not (comma or point or doubt):
            doubt = _first(texts, r"\.\d" if delimiter == ";" else r",\d")
            if delimiter and not doubt and _first(texts, r"^[1-9]\d\d$"):
                doubt = _first(texts, r"^[1-9]\d?\.\d{3}$")  # as in 2.760 beside 376
    if comma and point:
        raise unreadable(
            f"It has both decimal commas, as in {quoted(comma)}, and points, as in "
            f"{quoted(point)}. Correct one kind, or download it again."
        )
    if doubt and not (comma or point):
        raise ambiguous(
            f"The mark in {quoted(doubt)} may be a decimal or a thousands mark. Set `decimal` to "
            "point or comma.",
            "decimal",
        )
    return "comma" if comma or (delimiter == ";" and not point) else "point"


def decimal_marks(columns: list[Cells], delimiter: str) -> list[str]:
    """One for each column. A spreadsheet may have converted only some of them."""
    try:
        return [decimal_mark(columns, delimiter)] * len(columns)
    except Invalid:
        return [decimal_mark([column], delimiter) for column in columns]


def _first(texts: Iterable[str], pattern: str) -> str | None:
    """The first number in which the pattern is found."""
    return next(filter(is_number, filter(re.compile(pattern, re.IGNORECASE).search, texts)), None)


def parse_numbers(cells: Cells, decimal: str) -> Floats:
    """NaN where a cell is no number."""
    texts, which = distinct(cells)
    values = None
    if decimal == "point" and "_" not in "".join(texts):  # Python takes 1_000 for a number
        with suppress(ValueError):  # most columns are plain, and this is many times quicker
            values = np.array([text or "nan" for text in texts], dtype=np.float64)
    if values is None:
        values = np.array([_parse(text, decimal) for text in texts], dtype=np.float64)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)[which]


def _parse(text: str, decimal: str) -> float:
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    found = _NUMBER.match(text)
    if not found:
        return np.nan
    mark, grouping = (",", ".") if decimal == "comma" else (".", ",")
    whole, _, fraction = found[1].strip(_SPACES).partition(mark)
    first, *groups = re.split(f"[{grouping}{_SPACES}]", whole)
    if (groups and len(groups[-1]) != 3) or not (fraction.isdecimal() or not fraction):
        return np.nan
    value = float(f"0{first}{''.join(groups)}.{fraction}0{found[2] or ''}")
    outside = text[: found.start(1)] + text[max(found.end(1), found.end(2)) :]
    return -value if re.search(r"(?i)[-−–]|^\(|cr$", outside) else value
