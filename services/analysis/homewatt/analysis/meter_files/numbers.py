"""Numbers as any country or spreadsheet spells them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from homewatt.analysis.meter_files.options import ambiguous, quoted
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain.tables import distinct, matches, unreadable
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


def decimal_mark(columns: Iterable[pa.Array], delimiter: str) -> str:
    """`point` or `comma`, from any cell of these columns that can be read only one way."""
    comma = point = doubt = None
    for column in columns:
        cells = pc.unique(column)
        cells = cells.filter(matches(cells, NUMBER))
        comma = comma or _first(cells, _SURELY_COMMA)
        point = point or _first(cells, _SURELY_POINT)
        doubt = doubt or _first(cells, r"\.\d" if delimiter == ";" else r",\d")
        if (
            delimiter and not doubt and matches(cells, r"^[1-9]\d\d$").any()
        ):  # as in 376 beside 2.760
            doubt = _first(cells, r"^[1-9]\d?\.\d{3}$")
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


def decimal_marks(columns: list[pa.Array], delimiter: str) -> list[str]:
    """One for each column. A spreadsheet may have converted only some of them."""
    try:
        return [decimal_mark(columns, delimiter)] * len(columns)
    except Invalid:
        return [decimal_mark([column], delimiter) for column in columns]


def _first(cells: pa.Array, pattern: str) -> str | None:
    found = np.flatnonzero(matches(cells, pattern))
    return str(cells[found[0]].as_py()) if len(found) else None


def parse_numbers(cells: pa.Array, decimal: str) -> Floats:
    """NaN where a cell is no number."""
    values = _plain_numbers(cells) if decimal == "point" else None
    if values is None:
        texts, which = distinct(cells)
        values = np.array([_parse(text, decimal) for text in texts], dtype=np.float64)[which]
    return np.where(np.abs(values) < _LARGEST, values, np.nan)


def _plain_numbers(cells: pa.Array) -> Floats | None:
    try:
        numbers = pc.cast(pc.if_else(pc.equal(cells, ""), None, cells), pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.asarray(numbers.to_numpy(zero_copy_only=False), dtype=np.float64)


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
