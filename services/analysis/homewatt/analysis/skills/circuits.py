"""Listing a home's circuits, and renaming, merging or hiding them."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from homewatt.analysis import readings_store as store
from homewatt.analysis.readings.channels import CIRCUIT
from homewatt.analysis.readings.circuit_names import CircuitName, CircuitNames
from homewatt.analysis.readings.circuits import KIND_WORDS, circuit_kind, circuit_label, name_key
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid, NotFound
from homewatt.shared.home import DEMO_HOME
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, skill

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


def _kind(text: str) -> str:
    if kind := text if text in KIND_WORDS else circuit_kind(text):
        return kind
    raise ValueError(f"{text[:40]!r} is no kind of appliance. Choose from {', '.join(KIND_WORDS)}")


class Circuit(BaseModel):
    name: str = Field(description="As every answer gives it.")
    label: str
    kind: str | None
    hidden: bool
    sources: list[str] = Field(description="Its names in the files; several if they were merged.")


class Circuits(Result):
    circuits: list[Circuit]
    kinds: dict[str, str] = Field(description="Each kind that a circuit can be given, in words.")


class CircuitChange(Input):
    """Whatever is left out stays as it is."""

    circuit: Name = Field(description="Its present name, or its name in the file.")
    name: Name | None = None
    kind: Annotated[str, AfterValidator(_kind)] | None = Field(None, description="Such as fridge.")
    merge_into: Name | None = Field(None, description="Another circuit, to add this one to.")
    hidden: bool | None = None
    reset: bool = Field(False, description="Go back to what the files say, undoing any merge.")


@skill("read", "GET /v1/homes/{home}/circuits", mcp=True)
def list_circuits(ctx: Context, _: Nothing) -> Circuits:
    """The home's circuits with their kinds, hidden ones too."""
    circuits = _circuits(ctx, store.circuit_names(ctx))
    summary = f"This home has {wording.count(len(circuits), 'circuit')}."
    return Circuits(summary=summary, circuits=circuits, kinds=KIND_WORDS)


@skill("write", "PATCH /v1/homes/{home}/circuits")
def change_circuit(ctx: Context, change: CircuitChange) -> Circuits:
    """Rename a circuit, say what kind of appliance it is, merge it into another, or hide it.

    Later imports follow. No reading is changed, so `reset` undoes all of it.
    """
    if ctx.home.name == DEMO_HOME:
        raise Conflict("The demo home keeps its circuits as they are. Use a home of your own.")
    before = _circuits(ctx, store.circuit_names(ctx))
    circuit = _find(before, change.circuit)
    target = _find(before, change.merge_into) if change.merge_into else None

    def changed(names: CircuitNames) -> CircuitNames:
        by_source = dict(names.by_source)
        said = change.model_dump(include={"name", "kind", "hidden"}, exclude_none=True)
        if change.name and circuit_kind(change.name):  # the new name says what it is
            said = {"kind": None} | said
        for source in circuit.sources:
            old = names.of(source)
            if target:
                old = names.of(target.sources[0])
                old = old.model_copy(update={"name": old.name or target.sources[0]})
            by_source[source] = CircuitName() if change.reset else old.model_copy(update=said)
        result = CircuitNames(by_source={s: n for s, n in by_source.items() if n != CircuitName()})
        shown = name_key(result.shown(circuit.sources[0]))
        is_taken = any(name_key(c.name) == shown for c in before if c not in (circuit, target))
        if is_taken and not change.reset:
            raise Invalid("Another circuit has that name. Choose a different one, or merge them.")
        return result

    store.change_circuit_names(ctx, changed)
    after = _circuits(ctx, store.circuit_names(ctx))
    now = next(each for each in after if circuit.sources[0] in each.sources)
    summary = f"{circuit.label} is {_outcome(circuit, now, is_merged=target is not None)}."
    return Circuits(summary=summary, circuits=after, kinds=KIND_WORDS)


def _outcome(old: Circuit, new: Circuit, is_merged: bool) -> str:
    if new.hidden:
        return "now hidden"
    if is_merged or new.label != old.label:
        return f"now part of {new.label}" if is_merged else f"now {new.label}"
    return "shown again" if old.hidden else "as it was"


def _circuits(ctx: Context, names: CircuitNames) -> list[Circuit]:
    channels = dict.fromkeys(name for one in store.list_imports(ctx) for name in one.channels)
    sources: dict[str, list[str]] = {}
    for source in (name.removeprefix(CIRCUIT) for name in channels if name.startswith(CIRCUIT)):
        sources.setdefault(names.shown(source), []).append(source)
    return [
        Circuit(
            name=name,
            label=circuit_label(name),
            kind=circuit_kind(name),
            hidden=names.of(own[0]).hidden,
            sources=own,
        )
        for name, own in sources.items()
    ]


def _find(circuits: list[Circuit], wanted: str) -> Circuit:
    for found in (
        [c for c in circuits if wanted == c.name],
        [c for c in circuits if name_key(wanted) in map(name_key, (c.name, c.label))],
        [c for c in circuits if name_key(wanted) in map(name_key, c.sources)],
    ):
        if len(found) == 1:
            return found[0]
    known = wording.listing([circuit.label for circuit in circuits[:30]], "or")
    raise NotFound(
        f"No one circuit is called {wanted!r}. "
        + (f"Choose {known}." if circuits else "Import a file from a circuit monitor first.")
    )
