"""Which devices a person's words could mean."""

import re

from rapidfuzz.distance import OSA

from homewatt.control.devices.kinds import TYPICAL
from homewatt.control.devices.model import Device
from homewatt.shared import wording
from homewatt.shared.errors import Invalid

_OTHER_THINGS = {"heater", "light", "lights", "lamp", "lamps", "door", "doors", "cover", "valve"}
_OTHER_THINGS |= {"purifier", "softener", "fryer", "camera", "tv", "television", "blinds", "lock"}
_OTHER_THINGS |= {"sprinkler", "sprinklers", "kettle", "tub", "sauna", "alarm", "dehumidifier"}
# Real words within one slip of a device's name.
_NOT_SLIPS = {"charge", "charged", "charges", "heated", "better", "later", "weather", "freezing"}
_NOT_SLIPS |= {"freeze", "waiter", "wasted", "wasting", "eating", "cooking", "dollar", "store"}
_NOT_SLIPS |= {"driver", "wishes", "expert", "expect", "hearing", "bridge", "dishes", "washed"}
_VERBS = {"heats", "cools"}  # no plural of a name


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"\ba/c\b|['’]s\b", _unslashed, text.lower()))


def _unslashed(match: re.Match[str]) -> str:
    return "ac" if "/" in match[0] else ""


def _same(said: str, name: str) -> bool:
    if said in (name, name + "s"):
        return said not in _VERBS or said == name
    slips = 0 if len(name) < 5 or said in _NOT_SLIPS else 1 if len(name) < 9 else 2
    return slips > 0 and said[0] == name[0] and OSA.distance(said, name) <= slips


def _places(words: list[str], name: list[str]) -> list[frozenset[int]]:
    return [
        frozenset(range(first, first + len(name)))
        for first in range(len(words) - len(name) + 1)
        if name and all(map(_same, words[first:], name))
    ]


def mentions(text: str, devices: list[Device]) -> list[list[Device]]:
    """For each mention of a device in the text, in order, the devices that it could mean."""
    words = words_of(text)
    meant: dict[frozenset[int], dict[str, Device]] = {}
    for device in devices:
        own = words_of(device.name)
        called = [name.split() for name in TYPICAL[device.kind].called.split(", ")]
        for name in (own, words_of(device.id), own[-1:], *called):
            for place in _places(words, name):
                meant.setdefault(place, {})[device.id] = device
    longest = [place for place in meant if not any(place < other for other in meant)]
    # "Pool heater" in a home without one is neither its pool pump nor its thermostat.
    compounds = {max(p) + 1 for p in longest if _OTHER_THINGS & {*words[max(p) + 1 : max(p) + 2]}}
    longest = [p for p in longest if max(p) + 1 not in compounds and min(p) not in compounds]
    found = [narrowed_by(list(meant[place].values()), words) for place in sorted(longest, key=min)]
    return [group for index, group in enumerate(found) if group not in found[:index]]


def names_something_else(text: str) -> bool:
    return not _OTHER_THINGS.isdisjoint(words_of(text))


def narrowed_by(candidates: list[Device], words: list[str]) -> list[Device]:
    """Those whose own names say most: "the thermostat upstairs" is the Upstairs thermostat."""
    names = [set(words_of(device.name)) for device in candidates]
    common = set.intersection(*names) | {w for t in TYPICAL.values() for w in words_of(t.called)}
    scores = [sum(any(_same(w, part) for w in words) for part in name - common) for name in names]
    return [d for d, score in zip(candidates, scores, strict=True) if score == max(scores)]


def picked(text: str, candidates: list[Device]) -> Device | None:
    """The one that a reply to "which?" names."""
    words = words_of(text)
    for word in words:
        having = [d for d in candidates if any(_same(word, own) for own in words_of(d.name))]
        if len(having) == 1 and word not in ("the", "one"):
            return having[0]
    return next((group[0] for group in mentions(text, candidates) if len(group) == 1), None)


def which(candidates: list[Device]) -> str:
    return f"Which do you mean: {wording.listing([d.name for d in candidates], 'or')}?"


def named(name: str, devices: list[Device]) -> Device:
    """The device with this id or name. Anything unclear is refused with the choices."""
    wanted = words_of(name)
    groups = [
        [device for device in devices if device.id == name]
        or [device for device in devices if words_of(device.id) == wanted]
    ]
    if not groups[0]:
        groups = mentions(name, devices)
        known = {
            word
            for device in (groups[0] if groups else [])
            for word in words_of(f"the my {device.name} {device.id} {TYPICAL[device.kind].called}")
        }
        if len(groups) != 1 or not all(any(_same(w, k) for k in known) for w in wanted):
            ids = wording.listing([device.id for device in devices[:20]])
            others = f"It has {ids}." if devices else "Add some with `homewatt devices`."
            raise Invalid(
                f"This home has no device called {name!r}. {others}", code="UNKNOWN_DEVICE"
            )
    if len(groups[0]) > 1:
        choices = [device.id for device in groups[0]]
        raise Invalid(which(groups[0]), code="AMBIGUOUS_DEVICE", choices=choices)
    return groups[0][0]
