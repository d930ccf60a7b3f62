"""Rate tables by month and hour, in the three dialects that HEMA reads."""

from collections import defaultdict
from typing import Any

import numpy as np

from homewatt.analysis.meter_files.stamps import parse_clocks
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.tariffs.grid import WEEKDAYS, WEEKENDS, Cell, named_periods
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.table import PRICE, Table
from homewatt.analysis.tariffs.windows import DAY_MINUTES, MONTHS, name_index

_START, _END = r"^(hour start|start (time|hour))$", r"^(hour end|end (time|hour))$"
_MONTH, _DAY_TYPE, _ADJUSTMENT = r"^month$", r"^day type", r"^adjustment"
_MOST_ROWS = 2400  # 12 months, 2 day types, 96 quarter hours


def is_hourly_table(table: Table) -> bool:
    return all(map(table.find, (_START, _END, _MONTH)))


def hourly_rates(table: Table) -> dict[str, Any]:
    """The fields of `Rates`."""
    if len(table.rows) > _MOST_ROWS:
        raise bad_tariff("The table has too many rows for one year's rates. Give one year's.")
    adjustments = table.find(_ADJUSTMENT)
    rates = [column for column in table.find(PRICE) if column not in adjustments]
    if len(rates) != 1:
        raise bad_tariff("The table needs one column of rates, such as `rate_kwh`. Keep just one.")
    prices = table.prices(rates[0]) + sum(table.prices(c, blank=0) for c in adjustments)
    starts, ends = _minutes(table)
    cells: dict[float, list[Cell]] = defaultdict(list)
    for price, month, day_types, start, end in zip(
        prices.round(9).tolist(), _months(table), _day_types(table), starts, ends, strict=True
    ):
        spans = [(start, end)] if start < end else [(start, DAY_MINUTES), (0, end)]
        cells[price] += [Cell(month, days, *span) for days in day_types for span in spans]
    read = {*rates, *adjustments, *table.find(f"{_START}|{_END}|{_MONTH}|{_DAY_TYPE}")}
    return {
        "energy": [{**period, "price": p} for p, period in named_periods(cells, float).items()],
        "caveats": table.unread(read),
    }


def _minutes(table: Table) -> tuple[list[int], list[int]]:
    """Each row's half-open span. Ends are inclusive if rows start an hour after others end."""
    (starts, _), (ends, whole_hours) = (_clock(table, table.find(p)[0]) for p in (_START, _END))
    if whole_hours and ends.max() < DAY_MINUTES:
        beginnings = np.append(starts, DAY_MINUTES)
        if np.isin(ends + 60, beginnings).sum() >= np.isin(ends, beginnings).sum():
            ends = ends + 60
    ends = np.where(ends == 0, DAY_MINUTES, ends + (ends % 60 == 59))
    starts = starts % DAY_MINUTES
    if (starts == ends).any():
        raise table.bad_cell(table.find(_END)[0], int((starts == ends).argmax()), "after the start")
    return starts.astype(int).tolist(), ends.astype(int).tolist()


def _clock(table: Table, column: int) -> tuple[Floats, bool]:
    """Minutes of the day, and whether they were written as bare hours."""
    bare = "hour" in table.names[column] and ":" not in table.cells(column)[0]
    minutes = 60 * table.numbers(column) if bare else parse_clocks(table.cells(column)).wall_s // 60
    within = np.where((minutes >= 0) & (minutes <= DAY_MINUTES), minutes.round(), np.nan)
    return table.readable(column, within, "a time of day"), bare


def _months(table: Table) -> list[int]:
    column = table.find(_MONTH)[0]
    numbered = {f"{n + 1:{form}}": n for n in range(12) for form in ("d", "02", ".1f")}
    months = [numbered.get(t, name_index(t, MONTHS)) for t in table.cells(column)]
    if None in months:
        raise table.bad_cell(column, months.index(None), "a month, by name or from 1 to 12")
    return [month for month in months if month is not None]


def _day_types(table: Table) -> list[tuple[str, ...]]:
    if not (found := table.find(_DAY_TYPE)):
        return [(WEEKDAYS, WEEKENDS)] * len(table.rows)
    texts = [text.lower().removesuffix(".0") for text in table.cells(found[0])]
    codes = ("0", "1") if texts.count("0") > texts.count("2") else ("1", "2")
    known = {codes[0]: WEEKDAYS, codes[1]: WEEKENDS, "weekday": WEEKDAYS, "weekend": WEEKENDS}
    days = [known.get(text.removesuffix("s")) for text in texts]
    if None in days:
        raise table.bad_cell(found[0], days.index(None), f"{codes[0]} (weekday) or {codes[1]}")
    return [(each,) for each in days if each]
