"""One record for each home, which every decision and every step on a device must rewrite.

Its version puts them in a single order, however many copies of the service are running.
"""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from homewatt.control.devices.model import Device, State, Value
from homewatt.shared.context import Context
from homewatt.shared.records import version_of
from homewatt.shared.stored import Stored

KEY = "agenda"


class Holds(BaseModel):
    """A device's temporary settings, and the normal ones that lie under them.

    Names sort in order of approval, and the later approval wins: an override beats a vacation,
    which beats last month's daily schedule. An energy plan lies under them all. Each method
    returns what the device must now take. A None in a layer asks for no value, but has that
    setting put back when the layer ends.
    """

    normal: State = {}
    layers: dict[str, State] = {}

    def add(self, name: str, settings: State, present: State) -> State:
        self.normal = {key: present.get(key) for key in settings} | self.normal
        self.layers = dict(sorted((self.layers | {name: dict(settings)}).items()))
        return self._uncovered(name, settings)

    def make_normal(self, name: str, settings: State) -> State:
        """A lasting change, which no hold that was approved before it may undo."""
        settings = _known(settings)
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
            beneath |= _known(layer)
        return self._uncovered(name, {key: beneath[key] for key in keys})

    def let_go(self, keys: Iterable[str], for_good: Iterable[str]) -> None:
        """Ask for these settings no longer. Those given up `for_good` are not put back either."""
        for layer in self.layers.values():
            layer |= {key: None for key in keys if key in layer}
        for key in for_good:
            for settings in (self.normal, *self.layers.values()):
                settings.pop(key, None)

    def _uncovered(self, name: str, settings: State) -> State:
        covered = {key for other, layer in self.layers.items() if other > name for key in layer}
        return {key: value for key, value in _known(settings).items() if key not in covered}


def _known(settings: State) -> State:
    return {key: value for key, value in settings.items() if value is not None}


class Command(BaseModel):
    """What should be true of a device, when it was sent, and what came of that."""

    proposal_id: str
    index: int
    is_return: bool
    wanted: State
    before: State = Field(description="The same settings as they were seen beforehand.")
    undoes: list[State] = Field([], description="What the commands that it overtook had wanted.")
    status: Literal["sent", "confirmed", "failed"] = "sent"
    problem: str = Field("", description="Why it could not be sent, or is not borne out.")
    is_owed: bool = Field(False, description="It stands in for a return that was never seen.")
    since: AwareDatetime
    look_at: AwareDatetime
    send_at: AwareDatetime | None = Field(None, description="When to send it again, if unseen.")
    sent_at: AwareDatetime | None = None
    times_sent: int = 0
    lands_by: AwareDatetime | None = Field(None, description="A call of its own is on its way.")
    doubt_until: AwareDatetime | None = Field(None, description="So is one that it overtook.")
    was_cut_off: bool = Field(False, description="Offline or unplugged since it was last seen.")
    is_renewal: bool = False


class Watch(BaseModel):
    """A device's commands that are unconfirmed, or being held. No two share a setting."""

    commands: list[Command] = []
    setpoint_mode: str = ""

    @property
    def on_the_way(self) -> State:
        """What a reading that lags does not show yet."""
        unseen = (each for each in self.commands if each.status != "confirmed")
        return {key: value for command in unseen for key, value in command.wanted.items()}


class Claim(BaseModel):
    """The step that some worker is carrying out. If it dies, another takes over at `expires_at`."""

    id: str
    proposal_id: str
    index: int
    is_return: bool
    settings: State
    before: State
    holds_after: Holds
    setpoint_mode: Value = None
    is_resend: bool = Field(False, description="Of a command that is being watched: no new step.")
    was_taken_over: bool = False
    expires_at: AwareDatetime


class Agenda(Stored):
    FORMAT = 2

    due: dict[str, tuple[AwareDatetime, bool]] = Field(
        {}, description="When each live proposal's next step is, and whether it is a return."
    )
    holds: dict[str, Holds] = {}
    watches: dict[str, Watch] = {}
    claim: Claim | None = None
    plan_id: str | None = Field(None, description="The latest approved energy plan.")
    plan_change: str = Field("", description="The audit event that last changed the plans.")

    @classmethod
    def upgrade(cls, body: dict[str, Any], from_format: int) -> dict[str, Any]:
        return body  # format 2 only adds

    @property
    def looks(self) -> dict[str, datetime]:
        """When each device that is being watched is next read."""
        watched = ((device, watch) for device, watch in self.watches.items() if watch.commands)
        return {device: min(each.look_at for each in watch.commands) for device, watch in watched}

    @property
    def plan_fingerprint(self) -> str:
        return hashlib.sha256(self.plan_change.encode()).hexdigest()


def read_agenda(ctx: Context) -> tuple[Agenda, int]:
    found = ctx.records.find(Agenda, KEY)
    return (found.value if found else Agenda()), version_of(found)


def as_normal(ctx: Context, devices: list[Device]) -> list[Device]:
    """With the settings that lie under any temporary ones, and each with a name of its own."""
    holds, names = read_agenda(ctx)[0].holds, [device.name for device in devices]
    return [
        device.model_copy(
            update={
                "state": device.state | (holds[device.id].normal if device.id in holds else {}),
                "name": device.name
                if names.count(device.name) == 1
                else f"{device.name} ({device.id})",
            }
        )
        for device in devices
    ]
