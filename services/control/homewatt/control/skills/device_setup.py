"""Adding and removing devices. Only a person may, since it changes what proposals can reach."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from homewatt.control.autopilot.revoking import is_another, revoking
from homewatt.control.devices import hema_file, hema_rules, naming
from homewatt.control.devices.climate_use import is_climate_entity
from homewatt.control.devices.inventory import MOST_DEVICES, read_devices, stored_devices
from homewatt.control.devices.kinds import KnownKind, rate_at, typical_device
from homewatt.control.devices.model import PREFIX, Climate, Device
from homewatt.control.proposals import approval, audit, filing, leaving
from homewatt.control.proposals.agenda import KEY as AGENDA
from homewatt.control.proposals.agenda import read_agenda
from homewatt.control.proposals.views import ProposalView
from homewatt.control.skills.climate_fitting import fit_to_readings
from homewatt.control.skills.devices import DeviceList, DeviceName, view_of_device
from homewatt.control.skills.proposals import propose_rule
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.records import Change, Delete, Put, until_committed
from homewatt.shared.skills import Input, Upload, skill

DeviceId = Annotated[
    str,
    Field(max_length=100, pattern=r"^[A-Za-z0-9_]+$", description="Its id: letters, digits and _."),
]


class DeviceSettings(Input):
    device: DeviceId
    kind: KnownKind | None = Field(None, description="Needed for a new device.")
    name: str | None = Field(None, min_length=1, max_length=80)
    power_kw: float | None = Field(None, ge=0.001, le=1000)
    capacity_kwh: float | None = Field(None, ge=0.01, le=10_000)
    run_hours_per_day: float | None = Field(None, ge=0.01, le=24)
    online: bool | None = Field(None, description="Of a simulated device, to try out an outage.")
    climate: Climate | None = Field(None, description="What a real `climate` entity is.")


class Removal(Input):
    force: bool = Field(False, description="Even if a real device is not seen back to normal.")


class DeviceRemoval(DeviceName, Removal):
    pass


class DeviceFile(Input):
    file: Upload


class ImportedDevices(DeviceList):
    rules: list[ProposalView] = Field(description="Each awaits approval.")


@skill("write", "PUT /v1/homes/{home}/devices/{device}", human_only=True)
def put_device(ctx: Context, settings: DeviceSettings) -> DeviceList:
    """Add a simulated device, or change any device's name or ratings."""

    def changed(present: dict[str, Device]) -> list[Device]:
        if settings.device in present:
            device = present[settings.device].model_copy(deep=True)
            if not device.is_remote:
                (device,) = read_devices(ctx, [device])
            if settings.kind not in (None, device.kind):
                raise Conflict(f"{device.id} is a {device.kind}. Remove it, or use another id.")
            device.read_at = ctx.now
        elif settings.kind:
            name = "" if settings.device == settings.kind else settings.device.replace("_", " ")
            device = typical_device(settings.kind, ctx.now, settings.device, name.capitalize())
        else:
            raise Invalid("Say what kind of device this is, such as hvac or ev_charger.")
        device.name = settings.name or device.name
        device.online = device.online if settings.online is None else settings.online
        ratings = settings.model_dump(
            include={"capacity_kwh", "run_hours_per_day"}, exclude_none=True
        )
        device.ratings = device.ratings.model_copy(update=ratings)
        if settings.power_kw and device.driver == "simulated":
            rate_at(device, settings.power_kw)
        device.ratings.power_kw = settings.power_kw or device.ratings.power_kw
        if settings.climate:
            _say_what_it_is(device, settings.climate)
        return [device]

    saved = store_devices(ctx, "Saved", changed, may_be_in_use=True)
    if saved.devices[0].is_remote and saved.devices[0].kind == "hvac":
        fit_to_readings(ctx)
    return saved


def _say_what_it_is(device: Device, climate: Climate) -> None:
    if not is_climate_entity(device):
        raise Invalid(f"{device.name} is not a thermostat of Home Assistant's. Leave that out.")
    device.climate, device.kind = climate, "number" if climate == "not_a_room" else "hvac"


@skill("write", "DELETE /v1/homes/{home}/devices/{device}", human_only=True)
def remove_device(ctx: Context, which: DeviceRemoval) -> DeviceList:
    """Remove a device that no approved proposal still needs."""
    device = naming.named(which.device, stored_devices(ctx))
    return store_devices(
        ctx, "Removed", lambda _: [], lambda other: other.id == device.id, force=which.force
    )


@skill("write", "POST /v1/homes/{home}/devices", human_only=True)
def import_devices(ctx: Context, upload: DeviceFile) -> ImportedDevices:
    """Add the devices of a HEMA device file, simulated, and propose its rules and schedules."""
    read = hema_file.read_hema_file(upload.file.content, ctx.now, ctx.home.timezone)
    if not read.devices:
        raise Invalid(f"The file has no device that can be used. {read.notes[0]}")
    stored, rules = store_devices(ctx, "Imported", lambda _: read.devices), []
    for what, given in hema_rules.rule_requests(read):
        with hema_rules.leaving_out(what, read.notes):
            request = propose_rule.parse(given)
            with filing.only_once(f"{ctx.today}/{request.model_dump_json()}"):
                rules.append(propose_rule(ctx, request))
    if waiting := sum(rule.status == "pending" for rule in rules):
        stored.summary += f" Rules that await approval: {waiting}."
    return ImportedDevices(**dict(stored) | {"notes": stored.notes + read.notes}, rules=rules)


def store_devices(
    ctx: Context,
    verb: str,
    to_put: Callable[[dict[str, Device]], list[Device]],
    to_remove: Callable[[Device], bool] = lambda _: False,
    *also: Change,
    may_be_in_use: bool = False,
    force: bool = False,
) -> DeviceList:
    """A device that an approved action needs is never taken from under it."""

    def attempt() -> DeviceList:
        agenda, version = read_agenda(ctx)
        present = {device.id: device for device in stored_devices(ctx)}
        put, removed = to_put(present), [d for d in present.values() if to_remove(d)]
        if (
            total := len(present.keys() | {device.id for device in put}) - len(removed)
        ) > MOST_DEVICES:
            raise Invalid(
                f"That makes {total} devices, and a home holds {MOST_DEVICES}. Name the entities "
                "that you want, or remove some devices."
            )
        needed = {
            a.device: f.value for f in approval.live_proposals(ctx, agenda) for a in f.value.actions
        }
        rewired = [d for d in put if d.id in present and present[d.id].wiring != d.wiring]
        # Even a return to normal must not start what has turned out to be an oven.
        rekinded = [d for d in put if d.id in present and present[d.id].kind != d.kind] + rewired
        left_changed = leaving.left_changed(ctx, agenda)
        owed = agenda.holds.keys() | left_changed.keys()
        if held := next((d for d in rekinded if d.id in owed and d.id not in needed), None):
            raise Conflict(f"{held.name} has yet to return to normal. Wait for that, or remove it.")
        for device in removed + (rekinded if may_be_in_use else put):
            if (proposal := needed.get(device.id)) and proposal.kind == "autopilot":
                raise Conflict(f"Autopilot is running {device.name}. Pause it first.")
            if proposal:
                raise Conflict(
                    f"An approved proposal still uses {device.name}. Cancel it first.",
                    proposal=proposal.id,
                )
        going = {device.id for device in removed + ([] if may_be_in_use else put)}
        left = [text for key, text in left_changed.items() if key in going]
        if left and not force:
            raise Conflict(
                f"{' '.join(left)} Homewatt keeps trying. Wait a few minutes, or remove it anyway.",
                code="DEVICES_NOT_BACK",
            )
        for device in removed + rekinded:
            agenda.holds.pop(device.id, None)
            agenda.watches.pop(device.id, None)
        replaced = [present[d.id] for d in put if d.id in present and is_another(present[d.id], d)]
        revoked, no_longer = revoking(ctx, removed + replaced)
        if revoked:  # first and apart, since the devices alone can fill a commit
            ctx.commit(*revoked)
        named = [device.name for device in put or removed]
        what = wording.listing(named) if 0 < len(named) < 4 else wording.count(len(named), "device")
        ctx.commit(
            *(Put(PREFIX + device.id, device) for device in put),
            *(Delete(PREFIX + device.id) for device in removed),
            audit.entry(
                ctx, "devices_changed", " ".join([f"{verb} {what}" + "." * bool(left), *left])
            ),
            Put(AGENDA, agenda, version),
            *also,
        )
        views = [view_of_device(ctx, device) for device in put or removed]
        return DeviceList(summary=f"{verb} {what}.", devices=views, notes=left + no_longer)

    return until_committed(attempt)
