"""A home's devices, each read and set through its driver."""

from typing import Protocol

from homewatt.control.devices import simulation
from homewatt.control.devices.hub import HomeAssistantDriver
from homewatt.control.devices.model import PREFIX, Device, DeviceFailure, State
from homewatt.shared.context import Context
from homewatt.shared.records import Put, until_committed

MOST_DEVICES = 90  # so that one commit can replace them all


class Driver(Protocol):
    def read(self, ctx: Context, devices: list[Device]) -> list[Device]:
        """The same devices as they are now. One that cannot be reached is marked offline."""

    def write(self, ctx: Context, device: Device, settings: State) -> None:
        """Send absolute settings, or raise DeviceFailure."""


class Simulated:
    def read(self, ctx: Context, devices: list[Device]) -> list[Device]:
        return [simulation.advanced(d, ctx.home, ctx.now) if d.online else d for d in devices]

    def write(self, ctx: Context, device: Device, settings: State) -> None:
        def attempt() -> None:
            found = ctx.records.find(Device, PREFIX + device.id)
            if found is None or not found.value.online:
                raise DeviceFailure("it is offline")
            present = simulation.advanced(found.value, ctx.home, ctx.now)
            simulation.change(present, settings)
            ctx.commit(Put(found.key, present, found.version))

        until_committed(attempt)


def drivers(_: object) -> dict[str, Driver]:
    return {"simulated": Simulated(), "home_assistant": HomeAssistantDriver()}


def stored_devices(ctx: Context) -> list[Device]:
    """As they were last stored: right for names and capabilities, but not for state."""
    return [found.value for found in ctx.records.all(Device, PREFIX)]


def read_devices(ctx: Context, devices: list[Device] | None = None) -> list[Device]:
    """These devices, or all of the home's, with their present state."""
    devices = stored_devices(ctx) if devices is None else devices
    present: dict[str, Device] = {}
    for name, driver in ctx.resource(drivers).items():
        if its_own := [device for device in devices if device.driver == name]:
            present |= {device.id: device for device in driver.read(ctx, its_own)}
    return [present[device.id] for device in devices]


def read_device(ctx: Context, device_id: str) -> Device | None:
    stored = ctx.records.get(Device, PREFIX + device_id)
    return read_devices(ctx, [stored])[0] if stored else None


def write_device(ctx: Context, device: Device, settings: State) -> None:
    ctx.resource(drivers)[device.driver].write(ctx, device, settings)
