"""One record for each home, which every decision and every step on a device must rewrite.

Its version puts them in a single order, however many copies of the service are running.
"""

import hashlib

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.devices.model import State
from homewatt.shared.context import Context
from homewatt.shared.records import version_of
from homewatt.shared.stored import Stored

KEY = "agenda"


class Holds(BaseModel):
    """A device's temporary settings, and the normal ones that lie under them.

    Names sort in order of approval, and the later approval wins: an override beats a vacation,
    which beats last month's daily schedule. An energy plan lies under them all. Each method
    returns what the device must now take.
    """

    normal: State = {}
    layers: dict[str, State] = {}

    def add(self, name: str, settings: State, present: State) -> State:
        self.normal = {key: present.get(key) for key in settings} | self.normal
        self.layers = dict(sorted((self.layers | {name: dict(settings)}).items()))
        return self._uncovered(name, settings)

    def make_normal(self, name: str, settings: State) -> State:
        """A lasting change, which no hold that was approved before it may undo."""
        earlier = [layer for other, layer in self.layers.items() if other < name]
        for held in (self.normal, *earlier):
            held |= {key: value for key, value in settings.items() if key in held}
        return self._uncovered(name, settings)

    def release(self, name: str, instead: State) -> State:
        keys = self.layers.pop(name, {}) | instead
        beneath = self.normal | instead
        self.normal = {
            key: value
            for key, value in beneath.items()
            if any(key in layer for layer in self.layers.values())
        }
        for layer in self.layers.values():
            beneath |= layer
        return self._uncovered(name, {k: beneath[k] for k in keys if beneath[k] is not None})

    def _uncovered(self, name: str, settings: State) -> State:
        covered = {key for other, layer in self.layers.items() if other > name for key in layer}
        return {key: value for key, value in settings.items() if key not in covered}


class Claim(BaseModel):
    """The step that some worker is carrying out. If it dies, another takes over at `expires_at`."""

    id: str
    proposal_id: str
    index: int
    is_return: bool
    settings: State
    before: State
    holds_after: Holds
    expires_at: AwareDatetime


class Agenda(Stored):
    due: dict[str, tuple[AwareDatetime, bool]] = Field(
        {}, description="When each live proposal's next step is, and whether it is a return."
    )
    holds: dict[str, Holds] = {}
    claim: Claim | None = None
    plan_id: str | None = Field(None, description="The latest approved energy plan.")
    plan_change: str = Field("", description="The audit event that last changed the plans.")

    @property
    def plan_fingerprint(self) -> str:
        return hashlib.sha256(self.plan_change.encode()).hexdigest()


def read_agenda(ctx: Context) -> tuple[Agenda, int]:
    found = ctx.records.find(Agenda, KEY)
    return (found.value if found else Agenda()), version_of(found)
