"""What was approved in advance for a device never passes to another that takes its id."""

from homewatt.control.devices.model import Device
from homewatt.control.proposals import audit
from homewatt.control.proposals.events import LookCameDue
from homewatt.control.proposals.mandate import PROPOSED_KEY, Mandate, find_mandate
from homewatt.control.proposals.standing import standing_approvals
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.records import Change, Delete, Put


def is_another(old: Device, new: Device) -> bool:
    """Whether the same commands would now reach something else."""
    return any(getattr(old, n) != getattr(new, n) for n in ("kind", "driver", "address", "wiring"))


def revoking(ctx: Context, gone: list[Device]) -> tuple[list[Change], list[str]]:
    """The changes that withdraw all leave to move these devices, and what to tell their owner."""
    names = {device.id: device.name for device in gone}
    changes: list[Change] = []
    notes = []
    if grants := [found for found in standing_approvals(ctx) if found.value.device in names]:
        texts = "; ".join(found.value.text for found in grants)
        changes += [Delete(found.key, found.version) for found in grants]
        changes.append(audit.entry(ctx, "standing_approval_revoked", texts))
        notes.append(f"This is no longer approved in advance: {texts}.")
    proposed = ctx.records.find(Mandate, PROPOSED_KEY)
    if proposed and names.keys() & proposed.value.terms.devices:
        changes.append(Delete(proposed.key, proposed.version))
        notes.append("The mandate that was waiting for approval is discarded.")
    found = find_mandate(ctx)
    if found and (lost := [names[each] for each in found.value.terms.devices if each in names]):
        mandate = found.value
        note = f"Removed or changed, so no longer in autopilot's mandate: {wording.listing(lost)}."
        _leave_out(mandate, set(names))
        mandate.notes.append(note)
        changes += [
            Put(found.key, mandate, found.version)
            if mandate.terms.devices
            else Delete(found.key, found.version),
            audit.entry(ctx, "autopilot_changed", note),
            LookCameDue(has_news=True),
        ]
        notes.append(note)
    return changes, notes


def _leave_out(mandate: Mandate, ids: set[str]) -> None:
    lines = {grant.text for grant in mandate.grants if grant.device in ids}
    mandate.grants = [grant for grant in mandate.grants if grant.device not in ids]
    mandate.lines = [line for line in mandate.lines if line not in lines]
    mandate.terms = mandate.terms.model_copy(
        update={
            "devices": [each for each in mandate.terms.devices if each not in ids],
            "needs": [need for need in mandate.terms.needs if need.device not in ids],
        }
    )
