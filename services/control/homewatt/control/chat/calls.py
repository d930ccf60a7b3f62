"""What a request becomes: a call to a skill, for the devices that it means, or a question."""

from dataclasses import dataclass, field
from typing import Any

from homewatt.control.devices import naming
from homewatt.control.devices.model import Device
from homewatt.shared.contracts.commands import AboutDevices, Proposing

ASKED_FOR = "You asked for it."


@dataclass
class Call:
    skill: str
    arguments: dict[str, Any]
    devices: list[Device] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Unclear(Exception):
    """One question must be answered first. `awaits` is the part of the request that it is after."""

    def __init__(self, question: str, awaits: str, *suggestions: str) -> None:
        super().__init__(question)
        self.question, self.awaits, self.suggestions = question, awaits, list(suggestions)
        self.about: list[Device] = []


def devices_called(
    name: str, devices: list[Device], request: AboutDevices, *, every: bool = False
) -> list[Device]:
    """One device, unless all of that name are meant. The choices go into the request."""
    found = naming.meant_by(name, devices)
    if len(found) == 1 or (found and every):
        return found
    choices = found or [device for device in devices if device.capabilities] or devices
    replies = (naming.meant_by(reply, choices) for reply in request.chosen)
    if picked := {each[0].id: each[0] for each in replies if len(each) == 1}:
        return list(picked.values())
    request.choices = [device.id for device in choices]
    lead = f"I know of no such device here as “{name}”. " if name and not found else ""
    raise Unclear(lead + naming.which(choices), "device", *(d.name for d in choices[:4]))


def spared_ids(request: Proposing, devices: list[Device]) -> set[str]:
    return {device.id for name in request.spared for device in naming.meant_by(name, devices)}
