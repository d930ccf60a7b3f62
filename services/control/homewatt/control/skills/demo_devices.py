"""Simulated devices: the demo home's, and correcting what one of them reports."""

from pydantic import Field

from homewatt.control.devices import inventory, naming, simulation
from homewatt.control.devices.kinds import TYPICAL, typical_device
from homewatt.control.devices.model import PREFIX, State
from homewatt.control.proposals import audit
from homewatt.control.skills.devices import DeviceName, DeviceView, view_of_device
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeCreated
from homewatt.shared.errors import Invalid
from homewatt.shared.records import NEW, Put, until_committed
from homewatt.shared.skills import listener, skill

HEATING_BELOW_C = 16


class Charge(DeviceName):
    charge_percent: float = Field(ge=0, le=100)


@skill("write", "PUT /v1/homes/{home}/devices/{device}/charge", human_only=True)
def set_simulated_charge(ctx: Context, charge: Charge) -> DeviceView:
    """Say how full a simulated car or battery is."""
    device = naming.named(charge.device, inventory.stored_devices(ctx))
    if device.driver != "simulated" or "charge_percent" not in device.state or not device.online:
        raise Invalid(f"{device.name} has no simulated charge. Choose a simulated car or battery.")
    state: State = {"charge_percent": charge.charge_percent}
    inventory.write_device(ctx, device, state)
    detail = f"{device.name} is taken to be at {charge.charge_percent:g}%"
    ctx.commit(audit.entry(ctx, "devices_changed", detail, after={device.id: state}))
    return view_of_device(ctx, inventory.read_device(ctx, device.id) or device)


@listener
def seed_devices(ctx: Context, _: HomeCreated) -> None:
    if not ctx.home.template:
        return
    devices = [
        typical_device(kind, ctx.now) for kind in TYPICAL if kind not in ("switch", "number")
    ]
    mid_morning = ctx.home.local(ctx.now).replace(hour=9)  # when it is at the day's mean
    if simulation.typical_outdoor_c(ctx.home, mid_morning) < HEATING_BELOW_C:
        winter: State = {"mode": "heat", "setpoint_c": 20.0, "temperature_c": 20.0}
        simulation.change(next(d for d in devices if d.kind == "hvac"), winter)

    def seed() -> None:
        if not inventory.stored_devices(ctx):
            ctx.commit(*(Put(PREFIX + device.id, device, NEW) for device in devices))

    until_committed(seed)
