"""The driver for Home Assistant's devices."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from homewatt.control.devices import climate_use, hub_entities, wired
from homewatt.control.devices.hub_entities import Call
from homewatt.control.devices.model import LOW, PREFIX, Capability, Device, DeviceFailure, State
from homewatt.shared.context import Context
from homewatt.shared.domain.home_assistant import (
    KEY,
    Connection,
    Entity,
    HomeAssistant,
    NoAnswerYet,
)
from homewatt.shared.errors import Conflict, Refusal
from homewatt.shared.records import Put

SETTLE_S = 1.5  # most local devices report by then; the others are read again later


@dataclass
class Snapshot:
    """The hub's entities at one moment, or why there are none."""

    entities: dict[str, Entity] = field(default_factory=dict)
    unit: str = "C"
    problem: str = ""

    @classmethod
    def of(cls, hub: HomeAssistant) -> "Snapshot":
        unit = hub.temperature_unit()
        return cls({entity.entity_id: entity for entity in hub.entities()}, unit)

    def reading(self, device: Device, now: datetime) -> Device:
        state = self._state(device)
        if state is None:
            unknown = {"state": dict.fromkeys(device.state), "why_offline": self.problem}
            return device.model_copy(update=unknown | {"online": False})
        known = {"online": True, "why_offline": "", "state": state, "read_at": now}
        if state.get(LOW) is not None:
            known["capabilities"] = list(map(_for_a_range, device.capabilities))
        return climate_use.as_metered(device.model_copy(update=known))

    def _state(self, device: Device) -> State | None:
        if device.wiring:
            return wired.state_of(device, self.entities)
        entity = self.entities.get(device.address or "")
        if entity is None or not entity.is_available:
            return None
        return hub_entities.state_of(device, entity, self.unit)

    def calls(self, device: Device, settings: State) -> list[Call]:
        if device.wiring:
            return wired.calls_for(device, settings)
        entity = self.entities.get(device.address or "")
        if entity is None:
            raise DeviceFailure("it is offline")
        return hub_entities.calls_for(device, entity, settings, self.unit)


class HomeAssistantDriver:
    def read(self, ctx: Context, devices: list[Device]) -> list[Device]:
        try:
            snapshot = Snapshot.of(client_of(ctx))
        except Refusal as refusal:
            snapshot = Snapshot(problem=_cause(refusal))
        return [snapshot.reading(device, ctx.now) for device in devices]

    def write(self, ctx: Context, device: Device, settings: State) -> None:
        if settings.get("mode") == "off" or settings.get("away"):
            _remember_usual_mode(ctx, device)
        try:
            hub = client_of(ctx)
            for call in Snapshot.of(hub).calls(device, settings):
                with suppress(NoAnswerYet):  # waking a car takes half a minute
                    hub.call(call.entity_id, call.service, **call.data)
        except Refusal as refusal:
            raise DeviceFailure(_cause(refusal)) from refusal
        give_up_s = time.monotonic() + SETTLE_S
        while time.monotonic() < give_up_s and not self.read(ctx, [device])[0].shows(settings):
            time.sleep(0.25)


def client_of(ctx: Context) -> HomeAssistant:
    connection = ctx.records.get(Connection, KEY)
    if connection is None:
        raise Conflict("Home Assistant is not connected. Connect it first.")
    return HomeAssistant(connection)


def spelled_out(device: Device, settings: State) -> State:
    """Settings as this device holds them, which are what is sent, read back and put back."""
    if device.wiring:
        return wired.spelled_out(device, settings)
    return hub_entities.spelled_out(device, settings) if device.is_remote else settings


def _for_a_range(capability: Capability) -> Capability:
    if capability.action != "set_temperature":
        return capability
    return capability.model_copy(update={"does": "set the nearer end of its range to"})


def _remember_usual_mode(ctx: Context, device: Device) -> None:
    """So that turning it on finds the mode that it left. A full disk must not stop the command."""
    with suppress(Refusal):
        if found := ctx.records.find(Device, PREFIX + device.id):
            found.value.state["usual_mode"] = device.state.get("usual_mode")
            ctx.commit(Put(found.key, found.value, found.version))


def _cause(refusal: Refusal) -> str:
    """Without the advice that follows it. A refused call ends in the hub's own words."""
    is_hubs_own = refusal.code == "REFUSED"
    return (refusal.detail if is_hubs_own else refusal.detail.partition(". ")[0]).rstrip(".")
