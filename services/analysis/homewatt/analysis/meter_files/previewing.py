"""A file's sheet: its first rows, and what each way of reading a column would give."""

from datetime import datetime
from itertools import islice
from typing import get_args
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files import vocabulary
from homewatt.analysis.meter_files.columns import Column
from homewatt.analysis.meter_files.energy import energy_of
from homewatt.analysis.meter_files.findings import Doubt
from homewatt.analysis.meter_files.labels import anonymous, is_only
from homewatt.analysis.meter_files.layout import Layout, Unit, Use
from homewatt.analysis.meter_files.numbers import NUMBER
from homewatt.analysis.meter_files.shapes import Shape
from homewatt.analysis.meter_files.sheet import Reckoning, Sheet, SheetColumn
from homewatt.analysis.meter_files.stamps import CLOCK, DATED
from homewatt.analysis.meter_files.table import Table
from homewatt.shared.domain.cells import matches

_ROWS = 5
_PRIVATE = rf"{vocabulary.METER}|(.* )?({vocabulary.IDENTITY})"


def sheet_of(
    name: str, columns: list[Column], layout: Layout, doubts: list[Doubt], zone: ZoneInfo
) -> Sheet:
    times_s = np.unique(np.concatenate([c.times.at_s[:_ROWS] for c in columns]))[:_ROWS]
    return Sheet(
        file=name,
        doubts=list(dict.fromkeys(doubt.text for doubt in doubts)),
        layout=layout,
        times=[f"{datetime.fromtimestamp(at_s, zone):%Y-%m-%d %H:%M}" for at_s in times_s],
        columns=[
            _column(column, layout.columns[column.name], doubts, [*times_s], zone)
            for column in columns
        ],
    )


def first_rows(table: Table) -> list[list[str]]:
    """The header, the first rows and the last, as written; only the columns of times or figures."""
    rows = np.unique([*range(len(table.lines))[:_ROWS], len(table.lines) - 1])
    columns = (
        [anonymous(label), *cells[rows]]
        for label, cells in zip(table.labels, table.columns, strict=True)
        if matches(cells[:50], f"{DATED}|{CLOCK}|{NUMBER}").any() and not is_only(label, _PRIVATE)
    )
    return [list(row) for row in zip(*islice(columns, 12), strict=True)]


def _column(
    column: Column, use: Use, doubts: list[Doubt], times_s: list[int], zone: ZoneInfo
) -> SheetColumn:
    first = dict(zip(column.times.at_s[:_ROWS], column.values[:_ROWS].tolist(), strict=True))
    asks = sorted({need for d in doubts if column.name in d.columns for need in d.needs})
    shown = SheetColumn(
        name=column.name, asks=asks, figures=[*map(first.get, times_s)], totals=[], day=[]
    )
    if column.times.length_s is None and len(column.values) < 2:
        return shown
    steps = np.diff(column.values)
    ways = [Use(unit=unit, form="amounts") for unit in get_args(Unit)]
    if use.form == "counter" or (steps < 0).sum() <= 0.5 * (steps > 0).sum():
        ways += [Use(unit=unit, form="counter") for unit in get_args(Unit)[:3]]
    for way in ways:
        tried = use.model_copy(update=way.model_dump(exclude_unset=True))
        kwh = energy_of(column, tried, keep=False).series.kwh.sum()
        shown.totals.append(Reckoning(unit=way.unit, form=way.form, kwh=round(kwh, 3)))
    day_kw = Shape(energy_of(column, use).series, zone).by_hour_kw
    if np.isfinite(day_kw).any():
        shown.day = [None if np.isnan(kw) else float(f"{kw:.4g}") for kw in day_kw]
    return shown
