"""Dates that a household has named, such as "new fridge"."""

from datetime import date

from pydantic import BaseModel, Field

from homewatt.analysis.readings.circuits import name_key
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import NotFound
from homewatt.shared.stored import Stored

KEY = "health/dates"
MOST_DATES = 100
_FILLERS = {"the", "my", "our", "a", "an"}


class NamedDate(BaseModel):
    name: str
    on: date
    circuits: list[str] = Field([], description="What it changed, if not the whole home.")


class NamedDates(Stored):
    dates: list[NamedDate] = []
    """The latest first."""

    def without(self, name: str) -> list[NamedDate]:
        return [one for one in self.dates if _words(one.name) != _words(name)]

    def called(self, name: str) -> NamedDate:
        """By its name, or by some of its words if only one date has them."""
        wanted = _words(name)
        for found in (
            [one for one in self.dates if _words(one.name) == wanted],
            [one for one in self.dates if wanted <= _words(one.name)],
        ):
            if len(found) == 1:
                return found[0]
        names = wording.listing([f"“{one.name}”" for one in self.dates[:20]], "or")
        raise NotFound(
            f"No one date is called “{name}”. "
            + (f"Choose {names}, or give the day." if names else "Give the day on which it was.")
        )


def load_named_dates(ctx: Context) -> NamedDates:
    return ctx.records.get(NamedDates, KEY) or NamedDates()


def _words(name: str) -> set[str]:
    return set(name_key(name).split()) - _FILLERS or {name}
