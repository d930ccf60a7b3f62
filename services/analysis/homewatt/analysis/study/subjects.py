"""What a question is about: the whole home, one of its flows, or some of its circuits."""

from dataclasses import dataclass, replace

from homewatt.analysis.readings.circuits import circuit_kind, circuit_label, name_key
from homewatt.analysis.readings.series import Readings, Series
from homewatt.shared.domain import wording
from homewatt.shared.domain.language import Words
from homewatt.shared.domain.language.things import Thing, read_things, thing_called
from homewatt.shared.errors import Invalid

_FLOWS = {
    "consumption": ("consumption", "your home", "used", "home use"),
    "import": ("imported", "your home", "drew", "grid import"),
    "export": ("exported", "your home", "exported", "export"),
    "solar": ("solar", "your solar panels", "produced", "solar output"),
}
_DIFFERENCES: dict[tuple[str | None, str | None], str] = {
    ("import", "export"): "net grid import",
    ("solar", "export"): "solar used in the home",
}
_OTHER_WORDS = {"grid": "import", "pv": "solar", "generation": "solar"}
_WHOLE_HOME = {"home", "house", "whole home", "total", "all"}


@dataclass(frozen=True)
class Subject:
    """`who` and `verb` open a sentence; `noun` stands alone, as in a title."""

    who: str
    verb: str
    noun: str
    series: tuple[Series, ...]
    flow: str | None = None
    circuits: tuple[str, ...] = ()
    less: "Subject | None" = None

    def did(self, amount: str) -> str:
        source = " from the grid" if self.flow == "import" else ""
        return f"{self.who} {self.verb} {amount}{source}"


def without(whole: Subject, part: Subject) -> Subject:
    if part.circuits:
        who, noun = f"everything but {part.who}", f"{whole.noun} apart from {part.who}"
        return replace(whole, who=who, verb="used", noun=noun, flow=None, less=part)
    noun = _DIFFERENCES.get((whole.flow, part.flow), f"{whole.noun} less {part.noun}")
    return replace(whole, who=noun, verb="came to", noun=noun, flow=None, less=part)


def spoken(circuit: str) -> str:
    """`ev_charger` as `EV charger`."""
    label = circuit_label(circuit)
    return label[:1].lower() + label[1:] if label[1:].islower() else label


def flow_subject(readings: Readings, flow: str) -> Subject | None:
    channel, who, verb, noun = _FLOWS[flow]
    series: Series | None = getattr(readings, channel)
    if series is None or not len(series.kwh):
        return None
    if flow == "import" and readings.exported is None and readings.solar is None:
        return Subject(who, "used", "home use", (series,), "consumption")  # no sign of generation
    return Subject(who, verb, noun, (series,), flow)


def circuit_subject(readings: Readings, names: list[str]) -> Subject:
    listed = wording.listing([spoken(name) for name in names])
    who, noun = f"the {listed}", f"{listed} use"
    if len(names) > 4:
        who, noun = "those circuits", "use on those circuits"
    series = tuple(readings.circuits[name] for name in names)
    return Subject(who, "used", noun, series, circuits=tuple(names))


def whole_home_choices(readings: Readings) -> list[Subject]:
    """What can stand for the whole home, best first."""
    if wholes := [s for f in ("consumption", "import") if (s := flow_subject(readings, f))]:
        return wholes
    if readings.circuits:
        series = tuple(readings.circuits.values())
        return [Subject("your metered circuits", "used", "metered use", series)]
    return [s for flow in ("solar", "export") if (s := flow_subject(readings, flow))][:1]


def named_subject(readings: Readings, names: list[str]) -> Subject | None:
    """None if the names mean the whole home."""
    circuits: list[str] = []
    for name in names:
        key = name_key(name)
        flow = _OTHER_WORDS.get(key, key)
        if exact := [circuit for circuit in readings.circuits if name_key(circuit) == key]:
            circuits += [name] if name in exact else exact
        elif key in _WHOLE_HOME or flow in _FLOWS:
            if len(names) > 1:
                raise Invalid(f"{name!r} cannot be added to other circuits. Ask for it alone.")
            return None if key in _WHOLE_HOME else _known_flow(readings, flow)
        else:
            circuits += _circuits_like(readings, name)
    return circuit_subject(readings, list(dict.fromkeys(circuits))) if circuits else None


def circuits_of_kind(readings: Readings, *kinds: str) -> list[str]:
    return [name for name in readings.circuits if circuit_kind(name) in kinds]


def _known_flow(readings: Readings, flow: str) -> Subject:
    if subject := flow_subject(readings, flow):
        return subject
    hint = "Import a file that has them."
    if flow in ("solar", "consumption") and readings.exported is not None:
        hint = "A utility meter sees only what crosses it, so import your inverter's file too."
    raise Invalid(f"This home has no {flow} readings. {hint}", code="NOT_METERED")


def _circuits_like(readings: Readings, name: str) -> list[str]:
    words = set(name_key(name).split())
    kind, thing = circuit_kind(name), thing_called(name_key(name))
    if thing and len(thing.kinds) > 1 and (several := circuits_of_kind(readings, *thing.kinds)):
        return several
    worded = [c for c in readings.circuits if words and words <= set(name_key(c).split())]
    akin = (
        circuits_of_kind(readings, kind) if kind and not (thing and thing.name == "other") else []
    )
    if thing and thing.name != kind:  # "the AC" is not the furnace, where each has a circuit
        akin = [circuit for circuit in akin if thing in things_in(circuit)] or akin
    if kind is not None and name_key(kind) == name_key(name):
        worded = [circuit for circuit in worded if circuit_kind(circuit) is None and not akin]
    if found := [c for c in worded if circuit_kind(c) == kind] or worded or akin:
        return found
    if readings.circuits.keys() <= readings.estimates.keys():
        raise Invalid(
            f"Your readings are for the whole home, so they cannot show the {spoken(name)} alone. "
            "Import a file from a circuit monitor or a smart plug to see it.",
            code="NOT_METERED",
        )
    known = wording.listing([spoken(circuit) for circuit in list(readings.circuits)[:30]], "or")
    raise Invalid(f"No circuit measures {spoken(name)!r}. Choose {known}.", code="NOT_METERED")


def things_in(circuit: str) -> list[Thing]:
    return [span.value for span in read_things(Words(circuit_label(circuit)))]
