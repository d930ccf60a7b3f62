"""Sorting a long table's rows into channels, and finding the rows that only total others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from homewatt.analysis.meter_files import limits, vocabulary
from homewatt.analysis.meter_files.clock_changes import is_repeated
from homewatt.analysis.meter_files.labels import is_only, meaning_of, mentions, words
from homewatt.analysis.meter_files.row_order import RowTimes
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.meter_files.value_columns import SortedColumns
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.shared.domain.cells import Rows, distinct
from homewatt.shared.domain.file_refusals import within

_Coded = tuple[list[str], Rows]
_ROUNDING = 0.005


@dataclass(frozen=True)
class Group:
    """The rows of one channel."""

    rows: Rows
    name: str
    cells: list[str]
    meter: str


def groups_of(kinds: SortedColumns, times: RowTimes) -> list[Group]:
    """In the file's order. A column of codes that turns out to sort rows is no longer a value."""
    blank: _Coded = [""], np.zeros(len(times.wall_s), dtype=np.int64)
    keys = [kinds.naming, kinds.meters, kinds.devices]
    coded = [blank if cells is None else distinct(cells) for cells in keys]
    for texts, which in map(distinct, kinds.describing):  # one kind, however it is spelled
        spellings = [words(text) for text in texts]
        coded.append((texts, np.array([spellings.index(same) for same in spellings])[which]))
    if "" in coded[1][0] and len(coded[1][0]) == 2:  # rows filled in by hand
        coded[1] = [max(coded[1][0])], blank[1]
    if kinds.naming is None and (found := _telling_apart(kinds, times, _combined_codes(coded))):
        coded[0] = found
    # A bare number would be taken for a column's, in an answer.
    names, which = coded[0]
    coded[0] = [f"{kinds.naming_word} {n}" if n.isdecimal() else n for n in names], which
    code = _combined_codes(coded)
    within(int(code.max()) + 1, limits.MAX_CHANNELS, "channels or meters")
    order, groups = np.argsort(code, kind="stable"), []
    for rows in np.split(order, np.flatnonzero(np.diff(code[order])) + 1):
        name, meter, device, *cells = (texts[which[rows[0]]] for texts, which in coded)
        groups.append(Group(rows, name or device, cells, meter))
    return groups


def _combined_codes(coded: list[_Coded]) -> Rows:
    """A number for each row, the same where all these columns are."""
    code = np.zeros(len(coded[0][1]), dtype=np.int64)
    for texts, which in coded:
        if len(texts) > 1:
            code = np.unique(code * len(texts) + which, return_inverse=True)[1]
    return code


def _telling_apart(kinds: SortedColumns, times: RowTimes, code: Rows) -> _Coded | None:
    """The unknown column that separates rows of one time, or rows that may flow the other way."""
    if not kinds.others:
        return None
    rows = pd.DataFrame({"code": code, "at": times.wall_s, "offset": times.offset_s})
    twice = np.flatnonzero(rows.assign(length=times.length_s).duplicated(keep=False))
    twice = twice[~is_repeated(times.wall_s[twice], times.zone)]
    clashes = rows.iloc[twice].duplicated().sum()
    for label, cells in kinds.others:
        texts, which = distinct(cells)
        said = " ".join([label, *texts[:4]])
        is_only_value = [value.cells is cells for value in kinds.values] == [True]
        if not 1 < len(texts) <= 24 or is_only_value or mentions(said, vocabulary.QUALITY):
            continue
        separates = rows.iloc[twice].assign(own=which[twice]).duplicated().sum() < 0.5 * clashes
        is_figure = any(value.cells is cells for value in kinds.values)
        if is_figure and len(texts) > 8:
            continue
        if separates or (not is_figure and _may_be_direction(label, texts, which, times.wall_s)):
            kinds.values = [value for value in kinds.values if value.cells is not cells]
            return texts, which
    return None


def _may_be_direction(label: str, texts: list[str], which: Rows, wall_s: Floats) -> bool:
    """One of a few codes stands at noon and never at night, and nothing calls it a tariff's."""
    if is_only(label, vocabulary.DIRECTION):
        return True
    if len(texts) > 4 or mentions(label, vocabulary.TARIFF) or meaning_of(label).set_aside:
        return False
    hours = wall_s % DAY_S / 3600
    at_noon, at_night = set(which[(hours >= 11) & (hours < 14)]), set(which[hours < 4])
    by_day = [code for code in at_noon - at_night if not meaning_of(texts[code]).part]
    return bool(at_night) and any((which == code).mean() > 0.05 for code in by_day)


def total_rows(wall_s: Floats, columns: list[Floats]) -> Mask:
    """Rows that are dated like any other, but hold the sum of the file, a month or a day."""
    is_total = np.zeros(len(wall_s), dtype=bool)
    days = wall_s.astype("datetime64[s]").astype("datetime64[D]")
    for figures in columns[:2]:
        is_again = pd.DataFrame({"at": wall_s, "figure": figures}).duplicated().to_numpy()
        size = np.where(is_again, 0, np.abs(np.nan_to_num(figures)))
        is_largest = size == pd.Series(size).groupby(days).transform("max").to_numpy()
        day_ended = days - (is_largest & (wall_s % DAY_S == 0)).astype("timedelta64[D]")
        for periods in (np.zeros(len(days)), days.astype("datetime64[M]"), days, day_ended):
            which = np.unique(periods, return_inverse=True)[1]
            size = np.where(is_total, 0, size)
            sums, largest = np.bincount(which, size), np.zeros(which.max(initial=-1) + 1)
            np.maximum.at(largest, which, size)
            is_judged = np.bincount(which, size > 0) > 4
            fits = is_judged & (np.abs(sums - 2 * largest) <= _ROUNDING * largest)
            found = fits[which] & (size == largest[which])
            # One such row might be chance, unless it stands first or last.
            if fits.sum() > 0.7 * is_judged.sum() and (fits.sum() > 1 or found[[0, -1]].any()):
                is_total |= found
    return is_total
