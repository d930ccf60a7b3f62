"""Estimates among a home's circuits, so that whatever works on a circuit works on them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from homewatt.analysis.end_uses.equipment import APPLIANCES, Appliance
from homewatt.analysis.end_uses.loading import load_equipment, load_split, load_split_with_estimates
from homewatt.analysis.end_uses.naming import EQUIPMENT, basis_note, method_notes
from homewatt.analysis.end_uses.split import EndUse, Split, uses_of
from homewatt.analysis.readings.circuits import circuit_kind
from homewatt.analysis.readings.series import Estimate, Readings
from homewatt.analysis.study.report import Report
from homewatt.analysis.study.selection import Household
from homewatt.analysis.study.subjects import named_subject
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid

# Each name says that it is an estimate, wherever it is shown, and gives the circuit its kind.
CIRCUIT_NAMES: dict[EndUse, str] = {
    "heating": "estimated heating",
    "cooling": "estimated cooling",
    "ev": "estimated car charging",
    "water_heater": "estimated hot water",
    "pool": "estimated pool pump",
    "always_on": "estimated always-on load",
}


def with_all_estimates(ctx: Context, household: Household, but: Iterable[EndUse] = ()) -> Household:
    """Every end use that was found and has no circuit. A home that cannot be split gains none."""
    # Beside metered circuits, the always-on load of the rest would pass for the whole home's.
    every = APPLIANCES if household.readings.circuits else CIRCUIT_NAMES
    uses: list[EndUse] = [use for use in every if use not in but]
    try:
        found = load_split_with_estimates(ctx, household, uses)
    except (Conflict, Invalid):
        return household
    return _with(household, found, uses) if found else household


def with_estimates(ctx: Context, household: Household, names: Iterable[str]) -> Household:
    """Those of `names` that no circuit measures. One that cannot be told apart is refused."""
    wanted = [
        uses
        for name in dict.fromkeys(names)
        if (uses := [use for use in uses_of(name) if use in CIRCUIT_NAMES])
        and not _is_metered(household.readings, name)
    ]
    readings = household.readings
    if not wanted or (readings.circuits and not (readings.consumption or readings.imported)):
        return household
    found = load_split(ctx, household)
    for uses in wanted:
        if not found.parts.keys() & uses:
            raise Invalid(_why_unknown(found, uses), code="NOT_METERED")
    return _with(household, found, (use for uses in wanted for use in uses))


def refuse_if_lacked(ctx: Context, readings: Readings, name: str) -> None:
    """What the household has said that it lacks, and no circuit measures, cannot be changed."""
    has, uses = load_equipment(ctx), [use for use in APPLIANCES if use in uses_of(name)]
    if uses and all(getattr(has, use) is False for use in uses) and not _is_metered(readings, name):
        raise Invalid(_lacked(uses), code="NOT_METERED")


def at_bound(household: Household, bound: Literal["low", "high"]) -> Household:
    """With every estimate at one end of its range."""
    readings = household.readings
    bounds = {name: getattr(estimate, bound) for name, estimate in readings.estimates.items()}
    return replace(household, readings=replace(readings, circuits=readings.circuits | bounds))


def say_if_estimated(report: Report, readings: Readings, circuits: Iterable[str]) -> None:
    """After a figure that rests on these circuits, how far the estimates among them may be off."""
    clauses = []
    for name in dict.fromkeys(circuits):
        if estimate := readings.estimates.get(name):
            kwh = readings.circuits[name].kwh.sum()
            off = max(estimate.high.kwh.sum() - kwh, kwh - estimate.low.kwh.sum()) / kwh
            doubt = report.roughly(f"doubt in the {name}", 5 * round(20 * off), "%")
            clauses.append(f"{name.removeprefix('estimated ')} (give or take {doubt})")
            report.note(*estimate.notes)
    if clauses:
        report.say(f"With no circuit to go by, I estimated your {wording.listing(clauses)}.")


def _is_metered(readings: Readings, name: str) -> bool:
    """An air conditioner's circuit is the nearest to "heating", but does not measure it."""
    try:
        subject = named_subject(readings, [name])
    except Invalid:
        return False
    served = {use for circuit in (subject.circuits if subject else ()) for use in uses_of(circuit)}
    return bool(served.intersection(uses_of(name))) or circuit_kind(name) != "hvac"


def _with(household: Household, found: Split, uses: Iterable[EndUse]) -> Household:
    circuits, estimates = {}, {}
    for use in uses:
        if (part := found.parts.get(use)) and not part.circuits:
            name, notes = CIRCUIT_NAMES[use], (*method_notes(found), basis_note(use, part.basis))
            circuits[name] = found.series(part.kwh)
            estimates[name] = Estimate(
                found.series(part.low_kwh), found.series(part.high_kwh), notes
            )
    readings = household.readings
    readings = replace(readings, circuits=circuits | readings.circuits, estimates=estimates)
    return replace(household, readings=readings)


def _lacked(appliances: list[Appliance]) -> str:
    what = wording.listing([EQUIPMENT[use] for use in appliances], "or")
    return f"You told me that you have no {what}, so I count none. Tell me if that has changed."


def _why_unknown(found: Split, uses: list[EndUse]) -> str:
    appliances = [use for use in APPLIANCES if use in uses]
    said = [getattr(found.has, use) for use in appliances]
    what = wording.listing([EQUIPMENT[use] for use in appliances], "or") or "always-on load"
    if said and all(has is False for has in said):
        return _lacked(appliances)
    lead = f"No circuit measures it, and I can pick out no {what} in your whole-home readings."
    if not found.is_timed:
        return f"{lead} They show no time of day: import hourly or finer ones."
    if any(said) or not said:
        return f"{lead} A longer file may show it, and a circuit monitor or smart plug would."
    return f"{lead} You may have none, or too little to show. Tell me if you do have it."
