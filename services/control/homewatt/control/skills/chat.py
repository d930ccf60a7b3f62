"""Control's part in a chat turn."""

from homewatt.control.devices.inventory import stored_devices
from homewatt.control.devices.kinds import TYPICAL
from homewatt.shared.agent.specialist import specialist
from homewatt.shared.context import Context
from homewatt.shared.contracts.control import DeviceNames, GetDeviceNames
from homewatt.shared.contracts.turns import Answer, AnswerQuestion
from homewatt.shared.skills import skill


@specialist
def answer(ctx: Context, question: AnswerQuestion) -> Answer:
    """You read this home's devices and its proposals, which only a person can approve."""
    from homewatt.control.chat.dialogue import respond

    return respond(ctx, question)


@skill("read")
def get_device_names(ctx: Context, _: GetDeviceNames) -> DeviceNames:
    """The names of this home's devices, and of their modes."""
    devices = stored_devices(ctx)
    names = {name for d in devices for name in (d.name, *TYPICAL[d.kind].called.split(", "))}
    options = {choice for d in devices for each in d.capabilities for choice in each.choices}
    return DeviceNames(names=sorted(filter(None, names)), options=sorted(options))
