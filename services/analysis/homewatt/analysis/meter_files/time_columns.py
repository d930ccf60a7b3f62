"""Which columns of a table tell the time."""

from collections.abc import Container
from dataclasses import dataclass, field

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.blocks import names_time
from homewatt.analysis.meter_files.labels import is_only, mentions, unit_in
from homewatt.analysis.meter_files.layout import Layout
from homewatt.analysis.meter_files.numbers import NUMBER
from homewatt.analysis.meter_files.stamps import CLOCK, DATED, NUMERIC_DATE, split_range
from homewatt.analysis.meter_files.table import DURATION, ELAPSED, Table
from homewatt.shared.domain.cells import Cells, matches, rewritten, unique

_ZONE = rf"^([-+]\d|[a-z]+/[a-z]|({'|'.join(vocabulary.ZONE_HOURS)})\b)"
_BARE_CLOCK = r"^([01]?\d|2[0-4])(\.[0-5]\d|[0-5]\d)$|^\d\d?$"


@dataclass
class TimeColumn:
    label: str
    cells: Cells
    side: str | None


@dataclass
class TimeColumns:
    dates: list[TimeColumn] = field(default_factory=list)
    clocks: list[TimeColumn] = field(default_factory=list)
    ordinal: TimeColumn | None = None
    duration: TimeColumn | None = None
    zone: TimeColumn | None = None
    used: set[int] = field(default_factory=set)


def sample_of(cells: Cells, blank: Container[str] = ("",)) -> Cells:
    """Some filled cells from the whole length of a column."""
    spread = np.sort(np.random.default_rng(0).integers(len(cells) or 1, size=300))
    if len(cells) > 300 and not any(text.lower() in blank for text in cells[spread]):
        return cells[spread]  # as is usual, and then the others need not be looked at
    filled: Cells = cells[[text.lower() not in blank for text in cells.tolist()]]
    return filled if len(filled) <= 300 else filled[spread * len(filled) // len(cells)]


def find_time_columns(table: Table, layout: Layout) -> TimeColumns:
    found, calendar, durations = TimeColumns(), dict[str, int](), list[TimeColumn]()
    has_nights = any(mentions(label, vocabulary.NIGHT) for label in table.labels)
    for index, (label, cells) in enumerate(zip(table.labels, table.columns, strict=True)):
        role, sample = layout.role_of(label, str(table.first_place + index)), sample_of(cells)
        if not len(sample) or role not in (None, "start", "end"):
            continue
        may_be_register = has_nights and is_only(label, vocabulary.CALENDAR["day"])
        if may_be_register and found.dates and mostly(sample, NUMBER):
            continue
        is_end = mentions(label, vocabulary.END) or is_only(label, vocabulary.END_STAMPED)
        side = role or ("start" if mentions(label, vocabulary.START) else "end" if is_end else None)
        column, named = TimeColumn(label, cells, side), bool(role) or names_time(label, layout)
        part = next((p for p, names in vocabulary.CALENDAR.items() if is_only(label, names)), None)
        if label == DURATION or (not side and _is_duration(label, sample)):
            durations.append(column)
        elif is_only(label, vocabulary.ZONE) and mostly(sample, _ZONE):
            found.zone = column
        elif mostly(sample, DATED) or (named and _is_numeric_date(label, sample, found)):
            _add(found.dates, column)
        elif mostly(sample, CLOCK):
            _add(found.clocks, column)
        elif found.clocks and mostly(sample, r"^[ap]\.?m\.?$"):
            found.clocks[-1].cells = found.clocks[-1].cells + " " + cells
        elif part and mostly(sample, r"^\d{1,4}$"):
            calendar[part] = index
        elif (
            label == ELAPSED
            or (is_only(label, vocabulary.ORDINAL) and _are_ordinals(sample))
            or (found.dates and not found.ordinal and _counts_through_a_day(cells, found))
        ):
            found.ordinal = column
        elif named and mostly(sample, _BARE_CLOCK) and mentions(label, r"\w*time|\w*zeit|tijd"):
            found.clocks.append(column)
        else:
            continue
        found.used.add(index)
    found.duration = durations[0] if len(durations) == 1 else None  # several are each a column's
    _join_calendar(found, {part: table.columns[index] for part, index in calendar.items()})
    _drop_decoys(found)
    return found


def _is_duration(label: str, sample: Cells) -> bool:
    filled = sample[matches(sample, r"\w")]
    if not len(filled) or unit_in(label) or mostly(filled, DATED) or len(unique(filled)) >= 20:
        return False
    return mostly(filled, r"^(\d|PT)" if mentions(label, vocabulary.DURATION) else r"^\d+ ?min\w*$")


def _is_numeric_date(label: str, sample: Cells, found: TimeColumns) -> bool:
    """Beside a written date, five digits under "Day rate" or "To grid" are a meter's reading."""
    is_written = any(mostly(date.cells[:50], DATED) for date in found.dates)
    may_be_reading = is_written and mostly(sample, r"^\d{5}\b") and not mentions(label, "date|time")
    return mostly(sample, NUMERIC_DATE) and not may_be_reading


def _drop_decoys(found: TimeColumns) -> None:
    def real(columns: list[TimeColumn]) -> list[TimeColumn]:
        return [column for column in columns if not mentions(column.label, vocabulary.DECOY_TIME)]

    found.dates = real(found.dates) or found.dates
    if found.dates and len(real(found.clocks)) < len(found.clocks):
        days = found.dates[0].cells
        found.clocks = real(found.clocks) if len(unique(days)) == len(days) else found.clocks
    if len(found.dates) > 1 and not (found.clocks or found.ordinal):
        # Some files repeat the whole download's first and last day on every row.
        counts = [len(unique(column.cells)) for column in found.dates]
        found.dates = [c for c, n in zip(found.dates, counts, strict=True) if 4 * n > max(counts)]


def mostly(sample: Cells, pattern: str) -> bool:
    return bool(matches(sample, pattern).mean() > 0.6)


def _counts_through_a_day(cells: Cells, found: TimeColumns) -> bool:
    first, hours = cells[:23].tolist(), [str(hour) for hour in range(24)]
    is_one_day = len(unique(found.dates[0].cells[:23])) == 1
    return first in (hours[:-1], hours[1:]) and is_one_day and not found.clocks


def _are_ordinals(sample: Cells) -> bool:
    return bool(matches(sample, r"^[12]?\d?\d$").mean() > 0.9)


def _add(columns: list[TimeColumn], column: TimeColumn) -> None:
    if sides := split_range(column.cells):
        columns.append(TimeColumn(column.label, sides[0], "start"))
        columns.append(TimeColumn(column.label, sides[1], "end"))
    else:
        columns.append(column)


def _join_calendar(found: TimeColumns, parts: dict[str, Cells]) -> None:
    if not found.dates and {"year", "month"} <= parts.keys():
        dates = parts["year"] + "-" + parts["month"] + "-" + parts.get("day", "1")
        found.dates.append(TimeColumn("year, month and day", dates, None))
    if found.ordinal and "minute" in parts:
        minutes = rewritten(parts["minute"], lambda text: text.rjust(2, "0"))
        clocks = found.ordinal.cells + ":" + minutes
        found.clocks.append(TimeColumn("hour and minute", clocks, found.ordinal.side))
        found.ordinal = None
