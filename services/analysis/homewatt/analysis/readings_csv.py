"""Readings as a CSV file that a spreadsheet opens safely and Homewatt reads back."""

import csv
import io
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from homewatt.analysis.meter_files.labels import CIRCUIT_MARK
from homewatt.analysis.readings.channels import CIRCUIT, Channels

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
    # An interval as one integer, start then length, which sorts far faster than pairs do.
    keys = [s.start_s * 2**31 + (s.end_s - s.start_s) % 2**31 for s in channels.values()]
    rows = np.unique(np.concatenate([np.empty(0, np.int64), *keys]))
    table = np.full((len(rows), len(channels)), np.nan)
    for column, (own, series) in enumerate(zip(keys, channels.values(), strict=True)):
        table[np.searchsorted(rows, own), column] = series.kwh.round(9) + 0.0
    for key, values in zip(rows.tolist(), table, strict=True):
        start_s, length_s = divmod(key, 2**31)
        times = (datetime.fromtimestamp(s, zone).isoformat() for s in (start_s, start_s + length_s))
        figures = ",".join(map(repr, values.tolist())).replace("nan", "")
        text.write(f"{','.join(times)},{figures}\n")
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def _header(name: str) -> str:
    if not name.startswith(CIRCUIT):
        return _EXTRAS.get(name, f"{name}_kwh")
    # A spreadsheet that splits at semicolons or tabs would start a cell after one.
    return f"{CIRCUIT_MARK}{' '.join(name.removeprefix(CIRCUIT).replace(';', ' ').split())} (kWh)"
