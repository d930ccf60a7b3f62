"""From a command to the actions, or the rule, that would carry it out."""

from datetime import datetime, timedelta
from typing import Any

from homewatt.control.chat import plan_calls, scheduling
from homewatt.control.chat.calls import ASKED_FOR, Call, Unclear, devices_called, spared_ids
from homewatt.control.chat.wishes import DEGREES, Wish, in_celsius, wishes_for
from homewatt.control.devices.commands import can_stop
from homewatt.control.devices.descriptions import is_on
from homewatt.control.devices.model import STARTS, Device, Value
from homewatt.control.proposals.model import ActionRequest, Condition
from homewatt.shared.context import Context
from homewatt.shared.contracts.commands import Command, Order, Plan, Proviso
from homewatt.shared.errors import Invalid

_RUNNING: dict[str, tuple[Value, Value]] = {
    "charging": (True, False), "running": (True, False), "status": ("running", "idle"),
}  # fmt: skip


def command(ctx: Context, request: Command, devices: list[Device]) -> Call:
    orders = [
        (device, order.model_copy(deep=True))
        for order in request.orders
        for device in _ordered(order, request, devices)
    ]
    if not orders:
        raise Invalid("Nothing that I can turn off is on.")
    if not request.provisos and all(plan_calls.is_need(ctx, *each) for each in orders):
        return plan_calls.plan(ctx, Plan(orders=request.orders, chosen=request.chosen), devices)
    actions: list[ActionRequest] = []
    reasons: list[str] = []
    started: dict[str, datetime] = {}
    for device, order in orders:
        try:
            wishes = wishes_for(device, order, ctx.home.temperature_unit)
            # In "off at 11 pm, on at 11 am" the second time is the one that follows the first.
            after = started.get(device.id) if order.verb in ("on", "off") else None
            when = scheduling.when_of(ctx, order.timing, device, wishes, after)
        except Unclear as unclear:
            unclear.about = [device]
            raise
        is_ended_later = sum(other is device for other, _ in orders) > 1
        is_pump_run = device.kind == "pool_pump" and wishes[-1].action == "turn_on"
        if is_pump_run and when.at and not (when.until or is_ended_later):
            when.until = when.at + timedelta(hours=device.ratings.run_hours_per_day or 6)
        if wishes[-1].action == "start_cycle" and order.timing.is_stretch and when.until:
            if order.timing.end and not (when.at or order.timing.now):
                raise Unclear("A cycle ends by itself. At what time should it start?", "time")
            reasons.append("A cycle ends by itself, so its length cannot be set.")
        is_idle = device.can("start_cycle") and not (is_on(device) or device.id in started)
        if order.verb == "off" and is_idle and (when.at or when.until):
            raise Unclear(f"{device.name} has no cycle to stop. What should it do?", "value")
        if when.at:
            started[device.id] = scheduling.wall(ctx, when.at)
        actions += [_action(device, wish, when) for wish in wishes]
        reasons += [*(wish.reason for wish in wishes), when.reason]
    arguments: dict[str, Any] = {
        "actions": [action.model_dump(mode="json", exclude_none=True) for action in actions],
        "reason": " ".join(dict.fromkeys(filter(None, reasons)))[:500] or ASKED_FOR,
    }
    used = list({device.id: device for device, _ in orders}.values())
    is_timed = any(action.at for action in actions)
    for proviso in request.provisos:
        (tested,) = devices_called(proviso.device, devices, request)[:1]
        condition = _condition(proviso, tested, ctx.home.temperature_unit).model_dump()
        if proviso.triggers and not is_timed and "when" not in arguments:
            arguments |= {"when": condition, "name": f"{used[0].name}, by {tested.name}"[:100]}
        else:
            arguments.setdefault("only_if", []).append(condition)
    return Call("propose_rule" if "when" in arguments else "propose_actions", arguments, used)


def _ordered(order: Order, request: Command, devices: list[Device]) -> list[Device]:
    spared = spared_ids(request, devices)
    if order.every and not order.device:
        return [d for d in devices if is_on(d) and can_stop(d) and d.id not in spared]
    found = devices_called(order.device, devices, request, every=order.every)
    if kept := [device for device in found if device.id not in spared]:
        return kept
    raise Invalid(f"You asked me both to change {found[0].name} and to leave it alone.")


def _action(device: Device, wish: Wish, when: scheduling.When) -> ActionRequest:
    when = scheduling.When() if wish.lasting else when
    until = None if wish.action == "start_cycle" else when.until  # a cycle ends by itself
    is_run = wish.action in STARTS and until and not device.can("set_temperature")
    return ActionRequest(
        device=device.id,
        action=wish.action,
        value=wish.value,
        unit=wish.unit,
        at=when.at.isoformat(timespec="minutes") if when.at else None,
        until=until.isoformat(timespec="minutes") if until else None,
        then="turn_off" if is_run else None,
        repeat=when.repeat,
        last_day=when.last_day,
    )


def _condition(proviso: Proviso, device: Device, home_unit: str) -> Condition:
    said, state = proviso.amount, device.state
    if said and proviso.test in ("above", "below"):
        levels = {"charge_percent": ("%", None), "temperature_c": DEGREES, "power_kw": ("kW",)}
        for key in (key for key, units in levels.items() if key in state and said.unit in units):
            return Condition(
                device=device.id,
                property=key,
                operator="greater_than" if proviso.test == "above" else "less_than",
                value=in_celsius(said, home_unit) if key == "temperature_c" else said.value,
            )
    plug: dict[str, tuple[Value, Value]] = {"connected": (True, False)}
    values = plug if proviso.test in ("plugged_in", "unplugged") else {} if said else _RUNNING
    for key in (key for key in values if key in state):
        value = values[key][proviso.test in ("stopped", "unplugged")]
        return Condition(device=device.id, property=key, operator="equals", value=value or False)
    raise Invalid(f"{device.name} does not report that, so nothing can depend on it.")
