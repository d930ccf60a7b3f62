"""A table of prices: its header, and columns of figures that refuse what they cannot read."""

import re
from collections.abc import Iterable
from itertools import zip_longest

import numpy as np

from homewatt.analysis.meter_files.numbers import NUMBER, decimal_mark, parse_numbers
from homewatt.analysis.readings.series import Floats, Mask
from homewatt.analysis.tariffs.options import TableOptions
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.shared.domain.cells import Cells, matches
from homewatt.shared.domain.tables import Grid
from homewatt.shared.errors import Invalid

PRICE = r"price|\brates?\b|\btariff\b|preis|prix|prijs|precio|pris|value inc|(/ ?|per )[km]wh"
WHEN = r"start|from|time|date|hour|zeit|datum|von|tijd|heure|fecha|period|mtu|end|until"
_CENTS = r"\b(cents?|ct|c|p|pence|ore|øre|öre|rp)\b|¢|value (inc|exc) vat"
_UNIT = r"(?i)[km]wh|cent|pence|¢|utc"
_SUMMARY = r"^(grand )?(total|sum|average|mean|min|max|gesamt)"
_NO_FIGURE = r"^([-–]+|#?n/?a|n/e|nan|null|none)?$"
_DIVISORS = {"per_kwh": 1, "cents_per_kwh": 100, "per_mwh": 1000}
_HEADER_WITHIN_ROWS = 50
_MOST_ROWS = 500_000


class Table:
    def __init__(self, grid: Grid, header_row: int, options: TableOptions) -> None:
        self._grid, self.options = grid, options
        self.written_names = grid.row(header_row)
        # A row of units under the header is read as part of it.
        units = grid.row(header_row + 1) if header_row + 1 < len(grid) else []
        units = [] if _figures(units) else units[: len(self.written_names)]
        named = zip_longest(self.written_names, units, fillvalue="")
        self.names = [
            _plain(f"{name} {unit}" if re.search(_UNIT, unit) else name) for name, unit in named
        ]
        if len(grid) > _MOST_ROWS:
            raise bad_tariff(f"The table has over {_MOST_ROWS:,} rows. Send it in parts.")
        rows = np.arange(header_row + 1, len(grid))
        grid.refuse_if_ragged(rows, len(self.names))
        # Blank rows, repeated headers and footnotes have figures in at most one cell.
        figures = sum(
            matches(grid.column(i, rows), r"\d").astype(int) for i in range(len(self.names))
        )
        dated = matches(grid.column(0, rows), r"^\d")
        self.rows = rows[((figures > 1) | dated) & ~matches(grid.column(0, rows), _SUMMARY)]
        if not len(self.rows):
            raise bad_tariff("The table has a header but no prices. Add its rows.")

    @classmethod
    def found_in(cls, grids: list[Grid], options: TableOptions) -> "Table | None":
        for grid in grids:
            for row in range(min(len(grid), _HEADER_WITHIN_ROWS)):
                if _names_times_and_prices(grid.row(row)) and _followed_by_figures(grid, row):
                    return cls(grid, row, options)
        return None

    def find(self, pattern: str) -> list[int]:
        return [index for index, name in enumerate(self.names) if re.search(pattern, name)]

    def cells(self, column: int) -> Cells:
        return self._grid.column(column, self.rows)

    def numbers(self, column: int, blank: float | None = None) -> Floats:
        cells = self.cells(column)
        mark = self.options.decimal or decimal_mark([cells], self._grid.delimiter)
        values = parse_numbers(cells, mark)
        if blank is not None:
            values = np.where(self.lacks_figure(column), blank, values)
        return self.readable(column, values, "a number")

    def lacks_figure(self, column: int) -> Mask:
        """The cells that are empty, or hold what publishers write for a missing figure."""
        return matches(self.cells(column), _NO_FIGURE)

    def prices(self, column: int, blank: float | None = None) -> Floats:
        """In whole units of currency for each kWh, by the header's unit or the one given."""
        name = self.names[column]
        unit = "per_mwh" if "mwh" in name else "cents_per_kwh" if re.search(_CENTS, name) else None
        divisor = _DIVISORS[self.options.price_unit or unit or "per_kwh"]
        return (self.numbers(column, blank) / divisor).round(9)

    def readable(self, column: int, values: Floats, expected: str) -> Floats:
        if len(unread := np.flatnonzero(np.isnan(values))):
            raise self.bad_cell(column, int(unread[0]), expected)
        return values

    def bad_cell(self, column: int, index: int, expected: str) -> Invalid:
        text = self.cells(column)[index][:40]
        return bad_tariff(
            f"Row {self.rows[index] + 1} has {repr(text) if text else 'nothing'} under "
            f"{self.written_names[column][:40]!r}, which should be {expected}. Correct that cell."
        )

    def unread(self, read: Iterable[int]) -> list[str]:
        """A caveat for each other column of figures, which may have borne on the bill."""
        others = sorted(set(range(len(self.names))) - set(read))
        return [
            f"The column {self.written_names[column][:60]!r} is not in these bills."
            for column in others
            if matches(self.cells(column), NUMBER).any()
        ][:20]

    def overlong_row(self) -> Invalid | None:
        """A row with more cells than the header has lost its place, as by an unquoted comma."""
        spilled = np.flatnonzero(self.cells(len(self.names)) != "")
        if not len(spilled):
            return None
        row = self.rows[spilled[0]] + 1
        return bad_tariff(f"Row {row} has more cells than the header. Check it for stray commas.")


def _plain(name: str) -> str:
    return " ".join(
        re.sub(r"[_()\[\]-]", " ", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name))
        .lower()
        .split()
    )


def _figures(cells: list[str]) -> int:
    return sum(bool(re.search(r"\d", cell)) for cell in cells)


def _followed_by_figures(grid: Grid, row: int) -> bool:
    """At once, or after a row of units."""
    later = (grid.row(index) for index in range(row + 1, min(len(grid), row + 6)))
    following = [cells for cells in later if any(cells)][:2]
    if following and not _figures(following[0]) and _names_times_and_prices(following[0]):
        return False  # that is the header, and this is a title
    return not following or max(map(_figures, following)) > 1


def _names_times_and_prices(cells: list[str]) -> bool:
    names = [_plain(name) for name in cells if name]
    prices, times = ({n for n in names if re.search(pattern, n)} for pattern in (PRICE, WHEN))
    return bool(prices and times) and len(prices | times) > 1
