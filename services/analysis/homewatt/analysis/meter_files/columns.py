"""What every format is first read into: columns of figures, each time once."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files.findings import Book, Doubt
from homewatt.analysis.meter_files.labels import Meaning, anonymous, last_of_number
from homewatt.analysis.meter_files.options import quoted
from homewatt.analysis.meter_files.row_order import RowOrder
from homewatt.analysis.meter_files.stamps import DAY_S
from homewatt.analysis.readings.series import Floats
from homewatt.shared.domain.wording import count

_SMALL_CORRECTION = 0.01  # of a column's sum


@dataclass(eq=False)
class Column:
    """A table's column, one channel of a long table, or a feed's stream, in its own unit."""

    label: str
    meaning: Meaning
    times: RowOrder
    values: Floats
    zone: ZoneInfo
    meter: str = ""
    header: str = ""
    place: int | None = None
    rows_of: tuple[str, ...] = ("",)
    """In a long table, the name that its rows give (if any) and their other cells."""
    shares_header: bool = False
    name: str = ""
    """Unique in its file, and free of account numbers."""
    book: Book = field(default_factory=lambda: Book("", 0))
    duplicates: int = 0
    repairs: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    """Like its repairs, they matter only if it is used."""

    @property
    def aliases(self) -> list[str]:
        """All that an answer may call it, the most particular first."""
        names = self.name, self.label, *self.rows_of, self.header, str(self.place or "")
        return [name for name in names if name]

    def when(self, instant_s: int) -> str:
        return f"{datetime.fromtimestamp(instant_s, self.zone):%Y-%m-%d %H:%M}"


def name_columns(columns: list[Column]) -> None:
    has_meters, seen = len({column.meter for column in columns}) > 1, Counter[str]()
    for column in columns:
        meter = f" (meter …{last_of_number(column.meter)})" if has_meters else ""
        name = anonymous(column.label)[:300] + meter
        seen[name] += 1
        column.name = name if seen[name] == 1 else f"{name} ({seen[name]})"


def column_of(
    label: str, meaning: Meaning, times: RowOrder, values: Floats, zone: ZoneInfo, how: str | None
) -> Column:
    """From figures in the order of `times`. `how` says what to do with a time that has several."""
    known = np.isfinite(values)
    if not known.all():
        times, values = times.take(known), values[known]
    times = _parted_at_new_meter(times, values)
    column = Column(label, meaning, times, values, zone, book=Book(label, float(values.sum())))
    if (np.diff(times.at_s) == 0).any():
        _drop_repeats(column, how)
    return column


def _parted_at_new_meter(times: RowOrder, values: Floats) -> RowOrder:
    """An old meter's last reading and the new one's first may share a date, and both count."""
    falls = np.flatnonzero(np.diff(values) < 0)
    if len(falls) != 1 or (old := falls[0]) < 2 or times.at_s[old] != times.at_s[old + 1]:
        return times
    if values[old + 1] > 0.1 * values[0] or values[0] == values[old]:
        return times
    return replace(times, at_s=times.at_s + (np.arange(len(values)) == old + 1))


def _drop_repeats(column: Column, how: str | None) -> None:
    times = column.times
    lengths_s = times.at_s if times.length_s is None else times.length_s
    order = np.lexsort((times.order, times.skipped, lengths_s, times.at_s))
    times, values, lengths_s = times.take(order), column.values[order], lengths_s[order]
    same = (np.diff(times.at_s) == 0) & (np.diff(lengths_s) == 0)
    moved = same & ~times.skipped[:-1] & times.skipped[1:]
    added = same if how == "add" else moved
    differ = same & ~added & (np.diff(values) != 0)
    column.book.put_aside("a repeated row", values[:-1][same & ~added & ~differ].sum())
    column.book.put_aside("replaced by a later row for the same time", values[:-1][differ].sum())
    column.duplicates = int((same & ~added).sum())
    if differ.any() and times.length_s is not None:
        shown, when = quoted(anonymous(column.label)), column.when(times.at_s[1:][differ][0])
        text = f"{shown} has different figures for the same time {count(differ.sum(), 'time')}"
        is_daily = np.median(times.length_s) > DAY_S / 2
        text += f", first {when}{', and no time of day to tell them apart' if is_daily else ''}."
        column.repairs.append(f"{text} The later row was kept.")
        at_stake = np.maximum(np.abs(np.diff(values)), np.minimum(values[1:], values[:-1]))[differ]
        if not how and at_stake.sum() > _SMALL_CORRECTION * np.abs(values).sum():
            column.doubts.append(Doubt("repeated", text, (), ("repeated",)))
    if values[1:][moved].any():
        column.repairs.append(
            "Readings stamped in the hour that the clock skips were added to the next hour. "
            "If the file keeps one offset all year, set `file_timezone`, such as UTC or Etc/GMT+6."
        )
    keep = np.append(~same, True)
    counted = np.where(np.append(added, True) | keep, values, 0)
    column.times = times.take(keep)
    column.values = np.add.reduceat(counted, np.flatnonzero(np.append(True, ~same)))
