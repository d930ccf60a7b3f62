"""What a person can say about a file, and the refusals that ask them to."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from homewatt.shared.errors import Invalid
from homewatt.shared.home import ZoneName
from homewatt.shared.skills import Input

Unit = Literal["kWh", "Wh", "MWh", "kW", "W"]
Flow = Literal["import", "export", "solar", "consumption"]
NO_READINGS = "NO_READINGS"
COLUMN_ROLES = (
    *get_args(Flow),
    "net",
    "net-export",
    "battery",
    "circuit",
    "ignore",
    "start",
    "end",
)


def _spelled_as_unit(text: object) -> object:
    return next((unit for unit in get_args(Unit) if unit.lower() == str(text).lower()), text)


def _mapping(text: str) -> str:
    name, _, role = text.rpartition("=")
    if name.strip() and role.strip().lower() in COLUMN_ROLES:
        return f"{name.strip()}={role.strip().lower()}"
    raise ValueError(f"Write `column` as NAME=ROLE, where ROLE is one of {', '.join(COLUMN_ROLES)}")


class ReadOptions(Input):
    """Each is worked out from the file unless it is given."""

    unit: Annotated[Unit, BeforeValidator(_spelled_as_unit)] | None = Field(
        None, description="For columns that state none; if all do, in place of theirs."
    )
    flow: Flow | None = Field(None, description="What the main column is, whatever its label.")
    column: list[Annotated[str, Field(max_length=300), AfterValidator(_mapping)]] = Field(
        [], max_length=150, description="NAME=ROLE, by a column's header or its number from 1."
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    stamps: Literal["start", "end"] | None = Field(None, description="Which a row's time is.")
    values: Literal["amounts", "counter"] | None = None
    decimal: Literal["point", "comma"] | None = None
    interval_minutes: int | None = Field(None, ge=1, le=44_640)
    file_timezone: ZoneName | None = Field(None, description="For times that state no offset.")
    meter: str | None = Field(
        None, max_length=200, description="One of several, or `all` to add them, across files too."
    )

    def role_of(self, *names: str) -> str | None:
        """The role given by hand to a column that goes by any of these names."""
        known = {name.strip().casefold() for name in names}
        pairs = (mapping.rpartition("=") for mapping in self.column)
        return next((role for name, _, role in pairs if name.casefold() in known), None)


def ambiguous(detail: str, *needs: str) -> Invalid:
    return Invalid(detail, code="AMBIGUOUS_FILE", needs=list(needs))


def no_readings(detail: str) -> Invalid:
    """The file is sound, but it is not about electricity."""
    return Invalid(detail, code=NO_READINGS)


def quoted(text: str) -> str:
    """A file's own words, short enough for a message."""
    return f"“{text[:60]}{'…' * (len(text) > 60)}”"
