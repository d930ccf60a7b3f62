"""Which devices a name could mean."""

import re
from functools import cache

from rapidfuzz.distance import OSA

from homewatt.control.devices.kinds import TYPICAL
from homewatt.control.devices.model import Device, Kind
from homewatt.shared.domain import wording
from homewatt.shared.domain.language.things import thing_called, things
from homewatt.shared.errors import Invalid

Phrase = tuple[str, ...]

# The things of the lexicon that a kind of device answers to, where their kinds do not say so.
_ALSO: dict[Kind, tuple[str, ...]] = {
    "washing_machine": ("washer", "laundry"),
    "clothes_dryer": ("dryer",),
    "solar_inverter": ("solar",),
    "refrigerator": ("freezer", "ice_maker"),
}
# Real words within one slip of a device's name.
_NOT_SLIPS = {"charge", "heated", "better", "later", "weather", "freeze", "cooking", "washed"}


def words_of(text: str) -> Phrase:
    plain = re.sub(r"['’]s\b", "", re.sub(r"\ba/c\b", "ac", text.lower()))
    return tuple(re.findall(r"[^\W_]+", plain))


def meant_by(name: str, devices: list[Device]) -> list[Device]:
    """Every word must belong to the device: a "pool heater" is no pool pump and no thermostat."""
    said = tuple(word for word in words_of(name) if word not in ("the", "my"))
    exact = [d for d in devices if d.id == name] or [d for d in devices if words_of(d.id) == said]
    own_names = (d for d in devices if d.name != TYPICAL[d.kind].name)
    exact = exact or [d for d in own_names if said and words_of(d.name) == said]
    if exact or not said:
        return exact
    named, hinted = [], []
    for device in devices:
        own = words_of(device.name)
        whole = {own, own[-1:], words_of(device.id), *_names_of_kind(device.kind)}
        parts = {(word,) for word in (*own, *words_of(device.id))}
        if _is_made_of(said, whole | parts):
            hinted.append(device)
            if any(_opens(said[at:], phrase) for phrase in whole for at in range(len(said))):
                named.append(device)
    return named or hinted


def which(candidates: list[Device]) -> str:
    return f"Which do you mean: {wording.listing([d.name for d in candidates[:20]], 'or')}?"


def named(name: str, devices: list[Device]) -> Device:
    """The device with this id or name. Anything unclear is refused with the choices."""
    found = meant_by(name, devices)
    if not found:
        ids = wording.listing([device.id for device in devices[:20]])
        others = f"It has {ids}." if devices else "It has none yet, so add one first."
        raise Invalid(f"This home has no device called {name!r}. {others}", code="UNKNOWN_DEVICE")
    if len(found) > 1:
        raise Invalid(which(found), code="AMBIGUOUS_DEVICE", choices=[d.id for d in found])
    return found[0]


@cache
def _names_of_kind(kind: Kind) -> frozenset[Phrase]:
    names = [kind, TYPICAL[kind].name, *TYPICAL[kind].called.split(", ")]
    for thing in things().values():
        if kind in thing.kinds or thing.name in _ALSO.get(kind, ()):
            own = [name for name in (*thing.names, *thing.loosely) if thing_called(name) == thing]
            names += [thing.name, *own, *(name.replace(" ", "") for name in own)]
    return frozenset(map(words_of, names))


def _is_made_of(said: Phrase, phrases: set[Phrase]) -> bool:
    reached = {0}
    for at in range(len(said)):
        if at in reached:
            reached |= {at + len(phrase) for phrase in phrases if _opens(said[at:], phrase)}
    return len(said) in reached


def _opens(said: Phrase, phrase: Phrase) -> bool:
    return 0 < len(phrase) <= len(said) and all(map(_same, said, phrase))


def _same(said: str, name: str) -> bool:
    if said in (name, name + "s"):
        return True
    slips = 0 if len(name) < 5 or said in _NOT_SLIPS else 1 if len(name) < 9 else 2
    return slips > 0 and said[0] == name[0] and OSA.distance(said, name) <= slips
