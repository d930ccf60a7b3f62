"""Devices that need an amount of energy within a window: cars, pumps, switches and appliances."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from homewatt.control.devices import simulation
from homewatt.control.devices.model import Device
from homewatt.control.devices.physics import PUMP_TOP_RPM
from homewatt.control.planning.home.day import STEP, STEP_HOURS, STEPS, Course, Day, runs
from homewatt.control.planning.problem import Load
from homewatt.control.proposals import timing
from homewatt.control.proposals.model import ActionRequest, Target
from homewatt.control.proposals.plan_requests import Need
from homewatt.shared.domain import wording
from homewatt.shared.errors import Invalid

USUAL, KEPT, ASKED = range(3)
"""A load's priority: nobody stated its need, the running plan has it, or this request does."""

_WORTH_PLANNING_KWH = 0.05
_MOST_CHARGER_STARTS = 4  # each wears a contactor, and some cars stop answering


@dataclass
class Job:
    device: Device
    load: Load
    raised_limit_percent: float | None = None

    def ways_to_follow(self, day: Day, kw: list[float]) -> list[list[float]]:
        """Steady rates, over the steps in use, all as cheap, or each spell; and `kw` itself."""
        prices = day.prices.import_price
        kw = [round(power, 5) * (power > 1e-4) for power in kw]
        used = [step for step in range(STEPS) if kw[step]]
        dearest = max(prices[step] for step in used)
        as_cheap = [step for step in self._open_steps if prices[step] <= dearest]
        spells = [
            self._steady(list(range(first, stop)), sum(kw[first:stop]))
            for first, stop, is_on in runs([power > 0 for power in kw])
            if is_on
        ]
        ways = [self._steady(steps, sum(kw)) for steps in (used, as_cheap)]
        ways += [list(map(sum, zip(*spells, strict=True))), kw]
        notched = (tuple(self._in_notches(day, way)) for way in ways if self._can_follow(way))
        return [list(way) for way in dict.fromkeys(notched)]

    @property
    def _open_steps(self) -> list[int]:
        window = range(self.load.earliest_step, min(self.load.deadline_step, STEPS))
        return [step for step in window if step not in self.load.blocked_steps]

    def _steady(self, steps: list[int], total_kw: float) -> list[float]:
        """One rate in as many of the last of these steps as keeps it above the charger's least."""
        chosen = steps[-max(1, int(total_kw / max(self.load.least_kw, 0.1) + 1e-3)) :]
        return [round(total_kw / len(chosen), 5) * (step in chosen) for step in range(STEPS)]

    def _can_follow(self, kw: list[float]) -> bool:
        starts = sum(is_on for _, _, is_on in runs([power > 0 for power in kw]))
        return max(kw) <= self.load.power_kw + 1e-4 and starts <= (self.load.max_starts or STEPS)

    @property
    def notch_kw(self) -> float | None:
        """A charger that is set in whole amps takes only some rates."""
        rate = self.device.can("set_max_rate")
        return rate.step if rate else None

    def _in_notches(self, day: Day, kw: list[float]) -> list[float]:
        """Rounded down, then up again where the home draws least, until no energy is lost."""
        if not (notch_kw := self.notch_kw):
            return kw
        least_kw = self.load.min_power_kw
        notched = [p and least_kw + (p - least_kw + 1e-3) // notch_kw * notch_kw for p in kw]
        lowered = [step for step in range(STEPS) if notched[step] < kw[step] - 1e-3]
        lowered.sort(key=lambda s: (notched[s] + day.base_load_kw[s] - day.solar_kw[s], -s))
        for step in lowered[: math.ceil((sum(kw) - sum(notched)) / notch_kw - 1e-2)]:
            notched[step] += notch_kw
        return [round(min(power, self.load.power_kw), 5) for power in notched]

    def target(self, day: Day, need: Need, *, stated: bool) -> Target:
        device, load, percent = self.device, self.load, None
        kind: Literal["charge", "energy", "cycle"] = "energy"
        what = f"given {wording.kwh(load.energy_kwh)}"
        if load.mode == "one_run":
            kind, what = "cycle", "done"
        elif kwh_per_percent(device) and need.energy_kwh is None and need.hours is None:
            percent = _target_percent(device, need)
            kind, what = "charge", f"at {percent:.0f}%"
        elif load.mode == "on_off" and need.energy_kwh is None:
            what = f"run for {round(load.energy_kwh / load.power_kw, 1):g} h"
        if not need.is_firm:
            what = (
                f"run at {wording.money(need.max_price or 0, day.home.currency, 3)} a kWh or less"
            )
        stop = min(load.deadline_step, STEPS)
        return Target(
            device=device.id,
            text=f"{device.name} {what} by {day.said(stop)}",
            kind=kind,
            stated=stated,
            firm=need.is_firm,
            by=day.at(stop),
            not_before=day.at(load.earliest_step) if need.not_before else None,
            target_percent=percent,
            max_price=need.max_price,
        )

    def course(self, day: Day, kw: list[float]) -> Course:
        baseline_kw = self._unplanned_kw(day, sum(kw))
        return Course(
            self.device, kw, baseline_kw, self._actions(day, kw), self._why(day, kw, baseline_kw)
        )

    def _unplanned_kw(self, day: Day, total_kw: float) -> list[float]:
        """As soon as it can, or for a pump, in the hours when the readings show it running."""
        load, kw = self.load, [0.0] * STEPS
        steps = self._open_steps
        if self.device.kind == "pool_pump" and (usual_kw := day.usual_kw.get("pool_pump")):
            steps.sort(key=lambda step: -usual_kw[step])
        left = (total_kw - 4e-4) / load.power_kw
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
        windows = [(first, last) for first, last, is_on in runs(on) if is_on]
        if limit := self.raised_limit_percent:
            actions.append(day.hold(device, "set_charge_limit", on.index(True), stop, limit))
        if self.load.mode == "variable":
            for first, last, power in runs(kw):
                if power and abs(power - device.number("max_rate_kw")) > 1e-3:
                    actions.append(day.hold(device, "set_max_rate", first, last, power))
        if not _is_normally_on(device):
            return actions + [day.hold(device, "turn_on", *window) for window in windows]
        edges = [0, *(edge for window in windows for edge in window), stop]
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
        if self.device.id in day.piloted:
            return f"{text}. The grid's price then is {planned} a kWh."
        other = "the same as" if planned == unplanned else f"against {unplanned}"
        return f"{text}. The grid's price then is {planned} a kWh, {other} with no plan."


def job_for(device: Device, need: Need, day: Day, now: datetime, busy: set[int]) -> Job | None:
    """None if the device needs nothing. `busy` steps belong to another proposal."""
    power_kw = full_power_kw(device)
    mode: Literal["variable", "on_off", "one_run"] = "on_off"
    if device.can("set_max_rate"):
        mode = "variable"
    elif device.can("start_cycle"):
        mode = "one_run"
    departure = device.state.get("departure_time")
    first, stop = window_of(need, day, now, str(departure) if departure else None)
    back_step, driven = _after_driving(device, day, now, min(stop, STEPS))
    energy_kwh = _energy_kwh(driven, need, power_kw, day)
    if energy_kwh < _WORTH_PLANNING_KWH:
        day.notes.append(f"{device.name} needs nothing.")
        return None
    if back_step:
        day.notes.append(
            f"The simulated car on {device.name} is driven until {day.clock(back_step)}, which "
            f"leaves it at {driven.number('charge_percent'):.0f}%. The plan allows for that."
        )
        if (
            back_step <= first
            or energy_kwh <= (min(stop, STEPS) - back_step) * STEP_HOURS * power_kw
        ):
            first, device = max(first, back_step), driven
    if blocked := sorted(busy.intersection(range(first, stop))):
        day.notes.append(f"{device.name} is planned around a change that is already approved.")
    rate = device.can("set_max_rate")
    load = Load(
        name=device.name,
        power_kw=power_kw,
        energy_kwh=energy_kwh,
        earliest_step=first,
        deadline_step=stop,
        mode=mode,
        max_price=need.max_price,
        min_power_kw=min(power_kw, (rate and rate.minimum) or 0),
        max_starts=_MOST_CHARGER_STARTS if device.kind == "ev_charger" else None,
        blocked_steps=blocked,
    )
    return Job(device, load, _raised_limit(device, load, day))


def _after_driving(device: Device, day: Day, now: datetime, stop: int) -> tuple[int, Device]:
    """The step by which a simulated car is last driven before `stop`, and how that leaves it."""
    if device.kind != "ev_charger" or device.driver != "simulated":
        return 0, device
    parked = device.model_copy(update={"state": device.state | {"charging": False}, "read_at": now})
    parked, back_step = simulation.advanced(parked, day.home, day.start), 0
    for step in range(stop):
        percent = parked.number("charge_percent")
        simulation.run(parked, day.home, day.at(step), day.at(step + 1))
        back_step = step + 1 if parked.number("charge_percent") < percent else back_step
    charge = {"charge_percent": parked.number("charge_percent")}
    return back_step, device.model_copy(update={"state": device.state | charge})


def _raised_limit(device: Device, load: Load, day: Day) -> float | None:
    """The charge limit that a car needs in order to take this much, if its own is too low."""
    per_percent, percent = kwh_per_percent(device), device.number("charge_percent")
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


def kwh_per_percent(device: Device) -> float | None:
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


def full_power_kw(device: Device) -> float:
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
    if per_percent := kwh_per_percent(device):
        wanted_percent = _target_percent(device, need) - device.number("charge_percent")
        return round(max(0, wanted_percent) * per_percent, 2)
    if need.target_percent is not None:
        raise Invalid(f"{device.name} reports no charge. Ask for kWh or hours instead.")
    if ratings.run_hours_per_day:
        return ratings.run_hours_per_day * power_kw
    if usual_kwh := sum(day.usual_kw.get(device.kind, [])) * STEP_HOURS or ratings.daily_kwh:
        return usual_kwh
    raise Invalid(f"How much does {device.name} need? Ask for a number of kWh or hours.")


def _target_percent(device: Device, need: Need) -> float:
    limit = device.number("charge_limit_percent", 100)
    return limit if need.target_percent is None else need.target_percent


def _is_normally_on(device: Device) -> bool:
    state = device.state
    return bool(state.get("charging") or state.get("running") or state.get("mode", "off") != "off")
