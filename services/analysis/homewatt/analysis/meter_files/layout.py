"""A layout says, as data, which column of a file is what."""

from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal

import yaml
from pydantic import Field

from homewatt.shared.home import ZoneName
from homewatt.shared.skills import Input

Unit = Literal["kWh", "Wh", "MWh", "kW", "W"]
Flow = Literal["import", "export", "solar", "consumption"]
Form = Literal["amounts", "counter"]
Role = Literal[
    Flow, "net", "net-export", "controlled", "battery", "circuit", "cost", "credit", "ignore",
    "start", "end",
]  # fmt: skip
Text = Annotated[str, Field(max_length=400)]

POWER_UNITS = ("kW", "W")
KWH_EACH = {"kWh": 1.0, "Wh": 1e-3, "MWh": 1e3, "kW": 1.0, "W": 1e-3}
"""For a unit of power, in each hour."""
MONEY = ("cost", "credit")


class Use(Input):
    """What one column is. Columns of one role add up. Whatever is left out is suggested."""

    role: Role | None = None
    unit: Unit | None = None
    form: Form | None = None
    scale: float | None = Field(None, ge=-1e6, le=1e6, description="Multiplies its figures.")
    repeats: bool = Field(False, description="Another column holds it too, so it only fills gaps.")
    also: Literal[Flow, "battery"] | None = Field(None, description="A path's other end.")
    name: Text | None = Field(None, description="A circuit's.")
    why: Text | None = Field(None, description="The reason that it is ignored.")


class Conventions(Input):
    """How a file writes its times and figures."""

    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    stamps: Literal["start", "end"] | None = Field(None, description="Which a row's time is.")
    decimal: Literal["point", "comma"] | None = None
    interval_minutes: int | None = Field(None, ge=1, le=44_640)
    file_timezone: ZoneName | None = Field(None, description="For times that state no offset.")
    offsets: Literal["stated", "ignored"] | None = Field(
        None, description="Ignored, for local times that are marked as UTC."
    )
    repeated: Literal["add", "last"] | None = Field(
        None, description="What to do with rows that give one time different figures."
    )


class Layout(Conventions):
    name: Text = ""
    header: list[Text] = Field([], max_length=3000, description="`*` stands for any text.")
    more_columns: bool = Field(False, description="It also fits a header that has others.")
    file: Text | None = Field(None, description="Of several files, the one that it is for.")
    columns: dict[Text, Use] = Field({}, max_length=1500)
    unit: Unit | None = Field(None, description="Of columns that state none.")
    circuits_are_whole: bool = Field(False, description="It lists every appliance, and no total.")
    absent_is_off: bool = Field(False, description="A device has rows only while it is on.")
    accepted: list[Text] = Field([], max_length=50, description="Doubts that a person has seen.")

    def fits(self, header: list[str]) -> bool:
        if set(self.header) == set(header):
            return True
        has_all = all(any(_is(label, wanted) for label in header) for wanted in self.header)
        return self.more_columns and has_all

    def use_of(self, *names: str) -> Use | None:
        """For a column that goes by these names, the most particular first."""
        exact = (self.columns[name] for name in names if name in self.columns)
        alike = (use for name in names for key, use in self.columns.items() if _is(name, key))
        return next(exact, None) or next(alike, None)

    def role_of(self, *names: str) -> str | None:
        return use.role if (use := self.use_of(*names)) else None


def _is(name: str, pattern: str) -> bool:
    name, pattern = name.strip().casefold(), pattern.casefold()
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


@cache
def known_layouts() -> list[Layout]:
    """The vendors' layouts, a file each."""
    paths = sorted((files(__package__) / "known").iterdir(), key=lambda path: path.name)
    return [Layout.model_validate(yaml.safe_load(path.read_bytes())) for path in paths]
