"""Homes and token hashes: written by the router, read by every service."""

import hashlib
from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from homewatt.shared.errors import NotFound
from homewatt.shared.home import DEMO_HOME, Caller, Home, Role
from homewatt.shared.ports.store import Store
from homewatt.shared.records import Records
from homewatt.shared.stored import Stored

# Partitions of the router's table. They are the only ones that another service may read.
HOMES, TOKENS = "directory-homes", "directory-tokens"


class Token(Stored):
    """Kept under the hash of its secret. A `link` is good only for opening one session."""

    FORMAT = 2

    id: str
    label: str = ""
    kind: Literal["api", "link", "session"] = "api"
    role: Role
    home: str | None
    created_at: AwareDatetime
    expires_at: AwareDatetime | None = None
    made_by: str = Field("", description="Who made it, or the link that opened it.")
    made_with: str | None = Field(None, description="The id of their token or session.")

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 only adds its maker

    def is_live(self, now: datetime) -> bool:
        return self.expires_at is None or now < self.expires_at

    def caller(self) -> Caller:
        actor = self.label or f"token {self.id}"
        return Caller(role=self.role, home=self.home, actor=actor, token_id=self.id)


def token_hash(secret: str) -> str:
    """A secret is 256 random bits, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Directory:
    def __init__(self, routers_store: Store) -> None:
        self.homes = Records(routers_store, HOMES)
        self.tokens = Records(routers_store, TOKENS)

    def home(self, name: str) -> Home:
        if home := self.homes.get(Home, name):
            return home
        making = "Start the demo" if name == DEMO_HOME else "Import a meter file"
        raise NotFound(
            f"There is no home named {name[:80]!r}. {making} to create it, or choose another.",
            code="NO_SUCH_HOME",
        )

    def current(self, earlier: Home) -> Home | None:
        """That same home as it is now, or None if it has been deleted."""
        home = self.homes.get(Home, earlier.name)
        return home if home and home.id == earlier.id else None
