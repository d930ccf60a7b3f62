"""The actions that put a plan's present step into effect, and the state that is safe to leave."""

import math
from typing import NamedTuple

from homewatt.control.autopilot.needs import Due
from homewatt.control.autopilot.plan import Plan
from homewatt.control.devices import commands, hub
from homewatt.control.devices.model import Device, State
from homewatt.control.proposals.mandate import Terms


class Order(NamedTuple):
    device: str
    action: str
    value: float | None = None


def orders_for(
    device: Device, plan: Plan, terms: Terms, due: Due | None, held: list[Order]
) -> list[Order]:
    """`device` has its normal settings. A rate or a limit comes before the start that uses it."""
    course = plan.courses.get(device.id)
    if course is None:
        return _for_a_battery(device, plan, terms, held)
    if course.setpoints_c:
        is_moved = abs(course.setpoints_c[0] - device.number("setpoint_c")) > 0.01
        return [Order(device.id, "set_temperature", course.setpoints_c[0])] if is_moved else []
    orders = for_a_job(device, course.drawn_kw[0], due)
    if plan.is_limited and any(course.kw) and not course.drawn_kw[0]:
        # It waits at a rate that fits the import limit, in case the watchdog has to start it.
        rates = [each for each in held if (each.device, each.action) == (device.id, "set_max_rate")]
        orders += rates or for_a_job(device, max(course.kw), None)[:-1]
    return orders


def for_a_job(device: Device, kw: float, due: Due | None) -> list[Order]:
    if not kw:
        return [switched(device, on=False)]
    orders = []
    target = due.target_percent if due and device.can("set_charge_limit") else None
    if target and device.number("charge_limit_percent", 100) < target:
        orders.append(Order(device.id, "set_charge_limit", target))
    if (rate := device.can("set_max_rate")) and abs(kw - device.number("max_rate_kw")) > 0.01:
        kw = min(max(kw, rate.minimum or 0), rate.maximum or kw)
        orders.append(Order(device.id, rate.action, kw))
    return [*orders, switched(device, on=True)]


def switched(device: Device, *, on: bool) -> Order:
    return Order(device.id, commands.capability_for(device, "turn_on" if on else "turn_off").action)


def _for_a_battery(device: Device, plan: Plan, terms: Terms, held: list[Order]) -> list[Order]:
    assert plan.battery, "a device with no course of its own is the battery"
    (mode, kw), orders = plan.battery.settings[0], []
    reserve = max(device.number("reserve_percent"), terms.reserve_percent)
    if device.can("set_power"):
        if mode != "follow":
            orders.append(Order(device.id, "set_power", -kw if mode == "export" else float(kw)))
        elif (follow := device.can("follow_home")) and not device.shows(
            hub.spelled_out(device, follow.also_sets)
        ):
            orders.append(Order(device.id, follow.action))
    elif mode == "charge":
        capability = device.can("set_reserve")
        reserve = (capability and capability.maximum) or 100
    elif mode == "hold":  # a reserve that is already close to its charge is not moved again
        percent = math.floor(device.number("charge_percent"))
        holding = (x.value for x in held if x.device == device.id and x.value)
        reserve = max(reserve, next((x for x in holding if 0 <= percent - x <= 5), percent))
    return keeping(device, reserve) + orders


def keeping(battery: Device, reserve_percent: float) -> list[Order]:
    """Its own reserve is never lowered."""
    order = Order(battery.id, "set_reserve", float(reserve_percent))
    is_higher = reserve_percent > battery.number("reserve_percent")
    return [order] if is_higher and battery.can_take(order.action, order.value) else []


def safe_state(device: Device, normal: State, plan: Plan | None, terms: Terms) -> State:
    """Its normal settings, but that a battery keeps its reserve and a car gets what it needs."""
    if "reserve_percent" in normal:
        reserve = max(device.number("reserve_percent"), terms.reserve_percent)
        return normal | {"reserve_percent": reserve}
    course = plan and plan.courses.get(device.id)
    if not (plan and course and any(course.kw) and device.kind == "ev_charger"):
        return normal
    kept = ("charge_limit_percent", "max_rate_kw" if plan.is_limited else "")
    state = {key: value for key, value in normal.items() if key not in kept}
    return state | hub.spelled_out(device, {"charging": True})
