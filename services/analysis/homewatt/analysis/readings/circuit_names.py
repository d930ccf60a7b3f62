"""What a person has said of their circuits. The stored readings keep the files' own names."""

from dataclasses import replace

from pydantic import BaseModel

from homewatt.analysis.readings.channels import add
from homewatt.analysis.readings.circuits import with_kind
from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.stored import Stored


class CircuitName(BaseModel):
    name: str | None = None
    kind: str | None = None
    hidden: bool = False


class CircuitNames(Stored):
    by_source: dict[str, CircuitName] = {}

    def of(self, source: str) -> CircuitName:
        return self.by_source.get(source) or CircuitName()

    def shown(self, source: str) -> str:
        """Circuits that are shown under one name are merged."""
        return with_kind(self.of(source).name or source, self.of(source).kind)


def renamed(readings: Readings, names: CircuitNames) -> Readings:
    """A hidden circuit's energy stays in the home's, as part of what is not metered."""
    if not names.by_source:
        return readings
    parts: dict[str, list[Series]] = {}
    for source, series in readings.circuits.items():
        if not names.of(source).hidden:
            parts.setdefault(names.shown(source), []).append(series)
    return replace(
        readings,
        circuits={name: add(several) for name, several in parts.items()},
        thresholds_kw={names.shown(source): kw for source, kw in readings.thresholds_kw.items()},
    )
