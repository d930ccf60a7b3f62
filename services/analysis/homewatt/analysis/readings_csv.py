"""Readings as a CSV file that a spreadsheet opens safely and Homewatt reads back."""

import csv
import io
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files.labels import CIRCUIT_MARK
from homewatt.analysis.readings.channels import CIRCUIT, Channels
from homewatt.analysis.readings.series import Seconds, Series
from homewatt.shared.domain.control_characters import plain_name

_LENGTH_LIMIT_S: int = 2**31
_EXTRAS = {
    "cost": "import_cost",
    "credit": "export_credit",
    "controlled": "controlled_load_within_import_kwh",
}


def readings_csv(channels: Channels, zone: ZoneInfo) -> bytes:
    """A row for each interval; a blank is a gap. No cell starts with a user's text."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["start", "end", *map(_header, channels)])
    intervals = {name: _packed_intervals(series) for name, series in channels.items()}
    rows = np.unique(np.concatenate([np.empty(0, np.int64), *intervals.values()]))
    table = np.full((len(rows), len(channels)), np.nan)
    for column, (name, series) in enumerate(channels.items()):
        kwh = series.kwh.round(9) + 0.0  # adding zero turns -0.0 into 0.0
        table[np.searchsorted(rows, intervals[name]), column] = kwh
    for interval, values in zip(rows.tolist(), table, strict=True):
        start_s, length_s = divmod(interval, _LENGTH_LIMIT_S)
        times = (datetime.fromtimestamp(s, zone).isoformat() for s in (start_s, start_s + length_s))
        figures = ",".join(map(repr, values.tolist())).replace("nan", "")
        text.write(f"{','.join(times)},{figures}\n")
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def _packed_intervals(series: Series) -> Seconds:
    """Each as one integer, start then length, which sorts far faster than pairs do."""
    return series.start_s * _LENGTH_LIMIT_S + (series.end_s - series.start_s) % _LENGTH_LIMIT_S


def _header(name: str) -> str:
    if not name.startswith(CIRCUIT):
        return _EXTRAS.get(name, f"{name}_kwh")
    # A spreadsheet that splits at semicolons or tabs would start a cell after one.
    return f"{CIRCUIT_MARK}{plain_name(name.removeprefix(CIRCUIT).replace(';', ' '))} (kWh)"
