"""Which findings a home has been told of, and which it has dismissed.

Findings are worked out afresh, and more readings can move their dates. So a mark belongs to any
finding of its kind and subject whose days touch its own.
"""

from datetime import date, timedelta

from pydantic import BaseModel

from homewatt.analysis.health.faults import Fault
from homewatt.analysis.readings.circuit_names import CircuitNames
from homewatt.shared.stored import Stored

KEY = "health/marks"
_MOST_MARKS = 300


class Mark(BaseModel):
    kind: str
    source: str
    """The subject as the files name it, which outlasts a renaming."""
    first: date
    last: date
    is_dismissed: bool = False

    @staticmethod
    def of(fault: Fault, names: CircuitNames) -> "Mark":
        sources = [source for source in names.by_source if names.shown(source) == fault.subject]
        source = min(sources, default=fault.subject)
        return Mark(kind=fault.kind, source=source, first=fault.days.first, last=fault.days.last)

    def touches(self, other: "Mark") -> bool:
        apart = max(self.first, other.first) - min(self.last, other.last)
        return (self.kind, self.source) == (other.kind, other.source) and apart <= timedelta(0)


class Marks(Stored):
    """Every finding that has a mark has been told, or dismissed before it could be."""

    marks: list[Mark] = []

    def find(self, like: Mark) -> Mark | None:
        return next((mark for mark in self.marks if mark.touches(like)), None)

    def with_mark(self, new: Mark) -> "Marks":
        others = [mark for mark in self.marks if not mark.touches(new)]
        return Marks(marks=[*others, new][-_MOST_MARKS:])
