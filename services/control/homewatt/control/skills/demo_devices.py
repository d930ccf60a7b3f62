"""The demo home's devices."""

from homewatt.control.devices import inventory, simulation
from homewatt.control.devices.kinds import TYPICAL, typical_device
from homewatt.control.devices.model import PREFIX, State
from homewatt.shared.context import Context
from homewatt.shared.contracts.homes import HomeCreated
from homewatt.shared.records import NEW, Put, until_committed
from homewatt.shared.skills import listener

HEATING_BELOW_C = 16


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
