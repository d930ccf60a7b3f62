"""What each search through a home's history gives back."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import numpy as np

from homewatt.analysis.health.history import History
from homewatt.analysis.readings.series import Floats
from homewatt.shared.contracts.health import FindingKind
from homewatt.shared.domain.language.days import Period

HOME, SOLAR = "home", "solar"
_STILL_READ_DAYS = 7

Clue = Literal["not_buying", "still_exporting", "snow"]


@dataclass(frozen=True, eq=False)
class Fault:
    """`usual` and `now` are in kW for a load that stays on, money for a budget, else kWh a day."""

    kind: FindingKind
    subject: str
    days: Period
    is_over: bool
    usual: float
    now: float
    extra_kw: Floats = field(default_factory=lambda: np.zeros(24))
    """What it adds to the home's draw in each hour on the clock. Lost solar output adds to it."""
    clue: Clue | None = None
    by_exports: bool = False
    """The panels' own output is not metered."""
    circuit: str | None = None
    """The circuit that accounts for most of a change in the whole home."""

    @property
    def until(self) -> date | None:
        return self.days.last if self.is_over else None


@dataclass(frozen=True)
class Search:
    """`looked_at` and `unjudged` are phrases for a list, such as "the always-on load"."""

    subject: str
    faults: list[Fault] = field(default_factory=list)
    looked_at: str | None = None
    unjudged: str | None = None


def dated(history: History, daily: Floats, first: int, end: int) -> tuple[Period, bool]:
    """The days from `first` to before `end`, and whether it is over, or no longer measured."""
    last = first + int(np.flatnonzero(np.isfinite(daily[first:end]))[-1])
    is_over = end < len(daily) or len(daily) - last > _STILL_READ_DAYS
    return Period(history.date_of(first), history.date_of(last)), is_over
