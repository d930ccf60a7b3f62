"""What a figure is compared with."""

from dataclasses import dataclass, field

from homewatt.eval.devices.timeline import Devices
from homewatt.eval.findings import Basis, Category
from homewatt.eval.study.definitions import Fact, Measure
from homewatt.eval.truth.estimates import Range
from homewatt.eval.truth.household import Household, Part


@dataclass(frozen=True)
class Evidence:
    home: Household
    devices: Devices = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    day_saving_per_f: float | None = None
    """What a degree on the thermostat saves over the next 24 hours, where there is one."""


@dataclass(frozen=True)
class Truth:
    """One reading of a figure's words, and the values that would be right for it."""

    value: float | Range
    category: Category
    basis: Basis = "readings"
    subject: str = ""
    part: Part | None = None
    measure: Measure | None = None

    def nearest(self, claimed: float) -> float:
        return self.value.nearest(claimed) if isinstance(self.value, Range) else self.value
