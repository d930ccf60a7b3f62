"""Channels as one NumPy archive for each UTC month, with a column for each channel."""

import io
import json
import zipfile
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homewatt.analysis.readings.channels import Channels, share_times
from homewatt.analysis.readings.series import Series
from homewatt.shared.errors import NewerFormat

FORMAT = 1
_NPY_HEADER_LENGTH = slice(8, 10)  # after the magic string and the version


def by_month(channels: Channels) -> dict[str, Channels]:
    """Keyed as 2024-07. An interval belongs to the month in which it starts."""
    months: dict[str, Channels] = {}
    for name, series in channels.items():
        first, last = series.start_s[[0, -1]].astype("datetime64[s]").astype("datetime64[M]")
        calendar = np.arange(first, last + 2)  # the month after the last marks its end
        month_starts_s = calendar.astype("datetime64[s]").astype(np.int64)
        edges = np.searchsorted(series.start_s, month_starts_s)
        for month, (low, high) in zip(calendar[:-1], pairwise(edges), strict=True):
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
    with zipfile.ZipFile(io.BytesIO(blob)) as archive:
        arrays = {
            name.removesuffix(".npy"): _array(archive.read(name)) for name in archive.namelist()
        }
    contents, channels = json.loads(arrays["contents"].tobytes()), {}
    if contents["format"] > FORMAT:
        raise NewerFormat("A month of readings", contents["format"], FORMAT)
    for index, names in enumerate(contents["groups"]):
        start_s, end_s = arrays[f"times_s_{index}"]
        for name, kwh in zip(names, arrays[f"kwh_{index}"], strict=True):
            channels[name] = Series(start_s, end_s, kwh)
    return channels


def _array(npy: bytes) -> NDArray[Any]:
    """A read-only view. np.load takes twice as long, parsing each header and copying the data."""
    data_at = _NPY_HEADER_LENGTH.stop + int.from_bytes(npy[_NPY_HEADER_LENGTH], "little")
    shape, by_column, dtype = _header(npy[_NPY_HEADER_LENGTH.start : data_at])
    return np.frombuffer(npy, dtype, offset=data_at).reshape(shape, order="F" if by_column else "C")


@lru_cache(maxsize=256)
def _header(text: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    return np.lib.format.read_array_header_1_0(io.BytesIO(text))
