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
    """A device's temporary settings, newest last, and the normal ones that lie under them."""

    normal: State = {}
    layers: dict[str, State] = {}

    def add(self, name: str, settings: State, present: State) -> None:
        for key in settings:
            self.normal.setdefault(key, present.get(key))
        self.layers[name] = settings

    def make_normal(self, settings: State) -> None:
        """A lasting change is the person's latest word: no earlier hold may undo it."""
        for held in (self.normal, *self.layers.values()):
            held |= {key: value for key, value in settings.items() if key in held}

    def release(self, name: str, instead: State) -> State:
        """Remove a layer, and return the settings that the device must now take."""
        names = list(self.layers)
        later = names[names.index(name) + 1 :] if name in names else []
        covered = {key for other in later for key in self.layers[other]}
        keys = (self.layers.pop(name, {}) | instead).keys()
        beneath = self.normal | instead
        self.normal = dict(beneath)
        for layer in self.layers.values():
            beneath |= layer
        still_held = {key for layer in self.layers.values() for key in layer}
        self.normal = {key: value for key, value in self.normal.items() if key in still_held}
        return {
            key: beneath[key] for key in keys if key not in covered and beneath[key] is not None
        }


class Claim(BaseModel):
    """The step that some worker is carrying out. If it dies, another takes over at `expires_at`."""

    id: str
    proposal_id: str
    index: int
    is_return: bool
    settings: State
    before: State
    expires_at: AwareDatetime


class Agenda(Stored):
    due: dict[str, AwareDatetime] = Field({}, description="Each live proposal's next step.")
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
