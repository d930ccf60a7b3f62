"""A bill's lines, each rounded once."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "fixed", "energy", "rider", "banked", "demand", "discount", "export", "minimum", "credit",
    "tax", "true_up",
]  # fmt: skip
ENERGY_KINDS: tuple[Kind, ...] = ("energy", "rider", "banked")
NEGLIGIBLE_KWH = 1e-9
_HALF = 0.5000001  # halves go away from zero, even where binary makes 10.965 a hair less


@dataclass(slots=True)
class Line:
    """`amount` is `quantity` times `price`, rounded once; a credit's price is negative."""

    kind: Kind
    name: str
    quantity: float
    unit: str
    price: float
    amount: float


class Lines:
    """A bill being written. Each line is rounded once, to whole cents or the like."""

    __slots__ = ("_minor_units", "_sum", "lines")

    def __init__(self, minor_digits: int) -> None:
        self.lines: list[Line] = []
        self._minor_units: int = 10**minor_digits
        self._sum = 0

    def add(self, kind: Kind, name: str, quantity: float, unit: str, price: float) -> None:
        exact = quantity * price * self._minor_units
        units = int(exact + _HALF if exact > 0 else exact - _HALF)
        self._sum += units
        self.lines.append(Line(kind, name, quantity, unit, price, units / self._minor_units))

    def top_up(self, name: str, minimum: float) -> None:
        shortfall = int(minimum * self._minor_units + _HALF) - self._sum
        if shortfall > 0:
            self.add("minimum", name, 1, "bill", shortfall / self._minor_units)

    def sum_of(self, *kinds: Kind) -> float:
        return sum(line.amount for line in self.lines if line.kind in kinds)

    @property
    def total(self) -> float:
        return self._sum / self._minor_units
