"""Rooms and hot-water tanks: stores of heat that a plan steers through their setpoints."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from homewatt.control.devices.kinds import TYPICAL
from homewatt.control.devices.model import Device
from homewatt.control.devices.physics import ROOM_C, TANK_COP_BY_MODE, gains_kw
from homewatt.control.planning.home.day import STEP_HOURS, STEPS, Course, Day, runs
from homewatt.control.planning.problem import Zone
from homewatt.control.planning.validator import temperatures_c
from homewatt.shared.domain import wording

USABLE_WATER_C = 48.89  # 120 F, the usual floor against Legionella
_RECOVERY_STEPS = 4
_DRAW_HOURS = (6, 7, 19, 20)
_NOTCHES_C = (100, 5 / 18)  # only the edges of the band; half a degree Fahrenheit
_CLOSE_C = 0.005


@dataclass
class HeatStore:
    """`ease_c` is the least conditioning allowed in each step, and `boost_c` the most."""

    device: Device
    physics: Zone
    ease_c: list[float]
    boost_c: float

    @property
    def sign(self) -> int:
        """1 where the device heats and -1 where it cools."""
        return 1 if self.physics.degrees_per_kwh > 0 else -1

    @property
    def normal_c(self) -> float:
        return self.device.number("setpoint_c")

    def replay(self, setpoints_c: list[float]) -> tuple[list[float], list[float]]:
        """The power that a thermostat draws to follow setpoints, and the temperatures reached."""
        zone, now, power_kw = self.physics, self.physics.start_c, []
        closed = 1 - math.exp(-STEP_HOURS / zone.time_constant_hours)
        per_kw = zone.degrees_per_kwh * STEP_HOURS
        for setpoint, unconditioned in zip(setpoints_c, zone.unconditioned_c, strict=True):
            now += closed * (unconditioned - now)
            power_kw.append(min(zone.power_kw, max(0, (setpoint - now) / per_kw)))
            now += per_kw * power_kw[-1]
        return power_kw, temperatures_c(zone, power_kw, STEP_HOURS)

    def settled(self, setpoints_c: list[float]) -> "HeatStore":
        """After a week of such days, when using up stored heat no longer looks like a saving."""
        store = replace(self, physics=self.physics.model_copy())
        for _ in range(7):
            store.physics.start_c = store.replay(setpoints_c)[1][-1]
        return store

    def take_from_base_load(self, day: Day) -> None:
        """With no meter of its own, its use is in the base load. The quietest hour is a floor."""
        if self.device.kind not in day.usual_kw:
            usual_kw, floor_kw = self.replay([self.normal_c] * STEPS)[0], min(day.base_load_kw)
            pairs = zip(day.base_load_kw, usual_kw, strict=True)
            day.base_load_kw = [round(max(floor_kw, base - own), 3) for base, own in pairs]

    def held_c(self) -> list[float]:
        """The setpoints nearest to normal that keep to the band."""
        sign = self.sign
        held = min(sign * self.normal_c, sign * self.boost_c)
        return [sign * max(held, sign * ease) for ease in self.ease_c]

    def zone(self) -> Zone:
        """The band, widened only where the device cannot hold it. It ends no worse than held."""
        reached = self.replay(self.held_c())[1]
        eased = [*self.ease_c[:-1], reached[-1]]
        bounds = list(zip(eased, [self.boost_c] * STEPS, reached, strict=True))
        return self.physics.model_copy(
            update={"min_c": [min(b) for b in bounds], "max_c": [max(b) for b in bounds]}
        )

    def ways_to_follow(self, power_kw: list[float], *, finely: bool) -> Iterator[list[float]]:
        """Setpoints that keep to the band, from none at all to ones that track this power."""
        capability = self.device.can("set_temperature")
        finest = (capability and capability.step) or 0.01
        zone, seen = self.zone(), []
        notches = (*_NOTCHES_C, 0) if finely else _NOTCHES_C
        ways = [self._setpoints(power_kw, max(finest, notch)) for notch in notches]
        for setpoints in (self.held_c(), *ways):
            reached = zip(zone.min_c, self.replay(setpoints)[1], zone.max_c, strict=True)
            if setpoints not in seen and all(a - 1e-3 <= t <= b + 1e-3 for a, t, b in reached):
                seen.append(setpoints)
                yield setpoints

    def _setpoints(self, power_kw: list[float], notch_c: float) -> list[float]:
        """Worked backwards, so that a step which is free to share the next one's setpoint does."""
        sign = self.sign
        normal, boost = sign * self.normal_c, sign * self.boost_c
        reached = temperatures_c(self.physics, power_kw, STEP_HOURS)
        found, following = [], normal
        for kw, degrees, ease in zip(power_kw[::-1], reached[::-1], self.ease_c[::-1], strict=True):
            level, floor = sign * degrees, sign * ease
            if kw > 1e-4:
                notches = math.ceil((level - normal) / notch_c - 1e-4 / notch_c)
                target = floor if level <= floor + 1e-4 else normal + notches * notch_c
                if kw > self.physics.power_kw - 1e-4:
                    target = max(target, following)
            else:
                free = (each for each in (following, normal) if each <= level + _CLOSE_C)
                target = next(free, floor)
            following = round(max(floor, min(boost, target)), 2)
            found.append(sign * following)
        return found[::-1]

    def course(self, day: Day, setpoints_c: list[float]) -> Course:
        kw, reached_c = self.replay(setpoints_c)
        actions = [
            day.hold(self.device, "set_temperature", first, stop, setpoint)
            for first, stop, setpoint in runs(setpoints_c)
            if abs(setpoint - self.normal_c) > _CLOSE_C
        ]
        baseline_kw = self.replay([self.normal_c] * STEPS)[0]
        return Course(self.device, kw, baseline_kw, actions, self._why(day, setpoints_c), reached_c)

    def _why(self, day: Day, setpoints_c: list[float]) -> str:
        change = [self.sign * (setpoint - self.normal_c) for setpoint in setpoints_c]
        clauses = []
        for way, verb in ((1, "pre-heats" if self.sign > 0 else "pre-cools"), (-1, "eases off")):
            if any(flags := [way * degrees > _CLOSE_C for degrees in change]):
                furthest = self.normal_c + self.sign * way * max(way * each for each in change)
                clauses.append(f"{verb} to {day.degrees(furthest)} {day.spans(flags)}")
        if not clauses:
            return f"Stays at {day.degrees(self.normal_c)}: moving it would save next to nothing."
        text = wording.listing(clauses)
        return f"{text[0].upper()}{text[1:]}, so that it draws less when power costs most."


def is_steerable(device: Device) -> bool:
    """In `auto`, a changed setpoint could start the opposite of what was meant."""
    state = device.state
    working = state.get("mode") not in ("off", "vacation")
    if device.kind == "hvac":
        working = state.get("mode") in ("cool", "heat") and not state.get("away")
    return working and bool(device.can("set_temperature")) and state.get("setpoint_c") is not None


def within_range(device: Device, temperature_c: float, action: str = "set_temperature") -> float:
    """The nearest setpoint that the device can take."""
    capability = device.can(action)
    if capability is None or capability.minimum is None or capability.maximum is None:
        return temperature_c
    if capability.step:
        normal_c = device.number(capability.setting or "setpoint_c")
        notches = math.trunc(round((temperature_c - normal_c) / capability.step, 1))
        temperature_c = normal_c + notches * capability.step
    return round(min(capability.maximum, max(capability.minimum, temperature_c)), 2)


def room(
    device: Device,
    day: Day,
    outdoor_c: list[float],
    band_c: tuple[float | None, float | None] = (None, None),
) -> HeatStore:
    """Unless a band is given, the room eases off only while power is dear, and just after."""
    own, typical = device.ratings, TYPICAL["hvac"].ratings
    loss = own.heat_loss_kw_per_c or typical.heat_loss_kw_per_c or 1
    capacity = own.heat_capacity_kwh_per_c or typical.heat_capacity_kwh_per_c or 1
    if device.driver != "simulated":
        day.notes.append(f"{device.name}'s use is estimated from a simple model of the house.")
    sign = 1 if device.state.get("mode") == "heat" else -1
    physics = _physics(
        device,
        own.power_kw or typical.power_kw or 1,
        sign * (own.cop or typical.cop or 1) / capacity,
        capacity / loss,
        [degrees + gains_kw(device) / loss for degrees in outdoor_c],
    )
    normal_c, width_c = device.number("setpoint_c"), day.settings.comfort_band_c
    if "fixed_comfort" in day.home.profile.constraints:
        width_c = 0
    ease_c, boost_c = band_c[::sign]
    if boost_c is None:
        boost_c = sign * max(sign * normal_c + width_c, sign * (ease_c or normal_c))
    if ease_c is None:
        held_c = sign * min(sign * normal_c, sign * boost_c)
        eased = [held_c - sign * width_c * dear for dear in dear_steps(day)]
    else:
        eased = [ease_c] * STEPS
    eased = [within_range(device, degrees) for degrees in eased]
    return HeatStore(device, physics, eased, within_range(device, boost_c))


def tank(device: Device, day: Day, hot_by_step: int | None = None) -> HeatStore:
    """Never above its own setpoint, which may be there to prevent scalds."""
    own, typical = device.ratings, TYPICAL["water_heater"].ratings
    loss = own.heat_loss_kw_per_c or typical.heat_loss_kw_per_c or 1
    capacity = own.heat_capacity_kwh_per_c or typical.heat_capacity_kwh_per_c or 1
    cop = TANK_COP_BY_MODE.get(str(device.state.get("mode")), own.cop or 1)
    heat_kw = (own.power_kw or typical.power_kw or 1) * (0.6 if cop > 1 else 1)
    usual_kw = day.usual_kw.get("water_heater")
    if usual_kw and device.driver != "simulated":
        draw_kw = [kw * cop for kw in usual_kw]
    else:
        daily_kwh = (own.daily_kwh or typical.daily_kwh or 0) * (own.cop or typical.cop or 1)
        hours = (day.home.local(day.at(step)).hour for step in range(STEPS))
        draw_kw = [daily_kwh / len(_DRAW_HOURS) * (hour in _DRAW_HOURS) for hour in hours]
    unconditioned_c = [ROOM_C - kw / loss for kw in draw_kw]
    physics = _physics(device, heat_kw / cop, cop / capacity, capacity / loss, unconditioned_c)
    normal_c = device.number("setpoint_c")
    eased = [min(normal_c, within_range(device, USABLE_WATER_C))] * STEPS
    if hot_by_step is not None and 0 < hot_by_step <= STEPS:
        eased[hot_by_step - 1] = normal_c
    return HeatStore(device, physics, eased, normal_c)


def _physics(
    device: Device, power_kw: float, per_kwh: float, hours: float, unconditioned_c: list[float]
) -> Zone:
    return Zone.model_construct(
        name=device.name,
        power_kw=power_kw,
        degrees_per_kwh=per_kwh,
        time_constant_hours=hours,
        start_c=device.number("temperature_c", device.number("setpoint_c")),
        unconditioned_c=unconditioned_c,
        min_c=[],
        max_c=[],
    )


def dear_steps(day: Day) -> list[bool]:
    """Among the dearest third of the day, and nearer to its top price than to its lowest."""
    prices = sorted(day.prices.import_price)
    threshold = max(prices[STEPS * 2 // 3 - 1], (prices[0] + prices[-1]) / 2) + 1e-6
    dear = [price > threshold for price in day.prices.import_price]
    for charge in day.prices.demand_charges:
        if sum(charge.applies) <= STEPS / 2:
            dear = [any(pair) for pair in zip(dear, charge.applies, strict=True)]
    return [any(dear[max(0, step - _RECOVERY_STEPS) : step + 1]) for step in range(STEPS)]
