"""Small summaries of simulated homes. They hold whole numbers, so merging is exact in any order."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from pydantic import BaseModel, Field

from homewatt.shared.stored import Stored

NO_SIGNAL = "none"
MWH_PER_KWH = 1_000_000


class Totals(BaseModel):
    """Sums over the homes of one stratum under one signal. `mwh` is milliwatt-hours."""

    homes: int
    occupant_steps: int
    circuits_mwh: dict[str, int] = Field(description="With `rest`, they add up to consumption.")
    solar_mwh: int
    by_step_mwh: list[int] = Field(description="Consumption by step of the day, over all days.")
    event_days_by_step_mwh: list[int]
    offers: int
    acceptances: int
    cut_mwh: int = Field(description="Less use during events than with no signal.")
    cut_squared: int = Field(description="The sum of each home's `cut_mwh` squared.")

    @property
    def consumption_mwh(self) -> int:
        return sum(self.circuits_mwh.values())


class Summary(Stored):
    strata: dict[str, dict[str, Totals]] = Field({}, description="By stratum, then by signal.")

    def of_all_strata(self, signal: str = NO_SIGNAL) -> Totals:
        parts = (by_signal[signal].model_dump() for by_signal in self.strata.values())
        return Totals.model_validate(reduce(_added, parts))


def merge(summaries: Iterable[Summary]) -> Summary:
    return Summary.model_validate(reduce(_added, (s.model_dump() for s in summaries), {}))


def _added(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        shared = {key: _added(first[key], second[key]) for key in first.keys() & second.keys()}
        return dict(sorted((first | second | shared).items()))
    if isinstance(first, list):
        return [a + b for a, b in zip(first, second, strict=True)]
    return first + second
