"""Weather as a run of hours, in the one shape that every source is turned into."""

import io
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from homewatt.shared.domain.weather.hourly import QUANTITIES as ENERGY_QUANTITIES
from homewatt.shared.domain.weather.hourly import Floats
from homewatt.shared.errors import NewerFormat

QUANTITIES = (
    *ENERGY_QUANTITIES,
    "read_c",
    "feels_like_c",
    "humidity_percent",
    "wind_m_s",
    "cloud_cover_percent",
    "precipitation_mm",
    "rain_chance_percent",
    "wmo_code",
)
_FORMAT = 2  # adds `read_c`; without it, highs and lows go by the hourly means


def hour_of(instant: datetime) -> int:
    """Hours since 1970. On the half hour, as in India's days, it is the later one."""
    return int((instant.timestamp() + 1800) // 3600)


def instant_of(hour: int) -> datetime:
    return datetime.fromtimestamp(3600 * hour, UTC)


@dataclass
class Hours:
    """Each of QUANTITIES for `count` hours from `first`; NaN is unknown."""

    first: int
    count: int
    values: dict[str, Floats] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    typical: bool = False

    def __post_init__(self) -> None:
        self.values = {q: self.values.get(q, np.full(self.count, np.nan)) for q in QUANTITIES}

    def __getitem__(self, quantity: str) -> Floats:
        return self.values[quantity]

    @property
    def as_read_c(self) -> Floats:
        """For highs and lows: the thermometer's own readings, where the source kept them."""
        return np.where(np.isnan(self["read_c"]), self["temperature_c"], self["read_c"])

    @property
    def credit(self) -> str:
        return "; ".join(self.sources)

    def lacking(self) -> list[int]:
        """The hours that have no temperature or no irradiance."""
        unknown = np.isnan(self["temperature_c"]) | np.isnan(self["ghi_w_m2"])
        return list((self.first + np.flatnonzero(unknown)).tolist())

    def part(self, first: int, end: int) -> "Hours":
        """The hours that this has from `first` up to `end`."""
        first = max(first, self.first)
        count = max(0, min(end, self.first + self.count) - first)
        span = slice(first - self.first, first - self.first + count)
        return Hours(first, count, {name: series[span] for name, series in self.values.items()})

    def fill_from(self, other: "Hours", source: str) -> bool:
        """Take what is unknown here from `other`, and credit it if anything was."""
        theirs = other.part(self.first, self.first + self.count)
        ours, used = self.part(theirs.first, theirs.first + theirs.count), False
        for name in QUANTITIES:
            wanted = np.isnan(ours[name]) & ~np.isnan(theirs[name])
            ours[name][wanted] = theirs[name][wanted]
            used = used or bool(wanted.any())
        if used and source not in self.sources:
            self.sources.append(source)
        return used


def packed(**arrays: Floats) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, format=_FORMAT, **arrays)
    return file.getvalue()


def unpacked(content: bytes) -> dict[str, Floats]:
    with np.load(io.BytesIO(content)) as file:
        if file["format"] > _FORMAT:
            raise NewerFormat("Stored weather", int(file["format"]), _FORMAT)
        return {name: file[name] for name in file if name != "format"}
