"""Devices that need an amount of energy within a window: cars, pumps, switches and appliances."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from homewatt.control.devices.model import Device
from homewatt.control.devices.physics import PUMP_TOP_RPM
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS, Course, Day, runs
from homewatt.control.planning.home.requests import Need
from homewatt.control.planning.problem import Load
from homewatt.control.proposals import timing
from homewatt.control.proposals.model import ActionRequest
from homewatt.shared import wording
from homewatt.shared.errors import Invalid

_WORTH_PLANNING_KWH = 0.05
_MINUTE = timedelta(minutes=1) / STEP


@dataclass
class Job:
    device: Device
    load: Load
    raised_limit_percent: float | None = None

    def ways_to_follow(self, day: Day, kw: list[float], *, finely: bool) -> list[list[float]]:
        """Steady rates: over the steps that this power uses, over all as cheap, or spell by spell.

        The power itself is a way too, but if it would have the charger stutter, only `finely`.
        """
        prices, load = day.prices.import_price, self.load
        kw = [round(power, 5) * (power > 1e-4) for power in kw]
        exact_kw, kw = kw, self._without_dribbles(day, kw)
        used = [step for step in range(STEPS) if kw[step]]
        dearest = max(prices[step] for step in used)
        window = range(load.earliest_step, min(load.deadline_step, STEPS))
        as_cheap = [step for step in window if prices[step] <= dearest]
        spells = [
            self._steady(sorted(range(first, stop), key=kw.__getitem__), sum(kw[first:stop]))
            for first, stop, is_on in runs([power > 0 for power in kw])
            if is_on
        ]
        ways = [self._steady(steps, sum(kw)) for steps in (used, as_cheap)]
        ways.append(list(map(sum, zip(*spells, strict=True))))
        ways += [kw] if finely or all(kw[step] >= self._least_kw for step in used) else []
        ways += [exact_kw] if finely else []
        possible = (tuple(way) for way in ways if max(way) <= load.power_kw + 1e-4)
        return [list(way) for way in dict.fromkeys(possible)]

    def _without_dribbles(self, day: Day, kw: list[float]) -> list[float]:
        """Spells of less than one step at the least rate are moved into, or beside, the others."""
        kept = list(kw)
        for first, stop, _ in runs([power > 0 for power in kw]):
            if sum(kw[first:stop]) < self._least_kw:
                kept[first:stop] = [0.0] * (stop - first)
        prices, load, left_kw = day.prices.import_price, self.load, sum(kw) - sum(kept)
        dearest = max(price for price, power in zip(prices, kw, strict=True) if power)
        near = [
            step
            for step in range(load.earliest_step, min(load.deadline_step, STEPS))
            if any(kept[max(0, step - 1) : step + 2]) and prices[step] <= dearest
        ]
        for step in sorted(near, key=lambda step: (prices[step], not kept[step])):
            moved_kw = max(0, min(left_kw, load.power_kw - kept[step]))
            kept[step], left_kw = round(kept[step] + moved_kw, 5), left_kw - moved_kw
        return kept if left_kw < 1e-5 else kw

    def _steady(self, steps: list[int], total_kw: float) -> list[float]:
        """One rate in as many of the last of these steps as keeps it above the charger's least."""
        chosen = steps[-max(1, int(total_kw / max(self._least_kw, 0.1))) :]
        return [round(total_kw / len(chosen), 5) * (step in chosen) for step in range(STEPS)]

    @property
    def _least_kw(self) -> float:
        rate = self.device.can("set_max_rate")
        return (rate and rate.minimum) or 0

    def course(self, day: Day, kw: list[float]) -> Course:
        baseline_kw = self._unplanned_kw(day)
        return Course(
            self.device, kw, baseline_kw, self._actions(day, kw), self._why(day, kw, baseline_kw)
        )

    def _unplanned_kw(self, day: Day) -> list[float]:
        """As soon as it can, or for a pump, in the hours when the readings show it running."""
        load, kw = self.load, [0.0] * STEPS
        steps = list(range(load.earliest_step, min(load.deadline_step, STEPS)))
        if self.device.kind == "pool_pump" and (usual_kw := day.usual_kw.get("pool_pump")):
            steps.sort(key=lambda step: -usual_kw[step])
        left = (load.energy_kwh - 1e-4) / (load.power_kw * STEP_HOURS)
        for step in steps[: math.ceil(left)]:
            kw[step] = load.power_kw * (min(1, left) if load.mode == "variable" else 1)
            left -= 1
        return kw

    def _actions(self, day: Day, kw: list[float]) -> list[ActionRequest]:
        device, on = self.device, [power > 0 for power in kw]
        if self.load.mode == "one_run":
            at, cycle = day.at(on.index(True)).isoformat(), device.state.get("cycle")
            return [ActionRequest(device=device.id, action="start_cycle", value=cycle, at=at)]
        actions, stop = [], min(self.load.deadline_step, STEPS)
        windows = [(float(first), float(last)) for first, last, is_on in runs(on) if is_on]
        if limit := self.raised_limit_percent:
            actions.append(day.hold(device, "set_charge_limit", on.index(True), stop, limit))
        if self.load.mode == "variable":
            least_kw = self._least_kw
            for first, last, power in runs([p and max(p, least_kw) for p in kw]):
                if power and abs(power - device.number("max_rate_kw")) > 1e-3:
                    actions.append(day.hold(device, "set_max_rate", first, last, power))
            windows = _charging_windows(kw, least_kw)
        if not _is_normally_on(device):
            return actions + [day.hold(device, "turn_on", *window) for window in windows]
        edges = [0.0, *(edge for window in windows for edge in window), float(stop)]
        pauses = zip(edges[::2], edges[1::2], strict=True)
        return actions + [day.hold(device, "turn_off", a, b) for a, b in pauses if a < b]

    def _why(self, day: Day, kw: list[float], baseline_kw: list[float]) -> str:
        def mean_price(profile_kw: list[float]) -> float:
            costs = zip(profile_kw, day.prices.import_price, strict=True)
            return sum(power * price for power, price in costs) / sum(profile_kw)

        planned, unplanned = (
            wording.money(mean_price(each), day.home.currency, 3) for each in (kw, baseline_kw)
        )
        text = f"Takes {wording.kwh(sum(kw) * STEP_HOURS)} {day.spans([p > 0 for p in kw])}"
        if self.load.deadline_step < STEPS:
            text += f", to be done by {day.clock(self.load.deadline_step)}"
        spare_kw = (sun - base for sun, base in zip(day.solar_kw, day.base_load_kw, strict=True))
        solar_kw = sum(min(p, max(0, spare)) for p, spare in zip(kw, spare_kw, strict=True))
        if solar_kw > sum(kw) / 4:
            return f"{text}. Solar is to spare for {solar_kw / sum(kw):.0%} of that."
        other = "the same as" if planned == unplanned else f"against {unplanned}"
        return f"{text}. The grid's price then is {planned} a kWh, {other} with no plan."


def job_for(device: Device, need: Need, day: Day, now: datetime, busy: set[int]) -> Job | None:
    """None if the device needs nothing. `busy` steps belong to another proposal."""
    power_kw = _power_kw(device)
    mode: Literal["variable", "on_off", "one_run"] = "on_off"
    if device.can("set_max_rate"):
        mode = "variable"
    elif device.can("start_cycle"):
        mode = "one_run"
    energy_kwh = _energy_kwh(device, need, power_kw, day)
    if energy_kwh < _WORTH_PLANNING_KWH:
        day.notes.append(f"{device.name} needs nothing.")
        return None
    departure = device.state.get("departure_time")
    first, stop = window_of(need, day, now, str(departure) if departure else None)
    if busy.intersection(range(first, stop)):
        free = [first <= step < stop and step not in busy for step in range(STEPS)]
        stretches = [(a, b) for a, b, is_free in runs(free) if is_free]
        first, stop = max(stretches, key=lambda pair: pair[1] - pair[0], default=(first, first))
        day.notes.append(f"{device.name} is planned around a change that is already approved.")
    load = Load(
        name=device.name,
        power_kw=power_kw,
        energy_kwh=energy_kwh,
        earliest_step=first,
        deadline_step=stop,
        mode=mode,
        max_price=need.max_price,
    )
    return Job(device, load, _raised_limit(device, load, day))


def _raised_limit(device: Device, load: Load, day: Day) -> float | None:
    """The charge limit that a car needs in order to take this much, if its own is too low."""
    per_percent, percent = _kwh_per_percent(device), device.number("charge_percent")
    if not per_percent:
        return None
    reached = math.ceil(percent + load.energy_kwh / per_percent - 0.02)
    if reached <= device.number("charge_limit_percent", 100):
        return None
    can_rise = device.can("set_charge_limit")
    most = 100 if can_rise else device.number("charge_limit_percent", 100)
    # If the window is too short as well, the solver's account of that comes first.
    steps = min(STEPS, load.deadline_step) - load.earliest_step
    if reached > most and load.energy_kwh <= steps * STEP_HOURS * load.power_kw:
        room = wording.kwh(max(0, most - percent) * per_percent)
        raise Invalid(f"The car on {device.name} has room for only {room}. Ask for that or less.")
    day.notes.append(f"{device.name}'s charge limit is raised to {reached}% for this plan.")
    return reached


def _kwh_per_percent(device: Device) -> float | None:
    """From the wall, for a car that reports its charge."""
    capacity_kwh = device.ratings.capacity_kwh
    if capacity_kwh and device.state.get("charge_percent") is not None:
        return capacity_kwh / 100 / device.ratings.efficiency
    return None


def window_of(need: Need, day: Day, now: datetime, usual_by: str | None) -> tuple[int, int]:
    """Whole steps. A time of day in `not_before` is the last such time before the deadline."""
    zone, opens, closes = day.home.zone, None, None
    if need.not_before and not timing.clock_in(need.not_before):
        opens = timing.read_time(need.not_before, now, zone)
    if by := need.by or usual_by:
        closes = timing.read_time(by, max(now, opens or now), zone, exact=bool(need.by))
        if closes <= now:
            raise Invalid(f"{timing.said(closes, zone)} has passed. Choose a later deadline.")
    if need.not_before and not opens:
        after = day.home.local(closes) - timedelta(days=1, seconds=1) if closes else now - STEP
        opens = timing.read_time(need.not_before, after, zone, exact=False)
    first = max(0, math.ceil((opens - day.start) / STEP)) if opens else 0
    return first, max(0, (closes - day.start) // STEP) if closes else STEPS


def _power_kw(device: Device) -> float:
    power_kw = device.number("max_rate_kw") or device.ratings.power_kw or 0
    power_kw *= (device.number("speed_rpm", PUMP_TOP_RPM) / PUMP_TOP_RPM) ** 3
    if power_kw < 0.001:
        raise Invalid(f"{device.name} has no rated power, so it cannot be planned. Give it one.")
    return round(power_kw, 4)


def _energy_kwh(device: Device, need: Need, power_kw: float, day: Day) -> float:
    ratings = device.ratings
    if need.energy_kwh is not None or need.hours is not None:
        asked_kwh = need.energy_kwh or (need.hours or 0) * power_kw
    else:
        asked_kwh = None
    if device.can("start_cycle"):
        if asked_kwh is not None or need.target_percent is not None:
            raise Invalid(f"{device.name} runs whole cycles. Give it only a deadline.")
        return power_kw * ratings.cycle_minutes.get(str(device.state.get("cycle")), 60) / 60
    if asked_kwh is not None:
        return asked_kwh
    if per_percent := _kwh_per_percent(device):
        limit = device.number("charge_limit_percent", 100)
        target = limit if need.target_percent is None else need.target_percent
        return round(max(0, target - device.number("charge_percent")) * per_percent, 2)
    if need.target_percent is not None:
        raise Invalid(f"{device.name} reports no charge. Give `energy_kwh` or `hours` instead.")
    if ratings.run_hours_per_day:
        return ratings.run_hours_per_day * power_kw
    if usual_kwh := sum(day.usual_kw.get(device.kind, [])) * STEP_HOURS or ratings.daily_kwh:
        return usual_kwh
    raise Invalid(f"How much does {device.name} need? Give `energy_kwh` or `hours`.")


def _is_normally_on(device: Device) -> bool:
    state = device.state
    return bool(state.get("charging") or state.get("running") or state.get("mode", "off") != "off")


def _charging_windows(kw: list[float], least_kw: float) -> list[tuple[float, float]]:
    """Below a charger's least rate, it runs at that rate for part of the step: a minute or more."""
    windows: list[tuple[float, float]] = []
    for step, power in enumerate(kw):
        if power:
            joins = windows and windows[-1][1] == step
            first = windows.pop()[0] if joins else step
            windows.append((first, step + max(_MINUTE, power / max(power, least_kw))))
    return windows
