"""What is found out about a file on the way, for its report. None of it identifies a customer."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Doubt:
    """A question for a person; or a warning, once they have answered or if it has no `needs`."""

    kind: str
    text: str
    columns: tuple[str, ...] = ()
    needs: tuple[str, ...] = ("column",)
    is_firm: bool = False
    """No answer but a confirmation settles it."""


@dataclass
class Book:
    """A column's account, in its own figures. For a counter these are its last less its first."""

    column: str
    in_file: float
    set_aside: dict[str, float] = field(default_factory=dict)
    stored: float = 0
    stored_kwh: float | None = None

    def put_aside(self, reason: str, figure: float) -> None:
        if abs(figure) > 1e-9 * max(1, abs(self.in_file)):
            self.set_aside[reason] = self.set_aside.get(reason, 0) + float(figure)


@dataclass
class Findings:
    format: str = ""
    read_as: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)
    books: list[Book] = field(default_factory=list)
    duplicates: int = 0
    repairs: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cost: float | None = None
    from_utility: bool = False
    from_grid_meter: bool = False
    names_devices: bool = False
    in_home_time: bool = False
    """Its times gave no zone, and were read in the home's."""

    def repaired(self, sentence: str) -> None:
        if sentence not in self.repairs:
            self.repairs.append(sentence)

    def assumed(self, sentence: str) -> None:
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)
