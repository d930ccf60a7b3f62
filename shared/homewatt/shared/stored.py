"""The base of everything that is kept in a store, with its format version."""

from typing import Any, ClassVar

from pydantic import BaseModel


class Stored(BaseModel):
    """A record's body. Any change to its fields takes a new format, once in a release."""

    FORMAT: ClassVar[int] = 1

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        """Turn a body of `from_format` into one of the next format."""
        raise NotImplementedError(f"{cls.__name__} has no migration from format {from_format}")
