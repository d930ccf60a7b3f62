"""Connecting Home Assistant, and making chargers and batteries out of its entities."""

from pydantic import BaseModel, Field

from homewatt.control.devices import hub, hub_entities, hub_identity, wired
from homewatt.control.devices.climate_use import is_room_thermostat
from homewatt.control.devices.inventory import MOST_DEVICES, stored_devices
from homewatt.control.devices.kinds import TYPICAL, KnownKind
from homewatt.control.devices.model import Device, Ratings
from homewatt.control.devices.suggestions import Suggestion, suggest
from homewatt.control.devices.wiring import PARTS, EntityId, Role, WiredKind, Wiring
from homewatt.control.notices import sensors
from homewatt.control.skills.climate_fitting import fit_to_readings
from homewatt.control.skills.device_setup import DeviceId, Removal, store_devices
from homewatt.control.skills.devices import DeviceList
from homewatt.shared.context import Context
from homewatt.shared.domain import wording
from homewatt.shared.domain.home_assistant import (
    KEY,
    Connection,
    Entity,
    HomeAssistant,
    HubLogin,
)
from homewatt.shared.errors import Conflict, Invalid
from homewatt.shared.records import Delete, Put
from homewatt.shared.results import Result
from homewatt.shared.skills import Input, Nothing, skill

ROUTE = "/v1/homes/{home}/home-assistant"
ROOM_LEFT = 5  # for chargers and batteries, when a hub has more entities than a home holds
_ANOTHER_HUB = (
    "This is another Home Assistant, or another user of it, so the earlier one's devices are "
    "removed, and nothing that was approved for them carries over."
)


class HubRequest(HubLogin):
    entities: list[EntityId] = Field([], max_length=MOST_DEVICES, description="By default, all.")
    kinds: dict[EntityId, KnownKind] = Field(
        {}, max_length=MOST_DEVICES, description="Such as that a switch is a pool_pump or an oven."
    )


class WiredDevice(Input):
    device: DeviceId
    kind: WiredKind
    wiring: Wiring
    name: str | None = Field(None, min_length=1, max_length=80)
    capacity_kwh: float | None = Field(None, ge=0.01, le=10_000)
    power_kw: float | None = Field(None, ge=0.1, le=1000, description="If its entities allow more.")


class Candidate(BaseModel):
    entity_id: str
    name: str
    options: list[str]


class PartChoices(BaseModel):
    label: str
    entities: list[Candidate] = Field(description="Those that could play this part.")


class HubParts(Result):
    suggestions: list[Suggestion]
    parts: dict[WiredKind, dict[Role, PartChoices]]


@skill("write", f"PUT {ROUTE}", human_only=True)
def connect_home_assistant(ctx: Context, request: HubRequest) -> DeviceList:
    """Discover Home Assistant's thermostats, water heaters, switches and numbers as devices."""
    if ctx.home.synthetic or ctx.home.clock:
        raise Conflict("A demo or sandbox home runs no real devices. Connect a home of your own.")
    connection = request.connection()
    snapshot = hub.Snapshot.of(HomeAssistant(connection))
    usable = {name: e for name, e in snapshot.entities.items() if e.domain in hub_entities.KINDS}
    if unknown := [name for name in (*request.entities, *request.kinds) if name not in usable]:
        raise Invalid(
            f"Home Assistant has no climate, water_heater, switch or number entity {unknown[0]}. "
            "Check its id, or if it is part of a charger or a battery, add that instead."
        )
    notes = ["Power ratings are typical ones until you give your own."]
    identity = hub_identity.identity_of(HomeAssistant(connection))
    if hub_identity.is_another_hub(ctx, connection, identity):
        notes += [_ANOTHER_HUB, *disconnect_home_assistant.function(ctx, Removal()).notes]
    present = stored_devices(ctx)
    names = [n for n in dict.fromkeys(request.entities or usable) if n not in _wired(present)]
    room = MOST_DEVICES - sum(device.address is None for device in present)
    if not request.entities and len(names) > room:
        known, order = {device.address for device in present}, list(hub_entities.KINDS)
        names.sort(key=lambda name: (name not in known, order.index(usable[name].domain)))
        kept = max(room - ROOM_LEFT, len(known & {*names}))
        notes.append(f"A home holds {MOST_DEVICES} devices, so {len(names) - kept} were left out.")
        names = names[:kept]
    found = [
        hub_entities.discovered(usable[name], snapshot.unit, ctx.now, request.kinds.get(name))
        for name in names
    ]

    def as_described(present: dict[str, Device]) -> list[Device]:
        for device in found:
            old = present.get(device.id)
            if old and old.climate and device.address not in request.kinds:
                device.kind, device.climate = old.kind, old.climate
            if old and old.kind == device.kind:
                device.name, device.ratings = old.name, old.ratings
        return found

    stored = store_devices(
        ctx,
        "Connected",
        as_described,
        lambda device: device.address is not None and device.address not in names,
        Put(KEY, connection),
        Put(hub_identity.KEY, identity),
        may_be_in_use=True,
    )
    fit_to_readings(ctx)
    if unasked := [d.name for d in found if is_room_thermostat(d) and not d.climate]:
        notes.append(f"Say whether these heat with electricity: {wording.listing(unasked[:10])}.")
    stored.notes += notes
    return stored


@skill("write", f"DELETE {ROUTE}", human_only=True)
def disconnect_home_assistant(ctx: Context, removal: Removal) -> DeviceList:
    """Remove Home Assistant's devices from this home, and forget its token."""
    connection = ctx.records.get(Connection, KEY)
    removed = store_devices(
        ctx,
        "Removed",
        lambda _: [],
        lambda d: d.is_remote,
        Delete(KEY),
        Delete(hub_identity.KEY),
        force=removal.force,
    )
    if connection:
        sensors.withdraw(ctx, HomeAssistant(connection))
    return removed


@skill("read", f"GET {ROUTE}/parts", human_only=True)
def list_hub_parts(ctx: Context, _: Nothing) -> HubParts:
    """Chargers and batteries that the hub seems to have, and the entities that fit each part."""
    client, taken = hub.client_of(ctx), _wired(stored_devices(ctx))
    entities = sorted(client.entities(), key=lambda entity: entity.name.lower())
    found = suggest(entities, client.registry())
    found = [each for each in found if not taken.keys() & each.wiring.parts.values()]
    names = wording.listing([each.name for each in found])
    return HubParts(
        summary=f"Found {names}." if found else "No further charger or battery was recognised.",
        suggestions=found,
        parts={
            kind: {
                role: PartChoices(
                    label=part.label, entities=list(map(_candidate, filter(part.fits, entities)))
                )
                for role, part in parts.items()
            }
            for kind, parts in PARTS.items()
        },
    )


@skill("write", f"PUT {ROUTE}/devices/{{device}}", human_only=True)
def put_wired_device(ctx: Context, request: WiredDevice) -> DeviceList:
    """Make a charger or a battery out of entities, which then are no devices of their own."""
    snapshot, typical = hub.Snapshot.of(hub.client_of(ctx)), TYPICAL[request.kind]
    wiring = request.wiring
    wiring.volts = wiring.volts or (240 if snapshot.unit == "F" else 230)
    ratings = Ratings(
        power_kw=request.power_kw,
        capacity_kwh=request.capacity_kwh,
        efficiency=typical.ratings.efficiency,
        daily_kwh=typical.ratings.daily_kwh,
    )
    name = request.name or typical.name
    blank = Device(
        id=request.device, name=name, kind=request.kind, read_at=ctx.now, ratings=ratings
    )
    device = wired.composed(blank, request.kind, wiring, snapshot.entities, ctx.now)
    controls = {e for role, e in wiring.parts.items() if PARTS[request.kind][role].is_control}

    def checked(present: dict[str, Device]) -> list[Device]:
        if (old := present.get(device.id)) and not old.wiring:
            raise Conflict(f"{old.name} already has that id. Remove it first, or use another.")
        others = _wired([other for other in present.values() if other.id != device.id])
        if shared := sorted(controls & others.keys()):
            raise Conflict(f"{shared[0]} is already part of {others[shared[0]]}. Choose another.")
        return [snapshot.reading(device, ctx.now)]

    saved = store_devices(
        ctx, "Saved", checked, lambda d: d.address in controls, may_be_in_use=True
    )
    saved.summary = f"{device.name} is {saved.devices[0].summary}."
    if request.kind == "ev_charger" and "charge_level" not in wiring.parts:
        saved.notes.append(
            f"With no state of charge, a plan gives it what the meter shows it usually takes, or "
            f"else {wording.kwh(ratings.daily_kwh or 0)}, unless you ask for an amount."
        )
    return saved


def _candidate(entity: Entity) -> Candidate:
    options = [str(option) for option in entity.attributes.get("options") or []]
    return Candidate(entity_id=entity.entity_id, name=entity.name, options=options)


def _wired(devices: list[Device]) -> dict[str, str]:
    """The entities that are parts of a device, with its name."""
    return {e: d.name for d in devices if d.wiring for e in d.wiring.parts.values()}
