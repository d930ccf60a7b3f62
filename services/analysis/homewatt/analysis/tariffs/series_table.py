"""Tables with a price for each dated interval."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files.stamps import Stamps, parse_clocks, parse_stamps, split_range
from homewatt.analysis.readings.series import Floats
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.analysis.tariffs.price_rows import PriceRow, series_of
from homewatt.analysis.tariffs.table import PRICE, WHEN, Table
from homewatt.shared.domain.cells import Cells, matches
from homewatt.shared.domain.wording import count

_END = r"\b(end|ending|to|until|till|bis|ende|tot)\b"
_EXPORT = r"export|sell|feed|outgoing"
_WITHOUT_TAX = r"\b(exc|excl|ex|excluding|net|netto)\b"
_CLOCK_ONLY = r"^\d\d?:\d\d"
_DAY_S = 86_400
_UNEVEN = 1.15  # months, and days with a clock change, differ in length by less than this


def series_rates(table: Table, zone: ZoneInfo) -> dict[str, Any]:
    """The fields of `Rates`. Times with no offset are the home's, unless headed UTC."""
    price, export = _price_columns(table)
    times = [column for column in table.find(WHEN + "|" + _END) if column not in table.find(PRICE)]
    ends = [column for column in times if column in table.find(_END)]
    starts = [column for column in times if column not in ends]
    if not times:
        raise bad_tariff("The table has no column of times. Add one called `start`.")
    if (
        ends
        and starts
        and _is_clock(table, ends[0])
        and len(starts) == 1
        and not matches(table.cells(starts[0]), r"\d:\d\d").any()
    ):
        starts, ends = [], starts + ends  # a date, and the time at which each price ends
    if any("utc" in table.names[column] for column in (starts or ends)[:2]):
        zone = ZoneInfo("UTC")
    start, end = _stamps(table, starts or ends)
    if starts and _hours_from_one(table, starts):
        start.wall_s -= 3600  # the day's hours are numbered 1 to 24
    if starts and ends and not _is_clock(table, ends[-1]):
        end, _ = _stamps(table, ends)
    start_s = _instants(start, zone)
    if end is not None:
        end_s = start_s + _lengths_s(start, end, start_s)
    elif starts:
        end_s = start_s + _spacing_s(start_s)
    else:
        start_s, end_s = start_s - _spacing_s(-start_s), start_s
    columns = [price] if export is None or table.lacks_figure(export).all() else [price, export]
    lacking = np.logical_or.reduce([table.lacks_figure(column) for column in columns])
    if lacking.all():
        raise table.bad_cell(max(columns, key=lambda c: table.lacks_figure(c)[0]), 0, "a number")
    edges = (column[~lacking].astype(int).tolist() for column in (start_s, end_s))
    prices = (table.prices(column, blank=0)[~lacking].tolist() for column in columns)
    caveats = table.unread([*times, *table.find(PRICE)])
    if lacking.any():
        caveats.append(
            f"The file of prices had {count(int(lacking.sum()), 'row')} with a price missing, the "
            f"first being row {table.rows[lacking][0] + 1}. Prices for those times are estimated."
        )
    return {"series": series_of(map(PriceRow, *edges, *prices)), "caveats": caveats}


def _price_columns(table: Table) -> tuple[int, int | None]:
    exports = [column for column in table.find(PRICE) if column in table.find(_EXPORT)]
    imports = [column for column in table.find(PRICE) if column not in exports]
    imports = [column for column in imports if column not in table.find(_WITHOUT_TAX)] or imports
    if len(imports) != 1 or len(exports) > 1:
        names = ", ".join(repr(table.written_names[c][:40]) for c in (imports + exports)[:6])
        raise bad_tariff(
            f"The table needs one column of import prices, and at most one of export prices, but "
            f"has {names}. Keep just those."
        )
    return imports[0], exports[0] if exports else None


def _is_clock(table: Table, column: int) -> bool:
    return bool(matches(table.cells(column), _CLOCK_ONLY).mean() > 0.5) or _is_hour(table, column)


def _is_hour(table: Table, column: int) -> bool:
    return "hour" in table.names[column] and bool(matches(table.cells(column), r"^\d\d?$").all())


def _hours_from_one(table: Table, columns: list[int]) -> bool:
    return any(_is_hour(table, column) and table.numbers(column).max() == 24 for column in columns)


def _stamps(table: Table, columns: list[int]) -> tuple[Stamps, Stamps | None]:
    """From a date and time in one column or two; with the ends too, if a cell holds a range."""
    dated = next((column for column in columns if not _is_clock(table, column)), None)
    if dated is None:
        raise bad_tariff(
            "The table has times but no dates. Add them, or for prices that repeat daily use "
            "Homewatt's own format; docs/tariffs.md has examples."
        )

    def parse(cells: Cells) -> Stamps:
        stamps = parse_stamps(cells, table.options.date_order)
        plausible = (stamps.wall_s > _DAY_S) & (stamps.wall_s < 7e9)
        table.readable(dated, np.where(plausible, stamps.wall_s, np.nan), "a date")
        return stamps

    if (sides := split_range(table.cells(dated))) and not matches(sides[1], _CLOCK_ONLY).any():
        return parse(sides[0]), parse(sides[1])
    stamps = parse(sides[0] if sides else table.cells(dated))
    clock = next((column for column in columns if _is_clock(table, column)), None)
    if clock is None or (stamps.wall_s % _DAY_S).any():
        return stamps, None
    times = parse_clocks((split_range(table.cells(clock)) or [table.cells(clock)])[0])
    return Stamps(
        stamps.wall_s + table.readable(clock, times.wall_s, "a time"), times.offset_s
    ), None


def _instants(stamps: Stamps, zone: ZoneInfo) -> Floats:
    """A wall time that the file has twice is the clocks going back."""
    instants = stamps.wall_s - stamps.offset_s
    rows = np.flatnonzero(np.isnan(instants)).tolist()
    seen = set()
    for row in rows if stamps.wall_s[0] <= stamps.wall_s[-1] else reversed(rows):
        wall = datetime(1970, 1, 1) + timedelta(seconds=stamps.wall_s[row])
        instants[row] = wall.replace(tzinfo=zone, fold=int(wall in seen)).timestamp()
        seen.add(wall)
    return instants


def _lengths_s(start: Stamps, end: Stamps, start_s: Floats) -> Floats:
    """Wall times that straddle a clock change give a length that is out by an hour."""
    lengths = end.wall_s - start.wall_s - np.nan_to_num(end.offset_s - start.offset_s)
    lengths += lengths % 60 == 59  # an end written as 00:29:59
    lengths += 60 * (lengths % 300 == 240)  # or as 00:29
    if len(np.unique(start_s)) < 2:
        return lengths
    spacing = _spacing_s(start_s)
    return np.where(np.isnan(start.offset_s) & (abs(lengths - spacing) == 3600), spacing, lengths)


def _spacing_s(start_s: Floats) -> Floats:
    """Until the next price, unless that is further than for the prices on either side: a gap."""
    distinct, back = np.unique(start_s, return_inverse=True)
    if len(distinct) < 2:
        raise bad_tariff("One price does not show how long it lasts. Add a column called `end`.")
    steps = np.diff(distinct)
    around = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    steps = np.where((steps > _UNEVEN * around) & (around > 0), around, steps)
    return np.append(steps, steps[-1])[back]
