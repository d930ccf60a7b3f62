"""HEMA's thresholds file: for each appliance, the draw above which it counts as running."""

import numpy as np

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.labels import circuit_names, words
from homewatt.analysis.meter_files.numbers import decimal_mark, parse_numbers
from homewatt.analysis.meter_files.options import ReadOptions, quoted
from homewatt.shared.tables import Grid, unreadable, within


def read_thresholds(grid: Grid, options: ReadOptions) -> dict[str, float] | None:
    """In kW by circuit; None if this is another kind of file."""
    for index in range(min(len(grid), 20)):
        header = [words(cell) for cell in grid.row(index)]
        if "appliance name" in header and "threshold kw" in header:
            break
    else:
        return None
    rows = np.arange(index + 1, len(grid))
    names = grid.column(header.index("appliance name"), rows).to_pylist()
    cells = grid.column(header.index("threshold kw"), rows)
    values_kw = parse_numbers(cells, options.decimal or decimal_mark([cells], grid.delimiter))
    thresholds_kw = {}
    for line, name, text, kw in zip(
        grid.lines[rows], names, cells.to_pylist(), values_kw, strict=True
    ):
        if name and text:
            if not kw >= 0:
                raise unreadable(
                    f"Line {line} has {quoted(text)}, which is not a number of kW. Correct it."
                )
            thresholds_kw[circuit_names([name], [])[0]] = float(kw)
            within(len(thresholds_kw), limits.MAX_CHANNELS, "appliances")
    return thresholds_kw or None
