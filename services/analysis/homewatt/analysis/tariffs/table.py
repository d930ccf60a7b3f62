"""A table of prices: its header, and columns of figures that refuse what they cannot read."""

import re

import numpy as np
import pyarrow as pa

from homewatt.analysis.meter_files.grid import Grid, matches
from homewatt.analysis.meter_files.numbers import decimal_mark, parse_numbers
from homewatt.analysis.series import Floats
from homewatt.analysis.tariffs.options import TableOptions
from homewatt.analysis.tariffs.own_format import bad_tariff
from homewatt.shared.errors import Invalid

PRICE = r"price|rate|tariff|preis|prix|prijs|precio|pris|value inc|[/ ](per )?[km]wh"
WHEN = r"start|from|time|date|hour|zeit|datum|von|tijd|heure|fecha|period|mtu|end|until"
_CENTS = r"\b(cents?|ct|c|p|pence|ore|øre|öre|rp)\b|¢|value (inc|exc) vat"
_DIVISORS = {"per_kwh": 1, "cents_per_kwh": 100, "per_mwh": 1000}
_HEADER_WITHIN_ROWS = 50
_MOST_ROWS = 500_000


class Table:
    def __init__(self, grid: Grid, header_row: int, options: TableOptions) -> None:
        self._grid, self.options = grid, options
        self.written_names = grid.row(header_row)
        self.names = [_plain(name) for name in self.written_names]
        if len(grid) > _MOST_ROWS:
            raise bad_tariff(f"The table has over {_MOST_ROWS:,} rows. Send it in parts.")
        rows = np.arange(header_row + 1, len(grid))
        # Blank rows, repeated headers and footnotes have figures in at most one cell.
        figures = sum(
            matches(grid.column(i, rows), r"\d").astype(int) for i in range(len(self.names))
        )
        dated = matches(grid.column(0, rows), r"^\d")
        self.rows = rows[(figures > 1) | dated]
        if not len(self.rows):
            raise bad_tariff("The table has a header but no prices. Add its rows.")

    @classmethod
    def found_in(cls, grids: list[Grid], options: TableOptions) -> "Table | None":
        for grid in grids:
            for row in range(min(len(grid), _HEADER_WITHIN_ROWS)):
                names = [_plain(name) for name in grid.row(row) if name]
                prices = {name for name in names if re.search(PRICE, name)}
                times = {name for name in names if re.search(WHEN, name)}
                if prices and times and len(prices | times) > 1 and _followed_by_figures(grid, row):
                    return cls(grid, row, options)
        return None

    def find(self, pattern: str) -> list[int]:
        return [index for index, name in enumerate(self.names) if re.search(pattern, name)]

    def cells(self, column: int) -> pa.Array:
        return self._grid.column(column, self.rows)

    def numbers(self, column: int, blank: float | None = None) -> Floats:
        cells = self.cells(column)
        mark = self.options.decimal or decimal_mark([cells], self._grid.delimiter)
        values = parse_numbers(cells, mark)
        if blank is not None:
            values = np.where(matches(cells, "^$"), blank, values)
        return self.readable(column, values, "a number")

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
        text = self.cells(column)[index].as_py()[:40]
        return bad_tariff(
            f"Row {self.rows[index] + 1} has {repr(text) if text else 'nothing'} under "
            f"{self.written_names[column][:40]!r}, which should be {expected}. Correct that cell."
        )

    def overlong_row(self) -> Invalid | None:
        """A row with more cells than the header has lost its place, as by an unquoted comma."""
        spilled = np.flatnonzero(~matches(self.cells(len(self.names)), "^$"))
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


def _followed_by_figures(grid: Grid, row: int) -> bool:
    later = (grid.row(index) for index in range(row + 1, len(grid)))
    following = next((cells for cells in later if any(cells)), None)
    return following is None or sum(bool(re.search(r"\d", cell)) for cell in following) > 1
