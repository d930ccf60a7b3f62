"""HEMA's thresholds file: for each appliance, the draw above which it counts as running."""

from homewatt.analysis.meter_files import limits
from homewatt.analysis.meter_files.labels import circuit_names, words
from homewatt.analysis.meter_files.numbers import decimal_mark, parse_numbers
from homewatt.analysis.meter_files.options import ReadOptions, quoted
from homewatt.shared.domain.cells import cells_of
from homewatt.shared.domain.file_refusals import unreadable, within
from homewatt.shared.domain.tables import Grid, find_headed

_HEADER = ("appliance name", "threshold kw")


def read_thresholds(grid: Grid, options: ReadOptions) -> dict[str, float] | None:
    """In kW by circuit; None if this is another kind of file."""
    table = find_headed([grid], lambda row: set(_HEADER) <= set(map(words, row[:40])))
    if table is None:
        return None
    places = ([*map(words, table.header)].index(label) for label in _HEADER)
    names, texts = ([row[place] for row in table.rows.values()] for place in places)
    cells = cells_of(texts)
    values_kw = parse_numbers(cells, options.decimal or decimal_mark([cells], grid.delimiter))
    thresholds_kw = {}
    for line, name, text, kw in zip(table.rows, names, texts, values_kw, strict=True):
        if name and text:
            if not kw >= 0:
                raise unreadable(
                    f"Line {line} has {quoted(text)}, which is not a number of kW. Correct it."
                )
            thresholds_kw[circuit_names([name], [])[0]] = float(kw)
            within(len(thresholds_kw), limits.MAX_CHANNELS, "appliances")
    return thresholds_kw or None
