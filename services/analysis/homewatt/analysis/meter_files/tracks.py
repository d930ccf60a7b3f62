"""What every format is first read into."""

from dataclasses import dataclass, field
from typing import Literal

from homewatt.analysis.series import Floats, Readings, Seconds

HOME_ROLES = {"import", "grid", "usage", "total usage", "net", "net-export", "consumption"}
POWER_UNITS = ("kW", "W")
KWH_EACH = {"kWh": 1.0, "Wh": 1e-3, "MWh": 1e3, "kW": 1.0, "W": 1e-3}
"""For a unit of power, in each hour."""


@dataclass(frozen=True)
class Meaning:
    """What a label says. `role` may still be one that depends on the other columns."""

    role: str | None = None
    unit: str | None = None
    part: str | None = None
    """The family of parts that add up to the role: phases, tariff periods, tiers, or `extra`."""
    counter: bool = False
    set_aside: str | None = None
    """Why it is not electric energy."""


@dataclass
class Track:
    """One column or channel, in the file's own unit, in time order, with no stamp twice."""

    label: str
    role: str | None
    unit: str | None
    start_s: Seconds
    end_s: Seconds
    values: Floats
    part: str | None = None
    form: Literal["amounts", "counter", "samples"] = "amounts"
    """A counter has been turned into amounts; samples are irregular readings of power."""
    meter: str = ""
    by_hand: bool = False

    @property
    def kwh(self) -> Floats:
        hours = (self.end_s - self.start_s) / 3600 if self.unit in POWER_UNITS else 1
        return self.values * KWH_EACH[self.unit or "kWh"] * hours


@dataclass
class Findings:
    """How a file was read, for its report. It holds nothing that identifies a customer."""

    format: str = ""
    read_as: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    headers: set[str] = field(default_factory=set)
    ignored: dict[str, str] = field(default_factory=dict)
    duplicates: int = 0
    repairs: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    cost: float | None = None
    from_utility: bool = False
    from_grid_meter: bool = False
    lists_devices_when_on: bool = False
    circuits_are_whole: bool = False
    """The layout lists every appliance and no total."""

    def repaired(self, sentence: str) -> None:
        if sentence not in self.repairs:
            self.repairs.append(sentence)

    def assumed(self, sentence: str) -> None:
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)


@dataclass(frozen=True)
class MeterFile:
    name: str
    readings: Readings
    findings: Findings
