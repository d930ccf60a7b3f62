"""Channels as one NumPy archive for each UTC month, with a column for each channel."""

import io
import json
from itertools import pairwise
from typing import Any

import numpy as np

from homewatt.analysis.channels import Channels, share_times
from homewatt.analysis.series import Series
from homewatt.shared.errors import NewerFormat

FORMAT = 1


def by_month(channels: Channels) -> dict[str, Channels]:
    """Keyed as 2024-07. An interval belongs to the month in which it starts."""
    months: dict[str, Channels] = {}
    for name, series in channels.items():
        first, last = series.start_s[[0, -1]].astype("datetime64[s]").astype("datetime64[M]")
        calendar = np.arange(first, last + 2)
        edges = np.searchsorted(series.start_s, calendar.astype("datetime64[s]").astype(np.int64))
        for month, (low, high) in zip(calendar, pairwise(edges), strict=False):
            if high > low:
                part = Series(
                    series.start_s[low:high], series.end_s[low:high], series.kwh[low:high]
                )
                months.setdefault(str(month), {})[name] = part
    return dict(sorted(months.items()))


def encode(channels: Channels) -> bytes:
    """Channels on the same intervals form a group, which stores its times once."""
    groups: dict[int, Channels] = {}
    for name, series in share_times(channels).items():
        groups.setdefault(id(series.start_s), {})[name] = series
    contents = {"format": FORMAT, "groups": [list(group) for group in groups.values()]}
    arrays: dict[str, Any] = {"contents": np.frombuffer(json.dumps(contents).encode(), np.uint8)}
    for index, group in enumerate(groups.values()):
        grid = next(iter(group.values()))
        arrays[f"times_s_{index}"] = np.stack([grid.start_s, grid.end_s]).astype(np.int64)
        arrays[f"kwh_{index}"] = np.stack([s.kwh for s in group.values()]).astype(np.float64)
    blob = io.BytesIO()
    np.savez(blob, **arrays)
    return blob.getvalue()


def decode(blob: bytes) -> Channels:
    channels = {}
    with np.load(io.BytesIO(blob), allow_pickle=False) as arrays:
        contents = json.loads(arrays["contents"].tobytes())
        if contents["format"] > FORMAT:
            raise NewerFormat("A month of readings", contents["format"], FORMAT)
        for index, names in enumerate(contents["groups"]):
            start_s, end_s = arrays[f"times_s_{index}"]
            for name, kwh in zip(names, arrays[f"kwh_{index}"], strict=True):
                channels[name] = Series(start_s, end_s, kwh)
    return channels
