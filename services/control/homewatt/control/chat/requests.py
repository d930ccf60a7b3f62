"""What every request to control has: its clauses, the devices meant, and the call it becomes."""

import re
from dataclasses import dataclass, field
from typing import Any

from homewatt.control.chat.hearing import Focus, Heard, Unclear
from homewatt.control.chat.wishes import OFF
from homewatt.control.devices import naming
from homewatt.control.devices.commands import can_stop
from homewatt.control.devices.descriptions import is_on
from homewatt.control.devices.model import Device

_CLAUSE_BREAK = re.compile(r"((?:[,;.!?]\s+|\s+(?:and|then|also|but|plus)\s+)+)", re.IGNORECASE)
_JUST_A_NAME = 3  # words
_ABOUT_THE_AIR = (
    r"in here|house|home|room|inside|indoors|temp\w*|degrees?|warm\w*|cool\w*|cold\w*|hot\w*"
    r"|freezing|chilly|shivering|boiling|sweating|sweltering|roasting|melting|stuffy|brr+|setpoint"
)
ASKED_FOR = "You asked for it."


@dataclass
class Call:
    skill: str
    arguments: dict[str, Any]
    devices: list[Device] = field(default_factory=list)
    unmet: str = ""
    """A sentence on any part of the request that the skill cannot take."""


def devices_meant(
    text: str, devices: list[Device], focus: Focus, heard: Heard | None = None
) -> list[Device]:
    """Those that are named; or else, given `heard`, the one that is being talked about."""
    groups = naming.mentions(text, devices)
    if not groups and heard and not naming.names_something_else(text):
        lately = [device for device in devices if device.id in focus.devices]
        thermostats = [device for device in devices if device.kind == "hvac"]
        feels = heard.has(_ABOUT_THE_AIR) or heard.quantity("F", "C", "degrees", None)
        if heard.has("charg(?:e|ed|ing)") and not lately:
            lately = [device for device in devices if device.kind == "ev_charger"]
        if feels and not any(
            d.can("set_temperature") or not heard.has(_ABOUT_THE_AIR) for d in lately
        ):
            lately = thermostats and naming.narrowed_by(thermostats, naming.words_of(text))
        groups = [lately] if lately else []
    sure = [group[0] for group in groups if len(group) == 1]
    for group in (each for each in groups if len(each) > 1):
        if re.search(r"\b(?:all|both|every)\b(?! ?(?:day|night))", text.lower()):
            sure += group
        elif not any(device in sure for device in group):
            chosen = [device for device in group if device.id in focus.chosen]
            if not chosen:
                names, ids = [d.name for d in group], [d.id for d in group]
                raise Unclear(naming.which(group), "device", *names, candidates=ids)
            sure.append(chosen[-1])
    if len(sure) > 1:  # "heat the water", "the pool pump's heat"
        outright = naming.mentions(re.sub(r"(?i)\b(?:heat|heating|air)\b", "", text), devices)
        sure = [d for d in sure if any(d in group for group in outright)] or sure
    return list({device.id: device for device in sure}.values())


def clauses_of(
    message: str, devices: list[Device], focus: Focus, whole: Heard
) -> list[tuple[Device, str]]:
    """Each device, with the words that are about it."""
    meant = devices_meant(message, devices, focus, whole)
    parts = _CLAUSE_BREAK.split(message)
    if not meant and whole.has("everything|all (?:my |the )?devices") and whole.has(OFF):
        return [(device, message) for device in devices if is_on(device) and can_stop(device)]
    is_twofold = len(whole.times) > 1 or whole.has("freezer")
    if len(meant) == 1 and is_twofold and len(whole.quantities) > 1:
        return [(meant[0], part) for part in parts[::2]]  # "68 at 10pm and 72 at 6am"
    if len(meant) < 2:
        return [(device, message) for device in meant]
    clauses: list[tuple[list[Device], str]] = []
    lead = ""
    for joint, part in zip(["", *parts[1::2]], parts[::2], strict=True):
        named = [d for d in meant if any(d in group for group in naming.mentions(part, devices))]
        if clauses and (not named or named == clauses[-1][0]):
            clauses[-1] = clauses[-1][0], clauses[-1][1] + joint + part
        elif not named:
            lead += joint + part + " "
        elif clauses and re.match(r"(?i)(?:the|my|our)\b", part) and _is_bare(part):
            clauses[-1] = clauses[-1][0] + named, clauses[-1][1] + joint + part
        elif clauses and len(part.split()) == 1:
            clauses[-1] = clauses[-1][0] + named, clauses[-1][1]
        else:
            clauses.append((named, lead + part))
            lead = ""
    return [(device, text) for named, text in clauses for device in named]


def _is_bare(part: str) -> bool:
    """ "...and the dryer off" shares its verb; "...and the dryer is fine" does not."""
    return len(part.split()) <= _JUST_A_NAME + 1 and not re.search(r"\d|\b(?:is|are|on)\b", part)
